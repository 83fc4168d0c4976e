/* fr_parent: learning of parent changes, and making entities under a parent. */
#include "behaviour.h"
#include "tree.h"

static fr_entity parent_of(fr_registry *r, fr_entity entity) {
    const fr_parent *parent = FR_GET(r, entity, fr_parent);
    return parent != NULL ? parent->entity : FR_NO_ENTITY;
}

static const char *unread(fr_query *query) {
    assert_ok(fr_query_each(query, note_health, NULL));
    return journal_take();
}

static void filters_and_logs_follow_the_links(fr_registry *r) {
    const fr_entity first = add_child(r, FR_NO_ENTITY, 1);
    const fr_entity second = add_child(r, first, 2);
    const fr_entity third = add_child(r, FR_NO_ENTITY, 3);
    assert_true(FR_HAS(r, second, fr_parent) && !FR_HAS(r, first, fr_parent));
    assert_int_equal(parent_of(r, second), first);
    fr_query *changed = FR_QUERY(r, FR_READ(Health), FR_CHANGED(fr_parent));
    fr_query *added = FR_QUERY(r, FR_READ(Health), FR_ADDED(fr_parent));
    assert_ok(fr_component_removed(r, FR_ID(fr_parent), NULL, NULL));
    assert_string_equal(unread(changed), "2");
    assert_string_equal(unread(added), "2");
    assert_healths(FR_QUERY(r, FR_READ(Health), FR_WITHOUT(fr_parent)), "1 3");

    assert_ok(fr_entity_set_parent(r, third, first));
    assert_ok(fr_entity_set_parent(r, second, third));
    assert_string_equal(unread(changed), "2 3");
    assert_string_equal(unread(added), "3");
    assert_string_equal(unread(changed), "");
    assert_int_equal(fr_entity_types(r, second, NULL, 0), 2);

    assert_ok(fr_entity_set_parent(r, third, FR_NO_ENTITY));
    assert_ok(fr_entity_destroy(r, third));
    const fr_entity *removed = NULL;
    size_t count = 0;
    assert_ok(fr_component_removed(r, FR_ID(fr_parent), &removed, &count));
    assert_int_equal(count, 2);
    assert_true(removed[0] == third && removed[1] == second);
}

/* Notes "2<1" for child 2 of parent 1, and the previous parent, if any. */
static void note_link(fr_registry *r, const fr_change *change, void *sign) {
    const fr_entity parent = fr_entity_parent(r, change->entity);
    verify(parent == parent_of(r, change->entity));
    note("%s%d<%d", (const char *)sign, health_of(r, change->entity), health_of(r, parent));
    if (change->previous != NULL) {
        note("was %d", health_of(r, ((const fr_parent *)change->previous)->entity));
    }
}

static void observers_hear_of_each_link(fr_registry *r) {
    assert_ok(fr_observer_register(
        r, &(fr_observer_desc){FR_ID(fr_parent), note_link, note_link, NULL, "+"}, NULL));
    assert_ok(fr_observer_register(
        r, &(fr_observer_desc){FR_ID(fr_parent), .on_remove = note_link, "-"}, NULL));
    const fr_entity first = add_child(r, FR_NO_ENTITY, 1);
    const fr_entity second = add_child(r, first, 2);
    const fr_entity third = add_child(r, second, 3);
    assert_ok(fr_entity_set_parent(r, third, first));
    assert_ok(fr_entity_set_parent(r, second, FR_NO_ENTITY));
    assert_journal("+2<1 +3<2 +3<1 was 2 -2<1");

    const fr_entity copy = fr_entity_clone(r, first, (fr_value[]){FR_VALUE(Health, {4})}, 1);
    assert_false(FR_HAS(r, fr_entity_clone(r, third, NULL, 0), fr_parent));
    assert_ok(fr_entity_destroy(r, copy));
    assert_journal("+3<4 -3<4");

    fr_bytes save;
    assert_ok(fr_world_save(r, &save));
    assert_ok(fr_world_load(r, save.data, save.size, NULL));
    assert_journal("");
    assert_ok(fr_world_load(r, save.data, save.size, &(fr_load_desc){.merge = true}));
    assert_journal("+3<1");
    fr_bytes_release(r, &save);
}

typedef struct family {
    fr_entity parent;
    fr_entity prefab;
} family;

