#include "persist/save/encode.h"

#include "persist/compare/digest.h"
#include "persist/save/checksum.h"
#include "persist/save/encode_part.h"
#include "persist/save/format.h"
#include "persist/snapshot/slots.h"
#include "world/field/declared.h"
#include "world/field/pack.h"

/* A guess at what an entity of a part takes. */
#define PART_BYTES_EACH ((size_t)48)

/* ---- Types ---- */

static const fr_component *component_at(const fr_link *link) {
    return ((const fr_used_type *)link)->component;
}

static bool name_precedes(const fr_link *a, const fr_link *b) {
    return fr_name_precedes(component_at(a), component_at(b));
}

static void use_all_types(fr_encoder *encoder, const fr_world *world) {
    FR_EACH_OCCUPIED (archetype, &world->queries) {
        for (uint32_t i = 1; i <= archetype->type_count; i++) {
            fr_encoder_use_type(encoder, archetype->columns[i].component);
        }
    }
    FR_EACH_STORE (store, world) {
        if (store->type->list_types != NULL) {
            store->type->list_types(store, encoder);
        }
    }
}

static fr_result put_types(fr_encoder *encoder, const fr_world *world) {
    if (!FR_EXTEND(&world->env->memory, &encoder->types, world->components->components.count)) {
        return fr_no_memory();
    }
    if (encoder->part != NULL) {
        fr_encoder_use_part(encoder);
    } else {
        use_all_types(encoder, world);
    }
    encoder->used = fr_list_sort(encoder->used, name_precedes);
    const size_t at = fr_put_blank(&encoder->writer, sizeof(uint32_t));
    uint32_t count = 0;
    fr_result result = FR_OK;
    for (fr_link *link = encoder->used; link != NULL && result == FR_OK; link = link->next) {
        ((fr_used_type *)link)->index = count++;
        result = fr_layout_require(world->components, component_at(link)->type->id);
        result = result != FR_OK ? result : fr_put_type(encoder, component_at(link));
    }
    fr_fill_blank(&encoder->writer, at, count, sizeof count);
    return result;
}

/* ---- Entities and rows ---- */

static fr_result put_slots(fr_encoder *encoder, const fr_world *world) {
    fr_writer *writer = &encoder->writer;
    fr_slots slots = {0};
    const fr_result result = fr_slots_copy(&slots, world->components);
    fr_put_u32(writer, slots.used);
    for (uint32_t slot = 0; slot < slots.used; slot++) {
        fr_put_u32(writer, fr_record_generation(fr_record_at(world->entities, slot)));
    }
    fr_put_u32(writer, slots.free_count);
    fr_put_slots_of(writer, slots.dead.items, slots.free_count);
    fr_slots_release(&slots, &world->env->memory);
    return result;
}

static fr_result put_away(fr_encoder *encoder, const fr_world *world) {
    const fr_away_parts *away = &world->entities->away;
    fr_put_u32(&encoder->writer, away->all.count);
    for (size_t i = 0; i < away->all.count; i++) {
        const fr_away_part *part = away->all.items[i];
        fr_put_number(&encoder->writer, part->id, sizeof part->id);
        fr_put_u32(&encoder->writer, part->count);
        fr_put_slots_of(&encoder->writer, part->entities, part->count);
    }
    return FR_OK;
}

static fr_result
put_column(fr_writer *writer, const fr_archetype *archetype, const fr_column *column,
           fr_result (*put)(fr_writer *, const fr_component *, const char *, size_t)) {
    fr_result result = FR_OK;
    FR_EACH_SPAN (span, archetype, 0, result == FR_OK ? archetype->count : 0) {
        result = put(writer, column->component, fr_cell(span.row, column), span.count);
    }
    return result;
}

