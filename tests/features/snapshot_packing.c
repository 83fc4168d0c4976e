/* Snapshots of worlds whose columns are each too small for a huge page, but not all together. */
#include "behaviour.h"

enum {
    KINDS = 6,
    ROWS = 1000,
    VALUE_BYTES = 512,
    HUGE_PAGE = 2 << 20
};

static void add_rows(fr_registry *r, size_t kind, size_t count, uint64_t *seed) {
    uint64_t words[VALUE_BYTES / sizeof(uint64_t)];
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        words[i] = test_random(seed);
    }
    assert_ok(FR_SPAWN(r, count, FR_VALUE(Health, {(int)kind}),
                       {numbered_type(kind, VALUE_BYTES), words}));
}

static void remove_kind(fr_registry *r, size_t kind) {
    const fr_query_desc desc = {.terms = {{numbered_type(kind, VALUE_BYTES), FR_TERM_WITH}}};
    assert_ok(fr_query_destroy_all(fr_query_get(r, &desc)));
}

static void fill_world(fr_registry *r, uint64_t *seed) {
    for (size_t kind = 0; kind < KINDS; kind++) {
        add_rows(r, kind, ROWS, seed);
    }
}

static size_t huge_bytes;

static void *allocate_and_count(void *heap, size_t size, size_t alignment) {
    huge_bytes += size >= HUGE_PAGE ? size : 0;
    return test_heap_allocator(heap).allocate(heap, size, alignment);
}

static void the_columns_come_from_one_request_and_stay_there(fr_registry *r) {
    fr_registry_desc desc = {.thread_count = 1, .allocator = test_heap_allocator(suite_heap())};
    desc.allocator.allocate = allocate_and_count;
    r = fr_registry_create(&desc);
    uint64_t seed = 1;
    fill_world(r, &seed);
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    huge_bytes = 0;
    assert_ok(fr_snapshot_take(r, snapshot));
    const size_t values = (size_t)KINDS * ROWS * VALUE_BYTES;
    assert_in_range(huge_bytes, values, 2 * values);

    /* Counts that waver need no new room. */
    for (size_t kind = 0; kind < KINDS; kind++) {
        add_rows(r, kind, ROWS / 20, &seed);
    }
    huge_bytes = 0;
    assert_ok(fr_snapshot_take(r, snapshot));
    assert_int_equal(huge_bytes, 0);
    fr_snapshot_destroy(snapshot);
    fr_registry_destroy(r);
}

static void untouched_columns_survive_as_others_come_and_go(fr_registry *r) {
    uint64_t seed = 2;
    fill_world(r, &seed);
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    for (uint32_t step = 0; step < 24 * test_scale(); step++) {
        const size_t kind = test_random_below(&seed, 2 * KINDS);
        remove_kind(r, kind);
        add_rows(r, kind, test_random_below(&seed, step % 8 == 0 ? 5 * ROWS : 2 * ROWS), &seed);
        remove_kind(r, test_random_below(&seed, 2 * KINDS));
        assert_ok(fr_snapshot_take(r, snapshot));
        const uint64_t hash = hash_of(r);
        assert_ok(fr_query_destroy_all(health_query(r)));
        assert_ok(fr_snapshot_restore(r, snapshot));
        assert_int_equal(hash_of(r), hash);
    }
    fr_snapshot_destroy(snapshot);
}

static void a_take_without_memory_keeps_one_world_or_the_other(fr_registry *r) {
    test_heap *heap = suite_heap();
    for (size_t failing = 1, failed = 1; failed; failing++) {
        uint64_t seed = 3;
        r = suite_reopen((fr_registry_desc){0});
        fill_world(r, &seed);
        fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
        assert_ok(fr_snapshot_take(r, snapshot));
        const uint64_t old = hash_of(r);
        add_rows(r, 0, ROWS, &seed);
        add_rows(r, 1, ROWS, &seed);
        const uint64_t grown = hash_of(r);

        atomic_store(&heap->fail_at, atomic_load(&heap->allocations) + failing);
        const fr_result result = fr_snapshot_take(r, snapshot);
        failed = atomic_load(&heap->allocations) >= atomic_exchange(&heap->fail_at, 0);
        assert_ok(fr_query_destroy_all(health_query(r)));
        assert_ok(fr_snapshot_restore(r, snapshot));
        assert_int_equal(hash_of(r), result == FR_OK ? grown : old);
        fr_snapshot_destroy(snapshot);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_columns_come_from_one_request_and_stay_there),
        TEST(untouched_columns_survive_as_others_come_and_go),
        TEST(a_take_without_memory_keeps_one_world_or_the_other),
    };
    return suite_run(tests, COUNT_OF(tests), 1);
}
