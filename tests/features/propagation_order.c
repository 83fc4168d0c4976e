/* Exactly which entities a propagation computes, and the order of what its callback posts, through
 * any history. A node's Health is its number; its Score is that plus its parent's Score. */
#include "behaviour.h"
#include "tree.h"

enum {
    NODES = 700,
    SNAPSHOTS = 3
};

/* A parent has a lower number than its child, so no link closes a cycle. */
typedef struct forest {
    fr_registry *registry;
    uint64_t random;
    uint32_t reach; /* how far before a node its parent may be: 1 makes chains */
    fr_entity nodes[NODES];
    bool changed[NODES];
    int posts[NODES];
    size_t post_count;
    fr_snapshot *snapshots[SNAPSHOTS];
    fr_entity nodes_taken[SNAPSHOTS][NODES];
    uint64_t hashes_taken[SNAPSHOTS];
} forest;

/* Health, Score and Ping are each one int. */
static void add_quietly(void *world, const void *local, const void *parent_world, void *context) {
    (void)context;
    *(int *)world = *(const int *)local + (parent_world != NULL ? *(const int *)parent_world : 0);
}

static void add_and_post(void *world, const void *local, const void *parent_world, void *context) {
    add_quietly(world, local, parent_world, NULL);
    verify_ok(FR_POST((fr_registry *)context, Ping, {((const Health *)local)->value}));
}

static void keep_post(fr_registry *registry, const void *event, void *context) {
    (void)registry;
    forest *f = context;
    if (verify(f->post_count < NODES)) {
        f->posts[f->post_count++] = ((const Ping *)event)->value;
    }
}

static bool takes_part(const forest *f, fr_entity entity) {
    return fr_entity_alive(f->registry, entity) && FR_HAS(f->registry, entity, Health) &&
           FR_HAS(f->registry, entity, Score);
}

static uint32_t below(forest *f, uint32_t bound) {
    return test_random_below(&f->random, bound);
}

static fr_entity pick_parent(forest *f, uint32_t i) {
    const uint32_t back = 1 + below(f, f->reach);
    const fr_entity parent = back <= i && below(f, 30) > 0 ? f->nodes[i - back] : FR_NO_ENTITY;
    return fr_entity_alive(f->registry, parent) ? parent : FR_NO_ENTITY;
}

static void change_all(forest *f) {
    memset(f->changed, true, sizeof f->changed);
}

static void toggle(forest *f, uint32_t i, fr_value value) {
    fr_registry *r = f->registry;
    if (!fr_entity_has(r, f->nodes[i], value.type)) {
        assert_ok(fr_entity_add(r, f->nodes[i], &value, 1));
        f->changed[i] = true;
        return;
    }
    assert_ok(fr_entity_remove(r, f->nodes[i], value.type));
    for (uint32_t child = i; child < NODES; child++) {
        f->changed[child] |= fr_entity_alive(r, f->nodes[child]) &&
                             fr_entity_parent(r, f->nodes[child]) == f->nodes[i];
    }
}

static void edit(forest *f) {
    fr_registry *r = f->registry;
    const uint32_t i = below(f, NODES);
    const fr_entity node = f->nodes[i];
    const fr_entity parent = pick_parent(f, i);
    const uint32_t choice = below(f, 40);
    if (!fr_entity_alive(r, node)) {
        f->nodes[i] = add_child(r, parent, (int)i);
        f->changed[i] = true;
    } else if (choice < 14) {
        assert_ok(FR_ADD(r, node, Health, {(int)i}));
        f->changed[i] = true;
    } else if (choice < 26) {
        f->changed[i] |= fr_entity_parent(r, node) != parent;
        assert_ok(fr_entity_set_parent(r, node, parent));
    } else if (choice < 31) {
        assert_ok(FR_HAS(r, node, Enemy) ? FR_REMOVE(r, node, Enemy) : FR_ADD_TAG(r, node, Enemy));
    } else if (choice < 35) {
        toggle(f, i, (fr_value){FR_ID(Health), &(Health){(int)i}});
    } else if (choice < 39) {
        toggle(f, i, (fr_value){FR_ID(Score), &(Score){0}});
    } else {
        assert_ok(fr_entity_destroy(r, node));
    }
}

static void take(forest *f, uint32_t slot) {
    assert_ok(fr_snapshot_take(f->registry, f->snapshots[slot]));
    memcpy(f->nodes_taken[slot], f->nodes, sizeof f->nodes);
    f->hashes_taken[slot] = hash_of(f->registry);
}

static void restore(forest *f, uint32_t slot) {
    assert_ok(fr_snapshot_restore(f->registry, f->snapshots[slot]));
    memcpy(f->nodes, f->nodes_taken[slot], sizeof f->nodes);
    assert_int_equal(hash_of(f->registry), f->hashes_taken[slot]);
    change_all(f);
}

