/* Fetches the next slice's rows while the passes work on this one. Left to the hardware, a fused
 * batch waits for memory in its first pass and leaves memory idle in the rest. So a share of each
 * column is asked for before each pass, which keeps both busy. */
#ifndef FR_RUNTIME_PASS_LOOKAHEAD_H
#define FR_RUNTIME_PASS_LOOKAHEAD_H

#include "base/cpu.h"
#include "runtime/pass/batch.h"

/* Lines are asked for in pairs, and none twice: a request waits while too many are under way. */
#define FR_FETCH_BYTES ((size_t)2 * FR_CACHE_LINE)
/* Of rows that are likely to be in an outer cache, only a head is fetched, which gets the
 * hardware's own prefetcher going. Each of its shares is one pair. */
#define FR_MOST_HEAD_SHARES 6U
#define FR_LEAST_HEAD_SHARES 4U
/* About how many rows such a share holds. */
#define FR_HEAD_SHARE_ROWS 8U

/* The processor remembers where the pages of about this much memory are. A fetch from another one
 * holds back what follows it, so beyond that the look-ups for a group of archetypes are made
 * together. */
#define FR_KNOWN_PAGES_BYTES ((size_t)(FR_STRESS ? 0 : 4) << 20)
#define FR_PAGE_GROUP 4U
#define FR_PAGE_BYTES 4096U

typedef struct fr_stream {
    uintptr_t first; /* no pointer, as fetching may run past the chunk */
    size_t size;     /* of a value, if the rows come from memory */
} fr_stream;

typedef struct fr_lookahead {
    uint32_t fetched; /* shares of each stream */
    uint32_t shares;
    uint32_t count;
    uint32_t share_rows; /* 0 unless the rows come from memory */
    bool into_nearest;   /* whether those go to the nearest cache */
    fr_stream streams[FR_MOST_FETCHED_COLUMNS];
} fr_lookahead;

/* Precedes the first plan, and any that does not go on from the last. */
static inline void fr_lookahead_forget(fr_lookahead *ahead) {
    ahead->share_rows = 0;
}

/* Lists the columns to fetch. It goes by the passes' matches, which are about to be needed anyway,
 * where a small archetype's own tables are in no near cache. */
FR_INLINE void fr_lookahead_list(fr_lookahead *ahead, const fr_batch *batch,
                                 const fr_batch_archetype *matched, fr_span rows,
                                 bool from_memory) {
    const fr_batch_match *each = &batch->matches.items[matched->first_match];
    uint32_t count = 0;
    for (const fr_batch_match *end = each + matched->match_count; each < end; each++) {
        fr_prefetch_near(each->match, (ptrdiff_t)2 * FR_CACHE_LINE); /* the query's later ones */
        for (uint32_t left = each->fetched; left != 0; left &= left - 1) {
            const fr_match_column found = each->match->columns[fr_lowest_bit(left)];
            ahead->streams[count++] = (fr_stream){
                (uintptr_t)(rows.position > 0 ? fr_cell(rows.row, found.column) : found.values),
                from_memory ? found.column->size : 0};
        }
    }
    ahead->count = count;
}

FR_INLINE void fr_lookahead_step(fr_lookahead *ahead) {
    if (ahead->fetched == ahead->shares) {
        return;
    }
    const size_t share = ahead->fetched++;
    const fr_stream *end = ahead->streams + ahead->count;
    if (FR_LIKELY(ahead->share_rows == 0)) {
        for (const fr_stream *stream = ahead->streams; stream < end; stream++) {
            fr_prefetch(stream->first + share * FR_FETCH_BYTES, FR_FETCH_BYTES);
        }
        return;
    }
    for (const fr_stream *stream = ahead->streams; stream < end; stream++) {
        const size_t bytes = ahead->share_rows * stream->size;
        const size_t last = (share + 1) * bytes / FR_FETCH_BYTES;
        for (size_t pair = share * bytes / FR_FETCH_BYTES; pair < last; pair++) {
            if (ahead->into_nearest) {
                fr_prefetch(stream->first + pair * FR_FETCH_BYTES, FR_FETCH_BYTES);
            } else {
                fr_prefetch_for_later(stream->first + pair * FR_FETCH_BYTES, FR_FETCH_BYTES);
            }
        }
    }
}

/* Once in each group: the first two pages of values of the next archetypes, and the archetypes
 * that follow those. */
FR_INLINE void fr_lookahead_pages(const fr_batch *batch, const fr_batch_archetype *matched) {
    const size_t place = (size_t)(matched - batch->archetypes.items);
    if (place % FR_PAGE_GROUP != 0 ||
        batch->archetypes.count - place <= (size_t)2 * FR_PAGE_GROUP) {
        return;
    }
    for (const fr_batch_archetype *later = matched + 1; later <= matched + FR_PAGE_GROUP; later++) {
        const fr_entity *past_handles = fr_handles(
            (fr_row){later->archetype->first_chunk, fr_min(later->count, later->view_rows)});
        FR_PREFETCH(later[FR_PAGE_GROUP].archetype);
        FR_PREFETCH(past_handles);
        fr_prefetch_near(past_handles, FR_PAGE_BYTES);
    }
}

/* For those rows of that archetype, which is NULL if none follows, to be fetched in that many
 * steps. All zeroes stands for its first rows. */
FR_INLINE void fr_lookahead_plan(fr_lookahead *ahead, const fr_batch *batch,
                                 const fr_batch_archetype *matched, fr_span rows, uint32_t steps) {
    const bool was_from_memory = ahead->share_rows > 0;
    ahead->fetched = 0;
    ahead->shares = 0;
    ahead->share_rows = 0;
    if (matched == NULL) {
        return;
    }
    const fr_archetype *archetype = matched->archetype;
    const bool fused = batch->pass_count > 1;
    /* The tests below read it only if it has several slices, so a small one is not waited for. */
    FR_PREFETCH(archetype);
    if (fused && rows.count == 0 && batch->bytes > FR_KNOWN_PAGES_BYTES) {
        fr_lookahead_pages(batch, matched);
    }
    if (fused && matched->count > matched->view_rows && fr_outgrows_cache(archetype)) {
        ahead->shares = steps;
        ahead->share_rows = (matched->view_rows + steps - 1) / steps;
        if (!was_from_memory || rows.row.index == 0) {
            ahead->into_nearest = fr_cpu_has(FR_CPU_DEEP_FETCHES);
            fr_lookahead_list(ahead, batch, matched, rows, true);
            return;
        }
        /* The last plan was for the slice before it in its chunk. */
        for (uint32_t i = 0; i < ahead->count; i++) {
            ahead->streams[i].first += matched->view_rows * ahead->streams[i].size;
        }
        return;
    }
    /* The hardware loses a column's track in a new chunk, and while other passes run. */
    if (rows.row.index == 0 || (fused && matched->view_rows == FR_MOST_VIEW_ROWS)) {
        ahead->shares =
            (uint32_t)fr_min(fr_divide_up(matched->count, FR_HEAD_SHARE_ROWS), FR_MOST_HEAD_SHARES);
        fr_lookahead_list(ahead, batch, matched, rows, false);
        for (uint32_t share = steps; share < FR_LEAST_HEAD_SHARES; share++) {
            fr_lookahead_step(ahead); /* so few passes would leave too short a head */
        }
    }
}

#endif
