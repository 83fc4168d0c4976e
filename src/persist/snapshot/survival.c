#include "persist/snapshot/survival.h"

#include <stdlib.h>

static uint32_t *births_of(const fr_image_table *table) {
    return (uint32_t *)(void *)table->births.values.bytes;
}

/* ---- Taking ---- */

bool fr_survival_plan_take(const fr_transfer *how, size_t bare) {
    fr_world *world = how->world;
    return !world->creations.tracked ||
           (fr_creations_reserve(&world->creations, world->entities) &&
            FR_RESERVE(how->image->memory, &how->image->bare_births, bare));
}

void fr_survival_take(const fr_transfer *how, const fr_image_tables *tables) {
    fr_creations *creations = &how->world->creations;
    fr_image *image = how->image;
    const bool whole = !image->has_births || !how->same_origin;
    image->has_births = creations->tracked;
    image->serial = creations->serial;
    if (!creations->tracked || !(whole || how->structure)) {
        return;
    }
    creations->serial++;
    for (size_t i = 0; i < tables->count; i++) {
        fr_image_table *table = tables->items[i];
        fr_delta run = fr_delta_of(how, table, 0);
        for (run.shared = whole ? 0 : run.shared; fr_delta_next(&run);) {
            fr_creations_give_births(creations, fr_handles(run.rows.row), run.rows.count,
                                     births_of(table) + run.rows.position);
        }
        table->births.count = table->archetype->count;
    }
    fr_creations_give_births(creations, image->slots.bare.items, image->slots.bare.count,
                             image->bare_births.items);
    image->bare_births.count = image->slots.bare.count;
}

/* ---- Restoring ---- */

static fr_progress shared_with(const fr_transfer *how) {
    const fr_image *image = how->image;
    return how->same_origin
               ? fr_creations_shared(&how->world->creations, image->serial,
                                     (fr_progress){image->slots.used, image->slots.free_begin})
               : (fr_progress){0};
}

typedef struct listing {
    const fr_transfer *how;
    fr_progress shared; /* for an image without births */
    bool complete;
} listing;

/* Nothing of another registry or a save has a mark, and so none of it is in any snapshot. */
static uint64_t mark_of(const listing *job, fr_entity entity, const uint32_t *births, size_t row) {
    const fr_image *image = job->how->image;
    if (!job->how->same_origin) {
        return 0;
    }
    if (image->has_births) {
        return fr_mark_of(entity, births[row]);
    }
    const bool is_shared = fr_index_of(entity) < job->shared.fresh &&
                           (entity >> 32 == 1 || image->slots.free_begin == job->shared.reused);
    return fr_mark_of(entity, is_shared ? 0 : (uint32_t)image->serial + 1);
}

/* The same for one who is away in the image. */
static uint64_t mark_in_part(const fr_world *world, const fr_away_part *part, size_t place) {
    return part->born_in == world->components->identity
               ? fr_mark_of(part->entities[place], fr_away_births(part)[place])
               : 0;
}

static void list_change(listing *job, uint32_t index, fr_slot_change change) {
    fr_world *world = job->how->world;
    fr_creations *creations = &world->creations;
    const uint32_t location = fr_record_location(fr_record_at(world->entities, index));
    const bool away = fr_slot_is_away(world->entities, index);
    if (location >= FR_SLOT_BARE || away) {
        change.before = fr_entity_at(world->entities, index);
    } else {
        /* The restore may have the slot give that handle again. */
        creations->marks.items[index] = 0;
    }
    change.survives = change.before == change.after && change.mark != 0 &&
                      change.mark == creations->marks.items[index];
    if (change.survives ? !away && change.archetype == fr_archetype_at(world->components, location)
                        : change.before == FR_NO_ENTITY && change.after == FR_NO_ENTITY) {
        return;
    }
    job->complete = job->complete && FR_RESERVE(&world->env->memory, &creations->changes,
                                                creations->changes.count + 1);
    if (job->complete) {
        creations->changes.items[creations->changes.count++] = change;
    }
}

