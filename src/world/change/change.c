#include "world/change/change.h"

void fr_place_value(const fr_world *world, const fr_component *component, char *cell, char *old,
                    const void *value) {
    if (old != NULL) {
        fr_values_move(world->env, fr_values_of(component), component->spare, old, 1);
    }
    fr_value_take_over(world->env, fr_values_of(component), cell, value);
}

void fr_put_sparse_value(const fr_world *world, const fr_edge_type *type, fr_entity entity,
                         const void *value, uint32_t watchers) {
    fr_component *component = type->component;
    char *cell = fr_move_cell(type, (fr_row){0}, entity);
    if (type->replaces) {
        fr_sparse_mark_changed(world->components, component, fr_index_of(entity),
                               world->components->clock);
    }
    if (fr_is_placed_here(type, watchers)) {
        fr_place_value(world, component, cell, type->replaces ? cell : NULL, value);
    } else if (cell != NULL && type->replaces && (watchers & FR_USER_WATCHERS) != 0) {
        fr_swap_bytes(cell, (char *)value, component->size);
    } else if (cell != NULL) {
        fr_set_value(cell, value, component->size);
    }
}

FR_INLINE fr_result add(fr_world *world, fr_archetype *source, fr_entity entity,
                        fr_entity_stage stage, const fr_value *values, size_t count) {
    fr_edge *edge = NULL;
    const fr_result found = fr_edge_get(world->components, source, values, count, false, &edge);
    if (found != FR_OK) {
        return found;
    }
    const uint32_t watchers =
        fr_serve_filters(world, edge, fr_edge_watchers(world->components, edge), entity);
    return fr_add_along(world, edge, watchers, entity, stage, values, count) ? FR_OK
                                                                             : fr_no_memory();
}

fr_result fr_change_create(fr_world *world, fr_entity *entity, const fr_value *values,
                           size_t count) {
    const bool pending = *entity != FR_NO_ENTITY;
    fr_result result = fr_entities_reserve(world->entities, !pending);
    if (result != FR_OK) {
        return result;
    }
    const fr_entity made = pending ? *entity : fr_entities_peek(world->entities, 0);
    result = add(world, world->components->root, made, pending ? FR_ENTITY_PENDING : FR_ENTITY_NEW,
                 values, count);
    *entity = result == FR_OK ? made : *entity;
    return result;
}

fr_result fr_change_add(fr_world *world, fr_entity entity, const fr_value *values, size_t count) {
    fr_component *sparse = count == 1 ? fr_unwatched_sparse(world, values->type) : NULL;
    if (sparse != NULL && fr_try_add_sparse(world, entity, sparse, values->data)) {
        return FR_OK;
    }
    const uint32_t location = fr_location_of(world->entities, entity);
    if (FR_UNLIKELY(location < FR_SLOT_BARE)) {
        return fr_subject_absent(world->entities, entity);
    }
    fr_archetype *source = fr_archetype_at(world->components, location);
    return FR_LIKELY(count == 1) ? add(world, source, entity, FR_ENTITY_CREATED, values, 1)
                                 : add(world, source, entity, FR_ENTITY_CREATED, values, count);
}

static void remove_sparse(fr_world *world, fr_entity entity, fr_component *component) {
    if (component != NULL && fr_sparse_has(component, fr_index_of(entity))) {
        fr_move_notify_removal(world, entity, component, NULL);
        fr_stores_after_removal(world, &(fr_type_change){component, &entity, 1});
    }
}

fr_result fr_change_remove(fr_world *world, fr_entity entity, fr_type type) {
    fr_component *sparse = fr_unwatched_sparse(world, type);
    if (sparse != NULL && fr_try_remove_sparse(world, entity, sparse)) {
        return FR_OK;
    }
    const uint32_t location = fr_location_of(world->entities, entity);
    if (FR_UNLIKELY(location < FR_SLOT_BARE)) {
        return fr_subject_absent(world->entities, entity);
    }
    fr_archetype *source = fr_archetype_at(world->components, location);
    const fr_value value = {type, NULL};
    /* Only a type that the source has gets an edge. */
    if (!fr_edge_fits(*fr_recent_edge(source, &value, 1, true), &value, 1) &&
        fr_column_of(source, type) == NULL) {
        remove_sparse(world, entity, fr_component_of(world->components, type));
        return FR_OK;
    }
    fr_edge *edge = NULL;
    const fr_result found = fr_edge_get(world->components, source, &value, 1, true, &edge);
    if (found != FR_OK) {
        return found;
    }
    return fr_remove_along(world, edge, fr_edge_watchers(world->components, edge), entity)
               ? FR_OK
               : fr_no_memory();
}

void fr_change_destroy(fr_world *world, fr_entity entity) {
    if (!fr_is_alive(world->entities, entity)) {
        return;
    }
    if (FR_UNLIKELY(fr_index_of(entity) >= world->entities->prepared)) {
        fr_entities_catch_up(world->entities);
    }
    const fr_free_mark before = fr_destroy_begin(world);
    const uint32_t stores = fr_stores_holding(world, entity);
    for (uint32_t bits = stores; bits != 0; bits &= bits - 1) {
        fr_store *store = fr_store_by_watcher(world, bits);
        if (store->type->destroy_dependants != NULL) {
            store->type->destroy_dependants(store, entity);
        }
    }
    fr_destroy_alone(world, entity, stores);
    fr_destroy_end(world, before);
}
