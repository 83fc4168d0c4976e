/* What every manager of one registry is handed. */
#ifndef FR_BASE_SCOPE_ENV_H
#define FR_BASE_SCOPE_ENV_H

#include "base/arena.h"
#include "base/error.h"
#include "base/repeats.h"
#include "base/scope/loop.h"
#include "base/scope/permits.h"
#include "base/scope/scope.h"

/* What belongs to one of the pool's threads. Thread 0 is whichever is the driver. */
typedef struct fr_thread_state {
    _Alignas(FR_CACHE_LINE) fr_scope_slot slot;
    FR_ARRAY_OF(fr_loop) loops; /* innermost last */
    uint64_t loops_opened;
    size_t index_hint; /* where its last search of any index ended */
    fr_permit permit;  /* a worker's */
} fr_thread_state;

/* What the driver is in, which keeps other threads from becoming the driver. */
enum {
    FR_HOLD_CALLBACK = 1 << 0,
    FR_HOLD_CALL = 1 << 1,
    FR_HOLD_LOOP = 1 << 2
};

/* What the scopes need of the registry. Any of its threads may call these. */
typedef struct fr_env_owner {
    /* NULL unless that serial is a system's. */
    const char *(*system_name)(uint64_t serial);
    /* The calling thread's scopes that are deeper than `depth` will never be left. */
    void (*end_sends)(fr_registry *registry, uint32_t depth);
    /* The driver will never finish its part of the pool's work. */
    void (*stop_passes)(fr_registry *registry);
    /* In a scope that is FR_CHECKED. All of the callback's variables lay below `stack`. */
    void (*after_callback)(const fr_scope *scope, uintptr_t stack);
} fr_env_owner;

typedef void (*fr_copy_mark)(fr_env *env, const char *call);

typedef enum fr_view_kind {
    FR_VIEW_OF_ITERATION,
    FR_VIEW_OF_PASS,
    FR_VIEW_KINDS
} fr_view_kind;

struct fr_env {
    /* The fr_reject_copy of the copy of the library that made the registry. It comes first, so
     * that any version of the library can tell that it is not that copy. */
    fr_copy_mark reject_copy;
    /* The same for an iteration's view and for a pass's, so that one test lets it take a short way.
     * Both are NULL in a checked registry. The first is also NULL while async callbacks may run,
     * as one of them could be handed the view. */
    _Atomic(fr_copy_mark) view_marks[FR_VIEW_KINDS];
    fr_registry *registry;            /* only ever passed to callbacks */
    _Atomic(fr_scope_slot **) driver; /* the fr_thread_slots of the thread that drove last */
    atomic_uint holds;                /* only that thread writes it */
    bool damaged;                     /* a callback did not return, and left something half done */
    bool in_tool;                     /* the driver is in a tool's callback; only it may look */
    bool strict_determinism;
    atomic_bool lacked_memory; /* a call has reported that, since the verifier cleared this */
    uint32_t thread_count;
    uint32_t async_where; /* where an async callback starts */
    fr_scope outside;     /* the driver's scope outside all callbacks */
    fr_thread_state *threads;
    _Atomic uint64_t step; /* the driver writes it; other threads read it to order their posts */
    _Atomic uint64_t lookups_ended; /* a lookup of the driver's holds while this stays the same */
    uintptr_t last_query;           /* that the driver asked for or ran; it may be gone */
    void (*on_error)(void *context, fr_result result, const char *message);
    void *error_context;
    const fr_env_owner *owner;
    /* Set while the verifier plays a tick. `event` is 0 for an observer. */
    void (*on_sync_callback)(fr_registry *registry, uint64_t owner, fr_type event);
    fr_tracer tracer;
    _Alignas(FR_CACHE_LINE) fr_memory memory;
    fr_arena_pool blocks;
    fr_mutex failure_lock;
    fr_repeats repeats; /* of what the default on_error printed */
    fr_permits permits;
};

static inline fr_permit *fr_permit_at(fr_env *env, uint32_t thread) {
    return thread == 0 ? &env->permits.driver : &env->threads[thread].permit;
}

static inline void fr_env_hold(fr_env *env, unsigned hold, bool held) {
    const unsigned holds = atomic_load_explicit(&env->holds, memory_order_relaxed);
    atomic_store_explicit(&env->holds, held ? holds | hold : holds & ~hold, memory_order_release);
}

/* For the driver: before async callbacks may run, and after the last has returned. */
static inline void fr_env_set_async(fr_env *env, bool running) {
    const fr_copy_mark mark =
        atomic_load_explicit(&env->view_marks[FR_VIEW_OF_PASS], memory_order_relaxed);
    atomic_store_explicit(&env->view_marks[FR_VIEW_OF_ITERATION], running ? NULL : mark,
                          memory_order_relaxed);
}

/* For the driver. */
static inline bool fr_is_interrupted(const fr_env *env) {
    return (env->outside.where & FR_INTERRUPTED) != 0;
}

/* Precedes a call of an observer or a listener. Only the driver is ever in a sync point. */
static inline void fr_announce_callback(const fr_scope *scope, uint64_t owner, fr_type event) {
    if ((scope->where & FR_IN_SYNC) != 0 && FR_UNLIKELY(scope->env->on_sync_callback != NULL)) {
        scope->env->on_sync_callback(scope->env->registry, owner, event);
    }
}

static inline fr_order fr_driver_order(const fr_env *env) {
    return (fr_order){atomic_load_explicit(&env->step, memory_order_relaxed), 0};
}

/* For the driver, before a pass could be handed one of its lookups, and when a table that they
 * point to has moved. */
static inline void fr_end_lookups(fr_env *env) {
    atomic_store_explicit(&env->lookups_ended,
                          atomic_load_explicit(&env->lookups_ended, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

/* Gives a step that comes after all that the driver has done, and before all that it will do. */
static inline uint64_t fr_take_step(fr_env *env) {
    const uint64_t step = fr_driver_order(env).step + 1;
    atomic_store_explicit(&env->step, step + 1, memory_order_relaxed);
    fr_end_lookups(env);
    return step;
}

/* Where something that this scope records belongs. */
static inline fr_order fr_scope_order(const fr_scope *scope) {
    return fr_scope_is_async(scope) ? scope->order : fr_driver_order(scope->env);
}

#endif
