#include "stores/hierarchy/parents.h"

#include "stores/hierarchy/propagation.h"
#include "world/change/change.h"

static fr_parent *value_at(const fr_component *parents, uint32_t index) {
    return (fr_parent *)(void *)fr_sparse_value(parents, index);
}

/* ---- Starting ---- */

static fr_result copy_parent(void *context, void *to, const void *from) {
    (void)context;
    memcpy(to, from, sizeof(fr_parent));
    return FR_OK;
}

/* With a hook, and watched as if that ran, a value is kept off the paths that check nothing. */
static bool make_room(fr_hierarchy *hierarchy, fr_component *parents) {
    fr_component_manager *components = hierarchy->store.world->components;
    const fr_component_desc desc = {parents->type->id, .copy = copy_parent};
    bool made = fr_components_set_hooks(components, parents, &desc) == FR_OK &&
                fr_sparse_start(components, parents);
    for (fr_node_id id = 1; made && id < hierarchy->nodes.count; id++) {
        made = hierarchy->nodes.items[id].parent == 0 ||
               fr_sparse_reserve(components, parents, &(fr_entity){id - 1}, 1);
    }
    fr_components_watch(components, parents, FR_WATCHER_HOOKS, FR_REPLACED, true);
    return made;
}

bool fr_parents_adopt(fr_store *store, fr_component *component) {
    fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    fr_component_manager *components = store->world->components;
    if (!component->type->is_parent || hierarchy->parents != NULL) {
        return true;
    }
    if (!make_room(hierarchy, component)) {
        if (component->sparse) {
            fr_sparse_stop(components, component);
        }
        /* Or a get would find the type without values, and not try again. */
        fr_id_table_set(&components->by_type, &components->env->memory, component->type->id, NULL);
        fr_permit_end(&components->env->permits.driver);
        return false;
    }
    for (fr_node_id id = 1; id < hierarchy->nodes.count; id++) {
        const fr_node_id parent = hierarchy->nodes.items[id].parent;
        if (parent != 0) {
            value_at(component, id - 1)->entity = fr_node_entity(hierarchy, parent);
            fr_sparse_flip(components, component, id - 1, true);
        }
    }
    component->transient = true;
    hierarchy->parents = component;
    store->world->monitors.parents = component;
    fr_components_watch(components, component, store->watcher, FR_GAINED, true);
    return true;
}

size_t fr_count_as_links(const fr_hierarchy *hierarchy, fr_type type) {
    const fr_type_entry *entry = fr_type_entry_of(type);
    size_t count = 0;
    for (size_t id = 1; entry != NULL && entry->is_parent && id < hierarchy->nodes.count; id++) {
        count += hierarchy->nodes.items[id].parent != 0;
    }
    return count;
}

bool fr_parents_keep(fr_hierarchy *hierarchy) {
    fr_type type = hierarchy->parents != NULL ? hierarchy->parents->type->id : 0;
    return (type != 0 || fr_type_intern(FR_PARENT_NAME, sizeof(fr_parent), _Alignof(fr_parent),
                                        &type) == FR_OK) &&
           fr_components_adopt(hierarchy->store.world->components, type, NULL) == FR_OK;
}

/* ---- Changes ---- */

static void relink(fr_hierarchy *hierarchy, fr_node_id child, fr_node_id parent) {
    const fr_node_id old = fr_node_at(hierarchy, child).parent;
    if (old != parent) {
        fr_propagations_reparent(hierarchy, child, parent);
    }
    if (old != 0) {
        fr_hierarchy_detach(hierarchy, child);
    }
    if (parent != 0) {
        fr_hierarchy_attach(hierarchy, child, parent);
    }
}

/* Whoever brings the value has made room for the parent's node. */
bool fr_parents_plan_gain(fr_store *store, const fr_type_change *change, size_t total) {
    fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    if (change->component != hierarchy->parents) {
        return fr_propagations_plan_gain(store, change, total);
    }
    size_t last = 0;
    for (uint32_t i = 0; i < change->count; i++) {
        last = fr_max(last, (size_t)fr_index_of(change->entities[i]) + 1);
    }
    return fr_hierarchy_reserve(hierarchy, (fr_node_id)last);
}

