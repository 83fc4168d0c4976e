/* Indexes: their keys, their order, what they follow, and what they refuse. */
#include <math.h>

#include "behaviour.h"

typedef struct Wheel {
    float radius;
    char maker[6];
} Wheel;
FR_TYPE(Wheel);

typedef struct Cart {
    bool loaded;
    int8_t tiny;
    uint16_t small;
    int64_t wide;
    double weight;
    char name[4];
    Position position;
    Wheel wheels[3];
    fr_entity crew[2];
} Cart;
FR_TYPE(Cart);

static void describe(fr_registry *r) {
    assert_ok(FR_DESCRIBE(r, Health, FR_FIELD(Health, value)));
    assert_ok(FR_DESCRIBE(r, Position, FR_FIELD(Position, x), FR_FIELD(Position, y)));
    assert_ok(FR_DESCRIBE(r, Wheel, FR_FIELD(Wheel, radius), FR_ARRAY(Wheel, maker)));
    assert_ok(FR_DESCRIBE(r, Cart, FR_FIELD(Cart, loaded), FR_FIELD(Cart, tiny),
                          FR_FIELD(Cart, small), FR_FIELD(Cart, wide), FR_FIELD(Cart, weight),
                          FR_ARRAY(Cart, name), FR_NESTED(Cart, position, Position),
                          FR_NESTED(Cart, wheels, Wheel), FR_HANDLE(Cart, crew)));
}

static fr_index *index_of(fr_registry *r, fr_type type, const char *field) {
    return fr_index_get(r, &(fr_index_desc){.type = type, .field = field});
}

static fr_index *by_health(fr_registry *r) {
    describe(r);
    return index_of(r, FR_ID(Health), "value");
}

static const char *spell(const fr_entity *entities, size_t count) {
    static char text[128];
    text[0] = '\0';
    for (size_t i = 0; i < count; i++) {
        const size_t length = strlen(text);
        (void)snprintf(text + length, sizeof text - length, "%s%u", i > 0 ? " " : "",
                       fr_entity_index(entities[i]));
    }
    return text;
}

/* The entity indexes, as "2 0 1". */
static const char *between(fr_index *index, const void *low, const void *high) {
    fr_entity entities[16];
    return spell(entities, fr_index_range(index, low, high, entities, COUNT_OF(entities)));
}

#define assert_order(index, expected) assert_string_equal(between(index, NULL, NULL), expected)

/* Walking must give the same. */
static const char *found(fr_index *index, const void *key) {
    fr_entity entities[16];
    const size_t count = fr_index_find(index, key, entities, COUNT_OF(entities));
    for (size_t i = 0; i <= count; i++) {
        assert_int_equal(fr_index_next(index, key, i > 0 ? entities[i - 1] : FR_NO_ENTITY),
                         i < count ? entities[i] : FR_NO_ENTITY);
    }
    return spell(entities, count);
}

static void results_go_by_key_and_then_by_entity(fr_registry *r) {
    fr_index *index = by_health(r);
    assert_order(index, "");
    const int values[] = {5, -3, 5, 9, 0, 5};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        create_health(r, values[i]);
    }
    assert_order(index, "1 4 0 2 5 3");
    assert_string_equal(found(index, &(int){5}), "0 2 5");
    assert_string_equal(found(index, &(int){6}), "");
    assert_int_equal(fr_index_count(index, &(int){5}), 3);
    assert_string_equal(between(index, &(int){0}, &(int){5}), "4 0 2 5");
    assert_string_equal(between(index, &(int){1}, NULL), "0 2 5 3");
    assert_string_equal(between(index, NULL, &(int){4}), "1 4");
    assert_string_equal(between(index, &(int){9}, &(int){0}), "");
    fr_entity two[2];
    assert_int_equal(fr_index_range(index, NULL, NULL, two, 2), 6);
    assert_string_equal(spell(two, 2), "1 4");
    assert_int_equal(fr_index_range_reversed(index, &(int){0}, NULL, two, 2), 5);
    assert_string_equal(spell(two, 2), "3 5");
    assert_int_equal(fr_index_range(index, &(int){0}, NULL, NULL, 0), 5);
}

