/* Builds and prints hierarchies of entities that are named by their Health. */
#ifndef TESTS_TREE_H
#define TESTS_TREE_H

#include "fixture.h"

/* A new last child of `parent`, or a root, with this Health and a Score of 0. */
fr_entity add_child(fr_registry *registry, fr_entity parent, int health);
/* A chain whose Health values are all 1. Returns its root. */
fr_entity add_chain(fr_registry *registry, size_t depth, fr_entity *leaf);

/* Makes a Score of a node's Health plus its parent's Score. `calls` is an atomic_int, or NULL. */
void add_to_parent(void *world, const void *local, const void *parent, void *calls);
/* Propagates a node's Health, plus its parent's Score, to its Score. */
fr_result propagate_health(fr_registry *registry);

/* The subtree reads like this: "1 ( 2 ( 3 ) 4 )". Needs an empty journal. */
#define assert_tree(registry, root, expected) assert_string_equal(tree_of(registry, root), expected)
const char *tree_of(fr_registry *registry, fr_entity root);

#endif
