/* Local types and resources, and which entities survive a restore. */
#include "behaviour.h"

FR_TAG(Selected);

/* Score, Selected and Owned become local. Owned cannot be copied or saved, and never needs to be.
 */
static fr_registry *make_local(fr_registry *r) {
    fr_component_desc descs[] = {
        {.type = FR_ID(Score)}, {.type = FR_ID(Selected)}, owned_hooks(suite_ledger())};
    for (size_t i = 0; i < COUNT_OF(descs); i++) {
        descs[i].local = true;
        descs[i].copy = NULL;
        assert_ok(fr_component_register(r, &descs[i]));
    }
    return r;
}

static fr_snapshot *snapshot_of(fr_registry *r) {
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    return snapshot;
}

static void give_owned(fr_registry *r, fr_entity entity, int number) {
    assert_ok(FR_ADD(r, entity, Owned, owned_make(suite_ledger(), number)));
}

static void a_peer_that_selects_stays_in_step(fr_registry *r) {
    fixture other;
    fr_registry *peers[] = {make_local(r), fixture_open(&other, (fr_registry_desc){0})};
    fr_bytes saves[2];
    for (size_t i = 0; i < 2; i++) {
        for (int value = 1; value <= 3; value++) {
            create_health(peers[i], value);
        }
        const fr_entity bare = fr_entity_create(peers[i], NULL, 0);
        const fr_entity first = with_health(peers[i], 1);
        assert_ok(FR_SET_RESOURCE(peers[i], Position, {1, 2}));
        if (i == 0) {
            assert_ok(FR_ADD_TAG(r, first, Selected));
            assert_ok(FR_REMOVE(r, first, Selected));
            assert_ok(FR_ADD(r, first, Score, {7}));
            give_owned(r, first, 1);
            give_owned(r, bare, 2);
            assert_ok(FR_SET_RESOURCE(r, Owned, owned_make(suite_ledger(), 3)));
        }
        assert_int_equal(score_of(peers[i], fr_entity_clone(peers[i], first, NULL, 0)), -1);
        assert_healths(health_query(peers[i]), "1 2 3 1");
        assert_ok(fr_world_save(peers[i], &saves[i]));
    }
    assert_int_equal(owned_alive(), 3);
    assert_int_equal(hash_of(peers[0]), hash_of(peers[1]));
    assert_int_equal(saves[0].size, saves[1].size);
    assert_memory_equal(saves[0].data, saves[1].data, saves[0].size);
    for (size_t i = 0; i < 2; i++) {
        assert_ok(FR_ADD(peers[i], with_health(r, 2), Position, {0, 0}));
    }
    for (size_t i = 0; i < 2; i++) {
        fr_difference difference;
        assert_ok(fr_world_compare(peers[i], peers[1 - i], &difference));
        assert_string_equal(difference.text, "");
        fr_bytes_release(peers[i], &saves[i]);
    }
    fixture_close(&other);
}

static void a_clone_may_be_given_a_local_value(fr_registry *r) {
    const fr_entity source = FR_CREATE(make_local(r), FR_VALUE(Score, {1}), FR_ZERO(Selected));
    const fr_entity copy = fr_entity_clone(r, source, &(fr_value){FR_ID(Score), &(Score){2}}, 1);
    assert_int_equal(score_of(r, copy), 2);
    assert_false(FR_HAS(r, copy, Selected));
}

static void a_restore_keeps_the_values_of_survivors(fr_registry *r) {
    const fr_entity old = create_health(make_local(r), 1);
    const fr_entity killed = create_health(r, 2);
    give_owned(r, killed, 1);
    assert_ok(FR_SET_RESOURCE(r, Score, {1}));
    fr_snapshot *snapshot = snapshot_of(r);
    give_owned(r, old, 2);
    assert_ok(FR_ADD_TAG(r, old, Enemy));
    give_owned(r, create_health(r, 3), 3);
    assert_ok(fr_entity_destroy(r, killed));
    assert_ok(FR_SET_RESOURCE(r, Score, {2}));
    assert_ok(FR_SET_RESOURCE(r, Owned, owned_make(suite_ledger(), 4)));
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_int_equal(owned_of(r, old), 2);
    assert_int_equal(owned_of(r, killed), -1);
    assert_int_equal(owned_of(r, create_health(r, 3)), -1);
    assert_int_equal(FR_RESOURCE(r, Score)->value, 2);
    assert_int_equal(*FR_RESOURCE(r, Owned)->number, 4);
    assert_int_equal(owned_alive(), 2);
    fr_snapshot_destroy(snapshot);
}