static void make_children(fr_registry *r, void *context) {
    const family *under = context;
    const fr_value parent = FR_VALUE(fr_parent, {under->parent});
    verify(FR_CREATE(r, FR_VALUE(Health, {2}), parent) != FR_NO_ENTITY);
    verify_ok(FR_SPAWN(r, 1, parent, FR_VALUE(Health, {3})));
    verify_ok(FR_SPAWN(r, 2, FR_VALUE(Health, {4}), parent));
    verify(FR_INSTANTIATE(r, under->prefab, parent) != FR_NO_ENTITY);
    verify_ok(fr_prefab_spawn(r, under->prefab, &(fr_spawn_desc){2, &parent, .value_count = 1}));
    verify(FR_CREATE(r, FR_ZERO(fr_parent), FR_VALUE(Health, {7})) != FR_NO_ENTITY);
}

static void observers_see_the_parent_of_a_new_entity(fr_registry *r) {
    for (place where = 0; where < PLACE_COPY_HOOK; where++) {
        r = suite_reopen((fr_registry_desc){0});
        family under = {add_child(r, FR_NO_ENTITY, 1), add_child(r, FR_NO_ENTITY, 5)};
        add_child(r, under.prefab, 6);
        assert_ok(fr_prefab_make(r, under.prefab));
        assert_ok(fr_observer_register(
            r, &(fr_observer_desc){FR_ID(Health), note_link, .context = ""}, NULL));
        assert_ok(run_in(r, where, make_children, &under));
        assert_journal("2<1 3<1 4<1 4<1 5<1 6<5 5<1 6<5 5<1 6<5 7<-1");
        assert_tree(r, under.parent, "1 ( 2 3 4 4 5 ( 6 ) 5 ( 6 ) 5 ( 6 ) )");
        assert_healths(FR_QUERY(r, FR_READ(Health), FR_WITHOUT(fr_parent)), "7 1");
    }
}

static void write_parent(const fr_view *view, void *context) {
    (void)context;
    verify(FR_ROW(view, fr_parent, 0) != NULL && FR_ROW_MUT(view, fr_parent, 0) == NULL);
    verify_last_error(FR_ERROR_ARGUMENT, "fr_entity_set_parent");
}

static fr_entity create_under(fr_registry *r, fr_entity parent, int health) {
    return FR_CREATE(r, FR_VALUE(fr_parent, {parent}), FR_VALUE(Health, {health}), FR_ZERO(Score));
}

/* All but the first of each kind go the short way, while their archetype has room. */
static void repeated_creates_under_a_parent_do_all_that_the_first_does(fr_registry *r) {
    const fr_entity root = add_child(r, FR_NO_ENTITY, 100);
    fr_query *added = FR_QUERY(r, FR_READ(Health), FR_ADDED(fr_parent));
    assert_string_equal(unread(added), "");
    assert_ok(propagate_health(r));
    fr_entity last = FR_NO_ENTITY;
    for (int health = 1; health <= 4; health++) {
        last = create_under(r, health % 2 == 0 ? last : root, health);
    }
    assert_tree(r, root, "100 ( 1 ( 2 ) 3 ( 4 ) )");
    assert_string_equal(unread(added), "1 2 3 4");
    assert_ok(propagate_health(r));
    assert_int_equal(score_of(r, last), 107);

    assert_ok(fr_entity_destroy(r, last));
    assert_int_equal(create_under(r, last, 5), FR_NO_ENTITY);
    assert_last_error(FR_ERROR_STALE, "");
    assert_false(FR_HAS(r, create_under(r, FR_NO_ENTITY, 6), fr_parent));
    const fr_observer_desc observer = {FR_ID(fr_parent), .on_add = note_link, .context = "+"};
    assert_ok(fr_observer_register(r, &observer, NULL));
    create_under(r, root, 7);
    assert_string_equal(journal_take(), "+7<100");
}

static void a_childs_values_may_come_from_rows_that_its_creation_moves(fr_registry *r) {
    const fr_entity root = add_child(r, FR_NO_ENTITY, 9);
    for (int i = 0; i < 70; i++) {
        const fr_entity child = FR_CREATE(r, {FR_ID(Health), FR_GET(r, root, Health)},
                                          FR_ZERO(Score), FR_VALUE(fr_parent, {root}));
        assert_int_equal(health_of(r, child), 9);
    }
}

/* The parent has never been linked, and its slot lies past those that have. */
static void a_new_child_may_take_a_slot_far_below_its_parent(fr_registry *r) {
    const fr_entity freed = create_under(r, add_child(r, FR_NO_ENTITY, 1), 2);
    assert_ok(FR_SPAWN(r, 5000, FR_ZERO(Frozen)));
    const fr_entity parent = add_child(r, FR_NO_ENTITY, 3);
    assert_ok(fr_entity_destroy(r, freed));
    create_under(r, parent, 4);
    assert_tree(r, parent, "3 ( 4 )");
}

