#include "world/storage/rows.h"

/* An emptied archetype keeps a chunk up to this size, for entities that only pass through it. */
#define KEPT_CHUNK_BYTES ((size_t)16 << 10)
/* One that empties again and again keeps a larger one too, while all such come to no more than
 * this. With a tag that lasts one frame, it would otherwise grow anew in each. */
#define MOST_KEPT_BYTES ((size_t)16 << 20)
#define FIRST_CHUNK_ROWS (FR_STRESS ? 1U : 4U)

static char *allocate_unstamped_chunk(fr_component_manager *manager,
                                      const fr_archetype *archetype) {
    size_t alignment = FR_CACHE_LINE;
    for (uint32_t i = 1; i <= archetype->type_count; i++) {
        alignment = fr_max(alignment, archetype->columns[i].component->type->alignment);
    }
    fr_memory *memory = &manager->env->memory;
    return fr_chunk_is_pooled(archetype->chunk_bytes)
               ? fr_chunk_pool_take(&manager->chunk_pool, memory)
               : fr_allocate(memory, archetype->chunk_bytes, alignment);
}

static char *allocate_chunk(fr_component_manager *manager, const fr_archetype *archetype) {
    char *chunk = allocate_unstamped_chunk(manager, archetype);
    if (chunk != NULL && manager->stamping) {
        fr_stamp_chunk(manager, archetype, chunk);
    }
    return chunk;
}

void fr_rows_release_chunk(fr_component_manager *manager, char *chunk, size_t bytes) {
    if (FR_UNLIKELY(manager->on_release.released != NULL)) {
        manager->on_release.released(manager->on_release.checker, chunk);
    }
    if (fr_chunk_is_pooled(bytes)) {
        fr_chunk_pool_give_back(&manager->chunk_pool, chunk);
    } else {
        fr_release(&manager->env->memory, chunk, bytes);
    }
}

static void tell_queries(fr_component_manager *manager, fr_archetype *archetype) {
    if (!archetype->toggled) {
        archetype->toggled = true;
        archetype->next_toggled = manager->toggled;
        manager->toggled = archetype;
    }
}

/* Follows each change to the count of rows, or to the chunks. Queries hear of an empty archetype
 * when it fills. */
static void find_end(fr_component_manager *manager, fr_archetype *archetype) {
    char *first_chunk = archetype->chunks.count > 0 ? archetype->chunks.items[0] : NULL;
    if (FR_UNLIKELY(first_chunk != archetype->first_chunk)) {
        archetype->first_chunk = first_chunk;
        archetype->relocated = true;
        if (archetype->count > 0) {
            tell_queries(manager, archetype);
        }
    }
    if (archetype->count == archetype->capacity) {
        archetype->end = (fr_row){0};
        archetype->end_location = 0;
        archetype->end_limit = 0;
        return;
    }
    archetype->end = fr_row_at(archetype, archetype->count);
    archetype->end_location = fr_location_at(archetype, archetype->count);
    const size_t block_end = fr_align_up(archetype->end.index + 1, FR_BLOCK_ROWS);
    archetype->end_limit =
        archetype->count > 0 ? (uint32_t)fr_min(block_end, archetype->allocated_rows) : 0;
}

static void release_move_ticks(const fr_component_manager *manager, fr_archetype *archetype) {
    FR_RELEASE_ARRAY(&manager->env->memory, &archetype->move_ticks);
    archetype->move_ticks_for_all = 0;
}

static void keep_chunks(fr_component_manager *manager, fr_archetype *archetype, size_t kept) {
    const bool fewer = archetype->chunks.count > kept;
    while (archetype->chunks.count > kept) {
        fr_rows_release_chunk(manager, archetype->chunks.items[--archetype->chunks.count],
                              archetype->chunk_bytes);
        archetype->capacity -= archetype->allocated_rows;
    }
    if (fewer && kept == 0) {
        release_move_ticks(manager, archetype);
    }
    if (fewer) {
        fr_blocks_update(&manager->blocks, manager->env, archetype, false);
    }
    find_end(manager, archetype);
}

static void list_offsets(const fr_archetype *archetype, size_t *offsets) {
    for (uint32_t i = 0; i <= archetype->type_count; i++) {
        offsets[i] = archetype->columns[i].offset;
    }
}

