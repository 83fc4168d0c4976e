/* What queries match, the views that they give, and the questions that they answer. */
#include "behaviour.h"

/* Health says which: 1 alone, 2 with Score, 3 with Enemy, 4 with both. */
static void populate(fr_registry *registry) {
    create_health(registry, 1);
    FR_CREATE(registry, FR_VALUE(Health, {2}), FR_VALUE(Score, {20}));
    FR_CREATE(registry, FR_VALUE(Health, {3}), FR_ZERO(Enemy));
    FR_CREATE(registry, FR_VALUE(Health, {4}), FR_VALUE(Score, {40}), FR_ZERO(Enemy));
    FR_CREATE(registry, FR_VALUE(Score, {50}));
}

static void each_kind_of_term_filters_as_it_says(fr_registry *r) {
    populate(r);
    assert_healths(health_query(r), "3 4 1 2");
    assert_healths(FR_QUERY(r, FR_WRITE(Health), FR_READ(Score)), "4 2");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_WRITE(Score)), "4 2");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_WITH(Enemy)), "3 4");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_WITHOUT(Enemy)), "1 2");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_WITHOUT(Enemy), FR_WITH(Score)), "2");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_READ_OPTIONAL(Score)), "3 4 1 2");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_WRITE_OPTIONAL(Position)), "3 4 1 2");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_LOOKUP(Score)), "3 4 1 2");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_WITH(Frozen)), "");
}

static void note_optional_score(const fr_view *view, void *context) {
    (void)context;
    const Score *score = FR_COLUMN_MUT(view, Score);
    verify(score == FR_COLUMN(view, Score) && fr_view_has(view, FR_ID(Score)) == (score != NULL));
    verify(fr_view_column(view, FR_ID(Enemy)) == NULL);
    note("%d%s", score != NULL ? score->value : 0, fr_view_has(view, FR_ID(Enemy)) ? "e" : "");
}

static void absent_optionals_and_tags_have_no_column(fr_registry *r) {
    populate(r);
    fr_query *query =
        FR_QUERY(r, FR_WITH(Health), FR_WRITE_OPTIONAL(Score), FR_READ_OPTIONAL(Enemy));
    assert_ok(fr_query_each(query, note_optional_score, NULL));
    assert_journal("0e 40e 0 20");
    assert_int_equal(suite_errors(), 0);
}

static void note_undeclared_score(const fr_view *view, void *context) {
    (void)context;
    note("%d", fr_view_has(view, FR_ID(Score)));
}

static void a_view_tells_of_undeclared_types_too(fr_registry *r) {
    populate(r);
    assert_ok(fr_query_each(health_query(r), note_undeclared_score, NULL));
    assert_journal("0 1 0 1");
}

static void a_query_stays_up_to_date_as_archetypes_come_and_go(fr_registry *r) {
    fr_query *query = health_query(r);
    assert_healths(query, "");
    populate(r);
    assert_healths(query, "3 4 1 2");
    assert_ok(FR_ADD_TAG(r, with_health(r, 2), Frozen));
    assert_healths(query, "3 4 2 1");
    assert_ok(fr_entity_destroy(r, with_health(r, 4)));
    FR_CREATE(r, FR_VALUE(Health, {5}), FR_ZERO(Score));
    assert_healths(query, "3 2 1 5");
}

static void equal_descriptors_give_the_same_query(fr_registry *r) {
    char name[] = "named";
    fr_query *named = fr_query_get(r, &(fr_query_desc){name, {FR_READ(Health)}, 0});
    name[0] = 'g';
    fr_query *plain = health_query(r);
    for (size_t i = 0; i < 300; i++) {
        assert_non_null(FR_QUERY(r, {numbered_type(i, 4), FR_TERM_READ}));
    }
    assert_ptr_equal(plain, health_query(r));
    assert_ptr_equal(named, fr_query_get(r, &(fr_query_desc){"named", {FR_READ(Health)}, 0}));
    assert_ptr_not_equal(named, fr_query_get(r, &(fr_query_desc){name, {FR_READ(Health)}, 0}));
    assert_ptr_not_equal(plain, named);
    assert_ptr_not_equal(plain, FR_QUERY(r, FR_WRITE(Health)));
    assert_ptr_not_equal(plain, fr_query_get(r, &(fr_query_desc){NULL, {FR_READ(Health)}, 7}));
}

