/* A propagation is fastest while its trees lie in the order of their roots' rows. They drift out of
 * it as rows move, and as new trees find no gap. Once that has cost several times what sorting
 * would, each call moves a share of the trees that it computed to the end, in the order of their
 * rows, until all have had their turn. */
#ifndef FR_STORES_HIERARCHY_ROW_ORDER_H
#define FR_STORES_HIERARCHY_ROW_ORDER_H

#include "stores/hierarchy/entry_runs.h"
#include "stores/hierarchy/order.h"

/* All zeroes is an order that has cost nothing so far. */
typedef struct fr_row_order {
    uint64_t steps_back; /* from one run to an earlier one, in all calls since the last sort */
    uint32_t sorted;     /* entries that the sort under way has passed; 0 if there is none */
} fr_row_order;

/* Follows the computing of those subtrees, whose positions it may end. Without memory it does
 * nothing, which only costs time. */
void fr_row_order_keep(fr_row_order *drift, fr_node_order *order, fr_memory *memory,
                       const fr_entry_runs *computed);

#endif
