#include "persist/compare/hash.h"

#include <stdlib.h>

#define ROWS_PART "fr.Rows"

/* ---- What worlds and images share ---- */

static void add_slots(fr_hasher *hasher, const fr_slots *slots) {
    const fr_free_pieces *pieces = &slots->pieces;
    const uint64_t begin = slots->free_begin;
    const uint64_t end = pieces->begin < pieces->end ? pieces->end * FR_PIECE_SLOTS : begin;
    fr_hash_begin_part(hasher, "fr.Entities", 0);
    fr_hash_list(hasher, slots->bare.items, slots->bare.count, sizeof(fr_entity));
    fr_hash_count(hasher, end - begin + slots->dead.count);
    for (uint64_t place = begin; place < end;) {
        const size_t first = place % FR_PIECE_SLOTS;
        fr_digest_add(&hasher->digest,
                      (*fr_piece_at(pieces, place / FR_PIECE_SLOTS))->handles + first,
                      (FR_PIECE_SLOTS - first) * sizeof(fr_entity));
        place += FR_PIECE_SLOTS - first;
    }
    fr_digest_add(&hasher->digest, slots->dead.items, slots->dead.count * sizeof(fr_entity));
    if (hasher->parts != NULL) {
        fr_hash_count(hasher, slots->used);
    }
}

/* Follows the slots. It adds nothing unless a part is away, and begins as nothing else there does.
 */
static void add_away(fr_hasher *hasher, const fr_away_parts *away) {
    for (size_t i = 0; i < away->all.count; i++) {
        const fr_away_part *part = away->all.items[i];
        fr_hash_count(hasher, UINT64_MAX);
        fr_hash_count(hasher, part->id);
        fr_hash_list(hasher, part->entities, part->count, sizeof(fr_entity));
    }
}

static void begin_rows(fr_hasher *hasher, uint32_t type_count, uint32_t rows) {
    fr_hash_begin_part(hasher, ROWS_PART, 0);
    fr_hash_count(hasher, type_count);
    fr_hash_count(hasher, rows);
}

static void begin_column(fr_hasher *hasher, const fr_component *component) {
    if (hasher->parts == NULL) {
        fr_hash_name(hasher, component);
    }
}

/* A type's part is a sum over entities, so that one entity's moving to another archetype does not
 * make all its types differ. */
static fr_result add_values(fr_hasher *hasher, const fr_component *component,
                            const fr_entity *handles, const char *values, size_t count) {
    if (hasher->parts == NULL) {
        return fr_hash_values(hasher, component, values, count);
    }
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < count; i++) {
        fr_hash_begin_type(hasher, component);
        fr_hash_count(hasher, handles[i]);
        if (component->size > 0) {
            result = fr_hash_values(hasher, component, values + i * component->size, 1);
        }
    }
    return result;
}

/* Those of the image, unless that is NULL. */
static fr_result add_stores(fr_hasher *hasher, const fr_world *world, const fr_image *image,
                            bool before_rows) {
    fr_result result = FR_OK;
    FR_EACH_STORE (store, world) {
        const fr_store_type *type = store->type;
        if (result == FR_OK && type->hash != NULL && type->hashed_before_rows == before_rows) {
            fr_hash_begin_part(hasher, type->hash_part != NULL ? type->hash_part : "fr.Other", 0);
            result = image != NULL ? type->hash_image(image->stores[fr_store_index(store)], hasher)
                                   : type->hash(store, hasher);
        }
    }
    return result;
}

static void count_archetypes(fr_hasher *hasher, size_t count) {
    fr_hash_begin_part(hasher, ROWS_PART, 0);
    fr_hash_count(hasher, count);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const fr_hash_part *)a)->name, ((const fr_hash_part *)b)->name);
}

static void merge_parts(fr_hash_parts *parts) {
    qsort(parts->items, parts->count, sizeof *parts->items, by_name);
    size_t last = 0;
    for (size_t i = 1; i < parts->count; i++) {
        if (by_name(&parts->items[last], &parts->items[i]) == 0) {
            parts->items[last].hash += parts->items[i].hash;
        } else {
            parts->items[++last] = parts->items[i];
        }
    }
    parts->count = last + 1;
}