static FR_NOINLINE void attach_as_given(fr_hierarchy *hierarchy, const fr_type_change *change) {
    for (uint32_t i = 0; i < change->count; i++) {
        const uint32_t index = fr_index_of(change->entities[i]);
        if (fr_node_at(hierarchy, index + 1).parent == 0) {
            relink(hierarchy, index + 1, fr_node_id_of(value_at(change->component, index)->entity));
        }
    }
}

void fr_parents_gain(fr_store *store, const fr_type_change *change) {
    fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    if (change->component != hierarchy->parents) {
        fr_propagations_gain(store, change);
    } else {
        attach_as_given(hierarchy, change);
    }
}

fr_result fr_parents_set(fr_hierarchy *hierarchy, fr_entity child, fr_entity parent) {
    fr_world *world = hierarchy->store.world;
    fr_component *parents = hierarchy->parents;
    const fr_node_id id = fr_node_id_of(child);
    if (parent != FR_NO_ENTITY &&
        !fr_hierarchy_reserve(hierarchy, (fr_node_id)fr_max(id, fr_node_id_of(parent)))) {
        return fr_no_memory();
    }
    if (parents == NULL || parent == FR_NO_ENTITY) {
        if (parents != NULL) {
            fr_change_remove(world, child, parents->type->id);
        }
        relink(hierarchy, id, fr_node_id_of(parent));
        return FR_OK;
    }
    fr_parent given = {parent};
    if (fr_sparse_has(parents, id - 1)) {
        /* Replacing the value may need an edge, but must not fail once the link has changed. */
        fr_edge *edge = NULL;
        const fr_result found =
            fr_edge_get(world->components, fr_archetype_holding(world->components, child),
                        &(fr_value){parents->type->id, NULL}, 1, false, &edge);
        if (found != FR_OK) {
            return found;
        }
        relink(hierarchy, id, fr_node_id_of(parent));
    }
    return fr_change_add(world, child, &(fr_value){parents->type->id, &given}, 1);
}

/* Where fr_parent is kept. False if the game's code would have to hear, or there is no memory. */
static FR_NOINLINE bool try_set_value(fr_hierarchy *hierarchy, fr_entity child, fr_entity parent) {
    const fr_world *world = hierarchy->store.world;
    fr_component *parents = hierarchy->parents;
    const uint32_t index = fr_index_of(child);
    const bool replaces = fr_sparse_has(parents, index);
    const fr_type_change change = {parents, &child, 1};
    if ((parents->watchers[replaces ? FR_REPLACED : FR_GAINED] &
         (FR_WATCHER_OBSERVERS | FR_WATCHER_MONITORS)) != 0 ||
        !(replaces || (fr_sparse_reserve(world->components, parents, &child, 1) &&
                       fr_stores_plan_gain(world, &change, 1)))) {
        return false;
    }
    value_at(parents, index)->entity = parent;
    if (replaces) {
        relink(hierarchy, index + 1, fr_node_id_of(parent));
        fr_sparse_mark_changed(world->components, parents, index, world->components->clock);
    } else {
        fr_sparse_flip(world->components, parents, index, true);
        fr_stores_gain(world, &change);
    }
    return true;
}

bool fr_parents_try_set(fr_hierarchy *hierarchy, fr_entity child, fr_entity parent) {
    const fr_entity_manager *entities = hierarchy->store.world->entities;
    const fr_node_id id = fr_node_id_of(child);
    const fr_node_id parent_id = fr_node_id_of(parent);
    if (fr_location_of(entities, child) < FR_SLOT_BARE ||
        fr_location_of(entities, parent) < FR_SLOT_BARE ||
        fr_hierarchy_contains(hierarchy, id, parent_id) ||
        !fr_hierarchy_reserve(hierarchy, (fr_node_id)fr_max(id, parent_id))) {
        return false;
    }
    if (hierarchy->parents != NULL) {
        return try_set_value(hierarchy, child, parent);
    }
    relink(hierarchy, id, parent_id);
    return true;
}

