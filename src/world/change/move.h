/* The one path of a structural change: some entities take an edge. Creating is a move from the
 * root, and replacing a value is one that stays in its archetype.
 *
 *   plan    reserves the rows, and whatever the stores need. Only this step can fail.
 *           The caller then writes the new values into the reserved rows.
 *   commit  moves the rows, and tells the stores.
 *   notify  calls observers and `destroy` hooks: after the commit or, for a loss, just before it.
 *
 * A change is one move or a batch of them, and is made by the driver while no pass runs. Each step
 * takes the edge's watchers, so that where a caller has found none the compiler drops the rest. */
#ifndef FR_WORLD_CHANGE_MOVE_H
#define FR_WORLD_CHANGE_MOVE_H

#include "world/storage/edge.h"
#include "world/storage/rows.h"
#include "world/storage/values.h"
#include "world/world.h"

typedef struct fr_move {
    fr_edge *edge;
    const fr_entity *entities; /* new ones come from fr_entities_peek */
    uint32_t count;
} fr_move;

/* ---- Plan ---- */

/* Starts a batch in which several moves may have one target. No target may also be a source. */
static inline void fr_batch_of_moves_begin(fr_world *world) {
    world->batches++;
}

/* Counts rows that the batch will add, and gives the position of the first. */
static inline uint32_t fr_batch_of_moves_add(const fr_world *world, fr_archetype *target,
                                             uint32_t count) {
    const uint32_t before = target->planned_in == world->batches ? target->planned : 0;
    target->planned_in = world->batches;
    target->planned = before + count;
    return target->count + before;
}

/* At most `total` entities are in the whole batch. */
bool fr_move_plan_stores(const fr_world *world, const fr_move *move, uint32_t watchers,
                         size_t total);

/* The target gets `rows` more rows in the whole batch. False if there is no memory. */
FR_INLINE bool fr_move_plan(fr_world *world, const fr_move *move, uint32_t watchers, size_t rows,
                            size_t total) {
    const fr_edge *edge = move->edge;
    return (edge->target == edge->source ||
            fr_rows_reserve(world->components, edge->target, rows)) &&
           (FR_LIKELY(watchers <= FR_USER_WATCHERS) ||
            fr_move_plan_stores(world, move, watchers, total));
}

/* Where a new value goes, once the move is planned. `row` is the entity's in the target. */
static inline char *fr_move_cell(const fr_edge_type *type, fr_row row, fr_entity entity) {
    if (type->component->size == 0) {
        return NULL;
    }
    return type->to != NULL ? fr_cell(row, type->to)
                            : fr_sparse_value(type->component, fr_index_of(entity));
}

/* ---- Commit ---- */

FR_INLINE void fr_move_row(fr_component_manager *components, const fr_edge *edge,
                           const fr_entity *entity, bool by_hooks) {
    const uint32_t location =
        fr_record_location(fr_record_at(components->entities, fr_index_of(*entity)));
    const fr_row from = fr_row_of(components, location);
    const fr_row to = edge->target->end;
    const ptrdiff_t ahead =
        location + 1 == edge->source->end_location ? -FR_FETCH_AHEAD : FR_FETCH_AHEAD;
    fr_ticks_follow_row(components, edge->source, edge->target, *entity,
                        edge->target->end_location);
    fr_rows_append(components, edge->target, entity, 1);
    const fr_edge_carry *end = edge->carries + edge->carry_count;
    for (const fr_edge_carry *carry = edge->carries; carry < end; carry++) {
        const size_t size = carry->from->size;
        char *cell = from.chunk + carry->from->offset + from.index * size;
        char *new_cell = to.chunk + carry->to->offset + to.index * size;
        fr_prefetch_near(cell, ahead);
        fr_prefetch_near(new_cell, FR_FETCH_AHEAD);
        fr_move_cell_value(components, carry->from, new_cell, cell, size, by_hooks);
    }
    fr_rows_remove(components, edge->source, from, location, by_hooks);
}

void fr_move_rows_by_hooks(fr_component_manager *components, fr_move move);

void fr_move_commit_stores(const fr_world *world, const fr_move *move, uint32_t watchers);

FR_INLINE void fr_move_commit_watchers(const fr_world *world, const fr_move *move,
                                       uint32_t watchers) {
    if (FR_UNLIKELY(watchers > FR_USER_WATCHERS)) {
        fr_move_commit_stores(world, move, watchers);
    }
}

/* For a move from the root. */
FR_INLINE void fr_move_commit_new(fr_world *world, const fr_move *move, uint32_t watchers) {
    fr_rows_append(world->components, move->edge->target, move->entities, move->count);
    fr_move_commit_watchers(world, move, watchers);
}

FR_INLINE void fr_move_commit_rows(fr_world *world, const fr_move *move, uint32_t watchers) {
    fr_component_manager *components = world->components;
    const fr_edge *edge = move->edge;
    if (edge->source == components->root) {
        fr_rows_append(components, edge->target, move->entities, move->count);
    } else if (FR_UNLIKELY((watchers & FR_WATCHER_HOOKS) != 0)) {
        fr_move_rows_by_hooks(components, *move);
    } else if (edge->source != edge->target) {
        for (uint32_t i = 0; i < move->count; i++) {
            fr_move_row(components, edge, &move->entities[i], false);
        }
    }
}

FR_INLINE void fr_move_commit(fr_world *world, const fr_move *move, uint32_t watchers) {
    fr_move_commit_rows(world, move, watchers);
    fr_move_commit_watchers(world, move, watchers);
}

/* ---- Notify ---- */

/* Both come before the commit, and also take the entity's sparse types away. Monitors and observers
 * come first, so that each finds the entity whole. `column` is NULL for a sparse type. */
void fr_move_notify_removal(fr_world *world, fr_entity entity, fr_component *component,
                            const fr_column *column);
void fr_move_notify_destruction(fr_world *world, fr_entity entity, const fr_archetype *archetype);
/* Does for the second where only stores watch, and the entities have no sparse type. */
void fr_stores_lose_rows(const fr_world *world, const fr_archetype *archetype,
                         const fr_entity *entities, uint32_t count);
/* After the commit, entity by entity. `replaced` has the old value of each type that was replaced,
 * which is destroyed; it may be NULL if none was. A placed type's is in its spare room instead. */
void fr_move_notify(fr_world *world, const fr_move *move, const fr_value *replaced);

/* For what brings values in wholesale: the parts of those steps, for one type. */
bool fr_stores_plan_gain(const fr_world *world, const fr_type_change *change, size_t total);
void fr_stores_gain(const fr_world *world, const fr_type_change *change);
void fr_stores_after_removal(fr_world *world, const fr_type_change *change);
void fr_stores_lose(const fr_world *world, const fr_type_change *change);
void fr_notify_observers(fr_world *world, fr_change_kind kind, fr_entity entity,
                         const fr_component *component, const void *previous);

#endif
