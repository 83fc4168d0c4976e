#include "world/query/owed.h"

#include "world/storage/sparse.h"

#define EACH_LIVE(owed, lists)                                                                     \
    for (fr_owed *owed = FR_ITEM_OF((lists)->live.first, fr_owed, link); (owed) != NULL;           \
         (owed) = FR_ITEM_OF((owed)->link.next, fr_owed, link))

bool fr_look_passes(fr_look look, const fr_query *query, uint32_t index) {
    for (const fr_access *access = query->access; look.since != 0 && access->type != 0; access++) {
        if ((access->uses & FR_USE_FILTER) != 0 &&
            ((access->uses & FR_USE_ADDED) != 0
                 ? *fr_added_at(access->component, index)
                 : fr_last_change(query->components, access->component, index, look.since)) >
                look.since) {
            return true;
        }
    }
    return look.since == 0 || fr_owed_tick(look.owed, index) > look.since;
}

bool fr_owed_start(fr_owed_lists *lists, fr_memory *memory, fr_owed **owed) {
    if (*owed == NULL && (*owed = FR_NEW(memory, fr_owed)) != NULL) {
        fr_chain_append(&lists->live, &(*owed)->link);
    }
    return *owed != NULL;
}

void fr_owed_end(fr_owed_lists *lists, fr_owed *owed) {
    if (owed != NULL) {
        fr_chain_remove(&lists->live, &owed->link);
        fr_chain_append(&lists->ended, &owed->link);
    }
}

void fr_owed_delete_ended(fr_owed_lists *lists, fr_memory *memory) {
    while (lists->ended.first != NULL) {
        fr_owed *owed = FR_ITEM_OF(lists->ended.first, fr_owed, link);
        fr_chain_remove(&lists->ended, &owed->link);
        fr_owed_trim(owed, memory, FR_OWED_HELD);
        FR_RELEASE_ARRAY(memory, &owed->pages);
        fr_release(memory, owed, sizeof *owed);
    }
}

bool fr_owed_reserve(fr_owed *owed, fr_memory *memory, uint32_t index) {
    const size_t page = index / FR_TICK_PAGE_SLOTS;
    return FR_EXTEND(memory, &owed->pages, page + 1) &&
           (owed->pages.items[page] != NULL ||
            (owed->pages.items[page] = FR_NEW(memory, fr_owed_page)) != NULL);
}

void fr_owed_set(fr_owed *owed, uint32_t index, uint64_t tick) {
    fr_owed_page *page = owed->pages.items[index / FR_TICK_PAGE_SLOTS];
    uint64_t *slot = &page->ticks[index % FR_TICK_PAGE_SLOTS];
    page->waiting -= *slot >= FR_OWED_UNSETTLED;
    *slot = tick;
    if (tick >= FR_OWED_UNSETTLED) {
        page->waiting++;
        owed->unsettled = owed->unsettled || tick == FR_OWED_UNSETTLED;
    } else {
        page->latest = tick;
        owed->latest = tick;
    }
}

void fr_owed_clear(fr_owed *owed) {
    for (size_t i = 0; owed != NULL && i < owed->pages.count; i++) {
        fr_owed_page *page = owed->pages.items[i];
        if (page != NULL && (page->waiting > 0 || page->latest > 0)) {
            memset(page, 0, sizeof *page);
        }
    }
}

static bool has_later(const fr_owed_page *page, uint64_t since) {
    return page != NULL && (page->waiting > 0 ? FR_OWED_HELD : page->latest) > since;
}

uint32_t fr_owed_next(const fr_owed *owed, uint32_t index, uint64_t since) {
    while (owed != NULL && index / FR_TICK_PAGE_SLOTS < owed->pages.count) {
        const fr_owed_page *page = owed->pages.items[index / FR_TICK_PAGE_SLOTS];
        if (!has_later(page, since)) {
            index += FR_TICK_PAGE_SLOTS - index % FR_TICK_PAGE_SLOTS;
        } else if (page->ticks[index % FR_TICK_PAGE_SLOTS] > since) {
            return index;
        } else {
            index++;
        }
    }
    return FR_NO_INDEX;
}

/* If another tag still hides it, the next look holds it again. */
void fr_owed_show(const fr_owed_lists *lists, uint32_t index, uint64_t now) {
    EACH_LIVE (owed, lists) {
        if (fr_owed_tick(owed, index) == FR_OWED_HELD) {
            fr_owed_set(owed, index, now);
        }
    }
}

void fr_owed_trim(fr_owed *owed, fr_memory *memory, uint64_t since) {
    if (owed == NULL) {
        return;
    }
    size_t end = 0;
    for (size_t i = 0; i < owed->pages.count; i++) {
        if (has_later(owed->pages.items[i], since)) {
            end = i + 1;
        } else {
            fr_release(memory, owed->pages.items[i], sizeof(fr_owed_page));
            owed->pages.items[i] = NULL;
        }
    }
    owed->pages.count = end;
    FR_SHRINK(memory, &owed->pages);
}

size_t fr_owed_bytes(const fr_owed_lists *lists) {
    size_t bytes = 0;
    EACH_LIVE (owed, lists) {
        bytes += sizeof *owed + FR_ARRAY_BYTES(&owed->pages);
        for (size_t i = 0; i < owed->pages.count; i++) {
            bytes += owed->pages.items[i] != NULL ? sizeof(fr_owed_page) : 0;
        }
    }
    return bytes;
}
