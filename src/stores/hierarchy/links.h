/* Parents and ordered children, in a table by entity index that is no part of any archetype. */
#ifndef FR_STORES_HIERARCHY_LINKS_H
#define FR_STORES_HIERARCHY_LINKS_H

#include "stores/hierarchy/node_set.h"
#include "world/world.h"

/* An entity's index plus one; 0 is none. */
typedef uint32_t fr_node_id;

static inline fr_node_id fr_node_id_of(fr_entity entity) {
    return entity != FR_NO_ENTITY ? (uint32_t)entity + 1 : 0;
}

/* All zeroes is a root without children. */
typedef struct fr_node {
    fr_node_id parent;
    fr_node_id first_child;
    fr_node_id next;
    fr_node_id previous; /* the first child's is the last */
} fr_node;

static inline bool fr_node_is_linked(fr_node node) {
    return (node.parent | node.first_child) != 0;
}

/* Snapshots look for changes by page, and copy the changed groups of a page. */
#define FR_LINK_PAGE_NODES (FR_STRESS ? 4U : 256U)
#define FR_LINK_GROUP_NODES (FR_STRESS ? 2U : 8U)

/* Optional: told of each node that gets another parent, or none. */
typedef struct fr_parent_listener {
    void (*moved)(fr_store *store, fr_node_id child, fr_node_id parent);
    fr_store *store;
} fr_parent_listener;

typedef struct fr_hierarchy {
    fr_store store;
    fr_parent_listener listener;
    FR_ARRAY_OF(fr_node) nodes;           /* by node id, at least up to the last that is linked */
    uint64_t version;                     /* goes up whenever a link changes */
    FR_ARRAY_OF(uint64_t) page_versions;  /* at which each page last changed */
    FR_ARRAY_OF(uint64_t) group_versions; /* the same for each group of those pages */
    FR_ARRAY_OF(struct fr_propagation) propagations;

    /* See parents.h. */
    fr_component *parents;    /* NULL until something names fr_parent */
    fr_entity_array relinked; /* by the restore under way; a bare index if it had no parent */

    /* See orphans.h. The sets are empty between sync points. */
    bool any_destroyed;
    bool any_orphans;
    fr_node_set destroyed;                 /* has room for every node */
    FR_ARRAY_OF(uint32_t) first_destroyed; /* by node id: the generation, if it is in that set */
    fr_node_set orphans;
} fr_hierarchy;

static inline fr_node fr_node_at(const fr_hierarchy *hierarchy, fr_node_id id) {
    return id < hierarchy->nodes.count ? hierarchy->nodes.items[id] : (fr_node){0};
}

/* The node's slot has a record. */
static inline fr_entity fr_node_entity(const fr_hierarchy *hierarchy, fr_node_id id) {
    return fr_entity_at(hierarchy->store.world->entities, id - 1);
}

static inline void fr_hierarchy_tell(const fr_hierarchy *hierarchy, fr_node_id child,
                                     fr_node_id parent) {
    if (FR_UNLIKELY(hierarchy->listener.moved != NULL)) {
        hierarchy->listener.moved(hierarchy->listener.store, child, parent);
    }
}

/* Notes that a node, which has room, is being changed. */
static inline void fr_hierarchy_stamp(fr_hierarchy *hierarchy, size_t id) {
    hierarchy->page_versions.items[id / FR_LINK_PAGE_NODES] = ++hierarchy->version;
    hierarchy->group_versions.items[id / FR_LINK_GROUP_NODES] = hierarchy->version;
}

/* The node after `id` and its descendants in a walk of the subtree of `root`, parents first; 0 at
 * the end. */
static inline fr_node_id fr_hierarchy_skip(const fr_hierarchy *hierarchy, fr_node_id root,
                                           fr_node_id id) {
    fr_node node = fr_node_at(hierarchy, id);
    while (id != root && node.next == 0) {
        id = node.parent;
        node = fr_node_at(hierarchy, id);
    }
    return id != root ? node.next : 0;
}

/* The same, but by way of those descendants. */
static inline fr_node_id fr_hierarchy_next(const fr_hierarchy *hierarchy, fr_node_id root,
                                           fr_node_id id) {
    const fr_node_id child = fr_node_at(hierarchy, id).first_child;
    return child != 0 ? child : fr_hierarchy_skip(hierarchy, root, id);
}

/* The part of fr_hierarchy_contains that is not inlined. */
bool fr_hierarchy_search(const fr_hierarchy *hierarchy, fr_node_id root, fr_node_id id);

/* Whether `id` is `root`, which is not 0, or one of its descendants. */
static inline bool fr_hierarchy_contains(const fr_hierarchy *hierarchy, fr_node_id root,
                                         fr_node_id id) {
    return fr_node_at(hierarchy, root).first_child != 0 ? fr_hierarchy_search(hierarchy, root, id)
                                                        : id == root;
}

/* How many nodes there are up to the last linked one, however long the table once became. */
size_t fr_linked_nodes(const fr_hierarchy *hierarchy);

/* The part of fr_hierarchy_reserve that is not inlined. */
bool fr_hierarchy_grow(fr_hierarchy *hierarchy, fr_node_id last);

/* Makes room for the nodes up to `last`. False if there is no memory. */
static inline bool fr_hierarchy_reserve(fr_hierarchy *hierarchy, fr_node_id last) {
    return FR_LIKELY(last < hierarchy->nodes.count) || fr_hierarchy_grow(hierarchy, last);
}

/* `child` is a root, and both have room. */
void fr_hierarchy_attach(fr_hierarchy *hierarchy, fr_node_id child, fr_node_id parent);
void fr_hierarchy_detach(fr_hierarchy *hierarchy, fr_node_id child);

#endif
