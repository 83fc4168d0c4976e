/* Monitors: something outside the world, kept in step with what a query matches. */
#include "behaviour.h"

/* Local: what a monitor made for the entity. */
typedef struct Body {
    int id;
} Body;
FR_TYPE(Body);

FR_TAG(Burning);

static int bodies;

static void make_body(fr_registry *r, fr_entity entity, void *context) {
    note("%s+%d", context != NULL ? (const char *)context : "", health_of(r, entity));
    if (context == NULL) {
        verify(!FR_HAS(r, entity, Body));
        verify_ok(FR_ADD(r, entity, Body, {++bodies}));
    }
}

static void free_body(fr_registry *r, fr_entity entity, void *context) {
    note("%s-%d", context != NULL ? (const char *)context : "", health_of(r, entity));
    if (context == NULL) {
        verify(FR_GET(r, entity, Body) != NULL);
        verify_ok(FR_REMOVE(r, entity, Body));
        bodies--;
    }
}

static void declare_types(fr_registry *r) {
    verify_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Body), .local = true}));
    verify_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Burning), .sparse = true}));
}

static fr_monitor monitor_bodies(fr_registry *r, fr_query *query) {
    fr_monitor monitor = {0};
    bodies = 0;
    verify_ok(fr_monitor_register(
        r, &(fr_monitor_desc){query, .on_enter = make_body, .on_leave = free_body}, &monitor));
    return monitor;
}

static fr_monitor monitor_health(fr_registry *r) {
    declare_types(r);
    return monitor_bodies(r, FR_QUERY(r, FR_READ(Health), FR_WITHOUT(Frozen)));
}

static fr_snapshot *snapshot_of(fr_registry *r) {
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    return snapshot;
}

static void every_change_that_alters_the_match_is_reported(fr_registry *r) {
    const fr_entity first = create_health(r, 1);
    const fr_monitor monitor = monitor_health(r);
    const fr_entity second = create_health(r, 2);
    assert_ok(FR_ADD(r, first, Health, {1}));
    assert_ok(FR_ADD_TAG(r, first, Enemy));
    assert_journal("+1 +2");
    assert_ok(FR_ADD_TAG(r, first, Frozen));
    assert_ok(FR_REMOVE(r, first, Frozen));
    assert_ok(FR_ADD_TAG(r, second, fr_disabled));
    assert_ok(FR_REMOVE(r, second, fr_disabled));
    assert_journal("-1 +1 -2 +2");
    assert_ok(fr_entity_set_parent(r, second, first));
    assert_ok(fr_prefab_make(r, first));
    assert_journal("-1 -2");
    const fr_entity instance = FR_INSTANTIATE(r, first, FR_VALUE(Health, {3}));
    assert_int_equal(bodies, 2);
    assert_non_null(strstr(journal_take(), "+3"));
    assert_ok(fr_entity_destroy(r, instance));
    assert_journal("-2 -3");
    spawn_numbered(r, 2);
    assert_ok(FR_REMOVE(r, with_health(r, 1), Health));
    assert_journal("+0 +1 -1");
    assert_ok(fr_monitor_unregister(r, monitor));
    assert_journal("-0");
    assert_result(fr_monitor_unregister(r, monitor), FR_ERROR_NOT_FOUND);
    assert_int_equal(suite_errors(), 0);
}

static void flicker(const fr_view *view, void *context) {
    (void)context;
    verify_ok(FR_ADD_TAG(view->registry, view->entities[0], Frozen));
    verify_ok(FR_REMOVE(view->registry, view->entities[0], Frozen));
    verify_ok(fr_entity_destroy(view->registry, view->entities[0]));
}

static void a_leave_finds_the_local_value_of_an_enter_in_the_same_sync_point(fr_registry *r) {
    monitor_health(r);
    create_health(r, 1);
    assert_ok(fr_query_each_async(health_query(r), flicker, FR_NO_CONTEXT));
    assert_ok(fr_registry_execute_tasks(r));
    assert_journal("+1 -1 +1 -1");
}

