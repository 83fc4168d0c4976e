#include "tree.h"

#include <stdatomic.h>

#include "journal.h"
#include "sample.h"
#include "suite.h"

fr_entity add_child(fr_registry *registry, fr_entity parent, int health) {
    const fr_entity child = FR_CREATE(registry, FR_VALUE(Health, {health}), FR_ZERO(Score));
    verify_ok(fr_entity_set_parent(registry, child, parent));
    return child;
}

fr_entity add_chain(fr_registry *registry, size_t depth, fr_entity *leaf) {
    const fr_entity root = add_child(registry, FR_NO_ENTITY, 1);
    *leaf = root;
    for (size_t level = 1; level < depth; level++) {
        *leaf = add_child(registry, *leaf, 1);
    }
    return root;
}

void add_to_parent(void *world, const void *local, const void *parent, void *calls) {
    ((Score *)world)->value =
        ((const Health *)local)->value + (parent != NULL ? ((const Score *)parent)->value : 0);
    if (calls != NULL) {
        atomic_fetch_add_explicit((atomic_int *)calls, 1, memory_order_relaxed);
    }
}

fr_result propagate_health(fr_registry *registry) {
    return fr_hierarchy_propagate(
        registry, &(fr_propagate_desc){FR_ID(Health), FR_ID(Score), add_to_parent, NULL});
}

static void note_subtree(fr_registry *registry, fr_entity entity) {
    note("%d", health_of(registry, entity));
    fr_entity child = fr_entity_first_child(registry, entity);
    if (child == FR_NO_ENTITY) {
        return;
    }
    note("(");
    for (; child != FR_NO_ENTITY; child = fr_entity_next_sibling(registry, child)) {
        verify(fr_entity_parent(registry, child) == entity);
        note_subtree(registry, child);
    }
    note(")");
}

const char *tree_of(fr_registry *registry, fr_entity root) {
    note_subtree(registry, root);
    return journal_take();
}
