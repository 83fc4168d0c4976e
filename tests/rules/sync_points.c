/* Rules, section 3: when sync points run, and what they do in which order. */
#include "behaviour.h"

static void tag_rows(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t row = 0; row < view->count; row++) {
        verify_ok(FR_ADD_TAG(view->registry, view->entities[row], Enemy));
    }
}

static size_t enemy_count(fr_registry *registry) {
    return fr_query_count(FR_QUERY(registry, FR_WITH(Enemy)));
}

static void queue(fr_registry *registry, fr_view_fn fn) {
    verify_ok(fr_query_each_async(health_query(registry), fn, FR_NO_CONTEXT));
}

static void a_wait_finishes_passes_and_leaves_their_changes_recorded(fr_registry *r) {
    spawn_numbered(r, 500);
    queue(r, tag_rows);
    assert_ok(fr_registry_wait(r));
    assert_int_equal(enemy_count(r), 0);
    assert_ok(fr_registry_execute_tasks(r));
    assert_int_equal(enemy_count(r), 500);
}

static void an_immediate_change_runs_a_sync_point_first_if_work_is_waiting(fr_registry *r) {
    spawn_numbered(r, 500);
    const fr_entity first = with_health(r, 0);
    queue(r, tag_rows);
    assert_ok(FR_REMOVE(r, first, Enemy));
    assert_int_equal(enemy_count(r), 499);
    queue(r, tag_rows);
    assert_ok(fr_registry_wait(r));
    create_health(r, 0);
    assert_int_equal(enemy_count(r), 500);
}

static void an_immediate_change_runs_no_sync_point_for_posts_alone(fr_registry *r) {
    listen_to_ping(r, note_ping, NULL);
    assert_ok(FR_POST(r, Ping, {1}));
    create_health(r, 1);
    assert_journal("");
    queue(r, ignore_view);
    create_health(r, 2);
    assert_journal("1");
}

static void destroy_rows(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t row = 0; row < view->count; row++) {
        verify_ok(fr_entity_destroy(view->registry, view->entities[row]));
    }
}

static void an_immediate_change_is_stale_if_its_sync_point_destroyed_the_entity(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    queue(r, destroy_rows);
    assert_result(FR_ADD(r, entity, Score, {1}), FR_ERROR_STALE);
}

static fr_result update(fr_registry *registry) {
    return fr_registry_update(registry, 0.1f);
}

static void a_failure_of_that_sync_point_waits_for_the_next_wait_sync_or_update(fr_registry *r) {
    fr_result (*const collectors[])(fr_registry *) = {fr_registry_wait, fr_registry_execute_tasks,
                                                      update};
    const fr_entity entity = create_health(r, 0);
    for (int i = 0; i < (int)COUNT_OF(collectors); i++) {
        queue(r, touch_position);
        assert_ok(FR_ADD(r, entity, Score, {i}));
        assert_int_equal(score_of(r, entity), i);
        assert_result(fr_registry_update(r, -1), FR_ERROR_ARGUMENT);
        assert_fails(collectors[i](r), FR_ERROR_ACCESS, "Position");
        assert_ok(collectors[i](r));
    }
}

static void tag_in_a_nested_iteration(const fr_view *view, void *context) {
    verify_ok(fr_query_each(health_query(view->registry), tag_rows, context));
    verify(enemy_count(view->registry) == 0);
}

static void the_outermost_iteration_that_recorded_ends_with_a_sync_point(fr_registry *r) {
    spawn_numbered(r, 3);
    listen_to_ping(r, note_ping, NULL);
    assert_ok(FR_POST(r, Ping, {1}));
    assert_ok(fr_query_each(health_query(r), ignore_view, NULL));
    assert_ok(fr_parallel_for(r, 10, 1, ignore_range, NULL));
    assert_journal("");
    assert_ok(fr_query_each(health_query(r), tag_in_a_nested_iteration, NULL));
    assert_int_equal(enemy_count(r), 3);
    assert_journal("1");
}

static void an_iteration_that_recorded_nothing_leaves_a_passes_changes_recorded(fr_registry *r) {
    spawn_numbered(r, 3);
    queue(r, tag_rows);
    assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Health)), increment_health, NULL));
    assert_int_equal(enemy_count(r), 0);
}

static void spawn_eight(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(FR_SPAWN(registry, 8, FR_ZERO(Enemy)));
}

static void spawn_eight_per_index(size_t begin, size_t end, uint32_t thread, void *context) {
    ignore_range(begin, end, thread, NULL);
    spawn_eight(context, NULL);
}

static void create_in_vain(size_t begin, size_t end, uint32_t thread, void *context) {
    ignore_range(begin, end, thread, NULL);
    verify(FR_CREATE(context, FR_ZERO(Enemy)) == FR_NO_ENTITY);
}

