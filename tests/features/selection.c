/* Disabled entities, any-of groups, copying handles out, and destroying all matches. */
#include "behaviour.h"
#include "tree.h"

static void queries_skip_a_disabled_entity_which_keeps_its_components(fr_registry *r) {
    spawn_numbered(r, 3);
    const fr_entity entity = with_health(r, 2);
    assert_ok(FR_ADD_TAG(r, entity, fr_disabled));
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_WRITE(Health)), increment_health, FR_NO_CONTEXT));
    assert_healths(health_query(r), "1 2");
    assert_int_equal(fr_query_count(health_query(r)), 2);
    assert_int_equal(fr_entity_count(r), 3);
    assert_int_equal(health_of(r, entity), 2);
    assert_ok(FR_REMOVE(r, entity, fr_disabled));
    assert_healths(health_query(r), "1 2 2");
}

static void a_term_that_names_a_hiding_tag_lifts_that_tag_alone(fr_registry *r) {
    create_health(r, 1);
    FR_CREATE(r, FR_VALUE(Health, {2}), FR_ZERO(fr_disabled));
    FR_CREATE(r, FR_VALUE(Health, {3}), FR_ZERO(fr_disabled), FR_ZERO(fr_prefab));
    FR_CREATE(r, FR_VALUE(Health, {4}), FR_ZERO(fr_prefab));
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_WITH(fr_disabled)), "2");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_READ_OPTIONAL(fr_disabled)), "1 2");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_WITHOUT(fr_disabled)), "1");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_READ_OPTIONAL(fr_prefab)), "1 4");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_ANY(fr_prefab), FR_OR(fr_disabled)), "2 3 4");
}

static void disabling_a_parent_leaves_its_children_enabled(fr_registry *r) {
    const fr_entity parent = add_child(r, FR_NO_ENTITY, 1);
    add_child(r, parent, 2);
    assert_ok(FR_ADD_TAG(r, parent, fr_disabled));
    assert_healths(health_query(r), "2");
}

/* An entity for each subset of four types, whose Health has a bit for each that it has. */
static void create_every_subset(fr_registry *registry) {
    const fr_type types[] = {FR_ID(Enemy), FR_ID(Frozen), FR_ID(Position), FR_ID(Score)};
    for (unsigned subset = 0; subset < 16; subset++) {
        const fr_entity entity = create_health(registry, (int)subset);
        for (unsigned bit = 0; bit < 4; bit++) {
            if ((subset >> bit) & 1U) {
                assert_ok(fr_entity_add(registry, entity, &(fr_value){types[bit], NULL}, 1));
            }
        }
    }
}

static void each_any_group_needs_one_of_its_members(fr_registry *r) {
    create_every_subset(r);
    assert_int_equal(fr_query_count(FR_QUERY(r, FR_ANY(Enemy))), 8);
    assert_int_equal(fr_query_count(FR_QUERY(r, FR_ANY(Enemy), FR_OR(Frozen))), 12);
    assert_int_equal(fr_query_count(FR_QUERY(r, FR_ANY(Enemy), FR_OR(Frozen), FR_OR(Score))), 14);
    assert_int_equal(fr_query_count(FR_QUERY(r, FR_ANY(Enemy), FR_ANY(Frozen))), 4);
    assert_int_equal(
        fr_query_count(FR_QUERY(r, FR_ANY(Enemy), FR_OR(Frozen), FR_ANY(Position), FR_OR(Score))),
        9);
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_ANY(Enemy), FR_OR(Frozen), FR_WITHOUT(Frozen),
                            FR_WITHOUT(Score), FR_WITHOUT(Position)),
                   "1");
}

static void write_whichever_is_there(const fr_view *view, void *context) {
    const unsigned subset = (unsigned)FR_COLUMN(view, Health)->value;
    verify((FR_COLUMN(view, Position) != NULL) == ((subset & 4U) != 0));
    verify((FR_COLUMN_MUT(view, Score) != NULL) == ((subset & 8U) != 0));
    count_rows(view, context);
}

static void members_may_be_read_and_written_where_also_declared_so(fr_registry *r) {
    create_every_subset(r);
    fr_query *query =
        FR_QUERY(r, FR_READ(Health), FR_ANY(Position), FR_OR(Score), FR_WRITE_OPTIONAL(Score));
    atomic_size_t rows = 0;
    assert_ok(fr_query_each_async(query, write_whichever_is_there, FR_BORROW(&rows)));
    assert_ok(fr_registry_wait(r));
    assert_int_equal(atomic_load(&rows), 12);
}

