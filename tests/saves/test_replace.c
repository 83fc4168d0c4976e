/* Saving a world, and loading it in place of another. */
#include <stdlib.h>
#include <string.h>

#include "forge.h"
#include "game.h"

static void assert_same_world(fr_registry *first, fr_registry *second) {
    fr_difference difference = {0};
    assert_ok(fr_world_compare(first, second, &difference));
    assert_string_equal(difference.found ? difference.text : "", "");
    assert_int_equal(hash_of(first), hash_of(second));
}

static void copy_world(fr_registry *to, fr_registry *from) {
    const fr_bytes bytes = save_of(from);
    assert_ok(fr_world_load(to, bytes.data, bytes.size, NULL));
    assert_same_world(from, to);
    assert_saves_as(to, bytes);
    free(bytes.data);
}

static fr_entity pick(fr_registry *r, uint64_t *seed) {
    fr_entity entities[512];
    const size_t count = fr_entity_list(r, entities, COUNT_OF(entities));
    const uint32_t listed = (uint32_t)(count < COUNT_OF(entities) ? count : COUNT_OF(entities));
    return listed > 0 ? entities[test_random_below(seed, listed)] : fr_entity_create(r, NULL, 0);
}

/* What it does depends on handles, row order and the free list. */
static void play(game *g, uint64_t seed, int moves) {
    fr_registry *r = g->registry;
    for (int i = 0; i < moves; i++) {
        const fr_entity entity = pick(r, &seed);
        const fr_entity first = fr_query_first(FR_QUERY(r, FR_READ(Position)));
        switch (test_random_below(&seed, 8)) {
        case 0:
            assert_ok(FR_SPAWN(r, 5, FR_VALUE(Position, {(float)i, 0, 0})));
            break;
        case 1:
            assert_ok(fr_entity_destroy(r, entity));
            break;
        case 2:
            assert_ok(FR_ADD(r, entity, Car, {.gear = (uint8_t)i, .seats = {first, entity}}));
            break;
        case 3:
            assert_ok(FR_ADD(r, entity, Label, label_new(g, i % 2 ? "odd" : "even")));
            break;
        case 4:
            assert_ok(FR_REMOVE(r, entity, Position));
            break;
        case 5:
            assert_ok(fr_entity_set_parent(r, FR_CREATE(r, FR_ZERO(Enemy)), entity));
            break;
        case 6:
            assert_ok(FR_SET_RESOURCE(r, Blob, {{fr_entity_index(first), 0}}));
            break;
        default:
            assert_ok(fr_registry_update(r, 0.017f));
        }
    }
}

static void play_goes_on_identically_after_a_load(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= (uint64_t)8 * test_scale(); seed++) {
        print_message("seed %u\n", (unsigned)seed);
        game original;
        game loaded;
        game_open(&original, (fr_registry_desc){0});
        game_open(&loaded, (fr_registry_desc){.chunk_capacity = seed % 4, .thread_count = 2});
        play(&original, seed, 150);
        play(&loaded, ~seed, 100 * (int)(seed % 3));
        copy_world(loaded.registry, original.registry);
        play(&original, seed + 100, 150);
        play(&loaded, seed + 100, 150);
        const fr_bytes end = save_of(original.registry);
        assert_same_world(original.registry, loaded.registry);
        assert_saves_as(loaded.registry, end);
        free(end.data);
        game_close(&original);
        game_close(&loaded);
    }
}

static void a_registry_goes_back_to_its_own_save(void **state) {
    (void)state;
    game g;
    fr_registry *r = game_open(&g, (fr_registry_desc){0});
    const fr_bytes empty = save_of(r);
    game_fill(&g);
    const fr_bytes bytes = save_of(r);
    const fr_entity next = FR_CREATE(r, FR_ZERO(Enemy));
    play(&g, 5, 100);
    assert_ok(fr_world_load(r, bytes.data, bytes.size, NULL));
    assert_saves_as(r, bytes);
    assert_false(fr_entity_alive(r, next));
    assert_int_equal(FR_CREATE(r, FR_ZERO(Enemy)), next);

    assert_ok(fr_world_load(r, empty.data, empty.size, NULL));
    assert_int_equal(fr_entity_count(r), 0);
    assert_null(FR_RESOURCE(r, Label));
    assert_int_equal(g.labels, 0);
    free(empty.data);
    free(bytes.data);
    game_close(&g);
}

static void a_large_world_with_a_deep_chain_comes_back(void **state) {
    (void)state;
    game original;
    game loaded;
    fr_registry *r = game_open(&original, (fr_registry_desc){0});
    game_open(&loaded, (fr_registry_desc){0});
    fr_entity parent = FR_NO_ENTITY;
    for (int i = 0; i < 30000; i++) {
        const fr_entity child = FR_CREATE(r, FR_VALUE(Stats, {.alive = i % 3, .i32 = i}),
                                          FR_VALUE(Position, {(float)i, 0, 0}));
        assert_ok(fr_entity_set_parent(r, child, parent));
        parent = child;
    }
    copy_world(loaded.registry, r);
    assert_int_equal(FR_GET(loaded.registry, parent, Stats)->i32, 29999);
    game_close(&original);
    game_close(&loaded);
}

