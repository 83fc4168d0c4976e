/* The way into and out of every public call that has a registry:
 *
 *     fr_call call;
 *     if (!fr_call_begin(&call, registry, FR_DRIVER_CALL, __func__)) {
 *         return fr_last_error();
 *     }
 *     return fr_call_end(&call, do_the_work(registry));
 *
 * The rules say where the call is forbidden, and what must happen before and after its work. The
 * work only raises errors; the end reports them. */
#ifndef FR_REGISTRY_CALL_H
#define FR_REGISTRY_CALL_H

#include "registry/registry.h"

enum {
    /* ---- Where a call is forbidden; freyr.h explains the kinds ---- */
    FR_ASYNC_CALL = FR_IN_COMPONENT_HOOK | FR_IN_ANY_THREAD | FR_INTERRUPTED,
    FR_DRIVER_CALL = FR_ASYNC_CALL | FR_IN_ASYNC,
    FR_EDITING_CALL = FR_DRIVER_CALL | FR_IN_MONITOR, /* it could change what the game does */
    FR_QUEUING_CALL = FR_DRIVER_CALL | FR_ITERATING,
    FR_SYNCING_CALL = FR_QUEUING_CALL | FR_IN_SYNC,
    FR_IDLE_CALL = FR_SYNCING_CALL | FR_IN_FRAME,
    FR_OUTERMOST_CALL = FR_DRIVER_CALL | FR_IN_CALLBACK,
    /* Here no call takes its short way, so that the long one can look at it more closely. */
    FR_NO_SHORT_WAY = FR_IN_MONITOR | FR_CHECKED,
    FR_CALL_PLACES = (1 << 16) - 1,
    /* Nowhere. Its scope is NULL outside the registry's callbacks. */
    FR_ANY_CALL = 1 << 16,

    /* ---- Before the work ---- */
    FR_FINISH_PASSES = 1 << 17,
    FR_SYNC_IF_DUE = 1 << 18,
    FR_SYNC_FIRST = 1 << 19,
    FR_NEED_REST = 1 << 20, /* refuses the call if that sync point left anything */
    FR_OWN_SCOPE = 1 << 21, /* the work runs as an iteration, so its callbacks' changes wait */

    /* ---- After it ---- */
    FR_QUIET_IF_ABSENT = 1 << 22,     /* FR_ERROR_NOT_FOUND is not reported */
    FR_RETURN_TASK_FAILURE = 1 << 23, /* that of parallel work which the call waited for */
    FR_RETURN_OLD_FAILURE = 1 << 24,  /* the world's, even if no sync point follows */
    FR_APPLY_RECORDED = 1 << 25, /* a sync point, unless something around the call will run one */
    FR_RETURN_SYNC_FAILURE = 1 << 26, /* that of this sync point */
    FR_DESTROY_RETIRED = 1 << 27,
    FR_LONG_CALL = 1 << 28, /* as one with any step does, it keeps other threads from taking over */

    FR_STEPS_BEFORE =
        FR_FINISH_PASSES | FR_SYNC_IF_DUE | FR_SYNC_FIRST | FR_NEED_REST | FR_OWN_SCOPE,
    FR_STEPS_AFTER = FR_OWN_SCOPE | FR_RETURN_TASK_FAILURE | FR_RETURN_OLD_FAILURE |
                     FR_APPLY_RECORDED | FR_DESTROY_RETIRED | FR_LONG_CALL,

    /* ---- The usual sets ---- */
    FR_RUNS_CALLBACKS = FR_OWN_SCOPE | FR_APPLY_RECORDED | FR_DESTROY_RETIRED,
    FR_ITERATES = FR_RUNS_CALLBACKS | FR_RETURN_SYNC_FAILURE,
    FR_RUNS_TASKS = FR_FINISH_PASSES | FR_RETURN_TASK_FAILURE | FR_APPLY_RECORDED |
                    FR_RETURN_SYNC_FAILURE | FR_DESTROY_RETIRED,
    FR_SYNCED_CALL = FR_SYNCING_CALL | FR_SYNC_FIRST | FR_NEED_REST | FR_RUNS_CALLBACKS
};

typedef struct fr_call {
    fr_registry *registry;
    const char *name;
    uint32_t rules;
    fr_result failure; /* one to return that was reported where it happened */
    fr_scope *scope;   /* in which the work runs */
    /* With FR_OWN_SCOPE: */
    fr_scope *callers_scope;
    fr_scope outer;
} fr_call;

/* The caller's scope if it may make the call, and finding that out is simple. Otherwise NULL. The
 * calls made once for each entity try their commonest case with this, before they begin. */
FR_INLINE fr_scope *fr_call_scope(const fr_registry *registry, uint32_t forbidden) {
    if (FR_UNLIKELY(registry == NULL)) {
        return NULL;
    }
    fr_scope *scope = (fr_scope *)fr_thread_slots;
    if (scope == NULL) {
        if (FR_UNLIKELY(!fr_is_driver(&registry->env))) {
            return NULL;
        }
        scope = (fr_scope *)&registry->env.outside;
    } else if (FR_UNLIKELY(scope->env != &registry->env)) {
        return NULL;
    }
    return FR_LIKELY((scope->where & (forbidden | FR_NO_SHORT_WAY)) == 0) ? scope : NULL;
}