static void floats_have_a_total_order(fr_registry *r) {
    describe(r);
    const float values[] = {NAN, 0.0F, INFINITY, -0.0F, -NAN, -1e-44F, -INFINITY, 1e-44F, -2, 2};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        FR_CREATE(r, FR_VALUE(Cart, {.weight = values[i], .position.y = values[i]}));
    }
    fr_index *floats = index_of(r, FR_ID(Cart), "position.y");
    fr_index *doubles = index_of(r, FR_ID(Cart), "weight");
    assert_order(floats, "6 8 5 1 3 7 9 2 0 4");
    assert_order(doubles, "6 8 5 1 3 7 9 2 0 4");
    assert_string_equal(found(floats, &(float){-0.0F}), "1 3");
    assert_string_equal(found(doubles, &(double){NAN}), "0 4");
    assert_string_equal(between(floats, &(float){0}, &(float){INFINITY}), "1 3 7 9 2");
}

static void every_kind_of_field_is_a_key(fr_registry *r) {
    describe(r);
    FR_CREATE(r, FR_VALUE(Cart, {true, 127, 256, INT64_MIN, .name = {'b', '\0', 'z'}}));
    FR_CREATE(r, FR_VALUE(Cart, {false, -128, 65535, INT64_MAX, .name = {'a', 'b', 'c', 'd'}}));
    FR_CREATE(r, FR_VALUE(Cart, {true, -1, 1, -1, .name = "b"}));
    FR_CREATE(r, FR_VALUE(Cart, {false, 0, 255, 0, .name = "\xc3\xa9"}));
    assert_order(index_of(r, FR_ID(Cart), "loaded"), "1 3 0 2");
    assert_order(index_of(r, FR_ID(Cart), "tiny"), "1 2 3 0");
    assert_order(index_of(r, FR_ID(Cart), "small"), "2 3 0 1");
    assert_order(index_of(r, FR_ID(Cart), "wide"), "0 2 3 1");
    fr_index *names = index_of(r, FR_ID(Cart), "name");
    assert_order(names, "1 0 2 3");
    assert_string_equal(found(names, "b"), "0 2");
    assert_string_equal(found(names, "abcd"), "1");
    assert_string_equal(found(names, "ab"), "");
    assert_string_equal(between(names, "", "az"), "1");
}

static void the_lowest_and_highest_keys_bound_a_range(fr_registry *r) {
    const int64_t keys[] = {INT64_MAX, INT64_MIN,     INT64_MAX - 1,
                            INT64_MAX, INT64_MIN + 1, INT64_MIN};
    describe(r);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        FR_CREATE(r, FR_VALUE(Cart, {.wide = keys[i]}));
    }
    fr_index *index = index_of(r, FR_ID(Cart), "wide");
    assert_string_equal(found(index, &(int64_t){INT64_MAX}), "0 3");
    assert_string_equal(found(index, &(int64_t){INT64_MAX - 1}), "2");
    assert_string_equal(found(index, &(int64_t){INT64_MIN}), "1 5");
    assert_string_equal(between(index, &(int64_t){INT64_MIN + 1}, &(int64_t){INT64_MAX}),
                        "4 2 0 3");
    assert_string_equal(between(index, &(int64_t){INT64_MAX}, &(int64_t){INT64_MIN}), "");
}

