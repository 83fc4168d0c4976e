/* fr_entity_create_as. */
#include "behaviour.h"

FR_TAG(Selected);

static fr_entity handle(uint32_t index, uint32_t generation) {
    return (fr_entity)generation << 32 | index;
}

static fr_result create_as(fr_registry *r, fr_entity entity, int health) {
    return fr_entity_create_as(r, entity, (fr_value[]){FR_VALUE(Health, {health})}, 1);
}

static void a_dead_handle_is_never_revived(fr_registry *r) {
    assert_ok(create_as(r, handle(2, 5), 7));
    assert_int_equal(health_of(r, handle(2, 5)), 7);
    const uint64_t hash = hash_of(r);
    assert_fails(create_as(r, handle(2, 5), 1), FR_ERROR_EXISTS, "drop the repeated message");
    assert_fails(create_as(r, handle(2, 6), 1), FR_ERROR_EXISTS, "generation 5");
    assert_fails(create_as(r, handle(2, 6), 1), FR_ERROR_EXISTS, "destroy it first");
    assert_fails(create_as(r, handle(2, 4), 1), FR_ERROR_STALE, "never used again");
    assert_int_equal(hash_of(r), hash);

    assert_ok(fr_entity_destroy(r, handle(2, 5)));
    assert_fails(create_as(r, handle(2, 5), 1), FR_ERROR_STALE, "entity 2");
    assert_ok(create_as(r, handle(2, UINT32_MAX), 1));
    assert_ok(fr_entity_destroy(r, handle(2, UINT32_MAX)));
    assert_fails(create_as(r, handle(2, 1), 1), FR_ERROR_STALE, "entity 2");
    assert_fails(create_as(r, handle(2, UINT32_MAX), 1), FR_ERROR_STALE, "entity 2");
}

static void skipped_slots_stay_usable_up_to_the_limit(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 4});
    const size_t bytes = suite_heap()->outstanding;
    assert_fails(create_as(r, handle(UINT32_MAX, 1), 0), FR_ERROR_LIMIT, "max_entities = 4");
    assert_fails(create_as(r, handle(4, 1), 0), FR_ERROR_LIMIT, "max_entities = 4");
    assert_true(suite_heap()->outstanding < bytes + 4096);
    assert_ok(create_as(r, handle(3, 1), 0));
    assert_false(fr_entity_alive(r, handle(0, 1)));
    assert_ok(create_as(r, handle(1, 9), 0));
    assert_int_equal(create_health(r, 0), handle(0, 1));
    assert_int_equal(create_health(r, 0), handle(2, 1));
    assert_int_equal(FR_CREATE(r, FR_ZERO(Health)), FR_NO_ENTITY);
    assert_int_equal(fr_entity_count(r), 4);
}

static void create_family(fr_registry *r, void *context) {
    (void)context;
    verify_ok(create_as(r, handle(900, 3), 1));
    verify(fr_entity_alive(r, handle(900, 3)) && !FR_HAS(r, handle(900, 3), Health));
    verify_result(create_as(r, handle(900, 3), 1), FR_ERROR_EXISTS);
    verify_ok(fr_entity_create_as(r, handle(800, 2),
                                  (fr_value[]){FR_VALUE(fr_parent, {handle(900, 3)})}, 1));
    verify_ok(FR_ADD(r, handle(800, 2), Health, {2}));
}

static void it_is_recorded_as_a_create_is(fr_registry *r) {
    const place places[] = {PLACE_HOOK, PLACE_POSTED_LISTENER, PLACE_ITERATION,
                            PLACE_LOOP, PLACE_SPAWN_INIT,      PLACE_OBSERVER};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        r = suite_reopen((fr_registry_desc){.strict_determinism = true});
        assert_ok(run_in(r, places[i], create_family, NULL));
        assert_healths(health_query(r), "1 2");
        assert_int_equal(fr_entity_parent(r, handle(800, 2)), handle(900, 3));
    }
}

