/* Propagation. Here an entity's Score is its Health plus its parent's Score. */
#include "behaviour.h"
#include "tree.h"

/* Returns how many entities were computed. */
static int propagate_to(fr_registry *registry, fr_type world) {
    atomic_int calls = 0;
    verify_ok(fr_hierarchy_propagate(
        registry, &(fr_propagate_desc){FR_ID(Health), world, add_to_parent, &calls}));
    return atomic_load(&calls);
}

static int propagate(fr_registry *registry) {
    return propagate_to(registry, FR_ID(Score));
}

/* 1 ( 10 ( 100 200 ) 20 ), created leaves first so that row order does not help. */
enum {
    ROOT,
    BRANCH,
    LEAF,
    OTHER_LEAF,
    TWIG,
    NODES
};

static void plant(fr_registry *registry, fr_entity e[NODES]) {
    const int values[NODES] = {1, 10, 100, 200, 20};
    const int parents[NODES] = {0, ROOT, BRANCH, BRANCH, ROOT};
    for (int i = NODES - 1; i >= 0; i--) {
        e[i] = add_child(registry, FR_NO_ENTITY, values[i]);
    }
    for (int i = 1; i < NODES; i++) {
        assert_ok(fr_entity_set_parent(registry, e[i], e[parents[i]]));
    }
    assert_int_equal(propagate(registry), NODES);
}

static const char *scores(fr_registry *registry, const fr_entity e[NODES]) {
    for (int i = 0; i < NODES; i++) {
        note("%d", score_of(registry, e[i]));
    }
    return journal_take();
}

static void parents_come_first_and_a_lone_entity_is_a_root(fr_registry *r) {
    assert_int_equal(propagate(r), 0);
    fr_entity e[NODES];
    plant(r, e);
    assert_string_equal(scores(r, e), "1 11 111 211 21");
    const fr_entity lone = FR_CREATE(r, FR_VALUE(Health, {7}), FR_ZERO(Score));
    assert_int_equal(propagate(r), 1);
    assert_int_equal(score_of(r, lone), 7);
}

static void only_the_subtrees_of_changed_locals_are_computed(fr_registry *r) {
    fr_entity e[NODES];
    plant(r, e);
    assert_int_equal(propagate(r), 0);
    FR_GET_MUT(r, e[BRANCH], Health)->value = 30;
    FR_GET_MUT(r, e[LEAF], Health)->value = 300;
    assert_int_equal(propagate(r), 3);
    assert_ok(FR_ADD(r, e[TWIG], Health, {40}));
    assert_int_equal(propagate(r), 1);
    assert_string_equal(scores(r, e), "1 31 331 231 41");
}

static void a_filter_sees_what_was_computed_of_a_sparse_type(fr_registry *r) {
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Score), .sparse = true}));
    fr_entity e[NODES];
    plant(r, e);
    fr_query *query = FR_QUERY(r, FR_CHANGED(Score));
    atomic_size_t rows = 0;
    assert_ok(fr_query_each(query, count_rows, &rows));
    FR_GET_MUT(r, e[BRANCH], Health)->value = 30;
    assert_int_equal(propagate(r), 3);
    assert_ok(fr_query_each(query, count_rows, &rows));
    assert_int_equal(rows, NODES + 3);
}

static void a_move_between_archetypes_computes_nothing_and_loses_nothing(fr_registry *r) {
    fr_entity e[NODES];
    plant(r, e);
    assert_ok(FR_ADD_TAG(r, e[BRANCH], Enemy));
    assert_ok(fr_entity_destroy(r, e[TWIG]));
    assert_int_equal(propagate(r), 0);
    assert_ok(fr_registry_trim(r));
    FR_GET_MUT(r, e[ROOT], Health)->value = 2;
    assert_int_equal(propagate(r), 4);
    assert_string_equal(scores(r, e), "2 12 112 212 -1");
}

static void a_new_parent_computes_the_subtree(fr_registry *r) {
    fr_entity e[NODES];
    plant(r, e);
    assert_ok(fr_entity_set_parent(r, e[BRANCH], e[TWIG]));
    assert_int_equal(propagate(r), 3);
    assert_string_equal(scores(r, e), "1 31 131 231 21");
    assert_ok(fr_entity_set_parent(r, e[BRANCH], FR_NO_ENTITY));
    assert_int_equal(propagate(r), 3);
    assert_string_equal(scores(r, e), "1 10 110 210 21");
}

