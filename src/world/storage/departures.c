#include "world/storage/departures.h"

/* Values are fetched so many rows ahead, or half as many if they are wide. */
#define ROWS_AHEAD (FR_STRESS ? 2 : 16)
#define WIDE_BYTES 32U

/* In the batch's order, as a row that fills a hole may leave later. */
FR_INLINE void copy_column(const fr_departures *batch, const fr_column *column, size_t size) {
    char *new_columns[FR_MOST_DESTINATIONS];
    for (uint32_t i = 0; i < batch->destination_count; i++) {
        const fr_destination *destination = &batch->destinations[i];
        const fr_column *kept = fr_column_of(destination->archetype, column->type);
        new_columns[i] = kept != NULL ? destination->chunk + kept->offset : NULL;
    }
    const size_t offset = column->offset;
    const ptrdiff_t ahead = size > WIDE_BYTES ? ROWS_AHEAD / 2 : ROWS_AHEAD;
    const char *filler = fr_cell(batch->first_filler, column) + size;
    const fr_departure *end = batch->items + batch->count;
    for (const fr_departure *row = batch->items; row < end; row++) {
        filler -= size;
        if (end - row > ahead) {
            const char *later = row[ahead].chunk + offset + row[ahead].index * size;
            FR_PREFETCH_TO_WRITE(later);
            if (size > WIDE_BYTES) {
                FR_PREFETCH_TO_WRITE(later + size / 2);
                FR_PREFETCH_TO_WRITE(later + size - 1);
            }
        }
        char *cell = row->chunk + offset + row->index * size;
        char *new_column = new_columns[row->destination];
        if (new_column != NULL) {
            fr_copy_value(new_column + row->new_index * size, cell, size);
        }
        fr_copy_value(cell, filler, size);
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
