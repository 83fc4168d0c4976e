/* The way from the rows whose local value may have been written to the subtrees that have to be
 * computed. Each row is judged by itself, by climbing to the nearest ancestor that has changed too,
 * so the threads share the search. That lists subtrees in the order of their rows, in which their
 * values lie closest together however many entities have come and gone. */
#ifndef FR_STORES_HIERARCHY_ROW_SEARCH_H
#define FR_STORES_HIERARCHY_ROW_SEARCH_H

#include "runtime/pass/range.h"
#include "stores/hierarchy/propagation.h"

/* Of the state's `written` rows that did change, marks those that are not placed. The others go
 * into the state's `subtrees`, unless they are below another or a marked node; or, if the rows are
 * few or their trees too deep to climb, all into its `changed`. False if there is no memory. */
bool fr_row_search_run(const fr_hierarchy *hierarchy, fr_propagation *state, uint64_t since,
                       fr_ranges *ranges, const fr_scope *scope);

#endif
