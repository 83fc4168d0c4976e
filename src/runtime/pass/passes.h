/* The async passes that are queued or running. They start as late as they can, so that as many as
 * possible are fused: when the driver needs their results, or has other work to do meanwhile. That
 * is so when it begins an iteration, and is expected after a pass that it has paused after before.
 * Passes that have not finished are all of the current generation; each type remembers the latest
 * generation to read and to write it, which is how the driver finds a conflict at once. */
#ifndef FR_RUNTIME_PASS_PASSES_H
#define FR_RUNTIME_PASS_PASSES_H

#include "runtime/pass/batch.h"
#include "runtime/pass/history.h"
#include "runtime/pool/pool.h"
#include "world/world.h"

/* A type is used in the rows, or as a resource. */
typedef enum fr_usage_kind {
    FR_USAGE_COLUMN,
    FR_USAGE_RESOURCE,
    FR_USAGE_KINDS
} fr_usage_kind;

/* The latest generations to read and to write a type. */
typedef struct fr_usage {
    uint64_t read[FR_USAGE_KINDS];
    uint64_t written[FR_USAGE_KINDS];
} fr_usage;

typedef struct fr_passes {
    fr_env *env;
    fr_pool *pool;
    fr_world *world;
    fr_pass *last; /* NULL if none is unfinished */
    const fr_pass *unstarted;
    uint64_t unstarted_cost;
    bool has_large;     /* whether any unstarted one has many rows */
    bool has_untrusted; /* ... or is not known to be cheap */
    /* While the driver's time after the last pass is being measured: */
    uint16_t pause_bit;
    uint64_t pause_began;
    uint64_t generation;
    uint64_t hidden_written;           /* the latest generation that may write hidden rows */
    FR_ARRAY_OF(fr_usage) usage;       /* by component */
    FR_ARRAY_OF(fr_history) histories; /* two for each query: without a list, and with */
    fr_arena arena;
    FR_ARRAY_OF(fr_batch *) batches; /* kept for their arrays */
    size_t started;                  /* how many of them the pool has */
    fr_archetype_places places;
    fr_batch spare; /* for when there is no memory */
    fr_pass early;  /* stands for those that fr_passes_run_early ran */
} fr_passes;

void fr_passes_init(fr_passes *passes, fr_pool *pool, fr_world *world);
/* Both while none is unfinished. */
void fr_passes_trim(fr_passes *passes);
void fr_passes_destroy(fr_passes *passes);

static inline bool fr_passes_unfinished(const fr_passes *passes) {
    return passes->last != NULL;
}

/* Failures in the callback are noted in `failure`. */
fr_result fr_passes_queue(fr_passes *passes, const fr_scope *scope, fr_query *query, fr_view_fn fn,
                          fr_context context, fr_failure *failure);
/* The same with a borrowed context and the world's failure. False unless that is simple. */
bool fr_passes_try_queue(fr_passes *passes, const fr_scope *scope, fr_query *query, fr_view_fn fn,
                         void *context);
/* Copies the list, which has no entity twice. Failures are the world's. */
fr_result fr_passes_queue_listed(fr_passes *passes, const fr_scope *scope, fr_query *query,
                                 const fr_entity *list, size_t count, fr_view_fn fn,
                                 fr_context context);
/* Precedes the deletion of a query, while none is unfinished. */
void fr_passes_forget(fr_passes *passes, const fr_query *query);

void fr_passes_run_all(fr_passes *passes);
/* For a checked registry: runs them now, but they count as unfinished until the driver would have
 * had to wait for them. */
void fr_passes_run_early(fr_passes *passes);

/* Forgets the passes, and stops the pool for good. */
static inline void fr_passes_abandon(fr_passes *passes) {
    fr_pool_stop(passes->pool);
    passes->last = NULL;
    passes->unstarted = NULL;
    passes->started = 0;
    passes->generation++;
}

static inline void fr_passes_finish(fr_passes *passes) {
    if (fr_passes_unfinished(passes)) {
        fr_passes_run_all(passes);
    }
}

/* Whether the driver would race with an unfinished pass by reading or writing the type. */
static inline bool fr_passes_conflict_at(const fr_passes *passes, uint32_t component_index,
                                         fr_usage_kind kind, bool writes) {
    if (component_index >= passes->usage.count) {
        return false;
    }
    const fr_usage *usage = &passes->usage.items[component_index];
    return usage->written[kind] == passes->generation ||
           (writes && usage->read[kind] == passes->generation);
}

static inline bool fr_passes_conflict(const fr_passes *passes, const fr_component *component,
                                      fr_usage_kind kind, bool writes) {
    return fr_passes_conflict_at(passes, component->index, kind, writes);
}

/* Precedes the driver's reading or writing of the type. */
static inline void fr_passes_wait_for(fr_passes *passes, const fr_component *component,
                                      fr_usage_kind kind, bool writes) {
    if (fr_passes_conflict(passes, component, kind, writes)) {
        fr_passes_run_all(passes);
    }
}

/* Precedes fr_query_read_changes: finishes the passes if it would race with one. If none runs, it
 * also starts the move ticks that filters want. */
void fr_passes_before_look(fr_passes *passes, const fr_query *query, uint64_t reader);

/* Precedes a sequential iteration: finishes the passes if it conflicts with any, and otherwise
 * lets the workers get on with them. */
void fr_passes_before_iteration(fr_passes *passes, const fr_query *query);

#endif
