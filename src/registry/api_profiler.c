/* The profiler. */
#include "base/trace/trace_json.h"
#include "registry/call.h"

/* Workers read the tracer's settings and write its pages, so passes are finished first. */
#define PROFILER_CALL (FR_IDLE_CALL | FR_FINISH_PASSES)

fr_result fr_profiler_start(fr_registry *registry, const fr_profiler_desc *desc) {
    fr_call call;
    if (!fr_call_begin(&call, registry, PROFILER_CALL, __func__)) {
        return fr_last_error();
    }
    fr_env *env = &registry->env;
    const fr_result result = fr_tracer_start(&env->tracer, &env->memory, env->thread_count,
                                             desc != NULL ? desc : &(fr_profiler_desc){0});
    for (size_t i = 0; result == FR_OK && i < registry->systems.services.count; i++) {
        registry->systems.services.items[i]->timing = (fr_timing){0};
    }
    return fr_call_end(&call, result);
}

fr_result fr_profiler_stop(fr_registry *registry) {
    fr_call call;
    if (!fr_call_begin(&call, registry, PROFILER_CALL, __func__)) {
        return fr_last_error();
    }
    fr_tracer_stop(&registry->env.tracer);
    return fr_call_end(&call, FR_OK);
}

fr_result fr_profiler_write(fr_registry *registry, const char *path) {
    fr_call call;
    if (!fr_call_begin(&call, registry, PROFILER_CALL, __func__)) {
        return fr_last_error();
    }
    return fr_call_end(
        &call, path != NULL ? fr_tracer_write(&registry->env.tracer, &registry->env.memory, path)
                            : fr_null_argument("path"));
}

void fr_zone_begin(fr_registry *registry, const char *name) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_ASYNC_CALL, __func__) || !registry->env.tracer.on) {
        return;
    }
    /* The zone begins all the same, so that its end does not end another. */
    fr_call_end(&call, name != NULL ? FR_OK : fr_null_argument("name"));
    call.scope->open_zones++;
    fr_tracer_begin(&registry->env.tracer, call.scope->thread, FR_ZONE_USER,
                    name != NULL ? name : "");
}

void fr_zone_end(fr_registry *registry) {
    fr_call call;
    if (fr_call_begin(&call, registry, FR_ASYNC_CALL, __func__) && call.scope->open_zones > 0) {
        call.scope->open_zones--;
        fr_tracer_end(&registry->env.tracer, call.scope->thread);
    }
}

bool fr_profiler_timing(const fr_registry *registry, fr_system_id system,
                        fr_system_timing *timing) {
    const fr_service *service = fr_may_ask(registry, FR_DRIVER_CALL, __func__)
                                    ? fr_systems_find_system(&registry->systems, system)
                                    : NULL;
    if (service != NULL && timing != NULL) {
        const uint64_t in_async =
            atomic_load_explicit(&service->timing.in_async, memory_order_relaxed);
        *timing = (fr_system_timing){(double)service->timing.in_phases * 1e-9,
                                     (double)in_async * 1e-9, service->timing.calls};
    }
    return service != NULL;
}

bool fr_profiler_get(const fr_registry *registry, fr_profiler_desc *desc) {
    const bool running = fr_may_ask(registry, FR_DRIVER_CALL, __func__) && registry->env.tracer.on;
    if (running && desc != NULL) {
        *desc = registry->env.tracer.desc;
    }
    return running;
}
