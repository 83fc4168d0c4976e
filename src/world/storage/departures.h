/* A batch of rows that leave one archetype, with the result of removing them one by one. Handles
 * and records change at once. The values follow when the batch ends, a column at a time, which
 * looks at each column once and lets the waits for memory overlap.
 *
 * Until then, nothing may use the values of the source or of a target, or resize their chunks. */
#ifndef FR_WORLD_STORAGE_DEPARTURES_H
#define FR_WORLD_STORAGE_DEPARTURES_H

#include "world/storage/rows.h"

#define FR_MOST_DEPARTURES (FR_STRESS ? 6U : 384U)
#define FR_MOST_DESTINATIONS (FR_STRESS ? 2U : 16U)
/* A shorter batch does not repay its start. */
#define FR_FEW_DEPARTURES (FR_STRESS ? 2U : 8U)

typedef struct fr_departure {
    char *chunk;
    uint32_t index;
    uint32_t destination;
    size_t new_index;
} fr_departure;

/* One chunk of a target. The root's is NULL. */
typedef struct fr_destination {
    const fr_archetype *archetype;
    char *chunk;
} fr_destination;

typedef struct fr_departures {
    fr_archetype *source;
    fr_row first_filler; /* the source's last row at the start; the rows before it go next */
    uint32_t room;
    uint32_t destination_count;
    fr_destination destinations[FR_MOST_DESTINATIONS];
    fr_departure items[FR_MOST_DEPARTURES];
    uint32_t count;
} fr_departures;

/* Values are copied byte for byte, so the batch must stay empty if the source has a `move` hook.
 * Its edges and its exit are then watched. */
FR_INLINE void fr_departures_begin(fr_departures *batch, fr_archetype *source) {
    batch->source = source;
    const bool has_rows = source->count > 0;
    batch->first_filler = has_rows ? fr_row_at(source, source->count - 1) : (fr_row){0};
    batch->room = (uint32_t)fr_min(batch->first_filler.index + has_rows, FR_MOST_DEPARTURES);
    batch->destination_count = 0;
    batch->count = 0;
}

/* Lists the end of `target` as a destination, and gives whether the batch can take a row that goes
 * there. The target has room, and is the root for a row that is destroyed. Comparing chunks also
 * shows a `destination` that an earlier batch left. */
FR_INLINE bool fr_departures_admit(fr_departures *batch, fr_archetype *target) {
    if (FR_UNLIKELY(target->destination >= batch->destination_count ||
                    batch->destinations[target->destination].chunk != target->end.chunk)) {
        if (batch->destination_count == FR_MOST_DESTINATIONS) {
            return false;
        }
        target->destination = batch->destination_count++;
        batch->destinations[target->destination] = (fr_destination){target, target->end.chunk};
    }
    return batch->count < batch->room;
}

/* Removes the row that was just admitted. The caller then appends it to the target. */
FR_INLINE void fr_departures_add(fr_component_manager *manager, fr_departures *batch,
                                 uint32_t location, const fr_archetype *target) {
    const fr_row row = fr_row_of(manager, location);
    const fr_row last = {batch->first_filler.chunk, batch->first_filler.index - batch->count};
    batch->items[batch->count++] =
        (fr_departure){row.chunk, (uint32_t)row.index, target->destination, target->end.index};
    if (row.index != last.index || row.chunk != last.chunk) {
        fr_rows_move_handle(manager, batch->source, row, location, last);
    }
}

void fr_departures_end(fr_component_manager *manager, const fr_departures *batch);

#endif
