#include "base/id_table.h"

bool fr_id_table_set(fr_id_table *table, fr_memory *memory, uint32_t id, void *item) {
    _Atomic(fr_id_page *) *entry = &table->pages[id / FR_ID_PAGE_SIZE];
    fr_id_page *page =
        id < FR_ID_PAGE_SIZE ? &table->first : atomic_load_explicit(entry, memory_order_relaxed);
    if (page == NULL) {
        page = FR_NEW(memory, fr_id_page);
        if (page == NULL) {
            return false;
        }
        atomic_store_explicit(entry, page, memory_order_release);
    }
    atomic_store_explicit(&page->items[id % FR_ID_PAGE_SIZE], item, memory_order_release);
    return true;
}

void fr_id_table_destroy(fr_id_table *table, fr_memory *memory) {
    for (size_t i = 0; i < sizeof table->pages / sizeof *table->pages; i++) {
        fr_release(memory, atomic_load(&table->pages[i]), sizeof(fr_id_page));
    }
}
