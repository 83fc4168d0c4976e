/* What snapshots hold and allocate, in worlds that have many dead entities or keep changing. */
#include "behaviour.h"

enum {
    RING = 20,
    DEAD = 20000,
    LEVEL = 5000
};

static size_t outstanding(void) {
    return atomic_load(&suite_heap()->outstanding);
}

static size_t allocations(void) {
    return atomic_load(&suite_heap()->allocations);
}

static void leave_dead(fr_registry *r, size_t count) {
    assert_ok(FR_SPAWN(r, count, FR_ZERO(Health)));
    assert_ok(fr_query_destroy_all(health_query(r)));
}

static void open_ring(fr_registry *r, fr_snapshot **ring) {
    for (int i = 0; i < RING; i++) {
        ring[i] = fr_snapshot_create(r, NULL);
    }
}

static void close_ring(fr_snapshot **ring) {
    for (int i = 0; i < RING; i++) {
        fr_snapshot_destroy(ring[i]);
    }
}

/* Every seventh tick goes three back. */
static void run_ticks(fr_registry *r, fr_snapshot **ring, int count) {
    for (int tick = 0; tick < count; tick++) {
        assert_ok(fr_snapshot_take(r, ring[tick % RING]));
        leave_dead(r, 8);
        if (tick % 7 == 6) {
            assert_ok(fr_snapshot_restore(r, ring[(tick - 3) % RING]));
        }
    }
}

static void a_ring_holds_the_free_list_once(fr_registry *r) {
    leave_dead(r, DEAD);
    fr_snapshot *ring[RING];
    open_ring(r, ring);
    const size_t before = outstanding();
    assert_ok(fr_snapshot_take(r, ring[0]));
    const size_t one = outstanding() - before;
    run_ticks(r, ring, 14 * RING);
    /* A stress build has tiny pieces, whose pointers weigh most. */
    assert_in_range(outstanding() - before, 0, one > (size_t)DEAD * 12 ? 5 * one : 2 * one);
    const size_t settled = allocations();
    run_ticks(r, ring, 28 * RING);
    assert_in_range(allocations() - settled, 0, 2);

    close_ring(ring);
    assert_ok(fr_registry_trim(r));
    assert_in_range(outstanding(), 0, before);
}

static void change_at_random(fr_registry *r, uint64_t *seed) {
    const uint32_t count = 1 + test_random_below(seed, test_random_below(seed, 4) == 0 ? 900 : 9);
    switch (test_random_below(seed, 6)) {
    case 0:
        assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Score))));
        break;
    case 1:
        assert_ok(FR_SPAWN(r, count, FR_ZERO(Score)));
        break;
    case 2:
        assert_int_not_equal(fr_entity_create(r, NULL, 0), FR_NO_ENTITY);
        break;
    case 3:
        assert_ok(fr_registry_trim(r));
        break;
    default:
        leave_dead(r, count);
    }
}

/* Two registries share an allocator, and the third has its own. */
static void shared_free_lists_restore_exactly_in_any_order(fr_registry *r) {
    const fr_registry_desc alike = {.thread_count = 1,
                                    .allocator = test_heap_allocator(suite_heap())};
    fr_registry *all[] = {r, r, r, fr_registry_create(&alike),
                          fr_registry_create(&(fr_registry_desc){.thread_count = 1})};
    fr_snapshot *ring[RING];
    uint64_t hashes[RING] = {0};
    open_ring(r, ring);
    leave_dead(r, 2000);
    uint64_t seed = 12;
    for (uint32_t step = 0; step < 1500 * test_scale(); step++) {
        fr_registry *chosen = all[test_random_below(&seed, COUNT_OF(all))];
        const uint32_t slot = test_random_below(&seed, 6);
        change_at_random(chosen, &seed);
        if (hashes[slot] == 0 || test_random_below(&seed, 2) == 0) {
            assert_ok(fr_snapshot_take(chosen, ring[slot]));
            hashes[slot] = hash_of(chosen);
        } else {
            assert_ok(fr_snapshot_restore(chosen, ring[slot]));
            assert_int_equal(hash_of(chosen), hashes[slot]);
        }
    }
    fr_registry_destroy(all[3]);
    fr_registry_destroy(all[4]);
    close_ring(ring);
}

static void enter_level(fr_registry *r, uint32_t level) {
    assert_ok(fr_query_destroy_all(health_query(r)));
    assert_ok(FR_SPAWN(r, LEVEL, FR_ZERO(Health), {numbered_type(level, 0), NULL}));
}

static size_t bytes_of(fr_registry *r) {
    fr_memory_info info;
    assert_ok(fr_registry_memory(r, &info));
    return outstanding() - info.total_bytes;
}

static void one_snapshot_stays_near_the_size_of_a_level(fr_registry *r) {
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    size_t first = 0;
    for (uint32_t level = 0; level < 50; level++) {
        enter_level(r, level);
        assert_ok(fr_snapshot_take(r, snapshot));
        first = level == 0 ? bytes_of(r) : first;
        assert_in_range(bytes_of(r), 0, 7 * first / 2);
    }
    fr_snapshot_destroy(snapshot);
}