static void a_type_is_named_once_and_once_more_as_a_lookup(fr_registry *r) {
    for (fr_term_kind first = FR_TERM_READ; first <= FR_TERM_LOOKUP; first++) {
        for (fr_term_kind second = FR_TERM_READ; second <= FR_TERM_LOOKUP; second++) {
            const fr_query *query =
                FR_QUERY(r, FR_WITH(Enemy), {FR_ID(Health), first}, {FR_ID(Health), second});
            if ((first == FR_TERM_LOOKUP) != (second == FR_TERM_LOOKUP)) {
                assert_non_null(query);
            } else {
                assert_null(query);
                assert_last_error(FR_ERROR_ARGUMENT, "Health");
            }
        }
    }
}

static void a_malformed_query_is_refused(fr_registry *r) {
    const fr_query_desc malformed[] = {
        {"empty", {{0}}, 0},
        {"only filters out", {FR_WITHOUT(Health)}, 0},
        {"only optional", {FR_READ_OPTIONAL(Health), FR_WRITE_OPTIONAL(Score)}, 0},
        {"only looks up", {FR_LOOKUP(Health), FR_READ_RESOURCE(Score)}, 0},
        {"type zero", {FR_READ(Health), {0, FR_TERM_READ}}, 0},
        {"made-up type", {FR_READ(Health), {60000, FR_TERM_READ}}, 0},
        {"gap", {FR_READ(Health), {0}, FR_READ(Score)}, 0},
        {"tag resource", {FR_READ(Health), FR_READ_RESOURCE(Enemy)}, 0},
        {"kind zero", {FR_READ(Health), {.type = FR_ID(Score)}}, 0},
        {"made-up kind", {FR_READ(Health), {FR_ID(Score), FR_TERM_WRITE_RESOURCE + 1}}, 0},
    };
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        assert_null(fr_query_get(r, &malformed[i]));
        assert_last_error(FR_ERROR_ARGUMENT, "");
        assert_int_equal(suite_errors(), i + 1);
    }
    assert_null(fr_query_get(r, &(fr_query_desc){"", {FR_READ(Health)}, 0}));
    assert_last_error(FR_ERROR_ARGUMENT, "NULL for the default");
}

static void verify_consecutive(const fr_view *view, void *context) {
    size_t *rows = context;
    verify(view->offset == *rows && view->count > 0 && view->count <= 4);
    verify(view->thread < fr_registry_thread_count(view->registry));
    for (uint32_t row = 0; row < view->count; row++) {
        verify(FR_GET(view->registry, view->entities[row], Health) ==
               FR_COLUMN(view, Health) + row);
    }
    *rows += view->count;
}

static void views_are_consecutive_rows_of_one_chunk(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 4});
    populate(r);
    spawn_numbered(r, 21);
    assert_ok(fr_entity_destroy(r, FR_CREATE(r, FR_ZERO(Health), FR_ZERO(Frozen))));
    size_t rows = 0;
    assert_ok(fr_query_each(health_query(r), verify_consecutive, &rows));
    assert_int_equal(rows, 25);
}

static void pair_with_all(const fr_view *view, void *context) {
    note("[");
    note_health(view, context);
    verify_ok(fr_query_each(health_query(view->registry), note_health, context));
    note("]");
}

static void iterations_nest_even_over_the_same_query(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 1});
    spawn_numbered(r, 2);
    assert_ok(fr_query_each(health_query(r), pair_with_all, NULL));
    assert_journal("[ 0 0 1 ] [ 1 0 1 ]");
}

static void count_first_and_unique_follow_the_matches(fr_registry *r) {
    const fr_query *query = FR_QUERY(r, FR_WITH(Health), FR_WITH(Enemy));
    assert_int_equal(fr_query_count(query), 0);
    assert_int_equal(fr_query_first(query), FR_NO_ENTITY);
    assert_int_equal(fr_query_unique(query), FR_NO_ENTITY);
    populate(r);
    assert_int_equal(fr_query_count(query), 2);
    assert_int_equal(fr_query_first(query), with_health(r, 3));
    assert_int_equal(fr_query_unique(query), FR_NO_ENTITY);
    assert_ok(fr_entity_destroy(r, with_health(r, 3)));
    assert_int_equal(fr_query_first(query), with_health(r, 4));
    assert_int_equal(fr_query_unique(query), with_health(r, 4));
    assert_int_equal(suite_errors(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_kind_of_term_filters_as_it_says),
        TEST(absent_optionals_and_tags_have_no_column),
        TEST(a_view_tells_of_undeclared_types_too),
        TEST(a_query_stays_up_to_date_as_archetypes_come_and_go),
        TEST(equal_descriptors_give_the_same_query),
        TEST(a_type_is_named_once_and_once_more_as_a_lookup),
        TEST(a_malformed_query_is_refused),
        TEST(views_are_consecutive_rows_of_one_chunk),
        TEST(iterations_nest_even_over_the_same_query),
        TEST(count_first_and_unique_follow_the_matches),
    };
    return RUN_SUITE(tests);
}