/* The types become local before each of the steps in turn. */
static void an_equal_handle_is_not_enough(fr_registry *r) {
    for (int run = 0; run < 10; run++) {
        const int start = run / 2;
        r = suite_reopen((fr_registry_desc){0});
        const fr_entity old = create_health(r, 1);
        if (run % 2 != 0) {
            dead_entity(r);
        }
        fr_snapshot *first = snapshot_of(start == 0 ? make_local(r) : r);
        const fr_entity a = create_health(start == 1 ? make_local(r) : r, 2);
        fr_snapshot *second = snapshot_of(r);
        assert_ok(fr_snapshot_restore(start == 2 ? make_local(r) : r, first));
        const fr_entity b = create_health(start == 3 ? make_local(r) : r, 2);
        assert_int_equal(a, b);
        give_owned(make_local(r), b, 1);
        give_owned(r, old, 2);
        assert_ok(fr_snapshot_restore(r, second));
        assert_int_equal(owned_of(r, a), -1);
        assert_int_equal(owned_of(r, old), 2);
        give_owned(r, a, 3);
        create_health(r, 3);
        assert_ok(fr_snapshot_restore(r, second));
        assert_int_equal(owned_of(r, a), 3);
        fr_snapshot_destroy(first);
        fr_snapshot_destroy(second);
    }
}

static void first_use_may_follow_many_rollbacks(fr_registry *r) {
    dead_entity(r);
    const fr_entity oldest = create_health(r, 1);
    fr_snapshot *level = snapshot_of(r);
    fr_snapshot *recent = snapshot_of(r);
    fr_entity latest = FR_NO_ENTITY;
    for (int tick = 0; tick < 200; tick++) {
        dead_entity(r);
        latest = create_health(r, 2);
        assert_ok(fr_snapshot_take(r, recent));
        create_health(r, 3);
        assert_ok(fr_snapshot_restore(r, recent));
    }
    give_owned(make_local(r), oldest, 1);
    give_owned(r, latest, 2);
    create_health(r, 3);
    assert_ok(fr_snapshot_restore(r, recent));
    assert_int_equal(owned_alive(), 2);
    assert_ok(fr_snapshot_restore(r, level));
    assert_int_equal(owned_of(r, oldest), 1);
    assert_int_equal(owned_alive(), 1);
    fr_snapshot_destroy(level);
    fr_snapshot_destroy(recent);
}

static void nothing_survives_the_snapshot_of_another_registry(fr_registry *r) {
    fixture other;
    const fr_entity entity = create_health(fixture_open(&other, (fr_registry_desc){0}), 1);
    fr_snapshot *foreign = snapshot_of(other.registry);
    assert_int_equal(create_health(make_local(r), 1), entity);
    fr_snapshot *own = snapshot_of(r);
    fr_snapshot *const order[] = {foreign, foreign, own};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        give_owned(r, entity, 1);
        assert_ok(fr_snapshot_restore(r, order[i]));
        assert_int_equal(owned_alive(), 0);
    }

    assert_ok(FR_SET_RESOURCE(other.registry, Score, {1}));
    assert_ok(fr_snapshot_take(other.registry, foreign));
    assert_fails(fr_snapshot_restore(r, foreign), FR_ERROR_STATE, "Score was not local");
    fr_snapshot_destroy(foreign);
    fr_snapshot_destroy(own);
    fixture_close(&other);
}