static void a_restore_reports_only_who_does_not_survive_or_matches_otherwise(fr_registry *r) {
    monitor_health(r);
    const fr_entity stays = create_health(r, 1);
    const fr_entity dies = create_health(r, 2);
    const fr_entity freezes = create_health(r, 3);
    fr_snapshot *before = snapshot_of(r);
    const fr_entity born = create_health(r, 4);
    fr_snapshot *after = snapshot_of(r);
    assert_ok(FR_ADD(r, stays, Health, {10}));
    assert_ok(FR_ADD_TAG(r, stays, Enemy));
    assert_ok(fr_entity_destroy(r, dies));
    assert_ok(FR_ADD_TAG(r, freezes, Frozen));
    journal_clear();
    assert_ok(fr_snapshot_restore(r, before));
    assert_journal("-4 +2 +3");
    assert_int_equal(FR_GET(r, stays, Body)->id, 1);
    assert_int_equal(create_health(r, 5), born);
    assert_int_equal(bodies, 4);
    assert_ok(fr_snapshot_restore(r, after));
    assert_journal("+5 -5 +4");
    assert_ok(fr_snapshot_restore(r, after));
    assert_journal("");
    fr_snapshot_destroy(before);
    fr_snapshot_destroy(after);
}

static void a_load_has_all_leave_and_then_all_enter(fr_registry *r) {
    monitor_health(r);
    spawn_numbered(r, 2);
    fr_bytes save;
    assert_ok(fr_world_save(r, &save));
    journal_clear();
    assert_fails(fr_world_load(r, save.data, save.size - 1, NULL), FR_ERROR_FORMAT, "");
    assert_journal("");
    assert_ok(fr_world_load(r, save.data, save.size, NULL));
    assert_journal("-0 -1 +0 +1");
    assert_ok(fr_world_load(r, save.data, save.size, &(fr_load_desc){.merge = true}));
    assert_journal("+0 +1");
    fr_bytes_release(r, &save);
}

static void sparse_terms_count_too(fr_registry *r) {
    declare_types(r);
    const fr_entity bare = FR_CREATE(r, FR_ZERO(Burning));
    const fr_entity unit = create_health(r, 1);
    monitor_bodies(r, FR_QUERY(r, FR_WITH(Burning)));
    fr_snapshot *snapshot = snapshot_of(r);
    assert_ok(FR_ADD_TAG(r, unit, Burning));
    assert_ok(FR_REMOVE(r, bare, Burning));
    assert_journal("+-1 +1 --1");
    fr_bytes save;
    assert_ok(fr_world_save(r, &save));
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_journal("-1 +-1");
    assert_ok(fr_world_load(r, save.data, save.size, &(fr_load_desc){.merge = true}));
    assert_true(fr_entity_clone(r, bare, NULL, 0) != FR_NO_ENTITY);
    assert_journal("+1 +-1");
    assert_ok(fr_component_unregister(r, FR_ID(Burning)));
    assert_int_equal(bodies, 0);
    fr_bytes_release(r, &save);
    fr_snapshot_destroy(snapshot);
}

static void later_monitors_enter_last_and_leave_first(fr_registry *r) {
    static char names[2][2] = {"a", "b"};
    for (size_t i = 0; i < 2; i++) {
        assert_ok(fr_monitor_register(
            r, &(fr_monitor_desc){health_query(r), make_body, free_body, names[i]}, NULL));
    }
    assert_ok(fr_entity_destroy(r, create_health(r, 1)));
    create_health(r, 2);
    suite_close();
    assert_journal("a+1 b+1 b-1 a-1 a+2 b+2 b-2 a-2");
}

static fr_result start_physics(fr_registry *r, void *self) {
    (void)self;
    monitor_health(r);
    return FR_OK;
}

static void stop_physics(fr_registry *r, void *self) {
    (void)r;
    (void)self;
    note("stop");
}

static void a_monitor_ends_before_its_system_is_destroyed(fr_registry *r) {
    const fr_system_vtable physics = {"physics", .init = start_physics, .destroy = stop_physics};
    fr_pipeline_id id;
    create_health(r, 1);
    for (int round = 0; round < 2; round++) {
        assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&physics}}, 0, &id));
        assert_ok(fr_registry_build(r));
        if (round == 0) {
            assert_ok(fr_pipeline_unregister(r, id));
        } else {
            suite_close();
        }
        assert_journal("+1 -1 stop");
    }
}

