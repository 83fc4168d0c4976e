/* Changes to one entity: a move of one, inlined. Each comes in two forms.
 *
 * fr_change_ is the general one. The caller is inside a scope, and the values are its own copies,
 * checked already. fr_try_ is for values that are unchecked, and may point into the registry: it
 * makes the change only if its edge is known, has room and runs none of the game's code, and
 * otherwise returns false, having changed nothing. */
#ifndef FR_WORLD_CHANGE_CHANGE_H
#define FR_WORLD_CHANGE_CHANGE_H

#include "world/change/move.h"

/* What the entity is before the change. */
typedef enum fr_entity_stage {
    FR_ENTITY_NEW,
    FR_ENTITY_PENDING,
    FR_ENTITY_CREATED
} fr_entity_stage;

FR_INLINE bool fr_is_placed_here(const fr_edge_type *type, uint32_t watchers) {
    return FR_UNLIKELY((watchers & FR_WATCHER_HOOKS) != 0) &&
           fr_component_is_placed(type->component);
}

/* For a placed type. The `old` value, if there is one, goes to its spare room. */
void fr_place_value(const fr_world *world, const fr_component *component, char *cell, char *old,
                    const void *value);

/* Where user code will hear of it, leaves the old value in the caller's buffer. */
FR_INLINE void fr_replace_value(const fr_world *world, const fr_edge *edge,
                                const fr_edge_type *type, fr_entity entity, fr_row row,
                                const void *value, uint32_t watchers) {
    if ((watchers & FR_USER_WATCHERS) != 0) {
        const fr_row old_row =
            fr_row_of(world->components, fr_location_of(world->entities, entity));
        char *old = fr_cell(old_row, type->from);
        if (fr_is_placed_here(type, watchers)) {
            fr_place_value(world, type->component, fr_cell(row, type->to), old, value);
        } else {
            fr_swap_bytes(old, (char *)value, type->to->size);
            fr_copy_value(fr_cell(row, type->to), old, type->to->size);
        }
    } else {
        fr_set_value(fr_cell(row, type->to), value, type->to->size);
    }
    if (world->components->stamping) {
        fr_mark_value_changed(world->components, edge->target, row, type->to, entity);
    }
}

/* The same, and also for one that is gained. */
void fr_put_sparse_value(const fr_world *world, const fr_edge_type *type, fr_entity entity,
                         const void *value, uint32_t watchers);

/* Change filters are the commonest watcher. Unless a type is sparse, this sets the ticks of those
 * that the entity is about to gain, which nothing reads unless it does. It gives the watchers that
 * are left. */
FR_INLINE uint32_t fr_serve_filters(const fr_world *world, const fr_edge *edge, uint32_t watchers,
                                    fr_entity entity) {
    const uint32_t ticks = world->components->ticks_watcher;
    if (FR_LIKELY((watchers & (ticks | FR_WATCHER_SPARSE)) != ticks)) {
        return watchers;
    }
    const fr_edge_type *type = edge->types;
    for (const fr_edge_type *end = type + edge->type_count; type < end; type++) {
        if (type->component->tracked && !type->replaces &&
            !fr_try_mark_added(type->component, fr_index_of(entity), world->components->clock)) {
            return watchers;
        }
    }
    return watchers & ~ticks;
}

