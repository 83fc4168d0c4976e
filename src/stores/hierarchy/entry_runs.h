/* Lists of runs in a propagation's order. */
#ifndef FR_STORES_HIERARCHY_ENTRY_RUNS_H
#define FR_STORES_HIERARCHY_ENTRY_RUNS_H

#include "base/memory.h"

/* Consecutive entries of the order. */
typedef struct fr_entry_run {
    uint32_t first;
    uint32_t count;
    uint32_t before; /* entries in the earlier runs of its list */
} fr_entry_run;

typedef FR_ARRAY_OF(fr_entry_run) fr_entry_runs;

/* Adds entries to the last run if they follow it and that has fewer than `limit`, or else as a new
 * one. False if there is no memory. */
static inline bool fr_entry_runs_add(fr_entry_runs *runs, fr_memory *memory, uint32_t first,
                                     uint32_t count, uint32_t limit) {
    uint32_t before = 0;
    if (runs->count > 0) {
        fr_entry_run *last = &runs->items[runs->count - 1];
        if (last->first + last->count == first && last->count < limit) {
            last->count += count;
            return true;
        }
        before = last->before + last->count;
    }
    if (!FR_RESERVE(memory, runs, runs->count + 1)) {
        return false;
    }
    runs->items[runs->count++] = (fr_entry_run){first, count, before};
    return true;
}

static inline uint32_t fr_entry_runs_total(const fr_entry_runs *runs) {
    return runs->count > 0
               ? runs->items[runs->count - 1].before + runs->items[runs->count - 1].count
               : 0;
}

/* The first run that has at least that many entries before it. */
static inline const fr_entry_run *fr_entry_runs_from(const fr_entry_runs *runs, size_t entries) {
    size_t place = 0;
    FR_BISECT(place, runs->count, runs->items[place].before < entries);
    return runs->items + place;
}

#endif
