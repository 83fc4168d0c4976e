/* The entries of a propagation's order hold the addresses of their values, unless a type is sparse.
 * Each call first follows the rows that have moved since the last. */
#ifndef FR_STORES_HIERARCHY_ADDRESSES_H
#define FR_STORES_HIERARCHY_ADDRESSES_H

#include "stores/hierarchy/propagation.h"

static inline bool fr_keeps_addresses(const fr_propagation *state) {
    return !state->local->sparse && !state->world->sparse;
}

/* For a node that takes part. */
fr_order_entry fr_addresses_find(const fr_propagation *state, const fr_world *world, fr_node_id id);

/* The state has its query. */
void fr_addresses_update(fr_propagation *state, const fr_world *world);

#endif
