/* Computes a world component from a local one and the parent's, for the subtrees that are pending.
 * A subtree that is too large for one thread is cut into a trunk, which is computed first, and
 * branches, which are shared out with the small subtrees by their number of entities. */
#ifndef FR_STORES_HIERARCHY_PROPAGATE_H
#define FR_STORES_HIERARCHY_PROPAGATE_H

#include "base/scope/journal.h"
#include "runtime/pass/range.h"
#include "stores/hierarchy/propagation.h"

/* No pass may be running. Failures in the callback are noted in the ranges' failure. What it wrote
 * to the journals is left in the order of record_order.h. */
fr_result fr_propagate(fr_hierarchy *hierarchy, fr_ranges *ranges, const fr_scope *scope,
                       uint64_t reader, const fr_propagate_desc *desc, fr_journal *const *journals,
                       size_t journal_count);

#endif