static void padding_pointers_and_history_leave_no_trace(void **state) {
    (void)state;
    const fr_bytes plain = game_save();
    game g;
    fr_registry *r = game_open(&g, (fr_registry_desc){.chunk_capacity = 1, .thread_count = 3});
    /* The registry meets the types in another order, and has an archetype that is empty. */
    assert_non_null(FR_QUERY(r, FR_READ(fr_prefab), FR_READ(Enemy), FR_READ(Blob)));
    game_fill(&g);
    assert_ok(FR_ADD_TAG(r, g.bare, Enemy));
    assert_ok(FR_REMOVE(r, g.bare, Enemy));
    memset((char *)FR_GET_MUT(r, g.hero, Stats) + 1, 0xaa, offsetof(Stats, i64) - 1);
    memset((char *)FR_GET_MUT(r, g.car, Car)->wheels + 1, 0xbb, offsetof(Wheel, radius) - 1);
    memset((char *)FR_GET_MUT(r, g.sign, Label) + 4, 0xcc, offsetof(Label, text) - 4);
    assert_saves_as(r, plain);
    /* Nor does a bool that was filled in bytewise make a save that cannot be loaded. */
    memset(&FR_GET_MUT(r, g.hero, Stats)->alive, 0xff, 1);
    memset(&FR_GET_MUT(r, g.car, Car)->wheels[0].flat, 2, 1);
    assert_saves_as(r, plain);
    free(plain.data);
    game_close(&g);
}

static void the_bytes_are_those_that_the_format_describes(void **state) {
    (void)state;
    game g;
    fr_registry *r = game_open(&g, (fr_registry_desc){0});
    const fr_entity gone = fr_entity_create(r, NULL, 0);
    const fr_entity parent = FR_CREATE(r, FR_VALUE(Blob, {{7, 8}}), FR_ZERO(Enemy));
    assert_ok(fr_entity_set_parent(r, FR_CREATE(r, FR_ZERO(Label)), parent));
    assert_ok(fr_entity_destroy(r, gone));
    assert_ok(FR_SET_RESOURCE(r, Label, label_new(&g, "A")));
    assert_ok(fr_registry_update(r, 0.03125f));
    const fr_bytes expected = forge("#TYPE 3 'Blob b1 8 'Enemy b0 'Label b3 1 'length b4 1 b4 "
                                    "#SLOT 3 2 1 1 1 0 "
                                    "#ROWS 2  1 1 2 0 7 8 1  1 2 1 2 0 0xffffffff "
                                    "#TREE 1 1 2 "
                                    "#RSRC 1 2 1 1 b65 "
                                    "#TIME 3 'Physics d0.03125 'AI d0.03125 'AI d0.03125");
    assert_saves_as(r, expected);
    free(expected.data);
    game_close(&g);
}

static void accumulators_go_by_name_and_order(void **state) {
    (void)state;
    const fr_bytes bytes = game_save();
    game g;
    fr_registry *r = game_open(&g, (fr_registry_desc){0});
    assert_ok(fr_pipeline_set_name(r, g.physics, "Renamed"));
    assert_ok(fr_pipeline_move(r, g.physics, FR_APPEND));
    assert_ok(fr_registry_update(r, 0.03125f));
    assert_ok(fr_world_load(r, bytes.data, bytes.size, NULL));
    assert_true(alpha_of(r, g.ai[0]) == 0.5625f);
    assert_true(alpha_of(r, g.ai[1]) == 0.125f);
    assert_true(alpha_of(r, g.physics) == 0.5f);
    free(bytes.data);
    game_close(&g);
}

static void count_rows_seen(const fr_view *view, void *context) {
    *(uint32_t *)context += view->count;
}

static void count_change(fr_registry *registry, const fr_change *change, void *context) {
    (void)registry;
    (void)change;
    ++*(int *)context;
}

static void readers_see_a_load_and_observers_do_not(void **state) {
    (void)state;
    game g;
    fr_registry *r = game_open(&g, (fr_registry_desc){0});
    game_fill(&g);
    const fr_bytes bytes = save_of(r);
    const fr_entity later = FR_CREATE(r, FR_ZERO(Position));
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Position));
    uint32_t seen = 0;
    int calls = 0;
    assert_ok(fr_query_each(changed, count_rows_seen, &seen));
    assert_ok(fr_component_removed(r, FR_ID(Position), NULL, NULL));
    const fr_observer_desc observer = {FR_ID(Position), count_change, count_change, count_change,
                                       &calls};
    assert_ok(fr_observer_register(r, &observer, NULL));

    assert_ok(fr_world_load(r, bytes.data, bytes.size, NULL));
    seen = 0;
    assert_ok(fr_query_each(changed, count_rows_seen, &seen));
    assert_int_equal(seen, 3);
    const fr_entity *removed = NULL;
    size_t count = 0;
    assert_ok(fr_component_removed(r, FR_ID(Position), &removed, &count));
    assert_int_equal(count, 1);
    assert_int_equal(removed[0], later);
    assert_int_equal(calls, 0);
    free(bytes.data);
    game_close(&g);
}