static void an_enum_goes_by_value(fr_registry *r) {
    const fr_type mood = fr_type_define("Mood", 1, 1);
    const fr_enumerator moods[] = {{"Calm", 1}, {"Sad", -1}};
    const fr_index_desc desc = {.type = mood, .field = "value"};
    fr_entity_create(r, &(fr_value){mood, &(int8_t){1}}, 1);
    fr_entity_create(r, &(fr_value){mood, &(int8_t){-1}}, 1);
    assert_ok(fr_enum_register(r, &(fr_enum_desc){mood, moods, .enumerator_count = 1}));
    assert_order(fr_index_get(r, &desc), "0 1");
    assert_ok(fr_enum_register(r, &(fr_enum_desc){mood, moods, .enumerator_count = 2}));
    assert_order(fr_index_get(r, &desc), "1 0");
}

static void any_element_counts_once(fr_registry *r) {
    describe(r);
    const fr_entity ann = fr_entity_create(r, NULL, 0);
    const fr_entity first = FR_CREATE(
        r, FR_VALUE(Cart, {.wheels = {{3, "oak"}, {1, "ash"}, {3, "oak"}}, .crew = {ann, ann}}));
    FR_CREATE(r, FR_VALUE(Cart, {.wheels = {{2, "elm"}, {2, ""}, {0, "oak"}}, .crew = {0, ann}}));
    fr_index *crews = index_of(r, FR_ID(Cart), "crew");
    assert_order(index_of(r, FR_ID(Cart), "wheels.radius"), "2 1 2 1");
    assert_order(index_of(r, FR_ID(Cart), "wheels[1].radius"), "1 2");
    assert_string_equal(found(index_of(r, FR_ID(Cart), "wheels.maker"), "oak"), "1 2");
    assert_string_equal(found(crews, &ann), "1 2");
    assert_string_equal(found(crews, &(fr_entity){FR_NO_ENTITY}), "2");
    FR_GET_MUT(r, first, Cart)->crew[0] = FR_NO_ENTITY;
    assert_string_equal(found(crews, &ann), "1 2");
    FR_GET_MUT(r, first, Cart)->crew[1] = FR_NO_ENTITY;
    assert_string_equal(found(crews, &ann), "2");
}

static void a_bad_field_is_refused_with_the_list(fr_registry *r) {
    assert_null(index_of(r, FR_ID(Cart), "name"));
    assert_last_error(FR_ERROR_NOT_FOUND, "Cart is not described");
    describe(r);
    const char *unknown[] = {"",
                             "nam",
                             "name.x",
                             "position.z",
                             "crew[2]",
                             "crew[]",
                             "crew[1",
                             "crew[1]x",
                             "position.",
                             "crew[-1]",
                             "crew[99999999999999999999999]"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        assert_null(index_of(r, FR_ID(Cart), unknown[i]));
        assert_last_error(FR_ERROR_NOT_FOUND,
                          "name, position.x, position.y, wheels.radius, wheels");
    }
    assert_null(index_of(r, FR_ID(Cart), "wheels[0]"));
    assert_last_error(FR_ERROR_ARGUMENT,
                      "a struct, which cannot be a key, of Cart; use one of: lo");
}

static void hidden_entities_are_skipped_unless_asked_for(fr_registry *r) {
    fr_index *plain = by_health(r);
    fr_index *disabled = fr_index_get(r, &(fr_index_desc){FR_ID(Health), "value", true, false});
    fr_index *prefabs = fr_index_get(r, &(fr_index_desc){FR_ID(Health), "value", false, true});
    const fr_entity entities[] = {create_health(r, 1), create_health(r, 2), create_health(r, 3)};
    assert_order(plain, "0 1 2");
    assert_ok(FR_ADD_TAG(r, entities[0], fr_disabled));
    assert_ok(fr_prefab_make(r, entities[1]));
    assert_order(plain, "2");
    assert_order(disabled, "0 2");
    assert_order(prefabs, "1 2");
    assert_ok(FR_REMOVE(r, entities[0], fr_disabled));
    fr_prefab_instantiate(r, entities[1], NULL, 0);
    assert_order(plain, "0 3 2");
}