static void a_refused_change_brings_on_no_sync_point(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 1});
    create_health(r, 1);
    listen_to_ping(r, note_ping, NULL);
    assert_ok(FR_POST(r, Ping, {1}));
    assert_result(fr_parallel_for(r, 4, 1, create_in_vain, r), FR_ERROR_LIMIT);
    assert_ok(fr_parallel_for(r, 4, 1, ignore_range, NULL));
    assert_journal("");
    assert_frame(r, 0, "1");
}

static void an_iteration_or_parallel_for_returns_its_sync_points_result(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 10});
    assert_ok(fr_parallel_for(r, 1, 1, spawn_eight_per_index, r));
    assert_int_equal(enemy_count(r), 8);
    assert_result(run_in(r, PLACE_ITERATION, spawn_eight, NULL), FR_ERROR_LIMIT);
    assert_result(run_in(r, PLACE_ARCHETYPE_ITERATION, spawn_eight, NULL), FR_ERROR_LIMIT);
    assert_result(run_in(r, PLACE_PARALLEL_FOR, spawn_eight, NULL), FR_ERROR_LIMIT);
    assert_ok(fr_registry_execute_tasks(r));
}

static void iterate_then_sync(fr_registry *registry, void *context) {
    verify_ok(fr_query_each(health_query(registry), tag_rows, context));
    verify_ok(fr_parallel_for(registry, 1, 1, spawn_eight_per_index, registry));
    verify(enemy_count(registry) == 0);
    verify_ok(fr_registry_execute_tasks(registry));
    verify(enemy_count(registry) == 11);
    spawn_eight(registry, context);
    verify(enemy_count(registry) == 11);
}

static void in_a_frame_only_an_explicit_sync_point_comes_early(fr_registry *r) {
    spawn_numbered(r, 3);
    assert_ok(run_in(r, PLACE_HOOK, iterate_then_sync, NULL));
    assert_int_equal(enemy_count(r), 19);
}

static void read_the_destroyed(fr_registry *registry, const void *event, void *context) {
    const fr_entity entity = *(fr_entity *)context;
    const int value = ((const Ping *)event)->value;
    note("%d/%d", health_of(registry, entity), score_of(registry, entity));
    if (value < 3) {
        verify_ok(FR_POST(registry, Ping, {value + 1}));
        verify_ok(FR_ADD(registry, entity, Score, {value + 1}));
    }
}

static void destroy_post_and_add(fr_registry *registry, void *context) {
    verify_ok(fr_entity_destroy(registry, *(fr_entity *)context));
    verify_ok(FR_POST(registry, Ping, {1}));
    verify_ok(FR_ADD(registry, *(fr_entity *)context, Score, {1}));
}

static void a_sync_point_applies_then_delivers_repeatedly_and_destroys_last(fr_registry *r) {
    fr_entity entity = create_health(r, 7);
    listen_to_ping(r, read_the_destroyed, &entity);
    assert_ok(run_in(r, PLACE_HOOK, destroy_post_and_add, &entity));
    assert_journal("7/1 7/2 7/3");
    assert_false(fr_entity_alive(r, entity));
}

static void queue_on_ping(fr_registry *registry, const void *event, void *context) {
    (void)event;
    (void)context;
    queue(registry, tag_rows);
}

static void a_sync_point_finishes_the_passes_that_its_listeners_queue(fr_registry *r) {
    spawn_numbered(r, 500);
    listen_to_ping(r, queue_on_ping, NULL);
    assert_ok(FR_POST(r, Ping, {1}));
    assert_ok(fr_registry_execute_tasks(r));
    assert_int_equal(enemy_count(r), 500);
}

/* Each delivery creates an entity, and posts again until the count runs out. */
static void count_down(fr_registry *registry, const void *event, void *context) {
    const int remaining = ((const Ping *)event)->value;
    create_health(registry, 1);
    if (context != NULL && fr_entity_alive(registry, *(fr_entity *)context)) {
        verify_ok(fr_entity_destroy(registry, *(fr_entity *)context));
    }
    if (remaining > 1) {
        verify_ok(FR_POST(registry, Ping, {remaining - 1}));
    }
}

static void a_cycle_delivers_any_number_of_events(fr_registry *r) {
    listen_to_ping(r, count_down, NULL);
    for (int i = 0; i < 200; i++) {
        assert_ok(FR_POST(r, Ping, {63}));
    }
    assert_ok(fr_registry_execute_tasks(r));
    assert_int_equal(total_health(r), 200 * 63);
}

static void after_64_cycles_the_rest_waits_for_the_next_sync_point(fr_registry *r) {
    fr_entity doomed = FR_CREATE(r, FR_ZERO(Enemy));
    listen_to_ping(r, count_down, &doomed);
    assert_ok(FR_POST(r, Ping, {70}));
    assert_fails(fr_registry_execute_tasks(r), FR_ERROR_LIMIT, "64");
    assert_int_equal(total_health(r), 64);
    assert_false(fr_entity_alive(r, doomed));
    assert_ok(fr_registry_execute_tasks(r));
    assert_int_equal(total_health(r), 70);
}

