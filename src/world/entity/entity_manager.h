/* The entity manager. A handle is a generation above a slot index, and the slot's record says where
 * the entity's row is. The records are one flat table, which any thread may read. It moves only
 * while no pass runs: a recorded create whose slot lies past its end merely makes sure that a
 * larger table is ready. Freed slots wait in a ring, oldest first. */
#ifndef FR_WORLD_ENTITY_ENTITY_MANAGER_H
#define FR_WORLD_ENTITY_ENTITY_MANAGER_H

#include "base/bytes.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/scope/env.h"
#include "world/entity/away_parts.h"
#include "world/entity/free_pieces.h"

#define FR_MAX_ENTITIES ((uint32_t)1 << 30)
/* Retired slots come on top of the living. */
#define FR_MAX_SLOTS ((uint32_t)1 << 31)

/* A location is a block's id above a row within the block (world/storage/blocks.h). Block 0 has no
 * rows, and its locations stand for these. */
enum {
    FR_SLOT_FREE,    /* or away (away.h); with generation 0: retired for good */
    FR_SLOT_PENDING, /* alive, but its creation is only recorded */
    FR_SLOT_BARE     /* alive, without components */
};

/* A generation above a location; 1 and FR_SLOT_FREE in a slot that was never used. It is one word
 * so that a get takes one load: gets that miss the cache overlap only as far as the processor has
 * room for their loads. An async create writes it, and keeps the generation. */
typedef struct fr_record {
    _Atomic uint64_t word;
} fr_record;

/* The records and the ring, which has room for them all, so that a destroy needs no memory. */
typedef struct fr_slot_tables {
    fr_record *records;
    uint32_t *free_slots;
    uint32_t capacity; /* a power of two, or 0 */
} fr_slot_tables;

typedef FR_ARRAY_OF(fr_entity) fr_entity_array;

typedef struct fr_short_path {
    char chars[64];
} fr_short_path;

struct fr_store;

/* For messages: gives as much of the end of an entity's path as fits, or NULL if it has no name or
 * is dead. Any of the registry's threads may ask. */
typedef struct fr_entity_namer {
    const char *(*path_of)(const struct fr_store *store, fr_entity entity, fr_short_path *room);
    const struct fr_store *store;
} fr_entity_namer;

/* The entities that a destroy under way has freed, for those who follow them up. They are read from
 * the ring, which takes no memory. A given handle disturbs it, and so first copies them out. */
typedef struct fr_freed {
    uint32_t destroys;      /* under way, one within another */
    uint64_t first;         /* the ring's end when the outermost began */
    fr_entity_array copied; /* from that place on */
} fr_freed;

typedef struct fr_entity_manager {
    fr_slot_tables tables;
    uint32_t prepared; /* records that may be read; any used slot after them is pending */
    uint32_t max_alive;
    uint32_t retired;
    size_t count;      /* alive, the pending aside */
    uint64_t version;  /* goes up whenever `count` changes */
    uint64_t free_end; /* how many slots ever entered the ring */
    fr_env *env;
    FR_ARRAY_OF(bool) dying; /* by index; only the driver looks */
    fr_piece_cache cache;    /* for snapshots */
    /* By index: the low bits of where the slot was last seen in the ring. See given.h. */
    FR_ARRAY_OF(uint32_t) place_hints;
    fr_entity_namer namer;
    fr_freed freed;
    fr_away_parts away;
    FR_ARRAY_OF(uint32_t) first_away; /* by index: 1 + the first index of its part, or 0 */

    /* What recorded creates write: */
    _Alignas(FR_CACHE_LINE) _Atomic uint32_t used; /* slots ever claimed */
    _Atomic uint64_t free_begin;                   /* how many ever left the ring */
    _Atomic uint32_t promised;                     /* the capacity of `larger`, or of `tables` */
    fr_slot_tables larger;
    fr_mutex growth_lock;
} fr_entity_manager;

static inline uint32_t fr_index_of(fr_entity entity) {
    return (uint32_t)entity;
}

/* What the record of that entity holds at that location. */
static inline uint64_t fr_record_word_of(fr_entity entity, uint32_t location) {
    return (entity ^ fr_index_of(entity)) | location;
}

static inline uint64_t fr_record_word(const fr_record *record) {
    return atomic_load_explicit(&record->word, memory_order_relaxed);
}

static inline uint32_t fr_record_generation(const fr_record *record) {
    return (uint32_t)(fr_record_word(record) >> 32);
}

static inline uint32_t fr_record_location(const fr_record *record) {
    return (uint32_t)fr_record_word(record);
}

