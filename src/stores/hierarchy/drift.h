/* A propagation is fastest while its trees lie in the order in which it lists them, which for many
 * small ones is that of their roots' rows. They drift out of it as rows move, and as new trees find
 * no gap. Once that has cost several times what sorting would, each call moves the next share of
 * its list to the end of the order. A run that is longer than a share stays where it is. */
#ifndef FR_STORES_HIERARCHY_DRIFT_H
#define FR_STORES_HIERARCHY_DRIFT_H

#include "stores/hierarchy/entry_runs.h"
#include "stores/hierarchy/order.h"

/* All zeroes is none. */
typedef struct fr_drift {
    uint64_t steps_back;     /* from one run to an earlier one, in all calls since the last sort */
    uint32_t entries_sorted; /* by the sort under way; 0 if there is none */
} fr_drift;

/* The last step of a propagation. It may move the subtrees that were computed, and so empties their
 * list. Without memory it moves none, which only costs time. */
void fr_drift_correct(fr_drift *drift, fr_node_order *order, fr_memory *memory,
                      fr_entry_runs *computed);

#endif
