#include "base/scope/scopes.h"

/* For registries that a thread enters through [any] calls, each inside the last. Any more take the
 * place of the innermost for a while. */
#define GUEST_SLOTS 4U
/* So that a loop seldom needs memory. */
#define FIRST_LOOPS 4U

_Thread_local fr_scope_slot *fr_thread_slots;
_Thread_local uint32_t fr_thread_transfers;

bool fr_scopes_init(fr_env *env) {
    env->outside.env = env;
    env->async_where = FR_IN_CALLBACK | FR_IN_ASYNC | env->outside.where;
    atomic_store(&env->driver, &fr_thread_slots);
    env->threads =
        fr_allocate_zeroed(&env->memory, env->thread_count * sizeof *env->threads, FR_CACHE_LINE);
    return env->threads != NULL && FR_RESERVE(&env->memory, &env->threads[0].loops, FIRST_LOOPS);
}

void fr_scopes_destroy(fr_env *env) {
    for (uint32_t i = 0; env->threads != NULL && i < env->thread_count; i++) {
        FR_RELEASE_ARRAY(&env->memory, &env->threads[i].loops);
    }
    fr_release(&env->memory, env->threads, env->thread_count * sizeof *env->threads);
}

/* A thread that is only in an [any] call may have the driver's key: it drove last, or it was given
 * the memory of an ended thread that did. Another thread may be taking over meanwhile. */
static void end_permit(const fr_scope *scope) {
    if (FR_LIKELY(scope->drives || scope->thread != 0)) {
        fr_permit_end(fr_permit_at(scope->env, scope->thread));
    } else {
        fr_permit_withdraw(&scope->env->permits.driver);
    }
}

/* Says again who drives, in case another thread took over just before. */
static void start_driving(fr_scope *scope) {
    scope->drives = true;
    fr_env_hold(scope->env, FR_HOLD_CALLBACK, true);
    if (FR_UNLIKELY(!fr_is_driver(scope->env))) {
        atomic_store_explicit(&scope->env->driver, &fr_thread_slots, memory_order_relaxed);
        fr_permit_end(&scope->env->permits.driver);
    }
}

static bool take_over(fr_env *env) {
    fr_scope_slot **previous = atomic_load(&env->driver);
    if (atomic_load(&env->holds) != 0) {
        return false;
    }
    atomic_store(&env->driver, &fr_thread_slots);
    if (atomic_load(&env->holds) != 0) {
        atomic_store(&env->driver, previous);
        return false;
    }
    fr_permit_end(&env->permits.driver);
    return true;
}

fr_scope *fr_scope_acquire(fr_env *env) {
    const bool drove_last = atomic_load(&env->driver) == &fr_thread_slots;
    fr_scope *scope = fr_scope_of(env);
    if (scope == NULL) {
        return drove_last || take_over(env) ? &env->outside : NULL;
    }
    /* An [any] call that the driver made: its callback may do what the driver may. */
    if ((scope->where & FR_IN_ANY_THREAD) != 0 && drove_last) {
        scope->where &= ~(uint32_t)FR_IN_ANY_THREAD;
        scope->where |= fr_scope_inherited(&env->outside);
        start_driving(scope);
    }
    return scope;
}

/* An `outer` without a registry says that the thread had no slot. */
static fr_scope *link_slot(fr_scope_slot *slot, const fr_scope *start, fr_scope *outer) {
    outer->env = NULL;
    slot->scope = *start;
    slot->next = fr_thread_slots;
    fr_thread_slots = slot;
    return &slot->scope;
}

static void unlink_slot(fr_scope_slot *slot) {
    fr_scope_slot **link = &fr_thread_slots;
    while (*link != NULL && *link != slot) {
        link = &(*link)->next;
    }
    if (*link != NULL) {
        *link = slot->next;
    }
    slot->scope.depth = 0;
    slot->scope.order.step = 0; /* ends its lookups */
}