static void add_parent(fr_registry *r, void *root) {
    verify_result(FR_ADD(r, *(fr_entity *)root, fr_parent, {0}), FR_ERROR_ARGUMENT);
}

static void only_the_hierarchy_writes_it(fr_registry *r) {
    fr_entity root = fr_entity_create(r, NULL, 0);
    const fr_type type = FR_ID(fr_parent);
    const fr_value both[] = {FR_ZERO(Health), FR_VALUE(fr_parent, {root})};
    assert_null(FR_GET_MUT(r, root, fr_parent));
    const fr_entity child = fr_entity_create(r, both + 1, 1);
    assert_ok(fr_entity_spawn(r, &(fr_spawn_desc){1, both, 2, .init = write_parent}));
    const uint64_t hash = hash_of(r);
    assert_null(FR_GET_MUT(r, child, fr_parent));
    assert_last_error(FR_ERROR_ARGUMENT, "fr_entity_set_parent");
    assert_null(FR_QUERY(r, FR_WRITE(fr_parent)));
    assert_null(FR_QUERY(r, FR_READ(Health), FR_WRITE_OPTIONAL(fr_parent)));
    assert_fails(fr_entity_add(r, root, both, 2), FR_ERROR_ARGUMENT, "fr_entity_set_parent");
    assert_fails(FR_REMOVE(r, child, fr_parent), FR_ERROR_ARGUMENT, "fr_entity_set_parent");
    assert_fails(fr_resource_set(r, type, NULL), FR_ERROR_ARGUMENT, "resource");
    assert_fails(fr_component_register(r, &(fr_component_desc){.type = type}), FR_ERROR_ARGUMENT,
                 "registered");
    assert_fails(fr_component_unregister(r, type), FR_ERROR_ARGUMENT, "unregistered");
    assert_int_equal(fr_type_define("fr.Parent", 4, 4), 0);
    add_parent(r, &root);
    assert_int_equal(hash_of(r), hash);
    run_in(r, PLACE_PASS, add_parent, &root);
    assert_int_equal(FR_CREATE(r, FR_VALUE(fr_parent, {dead_entity(r)})), FR_NO_ENTITY);
    assert_last_error(FR_ERROR_STALE, "not alive");
}

static void spawn_under_rows(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        verify(!FR_HAS(view->registry, view->entities[i], fr_parent));
        verify_ok(FR_SPAWN(view->registry, 1, FR_VALUE(fr_parent, {view->entities[i]})));
    }
}

static void first_use_may_come_while_a_pass_runs(fr_registry *r) {
    spawn_numbered(r, 5000);
    assert_ok(fr_query_each_async(health_query(r), spawn_under_rows, FR_NO_CONTEXT));
    assert_ok(fr_query_each(FR_QUERY(r, FR_READ(Score)), ignore_view, NULL));
    const fr_query *children = FR_QUERY(r, FR_WITH(fr_parent));
    assert_ok(fr_registry_execute_tasks(r));
    assert_int_equal(fr_query_count(children), 5000);
}

/* ---- Random timelines ---- */

enum {
    MOST = 256
};

static fr_entity pick(const fr_registry *r, uint64_t *seed) {
    fr_entity all[MOST];
    const size_t count = fr_entity_list(r, all, MOST);
    return count > 0 ? all[test_random_below(seed, (uint32_t)(count < MOST ? count : MOST))]
                     : FR_NO_ENTITY;
}

/* Never names fr_parent. Any of these may fail, alike on every peer. */
static void change_at_random(fr_registry *r, uint64_t seed) {
    const fr_entity entity = pick(r, &seed);
    const uint32_t choice = fr_entity_count(r) > 40 ? 0 : test_random_below(&seed, 10);
    if (choice == 0) {
        fr_entity_destroy(r, entity);
    } else if (choice < 4) {
        fr_entity_create(r, (fr_value[]){FR_ZERO(Health)}, choice > 1);
    } else if (choice < 9) {
        fr_entity_set_parent(r, entity, choice > 4 ? pick(r, &seed) : FR_NO_ENTITY);
    } else {
        fr_entity_clone(r, entity, NULL, 0);
    }
}

static void mix(fr_registry *r, fr_entity entity) {
    Score *seen = FR_RESOURCE_MUT(r, Score);
    seen->value = (int)((((uint64_t)seen->value * 31 + entity) * 31 + (entity >> 32)) % 1000003);
}

