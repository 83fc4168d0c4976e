/* The component manager: a registry's types, and the archetypes that hold their values. The other
 * files of this folder work on its parts. */
#ifndef FR_WORLD_STORAGE_COMPONENT_MANAGER_H
#define FR_WORLD_STORAGE_COMPONENT_MANAGER_H

#include "world/entity/entity_manager.h"
#include "world/storage/blocks.h"
#include "world/storage/chunk_pool.h"

struct fr_queries;

/* How the query cache hears of archetypes. If `created` fails, `deleted` follows. */
typedef struct fr_archetype_listener {
    bool (*created)(struct fr_queries *queries, fr_archetype *archetype);
    void (*deleted)(struct fr_queries *queries, fr_archetype *archetype);
    struct fr_queries *queries;
} fr_archetype_listener;

struct fr_passes;
struct fr_world;

/* How the stores hear that the registry holds a type. It raises. */
typedef struct fr_type_listener {
    fr_result (*adopted)(struct fr_world *world, fr_component *component);
    struct fr_world *world;
} fr_type_listener;

struct fr_checker;

/* Optional: how checked mode hears that a sparse value, which hooks watch, has been destroyed, and
 * that a chunk is being released. */
typedef struct fr_release_listener {
    void (*vacated)(struct fr_checker *checker, const fr_component *component, uint32_t index);
    void (*released)(struct fr_checker *checker, const char *chunk);
    struct fr_checker *checker;
} fr_release_listener;

struct fr_monitors;

/* The monitors watch types, but a change concerns them only if one of those that name a changed
 * type could match the archetype. */
typedef struct fr_monitor_filter {
    /* Gives those of the watchers that are left. NULL until there is a monitor. */
    uint32_t (*narrow)(const struct fr_monitors *monitors, const fr_archetype *archetype,
                       uint64_t changed_bits, uint32_t watchers);
    const struct fr_monitors *monitors;
} fr_monitor_filter;

#define FR_HIDERS 2

/* Of one FR_HIDES_ bit, in the manager's `hiders`. */
static inline size_t fr_hider_place(uint32_t hides) {
    return hides == FR_HIDES_PREFAB;
}

/* The sparse types in which some word of presence bits is not 0. Their places are laid out in rows
 * of 64, and each such type sets the bit of its column and that of its row, modulo 64. So only the
 * crossings have to be looked at, however many types there are. */
typedef struct fr_sparse_mask {
    uint64_t columns;
    uint64_t rows;
    /* A bit for each of the word's indices that has a type, or had one; 0 if none has any. */
    uint64_t holders;
} fr_sparse_mask;

typedef struct fr_component_manager {
    fr_env *env;
    fr_entity_manager *entities; /* whose records follow the rows */
    fr_blocks blocks;
    fr_archetype *root;     /* has no types and no rows */
    uint64_t version;       /* goes up whenever rows are added or removed */
    uint64_t watch_version; /* goes up whenever a type's watchers change */
    fr_archetype *toggled;  /* those that filled, emptied or moved since queries last looked */
    size_t occupied;

    FR_ARRAY_OF(fr_sparse_mask) sparse_masks; /* by the index of a word of presence bits */
    FR_ARRAY_OF(fr_component *) sparse_types; /* with gaps */
    size_t sparse_gaps;
    fr_stamp_tree sparse_written; /* by place */

    /* Change detection: see world/storage/stamps.h. */
    bool stamping;
    atomic_bool wants_move_ticks; /* some archetype does: see world/storage/delta.h */
    uint32_t ticks_watcher;
    fr_component *hiders[FR_HIDERS]; /* fr_disabled and fr_prefab, once they are used */
    uint64_t clock;
    uint64_t reset_at;     /* readers that last looked before this tick see everything */
    fr_stamp_tree written; /* by archetype id */
    uint64_t revised_at;   /* the last tick at which an archetype was deleted, or hooks were set */
    uint32_t adoptions;
    uint64_t
        chunk_moved_at; /* the last tick at which checked mode moved one, which stamps nothing */
    uint64_t identity;  /* unique in the process, unlike its address: whose ticks these are */

    FR_ARRAY_OF(fr_archetype *) archetypes; /* by id, with gaps; not the root */
    size_t first_gap;                       /* no id below it is free */
    uint32_t chunk_capacity;
    bool keeps_room; /* during a batch in which an archetype may lose rows before it gains others */
    fr_map by_types;
    fr_map edges;
    fr_chunk_pool chunk_pool;
    size_t kept_bytes; /* the sum of the archetypes' */
    fr_archetype_listener listener;
    fr_type_listener on_adopt;
    fr_release_listener on_release;
    fr_monitor_filter monitor_filter;
    /* Adopting gives fr_parent values, and a class hooks, so no pass may find that half done. */
    void (*finish_passes)(struct fr_passes *passes);
    struct fr_passes *passes;
    FR_ARRAY_OF(fr_component *) components; /* by their index */
    fr_id_table by_type;
    fr_column_shortcuts shortcuts;
} fr_component_manager;

/* NULL if the registry never used the type. Any of its threads may ask. */
static inline fr_component *fr_component_of(const fr_component_manager *manager, fr_type type) {
    return fr_id_table_get(&manager->by_type, type);
}

/* The root for an entity that has no row, or is not alive. */
FR_INLINE fr_archetype *fr_archetype_at(const fr_component_manager *manager, uint32_t location) {
    return fr_block_at(&manager->blocks, location)->archetype;
}

FR_INLINE fr_archetype *fr_archetype_holding(const fr_component_manager *manager,
                                             fr_entity entity) {
    return fr_archetype_at(manager, fr_location_of(manager->entities, entity));
}

FR_INLINE fr_row fr_row_of(const fr_component_manager *manager, uint32_t location) {
    return fr_row_in(fr_block_at(&manager->blocks, location), location);
}

/* Destroy the manager even if this fails. Destroying needs every archetype gone. */
bool fr_components_init(fr_component_manager *manager, fr_env *env, fr_entity_manager *entities,
                        uint32_t chunk_capacity);
void fr_components_destroy(fr_component_manager *manager);

/* The one layout of that name which the registry holds, or NULL. */
fr_component *fr_components_namesake(const fr_component_manager *manager,
                                     const fr_type_entry *type);
/* The record of a type, made if need be, without holding its name. NULL if there is no memory. */
fr_component *fr_components_record(fr_component_manager *manager, const fr_type_entry *type);
/* Starts using a type, and holds its name. `component` may be NULL. */
fr_result fr_components_adopt(fr_component_manager *manager, fr_type type,
                              fr_component **component);
/* With no hook, the type becomes plain data; snapshots then keep the hooks that it had. */
fr_result fr_components_set_hooks(fr_component_manager *manager, fr_component *component,
                                  const fr_component_desc *desc);

/* For a value that is in none of the registry's rows or stores: a recorded one. */
fr_value_type fr_values_waiting(const fr_component_manager *manager, fr_type type);
/* The same for any thread, with no hooks unless the type is placed. */
fr_value_type fr_values_if_placed(const fr_component_manager *manager, const fr_type_entry *type);

/* Says whether the watcher wants to hear of that kind of change to the type. */
void fr_components_watch(fr_component_manager *manager, fr_component *component, uint32_t watcher,
                         fr_change_kind kind, bool wanted);
/* How many entities have the type. */
size_t fr_component_holders(const fr_component *component);

#endif
