/* The profiler's store. Each thread writes begin and end marks into two pages of its own; when one
 * is full the older is emptied and takes its place, so memory is bounded and the latest stay. */
#ifndef FR_BASE_TRACE_TRACER_H
#define FR_BASE_TRACE_TRACER_H

#include "base/compiler.h"
#include "base/memory.h"

typedef enum fr_zone_kind {
    FR_ZONE_END,
    FR_ZONE_FRAME,
    FR_ZONE_PHASE,
    FR_ZONE_PIPELINE,
    FR_ZONE_SYSTEM,
    FR_ZONE_SYNC,
    FR_ZONE_TASK,
    FR_ZONE_USER
} fr_zone_kind;

/* In a page, its name follows it, and neither is aligned. */
typedef struct fr_mark {
    uint64_t time;
    uint8_t kind;
    uint8_t name_length;
} fr_mark;

#define FR_MARK_BYTES (offsetof(fr_mark, name_length) + 1)

typedef struct fr_trace_page {
    char *bytes;
    size_t used;
} fr_trace_page;

typedef struct fr_trace_lane {
    _Alignas(FR_CACHE_LINE) fr_trace_page older;
    fr_trace_page newer;
    size_t depth;
    size_t deepest;
} fr_trace_lane;

/* One system's totals, in nanoseconds. */
typedef struct fr_timing {
    uint64_t in_phases;
    uint64_t calls;
    _Atomic uint64_t in_async;
} fr_timing;

typedef struct fr_tracer {
    bool on; /* changes only while no pass runs */
    fr_profiler_desc desc;
    fr_trace_lane *lanes; /* one per thread, in one allocation with their pages */
    uint32_t lane_count;
    size_t page_size;
    uint64_t started_at;
    uint64_t waited; /* nanoseconds that the driver spent finishing async work */
} fr_tracer;

fr_result fr_tracer_start(fr_tracer *tracer, fr_memory *memory, uint32_t thread_count,
                          const fr_profiler_desc *desc);
void fr_tracer_stop(fr_tracer *tracer);
void fr_tracer_release(fr_tracer *tracer, fr_memory *memory);

/* Both give the time since the start, which spares the caller a look at the clock. The second gives
 * 0 if no zone is open. */
uint64_t fr_tracer_begin(fr_tracer *tracer, uint32_t thread, fr_zone_kind kind, const char *name);
uint64_t fr_tracer_end(fr_tracer *tracer, uint32_t thread);

/* For the driver's zones. */
static inline void fr_trace_begin(fr_tracer *tracer, fr_zone_kind kind, const char *name) {
    if (FR_UNLIKELY(tracer->on)) {
        fr_tracer_begin(tracer, 0, kind, name);
    }
}

static inline void fr_trace_end(fr_tracer *tracer) {
    if (FR_UNLIKELY(tracer->on)) {
        fr_tracer_end(tracer, 0);
    }
}

#endif
