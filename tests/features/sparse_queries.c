/* Queries that name sparse types, and FR_ROW. */
#include "behaviour.h"

typedef struct Burning {
    int heat;
} Burning;
FR_TYPE(Burning);
FR_TAG(Stunned);

enum {
    CROWD = 200
};

static void make_sparse(fr_registry *r) {
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Burning), .sparse = true}));
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Stunned), .sparse = true}));
}

/* Healths from 0 on. Those of 2, 3, 4 and 7 burn at ten times that. */
static void light_some(fr_registry *r, size_t count) {
    static const int lit[] = {7, 3, 2, 4};
    make_sparse(r);
    spawn_numbered(r, count);
    for (size_t i = 0; i < COUNT_OF(lit); i++) {
        assert_ok(FR_ADD(r, with_health(r, lit[i]), Burning, {10 * lit[i]}));
    }
}

typedef struct text {
    char chars[256];
} text;

/* As "offset:heat,heat ", with 0 for a row that does not burn. */
static void print_view(const fr_view *view, void *context) {
    char *chars = ((text *)context)->chars;
    snprintf(chars + strlen(chars), 12, "%u", (unsigned)view->offset);
    for (uint32_t row = 0; row < view->count; row++) {
        const Burning *burning = FR_ROW(view, Burning, row);
        snprintf(chars + strlen(chars), 14, "%c%d%s", row == 0 ? ':' : ',',
                 burning != NULL ? burning->heat : 0, row + 1 == view->count ? " " : "");
    }
}

static void assert_views(fr_query *query, const char *expected) {
    text printed = {""};
    assert_ok(fr_query_each(query, print_view, &printed));
    assert_string_equal(printed.chars, expected);
}

static void a_view_is_a_run_of_holders_however_rare_they_are(fr_registry *r) {
    for (size_t count = 8; count < 10000; count *= 30) {
        r = suite_reopen((fr_registry_desc){0});
        light_some(r, count);
        assert_views(FR_QUERY(r, FR_READ(Health), FR_READ(Burning)), "2:20,30,40 7:70 ");
    }
}

static void an_optional_sparse_term_cuts_no_view(fr_registry *r) {
    light_some(r, 8);
    assert_views(FR_QUERY(r, FR_READ(Health), FR_READ_OPTIONAL(Burning)), "0:0,0,20,30,40,0,0,70 ");
}

static void entities_without_a_row_come_last_by_index(fr_registry *r) {
    make_sparse(r);
    const fr_entity first = fr_entity_create(r, NULL, 0);
    FR_CREATE(r, FR_ZERO(Stunned));
    FR_CREATE(r, FR_VALUE(Burning, {2}), FR_ZERO(Stunned));
    FR_CREATE(r, FR_VALUE(Burning, {3}), FR_ZERO(Score));
    FR_CREATE(r, FR_ZERO(Score));
    FR_CREATE(r, FR_VALUE(Burning, {4}), FR_ZERO(fr_disabled));
    assert_ok(FR_ADD(r, first, Burning, {1}));
    assert_views(FR_QUERY(r, FR_READ(Burning)), "0:3 2:1 3:2 ");
    assert_views(FR_QUERY(r, FR_READ(Burning), FR_WITHOUT(Stunned)), "0:3 2:1 ");
    assert_views(FR_QUERY(r, FR_READ(Burning), FR_WITH(Score)), "0:3 ");
    assert_int_equal(
        fr_query_unique(FR_QUERY(r, FR_WITH(Burning), FR_WITHOUT(Score), FR_WITHOUT(Stunned))),
        first);
    assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Burning))));
    assert_int_equal(fr_entity_count(r), 3);
}

static void iterating_needs_no_memory(fr_registry *r) {
    light_some(r, CROWD);
    FR_CREATE(r, FR_VALUE(Burning, {1}));
    fr_query *query = FR_QUERY(r, FR_READ(Burning));
    text printed = {""};
    atomic_store(&suite_heap()->fail_all, true);
    const fr_result result = fr_query_each(query, print_view, &printed);
    atomic_store(&suite_heap()->fail_all, false);
    assert_ok(result);
    assert_string_equal(printed.chars, "2:20,30,40 7:70 200:1 ");

    atomic_size_t rows = 0;
    assert_ok(fr_query_each_async(query, count_rows, FR_BORROW(&rows)));
    assert_ok(suite_sync_without_memory(r));
    assert_int_equal(atomic_load(&rows), 5);
}

