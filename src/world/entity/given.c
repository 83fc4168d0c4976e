#include "world/entity/given.h"

#include "base/error.h"

static fr_result check_slot(const fr_entity_manager *entities, fr_entity entity) {
    const uint32_t index = fr_index_of(entity);
    const uint32_t generation = (uint32_t)(entity >> 32);
    const fr_record *record = fr_record_at(entities, index);
    const uint32_t present = fr_record_generation(record);
    if (present == 0 || generation < present) {
        return fr_raise(FR_ERROR_STALE,
                        "entity %u is past generation %u, and a handle is never used again; drop "
                        "the outdated message",
                        index, generation);
    }
    if (fr_slot_is_away(entities, index)) {
        return fr_raise(FR_ERROR_EXISTS,
                        "entity %u is away, with generation %u; discard its part first", index,
                        present);
    }
    if (fr_record_location(record) == FR_SLOT_FREE) {
        return FR_OK;
    }
    const bool dying = index < entities->dying.count && entities->dying.items[index];
    fr_short_path room;
    const char *path =
        entities->namer.path_of(entities->namer.store, fr_entity_at(entities, index), &room);
    return fr_raise(FR_ERROR_EXISTS, "entity %u is alive%s%s, with generation %u; %s", index,
                    path != NULL ? " as " : "", path != NULL ? path : "", present,
                    generation == present ? "it was made before, so drop the repeated message"
                    : dying
                        ? "its destroy is only recorded, so call fr_registry_execute_tasks first"
                        : "destroy it first, and run a sync point if that is recorded");
}

/* False if there is no memory. */
static bool copy_freed(fr_entity_manager *entities) {
    fr_freed *freed = &entities->freed;
    const size_t count = freed->destroys > 0 ? (size_t)(entities->free_end - freed->first) : 0;
    if (!FR_RESERVE(&entities->env->memory, &freed->copied, count)) {
        return false;
    }
    for (size_t i = freed->copied.count; i < count; freed->copied.count = ++i) {
        freed->copied.items[i] = fr_entity_freed_at(entities, freed->first + i);
    }
    return true;
}

fr_result fr_entities_reserve_given(fr_entity_manager *entities, fr_entity entity) {
    const uint32_t index = fr_index_of(entity);
    const uint32_t used = fr_entities_used(entities);
    if (entity >> 32 == 0) {
        return fr_raise(FR_ERROR_ARGUMENT, "%u is no entity's handle; pass all 64 bits of one",
                        index);
    }
    if (index >= used && index >= fr_entities_slot_limit(entities)) {
        return fr_raise(FR_ERROR_LIMIT,
                        "entity %u is past max_entities = %u; give both registries the same limit",
                        index, entities->max_alive);
    }
    const fr_result reserved = fr_entities_reserve_slots(entities, (size_t)index + 1);
    if (reserved != FR_OK || index >= used) {
        return reserved;
    }
    const fr_result checked = check_slot(entities, entity);
    return checked != FR_OK || (FR_EXTEND(&entities->env->memory, &entities->place_hints, used) &&
                                copy_freed(entities))
               ? checked
               : fr_no_memory();
}

static void note_place(const fr_entity_manager *entities, uint64_t place) {
    entities->place_hints.items[*fr_free_slot_at(entities, place)] = (uint32_t)place;
}

/* The count of free slots if its hint is out of date. */
static uint32_t hinted_offset(const fr_entity_manager *entities, uint32_t index) {
    const uint64_t begin = fr_entities_free_begin(entities);
    const uint32_t count = fr_entities_free_count(entities);
    const uint32_t offset = entities->place_hints.items[index] - (uint32_t)begin;
    return offset < count && *fr_free_slot_at(entities, begin + offset) == index ? offset : count;
}

/* Slots without a true hint gather at the list's ends. A search from both ends goes twice as far as
 * it has to, so that its cost is spread over the slots that it notes. */
static uint64_t place_of(const fr_entity_manager *entities, uint32_t index) {
    const uint64_t begin = fr_entities_free_begin(entities);
    const uint32_t count = fr_entities_free_count(entities);
    for (uint32_t noted = 0, needed = 0; noted < count; noted++) {
        needed += hinted_offset(entities, index) == count;
        if (noted >= 2 * needed) {
            break;
        }
        note_place(entities, begin + noted);
        note_place(entities, entities->free_end - 1 - noted);
    }
    return begin + hinted_offset(entities, index);
}

static void take_free_slot(fr_entity_manager *entities, uint32_t index) {
    const uint64_t begin = fr_entities_free_begin(entities);
    const uint64_t place = place_of(entities, index);
    if (place != begin) {
        /* Pieces never change, so the registry stops sharing them from here on. */
        fr_piece_cache *cache = &entities->cache;
        fr_pieces_keep(&cache->pieces, &cache->memory, begin / FR_PIECE_SLOTS,
                       place / FR_PIECE_SLOTS, cache);
        *fr_free_slot_at(entities, place) = *fr_free_slot_at(entities, begin);
        note_place(entities, place);
    }
    atomic_store_explicit(&entities->free_begin, begin + 1, memory_order_relaxed);
}

void fr_entities_claim_given(fr_entity_manager *entities, fr_entity entity) {
    const uint32_t index = fr_index_of(entity);
    if (index < fr_entities_used(entities)) {
        take_free_slot(entities, index);
    } else {
        for (uint32_t skipped = fr_entities_used(entities); skipped < index; skipped++) {
            *fr_free_slot_at(entities, entities->free_end++) = skipped;
        }
        atomic_store_explicit(&entities->used, index + 1, memory_order_relaxed);
    }
    fr_record_set(entities, entity, FR_SLOT_PENDING);
}
