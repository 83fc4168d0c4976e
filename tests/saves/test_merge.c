/* Loading a save into a world that keeps what it has. */
#include <stdlib.h>

#include "forge.h"
#include "game.h"

/* A filled game's save, and a game to merge it into. */
typedef struct scene {
    game from; /* closed: only its handles are left */
    fr_bytes save;
    game into;
    fr_entity saved[GAME_ENTITIES];
    fr_entity loaded[GAME_ENTITIES];
    size_t count;
    size_t count_at_first_call;
    fr_result nested;
} scene;

static int set_up(void **state) {
    scene *s = calloc(1, sizeof *s);
    assert_non_null(s);
    game_open(&s->from, (fr_registry_desc){0});
    game_fill(&s->from);
    s->save = save_of(s->from.registry);
    game_close(&s->from);
    game_open(&s->into, (fr_registry_desc){.chunk_capacity = 3, .max_entities = 4 * GAME_ENTITIES});
    *state = s;
    return 0;
}

static int tear_down(void **state) {
    scene *s = *state;
    game_close(&s->into);
    free(s->save.data);
    free(s);
    return 0;
}

static void note_entity(void *context, fr_entity saved, fr_entity loaded) {
    scene *s = context;
    if (s->count == 0) {
        s->count_at_first_call = fr_entity_count(s->into.registry);
    }
    s->saved[s->count % GAME_ENTITIES] = saved;
    s->loaded[s->count++ % GAME_ENTITIES] = loaded;
}

static fr_result merge_with(scene *s, void (*on_entity)(void *, fr_entity, fr_entity)) {
    s->count = 0;
    return fr_world_load(s->into.registry, s->save.data, s->save.size,
                         &(fr_load_desc){.merge = true, .on_entity = on_entity, .context = s});
}

static fr_entity now(const scene *s, fr_entity saved) {
    for (size_t i = 0; i < GAME_ENTITIES; i++) {
        if (s->saved[i] == saved) {
            return s->loaded[i];
        }
    }
    fail();
    return FR_NO_ENTITY;
}

static void assert_copy_is_whole(const scene *s) {
    fr_registry *r = s->into.registry;
    const game *from = &s->from;
    assert_int_equal(s->count, GAME_ENTITIES);
    const Car *car = FR_GET(r, now(s, from->car), Car);
    assert_int_equal(car->seats[0], now(s, from->hero));
    assert_int_equal(car->seats[1], FR_NO_ENTITY);
    assert_int_equal(car->wheels[0].maker, now(s, from->rival));
    assert_int_equal(car->wheels[1].maker, FR_NO_ENTITY); /* it was dead when saved */
    assert_true(FR_HAS(r, now(s, from->car), fr_disabled));
    assert_true(FR_GET(r, now(s, from->rival), Position)->y == 5);
    assert_string_equal(FR_GET(r, now(s, from->sign), Label)->text, "Alfheim");
    assert_int_equal(fr_entity_first_child(r, now(s, from->car)), now(s, from->sign));
    assert_int_equal(fr_entity_next_sibling(r, now(s, from->sign)), now(s, from->hero));
    assert_int_equal(fr_entity_parent(r, now(s, from->bare)), now(s, from->hero));
    assert_int_equal(fr_entity_parent(r, now(s, from->car)), FR_NO_ENTITY);
}

static void each_merge_adds_a_whole_copy_under_new_handles(void **state) {
    scene *s = *state;
    fr_registry *r = s->into.registry;
    game_fill(&s->into);
    for (size_t copies = 2; copies <= 4; copies++) {
        assert_ok(merge_with(s, note_entity));
        assert_int_equal(s->count_at_first_call, copies * GAME_ENTITIES);
        assert_copy_is_whole(s);
        for (size_t i = 0; i < GAME_ENTITIES; i++) {
            assert_int_not_equal(s->loaded[i], s->saved[i]);
            assert_true(i == 0 || fr_entity_index(s->saved[i - 1]) < fr_entity_index(s->saved[i]));
        }
    }
    assert_int_equal(FR_GET(r, s->into.car, Car)->seats[0], s->into.hero);
    assert_int_equal(fr_query_count(FR_QUERY(r, FR_WITH(Enemy))), 8);
    assert_ok(fr_entity_destroy(r, now(s, s->from.car)));
    assert_int_equal(fr_entity_count(r), 4 * GAME_ENTITIES - 4);
}