static void mix_rows(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        mix(view->registry, view->entities[i]);
        mix(view->registry, FR_ROW(view, fr_parent, i)->entity);
    }
}

/* All that it reads goes into the world's hash. */
static void read_parents(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    fr_query_each(FR_QUERY(r, FR_CHANGED(fr_parent)), mix_rows, NULL);
    fr_query_each(FR_QUERY(r, FR_ADDED(fr_parent)), mix_rows, NULL);
    const fr_entity *removed = NULL;
    size_t count = 0;
    verify_ok(fr_component_removed(r, FR_ID(fr_parent), &removed, &count));
    for (size_t i = 0; i < count; i++) {
        mix(r, removed[i]);
    }
}

static fr_registry *add_game(fr_registry *r) {
    const fr_system_vtable reader = {"Reader", .update = read_parents};
    assert_ok(FR_SET_RESOURCE(r, Score, {0}));
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&reader}, .simulation = true},
                                   FR_APPEND, NULL));
    return r;
}

static void play(fr_registry *r, uint64_t tick) {
    assert_ok(fr_registry_update(r, 1));
    for (uint64_t i = 0; i < 3; i++) {
        change_at_random(r, tick * 3 + i);
    }
}

static void enter(fr_registry *r, fr_entity entity, void *inside) {
    verify(parent_of(r, entity) != FR_NO_ENTITY);
    ++*(size_t *)inside;
}

static void leave(fr_registry *r, fr_entity entity, void *inside) {
    verify(parent_of(r, entity) != FR_NO_ENTITY);
    --*(size_t *)inside;
}

static size_t check_values(fr_registry *r) {
    fr_entity all[MOST];
    size_t children = 0;
    for (size_t i = fr_entity_list(r, all, MOST); i > 0; i--) {
        assert_int_equal(parent_of(r, all[i - 1]), fr_entity_parent(r, all[i - 1]));
        children += FR_HAS(r, all[i - 1], fr_parent);
    }
    assert_int_equal(fr_query_count(FR_QUERY(r, FR_WITH(fr_parent))), children);
    return children;
}

/* Fails each allocation in turn until it works. */
static void restore_with_failures(fr_registry *r, test_heap *heap, fr_snapshot *snapshot) {
    fr_result result = FR_ERROR_MEMORY;
    for (size_t skipped = 1; result == FR_ERROR_MEMORY; skipped++) {
        heap->fail_at = heap->allocations + skipped;
        result = fr_snapshot_restore(r, snapshot);
        heap->fail_at = 0;
        check_values(r);
    }
    assert_ok(result);
}

static void readers_rewind_and_rejoin_exactly(fr_registry *r) {
    fixture peer;
    add_game(r);
    add_game(fixture_open(&peer, (fr_registry_desc){0}));
    size_t inside = 0;
    for (uint64_t tick = 0; tick < 150ULL * test_scale(); tick++) {
        if (tick % 25 == 10) {
            fr_bytes save;
            assert_ok(fr_world_save(r, &save));
            fixture_close(&peer);
            add_game(fixture_open(&peer, (fr_registry_desc){0}));
            assert_ok(fr_world_load(peer.registry, save.data, save.size, NULL));
            fr_bytes_release(r, &save);
        }
        if (tick == 0 || tick % 25 == 10) { /* only now is the type named there */
            assert_ok(
                fr_monitor_register(peer.registry,
                                    &(fr_monitor_desc){FR_QUERY(peer.registry, FR_READ(fr_parent)),
                                                       enter, leave, &inside},
                                    NULL));
        }
        fr_snapshot *snapshot = fr_snapshot_create(peer.registry, NULL);
        assert_ok(fr_snapshot_take(peer.registry, snapshot));
        for (uint64_t wrong = 0; wrong < tick % 4; wrong++) {
            play(peer.registry, tick * 977 + wrong);
        }
        assert_ok(tick % 5 == 0 ? fr_registry_trim(peer.registry) : FR_OK);
        restore_with_failures(peer.registry, &peer.heap, snapshot);
        fr_snapshot_destroy(snapshot);
        assert_int_equal(check_values(peer.registry), inside);
        play(r, tick);
        play(peer.registry, tick);
        assert_int_equal(hash_of(r), hash_of(peer.registry));
    }
    assert_int_not_equal(FR_RESOURCE(r, Score)->value, 0);
    fixture_close(&peer);
    assert_int_equal(inside, 0);
}

