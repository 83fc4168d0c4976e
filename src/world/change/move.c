#include "world/change/move.h"

/* These three tell the stores that have those bits. */

FR_INLINE bool plan_gain(const fr_world *world, uint32_t stores, const fr_type_change *change,
                         size_t total) {
    for (; stores != 0; stores &= stores - 1) {
        fr_store *store = fr_store_by_watcher(world, stores);
        if (!store->type->plan_gain(store, change, total)) {
            return false;
        }
    }
    return true;
}

FR_INLINE void gain(const fr_world *world, uint32_t stores, const fr_type_change *change) {
    for (; stores != 0; stores &= stores - 1) {
        fr_store *store = fr_store_by_watcher(world, stores);
        store->type->gain(store, change);
    }
}

FR_INLINE void lose(const fr_world *world, uint32_t stores, const fr_type_change *change) {
    for (; stores != 0; stores &= stores - 1) {
        fr_store *store = fr_store_by_watcher(world, stores);
        store->type->lose(store, change);
    }
}

bool fr_stores_plan_gain(const fr_world *world, const fr_type_change *change, size_t total) {
    return plan_gain(world, fr_stores_watching(change->component, FR_GAINED), change, total);
}

void fr_stores_gain(const fr_world *world, const fr_type_change *change) {
    gain(world, fr_stores_watching(change->component, FR_GAINED), change);
}

void fr_stores_lose(const fr_world *world, const fr_type_change *change) {
    lose(world, fr_stores_watching(change->component, FR_LOST), change);
}

void fr_stores_lose_rows(const fr_world *world, const fr_archetype *archetype,
                         const fr_entity *entities, uint32_t count) {
    const fr_archetype *root = world->components->root;
    const fr_column *last = archetype->columns + archetype->type_count;
    for (const fr_column *column = archetype->columns + 1; column <= last; column++) {
        lose(world, fr_stores_to_tell(column->component, FR_LOST, archetype, root),
             &(fr_type_change){column->component, entities, count});
    }
}

void fr_stores_after_removal(fr_world *world, const fr_type_change *change) {
    for (uint32_t bits = fr_stores_watching(change->component, FR_LOST); bits != 0;
         bits &= bits - 1) {
        fr_store *store = fr_store_by_watcher(world, bits);
        if (store->type->after_removal != NULL) {
            store->type->after_removal(store, change);
        }
    }
    for (uint32_t i = 0; fr_is_monitored(change->component) && i < change->count; i++) {
        fr_monitors_update(&world->monitors, change->entities[i],
                           fr_type_bit(change->component->type->id));
    }
}

/* The `watchers` lack the ticks' store if the caller has served it, and the monitors' if the edge
 * concerns none of them. */
FR_INLINE uint32_t stores_left(const fr_edge_type *type, uint32_t watchers) {
    return type->replaces ? 0 : (uint32_t)type->stores * FR_FIRST_STORE_WATCHER & watchers;
}

/* Several entities take an edge with a sparse type only when they are new, and so all lack it. */
static FR_NOINLINE bool plan_sparse(const fr_world *world, const fr_move *move) {
    fr_edge *edge = move->edge;
    for (fr_edge_type *type = edge->types; type < edge->types + edge->type_count; type++) {
        if (type->to == NULL) {
            type->replaces = fr_sparse_has(type->component, fr_index_of(*move->entities));
            if (!fr_sparse_reserve(world->components, type->component, move->entities,
                                   move->count)) {
                return false;
            }
        }
    }
    return true;
}

bool fr_move_plan_stores(const fr_world *world, const fr_move *move, uint32_t watchers,
                         size_t total) {
    if ((watchers & FR_WATCHER_SPARSE) != 0 && !plan_sparse(world, move)) {
        return false;
    }
    fr_type_change change = {NULL, move->entities, move->count};
    const fr_edge_type *type = move->edge->types;
    for (const fr_edge_type *end = type + move->edge->type_count; type < end; type++) {
        change.component = type->component;
        if (type->stores != 0 && !plan_gain(world, stores_left(type, watchers), &change, total)) {
            return false;
        }
    }
    return true;
}

void fr_move_rows_by_hooks(fr_component_manager *components, fr_move move) {
    for (uint32_t i = 0; move.edge->source != move.edge->target && i < move.count; i++) {
        fr_move_row(components, move.edge, &move.entities[i], true);
    }
}

static FR_NOINLINE void commit_sparse(const fr_world *world, const fr_type_change *change) {
    for (uint32_t i = 0; i < change->count; i++) {
        fr_sparse_flip(world->components, change->component, fr_index_of(change->entities[i]),
                       true);
    }
}

void fr_move_commit_stores(const fr_world *world, const fr_move *move, uint32_t watchers) {
    fr_type_change change = {NULL, move->entities, move->count};
    const fr_edge_type *type = move->edge->types;
    for (const fr_edge_type *end = type + move->edge->type_count; type < end; type++) {
        change.component = type->component;
        if ((watchers & FR_WATCHER_SPARSE) != 0 && type->to == NULL && !type->replaces) {
            commit_sparse(world, &change);
        }
        if (type->stores != 0) {
            gain(world, stores_left(type, watchers), &change);
        }
    }
}

