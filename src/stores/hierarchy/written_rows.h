/* The way from the rows whose local value may have been written to the subtrees that have to be
 * computed. Each row is judged by itself, by climbing to the nearest ancestor that has changed too,
 * so the threads share the search. That lists subtrees in the order of their rows, in which their
 * values lie closest together however many entities have come and gone. */
#ifndef FR_STORES_HIERARCHY_WRITTEN_ROWS_H
#define FR_STORES_HIERARCHY_WRITTEN_ROWS_H

#include "runtime/pass/range.h"
#include "stores/hierarchy/propagation.h"

/* Lists them in the state, which has its query, unless `since` is 0. On the way it gives the order
 * the addresses of the rows that have moved. False if there is no memory. */
bool fr_written_rows_list(fr_propagation *state, const fr_world *world, uint64_t since);

static inline size_t fr_written_rows_total(const fr_propagation *state) {
    const fr_written_rows *rows = state->written.items;
    const size_t count = state->written.count;
    return count > 0 ? (size_t)rows[count - 1].before + rows[count - 1].count : 0;
}

/* Of the listed rows that did change, marks those that are not placed. The others go into the
 * state's `subtrees`, unless they are below another or a marked node; or, if the rows are few or
 * their trees too deep to climb, all into its `changed`. False if there is no memory. */
bool fr_written_rows_search(const fr_hierarchy *hierarchy, fr_propagation *state, uint64_t since,
                            fr_ranges *ranges, const fr_scope *scope);

#endif
