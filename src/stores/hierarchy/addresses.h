/* The entries of a propagation's order hold the addresses of their values, unless a type is sparse.
 * Each call first follows the rows that have moved since the last: see written_rows.h. */
#ifndef FR_STORES_HIERARCHY_ADDRESSES_H
#define FR_STORES_HIERARCHY_ADDRESSES_H

#include "stores/hierarchy/propagation.h"

/* For a node that takes part. */
FR_INLINE fr_order_entry fr_addresses_find(const fr_propagation *state, const fr_world *world,
                                           fr_node_id id) {
    if (!fr_keeps_addresses(state)) {
        return (fr_order_entry){.id = id};
    }
    const fr_blocks *blocks = &world->components->blocks;
    const uint32_t location = fr_record_location(fr_record_at(world->entities, id - 1));
    return (fr_order_entry){fr_value_at(blocks, state->world, location),
                            fr_value_at(blocks, state->local, location), .id = id};
}

#endif
