/* Each reader gets each change once, even of an entity that was hidden, and never its own. */
#include "behaviour.h"

enum {
    COUNT = 300,
    READERS = 4
};

static fr_entity entities[COUNT];

static fr_registry *open_with(bool sparse, size_t count) {
    fr_registry *r = suite_reopen((fr_registry_desc){0});
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Health), .sparse = sparse}));
    for (size_t i = 0; i < count; i++) {
        entities[i] = create_health(r, (int)i);
    }
    return r;
}

static void note_rows(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        note("%d", FR_ROW(view, Health, i)->value);
    }
}

#define assert_gets(query, expected)                                                               \
    do {                                                                                           \
        assert_ok(fr_query_each(query, note_rows, NULL));                                          \
        assert_journal(expected);                                                                  \
    } while (0)

/* ---- Own writes ---- */

static void look_then_write(const fr_view *view, void *other) {
    for (uint32_t i = 0; i < view->count; i++) {
        verify_ok(fr_query_each(other, ignore_view, NULL));
        FR_ROW_MUT(view, Health, i)->value += 10;
    }
}

static void a_loop_that_runs_another_filter_first_does_not_see_its_writes(fr_registry *r) {
    for (int sparse = 0; sparse <= 1; sparse++) {
        r = open_with(sparse, 3);
        fr_query *own = FR_QUERY(r, FR_CHANGED(Health), FR_WRITE(Health));
        fr_query *other = FR_QUERY(r, FR_CHANGED(Health));
        assert_ok(fr_query_each(own, look_then_write, other));
        assert_gets(own, "");
        assert_gets(other, "12");
    }
}

static void nor_does_one_that_asks_about_a_resource(fr_registry *r) {
    spawn_numbered(r, 2);
    fr_query *own = FR_QUERY(r, FR_CHANGED(Health), FR_WRITE(Health));
    for (fr_view view = fr_query_begin(own); fr_query_next(&view);) {
        assert_true(fr_resource_changed(r, FR_ID(Score)));
        increment_health(&view, NULL);
    }
    assert_gets(own, "");
}

static void its_own_write_does_not_cover_anothers(fr_registry *r) {
    spawn_numbered(r, 3);
    fr_query *own = FR_QUERY(r, FR_CHANGED(Health), FR_WRITE(Health));
    for (fr_view view = fr_query_begin(own); fr_query_next(&view);) {
        FR_GET_MUT(r, view.entities[1], Health)->value = 10;
        increment_health(&view, NULL);
    }
    assert_gets(own, "11");
    assert_gets(own, "");
}

/* ---- Hidden entities ---- */

static void a_write_to_a_disabled_entity_is_seen_once_it_is_enabled(fr_registry *r) {
    for (int sparse = 0; sparse <= 1; sparse++) {
        r = open_with(sparse, 3);
        fr_query *changed = FR_QUERY(r, FR_CHANGED(Health));
        fr_query *both = FR_QUERY(r, FR_CHANGED(Health), FR_READ_OPTIONAL(fr_disabled));
        assert_gets(changed, "0 1 2");
        assert_gets(both, "0 1 2");
        assert_ok(FR_ADD_TAG(r, entities[0], fr_disabled));
        assert_ok(FR_ADD_TAG(r, entities[1], fr_disabled));
        FR_GET_MUT(r, entities[1], Health)->value = 11;
        assert_gets(changed, "");
        assert_gets(both, "11");
        assert_ok(FR_REMOVE(r, entities[0], fr_disabled));
        assert_ok(FR_REMOVE(r, entities[1], fr_disabled));
        assert_true(fr_query_matches(changed, entities[1]));
        assert_ok(fr_query_each_of(changed, entities, 3, note_rows, NULL));
        assert_journal("11");
        assert_gets(changed, "11");
        assert_gets(changed, "");
        assert_gets(both, "");
    }
}