static void post_again(fr_registry *registry, const void *event, void *context) {
    (void)context;
    const int remaining = ((const Ping *)event)->value;
    if (remaining > 1) {
        verify_ok(FR_POST(registry, Ping, {remaining - 1}));
    }
}

static void exactly_64_cycles_are_allowed(fr_registry *r) {
    listen_to_ping(r, post_again, NULL);
    assert_ok(FR_POST(r, Ping, {64}));
    assert_ok(fr_registry_execute_tasks(r));
    assert_ok(FR_POST(r, Ping, {65}));
    assert_result(fr_registry_execute_tasks(r), FR_ERROR_LIMIT);
}

static void posts_left_at_the_limit_precede_later_ones(fr_registry *r) {
    listen_to_ping(r, post_again, NULL);
    assert_ok(FR_POST(r, Ping, {65}));
    assert_result(fr_registry_execute_tasks(r), FR_ERROR_LIMIT);
    listen_to_ping(r, note_ping, NULL);
    assert_ok(FR_POST(r, Ping, {0}));
    assert_frame(r, 0, "1 0");
}

static void spawn_another(const fr_view *view, void *context) {
    const fr_value health = FR_VALUE(Health, {1});
    if (--*(int *)context > 0) {
        const fr_spawn_desc desc = {1, &health, 1, spawn_another, FR_BORROW(context)};
        verify_ok(fr_entity_spawn(view->registry, &desc));
    }
}

static void changes_that_never_run_dry_hit_the_limit_too(fr_registry *r) {
    create_health(r, 0);
    int remaining = 101;
    assert_result(fr_query_each(health_query(r), spawn_another, &remaining), FR_ERROR_LIMIT);
    assert_int_equal(total_health(r), 65);
    assert_ok(fr_registry_execute_tasks(r));
    assert_int_equal(total_health(r), 100);
}

static void queue_a_failing_pass(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(fr_query_each_async(health_query(registry), touch_position, FR_NO_CONTEXT));
}

static void note_a_wait(fr_registry *registry, void *context) {
    (void)context;
    note("%s", fr_result_name(fr_registry_wait(registry)));
}

static void the_failure_of_an_inits_pass_is_the_updates_and_not_a_hooks(fr_registry *r) {
    create_health(r, 1);
    add_system(r, (probe){"A", .on_init = queue_a_failing_pass, .on_update = note_a_wait});
    assert_fails(fr_registry_update(r, 0), FR_ERROR_ACCESS, "Position");
    assert_journal("+A A FR_OK");
}

static void *post_two(void *context) {
    verify_ok(FR_POST(context, Ping, {2}));
    return NULL;
}

static void have_another_thread_post(fr_registry *registry, const void *event, void *context) {
    (void)context;
    if (((const Ping *)event)->value == 1) {
        run_on_a_thread(post_two, registry);
        verify_ok(FR_POST(registry, Ping, {3}));
    }
}

static void other_threads_posts_are_taken_once_at_the_start(fr_registry *r) {
    listen_to_ping(r, note_ping, NULL);
    listen_to_ping(r, have_another_thread_post, NULL);
    assert_ok(FR_POST(r, Ping, {1}));
    assert_ok(fr_registry_execute_tasks(r));
    assert_journal("1 3");
    assert_ok(fr_registry_execute_tasks(r));
    assert_journal("2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_wait_finishes_passes_and_leaves_their_changes_recorded),
        TEST(an_immediate_change_runs_a_sync_point_first_if_work_is_waiting),
        TEST(an_immediate_change_runs_no_sync_point_for_posts_alone),
        TEST(an_immediate_change_is_stale_if_its_sync_point_destroyed_the_entity),
        TEST(a_failure_of_that_sync_point_waits_for_the_next_wait_sync_or_update),
        TEST(the_outermost_iteration_that_recorded_ends_with_a_sync_point),
        TEST(an_iteration_that_recorded_nothing_leaves_a_passes_changes_recorded),
        TEST(a_refused_change_brings_on_no_sync_point),
        TEST(an_iteration_or_parallel_for_returns_its_sync_points_result),
        TEST(in_a_frame_only_an_explicit_sync_point_comes_early),
        TEST(a_sync_point_applies_then_delivers_repeatedly_and_destroys_last),
        TEST(a_sync_point_finishes_the_passes_that_its_listeners_queue),
        TEST(a_cycle_delivers_any_number_of_events),
        TEST(after_64_cycles_the_rest_waits_for_the_next_sync_point),
        TEST(exactly_64_cycles_are_allowed),
        TEST(posts_left_at_the_limit_precede_later_ones),
        TEST(changes_that_never_run_dry_hit_the_limit_too),
        TEST(the_failure_of_an_inits_pass_is_the_updates_and_not_a_hooks),
        TEST(other_threads_posts_are_taken_once_at_the_start),
    };
    return RUN_SUITE(tests);
}