static void a_table_that_shrinks_gives_its_room_to_others(fr_registry *r) {
    static fr_entity entities[LEVEL];
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    size_t first = 0;
    for (uint32_t level = 0; level < 30; level++) {
        const fr_value values[] = {FR_ZERO(Health), {numbered_type(level, 0), NULL}};
        for (size_t i = 0; i < LEVEL; i++) {
            entities[i] = fr_entity_create(r, values, COUNT_OF(values));
        }
        assert_ok(fr_snapshot_take(r, snapshot));
        first = level == 0 ? bytes_of(r) : first;
        const uint64_t hash = hash_of(r);
        assert_ok(fr_query_destroy_all(health_query(r)));
        assert_ok(fr_snapshot_restore(r, snapshot));
        assert_int_equal(hash_of(r), hash);
        for (size_t i = 1; i < LEVEL; i++) {
            assert_ok(fr_entity_destroy(r, entities[i]));
        }
    }
    assert_in_range(bytes_of(r), 0, 4 * first);
    fr_snapshot_destroy(snapshot);
}

static void levels_that_come_round_again_allocate_nothing(fr_registry *r) {
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    for (uint32_t turn = 0; turn < 40; turn++) {
        enter_level(r, turn % 7);
        const size_t before = allocations();
        assert_ok(fr_snapshot_take(r, snapshot));
        assert_true(turn < 14 || allocations() == before);
    }
    fr_snapshot_destroy(snapshot);
}

enum {
    RESOURCES = 90
};

static void change_a_resource(fr_registry *r, uint64_t *seed) {
    const fr_type type = numbered_type(test_random_below(seed, RESOURCES), 8);
    const uint64_t value = test_random(seed);
    const uint32_t kind = test_random_below(seed, 40);
    void *held = kind % 2 == 0 ? fr_resource_get_mut(r, type) : NULL;
    if (held != NULL) {
        memcpy(held, &value, sizeof value);
    } else if (kind == 1) {
        assert_ok(fr_resource_remove(r, type));
    } else if (kind == 3) {
        assert_ok(fr_registry_trim(r));
    } else {
        assert_ok(fr_resource_set(r, type, &value));
    }
}

static void many_resources_restore_exactly_in_any_order(fr_registry *r) {
    fr_snapshot *ring[RING];
    uint64_t hashes[RING] = {0};
    open_ring(r, ring);
    for (size_t i = 0; i < RESOURCES; i++) {
        assert_ok(fr_resource_set(r, numbered_type(i, 8), NULL));
    }
    uint64_t seed = 3;
    for (uint32_t step = 0; step < 2000 * test_scale(); step++) {
        const uint32_t slot = test_random_below(&seed, 4);
        change_a_resource(r, &seed);
        if (hashes[slot] == 0 || test_random_below(&seed, 2) == 0) {
            assert_ok(fr_snapshot_take(r, ring[slot]));
            hashes[slot] = hash_of(r);
        } else {
            assert_ok(fr_snapshot_restore(r, ring[slot]));
            assert_int_equal(hash_of(r), hashes[slot]);
        }
    }
    close_ring(ring);
}

static fr_result copy_counter(void *context, void *to, const void *from) {
    ++*(int *)context;
    memcpy(to, from, sizeof(int));
    return FR_OK;
}

static void an_owning_resource_among_many_is_copied_every_time(fr_registry *r) {
    int copies = 0;
    const fr_type owning = numbered_type(RESOURCES, sizeof(int));
    assert_ok(fr_component_register(
        r, &(fr_component_desc){.type = owning, .copy = copy_counter, .context = &copies}));
    assert_ok(fr_resource_set(r, owning, &(int){1}));
    for (size_t i = 0; i < RESOURCES; i++) {
        assert_ok(fr_resource_set(r, numbered_type(i, 8), NULL));
    }
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    for (int turn = 1; turn <= 6; turn++) {
        assert_ok(turn < 4 ? fr_snapshot_take(r, snapshot) : fr_snapshot_restore(r, snapshot));
        assert_int_equal(copies, turn);
    }
    fr_snapshot_destroy(snapshot);
}

static void the_resources_of_past_levels_are_not_kept(fr_registry *r) {
    const size_t size = 100000;
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    for (size_t level = 0; level < 50; level++) {
        assert_ok(fr_resource_set(r, numbered_type(level, size), NULL));
        assert_ok(fr_snapshot_take(r, snapshot));
        assert_ok(fr_resource_remove(r, numbered_type(level, size)));
        assert_in_range(bytes_of(r), size, 4 * size);
    }
    fr_snapshot_destroy(snapshot);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_ring_holds_the_free_list_once),
        TEST(shared_free_lists_restore_exactly_in_any_order),
        TEST(one_snapshot_stays_near_the_size_of_a_level),
        TEST(a_table_that_shrinks_gives_its_room_to_others),
        TEST(levels_that_come_round_again_allocate_nothing),
        TEST(many_resources_restore_exactly_in_any_order),
        TEST(an_owning_resource_among_many_is_copied_every_time),
        TEST(the_resources_of_past_levels_are_not_kept),
    };
    return suite_run(tests, COUNT_OF(tests), 1);
}
