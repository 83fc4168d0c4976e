/* Change detection: which rows CHANGED and ADDED terms pass, and to which reader. */
#include "behaviour.h"

static fr_query *changed(fr_registry *registry) {
    return FR_QUERY(registry, FR_CHANGED(Health));
}

static fr_query *added(fr_registry *registry) {
    return FR_QUERY(registry, FR_ADDED(Health));
}

/* Entities 0 to count - 1, which both queries have seen. */
static void start_with(fr_registry *registry, size_t count, fr_entity *entities) {
    spawn_numbered(registry, count);
    fr_query_entities(health_query(registry), entities, count);
    verify_ok(fr_query_each(changed(registry), ignore_view, NULL));
    verify_ok(fr_query_each(added(registry), ignore_view, NULL));
}

static void touch(fr_registry *registry, fr_entity entity) {
    verify(FR_GET_MUT(registry, entity, Health) != NULL);
}

static void a_first_run_passes_every_row_and_the_next_none(fr_registry *r) {
    spawn_numbered(r, 3);
    assert_healths(changed(r), "0 1 2");
    assert_healths(changed(r), "");
    assert_healths(added(r), "0 1 2");
    assert_healths(added(r), "");
}

static void adds_replacements_and_writes_count_exactly_to_the_entity(fr_registry *r) {
    fr_entity e[6];
    start_with(r, 6, e);
    touch(r, e[1]);
    touch(r, e[1]);
    assert_ok(FR_ADD(r, e[4], Health, {4}));
    assert_ok(FR_SPAWN(r, 1, FR_VALUE(Health, {6}), FR_ZERO(Score)));
    FR_CREATE(r, FR_VALUE(Health, {7}), FR_ZERO(Score));
    assert_ok(FR_ADD(r, FR_CREATE(r, FR_ZERO(Score)), Health, {8}));
    assert_healths(changed(r), "1 4 6 7 8");
    assert_healths(added(r), "6 7 8");
}

static void reads_other_types_and_moves_are_not_changes(fr_registry *r) {
    fr_entity e[6];
    start_with(r, 6, e);
    assert_int_equal(health_of(r, e[0]) + total_health(r), 15);
    assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Health)), note_health, NULL));
    journal_clear();
    FR_GET_MUT(r, e[1], Score)->value = 1;
    assert_ok(FR_ADD_TAG(r, e[2], Enemy));
    assert_ok(FR_REMOVE(r, e[3], Score));
    assert_ok(fr_entity_destroy(r, e[0]));
    assert_healths(changed(r), "");
    assert_healths(added(r), "");
}

static void an_unseen_change_follows_its_entity_through_moves(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 2});
    fr_entity e[6];
    start_with(r, 6, e);
    touch(r, e[5]);
    touch(r, e[2]);
    touch(r, e[1]);
    assert_ok(fr_entity_destroy(r, e[0]));
    assert_ok(FR_ADD_TAG(r, e[2], Enemy));
    assert_ok(fr_entity_destroy(r, e[1]));
    assert_ok(fr_registry_trim(r));
    assert_healths(changed(r), "2 5");
}

static void remove_and_add_again(fr_registry *registry, void *context) {
    verify_ok(FR_REMOVE(registry, *(fr_entity *)context, Health));
    verify_ok(FR_ADD(registry, *(fr_entity *)context, Health, {9}));
}

static void removing_and_adding_again_is_an_add(fr_registry *r) {
    fr_entity e[2];
    start_with(r, 2, e);
    remove_and_add_again(r, &e[0]);
    assert_healths(added(r), "9");
    assert_ok(run_in(r, PLACE_HOOK, remove_and_add_again, &e[0]));
    assert_healths(added(r), "9");
}

static void write_the_second_view(const fr_view *view, void *context) {
    if (view->offset == 2) {
        increment_health(view, context);
    }
}

static void a_mutable_column_marks_its_views_rows_alone(fr_registry *r) {
    fr_entity e[6];
    start_with(r, 6, e);
    fr_query *writer = fr_query_get(r, &(fr_query_desc){NULL, {FR_WRITE(Health)}, 2});
    assert_ok(fr_query_each_async(writer, write_the_second_view, FR_NO_CONTEXT));
    assert_healths(changed(r), "3 4");
    assert_ok(fr_query_each(writer, increment_health, NULL));
    assert_healths(changed(r), "1 2 4 5 5 6");
    assert_healths(added(r), "");
}