static fr_scope *nest(fr_scope *scope, uint32_t where) {
    end_permit(scope);
    scope->where =
        fr_scope_inherited(scope) | (where & ~(uint32_t)FR_MAY_BE_SKIPPED) | FR_IN_CALLBACK;
    scope->open_zones = 0;
    scope->depth++;
    scope->fragile_depth = (where & FR_MAY_BE_SKIPPED) != 0 ? scope->fragile_depth : scope->depth;
    return scope;
}

/* The calling thread's scope, saved in `outer`; it takes that pool thread's slot if it has none. */
static fr_scope *save_scope(fr_env *env, fr_scope *outer, uint32_t thread) {
    fr_scope *scope = fr_scope_of(env);
    if (scope != NULL) {
        *outer = *scope;
        return scope;
    }
    fr_scope_slot *slot = &env->threads[thread].slot;
    scope = link_slot(slot, thread == 0 ? &env->outside : &(fr_scope){.env = env}, outer);
    if (thread == 0) {
        start_driving(scope);
    }
    return scope;
}

fr_scope *fr_scope_enter(fr_env *env, fr_scope *outer, uint32_t where) {
    return nest(save_scope(env, outer, 0), where);
}

fr_scope *fr_scope_enter_async(fr_env *env, fr_scope *outer, uint32_t thread) {
    fr_scope *scope = save_scope(env, outer, thread);
    const uint32_t depth = scope->depth + 1;
    fr_permit_end(fr_permit_at(env, thread));
    *scope = (fr_scope){env,
                        env->async_where,
                        .thread = thread,
                        .depth = depth,
                        .fragile_depth = depth,
                        .async_depth = depth,
                        .drives = scope->drives};
    return scope;
}

fr_scope *fr_scope_enter_anywhere(fr_env *env, fr_scope *outer, uint32_t where) {
    static _Thread_local fr_scope_slot guests[GUEST_SLOTS];
    fr_scope *scope = fr_scope_of(env);
    if (scope != NULL) {
        *outer = *scope;
        return nest(scope, where);
    }
    const fr_scope unknown = {env, .where = FR_IN_ANY_THREAD};
    fr_scope_slot *slot = guests;
    while (slot->scope.depth > 0 && slot < guests + GUEST_SLOTS - 1) {
        slot++;
    }
    if (slot->scope.depth == 0) {
        return nest(link_slot(slot, &unknown, outer), where);
    }
    *outer = slot->scope;
    slot->scope = unknown;
    return nest(&slot->scope, where);
}

static bool has_own_loop(const fr_scope *scope, uint32_t depth) {
    const fr_thread_state *thread = &scope->env->threads[scope->thread];
    for (size_t i = thread->loops.count; i > 0 && thread->loops.items[i - 1].depth >= depth; i--) {
        if (thread->loops.items[i - 1].depth == depth) {
            return true;
        }
    }
    return false;
}

static void update_loop_flag(fr_scope *scope) {
    if (!has_own_loop(scope, scope->depth)) {
        scope->where &= ~(uint32_t)FR_IN_OWN_LOOP;
    }
    if (scope == &scope->env->outside) {
        fr_env_hold(scope->env, FR_HOLD_LOOP, (scope->where & FR_IN_OWN_LOOP) != 0);
    }
}

/* What happens within an async callback, or on another thread, moves no row and needs no care. */
void fr_scope_note_skipped(fr_scope *scope, uint32_t depth) {
    fr_env *env = scope->env;
    end_permit(scope);
    if (!scope->drives || (scope->async_depth != 0 && scope->async_depth <= depth)) {
        if (env->owner != NULL) {
            env->owner->end_sends(env->registry, depth);
        }
        return;
    }
    scope->where |= FR_INTERRUPTED;
    env->outside.where |= FR_INTERRUPTED;
    if (scope->fragile_depth > depth) {
        env->damaged = true;
        fr_thread_transfers = 0;
    }
    if (scope->async_depth > depth) {
        env->owner->stop_passes(env->registry);
    }
}