static void an_index_follows_its_description(fr_registry *r) {
    describe(r);
    FR_CREATE(r, FR_VALUE(Cart, {.position = {2, 1}}));
    FR_CREATE(r, FR_VALUE(Cart, {.position = {1, 2}}));
    fr_index *index = index_of(r, FR_ID(Cart), "position.y");
    assert_order(index, "0 1");
    assert_ok(FR_DESCRIBE(r, Position, {"y", FR_FIELD_FLOAT, 0, 0, sizeof(float), 1}));
    assert_order(index, "1 0");
    assert_ok(FR_DESCRIBE(r, Position, FR_FIELD(Position, x)));
    assert_order(index, "");
    assert_last_error(FR_ERROR_NOT_FOUND, "position.x");
    assert_null(index_of(r, FR_ID(Cart), "position.y"));
    assert_ok(fr_component_unregister(r, FR_ID(Cart)));
    assert_int_equal(fr_index_count(index, &(float){0}), 0);
    assert_last_error(FR_ERROR_NOT_FOUND, "not described");
    assert_ok(fr_component_register(r, &(fr_component_desc){.type = FR_ID(Cart), .sparse = true}));
    describe(r);
    FR_CREATE(r, FR_ZERO(Cart));
    assert_order(index, "2");
}

static size_t bytes_of(fr_registry *r) {
    fr_memory_info info;
    assert_ok(fr_registry_memory(r, &info));
    return info.store_bytes;
}

static void a_tools_release_leaves_the_games_index(fr_registry *r) {
    spawn_numbered(r, 300);
    const size_t before = bytes_of(r);
    fr_index *game = by_health(r);
    assert_ptr_equal(by_health(r), game);
    assert_ok(fr_index_release(game));
    assert_int_equal(fr_index_count(game, &(int){7}), 1);
    assert_true(bytes_of(r) > before + 300 * sizeof(fr_entity));
    assert_ok(fr_index_release(game));
    assert_ok(fr_index_release(NULL));
    assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Health)), increment_health, NULL));
    assert_ok(fr_registry_trim(r));
    assert_int_equal(bytes_of(r), before);
}

static void without_memory_the_world_goes_on(fr_registry *r) {
    spawn_numbered(r, 100);
    bool right = false;
    for (size_t failing = 1; !right; failing++) {
        describe(r);
        assert_ok(fr_registry_trim(r));
        suite_heap()->fail_at = suite_heap()->allocations + failing;
        fr_index *index = index_of(r, FR_ID(Health), "value");
        right = index != NULL && fr_index_range(index, NULL, NULL, NULL, 0) == 100;
        suite_heap()->fail_at = 0;
        assert_true(right || fr_last_error() == FR_ERROR_MEMORY);
        assert_int_equal(index != NULL ? fr_index_count(index, &(int){99}) : 1, 1);
        assert_ok(fr_index_release(index));
    }
}

/* ---- Pointers that outlast a call ---- */

static void a_late_write_shows_from_the_next_sync_point(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    Health *health = FR_GET_MUT(r, entity, Health);
    fr_index *index = by_health(r);
    for (int value = 1; value < 4; value++) {
        assert_string_equal(found(index, &value), "0");
        health->value++;
        assert_string_equal(found(index, &value), "0");
        assert_ok(fr_registry_execute_tasks(r));
        assert_string_equal(found(index, &value), "");
        health = FR_GET_MUT(r, entity, Health);
    }
}

static void look(fr_registry *r, const void *event, void *context) {
    (void)event;
    (void)context;
    fr_index_count(index_of(r, FR_ID(Health), "value"), &(int){0});
}

static void listen_and_look(fr_registry *r, void *context) {
    listen_to_ping(r, look, context);
}