static void a_load_passes_over_local_types(fr_registry *r) {
    fixture other;
    fr_registry *source = fixture_open(&other, (fr_registry_desc){0});
    assert_ok(FR_DESCRIBE(source, Score, FR_FIELD(Score, value)));
    assert_ok(fr_component_register(source,
                                    &(fr_component_desc){.type = FR_ID(Selected), .sparse = true}));
    const fr_entity entity = FR_CREATE(source, FR_VALUE(Health, {1}), FR_VALUE(Score, {2}),
                                       FR_ZERO(Selected), FR_ZERO(Owned));
    assert_ok(FR_SET_RESOURCE(source, Score, {3}));
    fr_bytes save;
    assert_ok(fr_world_save(source, &save));

    assert_int_equal(create_health(make_local(r), 5), entity);
    give_owned(r, entity, 1);
    assert_ok(FR_SET_RESOURCE(r, Score, {4}));
    assert_ok(fr_world_load(r, save.data, save.size, &(fr_load_desc){.merge = true}));
    assert_int_equal(owned_of(r, entity), 1);
    assert_int_equal(score_of(r, with_health(r, 1)), -1);
    assert_ok(fr_world_load(r, save.data, save.size, NULL));
    assert_int_equal(health_of(r, entity), 1);
    assert_int_equal(owned_of(r, entity), -1);
    assert_int_equal(score_of(r, entity), -1);
    assert_false(FR_HAS(r, entity, Selected));
    assert_int_equal(FR_RESOURCE(r, Score)->value, 4);
    assert_int_equal(owned_alive(), 0);
    fr_bytes_release(source, &save);
    fixture_close(&other);
}

static void count_change(fr_registry *r, const fr_change *change, void *count) {
    (void)r;
    (void)change;
    ++*(int *)count;
}

static void filters_logs_and_observers_work_across_a_restore(fr_registry *r) {
    const fr_entity old = create_health(make_local(r), 1);
    fr_query *changed = FR_QUERY(r, FR_READ(Health), FR_CHANGED(Score));
    int observed = 0;
    const fr_observer_desc desc = {FR_ID(Score), .on_add = count_change, .on_remove = count_change,
                                   .context = &observed};
    assert_ok(fr_observer_register(r, &desc, NULL));
    assert_ok(fr_component_removed(r, FR_ID(Score), NULL, NULL));
    fr_snapshot *snapshot = snapshot_of(r);
    const fr_entity young = FR_CREATE(r, FR_VALUE(Health, {2}), FR_ZERO(Score));
    assert_ok(FR_ADD(r, old, Score, {1}));
    assert_healths(changed, "1 2");
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_healths(changed, "1");
    assert_healths(changed, "");
    FR_GET_MUT(r, old, Score)->value++;
    assert_healths(changed, "1");
    assert_ok(FR_REMOVE(r, old, Score));
    const fr_entity *gone = NULL;
    size_t count = 0;
    assert_ok(fr_component_removed(r, FR_ID(Score), &gone, &count));
    assert_true(count == 2 && gone[0] == young && gone[1] == old);
    assert_int_equal(observed, 3);
    fr_snapshot_destroy(snapshot);
}

static void the_flag_is_settled_by_first_use(fr_registry *r) {
    fr_component_desc desc = {.type = FR_ID(Score), .sparse = true};
    assert_ok(fr_component_register(r, &desc));
    assert_ok(FR_SET_RESOURCE(r, Score, {1}));
    desc.local = true;
    assert_fails(fr_component_register(r, &desc), FR_ERROR_STATE, "is not local");
    assert_ok(fr_resource_remove(r, FR_ID(Score)));
    assert_ok(fr_component_register(r, &desc));
    const fr_entity entity = FR_CREATE(r, FR_ZERO(Score));
    desc.local = false;
    assert_fails(fr_component_register(r, &desc), FR_ERROR_STATE, "that is local");
    assert_ok(fr_component_unregister(r, FR_ID(Score)));
    const uint64_t hash = hash_of(r);
    assert_ok(FR_ADD(r, entity, Score, {1}));
    assert_int_not_equal(hash_of(r), hash);
    assert_fails(
        fr_component_register(r, &(fr_component_desc){.type = FR_ID(fr_disabled), .local = true}),
        FR_ERROR_ARGUMENT, "cannot be local");
}

enum {
    SLOTS = 48,
    SNAPSHOTS = 5
};

/* Numbers the creations itself. 0 is a slot without an entity. */
typedef struct model {
    fr_entity handles[SLOTS];
    int creations[SLOTS];
} model;