static void verify_offset_is_health(const fr_view *view, void *context) {
    for (uint32_t row = 0; row < view->count; row++) {
        verify(FR_COLUMN(view, Health)[row].value == (int)(view->offset + row));
        verify(health_of(view->registry, view->entities[row]) == (int)(view->offset + row));
    }
    count_rows(view, context);
}

static void a_views_offset_counts_the_skipped_rows_too(fr_registry *r) {
    static fr_entity e[20000];
    start_with(r, COUNT_OF(e), e);
    fr_query *query = FR_QUERY(r, FR_CHANGED(Health), FR_LOOKUP(Health));
    assert_ok(fr_query_each(query, ignore_view, NULL));
    for (int async = 0; async <= 1; async++) {
        for (size_t i = 0; i < COUNT_OF(e); i += 100) {
            touch(r, e[i + 63]);
            touch(r, e[i + 64]);
        }
        atomic_size_t rows = 0;
        assert_ok(async ? fr_query_each_async(query, verify_offset_is_health, FR_BORROW(&rows))
                        : fr_query_each(query, verify_offset_is_health, &rows));
        assert_ok(fr_registry_wait(r));
        assert_int_equal(atomic_load(&rows), 400);
    }
}

static void several_change_terms_pass_the_rows_for_which_any_holds(fr_registry *r) {
    fr_entity e[4];
    start_with(r, 4, e);
    fr_query *query = FR_QUERY(r, FR_CHANGED(Health), FR_CHANGED(Score));
    assert_healths(query, "0 1 2 3");
    touch(r, e[0]);
    touch(r, e[3]);
    FR_GET_MUT(r, e[2], Score)->value = 1;
    FR_GET_MUT(r, e[3], Score)->value = 1;
    create_health(r, 9);
    assert_healths(query, "0 2 3");
    assert_null(FR_QUERY(r, FR_CHANGED(Health), FR_ADDED(Health)));
    assert_last_error(FR_ERROR_ARGUMENT, "Health");
}

static void a_tag_can_be_watched_for_adds(fr_registry *r) {
    fr_entity e[3];
    start_with(r, 3, e);
    fr_query *query = FR_QUERY(r, FR_READ(Health), FR_ADDED(Enemy));
    assert_ok(FR_ADD_TAG(r, e[0], Enemy));
    assert_healths(query, "0");
    assert_ok(FR_ADD_TAG(r, e[0], Enemy));
    assert_ok(FR_ADD_TAG(r, e[2], Enemy));
    assert_healths(query, "2");
}

static void a_reader_does_not_see_what_it_wrote_through_its_own_columns(fr_registry *r) {
    fr_entity e[3];
    start_with(r, 3, e);
    fr_query *query = FR_QUERY(r, FR_WRITE(Health), FR_CHANGED(Health));
    assert_ok(fr_query_each(query, increment_health, NULL));
    assert_ok(fr_query_each(query, increment_health, NULL));
    assert_healths(changed(r), "1 2 3");
    touch(r, e[1]);
    assert_ok(fr_query_each_async(query, increment_health, FR_NO_CONTEXT));
    assert_ok(fr_query_each_async(query, increment_health, FR_NO_CONTEXT));
    assert_healths(changed(r), "3");
    assert_healths(health_query(r), "1 3 3");
}

static void touch_target(const fr_view *view, void *context) {
    touch(view->registry, *(fr_entity *)context);
}

static void a_write_by_get_during_the_readers_run_is_seen_exactly_once(fr_registry *r) {
    fr_entity e[3];
    start_with(r, 3, e);
    touch(r, e[2]);
    assert_ok(fr_query_each(changed(r), touch_target, &e[0]));
    assert_healths(changed(r), "0");
    assert_healths(changed(r), "");
}

static void read_changes(fr_registry *registry, void *context) {
    verify_ok(fr_query_each(changed(registry), note_health, context));
}

static void systems_with_equal_queries_each_see_each_change_once(fr_registry *r) {
    fr_entity e[3];
    start_with(r, 3, e);
    add_system(r, (probe){"A", .on_update = read_changes});
    add_system(r, (probe){"B", .on_update = read_changes});
    assert_frame(r, 0, "+A +B A 0 1 2 B 0 1 2");
    touch(r, e[1]);
    assert_frame(r, 0, "A 1 B 1");
    assert_frame(r, 0, "A B");
    assert_healths(changed(r), "1");
}

