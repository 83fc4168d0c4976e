/* The rows in which a propagation's local value may have changed: those of the blocks where it was
 * written, and those that moved. */
#ifndef FR_STORES_HIERARCHY_WRITTEN_ROWS_H
#define FR_STORES_HIERARCHY_WRITTEN_ROWS_H

#include "stores/hierarchy/propagation.h"

/* Lists them in the state, which has its query, unless `since` is 0. On the way it gives the order
 * the addresses of the rows that have moved. False if there is no memory. */
bool fr_written_rows_catch_up(fr_propagation *state, const fr_world *world, uint64_t since);

static inline size_t fr_written_rows_total(const fr_propagation *state) {
    const fr_written_rows *rows = state->written.items;
    const size_t count = state->written.count;
    return count > 0 ? (size_t)rows[count - 1].before + rows[count - 1].count : 0;
}

#endif
