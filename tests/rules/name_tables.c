/* The limits of the process-wide name tables. Filling them takes a process of its own. */
#include "behaviour.h"

enum {
    MOST_NAMES = 65535
};

static void a_process_holds_65535_types(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    assert_healths(health_query(r), "1");
    fr_type last = 0;
    size_t number = 0;
    for (; last < MOST_NAMES; number++) {
        last = numbered_type(number, 4);
        assert_int_not_equal(last, 0);
    }
    assert_int_equal(numbered_type(number, 4), 0);
    assert_last_error(FR_ERROR_LIMIT, "65535");
    assert_int_equal(numbered_type(number - 1, 4), last);

    assert_ok(fr_entity_add(r, entity, &(fr_value){last, &(int){7}}, 1));
    assert_int_equal(*(const int *)fr_entity_get(r, entity, last), 7);
    assert_int_equal(fr_query_count(FR_QUERY(r, {last, FR_TERM_READ})), 1);
    assert_ok(fr_event_subscribe(r, last, note_ping, NULL, NULL));
    assert_ok(fr_event_send(r, last, NULL));
    assert_journal("0");
    assert_result(FR_ADD_TAG(r, entity, Frozen), FR_ERROR_ARGUMENT);
}

static void a_process_holds_65535_system_names(fr_registry *r) {
    char name[32] = "";
    for (uint32_t number = 1; number <= MOST_NAMES; number++) {
        snprintf(name, sizeof name, "System%u", (unsigned)number);
        assert_int_equal(fr_system_id_of(name).value, number);
    }
    assert_int_equal(fr_system_id_of("One too many").value, 0);
    assert_last_error(FR_ERROR_LIMIT, "65535");
    const fr_pipeline_id pipeline = add_system(r, (probe){.name = name});
    assert_result(fr_system_register(r, &(fr_system_vtable){.name = "One too many"}, pipeline, 0),
                  FR_ERROR_LIMIT);
    assert_frame(r, 0, "+System65535 System65535");
    suite_close();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_process_holds_65535_types),
        TEST(a_process_holds_65535_system_names),
    };
    return RUN_SUITE_THREADED(tests);
}
