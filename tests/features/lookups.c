/* Gets that check their access once: fr_lookup and fr_entity_get_many. */
#include "behaviour.h"

enum {
    COUNT = 700
};

static fr_entity units[COUNT];

static void populate(fr_registry *r) {
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Ping), .sparse = true}));
    for (int i = 0; i < COUNT; i++) {
        units[i] = FR_CREATE(r, FR_VALUE(Score, {i}), {numbered_type((size_t)i % 40, 0), NULL});
        assert_ok(i % 3 != 0 ? FR_ADD(r, units[i], Health, {i}) : FR_ADD(r, units[i], Ping, {i}));
    }
    assert_ok(fr_entity_destroy(r, units[1]));
    units[2] = FR_NO_ENTITY;
    units[4] = UINT64_MAX;
}

static void verify_all_ways_agree(fr_registry *r, fr_type type) {
    const void *many[COUNT];
    const fr_lookup lookup = fr_lookup_of(r, type);
    size_t found = fr_entity_get_many(r, units, COUNT, type, many);
    for (size_t i = 0; i < COUNT; i++) {
        const void *value = fr_entity_get(r, units[i], type);
        verify(many[i] == value && fr_lookup_get(&lookup, units[i]) == value);
        verify(value == NULL || *(const int *)value == (int)i);
        found -= value != NULL;
    }
    verify(found == 0);
}

static void look_up(const fr_view *view, void *context) {
    (void)context;
    verify_all_ways_agree(view->registry, FR_ID(Health));
    verify_all_ways_agree(view->registry, FR_ID(Ping));
}

static void they_give_what_a_get_gives(fr_registry *r) {
    populate(r);
    verify_all_ways_agree(r, FR_ID(Health));
    verify_all_ways_agree(r, FR_ID(Ping));
    verify_all_ways_agree(r, FR_ID(Enemy));
    verify_all_ways_agree(r, numbered_type(1, 0));
    fr_query *query = FR_QUERY(r, FR_WRITE(Score), FR_LOOKUP(Health), FR_LOOKUP(Ping));
    assert_ok(fr_query_each_async(query, look_up, FR_NO_CONTEXT));
    assert_ok(fr_registry_wait(r));
    assert_int_equal(suite_errors(), 0);
}

static void a_lookup_follows_the_world(fr_registry *r) {
    const fr_entity first = create_health(r, 1);
    const fr_lookup healths = fr_lookup_of(r, FR_ID(Health));
    assert_ok(FR_SPAWN(r, 100000, FR_ZERO(Health)));
    assert_ok(FR_ADD_TAG(r, first, Enemy));
    assert_ptr_equal(fr_lookup_get(&healths, first), FR_GET(r, first, Health));
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_WRITE(Health)), increment_health, FR_NO_CONTEXT));
    assert_int_equal(((const Health *)fr_lookup_get(&healths, first))->value, 2);
    assert_ok(fr_entity_destroy(r, first));
    assert_null(fr_lookup_get(&healths, first));
}

/* Each step moves one table, and then the value. */
static void a_lookup_outlasts_the_tables_that_it_was_made_from(fr_registry *r) {
    assert_ok(FR_SPAWN(r, 8, FR_ZERO(Health)));
    const fr_entity first = create_health(r, 0);
    const fr_entity kept = create_health(r, 1);
    fr_lookup healths = fr_lookup_of(r, FR_ID(Health));
    static fr_entity bare[20000];
    for (size_t i = 0; i < COUNT_OF(bare); i++) {
        bare[i] = fr_entity_create(r, NULL, 0);
    }
    assert_ok(fr_entity_destroy(r, first));
    assert_ptr_equal(fr_lookup_get(&healths, kept), FR_GET(r, kept, Health));

    for (size_t i = 1; i < COUNT_OF(bare); i++) {
        assert_ok(fr_entity_destroy(r, bare[i]));
    }
    healths = fr_lookup_of(r, FR_ID(Health));
    for (size_t i = 1; i < COUNT_OF(bare); i++) {
        bare[i] = create_health(r, 0);
    }
    assert_ptr_equal(fr_lookup_get(&healths, kept), FR_GET(r, kept, Health));

    for (size_t i = 1; i < COUNT_OF(bare); i++) {
        assert_ok(FR_REMOVE(r, bare[i], Health));
    }
    healths = fr_lookup_of(r, FR_ID(Health));
    assert_ok(fr_registry_trim(r));
    for (size_t i = 1; i < 100; i++) {
        assert_ok(FR_ADD(r, bare[i], Health, {0}));
    }
    assert_ptr_equal(fr_lookup_get(&healths, kept), FR_GET(r, kept, Health));
}

