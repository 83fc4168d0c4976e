/* What the rows do not say about the entity slots. A row's handle gives the record of its entity,
 * so records are never copied. */
#ifndef FR_PERSIST_SNAPSHOT_SLOTS_H
#define FR_PERSIST_SNAPSHOT_SLOTS_H

#include "world/storage/component_manager.h"

/* Each index below `used` is in exactly one row, or once in `bare`, `pieces`, `dead` or `away`.
 * All zeroes is a registry that never had an entity. */
typedef struct fr_slots {
    uint32_t used;
    uint32_t free_count;  /* of those in `dead` */
    fr_entity_array bare; /* alive without components, in order of index */
    /* The handle that each free slot will give next, oldest first; then the retired slots, with
     * generation 0, in order of index. */
    fr_entity_array dead;
    /* Only a snapshot has these: the start of the free list, which `dead` continues. */
    fr_free_pieces pieces;
    uint64_t free_begin; /* the place of the first free slot */
    fr_away_parts away;
} fr_slots;

/* A copy without pieces or `away`, in the registry's memory. Release the slots even if it fails. */
fr_result fr_slots_copy(fr_slots *slots, const fr_component_manager *components);
/* Raises unless the registry may have them, and makes room there. */
fr_result fr_slots_admit(const fr_slots *slots, fr_entity_manager *entities);

/* In these, `memory` is that of the slots, and `bare` is how many entities have no row. A plan
 * changes no contents, and if its change does not follow, the caller cancels that of `away`. A
 * restore leaves the records of the entities that have rows to the caller.
 */
fr_result fr_slots_plan_take(fr_slots *slots, fr_memory *memory, fr_entity_manager *entities,
                             size_t bare);
void fr_slots_take(fr_slots *slots, fr_memory *memory, fr_entity_manager *entities, size_t bare);
fr_result fr_slots_plan_restore(const fr_slots *slots, const fr_memory *memory,
                                fr_entity_manager *entities);
void fr_slots_restore(const fr_slots *slots, const fr_memory *memory, fr_entity_manager *entities);
/* Whether a free slot was never used: see world/entity/given.h. */
bool fr_slots_have_unused(const fr_slots *slots);
/* Visits the index of each slot that restoring would write as free, retired or never used. */
void fr_slots_each_vacancy(const fr_slots *slots, const fr_entity_manager *entities,
                           void (*visit)(void *context, uint32_t index), void *context);

void fr_slots_release(fr_slots *slots, fr_memory *memory);

#endif
