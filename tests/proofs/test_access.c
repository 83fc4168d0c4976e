/* Tries every way to reach a value from an async callback against every way to declare it. What is
 * not declared must give NULL and FR_ERROR_ACCESS, naming the query and the type. */
#include <string.h>

#include "fixture.h"

typedef struct Secret {
    int value;
} Secret;
FR_TYPE(Secret);
FR_TAG(Spy);
FR_TAG(Decoy);

typedef enum route {
    COLUMN = 1 << 0,
    COLUMN_MUT = 1 << 1,
    GET = 1 << 2,
    GET_MUT = 1 << 3,
    NESTED_READ = 1 << 4,
    NESTED_WRITE = 1 << 5,
    RESOURCE = 1 << 6,
    RESOURCE_MUT = 1 << 7
} route;

static const struct {
    fr_term_kind kind;
    unsigned allowed;
} declarations[] = {
    {0, 0}, /* not named at all */
    {FR_TERM_READ, COLUMN},
    {FR_TERM_WRITE, COLUMN | COLUMN_MUT},
    {FR_TERM_READ_OPTIONAL, COLUMN},
    {FR_TERM_WRITE_OPTIONAL, COLUMN | COLUMN_MUT},
    {FR_TERM_WITH, 0},
    {FR_TERM_WITHOUT, 0},
    {FR_TERM_LOOKUP, GET | NESTED_READ},
    {FR_TERM_ANY, COLUMN},
    {FR_TERM_OR, COLUMN},
    {FR_TERM_CHANGED, COLUMN},
    {FR_TERM_ADDED, COLUMN},
    {FR_TERM_READ_RESOURCE, RESOURCE},
    {FR_TERM_WRITE_RESOURCE, RESOURCE | RESOURCE_MUT},
};

typedef struct attempt {
    route way;
    fr_entity holder;
    fr_query *reader;
    fr_query *writer;
    bool reached;
    bool named_both;
} attempt;

static void mark_reached(const fr_view *view, void *context) {
    (void)view;
    *(bool *)context = true;
}

static bool reach(const attempt *a, const fr_view *view) {
    bool iterated = false;
    switch (a->way) {
    case COLUMN:
        return FR_COLUMN(view, Secret) != NULL;
    case COLUMN_MUT:
        return FR_COLUMN_MUT(view, Secret) != NULL;
    case GET:
        return FR_GET(view->registry, a->holder, Secret) != NULL;
    case GET_MUT:
        return FR_GET_MUT(view->registry, a->holder, Secret) != NULL;
    case RESOURCE:
        return FR_RESOURCE(view->registry, Secret) != NULL;
    case RESOURCE_MUT:
        return FR_RESOURCE_MUT(view->registry, Secret) != NULL;
    default:
        fr_query_each(a->way == NESTED_READ ? a->reader : a->writer, mark_reached, &iterated);
        return iterated;
    }
}

static void try_route(const fr_view *view, void *context) {
    attempt *a = context;
    a->reached = reach(a, view);
    const char *message = fr_last_error_message();
    a->named_both = strstr(message, "snooping") != NULL && strstr(message, "Secret") != NULL;
}

static void check_route(uint32_t threads, fr_term_kind kind, route way, bool allowed) {
    fixture f;
    fr_registry *r = fixture_open(&f, (fr_registry_desc){.thread_count = threads});
    attempt a = {.way = way,
                 .holder = FR_CREATE(r, FR_VALUE(Secret, {1})),
                 .reader = FR_QUERY(r, FR_READ(Secret)),
                 .writer = FR_QUERY(r, FR_WRITE(Secret))};
    const fr_entity spy = FR_CREATE(r, FR_ZERO(Spy), FR_ZERO(Decoy));
    if (kind != FR_TERM_WITHOUT) {
        assert_ok(FR_ADD(r, spy, Secret, {2}));
    }
    assert_ok(FR_SET_RESOURCE(r, Secret, {3}));

    const fr_query_desc desc = {
        .name = "snooping",
        .terms = {FR_WITH(Spy), FR_ANY(Decoy), {kind != 0 ? FR_ID(Secret) : 0, kind}}};
    assert_ok(fr_query_each_async(fr_query_get(r, &desc), try_route, FR_BORROW(&a)));
    const fr_result result = fr_registry_wait(r);
    if (a.reached != allowed || result != (allowed ? FR_OK : FR_ERROR_ACCESS) ||
        (!allowed && !a.named_both)) {
        fail_msg("term kind %d, route %#x, %u threads: reached %d, %s, latest message: %s", kind,
                 way, threads, a.reached, fr_result_name(result), fr_last_error_message());
    }
    fixture_close(&f);
}

static void only_what_is_declared_can_be_reached(void **state) {
    (void)state;
    for (uint32_t threads = 1; threads <= 2; threads++) {
        for (size_t i = 0; i < COUNT_OF(declarations); i++) {
            for (unsigned way = COLUMN; way <= RESOURCE_MUT; way <<= 1) {
                check_route(threads, declarations[i].kind, (route)way,
                            (declarations[i].allowed & way) != 0);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_what_is_declared_can_be_reached)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
