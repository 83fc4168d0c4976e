/* Finds what a propagation has to compute. If few blocks were written, their rows lead to the
 * entries (written_rows.h). If many were, the order is read from the top, which passes over each
 * subtree as soon as its root is found to have changed. */
#ifndef FR_STORES_HIERARCHY_PENDING_H
#define FR_STORES_HIERARCHY_PENDING_H

#include "runtime/pass/range.h"
#include "stores/hierarchy/propagation.h"

/* Places all that is pending, and lists it in the state's `subtrees`: runs of whole subtrees, none
 * of which depends on another. A `since` of 0 means everything. All of it stays pending. */
fr_result fr_pending_find(const fr_hierarchy *hierarchy, fr_propagation *state, uint64_t since,
                          fr_ranges *ranges, const fr_scope *scope);

#endif