static void reuse_slot(fr_registry *r, void *context) {
    (void)context;
    verify_ok(fr_entity_destroy(r, handle(9, 1)));
    verify_result(create_as(r, handle(9, 2), 2), FR_ERROR_EXISTS);
    verify_last_error(FR_ERROR_EXISTS, "fr_registry_execute_tasks");
    verify_ok(fr_registry_execute_tasks(r));
    verify_ok(create_as(r, handle(9, 2), 2));
}

static void a_recorded_destroy_frees_its_slot_at_the_sync_point(fr_registry *r) {
    assert_ok(create_as(r, handle(9, 1), 1));
    assert_ok(run_in(r, PLACE_HOOK, reuse_slot, NULL));
    assert_healths(health_query(r), "2");
}

static void refused_here(fr_registry *r, void *context) {
    (void)context;
    verify_result(create_as(r, handle(50, 1), 0), FR_ERROR_STATE);
}

static void misuse_is_refused(fr_registry *r) {
    assert_fails(create_as(NULL, handle(0, 1), 0), FR_ERROR_ARGUMENT, "registry");
    assert_fails(create_as(r, FR_NO_ENTITY, 0), FR_ERROR_ARGUMENT, "handle");
    assert_fails(create_as(r, 7, 0), FR_ERROR_ARGUMENT, "64 bits");
    assert_fails(fr_entity_create_as(r, handle(0, 1), NULL, 1), FR_ERROR_ARGUMENT, "values");
    for (place where = PLACE_PASS; where < PLACE_COUNT; where++) {
        run_in(r, where, refused_here, NULL);
    }
    assert_false(fr_entity_alive(r, handle(50, 1)));
}

static void a_failure_changes_nothing(fr_registry *r) {
    const fr_entity wanted[] = {handle(300, 4), handle(150, 2)};
    owned_register(r, suite_ledger());
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        const fr_value values[] = {FR_VALUE(Owned, owned_make(suite_ledger(), 1)),
                                   FR_VALUE(fr_parent, {i > 0 ? wanted[0] : FR_NO_ENTITY})};
        const uint64_t hash = hash_of(r);
        fr_result result = FR_ERROR_MEMORY;
        for (size_t skipped = 1; result == FR_ERROR_MEMORY; skipped++) {
            assert_int_equal(hash_of(r), hash);
            suite_heap()->fail_at = suite_heap()->allocations + skipped;
            result = fr_entity_create_as(r, wanted[i], values, 2);
            suite_heap()->fail_at = 0;
        }
        assert_ok(result);
    }
    assert_true(suite_errors() > 2);
    assert_int_equal(owned_alive(), 2);
    assert_int_equal(fr_entity_parent(r, wanted[1]), wanted[0]);
}

/* Two timelines give the first generation of one skipped slot, before any local type exists. */
static void check_equal_handles_differ(fr_registry *r) {
    fr_snapshot *before = fr_snapshot_create(r, NULL);
    fr_snapshot *after = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, before));
    const fr_entity first = create_health(r, 1);
    assert_ok(fr_snapshot_take(r, after));
    assert_ok(fr_snapshot_restore(r, before));
    assert_int_equal(create_health(r, 2), first);
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Selected), .local = true}));
    assert_ok(FR_ADD_TAG(r, first, Selected));
    assert_ok(FR_ADD_TAG(r, handle(9, 3), Selected));

    assert_ok(fr_snapshot_restore(r, after));
    assert_false(FR_HAS(r, first, Selected));
    assert_true(FR_HAS(r, handle(9, 3), Selected));
    fr_snapshot_destroy(before);
    fr_snapshot_destroy(after);
}

static void a_skipped_slot_does_not_confuse_survival(fr_registry *r) {
    assert_ok(create_as(r, handle(9, 3), 0));
    fr_bytes save;
    assert_ok(fr_world_save(r, &save));
    check_equal_handles_differ(r);

    fixture joiner;
    assert_ok(
        fr_world_load(fixture_open(&joiner, (fr_registry_desc){0}), save.data, save.size, NULL));
    check_equal_handles_differ(joiner.registry);
    fixture_close(&joiner);
    fr_bytes_release(r, &save);
}

enum {
    SLOTS = 96,
    SNAPSHOTS = 4
};

