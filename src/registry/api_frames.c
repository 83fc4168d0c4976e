/* A frame: rounds of phases, each of which runs its systems and ends in a sync point. */
#include <float.h>

#include "base/text.h"
#include "registry/query_calls.h"
#include "registry/recovery.h"
#include "registry/sync.h"
#include "registry/tools.h"
#include "runtime/system/lifetime.h"
#include "runtime/system/pipeline.h"

static FR_NOINLINE void call_traced(fr_registry *registry, fr_scope *scope, fr_service *service,
                                    size_t phase) {
    fr_tracer *tracer = &registry->env.tracer;
    fr_tracer_begin(tracer, 0, FR_ZONE_SYSTEM, service->name);
    const uint64_t began = fr_os_now() - tracer->waited;
    service->phases[phase](registry, service->state, scope->caller.dt);
    service->timing.in_phases += fr_os_now() - tracer->waited - began;
    service->timing.calls++;
    fr_after_callback_into(scope, &registry->frame_failure);
    fr_tracer_end(tracer, 0);
}

static void announce_step(const fr_registry *registry, const fr_service *system, size_t phase) {
    if (FR_UNLIKELY(registry->step_listener != NULL)) {
        registry->step_listener->before_step(registry->step_listener, system, phase);
    }
}

FR_INLINE void fetch_ahead(const fr_phase_call *call) {
    fr_prefetch((uintptr_t)call->service, offsetof(fr_service, init));
    fr_prefetch(call->state, 1);
    fr_prefetch(call->query, offsetof(fr_query, access) + 1);
}

static void run_systems(fr_registry *registry, fr_scope *scope, const fr_scheduled *entry,
                        size_t phase) {
    const bool traced = registry->env.tracer.on;
    if (FR_UNLIKELY(traced)) {
        const fr_pipeline *pipeline = fr_pipelines_find(&registry->systems, entry->id, NULL);
        fr_tracer_begin(&registry->env.tracer, 0, FR_ZONE_PIPELINE,
                        pipeline != NULL ? pipeline->name : "(unregistered)");
    }
    fr_phase_call *calls = registry->schedule.calls.items;
    const fr_phase_call *end = calls + entry->calls[phase + 1];
    for (fr_phase_call *call = calls + entry->calls[phase]; call < end; call++) {
        fr_service *service = call->service;
        if (FR_LIKELY(call + 1 < end)) {
            fetch_ahead(call + 1);
        }
        announce_step(registry, service, phase);
        if (!service->registered || !service->enabled || (scope->where & FR_INTERRUPTED) != 0) {
            continue;
        }
        fr_set_caller(&scope->caller, service, entry->dt);
        if (FR_UNLIKELY(traced)) {
            call_traced(registry, scope, service, phase);
        } else {
            service->phases[phase](registry, service->state, entry->dt);
            fr_after_callback_into(scope, &registry->frame_failure);
        }
        if (FR_UNLIKELY(scope->depth != 1)) {
            fr_scope_note_skipped(scope, 1);
        } else {
            call->query = registry->env.last_query;
        }
    }
    fr_trace_end(&registry->env.tracer);
}

/* One past the last simulation pipeline that has systems to run in that phase. */
static size_t end_of_simulation(const fr_schedule *schedule, size_t phase) {
    size_t end = schedule->pipelines.count;
    while (end > 0 && !(schedule->pipelines.items[end - 1].simulation &&
                        fr_scheduled_runs_in(&schedule->pipelines.items[end - 1], phase))) {
        end--;
    }
    return end;
}

