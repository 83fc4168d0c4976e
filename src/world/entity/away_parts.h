/* The parts that are streamed out of a world, as a registry or a snapshot lists them. A part never
 * changes, so making one list equal to another copies only the parts that it lacks. */
#ifndef FR_WORLD_ENTITY_AWAY_PARTS_H
#define FR_WORLD_ENTITY_AWAY_PARTS_H

#include "base/memory.h"

typedef struct fr_away_part {
    uint64_t serial;  /* only it and its copies have this, in the whole process */
    uint64_t id;      /* as in its bytes */
    uint64_t born_in; /* the identity of the registry that gave the births; 0 if there are none */
    size_t count;
    fr_entity entities[]; /* at least one, in order of index */
} fr_away_part;

/* One for each entity: see world/creations.h. */
static inline uint32_t *fr_away_births(const fr_away_part *part) {
    return (uint32_t *)(part->entities + part->count);
}

/* All zeroes is an empty list. */
typedef struct fr_away_parts {
    FR_ARRAY_OF(fr_away_part *) all;     /* in order of their first index */
    FR_ARRAY_OF(fr_away_part *) planned; /* by the assignment under way, in that order */
    size_t entity_count;
    uint64_t serial; /* lists that have the same are equal */
} fr_away_parts;

/* The caller fills in its entities. NULL if there is no memory. */
fr_away_part *fr_away_part_new(fr_memory *memory, uint64_t id, size_t count);
/* NULL does nothing. */
void fr_away_part_delete(fr_memory *memory, fr_away_part *part);

/* Where the part with this first index is, or would be. */
size_t fr_away_parts_place(const fr_away_parts *parts, uint32_t first);
/* For the parts of another list, in its order. `place` starts at 0, and is kept between calls. */
bool fr_away_parts_have(const fr_away_parts *parts, const fr_away_part *part, size_t *place);
/* Takes the part over, in reserved room. */
void fr_away_parts_add(fr_away_parts *parts, fr_away_part *part);
void fr_away_parts_delete(fr_away_parts *parts, fr_memory *memory, size_t place);

/* The steps of making `to`, which is in `memory`, equal to `from`. The plan is false if there is no
 * memory. One of the other two follows it in either case. */
bool fr_away_parts_plan(fr_away_parts *to, fr_memory *memory, const fr_away_parts *from);
void fr_away_parts_assign(fr_away_parts *to, fr_memory *memory, const fr_away_parts *from);
void fr_away_parts_cancel(fr_away_parts *to, fr_memory *memory);

size_t fr_away_parts_bytes(const fr_away_parts *parts);
void fr_away_parts_release(fr_away_parts *parts, fr_memory *memory);

#endif
