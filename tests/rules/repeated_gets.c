/* That a get was allowed says nothing about the next one. */
#include <pthread.h>

#include "behaviour.h"

enum {
    ROWS = 3000
};

static fr_registry *shared;
static fr_entity target;

static void expect_health(fr_registry *r, int value) {
    for (int i = 0; i < 2; i++) {
        const Health *health = FR_GET(r, target, Health);
        verify(health != NULL && health->value == value);
    }
}

static void expect_refusal(fr_registry *r, fr_result expected, const char *text) {
    const int errors = suite_errors();
    verify(FR_GET(r, target, Health) == NULL);
    verify(suite_errors() > errors);
    verify_last_error(expected, text);
}

/* ---- Places ---- */

static void get_as_the_place_allows(fr_registry *r, void *context) {
    const place where = *(const place *)context;
    if (where < PLACE_PASS) {
        expect_health(r, 7);
    } else {
        expect_refusal(r, where < PLACE_COPY_HOOK ? FR_ERROR_ACCESS : FR_ERROR_STATE, "");
    }
}

static void each_place_has_its_own_rule(fr_registry *r) {
    target = create_health(r, 7);
    for (place where = PLACE_OUTSIDE; where < PLACE_COUNT; where++) {
        expect_health(r, 7);
        (void)run_in(r, where, get_as_the_place_allows, &where);
    }
}

static void refused_in_hook(void *context, void *value) {
    (void)context, (void)value;
    expect_refusal(shared, FR_ERROR_STATE, "hook");
}

static fr_result copy_score(void *context, void *to, const void *from) {
    (void)context;
    *(Score *)to = *(const Score *)from;
    return FR_OK;
}

static void a_hook_may_not_get_what_its_caller_just_did(fr_registry *r) {
    shared = r;
    assert_ok(fr_component_register(
        r, &(fr_component_desc){FR_ID(Score), copy_score, .destroy = refused_in_hook}));
    target = create_health(r, 7);
    const fr_entity scored = FR_CREATE(r, FR_VALUE(Score, {1}));
    expect_health(r, 7);
    assert_ok(fr_entity_destroy(r, scored));
    assert_int_equal(suite_errors(), 1);
}

/* ---- Passes ---- */

static void look_up(const fr_view *view, void *context) {
    (void)context;
    expect_health(view->registry, 7);
}

static void look_up_undeclared(const fr_view *view, void *context) {
    (void)context;
    expect_refusal(view->registry, FR_ERROR_ACCESS, "FR_LOOKUP");
}

static void a_pass_has_only_its_own_lookups(fr_registry *r) {
    target = create_health(r, 7);
    assert_ok(FR_SPAWN(r, 1, FR_ZERO(Score)));
    /* Small passes run one by one, and large ones are fused. */
    for (int round = 0; round < 12; round++) {
        assert_ok(FR_SPAWN(r, round == 8 ? ROWS : 0, FR_ZERO(Score)));
        assert_ok(fr_query_each_async(FR_QUERY(r, FR_READ(Score), FR_LOOKUP(Health)), look_up,
                                      FR_NO_CONTEXT));
        assert_ok(
            fr_query_each_async(FR_QUERY(r, FR_READ(Score)), look_up_undeclared, FR_NO_CONTEXT));
        expect_health(r, 7);
        assert_result(fr_registry_execute_tasks(r), FR_ERROR_ACCESS);
    }
}

static void the_driver_waits_for_each_pass_that_writes(fr_registry *r) {
    target = create_health(r, 0);
    for (int i = 0; i < 5; i++) {
        expect_health(r, i);
        assert_ok(
            fr_query_each_async(FR_QUERY(r, FR_WRITE(Health)), increment_health, FR_NO_CONTEXT));
    }
    expect_health(r, 5);
}

static void many_types_are_read_in_turn(fr_registry *r) {
    enum {
        TYPES = 300
    };
    const fr_entity entity = fr_entity_create(r, NULL, 0);
    for (uint32_t i = 0; i < TYPES; i++) {
        assert_ok(fr_entity_add(r, entity, &(fr_value){numbered_type(i, sizeof i), &i}, 1));
    }
    for (uint32_t i = 0; i < 2 * TYPES; i++) {
        const uint32_t *value = fr_entity_get(r, entity, numbered_type(i % TYPES, sizeof i));
        assert_non_null(value);
        assert_int_equal(*value, i % TYPES);
    }
}

/* Ids that are 256 apart, as those of types that share what remembers a check. */
static fr_type alike[3];

static void expect_number(fr_registry *r, size_t which, uint32_t number) {
    for (int i = 0; i < 2; i++) {
        const uint32_t *value = fr_entity_get(r, target, alike[which]);
        verify(value != NULL && *value == number);
    }
}