static void run_round(fr_registry *registry, fr_scope *scope) {
    static const char *const phase_names[] = {"pre_update", "update", "post_update"};
    fr_events_flush(&registry->events);
    for (size_t phase = 0; phase < FR_PHASE_COUNT; phase++) {
        fr_trace_begin(&registry->env.tracer, FR_ZONE_PHASE, phase_names[phase]);
        const size_t end =
            registry->systems.simulations > 0 ? end_of_simulation(&registry->schedule, phase) : 0;
        registry->amid_simulation = false;
        for (size_t i = 0; i < registry->schedule.pipelines.count; i++) {
            const fr_scheduled *entry = &registry->schedule.pipelines.items[i];
            if (fr_scheduled_runs_in(entry, phase)) {
                registry->amid_simulation =
                    i < end && (registry->amid_simulation || entry->simulation);
                run_systems(registry, scope, entry, phase);
            }
        }
        announce_step(registry, NULL, phase);
        fr_sync(registry);
        if (FR_UNLIKELY(registry->world.failure.result != FR_OK)) {
            fr_take_failure(registry, scope, &registry->world.failure);
        }
        fr_trace_end(&registry->env.tracer);
    }
    if (registry->systems.simulations > 0) {
        fr_events_flush(&registry->events); /* the next round may be one that only this peer runs */
    }
}

static void follow_switches(fr_registry *registry, bool in_steps) {
    if (FR_UNLIKELY(registry->systems.any_switched)) {
        fr_schedule_follow_switches(&registry->schedule, &registry->systems, in_steps);
    }
}

static void run_all_parts(fr_registry *registry, fr_scope *scope, float dt) {
    fr_schedule *schedule = &registry->schedule;
    fr_schedule_advance(schedule, &registry->systems, dt);
    fr_schedule_choose_part(schedule, FR_PART_BEFORE);
    run_round(registry, scope);
    if (schedule->catches_up) {
        follow_switches(registry, false);
        while (fr_schedule_next_step(schedule)) {
            run_round(registry, scope);
            follow_switches(registry, true);
        }
        fr_schedule_end_steps(schedule);
        fr_schedule_choose_part(schedule, FR_PART_AFTER);
        run_round(registry, scope);
    }
}

/* Reports each failure, and returns the first. */
static fr_result build_waiting(const fr_call *call) {
    fr_registry *registry = call->registry;
    fr_system_manager *systems = &registry->systems;
    fr_failure first;
    first.result = FR_OK;
    systems->may_have_waiting = false;
    for (;;) {
        /* Or a post would arrive sooner where a presenting system's `init` changes something. */
        if (systems->simulations > 0) {
            fr_sync_if_due(registry);
        }
        fr_service *system = fr_systems_first_waiting(systems);
        if (system == NULL) {
            break;
        }
        if (fr_report(&registry->env, call->name, fr_systems_construct(systems, system)) != FR_OK) {
            fr_failure_note(&first, &registry->env, (fr_order){0});
        }
    }
    return fr_failure_take(&first);
}

/* A `destroy` may register a system, and an `init` may unregister one. Failures are reported. */
static fr_result build_all(const fr_call *call) {
    fr_system_manager *systems = &call->registry->systems;
    fr_result result = FR_OK;
    do {
        if (systems->may_have_waiting) {
            result = build_waiting(call);
        }
        fr_destroy_retired(call->registry, call->scope);
    } while (result == FR_OK && systems->may_have_waiting);
    return result;
}

/* With `only` NULL, of all the pipelines. */
static fr_result run_rounds(fr_registry *registry, const fr_pipeline_id *only, float dt) {
    fr_trace_begin(&registry->env.tracer, FR_ZONE_FRAME, "frame");
    fr_scope outer;
    fr_scope *scope = fr_scope_enter(&registry->env, &outer, FR_IN_FRAME | FR_MAY_BE_SKIPPED);
    if (registry->world.failure.result != FR_OK) {
        fr_take_failure(registry, scope, &registry->world.failure);
    }
    if (only != NULL) {
        fr_schedule_choose_one(&registry->schedule, *only, dt);
        run_round(registry, scope);
    } else {
        run_all_parts(registry, scope, dt);
    }
    if (FR_UNLIKELY((scope->where & (FR_CHECKED | FR_INTERRUPTED)) == FR_CHECKED)) {
        fr_checker_settle(registry->checker, scope, true);
    }
    fr_scope_leave(scope, &outer);
    fr_trace_end(&registry->env.tracer);
    fr_repeats_tell_due(&registry->env.repeats);
    const fr_result result = fr_failure_take(&registry->frame_failure);
    return fr_is_interrupted(&registry->env)
               ? fr_report(&registry->env, "frame", fr_raise_interrupted(&registry->env))
               : result;
}