/* A snapshot copies only what it thinks has changed. */
static void a_snapshot_notices_both_kinds_of_load(void **state) {
    (void)state;
    const fr_bytes bytes = game_save();
    for (int merge = 0; merge < 2; merge++) {
        game g;
        fr_registry *r = game_open(&g, (fr_registry_desc){0});
        assert_ok(fr_component_unregister(r, FR_ID(Label))); /* it has no `copy` */
        assert_ok(FR_DESCRIBE(r, Label, FR_FIELD(Label, length)));
        assert_ok(FR_SPAWN(r, 2, FR_ZERO(Position), FR_ZERO(Enemy)));
        const fr_load_desc desc = {.merge = merge, .skip_unknown = true};
        fr_snapshot *before = fr_snapshot_create(r, NULL);
        fr_snapshot *after = fr_snapshot_create(r, NULL);
        assert_ok(fr_snapshot_take(r, before));
        assert_ok(fr_snapshot_take(r, after));
        const uint64_t hash_before = hash_of(r);
        assert_ok(fr_world_load(r, bytes.data, bytes.size, &desc));
        const uint64_t hash_after = hash_of(r);
        assert_ok(fr_snapshot_take(r, after));
        assert_ok(fr_snapshot_restore(r, before));
        assert_int_equal(hash_of(r), hash_before);
        assert_ok(fr_snapshot_restore(r, after));
        assert_int_equal(hash_of(r), hash_after);
        fr_snapshot_destroy(before);
        fr_snapshot_destroy(after);
        game_close(&g);
    }
    free(bytes.data);
}

static void count_kept(void *context, fr_entity saved, fr_entity loaded) {
    *(size_t *)context += saved == loaded;
}

static void on_entity_is_told_of_each_kept_handle(void **state) {
    (void)state;
    const fr_bytes bytes = game_save();
    game g;
    fr_registry *r = game_open(&g, (fr_registry_desc){0});
    size_t kept = 0;
    assert_ok(fr_world_load(r, bytes.data, bytes.size,
                            &(fr_load_desc){.on_entity = count_kept, .context = &kept}));
    assert_int_equal(kept, GAME_ENTITIES);
    free(bytes.data);
    game_close(&g);
}

typedef struct quick_save {
    fr_bytes bytes;
    fr_result saved, loaded;
} quick_save;

static void save_and_load(fr_registry *registry, void *self, float dt) {
    (void)dt;
    quick_save *quick = self;
    FR_CREATE(registry, FR_ZERO(Enemy));
    quick->saved = fr_world_save(registry, &quick->bytes);
    FR_CREATE(registry, FR_ZERO(Enemy));
    quick->loaded = fr_world_load(registry, quick->bytes.data, quick->bytes.size, NULL);
    fr_bytes_release(registry, &quick->bytes);
}

static void a_hook_can_save_and_load_after_a_sync_point(void **state) {
    (void)state;
    game g;
    fr_registry *r = game_open(&g, (fr_registry_desc){0});
    const fr_system_vtable system = {
        .name = "Quick", .state_size = sizeof(quick_save), .update = save_and_load};
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&system}}, FR_APPEND, NULL));
    assert_ok(fr_registry_update(r, 0));
    const quick_save *quick = fr_service_get(r, "Quick");
    assert_ok(quick->saved);
    assert_ok(quick->loaded);
    assert_null(quick->bytes.data);
    assert_int_equal(quick->bytes.size, 0);
    assert_int_equal(fr_entity_count(r), 1);
    game_close(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(play_goes_on_identically_after_a_load),
        cmocka_unit_test(a_registry_goes_back_to_its_own_save),
        cmocka_unit_test(a_large_world_with_a_deep_chain_comes_back),
        cmocka_unit_test(padding_pointers_and_history_leave_no_trace),
        cmocka_unit_test(the_bytes_are_those_that_the_format_describes),
        cmocka_unit_test(accumulators_go_by_name_and_order),
        cmocka_unit_test(readers_see_a_load_and_observers_do_not),
        cmocka_unit_test(a_snapshot_notices_both_kinds_of_load),
        cmocka_unit_test(on_entity_is_told_of_each_kept_handle),
        cmocka_unit_test(a_hook_can_save_and_load_after_a_sync_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
