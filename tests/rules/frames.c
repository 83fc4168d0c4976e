/* Rules, section 1: the steps of a frame, its phases and its failures. */
#include <math.h>

#include "behaviour.h"

static void note_pre(fr_registry *registry, void *self, float dt) {
    (void)registry;
    (void)dt;
    note("pre%s", ((const probe *)self)->name);
}

static void note_post(fr_registry *registry, void *self, float dt) {
    (void)registry;
    (void)dt;
    note("post%s", ((const probe *)self)->name);
}

static fr_system_vtable in_three_phases(const probe *initial) {
    fr_system_vtable vtable = probe_system(initial);
    vtable.pre_update = note_pre;
    vtable.post_update = note_post;
    return vtable;
}

static void add_vtable(fr_registry *registry, fr_system_vtable vtable) {
    assert_ok(
        fr_pipeline_register(registry, &(fr_pipeline_desc){.systems = {&vtable}}, FR_APPEND, NULL));
}

static void each_phase_runs_every_system_of_every_pipeline_in_order(fr_registry *r) {
    const probe probes[] = {{.name = "A"}, {.name = "B"}, {.name = "C"}};
    const fr_system_vtable a = in_three_phases(&probes[0]);
    const fr_system_vtable b = in_three_phases(&probes[1]);
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&a, &b}}, FR_APPEND, NULL));
    add_vtable(r, in_three_phases(&probes[2]));
    assert_frame(r, 0.1f, "+A +B +C preA preB preC A B C postA postB postC");
    assert_frame(r, 0.1f, "preA preB preC A B C postA postB postC");
}

static void count_then_create(fr_registry *registry, void *self, float dt) {
    (void)self;
    (void)dt;
    note("%d", (int)fr_query_count(health_query(registry)));
    create_health(registry, 1);
}

static void a_sync_point_ends_each_phase(fr_registry *r) {
    fr_system_vtable vtable = {"A", .pre_update = count_then_create, .update = count_then_create,
                               .post_update = count_then_create};
    add_vtable(r, vtable);
    vtable.name = "B";
    add_vtable(r, vtable);
    assert_frame(r, 0.1f, "0 0 2 2 4 4");
    assert_int_equal(fr_query_count(health_query(r)), 6);
}

static void subscribe_late_listener(fr_registry *registry, const void *event, void *context) {
    (void)context;
    if (((const Ping *)event)->value == 1) {
        listen_to_ping(registry, note_ping, "late");
    }
}

static void send_ping(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(FR_SEND(registry, Ping, {2}));
}

static void a_frame_starts_with_leftovers_then_builds_then_flushes(fr_registry *r) {
    listen_to_ping(r, note_ping, "left");
    listen_to_ping(r, subscribe_late_listener, NULL);
    add_system(r, (probe){"A", .on_init = send_ping, .on_update = send_ping});
    assert_ok(FR_POST(r, Ping, {1}));
    assert_frame(r, 0.1f, "left1 +A left2 A left2 late2");
}

static void a_frame_without_pipelines_still_syncs(fr_registry *r) {
    listen_to_ping(r, note_ping, NULL);
    assert_ok(FR_POST(r, Ping, {1}));
    assert_frame(r, 0.1f, "1");
}

static void send_first_ping(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(FR_SEND(registry, Ping, {probe_named(registry, "A")->updates}));
}

static void the_bus_is_flushed_before_each_round(fr_registry *r) {
    listen_to_ping(r, subscribe_late_listener, NULL);
    add_probe_pipeline(r, 10, true, (probe){"A", .on_update = send_first_ping});
    assert_frame(r, 0.2f, "+A A A late2");
}

static void running_one_pipeline_is_the_first_step_and_one_round(fr_registry *r) {
    listen_to_ping(r, note_ping, "left");
    add_system(r, (probe){.name = "A"});
    const fr_pipeline_id slow = add_probe_pipeline(r, 1, true, (probe){.name = "B"});
    assert_ok(FR_POST(r, Ping, {1}));
    assert_ok(fr_pipeline_run(r, slow, 7));
    assert_journal("left1 +A +B B");
    assert_true(probe_named(r, "B")->dt == 7);
}

static void a_negative_or_non_finite_dt_is_refused(fr_registry *r) {
    const fr_pipeline_id pipeline = add_system(r, (probe){.name = "A"});
    const float refused[] = {-1, -1e-30f, NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_fails(fr_registry_update(r, refused[i]), FR_ERROR_ARGUMENT, "dt");
        assert_fails(fr_pipeline_run(r, pipeline, refused[i]), FR_ERROR_ARGUMENT, "dt");
    }
    assert_journal("");
}

static void a_dt_of_zero_is_a_frame(fr_registry *r) {
    add_system(r, (probe){.name = "A"});
    add_probe_pipeline(r, 60, false, (probe){.name = "B"});
    assert_frame(r, 0, "+A +B A");
    assert_frame(r, -0.0f, "A");
}

static void queue_failing_pass(fr_registry *registry, void *context) {
    const fr_query_desc desc = {context, {FR_READ(Health)}, 0};
    verify_ok(fr_query_each_async(fr_query_get(registry, &desc), touch_position, FR_NO_CONTEXT));
}

