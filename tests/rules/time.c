/* Rules, section 2: when pipelines run, and with which dt. */
#include <float.h>

#include "behaviour.h"

static fr_pipeline_id add_rated(fr_registry *registry, const char *name, float rate) {
    const fr_pipeline_id id = add_probe_pipeline(registry, rate, false, (probe){.name = name});
    build_quietly(registry);
    return id;
}

static fr_pipeline_id add_catch_up(fr_registry *registry, const char *name, float rate) {
    const fr_pipeline_id id = add_probe_pipeline(registry, rate, true, (probe){.name = name});
    build_quietly(registry);
    return id;
}

/* How many frames without time it takes until nothing runs. */
static int drain_backlog(fr_registry *registry) {
    int frames = 0;
    while (frames < 1000 && strlen(run_frame(registry, 0)) > 0) {
        frames++;
    }
    return frames;
}

static void a_rate_of_zero_or_less_runs_every_frame_with_the_frames_dt(fr_registry *r) {
    add_rated(r, "A", 0);
    const fr_pipeline_id negative = add_rated(r, "B", -5);
    add_catch_up(r, "C", 0);
    assert_frame(r, 3, "A B C");
    assert_true(probe_named(r, "A")->dt == 3 && probe_named(r, "C")->dt == 3);
    assert_frame(r, 0.001f, "A B C");
    assert_true(probe_named(r, "B")->dt == 0.001f);
    assert_true(pipeline_info(r, negative).interval == 0);
}

static void a_ready_pipeline_runs_once_and_is_given_its_interval(fr_registry *r) {
    const fr_pipeline_id id = add_rated(r, "A", 62.5f);
    assert_frame(r, 0.016f, "A");
    assert_frame(r, 0.008f, "");
    assert_near(pipeline_info(r, id).alpha, 0.5f, 1e-4f);
    assert_frame(r, 0.012f, "A");
    assert_near(probe_named(r, "A")->dt, 0.016f, 1e-8f);
    assert_near(pipeline_info(r, id).interval, 0.016f, 1e-8f);
    assert_near(pipeline_info(r, id).alpha * 0.016f, 0.004f, 1e-6f);
}

static void the_backlog_is_at_most_max_lag(fr_registry *r) {
    const fr_pipeline_id id = add_rated(r, "A", 16);
    assert_frame(r, 100, "A");
    assert_true(pipeline_info(r, id).alpha == 1);
    assert_int_equal(drain_backlog(r), 4);

    r = suite_reopen((fr_registry_desc){.max_lag = 2});
    add_rated(r, "A", 16);
    assert_frame(r, FLT_MAX, "A");
    assert_int_equal(drain_backlog(r), 32);
}

static void a_slow_pipeline_keeps_a_remainder_above_max_lag(fr_registry *r) {
    add_rated(r, "A", 0.5f);
    assert_frame(r, 1.5f, "");
    assert_frame(r, 1.5f, "A");
    assert_frame(r, 1, "A");
}

static void count_update(fr_registry *registry, void *self, float dt) {
    (void)registry;
    (void)dt;
    ++*(int *)self;
}

static void expect_every_kth_frame(int per_second, int k, bool catch_up, int frames) {
    fr_registry *registry = suite_reopen((fr_registry_desc){.thread_count = 1});
    const fr_system_vtable counter = {"Counter", sizeof(int), .update = count_update};
    const fr_pipeline_desc desc = {NULL, (float)per_second / (float)k, catch_up,
                                   .systems = {&counter}};
    assert_ok(fr_pipeline_register(registry, &desc, FR_APPEND, NULL));
    const int *runs = fr_service_get(registry, "Counter");
    for (int frame = 1; frame <= frames; frame++) {
        if (fr_registry_update(registry, 1.0f / (float)per_second) != FR_OK || *runs != frame / k) {
            fail_msg("at %d Hz, %d runs of every %d by frame %d", per_second, *runs, k, frame);
        }
    }
}

static void rounding_never_skips_or_adds_a_run(fr_registry *r) {
    (void)r;
    const int frame_rates[] = {7, 30, 50, 60, 75, 144, 165, 240, 1000};
    const int periods[] = {1, 2, 3, 7, 13, 60, 250};
    for (size_t i = 0; i < COUNT_OF(frame_rates); i++) {
        for (size_t j = 0; j < COUNT_OF(periods); j++) {
            expect_every_kth_frame(frame_rates[i], periods[j], (i + j) % 2 == 0, 800);
        }
    }
}

