/* Runs a piece of a test once in any of the places from which the library can be called. */
#ifndef TESTS_PLACE_H
#define TESTS_PLACE_H

#include "probe.h"

typedef enum place {
    /* On the driver, outside frames. */
    PLACE_OUTSIDE,
    PLACE_SYSTEM_INIT,
    PLACE_SYSTEM_DESTROY,
    PLACE_SENT_LISTENER,
    /* In a frame. */
    PLACE_HOOK,
    /* In a sync point. */
    PLACE_POSTED_LISTENER,
    /* In an iteration. */
    PLACE_ITERATION,
    PLACE_LOOP,
    PLACE_ARCHETYPE_ITERATION,
    PLACE_SPAWN_INIT,
    PLACE_OBSERVER,
    /* In an async callback whose query declares none of the test's types. */
    PLACE_PASS,
    PLACE_PASS_LISTENER,
    PLACE_FOLD,
    PLACE_PARALLEL_FOR,
    PLACE_PROPAGATION,
    /* Where only [any] functions are allowed. */
    PLACE_COPY_HOOK,
    PLACE_DESTROY_HOOK,
    PLACE_OTHER_THREAD_LISTENER,
    PLACE_COUNT
} place;

const char *place_name(place where);
/* Runs the function on a new thread, and waits for it. */
void run_on_a_thread(void *(*function)(void *context), void *context);

/* Returns the result of the call that led there: the update, the iteration, the sync point. It
 * may create entities of its own types for the while, and leaves nothing recorded. */
fr_result run_in(fr_registry *registry, place where, action_fn action, void *context);

#endif
