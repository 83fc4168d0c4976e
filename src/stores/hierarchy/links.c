#include "stores/hierarchy/links.h"

/* A descendant is fewer steps below `root` than the subtree has nodes. So the climb stops when a
 * walk of the subtree does, and long chains are cheap to build from either end. */
bool fr_hierarchy_search(const fr_hierarchy *hierarchy, fr_node_id root, fr_node_id id) {
    for (fr_node_id walked = root; id != 0 && walked != 0;
         walked = fr_hierarchy_next(hierarchy, root, walked)) {
        if (id == root) {
            return true;
        }
        id = fr_node_at(hierarchy, id).parent;
    }
    return false;
}

size_t fr_linked_nodes(const fr_hierarchy *hierarchy) {
    size_t count = hierarchy->nodes.count;
    while (count > 0 && !fr_node_is_linked(hierarchy->nodes.items[count - 1])) {
        count--;
    }
    return count;
}

bool fr_hierarchy_grow(fr_hierarchy *hierarchy, fr_node_id last) {
    fr_world *world = hierarchy->store.world;
    fr_memory *memory = &world->env->memory;
    const size_t count = (size_t)last + 1;
    const size_t pages = fr_divide_up(count, FR_LINK_PAGE_NODES);
    const size_t groups = pages * (FR_LINK_PAGE_NODES / FR_LINK_GROUP_NODES);
    world->entity_stores |= hierarchy->store.watcher;
    if (!FR_RESERVE(memory, &hierarchy->page_versions, pages) ||
        !FR_RESERVE(memory, &hierarchy->group_versions, groups) ||
        !fr_node_set_reserve(&hierarchy->destroyed, memory, count) ||
        !FR_EXTEND(memory, &hierarchy->first_destroyed, count) ||
        !FR_EXTEND(memory, &hierarchy->nodes, count)) {
        return false;
    }
    /* A snapshot may have links in a page that was trimmed since. */
    while (hierarchy->group_versions.count < groups) {
        fr_hierarchy_stamp(hierarchy, hierarchy->group_versions.count++ * FR_LINK_GROUP_NODES);
    }
    hierarchy->page_versions.count = fr_max(hierarchy->page_versions.count, pages);
    return true;
}

static fr_node *edit_node(fr_hierarchy *hierarchy, fr_node_id id) {
    fr_hierarchy_stamp(hierarchy, id);
    return &hierarchy->nodes.items[id];
}

void fr_hierarchy_attach(fr_hierarchy *hierarchy, fr_node_id child, fr_node_id parent) {
    const fr_node_id first = hierarchy->nodes.items[parent].first_child;
    fr_node *node = edit_node(hierarchy, child);
    node->parent = parent;
    fr_hierarchy_tell(hierarchy, child, parent);
    if (first == 0) {
        edit_node(hierarchy, parent)->first_child = child;
        node->previous = child;
    } else {
        node->previous = hierarchy->nodes.items[first].previous;
        edit_node(hierarchy, node->previous)->next = child;
        edit_node(hierarchy, first)->previous = child;
    }
}

void fr_hierarchy_detach(fr_hierarchy *hierarchy, fr_node_id child) {
    const fr_node old = fr_node_at(hierarchy, child);
    if (old.parent == 0) {
        return;
    }
    const fr_node_id first = hierarchy->nodes.items[old.parent].first_child;
    edit_node(hierarchy, old.next != 0 ? old.next : first)->previous = old.previous;
    if (child == first) {
        edit_node(hierarchy, old.parent)->first_child = old.next;
    } else {
        edit_node(hierarchy, old.previous)->next = old.next;
    }
    *edit_node(hierarchy, child) = (fr_node){.first_child = old.first_child};
    fr_hierarchy_tell(hierarchy, child, 0);
}
