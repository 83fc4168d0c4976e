#include "stores/hierarchy/hierarchy.h"

#include "stores/hierarchy/link_image.h"
#include "stores/hierarchy/orphans.h"
#include "stores/hierarchy/parents.h"
#include "stores/hierarchy/propagation.h"
#include "world/change/change.h"
#include "world/change/clone.h"
#include "world/change/prefetch.h"

/* How many nodes of a tree are fetched before it is destroyed. */
#define FETCHED_NODES 32U

/* ---- Destroying and cloning ---- */

static size_t first_held(const fr_store *store, const fr_entity *entities, size_t count) {
    const fr_hierarchy *hierarchy = (const fr_hierarchy *)store;
    size_t i = 0;
    while (i < count && !fr_node_is_linked(fr_node_at(hierarchy, fr_node_id_of(entities[i])))) {
        i++;
    }
    return i;
}

static bool list_dependants(const fr_store *store, fr_entity entity, fr_entity_array *list) {
    const fr_hierarchy *hierarchy = (const fr_hierarchy *)store;
    const fr_node_id root = fr_node_id_of(entity);
    for (fr_node_id id = fr_hierarchy_next(hierarchy, root, root); id != 0;
         id = fr_hierarchy_next(hierarchy, root, id)) {
        if (!FR_RESERVE(&store->world->env->memory, list, list->count + 1)) {
            return false;
        }
        list->items[list->count++] = fr_node_entity(hierarchy, id);
    }
    return true;
}

static fr_entity next_child(const fr_store *store, fr_entity entity, fr_entity previous) {
    const fr_hierarchy *hierarchy = (const fr_hierarchy *)store;
    const fr_node_id id = previous != FR_NO_ENTITY
                              ? fr_node_at(hierarchy, fr_node_id_of(previous)).next
                              : fr_node_at(hierarchy, fr_node_id_of(entity)).first_child;
    return id != 0 ? fr_node_entity(hierarchy, id) : FR_NO_ENTITY;
}

/* Each destroy would wait for memory in turn, and a small tree is gone before the hardware has
 * found out where it lies. */
static void fetch_tree(const fr_hierarchy *hierarchy, fr_node_id root) {
    const fr_world *world = hierarchy->store.world;
    fr_node_id ids[FETCHED_NODES];
    size_t count = 0;
    for (fr_node_id id = root; id != 0 && count < FETCHED_NODES;
         id = fr_hierarchy_next(hierarchy, root, id)) {
        ids[count++] = id;
        FR_PREFETCH_TO_WRITE(fr_record_at(world->entities, id - 1));
        FR_PREFETCH(&hierarchy->first_destroyed.items[id]);
        FR_PREFETCH(&hierarchy->group_versions.items[id / FR_LINK_GROUP_NODES]);
    }
    fr_propagations_fetch(hierarchy, root);
    for (size_t i = 0; i < count; i++) {
        const uint32_t location = fr_record_location(fr_record_at(world->entities, ids[i] - 1));
        if (fr_location_has_row(location)) {
            fr_prefetch_row(world->components, location);
        }
    }
}

/* Children first, and without a stack: each one that goes makes its next sibling the first. */
static void destroy_dependants(fr_store *store, fr_entity entity) {
    const fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    const fr_node_id root = fr_node_id_of(entity);
    if (fr_node_at(hierarchy, root).first_child != 0) {
        fetch_tree(hierarchy, root);
    }
    for (fr_node_id id = root;;) {
        const fr_node node = fr_node_at(hierarchy, id);
        if (node.first_child != 0) {
            id = node.first_child;
        } else if (id == root) {
            return;
        } else {
            const fr_entity leaf = fr_node_entity(hierarchy, id);
            fr_destroy_alone(store->world, leaf, fr_stores_holding(store->world, leaf));
            id = node.parent;
        }
    }
}

static void forget_entity(fr_store *store, fr_entity entity) {
    fr_hierarchy_detach((fr_hierarchy *)store, fr_node_id_of(entity));
    fr_note_destroyed((fr_hierarchy *)store, entity);
}

static bool plan_clone(fr_store *store, const fr_clone_set *set) {
    size_t last = 0;
    for (size_t i = 0; set->source_count > 1 && i < set->instances * set->source_count; i++) {
        last = fr_max(last, fr_node_id_of(set->copies[i]));
    }
    return last == 0 || fr_hierarchy_reserve((fr_hierarchy *)store, (fr_node_id)last);
}

