/* A propagation finds what changed among thousands of written rows, in a world with more that are
 * not. A node's Score is its Health plus its parent's Score. */
#include "behaviour.h"
#include "tree.h"

enum {
    NODES = 3000,
    BYSTANDERS = 4000,
    ROUNDS = 12,
    ROOT = -1
};

/* A parent has a lower number than its child. */
typedef struct forest {
    fr_registry *registry;
    int (*shape)(int node);
    uint64_t random;
    fr_entity nodes[NODES];
    bool changed[NODES];
    int expected[NODES];
} forest;

static int small_trees(int node) {
    return node % 10 == 0 ? ROOT : node - node % 10 + (node % 10 - 1) / 3;
}

/* Each is too large for a root's short way, and they hang from one that seldom changes. */
static int under_a_level(int node) {
    return node == 0 ? ROOT : node % 300 == 1 ? 0 : node - 1 - (node - 2) % 300 % 3;
}

/* A long spine with a leaf on each joint, from which the search would climb far. */
static int comb(int node) {
    return node == 0 ? ROOT : node - 2 + node % 2;
}

static void propagate_and_check(forest *f, int others) {
    atomic_int calls = 0;
    assert_ok(fr_hierarchy_propagate(
        f->registry, &(fr_propagate_desc){FR_ID(Health), FR_ID(Score), add_to_parent, &calls}));
    int due = others;
    for (int i = 0; i < NODES; i++) {
        const int parent = f->shape(i);
        f->changed[i] |= parent != ROOT && f->changed[parent];
        due += f->changed[i];
        f->expected[i] = FR_GET(f->registry, f->nodes[i], Health)->value +
                         (parent != ROOT ? f->expected[parent] : 0);
        assert_int_equal(score_of(f->registry, f->nodes[i]), f->expected[i]);
    }
    assert_int_equal(atomic_load(&calls), due);
    memset(f->changed, false, sizeof f->changed);
}

/* One in `share` changes. Even numbers, which are the spine and the level, do only if `any`. */
static void change_some(forest *f, uint32_t share, bool any) {
    for (int i = 0; i < NODES; i++) {
        if (test_random_below(&f->random, share) == 0 && (any || i % 2 == 1)) {
            FR_GET_MUT(f->registry, f->nodes[i], Health)->value =
                (int)test_random_below(&f->random, 100);
            f->changed[i] = true;
        }
    }
}

/* Neither is a change. The first moves rows; the second takes ancestors out of the kept order. */
static void disturb(forest *f) {
    for (int i = 0; i < 40; i++) {
        const fr_entity node = f->nodes[test_random_below(&f->random, NODES)];
        assert_ok(FR_HAS(f->registry, node, Enemy) ? FR_REMOVE(f->registry, node, Enemy)
                                                   : FR_ADD_TAG(f->registry, node, Enemy));
        if (i % 8 == 0) {
            assert_ok(fr_entity_destroy(f->registry, add_child(f->registry, node, 0)));
        }
    }
}

static void attach_again(forest *f, int node) {
    if (f->shape(node) != ROOT) {
        assert_ok(fr_entity_set_parent(f->registry, f->nodes[node], FR_NO_ENTITY));
        assert_ok(fr_entity_set_parent(f->registry, f->nodes[node], f->nodes[f->shape(node)]));
        f->changed[node] = true;
    }
}

static void play(fr_registry *r, int (*shape)(int node)) {
    static forest f;
    f = (forest){r, shape, .random = 12};
    assert_ok(FR_SPAWN(r, BYSTANDERS, FR_ZERO(Health), FR_ZERO(Score), FR_ZERO(Frozen)));
    for (int i = 0; i < NODES; i++) {
        f.nodes[i] = add_child(r, shape(i) != ROOT ? f.nodes[shape(i)] : FR_NO_ENTITY, 1);
        f.changed[i] = true;
    }
    propagate_and_check(&f, BYSTANDERS);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        change_some(&f, round % 3 == 0 ? 2 : 25, round % 4 == 3);
        if (round % 2 == 1) {
            disturb(&f);
        }
        for (uint32_t i = 0; i < round % 5 * 4; i++) {
            attach_again(&f, (int)test_random_below(&f.random, NODES));
        }
        propagate_and_check(&f, 0);
    }
}

static void in_small_trees_each_changed_subtree_is_computed_once(fr_registry *r) {
    play(r, small_trees);
}

static void so_it_is_in_large_trees_under_one_root(fr_registry *r) {
    play(r, under_a_level);
}

static void so_it_is_where_the_ancestors_are_too_many_to_climb(fr_registry *r) {
    play(r, comb);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(in_small_trees_each_changed_subtree_is_computed_once),
        TEST(so_it_is_in_large_trees_under_one_root),
        TEST(so_it_is_where_the_ancestors_are_too_many_to_climb),
    };
    return RUN_SUITE(tests);
}
