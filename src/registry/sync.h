/* Sync points, and what else waits for the driver to come to rest. */
#ifndef FR_REGISTRY_SYNC_H
#define FR_REGISTRY_SYNC_H

#include "registry/registry.h"

/* A sync point. Its first failure is left in the world's. */
void fr_sync(fr_registry *registry);

static inline void fr_sync_if_due(fr_registry *registry) {
    if (fr_sync_is_due(&registry->world)) {
        fr_sync(registry);
    }
}

/* Not while anything is queued or recorded, which may hold one. */
static inline void fr_free_ended_closures(fr_registry *registry) {
    if (FR_UNLIKELY(atomic_load_explicit(&registry->closures.ended, memory_order_relaxed) !=
                    NULL) &&
        registry->world.backlog == 0) {
        fr_closures_free_ended(&registry->closures, &registry->events);
    }
}

/* Takes a failure to return it; a running frame will return it too. No pass may be running. */
fr_result fr_take_failure(fr_registry *registry, const fr_scope *scope, fr_failure *failure);

/* Destroys the systems and services that were unregistered, if the driver is outside everything:
 * only then can none of them still be running. Keeps the thread's latest error. */
void fr_destroy_retired(fr_registry *registry, const fr_scope *scope);

/* Keeps the thread's latest error through callbacks that may fail in their own ways. Bring it back
 * with fr_failure_take. */
void fr_save_error(fr_registry *registry, fr_failure *saved);

#endif