/* The log must hold every child that stopped being one, even through a restore or a load. */
static void naming_it_changes_nothing_else(fr_registry *r) {
    fixture plain;
    fixture_open(&plain, (fr_registry_desc){0});
    assert_ok(fr_component_removed(r, FR_ID(fr_parent), NULL, NULL));
    for (uint64_t step = 0; step < 400ULL * test_scale(); step++) {
        change_at_random(r, step);
        change_at_random(plain.registry, step);
        fr_bytes save;
        assert_ok(fr_world_save(plain.registry, &save));
        assert_int_equal(hash_of(r), hash_of(plain.registry));
        const size_t children = check_values(r);
        if (step % 10 == 0) {
            assert_ok(fr_component_removed(r, FR_ID(fr_parent), NULL, NULL));
            assert_ok(fr_world_load(r, save.data, save.size, &(fr_load_desc){.merge = true}));
            assert_int_equal(check_values(r), 2 * children);
            assert_ok(fr_world_load(r, save.data, save.size, NULL));
            size_t lost = 0;
            assert_ok(fr_component_removed(r, FR_ID(fr_parent), NULL, &lost));
            assert_int_equal(lost, children);
        }
        fr_bytes_release(plain.registry, &save);
    }
    fixture_close(&plain);
}

static void a_first_use_that_fails_is_tried_again(fr_registry *r) {
    fr_entity leaf = FR_NO_ENTITY;
    add_chain(r, 20, &leaf);
    for (size_t skipped = 1; suite_errors() == (int)skipped - 1; skipped++) {
        suite_heap()->fail_at = suite_heap()->allocations + skipped;
        const fr_entity parent = parent_of(r, leaf);
        suite_heap()->fail_at = 0;
        assert_true((parent == FR_NO_ENTITY) == (suite_errors() == (int)skipped));
        assert_true(FR_HAS(r, leaf, fr_parent));
    }
    assert_int_equal(check_values(r), 19);
}

static void open_parent_log(fr_registry *r, const fr_change *change, void *context) {
    (void)change;
    (void)context;
    assert_ok(fr_component_removed(r, FR_ID(fr_parent), NULL, NULL));
}

static void first_use_may_come_while_a_child_is_destroyed(fr_registry *r) {
    const fr_entity root = FR_CREATE(r, FR_ZERO(Health));
    const fr_entity child = FR_CREATE(r, FR_ZERO(Health));
    assert_ok(fr_entity_set_parent(r, child, root));
    assert_ok(fr_observer_register(
        r, &(fr_observer_desc){FR_ID(Health), .on_remove = open_parent_log}, NULL));
    assert_ok(fr_entity_destroy(r, child));
    size_t removed = 0;
    assert_ok(fr_component_removed(r, FR_ID(fr_parent), NULL, &removed));
    assert_int_equal(removed, 1);

    const fr_entity heir = FR_CREATE(r, FR_VALUE(fr_parent, {root}));
    assert_int_equal(fr_entity_index(heir), fr_entity_index(child));
    assert_int_equal(fr_entity_parent(r, heir), root);
}

static void children_are_counted_before_anything_names_the_type(fr_registry *r) {
    const fr_entity root = create_health(r, 0);
    assert_ok(fr_entity_set_parent(r, create_health(r, 1), root));
    assert_ok(fr_entity_set_parent(r, create_health(r, 2), root));
    assert_int_equal(fr_component_count(r, FR_ID(fr_parent)), 2);
    assert_int_equal(fr_component_count(r, FR_ID(Score)), 0);
    assert_int_equal(fr_query_count(FR_QUERY(r, FR_WITH(fr_parent))), 2);
    assert_int_equal(fr_component_count(r, FR_ID(fr_parent)), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(filters_and_logs_follow_the_links),
        TEST(observers_hear_of_each_link),
        TEST(observers_see_the_parent_of_a_new_entity),
        TEST(repeated_creates_under_a_parent_do_all_that_the_first_does),
        TEST(a_childs_values_may_come_from_rows_that_its_creation_moves),
        TEST(a_new_child_may_take_a_slot_far_below_its_parent),
        TEST(only_the_hierarchy_writes_it),
        TEST(first_use_may_come_while_a_pass_runs),
        TEST(readers_rewind_and_rejoin_exactly),
        TEST(naming_it_changes_nothing_else),
        TEST(a_first_use_that_fails_is_tried_again),
        TEST(first_use_may_come_while_a_child_is_destroyed),
        TEST(children_are_counted_before_anything_names_the_type),
    };
    return RUN_SUITE(tests);
}
