/* Passes that are fused into one job. A slice of the job is one view's worth of rows, and runs on
 * them, in order, each pass that matches their archetype. A pass's columns only ever touch the rows
 * at hand, so that is as good as running the passes one after another; only look-ups and resources
 * reach further, and they decide where a batch must end. */
#ifndef FR_PASS_BATCH_H
#define FR_PASS_BATCH_H

#include "pool/pool.h"
#include "query/query.h"
#include "scope/report.h"

typedef struct fr_pass {
    struct fr_pass *next;
    fr_query *query;
    fr_view_fn fn;
    void *context;
    fr_caller caller;
    fr_failure *failure;
    uint64_t step;
    uint64_t since; /* for its change filters */
    uint64_t tick;  /* of its writes */
    fr_float_mode float_mode;
} fr_pass;

/* An archetype that some of the passes match. */
typedef struct fr_stop {
    const fr_archetype *archetype;
    size_t first_slice;
    uint32_t view_rows;
} fr_stop;

typedef struct fr_batch {
    fr_job job;
    const fr_pass *first;
    uint32_t pass_count;
    FR_ARRAY_OF(fr_stop) stops;
    /* By stop, then pass: one more than the rows that the pass meets earlier; 0 if it passes by. */
    FR_ARRAY_OF(uint32_t) offsets;
} fr_batch;

/* Takes passes from `first` on for as long as they can be fused, and cuts their rows into slices,
 * of which there may be none. False if there is no memory. */
bool fr_batch_plan(fr_batch *batch, const fr_pass *first);
/* Takes that pass alone, as one slice that runs its views in order. Needs no memory. */
void fr_batch_plan_serial(fr_batch *batch, const fr_pass *pass);
/* The pass that follows the batch. */
const fr_pass *fr_batch_end(const fr_batch *batch);
/* After it has run: remembers how long its passes took. */
void fr_batch_learn(const fr_batch *batch);
void fr_batch_release(fr_batch *batch, fr_memory *memory);

/* The two kinds of fr_job.run, in batch_run.c. */
void fr_batch_run_fused(fr_job *job, size_t begin, size_t end, uint32_t thread);
void fr_batch_run_serial(fr_job *job, size_t begin, size_t end, uint32_t thread);

#endif
