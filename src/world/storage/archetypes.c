#include "world/storage/archetypes.h"

#include "world/storage/rows.h"

/* Insertion sort: most lists are an archetype's, in order already, and a few more. */
static void sort_by_name(fr_component **components, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        fr_component *moving = components[i];
        uint32_t at = i;
        for (; at > 0 && fr_name_precedes(moving, components[at - 1]); at--) {
            components[at] = components[at - 1];
        }
        components[at] = moving;
    }
}

static uint64_t hash_types(fr_component *const *components, uint32_t count) {
    uint64_t hash = count;
    for (uint32_t i = 0; i < count; i++) {
        hash = fr_mix(hash, components[i]->type->id);
    }
    return hash;
}

static bool has_exactly(const fr_archetype *archetype, fr_component *const *components,
                        uint32_t count) {
    bool same = archetype->type_count == count;
    for (uint32_t i = 0; same && i < count; i++) {
        same = archetype->columns[i + 1].component == components[i];
    }
    return same;
}

fr_archetype *fr_archetypes_find(const fr_component_manager *manager, fr_component **components,
                                 uint32_t count) {
    if (count == 0) {
        return manager->root;
    }
    sort_by_name(components, count);
    fr_map_node *node = fr_map_first(&manager->by_types, hash_types(components, count));
    while (node != NULL && !has_exactly((fr_archetype *)node, components, count)) {
        node = fr_map_next(node);
    }
    return (fr_archetype *)node;
}

static void delete_archetype(fr_component_manager *manager, fr_archetype *archetype) {
    manager->listener.deleted(manager->listener.queries, archetype);
    fr_rows_trim(manager, archetype);
    fr_release(&manager->env->memory, archetype, archetype->own_bytes);
}

/* NULL if there is no memory. */
static fr_archetype *add_archetype(fr_component_manager *manager, fr_component *const *components,
                                   uint32_t count) {
    fr_memory *memory = &manager->env->memory;
    size_t id = manager->first_gap;
    while (id < manager->archetypes.count && manager->archetypes.items[id] != NULL) {
        id++;
    }
    bool reserved = FR_EXTEND(memory, &manager->archetypes, id + 1) &&
                    fr_stamp_tree_reserve(&manager->written, memory, id + 1);
    for (uint32_t i = 0; reserved && i < count; i++) {
        reserved =
            FR_RESERVE(memory, &components[i]->archetypes, components[i]->archetypes.count + 1);
    }
    fr_archetype *made =
        reserved ? fr_archetype_new(memory, components, count, manager->chunk_capacity) : NULL;
    if (made == NULL) {
        return NULL;
    }
    made->id = (uint32_t)id;
    if (!manager->listener.created(manager->listener.queries, made)) {
        delete_archetype(manager, made);
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        components[i]->stored = true;
        components[i]->archetypes.items[components[i]->archetypes.count++] = made;
    }
    manager->archetypes.items[id] = made;
    manager->first_gap = id + 1;
    fr_map_insert(&manager->by_types, memory, &made->node, hash_types(components, count));
    return made;
}

fr_result fr_archetypes_get(fr_component_manager *manager, fr_component **components,
                            uint32_t count, fr_archetype **archetype) {
    *archetype = fr_archetypes_find(manager, components, count);
    for (uint32_t i = 0; *archetype == NULL && i < count; i++) {
        if (components[i]->sparse) {
            return fr_raise(FR_ERROR_STATE,
                            "%s was not sparse when the snapshot was taken, but is in this "
                            "registry; call fr_component_register alike for both",
                            components[i]->type->name);
        }
    }
    if (*archetype == NULL) {
        *archetype = add_archetype(manager, components, count);
    }
    return *archetype != NULL ? FR_OK : fr_no_memory();
}

void fr_archetypes_clear(fr_component_manager *manager) {
    for (size_t id = 0; id < manager->archetypes.count; id++) {
        fr_archetype *archetype = manager->archetypes.items[id];
        if (archetype != NULL && archetype->count > 0) {
            fr_rows_destroy_values(manager, archetype, 0, archetype->count);
            fr_rows_truncate(manager, archetype, 0);
        }
    }
}

static void unlist_empty(fr_memory *memory, fr_component *component) {
    size_t kept = 0;
    for (size_t i = 0; i < component->archetypes.count; i++) {
        component->archetypes.items[kept] = component->archetypes.items[i];
        kept += component->archetypes.items[i]->count > 0;
    }
    component->archetypes.count = kept;
    FR_SHRINK(memory, &component->archetypes);
}

void fr_archetypes_trim(fr_component_manager *manager) {
    fr_memory *memory = &manager->env->memory;
    for (size_t i = 0; i < manager->components.count; i++) {
        unlist_empty(memory, manager->components.items[i]);
    }
    for (size_t id = 0; id < manager->archetypes.count; id++) {
        fr_archetype *archetype = manager->archetypes.items[id];
        if (archetype != NULL && archetype->count == 0) {
            fr_map_remove(&manager->by_types, &archetype->node);
            manager->archetypes.items[id] = NULL;
            manager->revised_at = manager->clock;
            delete_archetype(manager, archetype);
        } else if (archetype != NULL) {
            fr_rows_trim(manager, archetype);
        }
    }
    manager->first_gap = 0;
    fr_chunk_pool_trim(&manager->chunk_pool, memory);
    fr_blocks_trim(&manager->blocks, memory);
    for (size_t i = 0; i < manager->components.count; i++) {
        fr_blocks_trim_columns(manager->env, manager->components.items[i]);
    }
}

void fr_archetypes_measure(const fr_component_manager *manager, fr_memory_info *info) {
    info->chunk_bytes += manager->chunk_pool.count * FR_CHUNK_BYTES;
    for (size_t id = 0; id < manager->archetypes.count; id++) {
        const fr_archetype *archetype = manager->archetypes.items[id];
        if (archetype == NULL) {
            continue;
        }
        info->archetypes++;
        if (!fr_chunk_is_pooled(archetype->chunk_bytes)) {
            info->chunk_bytes += archetype->chunks.count * archetype->chunk_bytes;
        }
        info->row_bytes += archetype->count * archetype->row_bytes;
    }
}
