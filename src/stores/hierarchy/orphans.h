/* Observers of a destroy may attach entities to the tree that is going. By the time that such a
 * link is applied its parent is dead, and the child is an *orphan*: it goes with the sync point's
 * next destroys, as it would have gone with the tree, unless it gets another parent first. */
#ifndef FR_STORES_HIERARCHY_ORPHANS_H
#define FR_STORES_HIERARCHY_ORPHANS_H

#include "stores/hierarchy/links.h"

/* Its node has room. */
static inline void fr_note_destroyed(fr_hierarchy *hierarchy, fr_entity entity) {
    const fr_node_id id = fr_node_id_of(entity);
    if (!fr_node_set_has(&hierarchy->destroyed, id)) {
        fr_node_set_add(&hierarchy->destroyed, id);
        hierarchy->first_destroyed.items[id] = (uint32_t)(entity >> 32);
    }
    hierarchy->any_destroyed = true;
}

/* Ends a sync point, or an immediate change that needs none. */
static inline void fr_forget_destroyed(fr_hierarchy *hierarchy) {
    if (FR_UNLIKELY(hierarchy->any_destroyed)) {
        fr_node_set_clear(&hierarchy->destroyed);
        hierarchy->any_destroyed = false;
    }
}

/* For a dead handle: whether it left a tree by the sync point or the change under way. */
bool fr_was_just_destroyed(const fr_hierarchy *hierarchy, fr_entity entity);

/* With no memory, that is reported, and the entity is destroyed now. */
void fr_orphans_add(fr_hierarchy *hierarchy, fr_entity entity);
/* Any entity will do. */
void fr_orphans_remove(fr_hierarchy *hierarchy, fr_entity entity);
void fr_orphans_destroy(fr_hierarchy *hierarchy);

#endif