/* Takes the first `count` rows of a chunk whose columns lie at those offsets to a new one. */
static void carry_rows(const fr_component_manager *manager, const fr_archetype *archetype,
                       char *chunk, char *old, const size_t *old_offsets, size_t count) {
    memcpy(chunk, old, count * sizeof(fr_entity));
    for (uint32_t i = 1; i <= archetype->type_count; i++) {
        const fr_column *column = &archetype->columns[i];
        char *from = old + old_offsets[i]; /* NOLINT: all were listed */
        fr_values_move(manager->env, fr_values_of(column->component), chunk + column->offset, from,
                       count);
    }
}

/* Replaces the only chunk, if there is one, with one of `rows` rows. */
static bool resize_first_chunk(fr_component_manager *manager, fr_archetype *archetype,
                               uint32_t rows) {
    const uint32_t old_rows = archetype->allocated_rows;
    const size_t old_bytes = archetype->chunk_bytes;
    size_t old_offsets[FR_MAX_COMPONENTS + 1];
    list_offsets(archetype, old_offsets);
    fr_archetype_lay_out(archetype, rows);
    char *chunk = allocate_chunk(manager, archetype);
    if (chunk == NULL) {
        fr_archetype_lay_out(archetype, old_rows);
        return false;
    }
    if (archetype->chunks.count > 0) {
        char *old = archetype->chunks.items[0];
        carry_rows(manager, archetype, chunk, old, old_offsets, archetype->count);
        fr_rows_release_chunk(manager, old, old_bytes);
    }
    archetype->chunks.items[0] = chunk;
    archetype->chunks.count = 1;
    archetype->capacity = rows;
    archetype->move_ticks.count = 0; /* every row has moved */
    archetype->move_ticks_for_all = 0;
    fr_blocks_update(&manager->blocks, manager->env, archetype, true);
    find_end(manager, archetype);
    return true;
}

static uint32_t first_chunk_rows(const fr_archetype *archetype, size_t wanted) {
    return (uint32_t)fr_min((size_t)1 << fr_log2_ceil(fr_max(wanted, FIRST_CHUNK_ROWS)),
                            archetype->chunk_rows);
}

bool fr_rows_grow(fr_component_manager *manager, fr_archetype *archetype, size_t wanted) {
    fr_memory *memory = &manager->env->memory;
    const size_t chunk_count = fr_divide_up(wanted, archetype->chunk_rows);
    const uint32_t rows = first_chunk_rows(archetype, wanted);
    if (!FR_RESERVE(memory, &archetype->chunks, chunk_count) ||
        !fr_blocks_reserve(&manager->blocks, memory, archetype, chunk_count * rows) ||
        (archetype->capacity < archetype->chunk_rows &&
         !resize_first_chunk(manager, archetype, rows))) {
        return false;
    }
    const size_t had = archetype->chunks.count;
    while (archetype->chunks.count < chunk_count) {
        char *chunk = allocate_chunk(manager, archetype);
        if (chunk == NULL) {
            keep_chunks(manager, archetype, had);
            return false;
        }
        archetype->chunks.items[archetype->chunks.count++] = chunk;
        archetype->capacity += archetype->chunk_rows;
    }
    fr_blocks_update(&manager->blocks, manager->env, archetype, false);
    find_end(manager, archetype);
    return true;
}

static void set_kept_bytes(fr_component_manager *manager, fr_archetype *archetype, size_t bytes) {
    manager->kept_bytes += bytes - archetype->kept_bytes;
    archetype->kept_bytes = bytes;
}

/* For one that is empty. */
static bool keeps_chunk(fr_component_manager *manager, fr_archetype *archetype) {
    if (archetype->chunks.count == 0 || archetype->chunk_bytes <= KEPT_CHUNK_BYTES) {
        return true;
    }
    const size_t others = manager->kept_bytes - archetype->kept_bytes;
    const bool keeps = archetype->was_emptied && archetype->chunk_bytes <= MOST_KEPT_BYTES - others;
    archetype->was_emptied = true;
    set_kept_bytes(manager, archetype, keeps ? archetype->chunk_bytes : 0);
    return keeps;
}

static void set_count(fr_component_manager *manager, fr_archetype *archetype, uint32_t count) {
    const bool toggles = (archetype->count == 0) != (count == 0);
    archetype->count = count;
    manager->version++;
    if (toggles) {
        manager->occupied = count > 0 ? manager->occupied + 1 : manager->occupied - 1;
        set_kept_bytes(manager, archetype, 0);
        tell_queries(manager, archetype);
    }
}

