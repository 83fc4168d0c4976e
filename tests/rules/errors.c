/* How failures are reported: names, the thread's latest error, and on_error. */
#include "behaviour.h"

static void results_have_their_enumerators_names(fr_registry *r) {
    (void)r;
    for (fr_result result = FR_OK; result <= FR_ERROR_FORMAT; result++) {
        note("%s", fr_result_name(result));
    }
    assert_journal("FR_OK FR_ERROR_ARGUMENT FR_ERROR_STALE FR_ERROR_NOT_FOUND FR_ERROR_EXISTS "
                   "FR_ERROR_STATE FR_ERROR_ACCESS FR_ERROR_LIMIT FR_ERROR_MEMORY FR_ERROR_USER "
                   "FR_ERROR_IO FR_ERROR_FORMAT");
    for (int made_up = -1; made_up < 1000; made_up += 100) {
        assert_non_null(fr_result_name((fr_result)made_up));
    }
}

static void the_latest_error_outlasts_successful_calls(fr_registry *r) {
    assert_fails(fr_registry_update(r, -1), FR_ERROR_ARGUMENT, "dt");
    const char *message = fr_last_error_message();
    create_health(r, 1);
    assert_ok(fr_registry_update(r, 0));
    assert_last_error(FR_ERROR_ARGUMENT, "dt");
    assert_string_equal(message, fr_last_error_message());
}

static void *fail_to_define(void *context) {
    (void)context;
    verify_ok(fr_last_error());
    verify(strcmp(fr_last_error_message(), "") == 0);
    verify(fr_type_define("Gigantic", (size_t)1 << 30, 1) == 0);
    verify_last_error(FR_ERROR_LIMIT, "Gigantic");
    return NULL;
}

static void each_thread_has_its_own_latest_error(fr_registry *r) {
    assert_result(fr_entity_destroy(r, dead_entity(r)), FR_ERROR_STALE);
    run_on_a_thread(fail_to_define, NULL);
    assert_result(fr_last_error(), FR_ERROR_STALE);
}

static void note_error(void *context, fr_result result, const char *message) {
    verify_last_error(result, message);
    note("%s:%s", (const char *)context, fr_result_name(result));
}

static void on_error_is_told_of_each_failure_once(fr_registry *r) {
    fr_registry *other = fr_registry_create(
        &(fr_registry_desc){.thread_count = 1, .on_error = note_error, .error_context = "told"});
    assert_result(fr_registry_update(other, -1), FR_ERROR_ARGUMENT);
    assert_result(fr_entity_destroy(other, dead_entity(other)), FR_ERROR_STALE);
    assert_null(fr_service_get(other, "Absent"));
    assert_result(fr_registry_update(r, -1), FR_ERROR_ARGUMENT);
    fr_registry_destroy(other);
    assert_journal("told:FR_ERROR_ARGUMENT told:FR_ERROR_STALE told:FR_ERROR_NOT_FOUND");
    assert_int_equal(suite_errors(), 1);
}

static void a_failed_creation_tells_the_descriptors_on_error(fr_registry *r) {
    (void)r;
    assert_null(fr_registry_create(
        &(fr_registry_desc){.thread_count = 257, .on_error = note_error, .error_context = "told"}));
    assert_journal("told:FR_ERROR_LIMIT");
}

static _Thread_local int errors_on_this_thread;

static void count_here(void *context, fr_result result, const char *message) {
    (void)context;
    verify_last_error(result, message);
    errors_on_this_thread++;
}

static void fail_and_be_told(const fr_view *view, void *context) {
    const int before = errors_on_this_thread;
    touch_position(view, context);
    verify(errors_on_this_thread == before + 1);
}

static void on_error_runs_on_the_thread_that_met_the_failure(fr_registry *r) {
    fr_registry *other = fr_registry_create(&(fr_registry_desc){
        .thread_count = fr_registry_thread_count(r), .chunk_capacity = 4, .on_error = count_here});
    spawn_numbered(other, 200);
    assert_ok(fr_query_each_async(health_query(other), fail_and_be_told, FR_NO_CONTEXT));
    assert_fails(fr_registry_wait(other), FR_ERROR_ACCESS, "Position");
    fr_registry_destroy(other);
}

static void without_on_error_a_failure_is_still_returned(fr_registry *r) {
    (void)r;
    fr_registry *plain = fr_registry_create(NULL);
    assert_fails(fr_registry_update(plain, -1), FR_ERROR_ARGUMENT, "dt");
    fr_registry_destroy(plain);
}

static void answers_of_none_are_not_failures(fr_registry *r) {
    const fr_entity dead = dead_entity(r);
    const fr_entity entity = create_health(r, 1);
    assert_null(FR_GET(r, dead, Health));
    assert_null(FR_GET_MUT(r, entity, Score));
    assert_false(FR_HAS(r, dead, Health));
    assert_false(fr_type_get(60000, NULL));
    assert_int_equal(fr_type_find(r, "NeverDefined"), 0);
    assert_false(fr_archetype_of(r, dead, NULL));
    assert_false(fr_pipeline_at(r, 0, NULL));
    assert_false(fr_pipeline_find(r, "Absent", NULL));
    assert_false(fr_pipeline_containing(r, fr_system_id_of("Absent"), NULL));
    assert_false(fr_pipeline_get(r, (fr_pipeline_id){9}, NULL));
    assert_false(fr_system_registered(r, fr_system_id_of("Absent")));
    assert_int_equal(fr_query_first(FR_QUERY(r, FR_WITH(Enemy))), FR_NO_ENTITY);
    assert_int_equal(suite_errors(), 0);
}

static void fail_again(void *context, fr_result result, const char *message) {
    fr_registry *registry = *(fr_registry **)context;
    note_error("told", result, message);
    verify_result(fr_registry_update(registry, 0), FR_ERROR_STATE);
    verify_ok(FR_POST(registry, Ping, {1}));
}

static void a_failure_inside_on_error_neither_recurses_nor_hides_the_first(fr_registry *r) {
    fr_registry *other =
        fr_registry_create(&(fr_registry_desc){.thread_count = fr_registry_thread_count(r),
                                               .on_error = fail_again,
                                               .error_context = &other});
    listen_to_ping(other, note_ping, NULL);
    assert_fails(fr_entity_destroy(other, dead_entity(other)), FR_ERROR_STALE, "fr_entity_destroy");
    assert_frame(other, 0, "told:FR_ERROR_STALE 1");
    fr_registry_destroy(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(results_have_their_enumerators_names),
        TEST(the_latest_error_outlasts_successful_calls),
        TEST(each_thread_has_its_own_latest_error),
        TEST(on_error_is_told_of_each_failure_once),
        TEST(a_failed_creation_tells_the_descriptors_on_error),
        TEST(on_error_runs_on_the_thread_that_met_the_failure),
        TEST(without_on_error_a_failure_is_still_returned),
        TEST(answers_of_none_are_not_failures),
        TEST(a_failure_inside_on_error_neither_recurses_nor_hides_the_first),
    };
    return RUN_SUITE(tests);
}