static fr_result put_table(fr_encoder *encoder, const fr_archetype *archetype) {
    fr_writer *writer = &encoder->writer;
    fr_put_u32(writer, archetype->count);
    FR_EACH_SPAN (span, archetype, 0, archetype->count) {
        fr_put_slots_of(writer, fr_handles(span.row), span.count);
    }
    fr_put_u32(writer, archetype->type_count);
    fr_result result = FR_OK;
    for (uint32_t i = 1; i <= archetype->type_count && result == FR_OK; i++) {
        const fr_column *column = &archetype->columns[i];
        fr_put_type_index(encoder, column->component);
        result = put_column(writer, archetype, column, fr_put_packed);
        result = result != FR_OK ? result : put_column(writer, archetype, column, fr_put_payloads);
    }
    return result;
}

static fr_result put_tables(fr_encoder *encoder, const fr_world *world) {
    fr_put_u32(&encoder->writer, world->components->occupied);
    fr_result result = FR_OK;
    FR_EACH_OCCUPIED (archetype, &world->queries) {
        result = result != FR_OK ? result : put_table(encoder, archetype);
    }
    return result;
}

/* ---- The whole ---- */

/* Gives the place of its length. */
static size_t begin_section(fr_writer *writer, const char *tag) {
    fr_writer_append(writer, tag, FR_SAVE_TAG_BYTES);
    return fr_put_blank(writer, sizeof(uint64_t));
}

static fr_result end_section(const fr_writer *writer, size_t at, fr_result result) {
    fr_fill_blank(writer, at, writer->bytes.count - at - sizeof(uint64_t), sizeof(uint64_t));
    return result != FR_OK ? result : fr_writer_check(writer);
}

static bool is_left_out(const fr_store *store) {
    return store->type->section == NULL ||
           (store->type->is_empty != NULL && store->type->is_empty(store));
}

static uint32_t version_for(const fr_encoder *encoder, const fr_world *world) {
    if (encoder->part != NULL || world->entities->away.all.count > 0) {
        return FR_SAVE_VERSION;
    }
    FR_EACH_STORE (store, world) {
        if (store->type->is_empty != NULL && !is_left_out(store)) {
            return FR_SAVE_VERSION;
        }
    }
    return encoder->has_enums ? FR_SAVE_VERSION : 1;
}

static fr_result put_sections(fr_encoder *encoder, const fr_world *world) {
    const bool whole = encoder->part == NULL;
    const struct {
        const char *tag;
        fr_result (*put)(fr_encoder *, const fr_world *);
        bool wanted;
    } sections[] = {{FR_SECTION_TYPES, put_types, true},
                    {FR_SECTION_SLOTS, put_slots, whole},
                    {FR_SECTION_MEMBERS, fr_put_members, !whole},
                    {FR_SECTION_AWAY, put_away, whole && world->entities->away.all.count > 0},
                    {FR_SECTION_TABLES, whole ? put_tables : fr_put_part_tables, true}};
    fr_writer *writer = &encoder->writer;
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < sizeof sections / sizeof *sections; i++) {
        if (sections[i].wanted) {
            const size_t at = begin_section(writer, sections[i].tag);
            result = end_section(writer, at, sections[i].put(encoder, world));
        }
    }
    FR_EACH_STORE (store, world) {
        if (result == FR_OK && (whole ? !is_left_out(store) : store->type->write_part != NULL)) {
            const size_t at = begin_section(writer, store->type->section);
            result = end_section(
                writer, at, (whole ? store->type->write : store->type->write_part)(store, encoder));
        }
    }
    return result;
}

/* The bulk of the save, so that the buffer seldom has to grow and be copied. */
static size_t estimate_size(const fr_world *world) {
    const size_t word = sizeof(uint32_t);
    size_t size = 2 * (size_t)fr_entities_used(world->entities) * word;
    FR_EACH_OCCUPIED (archetype, &world->queries) {
        for (uint32_t i = 1; i <= archetype->type_count; i++) {
            size += 3 * word + archetype->count * fr_packed_size(archetype->columns[i].component);
        }
    }
    FR_EACH_STORE (store, world) {
        if (store->type->section != NULL && store->type->measure != NULL) {
            size += store->type->measure(store) / 2;
        }
    }
    return size + size / 16 + (FR_STRESS ? 0 : 1024);
}

