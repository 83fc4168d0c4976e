/* A query that has run before finds its columns wherever the rows have gone since. */
#include "behaviour.h"

enum {
    MANY = 4000,
    ROOM = 1 << 17
};

static void check_rows(const fr_view *view, void *context) {
    const Health *health = FR_COLUMN(view, Health);
    Score *score = FR_COLUMN_MUT(view, Score);
    for (uint32_t i = 0; i < view->count; i++) {
        verify(health[i].value == 3 && score[i].value == 5);
    }
    *(atomic_uint *)context += view->count;
}

static void expect_rows(fr_registry *r, size_t count) {
    fr_query *query = FR_QUERY(r, FR_READ(Health), FR_WRITE(Score));
    atomic_uint seen = 0;
    assert_ok(fr_query_each(query, check_rows, &seen));
    assert_ok(fr_query_each_async(query, check_rows, FR_BORROW(&seen)));
    assert_ok(fr_registry_execute_tasks(r));
    assert_int_equal(seen, 2 * count);
}

static void spawn(fr_registry *r, size_t count) {
    assert_ok(FR_SPAWN(r, count, FR_VALUE(Health, {3}), FR_VALUE(Score, {5})));
}

static void as_an_archetype_grows_and_is_trimmed(fr_registry *r) {
    for (size_t count = 1; count <= 70; count++) {
        spawn(r, 1);
        expect_rows(r, count);
    }
    for (size_t count = 69; count > 0; count--) {
        assert_ok(fr_entity_destroy(r, fr_query_first(health_query(r))));
        assert_ok(fr_registry_trim(r));
        expect_rows(r, count);
    }
}

/* While `lends` is set, a request for aligned memory gets this room if it is free. */
static _Alignas(64) char room[ROOM];
static bool lends;
static bool is_lent;

static void *allocate(void *heap, size_t size, size_t alignment) {
    if (lends && !is_lent && alignment == 64 && size >= MANY && size <= ROOM) {
        is_lent = true;
        return memset(room, 0, sizeof room);
    }
    return test_heap_allocator(heap).allocate(heap, size, alignment);
}

static void release(void *heap, void *block, size_t size) {
    if (block == room) {
        is_lent = false;
    } else {
        test_heap_allocator(heap).release(heap, block, size);
    }
}

static void note_chunk(const fr_view *view, void *context) {
    *(const void **)context = view->entities;
}

static void when_a_smaller_chunk_takes_the_same_address(fr_registry *r) {
    r = fr_registry_create(
        &(fr_registry_desc){.thread_count = 1, .allocator = {allocate, release, suite_heap()}});
    /* The tables get their room first, so that only the chunk asks for any. */
    spawn(r, MANY);
    for (size_t count = MANY; count >= MANY / 4; count /= 2) {
        for (fr_entity entity = 0; (entity = fr_entity_seek(r, 0)) != FR_NO_ENTITY;) {
            assert_ok(fr_entity_destroy(r, entity));
        }
        lends = true;
        spawn(r, count);
        lends = false;
        const void *chunk = NULL;
        assert_ok(fr_query_each(health_query(r), note_chunk, &chunk));
        assert_ptr_equal(chunk, room);
        expect_rows(r, count);
    }
    fr_registry_destroy(r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(as_an_archetype_grows_and_is_trimmed),
        TEST(when_a_smaller_chunk_takes_the_same_address),
    };
    return RUN_SUITE(tests);
}
