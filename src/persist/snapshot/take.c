#include "persist/snapshot/take.h"

#include "persist/snapshot/packing.h"
#include "persist/snapshot/survival.h"

static bool reserve_tables(const fr_transfer *how, const fr_suspects *suspects,
                           fr_image_tables *next) {
    fr_image *image = how->image;
    next->count = 0;
    if (!FR_RESERVE(image->memory, next, how->world->components->occupied) ||
        !FR_RESERVE(image->memory, &image->tables, how->world->components->occupied)) {
        return false;
    }
    FR_EACH_SUSPECT (archetype, suspects) {
        if (archetype->count == 0) {
            continue;
        }
        fr_image_table *table =
            fr_room_reserve(how->room, image, archetype, how->world->creations.tracked);
        if (table == NULL) {
            return false;
        }
        table->archetype = archetype;
        next->items[next->count++] = table;
    }
    return true;
}

/* Plain values that only moved are left to commit_handles. */
static void commit_column(const fr_transfer *how, fr_image_table *table, uint32_t index) {
    fr_env *env = how->world->env;
    fr_image_column *column = &table->columns[index];
    fr_delta run = fr_delta_of(how, table, index);
    fr_hooks *hooks = run.column->component->hooks;
    if (column->hooks != NULL) {
        fr_delta old = run;
        for (old.end = column->size > 0 ? old.shared : 0; fr_delta_next(&old);) {
            fr_column_destroy_values(env, column, old.rows.position,
                                     old.rows.position + old.rows.count);
        }
        fr_column_destroy_values(env, column, old.shared, column->count);
    }
    fr_hooks_hold(&column->hooks, hooks);
    for (run.skips_moves = hooks == NULL; fr_delta_next(&run);) {
        if (hooks == NULL) {
            fr_transfer_rows(how, table, index, &run.rows);
        } else {
            fr_column_move(env, column, fr_image_value(column, run.rows.position),
                           column->copies.bytes + run.rows.position * column->size, run.rows.count);
        }
    }
    column->count = table->archetype->count;
    column->copied = 0;
}

static void commit_handles(const fr_transfer *how, fr_image_table *table) {
    bool moved = false;
    for (fr_delta run = fr_delta_of(how, table, 0); fr_delta_next(&run);) {
        moved |= run.only_moved;
        fr_transfer_rows(how, table, 0, &run.rows);
        fr_transfer_moved_values(how, table, &run);
    }
    table->columns[0].count = table->archetype->count;
    if (moved) {
        fr_move_ticks_keep(how->world->components, table->archetype);
    }
}

static void commit_table(const fr_transfer *how, fr_image_table *table) {
    for (uint32_t c = 1; c <= table->type_count; c++) {
        commit_column(how, table, c);
    }
    commit_handles(how, table);
}

static void empty_table(const fr_transfer *how, fr_image_table *table) {
    for (uint32_t c = 0; c <= table->type_count; c++) {
        fr_column_empty(how->world->env, &table->columns[c]);
    }
}

static void list_table(fr_image_tables *tables, fr_image_table *table) {
    table->listed = true;
    table->place = tables->count;
    tables->items[tables->count++] = table;
}

static void commit_all(const fr_transfer *how, const fr_image_tables *next) {
    fr_image_tables *tables = &how->image->tables;
    fr_image_sort_tables(how->image);
    for (size_t i = 0; i < tables->count; i++) {
        tables->items[i]->listed = false;
    }
    for (size_t i = 0; i < next->count; i++) {
        next->items[i]->listed = true;
        commit_table(how, fr_table_in_turn(next, i));
    }
    for (size_t i = 0; i < tables->count; i++) {
        if (!tables->items[i]->listed) {
            empty_table(how, tables->items[i]);
        }
    }
    for (tables->count = 0; tables->count < next->count;) {
        list_table(tables, next->items[tables->count]);
    }
}

static void commit_some(const fr_transfer *how, const fr_suspects *suspects,
                        const fr_image_tables *next) {
    fr_image *image = how->image;
    fr_image_tables *tables = &image->tables;
    for (size_t i = 0; i < next->count; i++) {
        commit_table(how, next->items[i]);
    }
    FR_EACH_SUSPECT (archetype, suspects) {
        fr_image_table *table =
            archetype->count == 0 ? fr_image_listed_table(image, archetype) : NULL;
        if (table != NULL) {
            empty_table(how, table);
            table->listed = false;
            tables->items[table->place] = tables->items[--tables->count];
            tables->items[table->place]->place = table->place;
            image->unsorted = true;
        }
    }
    for (size_t i = 0; i < next->count; i++) {
        if (!next->items[i]->listed) {
            list_table(tables, next->items[i]);
            image->unsorted = true;
        }
    }
}

/* In all the world's archetypes. */
static size_t count_rows(const fr_image *image, const fr_suspects *suspects) {
    size_t rows = suspects->partial ? image->rows : 0;
    FR_EACH_SUSPECT (archetype, suspects) {
        const fr_image_table *table =
            suspects->partial ? fr_image_listed_table(image, archetype) : NULL;
        rows = rows + archetype->count - (table != NULL ? fr_table_rows(table) : 0);
    }
    return rows;
}

fr_result fr_take(const fr_transfer *how, fr_image_tables *next) {
    fr_image *image = how->image;
    fr_entity_manager *entities = how->world->entities;
    const fr_suspects suspects = fr_suspects_of(how);
    if (!fr_image_add_stores(image, how->world) || !reserve_tables(how, &suspects, next)) {
        return fr_no_memory();
    }
    const size_t bare = entities->count - count_rows(image, &suspects);
    if (!fr_survival_plan_take(how, bare)) {
        return fr_no_memory();
    }
    fr_result result =
        how->structure ? fr_slots_plan_take(&image->slots, image->memory, entities, bare) : FR_OK;
    result = result != FR_OK ? result : fr_transfer_plan(how, next);
    if (result != FR_OK) {
        fr_away_parts_cancel(&image->slots.away, image->memory);
        return result;
    }
    fr_room_pack(how->room, image); /* now, while new buffers have nothing to move */
    if (how->structure) {
        fr_slots_take(&image->slots, image->memory, entities, bare);
    }
    fr_survival_take(how, next);
    if (suspects.partial) {
        commit_some(how, &suspects, next);
    } else {
        commit_all(how, next);
    }
    image->rows = entities->count - bare;
    fr_transfer_commit_stores(how);
    fr_transfer_end_copies(how);
    fr_room_tidy(how->room, image);
    return FR_OK;
}
