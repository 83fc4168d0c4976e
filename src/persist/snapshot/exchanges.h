/* Tells the stores who gains and loses types in a restore. Only the rows that hold another entity
 * on the other side can have such entities. */
#ifndef FR_PERSIST_SNAPSHOT_EXCHANGES_H
#define FR_PERSIST_SNAPSHOT_EXCHANGES_H

#include "persist/snapshot/transfer.h"

/* Some entities of one archetype whose rows are replaced, and who may be losing its types. They
 * follow one another in the world's `listed`. */
typedef struct fr_leavers {
    const fr_archetype *archetype;
    size_t count;
} fr_leavers;

/* Both arrays start as zeroes. */
typedef struct fr_exchanges {
    const fr_transfer *how;
    size_t *gains;       /* by component */
    fr_leavers *leaving; /* has room for one for each suspect, and one more */
} fr_exchanges;

/* The tables have their archetypes. False if there is no memory. */
bool fr_exchanges_plan(const fr_exchanges *exchanges, const fr_suspects *suspects,
                       const fr_image_tables *tables);
/* Follows the change of the rows. */
void fr_exchanges_notify(const fr_exchanges *exchanges);

#endif