static void list_vacancy(void *job, uint32_t index) {
    list_change(job, index, (fr_slot_change){0});
}

static void list_leavers(listing *job, const fr_away_part *part) {
    const fr_world *world = job->how->world;
    for (size_t i = 0; i < part->count; i++) {
        const uint32_t index = fr_index_of(part->entities[i]);
        /* Without a birth, only its handle tells who it is. */
        const uint64_t mark = mark_in_part(world, part, i);
        const bool is_same = index < world->entities->prepared &&
                             fr_entity_at(world->entities, index) == part->entities[i] &&
                             (mark == 0 || mark == world->creations.marks.items[index]);
        list_change(job, index, (fr_slot_change){.goes_away = is_same});
    }
}

static void list_arrival(listing *job, const fr_archetype *archetype, const fr_entity *entities,
                         const uint32_t *births, size_t row) {
    list_change(job, fr_index_of(entities[row]),
                (fr_slot_change){.after = entities[row],
                                 .archetype = archetype,
                                 .mark = mark_of(job, entities[row], births, row)});
}

static int by_slot(const void *a, const void *b) {
    const uint32_t first = fr_changed_slot(a);
    const uint32_t second = fr_changed_slot(b);
    return (first > second) - (first < second);
}

/* Whatever leaves the world gives way to something of the image's, if only a free slot. */
bool fr_survival_plan_restore(const fr_transfer *how, const fr_image_tables *tables) {
    fr_world *world = how->world;
    fr_creations *creations = &world->creations;
    const fr_image *image = how->image;
    creations->changes.count = 0;
    if (!creations->tracked && how->since == 0 && fr_slots_have_unused(&image->slots) &&
        !fr_creations_start(creations, world->entities)) {
        return false;
    }
    if (!creations->tracked || !how->structure) {
        return true;
    }
    if (!FR_EXTEND(&world->env->memory, &creations->marks,
                   fr_max(fr_entities_used(world->entities), image->slots.used))) {
        return false;
    }
    listing job = {how, shared_with(how), true};
    fr_slots_each_vacancy(&image->slots, world->entities, list_vacancy, &job);
    for (size_t i = 0; i < world->entities->away.planned.count; i++) {
        list_leavers(&job, world->entities->away.planned.items[i]);
    }
    for (size_t i = 0; i < image->slots.bare.count; i++) {
        list_arrival(&job, world->components->root, image->slots.bare.items,
                     image->bare_births.items, i);
    }
    for (size_t i = 0; i < tables->count; i++) {
        const fr_image_table *table = tables->items[i];
        for (fr_delta run = fr_delta_of(how, table, 0); fr_delta_next(&run);) {
            for (size_t k = 0; k < run.rows.count; k++) {
                list_arrival(&job, table->archetype, fr_table_handles(table), births_of(table),
                             run.rows.position + k);
            }
        }
    }
    if (job.complete && creations->changes.count > 1) {
        qsort(creations->changes.items, creations->changes.count, sizeof(fr_slot_change), by_slot);
    }
    return job.complete;
}

void fr_survival_restore(const fr_transfer *how) {
    fr_creations *creations = &how->world->creations;
    if (!creations->tracked) {
        fr_creations_fork(creations, how->world->entities, shared_with(how));
        how->image->serial = how->same_origin ? creations->serial : how->image->serial;
    }
    for (size_t i = 0; i < creations->changes.count; i++) {
        const fr_slot_change *change = &creations->changes.items[i];
        creations->marks.items[fr_changed_slot(change)] = change->mark;
    }
    const fr_away_parts *away = &how->world->entities->away;
    for (size_t i = 0; creations->tracked && i < away->planned.count; i++) {
        const fr_away_part *part = away->planned.items[i];
        for (size_t k = 0; k < part->count; k++) {
            creations->marks.items[fr_index_of(part->entities[k])] =
                mark_in_part(how->world, part, k);
        }
    }
}
