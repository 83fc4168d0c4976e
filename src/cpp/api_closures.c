/* The private calls by which the C++ layer hands over its lambdas, and what they throw. */
#include <stdio.h>

#include "registry/call.h"

/* ---- Closures ---- */

void fr_closure_keep_(fr_closure_ *closure) {
    fr_registry *registry = closure->registry;
    const fr_scope *scope = fr_scope_of(&registry->env);
    fr_service *owner = scope != NULL ? fr_caller_owner(&scope->caller) : NULL;
    fr_closures_add(owner != NULL ? &owner->closures : &registry->closures.living, &registry->env,
                    closure);
}

/* Gives whether it will not be called again. */
static bool unregister_closure(const fr_closure_ *closure) {
    fr_registry *registry = closure->registry;
    fr_result result = FR_OK;
    if (closure->kind == FR_CLOSURE_LISTENER_) {
        result = fr_event_unsubscribe(registry, (fr_listener){closure->id});
    } else if (closure->kind == FR_CLOSURE_OBSERVER_) {
        result = fr_observer_unregister(registry, (fr_observer){closure->id});
    } else if (closure->kind == FR_CLOSURE_MONITOR_) {
        result = fr_monitor_unregister(registry, (fr_monitor){closure->id});
    }
    return result == FR_OK || result == FR_ERROR_NOT_FOUND;
}

void fr_closure_end_(fr_closure_ *closure) {
    fr_registry *registry = closure->registry;
    if (registry == NULL) {
        closure->release(closure);
        return;
    }
    if (!closure->has_ended && !unregister_closure(closure)) {
        closure->is_held = false;
        atomic_store((atomic_bool *)&closure->is_muted, true);
        return;
    }
    const fr_scope *scope = fr_scope_of(&registry->env);
    const bool in_use = (scope != NULL && fr_may_be_in_closure(scope->where)) ||
                        (closure->kind == FR_CLOSURE_WORK_ && registry->world.backlog != 0);
    fr_closures_end(&registry->closures, &registry->env, closure, !in_use);
}

/* ---- Exceptions ---- */

const size_t *fr_exception_count_(const fr_registry *registry) {
    static const size_t none;
    return registry != NULL ? (const size_t *)&registry->thrown.count : &none;
}

void fr_exception_keep_(fr_registry *registry, fr_exception_ *exception, const char *what,
                        bool ends_async) {
    if (exception != NULL && what != NULL) {
        (void)snprintf(exception->what, sizeof exception->what, ": %s", what);
    }
    const fr_scope *scope =
        registry != NULL ? fr_scope_of(&registry->env) : (const fr_scope *)fr_thread_slots;
    fr_env *env = scope != NULL ? scope->env : NULL;
    const bool async = scope != NULL && ends_async && fr_scope_is_async(scope);
    if (async || scope == NULL || exception == NULL) {
        fr_report(env, "a callback",
                  fr_raise(FR_ERROR_USER, "it threw an exception%s",
                           exception != NULL ? exception->what : ""));
    }
    if (exception != NULL && scope == NULL) {
        exception->release(exception);
    } else if (exception != NULL) {
        fr_thrown *thrown = &env->registry->thrown;
        fr_exception_ **slot =
            scope->failure == &env->registry->world.failure ? &thrown->passes : &thrown->tasks;
        fr_thrown_keep(thrown, scope, async ? slot : NULL, exception);
    }
}

fr_exception_ *fr_exception_take_(fr_registry *registry, size_t since, bool with_passes) {
    return registry != NULL &&
                   atomic_load_explicit(&registry->thrown.count, memory_order_relaxed) > 0
               ? fr_thrown_take(&registry->thrown, &registry->env, since, with_passes)
               : NULL;
}

void fr_module_end_(const void *module) {
    if (!fr_os_is_in_program(module)) {
        fr_thrown_end_module(module);
    }
}
