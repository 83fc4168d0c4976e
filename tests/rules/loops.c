/* The loop form of an iteration, and what happens to one that is left open. */
#include "behaviour.h"

static fr_registry *six_in_three_chunks(void) {
    fr_registry *registry = suite_reopen((fr_registry_desc){.chunk_capacity = 2});
    spawn_numbered(registry, 6);
    return registry;
}

static fr_query *forgotten_query(fr_registry *registry) {
    return fr_query_get(registry, &(fr_query_desc){"forgotten", {FR_READ(Health)}, 0});
}

/* Outside a frame, a change is immediate exactly when no iteration is open. */
static bool is_iterating(fr_registry *registry) {
    return !FR_HAS(registry, FR_CREATE(registry, FR_ZERO(Frozen)), Frozen);
}

static void a_loop_gives_the_views_of_an_iteration(fr_registry *r) {
    r = six_in_three_chunks();
    for (fr_view view = fr_query_begin(health_query(r)); fr_query_next(&view);) {
        note("@%d", (int)view.offset);
        note_health(&view, NULL);
    }
    assert_journal("@0 0 1 @2 2 3 @4 4 5");
    assert_false(is_iterating(r));
}

static void a_loop_over_nothing_is_empty(fr_registry *r) {
    fr_view view = fr_query_begin(health_query(r));
    assert_false(fr_query_next(&view));
    assert_false(is_iterating(r));
}

static void a_loop_that_recorded_ends_with_a_sync_point(fr_registry *r) {
    r = six_in_three_chunks();
    for (fr_view view = fr_query_begin(health_query(r)); fr_query_next(&view);) {
        verify_ok(fr_entity_destroy(r, view.entities[0]));
        verify(fr_entity_count(r) == 6);
    }
    assert_int_equal(total_health(r), 1 + 3 + 5);
}

static void spawn_too_many(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(FR_SPAWN(registry, 10, FR_ZERO(Health)));
}

static void a_failure_of_a_loops_sync_point_is_not_lost(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 5});
    assert_ok(run_in(r, PLACE_LOOP, spawn_too_many, NULL));
    assert_fails(fr_registry_execute_tasks(r), FR_ERROR_LIMIT, "max_entities");
}

static void ending_a_loop_early_closes_it_and_ending_again_does_nothing(fr_registry *r) {
    r = six_in_three_chunks();
    fr_view view = fr_query_begin(health_query(r));
    assert_true(fr_query_next(&view));
    assert_ok(fr_entity_destroy(r, view.entities[0]));
    fr_query_end(&view);
    assert_int_equal(fr_entity_count(r), 5);
    assert_false(fr_query_next(&view));
    fr_query_end(&view);
    assert_false(is_iterating(r));
    assert_int_equal(suite_errors(), 0);
}

static void a_finished_inner_loop_leaves_the_outer_one_open(fr_registry *r) {
    r = six_in_three_chunks();
    for (fr_view outer = fr_query_begin(health_query(r)); fr_query_next(&outer);) {
        fr_view inner = fr_query_begin(health_query(r));
        while (fr_query_next(&inner)) {
            note("%d%d", (int)outer.offset, (int)inner.offset);
        }
        fr_query_end(&inner);
        verify(is_iterating(r));
    }
    assert_journal("00 02 04 20 22 24 40 42 44");
    assert_int_equal(suite_errors(), 0);
}

static void two_loops_may_advance_side_by_side(fr_registry *r) {
    r = six_in_three_chunks();
    fr_view left = fr_query_begin(health_query(r));
    fr_view right = fr_query_begin(FR_QUERY(r, FR_READ(Score)));
    while (fr_query_next(&left) && fr_query_next(&right)) {
        verify(left.entities == right.entities && FR_COLUMN(&right, Score) != NULL);
        note_health(&left, NULL);
    }
    fr_query_end(&right);
    assert_journal("0 1 2 3 4 5");
    assert_false(is_iterating(r));
}

static void loops_nest_deeply(fr_registry *r) {
    create_health(r, 1);
    fr_view views[40];
    for (size_t depth = 0; depth < COUNT_OF(views); depth++) {
        views[depth] = fr_query_begin(health_query(r));
        assert_true(fr_query_next(&views[depth]));
    }
    for (size_t depth = COUNT_OF(views); depth-- > 0;) {
        assert_true(is_iterating(r));
        assert_false(fr_query_next(&views[depth]));
    }
    assert_false(is_iterating(r));
}

