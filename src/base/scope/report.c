#include "base/scope/report.h"

#define IN_SYSTEM " (in system \""
/* The callback began about where fr_close_leftovers does. The library's own calls take more than
 * this many bytes above that, so no living variable of the game's lies within them. */
#define OWN_STACK 128U

static const char second_copy[] =
    "the caller has its own copy of Freyr, whose type ids differ from this registry's; link the "
    "plugin to freyr::plugin, and call freyr_export_symbols on the host";

void fr_failure_note(fr_failure *failure, fr_env *env, fr_order order) {
    fr_mutex_lock(&env->failure_lock);
    if (failure->result == FR_OK || fr_order_precedes(order, failure->order)) {
        failure->result = fr_last_error();
        failure->order = order;
        memcpy(failure->message, fr_last_error_message(), sizeof failure->message);
    }
    fr_mutex_unlock(&env->failure_lock);
}

fr_result fr_failure_take(fr_failure *failure) {
    const fr_result result = failure->result;
    if (result != FR_OK) {
        fr_set_error(result, "%s", failure->message);
        failure->result = FR_OK;
    }
    return result;
}

/* What on_error itself does wrong is not reported, or it could be called without end. A registry
 * that could not be made has no scope that would remember that. */
static void call_on_error(fr_env *env, const fr_scope *callers) {
    static _Thread_local bool reporting_creation;
    const bool of_creation = env->registry == NULL;
    if (of_creation ? reporting_creation
                    : callers != NULL && (callers->where & FR_IN_ERROR_HANDLER) != 0) {
        return;
    }
    fr_failure reported = {.result = fr_last_error()};
    memcpy(reported.message, fr_last_error_message(), sizeof reported.message);
    if (of_creation) {
        reporting_creation = true;
        env->on_error(env->error_context, reported.result, reported.message);
        reporting_creation = false;
    } else {
        fr_scope outer;
        fr_scope *scope =
            fr_scope_enter_anywhere(env, &outer, FR_IN_ERROR_HANDLER | FR_MAY_BE_SKIPPED);
        env->on_error(env->error_context, reported.result, reported.message);
        fr_after_callback(scope);
        fr_scope_leave(scope, &outer);
    }
    fr_failure_take(&reported);
}

/* Failures without a registry have no frame or end at which their counts could be told. */
static void print(fr_env *env) {
    static fr_repeats homeless;
    fr_repeats *repeats = env != NULL && env->registry != NULL ? &env->repeats : &homeless;
    fr_repeats_print(repeats, fr_last_error(), fr_last_error_message());
    fr_repeats_tell_due(&homeless);
}

/* What goes wrong in a frame, a pass or a sync point is the game's, whoever started it. */
static bool is_tools_own(fr_env *env) {
    if (env == NULL || !fr_is_driver(env) || !env->in_tool) {
        return false;
    }
    const fr_scope *scope = fr_scope_of(env);
    return scope == NULL || (scope->where & (FR_IN_FRAME | FR_IN_ASYNC | FR_IN_SYNC)) == 0;
}

void fr_tell_error(fr_env *env) {
    if (is_tools_own(env)) {
        return;
    }
    if (env != NULL && env->on_error != NULL) {
        call_on_error(env, fr_scope_of(env));
    } else {
        print(env);
    }
}

/* The system whose code runs in the scope, which may be NULL. NULL if there is none. */
static const char *caller_name(const fr_scope *scope) {
    return scope != NULL ? scope->env->owner->system_name(scope->caller.author) : NULL;
}

/* A call that was given no registry is still in the callback that the thread entered last. */
void fr_report_raised(fr_env *env, const char *call) {
    const fr_scope *scope = fr_scope_of(env);
    const char *system = caller_name(env != NULL ? scope : (const fr_scope *)fr_thread_slots);
    if (system == NULL || strstr(fr_last_error_message(), IN_SYSTEM) != NULL) {
        fr_set_error(fr_last_error(), "%s: %s", call, fr_last_error_message());
    } else {
        fr_set_error(fr_last_error(), "%s: %s" IN_SYSTEM "%s\")", call, fr_last_error_message(),
                     system);
    }
    if (scope != NULL && fr_scope_is_async(scope)) {
        fr_failure_note(scope->failure, scope->env, scope->order);
    }
    if (env != NULL && fr_last_error() == FR_ERROR_MEMORY) {
        atomic_store(&env->lacked_memory, true);
    }
    fr_tell_error(env);
}

fr_result fr_close_leftovers(fr_scope *scope) {
    if ((scope->where & FR_CHECKED) != 0) {
        scope->env->owner->after_callback(scope, FR_STACK_END() + OWN_STACK);
    }
    for (; scope->open_zones > 0; scope->open_zones--) {
        fr_tracer_end(&scope->env->tracer, scope->thread);
    }
    return (scope->where & FR_IN_OWN_LOOP) != 0
               ? fr_report(scope->env, "fr_query_begin", fr_loops_abandon(scope))
               : FR_OK;
}

void fr_reject_copy(fr_env *env, const char *call) {
    fr_report(env, call, fr_raise(FR_ERROR_STATE, "%s", second_copy));
}

/* Only the other copy knows its own scopes, and perhaps the layout of `env`. */
void fr_report_copy(fr_env *env, const char *call) {
    env->reject_copy(env, call);
    fr_set_error(FR_ERROR_STATE, "%s: %s", call, second_copy);
}