static void a_handle_that_points_outside_the_file_becomes_none(void **state) {
    scene *s = *state;
    game_fill(&s->into);
    /* One car whose seats name a slot past the end, and its own slot with another generation. */
    const fr_bytes bytes = forge("#TYPE 1 'Car b2 1 'seats b6 2 b8 #SLOT 1 5 0 "
                                 "#ROWS 1 1 0 1 0 2 1 0 4 #TREE 0 #RSRC 0 #TIME 0");
    const fr_load_desc desc = {.merge = true, .on_entity = note_entity, .context = s};
    assert_ok(fr_world_load(s->into.registry, bytes.data, bytes.size, &desc));
    const Car *car = FR_GET(s->into.registry, s->loaded[0], Car);
    assert_int_equal(car->seats[0], FR_NO_ENTITY);
    assert_int_equal(car->seats[1], FR_NO_ENTITY);
    free(bytes.data);
}

static void only_missing_resources_come_and_no_accumulators(void **state) {
    scene *s = *state;
    fr_registry *r = s->into.registry;
    assert_ok(FR_SPAWN(r, 3, FR_ZERO(Enemy)));
    assert_ok(FR_SET_RESOURCE(r, Label, label_new(&s->into, "Mine")));
    assert_ok(merge_with(s, note_entity));
    assert_string_equal(FR_RESOURCE(r, Label)->text, "Mine");
    assert_int_equal(FR_RESOURCE(r, Blob)->words[1], 2);
    assert_int_equal(FR_RESOURCE(r, Wheel)->maker, now(s, s->from.car));
    assert_true(alpha_of(r, s->into.ai[0]) == 0);
}

static void note_seats(fr_registry *registry, const fr_change *change, void *context) {
    const Car *car = change->value;
    *(bool *)context = FR_HAS(registry, car->seats[0], Stats) &&
                       fr_entity_parent(registry, car->seats[0]) == change->entity &&
                       FR_ADD_TAG(registry, change->entity, Enemy) == FR_OK;
}

static void observers_are_called_once_all_is_in_place(void **state) {
    scene *s = *state;
    fr_registry *r = s->into.registry;
    bool in_place = false;
    assert_ok(fr_observer_register(
        r, &(fr_observer_desc){.type = FR_ID(Car), .on_add = note_seats, .context = &in_place},
        NULL));
    assert_ok(merge_with(s, note_entity));
    assert_true(in_place);
    assert_true(FR_HAS(r, now(s, s->from.car), Enemy));
}

static void pass_by(const fr_view *view, void *context) {
    (void)view;
    (void)context;
}

static void readers_see_only_the_new_entities(void **state) {
    scene *s = *state;
    fr_registry *r = s->into.registry;
    game_fill(&s->into);
    fr_query *added = FR_QUERY(r, FR_ADDED(Stats));
    assert_ok(fr_query_each(added, pass_by, NULL));
    assert_ok(fr_component_removed(r, FR_ID(Position), NULL, NULL));
    assert_ok(merge_with(s, note_entity));
    assert_int_equal(fr_query_unique(added), now(s, s->from.hero));

    /* The removal log has room for them, as a destroy cannot fail. */
    s->into.f.heap.fail_all = true;
    for (size_t i = 0; i < GAME_ENTITIES; i++) {
        if (fr_entity_alive(r, s->loaded[i])) {
            assert_ok(fr_entity_destroy(r, s->loaded[i]));
        }
    }
    s->into.f.heap.fail_all = false;
    size_t removed = 0;
    assert_ok(fr_component_removed(r, FR_ID(Position), NULL, &removed));
    assert_int_equal(removed, 4);
}

static void add_x(void *world, const void *local, const void *parent_world, void *context) {
    (void)context;
    const Blob *parent = parent_world;
    ((Blob *)world)->words[0] =
        (uint32_t)((const Position *)local)->x + (parent ? parent->words[0] : 0);
}

