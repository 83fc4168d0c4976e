/* When values changed, by a 64-bit clock that advances each time a reader or a snapshot looks.
 *
 * Stamps say, for each column and block, the latest tick at which it may have been written. The
 * stamp of the handles stands for all columns: it moves when rows do. Stamps are kept once anything
 * needs them, and only serve to skip blocks. A tracked type also has exact ticks (ticks.h).
 *
 * A sparse value has no column. If its type is tracked, a write raises one stamp that all sparse
 * types share in the holder's block, so that a filter can skip blocks for it too.
 *
 * A few moves stamp most blocks. So an archetype whose changes someone searches also keeps, for
 * each row, the tick of its last move (delta.h).
 *
 * Each chunk and each archetype also has one stamp for all its columns, so that a search costs by
 * what was written. An archetype's also moves when it merely loses its last row. */
#ifndef FR_WORLD_STORAGE_STAMPS_H
#define FR_WORLD_STORAGE_STAMPS_H

#include "world/storage/component_manager.h"

/* That of the row's block. */
FR_INLINE fr_stamp *fr_stamp_of(fr_row row, const fr_column *column) {
    return (fr_stamp *)(void *)(row.chunk + column->stamps_offset) + row.index / FR_BLOCK_ROWS;
}

FR_INLINE fr_stamp *fr_chunk_stamp(const fr_archetype *archetype, char *chunk) {
    return (fr_stamp *)(void *)(chunk + archetype->chunk_bytes) - 1;
}

/* A chunk of one block does without its stamp. */
FR_INLINE bool fr_chunk_has_stamp(const fr_archetype *archetype) {
    return archetype->allocated_rows > FR_BLOCK_ROWS;
}

static inline bool fr_archetype_changed(const fr_component_manager *manager, uint32_t id,
                                        uint64_t since) {
    return fr_stamp_tree_read(&manager->written, id) > since;
}

static inline bool fr_chunk_changed(const fr_archetype *archetype, char *chunk, uint64_t since) {
    return !fr_chunk_has_stamp(archetype) ||
           fr_stamp_read(fr_chunk_stamp(archetype, chunk)) > since;
}

/* Whether the column may differ from what it was at tick `since`, in the row's block. */
static inline bool fr_block_changed(const fr_archetype *archetype, fr_row row,
                                    const fr_column *column, uint64_t since) {
    return fr_stamp_read(fr_stamp_of(row, archetype->columns)) > since ||
           fr_stamp_read(fr_stamp_of(row, column)) > since;
}

/* The functions that write are only for while `stamping`. */

FR_INLINE void fr_stamp_archetype(const fr_component_manager *manager,
                                  const fr_archetype *archetype, uint64_t tick) {
    if (fr_stamp_tree_read(&manager->written, archetype->id) < tick) {
        fr_stamp_tree_raise(&manager->written, archetype->id, tick);
    }
}

/* Precedes raising any stamp of the chunk's blocks, so that a raised one vouches for these. */
FR_INLINE void fr_stamp_above_blocks(const fr_component_manager *manager,
                                     const fr_archetype *archetype, char *chunk, uint64_t tick) {
    fr_stamp_archetype(manager, archetype, tick);
    if (fr_chunk_has_stamp(archetype)) {
        fr_stamp_raise(fr_chunk_stamp(archetype, chunk), tick);
    }
}

/* Stamps `count` neighbouring values. */
FR_INLINE void fr_stamps_raise(const fr_component_manager *manager, const fr_archetype *archetype,
                               fr_row row, const fr_column *column, uint32_t count, uint64_t tick) {
    fr_stamp_above_blocks(manager, archetype, row.chunk, tick);
    fr_stamp *stamp = fr_stamp_of(row, column);
    const fr_stamp *last = fr_stamp_of((fr_row){row.chunk, row.index + count - 1}, column);
    do {
        fr_stamp_raise(stamp, tick);
    } while (stamp++ != last);
}

/* The same where no other thread is at work on those blocks, which saves a locked instruction for
 * each. */
FR_INLINE void fr_stamps_raise_unshared(const fr_component_manager *manager,
                                        const fr_archetype *archetype, fr_row row,
                                        const fr_column *column, uint32_t count, uint64_t tick) {
    fr_stamp_above_blocks(manager, archetype, row.chunk, tick);
    const fr_stamp *last = fr_stamp_of((fr_row){row.chunk, row.index + count - 1}, column);
    for (fr_stamp *stamp = fr_stamp_of(row, column); stamp <= last; stamp++) {
        const uint64_t seen = fr_stamp_read(stamp);
        atomic_store_explicit(stamp, seen > tick ? seen : tick, memory_order_relaxed);
    }
}

/* Raises the `sparse_stamp` of the block that has the entity with this index, if one has. */
void fr_stamp_holder(const fr_component_manager *manager, uint32_t index, uint64_t tick);

/* Gives the present tick, and makes all later writes newer than it. */
static inline uint64_t fr_clock_advance(fr_component_manager *manager) {
    return manager->clock++;
}

/* Where a guest (see fr_caller) may say that it looked: before the iteration that it is in did. */
static inline uint64_t fr_clock_guest_look(const fr_component_manager *manager, uint64_t last) {
    return fr_max64(last, manager->clock - 2);
}

/* What a reader that last looked at `since` must compare with; 0 means that everything is new. */
static inline uint64_t fr_clock_horizon(const fr_component_manager *manager, uint64_t since) {
    return since < manager->reset_at ? 0 : since;
}

/* The rest is for the driver, while no pass runs. */

/* Only the low bits are kept. The test build keeps fewer, so that they wrap. */
#define FR_MOVE_TICK_SHIFT (FR_STRESS ? 10U : 0U)

static inline uint16_t fr_move_tick(uint64_t tick) {
    return (uint16_t)(tick << FR_MOVE_TICK_SHIFT);
}

/* Goes with raising the stamps of those rows' handles. */
FR_INLINE void fr_stamp_moves(const fr_component_manager *manager, const fr_archetype *archetype,
                              size_t position, size_t count) {
    uint16_t *ticks = archetype->move_ticks.items;
    const uint16_t now = fr_move_tick(manager->clock);
    for (const size_t end = fr_min(position + count, archetype->move_ticks.count); position < end;
         position++) {
        ticks[position] = now;
    }
}

void fr_stamp_handles(const fr_component_manager *manager, const fr_archetype *archetype,
                      fr_row row);

/* Notes that the row, which is at that location, holds another entity now. A restore also notes
 * so a row with an unread value, which spares the rest of its block. */
FR_INLINE void fr_stamp_row(const fr_component_manager *manager, const fr_archetype *archetype,
                            fr_row row, uint32_t location) {
    if (FR_LIKELY(!manager->stamping)) {
        return;
    }
    if (archetype->move_ticks.count > 0) {
        fr_stamp_moves(manager, archetype,
                       fr_position_in(fr_block_at(&manager->blocks, location), location), 1);
    }
    if (FR_UNLIKELY(atomic_load_explicit(fr_stamp_of(row, archetype->columns),
                                         memory_order_relaxed) < manager->clock)) {
        fr_stamp_handles(manager, archetype, row);
    }
}

void fr_stamps_start(fr_component_manager *manager);
/* Stamps all of a chunk with the present tick. */
void fr_stamp_chunk(const fr_component_manager *manager, const fr_archetype *archetype,
                    char *chunk);

#endif