static void under_a_parent_that_lacks_either_type_an_entity_starts_afresh(fr_registry *r) {
    fr_entity e[NODES];
    plant(r, e);
    assert_ok(FR_REMOVE(r, e[BRANCH], Score));
    propagate(r);
    assert_string_equal(scores(r, e), "1 -1 100 200 21");
    assert_ok(FR_ADD(r, e[BRANCH], Score, {0}));
    propagate(r);
    assert_string_equal(scores(r, e), "1 11 111 211 21");
    assert_ok(FR_REMOVE(r, e[BRANCH], Health));
    propagate(r);
    assert_string_equal(scores(r, e), "1 11 100 200 21");
}

static void disabled_entities_and_prefabs_take_part(fr_registry *r) {
    fr_entity e[NODES];
    plant(r, e);
    assert_ok(FR_ADD_TAG(r, e[TWIG], fr_disabled));
    assert_ok(fr_prefab_make(r, e[BRANCH]));
    FR_GET_MUT(r, e[ROOT], Health)->value = 2;
    propagate(r);
    assert_string_equal(scores(r, e), "2 12 112 212 22");
}

static void each_pair_of_types_keeps_its_own_account(fr_registry *r) {
    fr_entity e[NODES];
    plant(r, e);
    for (int i = 0; i < NODES; i++) {
        assert_ok(FR_ADD(r, e[i], Ping, {0}));
    }
    assert_int_equal(propagate_to(r, FR_ID(Ping)), NODES);
    FR_GET_MUT(r, e[BRANCH], Health)->value = 30;
    assert_int_equal(propagate(r), 3);
    assert_int_equal(propagate_to(r, FR_ID(Ping)), 3);
    assert_int_equal(FR_GET(r, e[LEAF], Ping)->value, 131);
}

static void gaining_a_type_of_one_pair_computes_nothing_for_another(fr_registry *r) {
    fr_entity e[NODES];
    plant(r, e);
    assert_int_equal(propagate_to(r, FR_ID(Ping)), 0);
    assert_ok(FR_ADD(r, e[ROOT], Ping, {0}));
    assert_int_equal(propagate(r), 0);
    assert_int_equal(propagate_to(r, FR_ID(Ping)), 1);
}

static void add_twice(void *world, const void *local, const void *parent_world, void *context) {
    add_to_parent(world, &(Health){2 * ((const Health *)local)->value}, parent_world, context);
}

static void another_function_computes_everything_again(fr_registry *r) {
    fr_entity e[NODES];
    plant(r, e);
    atomic_int calls = 0;
    const fr_propagate_desc reloaded = {FR_ID(Health), FR_ID(Score), add_twice, &calls};
    assert_ok(fr_hierarchy_propagate(r, &reloaded));
    assert_string_equal(scores(r, e), "2 22 222 422 42");
    assert_ok(fr_hierarchy_propagate(r, &reloaded));
    assert_int_equal(atomic_load(&calls), NODES);
    assert_int_equal(propagate(r), NODES);
    assert_string_equal(scores(r, e), "1 11 111 211 21");
}

static void what_is_computed_counts_as_changed(fr_registry *r) {
    fr_entity e[NODES];
    plant(r, e);
    fr_query *query = FR_QUERY(r, FR_READ(Health), FR_CHANGED(Score));
    healths_in(query);
    FR_GET_MUT(r, e[BRANCH], Health)->value = 30;
    propagate(r);
    assert_healths(query, "200 100 30");
}

static void copy_score_to_ping(const fr_view *view, void *context) {
    (void)context;
    test_pause(3);
    FR_COLUMN_MUT(view, Ping)->value = FR_COLUMN(view, Score)->value;
}

static void propagate_between_passes(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(
        fr_query_each_async(FR_QUERY(registry, FR_WRITE(Health)), increment_health, FR_NO_CONTEXT));
    verify_ok(fr_query_each_async(FR_QUERY(registry, FR_READ(Score), FR_WRITE(Ping)),
                                  copy_score_to_ping, FR_NO_CONTEXT));
    verify(propagate(registry) == NODES);
}

static void it_comes_after_the_passes_queued_before_it(fr_registry *r) {
    fr_entity e[NODES];
    plant(r, e);
    assert_ok(FR_ADD(r, e[LEAF], Ping, {0}));
    assert_ok(run_in(r, PLACE_HOOK, propagate_between_passes, NULL));
    assert_string_equal(scores(r, e), "2 13 114 214 23");
    assert_int_equal(FR_GET(r, e[LEAF], Ping)->value, 111);
}