/* A drift too small to show within these frames would still show in the accumulator. */
static void rounding_errors_do_not_pile_up(fr_registry *r) {
    (void)r;
    expect_every_kth_frame(60, 7, false, 7 * 10000 * (int)test_scale());
    r = suite_reopen((fr_registry_desc){0});
    const fr_pipeline_id ordinary = add_rated(r, "A", 144.0f / 7);
    const fr_pipeline_id catching_up = add_catch_up(r, "B", 144.0f / 5);
    for (int frame = 0; frame < 35 * 1000; frame++) {
        run_frame(r, 1.0f / 144);
    }
    assert_true(pipeline_info(r, ordinary).alpha < 1e-6f);
    assert_true(pipeline_info(r, catching_up).alpha < 1e-6f);
    assert_int_equal(probe_named(r, "A")->updates, 5000);
    assert_int_equal(probe_named(r, "B")->updates, 7000);
}

static void disabling_clears_the_accumulator_and_stops_time(fr_registry *r) {
    const fr_pipeline_id id = add_rated(r, "A", 4);
    assert_frame(r, 0.2f, "");
    assert_ok(fr_pipeline_set_enabled(r, id, false));
    assert_frame(r, 1, "");
    assert_ok(fr_pipeline_set_enabled(r, id, true));
    assert_frame(r, 0.2f, "");
    assert_ok(fr_pipeline_set_enabled(r, id, true));
    assert_frame(r, 0.06f, "A");
}

static void changing_the_rate_keeps_the_accumulator(fr_registry *r) {
    const fr_pipeline_id id = add_rated(r, "A", 2);
    assert_frame(r, 0.125f, "");
    assert_ok(fr_pipeline_set_rate(r, id, 4));
    assert_near(pipeline_info(r, id).alpha, 0.5f, 1e-6f);
    assert_frame(r, 0.125f, "A");
    assert_true(probe_named(r, "A")->dt == 0.25f);
}

static void a_single_step_runs_even_if_disabled_and_changes_no_accumulator(fr_registry *r) {
    const fr_pipeline_id stepped = add_rated(r, "A", 2);
    const fr_pipeline_id other = add_rated(r, "B", 2);
    assert_frame(r, 0.25f, "");
    assert_ok(fr_pipeline_run(r, stepped, 10));
    assert_near(pipeline_info(r, stepped).alpha, 0.5f, 1e-6f);
    assert_near(pipeline_info(r, other).alpha, 0.5f, 1e-6f);
    assert_ok(fr_pipeline_set_enabled(r, stepped, false));
    assert_ok(fr_pipeline_run(r, stepped, 10));
    assert_journal("A A");
    assert_false(pipeline_info(r, stepped).enabled);
}

static void catch_up_runs_every_step_that_is_due(fr_registry *r) {
    const fr_pipeline_id id = add_catch_up(r, "A", 20);
    assert_frame(r, 0.04f, "");
    assert_frame(r, 0.135f, "A A A");
    assert_true(probe_named(r, "A")->dt == 0.05f);
    assert_near(pipeline_info(r, id).alpha, 0.5f, 1e-4f);
}

static void catch_up_is_credited_at_most_max_lag_a_frame(fr_registry *r) {
    add_catch_up(r, "A", 16);
    assert_frame(r, 100, "A A A A");
    assert_frame(r, 0, "");
    r = suite_reopen((fr_registry_desc){.max_lag = 0.125f});
    add_catch_up(r, "A", 2);
    journal_clear();
    for (int frame = 0; frame < 3; frame++) {
        assert_frame(r, 100, "");
    }
    assert_frame(r, 100, "A");
}

static void a_frame_of_too_many_steps_is_refused_and_changes_nothing(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_lag = FLT_MAX});
    add_rated(r, "paced", 4);
    const fr_pipeline_id id = add_catch_up(r, "A", 16);
    assert_ok(fr_pipeline_set_name(r, id, "Physics"));
    const float too_long[] = {0x1.1p20f, 1e20f, FLT_MAX};
    for (size_t i = 0; i < COUNT_OF(too_long); i++) {
        assert_fails(fr_registry_update(r, too_long[i]), FR_ERROR_LIMIT, "Physics");
    }
    assert_frame(r, 0.125f, "A A");
    assert_ok(fr_pipeline_set_enabled(r, id, false));
    assert_frame(r, FLT_MAX, "paced");
}

static void so_is_a_backlog_that_a_new_rate_makes_too_many_steps(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_lag = FLT_MAX});
    const fr_pipeline_id id = add_catch_up(r, "A", 1e-30f);
    assert_frame(r, 1e20f, "");
    assert_ok(fr_pipeline_set_rate(r, id, 16));
    assert_fails(fr_registry_update(r, 0), FR_ERROR_LIMIT, "disable");
    assert_ok(fr_pipeline_set_enabled(r, id, false));
    assert_ok(fr_pipeline_set_enabled(r, id, true));
    assert_frame(r, 0.125f, "A A");
}

static void catch_up_steps_come_between_input_and_rendering(fr_registry *r) {
    add_rated(r, "input", 0);
    add_catch_up(r, "physics", 16);
    add_rated(r, "render", 0);
    add_catch_up(r, "ai", 8);
    add_rated(r, "hud", 0);
    assert_frame(r, 0.25f, "input physics physics ai physics physics ai render hud");
    assert_frame(r, 0.01f, "input render hud");
}

