/* Passes that are fused into one job. A slice of the job is one view's worth of rows, and runs on
 * them, in order, each pass that matches their archetype. A pass's columns only ever touch the rows
 * at hand, so that is as good as running the passes one after another; only look-ups and resources
 * reach further, and they decide where a batch must end. */
#ifndef FR_RUNTIME_PASS_BATCH_H
#define FR_RUNTIME_PASS_BATCH_H

#include "runtime/pass/runner.h"
#include "runtime/pool/job.h"

#define FR_MOST_FUSED (FR_STRESS ? 5U : 32U)
/* The most that are fetched ahead in one archetype. Only a query's first so many are considered. */
#define FR_MOST_FETCHED_COLUMNS 16U

/* One of the passes matching one archetype. */
typedef struct fr_batch_match {
    const fr_match *match;
    uint32_t offset; /* rows that the pass meets earlier */
    uint16_t pass;
    /* A bit for each column that is fetched ahead for it. It reads those in every row, and no
     * earlier pass does. */
    uint16_t fetched;
} fr_batch_match;

/* An archetype that some of the passes match. */
typedef struct fr_batch_archetype {
    const fr_archetype *archetype;
    size_t first_slice;
    uint32_t count;
    uint32_t view_rows;
    uint32_t first_match;
    uint32_t match_count;
    uint32_t id;       /* the archetype's, which may itself be in no cache */
    bool only_filters; /* whether all of those passes have change filters */
} fr_batch_archetype;

typedef struct fr_batch_pass {
    const fr_pass *pass;
    const fr_query *query;
    uint64_t relistings; /* the query's, when the layout was made */
    size_t rows;         /* in the archetypes that it matches */
} fr_batch_pass;

/* The layout, from `passes` to `order`, is kept for the next time that the same queries meet. It
 * holds until an archetype of theirs fills or empties, and the cuts until any row moves. */
typedef struct fr_batch {
    fr_job job;
    uint32_t pass_count;
    bool laid_out;
    bool alike;          /* whether its passes are, by fr_passes_are_alike */
    size_t slices;       /* of rows */
    size_t bytes;        /* of those rows, with all their columns */
    bool has_bare_slice; /* after those, for the entities that have none */
    uint64_t cut_at;     /* the component manager's version */
    fr_batch_pass passes[FR_MOST_FUSED];
    FR_ARRAY_OF(fr_batch_archetype) archetypes;
    FR_ARRAY_OF(fr_batch_match) matches; /* by archetype, then pass */
    FR_ARRAY_OF(uint32_t) order;         /* those by pass, then in the pass's own order */
} fr_batch;

/* How many passes from `first` on can be fused; 0 if it has to run alone. */
uint32_t fr_batch_count_fusable(const fr_pass *first);
/* Whether its layout was made for the queries of these passes. */
bool fr_batch_suits(const fr_batch *batch, const fr_pass *first, uint32_t count);
/* Takes those passes, and cuts their rows into slices, of which there may be none. False if there
 * is no memory. */
bool fr_batch_plan(fr_batch *batch, const fr_pass *first, uint32_t count,
                   fr_archetype_places *places);
static inline size_t fr_batch_load(const fr_batch_pass *member) {
    return fr_pass_load(member->pass, member->rows);
}

/* The pass that follows the batch. */
static inline const fr_pass *fr_batch_end(const fr_batch *batch) {
    return batch->passes[batch->pass_count - 1].pass->next;
}

void fr_batch_release(fr_batch *batch, fr_memory *memory);

#endif