static void the_two_types_are_real_distinct_and_not_tags(fr_registry *r) {
    const fr_type pairs[][2] = {{FR_ID(Health), FR_ID(Health)},
                                {FR_ID(Enemy), FR_ID(Score)},
                                {FR_ID(Health), FR_ID(Enemy)},
                                {0, FR_ID(Score)},
                                {FR_ID(Health), 60000}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const fr_propagate_desc desc = {pairs[i][0], pairs[i][1], add_to_parent, NULL};
        assert_result(fr_hierarchy_propagate(r, &desc), FR_ERROR_ARGUMENT);
    }
}

enum {
    FOREST = 3000
};

static int expected_score(fr_registry *registry, fr_entity entity) {
    int total = 0;
    while (FR_HAS(registry, entity, Health) && FR_HAS(registry, entity, Score)) {
        total += health_of(registry, entity);
        entity = fr_entity_parent(registry, entity);
    }
    return total;
}

/* A parent always comes earlier in `e`, so no link closes a cycle. */
static void edit_at_random(fr_registry *registry, fr_entity *e, uint64_t *random) {
    const uint32_t i = 1 + test_random_below(random, FOREST - 1);
    const fr_entity earlier = e[test_random_below(random, i)];
    const fr_entity parent = fr_entity_alive(registry, earlier) ? earlier : FR_NO_ENTITY;
    const uint32_t choice = test_random_below(random, 12);
    if (!fr_entity_alive(registry, e[i])) {
        e[i] = add_child(registry, parent, (int)i);
    } else if (choice < 4) {
        verify_ok(FR_ADD(registry, e[i], Health, {(int)test_random_below(random, 1000)}));
    } else if (choice < 7) {
        verify_ok(fr_entity_set_parent(registry, e[i], parent));
    } else if (choice < 9) {
        verify_ok(FR_ADD_TAG(registry, e[i], Enemy));
    } else if (choice < 11) {
        verify_ok(FR_HAS(registry, e[i], Score) ? FR_REMOVE(registry, e[i], Score)
                                                : FR_ADD(registry, e[i], Score, {0}));
    } else {
        verify_ok(fr_entity_destroy(registry, e[i]));
    }
}

static void random_edits_give_what_computing_everything_would(fr_registry *r) {
    static fr_entity e[FOREST];
    for (uint64_t seed = 1; seed <= test_scale(); seed++) {
        r = suite_reopen((fr_registry_desc){.chunk_capacity = seed % 2 == 0 ? 0 : 50});
        uint64_t random = seed;
        for (uint32_t i = 0; i < FOREST; i++) {
            e[i] = add_child(r, i < 5 ? FR_NO_ENTITY : e[test_random_below(&random, i)], (int)i);
        }
        for (int round = 0; round < 15; round++) {
            for (int edit = 0; edit < round * round; edit++) {
                edit_at_random(r, e, &random);
            }
            propagate(r);
            for (size_t i = 0; i < FOREST; i++) {
                if (FR_HAS(r, e[i], Score) && score_of(r, e[i]) != expected_score(r, e[i])) {
                    fail_msg("seed %d, round %d, entity %d", (int)seed, round, (int)i);
                }
            }
        }
    }
}

static void a_second_layout_of_a_name_is_refused(fr_registry *r) {
    create_health(r, 1);
    const fr_propagate_desc desc = {fr_type_define("Health", 8, 4), FR_ID(Score), add_to_parent,
                                    NULL};
    assert_fails(fr_hierarchy_propagate(r, &desc), FR_ERROR_EXISTS, "Health");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(parents_come_first_and_a_lone_entity_is_a_root),
        TEST(only_the_subtrees_of_changed_locals_are_computed),
        TEST(a_filter_sees_what_was_computed_of_a_sparse_type),
        TEST(a_move_between_archetypes_computes_nothing_and_loses_nothing),
        TEST(a_new_parent_computes_the_subtree),
        TEST(under_a_parent_that_lacks_either_type_an_entity_starts_afresh),
        TEST(disabled_entities_and_prefabs_take_part),
        TEST(each_pair_of_types_keeps_its_own_account),
        TEST(gaining_a_type_of_one_pair_computes_nothing_for_another),
        TEST(another_function_computes_everything_again),
        TEST(what_is_computed_counts_as_changed),
        TEST(it_comes_after_the_passes_queued_before_it),
        TEST(the_two_types_are_real_distinct_and_not_tags),
        TEST(random_edits_give_what_computing_everything_would),
        TEST(a_second_layout_of_a_name_is_refused),
    };
    return RUN_SUITE(tests);
}
