/* Timing an async callback for the profiler, on whichever thread runs it. */
#ifndef FR_RUNTIME_PASS_TASK_H
#define FR_RUNTIME_PASS_TASK_H

#include "base/scope/scopes.h"

/* Both are only for when the tracer is on. The first gives what the second needs. */
static inline uint64_t fr_task_trace_begin(const fr_scope *scope, const char *name) {
    return fr_tracer_begin(&scope->env->tracer, scope->thread, FR_ZONE_TASK, name);
}

static inline void fr_task_trace_end(const fr_scope *scope, uint64_t began) {
    const uint64_t ended = fr_tracer_end(&scope->env->tracer, scope->thread);
    if (scope->caller.timing != NULL && ended > began) {
        atomic_fetch_add_explicit(&scope->caller.timing->in_async, ended - began,
                                  memory_order_relaxed);
    }
}

#endif