static fr_result finish(fr_hasher *hasher, fr_result result, fr_hash_result out) {
    fr_hash_begin_part(hasher, NULL, 0);
    fr_writer_release(&hasher->packed);
    if (result != FR_OK || hasher->lacked_memory) {
        return result != FR_OK ? result : fr_no_memory();
    }
    if (out.parts != NULL) {
        merge_parts(out.parts);
    } else {
        *out.hash = fr_digest_finish(&hasher->digest);
    }
    return FR_OK;
}

/* ---- Worlds ---- */

static fr_result add_archetype(fr_hasher *hasher, const fr_archetype *archetype) {
    begin_rows(hasher, archetype->type_count, archetype->count);
    FR_EACH_SPAN (span, archetype, 0, archetype->count) {
        fr_digest_add(&hasher->digest, fr_handles(span.row), span.count * sizeof(fr_entity));
    }
    for (uint32_t c = 1; c <= archetype->type_count; c++) {
        const fr_column *column = &archetype->columns[c];
        begin_column(hasher, column->component);
        FR_EACH_SPAN (span, archetype, 0, archetype->count) {
            const fr_result result = add_values(hasher, column->component, fr_handles(span.row),
                                                fr_cell(span.row, column), span.count);
            if (result != FR_OK) {
                return result;
            }
        }
    }
    return FR_OK;
}

fr_result fr_hash_world(const fr_world *world, fr_hash_result out) {
    fr_hasher hasher = fr_hasher_for(world->components);
    hasher.parts = out.parts;
    fr_slots slots = {0};
    fr_result result = fr_slots_copy(&slots, world->components);
    add_slots(&hasher, &slots);
    add_away(&hasher, &world->entities->away);
    fr_slots_release(&slots, &world->env->memory);
    result = result != FR_OK ? result : add_stores(&hasher, world, NULL, true);
    count_archetypes(&hasher, world->components->occupied);
    FR_EACH_OCCUPIED (archetype, &world->queries) {
        result = result != FR_OK ? result : add_archetype(&hasher, archetype);
    }
    result = result != FR_OK ? result : add_stores(&hasher, world, NULL, false);
    return finish(&hasher, result, out);
}

/* ---- Images ---- */

static fr_result add_table(fr_hasher *hasher, const fr_image_table *table) {
    const uint32_t rows = fr_table_rows(table);
    begin_rows(hasher, table->type_count, rows);
    fr_digest_add(&hasher->digest, fr_table_handles(table), rows * sizeof(fr_entity));
    fr_result result = FR_OK;
    for (uint32_t c = 1; result == FR_OK && c <= table->type_count; c++) {
        fr_component component;
        fr_hash_stand_in(hasher, table->columns[c].type, table->columns[c].hooks, &component);
        begin_column(hasher, &component);
        result = add_values(hasher, &component, fr_table_handles(table),
                            table->columns[c].values.bytes, rows);
    }
    return result;
}

bool fr_can_hash_images(const fr_world *world) {
    FR_EACH_STORE (store, world) {
        if (store->type->hash != NULL && store->type->hash_image == NULL) {
            return false;
        }
    }
    return true;
}

fr_result fr_hash_image(const fr_world *world, fr_image *image, fr_hash_result out) {
    fr_hasher hasher = fr_hasher_for(world->components);
    hasher.parts = out.parts;
    fr_image_sort_tables(image);
    add_slots(&hasher, &image->slots);
    add_away(&hasher, &image->slots.away);
    fr_result result = add_stores(&hasher, world, image, true);
    count_archetypes(&hasher, image->tables.count);
    for (size_t i = 0; result == FR_OK && i < image->tables.count; i++) {
        result = add_table(&hasher, image->tables.items[i]);
    }
    result = result != FR_OK ? result : add_stores(&hasher, world, image, false);
    return finish(&hasher, result, out);
}