/* The edge counts as watched because of fr_parent's hook, but a new entity replaces no value. */
fr_entity fr_parents_try_create(fr_hierarchy *hierarchy, fr_entity pending, const fr_value *values,
                                size_t count) {
    fr_world *world = hierarchy->store.world;
    fr_component_manager *components = world->components;
    fr_edge *edge = hierarchy->parents != NULL
                        ? fr_edge_cached(components, components->root, values, count, false)
                        : NULL;
    fr_entity parent = FR_NO_ENTITY;
    uint32_t told = 0;
    for (size_t i = 0; edge != NULL && i < count; i++) {
        const fr_component *component = edge->types[i].component;
        parent = component == hierarchy->parents ? fr_parent_in(&values[i]) : parent;
        told |= component->watchers[FR_GAINED];
    }
    if (edge == NULL || (told & FR_USER_WATCHERS) != 0 || !fr_edge_has_room(edge) ||
        !fr_can_try_create(world, pending) ||
        fr_location_of(world->entities, parent) < FR_SLOT_BARE ||
        !fr_hierarchy_reserve(hierarchy, fr_node_id_of(parent))) {
        return FR_NO_ENTITY;
    }
    const uint32_t watchers = fr_edge_watchers(components, edge) & ~(uint32_t)FR_USER_WATCHERS;
    return fr_create_along(world, edge, watchers, pending, values, count);
}

/* ---- Restores and loads ---- */

bool fr_parents_plan_relink(fr_hierarchy *hierarchy, fr_node_id id, bool will_have_parent) {
    fr_world *world = hierarchy->store.world;
    fr_entity_array *list = &hierarchy->relinked;
    const bool has_parent = fr_node_at(hierarchy, id).parent != 0;
    if (!has_parent && !will_have_parent) {
        return true;
    }
    if (!FR_RESERVE(&world->env->memory, list, list->count + 1)) {
        return false;
    }
    fr_monitors *monitors = &world->monitors;
    if (has_parent != will_have_parent && fr_is_monitored(hierarchy->parents)) {
        if (!FR_RESERVE(&world->env->memory, &monitors->parent_flips,
                        monitors->parent_flips.count + 1)) {
            return false;
        }
        monitors->parent_flips.items[monitors->parent_flips.count++] = id - 1;
    }
    fr_entity *listed = &list->items[list->count++];
    *listed = has_parent ? fr_node_entity(hierarchy, id) : id - 1;
    return !will_have_parent ||
           (fr_sparse_reserve(world->components, hierarchy->parents, listed, 1) &&
            fr_stores_plan_gain(world, &(fr_type_change){hierarchy->parents, listed, 1},
                                list->count));
}

/* A load lists a node twice if it has a parent both before and after, so all losses go first. */
void fr_parents_relink(fr_hierarchy *hierarchy) {
    fr_world *world = hierarchy->store.world;
    fr_component *parents = hierarchy->parents;
    for (size_t i = 0; i < hierarchy->relinked.count; i++) {
        const fr_entity before = hierarchy->relinked.items[i];
        const uint32_t index = fr_index_of(before);
        const bool keeps =
            fr_is_alive(world->entities, before) && fr_node_at(hierarchy, index + 1).parent != 0;
        if (before >> 32 != 0 && !keeps && fr_sparse_has(parents, index)) {
            fr_stores_lose(world, &(fr_type_change){parents, &before, 1});
            fr_sparse_flip(world->components, parents, index, false);
        }
    }
    for (size_t i = 0; i < hierarchy->relinked.count; i++) {
        const uint32_t index = fr_index_of(hierarchy->relinked.items[i]);
        const fr_node_id parent = fr_node_at(hierarchy, index + 1).parent;
        if (parent == 0) {
            continue;
        }
        const fr_entity child = fr_entity_at(world->entities, index);
        value_at(parents, index)->entity = fr_node_entity(hierarchy, parent);
        fr_sparse_mark_changed(world->components, parents, index, world->components->clock);
        if (!fr_sparse_has(parents, index)) {
            fr_sparse_flip(world->components, parents, index, true);
            fr_stores_gain(world, &(fr_type_change){parents, &child, 1});
        }
    }
}

void fr_parents_notify_merge(fr_store *store, const fr_store_image *image) {
    (void)image;
    const fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    for (size_t i = 0; i < hierarchy->relinked.count; i++) {
        const uint32_t index = fr_index_of(hierarchy->relinked.items[i]);
        fr_notify_observers(store->world, FR_GAINED, fr_entity_at(store->world->entities, index),
                            hierarchy->parents, NULL);
    }
}
