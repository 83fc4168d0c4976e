#include "world/change/part.h"

#include <stdlib.h>

#include "world/change/change.h"
#include "world/field/print.h"

/* ---- Lists in order of index ---- */

static uint64_t index_first(fr_entity entity) {
    return entity << 32 | entity >> 32;
}

static int compare_handles(const void *a, const void *b) {
    const uint64_t first = index_first(*(const fr_entity *)a);
    const uint64_t second = index_first(*(const fr_entity *)b);
    return (first > second) - (first < second);
}

size_t fr_place_among(const fr_entity *entities, size_t count, fr_entity entity) {
    const fr_entity *found =
        count > 0 ? bsearch(&entity, entities, count, sizeof entity, compare_handles) : NULL;
    return found != NULL ? (size_t)(found - entities) : count;
}

void fr_entities_sort(fr_entity_array *list) {
    if (list->count < 2) {
        return;
    }
    qsort(list->items, list->count, sizeof *list->items, compare_handles);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        list->items[kept] = list->items[i];
        kept += list->items[i] != list->items[kept - 1];
    }
    list->count = kept;
}

/* ---- Listing. False means that there is no memory. ---- */

static bool append_all(fr_memory *memory, fr_entity_array *list, const fr_entity *entities,
                       size_t count) {
    if (!FR_RESERVE(memory, list, list->count + count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        list->items[list->count++] = entities[i];
    }
    return true;
}

/* Adds the dependants of all that `order` has or gets. With `covered`, those who are among
 * `entities` are noted there instead. */
static bool add_dependants(fr_part *part, bool *covered) {
    fr_world *world = part->world;
    for (size_t i = 0; i < part->order.count; i++) {
        const fr_entity entity = part->order.items[i];
        for (uint32_t bits = world->entity_stores; bits != 0; bits &= bits - 1) {
            const fr_store *store = fr_store_by_watcher(world, bits);
            for (fr_entity next = FR_NO_ENTITY;
                 store->type->next_dependant != NULL &&
                 (next = store->type->next_dependant(store, entity, next)) != FR_NO_ENTITY;) {
                if (covered != NULL && fr_part_has(part, next)) {
                    covered[fr_part_place(part, next)] = true;
                } else if (!append_all(&world->env->memory, &part->order, &next, 1)) {
                    return false;
                }
            }
        }
    }
    return true;
}

/* A first walk finds the roots that lie under others, and visits no entity twice however they nest.
 */
static bool list_topmost(fr_part *part, const fr_entity *roots, size_t count) {
    fr_memory *memory = &part->world->env->memory;
    FR_ARRAY_OF(bool) covered = {0};
    bool listed = append_all(memory, &part->entities, roots, count);
    fr_entities_sort(&part->entities);
    listed = listed && FR_EXTEND(memory, &covered, part->entities.count) &&
             append_all(memory, &part->order, part->entities.items, part->entities.count) &&
             add_dependants(part, covered.items);
    part->order.count = 0;
    for (size_t i = 0; listed && covered.items != NULL && i < count; i++) {
        bool *seen = &covered.items[fr_part_place(part, roots[i])];
        listed = *seen || append_all(memory, &part->order, &roots[i], 1);
        *seen = true;
    }
    part->entities.count = 0;
    FR_RELEASE_ARRAY(memory, &covered);
    return listed;
}

fr_result fr_part_gather(fr_part *part, fr_world *world, const fr_entity *roots, size_t count) {
    *part = (fr_part){.world = world};
    if (roots == NULL && count > 0) {
        return fr_null_argument("roots");
    }
    for (size_t i = 0; i < count; i++) {
        const fr_result checked = fr_check_created(world->entities, roots[i]);
        if (checked != FR_OK) {
            return checked;
        }
    }
    if (!list_topmost(part, roots, count) || !add_dependants(part, NULL) ||
        !append_all(&world->env->memory, &part->entities, part->order.items, part->order.count)) {
        return fr_no_memory();
    }
    fr_entities_sort(&part->entities);
    return FR_OK;
}

void fr_part_release(fr_part *part) {
    FR_RELEASE_ARRAY(&part->world->env->memory, &part->entities);
    FR_RELEASE_ARRAY(&part->world->env->memory, &part->order);
}

/* ---- Taking out ---- */

fr_result fr_part_plan_leaving(const fr_part *part, uint64_t id, fr_away_part **away) {
    fr_entity_manager *entities = part->world->entities;
    *away = NULL;
    if (part->entities.count == 0) {
        return FR_OK;
    }
    fr_creations *creations = &part->world->creations;
    if (!fr_creations_reserve(creations, entities)) {
        return fr_no_memory();
    }
    *away = fr_away_part_new(&entities->env->memory, id, part->entities.count);
    if (*away == NULL) {
        return fr_no_memory();
    }
    memcpy((*away)->entities, part->entities.items, part->entities.count * sizeof(fr_entity));
    if (creations->tracked) {
        creations->serial++;
        fr_creations_give_births(creations, (*away)->entities, (*away)->count,
                                 fr_away_births(*away));
        (*away)->born_in = part->world->components->identity;
    }
    return fr_away_reserve(entities, *away) ? FR_OK : fr_no_memory();
}

void fr_part_leave(const fr_part *part, fr_away_part *away) {
    fr_world *world = part->world;
    if (away != NULL) {
        fr_away_add(world->entities, away);
    }
    for (size_t i = part->order.count; i > 0; i--) {
        const fr_entity entity = part->order.items[i - 1];
        fr_strip_entity(world, entity, fr_stores_holding(world, entity), false);
        fr_away_leave(world->entities, entity);
    }
}

void fr_part_destroy(const fr_part *part, const fr_heir *heir) {
    fr_world *world = part->world;
    const fr_free_mark before = fr_destroy_begin(world);
    world->heir = heir;
    for (size_t i = part->order.count; i > 0; i--) {
        const fr_entity entity = part->order.items[i - 1];
        fr_strip_entity(world, entity, fr_stores_holding(world, entity), true);
        fr_entities_free(world->entities, entity);
    }
    world->heir = NULL;
    fr_destroy_end(world, before);
}

fr_result fr_change_discard(fr_world *world, fr_entity entity) {
    const fr_away_part *part = fr_away_part_of(world->entities, entity);
    if (part == NULL) {
        return fr_raise(FR_ERROR_STALE, "entity %s is not away; ask fr_entity_away first",
                        fr_label_of(world->entities, entity).text);
    }
    const fr_free_mark before = fr_destroy_begin(world);
    fr_away_discard(world->entities, part);
    fr_destroy_end(world, before);
    return FR_OK;
}