static void misbehave(fr_registry *r, fr_entity entity, void *context) {
    (void)context;
    verify_result(FR_ADD_TAG(r, entity, Enemy), FR_ERROR_STATE);
    verify_last_error(FR_ERROR_STATE, "Enemy is not local");
    verify_result(FR_REMOVE(r, entity, Health), FR_ERROR_STATE);
    verify_result(fr_entity_destroy(r, entity), FR_ERROR_STATE);
    verify_result(FR_SPAWN(r, 1, FR_ZERO(Body)), FR_ERROR_STATE);
    verify(FR_CREATE(r, FR_ZERO(Body)) == FR_NO_ENTITY);
    verify(FR_GET_MUT(r, entity, Health) == NULL && FR_RESOURCE_MUT(r, Score) == NULL);
    verify_result(FR_SET_RESOURCE(r, Score, {2}), FR_ERROR_STATE);
    verify_result(FR_POST(r, Ping, {1}), FR_ERROR_STATE);
    verify_result(fr_query_destroy_all(health_query(r)), FR_ERROR_STATE);
    verify_result(fr_query_each(FR_QUERY(r, FR_WRITE(Health)), ignore_view, NULL), FR_ERROR_STATE);
    verify_result(fr_query_each(FR_QUERY(r, FR_ADDED(Health)), ignore_view, NULL), FR_ERROR_STATE);
    verify_result(fr_component_removed(r, FR_ID(Health), NULL, NULL), FR_ERROR_STATE);
    verify_result(fr_pipeline_register(r, &(fr_pipeline_desc){0}, 0, NULL), FR_ERROR_STATE);
    verify_result(fr_parallel_for(r, 1, 0, ignore_range, NULL), FR_ERROR_STATE);
    verify_result(fr_monitor_unregister(r, (fr_monitor){1}), FR_ERROR_STATE);
    verify_last_error(FR_ERROR_STATE, "inside an iteration");

    verify_ok(fr_query_each(FR_QUERY(r, FR_READ(Health), FR_WRITE(Body)), ignore_view, NULL));
    verify_ok(FR_SET_RESOURCE(r, Body, {1}));
    verify(FR_RESOURCE_MUT(r, Body) != NULL && FR_RESOURCE(r, Score) != NULL);
    note("tried");
}

static void a_monitor_changes_only_local_types(fr_registry *r) {
    declare_types(r);
    create_health(r, 1);
    assert_ok(FR_SET_RESOURCE(r, Score, {1}));
    uint64_t hashes[2];
    assert_ok(fr_world_hash(r, &hashes[0]));
    assert_ok(
        fr_monitor_register(r, &(fr_monitor_desc){health_query(r), .on_enter = misbehave}, NULL));
    assert_journal("tried");
    assert_ok(fr_world_hash(r, &hashes[1]));
    assert_int_equal(hashes[0], hashes[1]);
}

