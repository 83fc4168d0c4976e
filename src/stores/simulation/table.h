/* The state of a registry's simulation, by key. An entry is made when a simulation system first
 * reads something, or by a restore. One that no system has claimed yet *waits*, and stays right
 * meanwhile: its types are tracked, and its log goes on filling. */
#ifndef FR_STORES_SIMULATION_TABLE_H
#define FR_STORES_SIMULATION_TABLE_H

#include "runtime/system/system_manager.h"
#include "stores/hierarchy/links.h"
#include "stores/simulation/records.h"

typedef struct fr_state_entry {
    fr_key key;
    /* Whether a system or pipeline is enabled, or a log is open; or else the tick at which its
     * reader last looked, 0 for never. A claimed query keeps that tick itself. */
    uint64_t value;
    uint64_t reader; /* who claimed the query; otherwise 0 */
    fr_query *query;
    fr_owed *owed; /* a query's, until it is claimed; or NULL */
    bool unbuilt;  /* whether a system's `init` had yet to run */
    bool has_rate; /* a pipeline's, other than the one it was registered with */
    float rate;
    bool has_time; /* whether a pipeline's accumulator is known */
    double accumulator;

    /* A log. It always has room for every holder of its type, so that a destroy needs no memory. */
    fr_component *component;     /* NULL while it is closed, or the registry lacks the type */
    struct fr_state_entry *next; /* that type's next log, or the next spare */
    fr_entity_array removed;
    size_t read;
    size_t holders;
    size_t most_holders; /* that a change under way has planned for */
    uint64_t lent_until; /* the game may be holding its array at any moment before this one */
    bool opened_in_init;

    /* During a restore. */
    const fr_state_record *incoming;
    bool provisional; /* it goes again if the restore fails */

    char key_bytes[];
} fr_state_entry;

typedef struct fr_simulation {
    fr_store store;
    fr_system_manager *systems;
    fr_hierarchy *hierarchy;
    FR_ARRAY_OF(fr_state_entry *) entries; /* in order of key */
    FR_ARRAY_OF(fr_state_entry *) logs;    /* by component: the first */
    fr_state_entry *spares;                /* by `next`: those that only restores need */
    /* Since a restore, or an unregistering: only then may an entry name a type that is not held. */
    bool follows_names;
    uint64_t look_in_init;  /* of any resource, for a system that `resumes` */
    fr_state_records taken; /* between the two steps of a take */
} fr_simulation;

static inline fr_memory *fr_simulation_memory(const fr_simulation *simulation) {
    return &simulation->store.world->env->memory;
}

static inline bool fr_simulation_is_empty(const fr_simulation *simulation) {
    return simulation->systems->simulations == 0 && simulation->entries.count == 0;
}

/* Where the key is, or would go. */
size_t fr_entries_place(const fr_simulation *simulation, fr_key key);
/* NULL if there is none. */
fr_state_entry *fr_entry_find(const fr_simulation *simulation, fr_key key);
/* Finds it, or adds it with a value of 0. NULL if there is no memory. */
fr_state_entry *fr_entry_get(fr_simulation *simulation, fr_key key);
/* For one that is out of the table, and is no open log. */
void fr_entry_delete(fr_simulation *simulation, fr_state_entry *entry);
/* The same, but keeps its memory for the next restore. */
void fr_entry_make_spare(fr_simulation *simulation, fr_state_entry *entry);
void fr_entries_release_spares(fr_simulation *simulation);

/* The tick at which its reader last looked. */
uint64_t *fr_entry_position(fr_state_entry *entry);
/* What the reader of a query is owed. */
fr_owed **fr_entry_owed(fr_state_entry *entry);

/* These give a system or a pipeline what its entry holds. */
void fr_entry_set_system(const fr_state_entry *entry, fr_service *system);
void fr_entry_set_pipeline(const fr_simulation *simulation, const fr_state_entry *entry,
                           fr_pipeline *pipeline);

/* The key of a simulation pipeline, which is the one at `index`. */
fr_key fr_key_of_pipeline(fr_key_room *room, const fr_system_manager *systems, size_t index);

#endif
