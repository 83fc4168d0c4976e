#include "registry/call.h"

#include "registry/recovery.h"
#include "registry/sync.h"
#include "stores/hierarchy/orphans.h"

bool fr_call_check_registry(const fr_registry *registry, const char *name) {
    if (registry == NULL) {
        fr_report(NULL, name, fr_null_argument("registry"));
        return false;
    }
    return fr_is_own_copy((fr_env *)&registry->env, name);
}

static const char *objection_to(uint32_t where) {
    static const struct {
        uint32_t where;
        const char *text;
    } objections[] = {
        {FR_IN_COMPONENT_HOOK, "in a component hook, which may only use events; post one"},
        {FR_IN_ANY_THREAD, "in a callback on a thread that is not the driver; use fr_event_post"},
        {FR_IN_ASYNC, "in an async callback; call it from the system's update"},
        {FR_IN_MONITOR, "in a monitor, which may change only local types, since a rollback calls "
                        "it too; put game logic in an observer"},
        {FR_ITERATING, "inside an iteration or an observer; call it afterwards"},
        {FR_IN_SYNC, "inside a sync point; call it afterwards"},
        {FR_IN_FRAME, "inside a frame; call it between updates"},
    };
    for (size_t i = 0; i < sizeof objections / sizeof *objections; i++) {
        if ((where & objections[i].where) != 0) {
            return objections[i].text;
        }
    }
    return "from one of the registry's own callbacks; call it once that has returned";
}

static fr_result refuse(const fr_scope *scope, uint32_t forbidden) {
    if (scope == NULL) {
        return fr_raise(FR_ERROR_STATE, "another thread is driving the registry; from here, use "
                                        "only the event functions");
    }
    if ((scope->where & forbidden & FR_INTERRUPTED) != 0) {
        return fr_raise_interrupted(scope->env);
    }
    return fr_raise(FR_ERROR_STATE, "not allowed %s%s", objection_to(scope->where & forbidden),
                    (forbidden & FR_IN_FRAME) != 0 || (forbidden & FR_IN_CALLBACK) != 0
                        ? ", or call fr_registry_recover if an exception or a jump ended that"
                        : "");
}

static void release_hold(const fr_call *call) {
    if (call->scope == &call->registry->env.outside) {
        fr_env_hold(&call->registry->env, FR_HOLD_CALL, false);
    }
}

fr_scope *fr_call_check_caller(fr_registry *registry, uint32_t forbidden, const char *name) {
    if (!fr_call_check_registry(registry, name)) {
        return NULL;
    }
    fr_scope *scope = fr_scope_acquire(&registry->env);
    if (scope != NULL && (scope->where & forbidden) == 0) {
        if ((scope->where & (FR_CHECKED | FR_INTERRUPTED)) == FR_CHECKED &&
            (forbidden & (FR_ITERATING | FR_IN_CALLBACK)) != 0) {
            fr_checker_settle(registry->checker, scope,
                              (forbidden & (FR_IN_SYNC | FR_IN_CALLBACK)) != 0);
        }
        return scope;
    }
    fr_report(&registry->env, name, refuse(scope, forbidden));
    return NULL;
}

/* Whether a sync point would show one simulation system what another has recorded in this phase,
 * on this peer alone. */
static bool interrupts_simulation(const fr_call *call) {
    const fr_registry *registry = call->registry;
    return registry->amid_simulation && (call->scope->where & FR_IN_FRAME) != 0 &&
           fr_systems_role_of(&registry->systems, call->scope->caller.author) == FR_OWNER_PRESENTS;
}

bool fr_call_run_steps_before(fr_call *call, uint32_t steps) {
    fr_registry *registry = call->registry;
    if ((steps & FR_SYNC_FIRST) != 0 && FR_UNLIKELY(interrupts_simulation(call))) {
        fr_report(
            &registry->env, call->name,
            fr_raise(FR_ERROR_STATE,
                     "a presenting system cannot run a sync point in the middle of a "
                     "simulation's phase; call it from a pipeline before or after all of those"));
        return false;
    }
    if ((steps & FR_FINISH_PASSES) != 0) {
        fr_passes_finish(&registry->passes);
    }
    if ((steps & FR_SYNC_FIRST) != 0) {
        fr_sync(registry);
    } else if ((steps & FR_SYNC_IF_DUE) != 0) {
        fr_sync_if_due(registry);
    }
    if ((steps & FR_NEED_REST) != 0 && registry->world.backlog != 0) {
        fr_report(&registry->env, call->name,
                  fr_raise(FR_ERROR_LIMIT,
                           "the sync point left changes unapplied, so the world is not at rest; "
                           "break the loop among its observers"));
        release_hold(call);
        return false;
    }
    if ((steps & FR_OWN_SCOPE) != 0) {
        const bool only_iterates = (steps & FR_ITERATES) == FR_ITERATES;
        call->callers_scope = call->scope;
        call->scope = fr_scope_enter(&registry->env, &call->outer,
                                     FR_IN_ITERATION | (only_iterates ? FR_MAY_BE_SKIPPED : 0));
    } else if ((call->rules & FR_STEPS_AFTER) == 0) {
        release_hold(call);
    }
    return true;
}

