/* Creating many entities in one call. */
#include "behaviour.h"

static fr_result spawn_health(fr_registry *registry, size_t count, fr_view_fn init,
                              fr_context context) {
    const fr_value values[] = {FR_VALUE(Health, {5}), FR_ZERO(Score)};
    return fr_entity_spawn(registry, &(fr_spawn_desc){count, values, 2, init, context});
}

static void every_spawned_entity_starts_with_the_values(fr_registry *r) {
    assert_ok(FR_SPAWN(r, 10000, FR_VALUE(Health, {3}), FR_ZERO(Score), FR_ZERO(Enemy)));
    assert_int_equal(total_health(r), 30000);
    assert_int_equal(fr_query_count(FR_QUERY(r, FR_WITH(Enemy), FR_WITH(Score))), 10000);
    assert_int_equal(fr_entity_count(r), 10000);
}

static void zero_values_are_zero_in_reused_rows(fr_registry *r) {
    spawn_numbered(r, 500);
    assert_ok(fr_query_destroy_all(health_query(r)));
    assert_ok(FR_SPAWN(r, 500, FR_ZERO(Health), FR_ZERO(Score)));
    assert_int_equal(total_health(r), 0);
}

static void spawning_none_does_nothing(fr_registry *r) {
    assert_ok(spawn_health(r, 0, note_health, FR_NO_CONTEXT));
    assert_journal("");
    assert_int_equal(fr_archetype_count(r), 0);
}

static void spawned_entities_need_no_components(fr_registry *r) {
    assert_ok(fr_entity_spawn(r, &(fr_spawn_desc){.count = 5}));
    assert_int_equal(fr_entity_count(r), 5);
    assert_int_equal(fr_archetype_count(r), 0);
}

static void finish_new_rows(const fr_view *view, void *context) {
    size_t *seen = context;
    verify(view->offset == *seen && view->count > 0 && fr_view_has(view, FR_ID(Score)));
    *seen += view->count;
    Health *health = FR_COLUMN_MUT(view, Health);
    for (uint32_t row = 0; row < view->count; row++) {
        health[row].value += (int)(view->offset + row);
        verify(FR_GET(view->registry, view->entities[row], Health) == &health[row]);
    }
}

static void init_iterates_over_the_new_rows_alone(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 4});
    spawn_numbered(r, 3);
    size_t seen = 0;
    assert_ok(spawn_health(r, 7, finish_new_rows, FR_BORROW(&seen)));
    assert_int_equal(seen, 7);
    assert_healths(health_query(r), "0 1 2 5 6 7 8 9 10 11");
}

static void tag_new_rows(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t row = 0; row < view->count; row++) {
        verify_ok(FR_ADD_TAG(view->registry, view->entities[row], Enemy));
        verify(!FR_HAS(view->registry, view->entities[row], Enemy));
    }
}

static void changes_made_in_init_are_recorded_and_applied_afterwards(fr_registry *r) {
    assert_ok(spawn_health(r, 20, tag_new_rows, FR_NO_CONTEXT));
    assert_int_equal(fr_query_count(FR_QUERY(r, FR_WITH(Enemy))), 20);
}

static void init_reaches_only_the_spawned_columns(fr_registry *r) {
    assert_ok(spawn_health(r, 1, touch_position, FR_NO_CONTEXT));
    assert_last_error(FR_ERROR_ACCESS, "Position");
}

static void set_health(const fr_view *view, void *context) {
    verify((uintptr_t)context % 64 == 0);
    for (uint32_t row = 0; row < view->count; row++) {
        FR_COLUMN_MUT(view, Health)[row].value = *(const int *)context;
    }
}

static void spawn_with_changing_context(fr_registry *registry, void *context) {
    (void)context;
    const size_t before = fr_entity_count(registry);
    for (int value = 1; value <= 2; value++) {
        verify_ok(spawn_health(registry, 2, set_health, FR_COPY(value)));
    }
    verify(fr_entity_count(registry) == before);
}

