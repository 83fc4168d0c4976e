/* Adding and removing an archetype's rows, and the chunks under them. Whatever can fail is done by
 * reserving first; the rest cannot fail. */
#ifndef FR_WORLD_STORAGE_ROWS_H
#define FR_WORLD_STORAGE_ROWS_H

#include "world/storage/ticks.h"

bool fr_rows_grow(fr_component_manager *manager, fr_archetype *archetype, size_t wanted);

/* Makes room for `count` more rows, which may move the present ones. The room may be lost again
 * when a row is removed. False if there is no memory. */
FR_INLINE bool fr_rows_reserve(fr_component_manager *manager, fr_archetype *archetype,
                               size_t count) {
    return FR_LIKELY(count <= archetype->capacity - archetype->count) ||
           fr_rows_grow(manager, archetype, archetype->count + count);
}

/* The one way in which an entity gets a row. Gives these entities the rows from `position` on,
 * which exist or are reserved, and whose values the caller has written. `entities` may be those
 * rows' own column of handles. In the root, the entities become bare. */
void fr_rows_assign(fr_component_manager *manager, fr_archetype *archetype, uint32_t position,
                    const fr_entity *entities, uint32_t count);

/* fr_rows_assign at the end, with its commonest case inlined. */
FR_INLINE void fr_rows_append(fr_component_manager *manager, fr_archetype *archetype,
                              const fr_entity *entities, uint32_t count) {
    const fr_row row = archetype->end;
    if (FR_UNLIKELY(count != 1 || row.index + 1 >= archetype->end_limit)) {
        fr_rows_assign(manager, archetype, archetype->count, entities, count);
        return;
    }
    const fr_entity entity = *entities;
    const uint32_t location = archetype->end_location++;
    fr_record_set(manager->entities, entity, location);
    archetype->end.index = row.index + 1;
    archetype->count++;
    manager->version++;
    fr_stamp_row(manager, archetype, row, location);
    *fr_handles(row) = entity;
}

/* Gives up the rows from `count` on, whose values are gone. */
void fr_rows_truncate(fr_component_manager *manager, fr_archetype *archetype, uint32_t count);
/* Releases all chunks that hold no rows, and shrinks a lone one that is mostly empty. */
void fr_rows_trim(fr_component_manager *manager, fr_archetype *archetype);
/* For checked mode: moves the chunk that has the row at `position` to new memory, stamps and all.
 * The old memory is then the caller's, to give to the second. False if there is no memory. */
bool fr_rows_move_chunk(fr_component_manager *manager, fr_archetype *archetype, uint32_t position);
void fr_rows_release_chunk(fr_component_manager *manager, char *chunk, size_t bytes);
/* Destroys the values in the rows from one position to another. */
void fr_rows_destroy_values(const fr_component_manager *manager, const fr_archetype *archetype,
                            uint32_t begin, uint32_t end);

/* Changes tend to come in row order, so holes move up an archetype while its last row moves down
 * and another's moves up. That is more streams than the hardware follows, so each is fetched this
 * many bytes ahead. */
#define FR_FETCH_AHEAD 256

/* `by_hooks` is a constant, and false only if no column has a `move` hook. */
FR_INLINE void fr_move_cell_value(const fr_component_manager *manager, const fr_column *column,
                                  char *to, char *from, size_t size, bool by_hooks) {
    if (by_hooks && fr_component_is_placed(column->component)) {
        fr_values_move(manager->env, fr_values_of(column->component), to, from, 1);
    } else {
        fr_copy_value(to, from, size);
    }
}

/* Gives the hole, which is at that location, to the entity of another row. */
FR_INLINE void fr_rows_move_handle(const fr_component_manager *manager,
                                   const fr_archetype *archetype, fr_row hole, uint32_t location,
                                   fr_row from) {
    const fr_entity moved = *fr_handles(from);
    fr_ticks_follow_row(manager, archetype, archetype, moved, location);
    fr_record_set(manager->entities, moved, location);
    fr_stamp_row(manager, archetype, hole, location);
    *fr_handles(hole) = moved;
}

FR_INLINE void fr_rows_fill_hole(const fr_component_manager *manager, const fr_archetype *archetype,
                                 fr_row hole, uint32_t location, fr_row last, bool by_hooks) {
    fr_rows_move_handle(manager, archetype, hole, location, last);
    const fr_column *end = archetype->columns + archetype->type_count;
    for (const fr_column *column = archetype->columns + 1; column <= end; column++) {
        const size_t size = column->size;
        if (size == 0) {
            continue;
        }
        const size_t offset = column->offset;
        char *cell = last.chunk + offset + last.index * size;
        fr_prefetch_near(cell, -FR_FETCH_AHEAD);
        fr_move_cell_value(manager, column, hole.chunk + offset + hole.index * size, cell, size,
                           by_hooks);
    }
}

/* Removes a row whose values are gone, by moving the last row into its place. */
FR_INLINE void fr_rows_remove(fr_component_manager *manager, fr_archetype *archetype, fr_row row,
                              uint32_t location, bool by_hooks) {
    const bool within_block = (archetype->end_location & FR_LOCATION_MASK) > 1;
    const fr_row last = FR_LIKELY(within_block)
                            ? (fr_row){archetype->end.chunk, archetype->end.index - 1}
                            : fr_row_at(archetype, archetype->count - 1);
    if (row.index != last.index || row.chunk != last.chunk) {
        fr_rows_fill_hole(manager, archetype, row, location, last, by_hooks);
    } else if (FR_UNLIKELY(manager->stamping)) {
        fr_stamp_archetype(manager, archetype, manager->clock);
    }
    if (FR_UNLIKELY(!within_block)) {
        fr_rows_truncate(manager, archetype, archetype->count - 1);
        return;
    }
    archetype->count--;
    archetype->end.index--;
    archetype->end_location--;
    manager->version++;
}

void fr_rows_remove_by_hooks(fr_component_manager *manager, fr_archetype *archetype,
                             uint32_t location);

#endif
