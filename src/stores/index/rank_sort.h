/* A quicker sort for wide keys that are spread smoothly, as coordinates are. A sample gives an
 * estimate of each key's rank, which has only two digits. The few neighbours that it does not tell
 * apart are then put right by insertion. */
#ifndef FR_STORES_INDEX_RANK_SORT_H
#define FR_STORES_INDEX_RANK_SORT_H

#include "stores/index/table.h"

/* Puts the pairs into `sorted`, by key, and keeps the order of equal ones. False if the keys do not
 * suit it, or are too few or too many; `sorted` is then of no use. */
bool fr_pairs_try_rank_sort(const fr_pair *pairs, fr_pair *sorted, size_t count);

#endif
