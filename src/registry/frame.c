/* A frame: rounds of phases of hooks, each phase ending in a sync point. */
#include <float.h>

#include "registry/registry.h"

static FR_NOINLINE void call_traced(fr_registry *registry, fr_scope *scope, fr_unit *unit,
                                    size_t phase) {
    fr_tracer *tracer = &registry->env.tracer;
    fr_tracer_begin(tracer, 0, FR_ZONE_SYSTEM, unit->name);
    const uint64_t began = fr_os_now() - tracer->waited;
    unit->hooks[phase](registry, unit->state, scope->caller.dt);
    unit->timing.in_hooks += fr_os_now() - tracer->waited - began;
    unit->timing.calls++;
    fr_scope_tidy_into(scope, &registry->frame_failure);
    fr_tracer_end(tracer, 0);
}

static void run_hooks(fr_registry *registry, fr_scope *scope, const fr_scheduled *entry,
                      size_t phase) {
    const bool traced = registry->env.tracer.on;
    if (FR_UNLIKELY(traced)) {
        const fr_pipeline *pipeline = fr_pipelines_find(&registry->systems, entry->id, NULL);
        fr_tracer_begin(&registry->env.tracer, 0, FR_ZONE_PIPELINE,
                        pipeline != NULL ? pipeline->name : "(unregistered)");
    }
    for (size_t i = entry->calls[phase]; i < entry->calls[phase + 1]; i++) {
        fr_unit *unit = registry->schedule.calls.items[i];
        if (!unit->registered) {
            continue;
        }
        scope->caller = fr_unit_caller(unit, entry->dt);
        if (FR_UNLIKELY(traced)) {
            call_traced(registry, scope, unit, phase);
        } else {
            unit->hooks[phase](registry, unit->state, entry->dt);
            fr_scope_tidy_into(scope, &registry->frame_failure);
        }
    }
    fr_trace_end(&registry->env.tracer);
}

static void run_round(fr_registry *registry, fr_scope *scope) {
    static const char *const phase_names[] = {"pre_update", "update", "post_update"};
    fr_events_flush(&registry->events);
    for (size_t phase = 0; phase < FR_PHASE_COUNT; phase++) {
        fr_trace_begin(&registry->env.tracer, FR_ZONE_PHASE, phase_names[phase]);
        for (size_t i = 0; i < registry->schedule.pipelines.count; i++) {
            const fr_scheduled *entry = &registry->schedule.pipelines.items[i];
            if (entry->runs && entry->calls[phase] < entry->calls[phase + 1]) {
                run_hooks(registry, scope, entry, phase);
            }
        }
        fr_sync(registry, scope);
        if (FR_UNLIKELY(registry->failure.result != FR_OK)) {
            fr_claim(registry, scope, &registry->failure);
        }
        fr_trace_end(&registry->env.tracer);
    }
}

static void run_all_parts(fr_registry *registry, fr_scope *scope, float dt) {
    fr_schedule *schedule = &registry->schedule;
    fr_schedule_advance(schedule, &registry->systems, dt);
    fr_schedule_choose_part(schedule, FR_PART_BEFORE);
    run_round(registry, scope);
    if (schedule->catches_up) {
        while (fr_schedule_next_step(schedule)) {
            run_round(registry, scope);
        }
        fr_schedule_choose_part(schedule, FR_PART_AFTER);
        run_round(registry, scope);
    }
}

/* A `destroy` may register a system, and an `init` may unregister one. */
static fr_result build_all(fr_registry *registry, const fr_scope *scope, const char *call) {
    fr_result result = FR_OK;
    do {
        if (registry->systems.may_have_waiting) {
            result = fr_systems_build(&registry->systems, scope, call);
        }
        fr_wind_up(registry, scope);
    } while (result == FR_OK && registry->systems.may_have_waiting);
    return result;
}

/* All that comes before the rounds. If this fails there are none, and a failure of its sync point
 * stays for the next call to return. */
static fr_result prepare(fr_registry *registry, float dt, const char *call) {
    if (!(dt >= 0 && dt <= FLT_MAX)) {
        return fr_leave(registry, call,
                        fr_raise(FR_ERROR_ARGUMENT,
                                 "dt is %g; pass the seconds since the last frame", (double)dt));
    }
    if (registry->outside.open_loops > 0) {
        return fr_scope_abandon_loops(&registry->outside);
    }
    fr_sync(registry, &registry->outside);
    const fr_result built = build_all(registry, &registry->outside, call);
    if (built != FR_OK) {
        return built;
    }
    /* An `init` may have queued passes. Their failure is the update's, not a hook's. */
    fr_passes_finish(&registry->passes);
    return fr_schedule_update(&registry->schedule, &registry->systems)
               ? FR_OK
               : fr_leave(registry, call, fr_no_memory());
}

/* With `only` NULL, of all the pipelines. */
static fr_result run_frame(fr_registry *registry, const fr_pipeline_id *only, float dt,
                           const char *call) {
    const fr_result prepared = prepare(registry, dt, call);
    if (prepared != FR_OK) {
        return prepared;
    }
    fr_trace_begin(&registry->env.tracer, FR_ZONE_FRAME, "frame");
    fr_scope scope;
    fr_begin_callbacks(registry, &scope, &registry->outside, FR_IN_FRAME);
    if (registry->failure.result != FR_OK) {
        fr_claim(registry, &scope, &registry->failure);
    }
    if (only != NULL) {
        fr_schedule_choose_one(&registry->schedule, *only, dt);
        run_round(registry, &scope);
    } else {
        run_all_parts(registry, &scope, dt);
    }
    fr_end_callbacks(registry, &scope, &registry->outside);
    fr_trace_end(&registry->env.tracer);
    fr_wind_up(registry, &registry->outside);
    return fr_failure_take(&registry->frame_failure);
}

fr_result fr_registry_update(fr_registry *registry, float dt) {
    return fr_enter(registry, FR_OUTERMOST_CALL, __func__) != NULL
               ? run_frame(registry, NULL, dt, __func__)
               : fr_last_error();
}

fr_result fr_pipeline_run(fr_registry *registry, fr_pipeline_id id, float dt) {
    if (fr_enter(registry, FR_OUTERMOST_CALL, __func__) == NULL) {
        return fr_last_error();
    }
    return fr_pipelines_find(&registry->systems, id, NULL) != NULL
               ? run_frame(registry, &id, dt, __func__)
               : fr_leave(registry, __func__, fr_pipeline_absent(id));
}

fr_result fr_registry_build(fr_registry *registry) {
    const fr_scope *scope = fr_enter(registry, FR_IDLE_CALL, __func__);
    return scope != NULL ? build_all(registry, scope, __func__) : fr_last_error();
}
