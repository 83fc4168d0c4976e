#include "stores/sparse.h"

#include "persist/compare/difference.h"
#include "persist/compare/hasher.h"
#include "persist/save/encode_part.h"
#include "persist/save/loader.h"
#include "persist/save/widen.h"
#include "stores/sparse_image.h"
#include "world/storage/values.h"

/* Its count of holders, one holder, a count of columns and a type. */
#define LEAST_SAVED_BYTES (4 * sizeof(uint32_t))

/* ---- Equality ---- */

static void begin_hash(fr_hasher *hasher, const fr_component *component, size_t holders) {
    fr_hash_begin_type(hasher, component);
    /* A resource begins with the length of its name, which is never this. */
    fr_hash_count(hasher, UINT64_MAX);
    fr_hash_name(hasher, component);
    fr_hash_count(hasher, holders);
}

static size_t count_held(const fr_held_type *type) {
    size_t count = 0;
    for (size_t page = 0; page < type->pages.count; page++) {
        count += type->pages.items[page] != NULL ? type->pages.items[page]->holders.count : 0;
    }
    return count;
}

static fr_result hash_held(const fr_held_type *type, fr_hasher *hasher) {
    fr_result result = FR_OK;
    bool begun = false;
    for (size_t page = 0; page < type->pages.count; page++) {
        const fr_held_set *set = type->pages.items[page];
        if (set == NULL) {
            continue;
        }
        fr_component component;
        fr_hash_stand_in(hasher, set->column.type, set->column.hooks, &component);
        if (!begun) {
            begin_hash(hasher, &component, count_held(type));
            begun = true;
        }
        for (size_t k = 0; result == FR_OK && k < set->holders.count; k++) {
            fr_hash_count(hasher, fr_index_of(set->holders.items[k]));
            if (component.size > 0) {
                result = fr_hash_values(hasher, &component, fr_image_value(&set->column, k), 1);
            }
        }
    }
    return result;
}

static fr_result hash_image(const fr_store_image *image, fr_hasher *hasher) {
    const fr_sparse_image *held = (const fr_sparse_image *)image;
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < held->types.count; i++) {
        result = hash_held(held->types.items[i], hasher);
    }
    return result;
}

static fr_result hash(const fr_store *store, fr_hasher *hasher) {
    fr_result result = FR_OK;
    for (const fr_link *link = fr_sparse_types_in_use(store->world);
         result == FR_OK && link != NULL; link = link->next) {
        const fr_component *component = fr_sparse_listed(link);
        begin_hash(hasher, component, component->set.count);
        FR_EACH_HOLDER (index, component) {
            fr_hash_count(hasher, index);
            if (result == FR_OK && component->size > 0) {
                result = fr_hash_values(hasher, component, fr_sparse_value(component, index), 1);
            }
        }
    }
    return result;
}

static const fr_link *skip_transient(const fr_link *link) {
    while (link != NULL && fr_sparse_listed(link)->transient) {
        link = link->next;
    }
    return link;
}

static bool entity_differs(fr_comparison *state, uint32_t index) {
    const fr_link *lists[2];
    for (size_t i = 0; i < 2; i++) {
        lists[i] = skip_transient(fr_sparse_types_of(state->sides[i].world->components, index));
    }
    state->entity = fr_living_at(&state->sides[0], index);
    while (lists[0] != NULL || lists[1] != NULL) {
        for (size_t i = 0; i < 2; i++) {
            fr_side *side = &state->sides[i];
            side->component = lists[i] != NULL ? fr_sparse_listed(lists[i]) : NULL;
            side->value = lists[i] != NULL
                              ? fr_value_of(side->world->components, state->entity, side->component)
                              : NULL;
            lists[i] = lists[i] != NULL ? skip_transient(lists[i]->next) : NULL;
        }
        if (fr_components_differ(state)) {
            return true;
        }
    }
    return false;
}

static bool is_empty(const fr_store *store) {
    return fr_sparse_types_in_use(store->world) == NULL;
}

static bool differs(const fr_store *first, const fr_store *second, fr_comparison *state) {
    return !(is_empty(first) && is_empty(second)) && fr_any_slot_differs(state, entity_differs);
}

/* ---- Saves ---- */

static void list_types(const fr_store *store, fr_encoder *encoder) {
    for (const fr_link *link = fr_sparse_types_in_use(store->world); link != NULL;
         link = link->next) {
        fr_encoder_use_type(encoder, fr_sparse_listed(link));
    }
}

