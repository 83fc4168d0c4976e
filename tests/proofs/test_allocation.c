/* Fails each allocation of the scenario in turn. A call that fails is repeated, so the world must
 * end as if nothing had failed, or as if exactly one recorded change had never been made.
 * The slowest builds fail only every ALLOCATION_STRIDE-th allocation. */
#include <stdlib.h>
#include <string.h>

#include "scenario.h"

static scenario_desc variant;
static scenario_desc playing;
static uint64_t *trails; /* by the change that was omitted; 0: none */

static int learn_trails(void **state) {
    (void)state;
    trails = calloc(scenario_recorded_changes(&variant) + 1, sizeof *trails);
    for (uint32_t omit = 0; trails != NULL && omit <= scenario_recorded_changes(&variant); omit++) {
        playing = variant;
        playing.thread_count = 1;
        playing.omit = omit;
        trails[omit] = scenario_play(&playing).trail;
    }
    return trails == NULL;
}

static int forget_trails(void **state) {
    (void)state;
    free(trails);
    return 0;
}

static int report_allocation(void **state) {
    (void)state;
    if (playing.fail_at != 0) {
        print_error("The failure came with allocation %u refused\n", (unsigned)playing.fail_at);
    }
    return 0;
}

static bool is_one_change_short(uint64_t trail) {
    for (uint32_t omit = 1; omit <= scenario_recorded_changes(&variant); omit++) {
        if (trails[omit] == trail) {
            return true;
        }
    }
    return false;
}

static void fail_each_allocation(uint32_t thread_count, bool lasting) {
    playing = variant;
    playing.thread_count = thread_count;
    playing.lasting = lasting;
    const scenario_outcome whole = scenario_play(&playing);
    assert_int_equal(whole.trail, trails[0]);
    /* To keep the test quick. The run with one failure has met each allocation. */
    const size_t stride = (size_t)ALLOCATION_STRIDE * (variant.linked && lasting ? 5 : 1);
    uint32_t losses = 0;
    for (playing.fail_at = 1; playing.fail_at <= whole.allocations; playing.fail_at += stride) {
        const scenario_outcome outcome = scenario_play(&playing);
        losses += outcome.told_of_loss;
        if (!outcome.told_of_loss) {
            assert_int_equal(outcome.trail, whole.trail);
        } else if (!lasting) {
            assert_true(is_one_change_short(outcome.trail));
        }
    }
    playing.fail_at = 0;
    print_message("%u allocations, of which %u cost a recorded change\n",
                  (unsigned)whole.allocations, losses);
    assert_true(losses > 0);
}

static void omitting_any_change_shows(void **state) {
    (void)state;
    assert_false(is_one_change_short(trails[0]));
}

static void one_failure_on_one_thread(void **state) {
    (void)state;
    fail_each_allocation(1, false);
}

static void one_failure_on_three_threads(void **state) {
    (void)state;
    fail_each_allocation(3, false);
}

static void lasting_failure_on_two_threads(void **state) {
    (void)state;
    fail_each_allocation(2, true);
}

static bool is_wanted(int argc, char **argv, const char *name) {
    return argc < 2 || strcmp(argv[1], name) == 0;
}

/* An argument picks one of the three scenarios, so that they can run side by side. */
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(omitting_any_change_shows),
        cmocka_unit_test_teardown(one_failure_on_one_thread, report_allocation),
        cmocka_unit_test_teardown(one_failure_on_three_threads, report_allocation),
        cmocka_unit_test_teardown(lasting_failure_on_two_threads, report_allocation),
    };
    /* The run on three threads is left out, to keep the test quick. */
    const struct CMUnitTest fewer_tests[] = {
        cmocka_unit_test(omitting_any_change_shows),
        cmocka_unit_test_teardown(one_failure_on_one_thread, report_allocation),
        cmocka_unit_test_teardown(lasting_failure_on_two_threads, report_allocation),
    };
    const bool plain = is_wanted(argc, argv, "plain");
    const bool sparse = is_wanted(argc, argv, "sparse");
    const bool linked = is_wanted(argc, argv, "linked");
    if (!plain && !sparse && !linked) {
        print_error("usage: test_allocation [plain|sparse|linked]\n");
        return 1;
    }
    int failures = plain ? cmocka_run_group_tests(tests, learn_trails, forget_trails) : 0;
    if (sparse) {
        variant = (scenario_desc){.sparse = true};
        failures += cmocka_run_group_tests_name("sparse", fewer_tests, learn_trails, forget_trails);
    }
    if (linked) {
        variant = (scenario_desc){.linked = true};
        failures += cmocka_run_group_tests_name("linked", fewer_tests, learn_trails, forget_trails);
    }
    return failures;
}
