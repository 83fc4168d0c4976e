#include "persist/snapshot/image.h"

#include <stdlib.h>

bool fr_image_add_stores(fr_image *image, const fr_world *world) {
    FR_EACH_STORE (store, world) {
        fr_store_image **part = &image->stores[fr_store_index(store)];
        if (*part == NULL && store->type->image_size > 0) {
            *part = fr_allocate_zeroed(image->memory, store->type->image_size, FR_CACHE_LINE);
            if (*part == NULL) {
                return false;
            }
            (*part)->type = store->type;
        }
    }
    return true;
}

static bool has_types_of(const fr_image_table *table, const fr_archetype *archetype) {
    bool same = table->type_count == archetype->type_count;
    for (uint32_t i = 1; same && i <= table->type_count; i++) {
        same = table->columns[i].type->id == archetype->columns[i].type;
    }
    return same;
}

/* An archetype's hash is of its type ids, so it is the same in every registry. */
fr_image_table *fr_image_find_table(const fr_image *image, const fr_archetype *archetype) {
    for (fr_map_node *node = fr_map_first(&image->known_tables, archetype->node.hash); node != NULL;
         node = fr_map_next(node)) {
        if (has_types_of((fr_image_table *)node, archetype)) {
            return (fr_image_table *)node;
        }
    }
    return NULL;
}

fr_image_table *fr_image_listed_table(const fr_image *image, const fr_archetype *archetype) {
    fr_image_table *table = fr_image_find_table(image, archetype);
    return table != NULL && table->listed ? table : NULL;
}

/* As fr_archetype_precedes. */
static int by_type_names(const void *first, const void *second) {
    const fr_image_table *a = *(fr_image_table *const *)first;
    const fr_image_table *b = *(fr_image_table *const *)second;
    for (uint32_t i = 1; i <= a->type_count && i <= b->type_count; i++) {
        if (a->columns[i].type != b->columns[i].type) {
            return strcmp(a->columns[i].type->name, b->columns[i].type->name);
        }
    }
    return (a->type_count > b->type_count) - (a->type_count < b->type_count);
}

void fr_image_sort_tables(fr_image *image) {
    if (!image->unsorted) {
        return;
    }
    qsort(image->tables.items, image->tables.count, sizeof(fr_image_table *), by_type_names);
    for (size_t i = 0; i < image->tables.count; i++) {
        image->tables.items[i]->place = i;
    }
    image->unsorted = false;
}

fr_image_table *fr_image_make_table(fr_image *image, const fr_archetype *archetype,
                                    fr_buffer buffer) {
    fr_image_table *table = memset(buffer.bytes, 0, fr_table_bytes(archetype->type_count));
    table->bytes = buffer.capacity;
    table->type_count = archetype->type_count;
    table->births.size = sizeof(uint32_t);
    for (uint32_t i = 0; i <= table->type_count; i++) {
        table->columns[i].type = i > 0 ? archetype->columns[i].component->type : NULL;
        table->columns[i].size = archetype->columns[i].size;
    }
    fr_map_insert(&image->known_tables, image->memory, &table->node, archetype->node.hash);
    return table;
}

static fr_image_table *find_or_make_table(fr_image *image, const fr_archetype *archetype) {
    fr_image_table *table = fr_image_find_table(image, archetype);
    if (table != NULL) {
        return table;
    }
    const size_t bytes = fr_table_bytes(archetype->type_count);
    char *room = fr_allocate(image->memory, bytes, _Alignof(fr_image_table));
    return room != NULL
               ? fr_image_make_table(image, archetype, (fr_buffer){room, .capacity = bytes})
               : NULL;
}

fr_image_table *fr_image_add_rows(fr_image *image, fr_archetype *archetype, size_t rows) {
    fr_image_table *table = find_or_make_table(image, archetype);
    if (table == NULL || !FR_RESERVE(image->memory, &image->tables, image->tables.count + 1)) {
        return NULL;
    }
    if (!table->listed) {
        table->listed = true;
        image->tables.items[image->tables.count++] = table;
    }
    table->archetype = archetype;
    for (uint32_t i = 0; i <= table->type_count; i++) {
        fr_image_column *column = &table->columns[i];
        fr_hooks_hold(&column->hooks, i > 0 ? archetype->columns[i].component->hooks : NULL);
        if (!fr_column_reserve(image->memory, column, fr_table_rows(table) + rows, false)) {
            return NULL;
        }
    }
    return table;
}

static void release_table(fr_env *env, fr_memory *memory, fr_image_table *table) {
    for (uint32_t c = 0; c <= table->type_count; c++) {
        fr_column_release(env, memory, &table->columns[c]);
    }
    fr_column_release(env, memory, &table->births);
    fr_release(memory, table, table->bytes);
}

/* Between takes only listed tables have values. They are destroyed in the order of the list, which
 * unlike the map's is the same on every run. */
void fr_image_release(fr_image *image, fr_env *env) {
    fr_memory *memory = image->memory;
    for (fr_map_node *node = fr_map_drain(&image->known_tables, memory); node != NULL;) {
        fr_image_table *table = (fr_image_table *)node;
        node = node->next;
        if (!table->listed) {
            release_table(env, memory, table);
        }
    }
    fr_image_sort_tables(image);
    for (size_t i = 0; i < image->tables.count; i++) {
        release_table(env, memory, fr_table_in_turn(&image->tables, i));
    }
    for (size_t i = 0; i < FR_MAX_STORES; i++) {
        fr_store_image *part = image->stores[i];
        if (part != NULL) {
            part->type->release_image(part, memory, env);
            fr_release(memory, part, part->type->image_size);
        }
    }
    fr_slots_release(&image->slots, memory);
    FR_RELEASE_ARRAY(memory, &image->bare_births);
    FR_RELEASE_ARRAY(memory, &image->tables);
}
