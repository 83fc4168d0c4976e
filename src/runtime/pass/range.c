#include "runtime/pass/range.h"

#include "runtime/pass/task.h"

/* Into how many pieces a range is cut by default. It must not depend on the thread count. */
#define DEFAULT_PIECES 256U

static void run_pieces(fr_job *job, size_t begin, size_t end, uint32_t thread) {
    fr_ranges *ranges = (fr_ranges *)job;
    const fr_range *range = &ranges->range;
    fr_env *env = ranges->passes->env;
    fr_scope outer;
    fr_scope *scope = fr_scope_enter_async(env, &outer, thread);
    scope->caller = ranges->caller;
    scope->failure = &ranges->failure;
    const bool traced = env->tracer.on;
    const uint64_t began = traced ? fr_task_trace_begin(scope, range->name) : 0;
    for (size_t piece = begin; piece < end; piece++) {
        const size_t first = piece * range->batch_size;
        scope->order = (fr_order){ranges->step, first};
        range->fn(first, first + fr_min(range->batch_size, range->count - first), thread,
                  range->context);
        fr_after_callback(scope);
    }
    if (traced) {
        fr_task_trace_end(scope, began);
    }
    fr_scope_leave(scope, &outer);
}

static uint64_t *cost_of(fr_ranges *ranges, uint64_t key) {
    for (uint32_t i = 0; i < FR_RANGE_COSTS; i++) {
        if (ranges->costs[i].key == key) {
            return &ranges->costs[i].cost;
        }
    }
    fr_range_cost *oldest = &ranges->costs[ranges->keys_seen++ % FR_RANGE_COSTS];
    *oldest = (fr_range_cost){key, FR_UNKNOWN_COST};
    return &oldest->cost;
}

void fr_ranges_run(fr_ranges *ranges, const fr_scope *scope, const fr_range *range) {
    fr_passes *passes = ranges->passes;
    fr_env *env = passes->env;
    if (range->count == 0) {
        return;
    }
    fr_queries_refresh(&passes->world->queries);
    ranges->range = *range;
    if (range->context_size > 0) {
        ranges->range.context = memcpy(ranges->context, range->context, range->context_size);
    }
    ranges->step = fr_take_step(env);
    ranges->caller = (fr_caller){
        .timing = scope->caller.timing, .dt = scope->caller.dt, .author = scope->caller.author};
    if (range->batch_size == 0) {
        ranges->range.batch_size = fr_divide_up(range->count, DEFAULT_PIECES);
    }
    uint64_t *cost = cost_of(ranges, range->cost_key);
    fr_job_init(&ranges->job, run_pieces, fr_divide_up(range->count, ranges->range.batch_size),
                fr_min64(*cost, FR_UNKNOWN_COST) * fr_min(range->count, UINT32_MAX) / 1024,
                fr_float_mode_get());
    const uint64_t began = env->tracer.on ? fr_os_now() : 0;
    fr_env_set_async(env, true);
    fr_pool_run(passes->pool, &ranges->job);
    fr_env_set_async(env, false);
    env->tracer.waited += env->tracer.on ? fr_os_now() - began : 0;
    fr_cost_learn(cost, fr_job_measured(&ranges->job) * 1024 / range->count);
}