static void misuse(const fr_view *view, void *context) {
    (void)context;
    verify(FR_COLUMN(view, Burning) == NULL);
    verify_last_error(FR_ERROR_ACCESS, "FR_ROW");
    verify(FR_ROW_MUT(view, Burning, 0) == NULL);
    verify_last_error(FR_ERROR_ACCESS, "FR_WRITE");
    verify(FR_ROW(view, Score, 0) == NULL);
    verify_last_error(FR_ERROR_ACCESS, "Score");
    verify(FR_ROW(view, Health, view->count) == NULL);
    verify_last_error(FR_ERROR_ARGUMENT, "view->count");
    verify(!fr_view_has(view, FR_ID(Burning)));
    verify_last_error(FR_ERROR_ACCESS, "FR_HAS");
}

static void a_sparse_type_has_no_column_and_rows_are_checked(fr_registry *r) {
    light_some(r, 8);
    fr_query *query = FR_QUERY(r, FR_READ(Health), FR_READ_OPTIONAL(Burning));
    assert_ok(fr_query_each(query, misuse, NULL));
    assert_ok(fr_query_each_async(query, misuse, FR_NO_CONTEXT));
    assert_result(fr_registry_wait(r), FR_ERROR_ACCESS);
    assert_null(FR_ROW(NULL, Burning, 0));
    assert_last_error(FR_ERROR_ARGUMENT, "view");
}

static void terms_may_settle_whether_a_view_has_a_sparse_type(fr_registry *r) {
    light_some(r, 8);
    fr_view view = fr_query_begin(FR_QUERY(r, FR_WITH(Burning), FR_WITHOUT(Stunned)));
    assert_true(fr_query_next(&view));
    verify(fr_view_has(&view, FR_ID(Burning)) && !fr_view_has(&view, FR_ID(Stunned)));
    fr_query_end(&view);
    assert_int_equal(suite_errors(), 0);

    view = fr_query_begin(FR_QUERY(r, FR_ANY(Burning), FR_OR(Stunned)));
    assert_true(fr_query_next(&view));
    verify(!fr_view_has(&view, FR_ID(Burning)));
    fr_query_end(&view);
    assert_last_error(FR_ERROR_ACCESS, "Burning");
}

static void write_where_health_is_3(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t row = 0; row < view->count; row++) {
        if (FR_ROW(view, Health, row)->value == 3) {
            FR_ROW_MUT(view, Burning, row)->heat++;
            FR_ROW_MUT(view, Score, row)->value++;
        }
    }
}

static void a_mutable_row_is_marked_alone(fr_registry *r) {
    light_some(r, 8);
    fr_query *heated = FR_QUERY(r, FR_CHANGED(Burning));
    fr_query *scored = FR_QUERY(r, FR_CHANGED(Score), FR_READ(Health));
    assert_views(heated, "2:20,30,40 7:70 ");
    assert_healths(scored, "0 1 2 3 4 5 6 7");
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_READ(Health), FR_WRITE(Burning), FR_WRITE(Score)),
                                  write_where_health_is_3, FR_NO_CONTEXT));
    assert_views(heated, "3:31 ");
    assert_views(heated, "");
    assert_int_equal(fr_query_unique(scored), with_health(r, 3));
}

static void a_snapshot_sees_what_was_written_by_row(fr_registry *r) {
    light_some(r, 8);
    fr_query *burning = FR_QUERY(r, FR_READ(Health), FR_WRITE(Burning), FR_WRITE(Score));
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    assert_ok(fr_query_each(burning, write_where_health_is_3, NULL));
    assert_ok(fr_snapshot_restore(r, snapshot));
    fr_snapshot_destroy(snapshot);
    assert_views(burning, "2:20,30,40 7:70 ");
    assert_int_equal(score_of(r, with_health(r, 3)), 0);
}

static void number_heat(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t row = 0; row < view->count; row++) {
        FR_ROW_MUT(view, Burning, row)->heat += (int)(view->offset + row);
    }
    verify(fr_view_has(view, FR_ID(Burning)) && !fr_view_has(view, FR_ID(Stunned)));
    verify(fr_view_value(view, FR_ID(Stunned), 0) == NULL);
    verify_last_error(FR_ERROR_ACCESS, "Stunned");
    verify(FR_COLUMN_MUT(view, Burning) == NULL);
    verify_last_error(FR_ERROR_ACCESS, "FR_ROW_MUT");
}

static void a_spawn_reaches_its_sparse_values_with_or_without_rows(fr_registry *r) {
    make_sparse(r);
    const fr_value values[] = {FR_VALUE(Burning, {5}), FR_ZERO(Health)};
    assert_ok(fr_entity_spawn(r, &(fr_spawn_desc){2, values, 1, number_heat, FR_NO_CONTEXT}));
    assert_ok(fr_entity_spawn(r, &(fr_spawn_desc){3, values, 2, number_heat, FR_NO_CONTEXT}));
    assert_views(FR_QUERY(r, FR_READ(Burning)), "0:5,6,7 3:5 4:6 ");
}

