#include "world/storage/edge.h"

#include "world/storage/archetypes.h"

static fr_result too_many_components(size_t count) {
    return fr_raise(FR_ERROR_LIMIT, "an entity can have %u components, not %zu; merge some",
                    FR_MAX_COMPONENTS, count);
}

fr_result fr_values_check(const fr_value *values, size_t count) {
    if (count > 0 && values == NULL) {
        return fr_null_argument("values");
    }
    if (count > FR_MAX_COMPONENTS) {
        return too_many_components(count);
    }
    for (size_t i = 0; i < count; i++) {
        if (fr_type_entry_of(values[i].type) == NULL) {
            return fr_type_unknown(values[i].type);
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (values[earlier].type == values[i].type) {
                return fr_raise(FR_ERROR_ARGUMENT, "%s is in the list of values twice; drop one",
                                fr_type_name(values[i].type));
            }
        }
    }
    return FR_OK;
}

static uint64_t hash_edge(const fr_archetype *source, const fr_value *values, size_t count,
                          bool removes) {
    uint64_t hash = fr_mix(removes, (uint64_t)source->id << 1);
    for (size_t i = 0; i < count; i++) {
        hash = fr_mix(hash, values[i].type);
    }
    return hash;
}

fr_edge *fr_edge_find(const fr_component_manager *manager, fr_archetype *source,
                      const fr_value *values, size_t count, bool removes) {
    if (count > FR_MAX_COMPONENTS) {
        return NULL;
    }
    const uint64_t hash = hash_edge(source, values, count, removes);
    for (fr_map_node *node = fr_map_first(&manager->edges, hash); node != NULL;
         node = fr_map_next(node)) {
        fr_edge *edge = (fr_edge *)node;
        if (edge->source == source && edge->removes == removes &&
            fr_edge_fits(edge, values, count)) {
            *fr_recent_edge(source, values, count, removes) = edge;
            return edge;
        }
    }
    return NULL;
}

fr_result fr_edge_target(fr_component_manager *manager, const fr_archetype *source,
                         const fr_value *values, size_t count, bool removes,
                         fr_archetype **target) {
    fr_component *components[2 * FR_MAX_COMPONENTS];
    uint32_t total = 0;
    for (uint32_t i = 1; i <= source->type_count; i++) {
        if (!removes || source->columns[i].type != values[0].type) {
            components[total++] = source->columns[i].component;
        }
    }
    for (size_t i = 0; !removes && i < count; i++) {
        if (fr_column_of(source, values[i].type) == NULL) {
            const fr_result adopted =
                fr_components_adopt(manager, values[i].type, &components[total]);
            if (adopted != FR_OK) {
                return adopted;
            }
            total += !components[total]->sparse;
        }
    }
    return total > FR_MAX_COMPONENTS ? too_many_components(total)
                                     : fr_archetypes_get(manager, components, total, target);
}

static size_t edge_bytes(const fr_archetype *source, size_t type_count) {
    return sizeof(fr_edge) + type_count * sizeof(fr_edge_type) +
           source->type_count * sizeof(fr_edge_carry);
}

/* NULL if there is no memory. */
static fr_edge *new_edge(const fr_component_manager *manager, fr_archetype *source,
                         fr_archetype *target, size_t type_count) {
    fr_edge *edge = fr_allocate_zeroed(&manager->env->memory, edge_bytes(source, type_count),
                                       _Alignof(fr_edge));
    if (edge != NULL) {
        edge->source = source;
        edge->target = target;
        edge->type_count = (uint32_t)type_count;
        edge->carries = (fr_edge_carry *)(void *)(edge->types + type_count);
    }
    return edge;
}

static void set_type(const fr_component_manager *manager, fr_edge *edge, size_t index,
                     fr_type type) {
    const fr_column *from = fr_column_of(edge->source, type);
    const fr_column *to = fr_column_of(edge->target, type);
    fr_component *component = fr_component_of(manager, type);
    component->stored = true;
    edge->types[index] = (fr_edge_type){type, from != NULL && to != NULL, 0, component, from, to};
}

static void list_carries(fr_edge *edge) {
    for (uint32_t i = 1; i <= edge->source->type_count; i++) {
        const fr_column *from = &edge->source->columns[i];
        const fr_column *to = fr_column_of(edge->target, from->type);
        for (uint32_t k = 0; k < edge->type_count; k++) {
            to = edge->types[k].type != from->type ? to : NULL;
        }
        if (from->size > 0 && to != NULL) {
            edge->carries[edge->carry_count++] = (fr_edge_carry){from, to};
        }
    }
}