static void write_around_a_ping(fr_registry *r, void *context) {
    Health *health = FR_GET_MUT(r, with_health(r, 1), Health);
    verify_ok(FR_SEND(r, Ping, {0}));
    health->value = 2;
    verify(fr_index_count(context, &(int){2}) == 1);
    health->value = 1;
    verify_ok(FR_SEND(r, Ping, {0}));
    verify(fr_index_count(context, &(int){2}) == 1);
}

static void a_peer_that_presents_sees_late_writes_no_sooner_or_later(fr_registry *r) {
    create_health(r, 1);
    const probe game = {"game", .on_update = write_around_a_ping, .context = by_health(r)};
    const fr_system_vtable system = probe_system(&game);
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&system}, .simulation = true},
                                   FR_APPEND, NULL));
    assert_frame(r, 0, "+game game");
    add_system(r, (probe){"view", .on_init = listen_and_look});
    assert_frame(r, 0, "+view game view");
}

static size_t count_and_release(fr_registry *r, int value) {
    fr_index *index = index_of(r, FR_ID(Health), "value");
    const size_t count = fr_index_count(index, &value);
    verify_ok(fr_index_release(index));
    return count;
}

static void write_between_two_searches(fr_registry *r, void *context) {
    Health *health = FR_GET_MUT(r, *(const fr_entity *)context, Health);
    verify(count_and_release(r, health->value) == 1);
    health->value++;
    verify(count_and_release(r, health->value) == 0);
}

static void nor_does_one_that_holds_an_index_which_the_game_releases(fr_registry *r) {
    describe(r);
    fr_entity entity = create_health(r, 1);
    const probe game = {"game", .on_update = write_between_two_searches, .context = &entity};
    const fr_system_vtable system = probe_system(&game);
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&system}, .simulation = true},
                                   FR_APPEND, NULL));
    assert_frame(r, 0, "+game game");
    fr_memory_info before;
    assert_ok(fr_registry_memory(r, &before));

    fr_index *held = by_health(r);
    assert_frame(r, 0, "game");
    assert_ok(fr_index_release(held));
    assert_frame(r, 0, "game");
    fr_memory_info after;
    assert_ok(fr_registry_memory(r, &after));
    assert_int_equal(after.store_bytes, before.store_bytes);
}

static void look_and_write(const fr_view *view, void *context) {
    fr_index_count(context, &(int){0});
    increment_health(view, NULL);
}

static void looking_shows_a_reader_nothing_of_its_own(fr_registry *r) {
    spawn_numbered(r, 5);
    fr_query *changed = FR_QUERY(r, FR_WRITE(Health), FR_CHANGED(Health));
    fr_index *index = by_health(r);
    assert_ok(fr_query_each(changed, look_and_write, index));
    assert_int_equal(fr_query_count(changed), 0);
    assert_ok(fr_registry_execute_tasks(r));
    assert_string_equal(found(index, &(int){5}), "4");
}

/* ---- Passes and other places ---- */

static void count_equals(const fr_view *view, void *context) {
    Score *scores = FR_COLUMN_MUT(view, Score);
    for (uint32_t i = 0; i < view->count; i++) {
        const int key = FR_GET(view->registry, view->entities[i], Health)->value;
        scores[i].value += (int)fr_index_count(context, &key);
    }
}

static void halve_health(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        FR_ROW_MUT(view, Health, i)->value /= 2;
    }
}

