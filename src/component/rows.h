/* Adding and removing an archetype's rows, and the chunks under them. Whatever can fail is done by
 * reserving first; the rest cannot fail. */
#ifndef FR_COMPONENT_ROWS_H
#define FR_COMPONENT_ROWS_H

#include "component/changes.h"

bool fr_rows_grow(fr_component_manager *manager, fr_archetype *archetype, size_t wanted);

/* Makes room for `count` more rows, which may move the present ones. The room may be lost again
 * when a row is removed. False if there is no memory. */
static inline bool fr_rows_reserve(fr_component_manager *manager, fr_archetype *archetype,
                                   size_t count) {
    return archetype->count + count <= archetype->capacity || archetype == manager->bare ||
           fr_rows_grow(manager, archetype, archetype->count + count);
}

/* Takes in reserved rows that the caller has filled, or gives up the last ones. */
void fr_rows_set_count(fr_component_manager *manager, fr_archetype *archetype, uint32_t count);
/* Releases all chunks that hold no rows, and shrinks a lone one that is mostly empty. */
void fr_rows_trim(fr_component_manager *manager, fr_archetype *archetype);
/* Adds what the archetypes hold to `info`. */
void fr_rows_measure(const fr_component_manager *manager, fr_memory_info *info);
/* Destroys the values in the rows from one position to another. */
void fr_rows_destroy_values(const fr_component_manager *manager, const fr_archetype *archetype,
                            uint32_t begin, uint32_t end);

FR_INLINE void fr_rows_stamp(const fr_component_manager *manager, const fr_archetype *archetype,
                             fr_row row) {
    if (FR_UNLIKELY(manager->stamping)) {
        fr_stamp *stamps = (fr_stamp *)(void *)(row.chunk + archetype->stamps_offset);
        atomic_store_explicit(&stamps[row.index / FR_BLOCK_ROWS], manager->clock,
                              memory_order_relaxed);
    }
}

/* Takes in one reserved row, which is `row`. */
FR_INLINE void fr_rows_push(fr_component_manager *manager, fr_archetype *archetype, fr_row row) {
    if (FR_UNLIKELY(archetype->count == 0 || row.index + 1 == archetype->chunk_rows)) {
        fr_rows_set_count(manager, archetype, archetype->count + 1);
        return;
    }
    archetype->count++;
    archetype->end_spot++;
    manager->version++;
    fr_rows_stamp(manager, archetype, row);
}

/* Removing a row takes three steps: this one hands its place to the last row's entity, and gives
 * that row, which may be the same. Then the caller copies its values over, and pops it. */
FR_INLINE fr_row fr_rows_vacate(const fr_component_manager *manager,
                                const fr_entity_manager *entities, const fr_archetype *archetype,
                                uint32_t spot, fr_row hole) {
    const uint32_t end = archetype->end_spot;
    const fr_row last = fr_row_at(archetype, FR_LIKELY((end & archetype->row_mask) != 0)
                                                 ? end - 1
                                                 : fr_spot_of(archetype, archetype->count - 1));
    const fr_entity moved = *fr_handles(last);
    fr_record_at(entities, fr_index_of(moved))->spot = spot;
    fr_rows_stamp(manager, archetype, hole);
    *fr_handles(hole) = moved;
    return last;
}

FR_INLINE void fr_rows_pop(fr_component_manager *manager, fr_archetype *archetype) {
    if (FR_UNLIKELY((archetype->end_spot & archetype->row_mask) <= 1)) {
        fr_rows_set_count(manager, archetype, archetype->count - 1);
        return;
    }
    archetype->count--;
    archetype->end_spot--;
    manager->version++;
}

/* Removes a row whose values are gone. */
FR_INLINE void fr_rows_remove(fr_component_manager *manager, const fr_entity_manager *entities,
                              fr_archetype *archetype, uint32_t spot) {
    const fr_row hole = fr_row_at(archetype, spot);
    const fr_row last = fr_rows_vacate(manager, entities, archetype, spot, hole);
    const fr_column *end = archetype->columns + archetype->type_count;
    for (const fr_column *each = archetype->columns + 1; each <= end; each++) {
        const fr_column column = *each;
        fr_copy_value(fr_cell(hole, &column), fr_cell(last, &column), column.size);
    }
    fr_rows_pop(manager, archetype);
}

#endif