/* Spreads `changed` to the descendants, and gives how many are to be computed. */
static size_t check_scores(forest *f) {
    size_t count = 0;
    for (int i = 0; i < NODES; i++) {
        if (!takes_part(f, f->nodes[i])) {
            f->changed[i] = false;
            continue;
        }
        const fr_entity parent = fr_entity_parent(f->registry, f->nodes[i]);
        const bool inherits = takes_part(f, parent);
        assert_int_equal(score_of(f->registry, f->nodes[i]),
                         i + (inherits ? score_of(f->registry, parent) : 0));
        f->changed[i] |= inherits && f->changed[health_of(f->registry, parent)];
        count += f->changed[i];
    }
    return count;
}

static void propagate_and_check(forest *f) {
    const fr_propagate_desc desc = {FR_ID(Health), FR_ID(Score), add_and_post, f->registry};
    f->post_count = 0;
    assert_ok(fr_hierarchy_propagate(f->registry, &desc));
    assert_ok(fr_registry_update(f->registry, 0));
    assert_int_equal(f->post_count, check_scores(f));
    bool posted[NODES] = {false};
    for (size_t i = 0; i < f->post_count; i++) {
        const fr_entity parent = fr_entity_parent(f->registry, f->nodes[f->posts[i]]);
        const int above = takes_part(f, parent) ? health_of(f->registry, parent) : -1;
        assert_true(f->changed[f->posts[i]] && !posted[f->posts[i]]);
        assert_true(above < 0 || !f->changed[above] || posted[above]);
        posted[f->posts[i]] = true;
    }
    memset(f->changed, false, sizeof f->changed);
}

enum {
    SPARSE_LOCAL = 1,
    SPARSE_WORLD = 2
};

static forest *plant(uint64_t seed, uint32_t sparse) {
    static const uint32_t reaches[] = {1, 4, 40, NODES};
    static forest f;
    f = (forest){suite_reopen((fr_registry_desc){.chunk_capacity = seed % 3 == 0 ? 0 : 16}), seed,
                 .reach = reaches[seed % COUNT_OF(reaches)]};
    assert_ok(fr_component_register(
        f.registry, &(fr_component_desc){.type = FR_ID(Health), .sparse = sparse & SPARSE_LOCAL}));
    assert_ok(fr_component_register(
        f.registry, &(fr_component_desc){.type = FR_ID(Score), .sparse = sparse & SPARSE_WORLD}));
    listen_to_ping(f.registry, keep_post, &f);
    for (uint32_t i = 0; i < NODES; i++) {
        f.nodes[i] = add_child(f.registry, pick_parent(&f, i), (int)i);
    }
    change_all(&f);
    return &f;
}

static void play(forest *f) {
    for (uint32_t slot = 0; slot < SNAPSHOTS; slot++) {
        f->snapshots[slot] = fr_snapshot_create(f->registry, NULL);
        take(f, slot);
    }
    for (int round = 0; round < 120; round++) {
        for (uint32_t edits = below(f, round % 5 == 0 ? 300 : 6); edits > 0; edits--) {
            edit(f);
        }
        const uint32_t choice = below(f, 10);
        if (choice == 0) {
            restore(f, below(f, SNAPSHOTS));
        } else if (choice == 1) {
            assert_ok(fr_registry_trim(f->registry));
        } else if (choice < 4) {
            take(f, below(f, SNAPSHOTS));
        }
        if (below(f, 4) > 0) {
            propagate_and_check(f);
        }
    }
    for (uint32_t slot = 0; slot < SNAPSHOTS; slot++) {
        fr_snapshot_destroy(f->snapshots[slot]);
    }
}

static void it_computes_just_what_is_documented_and_posts_by_index(fr_registry *r) {
    (void)r;
    for (uint64_t seed = 1; seed <= 4 * (uint64_t)test_scale(); seed++) {
        play(plant(seed, 0));
    }
}

/* With both sparse, most nodes have no row. */
static void so_it_does_when_either_type_is_sparse(fr_registry *r) {
    (void)r;
    for (uint64_t seed = 0; seed < 3 * (uint64_t)test_scale(); seed++) {
        play(plant(seed + 1, 1 + seed % 3));
    }
}

/* Checked mode moves whole chunks, and growth and trim move the first. */
static void values_are_found_wherever_their_rows_go(fr_registry *r) {
    const fr_propagate_desc desc = {FR_ID(Health), FR_ID(Score), add_quietly, NULL};
    for (int checked = 0; checked < 2; checked++) {
        r = checked ? reopen_checked() : suite_reopen((fr_registry_desc){0});
        const fr_entity before = add_child(r, FR_NO_ENTITY, 0);
        const fr_entity root = add_child(r, FR_NO_ENTITY, 0);
        const fr_entity leaf = add_child(r, root, 100);
        for (int step = 0; step < 7; step++) {
            if (step == 1) {
                assert_ok(FR_SPAWN(r, 600, FR_ZERO(Health), FR_ZERO(Score)));
            } else if (step == 2) {
                assert_ok(fr_entity_destroy(r, before));
            } else if (step == 3) {
                assert_ok(FR_ADD_TAG(r, leaf, Enemy));
            } else if (step == 4) {
                assert_ok(FR_ADD_TAG(r, root, Enemy));
                assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Score), FR_WITHOUT(Enemy))));
            } else if (step == 5) {
                assert_ok(FR_REMOVE(r, leaf, Enemy));
            } else if (step == 6) {
                assert_ok(fr_registry_trim(r));
            }
            FR_GET_MUT(r, root, Health)->value = step;
            assert_ok(fr_hierarchy_propagate(r, &desc));
            assert_int_equal(score_of(r, leaf), 100 + step);
        }
    }
}

