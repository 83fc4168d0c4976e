#include "persist/snapshot/restore.h"

#include "persist/snapshot/survival.h"
#include "world/change/move.h"
#include "world/storage/archetypes.h"

/* Of a run of rows. Beyond that, the hardware fetches ahead by itself. */
#define FETCHED_BYTES 512U

/* Some entities of one archetype whose rows are replaced, and who may be losing its types. They
 * follow one another in the world's `listed`. */
typedef struct leavers {
    const fr_archetype *archetype;
    size_t count;
} leavers;

typedef struct restore {
    const fr_transfer *how;
    fr_world *world;
    fr_arena scratch;
    fr_suspects suspects;
    fr_image_tables tables; /* those that may differ; not its own */
    leavers *leaving;       /* up to one without an archetype */
} restore;

/* Zeroed. NULL if there is no memory. */
static void *take_scratch(restore *r, size_t count, size_t size) {
    const size_t bytes = (count + 1) * size;
    void *items = fr_arena_take(&r->scratch, &r->world->env->blocks, bytes, _Alignof(max_align_t));
    return items != NULL ? memset(items, 0, bytes) : NULL;
}

/* The world's values in a column that are about to be overwritten or dropped. */
static fr_delta replaced_rows(const restore *r, const fr_archetype *archetype, uint32_t column) {
    fr_delta delta = {.archetype = archetype, .column = &archetype->columns[column]};
    const fr_image_table *table = fr_image_listed_table(r->how->image, archetype);
    if (table != NULL) {
        delta = fr_delta_of(r->how, table, column);
    }
    delta.end = archetype->count;
    return delta;
}

/* Walks those rows of a run of handles that have another entity on the other side. Only they can
 * gain or lose a type. `rows` starts empty, at the run's position. */
static bool next_exchanged(const fr_delta *run, const fr_image_table *table, fr_span *rows) {
    const uint32_t base = run->rows.position;
    uint32_t first = rows->position + rows->count - base;
    uint32_t end = run->rows.count;
    if (base < run->shared) {
        const fr_entity *here = fr_handles(run->rows.row);
        const fr_entity *held = fr_table_handles(table) + base;
        while (first < run->rows.count && here[first] == held[first]) {
            first++;
        }
        for (end = first; end < run->rows.count && here[end] != held[end];) {
            end++;
        }
    }
    *rows = (fr_span){.row = {run->rows.row.chunk, run->rows.row.index + first},
                      .position = base + first,
                      .count = end - first};
    return rows->count > 0;
}

/* ---- Plan ---- */

/* Gives the table its archetype, with room for its rows. */
static fr_result admit_table(const restore *r, fr_image_table *table) {
    fr_component_manager *manager = r->world->components;
    fr_component *components[FR_MAX_COMPONENTS];
    fr_result result = FR_OK;
    for (uint32_t c = 0; result == FR_OK && c < table->type_count; c++) {
        result = fr_column_admit(manager, &table->columns[c + 1], &components[c]);
    }
    if (result == FR_OK) {
        result = fr_archetypes_get(manager, components, table->type_count, &table->archetype);
    }
    if (result != FR_OK) {
        return result;
    }
    const size_t rows = fr_table_rows(table);
    return fr_rows_reserve(manager, table->archetype, rows - fr_min(rows, table->archetype->count))
               ? FR_OK
               : fr_no_memory();
}

/* Rows that moved lie scattered, so their misses overlap only if they are asked for together. */
static void fetch_moved_rows(const restore *r, const fr_image_table *table) {
    for (fr_delta run = fr_delta_of(r->how, table, 0); fr_delta_next(&run) && run.only_moved;) {
        for (uint32_t c = 0; c <= table->type_count; c++) {
            const fr_image_column *column = &table->columns[c];
            fr_prefetch((uintptr_t)fr_image_value(column, run.rows.position),
                        fr_min(run.rows.count * column->size, FETCHED_BYTES));
        }
    }
}

