/* The exceptions that the C++ layer caught at the edge of a callback, until the call that waited
 * takes them to throw again. That call reads `count` before it begins, and so knows its own. */
#ifndef FR_REGISTRY_THROWN_H
#define FR_REGISTRY_THROWN_H

#include "base/chain.h"
#include "base/scope/report.h"

/* The exceptions are under the env's `failure_lock`. */
typedef struct fr_thrown {
    atomic_size_t count;            /* so far */
    _Atomic(fr_exception_ *) calls; /* for a call on the thread that threw; latest first */
    /* The first in program order from the async callbacks of queued passes, and of all others. */
    fr_exception_ *passes;
    fr_exception_ *tasks;
    /* From its first exception on, it is in a list that the process shares. */
    fr_chain_link link;
    fr_env *env;
} fr_thrown;

/* `slot` is `passes` or `tasks`, or NULL for one that goes to `calls`. */
void fr_thrown_keep(fr_thrown *thrown, const fr_scope *scope, fr_exception_ **slot,
                    fr_exception_ *exception);
/* The first of those that the caller's call waited for; it frees the others. NULL if there are
 * none. `since` is what `count` was before the call. */
fr_exception_ *fr_thrown_take(fr_thrown *thrown, fr_env *env, size_t since, bool with_passes);
/* Whether one of those since `since` waits for the driver: the game has not caught it. */
bool fr_thrown_is_pending(fr_thrown *thrown, size_t since);
/* For a thread outside all callbacks: reports and frees those of its own that no call took. */
FR_COLD void fr_thrown_report_lost(fr_thrown *thrown, fr_env *env);
/* Makes the first of those since `since`, passes' too, come out of the present call on `to`. */
void fr_thrown_hand_over(fr_thrown *from, size_t since, fr_thrown *to, const fr_scope *scope);
/* Frees that module's, in every registry. Any thread may. */
void fr_thrown_end_module(const void *module);
void fr_thrown_destroy(fr_thrown *thrown, fr_env *env);

#endif