typedef struct slots {
    uint32_t last[SLOTS]; /* generation used */
    bool alive[SLOTS];
} slots;

/* Does the same in both. */
static void change_at_random(fr_registry *const both[2], slots *model, uint64_t *seed) {
    const uint32_t index = test_random_below(seed, SLOTS);
    const uint32_t generation = model->last[index] + test_random_below(seed, 3);
    if (test_random_below(seed, 4) == 0 && fr_entity_count(both[0]) < SLOTS) {
        const fr_entity made = create_health(both[0], 0);
        assert_int_equal(create_health(both[1], 0), made);
        assert_int_equal(made >> 32, ++model->last[fr_entity_index(made)]);
        model->alive[fr_entity_index(made)] = true;
    } else if (model->alive[index]) {
        assert_ok(fr_entity_destroy(both[0], handle(index, model->last[index])));
        assert_ok(fr_entity_destroy(both[1], handle(index, model->last[index])));
        model->alive[index] = false;
    } else if (generation > 0) {
        model->alive[index] = generation > model->last[index];
        model->last[index] = generation;
        for (size_t i = 0; i < 2; i++) {
            assert_result(create_as(both[i], handle(index, generation), 0),
                          model->alive[index] ? FR_OK : FR_ERROR_STALE);
        }
    }
}

/* One registry goes back by snapshots, which share pieces of its free list, and one by saves. */
static void the_free_list_rewinds_exactly(fr_registry *r) {
    fixture other;
    fr_registry *const both[] = {r, fixture_open(&other, (fr_registry_desc){0})};
    fr_snapshot *snapshots[SNAPSHOTS] = {0};
    fr_bytes saves[SNAPSHOTS] = {0};
    slots models[SNAPSHOTS];
    slots model = {0};
    uint64_t seed = 13;
    for (uint32_t step = 0; step < 1500 * test_scale(); step++) {
        const uint32_t k = test_random_below(&seed, SNAPSHOTS);
        const uint32_t choice = test_random_below(&seed, 20);
        if (choice < 3) {
            snapshots[k] = snapshots[k] != NULL ? snapshots[k] : fr_snapshot_create(r, NULL);
            assert_ok(fr_snapshot_take(r, snapshots[k]));
            fr_bytes_release(both[1], &saves[k]);
            assert_ok(fr_world_save(both[1], &saves[k]));
            models[k] = model;
        } else if (choice < 5 && snapshots[k] != NULL) {
            assert_ok(fr_snapshot_restore(r, snapshots[k]));
            assert_ok(fr_world_load(both[1], saves[k].data, saves[k].size, NULL));
            model = models[k];
        } else if (choice == 5) {
            assert_ok(fr_registry_trim(r));
        } else {
            change_at_random(both, &model, &seed);
        }
        assert_int_equal(hash_of(both[0]), hash_of(both[1]));
    }
    for (size_t k = 0; k < SNAPSHOTS; k++) {
        fr_snapshot_destroy(snapshots[k]);
        fr_bytes_release(both[1], &saves[k]);
    }
    fixture_close(&other);
}

/* With a search of the free list for each, this would take billions of steps. */
static void a_long_free_list_is_filled_in_any_order(fr_registry *r) {
    const uint32_t count = 1U << 17;
    for (uint32_t i = 0; i < count; i++) {
        assert_ok(fr_entity_create_as(r, handle((count - 1 + i * 40503U) % count, 2), NULL, 0));
    }
    assert_int_equal(fr_entity_count(r), count);
    assert_int_equal(create_health(r, 0), handle(count, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_dead_handle_is_never_revived),
        TEST(skipped_slots_stay_usable_up_to_the_limit),
        TEST(it_is_recorded_as_a_create_is),
        TEST(a_recorded_destroy_frees_its_slot_at_the_sync_point),
        TEST(misuse_is_refused),
        TEST(a_failure_changes_nothing),
        TEST(a_skipped_slot_does_not_confuse_survival),
        TEST(the_free_list_rewinds_exactly),
        TEST(a_long_free_list_is_filled_in_any_order),
    };
    return RUN_SUITE(tests);
}