static void a_second_propagation_sees_what_the_first_wrote(fr_registry *r) {
    const fr_propagate_desc first = {FR_ID(Health), FR_ID(Score), add_quietly, NULL};
    const fr_propagate_desc second = {FR_ID(Score), FR_ID(Ping), add_quietly, NULL};
    for (uint32_t sparse = 0; sparse < 4; sparse++) {
        r = plant(1, sparse)->registry;
        const fr_entity root = add_child(r, FR_NO_ENTITY, 1);
        const fr_entity leaf = add_child(r, root, 10);
        assert_ok(FR_ADD(r, leaf, Ping, {0}));
        for (int value = 1; value < 4; value++) {
            FR_GET_MUT(r, root, Health)->value = value;
            assert_ok(fr_hierarchy_propagate(r, &first));
            assert_ok(fr_hierarchy_propagate(r, &second));
            assert_int_equal(FR_GET(r, leaf, Ping)->value, 10 + value);
        }
    }
}

/* Each allocation of a call fails in turn, with more edits before the next attempt. */
static void a_call_without_memory_loses_no_change(fr_registry *r) {
    const fr_propagate_desc desc = {FR_ID(Health), FR_ID(Score), add_quietly, NULL};
    size_t failures = 0;
    for (size_t failing = 1; failing < 24; failing++) {
        forest *f = plant(failing, 0);
        r = f->registry;
        test_heap *heap = suite_heap();
        for (int round = 0; round < 4; round++) {
            heap->fail_at = heap->allocations + failing;
            const fr_result result = fr_hierarchy_propagate(r, &desc);
            heap->fail_at = 0;
            if (result != FR_OK) {
                assert_result(result, FR_ERROR_MEMORY);
                failures++;
                edit(f);
                assert_ok(fr_hierarchy_propagate(r, &desc));
            }
            check_scores(f);
            for (int i = 0; i < (round == 0 ? 100 : 4); i++) {
                edit(f);
            }
            assert_ok(fr_registry_trim(r));
        }
    }
    assert_true(failures > 20);
}

static size_t store_bytes(fr_registry *registry) {
    fr_memory_info info;
    assert_ok(fr_registry_trim(registry));
    assert_ok(fr_registry_memory(registry, &info));
    return info.store_bytes;
}

static void trim_gives_back_all_that_destroyed_trees_needed(fr_registry *r) {
    const fr_propagate_desc desc = {FR_ID(Health), FR_ID(Score), add_quietly, NULL};
    assert_ok(fr_hierarchy_propagate(r, &desc));
    const size_t before = store_bytes(r);
    fr_entity leaf;
    const fr_entity root = add_chain(r, 5000, &leaf);
    assert_ok(fr_hierarchy_propagate(r, &desc));
    assert_true(store_bytes(r) > before);
    assert_ok(fr_entity_destroy(r, root));
    assert_int_equal(store_bytes(r), before);
}

static void endless_relinking_needs_no_more_and_more_memory(fr_registry *r) {
    const fr_propagate_desc desc = {FR_ID(Health), FR_ID(Score), add_quietly, NULL};
    fr_entity leaf;
    const fr_entity root = add_chain(r, 200, &leaf);
    const fr_entity holder = add_child(r, FR_NO_ENTITY, 7);
    size_t settled = 0;
    for (int round = 0; round < 100; round++) {
        assert_ok(fr_entity_set_parent(r, root, round % 2 == 0 ? holder : FR_NO_ENTITY));
        assert_ok(fr_hierarchy_propagate(r, &desc));
        assert_int_equal(score_of(r, leaf), round % 2 == 0 ? 207 : 200);
        settled = round == 10 ? suite_heap()->outstanding : settled;
    }
    assert_int_equal(suite_heap()->outstanding, settled);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(it_computes_just_what_is_documented_and_posts_by_index),
        TEST(so_it_does_when_either_type_is_sparse),
        TEST(values_are_found_wherever_their_rows_go),
        TEST(a_second_propagation_sees_what_the_first_wrote),
        TEST(a_call_without_memory_loses_no_change),
        TEST(trim_gives_back_all_that_destroyed_trees_needed),
        TEST(endless_relinking_needs_no_more_and_more_memory),
    };
    return RUN_SUITE(tests);
}
