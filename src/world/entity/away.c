#include "world/entity/away.h"

static size_t place_of_part(const fr_entity_manager *entities, fr_entity member) {
    return fr_away_parts_place(&entities->away,
                               entities->first_away.items[fr_index_of(member)] - 1);
}

const fr_away_part *fr_away_part_of(const fr_entity_manager *entities, fr_entity entity) {
    return fr_is_away(entities, entity) ? entities->away.all.items[place_of_part(entities, entity)]
                                        : NULL;
}

static bool reserve_indices(fr_entity_manager *entities, const fr_away_part *part) {
    const size_t end = (size_t)fr_index_of(part->entities[part->count - 1]) + 1;
    return FR_EXTEND(&entities->env->memory, &entities->first_away, end);
}

static void set_away(const fr_entity_manager *entities, const fr_away_part *part, bool away) {
    for (size_t i = 0; i < part->count; i++) {
        entities->first_away.items[fr_index_of(part->entities[i])] =
            away ? fr_index_of(part->entities[0]) + 1 : 0;
    }
}

bool fr_away_reserve(fr_entity_manager *entities, const fr_away_part *part) {
    return FR_RESERVE(&entities->env->memory, &entities->away.all, entities->away.all.count + 1) &&
           reserve_indices(entities, part);
}

void fr_away_add(fr_entity_manager *entities, fr_away_part *part) {
    fr_away_parts_add(&entities->away, part);
    set_away(entities, part, true);
}

void fr_away_leave(fr_entity_manager *entities, fr_entity entity) {
    const uint32_t index = fr_index_of(entity);
    fr_record_set(entities, entity, FR_SLOT_FREE);
    entities->count--;
    entities->version++;
    if (index < entities->dying.count) {
        entities->dying.items[index] = false;
    }
}

void fr_away_forget(fr_entity_manager *entities, const fr_away_part *part) {
    const size_t place = place_of_part(entities, part->entities[0]);
    set_away(entities, part, false);
    fr_away_parts_delete(&entities->away, &entities->env->memory, place);
}

void fr_away_discard(fr_entity_manager *entities, const fr_away_part *part) {
    entities->count += part->count;
    for (size_t i = 0; i < part->count; i++) {
        fr_entities_free(entities, part->entities[i]);
    }
    fr_away_forget(entities, part);
}

/* ---- Restores and loads ---- */

bool fr_away_plan_restore(fr_entity_manager *entities, const fr_away_parts *parts) {
    bool planned = fr_away_parts_plan(&entities->away, &entities->env->memory, parts);
    for (size_t i = 0; planned && i < entities->away.planned.count; i++) {
        planned = reserve_indices(entities, entities->away.planned.items[i]);
    }
    return planned;
}

void fr_away_restore(fr_entity_manager *entities, const fr_away_parts *parts) {
    fr_away_parts *away = &entities->away;
    for (size_t i = 0, place = 0; away->serial != parts->serial && i < away->all.count; i++) {
        if (!fr_away_parts_have(parts, away->all.items[i], &place)) {
            set_away(entities, away->all.items[i], false);
        }
    }
    for (size_t i = 0; i < away->planned.count; i++) {
        const fr_away_part *part = away->planned.items[i];
        set_away(entities, part, true);
        for (const fr_entity *at = part->entities; at < part->entities + part->count; at++) {
            fr_record_set(entities, *at, FR_SLOT_FREE);
        }
    }
    fr_away_parts_assign(away, &entities->env->memory, parts);
}