static void slow_and_fast_readers_each_see_each_change_once(fr_registry *r) {
    fr_entity e[3];
    start_with(r, 3, e);
    add_probe_pipeline(r, 4, false, (probe){"slow", .on_update = read_changes});
    add_probe_pipeline(r, 16, true, (probe){"fast", .on_update = read_changes});
    run_frame(r, 0.25f);
    touch(r, e[2]);
    assert_frame(r, 0.125f, "fast 2 fast");
    touch(r, e[0]);
    assert_frame(r, 0.125f, "slow 0 2 fast 0 fast");
    assert_frame(r, 0.25f, "slow fast fast fast fast");
}

static void a_system_registered_again_is_a_new_reader_and_a_replaced_one_is_not(fr_registry *r) {
    spawn_numbered(r, 2);
    const probe reader = {"A", .on_update = read_changes};
    const fr_pipeline_id pipeline = add_system(r, reader);
    assert_frame(r, 0, "+A A 0 1");
    const fr_system_vtable vtable = probe_system(&reader);
    assert_ok(fr_system_replace(r, &vtable));
    assert_frame(r, 0, "A");
    assert_ok(fr_system_unregister(r, fr_system_id_of("A")));
    add_probe(r, pipeline, reader);
    assert_frame(r, 0, "-A +A A 0 1");
}

static void an_async_reader_sees_the_passes_before_it_and_not_those_after(fr_registry *r) {
    start_with(r, 2000, NULL);
    fr_query *writer = FR_QUERY(r, FR_WRITE(Health));
    atomic_size_t rows[4] = {0};
    assert_ok(fr_query_each_async(changed(r), count_rows, FR_BORROW(&rows[0])));
    assert_ok(fr_query_each_async(writer, increment_health, FR_NO_CONTEXT));
    assert_ok(fr_query_each_async(changed(r), count_rows, FR_BORROW(&rows[1])));
    assert_ok(fr_query_each_async(changed(r), count_rows, FR_BORROW(&rows[2])));
    assert_ok(fr_query_each_async(writer, increment_health, FR_NO_CONTEXT));
    assert_ok(fr_query_each(changed(r), count_rows, &rows[3]));
    assert_ok(fr_registry_wait(r));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_int_equal(atomic_load(&rows[i]), i % 2 * 2000);
    }
}

static void start_watching_after_a_writer_was_queued(fr_registry *registry, void *context) {
    fr_query *writer = FR_QUERY(registry, FR_WRITE(Health));
    verify_ok(fr_query_each_async(writer, increment_health, FR_NO_CONTEXT));
    verify_ok(fr_query_each_async(changed(registry), count_rows, FR_BORROW(context)));
    verify_ok(fr_query_each_async(writer, increment_health, FR_NO_CONTEXT));
    verify_ok(fr_query_each_async(changed(registry), count_rows, FR_BORROW(context)));
}

static void the_first_watcher_may_appear_while_passes_run(fr_registry *r) {
    spawn_numbered(r, 5000);
    atomic_size_t rows = 0;
    assert_ok(run_in(r, PLACE_HOOK, start_watching_after_a_writer_was_queued, &rows));
    assert_int_equal(atomic_load(&rows), 10000);
}

static void start_watching_then_write(const fr_view *view, void *context) {
    verify_ok(fr_query_each(changed(view->registry), ignore_view, NULL));
    increment_health(view, context);
}

static void the_first_watcher_may_appear_inside_an_iteration(fr_registry *r) {
    spawn_numbered(r, 2);
    assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Health)), start_watching_then_write, NULL));
    assert_healths(changed(r), "1 2");
}

static void a_loop_uses_changes_up_as_an_iteration_does(fr_registry *r) {
    fr_entity e[5];
    start_with(r, 5, e);
    touch(r, e[1]);
    touch(r, e[3]);
    for (fr_view view = fr_query_begin(changed(r)); fr_query_next(&view);) {
        note_health(&view, NULL);
    }
    assert_journal("1 3");
    assert_healths(changed(r), "");
}

static void questions_apply_change_terms_without_using_the_changes_up(fr_registry *r) {
    fr_entity e[5];
    start_with(r, 5, e);
    assert_int_equal(fr_query_first(changed(r)), FR_NO_ENTITY);
    touch(r, e[3]);
    assert_int_equal(fr_query_unique(changed(r)), e[3]);
    assert_ok(fr_query_each_async(fr_query_get(r, &(fr_query_desc){NULL, {FR_WRITE(Health)}, 1}),
                                  write_the_second_view, FR_NO_CONTEXT));
    assert_int_equal(fr_query_count(changed(r)), 2);
    assert_int_equal(fr_query_first(changed(r)), e[2]);
    fr_entity copied[2];
    assert_int_equal(fr_query_entities(changed(r), copied, 2), 2);
    assert_memory_equal(copied, e + 2, sizeof copied);
    assert_healths(changed(r), "3 3");
    touch(r, e[4]);
    assert_ok(fr_query_destroy_all(changed(r)));
    assert_healths(health_query(r), "0 1 3 3");
}