static void use_undeclared(const fr_view *view, void *context) {
    (void)context;
    const void *value = view;
    verify(fr_entity_get_many(view->registry, view->entities, 1, FR_ID(Health), &value) == 0);
    verify(value == NULL);
    const fr_lookup own = fr_lookup_of(view->registry, FR_ID(Health));
    verify(fr_lookup_get(&own, view->entities[0]) == NULL);
}

static void use_handed_over(const fr_view *view, void *context) {
    verify(fr_lookup_get(context, view->entities[0]) == NULL);
    verify_last_error(FR_ERROR_ACCESS, "FR_LOOKUP");
}

static void keep_lookup(const fr_view *view, void *context) {
    *(fr_lookup *)context = fr_lookup_of(view->registry, FR_ID(Health));
}

static void a_pass_reads_only_what_it_declared(fr_registry *r) {
    spawn_numbered(r, 1);
    fr_query *undeclared = FR_QUERY(r, FR_READ(Score));
    assert_ok(fr_query_each_async(undeclared, use_undeclared, FR_NO_CONTEXT));
    assert_result(fr_registry_wait(r), FR_ERROR_ACCESS);

    fr_lookup lookup = fr_lookup_of(r, FR_ID(Health));
    assert_ok(fr_query_each_async(undeclared, use_handed_over, FR_BORROW(&lookup)));
    assert_result(fr_registry_wait(r), FR_ERROR_ACCESS);

    fr_query *declared = FR_QUERY(r, FR_READ(Score), FR_LOOKUP(Health));
    assert_ok(fr_query_each_async(declared, keep_lookup, FR_BORROW(&lookup)));
    assert_ok(fr_query_each_async(undeclared, use_handed_over, FR_BORROW(&lookup)));
    assert_result(fr_registry_wait(r), FR_ERROR_ACCESS);
}

typedef struct loan {
    const fr_view *view;
    test_flag lent;
    test_flag tried;
} loan;

static void use_lent_view(const fr_view *view, void *context) {
    (void)view;
    loan *given = context;
    if (verify(flag_await(&given->lent, 1))) {
        verify(FR_COLUMN(given->view, Health) == NULL);
        verify_last_error(FR_ERROR_ACCESS, "through another view");
        verify(FR_COLUMN_MUT(given->view, Health) == NULL);
        verify(FR_ROW(given->view, Health, 0) == NULL);
    }
    flag_raise(&given->tried);
}

/* Writing a Score waits for the pass. A worker may have started it before. */
static void lend_view(const fr_view *view, void *context) {
    loan *given = context;
    verify(FR_COLUMN_MUT(view, Health) != NULL);
    given->view = view;
    flag_raise(&given->lent);
    if (fr_registry_thread_count(view->registry) > 1) {
        verify(flag_await(&given->tried, 1));
    }
    verify(FR_GET_MUT(view->registry, view->entities[0], Score) != NULL);
    verify(flag_await(&given->tried, 1));
    verify(FR_COLUMN_MUT(view, Health) != NULL);
}

static void nor_does_it_through_the_view_of_the_drivers_iteration(fr_registry *r) {
    spawn_numbered(r, 1);
    loan given = {0};
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_READ(Score)), use_lent_view, FR_BORROW(&given)));
    assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Health)), lend_view, &given));
    assert_result(fr_registry_wait(r), FR_ERROR_ACCESS);
}

static void bad_arguments_are_refused(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    const void *value = NULL;
    assert_int_equal(fr_entity_get_many(r, NULL, 0, FR_ID(Health), NULL), 0);
    assert_int_equal(suite_errors(), 0);
    assert_int_equal(fr_entity_get_many(r, NULL, 1, FR_ID(Health), &value), 0);
    assert_last_error(FR_ERROR_ARGUMENT, "entities");
    assert_int_equal(fr_entity_get_many(r, &entity, 1, FR_ID(Health), NULL), 0);
    assert_last_error(FR_ERROR_ARGUMENT, "values");
    const fr_lookup unknown = fr_lookup_of(r, 60000);
    assert_last_error(FR_ERROR_ARGUMENT, "60000");
    assert_null(fr_lookup_get(&unknown, entity));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(they_give_what_a_get_gives),
        TEST(a_lookup_follows_the_world),
        TEST(a_lookup_outlasts_the_tables_that_it_was_made_from),
        TEST(a_pass_reads_only_what_it_declared),
        TEST(nor_does_it_through_the_view_of_the_drivers_iteration),
        TEST(bad_arguments_are_refused),
    };
    return RUN_SUITE(tests);
}
