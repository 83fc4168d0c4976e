/* Trees come and go, and change places in a propagation's order. A node's Score is its Health plus
 * its parent's Score. */
#include "behaviour.h"
#include "tree.h"

enum {
    TREES = 1300,
    MOST_NODES = 9
};

/* Node n hangs from node (n - 1) / 2. */
typedef struct tree {
    uint32_t size;
    fr_entity nodes[MOST_NODES];
    bool changed[MOST_NODES];
} tree;

typedef struct forest {
    fr_registry *registry;
    uint64_t random;
    tree trees[TREES];
    atomic_int calls;
    int posts; /* that were delivered */
} forest;

/* The roots have an archetype of their own. Many trees fit any gap, and many leave long ones. */
static tree plant(forest *f) {
    static const uint32_t sizes[] = {1, 1, 1, 2, 3, MOST_NODES, MOST_NODES, MOST_NODES};
    tree made = {.size = sizes[test_random_below(&f->random, COUNT_OF(sizes))]};
    for (uint32_t i = 0; i < made.size; i++) {
        made.nodes[i] = add_child(f->registry, i > 0 ? made.nodes[(i - 1) / 2] : FR_NO_ENTITY,
                                  (int)test_random_below(&f->random, 100));
        made.changed[i] = true;
    }
    assert_ok(FR_ADD_TAG(f->registry, made.nodes[0], Enemy));
    return made;
}

/* In the order of a sync point, so the new root gets the old one's row. */
static void replace(forest *f, tree *old) {
    const tree made = plant(f);
    assert_ok(fr_entity_destroy(f->registry, old->nodes[0]));
    *old = made;
}

/* Putting the posts in order reads the order of the trees again. */
static void add_and_post(void *world, const void *local, const void *parent, void *context) {
    forest *f = context;
    add_to_parent(world, local, parent, &f->calls);
    verify_ok(FR_POST(f->registry, Ping, {0}));
}

static void count_post(fr_registry *registry, const void *event, void *context) {
    (void)registry;
    (void)event;
    ((forest *)context)->posts++;
}

static void begin(forest *f, fr_registry *registry, uint64_t seed) {
    *f = (forest){registry, .random = seed};
    assert_ok(fr_event_subscribe(registry, FR_ID(Ping), count_post, f, NULL));
    for (size_t i = 0; i < TREES; i++) {
        f->trees[i] = plant(f);
    }
}

static void propagate_and_check(forest *f) {
    f->posts = 0;
    assert_ok(fr_hierarchy_propagate(
        f->registry, &(fr_propagate_desc){FR_ID(Health), FR_ID(Score), add_and_post, f}));
    assert_ok(fr_registry_update(f->registry, 0));
    int due = 0;
    for (tree *each = f->trees; each < f->trees + TREES; each++) {
        for (uint32_t i = 0; i < each->size; i++) {
            const int above = i > 0 ? score_of(f->registry, each->nodes[(i - 1) / 2]) : 0;
            assert_int_equal(score_of(f->registry, each->nodes[i]),
                             FR_GET(f->registry, each->nodes[i], Health)->value + above);
            each->changed[i] |= i > 0 && each->changed[(i - 1) / 2];
            due += each->changed[i];
        }
        memset(each->changed, false, sizeof each->changed);
    }
    assert_int_equal(atomic_exchange(&f->calls, 0), due);
    assert_int_equal(f->posts, due);
}

static void change_something(forest *f) {
    tree *chosen = &f->trees[test_random_below(&f->random, TREES)];
    const uint32_t node = test_random_below(&f->random, chosen->size);
    const uint32_t what = test_random_below(&f->random, 4);
    if (what == 0) {
        replace(f, chosen);
    } else if (what == 1) {
        /* No change, but the node and its ancestors leave gaps before their other descendants. */
        assert_ok(fr_entity_destroy(f->registry, add_child(f->registry, chosen->nodes[node], 0)));
    } else {
        FR_GET_MUT(f->registry, chosen->nodes[node], Health)->value++;
        chosen->changed[node] = true;
    }
}

static void just_what_changed_is_computed_whichever_gaps_are_taken(fr_registry *r) {
    static forest f;
    begin(&f, r, 5);
    for (uint32_t round = 0; round < 300 * test_scale(); round++) {
        propagate_and_check(&f);
        for (uint32_t i = round % 10 == 0 ? 2 * TREES : TREES / 10; i > 0; i--) {
            change_something(&f);
        }
    }
}

/* The chain leaves a long gap, to which its root's other child still points. */
static void a_gap_is_kept_for_a_child_that_comes_far_behind_it(fr_registry *r) {
    assert_ok(FR_ADD_TAG(r, add_child(r, FR_NO_ENTITY, 0), Enemy));
    fr_entity leaf = FR_NO_ENTITY;
    const fr_entity child = add_child(r, add_chain(r, 40, &leaf), 10);
    assert_ok(FR_SPAWN(r, 400, FR_ZERO(Health), FR_ZERO(Score), FR_ZERO(Frozen)));
    assert_ok(propagate_health(r));

    assert_ok(fr_entity_destroy(r, add_child(r, leaf, 0)));
    assert_ok(FR_ADD_TAG(r, add_child(r, FR_NO_ENTITY, 500), Enemy));
    assert_ok(propagate_health(r));
    FR_GET_MUT(r, child, Health)->value = 20;
    assert_ok(propagate_health(r));
    assert_int_equal(score_of(r, child), 21);
}

/* Most trees are computed whole in each round, and of a few only a branch, as more would make the
 * search start from the top. Their roots' rows are shuffled, so the order is sorted again. */
static void just_what_changed_is_computed_while_trees_are_sorted(fr_registry *r) {
    static forest f;
    begin(&f, r, 9);
    for (uint32_t round = 0; round < 250 * test_scale(); round++) {
        for (tree *each = f.trees; each < f.trees + TREES; each++) {
            const uint32_t node =
                each < f.trees + TREES / 10 && each->size > 1 && test_random_below(&f.random, 2);
            FR_GET_MUT(r, each->nodes[node], Health)->value++;
            each->changed[node] = true;
            if (test_random_below(&f.random, 8) == 0) {
                assert_ok(FR_REMOVE(r, each->nodes[0], Enemy));
                assert_ok(FR_ADD_TAG(r, each->nodes[0], Enemy));
            }
        }
        /* Until then nothing else has made room in the order. */
        if (round >= 125) {
            change_something(&f);
        }
        propagate_and_check(&f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(just_what_changed_is_computed_whichever_gaps_are_taken),
        TEST(a_gap_is_kept_for_a_child_that_comes_far_behind_it),
        TEST(just_what_changed_is_computed_while_trees_are_sorted),
    };
    return RUN_SUITE(tests);
}