/* Writes generations too, as a restore brings back other ones. */
static void write_records(fr_record *records, const fr_entity *entities, uint32_t count,
                          uint32_t location, uint32_t step) {
    for (uint32_t i = 0; i < count; i++, location += step) {
        const uint64_t word = fr_record_word_of(entities[i], location);
        memcpy(&records[fr_index_of(entities[i])], &word, sizeof word);
    }
}

void fr_rows_assign(fr_component_manager *manager, fr_archetype *archetype, uint32_t position,
                    const fr_entity *entities, uint32_t count) {
    fr_record *records = manager->entities->tables.records;
    if (archetype == manager->root) {
        write_records(records, entities, count, FR_SLOT_BARE, 0);
        return;
    }
    const uint32_t end = position + count;
    FR_EACH_SPAN (span, archetype, position, end) {
        const fr_entity *handles = entities + (span.position - position);
        for (uint32_t done = 0, rows; done < span.count; done += rows) {
            const uint32_t location = fr_location_at(archetype, span.position + done);
            rows = fr_rows_in_block(location & FR_LOCATION_MASK, span.count - done);
            write_records(records, handles + done, rows, location, 1);
        }
        if (handles != fr_handles(span.row)) {
            memcpy(fr_handles(span.row), handles, span.count * sizeof *handles);
        }
        if (manager->stamping) {
            fr_stamps_raise(manager, archetype, span.row, archetype->columns, span.count,
                            manager->clock);
        }
    }
    fr_stamp_moves(manager, archetype, position, count);
    set_count(manager, archetype, (uint32_t)fr_max(archetype->count, end));
    find_end(manager, archetype);
}

void fr_rows_remove_by_hooks(fr_component_manager *manager, fr_archetype *archetype,
                             uint32_t location) {
    fr_rows_remove(manager, archetype, fr_row_of(manager, location), location, true);
}

void fr_rows_truncate(fr_component_manager *manager, fr_archetype *archetype, uint32_t count) {
    set_count(manager, archetype, count);
    if (manager->stamping) {
        fr_stamp_archetype(manager, archetype, manager->clock);
    }
    if (manager->keeps_room) {
        find_end(manager, archetype);
        return;
    }
    /* One spare, so that a count that hovers at a chunk's edge does not allocate each time. */
    const bool spare = count > 0 || keeps_chunk(manager, archetype);
    keep_chunks(manager, archetype, (size_t)fr_chunks_in_use(archetype) + spare);
}

void fr_rows_trim(fr_component_manager *manager, fr_archetype *archetype) {
    set_kept_bytes(manager, archetype, 0);
    keep_chunks(manager, archetype, fr_chunks_in_use(archetype));
    const uint32_t rows = first_chunk_rows(archetype, archetype->count);
    if (archetype->count > 0 && rows < archetype->allocated_rows) {
        resize_first_chunk(manager, archetype, rows);
    }
    FR_SHRINK(&manager->env->memory, &archetype->chunks);
    FR_SHRINK(&manager->env->memory, &archetype->blocks);
    release_move_ticks(manager, archetype);
}

bool fr_rows_move_chunk(fr_component_manager *manager, fr_archetype *archetype, uint32_t position) {
    const uint32_t number = position / archetype->chunk_rows;
    char *chunk = allocate_unstamped_chunk(manager, archetype);
    if (chunk == NULL) {
        return false;
    }
    char *old = archetype->chunks.items[number];
    size_t offsets[FR_MAX_COMPONENTS + 1];
    list_offsets(archetype, offsets);
    carry_rows(manager, archetype, chunk, old, offsets,
               fr_min(archetype->count - number * archetype->chunk_rows, archetype->chunk_rows));
    const size_t stamps = archetype->columns[0].stamps_offset;
    memcpy(chunk + stamps, old + stamps, archetype->chunk_bytes - stamps);
    archetype->chunks.items[number] = chunk;
    /* Queries need not hear of it, as a checked view uses none of their addresses. */
    archetype->first_chunk = archetype->chunks.items[0];
    manager->chunk_moved_at = manager->clock;
    fr_blocks_follow_chunk(&manager->blocks, manager->env, archetype, number);
    find_end(manager, archetype);
    return true;
}

void fr_rows_destroy_values(const fr_component_manager *manager, const fr_archetype *archetype,
                            uint32_t begin, uint32_t end) {
    FR_EACH_SPAN (span, archetype, begin, end) {
        for (uint32_t i = 1; i <= archetype->type_count; i++) {
            const fr_column *column = &archetype->columns[i];
            fr_values_destroy(manager->env, fr_values_of(column->component),
                              fr_cell(span.row, column), span.count);
        }
    }
}