static void look_up_one_of_alike(const fr_view *view, void *context) {
    const size_t declared = *(const size_t *)context;
    for (size_t which = 0; which < COUNT_OF(alike); which++) {
        expect_number(view->registry, declared, (uint32_t)declared);
        if (which != declared) {
            verify(fr_entity_get(view->registry, target, alike[which]) == NULL);
            verify_last_error(FR_ERROR_ACCESS, "FR_LOOKUP");
        }
    }
    verify(fr_entity_get(view->registry, target, alike[declared] + 65536) == NULL);
}

static void add_ten(const fr_view *view, void *context) {
    *(uint32_t *)fr_view_column_mut(view, *(const fr_type *)context) += 10;
}

static void a_type_is_not_taken_for_one_with_a_like_id(fr_registry *r) {
    target = fr_entity_create(r, NULL, 0);
    alike[0] = numbered_type(0, sizeof(uint32_t));
    for (size_t number = 1, found = 1; found < COUNT_OF(alike); number++) {
        alike[found] = numbered_type(number, sizeof(uint32_t));
        found += (alike[found] - alike[0]) % 256 == 0;
    }
    for (uint32_t i = 0; i < COUNT_OF(alike); i++) {
        assert_ok(fr_entity_add(r, target, &(fr_value){alike[i], &i}, 1));
    }
    assert_ok(FR_SPAWN(r, ROWS, FR_ZERO(Score)));
    for (size_t i = 0; i < COUNT_OF(alike); i++) {
        assert_ok(fr_query_each_async(FR_QUERY(r, FR_READ(Score), {alike[i], FR_TERM_LOOKUP}),
                                      look_up_one_of_alike, FR_COPY(i)));
        assert_result(fr_registry_execute_tasks(r), FR_ERROR_ACCESS);
    }
    for (uint32_t i = 0; i < COUNT_OF(alike); i++) {
        expect_number(r, i, i);
        assert_ok(fr_query_each_async(FR_QUERY(r, {alike[i], FR_TERM_WRITE}), add_ten,
                                      FR_BORROW(&alike[i])));
        expect_number(r, (i + 1) % COUNT_OF(alike), i + 1 < COUNT_OF(alike) ? i + 1 : 10);
        expect_number(r, i, i + 10);
    }
}

/* ---- A callback that never returns ---- */

static jmp_buf escape;

static void get_and_jump(const fr_view *view, void *context) {
    (void)context;
    expect_health(view->registry, 7);
    longjmp(escape, 1);
}

static void catch_the_jump(const fr_view *view, void *context) {
    (void)context;
    if (setjmp(escape) == 0) {
        fr_query_each(health_query(view->registry), get_and_jump, NULL);
    }
}

static void an_interrupted_registry_refuses_until_it_recovers(fr_registry *r) {
    target = create_health(r, 7);
    (void)fr_query_each(health_query(r), catch_the_jump, NULL);
    expect_refusal(r, FR_ERROR_STATE, "fr_registry_recover");
    assert_ok(fr_registry_recover(r));
    expect_health(r, 7);
}

/* ---- Other threads ---- */

static test_flag driving;
static test_flag refused;

static void *drive(void *context) {
    (void)context;
    for (fr_view view = fr_query_begin(health_query(shared)); fr_query_next(&view);) {
        flag_raise(&driving);
        verify(flag_await(&refused, 1));
    }
    return NULL;
}

static void a_thread_that_has_lost_the_registry_is_refused(fr_registry *r) {
    shared = r;
    driving = 0;
    refused = 0;
    target = create_health(r, 7);
    expect_health(r, 7);
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, drive, NULL), 0);
    verify(flag_await(&driving, 1));
    expect_refusal(r, FR_ERROR_STATE, "another thread");
    flag_raise(&refused);
    assert_int_equal(pthread_join(other, NULL), 0);
    expect_health(r, 7);
}

static void *try_to_get(void *context) {
    (void)context;
    expect_refusal(shared, FR_ERROR_STATE, "another thread");
    return NULL;
}

static void get_and_keep_others_out(fr_registry *r, void *context) {
    (void)context;
    expect_health(r, 7);
    run_on_a_thread(try_to_get, NULL);
}

static void a_sent_listener_that_gets_is_driving(fr_registry *r) {
    shared = r;
    target = create_health(r, 7);
    expect_health(r, 7);
    assert_ok(run_in(r, PLACE_SENT_LISTENER, get_and_keep_others_out, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_place_has_its_own_rule),
        TEST(a_hook_may_not_get_what_its_caller_just_did),
        TEST(a_pass_has_only_its_own_lookups),
        TEST(the_driver_waits_for_each_pass_that_writes),
        TEST(many_types_are_read_in_turn),
        TEST(a_type_is_not_taken_for_one_with_a_like_id),
        TEST(an_interrupted_registry_refuses_until_it_recovers),
        TEST(a_sent_listener_that_gets_is_driving),
        TEST(a_thread_that_has_lost_the_registry_is_refused),
    };
    return RUN_SUITE(tests);
}
