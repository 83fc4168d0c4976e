/* Tells creations apart, for local types and monitors. Along one timeline a handle is given once,
 * but a restore goes back, and the same handle may then be given to another entity.
 *
 * Once tracking has started, a take gives each entity that it is the first to see a *birth*: the
 * number of that take. A handle with a birth names one creation. An entity without one is in no
 * snapshot, so creating and destroying need to do nothing. Streaming out gives births as a take
 * does, and the part keeps them.
 *
 * Until then, restores only note how far back they went. That is enough to work out births for a
 * snapshot that has none. Where it is not, they err towards telling one creation apart from itself,
 * and never towards taking two for one. This relies on a first generation coming from a fresh slot,
 * so tracking also starts before the free list can hold a slot that was never used. */
#ifndef FR_WORLD_CREATIONS_H
#define FR_WORLD_CREATIONS_H

#include "world/storage/component_manager.h"

#define FR_MAX_FORKS 64U

/* How many fresh slots and how many free ones a timeline has taken. */
typedef struct fr_progress {
    uint64_t fresh;
    uint64_t reused;
} fr_progress;

/* What was taken before the restore with this serial shares at most `kept` with what followed. */
typedef struct fr_fork {
    uint64_t serial;
    fr_progress kept;
} fr_fork;

/* What a restore does to a slot, unless it keeps the same creation in the same archetype. */
typedef struct fr_slot_change {
    fr_entity before; /* either may be FR_NO_ENTITY; this one may be away */
    fr_entity after;
    const fr_archetype *archetype; /* of `after` */
    uint64_t mark;                 /* the slot's next one */
    bool survives;
    bool goes_away; /* whether `before` is away afterwards */
} fr_slot_change;

/* All zeroes is a registry that does not track. */
typedef struct fr_creations {
    bool tracked;
    uint64_t serial;             /* counts restores until tracking starts, and takes from then on */
    FR_ARRAY_OF(uint64_t) marks; /* by index: a generation above its birth, or 0 */
    FR_ARRAY_OF(fr_slot_change) changes; /* of the restore under way, in order of index */
    uint32_t fork_count;
    fr_fork forks[FR_MAX_FORKS]; /* each has a later serial, and keeps more */
} fr_creations;

static inline uint64_t fr_mark_of(fr_entity entity, uint32_t birth) {
    return entity >> 32 << 32 | birth;
}

static inline uint32_t fr_changed_slot(const fr_slot_change *change) {
    return fr_index_of(change->before != FR_NO_ENTITY ? change->before : change->after);
}

/* Unless it has started. The entities that exist get birth 0. False if there is no memory. */
bool fr_creations_start(fr_creations *creations, const fr_entity_manager *entities);

/* Gives every slot a mark, if it tracks. False if there is no memory. */
bool fr_creations_reserve(fr_creations *creations, const fr_entity_manager *entities);
/* Lists their births. Those without one get the present serial, which the caller has raised. The
 * marks have room. */
void fr_creations_give_births(fr_creations *creations, const fr_entity *entities, size_t count,
                              uint32_t *births);

/* How much of a snapshot's timeline is known to be shared with the present one, or with that on
 * which tracking started. `serial` is the one at which it last equalled the world. */
fr_progress fr_creations_shared(const fr_creations *creations, uint64_t serial, fr_progress taken);
/* Precedes a restore that keeps only so much of the present timeline, unless tracking started. */
void fr_creations_fork(fr_creations *creations, const fr_entity_manager *entities,
                       fr_progress kept);

/* NULL if the restore under way leaves the slot alone. */
const fr_slot_change *fr_creations_change_at(const fr_creations *creations, uint32_t index);

size_t fr_creations_bytes(const fr_creations *creations);
void fr_creations_trim(fr_creations *creations, const fr_entity_manager *entities);
void fr_creations_destroy(fr_creations *creations, fr_memory *memory);

#endif
