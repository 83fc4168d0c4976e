/* Rules, section 3: which changes are recorded, what is seen meanwhile, and their outcome. */
#include "behaviour.h"

typedef struct cast {
    fr_entity changed, doomed, created;
    bool recorded;
} cast;

static void change_everything(fr_registry *registry, void *context) {
    cast *c = context;
    c->created = create_health(registry, 3);
    verify_ok(FR_SPAWN(registry, 2, FR_VALUE(Health, {4})));
    verify_ok(FR_ADD(registry, c->changed, Score, {5}));
    verify_ok(FR_REMOVE(registry, c->changed, Enemy));
    verify_ok(fr_entity_destroy(registry, c->doomed));

    verify(fr_entity_alive(registry, c->created));
    verify(FR_HAS(registry, c->created, Health) == !c->recorded);
    verify(FR_HAS(registry, c->changed, Score) == !c->recorded);
    verify(FR_HAS(registry, c->changed, Enemy) == c->recorded);
    verify(fr_entity_alive(registry, c->doomed) == c->recorded);
    verify(FR_HAS(registry, c->doomed, Health) == c->recorded);
}

static void
changes_are_recorded_in_frames_iterations_async_callbacks_and_sync_points(fr_registry *r) {
    for (place where = PLACE_OUTSIDE; where <= PLACE_PROPAGATION; where++) {
        r = suite_reopen((fr_registry_desc){0});
        cast c = {FR_CREATE(r, FR_ZERO(Enemy)), create_health(r, 1), 0, where >= PLACE_HOOK};
        assert_ok(run_in(r, where, change_everything, &c));
        assert_int_equal(health_of(r, c.created), 3);
        assert_int_equal(score_of(r, c.changed), 5);
        assert_false(FR_HAS(r, c.changed, Enemy));
        assert_int_equal(total_health(r), 11);
    }
}

static void read_the_old_structure(fr_registry *registry, void *context) {
    const cast *c = context;
    const fr_entity created = create_health(registry, 3);
    verify(FR_GET(registry, created, Health) == NULL);
    verify(!fr_archetype_of(registry, created, NULL));
    verify(!fr_entity_dying(registry, c->doomed));
    verify_ok(fr_entity_destroy(registry, c->doomed));
    verify(fr_entity_dying(registry, c->doomed) && !fr_entity_dying(registry, c->changed));
    verify(health_of(registry, c->doomed) == 1);
    verify_ok(fr_entity_destroy(registry, c->doomed));
    create_health(registry, 4);
    verify(fr_entity_count(registry) == 2 && fr_query_count(health_query(registry)) == 2);

    Health value = {8};
    verify_ok(fr_entity_add(registry, c->changed, &(fr_value){FR_ID(Health), &value}, 1));
    value.value = -8;
    verify(health_of(registry, c->changed) == 2);
    FR_GET_MUT(registry, c->changed, Health)->value = 9;
}

static void until_the_sync_point_reads_see_the_old_structure(fr_registry *r) {
    cast c = {.doomed = create_health(r, 1), .changed = create_health(r, 2)};
    assert_ok(run_in(r, PLACE_HOOK, read_the_old_structure, &c));
    assert_int_equal(health_of(r, c.changed), 8);
    assert_false(fr_entity_alive(r, c.doomed) || fr_entity_dying(r, c.doomed));
    assert_false(fr_entity_dying(r, create_health(r, 0)));
    assert_int_equal(fr_entity_count(r), 4);
}

static void hold_a_pointer(fr_registry *registry, void *context) {
    const fr_entity entity = *(fr_entity *)context;
    const Health *health = FR_GET(registry, entity, Health);
    spawn_numbered(registry, 5000);
    verify_ok(FR_ADD_TAG(registry, entity, Enemy));
    for (int i = 0; i < 5000; i++) {
        create_health(registry, i);
    }
    verify(health == FR_GET(registry, entity, Health) && health->value == 7);
}

