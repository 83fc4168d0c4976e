/* Rules, section 4: what a callback may reach. Every refusal names the query and the type. */
#include "behaviour.h"

typedef enum reach {
    COLUMN,
    COLUMN_MUT,
    GET,
    GET_MUT,
    NESTED_READ,
    NESTED_OPTIONAL_READ,
    NESTED_LOOP,
    NESTED_WRITE,
    RESOURCE,
    RESOURCE_MUT,
    REACH_COUNT
} reach;

#define MAY(way) (1U << (way))

typedef struct attempt {
    reach way;
    bool allowed;
    fr_query *reader, *optional_reader, *writer;
} attempt;

static bool reach_score(const fr_view *view, const attempt *a) {
    switch (a->way) {
    case COLUMN:
        return FR_COLUMN(view, Score) != NULL;
    case COLUMN_MUT:
        return FR_COLUMN_MUT(view, Score) != NULL;
    case GET:
        return FR_GET(view->registry, view->entities[0], Score) != NULL;
    case GET_MUT:
        return FR_GET_MUT(view->registry, view->entities[0], Score) != NULL;
    case NESTED_READ:
        return fr_query_each(a->reader, ignore_view, NULL) == FR_OK;
    case NESTED_OPTIONAL_READ:
        return fr_query_each(a->optional_reader, ignore_view, NULL) == FR_OK;
    case NESTED_LOOP:
        return loop_has_a_view(fr_query_begin(a->reader));
    case NESTED_WRITE:
        return fr_query_each(a->writer, ignore_view, NULL) == FR_OK;
    case RESOURCE:
        return FR_RESOURCE(view->registry, Score) != NULL;
    default:
        return FR_RESOURCE_MUT(view->registry, Score) != NULL;
    }
}

static void make_attempt(const fr_view *view, void *context) {
    const attempt *a = context;
    if (!verify(reach_score(view, a) == a->allowed)) {
        fprintf(stderr, "that was way %d\n", (int)a->way);
    } else if (!a->allowed) {
        verify_last_error(FR_ERROR_ACCESS, "Score");
        verify_last_error(FR_ERROR_ACCESS, "under test");
    }
}

/* A term of Score, and the ways to reach Score that it opens to an async callback. */
static const struct {
    fr_term_kind kind;
    unsigned ways;
} declarations[] = {
    {FR_TERM_READ, MAY(COLUMN)},
    {FR_TERM_WRITE, MAY(COLUMN) | MAY(COLUMN_MUT)},
    {FR_TERM_READ_OPTIONAL, MAY(COLUMN)},
    {FR_TERM_WRITE_OPTIONAL, MAY(COLUMN) | MAY(COLUMN_MUT)},
    {FR_TERM_WITH, 0},
    {FR_TERM_LOOKUP, MAY(GET) | MAY(NESTED_READ) | MAY(NESTED_OPTIONAL_READ) | MAY(NESTED_LOOP)},
    {FR_TERM_ANY, MAY(COLUMN)},
    {FR_TERM_CHANGED, MAY(COLUMN)},
    {FR_TERM_ADDED, MAY(COLUMN)},
    {FR_TERM_READ_RESOURCE, MAY(RESOURCE)},
    {FR_TERM_WRITE_RESOURCE, MAY(RESOURCE) | MAY(RESOURCE_MUT)},
};

/* The batch size makes each query a new one, whose first run passes every row. */
static fr_query *query_under_test(fr_registry *registry, fr_term_kind kind, reach way) {
    const fr_query_desc desc = {"under test", {FR_READ(Health), {FR_ID(Score), kind}}, 100U + way};
    return fr_query_get(registry, &desc);
}

static attempt prepare(fr_registry *registry) {
    spawn_numbered(registry, 300);
    assert_ok(FR_SET_RESOURCE(registry, Score, {1}));
    return (attempt){.reader = FR_QUERY(registry, FR_READ(Score)),
                     .optional_reader =
                         FR_QUERY(registry, FR_WITH(Health), FR_READ_OPTIONAL(Score)),
                     .writer = FR_QUERY(registry, FR_WRITE(Score))};
}

static void an_async_callback_reaches_exactly_what_its_terms_declare(fr_registry *r) {
    attempt a = prepare(r);
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        for (a.way = COLUMN; a.way < REACH_COUNT; a.way++) {
            a.allowed = (declarations[i].ways & MAY(a.way)) != 0;
            fr_query *query = query_under_test(r, declarations[i].kind, a.way);
            assert_ok(fr_query_each_async(query, make_attempt, FR_COPY(a)));
            assert_result(fr_registry_execute_tasks(r), a.allowed ? FR_OK : FR_ERROR_ACCESS);
        }
    }
}

static void a_sequential_iteration_is_held_to_its_columns_alone(fr_registry *r) {
    attempt a = prepare(r);
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        for (a.way = COLUMN; a.way < REACH_COUNT; a.way++) {
            a.allowed = a.way > COLUMN_MUT || (declarations[i].ways & MAY(a.way)) != 0;
            assert_ok(
                fr_query_each(query_under_test(r, declarations[i].kind, a.way), make_attempt, &a));
        }
    }
}

static void a_default_query_name_is_made_from_the_terms(fr_registry *r) {
    spawn_numbered(r, 1);
    assert_ok(
        fr_query_each(FR_QUERY(r, FR_READ(Health), FR_WITHOUT(Frozen)), touch_position, NULL));
    assert_last_error(FR_ERROR_ACCESS, "Health");
    assert_last_error(FR_ERROR_ACCESS, "Frozen");
}

