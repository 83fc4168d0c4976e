#include "persist/snapshot/restore.h"

#include "persist/snapshot/exchanges.h"
#include "persist/snapshot/survival.h"
#include "world/storage/archetypes.h"
#include "world/storage/rows.h"

typedef struct restore {
    const fr_transfer *how;
    fr_world *world;
    fr_arena scratch;
    fr_suspects suspects;
    fr_image_tables tables; /* those that may differ; not its own */
    fr_exchanges exchanges;
} restore;

/* Zeroed. NULL if there is no memory. */
static void *take_scratch(restore *r, size_t count, size_t size) {
    return fr_arena_take_zeroed(&r->scratch, &r->world->env->blocks, count, size);
}

/* ---- Plan ---- */

static fr_result find_archetype(fr_component_manager *manager, fr_image_table *table) {
    fr_component *components[FR_MAX_COMPONENTS];
    fr_result result = FR_OK;
    for (uint32_t c = 0; result == FR_OK && c < table->type_count; c++) {
        result = fr_column_admit(manager, &table->columns[c + 1], &components[c]);
    }
    return result != FR_OK
               ? result
               : fr_archetypes_get(manager, components, table->type_count, &table->archetype);
}

/* Pairs the table with its archetype, and makes room there for its rows. A load has just made its
 * tables for their archetypes. */
static fr_result admit_table(const restore *r, fr_image_table *table) {
    fr_component_manager *manager = r->world->components;
    const fr_result result = r->how->moves ? FR_OK : find_archetype(manager, table);
    if (result != FR_OK) {
        return result;
    }
    table->archetype->table = table;
    const size_t rows = fr_table_rows(table);
    return fr_rows_reserve(manager, table->archetype, rows - fr_min(rows, table->archetype->count))
               ? FR_OK
               : fr_no_memory();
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
        result = admit_table(r, fr_table_in_turn(tables, i));
    }
    if (result != FR_OK) {
        return result;
    }
    r->exchanges =
        (fr_exchanges){r->how, take_scratch(r, manager->components.count, sizeof(size_t)),
                       take_scratch(r, r->suspects.count, sizeof(fr_leavers))};
    const bool planned =
        r->exchanges.gains != NULL && r->exchanges.leaving != NULL &&
        (!r->how->structure || fr_exchanges_plan(&r->exchanges, &r->suspects, tables)) &&
        fr_survival_plan_restore(r->how, tables);
    return planned ? fr_transfer_plan(r->how, tables) : fr_no_memory();
}

/* ---- Commit ---- */

static void vacate(const restore *r, fr_archetype *archetype) {
    for (uint32_t c = 1; c <= archetype->type_count; c++) {
        const fr_value_type of = fr_values_of(archetype->columns[c].component);
        if (fr_values_need_destroy(of)) {
            for (fr_delta run = fr_replaced_rows(r->how, archetype, c); fr_delta_next(&run);) {
                fr_values_destroy(r->world->env, of, fr_cell(run.rows.row, run.column),
                                  run.rows.count);
            }
        }
    }
    if (archetype->count > 0 && archetype->table == NULL) {
        fr_rows_truncate(r->world->components, archetype, 0);
    }
}

/* The exact ticks are of no use after a reset, but other snapshots need the stamps. Rows that
 * only moved get theirs with the handles, and plain values too. */
static void commit_column(const restore *r, fr_image_table *table, uint32_t index, fr_delta run) {
    const fr_component_manager *manager = r->world->components;
    fr_image_column *column = &table->columns[index];
    const bool copied = column->hooks != NULL && !r->how->moves;
    char *values = copied ? column->copies.bytes : column->values.bytes;
    const bool plain = fr_column_is_plain(table, index);
    for (run.skips_moves = plain; fr_delta_next(&run);) {
        if (plain) {
            fr_transfer_rows(r->how, table, index, &run.rows);
        } else {
            fr_values_move(r->world->env, fr_values_of(run.column->component),
                           fr_cell(run.rows.row, run.column),
                           values + run.rows.position * column->size, run.rows.count);
        }
        if (manager->stamping && !run.only_moved) {
            fr_stamps_raise(manager, table->archetype, run.rows.row, run.column, run.rows.count,
                            manager->clock);
        }
    }
    column->copied = 0;
    column->count = r->how->moves ? 0 : column->count;
}

/* Each step searches by stamps that no earlier one raises: columns with hooks by their own and
 * the handles', the handles by their own and the plain columns', and those by their own. */
static void commit_table(const restore *r, fr_image_table *table) {
    fr_component_manager *manager = r->world->components;
    for (uint32_t c = 1; c <= table->type_count; c++) {
        if (!fr_column_is_plain(table, c)) {
            commit_column(r, table, c, fr_delta_of(r->how, table, c));
        }
    }
    fr_delta handles = fr_delta_of(r->how, table, 0);
    while (fr_delta_next(&handles)) {
        fr_transfer_moved_values(r->how, table, &handles);
        if (r->how->structure) {
            fr_rows_assign(manager, table->archetype, handles.rows.position,
                           fr_table_handles(table) + handles.rows.position, handles.rows.count);
        }
    }
    for (uint32_t c = 1; c <= table->type_count; c++) {
        if (fr_column_is_plain(table, c)) {
            fr_delta run = fr_delta_of(r->how, table, c);
            run.shared = handles.shared; /* as it was before rows were added */
            commit_column(r, table, c, run);
        }
    }
    if (table->archetype->count > fr_table_rows(table)) {
        fr_rows_truncate(manager, table->archetype, fr_table_rows(table));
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
        commit_table(r, fr_table_in_turn(&r->tables, i));
    }
    fr_transfer_end_copies(r->how);
    fr_exchanges_notify(&r->exchanges);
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