static void a_pooled_entity_is_added_when_it_is_first_shown(fr_registry *r) {
    const fr_entity pooled = FR_CREATE(r, FR_VALUE(Health, {7}), FR_ZERO(fr_disabled));
    fr_query *added = FR_QUERY(r, FR_ADDED(Health));
    assert_ok(fr_prefab_make(r, pooled));
    assert_gets(added, "");
    assert_ok(FR_REMOVE(r, pooled, fr_prefab));
    assert_gets(added, "");
    for (int use = 0; use < 2; use++) {
        assert_ok(fr_entity_set_enabled(r, pooled, true));
        assert_gets(added, use == 0 ? "7" : "");
        assert_ok(fr_entity_set_enabled(r, pooled, false));
    }
}

static void a_pass_that_writes_hidden_rows_comes_before_the_look(fr_registry *r) {
    const size_t count = 5000;
    assert_ok(FR_SPAWN(r, count, FR_ZERO(Health)));
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Health));
    fr_query *hidden = FR_QUERY(r, FR_WRITE(Health), FR_WITH(fr_disabled));
    assert_ok(fr_query_each(changed, ignore_view, NULL));
    assert_int_equal(fr_query_entities(health_query(r), entities, COUNT), count);
    for (size_t i = 0; i < COUNT; i++) {
        assert_ok(FR_ADD_TAG(r, entities[i], fr_disabled));
    }
    atomic_size_t rows = 0;
    for (size_t i = 0; i < COUNT; i += COUNT / 2) {
        assert_ok(fr_query_each_async(hidden, increment_health, FR_NO_CONTEXT));
        assert_ok(fr_query_each_async(changed, count_rows, FR_BORROW(&rows)));
        assert_ok(fr_query_each_async(changed, count_rows, FR_BORROW(&rows)));
        for (size_t at = i; at < i + COUNT / 2; at++) {
            assert_ok(FR_REMOVE(r, entities[at], fr_disabled));
        }
    }
    assert_int_equal(atomic_load(&rows), COUNT / 2);
    assert_int_equal(fr_query_count(changed), COUNT / 2);
}

static void a_look_without_memory_uses_nothing_up(fr_registry *r) {
    fr_result result = FR_ERROR_MEMORY;
    for (size_t failing = 1; result == FR_ERROR_MEMORY; failing++) {
        r = open_with(false, 2);
        fr_query *changed = FR_QUERY(r, FR_CHANGED(Health));
        assert_ok(FR_ADD_TAG(r, entities[1], fr_disabled));
        suite_heap()->fail_at = suite_heap()->allocations + failing;
        result = fr_query_each(changed, ignore_view, NULL);
        suite_heap()->fail_at = 0;
        assert_ok(FR_REMOVE(r, entities[1], fr_disabled));
        assert_gets(changed, result == FR_OK ? "1" : "0 1");
    }
    assert_ok(result);
}

static void a_late_write_without_memory_loses_no_other(fr_registry *r) {
    spawn_numbered(r, 3);
    fr_query *own = FR_QUERY(r, FR_CHANGED(Health), FR_WRITE(Health));
    fr_query *other = FR_QUERY(r, FR_CHANGED(Health));
    for (fr_view view = fr_query_begin(own); fr_query_next(&view);) {
        FR_GET_MUT(r, view.entities[0], Health)->value = 10;
        assert_gets(other, "10 1 2");
        suite_heap()->fail_all = true;
        FR_ROW_MUT(&view, Health, 2)->value = 12;
        suite_heap()->fail_all = false;
    }
    assert_last_error(FR_ERROR_MEMORY, "will take its own write of Health for a change");
    assert_result(fr_registry_execute_tasks(r), FR_ERROR_MEMORY);
    assert_gets(own, "10 12");
    assert_gets(other, "12");
}

static size_t store_bytes_after_trim(fr_registry *r) {
    fr_memory_info info;
    assert_ok(fr_registry_trim(r));
    assert_ok(fr_registry_memory(r, &info));
    return info.store_bytes;
}

static void trim_gives_back_what_was_owed(fr_registry *r) {
    r = open_with(false, COUNT);
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Health));
    const size_t before = store_bytes_after_trim(r);
    for (int enabled = 0; enabled <= 1; enabled++) {
        for (size_t i = 0; i < COUNT; i++) {
            assert_ok(enabled ? FR_REMOVE(r, entities[i], fr_disabled)
                              : FR_ADD_TAG(r, entities[i], fr_disabled));
        }
        assert_int_equal(fr_query_count(changed), enabled ? COUNT : 0);
        assert_ok(fr_query_each(changed, ignore_view, NULL));
        assert_int_equal(store_bytes_after_trim(r) > before + COUNT * sizeof(uint64_t), !enabled);
    }
}

