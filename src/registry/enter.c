/* Who may make a call, and where. */
#include "registry/registry.h"

bool fr_enter_anywhere(const fr_registry *registry, const char *call) {
    if (registry == NULL) {
        fr_report(NULL, call, fr_null_argument("registry"));
        return false;
    }
    return fr_is_own_copy((fr_env *)&registry->env, call);
}

static const char *objection_to(uint32_t where) {
    static const struct {
        uint32_t where;
        const char *text;
    } objections[] = {
        {FR_IN_COMPONENT_HOOK, "in a component hook, which may only use events; post one"},
        {FR_IN_ANY_THREAD, "in a callback on a thread that is not the driver; use fr_event_post"},
        {FR_IN_ASYNC, "in an async callback; call it from the system's hook"},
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

fr_scope *fr_enter_slowly(fr_registry *registry, uint32_t forbidden, const char *call) {
    if (!fr_enter_anywhere(registry, call)) {
        return NULL;
    }
    const bool drove_last = atomic_load(&registry->driver) == &fr_top_scope;
    fr_scope *scope = fr_scope_of(&registry->env);
    if (scope == NULL && !drove_last) {
        if (atomic_load(&registry->busy)) {
            fr_leave(registry, call,
                     fr_raise(FR_ERROR_STATE, "another thread is driving the registry; from here, "
                                              "use only the event functions"));
            return NULL;
        }
        atomic_store(&registry->driver, &fr_top_scope);
    }
    if (scope == NULL) {
        scope = &registry->outside;
    } else if ((scope->where & FR_IN_ANY_THREAD) != 0 && drove_last) {
        scope->where &= ~(uint32_t)FR_IN_ANY_THREAD;
        scope->where |= fr_scope_inherited(&registry->outside);
    }
    if ((scope->where & forbidden) != 0) {
        fr_leave(
            registry, call,
            fr_raise(FR_ERROR_STATE, "not allowed %s", objection_to(scope->where & forbidden)));
        return NULL;
    }
    return scope;
}

fr_result fr_check_timing(const fr_scope *scope, const char *remedy) {
    if (scope != NULL && fr_scope_is_async(scope) && scope->env->strict_determinism) {
        return fr_raise(FR_ERROR_STATE,
                        "in an async callback this depends on thread timing, which "
                        "strict_determinism forbids; use %s",
                        remedy);
    }
    return FR_OK;
}

fr_result fr_check_context(fr_context context) {
    return context.data == NULL && context.copy_size > 0
               ? fr_raise(FR_ERROR_ARGUMENT, "the context has a size but no data; use FR_COPY")
               : FR_OK;
}