static inline uint32_t fr_entities_used(const fr_entity_manager *entities) {
    return atomic_load_explicit(&entities->used, memory_order_relaxed);
}

/* The most slots there may be. */
static inline size_t fr_entities_slot_limit(const fr_entity_manager *entities) {
    return fr_min((size_t)entities->max_alive + entities->retired, FR_MAX_SLOTS - 1);
}

/* The index is below `prepared`. */
FR_INLINE fr_record *fr_record_at(const fr_entity_manager *entities, uint32_t index) {
    return &entities->tables.records[index];
}

/* Gives the entity's slot, which has a record, its generation and that location. */
FR_INLINE void fr_record_set(const fr_entity_manager *entities, fr_entity entity,
                             uint32_t location) {
    atomic_store_explicit(&fr_record_at(entities, fr_index_of(entity))->word,
                          fr_record_word_of(entity, location), memory_order_relaxed);
}

/* In a list of handles, records are fetched so many places before they are needed. */
#define FR_RECORDS_AHEAD 16U

/* For any handle. */
FR_INLINE void fr_prefetch_record(const fr_entity_manager *entities, fr_entity entity) {
    fr_prefetch((uintptr_t)entities->tables.records + fr_index_of(entity) * sizeof(fr_record), 1);
}

FR_INLINE void fr_prefetch_record_to_write(const fr_entity_manager *entities, fr_entity entity) {
    fr_prefetch_to_write(
        (uintptr_t)entities->tables.records + fr_index_of(entity) * sizeof(fr_record), 1);
}

static inline fr_entity fr_entity_at(const fr_entity_manager *entities, uint32_t index) {
    return (fr_entity)fr_record_generation(fr_record_at(entities, index)) << 32 | index;
}

/* For a handle whose slot has a record: its location, or more than any if it has another
 * generation. So one comparison can check both. */
FR_INLINE uint64_t fr_location_or_more(const fr_record *record, fr_entity entity) {
    return fr_record_word(record) ^ fr_record_word_of(entity, 0);
}

/* For any handle. It is in block 0 unless the entity is alive and has a row. */
FR_INLINE uint32_t fr_location_of(const fr_entity_manager *entities, fr_entity entity) {
    if (FR_UNLIKELY(fr_index_of(entity) >= entities->prepared)) {
        return FR_SLOT_FREE;
    }
    const uint64_t word = fr_record_word(fr_record_at(entities, fr_index_of(entity)));
    return FR_LIKELY((word ^ entity) >> 32 == 0) ? (uint32_t)word : FR_SLOT_FREE;
}

/* Pending ones included. */
FR_INLINE bool fr_is_alive(const fr_entity_manager *entities, fr_entity entity) {
    return FR_LIKELY(fr_index_of(entity) < entities->prepared)
               ? fr_location_of(entities, entity) != FR_SLOT_FREE
               : fr_index_of(entity) < fr_entities_used(entities) && entity >> 32 == 1;
}

static inline bool fr_slot_is_away(const fr_entity_manager *entities, size_t index) {
    return index < entities->first_away.count && entities->first_away.items[index] != 0;
}

/* For any handle. It is alive too while its part is leaving or returning. */
static inline bool fr_is_away(const fr_entity_manager *entities, fr_entity entity) {
    return fr_slot_is_away(entities, fr_index_of(entity)) &&
           fr_entity_at(entities, fr_index_of(entity)) == entity;
}

/* Whether it is a handle whose entity is neither alive nor away. */
static inline bool fr_is_gone(const fr_entity_manager *entities, fr_entity entity) {
    return entity != FR_NO_ENTITY && !fr_is_alive(entities, entity) &&
           !fr_is_away(entities, entity);
}

/* Both raise FR_ERROR_STALE. The second is for a change that takes fr_entity_if_alive. */
FR_COLD fr_result fr_entity_absent(const fr_entity_manager *entities, fr_entity entity);
FR_COLD fr_result fr_subject_absent(const fr_entity_manager *entities, fr_entity entity);

/* Raises unless it is alive and its creation was applied. */
static inline fr_result fr_check_created(const fr_entity_manager *entities, fr_entity entity) {
    return fr_location_of(entities, entity) >= FR_SLOT_BARE ? FR_OK
                                                            : fr_entity_absent(entities, entity);
}

void fr_entities_init(fr_entity_manager *entities, fr_env *env, uint32_t max_alive);
void fr_entities_destroy(fr_entity_manager *entities);
size_t fr_entities_bytes(const fr_entity_manager *entities);

/* For a recorded create, on any of the registry's threads: makes an entity that is pending. */
fr_result fr_entities_claim(fr_entity_manager *entities, fr_entity *entity);