static void bad_descriptors_are_refused(fr_registry *r) {
    declare_types(r);
    fixture other;
    fr_query *foreign = health_query(fixture_open(&other, (fr_registry_desc){.thread_count = 1}));
    const struct {
        fr_monitor_desc desc;
        const char *text;
    } cases[] = {
        {{NULL, .on_enter = make_body}, "query"},
        {{foreign, .on_enter = make_body}, "another registry"},
        {{.query = health_query(r)}, "no callback"},
        {{FR_QUERY(r, FR_CHANGED(Health)), .on_enter = make_body}, "change filter"},
        {{FR_QUERY(r, FR_READ(Health), FR_WITHOUT(Body)), .on_enter = make_body}, "Body"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(fr_monitor_register(r, &cases[i].desc, NULL), FR_ERROR_ARGUMENT,
                     cases[i].text);
    }
    assert_fails(fr_monitor_register(r, NULL, NULL), FR_ERROR_ARGUMENT, "desc");
    fixture_close(&other);
}

static void count_enter(fr_registry *r, fr_entity entity, void *context) {
    (void)r;
    (void)entity;
    ++*(int *)context;
}

static void count_leave(fr_registry *r, fr_entity entity, void *context) {
    (void)r;
    (void)entity;
    --*(int *)context;
}

static void a_failed_allocation_reports_nobody(fr_registry *r) {
    static int inside;
    fr_registry *source = fr_registry_create(&(fr_registry_desc){.thread_count = 1});
    declare_types(source);
    assert_ok(FR_SPAWN(source, 1000, FR_ZERO(Health), FR_ZERO(Burning)));
    fr_snapshot *full = snapshot_of(source);
    fr_registry_destroy(source);
    for (size_t attempt = 1, failed = 1; failed; attempt++) {
        r = suite_reopen((fr_registry_desc){0});
        declare_types(r);
        fr_query *query = FR_QUERY(r, FR_READ(Health), FR_WITH(Burning));
        suite_heap()->fail_at = suite_heap()->allocations + attempt;
        const bool started =
            fr_monitor_register(r, &(fr_monitor_desc){query, count_enter, count_leave, &inside},
                                NULL) == FR_OK;
        failed = !started || FR_SPAWN(r, 200, FR_ZERO(Health), FR_ZERO(Burning)) != FR_OK ||
                 fr_snapshot_restore(r, full) != FR_OK;
        suite_heap()->fail_at = 0;
        assert_int_equal(inside, fr_query_count(query));
        assert_ok(fr_registry_trim(r));
    }
    suite_close();
    assert_int_equal(inside, 0);
    fr_snapshot_destroy(full);
}

/* A change that no monitor could care for takes a short way, which must close when one can. */
static void a_new_monitor_hears_of_changes_that_the_others_passed_over(fr_registry *r) {
    int scored = 0;
    int all = 0;
    fr_query *both = FR_QUERY(r, FR_READ(Health), FR_READ(Score));
    assert_ok(
        fr_monitor_register(r, &(fr_monitor_desc){both, count_enter, count_leave, &scored}, NULL));
    assert_ok(fr_entity_destroy(r, create_health(r, 1)));
    assert_ok(fr_monitor_register(
        r, &(fr_monitor_desc){health_query(r), count_enter, count_leave, &all}, NULL));
    const fr_entity entity = create_health(r, 2);
    assert_int_equal(all, 1);
    assert_ok(FR_ADD(r, entity, Score, {1}));
    assert_int_equal(scored, 1);
    assert_ok(FR_REMOVE(r, entity, Score));
    assert_ok(fr_entity_destroy(r, entity));
    assert_int_equal(scored, 0);
    assert_int_equal(all, 0);
}

static void entities_may_enter_by_a_loss_long_after_they_were_made(fr_registry *r) {
    enum {
        MANY = 1000
    };
    static fr_entity entities[MANY];
    int inside = 0;
    fr_query *query = FR_QUERY(r, FR_READ(Health), FR_READ(Score), FR_WITHOUT(Frozen));
    assert_ok(
        fr_monitor_register(r, &(fr_monitor_desc){query, count_enter, count_leave, &inside}, NULL));
    for (int i = 0; i < MANY; i++) {
        entities[i] = FR_CREATE(r, FR_ZERO(Health), FR_ZERO(Frozen), FR_ZERO(fr_disabled));
        assert_ok(FR_ADD(r, entities[i], Score, {i}));
    }
    for (int i = MANY; i-- > 0;) {
        assert_ok(FR_REMOVE(r, entities[i], Frozen));
        assert_ok(fr_entity_set_enabled(r, entities[i], true));
        assert_int_equal(inside, MANY - i);
    }
    assert_ok(FR_REMOVE(r, entities[0], Score));
    assert_int_equal(inside, MANY - 1);
    suite_close();
    assert_int_equal(inside, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_change_that_alters_the_match_is_reported),
        TEST(a_leave_finds_the_local_value_of_an_enter_in_the_same_sync_point),
        TEST(a_restore_reports_only_who_does_not_survive_or_matches_otherwise),
        TEST(a_load_has_all_leave_and_then_all_enter),
        TEST(sparse_terms_count_too),
        TEST(later_monitors_enter_last_and_leave_first),
        TEST(a_monitor_ends_before_its_system_is_destroyed),
        TEST(a_monitor_changes_only_local_types),
        TEST(bad_descriptors_are_refused),
        TEST(a_failed_allocation_reports_nobody),
        TEST(a_new_monitor_hears_of_changes_that_the_others_passed_over),
        TEST(entities_may_enter_by_a_loss_long_after_they_were_made),
    };
    return RUN_SUITE(tests);
}