/* Any entity that arrives in a row may be gaining the row's types. `totals` is by component. */
static bool plan_gains(const restore *r, const fr_image_table *table, size_t *totals) {
    fr_component *watched[FR_MAX_COMPONENTS];
    size_t count = 0;
    for (uint32_t c = 1; c <= table->type_count; c++) {
        watched[count] = table->archetype->columns[c].component;
        count += watched[count]->watchers[FR_GAINED] >= FR_FIRST_STORE_WATCHER;
    }
    for (fr_delta run = fr_delta_of(r->how, table, 0); count > 0 && fr_delta_next(&run);) {
        for (fr_span rows = {.position = run.rows.position}; next_exchanged(&run, table, &rows);) {
            for (size_t i = 0; i < count; i++) {
                const fr_type_change change = {watched[i], fr_table_handles(table) + rows.position,
                                               rows.count};
                if (!fr_stores_plan_gain(r->world, &change,
                                         totals[watched[i]->index] += change.count)) {
                    return false;
                }
            }
        }
    }
    return true;
}

static bool list_leavers(const restore *r) {
    fr_entity_array *listed = &r->world->listed;
    leavers *next = r->leaving;
    listed->count = 0;
    FR_EACH_SUSPECT (archetype, &r->suspects) {
        if (fr_exit_watchers(r->world->components, archetype) < FR_FIRST_STORE_WATCHER) {
            continue;
        }
        const fr_image_table *table = fr_image_listed_table(r->how->image, archetype);
        next->archetype = archetype;
        for (fr_delta run = replaced_rows(r, archetype, 0); fr_delta_next(&run);) {
            if (!FR_RESERVE(&r->world->env->memory, listed, listed->count + run.rows.count)) {
                return false;
            }
            for (fr_span rows = {.position = run.rows.position};
                 next_exchanged(&run, table, &rows);) {
                memcpy(listed->items + listed->count, fr_handles(rows.row),
                       rows.count * sizeof(fr_entity));
                listed->count += rows.count;
                next->count += rows.count;
            }
        }
        next++;
    }
    return true;
}

/* False if there is no memory. */
static bool list_tables(restore *r) {
    fr_image *image = r->how->image;
    r->suspects = fr_suspects_of(r->how);
    if (!r->suspects.partial) {
        fr_image_sort_tables(image);
        r->tables = image->tables;
        return true;
    }
    r->tables.items = take_scratch(r, r->suspects.count, sizeof(fr_image_table *));
    if (r->tables.items == NULL) {
        return false;
    }
    FR_EACH_SUSPECT (archetype, &r->suspects) {
        r->tables.items[r->tables.count] = fr_image_listed_table(image, archetype);
        r->tables.count += r->tables.items[r->tables.count] != NULL;
    }
    return true;
}

static fr_result plan(restore *r) {
    const fr_component_manager *manager = r->world->components;
    const fr_image_tables *tables = &r->tables;
    const fr_image *image = r->how->image;
    fr_result result = fr_slots_plan_restore(&image->slots, image->memory, r->world->entities);
    FR_EACH_STORE (store, r->world) {
        if (result == FR_OK && store->type->begin_restore != NULL) {
            result = store->type->begin_restore(store, image->stores[fr_store_index(store)]);
        }
    }
    if (result == FR_OK && !list_tables(r)) {
        return fr_no_memory();
    }
    for (size_t i = 0; result == FR_OK && i < tables->count; i++) {
        result = admit_table(r, tables->items[i]);
    }
    if (result != FR_OK) {
        return result;
    }
    size_t *totals = take_scratch(r, manager->components.count, sizeof *totals);
    r->leaving = take_scratch(r, r->suspects.count, sizeof *r->leaving);
    bool planned = totals != NULL && r->leaving != NULL;
    for (size_t i = 0; planned && i < tables->count; i++) {
        if (r->how->cold) {
            fetch_moved_rows(r, tables->items[i]);
        }
        planned = !r->how->structure || plan_gains(r, tables->items[i], totals);
    }
    planned = planned && (!r->how->structure || list_leavers(r)) &&
              fr_survival_plan_restore(r->how, tables);
    return planned ? fr_transfer_plan(r->how, tables) : fr_no_memory();
}

/* ---- Commit ---- */

static void vacate(const restore *r, fr_archetype *archetype) {
    for (uint32_t c = 1; c <= archetype->type_count; c++) {
        const fr_value_type of = fr_values_of(archetype->columns[c].component);
        if (fr_values_need_destroy(of)) {
            for (fr_delta run = replaced_rows(r, archetype, c); fr_delta_next(&run);) {
                fr_values_destroy(r->world->env, of, fr_cell(run.rows.row, run.column),
                                  run.rows.count);
            }
        }
    }
    if (archetype->count > 0 && fr_image_listed_table(r->how->image, archetype) == NULL) {
        fr_rows_truncate(r->world->components, archetype, 0);
    }
}

