/* Pointers by 16-bit id, in pages that never move: any thread may read while one writes. */
#ifndef FR_BASE_ID_TABLE_H
#define FR_BASE_ID_TABLE_H

#include "base/memory.h"

#define FR_MAX_ID 65535U
#define FR_ID_PAGE_SIZE 256U

typedef struct fr_id_page {
    _Atomic(void *) items[FR_ID_PAGE_SIZE];
} fr_id_page;

/* All zeroes is an empty table. */
typedef struct fr_id_table {
    fr_id_page first; /* most games' ids all lie here, one load away */
    _Atomic(fr_id_page *) pages[(FR_MAX_ID + 1) / FR_ID_PAGE_SIZE];
} fr_id_table;

/* NULL for any id that was not set. Acquire: the item is seen as it was when it was set. */
static inline void *fr_id_table_get(const fr_id_table *table, uint32_t id) {
    if (FR_LIKELY(id < FR_ID_PAGE_SIZE)) {
        return atomic_load_explicit(&table->first.items[id], memory_order_acquire);
    }
    if (id > FR_MAX_ID) {
        return NULL;
    }
    fr_id_page *page =
        atomic_load_explicit(&table->pages[id / FR_ID_PAGE_SIZE], memory_order_acquire);
    return page != NULL
               ? atomic_load_explicit(&page->items[id % FR_ID_PAGE_SIZE], memory_order_acquire)
               : NULL;
}

/* False if there is no memory. */
bool fr_id_table_set(fr_id_table *table, fr_memory *memory, uint32_t id, void *item);
void fr_id_table_destroy(fr_id_table *table, fr_memory *memory);

#endif