/* In a simulation, what the callbacks of a change or a merge post does not wait. Otherwise it would
 * matter whether a presenting callback had recorded something. */
static bool has_posts_to_deliver(const fr_call *call) {
    const fr_event_manager *events = &call->registry->events;
    return (call->rules & (FR_SYNC_FIRST | FR_SYNC_IF_DUE)) != 0 &&
           atomic_load_explicit(&events->has_simulation, memory_order_relaxed) &&
           fr_journal_filled(&events->posts);
}

/* A call that began with a sync point is allowed one, even in a frame. */
static bool must_sync(const fr_call *call) {
    return (call->rules & FR_APPLY_RECORDED) != 0 &&
           ((call->rules & FR_SYNC_FIRST) != 0 || !fr_scope_records(call->scope)) &&
           ((call->registry->world.backlog & FR_BACKLOG_RECORDED) != 0 ||
            has_posts_to_deliver(call));
}

static FR_NOINLINE fr_result sync_after(const fr_call *call, fr_result result) {
    fr_registry *registry = call->registry;
    if (result != FR_OK) {
        fr_failure saved;
        fr_save_error(registry, &saved);
        fr_sync(registry);
        fr_failure_take(&saved);
        return result;
    }
    fr_sync(registry);
    return (call->rules & FR_RETURN_SYNC_FAILURE) != 0
               ? fr_take_failure(registry, call->scope, &registry->world.failure)
               : FR_OK;
}

fr_result fr_call_run_steps_after(fr_call *call, fr_result result) {
    fr_registry *registry = call->registry;
    const uint32_t rules = call->rules;
    if ((rules & FR_OWN_SCOPE) != 0) {
        fr_after_callback_into(call->scope, &registry->world.failure);
        fr_scope_leave(call->scope, &call->outer);
        call->scope = call->callers_scope;
    }
    if ((rules & FR_RETURN_TASK_FAILURE) != 0 && result == FR_OK) {
        fr_recorder_update_backlog(&registry->recorder);
        result = fr_take_failure(registry, call->scope, &registry->ranges.failure);
    }
    if ((rules & FR_RETURN_OLD_FAILURE) != 0 && result == FR_OK) {
        result = fr_take_failure(registry, call->scope, &registry->world.failure);
    }
    if (must_sync(call)) {
        result = sync_after(call, result);
    } else if ((rules & FR_APPLY_RECORDED) != 0 && !fr_scope_records(call->scope)) {
        fr_forget_destroyed(&registry->hierarchy);
    }
    /* In this order, for an [any] call: another thread that retired something would have made
     * itself the driver before. */
    if ((rules & FR_DESTROY_RETIRED) != 0 && atomic_load(&registry->systems.retired) != NULL &&
        (call->scope != NULL || fr_is_driver(&registry->env))) {
        fr_destroy_retired(registry, call->scope != NULL ? call->scope : &registry->env.outside);
    }
    release_hold(call);
    return result;
}

void fr_call_note_change(const fr_call *call) {
    if (fr_call_is_checked(call)) {
        const fr_command_type change = {.call = call->name};
        fr_checker_request(call->registry->checker, call->scope, &(fr_request){.type = &change},
                           true);
    }
}

fr_result fr_call_end_load(fr_call *call, fr_result raised) {
    if (fr_call_is_checked(call)) {
        fr_checker_after_load(call->registry->checker, call->scope);
    }
    return fr_call_end(call, raised);
}

fr_result fr_check_timing(const fr_scope *scope, const char *remedy) {
    if (scope != NULL && fr_timing_is_forbidden(scope)) {
        return fr_raise(FR_ERROR_STATE,
                        "in an async callback this depends on thread timing, which "
                        "strict_determinism forbids; use %s",
                        remedy);
    }
    return FR_OK;
}

fr_result fr_check_local(const fr_call *call, fr_type type) {
    const fr_component *component = fr_component_of(&call->registry->components, type);
    if ((call->scope->where & FR_IN_MONITOR) == 0 || (component != NULL && component->local)) {
        return FR_OK;
    }
    const fr_type_entry *entry = fr_type_entry_of(type);
    return fr_raise(FR_ERROR_STATE, "%s%snot allowed %s", entry != NULL ? entry->name : "",
                    entry != NULL ? " is not local, so this is " : "", objection_to(FR_IN_MONITOR));
}
