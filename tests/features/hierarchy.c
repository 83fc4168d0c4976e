/* Parents, ordered children, cycles, and the destruction of subtrees. */
#include "behaviour.h"
#include "tree.h"

/* e[1] is "1 ( 2 ( 5 6 ) 3 4 )". */
static void plant(fr_registry *registry, fr_entity e[7]) {
    const int parents[] = {0, 0, 1, 1, 1, 2, 2};
    e[0] = FR_NO_ENTITY;
    for (int i = 1; i < 7; i++) {
        e[i] = add_child(registry, e[parents[i]], i);
    }
}

static void children_are_in_the_order_they_were_linked(fr_registry *r) {
    fr_entity e[7];
    plant(r, e);
    assert_tree(r, e[1], "1 ( 2 ( 5 6 ) 3 4 )");
    assert_int_equal(fr_entity_parent(r, e[1]), FR_NO_ENTITY);
    assert_ok(fr_entity_set_parent(r, e[2], e[1]));
    assert_tree(r, e[1], "1 ( 3 4 2 ( 5 6 ) )");
    assert_ok(fr_entity_set_parent(r, e[2], e[1]));
    assert_ok(fr_entity_set_parent(r, e[4], e[2]));
    assert_ok(fr_entity_set_parent(r, e[2], e[3]));
    assert_tree(r, e[1], "1 ( 3 ( 2 ( 5 6 4 ) ) )");
}

static void clearing_the_parent_makes_a_root_that_keeps_its_subtree(fr_registry *r) {
    fr_entity e[7];
    plant(r, e);
    assert_ok(fr_entity_set_parent(r, e[2], FR_NO_ENTITY));
    assert_ok(fr_entity_set_parent(r, e[2], FR_NO_ENTITY));
    assert_int_equal(fr_entity_parent(r, e[2]) | fr_entity_next_sibling(r, e[2]), FR_NO_ENTITY);
    assert_tree(r, e[1], "1 ( 3 4 )");
    assert_ok(fr_entity_destroy(r, e[1]));
    assert_tree(r, e[2], "2 ( 5 6 )");
}

static void the_parent_is_no_part_of_the_archetype(fr_registry *r) {
    fr_entity e[7];
    plant(r, e);
    assert_int_equal(fr_archetype_count(r), 1);
    assert_healths(health_query(r), "1 2 3 4 5 6");
    assert_ok(FR_ADD_TAG(r, e[2], Enemy));
    assert_ok(FR_REMOVE(r, e[3], Health));
    assert_ok(FR_REMOVE(r, e[3], Score));
    assert_ok(fr_registry_trim(r));
    assert_tree(r, e[1], "1 ( 2 ( 5 6 ) -1 4 )");
}

static void destroying_an_entity_takes_its_subtree_and_unlinks_it(fr_registry *r) {
    const char *const without[] = {
        [2] = "1 ( 3 4 7 )", [3] = "1 ( 2 ( 5 6 ) 4 7 )", [4] = "1 ( 2 ( 5 6 ) 3 7 )"};
    for (int doomed = 2; doomed <= 4; doomed++) {
        owned_ledger *ledger = owned_register(r, suite_ledger());
        fr_entity e[7];
        plant(r, e);
        assert_ok(FR_ADD(r, e[6], Owned, owned_make(ledger, 1)));
        assert_ok(fr_entity_destroy(r, e[doomed]));
        add_child(r, e[1], 7);
        assert_tree(r, e[1], without[doomed]);
        assert_ok(fr_entity_destroy(r, e[1]));
        assert_int_equal(fr_entity_count(r), 0);
        assert_int_equal(atomic_load(&ledger->live), 0);
    }
}

static void a_recycled_slot_inherits_no_links(fr_registry *r) {
    fr_entity e[7];
    plant(r, e);
    assert_ok(fr_entity_destroy(r, e[1]));
    for (int i = 0; i < 6; i++) {
        const fr_entity entity = create_health(r, i);
        assert_int_equal(fr_entity_parent(r, entity) | fr_entity_first_child(r, entity) |
                             fr_entity_next_sibling(r, entity),
                         FR_NO_ENTITY);
    }
}

static void a_link_that_would_close_a_cycle_is_refused(fr_registry *r) {
    fr_entity e[7];
    plant(r, e);
    assert_fails(fr_entity_set_parent(r, e[3], e[3]), FR_ERROR_ARGUMENT, "cycle");
    assert_fails(fr_entity_set_parent(r, e[2], e[5]), FR_ERROR_ARGUMENT, "cycle");
    assert_fails(fr_entity_set_parent(r, e[1], e[6]), FR_ERROR_ARGUMENT, "cycle");
    assert_tree(r, e[1], "1 ( 2 ( 5 6 ) 3 4 )");
}

static void link_each_under_the_other(fr_registry *registry, void *context) {
    const fr_entity *e = context;
    verify_ok(fr_entity_set_parent(registry, e[3], e[4]));
    verify_ok(fr_entity_set_parent(registry, e[4], e[3]));
    verify_ok(fr_entity_set_parent(registry, e[6], e[3]));
    verify(fr_entity_parent(registry, e[3]) == e[1]);
}