/* False if there is no memory. */
FR_INLINE bool fr_add_along(fr_world *world, fr_edge *edge, uint32_t watchers, fr_entity entity,
                            fr_entity_stage stage, const fr_value *values, size_t count) {
    const fr_move move = {edge, &entity, 1};
    if (!fr_move_plan(world, &move, watchers, 1, 1)) {
        return false;
    }
    const bool created = stage == FR_ENTITY_CREATED;
    const fr_row row = created && edge->target == edge->source
                           ? fr_row_of(world->components, fr_location_of(world->entities, entity))
                           : edge->target->end;
    for (size_t i = 0; i < count; i++) {
        const fr_edge_type *type = &edge->types[i];
        if (FR_UNLIKELY((watchers & FR_WATCHER_SPARSE) != 0 && type->to == NULL)) {
            fr_put_sparse_value(world, type, entity, values[i].data, watchers);
        } else if (created && FR_UNLIKELY(type->from != NULL)) {
            fr_replace_value(world, edge, type, entity, row, values[i].data, watchers);
        } else if (fr_is_placed_here(type, watchers)) {
            fr_place_value(world, type->component, fr_cell(row, type->to), NULL, values[i].data);
        } else {
            fr_set_value(fr_cell(row, type->to), values[i].data, type->to->size);
        }
    }
    if (!created) {
        fr_entities_take(world->entities, stage == FR_ENTITY_NEW, stage == FR_ENTITY_PENDING);
    }
    if (created) {
        fr_move_commit(world, &move, watchers);
    } else {
        fr_move_commit_new(world, &move, watchers);
    }
    if ((watchers & FR_USER_WATCHERS) != 0) {
        fr_move_notify(world, &move, values);
    }
    return true;
}

/* False if there is no memory. */
FR_INLINE bool fr_remove_along(fr_world *world, fr_edge *edge, uint32_t watchers,
                               fr_entity entity) {
    const fr_move move = {edge, &entity, 1};
    if (!fr_move_plan(world, &move, 0, 1, 1)) {
        return false;
    }
    if (watchers != 0) {
        fr_move_notify_removal(world, entity, edge->types[0].component, edge->types[0].from);
    }
    fr_move_commit_rows(world, &move, watchers);
    if (watchers != 0) {
        fr_stores_after_removal(world, &(fr_type_change){edge->types[0].component, &entity, 1});
    }
    return true;
}

/* For an entity that has no sparse type, and whose archetype only stores watch. */
FR_INLINE void fr_strip_row(fr_world *world, fr_entity entity, uint32_t location,
                            uint32_t watchers) {
    fr_component_manager *components = world->components;
    fr_archetype *archetype = fr_archetype_at(components, location);
    if (fr_location_has_row(location)) {
        if (watchers != 0) {
            fr_stores_lose_rows(world, archetype, &entity, 1);
        }
        fr_rows_remove(components, archetype, fr_row_of(components, location), location, false);
    }
}

/* Takes all but its slot from one entity that is alive and has a record. `stores` are those that
 * hold it. `has_heir` is the world's, so that a plain destroy need not look. */
FR_INLINE void fr_strip_entity(fr_world *world, fr_entity entity, uint32_t stores, bool has_heir) {
    fr_component_manager *components = world->components;
    const uint32_t location =
        fr_record_location(fr_record_at(world->entities, fr_index_of(entity)));
    fr_archetype *archetype = fr_archetype_at(components, location);
    const uint32_t watchers = fr_exit_watchers(components, archetype);
    if (has_heir || FR_UNLIKELY((watchers & FR_USER_WATCHERS) != 0) ||
        FR_UNLIKELY(!fr_sparse_try_drop(components, fr_index_of(entity)))) {
        fr_move_notify_destruction(world, entity, archetype);
        if (fr_location_has_row(location)) {
            fr_rows_remove_by_hooks(components, archetype, location);
        }
    } else {
        fr_strip_row(world, entity, location, watchers);
    }
    /* The later stores first, so that a name is not filed anew as its entity leaves its parent. */
    while (stores != 0) {
        fr_store *store = fr_store_by_watcher(world, 1U << fr_log2_floor(stores));
        store->type->forget_entity(store, entity);
        stores ^= store->watcher;
    }
}

/* Destroys such an entity, but not its dependants. */
FR_INLINE void fr_destroy_alone(fr_world *world, fr_entity entity, uint32_t stores) {
    fr_strip_entity(world, entity, stores, false);
    fr_entities_free(world->entities, entity);
}

/* Around the freeing of some entities, which the stores then follow up. */
FR_INLINE fr_free_mark fr_destroy_begin(fr_world *world) {
    fr_entity_manager *entities = world->entities;
    if (entities->freed.destroys++ == 0) {
        entities->freed.first = entities->free_end;
        entities->freed.copied.count = 0;
    }
    return (fr_free_mark){entities->free_end, entities->retired};
}

