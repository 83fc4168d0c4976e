/* Clones of entities and subtrees, and prefabs. */
#include "behaviour.h"
#include "tree.h"

#define SHAPE "1 ( 2 ( 3 ) 4 )"

/* The entity with Health 3 also owns a 30. */
static fr_entity plant(fr_registry *registry) {
    owned_ledger *ledger = owned_register(registry, suite_ledger());
    const fr_entity root = add_child(registry, FR_NO_ENTITY, 1);
    const fr_entity leaf = add_child(registry, add_child(registry, root, 2), 3);
    assert_ok(FR_ADD(registry, leaf, Owned, owned_make(ledger, 30)));
    assert_ok(FR_ADD_TAG(registry, add_child(registry, root, 4), Enemy));
    return root;
}

static fr_entity leaf_of(const fr_registry *registry, fr_entity root) {
    return fr_entity_first_child(registry, fr_entity_first_child(registry, root));
}

static void a_clone_is_a_root_with_copies_of_the_whole_subtree(fr_registry *r) {
    const fr_entity source = plant(r);
    const fr_entity above = add_child(r, FR_NO_ENTITY, 0);
    assert_ok(fr_entity_set_parent(r, source, above));
    add_child(r, above, 9);
    const fr_entity clone = fr_entity_clone(r, source, NULL, 0);
    assert_int_equal(fr_entity_parent(r, clone), FR_NO_ENTITY);
    assert_tree(r, above, "0 ( " SHAPE " 9 )");
    assert_int_equal(owned_alive(), 2);
    assert_ok(fr_entity_destroy(r, above));
    assert_tree(r, clone, SHAPE);
    assert_int_equal(owned_of(r, leaf_of(r, clone)), 30);
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_WITH(Enemy)), "4");
    assert_int_equal(fr_entity_count(r), 4);
}

static void entities_without_components_and_zero_values_are_cloned(fr_registry *r) {
    const owned_ledger *ledger = owned_register(r, suite_ledger());
    const fr_entity bare = fr_entity_create(r, NULL, 0);
    assert_true(fr_entity_alive(r, fr_entity_clone(r, bare, NULL, 0)));
    assert_ok(fr_entity_set_parent(r, FR_CREATE(r, FR_ZERO(Owned)), bare));
    assert_int_equal(owned_of(r, fr_entity_first_child(r, fr_entity_clone(r, bare, NULL, 0))), 0);
    assert_int_equal(atomic_load(&ledger->copies), 0);
}

static void values_are_added_to_the_copys_root_and_taken_over(fr_registry *r) {
    const fr_entity source = plant(r);
    assert_ok(FR_ADD(r, source, Owned, owned_make(suite_ledger(), 10)));
    const Owned replacement = owned_make(suite_ledger(), 11);
    const fr_value values[] = {FR_VALUE(Owned, replacement),
                               FR_ZERO(Frozen),
                               {FR_ID(Score), FR_GET(r, leaf_of(r, source), Health)}};
    const fr_entity clone = fr_entity_clone(r, source, values, COUNT_OF(values));
    assert_ptr_equal(FR_GET(r, clone, Owned)->number, replacement.number);
    assert_int_equal(score_of(r, clone), 3);
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_WITH(Frozen)), "1");
    assert_int_equal(owned_of(r, source), 10);
    assert_int_equal(owned_alive(), 4);
}

static void clone_between_changes(fr_registry *registry, void *context) {
    fr_entity *e = context;
    add_child(registry, e[0], 5);
    e[1] = fr_entity_clone(registry, e[0], &(fr_value)FR_VALUE(Score, {7}), 1);
    verify(fr_entity_alive(registry, e[1]) && !FR_HAS(registry, e[1], Health));
    add_child(registry, e[0], 6);
    e[2] = fr_entity_clone(registry, e[1], NULL, 0);
    verify_ok(fr_entity_destroy(registry, e[0]));
}

static void a_recorded_clone_copies_the_source_as_it_is_when_applied(fr_registry *r) {
    const place places[] = {PLACE_HOOK, PLACE_PASS};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        fr_entity e[3] = {plant(r)};
        assert_ok(run_in(r, places[i], clone_between_changes, e));
        assert_tree(r, e[1], "1 ( 2 ( 3 ) 4 5 )");
        assert_tree(r, e[2], "1 ( 2 ( 3 ) 4 5 )");
        assert_int_equal(score_of(r, e[2]), 7);
    }
}