static void a_failing_pass_does_not_stop_the_frame_and_the_first_is_returned(fr_registry *r) {
    spawn_numbered(r, 1000);
    add_vtable(r,
               in_three_phases(&(probe){"A", .on_update = queue_failing_pass, .context = "one"}));
    const fr_pipeline_id b =
        add_system(r, (probe){"B", .on_update = queue_failing_pass, .context = "another"});
    build_quietly(r);
    probe_named(r, "A")->context = "earliest";
    assert_fails(fr_registry_update(r, 0.1f), FR_ERROR_ACCESS, "earliest");
    assert_journal("preA A B postA");
    assert_fails(fr_pipeline_run(r, b, 0.1f), FR_ERROR_ACCESS, "another");
    assert_ok(fr_registry_execute_tasks(r));
}

static void spawn_too_many(fr_registry *registry, void *self, float dt) {
    (void)self;
    (void)dt;
    verify_ok(FR_SPAWN(registry, 10, FR_ZERO(Health)));
}

static void a_failing_sync_point_does_not_stop_the_frame(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 10});
    create_health(r, 1);
    const probe initial = {"A", .on_update = queue_failing_pass, .context = "later"};
    fr_system_vtable vtable = in_three_phases(&initial);
    vtable.pre_update = spawn_too_many;
    add_vtable(r, vtable);
    assert_fails(fr_registry_update(r, 0.1f), FR_ERROR_LIMIT, "max_entities");
    assert_journal("+A A postA");
}

static void a_leftover_failure_is_returned_by_a_frame_that_still_runs(fr_registry *r) {
    create_health(r, 1);
    add_system(r, (probe){.name = "A"});
    build_quietly(r);
    queue_failing_pass(r, "leftover");
    assert_fails(fr_registry_update(r, 0.1f), FR_ERROR_ACCESS, "leftover");
    assert_journal("A");
    assert_frame(r, 0.1f, "A");
}

static void destroy_the_dead(fr_registry *registry, void *context) {
    verify_result(fr_entity_destroy(registry, *(fr_entity *)context), FR_ERROR_STALE);
}

static void a_call_that_fails_in_a_hook_is_the_hooks_to_handle(fr_registry *r) {
    fr_entity dead = dead_entity(r);
    assert_ok(run_in(r, PLACE_HOOK, destroy_the_dead, &dead));
    assert_int_equal(suite_errors(), 1);
    assert_ok(run_in(r, PLACE_ITERATION, destroy_the_dead, &dead));
    assert_result(run_in(r, PLACE_PASS, destroy_the_dead, &dead), FR_ERROR_STALE);
}

static void update_and_destroy(fr_registry *registry, void *context) {
    verify_result(fr_registry_update(registry, 0.1f), FR_ERROR_STATE);
    verify_result(fr_pipeline_run(registry, *(fr_pipeline_id *)context, 0.1f), FR_ERROR_STATE);
    fr_registry_destroy(registry);
    verify_last_error(FR_ERROR_STATE, "fr_registry_destroy");
}

static void a_registry_is_not_updated_or_destroyed_from_its_own_callbacks(fr_registry *r) {
    fr_pipeline_id pipeline = add_system(r, (probe){.name = "A"});
    build_quietly(r);
    for (place where = PLACE_OUTSIDE + 1; where < PLACE_COUNT; where++) {
        if (where != PLACE_LOOP) { /* which is no callback */
            (void)run_in(r, where, update_and_destroy, &pipeline);
        }
    }
    assert_frame(r, 0.1f, "A");
}

static void verify_dt(const fr_view *view, void *context) {
    verify(view->dt == *(const float *)context);
}

static void iterate_with_own_dt(fr_registry *registry, void *context) {
    float dt = context != NULL ? probe_named(registry, context)->dt : 0;
    verify_ok(fr_query_each(health_query(registry), verify_dt, &dt));
    verify_ok(fr_query_each_async(health_query(registry), verify_dt, FR_COPY(dt)));
    for (fr_view view = fr_query_begin(health_query(registry)); fr_query_next(&view);) {
        verify_dt(&view, &dt);
    }
}

static void views_carry_the_calling_systems_dt(fr_registry *r) {
    spawn_numbered(r, 300);
    add_system(r, (probe){"A", .on_update = iterate_with_own_dt, .context = "A"});
    add_probe_pipeline(r, 8, false, (probe){"B", .on_update = iterate_with_own_dt, .context = "B"});
    assert_frame(r, 0.2f, "+A +B A B");
    iterate_with_own_dt(r, NULL);
    assert_ok(fr_registry_wait(r));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_phase_runs_every_system_of_every_pipeline_in_order),
        TEST(a_sync_point_ends_each_phase),
        TEST(a_frame_starts_with_leftovers_then_builds_then_flushes),
        TEST(a_frame_without_pipelines_still_syncs),
        TEST(the_bus_is_flushed_before_each_round),
        TEST(running_one_pipeline_is_the_first_step_and_one_round),
        TEST(a_negative_or_non_finite_dt_is_refused),
        TEST(a_dt_of_zero_is_a_frame),
        TEST(a_failing_pass_does_not_stop_the_frame_and_the_first_is_returned),
        TEST(a_failing_sync_point_does_not_stop_the_frame),
        TEST(a_leftover_failure_is_returned_by_a_frame_that_still_runs),
        TEST(a_call_that_fails_in_a_hook_is_the_hooks_to_handle),
        TEST(a_registry_is_not_updated_or_destroyed_from_its_own_callbacks),
        TEST(views_carry_the_calling_systems_dt),
    };
    return RUN_SUITE(tests);
}