static void post_ping(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(FR_POST(registry, Ping, {0}));
}

/* The posted pings show where the sync points are. */
static void the_parts_are_rounds_only_while_a_catch_up_pipeline_is_enabled(fr_registry *r) {
    listen_to_ping(r, note_ping, "sync");
    add_system(r, (probe){"input", .on_update = post_ping});
    const fr_pipeline_id physics =
        add_probe_pipeline(r, 8, true, (probe){"physics", .on_update = post_ping});
    add_rated(r, "render", 0);
    assert_frame(r, 0.25f, "input sync0 physics sync0 physics sync0 render");
    assert_frame(r, 0, "input sync0 render");
    assert_ok(fr_pipeline_set_enabled(r, physics, false));
    assert_frame(r, 0.25f, "input render sync0");
}

static void steps_run_oldest_first_and_share_a_round_when_they_coincide(fr_registry *r) {
    listen_to_ping(r, note_ping, "sync");
    add_probe_pipeline(r, 10, true, (probe){"ai", .on_update = post_ping});
    add_catch_up(r, "physics", 30);
    assert_frame(r, 0.24f,
                 "physics physics ai physics sync0 physics physics ai physics sync0 "
                 "physics");
}

static void the_interleaving_is_the_same_at_any_frame_rate(fr_registry *r) {
    const int frame_rates[] = {5, 7, 24, 30, 60, 61, 144, 1000};
    const char *const tenth = "p p p p p p a ";
    for (size_t i = 0; i < COUNT_OF(frame_rates); i++) {
        r = suite_reopen((fr_registry_desc){0});
        add_catch_up(r, "p", 60);
        add_catch_up(r, "a", 10);
        for (int frame = 0; frame < 11 * frame_rates[i]; frame++) {
            assert_ok(fr_registry_update(r, 1.0f / (float)frame_rates[i]));
        }
        const char *steps = journal_take();
        for (size_t done = 0; done < 100; done++) {
            assert_memory_equal(steps + done * strlen(tenth), tenth, strlen(tenth));
        }
    }
}

static void a_large_max_lag_needs_no_pipeline(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_lag = 20});
    assert_ok(fr_registry_update(r, 1));
}

static void a_slow_pipeline_does_not_tie_a_fast_one_to_the_frame_rate(fr_registry *r) {
    for (int frame_rate = 50; frame_rate <= 75; frame_rate += 25) {
        r = suite_reopen((fr_registry_desc){0});
        add_catch_up(r, "daily", 1.0f / 86400);
        add_catch_up(r, "A", 60);
        size_t steps = 0;
        for (int frame = 0; frame < frame_rate; frame++) {
            steps += (strlen(run_frame(r, 1.0f / (float)frame_rate)) + 1) / 2;
        }
        assert_int_equal(steps, 60);
    }
}

static void nor_does_it_move_one_off_its_frames(fr_registry *r) {
    add_catch_up(r, "slow", 1.0f / 15);
    add_catch_up(r, "A", 37.5f);
    for (int frame = 1; frame <= 5000; frame++) {
        assert_int_equal(strchr(run_frame(r, 1.0f / 75), 'A') != NULL, frame % 2 == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_rate_of_zero_or_less_runs_every_frame_with_the_frames_dt),
        TEST(a_ready_pipeline_runs_once_and_is_given_its_interval),
        TEST(the_backlog_is_at_most_max_lag),
        TEST(a_large_max_lag_needs_no_pipeline),
        TEST(a_slow_pipeline_does_not_tie_a_fast_one_to_the_frame_rate),
        TEST(nor_does_it_move_one_off_its_frames),
        TEST(a_slow_pipeline_keeps_a_remainder_above_max_lag),
        TEST(rounding_never_skips_or_adds_a_run),
        TEST(rounding_errors_do_not_pile_up),
        TEST(disabling_clears_the_accumulator_and_stops_time),
        TEST(changing_the_rate_keeps_the_accumulator),
        TEST(a_single_step_runs_even_if_disabled_and_changes_no_accumulator),
        TEST(catch_up_runs_every_step_that_is_due),
        TEST(catch_up_is_credited_at_most_max_lag_a_frame),
        TEST(a_frame_of_too_many_steps_is_refused_and_changes_nothing),
        TEST(so_is_a_backlog_that_a_new_rate_makes_too_many_steps),
        TEST(catch_up_steps_come_between_input_and_rendering),
        TEST(the_parts_are_rounds_only_while_a_catch_up_pipeline_is_enabled),
        TEST(steps_run_oldest_first_and_share_a_round_when_they_coincide),
        TEST(the_interleaving_is_the_same_at_any_frame_rate),
    };
    return RUN_SUITE(tests);
}