static void use_a_change_query(const fr_view *view, void *context) {
    (void)view;
    const int errors = suite_errors();
    verify_result(fr_query_each(context, ignore_view, NULL), FR_ERROR_ACCESS);
    verify_result(fr_query_destroy_all(context), FR_ERROR_ACCESS);
    verify(fr_query_count(context) == 0 && fr_query_entities(context, NULL, 0) == 0);
    verify(fr_query_first(context) == FR_NO_ENTITY && fr_query_unique(context) == FR_NO_ENTITY);
    verify(suite_errors() == errors + 6);
}

static void an_async_callback_may_not_use_a_query_with_change_terms(fr_registry *r) {
    create_health(r, 1);
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_READ(Health), FR_LOOKUP(Health)),
                                  use_a_change_query, FR_BORROW(changed(r))));
    assert_result(fr_registry_execute_tasks(r), FR_ERROR_ACCESS);
    assert_healths(changed(r), "1");
}

static void a_replacement_counts_however_often_it_is_made(fr_registry *r) {
    const fr_entity entity = create_health(r, 0);
    fr_query *query = changed(r);
    for (int value = 1; value <= 3; value++) {
        assert_ok(FR_ADD(r, entity, Health, {value}));
        assert_int_equal(fr_query_unique(query), entity);
        assert_ok(fr_query_each(query, ignore_view, NULL));
    }
}

/* Each allocation of the second query fails in turn, which must leave the first as it was. */
static void additions_can_be_asked_for_long_after_changes(fr_registry *r) {
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Health));
    const fr_entity first = create_health(r, 1);
    assert_ok(FR_SPAWN(r, 300, FR_ZERO(Score)));
    create_health(r, 2);
    assert_healths(changed, "1 2");
    fr_query *added = NULL;
    for (size_t failing = 1; added == NULL; failing++) {
        suite_heap()->fail_at = suite_heap()->allocations + failing;
        added = FR_QUERY(r, FR_ADDED(Health));
        suite_heap()->fail_at = 0;
        FR_GET_MUT(r, first, Health)->value = 1;
        assert_healths(changed, "1");
    }
    assert_healths(added, "1 2");
    FR_GET_MUT(r, first, Health)->value = 3;
    assert_ok(FR_SPAWN(r, 300, FR_ZERO(Score)));
    create_health(r, 4);
    assert_ok(fr_registry_trim(r));
    assert_healths(added, "4");
    assert_healths(changed, "3 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_first_run_passes_every_row_and_the_next_none),
        TEST(adds_replacements_and_writes_count_exactly_to_the_entity),
        TEST(reads_other_types_and_moves_are_not_changes),
        TEST(an_unseen_change_follows_its_entity_through_moves),
        TEST(removing_and_adding_again_is_an_add),
        TEST(a_mutable_column_marks_its_views_rows_alone),
        TEST(a_views_offset_counts_the_skipped_rows_too),
        TEST(several_change_terms_pass_the_rows_for_which_any_holds),
        TEST(a_tag_can_be_watched_for_adds),
        TEST(a_reader_does_not_see_what_it_wrote_through_its_own_columns),
        TEST(a_write_by_get_during_the_readers_run_is_seen_exactly_once),
        TEST(systems_with_equal_queries_each_see_each_change_once),
        TEST(slow_and_fast_readers_each_see_each_change_once),
        TEST(a_system_registered_again_is_a_new_reader_and_a_replaced_one_is_not),
        TEST(an_async_reader_sees_the_passes_before_it_and_not_those_after),
        TEST(the_first_watcher_may_appear_while_passes_run),
        TEST(the_first_watcher_may_appear_inside_an_iteration),
        TEST(a_loop_uses_changes_up_as_an_iteration_does),
        TEST(questions_apply_change_terms_without_using_the_changes_up),
        TEST(an_async_callback_may_not_use_a_query_with_change_terms),
        TEST(a_replacement_counts_however_often_it_is_made),
        TEST(additions_can_be_asked_for_long_after_changes),
    };
    return RUN_SUITE(tests);
}
