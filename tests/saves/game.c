#include "game.h"

#include <stdlib.h>
#include <string.h>

static char *text_new(game *g, const void *bytes, size_t length) {
    char *text = calloc(length + 1, 1);
    assert_non_null(text);
    g->labels++;
    return memcpy(text, bytes, length);
}

Label label_new(game *g, const char *text) {
    return (Label){(uint32_t)strlen(text), text_new(g, text, strlen(text))};
}

static void destroy_label(void *context, void *value) {
    game *g = context;
    Label *label = value;
    assert_true(label->text != NULL || label->length == 0);
    g->labels -= label->text != NULL;
    free(label->text);
}

static fr_result save_label(void *context, const void *value, fr_writer *writer) {
    game *g = context;
    const Label *label = value;
    return ++g->hook_calls == g->failing_call ? FR_ERROR_USER
                                              : fr_writer_put(writer, label->text, label->length);
}

static fr_result load_label(void *context, void *value, const void *bytes, size_t size) {
    game *g = context;
    Label *label = value;
    if (++g->hook_calls == g->failing_call || size != label->length) {
        return FR_ERROR_USER;
    }
    label->text = text_new(g, bytes, size);
    return FR_OK;
}

void label_register(game *g, fr_type type, bool sparse) {
    fr_registry *r = g->registry;
    assert_ok(fr_component_register(
        r, &(fr_component_desc){
               .type = type, .destroy = destroy_label, .context = g, .sparse = sparse}));
    assert_ok(fr_layout_register(r, &(fr_layout_desc){.type = type,
                                                      .fields = &(fr_field)FR_FIELD(Label, length),
                                                      .field_count = 1,
                                                      .save = save_label,
                                                      .load = load_label,
                                                      .context = g}));
}

static void describe_types(game *g) {
    fr_registry *r = g->registry;
    assert_ok(FR_DESCRIBE(r, Position, FR_FIELD(Position, x), FR_FIELD(Position, y),
                          FR_FIELD(Position, z)));
    assert_ok(FR_DESCRIBE(r, Stats, FR_FIELD(Stats, alive), FR_FIELD(Stats, i8),
                          FR_FIELD(Stats, i16), FR_FIELD(Stats, i32), FR_FIELD(Stats, i64),
                          FR_FIELD(Stats, u8), FR_FIELD(Stats, u16), FR_FIELD(Stats, u32),
                          FR_FIELD(Stats, u64), FR_FIELD(Stats, f32), FR_FIELD(Stats, f64),
                          FR_ARRAY(Stats, name)));
    const fr_field wheel[] = {FR_FIELD(Wheel, flat), FR_FIELD(Wheel, radius),
                              FR_HANDLE(Wheel, maker)};
    assert_ok(fr_layout_register(r, &(fr_layout_desc){.type = FR_ID(Wheel),
                                                      .fields = wheel,
                                                      .field_count = COUNT_OF(wheel),
                                                      .defaults = &(Wheel){.radius = 1}}));
    assert_ok(FR_DESCRIBE(r, Car, FR_FIELD(Car, gear), FR_NESTED(Car, wheels, Wheel),
                          FR_HANDLE(Car, seats)));
    label_register(g, FR_ID(Label), false);
    /* Types that are only defined: the registry first hears of them from a save. */
    assert_true(FR_ID(Blob) != 0 && FR_ID(Enemy) != 0);
}

static fr_pipeline_id add_pipeline(fr_registry *r, const char *name, float rate, bool catch_up) {
    fr_pipeline_id id = {0};
    const fr_pipeline_desc desc = {.name = name, .rate = rate, .catch_up = catch_up};
    assert_ok(fr_pipeline_register(r, &desc, FR_APPEND, &id));
    return id;
}

fr_registry *game_open(game *g, fr_registry_desc desc) {
    memset(g, 0, sizeof *g);
    desc.thread_count = desc.thread_count != 0 ? desc.thread_count : 1;
    g->registry = fixture_open(&g->f, desc);
    describe_types(g);
    g->physics = add_pipeline(g->registry, "Physics", 16, true);
    g->ai[0] = add_pipeline(g->registry, "AI", 4, false);
    g->ai[1] = add_pipeline(g->registry, "AI", 8, false);
    return g->registry;
}