static void leave_open(fr_registry *registry, void *context) {
    fr_view view = fr_query_begin(context);
    verify(fr_query_next(&view) && view.registry == registry);
}

static void a_loop_left_open_is_closed_when_its_hook_or_callback_returns(fr_registry *r) {
    for (place where = PLACE_SYSTEM_INIT; where <= PLACE_PROPAGATION; where++) {
        if (where == PLACE_LOOP) {
            continue; /* which is no callback */
        }
        r = six_in_three_chunks();
        const fr_query_desc desc = {"forgotten", {FR_WITH(Health)}, 0};
        (void)run_in(r, where, leave_open, fr_query_get(r, &desc));
        assert_true(suite_errors() > 0);
        assert_last_error(FR_ERROR_STATE, "forgotten");
        assert_false(is_iterating(r));
    }
}

static void queue_a_pass(fr_registry *registry, void *context) {
    verify_ok(fr_query_each_async(health_query(registry), ignore_view, FR_BORROW(context)));
}

static void the_frame_goes_on_after_a_hook_left_a_loop_open(fr_registry *r) {
    r = six_in_three_chunks();
    add_system(r, (probe){"A", .on_update = leave_open, .context = forgotten_query(r)});
    add_system(r, (probe){"B", .on_update = queue_a_pass});
    build_quietly(r);
    assert_fails(fr_registry_update(r, 0.1f), FR_ERROR_STATE, "forgotten");
    assert_journal("A B");
}

static void an_update_that_finds_a_loop_open_closes_it_and_the_next_runs(fr_registry *r) {
    r = six_in_three_chunks();
    add_system(r, (probe){.name = "A"});
    build_quietly(r);
    fr_view view = fr_query_begin(forgotten_query(r));
    assert_true(fr_query_next(&view));
    const fr_entity created = create_health(r, 9);
    assert_fails(fr_registry_update(r, 0.1f), FR_ERROR_STATE, "forgotten");
    assert_journal("");
    assert_frame(r, 0.1f, "A");
    assert_int_equal(health_of(r, created), 9);
    assert_false(fr_query_next(&view));
}

static void a_closed_loops_view_does_not_disturb_a_later_loop(fr_registry *r) {
    r = six_in_three_chunks();
    fr_view closed = fr_query_begin(forgotten_query(r));
    assert_true(fr_query_next(&closed));
    assert_result(fr_registry_update(r, 0.1f), FR_ERROR_STATE);
    for (fr_view view = fr_query_begin(health_query(r)); fr_query_next(&view);) {
        fr_query_end(&closed);
        verify(is_iterating(r));
        note_health(&view, NULL);
    }
    assert_journal("0 1 2 3 4 5");
}

static void run_out(fr_registry *registry, void *context) {
    while (fr_query_next(context)) {
        note_health(context, NULL);
        verify_ok(fr_entity_destroy(registry, ((fr_view *)context)->entities[0]));
    }
}

static void run_out_from_view(const fr_view *view, void *context) {
    run_out(view->registry, context);
    verify(fr_entity_count(view->registry) == 6);
}

static void a_loop_that_ends_inside_a_later_iteration_leaves_the_sync_point_to_it(fr_registry *r) {
    r = six_in_three_chunks();
    fr_view view = fr_query_begin(health_query(r));
    assert_ok(fr_query_each(health_query(r), run_out_from_view, &view));
    assert_journal("0 1 2 3 4 5");
    assert_false(is_iterating(r));
    assert_int_equal(total_health(r), 1 + 3 + 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_loop_gives_the_views_of_an_iteration),
        TEST(a_loop_over_nothing_is_empty),
        TEST(a_loop_that_recorded_ends_with_a_sync_point),
        TEST(a_failure_of_a_loops_sync_point_is_not_lost),
        TEST(ending_a_loop_early_closes_it_and_ending_again_does_nothing),
        TEST(a_finished_inner_loop_leaves_the_outer_one_open),
        TEST(two_loops_may_advance_side_by_side),
        TEST(loops_nest_deeply),
        TEST(a_loop_left_open_is_closed_when_its_hook_or_callback_returns),
        TEST(the_frame_goes_on_after_a_hook_left_a_loop_open),
        TEST(an_update_that_finds_a_loop_open_closes_it_and_the_next_runs),
        TEST(a_closed_loops_view_does_not_disturb_a_later_loop),
        TEST(a_loop_that_ends_inside_a_later_iteration_leaves_the_sync_point_to_it),
    };
    return RUN_SUITE(tests);
}