static void passes_see_what_earlier_passes_wrote(fr_registry *r) {
    spawn_numbered(r, 512);
    fr_index *index = by_health(r);
    fr_query *writes = fr_query_get(r, &(fr_query_desc){NULL, {FR_WRITE(Health)}, 5});
    fr_query *reads =
        fr_query_get(r, &(fr_query_desc){NULL, {FR_WRITE(Score), FR_LOOKUP(Health)}, 5});
    for (int round = 1; round <= 6; round++) {
        assert_ok(fr_query_each_async(writes, halve_health, FR_NO_CONTEXT));
        if (round % 2 == 0) {
            assert_ok(fr_registry_execute_tasks(r));
        }
        assert_ok(fr_query_each_async(reads, count_equals, FR_BORROW(index)));
        assert_ok(fr_query_each(FR_QUERY(r, FR_WITH(Score)), ignore_view, NULL));
        assert_int_equal(round % 3 == 1 ? 1 << round : (int)fr_index_count(index, &(int){1}),
                         1 << round);
    }
    fr_entity all[512];
    assert_int_equal(fr_index_range(index, NULL, NULL, all, 512), 512);
    for (size_t i = 0; i < 512; i++) {
        assert_int_equal(score_of(r, all[i]), 2 + 4 + 8 + 16 + 32 + 64);
    }
}

static void add_to_parents(void *world, const void *local, const void *parent, void *context) {
    (void)context;
    ((Health *)world)->value =
        ((const Score *)local)->value + (parent != NULL ? ((const Health *)parent)->value : 0);
}

static void a_propagation_is_a_write(fr_registry *r) {
    const fr_entity child = FR_CREATE(r, FR_ZERO(Health), FR_VALUE(Score, {1}));
    assert_ok(fr_entity_set_parent(r, child, FR_CREATE(r, FR_ZERO(Health), FR_VALUE(Score, {5}))));
    fr_index *index = by_health(r);
    for (int i = 0; i < 2; i++) {
        assert_ok(fr_registry_execute_tasks(r));
        assert_order(index, "0 1");
    }
    assert_ok(fr_hierarchy_propagate(
        r, &(fr_propagate_desc){FR_ID(Score), FR_ID(Health), add_to_parents, NULL}));
    assert_order(index, "1 0");
}

FR_STRUCT(Rider, (fr_entity, horse), (int, rank));
FR_STRUCT(Groom, (fr_entity, horse));

static void a_declared_type_needs_no_earlier_use(fr_registry *r) {
    assert_null(index_of(r, FR_ID(Rider), "ranks"));
    assert_last_error(FR_ERROR_NOT_FOUND, "use one of: horse, rank");
    fr_index *ranks = FR_INDEX(r, Rider, rank);
    assert_ok(FR_RELATION(r, Groom, horse, FR_DESTROY_HOLDER));
    const fr_entity rider = FR_CREATE(r, FR_VALUE(Rider, {.rank = 3}));
    const fr_entity groom = FR_CREATE(r, FR_VALUE(Groom, {rider}));
    assert_string_equal(found(ranks, &(int){3}), "0");
    assert_ok(fr_entity_destroy(r, rider));
    assert_false(fr_entity_alive(r, groom));
}

static void a_walk_survives_changes(fr_registry *r) {
    fr_index *index = by_health(r);
    assert_ptr_equal(FR_INDEX(r, Health, value), index);
    assert_ptr_equal(FR_INDEX(r, Cart, wheels[2].radius),
                     index_of(r, FR_ID(Cart), "wheels[2].radius"));
    for (int i = 0; i < 600; i++) {
        create_health(r, i % 2);
    }
    const int key = 0;
    size_t visited = 0;
    for (fr_entity e = FR_NO_ENTITY; (e = fr_index_next(index, &key, e));) {
        assert_int_equal(fr_entity_index(e), 2 * visited);
        assert_ok(visited++ % 2 == 0 ? fr_entity_destroy(r, e) : FR_ADD(r, e, Health, {1}));
    }
    assert_int_equal(visited, 300);
    assert_int_equal(fr_index_count(index, &key), 0);
    assert_int_equal(fr_index_next(index, &(int){1}, UINT64_MAX), FR_NO_ENTITY);
}

typedef struct attempt {
    fr_index *index;
    fr_result got, counted;
} attempt;

