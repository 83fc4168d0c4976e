/* Entering and leaving scopes. A thread has one slot for each registry whose callbacks it is in,
 * and the slot holds its innermost scope there. Entering saves the old scope in a variable of the
 * caller's, and leaving puts that back.
 *
 * Slots lie in the registry or in thread-local storage, never on a stack. So when an exception or a
 * longjmp skips the leaving, the thread merely seems to be in the callback still. Fibers may also
 * enter and leave different registries in any order.
 *
 * If a scope further out is left first, the inner callback was either unwound or is suspended, and
 * nothing tells which. The registry is then *interrupted*, and changes no more until the game says
 * that the callback is gone. It is *damaged*, for good, if the callback left something half done.
 */
#ifndef FR_BASE_SCOPE_SCOPES_H
#define FR_BASE_SCOPE_SCOPES_H

#include "base/scope/env.h"

/* The calling thread's slots, latest first. Its address also tells threads apart. */
extern _Thread_local fr_scope_slot *fr_thread_slots;

/* How many takes, restores, loads and the like the calling thread is in. The values that hooks
 * handle there come and go outside the game's own course of events. */
extern _Thread_local uint32_t fr_thread_transfers;

/* Whether the caller is a hook that one of those runs. `scope` is NULL outside all callbacks. */
static inline bool fr_is_transfer_hook(const fr_scope *scope) {
    return fr_thread_transfers > 0 && (scope == NULL || (scope->where & FR_IN_COMPONENT_HOOK) != 0);
}

/* Makes the caller the driver. Destroy them even if this fails. */
bool fr_scopes_init(fr_env *env);
void fr_scopes_destroy(fr_env *env);

/* NULL outside all callbacks of this registry. */
static inline fr_scope *fr_scope_of(const fr_env *env) {
    fr_scope_slot *slot = fr_thread_slots;
    while (slot != NULL && slot->scope.env != env) {
        slot = slot->next;
    }
    return slot != NULL ? &slot->scope : NULL;
}

static inline bool fr_is_driver(const fr_env *env) {
    return atomic_load_explicit(&env->driver, memory_order_relaxed) == &fr_thread_slots;
}

/* The scope in which a caller that is not in an [any] call acts. It becomes the driver if need be.
 * NULL if another thread is driving. */
fr_scope *fr_scope_acquire(fr_env *env);

/* These three give the new scope, and fill in `outer` for fr_scope_leave. */

/* For the driver, or a thread that is in a scope of this registry. */
fr_scope *fr_scope_enter(fr_env *env, fr_scope *outer, uint32_t where);
/* For any thread. */
fr_scope *fr_scope_enter_anywhere(fr_env *env, fr_scope *outer, uint32_t where);
/* For async callbacks. Inherits nothing, so that the rules are the same on every thread. */
fr_scope *fr_scope_enter_async(fr_env *env, fr_scope *outer, uint32_t thread);

void fr_scope_leave(fr_scope *scope, const fr_scope *outer);

/* The callback of the scope at `depth` has returned, and those inside it have not. */
FR_COLD void fr_scope_note_skipped(fr_scope *scope, uint32_t depth);
/* Ends all the calling thread's scopes in this registry. For the driver it also ends the
 * interruption, unless the registry is damaged. */
void fr_scopes_abandon(fr_env *env);

/* ---- Loops of fr_query_begin ---- */

/* False if there is no memory. Opening needs it, and gives an id that is not 0. */
bool fr_loop_reserve(const fr_scope *scope);
uint64_t fr_loop_open(fr_scope *scope, const char *query_name, const fr_entity *list,
                      size_t list_count);
/* NULL unless that loop is open, and this scope may go on with it. */
fr_loop *fr_loop_find(const fr_scope *scope, uint64_t id);
void fr_loop_close(fr_scope *scope, const fr_loop *loop);
/* Closes those that the scope itself opened, of which there are some, and raises that. */
fr_result fr_loops_abandon(fr_scope *scope);

#endif