static void clone_with_a_value(fr_registry *registry, void *context) {
    fr_entity *e = context;
    const Owned value = owned_make(suite_ledger(), 1);
    e[1] = fr_entity_clone(registry, e[0], &(fr_value)FR_VALUE(Owned, value), 1);
    if (e[1] == FR_NO_ENTITY) {
        owned_drop(suite_ledger(), value);
    }
}

/* Immediate or recorded, the clone of e[0] fails with `expected` and leaves nothing behind. */
static void assert_clone_fails(fr_registry *registry, fr_entity source, fr_result expected,
                               int failing_copy) {
    owned_ledger *ledger = suite_ledger();
    const size_t count = fr_entity_count(registry);
    const int values = owned_alive();
    for (int recorded = 0; recorded <= 1; recorded++) {
        fr_entity e[2] = {source};
        atomic_store(&ledger->fail_copy_at, atomic_load(&ledger->copies) + failing_copy);
        assert_result(
            run_in(registry, recorded ? PLACE_HOOK : PLACE_OUTSIDE, clone_with_a_value, e),
            recorded ? expected : FR_OK);
        assert_last_error(expected, "");
        assert_false(fr_entity_alive(registry, e[1]));
        assert_int_equal(fr_entity_count(registry), count);
        assert_int_equal(owned_alive(), values);
    }
}

static void a_failed_copy_undoes_the_whole_clone(fr_registry *r) {
    const fr_entity source = plant(r);
    assert_ok(FR_ADD(r, add_child(r, source, 5), Owned, owned_make(suite_ledger(), 50)));
    assert_clone_fails(r, source, FR_ERROR_USER, 1);
    assert_clone_fails(r, source, FR_ERROR_USER, 2);
}

static void a_value_with_destroy_but_no_copy_cannot_be_cloned(fr_registry *r) {
    const fr_entity source = plant(r);
    fr_component_desc hooks = owned_hooks(suite_ledger());
    hooks.copy = NULL;
    assert_ok(fr_component_register(r, &hooks));
    assert_clone_fails(r, source, FR_ERROR_ARGUMENT, 0);
    assert_last_error(FR_ERROR_ARGUMENT, "Owned");
}

static void a_clone_past_max_entities_creates_none(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 7});
    assert_clone_fails(r, plant(r), FR_ERROR_LIMIT, 0);
}

static void clone_the_dying(fr_registry *registry, const fr_change *change, void *context) {
    *(fr_entity *)context = fr_entity_clone(registry, change->entity, NULL, 0);
}

/* At each size, so also where the free list is just full. */
static void the_slot_of_a_dropped_clone_is_used_again(fr_registry *r) {
    fr_entity dropped = FR_NO_ENTITY;
    const fr_observer_desc cloning = {FR_ID(Health), .on_remove = clone_the_dying,
                                      .context = &dropped};
    for (size_t others = 0; others < 300; others++) {
        r = suite_reopen((fr_registry_desc){0});
        assert_ok(fr_observer_register(r, &cloning, NULL));
        assert_ok(FR_SPAWN(r, others, FR_ZERO(Enemy)));
        const fr_entity source = create_health(r, 1);
        assert_ok(fr_entity_destroy(r, source));
        assert_false(fr_entity_alive(r, dropped));
        assert_int_equal(fr_entity_index(create_health(r, 1)), fr_entity_index(source));
        assert_int_equal(fr_entity_index(create_health(r, 1)), fr_entity_index(dropped));
    }
}

typedef struct Links {
    fr_entity inside[2], outside, none;
} Links;
FR_TYPE(Links);

static void described_handles_into_the_subtree_point_into_the_copy(fr_registry *r) {
    assert_ok(FR_DESCRIBE(r, Links, FR_HANDLE(Links, inside), FR_HANDLE(Links, outside),
                          FR_HANDLE(Links, none)));
    const fr_entity source = plant(r);
    const fr_entity outsider = create_health(r, 9);
    const Links links = {{source, leaf_of(r, source)}, outsider, FR_NO_ENTITY};
    assert_ok(FR_ADD(r, leaf_of(r, source), Links, links));
    const fr_entity clone = fr_entity_clone(r, source, &(fr_value){FR_ID(Links), &links}, 1);
    const Links expected = {{clone, leaf_of(r, clone)}, outsider, FR_NO_ENTITY};
    assert_memory_equal(FR_GET(r, leaf_of(r, clone), Links), &expected, sizeof expected);
    assert_memory_equal(FR_GET(r, clone, Links), &links, sizeof links);
    assert_memory_equal(FR_GET(r, leaf_of(r, source), Links), &links, sizeof links);
}

