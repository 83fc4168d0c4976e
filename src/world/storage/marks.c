#include "world/storage/marks.h"

void fr_marks_list(fr_marks *marks, fr_mark_page *page) {
    if (atomic_load_explicit(&page->listed, memory_order_relaxed) ||
        atomic_exchange_explicit(&page->listed, true, memory_order_relaxed)) {
        return;
    }
    page->next = atomic_exchange_explicit(&marks->listed, page, memory_order_relaxed);
}

void fr_marks_set(fr_marks *marks, const fr_entity *entities, size_t count) {
    for (const fr_entity *end = entities + count; entities < end;) {
        const uint32_t number = fr_index_of(*entities) / FR_MARK_PAGE_SLOTS;
        fr_mark_page *page = number < marks->pages.count ? marks->pages.items[number] : NULL;
        if (page == NULL) {
            entities++;
            continue;
        }
        if (!atomic_load_explicit(&page->listed, memory_order_relaxed)) {
            fr_marks_list(marks, page);
        }
        const uint32_t first = number * FR_MARK_PAGE_SLOTS;
        for (uint32_t slot;
             entities < end && (slot = fr_index_of(*entities) - first) < FR_MARK_PAGE_SLOTS;
             entities++) {
            page->marked[slot] = true;
        }
    }
}

uint64_t fr_mark_page_take(fr_mark_page *page) {
    uint64_t bits = 0;
    for (uint32_t slot = 0; slot < FR_MARK_PAGE_SLOTS; slot += 8) {
        uint64_t bytes;
        memcpy(&bytes, &page->marked[slot], sizeof bytes);
        /* The product has each byte's lowest bit in its top byte, on a little-endian machine. */
        bits |= bytes * 0x0102040810204080U >> 56 << slot;
    }
    memset(page->marked, 0, sizeof page->marked);
    atomic_store_explicit(&page->listed, false, memory_order_relaxed);
    return bits;
}
