/* Monitors. Each has a bit for every entity that has entered it and not left, so its calls pair up
 * whatever happens. A change asks them to catch up with one entity: before it takes a type away,
 * and once it is complete. stores/monitor_store.h makes their room, and tells them of restores.
 *
 * All of it is for the driver. No monitor starts or ends while one is being called. */
#ifndef FR_WORLD_MONITORS_H
#define FR_WORLD_MONITORS_H

#include "base/scope/report.h"
#include "world/query/query.h"
#include "world/store.h"

typedef struct fr_monitor_entry {
    uint64_t type_bits;            /* fr_type_bit of each type that decides what matches */
    uint64_t required_bits;        /* as its query's */
    FR_ARRAY_OF(uint64_t) entered; /* a bit for each entity index */
    fr_query *query;
    fr_criteria criteria;
    fr_component *components[FR_MAX_TERMS]; /* of the criteria' terms */
    fr_monitor_fn on_enter;
    fr_monitor_fn on_leave;
    void *context;
    uint64_t id;
    uint64_t owner;
} fr_monitor_entry;

typedef struct fr_monitors {
    fr_store store;
    fr_component_manager *components;
    fr_failure *failure;                 /* where their failures go */
    FR_ARRAY_OF(fr_monitor_entry *) all; /* in order of registration */
    size_t words;                        /* that each one's `entered` has at least */
    uint64_t serials;
    /* For a restore under way: the sparse types that it changes, and for each a bit for every
     * index that gains or loses it. */
    FR_ARRAY_OF(const fr_component *) flipped;
    FR_ARRAY_OF(uint64_t) flips;
    /* The same for fr_parent, which is in no image. The hierarchy's plan lists the indices. */
    const fr_component *parents;
    FR_ARRAY_OF(uint32_t) parent_flips;
    const struct fr_held_set *merged; /* a merge only adds, so its sparse values serve as flips */
    uint32_t depth;                   /* of the scope in which one is being called */
} fr_monitors;

/* The query is fit for a monitor. Calls `on_enter` for what it matches. */
fr_result fr_monitors_add(fr_monitors *monitors, const fr_monitor_desc *desc, uint64_t owner,
                          fr_monitor *monitor);
/* These three call `on_leave` for all that has entered. The first returns whether it was there. */
bool fr_monitors_remove(fr_monitors *monitors, fr_monitor monitor);
void fr_monitors_remove_owned(fr_monitors *monitors, uint64_t owner);
void fr_monitors_remove_all(fr_monitors *monitors);

/* Makes room for the entities whose index is below `slots`. False if there is no memory. */
bool fr_monitors_reserve(fr_monitors *monitors, size_t slots);

static inline bool fr_is_monitored(const fr_component *component) {
    return (component->watchers[FR_LOST] & FR_WATCHER_MONITORS) != 0;
}

static inline bool fr_monitor_holds(const fr_monitor_entry *entry, uint32_t index) {
    return index / 64 < entry->entered.count &&
           (entry->entered.items[index / 64] >> index % 64 & 1) != 0;
}

/* A bit for each term whose type that index would have, were it in that archetype. */
uint32_t fr_monitor_terms_held(const fr_monitor_entry *entry, const fr_archetype *archetype,
                               uint32_t index);
/* Has the entity enter or leave, unless it has. */
void fr_monitor_set(fr_monitors *monitors, fr_monitor_entry *entry, fr_entity entity, bool inside);

/* Follows a change to the types that have these bits. */
void fr_monitors_update(fr_monitors *monitors, fr_entity entity, uint64_t type_bits);
/* Precedes the loss of one type, or with NULL the entity's destruction. */
void fr_monitors_before_loss(fr_monitors *monitors, fr_entity entity, const fr_component *lost);

#endif