static void a_query_that_writes_and_looks_up_a_type_runs_only_sequentially(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    const fr_query_desc descs[] = {
        {"racy", {FR_WRITE(Health), FR_LOOKUP(Health)}, 0},
        {"racy", {FR_LOOKUP(Health), FR_WRITE_OPTIONAL(Health), FR_ANY(Health)}, 0}};
    for (size_t i = 0; i < COUNT_OF(descs); i++) {
        fr_query *query = fr_query_get(r, &descs[i]);
        assert_fails(fr_query_each_async(query, increment_health, FR_NO_CONTEXT), FR_ERROR_ACCESS,
                     "racy");
        assert_last_error(FR_ERROR_ACCESS, "Health");
        assert_ok(fr_query_each(query, increment_health, NULL));
    }
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_READ(Health), FR_LOOKUP(Health)), ignore_view,
                                  FR_NO_CONTEXT));
    assert_ok(fr_registry_wait(r));
    assert_int_equal(health_of(r, entity), 3);
}

static void get_undeclared(fr_registry *registry, void *context) {
    verify(FR_GET(registry, *(fr_entity *)context, Health) == NULL);
    verify_last_error(FR_ERROR_ACCESS, "Health");
    verify(FR_GET_MUT(registry, *(fr_entity *)context, Score) == NULL);
    verify_last_error(FR_ERROR_ACCESS, "Score");
    verify(FR_RESOURCE(registry, Position) == NULL);
    verify_last_error(FR_ERROR_ACCESS, "Position");
}

static void every_kind_of_async_callback_is_checked_whatever_the_entity_has(fr_registry *r) {
    fr_entity entities[] = {create_health(r, 1), dead_entity(r), FR_CREATE(r, FR_ZERO(Enemy))};
    for (place where = PLACE_PASS; where <= PLACE_PROPAGATION; where++) {
        for (size_t i = 0; i < COUNT_OF(entities); i++) {
            assert_fails(run_in(r, where, get_undeclared, &entities[i]), FR_ERROR_ACCESS, "Health");
        }
    }
}

static void reach_from_nested(const fr_view *view, void *context) {
    verify(FR_COLUMN(view, Score) != NULL && FR_COLUMN_MUT(view, Score) == NULL);
    verify(score_of(view->registry, view->entities[0]) == 0);
    get_undeclared(view->registry, context);
}

static void iterate_nested(const fr_view *view, void *context) {
    (void)fr_query_each(context, reach_from_nested, &(fr_entity){view->entities[0]});
}

static void a_nested_iteration_stays_under_the_rules_of_the_pass(fr_registry *r) {
    spawn_numbered(r, 300);
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_WRITE(Health), FR_LOOKUP(Score)), iterate_nested,
                                  FR_BORROW(FR_QUERY(r, FR_READ(Score), FR_LOOKUP(Score)))));
    assert_fails(fr_registry_wait(r), FR_ERROR_ACCESS, "Score");
}

static void ask_about_structure(fr_registry *registry, void *context) {
    fr_query *query = context;
    const fr_entity entity = fr_query_first(query);
    verify(fr_query_count(query) == 1 && fr_query_unique(query) == entity);
    verify(fr_entity_alive(registry, entity) && FR_HAS(registry, entity, Health));
    verify(fr_entity_count(registry) >= 1 && fr_archetype_count(registry) >= 1);
    verify(fr_type_get(numbered_type(1, 8), NULL));
}

static void an_async_callback_may_ask_about_structure_and_use_types(fr_registry *r) {
    create_health(r, 1);
    for (place where = PLACE_PASS; where <= PLACE_PROPAGATION; where++) {
        assert_ok(run_in(r, where, ask_about_structure, FR_QUERY(r, FR_WRITE(Health))));
    }
}

static void use_the_drivers_view(size_t begin, size_t end, uint32_t thread, void *context) {
    ignore_range(begin, end, thread, NULL);
    verify(FR_COLUMN(context, Health) == NULL && FR_COLUMN_MUT(context, Health) == NULL);
}

static void hand_the_view_to_workers(const fr_view *view, void *context) {
    (void)context;
    fr_view copy = *view;
    verify_result(fr_parallel_for(view->registry, 8, 1, use_the_drivers_view, &copy),
                  FR_ERROR_ACCESS);
    verify_last_error(FR_ERROR_ACCESS, "Health");
}

static void the_view_of_the_drivers_iteration_opens_nothing_to_an_async_callback(fr_registry *r) {
    create_health(r, 1);
    assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Health)), hand_the_view_to_workers, NULL));
    assert_int_equal(suite_errors(), 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_async_callback_reaches_exactly_what_its_terms_declare),
        TEST(a_sequential_iteration_is_held_to_its_columns_alone),
        TEST(a_default_query_name_is_made_from_the_terms),
        TEST(a_query_that_writes_and_looks_up_a_type_runs_only_sequentially),
        TEST(every_kind_of_async_callback_is_checked_whatever_the_entity_has),
        TEST(a_nested_iteration_stays_under_the_rules_of_the_pass),
        TEST(an_async_callback_may_ask_about_structure_and_use_types),
        TEST(the_view_of_the_drivers_iteration_opens_nothing_to_an_async_callback),
    };
    return RUN_SUITE(tests);
}