FR_INLINE void fr_destroy_end(fr_world *world, fr_free_mark before) {
    for (uint32_t bits = world->entity_stores; bits != 0; bits &= bits - 1) {
        fr_store *store = fr_store_by_watcher(world, bits);
        if (store->type->after_destroy != NULL) {
            store->type->after_destroy(store, before);
        }
    }
    world->entities->freed.destroys--;
}

/* The bits of the stores that destroying the entity concerns. */
FR_INLINE uint32_t fr_stores_holding(const fr_world *world, fr_entity entity) {
    uint32_t holding = 0;
    for (uint32_t bits = world->entity_stores; bits != 0; bits &= bits - 1) {
        const fr_store *store = fr_store_by_watcher(world, bits);
        holding |= store->type->first_held(store, &entity, 1) == 0 ? store->watcher : 0;
    }
    return holding;
}

/* ---- The general forms ---- */

/* `*entity` is a pending entity, or FR_NO_ENTITY to have one made. */
fr_result fr_change_create(fr_world *world, fr_entity *entity, const fr_value *values,
                           size_t count);
/* Leaves the values that it replaced, destroyed, in the caller's buffers. */
fr_result fr_change_add(fr_world *world, fr_entity entity, const fr_value *values, size_t count);
fr_result fr_change_remove(fr_world *world, fr_entity entity, fr_type type);
/* With its dependants, which go first. A dead entity is passed over. */
void fr_change_destroy(fr_world *world, fr_entity entity);

/* ---- The forms that may decline ---- */

/* NULL unless the type is sparse, and nothing watches it. A change to such a type is a bit and a
 * value, and needs no edge. */
FR_INLINE fr_component *fr_unwatched_sparse(const fr_world *world, fr_type type) {
    fr_component *component =
        world->components->sparse_types.count > 0 ? fr_component_of(world->components, type) : NULL;
    return component != NULL && component->sparse && component->held &&
                   (component->watchers[FR_GAINED] | component->watchers[FR_REPLACED] |
                    component->watchers[FR_LOST]) == 0
               ? component
               : NULL;
}

/* Both take what fr_unwatched_sparse gave. A tracked type is watched, so there are no ticks. */
FR_INLINE bool fr_try_add_sparse(fr_world *world, fr_entity entity, fr_component *component,
                                 const void *value) {
    const uint32_t index = fr_index_of(entity);
    if (FR_UNLIKELY(fr_location_of(world->entities, entity) < FR_SLOT_BARE ||
                    !fr_sparse_has_room(component, index))) {
        return false;
    }
    const bool replaces = fr_sparse_has(component, index);
    if (component->size > 0) {
        fr_set_value(fr_sparse_value(component, index), value, component->size);
    }
    if (FR_UNLIKELY(replaces)) {
        fr_sparse_stamp_raise(component, index, world->components->clock);
    } else {
        fr_sparse_flip(world->components, component, index, true);
    }
    return true;
}

FR_INLINE bool fr_try_remove_sparse(fr_world *world, fr_entity entity, fr_component *component) {
    if (FR_UNLIKELY(fr_location_of(world->entities, entity) < FR_SLOT_BARE)) {
        return false;
    }
    if (fr_sparse_has(component, fr_index_of(entity))) {
        fr_sparse_flip(world->components, component, fr_index_of(entity), false);
    }
    return true;
}

FR_INLINE bool fr_edge_has_room(const fr_edge *edge) {
    return edge->target->count < edge->target->capacity || edge->target == edge->source;
}

/* `watchers` is set only if it gives true. */
FR_INLINE bool fr_edge_is_ready(const fr_world *world, fr_edge *edge, uint32_t *watchers) {
    if (FR_UNLIKELY(edge == NULL)) {
        return false;
    }
    *watchers = fr_edge_watchers(world->components, edge);
    return (*watchers & FR_USER_WATCHERS) == 0 && fr_edge_has_room(edge);
}

