/* Sync points, and the other ways in which a call comes to rest. */
#include "registry/registry.h"

#define MOST_CYCLES 64

/* Whether a cycle has left work for another, destroys aside. */
static bool has_more(const fr_registry *registry) {
    return fr_passes_unfinished(&registry->passes) ||
           fr_journal_filled(&registry->recorder.changes) ||
           fr_journal_filled(&registry->events.posts);
}

static void apply_changes(fr_registry *registry) {
    fr_passes_finish(&registry->passes);
    if (fr_journal_filled(&registry->recorder.changes)) {
        fr_recorder_apply_changes(&registry->recorder);
    }
}

/* Observers of the destroys may record more, which takes further cycles. */
static bool run_cycles(fr_registry *registry, fr_tape *posts) {
    for (int cycle = 0; cycle < MOST_CYCLES; cycle++) {
        apply_changes(registry);
        fr_events_deliver(&registry->events, posts, &registry->failure);
        if (!has_more(registry)) {
            fr_recorder_apply_destroys(&registry->recorder);
            if (!has_more(registry) && !fr_journal_filled(&registry->recorder.destroys)) {
                return true;
            }
        }
    }
    apply_changes(registry);
    fr_recorder_apply_destroys(&registry->recorder);
    return false;
}

static FR_NOINLINE void drain(fr_registry *registry, const fr_scope *outer, fr_tape *posts) {
    fr_scope scope;
    fr_begin_callbacks(registry, &scope, outer, FR_IN_SYNC);
    scope.caller = (fr_caller){0};
    if (!run_cycles(registry, posts)) {
        fr_leave(registry, "sync point",
                 fr_raise(FR_ERROR_LIMIT,
                          "listeners or observers were still posting or recording after %d cycles; "
                          "the rest waits for the next sync point: break the loop",
                          MOST_CYCLES));
        fr_failure_note(&registry->failure, &registry->env, fr_driver_order(&registry->env));
        fr_take_step(&registry->env); /* later posts from outside follow those that are left */
    }
    fr_end_callbacks(registry, &scope, outer);
}

void fr_sync(fr_registry *registry, const fr_scope *outer) {
    fr_trace_begin(&registry->env.tracer, FR_ZONE_SYNC, "sync point");
    fr_tape posts = {0};
    fr_events_take_inbox(&registry->events, &posts);
    fr_passes_finish(&registry->passes);
    registry->backlog = 0;
    if (posts.first != NULL || has_more(registry) ||
        fr_journal_filled(&registry->recorder.destroys)) {
        drain(registry, outer, &posts);
        registry->backlog = fr_recorder_has_entries(&registry->recorder) ? FR_BACKLOG_RECORDED : 0;
    }
    fr_trace_end(&registry->env.tracer);
}

fr_result fr_claim(fr_registry *registry, const fr_scope *scope, fr_failure *failure) {
    const fr_result result = fr_failure_take(failure);
    if (result != FR_OK && (scope->where & FR_IN_FRAME) != 0) {
        fr_failure_note(&registry->frame_failure, &registry->env, failure->order);
    }
    return result;
}

/* Keeps the thread's latest error through callbacks that may fail in their own ways. */
static void save_error(fr_registry *registry, fr_failure *saved) {
    saved->result = FR_OK;
    fr_failure_note(saved, &registry->env, (fr_order){0});
}

/* The sync points see to it that no pass or spawn still holds its functions or its state. */
void fr_destroy_retired(fr_registry *registry) {
    fr_failure saved;
    save_error(registry, &saved);
    for (fr_unit *unit; (unit = fr_systems_take_retired(&registry->systems)) != NULL;) {
        fr_sync_if_due(registry, &registry->outside);
        fr_systems_destruct(&registry->systems, &registry->outside, unit);
        fr_sync_if_due(registry, &registry->outside);
        fr_unit_delete(&registry->systems, unit);
    }
    fr_failure_take(&saved);
}

fr_result fr_end_iteration(fr_registry *registry, const fr_scope *scope, fr_result result) {
    if ((scope->where & FR_RECORDING) != 0) {
        return result;
    }
    if ((registry->backlog & FR_BACKLOG_RECORDED) != 0 && result == FR_OK) {
        fr_sync(registry, scope);
        result = fr_claim(registry, scope, &registry->failure);
    } else if ((registry->backlog & FR_BACKLOG_RECORDED) != 0) {
        fr_failure saved;
        save_error(registry, &saved);
        fr_sync(registry, scope);
        fr_failure_take(&saved);
    }
    fr_wind_up(registry, scope);
    return result;
}

fr_result fr_end_parallel(fr_registry *registry, const fr_scope *scope, fr_failure *failure) {
    registry->backlog |= fr_recorder_has_entries(&registry->recorder) ? FR_BACKLOG_RECORDED : 0;
    return fr_end_iteration(registry, scope, fr_claim(registry, scope, failure));
}

static fr_scope *scope_or_outside(fr_registry *registry) {
    fr_scope *scope = fr_scope_of(&registry->env);
    return scope != NULL ? scope : &registry->outside;
}

fr_scope *fr_synced_begin(fr_registry *registry, fr_scope *scope, const char *call) {
    const fr_scope *outer = fr_enter(registry, FR_SYNCED_CALL, call);
    if (outer == NULL) {
        return NULL;
    }
    fr_sync(registry, outer);
    if (registry->backlog != 0) {
        fr_leave(registry, call,
                 fr_raise(FR_ERROR_LIMIT, "the sync point left changes unapplied, so the world is "
                                          "not at rest; break the loop among its observers"));
        return NULL;
    }
    fr_begin_callbacks(registry, scope, outer, FR_IN_ITERATION);
    return scope;
}

fr_result fr_synced_end(fr_registry *registry, fr_scope *scope, const char *call,
                        fr_result raised) {
    fr_failure saved = {.result = FR_OK};
    if (fr_leave(registry, call, raised) != FR_OK) {
        save_error(registry, &saved);
    }
    fr_scope_tidy_into(scope, &registry->failure);
    fr_scope_leave(scope);
    const fr_scope *outer = scope_or_outside(registry);
    fr_end_callbacks(registry, scope, outer);
    fr_sync_if_due(registry, outer);
    fr_wind_up(registry, outer);
    fr_failure_take(&saved);
    return raised;
}

fr_result fr_registry_execute_tasks(fr_registry *registry) {
    const fr_scope *scope = fr_enter(registry, FR_SYNCED_CALL, __func__);
    if (scope == NULL) {
        return fr_last_error();
    }
    fr_sync(registry, scope);
    const fr_result result = fr_claim(registry, scope, &registry->failure);
    fr_wind_up(registry, scope);
    return result;
}

fr_result fr_registry_wait(fr_registry *registry) {
    const fr_scope *scope = fr_enter(registry, FR_DRIVER_CALL, __func__);
    if (scope == NULL) {
        return fr_last_error();
    }
    fr_passes_finish(&registry->passes);
    return fr_claim(registry, scope, &registry->failure);
}