static void a_component_pointer_lasts_until_the_sync_point(fr_registry *r) {
    fr_entity entity = create_health(r, 7);
    assert_ok(run_in(r, PLACE_HOOK, hold_a_pointer, &entity));
}

static void change_back_and_forth(fr_registry *registry, void *context) {
    cast *c = context;
    c->created = create_health(registry, 1);
    verify_ok(FR_ADD(registry, c->created, Health, {2}));
    verify_ok(FR_ADD(registry, c->created, Score, {3}));
    verify_ok(FR_REMOVE(registry, c->created, Score));
    verify_ok(FR_REMOVE(registry, c->changed, Health));
    verify_ok(FR_ADD(registry, c->changed, Health, {4}));
    verify_ok(fr_entity_destroy(registry, c->doomed));
    verify_ok(FR_ADD(registry, c->doomed, Score, {5}));
}

static void recorded_changes_have_the_outcome_of_making_them_in_order(fr_registry *r) {
    const place places[] = {PLACE_HOOK, PLACE_PASS};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        cast c = {.changed = create_health(r, 0), .doomed = create_health(r, 0)};
        assert_ok(run_in(r, places[i], change_back_and_forth, &c));
        assert_int_equal(health_of(r, c.created), 2);
        assert_int_equal(score_of(r, c.created), -1);
        assert_int_equal(health_of(r, c.changed), 4);
        assert_false(fr_entity_alive(r, c.doomed));
    }
}

static void leave_and_return(fr_registry *registry, void *context) {
    verify_ok(FR_ADD_TAG(registry, *(fr_entity *)context, Enemy));
    verify_ok(FR_REMOVE(registry, *(fr_entity *)context, Enemy));
}

static void recorded_moves_give_the_row_order_of_immediate_ones(fr_registry *r) {
    char immediate[32];
    spawn_numbered(r, 5);
    leave_and_return(r, &(fr_entity){with_health(r, 1)});
    snprintf(immediate, sizeof immediate, "%s", healths_in(health_query(r)));
    r = suite_reopen((fr_registry_desc){0});
    spawn_numbered(r, 5);
    assert_ok(run_in(r, PLACE_HOOK, leave_and_return, &(fr_entity){with_health(r, 1)}));
    assert_healths(health_query(r), immediate);
}

static void spawn_a_marker_per_row(const fr_view *view, void *context) {
    const int first = *(const int *)context;
    if (view->offset == 0) {
        test_pause(2);
    }
    for (uint32_t row = 0; row < view->count; row++) {
        verify_ok(
            FR_SPAWN(view->registry, 1, FR_VALUE(Health, {first + (int)(view->offset + row)})));
    }
}

static void record_around_passes(fr_registry *registry, void *context) {
    (void)context;
    fr_query *enemies = fr_query_get(registry, &(fr_query_desc){NULL, {FR_WITH(Enemy)}, 1});
    const int firsts[] = {10, 20, 30};
    create_health(registry, 1);
    verify_ok(fr_query_each_async(enemies, spawn_a_marker_per_row, FR_COPY(firsts[0])));
    verify_ok(fr_query_each_async(enemies, spawn_a_marker_per_row, FR_COPY(firsts[1])));
    create_health(registry, 2);
    verify_ok(fr_query_each_async(enemies, spawn_a_marker_per_row, FR_COPY(firsts[2])));
    create_health(registry, 3);
}

static void a_pass_counts_where_it_was_queued_view_by_view(fr_registry *r) {
    assert_ok(FR_SPAWN(r, 4, FR_ZERO(Enemy)));
    assert_ok(run_in(r, PLACE_HOOK, record_around_passes, NULL));
    assert_healths(health_query(r), "1 10 11 12 13 20 21 22 23 2 30 31 32 33 3");
}

static void change_the_dead(fr_registry *registry, void *context) {
    const fr_entity dead = *(fr_entity *)context;
    verify_result(FR_ADD(registry, dead, Score, {1}), FR_ERROR_STALE);
    verify_result(FR_REMOVE(registry, dead, Health), FR_ERROR_STALE);
    verify_result(fr_entity_destroy(registry, dead), FR_ERROR_STALE);
}