static void malformed_groups_are_refused(fr_registry *r) {
    const fr_query_desc malformed[] = {
        {NULL, {FR_OR(Enemy), FR_READ(Health)}, 0},
        {NULL, {FR_ANY(Frozen), FR_READ(Health), FR_OR(Enemy)}, 0},
        {NULL, {FR_ANY(Enemy), FR_OR(Enemy)}, 0},
        {NULL, {FR_ANY(Enemy), FR_ANY(Frozen), FR_OR(Enemy)}, 0},
    };
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        assert_null(fr_query_get(r, &malformed[i]));
        assert_last_error(FR_ERROR_ARGUMENT, "Enemy");
    }
}

static void handles_are_copied_in_iteration_order_up_to_the_capacity(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 2});
    spawn_numbered(r, 5);
    create_health(r, 9);
    for (size_t capacity = 0; capacity <= 7; capacity++) {
        fr_entity entities[8] = {0};
        assert_int_equal(fr_query_entities(health_query(r), entities, capacity), 6);
        const int expected[8] = {9, 0, 1, 2, 3, 4, -1, -1};
        for (size_t i = 0; i < COUNT_OF(entities); i++) {
            assert_int_equal(health_of(r, entities[i]), i < capacity ? expected[i] : -1);
        }
    }
}

static void destroying_all_takes_the_matches_and_their_subtrees_alone(fr_registry *r) {
    owned_ledger *ledger = owned_register(r, suite_ledger());
    const fr_entity survivor = create_health(r, 1);
    const fr_entity root = add_child(r, survivor, 2);
    add_child(r, add_child(r, root, 3), 4);
    assert_ok(fr_entity_set_parent(r, FR_CREATE(r, FR_VALUE(Owned, owned_make(ledger, 1))), root));
    FR_CREATE(r, FR_ZERO(Score), FR_ZERO(fr_disabled));
    FR_CREATE(r, FR_ZERO(Score), FR_ZERO(fr_prefab));
    fr_query *scored = FR_QUERY(r, FR_WITH(Score));
    assert_ok(fr_query_destroy_all(scored));
    assert_ok(fr_query_destroy_all(scored));
    assert_tree(r, survivor, "1");
    assert_int_equal(fr_entity_count(r), 3);
    assert_int_equal(atomic_load(&ledger->live), 0);
}

static void reset_the_level(fr_registry *registry, void *context) {
    const fr_entity first = fr_query_first(context);
    create_health(registry, 7);
    verify_ok(fr_query_destroy_all(context));
    verify_ok(fr_query_destroy_all(context));
    verify_ok(FR_REMOVE(registry, first, Health));
    create_health(registry, 8);
    verify(fr_query_count(context) == 500);
}

static void a_recorded_destroy_all_takes_what_matches_at_the_call(fr_registry *r) {
    for (place where = PLACE_HOOK; where <= PLACE_PROPAGATION; where++) {
        r = suite_reopen((fr_registry_desc){0});
        spawn_numbered(r, 500);
        assert_ok(run_in(r, where, reset_the_level, health_query(r)));
        assert_healths(health_query(r), "7 8");
        assert_int_equal(fr_entity_count(r), 2);
    }
}

static void destroy_all_with_little_memory(fr_registry *registry, void *context) {
    test_heap *heap = suite_heap();
    fr_query *query = health_query(registry);
    atomic_store(&heap->fail_at, atomic_load(&heap->allocations) + *(const size_t *)context);
    const fr_result result = fr_query_destroy_all(query);
    atomic_store(&heap->fail_at, 0);
    verify_ok(fr_registry_execute_tasks(registry));
    verify(fr_query_count(query) == (result == FR_OK ? 0 : 20000));
}

static void destroying_all_takes_all_or_none_when_memory_runs_out(fr_registry *r) {
    for (size_t failing = 1; failing <= 4; failing++) {
        r = suite_reopen((fr_registry_desc){0});
        spawn_numbered(r, 20000);
        assert_ok(run_in(r, PLACE_HOOK, destroy_all_with_little_memory, &failing));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(queries_skip_a_disabled_entity_which_keeps_its_components),
        TEST(a_term_that_names_a_hiding_tag_lifts_that_tag_alone),
        TEST(disabling_a_parent_leaves_its_children_enabled),
        TEST(each_any_group_needs_one_of_its_members),
        TEST(members_may_be_read_and_written_where_also_declared_so),
        TEST(malformed_groups_are_refused),
        TEST(handles_are_copied_in_iteration_order_up_to_the_capacity),
        TEST(destroying_all_takes_the_matches_and_their_subtrees_alone),
        TEST(a_recorded_destroy_all_takes_what_matches_at_the_call),
        TEST(destroying_all_takes_all_or_none_when_memory_runs_out),
    };
    return RUN_SUITE(tests);
}
