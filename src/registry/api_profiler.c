/* The profiler. */
#include "registry/registry.h"

/* False after reporting. Workers read the tracer's settings and write its pages, so passes are
 * finished first. */
static bool enter_quiet(fr_registry *registry, const char *call) {
    if (fr_enter(registry, FR_IDLE_CALL, call) == NULL) {
        return false;
    }
    fr_passes_finish(&registry->passes);
    return true;
}

fr_result fr_profiler_start(fr_registry *registry, const fr_profiler_desc *desc) {
    if (!enter_quiet(registry, __func__)) {
        return fr_last_error();
    }
    fr_env *env = &registry->env;
    const fr_result result = fr_tracer_start(&env->tracer, &env->memory, env->thread_count,
                                             desc != NULL ? desc : &(fr_profiler_desc){0});
    for (size_t i = 0; result == FR_OK && i < registry->systems.units.count; i++) {
        registry->systems.units.items[i]->timing = (fr_timing){0};
    }
    return fr_leave(registry, __func__, result);
}

fr_result fr_profiler_stop(fr_registry *registry) {
    if (!enter_quiet(registry, __func__)) {
        return fr_last_error();
    }
    fr_tracer_stop(&registry->env.tracer);
    return FR_OK;
}

fr_result fr_profiler_write(fr_registry *registry, const char *path) {
    if (!enter_quiet(registry, __func__)) {
        return fr_last_error();
    }
    return fr_leave(registry, __func__,
                    path != NULL ? fr_tracer_write(&registry->env.tracer, path)
                                 : fr_null_argument("path"));
}

void fr_zone_begin(fr_registry *registry, const char *name) {
    fr_scope *scope = fr_enter(registry, FR_ASYNC_CALL, __func__);
    if (scope == NULL || !registry->env.tracer.on) {
        return;
    }
    /* The zone begins all the same, so that its end does not end another. */
    fr_leave(registry, __func__, name != NULL ? FR_OK : fr_null_argument("name"));
    scope->open_zones++;
    fr_tracer_begin(&registry->env.tracer, scope->thread, FR_ZONE_USER, name != NULL ? name : "");
}

void fr_zone_end(fr_registry *registry) {
    fr_scope *scope = fr_enter(registry, FR_ASYNC_CALL, __func__);
    if (scope != NULL && scope->open_zones > 0) {
        scope->open_zones--;
        fr_tracer_end(&registry->env.tracer, scope->thread);
    }
}

bool fr_profiler_timing(const fr_registry *registry, fr_system_id system,
                        fr_system_timing *timing) {
    const fr_unit *unit = fr_enter(registry, FR_DRIVER_CALL, __func__) != NULL
                              ? fr_systems_find_system(&registry->systems, system)
                              : NULL;
    if (unit != NULL && timing != NULL) {
        const uint64_t in_async =
            atomic_load_explicit(&unit->timing.in_async, memory_order_relaxed);
        *timing = (fr_system_timing){(double)unit->timing.in_hooks * 1e-9, (double)in_async * 1e-9,
                                     unit->timing.calls};
    }
    return unit != NULL;
}