static void a_recorded_change_to_a_dead_entity_is_stale_at_once(fr_registry *r) {
    fr_entity dead = dead_entity(r);
    assert_ok(run_in(r, PLACE_HOOK, change_the_dead, &dead));
    assert_result(run_in(r, PLACE_PASS, change_the_dead, &dead), FR_ERROR_STALE);
}

static void destroy_the_target(const fr_view *view, void *context) {
    verify_ok(fr_entity_destroy(view->registry, *(fr_entity *)context));
}

static void many_views_may_destroy_the_same_entity(fr_registry *r) {
    spawn_numbered(r, 2000);
    const fr_entity target = with_health(r, 3);
    assert_ok(fr_query_each_async(health_query(r), destroy_the_target, FR_COPY(target)));
    assert_ok(fr_registry_wait(r));
    assert_false(fr_entity_dying(r, target));
    assert_ok(fr_registry_execute_tasks(r));
    assert_int_equal(fr_entity_count(r), 1999);
    assert_int_not_equal(fr_entity_index(create_health(r, 0)),
                         fr_entity_index(create_health(r, 0)));
}

static void record_then_run_out_of_memory(fr_registry *registry, void *context) {
    cast *c = context;
    const fr_value values[] = {FR_VALUE(Owned, owned_make(suite_ledger(), 1)),
                               FR_VALUE(Health, {9})};
    verify_ok(fr_entity_add(registry, c->changed, values, 2));
    c->created = FR_CREATE(registry, FR_VALUE(Owned, owned_make(suite_ledger(), 2)));
    verify_ok(FR_ADD(registry, c->doomed, Health, {6}));
    verify_ok(fr_entity_destroy(registry, with_health(registry, 3)));
    verify_result(suite_sync_without_memory(registry), FR_ERROR_MEMORY);
}

static void a_change_that_cannot_be_applied_is_dropped_whole_and_the_others_go_on(fr_registry *r) {
    const owned_ledger *ledger = owned_register(r, suite_ledger());
    cast c = {.changed = create_health(r, 1), .doomed = create_health(r, 2)};
    /* Once made, this kind of change needs no more memory. */
    assert_ok(FR_ADD(r, create_health(r, 0), Health, {3}));
    assert_result(run_in(r, PLACE_HOOK, record_then_run_out_of_memory, &c), FR_ERROR_MEMORY);
    assert_healths(health_query(r), "1 6");
    assert_false(FR_HAS(r, c.changed, Owned));
    assert_true(c.created != FR_NO_ENTITY && !fr_entity_alive(r, c.created));
    assert_int_equal(fr_entity_count(r), 2);
    assert_int_equal(atomic_load(&ledger->live), 0);
}

static void destroy_all_without_memory(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(fr_query_destroy_all(health_query(registry)));
    verify_ok(suite_sync_without_memory(registry));
}

static void applying_a_destroy_never_fails(fr_registry *r) {
    spawn_numbered(r, 20000);
    assert_ok(run_in(r, PLACE_HOOK, destroy_all_without_memory, NULL));
    assert_int_equal(fr_entity_count(r), 0);
}

static void create_until_full(fr_registry *registry, void *context) {
    verify_ok(fr_entity_destroy(registry, *(fr_entity *)context));
    create_health(registry, 2);
    create_health(registry, 3);
    verify(FR_CREATE(registry, FR_ZERO(Health)) == FR_NO_ENTITY);
    verify_last_error(FR_ERROR_LIMIT, "max_entities");
}

static void a_recorded_create_fails_at_once_when_the_living_fill_max_entities(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 3});
    assert_ok(run_in(r, PLACE_HOOK, create_until_full, &(fr_entity){create_health(r, 1)}));
    assert_int_equal(total_health(r), 5);
    r = suite_reopen((fr_registry_desc){.max_entities = 3});
    assert_result(
        run_in(r, PLACE_PARALLEL_FOR, create_until_full, &(fr_entity){create_health(r, 1)}),
        FR_ERROR_LIMIT);
    assert_int_equal(total_health(r), 5);
}