static void propagation_reaches_merged_trees(void **state) {
    scene *s = *state;
    fr_registry *r = s->into.registry;
    const fr_entity child = FR_CREATE(r, FR_VALUE(Position, {1, 0, 0}), FR_ZERO(Blob));
    assert_ok(
        fr_entity_set_parent(r, child, FR_CREATE(r, FR_VALUE(Position, {2, 0, 0}), FR_ZERO(Blob))));
    free(s->save.data);
    s->save = save_of(r);
    const fr_propagate_desc sums = {FR_ID(Position), FR_ID(Blob), add_x, NULL};
    assert_ok(fr_hierarchy_propagate(r, &sums));
    assert_ok(merge_with(s, note_entity));
    assert_int_equal(FR_GET(r, now(s, child), Blob)->words[0], 0);
    assert_ok(fr_hierarchy_propagate(r, &sums));
    assert_int_equal(FR_GET(r, now(s, child), Blob)->words[0], 3);
}

static void tag_and_try_to_save(void *context, fr_entity saved, fr_entity loaded) {
    (void)saved;
    scene *s = context;
    FR_ADD_TAG(s->into.registry, loaded, fr_disabled);
    s->count += FR_HAS(s->into.registry, loaded, fr_disabled);
    s->nested = fr_world_save(s->into.registry, NULL);
}

static void on_entity_is_an_iteration(void **state) {
    scene *s = *state;
    assert_ok(merge_with(s, tag_and_try_to_save));
    assert_result(s->nested, FR_ERROR_STATE);
    assert_int_equal(s->count, 1); /* the car, which was saved so */
    fr_query *disabled =
        FR_QUERY(s->into.registry, FR_WITH(fr_disabled), FR_READ_OPTIONAL(fr_prefab));
    assert_int_equal(fr_query_count(disabled), GAME_ENTITIES);
}

static void leave_a_loop_open(void *context, fr_entity saved, fr_entity loaded) {
    (void)saved;
    (void)loaded;
    const scene *s = context;
    fr_view view = fr_query_begin(FR_QUERY(s->into.registry, FR_READ(Position)));
    fr_query_next(&view);
}

static void a_loop_left_open_by_on_entity_is_closed(void **state) {
    scene *s = *state;
    assert_ok(merge_with(s, leave_a_loop_open));
    assert_result(fr_registry_execute_tasks(s->into.registry), FR_ERROR_STATE);
    assert_last_error(FR_ERROR_STATE, "Position");
    assert_int_equal(fr_entity_count(s->into.registry), GAME_ENTITIES);
    assert_ok(fr_registry_update(s->into.registry, 0));
}

static void a_merge_fills_max_entities_and_no_more(void **state) {
    scene *s = *state;
    fr_registry *r = s->into.registry;
    const fr_entity one_too_many = FR_CREATE(r, FR_ZERO(Enemy));
    assert_ok(FR_SPAWN(r, 3 * GAME_ENTITIES, FR_ZERO(Enemy)));
    const uint64_t hash = hash_of(r);
    assert_result(merge_with(s, note_entity), FR_ERROR_LIMIT);
    assert_last_error(FR_ERROR_LIMIT, "max_entities");
    assert_int_equal(hash_of(r), hash);
    assert_int_equal(s->count, 0);
    assert_ok(fr_entity_destroy(r, one_too_many));
    assert_ok(merge_with(s, note_entity));
    assert_copy_is_whole(s);
}

#define WITH_SCENE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_SCENE(each_merge_adds_a_whole_copy_under_new_handles),
        WITH_SCENE(a_handle_that_points_outside_the_file_becomes_none),
        WITH_SCENE(only_missing_resources_come_and_no_accumulators),
        WITH_SCENE(observers_are_called_once_all_is_in_place),
        WITH_SCENE(readers_see_only_the_new_entities),
        WITH_SCENE(propagation_reaches_merged_trees),
        WITH_SCENE(on_entity_is_an_iteration),
        WITH_SCENE(a_loop_left_open_by_on_entity_is_closed),
        WITH_SCENE(a_merge_fills_max_entities_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