static fr_entity plant_prefab(fr_registry *registry) {
    const fr_entity prefab = plant(registry);
    assert_ok(fr_prefab_make(registry, prefab));
    return prefab;
}

static size_t prefab_count(fr_registry *registry) {
    return fr_query_count(FR_QUERY(registry, FR_WITH(fr_prefab)));
}

static void queries_skip_a_prefabs_present_subtree_unless_they_name_the_tag(fr_registry *r) {
    const fr_entity prefab = plant_prefab(r);
    assert_ok(fr_prefab_make(r, prefab));
    assert_healths(health_query(r), "");
    assert_int_equal(prefab_count(r), 4);
    assert_tree(r, prefab, SHAPE);
    add_child(r, prefab, 5);
    assert_healths(health_query(r), "5");
}

static void make_prefab_of_new_tree(fr_registry *registry, void *context) {
    const fr_entity root = add_child(registry, FR_NO_ENTITY, 1);
    add_child(registry, root, 2);
    verify_ok(fr_prefab_make(registry, root));
    add_child(registry, root, 3);
    *(fr_entity *)context = FR_INSTANTIATE(registry, root, FR_VALUE(Health, {9}));
}

static void a_prefab_may_be_built_made_and_instantiated_before_one_sync_point(fr_registry *r) {
    fr_entity instance = FR_NO_ENTITY;
    assert_ok(run_in(r, PLACE_PASS, make_prefab_of_new_tree, &instance));
    assert_int_equal(prefab_count(r), 2);
    assert_tree(r, instance, "9 ( 2 3 )");
}

static void instances_lose_the_tag_and_clones_keep_it(fr_registry *r) {
    const fr_entity prefab = plant_prefab(r);
    assert_ok(FR_ADD_TAG(r, leaf_of(r, prefab), fr_disabled));
    const fr_entity instance = FR_INSTANTIATE(r, prefab, FR_VALUE(Health, {9}));
    assert_tree(r, instance, "9 ( 2 ( 3 ) 4 )");
    assert_int_equal(total_health(r), 9 + 2 + 4);
    assert_tree(r, fr_entity_clone(r, prefab, NULL, 0), SHAPE);
    assert_int_equal(fr_query_count(FR_QUERY(r, FR_WITH(fr_prefab), FR_READ_OPTIONAL(fr_disabled))),
                     8);
    assert_ok(fr_entity_destroy(r, prefab));
    assert_int_equal(owned_of(r, leaf_of(r, instance)), 30);
}

static void number_roots(const fr_view *view, void *context) {
    for (uint32_t row = 0; row < view->count; row++) {
        verify(fr_entity_parent(view->registry, view->entities[row]) == FR_NO_ENTITY);
        verify(owned_of(view->registry, leaf_of(view->registry, view->entities[row])) == 30);
        verify(*FR_COLUMN(view, Owned)[row].number == 7 && FR_COLUMN(view, Health)[row].value == 1);
        FR_COLUMN_MUT(view, Health)[row].value = *(const int *)context + (int)(view->offset + row);
    }
}

static fr_result spawn_five(fr_registry *registry, fr_entity prefab) {
    const Owned value = owned_make(suite_ledger(), 7);
    const fr_value values[] = {FR_VALUE(Owned, value), FR_ZERO(Frozen)};
    const int first = 10;
    const fr_result result = fr_prefab_spawn(
        registry, prefab, &(fr_spawn_desc){5, values, 2, number_roots, FR_COPY(first)});
    owned_drop(suite_ledger(), value);
    return result;
}

static void spawn_instances(fr_registry *registry, void *context) {
    verify_ok(spawn_five(registry, *(fr_entity *)context));
}

static void a_prefab_spawn_copies_the_values_and_init_iterates_over_the_roots(fr_registry *r) {
    const place places[] = {PLACE_OUTSIDE, PLACE_HOOK, PLACE_PASS};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        r = suite_reopen((fr_registry_desc){.chunk_capacity = 2, .strict_determinism = true});
        fr_entity prefab = plant_prefab(r);
        assert_ok(run_in(r, places[i], spawn_instances, &prefab));
        assert_healths(FR_QUERY(r, FR_READ(Health), FR_WITH(Frozen)), "10 11 12 13 14");
        assert_tree(r, with_health(r, 13), "13 ( 2 ( 3 ) 4 )");
        assert_int_equal(owned_alive(), 1 + 5 * 2);
    }
}

static void count_roots(const fr_view *view, void *context) {
    for (uint32_t row = 0; row < view->count; row++) {
        verify(FR_COLUMN(view, Health)[row].value == 1);
    }
    count_rows(view, context);
}

