#include "persist/snapshot/exchanges.h"

#include "world/change/move.h"

/* The stores hear of this many arrivals at once. */
#define ARRIVALS (FR_STRESS ? 3U : 256U)

/* Compares the handles of one archetype with those of its table. */
typedef struct comparison {
    const fr_exchanges *exchanges;
    const fr_archetype *archetype;
    const fr_entity *held;
    uint32_t shared;   /* only the rows below it can have the same entity */
    uint32_t held_end; /* 0 if no store watches for gains */
    uint32_t live_end; /* or for losses */
    uint32_t arrival_count;
    fr_entity *arrivals;
} comparison;

/* Drops the entities that are in the archetype now, and gives how many are left. */
static size_t keep_strangers(const fr_world *world, const fr_archetype *archetype,
                             fr_entity *entities, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const fr_entity entity = entities[i];
        entities[kept] = entity;
        kept += fr_archetype_holding(world->components, entity) != archetype;
    }
    return kept;
}

/* ---- Planning. False means that there is no memory. ---- */

/* If the image is new to the registry, all its entities are taken for new ones. */
static bool plan_arrivals(comparison *job) {
    const fr_transfer *how = job->exchanges->how;
    const uint32_t count = how->since != 0
                               ? (uint32_t)keep_strangers(how->world, job->archetype, job->arrivals,
                                                          job->arrival_count)
                               : job->arrival_count;
    const fr_archetype *root = how->world->components->root;
    job->arrival_count = 0;
    for (uint32_t c = 1; count > 0 && c <= job->archetype->type_count; c++) {
        const fr_type_change change = {job->archetype->columns[c].component, job->arrivals, count};
        if (fr_stores_to_tell(change.component, FR_GAINED, job->archetype, root) != 0 &&
            !fr_stores_plan_gain(how->world, &change,
                                 job->exchanges->gains[change.component->index] += count)) {
            return false;
        }
    }
    return true;
}

FR_INLINE bool compare_rows(comparison *job, fr_span rows) {
    fr_world *world = job->exchanges->how->world;
    fr_entity_array *listed = &world->listed;
    if (rows.position < job->live_end &&
        !FR_RESERVE(&world->env->memory, listed, listed->count + rows.count)) {
        return false;
    }
    const fr_entity *live = fr_handles(rows.row);
    for (uint32_t i = 0; i < rows.count; i++) {
        const uint32_t position = rows.position + i;
        if (position < job->shared && live[i] == job->held[position]) {
            continue;
        }
        if (position < job->live_end) {
            listed->items[listed->count++] = live[i];
        }
        if (position < job->held_end) {
            job->arrivals[job->arrival_count++] = job->held[position];
        }
        if (job->arrival_count == ARRIVALS && !plan_arrivals(job)) {
            return false;
        }
    }
    return true;
}

static bool compare_runs(comparison *job, fr_delta *run) {
    fr_span runs[FR_FETCHED_RUNS];
    for (size_t count = FR_FETCHED_RUNS; count == FR_FETCHED_RUNS;) {
        count = fr_delta_next_runs(run, runs);
        for (size_t i = 0; i < count; i++) {
            fr_prefetch_near(job->held, (ptrdiff_t)(runs[i].position * sizeof(fr_entity)));
        }
        for (size_t i = 0; i < count; i++) {
            if (!compare_rows(job, runs[i])) {
                return false;
            }
        }
    }
    return plan_arrivals(job);
}

static bool stores_watch_gains(const fr_archetype *archetype) {
    uint32_t watchers = 0;
    for (uint32_t c = 1; c <= archetype->type_count; c++) {
        watchers |= archetype->columns[c].component->watchers[FR_GAINED];
    }
    return watchers >= FR_FIRST_STORE_WATCHER;
}

static bool plan_archetype(const fr_exchanges *exchanges, fr_archetype *archetype) {
    const fr_transfer *how = exchanges->how;
    const fr_image_table *table = archetype->table;
    fr_delta run = fr_replaced_rows(how, archetype, 0);
    fr_entity arrivals[ARRIVALS];
    comparison job = {exchanges, archetype, .arrivals = arrivals};
    if (table != NULL) {
        job.held = fr_table_handles(table);
        job.shared = run.shared;
        job.held_end = stores_watch_gains(archetype) ? fr_table_rows(table) : 0;
    }
    if (fr_exit_watchers(how->world->components, archetype) >= FR_FIRST_STORE_WATCHER) {
        job.live_end = archetype->count;
    }
    run.end = (uint32_t)fr_max(job.held_end, job.live_end);
    return compare_runs(&job, &run);
}

bool fr_exchanges_plan(const fr_exchanges *exchanges, const fr_suspects *suspects,
                       const fr_image_tables *tables) {
    fr_entity_array *listed = &exchanges->how->world->listed;
    fr_leavers *next = exchanges->leaving;
    listed->count = 0;
    FR_EACH_SUSPECT (archetype, suspects) {
        const size_t before = listed->count;
        if (archetype->count > 0 && !plan_archetype(exchanges, archetype)) {
            return false;
        }
        if (listed->count > before) {
            *next++ = (fr_leavers){archetype, listed->count - before};
        }
    }
    /* An empty archetype need not be a suspect. */
    for (size_t i = 0; i < tables->count; i++) {
        fr_archetype *archetype = tables->items[i]->archetype;
        if (archetype->count == 0 && !plan_archetype(exchanges, archetype)) {
            return false;
        }
    }
    return true;
}

/* ---- Notifying ---- */

static void notify_losses(const fr_world *world, const fr_archetype *old, const fr_entity *entities,
                          uint32_t count) {
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const fr_archetype *now = fr_archetype_holding(world->components, entities[first]);
        while (end < count && fr_archetype_holding(world->components, entities[end]) == now) {
            end++;
        }
        for (uint32_t c = 1; c <= old->type_count; c++) {
            if (fr_column_of(now, old->columns[c].type) == NULL &&
                fr_stores_to_tell(old->columns[c].component, FR_LOST, old, now) != 0) {
                fr_stores_lose(world, &(fr_type_change){old->columns[c].component, entities + first,
                                                        end - first});
            }
        }
    }
}

void fr_exchanges_notify(const fr_exchanges *exchanges) {
    const fr_world *world = exchanges->how->world;
    fr_entity *entities = world->listed.items;
    for (const fr_leavers *some = exchanges->leaving; some->archetype != NULL; some++) {
        const size_t count = keep_strangers(world, some->archetype, entities, some->count);
        notify_losses(world, some->archetype, entities, (uint32_t)count);
        entities += some->count;
    }
}