/* A hash of all that is written, with the id still 0. */
static void put_part_id(const fr_encoder *encoder) {
    const fr_writer *writer = &encoder->writer;
    fr_digest digest = {0};
    fr_digest_add(&digest, writer->bytes.items + FR_BYTES_PREFIX,
                  writer->bytes.count - FR_BYTES_PREFIX);
    const uint64_t id = fr_digest_finish(&digest);
    fr_fill_blank(writer, encoder->id_at, id != 0 ? id : 1, sizeof id);
}

static fr_result put_file(fr_encoder *encoder, const fr_world *world) {
    fr_writer *writer = &encoder->writer;
    const size_t expected =
        FR_BYTES_PREFIX + (encoder->part != NULL ? encoder->part->entities.count * PART_BYTES_EACH
                                                 : estimate_size(world));
    if (!FR_RESERVE(&writer->env->memory, &writer->bytes, expected)) {
        return fr_no_memory();
    }
    fr_writer_extend(writer, FR_BYTES_PREFIX);
    fr_writer_append(writer, FR_SAVE_MAGIC, FR_SAVE_MAGIC_BYTES);
    const size_t version_at = fr_put_blank(writer, sizeof(uint32_t));
    const size_t size_at = fr_put_blank(writer, sizeof(uint64_t));
    const fr_result result = put_sections(encoder, world);
    if (result != FR_OK) {
        return result;
    }
    const size_t covered = writer->bytes.count - FR_BYTES_PREFIX;
    fr_fill_blank(writer, version_at, version_for(encoder, world), sizeof(uint32_t));
    fr_fill_blank(writer, size_at, covered + FR_SAVE_CHECKSUM_BYTES, sizeof(uint64_t));
    if (encoder->part != NULL) {
        put_part_id(encoder);
    }
    fr_put_u32(writer, fr_crc32(writer->bytes.items + FR_BYTES_PREFIX, covered));
    fr_fill_blank(writer, 0, writer->bytes.capacity, sizeof(uint64_t));
    return fr_writer_check(writer);
}

static fr_result encode_file(fr_encoder *encoder, const fr_world *world, fr_bytes *bytes) {
    encoder->writer.env = world->env;
    const fr_result result = put_file(encoder, world);
    if (result == FR_OK) {
        *bytes = (fr_bytes){encoder->writer.bytes.items + FR_BYTES_PREFIX,
                            encoder->writer.bytes.count - FR_BYTES_PREFIX};
    } else {
        fr_writer_release(&encoder->writer);
    }
    FR_RELEASE_ARRAY(&world->env->memory, &encoder->types);
    return result;
}

fr_result fr_save_encode(const fr_world *world, fr_bytes *bytes) {
    return encode_file(&(fr_encoder){.part = NULL}, world, bytes);
}

fr_result fr_part_encode(const fr_part *part, fr_bytes *bytes, uint64_t *id) {
    fr_encoder encoder = {.part = part};
    const fr_result result = encode_file(&encoder, part->world, bytes);
    if (result == FR_OK) {
        *id = fr_u64_at(encoder.writer.bytes.items + encoder.id_at);
    }
    return result;
}

fr_result fr_part_outline(const fr_part *part, fr_bytes *bytes) {
    return encode_file(&(fr_encoder){.part = part, .outline = true}, part->world, bytes);
}

void fr_save_release(fr_memory *memory, fr_bytes bytes) {
    if (bytes.data != NULL) {
        char *block = (char *)bytes.data - FR_BYTES_PREFIX;
        fr_release(memory, block, (size_t)fr_u64_at(block));
    }
}
