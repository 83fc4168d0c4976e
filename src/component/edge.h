/* An edge is the way from one archetype to another by adding a list of types or removing one, with
 * a plan of what to copy. Edges are cached, and each archetype remembers the ones it used last.
 * Only a valid list gets an edge, so finding one also checks the list. */
#ifndef FR_COMPONENT_EDGE_H
#define FR_COMPONENT_EDGE_H

#include "component/rows.h"

typedef struct fr_edge_type {
    fr_type type;
    bool replaces;           /* whether the source has it too */
    const fr_column *column; /* the target's when adding; the source's, or NULL, when removing */
} fr_edge_type;

typedef struct fr_edge_carry {
    const fr_column *from;
    const fr_column *to;
} fr_edge_carry;

typedef struct fr_edge {
    fr_map_node node;
    fr_archetype *source;
    fr_archetype *target;
    bool removes;
    uint32_t type_count;
    uint32_t carry_count;
    fr_edge_carry *carries; /* the values that both archetypes have */
    fr_edge_type types[];   /* in the caller's order */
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

/* The cached edge, or NULL. */
const fr_edge *fr_edge_find(const fr_component_manager *manager, fr_archetype *source,
                            const fr_value *values, size_t count, bool removes);

FR_INLINE const fr_edge *fr_edge_cached(const fr_component_manager *manager, fr_archetype *source,
                                        const fr_value *values, size_t count, bool removes) {
    const fr_edge *latest = removes ? source->latest_remove : source->latest_add;
    return FR_LIKELY(fr_edge_fits(latest, values, count))
               ? latest
               : fr_edge_find(manager, source, values, count, removes);
}

/* Finds or makes it. The values have passed fr_values_check; only their types matter. */
fr_result fr_edge_get(fr_component_manager *manager, fr_archetype *source, const fr_value *values,
                      size_t count, bool removes, const fr_edge **edge);
void fr_edges_clear(fr_component_manager *manager);

/* Raises unless this is a list of distinct, known types that one entity could have. */
fr_result fr_values_check(const fr_value *values, size_t count);

/* A move has two halves, so that new values can be written while the old row is still whole. This
 * one copies the entity into a reserved row of the target, which is another archetype. */
FR_INLINE fr_row fr_edge_carry_over(const fr_edge *edge, fr_entity entity,
                                    const fr_record *record) {
    const fr_row to = fr_row_at(edge->target, edge->target->end_spot);
    *fr_handles(to) = entity;
    if (edge->carry_count > 0) {
        const fr_row from = fr_row_at(edge->source, record->spot);
        const fr_edge_carry *end = edge->carries + edge->carry_count;
        for (const fr_edge_carry *carry = edge->carries; carry < end; carry++) {
            fr_copy_value(fr_cell(to, carry->to), fr_cell(from, carry->from), carry->to->size);
        }
    }
    return to;
}

/* The other half. `to` is unused if the target is the bare archetype. */
FR_INLINE void fr_edge_arrive(fr_component_manager *manager, const fr_entity_manager *entities,
                              const fr_edge *edge, fr_record *record, fr_row to) {
    fr_archetype *source = edge->source;
    fr_archetype *target = edge->target;
    const uint32_t old_spot = record->spot;
    fr_record_set_archetype(record, target->id);
    record->spot = target->end_spot;
    if (target->type_count > 0) {
        fr_rows_push(manager, target, to);
    }
    if (source->type_count > 0) {
        fr_rows_remove(manager, entities, source, old_spot);
    }
}

FR_INLINE void fr_edge_write(const fr_edge *edge, fr_row row, const fr_value *values,
                             size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fr_column *column = edge->types[i].column;
        if (column->size > 0) {
            fr_set_value(fr_cell(row, column), values[i].data, column->size);
        }
    }
}

#endif
