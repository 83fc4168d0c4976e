/* The C++ layer's lambdas that the registry has to free: those of subscriptions and of work that is
 * still to run. One that ends while it may be running waits for the end of a sync point. */
#ifndef FR_REGISTRY_CLOSURES_H
#define FR_REGISTRY_CLOSURES_H

#include "runtime/event/event_manager.h"

/* All lists are under the env's `failure_lock`, and so is each system's and service's own. */
typedef struct fr_closures {
    fr_closure_ *living; /* that have no owner */
    _Atomic(fr_closure_ *) ended;
} fr_closures;

/* Whether a thread that is there may be inside a subscription's closure. */
static inline bool fr_may_be_in_closure(uint32_t where) {
    return (where &
            (FR_ITERATING | FR_IN_SYNC | FR_IN_ASYNC | FR_IN_DELIVERY | FR_IN_COMPONENT_HOOK)) != 0;
}

void fr_closures_add(fr_closure_ **living, fr_env *env, fr_closure_ *closure);
/* Takes it off the living, and frees it if `now`. */
void fr_closures_end(fr_closures *closures, fr_env *env, fr_closure_ *closure, bool now);
/* For the list of an owner whose subscriptions have ended. What the game holds lives on. */
void fr_closures_end_owned(fr_closures *closures, fr_env *env, fr_closure_ **owned);
/* For the driver, when no pass and no recorded change is left. */
FR_COLD void fr_closures_free_ended(fr_closures *closures, const fr_event_manager *events);
/* Frees all but those that the game still holds, which lose their registry. */
void fr_closures_destroy(fr_closures *closures, fr_env *env);

#endif