static void change_at_random(fr_registry *r, model *world, uint64_t *seed, int creation) {
    const uint32_t slot = test_random_below(seed, SLOTS);
    const fr_entity entity = world->handles[slot];
    const uint32_t choice = test_random_below(seed, 4);
    if (world->creations[slot] == 0) {
        const fr_entity made = choice == 0 ? fr_entity_create(r, NULL, 0) : create_health(r, 1);
        world->handles[(uint32_t)made] = made;
        world->creations[(uint32_t)made] = creation;
    } else if (choice < 2) {
        assert_ok(fr_entity_destroy(r, entity));
        world->creations[slot] = 0;
    } else {
        assert_ok(choice == 2 ? FR_REMOVE(r, entity, Health) : FR_ADD_TAG(r, entity, Enemy));
    }
}

/* Tries again after each allocation in turn has failed. */
static void transfer(fr_registry *r, fr_snapshot *snapshot,
                     fr_result (*call)(fr_registry *, fr_snapshot *)) {
    const int alive = owned_alive();
    test_heap *heap = suite_heap();
    for (size_t n = 1;; n++) {
        atomic_store(&heap->fail_at, atomic_load(&heap->allocations) + n);
        if (call(r, snapshot) == FR_OK) {
            break;
        }
        assert_int_equal(fr_last_error(), FR_ERROR_MEMORY);
        assert_int_equal(owned_alive(), alive);
    }
    atomic_store(&heap->fail_at, 0);
}

static void check_restore(fr_registry *r, const model *world, fr_snapshot *snapshot,
                          const model *held, bool exact) {
    for (size_t i = 0; i < SLOTS; i++) {
        if (world->creations[i] != 0) {
            give_owned(r, world->handles[i], world->creations[i]);
        }
    }
    transfer(r, snapshot, fr_snapshot_restore);
    int kept = 0;
    for (size_t i = 0; i < SLOTS; i++) {
        const int number = held->creations[i] != 0 ? owned_of(r, held->handles[i]) : -1;
        const bool survives = held->creations[i] != 0 && held->creations[i] == world->creations[i];
        assert_int_equal(number, survives && (exact || number != -1) ? held->creations[i] : -1);
        kept += number != -1;
    }
    assert_int_equal(owned_alive(), kept);
}

/* With restores before the first use, some survivors may be missed, but none may be made up. */
static void play_timelines(fr_registry *r, uint64_t seed, int first_use, bool restores_early) {
    model world = {0};
    model held[SNAPSHOTS] = {0};
    fr_snapshot *snapshots[SNAPSHOTS];
    for (size_t i = 0; i < SNAPSHOTS; i++) {
        snapshots[i] = snapshot_of(r);
    }
    for (int step = 0; step < 700; step++) {
        const uint32_t choice = test_random_below(&seed, 24);
        const uint32_t which = test_random_below(&seed, SNAPSHOTS);
        r = step == first_use ? make_local(r) : r;
        if (choice < 2) {
            transfer(r, snapshots[which], fr_snapshot_take);
            held[which] = world;
        } else if (choice < 4 && step >= first_use) {
            check_restore(r, &world, snapshots[which], &held[which], !restores_early);
            world = held[which];
        } else if (choice < 4 && restores_early) {
            assert_ok(fr_snapshot_restore(r, snapshots[which]));
            world = held[which];
        } else if (choice == 4) {
            assert_ok(fr_registry_trim(r));
        } else {
            change_at_random(r, &world, &seed, step + 1);
        }
    }
    for (size_t i = 0; i < SNAPSHOTS; i++) {
        fr_snapshot_destroy(snapshots[i]);
    }
}

static void survival_follows_creations_on_random_timelines(fr_registry *r) {
    for (uint32_t seed = 0; seed < 18 * test_scale(); seed++) {
        r = suite_reopen((fr_registry_desc){0});
        play_timelines(r, seed, seed % 3 == 0 ? 0 : 350, seed % 3 == 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_peer_that_selects_stays_in_step),
        TEST(a_clone_may_be_given_a_local_value),
        TEST(a_restore_keeps_the_values_of_survivors),
        TEST(an_equal_handle_is_not_enough),
        TEST(first_use_may_follow_many_rollbacks),
        TEST(nothing_survives_the_snapshot_of_another_registry),
        TEST(a_load_passes_over_local_types),
        TEST(filters_logs_and_observers_work_across_a_restore),
        TEST(the_flag_is_settled_by_first_use),
        TEST(survival_follows_creations_on_random_timelines),
    };
    return RUN_SUITE(tests);
}