/* If what comes before the rounds fails there are none, and a failure of its sync point stays for
 * the next call to return. */
static fr_result run_frame(fr_call *call, const fr_pipeline_id *only, float dt) {
    fr_registry *registry = call->registry;
    if (FR_UNLIKELY(registry->tools.count > 0) && dt >= 0 && dt <= FLT_MAX) {
        fr_tools_before_frame(registry, only == NULL ? &dt : NULL);
    }
    if (only != NULL && fr_pipelines_find(&registry->systems, *only, NULL) == NULL) {
        return fr_pipeline_absent(*only);
    }
    if (!(dt >= 0 && dt <= FLT_MAX)) {
        return fr_raise(FR_ERROR_ARGUMENT, "dt is %s; pass the seconds since the last frame",
                        fr_text_of_real(dt, true).chars);
    }
    if ((call->scope->where & FR_IN_OWN_LOOP) != 0) {
        call->failure = fr_report(&registry->env, "fr_query_begin", fr_loops_abandon(call->scope));
        return FR_OK;
    }
    /* What is thrown in a verifier's tick is for its caller. */
    if (FR_UNLIKELY(atomic_load_explicit(&registry->thrown.calls, memory_order_relaxed) != NULL) &&
        registry->step_listener == NULL) {
        fr_thrown_report_lost(&registry->thrown, &registry->env);
    }
    fr_call_require(call, FR_SYNC_FIRST | FR_DESTROY_RETIRED);
    call->failure = build_all(call);
    if (call->failure != FR_OK) {
        return FR_OK;
    }
    /* An `init` may have queued passes. Their failure is the update's, not a system's. */
    fr_call_require(call, FR_FINISH_PASSES);
    fr_delete_released_queries(call);
    if (!fr_schedule_update(&registry->schedule, &registry->systems)) {
        return fr_no_memory();
    }
    const fr_result result = only == NULL ? fr_schedule_check(&registry->schedule, dt) : FR_OK;
    call->failure = result == FR_OK ? run_rounds(registry, only, dt) : FR_OK;
    return result;
}

fr_result fr_registry_update(fr_registry *registry, float dt) {
    fr_call call;
    return fr_call_begin(&call, registry, FR_OUTERMOST_CALL, __func__)
               ? fr_call_end(&call, run_frame(&call, NULL, dt))
               : fr_last_error();
}

fr_result fr_pipeline_run(fr_registry *registry, fr_pipeline_id id, float dt) {
    fr_call call;
    return fr_call_begin(&call, registry, FR_OUTERMOST_CALL, __func__)
               ? fr_call_end(&call, run_frame(&call, &id, dt))
               : fr_last_error();
}

fr_result fr_registry_build(fr_registry *registry) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_IDLE_CALL | FR_LONG_CALL, __func__)) {
        return fr_last_error();
    }
    call.failure = build_all(&call);
    return fr_call_end(&call, FR_OK);
}

fr_result fr_registry_execute_tasks(fr_registry *registry) {
    fr_call call;
    return fr_call_begin(&call, registry,
                         FR_SYNCING_CALL | FR_SYNC_FIRST | FR_DESTROY_RETIRED |
                             FR_RETURN_OLD_FAILURE,
                         __func__)
               ? fr_call_end(&call, FR_OK)
               : fr_last_error();
}

fr_result fr_registry_wait(fr_registry *registry) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_DRIVER_CALL | FR_FINISH_PASSES | FR_RETURN_OLD_FAILURE,
                       __func__)) {
        return fr_last_error();
    }
    /* Passes that left nothing behind must not bring on a sync point, which a peer that did not run
     * them would not have. */
    if (!atomic_load_explicit(&registry->world.passes_posted, memory_order_relaxed) &&
        !fr_journal_has_entries(&registry->recorder.changes) &&
        !fr_journal_has_entries(&registry->recorder.destroys)) {
        registry->world.backlog &= ~(uint32_t)FR_BACKLOG_QUEUED;
        fr_free_ended_closures(registry);
    }
    return fr_call_end(&call, FR_OK);
}
