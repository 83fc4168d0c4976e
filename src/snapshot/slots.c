#include "snapshot/slots.h"

static size_t bare_count(const fr_entity_manager *entities,
                         const fr_component_manager *components) {
    size_t count = entities->count;
    for (size_t id = FR_FIRST_ARCHETYPE; id < components->archetypes.count; id++) {
        const fr_archetype *archetype = components->archetypes.items[id];
        count -= archetype != NULL ? archetype->count : 0;
    }
    return count;
}

fr_result fr_slots_reserve(fr_slots *slots, fr_memory *memory, const fr_entity_manager *entities,
                           const fr_component_manager *components) {
    const size_t free_count = fr_entities_free_count(entities);
    const size_t dead = free_count + entities->retired;
    const size_t bare = bare_count(entities, components);
    if (entities->count + dead != fr_entities_used(entities)) {
        return fr_raise(FR_ERROR_STATE, "some creations are still recorded; run "
                                        "fr_registry_execute_tasks until it succeeds");
    }
    return FR_RESERVE(memory, &slots->bare, bare) && FR_RESERVE(memory, &slots->dead, dead) &&
                   FR_RESERVE(memory, &slots->free_list, free_count)
               ? FR_OK
               : fr_no_memory();
}

void fr_slots_read(fr_slots *slots, const fr_entity_manager *entities,
                   const fr_component_manager *components) {
    slots->used = fr_entities_used(entities);
    slots->free_list.count = fr_entities_free_count(entities);
    fr_entities_copy_free_list(entities, slots->free_list.items);
    for (size_t i = 0; i < slots->free_list.count; i++) {
        slots->dead.items[i] = fr_entity_at(entities, slots->free_list.items[i]);
    }
    slots->dead.count = slots->free_list.count;
    slots->bare.count = 0;
    size_t missing = bare_count(entities, components) + entities->retired;
    for (uint32_t index = 0; missing > 0; index++) {
        const fr_record *record = fr_record_at(entities, index);
        if (record->generation == 0 || fr_record_archetype(record) == FR_SLOT_BARE) {
            fr_handle_list *list = record->generation == 0 ? &slots->dead : &slots->bare;
            list->items[list->count++] = fr_entity_at(entities, index);
            missing--;
        }
    }
}

fr_result fr_slots_admit(const fr_slots *slots, fr_entity_manager *entities) {
    /* Free slots count, as creating an entity in one does not look at the limit. */
    const size_t usable = slots->used - slots->dead.count + slots->free_list.count;
    if (usable > entities->max_alive) {
        return fr_raise(FR_ERROR_LIMIT,
                        "that world has had %zu entities at once, but max_entities is %u; raise it",
                        usable, entities->max_alive);
    }
    return fr_entities_reserve_slots(entities, slots->used);
}

void fr_slots_write(const fr_slots *slots, fr_entity_manager *entities) {
    const uint32_t used = fr_entities_used(entities);
    for (uint32_t index = slots->used; index < used; index++) {
        fr_slot_set(entities, (fr_entity)1 << 32 | index, FR_SLOT_FREE, 0);
    }
    for (size_t i = 0; i < slots->bare.count; i++) {
        fr_slot_set(entities, slots->bare.items[i], FR_SLOT_BARE, 0);
    }
    for (size_t i = 0; i < slots->dead.count; i++) {
        fr_slot_set(entities, slots->dead.items[i], FR_SLOT_FREE, 0);
    }
    fr_entities_set_free_list(entities, slots->free_list.items, (uint32_t)slots->free_list.count);
    atomic_store_explicit(&entities->used, slots->used, memory_order_relaxed);
    entities->retired = (uint32_t)(slots->dead.count - slots->free_list.count);
    entities->count = slots->used - slots->dead.count;
    entities->version++;
}

void fr_slots_release(fr_slots *slots, fr_memory *memory) {
    FR_RELEASE_ARRAY(memory, &slots->bare);
    FR_RELEASE_ARRAY(memory, &slots->dead);
    FR_RELEASE_ARRAY(memory, &slots->free_list);
}