/* Where fr_parent is kept, the copies were attached as they gained it. */
static void clone_links(fr_store *store, const fr_clone_set *set) {
    fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    for (size_t instance = 0; hierarchy->parents == NULL && instance < set->instances; instance++) {
        const fr_entity *copies = set->copies + instance * set->source_count;
        for (size_t i = 1; i < set->source_count; i++) {
            const fr_node_id parent = fr_node_at(hierarchy, fr_node_id_of(set->sources[i])).parent;
            fr_hierarchy_attach(hierarchy, fr_node_id_of(copies[i]),
                                fr_node_id_of(fr_clone_set_copy_of(
                                    set, instance, fr_node_entity(hierarchy, parent))));
        }
    }
}

/* ---- Memory ---- */

static size_t measure(const fr_store *store) {
    const fr_hierarchy *hierarchy = (const fr_hierarchy *)store;
    return FR_ARRAY_BYTES(&hierarchy->nodes) + FR_ARRAY_BYTES(&hierarchy->page_versions) +
           FR_ARRAY_BYTES(&hierarchy->group_versions) + FR_ARRAY_BYTES(&hierarchy->relinked) +
           FR_ARRAY_BYTES(&hierarchy->first_destroyed) + fr_node_set_bytes(&hierarchy->destroyed) +
           fr_node_set_bytes(&hierarchy->orphans) + fr_propagations_bytes(hierarchy);
}

static void keep_nodes(fr_hierarchy *hierarchy, size_t count) {
    fr_world *world = hierarchy->store.world;
    fr_memory *memory = &world->env->memory;
    hierarchy->nodes.count = count;
    hierarchy->page_versions.count = fr_divide_up(count, FR_LINK_PAGE_NODES);
    hierarchy->group_versions.count =
        hierarchy->page_versions.count * (FR_LINK_PAGE_NODES / FR_LINK_GROUP_NODES);
    FR_SHRINK(memory, &hierarchy->nodes);
    FR_SHRINK(memory, &hierarchy->page_versions);
    FR_SHRINK(memory, &hierarchy->group_versions);
    FR_RELEASE_ARRAY(memory, &hierarchy->relinked);
    hierarchy->first_destroyed.count = count;
    FR_SHRINK(memory, &hierarchy->first_destroyed);
    fr_node_set_truncate(&hierarchy->destroyed, memory, (uint32_t)count);
    fr_node_set_truncate(&hierarchy->orphans, memory, 0);
    world->entity_stores &= count > 0 ? UINT32_MAX : ~hierarchy->store.watcher;
}

static void trim(fr_store *store) {
    fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    keep_nodes(hierarchy, fr_linked_nodes(hierarchy));
    fr_propagations_trim(hierarchy);
}

static void clear(fr_store *store) {
    fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    keep_nodes(hierarchy, 0);
    hierarchy->version++;
    fr_propagations_clear(hierarchy);
}

const fr_store_type fr_hierarchy_store = {
    .first_held = first_held,
    .list_dependants = list_dependants,
    .next_dependant = next_child,
    .destroy_dependants = destroy_dependants,
    .forget_entity = forget_entity,
    .plan_clone = plan_clone,
    .clone = clone_links,
    .plan_gain = fr_parents_plan_gain,
    .gain = fr_parents_gain,
    .lose = fr_propagations_lose,
    .adopt = fr_parents_adopt,
    .image_size = sizeof(fr_link_image),
    .plan_take = fr_links_plan_take,
    .take = fr_links_take,
    .plan_restore = fr_links_plan_restore,
    .restore = fr_links_restore,
    .notify_merge = fr_parents_notify_merge,
    .release_image = fr_links_release_image,
    .hashed_before_rows = true,
    .hash = fr_links_hash,
    .hash_image = fr_links_hash_image,
    .hash_part = "fr.Hierarchy",
    .differs = fr_links_differ,
    .section = "TREE",
    .write = fr_links_write,
    .write_part = fr_links_write_part,
    .parse = fr_links_parse,
    .read = fr_links_read,
    .after_return = fr_links_after_return,
    .measure = measure,
    .trim = trim,
    .clear = clear,
};
