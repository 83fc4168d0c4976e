#include "world/storage/departures.h"

/* Values are fetched for so many rows at once. A fetch that needs a page walk holds back what
 * follows it, and a group's walks overlap. */
#define GROUP_ROWS (FR_STRESS ? 2U : 8U)
#define WIDE_BYTES 32U

/* Fetches a byte of each value in the group from `first` on, which may lie past the batch's end. */
FR_INLINE void fetch_group(const fr_departures *batch, size_t first, size_t offset, size_t size) {
    for (size_t i = first; i < fr_min(first + GROUP_ROWS, batch->count); i++) {
        FR_PREFETCH_TO_WRITE(batch->items[i].chunk + offset + batch->items[i].index * size);
    }
}

/* For the group from `first` on, and the rest of the wide values of the one before. */
FR_INLINE void fetch_values(const fr_departures *batch, size_t first, size_t offset, size_t size) {
    fetch_group(batch, first, offset, size);
    if (size > WIDE_BYTES && first > 0) {
        fetch_group(batch, first - GROUP_ROWS, offset + size / 2, size);
        fetch_group(batch, first - GROUP_ROWS, offset + size - 1, size);
    }
}

/* In the batch's order, as a row that fills a hole may leave later. */
FR_INLINE void copy_column(const fr_departures *batch, const fr_column *column, size_t size) {
    const size_t offset = column->offset;
    fetch_values(batch, 0, offset, size);
    fetch_values(batch, GROUP_ROWS, offset, size);
    char *new_columns[FR_MOST_DESTINATIONS];
    for (uint32_t i = 0; i < batch->destination_count; i++) {
        const fr_destination *destination = &batch->destinations[i];
        const fr_column *kept = fr_column_of(destination->archetype, column->type);
        new_columns[i] = kept != NULL ? destination->chunk + kept->offset : NULL;
    }
    const char *filler = fr_cell(batch->first_filler, column) + size;
    const size_t count = batch->count;
    for (size_t first = 0; first < count; first += GROUP_ROWS) {
        fetch_values(batch, first + (size_t)2 * GROUP_ROWS, offset, size);
        const fr_departure *end = batch->items + fr_min(first + GROUP_ROWS, count);
        for (const fr_departure *row = batch->items + first; row < end; row++) {
            filler -= size;
            char *cell = row->chunk + offset + row->index * size;
            char *new_column = new_columns[row->destination];
            if (new_column != NULL) {
                fr_copy_value(new_column + row->new_index * size, cell, size);
            }
            fr_copy_value(cell, filler, size);
        }
    }
}

void fr_departures_end(fr_component_manager *manager, const fr_departures *batch) {
    if (batch->count == 0) {
        return;
    }
    for (uint32_t i = 1; i <= batch->source->type_count; i++) {
        const fr_column *column = &batch->source->columns[i];
        /* The commonest sizes get loops of their own. */
        switch (column->size) {
        case 0:
            break;
        case 4:
            copy_column(batch, column, 4);
            break;
        case 8:
            copy_column(batch, column, 8);
            break;
        case 12:
            copy_column(batch, column, 12);
            break;
        case 16:
            copy_column(batch, column, 16);
            break;
        default:
            copy_column(batch, column, column->size);
        }
    }
    fr_rows_truncate(manager, batch->source, batch->source->count - batch->count);
}
