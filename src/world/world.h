/* What a world holds: entities, their rows, and the stores beside them; with the queries over it
 * and the observers of it. world/change/ changes it, runtime/ runs it, and persist/ copies it. */
#ifndef FR_WORLD_WORLD_H
#define FR_WORLD_WORLD_H

#include "world/creations.h"
#include "world/monitors.h"
#include "world/observers.h"
#include "world/query/queries.h"
#include "world/store.h"

/* One more than there may be, as FR_EACH_STORE reads past the last. */
#define FR_MAX_STORES 17U
_Static_assert(FR_MAX_STORES - 1 <= 16, "fr_edge_type.stores has a bit for each");

/* Bytes that are not worth the time that giving them back takes. */
#define FR_KEPT_AFTER_FAILURE ((size_t)(FR_STRESS ? 0 : 16384))

/* What the driver has left for the next sync point. */
enum {
    FR_BACKLOG_QUEUED = 1,
    FR_BACKLOG_RECORDED = 2
};

/* Is offered each value that an entity is about to lose. True if it took it over. */
typedef struct fr_heir {
    bool (*take)(const struct fr_heir *heir, fr_entity entity, const fr_component *component);
} fr_heir;

typedef struct fr_world {
    fr_env *env;
    fr_entity_manager *entities;
    fr_component_manager *components;
    uint32_t backlog;
    atomic_bool posted;        /* see fr_sync_is_due */
    atomic_bool passes_posted; /* a queued one did, since the last sync point */
    uint32_t entity_stores;    /* the bits of the stores that keep anything by entity */
    uint64_t pointer_epoch;    /* goes up, while no pass runs, where a sync point ends pointers */
    uint64_t batches;          /* of changes, ever planned */
    uint64_t bytes_taken;      /* the sizes of all snapshots ever taken, added up */
    fr_entity_array listed;    /* for the change under way; changes never nest */
    uint32_t store_count;
    fr_store *stores[FR_MAX_STORES]; /* in the same order in every registry */
    fr_observers observers;
    fr_monitors monitors;
    fr_queries queries;
    fr_failure failure; /* one that had no caller, for the next wait, sync point or update */
    fr_creations creations;
    const fr_heir *heir; /* while entities move to another registry */
    fr_type_users type_users;
} fr_world;

#define FR_EACH_STORE(store, world)                                                                \
    for (fr_store *const *each_##store = (world)->stores, *store = *each_##store;                  \
         each_##store < (world)->stores + (world)->store_count; store = *++each_##store)

/* Whether an immediate change must follow a sync point. Where there is a simulation, posted events
 * count too: they then come first whether or not a peer happened to run a sync point between. */
FR_INLINE bool fr_sync_is_due(const fr_world *world) {
    return (world->backlog | atomic_load_explicit(&world->posted, memory_order_relaxed)) != 0;
}

/* The store that has the lowest of these bits. */
static inline fr_store *fr_store_by_watcher(const fr_world *world, uint32_t watchers) {
    return world->stores[fr_lowest_bit(watchers / FR_FIRST_STORE_WATCHER)];
}

static inline uint32_t fr_store_index(const fr_store *store) {
    return fr_log2_floor(store->watcher / FR_FIRST_STORE_WATCHER);
}

void fr_world_init(fr_world *world, fr_component_manager *components);
void fr_world_add_store(fr_world *world, fr_store *store, const fr_store_type *type);
/* It has one of that type. */
fr_store *fr_world_store(const fr_world *world, const fr_store_type *type);

/* The rest is for the driver, while no pass runs. */

/* Reports a raised failure that no call can return now, and keeps it in `failure`. */
FR_COLD void fr_world_report(fr_world *world, const char *call, fr_result result);

/* Sets `listed` to the entity and its dependants, each after the one it depends on. False if there
 * is no memory. */
bool fr_world_list_with_dependants(fr_world *world, fr_entity entity);
/* Whether a row or a store has a value of the type. */
bool fr_world_has_values(const fr_world *world, const fr_component *component);
/* Destroys those that the stores have. */
void fr_world_drop_values(fr_world *world, fr_component *component);
/* Ends what a system has read of changes and removals. */
void fr_world_forget_reader(fr_world *world, uint64_t reader);

void fr_world_measure(const fr_world *world, fr_memory_info *info);
/* Frees the name of a type that has no values, and lets it return stored in another way. */
void fr_world_disown_type(fr_world *world, fr_component *component);
/* That, for what a restore, a load or a scene adopted before it failed. `since` is what the
 * component manager's `adoptions` was before. */
void fr_world_disown_since(fr_world *world, uint32_t since);
void fr_world_trim(fr_world *world);

static inline size_t fr_world_bytes(const fr_world *world) {
    return atomic_load_explicit(&world->env->memory.used, memory_order_relaxed);
}

/* Follows a change of many entities that failed, and began with that many bytes in use. If it has
 * left much more, this trims the world, so a store's `trim` may also run in a sync point. */
FR_COLD void fr_world_give_back(fr_world *world, size_t bytes_before);
/* Destroys every value, and calls no observer. The entities are left for the caller to free. */
void fr_world_clear(fr_world *world);
/* Follows fr_world_clear, and precedes the destruction of the managers. */
void fr_world_destroy(fr_world *world);

#endif
