/* What one registry knows about one type. It lasts as long as the registry, so queries and columns
 * may point to it. Other modules keep what they know in tables of their own, by `index`. */
#ifndef FR_WORLD_STORAGE_COMPONENT_H
#define FR_WORLD_STORAGE_COMPONENT_H

#include "base/list.h"
#include "world/storage/hooks.h"
#include "world/storage/stamp_tree.h"

/* What can happen to a type on one entity. */
typedef enum fr_change_kind {
    FR_GAINED,
    FR_REPLACED,
    FR_LOST,
    FR_CHANGE_KINDS
} fr_change_kind;

/* A watcher is something that must hear of such changes. The other bits are the stores'. */
enum {
    FR_WATCHER_HOOKS = 1 << 0,
    FR_WATCHER_OBSERVERS = 1 << 1,
    FR_WATCHER_MONITORS = 1 << 2,
    FR_WATCHER_SPARSE = 1 << 3, /* only on an edge: it has a sparse type */
    FR_FIRST_STORE_WATCHER = 1 << 4,

    /* These run the game's code. */
    FR_USER_WATCHERS = FR_WATCHER_HOOKS | FR_WATCHER_OBSERVERS | FR_WATCHER_MONITORS
};

/* The holders and values of a sparse type: see world/storage/sparse.h. */
typedef struct fr_sparse_set {
    FR_ARRAY_OF(uint64_t) words; /* a bit for each entity index */
    FR_ARRAY_OF(char *) groups;  /* of values; NULL where none was needed */
    uint32_t group_bits;         /* a group has two to the power of this many */
    uint32_t place;              /* among the manager's sparse types */
    size_t count;
    FR_ARRAY_OF(fr_stamp) stamps; /* for each page of indices that `words` reaches */
    /* Goes up whenever a holder comes or goes. Beside `count`, gcc would add to both as a vector.
     */
    uint64_t version;
    const fr_stamp_tree *written;  /* the manager's, by `place` */
    FR_ARRAY_OF(uint64_t) summary; /* a bit for each word that is not 0 */
    fr_link link;
} fr_sparse_set;

/* See world/storage/ticks.h. */
typedef FR_ARRAY_OF(struct fr_tick_page *) fr_tick_table;

/* A store that cares only for entities with both of two types need not hear of the second from one
 * that gains or loses the first as well. The second has this. */
typedef struct fr_type_pair {
    uint32_t watcher; /* the store's; 0 if there is none */
    fr_type first;
} fr_type_pair;

typedef struct fr_component {
    /* Where its column is in each block, or NULL: see world/storage/blocks.h. */
    FR_ARRAY_OF(char *) columns;
    size_t size;
    const fr_type_entry *type;
    bool held; /* whether it holds its name in this registry */
    bool sparse;
    /* Only a sparse type: it is in no hash, comparison, snapshot, save or clone. */
    bool transient;
    bool local;         /* transient, and kept by the entities that survive a restore */
    bool stored;        /* whether room was ever made for it, which settles `sparse` */
    bool tracked;       /* whether `changed` is kept */
    bool tracks_added;  /* whether `added` is too */
    bool reads_changed; /* whether anything reads `changed`; if not, bulk writes skip it */
    uint32_t index;     /* in order of first use, which must never show */
    uint32_t watchers[FR_CHANGE_KINDS];
    fr_type_pair pair;
    uint32_t block_count;   /* those that have its column */
    struct fr_marks *marks; /* NULL unless it is indexed: see world/storage/marks.h */
    fr_tick_table changed;
    fr_tick_table added;
    FR_ARRAY_OF(uint64_t) block_ticks; /* by block id: see world/storage/ticks.h */
    fr_stamp latest_block_tick;
    struct fr_column_shortcuts *shortcuts;         /* the manager's, which follow `columns` */
    FR_ARRAY_OF(struct fr_archetype *) archetypes; /* those that have it, in no order */
    fr_hooks *hooks;                               /* NULL for plain data */
    /* Only a placed type has it: room for a replaced value, until its observers have seen it. */
    _Atomic(char *) spare;
    struct fr_layout *layout; /* its description, or NULL */
    fr_sparse_set set;
    /* As a resource: see stores/resource_readers.h. */
    atomic_bool resource_written; /* since anyone last asked */
    uint64_t resource_tick;       /* of the first asking after the write before that */
    uint32_t adopted_at;          /* the manager's `adoptions` before it was last adopted */
    bool unregistered;            /* at some time */
} fr_component;

/* Most names differ in their first letters, which spares a call. */
FR_INLINE bool fr_name_precedes(const fr_component *a, const fr_component *b) {
    const unsigned char first = (unsigned char)*a->type->name;
    const unsigned char other = (unsigned char)*b->type->name;
    return first != other ? first < other : strcmp(a->type->name, b->type->name) < 0;
}

/* Any of the registry's threads may. */
static inline void fr_resource_mark_written(fr_component *component) {
    atomic_store_explicit(&component->resource_written, true, memory_order_relaxed);
}

static inline bool fr_component_owns(const fr_component *component) {
    return component->hooks != NULL;
}

static inline fr_value_type fr_values_of(const fr_component *component) {
    return fr_values_with(component->type, component->hooks);
}

/* Whether its bytes alone cannot stand for a value in a hash or a save. */
static inline bool fr_component_is_opaque(const fr_component *component) {
    return fr_hooks_own(fr_values_of(component).hooks);
}

/* Any thread may ask, and then read the hooks of one that is. */
static inline bool fr_component_is_placed(const fr_component *component) {
    return atomic_load_explicit(&component->spare, memory_order_acquire) != NULL;
}

#endif