fr_result fr_edge_make(fr_component_manager *manager, fr_archetype *source, const fr_value *values,
                       size_t count, bool removes, fr_edge **edge) {
    fr_archetype *target = NULL;
    const fr_result found = fr_edge_target(manager, source, values, count, removes, &target);
    if (found != FR_OK) {
        return found;
    }
    *edge = new_edge(manager, source, target, count);
    if (*edge == NULL) {
        return fr_no_memory();
    }
    (*edge)->removes = removes;
    for (size_t i = 0; i < count; i++) {
        set_type(manager, *edge, i, values[i].type);
    }
    list_carries(*edge);
    fr_map_insert(&manager->edges, &manager->env->memory, &(*edge)->node,
                  hash_edge(source, values, count, removes));
    return FR_OK;
}

fr_edge *fr_edge_into(fr_component_manager *manager, fr_archetype *target) {
    if (target->entry == NULL) {
        target->entry = new_edge(manager, manager->root, target, target->type_count);
        for (size_t i = 0; target->entry != NULL && i < target->type_count; i++) {
            set_type(manager, target->entry, i, target->types[i]);
        }
    }
    return target->entry;
}

fr_edge *fr_edge_by_name(fr_component_manager *manager, fr_edge *edge) {
    if (edge->by_name != NULL || edge->type_count == edge->target->type_count) {
        return edge->by_name != NULL ? edge->by_name : fr_edge_into(manager, edge->target);
    }
    fr_value sorted[FR_MAX_COMPONENTS];
    for (uint32_t i = 0; i < edge->type_count; i++) {
        const char *name = edge->types[i].component->type->name;
        uint32_t at = i;
        for (; at > 0 && strcmp(name, fr_type_name(sorted[at - 1].type)) < 0; at--) {
            sorted[at] = sorted[at - 1];
        }
        sorted[at] = (fr_value){edge->types[i].type, NULL};
    }
    fr_edge_get(manager, edge->source, sorted, edge->type_count, false, &edge->by_name);
    return edge->by_name;
}

static uint32_t narrow(const fr_component_manager *manager, const fr_archetype *archetype,
                       uint64_t changed_bits, uint32_t watchers) {
    const fr_monitor_filter *filter = &manager->monitor_filter;
    return (watchers & FR_WATCHER_MONITORS) != 0
               ? filter->narrow(filter->monitors, archetype, changed_bits, watchers)
               : watchers;
}

void fr_edge_find_watchers(const fr_component_manager *manager, fr_edge *edge) {
    edge->watched_at = manager->watch_version;
    edge->watchers = 0;
    for (uint32_t i = 1; edge->source != edge->target && i <= edge->source->type_count; i++) {
        const bool moves = fr_values_need_move(fr_values_of(edge->source->columns[i].component));
        edge->watchers |= moves ? FR_WATCHER_HOOKS : 0;
    }
    uint64_t changed_bits = 0;
    for (fr_edge_type *type = edge->types; type < edge->types + edge->type_count; type++) {
        changed_bits |= fr_type_bit(type->type);
        const uint32_t told =
            fr_stores_to_tell(type->component, FR_GAINED, edge->target, edge->source);
        type->stores = edge->removes ? 0 : (uint16_t)(told / FR_FIRST_STORE_WATCHER);
        const uint32_t *watchers = type->component->watchers;
        if (type->component->sparse) {
            edge->watchers |= FR_WATCHER_SPARSE | watchers[FR_GAINED] | watchers[FR_REPLACED];
        } else if (edge->removes) {
            edge->watchers |= watchers[FR_LOST];
        } else {
            edge->watchers |= watchers[type->replaces ? FR_REPLACED : FR_GAINED];
        }
    }
    edge->watchers =
        narrow(manager, edge->removes ? edge->source : edge->target, changed_bits, edge->watchers);
}

void fr_exit_find_watchers(const fr_component_manager *manager, fr_archetype *archetype) {
    archetype->watched_at = manager->watch_version;
    archetype->lose_watchers = 0;
    for (uint32_t i = 1; i <= archetype->type_count; i++) {
        archetype->lose_watchers |= archetype->columns[i].component->watchers[FR_LOST];
    }
    archetype->lose_watchers =
        narrow(manager, archetype, archetype->type_bits, archetype->lose_watchers);
}

static void delete_edge(fr_memory *memory, fr_edge *edge) {
    if (edge != NULL) {
        fr_release(memory, edge, edge_bytes(edge->source, edge->type_count));
    }
}

static void delete_entry(fr_memory *memory, fr_archetype *archetype) {
    if (archetype != NULL) {
        delete_edge(memory, archetype->entry);
        archetype->entry = NULL;
    }
}

void fr_edges_clear(fr_component_manager *manager) {
    fr_memory *memory = &manager->env->memory;
    for (fr_map_node *node = fr_map_drain(&manager->edges, memory); node != NULL;) {
        fr_edge *edge = (fr_edge *)node;
        node = node->next;
        memset(edge->source->recent, 0, sizeof edge->source->recent);
        delete_edge(memory, edge);
    }
    delete_entry(memory, manager->root);
    for (size_t id = 0; id < manager->archetypes.count; id++) {
        delete_entry(memory, manager->archetypes.items[id]);
    }
}
