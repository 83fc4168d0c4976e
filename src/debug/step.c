#include "debug/step.h"

#include "persist/compare/hash.h"
#include "persist/snapshot/snapshot.h"

static bool list_pending(fr_entity_manager *entities, fr_entity_array *pending) {
    fr_entities_catch_up(entities);
    for (uint32_t index = 0; index < fr_entities_used(entities); index++) {
        if (fr_record_location(fr_record_at(entities, index)) != FR_SLOT_PENDING) {
            continue;
        }
        if (!FR_RESERVE(&entities->env->memory, pending, pending->count + 1)) {
            return false;
        }
        pending->items[pending->count++] = fr_entity_at(entities, index);
    }
    return true;
}

static void set_locations(fr_entity_manager *entities, const fr_entity_array *list,
                          uint32_t location) {
    for (size_t i = 0; i < list->count; i++) {
        fr_record_set(entities, list->items[i], location);
    }
}

fr_result fr_step_read_world(fr_step *step, fr_world *world, const uint64_t *known, bool wanted) {
    fr_entity_manager *entities = world->entities;
    fr_entity_array pending = {0};
    fr_result result = list_pending(entities, &pending) ? FR_OK : fr_no_memory();
    set_locations(entities, &pending, FR_SLOT_BARE);
    entities->count += pending.count;
    result = result != FR_OK ? result : fr_hash_world(world, (fr_hash_result){.hash = &step->hash});
    if (result == FR_OK && wanted && (known == NULL || *known != step->hash)) {
        step->snapshot = fr_snapshot_new(world->env, true);
        result =
            step->snapshot != NULL ? fr_snapshot_read_world(step->snapshot, world) : fr_no_memory();
    }
    entities->count -= pending.count;
    set_locations(entities, &pending, FR_SLOT_PENDING);
    FR_RELEASE_ARRAY(&entities->env->memory, &pending);
    return result;
}

size_t fr_step_bytes(const fr_step *step) {
    return sizeof *step + FR_ARRAY_BYTES(&step->notes) +
           (step->snapshot != NULL ? atomic_load(&step->snapshot->memory.used) : 0);
}

void fr_steps_clear(fr_steps *steps, fr_memory *memory) {
    for (size_t i = 0; i < steps->count; i++) {
        fr_snapshot_destroy(steps->items[i].snapshot);
        FR_RELEASE_ARRAY(memory, &steps->items[i].notes);
        FR_RELEASE_ARRAY(memory, &steps->items[i].callbacks);
    }
    steps->count = 0;
}