/* These three take a pending entity, or FR_NO_ENTITY to have one made. The last two give the
 * entity, and there FR_NO_ENTITY stands for false. */

FR_INLINE bool fr_can_try_create(const fr_world *world, fr_entity pending) {
    return pending != FR_NO_ENTITY ? fr_location_of(world->entities, pending) == FR_SLOT_PENDING
                                   : fr_entities_have_room(world->entities);
}

FR_INLINE fr_entity fr_create_along(fr_world *world, fr_edge *edge, uint32_t watchers,
                                    fr_entity pending, const fr_value *values, size_t count) {
    fr_entity entity = pending;
    fr_entity_stage stage = FR_ENTITY_PENDING;
    if (pending == FR_NO_ENTITY) {
        entity = fr_entities_peek(world->entities, 0);
        stage = FR_ENTITY_NEW;
        fr_entities_fetch_free(world->entities, fr_entities_free_begin(world->entities));
    }
    watchers = FR_LIKELY(watchers == 0) ? 0 : fr_serve_filters(world, edge, watchers, entity);
    const bool made = FR_LIKELY(watchers == 0)
                          ? fr_add_along(world, edge, 0, entity, stage, values, count)
                          : fr_add_along(world, edge, watchers, entity, stage, values, count);
    return made ? entity : FR_NO_ENTITY;
}

FR_INLINE fr_entity fr_try_create(fr_world *world, fr_entity pending, const fr_value *values,
                                  size_t count) {
    fr_edge *edge =
        fr_edge_cached(world->components, world->components->root, values, count, false);
    uint32_t watchers = 0;
    return fr_edge_is_ready(world, edge, &watchers) && fr_can_try_create(world, pending)
               ? fr_create_along(world, edge, watchers, pending, values, count)
               : FR_NO_ENTITY;
}

FR_INLINE bool fr_try_add(fr_world *world, fr_entity entity, const fr_value *values, size_t count) {
    const uint32_t location = fr_location_of(world->entities, entity);
    if (FR_UNLIKELY(location < FR_SLOT_BARE)) {
        return false;
    }
    fr_archetype *source = fr_archetype_at(world->components, location);
    fr_edge *edge = fr_edge_cached(world->components, source, values, count, false);
    uint32_t watchers = 0;
    /* In place, one value might point at a cell that another overwrites. */
    if (!fr_edge_is_ready(world, edge, &watchers) ||
        (count != 1 && (edge->target == source || (watchers & FR_WATCHER_SPARSE) != 0))) {
        return false;
    }
    watchers = FR_LIKELY(watchers == 0) ? 0 : fr_serve_filters(world, edge, watchers, entity);
    return FR_LIKELY(watchers == 0)
               ? fr_add_along(world, edge, 0, entity, FR_ENTITY_CREATED, values, count)
               : fr_add_along(world, edge, watchers, entity, FR_ENTITY_CREATED, values, count);
}

FR_INLINE bool fr_try_remove(fr_world *world, fr_entity entity, fr_type type) {
    const uint32_t location = fr_location_of(world->entities, entity);
    fr_archetype *source = fr_archetype_at(world->components, location);
    fr_edge *edge = fr_edge_cached(world->components, source, &(fr_value){type, NULL}, 1, true);
    uint32_t watchers = 0;
    return fr_edge_is_ready(world, edge, &watchers) && edge->target != source &&
           fr_remove_along(world, edge, watchers, entity);
}

FR_INLINE bool fr_try_destroy(fr_world *world, fr_entity entity) {
    const uint32_t location = fr_location_of(world->entities, entity);
    if (location < FR_SLOT_BARE) {
        return false;
    }
    const uint32_t watchers =
        fr_exit_watchers(world->components, fr_archetype_at(world->components, location));
    if ((watchers & FR_USER_WATCHERS) != 0 || fr_stores_holding(world, entity) != 0 ||
        !fr_sparse_try_drop(world->components, fr_index_of(entity))) {
        return false;
    }
    fr_strip_row(world, entity, location, watchers);
    fr_entities_free(world->entities, entity);
    return true;
}

#endif
