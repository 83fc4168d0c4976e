/* A change waits for its entity's record, and then for each column of its row. Where the changes
 * to come are known, both are fetched ahead. These are only hints: the rows may move meanwhile. */
#ifndef FR_WORLD_CHANGE_PREFETCH_H
#define FR_WORLD_CHANGE_PREFETCH_H

#include "world/storage/component_manager.h"

/* Rows are fetched so many changes ahead. */
#define FR_ROWS_AHEAD 8U

/* Whether this is a row that is not just after the previous one, which it then becomes. */
FR_INLINE bool fr_row_is_scattered(uint32_t location, uint32_t *previous) {
    const bool scattered = location - *previous > 2 && fr_location_has_row(location);
    *previous = location;
    return scattered;
}

FR_INLINE void fr_prefetch_row(const fr_component_manager *components, uint32_t location) {
    const fr_block *block = fr_block_at(&components->blocks, location);
    const fr_row row = fr_row_in(block, location);
    const fr_column *column = block->archetype->columns;
    for (const fr_column *last = column + block->archetype->type_count; column <= last; column++) {
        const uintptr_t first = (uintptr_t)fr_cell(row, column);
        const size_t size = column->size;
        if (size > 0) {
            /* Its ends may lie in two lines, however small it is. */
            fr_prefetch_to_write(first, 1);
            fr_prefetch_to_write(first + size - 1, 1);
        }
        if (FR_UNLIKELY(size > FR_CACHE_LINE)) {
            fr_prefetch_to_write(first + FR_CACHE_LINE,
                                 fr_min(size, (size_t)4 * FR_CACHE_LINE) - FR_CACHE_LINE);
        }
    }
}

#endif