static fr_result put_values(fr_writer *writer, const fr_component *component,
                            fr_result (*put)(fr_writer *, const fr_component *, const char *,
                                             size_t)) {
    fr_result result = FR_OK;
    FR_EACH_HOLDER (index, component) {
        if (result == FR_OK && component->size > 0) {
            result = put(writer, component, fr_sparse_value(component, index), 1);
        }
    }
    return result;
}

static fr_result write_section(const fr_store *store, fr_encoder *encoder) {
    fr_writer *writer = &encoder->writer;
    const size_t at = fr_put_blank(writer, sizeof(uint32_t));
    uint32_t count = 0;
    fr_result result = FR_OK;
    for (const fr_link *link = fr_sparse_types_in_use(store->world);
         result == FR_OK && link != NULL; link = link->next, count++) {
        const fr_component *component = fr_sparse_listed(link);
        fr_put_u32(writer, component->set.count);
        FR_EACH_HOLDER (index, component) {
            fr_put_u32(writer, index);
        }
        fr_put_u32(writer, 1);
        fr_put_type_index(encoder, component);
        result = put_values(writer, component, fr_put_packed);
        result = result != FR_OK ? result : put_values(writer, component, fr_put_payloads);
    }
    fr_fill_blank(writer, at, count, sizeof count);
    return result;
}

static fr_result write_part_sets(const fr_store *store, fr_encoder *encoder) {
    fr_memory *memory = &store->world->env->memory;
    const fr_entity_array *members = &encoder->part->entities;
    fr_part_rows rows = {0};
    for (uint32_t place = 0; place < members->count; place++) {
        for (const fr_link *link = skip_transient(
                 fr_sparse_types_of(store->world->components, fr_index_of(members->items[place])));
             link != NULL; link = skip_transient(link->next)) {
            if (!FR_RESERVE(memory, &rows, rows.count + 1)) {
                FR_RELEASE_ARRAY(memory, &rows);
                return fr_no_memory();
            }
            rows.items[rows.count++] = (fr_part_row){NULL, fr_sparse_listed(link), place};
        }
    }
    return fr_put_part_rows(encoder, &rows);
}

static void check_holders(fr_cursor *cursor, const fr_save *save, const fr_saved_table *table) {
    for (uint32_t i = 0; i < table->row_count && fr_cursor_ok(cursor); i++) {
        const uint32_t slot = fr_u32_at(table->slots, i);
        if (!fr_save_is_alive(save, slot) || (i > 0 && slot <= fr_u32_at(table->slots, i - 1))) {
            fr_cursor_fail(cursor, "a sparse type's holder %u is dead, repeated or out of order",
                           slot);
        }
    }
}

/* Each type is a table of one column. */
static void parse_section(fr_cursor *cursor, const fr_save *save, fr_section *section) {
    section->count = fr_cursor_count(cursor, LEAST_SAVED_BYTES, "sparse types");
    fr_saved_table *tables = fr_cursor_allocate(cursor, section->count, sizeof *tables);
    bool *in_rows = fr_cursor_allocate(cursor, save->type_count, sizeof *in_rows);
    section->items = tables;
    for (uint32_t i = 0; i < save->table_count && fr_cursor_ok(cursor); i++) {
        for (uint32_t c = 0; c < save->tables[i].column_count; c++) {
            in_rows[save->tables[i].columns[c].type] = true;
        }
    }
    for (uint32_t i = 0; i < section->count && fr_cursor_ok(cursor); i++) {
        fr_saved_table *table = &tables[i];
        table->slots = fr_parse_words(cursor, &table->row_count, 1, "holders");
        check_holders(cursor, save, table);
        table->columns =
            fr_parse_columns(cursor, save, table->slots, table->row_count, 1, &table->column_count);
        if (!fr_cursor_ok(cursor) || table->row_count == 0 || table->column_count == 0 ||
            in_rows[table->columns->type] ||
            (i > 0 && table->columns->type <= table[-1].columns->type)) {
            fr_cursor_fail(cursor, "sparse type %u is empty, repeated or out of order", i);
        }
    }
}

/* Appends one column of a table, and its holders. */
static fr_result read_set(fr_loader *loader, const fr_saved_table *table, uint32_t column,
                          fr_held_set *set) {
    const fr_component *component = loader->conversions[table->columns[column].type].component;
    const size_t total = set->holders.count + table->row_count;
    fr_hooks_hold(&set->column.hooks, component->hooks);
    if (!FR_RESERVE(loader->image.memory, &set->holders, total) ||
        !fr_column_reserve(loader->image.memory, &set->column, total, false)) {
        return fr_no_memory();
    }
    for (uint32_t row = 0; row < table->row_count; row++) {
        set->holders.items[set->holders.count++] =
            fr_loaded_entity(loader, fr_u32_at(table->slots, row));
    }
    return fr_load_column(loader, &table->columns[column], table->row_count, &set->column);
}