static void init_sees_only_the_roots_when_children_share_their_archetype(fr_registry *r) {
    const fr_entity prefab = plant_prefab(r);
    atomic_size_t roots = 0;
    fr_spawn_desc desc = {.count = 300, .init = count_roots, .context = FR_BORROW(&roots)};
    assert_ok(fr_prefab_spawn(r, prefab, &desc));
    desc.count = 0;
    assert_ok(fr_prefab_spawn(r, prefab, &desc));
    assert_int_equal(atomic_load(&roots), 300);
    assert_int_equal(total_health(r), 300 * 10);
}

static void a_prefab_spawn_makes_all_or_none(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 24});
    const fr_entity prefab = plant_prefab(r);
    owned_ledger *ledger = suite_ledger();
    for (int failing = 1; failing <= 10; failing++) {
        atomic_store(&ledger->fail_copy_at, atomic_load(&ledger->copies) + failing);
        assert_result(spawn_five(r, prefab), FR_ERROR_USER);
    }
    create_health(r, 0);
    assert_result(spawn_five(r, prefab), FR_ERROR_LIMIT);
    assert_int_equal(fr_entity_count(r), 5);
    assert_int_equal(owned_alive(), 1);
}

enum {
    HAS_ROW = 1,
    HAS_SPARSE_VALUE = 2,
    HAS_OWN_HANDLE = 4,
    HAS_CHILDREN = 8,
    HAS_OVERRIDES = 16,
    ALL_TRAITS = 32
};

static void note_added(fr_registry *registry, const fr_change *change, void *context) {
    (void)registry;
    *(fr_entity *)context = *(fr_entity *)context * 31 + change->entity;
}

/* `heard` sums up what its observers are told, in order. */
static fr_entity prefab_with(fr_registry *r, unsigned traits, fr_entity *heard) {
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Ping), .sparse = true}));
    assert_ok(FR_DESCRIBE(r, Links, FR_HANDLE(Links, inside), FR_HANDLE(Links, outside),
                          FR_HANDLE(Links, none)));
    const fr_entity prefab =
        (traits & HAS_ROW) != 0 ? add_child(r, FR_NO_ENTITY, 1) : fr_entity_create(r, NULL, 0);
    if ((traits & HAS_SPARSE_VALUE) != 0) {
        assert_ok(FR_ADD(r, prefab, Ping, {5}));
    }
    if ((traits & HAS_OWN_HANDLE) != 0) {
        assert_ok(FR_ADD(r, prefab, Links, {.inside = {prefab}}));
    }
    if ((traits & HAS_CHILDREN) != 0) {
        add_child(r, prefab, 2);
        assert_ok(FR_ADD_TAG(r, add_child(r, prefab, 3), Enemy));
    }
    assert_ok(fr_prefab_make(r, prefab));
    assert_ok(propagate_health(r));
    const fr_type observed[] = {FR_ID(Health), FR_ID(Ping), FR_ID(Score)};
    for (size_t i = 0; i < COUNT_OF(observed); i++) {
        assert_ok(fr_observer_register(
            r, &(fr_observer_desc){observed[i], note_added, .context = heard}, NULL));
    }
    return prefab;
}

/* The first instance leaves the others to start in the middle of a chunk. */
static void a_prefab_spawn_gives_the_world_that_as_many_instances_give(fr_registry *r) {
    const fr_registry_desc desc = {.chunk_capacity = 7};
    const fr_value values[] = {FR_VALUE(Position, {3, 4}), FR_ZERO(Health), FR_ZERO(Frozen)};
    for (unsigned traits = 0; traits < ALL_TRAITS; traits++) {
        const size_t value_count = (traits & HAS_OVERRIDES) != 0 ? COUNT_OF(values) : 0;
        fixture singly;
        fr_entity heard[2] = {0};
        r = suite_reopen(desc);
        const fr_entity prefab = prefab_with(r, traits, &heard[0]);
        prefab_with(fixture_open(&singly, desc), traits, &heard[1]);
        fr_prefab_instantiate(r, prefab, values, value_count);
        assert_ok(fr_prefab_spawn(r, prefab, &(fr_spawn_desc){.count = 19, values, value_count}));
        for (int i = 0; i < 20; i++) {
            fr_prefab_instantiate(singly.registry, prefab, values, value_count);
        }
        assert_int_equal(heard[0], heard[1]);
        assert_ok(propagate_health(r));
        assert_ok(propagate_health(singly.registry));
        fr_difference difference;
        assert_ok(fr_world_compare(r, singly.registry, &difference));
        assert_string_equal(difference.text, "");
        assert_int_equal(fr_entity_count(r), (traits & HAS_CHILDREN) != 0 ? 63 : 21);
        assert_int_equal(fr_component_count(r, FR_ID(Ping)),
                         (traits & HAS_SPARSE_VALUE) != 0 ? 21 : 0);
        fixture_close(&singly);
        suite_close();
    }
}

