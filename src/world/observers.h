/* The observers of each type, in order of registration. */
#ifndef FR_WORLD_OBSERVERS_H
#define FR_WORLD_OBSERVERS_H

#include "base/owners.h"
#include "base/scope/report.h"
#include "world/storage/component_manager.h"

typedef struct fr_observer_list {
    FR_ARRAY_OF(struct fr_observer_entry *) entries; /* NULL is a gap */
    size_t gaps;
    size_t callbacks[FR_CHANGE_KINDS]; /* how many of them have one for each kind */
} fr_observer_list;

typedef struct fr_observers {
    fr_component_manager *components;
    fr_failure *failure; /* where their failures go */
    FR_ARRAY_OF(fr_observer_list) by_component;
    fr_map by_id;
    fr_owners owners;
    uint64_t serials;
    uint32_t calling;
    fr_chain ended; /* while calling, so that they are still listed */
} fr_observers;

fr_result fr_observers_add(fr_observers *observers, const fr_observer_desc *desc, uint64_t owner,
                           fr_observer *observer);
/* Returns whether it was there. */
bool fr_observers_remove(fr_observers *observers, fr_observer observer);
void fr_observers_remove_owned(fr_observers *observers, uint64_t owner);
void fr_observers_trim(fr_observers *observers);
void fr_observers_destroy(fr_observers *observers);

static inline bool fr_is_observed(const fr_component *component, fr_change_kind kind) {
    return (component->watchers[kind] & FR_WATCHER_OBSERVERS) != 0;
}

/* Only if the type is observed. */
void fr_observers_call(fr_observers *observers, fr_change_kind kind, const fr_component *component,
                       const fr_change *change);

#endif