static void of_two_recorded_links_that_close_a_cycle_the_second_is_dropped(fr_registry *r) {
    const place places[] = {PLACE_HOOK, PLACE_PASS};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        fr_entity e[7];
        plant(r, e);
        assert_fails(run_in(r, places[i], link_each_under_the_other, e), FR_ERROR_ARGUMENT,
                     "cycle");
        assert_tree(r, e[1], "1 ( 2 ( 5 ) 4 ( 3 ( 6 ) ) )");
    }
}

static void turn_upside_down(fr_registry *registry, void *context) {
    const fr_entity *e = context;
    verify_ok(fr_entity_set_parent(registry, e[2], FR_NO_ENTITY));
    verify_ok(fr_entity_set_parent(registry, e[1], e[5]));
    add_child(registry, add_child(registry, e[2], 7), 8);
}

static void recorded_links_are_judged_in_order_and_may_join_new_entities(fr_registry *r) {
    fr_entity e[7];
    plant(r, e);
    assert_ok(run_in(r, PLACE_PASS, turn_upside_down, e));
    assert_tree(r, e[2], "2 ( 5 ( 1 ( 3 4 ) ) 6 7 ( 8 ) )");
}

static void destroy_then_relink(fr_registry *registry, void *context) {
    const fr_entity *e = context;
    verify_ok(fr_entity_destroy(registry, e[2]));
    verify_ok(fr_entity_destroy(registry, e[6]));
    verify_ok(fr_entity_set_parent(registry, e[5], e[1]));
    verify_ok(fr_entity_set_parent(registry, e[3], e[2]));
    verify(fr_entity_first_child(registry, e[2]) == e[5]);
}

static void a_recorded_destroy_takes_the_subtree_as_it_is_at_the_end(fr_registry *r) {
    fr_entity e[7];
    plant(r, e);
    assert_ok(run_in(r, PLACE_HOOK, destroy_then_relink, e));
    assert_tree(r, e[1], "1 ( 4 5 )");
    assert_int_equal(fr_entity_count(r), 3);
}

static void adopt_rows(const fr_view *view, void *context) {
    test_pause(view->offset == 0 ? 3 : 0);
    verify_ok(fr_entity_set_parent(view->registry, view->entities[0], *(fr_entity *)context));
}

static void links_from_a_pass_are_made_in_view_order(fr_registry *r) {
    spawn_numbered(r, 8);
    const fr_entity parent = create_health(r, 9);
    assert_ok(fr_query_each_async(fr_query_get(r, &(fr_query_desc){NULL, {FR_WITH(Score)}, 1}),
                                  adopt_rows, FR_COPY(parent)));
    assert_ok(fr_registry_execute_tasks(r));
    assert_tree(r, parent, "9 ( 0 1 2 3 4 5 6 7 )");
}

static void destroy_without_memory(fr_registry *registry, void *context) {
    verify_ok(fr_entity_destroy(registry, *(fr_entity *)context));
    verify_ok(suite_sync_without_memory(registry));
}

static void a_subtree_is_destroyed_even_when_memory_has_run_out(fr_registry *r) {
    fr_entity leaf;
    fr_entity root = add_chain(r, 2000, &leaf);
    for (int i = 0; i < 2000; i++) {
        add_child(r, root, i);
    }
    assert_ok(run_in(r, PLACE_HOOK, destroy_without_memory, &root));
    assert_int_equal(fr_entity_count(r), 0);
}

static void a_parent_may_have_very_many_children(fr_registry *r) {
    const fr_entity root = create_health(r, -1);
    for (int i = 0; i < 30000; i++) {
        add_child(r, root, i);
    }
    int count = 0;
    for (fr_entity child = fr_entity_first_child(r, root); child != FR_NO_ENTITY;
         child = fr_entity_next_sibling(r, child)) {
        verify(health_of(r, child) == count++);
    }
    assert_int_equal(count, 30000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(children_are_in_the_order_they_were_linked),
        TEST(clearing_the_parent_makes_a_root_that_keeps_its_subtree),
        TEST(the_parent_is_no_part_of_the_archetype),
        TEST(destroying_an_entity_takes_its_subtree_and_unlinks_it),
        TEST(a_recycled_slot_inherits_no_links),
        TEST(a_link_that_would_close_a_cycle_is_refused),
        TEST(of_two_recorded_links_that_close_a_cycle_the_second_is_dropped),
        TEST(recorded_links_are_judged_in_order_and_may_join_new_entities),
        TEST(a_recorded_destroy_takes_the_subtree_as_it_is_at_the_end),
        TEST(links_from_a_pass_are_made_in_view_order),
        TEST(a_subtree_is_destroyed_even_when_memory_has_run_out),
        TEST(a_parent_may_have_very_many_children),
    };
    return RUN_SUITE(tests);
}
