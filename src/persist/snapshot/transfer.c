#include "persist/snapshot/transfer.h"

/* Beyond one archetype in so many, sorting the changed ones costs more than visiting all. */
#define MOST_SORTED_SHARE (FR_STRESS ? 2U : 8U)
#define ALWAYS_SORTED 4U

static bool suspect_precedes(const fr_link *a, const fr_link *b) {
    return fr_archetype_precedes(fr_suspect_at(a), fr_suspect_at(b));
}

static fr_suspects occupied_archetypes(const fr_world *world) {
    fr_suspects all = {.count = world->components->occupied};
    fr_link **end = &all.first;
    FR_EACH_OCCUPIED (archetype, &world->queries) {
        *end = &archetype->listed;
        end = &(*end)->next;
        archetype->table = NULL;
    }
    *end = NULL;
    return all;
}

fr_suspects fr_suspects_of(const fr_transfer *how) {
    const fr_component_manager *manager = how->world->components;
    /* Births that were never taken are missing for all rows. */
    if (!fr_transfer_by_stamps(how) || !how->same_origin ||
        how->image->has_births != how->world->creations.tracked) {
        return occupied_archetypes(how->world);
    }
    fr_suspects changed = {.partial = true};
    FR_EACH_STAMPED (id, &manager->written, how->since) {
        fr_archetype *archetype = manager->archetypes.items[id];
        if (changed.count > manager->occupied / MOST_SORTED_SHARE + ALWAYS_SORTED) {
            return occupied_archetypes(how->world);
        }
        if (archetype != NULL) {
            archetype->listed.next = changed.first;
            archetype->table = NULL;
            changed.first = &archetype->listed;
            changed.count++;
        }
    }
    changed.first = fr_list_sort(changed.first, suspect_precedes);
    return changed;
}

fr_delta fr_delta_of(const fr_transfer *how, const fr_image_table *table, uint32_t column) {
    const fr_archetype *archetype = table->archetype;
    const fr_image_column *held = &table->columns[column];
    /* A column cannot keep values that other hooks than the new ones have to destroy. */
    const bool other_hooks =
        how->taking && column > 0 && held->hooks != archetype->columns[column].component->hooks;
    const bool related = how->since != 0 && !other_hooks;
    const bool is_tag = held->size == 0;
    return (fr_delta){
        .archetype = archetype,
        .column = &archetype->columns[column],
        .since = how->since,
        .clock = how->world->components->clock,
        .shared = related ? (uint32_t)fr_min(held->count, archetype->count) : 0,
        .end = is_tag ? 0 : (how->taking ? archetype->count : held->count),
    };
}

fr_delta fr_replaced_rows(const fr_transfer *how, const fr_archetype *archetype, uint32_t column) {
    fr_delta delta = {.archetype = archetype, .column = &archetype->columns[column]};
    if (archetype->table != NULL) {
        delta = fr_delta_of(how, archetype->table, column);
    }
    delta.end = archetype->count;
    return delta;
}

static fr_result copy_column(const fr_transfer *how, fr_image_table *table, uint32_t index) {
    fr_image_column *column = &table->columns[index];
    fr_result result = FR_OK;
    for (fr_delta run = fr_delta_of(how, table, index); result == FR_OK && fr_delta_next(&run);) {
        const char *from = how->taking ? fr_cell(run.rows.row, run.column)
                                       : fr_image_value(column, run.rows.position);
        result = fr_column_copy(how->world->env, run.column->component, column, from,
                                run.rows.position, run.rows.count);
    }
    return result;
}

static void discard_copies(const fr_transfer *how, fr_image_table *table) {
    for (uint32_t c = 1; c <= table->type_count; c++) {
        fr_image_column *column = &table->columns[c];
        fr_delta run = fr_delta_of(how, table, c);
        for (run.end = column->copied; fr_delta_next(&run);) {
            fr_values_destroy(how->world->env, fr_values_of(run.column->component),
                              column->copies.bytes + run.rows.position * column->size,
                              run.rows.count);
        }
        column->copied = 0;
    }
}

static fr_store_image *image_of(const fr_transfer *how, const fr_store *store) {
    return how->image->stores[fr_store_index(store)];
}

static void cancel(const fr_transfer *how, const fr_image_tables *tables) {
    for (size_t i = 0; !how->moves && i < tables->count; i++) {
        discard_copies(how, tables->items[i]);
    }
    FR_EACH_STORE (store, how->world) {
        if (store->type->cancel != NULL) {
            store->type->cancel(store, image_of(how, store), how);
        }
    }
}

fr_result fr_transfer_plan(const fr_transfer *how, const fr_image_tables *tables) {
    fr_result result = FR_OK;
    for (size_t i = 0; !how->moves && i < tables->count; i++) {
        fr_image_table *table = tables->items[i];
        for (uint32_t c = 1; result == FR_OK && c <= table->type_count; c++) {
            if (fr_component_owns(table->archetype->columns[c].component)) {
                result = copy_column(how, table, c);
            }
        }
    }
    FR_EACH_STORE (store, how->world) {
        const fr_store_type *type = store->type;
        if (result == FR_OK && (how->taking ? type->plan_take : type->plan_restore) != NULL) {
            result = (how->taking ? type->plan_take
                                  : type->plan_restore)(store, image_of(how, store), how);
        }
    }
    if (result != FR_OK) {
        cancel(how, tables);
    }
    return result;
}

void fr_transfer_commit_stores(const fr_transfer *how) {
    FR_EACH_STORE (store, how->world) {
        const fr_store_type *type = store->type;
        if ((how->taking ? type->take : type->restore) != NULL) {
            (how->taking ? type->take : type->restore)(store, image_of(how, store), how);
        }
    }
}