/* For a type that was saved as sparse, and is not now. */
static fr_result read_into_rows(fr_loader *loader, const fr_saved_table *table,
                                fr_component *component) {
    fr_held_set set = {.column = {.type = component->type, .size = component->size}};
    fr_result result = read_set(loader, table, 0, &set);
    if (result == FR_OK) {
        result = fr_image_widen(&loader->image, loader->world->components, component,
                                set.holders.items, &set.column);
    }
    fr_column_release(loader->world->env, loader->image.memory, &set.column);
    FR_RELEASE_ARRAY(loader->image.memory, &set.holders);
    return result;
}

/* Takes the table's columns whose types are sparse now. */
static fr_result read_sparse_columns(fr_loader *loader, const fr_saved_table *table,
                                     fr_sparse_image *held) {
    fr_result result = FR_OK;
    for (uint32_t c = 0; result == FR_OK && c < table->column_count; c++) {
        const fr_component *component = loader->conversions[table->columns[c].type].component;
        if (component != NULL && component->sparse) {
            fr_held_set *set = fr_held_set_of(held, loader->image.memory, component);
            result = set != NULL ? read_set(loader, table, c, set) : fr_no_memory();
        }
    }
    return result;
}

static fr_result read_section(const fr_store *store, const fr_section *section, fr_loader *loader,
                              fr_store_image *image) {
    (void)store;
    const fr_saved_table *tables = section->items;
    fr_result result = FR_OK;
    for (uint32_t i = 0; result == FR_OK && i < loader->save.table_count; i++) {
        result = read_sparse_columns(loader, &loader->save.tables[i], (fr_sparse_image *)image);
    }
    for (uint32_t i = 0; result == FR_OK && i < section->count; i++) {
        fr_component *component = loader->conversions[tables[i].columns->type].component;
        result = component != NULL && !component->sparse
                     ? read_into_rows(loader, &tables[i], component)
                     : read_sparse_columns(loader, &tables[i], (fr_sparse_image *)image);
    }
    return result;
}

/* ---- Memory ---- */

static size_t measure(const fr_store *store) {
    const fr_component_manager *manager = store->world->components;
    size_t bytes = FR_ARRAY_BYTES(&manager->sparse_masks);
    for (size_t i = 0; i < manager->sparse_types.count; i++) {
        const fr_component *component = manager->sparse_types.items[i];
        bytes += component != NULL ? fr_sparse_bytes(component) : 0;
    }
    return bytes;
}

static void trim(fr_store *store) {
    fr_component_manager *manager = store->world->components;
    size_t words = 0;
    for (size_t i = 0; i < manager->sparse_types.count; i++) {
        fr_component *component = manager->sparse_types.items[i];
        if (component != NULL) {
            fr_sparse_trim(&manager->env->memory, component);
            words = fr_max(words, component->set.words.count);
        }
    }
    manager->sparse_masks.count = words;
    FR_SHRINK(&manager->env->memory, &manager->sparse_masks);
}

static void clear(fr_store *store) {
    for (const fr_link *link = fr_sparse_types_in_use(store->world); link != NULL;
         link = link->next) {
        fr_sparse_empty(store->world, fr_sparse_listed(link));
    }
    const fr_component_manager *manager = store->world->components;
    for (size_t i = 0; i < manager->sparse_types.count; i++) {
        fr_component *component = manager->sparse_types.items[i];
        if (component != NULL && component->transient) {
            fr_sparse_empty(store->world, component);
        }
    }
}

static void destroy(fr_store *store) {
    FR_RELEASE_ARRAY(&store->world->env->memory, &store->world->components->sparse_types);
}

const fr_store_type fr_sparse_store = {
    .image_size = sizeof(fr_sparse_image),
    .plan_take = fr_sparse_plan_take,
    .take = fr_sparse_take,
    .plan_restore = fr_sparse_plan_restore,
    .restore = fr_sparse_restore,
    .notify_merge = fr_sparse_notify_merge,
    .cancel = fr_sparse_cancel,
    .release_image = fr_sparse_release_image,
    .hash = hash,
    .hash_image = hash_image,
    .differs = differs,
    .section = "SPRS",
    .is_empty = is_empty,
    .list_types = list_types,
    .write = write_section,
    .write_part = write_part_sets,
    .parse = parse_section,
    .read = read_section,
    .measure = measure,
    .trim = trim,
    .clear = clear,
    .destroy = destroy,
};
