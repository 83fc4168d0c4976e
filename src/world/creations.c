#include "world/creations.h"

static bool is_created(const fr_entity_manager *entities, size_t index) {
    return fr_slot_is_away(entities, index) ||
           (index < entities->prepared &&
            fr_record_location(fr_record_at(entities, (uint32_t)index)) >= FR_SLOT_BARE);
}

bool fr_creations_start(fr_creations *creations, const fr_entity_manager *entities) {
    if (creations->tracked) {
        return true;
    }
    if (!FR_EXTEND(&entities->env->memory, &creations->marks, fr_entities_used(entities))) {
        return false;
    }
    for (uint32_t i = 0; i < creations->marks.count; i++) {
        creations->marks.items[i] =
            is_created(entities, i) ? fr_mark_of(fr_entity_at(entities, i), 0) : 0;
    }
    creations->tracked = true;
    creations->serial++; /* past the births of snapshots that have none of their own */
    return true;
}

bool fr_creations_reserve(fr_creations *creations, const fr_entity_manager *entities) {
    return !creations->tracked ||
           FR_EXTEND(&entities->env->memory, &creations->marks, fr_entities_used(entities));
}

void fr_creations_give_births(fr_creations *creations, const fr_entity *entities, size_t count,
                              uint32_t *births) {
    for (size_t i = 0; i < count; i++) {
        uint64_t *mark = &creations->marks.items[fr_index_of(entities[i])];
        if (*mark >> 32 != entities[i] >> 32) {
            *mark = fr_mark_of(entities[i], (uint32_t)creations->serial);
        }
        births[i] = (uint32_t)*mark;
    }
}

static bool reaches(fr_progress progress, fr_progress goal) {
    return progress.fresh >= goal.fresh && progress.reused >= goal.reused;
}

fr_progress fr_creations_shared(const fr_creations *creations, uint64_t serial, fr_progress taken) {
    for (uint32_t i = creations->fork_count; i > 0 && creations->forks[i - 1].serial > serial;
         i--) {
        taken.fresh = fr_min64(taken.fresh, creations->forks[i - 1].kept.fresh);
        taken.reused = fr_min64(taken.reused, creations->forks[i - 1].kept.reused);
    }
    return taken;
}

void fr_creations_fork(fr_creations *creations, const fr_entity_manager *entities,
                       fr_progress kept) {
    fr_fork *forks = creations->forks;
    creations->serial++;
    if (reaches(kept,
                (fr_progress){fr_entities_used(entities), fr_entities_free_begin(entities)})) {
        return;
    }
    while (creations->fork_count > 0 && reaches(forks[creations->fork_count - 1].kept, kept)) {
        creations->fork_count--;
    }
    if (creations->fork_count == FR_MAX_FORKS) {
        forks[1].kept = forks[0].kept;
        memmove(forks, forks + 1, --creations->fork_count * sizeof *forks);
    }
    forks[creations->fork_count++] = (fr_fork){creations->serial, kept};
}

const fr_slot_change *fr_creations_change_at(const fr_creations *creations, uint32_t index) {
    size_t begin = 0;
    for (size_t end = creations->changes.count; begin < end;) {
        const size_t middle = begin + (end - begin) / 2;
        const fr_slot_change *change = &creations->changes.items[middle];
        if (fr_changed_slot(change) == index) {
            return change;
        }
        begin = fr_changed_slot(change) < index ? middle + 1 : begin;
        end = fr_changed_slot(change) < index ? end : middle;
    }
    return NULL;
}

size_t fr_creations_bytes(const fr_creations *creations) {
    return FR_ARRAY_BYTES(&creations->marks) + FR_ARRAY_BYTES(&creations->changes);
}

void fr_creations_trim(fr_creations *creations, const fr_entity_manager *entities) {
    while (creations->marks.count > 0 && !is_created(entities, creations->marks.count - 1)) {
        creations->marks.count--;
    }
    FR_SHRINK(&entities->env->memory, &creations->marks);
    FR_RELEASE_ARRAY(&entities->env->memory, &creations->changes);
}

void fr_creations_destroy(fr_creations *creations, fr_memory *memory) {
    FR_RELEASE_ARRAY(memory, &creations->marks);
    FR_RELEASE_ARRAY(memory, &creations->changes);
}