static void a_recorded_spawn_copies_its_context_and_takes_handles_when_applied(fr_registry *r) {
    assert_ok(run_in(r, PLACE_HOOK, spawn_with_changing_context, NULL));
    assert_ok(run_in(r, PLACE_PASS, spawn_with_changing_context, NULL));
    assert_healths(health_query(r), "1 1 2 2 1 1 2 2");
}

static void an_immediate_spawn_copies_its_context_too(fr_registry *r) {
    struct {
        _Alignas(64) int padding;
        int value;
    } misaligned = {0, 9};
    assert_ok(spawn_health(r, 2, set_health, FR_COPY(misaligned.value)));
    assert_healths(health_query(r), "9 9");
}

static void spawn_with_borrowed_context(fr_registry *registry, void *context) {
    verify_ok(spawn_health(registry, 2, set_health, FR_BORROW(context)));
    *(int *)context = 4;
}

static void a_borrowed_context_is_read_when_the_spawn_is_applied(fr_registry *r) {
    _Alignas(64) int value = 3;
    assert_ok(run_in(r, PLACE_HOOK, spawn_with_borrowed_context, &value));
    assert_healths(health_query(r), "4 4");
}

static void a_spawn_past_max_entities_creates_none(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 10});
    spawn_numbered(r, 4);
    assert_fails(spawn_health(r, 7, note_health, FR_NO_CONTEXT), FR_ERROR_LIMIT, "max_entities");
    assert_journal("");
    assert_ok(spawn_health(r, 6, NULL, FR_NO_CONTEXT));
    assert_int_equal(fr_entity_count(r), 10);
}

static void spawn_six_twice_then_four(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(FR_SPAWN(registry, 6, FR_VALUE(Health, {1})));
    verify_ok(FR_SPAWN(registry, 6, FR_VALUE(Health, {2})));
    verify_ok(FR_SPAWN(registry, 4, FR_VALUE(Health, {3})));
}

static void a_recorded_spawn_is_checked_when_it_is_applied(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 10});
    assert_result(run_in(r, PLACE_HOOK, spawn_six_twice_then_four, NULL), FR_ERROR_LIMIT);
    assert_healths(health_query(r), "1 1 1 1 1 1 3 3 3 3");
}

static void give_health(const fr_view *view, void *context) {
    (void)context;
    verify(!fr_view_has(view, FR_ID(Health)));
    for (uint32_t row = 0; row < view->count; row++) {
        verify_ok(FR_ADD(view->registry, view->entities[row], Health, {(int)(view->offset + row)}));
    }
}

static void init_gets_the_handles_of_entities_without_components(fr_registry *r) {
    assert_ok(fr_entity_spawn(r, &(fr_spawn_desc){.count = 3, .init = give_health}));
    assert_healths(health_query(r), "0 1 2");
}

static void spawn_position(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(FR_SPAWN(registry, 2, FR_VALUE(Position, {1, 2})));
}

static void a_type_may_be_used_for_the_first_time_in_an_async_callback(fr_registry *r) {
    assert_ok(run_in(r, PLACE_PASS, spawn_position, NULL));
    assert_true(FR_GET(r, fr_query_first(FR_QUERY(r, FR_WITH(Position))), Position)->y == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_spawned_entity_starts_with_the_values),
        TEST(zero_values_are_zero_in_reused_rows),
        TEST(spawning_none_does_nothing),
        TEST(spawned_entities_need_no_components),
        TEST(init_iterates_over_the_new_rows_alone),
        TEST(changes_made_in_init_are_recorded_and_applied_afterwards),
        TEST(init_reaches_only_the_spawned_columns),
        TEST(a_recorded_spawn_copies_its_context_and_takes_handles_when_applied),
        TEST(an_immediate_spawn_copies_its_context_too),
        TEST(a_borrowed_context_is_read_when_the_spawn_is_applied),
        TEST(a_spawn_past_max_entities_creates_none),
        TEST(a_recorded_spawn_is_checked_when_it_is_applied),
        TEST(init_gets_the_handles_of_entities_without_components),
        TEST(a_type_may_be_used_for_the_first_time_in_an_async_callback),
    };
    return RUN_SUITE(tests);
}