static void create_for_each_index(size_t begin, size_t end, uint32_t thread, void *context) {
    (void)thread;
    for (size_t i = begin; i < end; i++) {
        const fr_entity entity = FR_CREATE(context, FR_VALUE(Health, {1}));
        verify(entity == FR_NO_ENTITY || fr_entity_alive(context, entity));
    }
}

static void async_creates_fill_max_entities_exactly_with_new_and_recycled_slots(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 9000});
    spawn_numbered(r, 3000);
    assert_ok(fr_query_destroy_all(health_query(r)));
    assert_result(fr_parallel_for(r, 9100, 50, create_for_each_index, r), FR_ERROR_LIMIT);
    assert_int_equal(total_health(r), 9000);
    assert_int_equal(fr_entity_list(r, NULL, 0), 9000);
}

static void create_from_lists(fr_registry *registry, void *context) {
    const fr_entity parent = *(fr_entity *)context;
    const fr_value twice[][3] = {
        {FR_VALUE(Score, {1}), FR_ZERO(Enemy), FR_VALUE(Score, {2})},
        {FR_VALUE(fr_parent, {parent}), FR_ZERO(Enemy), FR_VALUE(fr_parent, {parent})}};
    for (size_t i = 0; i < COUNT_OF(twice); i++) {
        verify(fr_entity_create(registry, twice[i], 2) != FR_NO_ENTITY);
        verify(fr_entity_create(registry, twice[i], 3) == FR_NO_ENTITY);
        verify(fr_last_error() == FR_ERROR_ARGUMENT);
    }
    /* Some of so many have ids that are alike in their low bits. */
    fr_value many[70];
    for (size_t i = 0; i < COUNT_OF(many); i++) {
        many[i] = (fr_value){numbered_type(i, 0), NULL};
    }
    verify(fr_entity_create(registry, many, COUNT_OF(many)) != FR_NO_ENTITY);
}

static void a_recorded_create_with_a_type_twice_is_refused_at_once(fr_registry *r) {
    for (place where = PLACE_OUTSIDE; where <= PLACE_PROPAGATION; where++) {
        r = suite_reopen((fr_registry_desc){0});
        fr_entity parent = create_health(r, 1);
        create_from_lists(r, &parent); /* so that the registry knows every type */
        run_in(r, where, create_from_lists, &parent);
        assert_int_equal(fr_query_count(FR_QUERY(r, FR_WITH(Enemy))), 4);
        assert_int_equal(fr_query_count(FR_QUERY(r, FR_WITH(Enemy), FR_WITH(fr_parent))), 2);
        assert_int_equal(fr_query_count(FR_QUERY(r, {numbered_type(69, 0), FR_TERM_WITH})), 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(changes_are_recorded_in_frames_iterations_async_callbacks_and_sync_points),
        TEST(until_the_sync_point_reads_see_the_old_structure),
        TEST(a_component_pointer_lasts_until_the_sync_point),
        TEST(recorded_changes_have_the_outcome_of_making_them_in_order),
        TEST(recorded_moves_give_the_row_order_of_immediate_ones),
        TEST(a_pass_counts_where_it_was_queued_view_by_view),
        TEST(a_recorded_change_to_a_dead_entity_is_stale_at_once),
        TEST(many_views_may_destroy_the_same_entity),
        TEST(a_change_that_cannot_be_applied_is_dropped_whole_and_the_others_go_on),
        TEST(applying_a_destroy_never_fails),
        TEST(a_recorded_create_fails_at_once_when_the_living_fill_max_entities),
        TEST(async_creates_fill_max_entities_exactly_with_new_and_recycled_slots),
        TEST(a_recorded_create_with_a_type_twice_is_refused_at_once),
    };
    return RUN_SUITE(tests);
}
