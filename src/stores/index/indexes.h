/* The store of a registry's indexes. It tells each of the changes that mark no value: types that
 * come and go, hiding, and restores. An index follows from the world, so there is no image. */
#ifndef FR_STORES_INDEX_INDEXES_H
#define FR_STORES_INDEX_INDEXES_H

#include "stores/index/index.h"

typedef struct fr_indexes {
    fr_store store;
    FR_ARRAY_OF(fr_index *) all;
    bool any_released; /* whether some may have no user, and wait for a sync point */
} fr_indexes;

extern const fr_store_type fr_indexes_store;

/* NULL if there is none that the game may get. */
fr_index *fr_indexes_find(const fr_indexes *indexes, const fr_index_desc *desc);

/* The rest is for the driver, while no pass runs. */

/* The descriptor has a field. */
fr_result fr_indexes_add(fr_indexes *indexes, const fr_index_desc *desc, fr_index **index);
void fr_indexes_remove(fr_indexes *indexes, fr_index *index);
/* Removes those that the game has given back. */
void fr_indexes_remove_released(fr_indexes *indexes);

/* Follows each change of a description, which may be of a type that an indexed one nests. */
void fr_indexes_follow_layouts(fr_indexes *indexes);

#endif
