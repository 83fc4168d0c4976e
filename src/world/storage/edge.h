/* An edge is the way from one archetype to another by adding a list of types or removing one, with
 * a list of what to copy, and of who must be told. Edges are cached, and each archetype remembers
 * the ones it used last. Only a valid list gets an edge, so finding one also checks the list. */
#ifndef FR_WORLD_STORAGE_EDGE_H
#define FR_WORLD_STORAGE_EDGE_H

#include "world/storage/component_manager.h"

/* A sparse type has neither column, and whether it is replaced depends on the entity: the plan of
 * a move finds that out. Removing one takes no edge. */
typedef struct fr_edge_type {
    fr_type type;
    bool replaces;
    /* Those that hear of its gain, as of `watched_at`: their bits over FR_FIRST_STORE_WATCHER. */
    uint16_t stores;
    fr_component *component;
    const fr_column *from; /* the source's, or NULL */
    const fr_column *to;   /* the target's; NULL if the edge removes it */
} fr_edge_type;

typedef struct fr_edge_carry {
    const fr_column *from;
    const fr_column *to;
} fr_edge_carry;

typedef struct fr_edge {
    fr_map_node node;
    fr_archetype *source;
    fr_archetype *target;
    uint64_t watched_at;
    uint32_t watchers; /* of the types that it touches or moves by hook, as of `watched_at` */
    bool removes;
    uint32_t type_count;
    uint32_t carry_count;
    fr_edge_carry *carries; /* one for each value that is neither removed nor replaced */
    struct fr_edge *by_name;
    fr_edge_type types[]; /* in the caller's order */
} fr_edge;

FR_INLINE bool fr_edge_fits(const fr_edge *edge, const fr_value *values, size_t count) {
    if (edge == NULL || edge->type_count != count) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (edge->types[i].type != values[i].type) {
            return false;
        }
    }
    return true;
}

FR_INLINE fr_edge **fr_recent_edge(fr_archetype *source, const fr_value *values, size_t count,
                                   bool removes) {
    const bool listed = count - 1 < FR_MAX_COMPONENTS;
    return &source->recent[removes][listed ? values[count - 1].type % FR_RECENT_EDGES : 0];
}

/* Where such an edge would lead. */
fr_result fr_edge_target(fr_component_manager *manager, const fr_archetype *source,
                         const fr_value *values, size_t count, bool removes, fr_archetype **target);
fr_edge *fr_edge_find(const fr_component_manager *manager, fr_archetype *source,
                      const fr_value *values, size_t count, bool removes);
fr_result fr_edge_make(fr_component_manager *manager, fr_archetype *source, const fr_value *values,
                       size_t count, bool removes, fr_edge **edge);

/* NULL unless it was made before. */
FR_INLINE fr_edge *fr_edge_cached(const fr_component_manager *manager, fr_archetype *source,
                                  const fr_value *values, size_t count, bool removes) {
    fr_edge *latest = *fr_recent_edge(source, values, count, removes);
    return FR_LIKELY(fr_edge_fits(latest, values, count))
               ? latest
               : fr_edge_find(manager, source, values, count, removes);
}

/* Finds or makes it. The values have passed fr_values_check; only their types matter. */
FR_INLINE fr_result fr_edge_get(fr_component_manager *manager, fr_archetype *source,
                                const fr_value *values, size_t count, bool removes,
                                fr_edge **edge) {
    *edge = fr_edge_cached(manager, source, values, count, removes);
    return FR_LIKELY(*edge != NULL) ? FR_OK
                                    : fr_edge_make(manager, source, values, count, removes, edge);
}

/* The edge from the root that adds all of an archetype's types, in its order. No list of values
 * finds it, so it vouches for no type's name. NULL if there is no memory. */
fr_edge *fr_edge_into(fr_component_manager *manager, fr_archetype *target);
/* For an edge from the root: the same with its types in order of name. NULL if there is no memory.
 */
fr_edge *fr_edge_by_name(fr_component_manager *manager, fr_edge *edge);
void fr_edges_clear(fr_component_manager *manager);

/* Raises unless this is a list of distinct, known types that one entity could have. */
fr_result fr_values_check(const fr_value *values, size_t count);

FR_INLINE uint32_t fr_stores_watching(const fr_component *component, fr_change_kind kind) {
    return component->watchers[kind] & ~(uint32_t)FR_USER_WATCHERS;
}

/* Of those, the ones that must hear that an entity gains or loses the type, on its way between an
 * archetype that has it and one that lacks it. */
FR_INLINE uint32_t fr_stores_to_tell(const fr_component *component, fr_change_kind kind,
                                     const fr_archetype *with, const fr_archetype *without) {
    const uint32_t stores = fr_stores_watching(component, kind);
    const fr_type_pair pair = component->pair;
    return (stores & pair.watcher) != 0 && fr_column_of(with, pair.first) != NULL &&
                   fr_column_of(without, pair.first) == NULL
               ? stores & ~pair.watcher
               : stores;
}

FR_COLD void fr_edge_find_watchers(const fr_component_manager *manager, fr_edge *edge);
FR_COLD void fr_exit_find_watchers(const fr_component_manager *manager, fr_archetype *archetype);

/* Who must be told when an entity takes the edge. Here and below, that leaves out the monitors if
 * the manager's filter does. */
FR_INLINE uint32_t fr_edge_watchers(const fr_component_manager *manager, fr_edge *edge) {
    if (FR_UNLIKELY(edge->watched_at != manager->watch_version)) {
        fr_edge_find_watchers(manager, edge);
    }
    return edge->watchers;
}

/* Who must be told when an entity of the archetype is destroyed. */
FR_INLINE uint32_t fr_exit_watchers(const fr_component_manager *manager, fr_archetype *archetype) {
    if (FR_UNLIKELY(archetype->watched_at != manager->watch_version)) {
        fr_exit_find_watchers(manager, archetype);
    }
    return archetype->lose_watchers;
}

#endif