static fr_entity create_signed(game *g, const char *text) {
    const fr_entity entity = FR_CREATE(g->registry, FR_ZERO(Label));
    assert_int_not_equal(entity, FR_NO_ENTITY);
    const Label made = label_new(g, text);
    Label *label = FR_GET_MUT(g->registry, entity, Label);
    label->length = made.length;
    label->text = made.text;
    return entity;
}

void game_fill(game *g) {
    fr_registry *r = g->registry;
    const fr_entity first = FR_CREATE(r, FR_ZERO(Position), FR_ZERO(Enemy));
    g->dead = FR_CREATE(r, FR_ZERO(Blob));
    g->hero = FR_CREATE(r, FR_VALUE(Position, {1, 2, 3}),
                        FR_VALUE(Stats, {true, INT64_MIN, -8, UINT64_MAX, 200, 0.1, -1600, -320000,
                                         60000, 4000000000U, "Freyr", -2.5f}));
    g->rival = FR_CREATE(r, FR_VALUE(Position, {4, 5, 6}), FR_ZERO(Enemy));
    FR_CREATE(r, FR_VALUE(Position, {7, 8, 9}), FR_ZERO(Enemy));
    const fr_entity spare = FR_CREATE(r, FR_ZERO(Blob));
    assert_ok(fr_entity_destroy(r, first));
    g->bare = fr_entity_create(r, NULL, 0);
    g->car = FR_CREATE(
        r, FR_VALUE(Car, {3, {{true, 0.5f, g->rival}, {false, 0.75f, g->dead}}, {g->hero, 0}}),
        FR_VALUE(Blob, {{0xdeadbeef, 7}}), FR_ZERO(fr_disabled));
    g->sign = create_signed(g, "Alfheim");
    g->blank_sign = FR_CREATE(r, FR_ZERO(Label));
    create_signed(g, "");
    g->prefab = FR_CREATE(r, FR_VALUE(Position, {-1, -2, -3}), FR_ZERO(fr_prefab));
    assert_ok(fr_entity_destroy(r, spare));
    assert_ok(fr_entity_destroy(r, g->dead));

    assert_ok(fr_entity_set_parent(r, g->sign, g->car));
    assert_ok(fr_entity_set_parent(r, g->hero, g->car));
    assert_ok(fr_entity_set_parent(r, g->bare, g->hero));
    assert_ok(FR_SET_RESOURCE(r, Wheel, {false, 9, g->car}));
    assert_ok(FR_SET_RESOURCE(r, Blob, {{1, 2}}));
    assert_ok(FR_SET_RESOURCE(r, Label, label_new(g, "Level 1")));
    assert_ok(fr_registry_update(r, 0.140625f));
}

void game_close(game *g) {
    fixture_close(&g->f);
    assert_int_equal(g->labels, 0);
}

fr_bytes own_bytes(fr_registry *registry, fr_bytes given) {
    const fr_bytes copy = {malloc(given.size), given.size};
    assert_non_null(copy.data);
    memcpy(copy.data, given.data, given.size);
    fr_bytes_release(registry, &given);
    return copy;
}

fr_bytes save_of(fr_registry *registry) {
    fr_bytes saved = {0};
    assert_ok(fr_world_save(registry, &saved));
    return own_bytes(registry, saved);
}

fr_bytes game_save(void) {
    game g;
    game_open(&g, (fr_registry_desc){0});
    game_fill(&g);
    const fr_bytes bytes = save_of(g.registry);
    game_close(&g);
    return bytes;
}

float alpha_of(const fr_registry *registry, fr_pipeline_id pipeline) {
    fr_pipeline_info info = {0};
    assert_true(fr_pipeline_get(registry, pipeline, &info));
    return info.alpha;
}

void assert_same_bytes(fr_bytes a, fr_bytes b) {
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
}

void assert_saves_as(fr_registry *registry, fr_bytes bytes) {
    const fr_bytes now = save_of(registry);
    assert_same_bytes(now, bytes);
    free(now.data);
}