/* The parts that are not inlined. The first two report a refusal. */
bool fr_call_check_registry(const fr_registry *registry, const char *name);
fr_scope *fr_call_check_caller(fr_registry *registry, uint32_t forbidden, const char *name);
bool fr_call_run_steps_before(fr_call *call, uint32_t steps);
fr_result fr_call_run_steps_after(fr_call *call, fr_result result);

/* Adds rules to a call that has begun, for steps that must follow its checks or depend on them.
 * False after reporting a refusal, and then the call is over. */
FR_INLINE bool fr_call_require(fr_call *call, uint32_t steps) {
    call->rules |= steps;
    if ((steps & (FR_STEPS_BEFORE | FR_STEPS_AFTER)) != 0 &&
        call->scope == &call->registry->env.outside) {
        fr_env_hold(&call->registry->env, FR_HOLD_CALL, true);
    }
    return (steps & FR_STEPS_BEFORE) == 0 || fr_call_run_steps_before(call, steps);
}

/* False after reporting why the call may not be made. */
FR_INLINE bool fr_call_begin(fr_call *call, const fr_registry *registry, uint32_t rules,
                             const char *name) {
    call->registry = (fr_registry *)registry;
    call->name = name;
    call->rules = 0;
    call->failure = FR_OK;
    if ((rules & FR_ANY_CALL) != 0) {
        const bool usable = fr_call_check_registry(registry, name);
        call->scope = usable ? fr_scope_of(&registry->env) : NULL;
        return usable && fr_call_require(call, rules);
    }
    call->scope = fr_call_scope(registry, rules & FR_CALL_PLACES);
    if (FR_UNLIKELY(call->scope == NULL)) {
        call->scope = fr_call_check_caller(call->registry, rules & FR_CALL_PLACES, name);
    }
    return call->scope != NULL && fr_call_require(call, rules);
}

FR_INLINE bool fr_call_begin_query(fr_call *call, const fr_query *query, uint32_t rules,
                                   const char *name) {
    if (FR_UNLIKELY(query == NULL)) {
        fr_report(NULL, name, fr_null_argument("query"));
        return false;
    }
    return fr_call_begin(call, query->env->registry, rules, name);
}

/* Follows each callback of an iteration. */
static inline void fr_call_after_callback(fr_call *call) {
    const fr_result result = fr_after_callback(call->scope);
    call->failure = result != FR_OK ? result : call->failure;
}

/* Reports what the work raised, and gives the call's result. A call that has no steps after its
 * work, and cannot have failed, may leave this out. */
FR_INLINE fr_result fr_call_end(fr_call *call, fr_result raised) {
    if (raised != FR_ERROR_NOT_FOUND || (call->rules & FR_QUIET_IF_ABSENT) == 0) {
        fr_report(&call->registry->env, call->name, raised);
    }
    const fr_result result = raised != FR_OK ? raised : call->failure;
    return (call->rules & FR_STEPS_AFTER) != 0 ? fr_call_run_steps_after(call, result) : result;
}

/* For a call that only answers a question, and so has nothing to end. */
FR_INLINE bool fr_may_ask(const fr_registry *registry, uint32_t rules, const char *name) {
    fr_call call;
    return fr_call_begin(&call, registry, rules, name);
}

/* Tells the debugging calls that the caller uses the type. `component` may be NULL. */
static inline void fr_call_note_user(const fr_call *call, const fr_component *component,
                                     uint32_t use) {
    if (component != NULL) {
        fr_type_users_note(&call->registry->world.type_users, &call->registry->env.memory,
                           call->scope, component->index, use);
    }
}

/* For a call that has a scope. */
FR_INLINE bool fr_call_is_checked(const fr_call *call) {
    return FR_UNLIKELY((call->scope->where & FR_CHECKED) != 0);
}

/* Precedes structural changes that the call makes at once. Rows may move, but not those that
 * its arguments point into. */
FR_INLINE void fr_call_before_changes(const fr_call *call, fr_arguments arguments) {
    if (fr_call_is_checked(call)) {
        fr_checker_before_changes(call->registry->checker, call->scope, arguments);
    }
}

/* Tells a checked registry of a structural change that is no request. */
void fr_call_note_change(const fr_call *call);

/* Around the work of a load. The first is as fr_call_before_changes, and the second ends the call.
 */
static inline void fr_call_begin_load(const fr_call *call, fr_arguments arguments) {
    fr_call_before_changes(call, arguments);
    if (fr_call_is_checked(call)) {
        fr_checker_before_load(call->registry->checker);
    }
}

fr_result fr_call_end_load(fr_call *call, fr_result raised);

/* Tells a checked registry that the caller learns who has the type, or has it written. */
FR_INLINE void fr_call_use_type(const fr_call *call, fr_type type, bool writes) {
    if (fr_call_is_checked(call)) {
        fr_checker_use_type(call->registry->checker, call->scope, type, writes);
    }
}

/* Refuses, under strict_determinism, what depends on timing in an async callback. */
fr_result fr_check_timing(const fr_scope *scope, const char *remedy);
/* Whether that would refuse. */
static inline bool fr_timing_is_forbidden(const fr_scope *scope) {
    return fr_scope_is_async(scope) && scope->env->strict_determinism;
}

/* Refuses, in a monitor, a change to a type that is not local. */
fr_result fr_check_local(const fr_call *call, fr_type type);

/* Raises unless the context can be kept. */
static inline fr_result fr_check_context(fr_context context) {
    return context.data == NULL && context.copy_size > 0
               ? fr_raise(FR_ERROR_ARGUMENT, "the context has a size but no data; use FR_COPY")
               : FR_OK;
}

#endif