static void ask_for_handles(fr_registry *registry, void *context) {
    verify(fr_entity_clone(registry, *(fr_entity *)context, NULL, 0) == FR_NO_ENTITY);
    verify(fr_prefab_instantiate(registry, *(fr_entity *)context, NULL, 0) == FR_NO_ENTITY);
}

static void strict_determinism_refuses_clones_in_async_callbacks(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.strict_determinism = true});
    assert_fails(run_in(r, PLACE_PASS, ask_for_handles, &(fr_entity){plant_prefab(r)}),
                 FR_ERROR_STATE, "strict_determinism");
}

static void handles_are_re_pointed_throughout_a_large_subtree(fr_registry *r) {
    assert_ok(FR_DESCRIBE(r, Links, FR_HANDLE(Links, inside)));
    const fr_entity source = add_child(r, FR_NO_ENTITY, 0);
    fr_entity previous = source;
    for (int i = 0; i < 500; i++) {
        const fr_entity child = add_child(r, source, i);
        assert_ok(FR_ADD(r, child, Links, {.inside = {previous, dead_entity(r)}}));
        previous = child;
    }
    previous = fr_entity_clone(r, source, NULL, 0);
    for (fr_entity child = fr_entity_first_child(r, previous); child != FR_NO_ENTITY;
         child = fr_entity_next_sibling(r, child)) {
        assert_int_equal(FR_GET(r, child, Links)->inside[0], previous);
        assert_false(fr_entity_alive(r, FR_GET(r, child, Links)->inside[1]));
        previous = child;
    }
    assert_int_equal(health_of(r, previous), 499);
}

static void a_prefab_of_very_many_types_is_copied_whole(fr_registry *r) {
    enum {
        TYPES = 70,
        COPIES = 3
    };
    const fr_entity prefab = create_health(r, 1);
    for (int i = 0; i < TYPES; i++) {
        const fr_type type = numbered_type((size_t)i, sizeof i);
        assert_ok(fr_entity_add(r, prefab, &(fr_value){type, &i}, 1));
    }
    assert_ok(fr_prefab_make(r, prefab));
    assert_ok(fr_prefab_spawn(r, prefab, &(fr_spawn_desc){.count = COPIES}));
    fr_entity copies[COPIES];
    assert_int_equal(fr_query_entities(health_query(r), copies, COPIES), COPIES);
    for (int i = 0; i < TYPES * COPIES; i++) {
        const int number = i / COPIES;
        assert_memory_equal(
            fr_entity_get(r, copies[i % COPIES], numbered_type((size_t)number, sizeof i)), &number,
            sizeof number);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_clone_is_a_root_with_copies_of_the_whole_subtree),
        TEST(entities_without_components_and_zero_values_are_cloned),
        TEST(values_are_added_to_the_copys_root_and_taken_over),
        TEST(a_recorded_clone_copies_the_source_as_it_is_when_applied),
        TEST(a_failed_copy_undoes_the_whole_clone),
        TEST(a_value_with_destroy_but_no_copy_cannot_be_cloned),
        TEST(a_clone_past_max_entities_creates_none),
        TEST(the_slot_of_a_dropped_clone_is_used_again),
        TEST(described_handles_into_the_subtree_point_into_the_copy),
        TEST(queries_skip_a_prefabs_present_subtree_unless_they_name_the_tag),
        TEST(a_prefab_may_be_built_made_and_instantiated_before_one_sync_point),
        TEST(instances_lose_the_tag_and_clones_keep_it),
        TEST(a_prefab_spawn_copies_the_values_and_init_iterates_over_the_roots),
        TEST(init_sees_only_the_roots_when_children_share_their_archetype),
        TEST(a_prefab_spawn_makes_all_or_none),
        TEST(a_prefab_of_very_many_types_is_copied_whole),
        TEST(a_prefab_spawn_gives_the_world_that_as_many_instances_give),
        TEST(strict_determinism_refuses_clones_in_async_callbacks),
        TEST(handles_are_re_pointed_throughout_a_large_subtree),
    };
    return RUN_SUITE(tests);
}