/* The exact ticks are of no use after a reset, but other snapshots need the stamps. Rows that
 * only moved get theirs with the handles. */
static void commit_column(const restore *r, fr_image_table *table, uint32_t index) {
    const fr_component_manager *manager = r->world->components;
    fr_image_column *column = &table->columns[index];
    const bool copied = column->hooks != NULL && !r->how->moves;
    char *values = copied ? column->copies.bytes : column->values.bytes;
    for (fr_delta run = fr_delta_of(r->how, table, index); fr_delta_next(&run);) {
        fr_values_move(r->world->env, fr_values_of(run.column->component),
                       fr_cell(run.rows.row, run.column), values + run.rows.position * column->size,
                       run.rows.count);
        if (manager->stamping && !run.only_moved) {
            fr_stamps_raise(manager, table->archetype, run.rows.row, run.column, run.rows.count,
                            manager->clock);
        }
    }
    column->copied = 0;
    column->count = r->how->moves ? 0 : column->count;
}

/* The handles go last, as their stamps count for all the columns. */
static void commit_table(const restore *r, fr_image_table *table) {
    fr_component_manager *manager = r->world->components;
    for (uint32_t c = 1; c <= table->type_count; c++) {
        commit_column(r, table, c);
    }
    for (fr_delta run = fr_delta_of(r->how, table, 0); r->how->structure && fr_delta_next(&run);) {
        fr_rows_assign(manager, table->archetype, run.rows.position,
                       fr_table_handles(table) + run.rows.position, run.rows.count);
    }
    if (table->archetype->count > fr_table_rows(table)) {
        fr_rows_truncate(manager, table->archetype, fr_table_rows(table));
    }
}

static void notify_losses(const restore *r) {
    const fr_world *world = r->world;
    const fr_entity *entity = world->listed.items;
    for (const leavers *some = r->leaving; some->archetype != NULL; some++) {
        const fr_archetype *old = some->archetype;
        for (size_t i = 0; i < some->count; i++, entity++) {
            const fr_archetype *now =
                fr_archetype_at(world->components, fr_location_of(world->entities, *entity));
            for (uint32_t c = 1; now != old && c <= old->type_count; c++) {
                if (fr_column_of(now, old->columns[c].type) == NULL) {
                    fr_stores_lose(world, &(fr_type_change){old->columns[c].component, entity, 1});
                }
            }
        }
    }
}

static void commit(const restore *r) {
    fr_component_manager *manager = r->world->components;
    const fr_image *image = r->how->image;
    FR_EACH_STORE (store, r->world) {
        if (store->type->before_restore != NULL) {
            store->type->before_restore(store);
        }
    }
    fr_survival_restore(r->how);
    if (r->how->structure) {
        fr_slots_restore(&image->slots, image->memory, r->world->entities);
    }
    FR_EACH_SUSPECT (archetype, &r->suspects) {
        vacate(r, archetype);
    }
    for (size_t i = 0; i < r->tables.count; i++) {
        commit_table(r, r->tables.items[i]);
    }
    notify_losses(r);
    manager->reset_at = fr_clock_advance(manager) + 1;
    fr_transfer_commit_stores(r->how);
    FR_EACH_STORE (store, r->world) {
        if (store->type->after_restore != NULL) {
            store->type->after_restore(store);
        }
    }
}

fr_result fr_restore(const fr_transfer *how) {
    _Alignas(max_align_t) char room[1024];
    restore r = {how, how->world, .scratch = {NULL, room, sizeof room}};
    fr_thread_transfers++;
    const fr_result result = plan(&r);
    if (result == FR_OK) {
        commit(&r);
    } else {
        fr_away_parts_cancel(&r.world->entities->away, &r.world->env->memory);
    }
    FR_EACH_STORE (store, r.world) {
        if (result != FR_OK && store->type->cancel_begin != NULL) {
            store->type->cancel_begin(store);
        }
    }
    fr_thread_transfers--;
    fr_arena_clear(&r.scratch, &r.world->env->blocks);
    return result;
}