void fr_scopes_abandon(fr_env *env) {
    fr_scope *scope = fr_scope_of(env);
    const bool drives = scope != NULL ? scope->drives || fr_is_driver(env) : fr_is_driver(env);
    if (scope != NULL) {
        fr_scope_note_skipped(scope, 0);
        unlink_slot((fr_scope_slot *)scope);
    }
    env->owner->end_sends(env->registry, 0);
    if (drives) {
        fr_permit_end(&env->permits.driver);
        env->threads[0].loops.count = 0;
        env->outside.where &= ~(uint32_t)(FR_IN_OWN_LOOP | (env->damaged ? 0 : FR_INTERRUPTED));
        atomic_store(&env->holds, 0);
    }
}

void fr_scope_leave(fr_scope *scope, const fr_scope *outer) {
    const uint32_t depth = (outer->env == scope->env ? outer->depth : 0) + 1;
    if (FR_UNLIKELY(scope->depth != depth)) {
        fr_scope_note_skipped(scope, depth);
    }
    end_permit(scope);
    const uint32_t interrupted = outer->env == scope->env ? scope->where & FR_INTERRUPTED : 0;
    if (scope->drives && (outer->env != scope->env || !outer->drives)) {
        fr_env_hold(scope->env, FR_HOLD_CALLBACK, false);
    }
    if (outer->env == NULL) {
        unlink_slot((fr_scope_slot *)scope);
        return;
    }
    *scope = *outer;
    scope->where |= interrupted;
    /* The inner scope may have closed a loop of this one's. */
    if ((scope->where & FR_IN_OWN_LOOP) != 0) {
        update_loop_flag(scope);
    }
}

/* ---- Loops ---- */

bool fr_loop_reserve(const fr_scope *scope) {
    fr_thread_state *thread = &scope->env->threads[scope->thread];
    return FR_RESERVE(&scope->env->memory, &thread->loops, thread->loops.count + 1);
}

uint64_t fr_loop_open(fr_scope *scope, const char *query_name, const fr_entity *list,
                      size_t list_count) {
    const fr_env *env = scope->env;
    fr_thread_state *thread = &env->threads[scope->thread];
    const uint64_t id = ++thread->loops_opened * env->thread_count + scope->thread;
    thread->loops.items[thread->loops.count++] = (fr_loop){
        id, query_name, scope->depth, fr_scope_is_async(scope), list, .list_count = list_count};
    scope->where |= FR_IN_OWN_LOOP;
    if (scope == &env->outside) {
        fr_env_hold(scope->env, FR_HOLD_LOOP, true);
    }
    return id;
}

/* An async callback has no business with the loops of the driver, which may be around it. */
fr_loop *fr_loop_find(const fr_scope *scope, uint64_t id) {
    const fr_thread_state *thread = &scope->env->threads[scope->thread];
    for (size_t i = thread->loops.count; i > 0; i--) {
        fr_loop *loop = &thread->loops.items[i - 1];
        if (loop->id == id) {
            return loop->async == fr_scope_is_async(scope) ? loop : NULL;
        }
    }
    return NULL;
}

void fr_loop_close(fr_scope *scope, const fr_loop *loop) {
    fr_thread_state *thread = &scope->env->threads[scope->thread];
    fr_scope *opener = loop->depth == 0 ? &scope->env->outside : scope;
    FR_ERASE(&thread->loops, (size_t)(loop - thread->loops.items));
    update_loop_flag(opener);
}

fr_result fr_loops_abandon(fr_scope *scope) {
    fr_thread_state *thread = &scope->env->threads[scope->thread];
    const char *name = thread->loops.items[thread->loops.count - 1].query_name;
    while (thread->loops.count > 0 &&
           thread->loops.items[thread->loops.count - 1].depth >= scope->depth) {
        thread->loops.count--;
    }
    update_loop_flag(scope);
    return fr_raise(FR_ERROR_STATE,
                    "a loop over query \"%s\" was left open, and is now closed; call fr_query_end "
                    "when you leave one early",
                    name);
}
