/* Sorting many numbers. */
#ifndef FR_BASE_SORT_H
#define FR_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Ascending. The array has room for as many again after them, which it overwrites. */
void fr_sort_u64(uint64_t *keys, size_t count);

#endif