void fr_notify_observers(fr_world *world, fr_change_kind kind, fr_entity entity,
                         const fr_component *component, const void *previous) {
    if (fr_is_observed(component, kind)) {
        const fr_change change = {entity, component->type->id,
                                  fr_value_of(world->components, entity, component), previous};
        fr_observers_call(&world->observers, kind, component, &change);
    }
}

/* The types that an entity loses, of both kinds, in order of name. */
typedef struct losses {
    const fr_column *columns;
    uint32_t count;
    const fr_link *sparse;
    bool are_all; /* that it has */
} losses;

/* NULL after the last. */
static fr_component *next_loss(losses *rest) {
    fr_component *sparse = rest->sparse != NULL ? fr_sparse_listed(rest->sparse) : NULL;
    if (rest->count > 0 && (sparse == NULL || fr_name_precedes(rest->columns->component, sparse))) {
        rest->count--;
        return rest->columns++->component;
    }
    rest->sparse = sparse != NULL ? rest->sparse->next : NULL;
    return sparse;
}

FR_INLINE void notify_losses(fr_world *world, fr_entity entity, losses all) {
    losses rest = all;
    for (const fr_component *component; (component = next_loss(&rest)) != NULL;) {
        const fr_component *parents = world->monitors.parents;
        fr_notify_observers(world, FR_LOST, entity, component, NULL);
        /* The first call that names fr_parent gives it to every child, and so to this one. */
        if (FR_UNLIKELY(parents != world->monitors.parents) && all.are_all) {
            all.sparse = fr_sparse_types_of(world->components, fr_index_of(entity));
            for (rest = all; next_loss(&rest) != component;) {
            }
        }
    }
    rest = all;
    for (fr_component *component; (component = next_loss(&rest)) != NULL;) {
        fr_stores_lose(world, &(fr_type_change){component, &entity, 1});
        const bool taken =
            FR_UNLIKELY(world->heir != NULL) && world->heir->take(world->heir, entity, component);
        if (!taken && (component->watchers[FR_LOST] & FR_WATCHER_HOOKS) != 0) {
            fr_values_destroy(world->env, fr_values_of(component),
                              fr_value_of(world->components, entity, component), 1);
            const fr_release_listener *listener = &world->components->on_release;
            if (FR_UNLIKELY(listener->vacated != NULL) && component->sparse) {
                listener->vacated(listener->checker, component, fr_index_of(entity));
            }
        }
        if (component->sparse) {
            fr_sparse_flip(world->components, component, fr_index_of(entity), false);
        }
    }
}

void fr_move_notify_removal(fr_world *world, fr_entity entity, fr_component *component,
                            const fr_column *column) {
    if (fr_is_monitored(component)) {
        fr_monitors_before_loss(&world->monitors, entity, component);
    }
    component->set.link.next = NULL;
    notify_losses(world, entity,
                  column != NULL ? (losses){column, 1, NULL, false}
                                 : (losses){NULL, 0, &component->set.link, false});
}

/* A monitor may change the entity's local types, so those are listed afterwards. */
void fr_move_notify_destruction(fr_world *world, fr_entity entity, const fr_archetype *archetype) {
    if (world->monitors.all.count > 0) {
        fr_monitors_before_loss(&world->monitors, entity, NULL);
    }
    const uint32_t index = fr_index_of(entity);
    const fr_link *sparse = fr_sparse_may_hold(world->components, index)
                                ? fr_sparse_types_of(world->components, index)
                                : NULL;
    notify_losses(world, entity,
                  (losses){archetype->columns + 1, archetype->type_count, sparse, true});
}

void fr_move_notify(fr_world *world, const fr_move *move, const fr_value *replaced) {
    fr_edge *edge = move->edge;
    const bool watched = (fr_edge_watchers(world->components, edge) & FR_USER_WATCHERS) != 0;
    for (uint32_t at = 0; watched && !edge->removes && at < move->count; at++) {
        uint64_t monitored = 0;
        for (uint32_t i = 0; i < edge->type_count; i++) {
            const fr_component *component = edge->types[i].component;
            monitored |= fr_is_monitored(component) ? fr_type_bit(component->type->id) : 0;
            if (!edge->types[i].replaces) {
                fr_notify_observers(world, FR_GAINED, move->entities[at], component, NULL);
            } else if (replaced != NULL) {
                char *old =
                    fr_component_is_placed(component) ? component->spare : (char *)replaced[i].data;
                fr_notify_observers(world, FR_REPLACED, move->entities[at], component, old);
                fr_values_destroy(world->env, fr_values_of(component), old, 1);
            }
        }
        if (monitored != 0) {
            fr_monitors_update(&world->monitors, move->entities[at], monitored);
        }
    }
}