static void try_calls(fr_registry *r, void *context) {
    attempt *tried = context;
    tried->got = index_of(r, FR_ID(Health), "value") != NULL ? FR_OK : fr_last_error();
    verify_result(fr_index_release(tried->index), tried->got);
    verify_result(fr_relation_register(r, &(fr_relation_desc){FR_ID(Cart), "crew", FR_CLEAR_FIELD}),
                  tried->got);
    tried->counted = fr_index_count(tried->index, &(int){7}) == 1 ? FR_OK : fr_last_error();
}

static void misuse_is_refused(fr_registry *r) {
    create_health(r, 7);
    attempt tried = {by_health(r), FR_OK, FR_OK};
    for (place where = 0; where < PLACE_COUNT; where++) {
        run_in(r, where, try_calls, &tried);
        assert_result(tried.got, where < PLACE_PASS ? FR_OK : FR_ERROR_STATE);
        assert_result(tried.counted, where < PLACE_PASS        ? FR_OK
                                     : where < PLACE_COPY_HOOK ? FR_ERROR_ACCESS
                                                               : FR_ERROR_STATE);
    }
    assert_null(index_of(NULL, FR_ID(Health), "value"));
    assert_last_error(FR_ERROR_ARGUMENT, "`registry`");
    assert_null(fr_index_get(r, NULL));
    assert_last_error(FR_ERROR_ARGUMENT, "`desc`");
    assert_null(index_of(r, FR_ID(Health), NULL));
    assert_last_error(FR_ERROR_ARGUMENT, "`field`");
    assert_null(index_of(r, 0, "value"));
    assert_last_error(FR_ERROR_ARGUMENT, "type");
    assert_string_equal(found(tried.index, NULL), "");
    assert_last_error(FR_ERROR_ARGUMENT, "`key`");
    assert_int_equal(fr_index_range_reversed(NULL, NULL, NULL, NULL, 0), 0);
    assert_last_error(FR_ERROR_ARGUMENT, "`index`");
}

static void an_index_comes_back_with_its_declared_type(fr_registry *r) {
    FR_CREATE(r, FR_VALUE(Rider, {FR_NO_ENTITY, 3}));
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    fr_index *index = FR_INDEX(r, Rider, rank);

    assert_ok(fr_component_unregister(r, FR_ID(Rider)));
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_int_equal(fr_index_count(index, &(int){3}), 1);

    assert_ok(fr_component_unregister(r, FR_ID(Rider)));
    FR_CREATE(r, FR_VALUE(Rider, {FR_NO_ENTITY, 4}));
    assert_int_equal(fr_index_count(index, &(int){4}), 1);

    assert_ok(fr_component_unregister(r, FR_ID(Rider)));
    assert_ptr_equal(FR_INDEX(r, Rider, rank), index);
    fr_snapshot_destroy(snapshot);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(results_go_by_key_and_then_by_entity),
        TEST(floats_have_a_total_order),
        TEST(every_kind_of_field_is_a_key),
        TEST(the_lowest_and_highest_keys_bound_a_range),
        TEST(an_enum_goes_by_value),
        TEST(any_element_counts_once),
        TEST(a_bad_field_is_refused_with_the_list),
        TEST(hidden_entities_are_skipped_unless_asked_for),
        TEST(an_index_follows_its_description),
        TEST(a_tools_release_leaves_the_games_index),
        TEST(without_memory_the_world_goes_on),
        TEST(a_late_write_shows_from_the_next_sync_point),
        TEST(a_peer_that_presents_sees_late_writes_no_sooner_or_later),
        TEST(nor_does_one_that_holds_an_index_which_the_game_releases),
        TEST(looking_shows_a_reader_nothing_of_its_own),
        TEST(passes_see_what_earlier_passes_wrote),
        TEST(a_propagation_is_a_write),
        TEST(a_declared_type_needs_no_earlier_use),
        TEST(a_walk_survives_changes),
        TEST(misuse_is_refused),
        TEST(an_index_comes_back_with_its_declared_type),
    };
    return RUN_SUITE(tests);
}
