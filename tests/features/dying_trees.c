/* What observers attach to a tree that is being destroyed goes with it. */
#include "behaviour.h"
#include "tree.h"

/* The tree is "1 ( 2 ( 3 ) 4 )". The observer acts when the entity with `trigger` goes. */
typedef struct scene {
    fr_entity tree[4];
    fr_entity prefab;
    fr_entity bystander;
    int trigger;
    fr_entity parent;
    void (*attach)(fr_registry *r, const struct scene *s);
} scene;

static void create_then_attach(fr_registry *r, const scene *s) {
    verify_ok(fr_entity_set_parent(r, create_health(r, 20), s->parent));
}

static void instantiate_then_attach(fr_registry *r, const scene *s) {
    verify_ok(fr_entity_set_parent(r, fr_prefab_instantiate(r, s->prefab, NULL, 0), s->parent));
}

static void attach_a_chain(fr_registry *r, const scene *s) {
    const fr_entity upper = FR_CREATE(r, FR_VALUE(Health, {20}), FR_VALUE(fr_parent, {s->parent}));
    const fr_entity lower = FR_CREATE(r, FR_VALUE(Health, {21}), FR_VALUE(fr_parent, {upper}));
    verify_ok(fr_entity_set_parent(r, create_health(r, 22), lower));
    verify_ok(FR_ADD(r, lower, Owned, owned_make(suite_ledger(), 1)));
}

static void make_under_it(fr_registry *r, const scene *s) {
    const Owned owned = owned_make(suite_ledger(), 1);
    const fr_value values[] = {FR_VALUE(fr_parent, {s->parent}), FR_VALUE(Owned, owned)};
    verify_ok(fr_entity_spawn(r, &(fr_spawn_desc){3, values, .value_count = 2}));
    verify_ok(fr_prefab_spawn(r, s->prefab, &(fr_spawn_desc){2, values, .value_count = 2}));
    verify_ok(fr_entity_create_as(r, (fr_entity)7 << 32 | 70, values, 1));
    verify(fr_prefab_instantiate(r, s->prefab, values, 2) != FR_NO_ENTITY);
}

static void on_remove(fr_registry *r, const fr_change *change, void *context) {
    const scene *s = context;
    if (((const Health *)change->value)->value == s->trigger) {
        s->attach(r, s);
    }
}

static void destroy_root(fr_registry *r, void *context) {
    verify_ok(fr_entity_destroy(r, ((const scene *)context)->tree[0]));
}

static void build(fr_registry *r, scene *s) {
    owned_register(r, suite_ledger());
    s->tree[0] = add_child(r, FR_NO_ENTITY, 1);
    s->tree[1] = add_child(r, s->tree[0], 2);
    s->tree[2] = add_child(r, s->tree[1], 3);
    s->tree[3] = add_child(r, s->tree[0], 4);
    s->bystander = add_child(r, FR_NO_ENTITY, 9);
    s->prefab = add_child(r, FR_NO_ENTITY, 10);
    add_child(r, s->prefab, 11);
    assert_ok(fr_prefab_make(r, s->prefab));
    assert_ok(fr_observer_register(r, &(fr_observer_desc){FR_ID(Health), .on_remove = on_remove, s},
                                   NULL));
}

static void assert_only_the_rest_is_left(fr_registry *r) {
    assert_healths(health_query(r), "9");
    assert_int_equal(fr_entity_count(r), 3);
    assert_int_equal(owned_alive(), 0);
    assert_int_equal(suite_errors(), 0);
    assert_ok(fr_registry_execute_tasks(r));
}

/* Each member's observer attaches to each member: itself, one that is dying, one that has gone. */
static void it_goes_with_the_tree(fr_registry *r) {
    void (*const ways[])(fr_registry *, const scene *) = {
        create_then_attach, instantiate_then_attach, attach_a_chain, make_under_it};
    for (size_t i = 0; i < COUNT_OF(ways) * 32; i++) {
        r = suite_reopen((fr_registry_desc){0});
        scene s = {.trigger = (int)(i % 4) + 1, .attach = ways[i / 32]};
        build(r, &s);
        s.parent = s.tree[i / 4 % 4];
        assert_ok(run_in(r, i / 16 % 2 == 0 ? PLACE_HOOK : PLACE_OUTSIDE, destroy_root, &s));
        assert_only_the_rest_is_left(r);
    }
}