/* The rest is for the driver alone, while no pass runs. */

static inline uint64_t fr_entities_free_begin(const fr_entity_manager *entities) {
    return atomic_load_explicit(&entities->free_begin, memory_order_relaxed);
}

static inline uint32_t fr_entities_free_count(const fr_entity_manager *entities) {
    return (uint32_t)(entities->free_end - fr_entities_free_begin(entities));
}

FR_INLINE uint32_t *fr_free_slot_at(const fr_entity_manager *entities, uint64_t place) {
    return &entities->tables.free_slots[place & (entities->tables.capacity - 1)];
}

/* Freed slots lie scattered, so a record is fetched some creates before it is used again. */
FR_INLINE void fr_entities_fetch_free(const fr_entity_manager *entities, uint64_t place) {
    if (entities->free_end - place > FR_RECORDS_AHEAD) {
        fr_prefetch_record_to_write(entities, *fr_free_slot_at(entities, place + FR_RECORDS_AHEAD));
    }
}

/* Gives every pending entity a record, which may move the records. It cannot fail. */
void fr_entities_catch_up(fr_entity_manager *entities);
/* Both may move the records. The first makes sure that `count` entities can be made; the second
 * that this many slots have records, whatever the limit. */
fr_result fr_entities_reserve(fr_entity_manager *entities, size_t count);
fr_result fr_entities_reserve_slots(fr_entity_manager *entities, size_t slots);

/* Whether one entity can be made without a reserve. */
FR_INLINE bool fr_entities_have_room(const fr_entity_manager *entities) {
    const uint32_t used = fr_entities_used(entities);
    return fr_entities_free_count(entities) > 0 ||
           (used < entities->prepared && used < entities->max_alive);
}

/* The handle that the entity made after `skipped` others will get, all of them reserved. So a
 * change can be planned in full, handles and all, before anything is made. */
FR_INLINE fr_entity fr_entities_peek(const fr_entity_manager *entities, size_t skipped) {
    const uint32_t free_count = fr_entities_free_count(entities);
    if (skipped >= free_count) {
        return (fr_entity)1 << 32 | (fr_entities_used(entities) + (skipped - free_count));
    }
    const uint64_t place = fr_entities_free_begin(entities) + skipped;
    return fr_entity_at(entities, *fr_free_slot_at(entities, place));
}

void fr_entities_peek_many(const fr_entity_manager *entities, size_t skipped, fr_entity *handles,
                           size_t count);

/* Makes the next `count` entities, and counts `pending` others as created. The caller sets their
 * locations. */
FR_INLINE void fr_entities_take(fr_entity_manager *entities, size_t count, size_t pending) {
    const size_t reused = fr_min(count, fr_entities_free_count(entities));
    atomic_store_explicit(&entities->free_begin, fr_entities_free_begin(entities) + reused,
                          memory_order_relaxed);
    atomic_store_explicit(&entities->used, fr_entities_used(entities) + (uint32_t)(count - reused),
                          memory_order_relaxed);
    entities->count += count + pending;
    entities->version++;
}

/* The entity has a record, and no row. */
FR_INLINE void fr_entities_free(fr_entity_manager *entities, fr_entity entity) {
    const uint32_t index = fr_index_of(entity);
    const fr_entity successor = entity + ((fr_entity)1 << 32);
    entities->count -= fr_record_location(fr_record_at(entities, index)) != FR_SLOT_PENDING;
    entities->version++;
    fr_record_set(entities, successor, FR_SLOT_FREE);
    if (index < entities->dying.count) {
        entities->dying.items[index] = false;
    }
    if (FR_UNLIKELY(successor >> 32 == 0)) {
        entities->retired++;
        return;
    }
    *fr_free_slot_at(entities, entities->free_end++) = index;
}

/* The entity whose end put a slot at that place of the ring, during the destroy under way. */
static inline fr_entity fr_entity_freed_at(const fr_entity_manager *entities, uint64_t place) {
    const fr_freed *freed = &entities->freed;
    return place - freed->first < freed->copied.count
               ? freed->copied.items[place - freed->first]
               : fr_entity_at(entities, *fr_free_slot_at(entities, place)) - ((fr_entity)1 << 32);
}

/* Brings the cache up to date: all of the free list but less than a piece at its end. False if
 * there is no memory. */
bool fr_entities_cut_pieces(fr_entity_manager *entities);
void fr_entities_trim(fr_entity_manager *entities);
/* Gives back the room for slots that were never used, if there is memory to do so. */
void fr_entities_shrink(fr_entity_manager *entities);

#endif