static void double_heat(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t row = 0; row < view->count; row++) {
        FR_ROW_MUT(view, Burning, row)->heat *= 2;
    }
}

static void score_all_heat(const fr_view *view, void *burning) {
    int total = 0;
    for (fr_view inner = fr_query_begin(burning); fr_query_next(&inner);) {
        for (uint32_t row = 0; row < inner.count; row++) {
            total += FR_ROW(&inner, Burning, row)->heat;
        }
    }
    for (uint32_t row = 0; row < view->count; row++) {
        FR_ROW_MUT(view, Score, row)->value = total;
    }
}

static void a_nested_iteration_sees_the_pass_before_and_not_the_one_after(fr_registry *r) {
    light_some(r, CROWD);
    FR_CREATE(r, FR_VALUE(Burning, {1}));
    fr_query *writer = FR_QUERY(r, FR_WRITE(Burning));
    fr_query *reader = FR_QUERY(r, FR_READ(Burning));
    fr_query *scorer =
        fr_query_get(r, &(fr_query_desc){NULL, {FR_WRITE(Score), FR_LOOKUP(Burning)}, 4});
    assert_ok(fr_query_each_async(writer, double_heat, FR_NO_CONTEXT));
    assert_ok(fr_query_each_async(scorer, score_all_heat, FR_BORROW(reader)));
    assert_ok(fr_query_each_async(writer, double_heat, FR_NO_CONTEXT));
    assert_views(reader, "2:80,120,160 7:280 200:4 ");
    assert_int_equal(score_of(r, with_health(r, 0)), 322);
    assert_int_equal(score_of(r, with_health(r, CROWD - 1)), 322);
}

static void add_heat_to_resource(const fr_view *view, void *context) {
    (void)context;
    Score *score = FR_RESOURCE_MUT(view->registry, Score);
    for (uint32_t row = 0; row < view->count; row++) {
        score->value = 10 * score->value + FR_ROW(view, Burning, row)->heat / 10;
    }
}

static void a_serial_pass_takes_the_holders_in_order(fr_registry *r) {
    light_some(r, CROWD);
    FR_CREATE(r, FR_VALUE(Burning, {10}));
    assert_ok(FR_SET_RESOURCE(r, Score, {0}));
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_READ(Burning), FR_WRITE_RESOURCE(Score)),
                                  add_heat_to_resource, FR_NO_CONTEXT));
    assert_int_equal(FR_RESOURCE(r, Score)->value, 23471);
}

static size_t rows_seen(fr_query *query) {
    atomic_size_t rows = 0;
    assert_ok(fr_query_each(query, count_rows, &rows));
    return rows;
}

static void each_filter_finds_a_lone_change_with_or_without_a_row(fr_registry *r) {
    enum {
        MANY = 4096 + 2
    };
    static const uint32_t changed[] = {0, 15, 16, 255, 256, 4095, 4096};
    for (int has_row = 0; has_row < 2; has_row++) {
        r = suite_reopen((fr_registry_desc){0});
        make_sparse(r);
        assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Score), .sparse = true}));
        const fr_value values[] = {FR_ZERO(Burning), FR_ZERO(Score), FR_ZERO(Health)};
        assert_ok(
            fr_entity_spawn(r, &(fr_spawn_desc){MANY, values, .value_count = 2 + (size_t)has_row}));
        fr_query *query = FR_QUERY(r, FR_CHANGED(Burning), FR_CHANGED(Score));
        assert_int_equal(rows_seen(query), MANY);
        for (size_t i = 0; i < COUNT_OF(changed); i++) {
            FR_GET_MUT(r, fr_entity_seek(r, changed[i]), Burning)->heat++;
            assert_int_equal(rows_seen(query), 1);
            FR_GET_MUT(r, fr_entity_seek(r, changed[i]), Score)->value++;
            assert_int_equal(rows_seen(query), 1);
            assert_int_equal(rows_seen(query), 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_view_is_a_run_of_holders_however_rare_they_are),
        TEST(an_optional_sparse_term_cuts_no_view),
        TEST(entities_without_a_row_come_last_by_index),
        TEST(iterating_needs_no_memory),
        TEST(a_sparse_type_has_no_column_and_rows_are_checked),
        TEST(terms_may_settle_whether_a_view_has_a_sparse_type),
        TEST(a_mutable_row_is_marked_alone),
        TEST(each_filter_finds_a_lone_change_with_or_without_a_row),
        TEST(a_snapshot_sees_what_was_written_by_row),
        TEST(a_spawn_reaches_its_sparse_values_with_or_without_rows),
        TEST(a_nested_iteration_sees_the_pass_before_and_not_the_one_after),
        TEST(a_serial_pass_takes_the_holders_in_order),
    };
    return RUN_SUITE(tests);
}
