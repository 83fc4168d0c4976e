/* Walks the rows of an archetype in which a column may differ from what it was at some tick: those
 * of the blocks where it was written, and elsewhere those that hold another entity now. */
#ifndef FR_WORLD_STORAGE_DELTA_H
#define FR_WORLD_STORAGE_DELTA_H

#include "world/storage/stamps.h"

typedef struct fr_delta {
    const fr_archetype *archetype;
    const fr_column *column; /* the handles, for moved rows alone */
    uint64_t since;
    uint64_t clock;
    uint32_t shared; /* the stamps tell about the rows below it; the others count as written */
    uint32_t end;
    bool skips_moves;  /* for a caller that has other means to cover them */
    fr_span rows;      /* the present run, which lies in one chunk */
    bool only_moved;   /* whether the column was not written there */
    uint32_t searched; /* the rows below it have been looked at */
    uint64_t moved;    /* those of them past the present run that moved, a bit for each */
} fr_delta;

static inline fr_delta fr_delta_since(const fr_component_manager *manager,
                                      const fr_archetype *archetype, const fr_column *column,
                                      uint64_t since) {
    return (fr_delta){archetype,
                      column,
                      since,
                      manager->clock,
                      .shared = archetype->count,
                      .end = archetype->count};
}

/* Whether the column, unless it is the handles, was written in the row's block after `since`. */
FR_INLINE bool fr_block_written(const fr_archetype *archetype, fr_row row, const fr_column *column,
                                uint64_t since) {
    return column != archetype->columns && fr_stamp_read(fr_stamp_of(row, column)) > since;
}

bool fr_delta_search(fr_delta *delta);

/* False after the last run. */
FR_INLINE bool fr_delta_next(fr_delta *delta) {
    if (delta->moved == 0) {
        const bool found = fr_delta_search(delta);
        if (delta->moved == 0) {
            return found;
        }
    }
    const uint32_t skipped = fr_lowest_bit(delta->moved);
    const uint32_t count = fr_lowest_bit(~(delta->moved >> skipped));
    delta->rows.row.index += delta->rows.count + skipped;
    delta->rows.position += delta->rows.count + skipped;
    delta->rows.count = count;
    delta->moved >>= skipped + count;
    return true;
}

#define FR_FETCHED_RUNS (FR_STRESS ? 2U : 32U)

/* Moved rows lie scattered, so their misses overlap only if they are asked for together. This lists
 * the next runs, and starts to fetch their handles. It gives fewer only after the last. */
size_t fr_delta_next_runs(fr_delta *delta, fr_span runs[FR_FETCHED_RUNS]);

/* For some rows of a block that had a move after `since`, and on any of the registry's threads:
 * the first run of those that may have moved. Its count is 0 if there is none. */
fr_span fr_first_moved_run(fr_component_manager *manager, const fr_archetype *archetype,
                           fr_span rows, uint64_t since);

/* Starts to keep the archetype's move ticks, or goes on to its new rows. Without them, as when
 * there is no memory, one moved row stands for its whole block. */
void fr_move_ticks_keep(const fr_component_manager *manager, fr_archetype *archetype);

/* The part of fr_move_ticks_keep_wanted that is not inlined. */
void fr_move_ticks_serve(fr_component_manager *manager);

/* Keeps move ticks in each archetype in which fr_first_moved_run has gone without them for as many
 * rows as it has. For the driver, while no pass runs. When that is depends on timing, so these
 * serve no delta: hooks show which rows a take or a restore copies. */
static inline void fr_move_ticks_keep_wanted(fr_component_manager *manager) {
    if (FR_UNLIKELY(atomic_load_explicit(&manager->wants_move_ticks, memory_order_relaxed))) {
        fr_move_ticks_serve(manager);
    }
}

#endif
