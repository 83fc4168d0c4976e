/* Fetches the next slice's rows while the passes work on this one. Left to the hardware, a fused
 * batch waits for memory in its first pass and leaves memory idle in the rest. So a share of each
 * column is asked for before each pass, which keeps both busy. */
#ifndef FR_RUNTIME_PASS_LOOKAHEAD_H
#define FR_RUNTIME_PASS_LOOKAHEAD_H

#include "runtime/pass/batch.h"

#define FR_MOST_STREAMS 16U
/* How much of each column it takes to get the hardware's own prefetcher going. */
#define FR_HEAD_BYTES 512U

typedef struct fr_stream {
    uintptr_t next; /* no pointer, as it may run past the chunk */
    size_t share;
} fr_stream;

typedef struct fr_lookahead {
    size_t count;
    bool from_memory; /* rather than from an outer cache */
    fr_stream streams[FR_MOST_STREAMS];
} fr_lookahead;

/* For the slice at that position of that archetype, which is NULL if none follows, to be fetched
 * in that many steps. */
FR_INLINE void fr_lookahead_plan(fr_lookahead *ahead, const fr_batch *batch,
                                 const fr_batch_archetype *matched, uint32_t position,
                                 uint32_t steps) {
    ahead->count = 0;
    ahead->from_memory = false;
    if (matched == NULL) {
        return;
    }
    const fr_archetype *archetype = matched->archetype;
    /* The archetype after it, with its tables, so that this function will not wait for them. */
    if (position == 0 && matched + 1 < batch->archetypes.items + batch->archetypes.count) {
        fr_prefetch((uintptr_t)matched[1].archetype, (size_t)2 * FR_CACHE_LINE);
        fr_prefetch((uintptr_t)(matched[1].archetype + 1), (size_t)8 * FR_CACHE_LINE);
    }
    const fr_row row = fr_view_span(archetype, position, matched->count).row;
    const bool whole = batch->pass_count > 1 && fr_outgrows_cache(archetype);
    /* The hardware loses a column's track in a new chunk, and while other passes run. */
    const bool restarts =
        row.index == 0 || (batch->pass_count > 1 && matched->view_rows == FR_MOST_VIEW_ROWS);
    if (!whole && !restarts) {
        return;
    }
    ahead->from_memory = whole;
    const size_t rows = whole ? (matched->view_rows + steps - 1) / steps : 0;
    const size_t head = FR_HEAD_BYTES / steps;
    const fr_column *last = archetype->columns + archetype->type_count;
    for (const fr_column *column = archetype->columns + 1;
         column <= last && ahead->count < FR_MOST_STREAMS; column++) {
        if ((batch->read_bits & fr_type_bit(column->type)) != 0) {
            const size_t share = whole ? rows * column->size : head;
            ahead->streams[ahead->count++] =
                (fr_stream){(uintptr_t)fr_cell(row, column), fr_align_up(share, FR_CACHE_LINE)};
        }
    }
}

FR_INLINE void fr_lookahead_step(fr_lookahead *ahead) {
    for (fr_stream *stream = ahead->streams; stream < ahead->streams + ahead->count; stream++) {
        if (ahead->from_memory) {
            fr_prefetch_for_later(stream->next, stream->share);
        } else {
            fr_prefetch(stream->next, stream->share);
        }
        stream->next += stream->share;
    }
}

#endif