static void a_lone_entity_takes_its_new_child_along(fr_registry *r) {
    scene s = {.trigger = 5, .attach = create_then_attach};
    build(r, &s);
    assert_ok(fr_entity_destroy(r, s.tree[0]));
    s.parent = s.tree[0] = create_health(r, 5);
    assert_ok(run_in(r, PLACE_HOOK, destroy_root, &s));
    assert_only_the_rest_is_left(r);
}

/* Each of 20 to 24 makes the next as it goes, long after the parent has gone. */
static void make_the_next(fr_registry *r, const fr_change *change, void *context) {
    const int value = ((const Health *)change->value)->value;
    if (value >= 20 && value < 25) {
        note("%d", value);
        verify_ok(fr_entity_set_parent(r, create_health(r, value + 1), ((scene *)context)->parent));
    }
}

static void observers_of_what_observers_made_may_attach_too(fr_registry *r) {
    scene s = {.trigger = 3, .attach = create_then_attach};
    build(r, &s);
    s.parent = s.tree[1];
    assert_ok(fr_observer_register(
        r, &(fr_observer_desc){FR_ID(Health), .on_remove = make_the_next, &s}, NULL));
    assert_ok(run_in(r, PLACE_HOOK, destroy_root, &s));
    assert_journal("20 21 22 23 24");
    assert_only_the_rest_is_left(r);
}

static void attach_then_move_on(fr_registry *r, const scene *s) {
    const fr_entity loot = create_health(r, 20);
    verify_ok(fr_entity_set_parent(r, loot, s->parent));
    verify_ok(fr_entity_set_parent(r, loot, s->bystander));
}

static void a_later_parent_saves_it(fr_registry *r) {
    scene s = {.trigger = 3, .attach = attach_then_move_on};
    build(r, &s);
    s.parent = s.tree[0];
    assert_ok(run_in(r, PLACE_HOOK, destroy_root, &s));
    assert_tree(r, s.bystander, "9 ( 20 )");
}

static fr_result detaching;

static void move_the_bystander_through(fr_registry *r, const scene *s) {
    fr_entity_set_parent(r, s->bystander, s->parent);
    detaching = fr_entity_set_parent(r, s->bystander, FR_NO_ENTITY);
}

static void losing_it_for_want_of_memory_is_reported(fr_registry *r) {
    int losses = 0;
    bool ran_out = true;
    for (size_t spared = 0; ran_out; spared++) {
        r = suite_reopen((fr_registry_desc){.thread_count = 1});
        scene s = {.trigger = 3, .attach = move_the_bystander_through};
        build(r, &s);
        s.parent = s.tree[0];
        test_heap *heap = suite_heap();
        heap->fail_at = heap->allocations + 1 + spared;
        const fr_result destroyed = fr_entity_destroy(r, s.tree[0]);
        ran_out = heap->allocations >= heap->fail_at;
        heap->fail_at = 0;
        if (detaching == FR_OK && !fr_entity_alive(r, s.bystander)) {
            assert_result(destroyed != FR_OK ? destroyed : fr_registry_execute_tasks(r),
                          FR_ERROR_MEMORY);
            losses++;
        }
    }
    assert_true(losses > 0);
}

static void attach_too_late(fr_registry *r, void *context) {
    const scene *s = context;
    verify_result(fr_entity_set_parent(r, s->bystander, s->tree[0]), FR_ERROR_STALE);
}

static void afterwards_the_parent_is_stale(fr_registry *r) {
    for (int way = 0; way < 3; way++) {
        r = suite_reopen((fr_registry_desc){0});
        scene s = {0};
        build(r, &s);
        assert_ok(FR_ADD_TAG(r, s.tree[0], Enemy));
        assert_ok(way == 0   ? fr_entity_destroy(r, s.tree[0])
                  : way == 1 ? fr_query_destroy_all(FR_QUERY(r, FR_WITH(Enemy)))
                             : run_in(r, PLACE_HOOK, destroy_root, &s));
        attach_too_late(r, &s);
        run_in(r, PLACE_HOOK, attach_too_late, &s);
        assert_true(fr_entity_alive(r, s.bystander));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(it_goes_with_the_tree),
        TEST(a_lone_entity_takes_its_new_child_along),
        TEST(observers_of_what_observers_made_may_attach_too),
        TEST(a_later_parent_saves_it),
        TEST(losing_it_for_want_of_memory_is_reported),
        TEST(afterwards_the_parent_is_stale),
    };
    return RUN_SUITE(tests);
}