/* ---- Both at random, against a flag for each reader and entity ---- */

static struct {
    uint64_t random;
    fr_query *queries[READERS]; /* the last also takes disabled entities */
    bool unseen[READERS][COUNT];
    uint32_t nested; /* runs in this step */
    uint32_t rows;
} game;

static uint32_t pick(uint32_t bound) {
    return test_random_below(&game.random, bound);
}

static void note_write(uint32_t index, uint32_t writer) {
    for (uint32_t reader = 0; reader < READERS; reader++) {
        game.unseen[reader][index] |= reader != writer;
    }
}

static void write_any(fr_registry *r) {
    const uint32_t index = pick(COUNT);
    assert_non_null(FR_GET_MUT(r, entities[index], Health));
    note_write(index, READERS);
}

static void run_reader(fr_registry *r, uint32_t reader) { /* NOLINT(misc-no-recursion) */
    fr_entity found[COUNT];
    const size_t count = fr_query_entities(game.queries[reader], found, COUNT);
    size_t expected = 0;
    for (size_t i = 0; i < count; i++) {
        assert_true(game.unseen[reader][health_of(r, found[i])]);
    }
    for (size_t i = 0; i < COUNT; i++) {
        if (game.unseen[reader][i] &&
            (reader == READERS - 1 || !FR_HAS(r, entities[i], fr_disabled))) {
            game.unseen[reader][i] = false;
            expected++;
        }
    }
    assert_int_equal(count, expected);
    for (fr_view view = fr_query_begin(game.queries[reader]); fr_query_next(&view);) {
        const uint32_t row = pick(view.count);
        if (pick(4) == 0) {
            write_any(r);
        }
        if (game.nested < 3 && pick(4) == 0) {
            game.nested++;
            run_reader(r, pick(READERS));
        }
        if (pick(4) == 0) {
            note_write((uint32_t)FR_ROW_MUT(&view, Health, row)->value, reader);
        }
        game.rows += view.count;
    }
}

static void random_readers_get_exactly_what_others_wrote(fr_registry *r) {
    for (uint32_t seed = 1; seed <= 2 * test_scale(); seed++) {
        r = open_with(seed % 2 == 0, COUNT);
        game.random = seed;
        game.rows = 0;
        memset(game.unseen, true, sizeof game.unseen);
        for (uint32_t i = 0; i < READERS; i++) {
            fr_query_desc desc = {(const char[]){(char)('a' + i), '\0'},
                                  .terms = {FR_CHANGED(Health), FR_WRITE(Health)}};
            desc.terms[2] =
                i == READERS - 1 ? (fr_term)FR_READ_OPTIONAL(fr_disabled) : desc.terms[2];
            game.queries[i] = fr_query_get(r, &desc);
        }
        for (size_t i = 0; i < COUNT; i++) {
            assert_ok(FR_ADD_TAG(r, entities[i], Enemy));
        }
        for (int step = 0; step < 30; step++) {
            for (int i = 0; i < 8; i++) {
                assert_ok(fr_entity_set_enabled(r, entities[pick(COUNT)], pick(2) == 0));
                write_any(r);
            }
            game.nested = 0;
            assert_ok(pick(20) == 0 ? fr_registry_trim(r) : FR_OK);
            run_reader(r, pick(READERS));
        }
        assert_true(game.rows > 2 * COUNT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_loop_that_runs_another_filter_first_does_not_see_its_writes),
        TEST(nor_does_one_that_asks_about_a_resource),
        TEST(its_own_write_does_not_cover_anothers),
        TEST(a_write_to_a_disabled_entity_is_seen_once_it_is_enabled),
        TEST(a_pooled_entity_is_added_when_it_is_first_shown),
        TEST(a_pass_that_writes_hidden_rows_comes_before_the_look),
        TEST(a_look_without_memory_uses_nothing_up),
        TEST(a_late_write_without_memory_loses_no_other),
        TEST(trim_gives_back_what_was_owed),
        TEST(random_readers_get_exactly_what_others_wrote),
    };
    return RUN_SUITE(tests);
}
