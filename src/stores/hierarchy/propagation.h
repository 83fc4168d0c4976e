/* What one reader's propagation of one pair of types keeps between calls. Its next call computes
 * the subtrees of the entities that are `marked`, or whose local value is newer than `since`. */
#ifndef FR_STORES_HIERARCHY_PROPAGATION_H
#define FR_STORES_HIERARCHY_PROPAGATION_H

#include "stores/hierarchy/drift.h"
#include "stores/hierarchy/entry_runs.h"
#include "stores/hierarchy/order.h"
#include "world/storage/sparse.h"

/* Neighbouring rows in which the local value may have changed. */
typedef struct fr_written_rows {
    const fr_entity *handles;
    uint32_t count;
    uint32_t before;  /* rows in the earlier items of its list */
    bool all_changed; /* by their block's tick; otherwise their own tell */
} fr_written_rows;

/* What a piece of the search through those rows leaves for the driver. */
typedef struct fr_found_run {
    uint32_t first; /* a position; the id of a node to mark; 0 at the end */
    uint32_t count; /* of entries; 0 for a node to mark; at the end, 1 if the piece gave up */
} fr_found_run;

/* All simulation systems share one state for a pair of types, and everyone else another. */
#define FR_SIMULATION_READER 1U

typedef struct fr_propagation {
    fr_component *local;
    fr_component *world;
    uint64_t reader;

    fr_propagate_fn fn; /* of its last call; NULL after a load, and then any will do */
    uint64_t since;     /* the tick of that call; 0 if there was none */
    /* By node id: it got another parent, it gained one of the types, or its parent lost one. Some
     * may take no part. */
    fr_node_set marked;
    fr_node_order order;
    fr_drift drift;
    uint64_t located_at; /* the tick up to which the order's addresses have followed the rows */

    /* Scratch space. */
    fr_query *query;     /* of the archetypes that have both types, sparse ones aside */
    fr_node_set changed; /* by position */
    FR_ARRAY_OF(fr_written_rows) written;
    FR_ARRAY_OF(fr_found_run) found;
    fr_entry_runs subtrees;
    fr_entry_runs trunk;
    fr_entry_runs branches;
    FR_ARRAY_OF(fr_stamp) stamped; /* by block id: the tick of the last call that stamped it */
} fr_propagation;

static inline bool fr_keeps_addresses(const fr_propagation *state) {
    return !state->local->sparse && !state->world->sparse;
}

FR_INLINE bool fr_node_has_type(const fr_world *world, const fr_component *component, fr_node_id id,
                                uint32_t location) {
    return FR_UNLIKELY(component->sparse)
               ? fr_sparse_has(component, id - 1)
               : fr_value_at(&world->components->blocks, component, location) != NULL;
}

/* Whether the entity in that slot, which has a record, has both types. */
FR_INLINE bool fr_takes_part(const fr_propagation *state, const fr_world *world, fr_node_id id) {
    const uint32_t location = fr_record_location(fr_record_at(world->entities, id - 1));
    return fr_node_has_type(world, state->local, id, location) &&
           fr_node_has_type(world, state->world, id, location);
}

/* The same for any id. */
FR_INLINE bool fr_id_takes_part(const fr_propagation *state, const fr_world *world, fr_node_id id) {
    return id != 0 && id <= world->entities->prepared && fr_takes_part(state, world, id);
}

/* Finds the state, or starts one. It stays where it is until the next is started. */
fr_result fr_propagation_get(fr_hierarchy *hierarchy, const fr_propagate_desc *desc,
                             uint64_t reader, fr_propagation **state);

/* Makes the entity pending. Any id will do. */
void fr_propagation_mark(fr_propagation *state, fr_node_id id);

/* ---- What all the hierarchy's propagations must hear of ---- */

/* The entity is about to have this parent, or none, instead of another. */
void fr_propagations_reparent(fr_hierarchy *hierarchy, fr_node_id id, fr_node_id parent);
/* Starts to fetch what unplacing a small tree will touch. */
void fr_propagations_fetch(const fr_hierarchy *hierarchy, fr_node_id id);
/* These three are for the table in world/store.h. */
bool fr_propagations_plan_gain(fr_store *store, const fr_type_change *change, size_t total);
void fr_propagations_gain(fr_store *store, const fr_type_change *change);
void fr_propagations_lose(fr_store *store, const fr_type_change *change);

size_t fr_propagations_bytes(const fr_hierarchy *hierarchy);
void fr_propagations_trim(fr_hierarchy *hierarchy);
void fr_propagations_clear(fr_hierarchy *hierarchy);

#endif
