#include "persist/save/encode_part.h"

#include <stdlib.h>

#include "world/storage/values.h"

static const fr_archetype *archetype_of_member(const fr_part *part, size_t place) {
    return fr_archetype_holding(part->world->components, part->entities.items[place]);
}

typedef struct value_visitor {
    void (*visit)(struct value_visitor *visitor, fr_entity entity, const fr_component *component);
    fr_encoder *encoder;
    fr_entity_array dead;
    bool lacked_memory;
} value_visitor;

static void visit_values(value_visitor *visitor) {
    const fr_part *part = visitor->encoder->part;
    for (size_t place = 0; place < part->entities.count; place++) {
        const fr_entity entity = part->entities.items[place];
        const fr_archetype *archetype = archetype_of_member(part, place);
        for (uint32_t c = 1; c <= archetype->type_count; c++) {
            visitor->visit(visitor, entity, archetype->columns[c].component);
        }
        for (const fr_link *link = fr_sparse_types_of(part->world->components, fr_index_of(entity));
             link != NULL; link = link->next) {
            if (!fr_sparse_listed(link)->transient) {
                visitor->visit(visitor, entity, fr_sparse_listed(link));
            }
        }
    }
}

static void use_type_of(value_visitor *visitor, fr_entity entity, const fr_component *component) {
    (void)entity;
    fr_encoder_use_type(visitor->encoder, component);
}

void fr_encoder_use_part(fr_encoder *encoder) {
    visit_values(&(value_visitor){use_type_of, .encoder = encoder});
}

/* ---- Its entities ---- */

static fr_entity note_if_dead(void *context, fr_entity target) {
    value_visitor *visitor = context;
    const fr_entity_manager *entities = visitor->encoder->part->world->entities;
    if (!fr_is_gone(entities, target)) {
        return target;
    }
    if (FR_RESERVE(&entities->env->memory, &visitor->dead, visitor->dead.count + 1)) {
        visitor->dead.items[visitor->dead.count++] = target;
    } else {
        visitor->lacked_memory = true;
    }
    return target;
}

static void find_dead(value_visitor *visitor, fr_entity entity, const fr_component *component) {
    if (fr_layout_has_handles(component)) {
        const fr_component_manager *components = visitor->encoder->part->world->components;
        fr_layout_remap(component, fr_value_of(components, entity, component), note_if_dead,
                        visitor);
    }
}

static void put_handles(fr_writer *writer, const fr_entity_array *list) {
    fr_put_u32(writer, list->count);
    if (list->count > 0) {
        fr_writer_append(writer, list->items, list->count * sizeof *list->items);
    }
}

fr_result fr_put_members(fr_encoder *encoder, const fr_world *world) {
    value_visitor visitor = {find_dead, .encoder = encoder};
    if (!encoder->outline) {
        visit_values(&visitor);
    }
    fr_entities_sort(&visitor.dead);
    encoder->id_at = fr_put_blank(&encoder->writer, sizeof(uint64_t));
    put_handles(&encoder->writer, &encoder->part->entities);
    put_handles(&encoder->writer, &visitor.dead);
    FR_RELEASE_ARRAY(&world->env->memory, &visitor.dead);
    return visitor.lacked_memory ? fr_no_memory() : FR_OK;
}

/* ---- Tables ---- */

static bool share_a_table(const fr_part_row *a, const fr_part_row *b) {
    return a->archetype == b->archetype && a->sparse == b->sparse;
}

static int by_table(const void *first, const void *second) {
    const fr_part_row *a = first;
    const fr_part_row *b = second;
    if (share_a_table(a, b)) {
        return (a->place > b->place) - (a->place < b->place);
    }
    if (a->sparse != NULL) {
        return strcmp(a->sparse->type->name, b->sparse->type->name);
    }
    return fr_archetype_precedes(a->archetype, b->archetype) ? -1 : 1;
}

static fr_result put_part_column(fr_encoder *encoder, const fr_component *component,
                                 const fr_part_row *rows, size_t count) {
    const fr_part *part = encoder->part;
    fr_put_type_index(encoder, component);
    const int passes =
        encoder->outline || component->size == 0 ? 0 : 1 + fr_layout_saves(component);
    fr_result result = FR_OK;
    for (int pass = 0; pass < passes; pass++) {
        for (size_t i = 0; result == FR_OK && i < count; i++) {
            const fr_entity entity = part->entities.items[rows[i].place];
            result = (pass == 0 ? fr_put_packed : fr_put_payloads)(
                &encoder->writer, component,
                fr_value_of(part->world->components, entity, component), 1);
        }
    }
    return result;
}

static fr_result put_part_table(fr_encoder *encoder, const fr_part_row *rows, size_t count) {
    fr_put_u32(&encoder->writer, count);
    for (size_t i = 0; i < count; i++) {
        fr_put_u32(&encoder->writer, rows[i].place);
    }
    const uint32_t columns = rows->sparse != NULL ? 1 : rows->archetype->type_count;
    fr_put_u32(&encoder->writer, columns);
    fr_result result = FR_OK;
    for (uint32_t c = 1; result == FR_OK && c <= columns; c++) {
        result = put_part_column(
            encoder, rows->sparse != NULL ? rows->sparse : rows->archetype->columns[c].component,
            rows, count);
    }
    return result;
}

fr_result fr_put_part_rows(fr_encoder *encoder, fr_part_rows *rows) {
    if (rows->count > 1) {
        qsort(rows->items, rows->count, sizeof *rows->items, by_table);
    }
    const size_t at = fr_put_blank(&encoder->writer, sizeof(uint32_t));
    uint32_t tables = 0;
    fr_result result = FR_OK;
    for (size_t first = 0, end = 0; result == FR_OK && first < rows->count; first = end, tables++) {
        while (end < rows->count && share_a_table(&rows->items[first], &rows->items[end])) {
            end++;
        }
        result = put_part_table(encoder, &rows->items[first], end - first);
    }
    fr_fill_blank(&encoder->writer, at, tables, sizeof tables);
    FR_RELEASE_ARRAY(&encoder->writer.env->memory, rows);
    return result;
}

fr_result fr_put_part_tables(fr_encoder *encoder, const fr_world *world) {
    const fr_part *part = encoder->part;
    fr_part_rows rows = {0};
    if (!FR_RESERVE(&world->env->memory, &rows, part->entities.count)) {
        return fr_no_memory();
    }
    for (uint32_t place = 0; place < part->entities.count; place++) {
        const fr_archetype *archetype = archetype_of_member(part, place);
        rows.items[rows.count] = (fr_part_row){archetype, NULL, place};
        rows.count += archetype->type_count > 0;
    }
    return fr_put_part_rows(encoder, &rows);
}
