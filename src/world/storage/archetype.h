/* The rows of all entities that have the same types. They lie in chunks, all full but the last.
 * A chunk is one allocation: a column of handles, a column for each type, then the change stamps.
 * While an archetype has one chunk, that starts small and doubles. A row's position is the number
 * of rows before it in the archetype; its index, the number before it in its chunk. */
#ifndef FR_WORLD_STORAGE_ARCHETYPE_H
#define FR_WORLD_STORAGE_ARCHETYPE_H

#include "base/list.h"
#include "world/storage/component.h"

#define FR_MAX_COMPONENTS 1024U
/* A chunk is divided into blocks of this many rows. */
#define FR_BLOCK_ROWS (FR_STRESS ? 2U : 256U)

/* How many of `count` rows, from that index of a chunk or a block on, lie in one block. */
FR_INLINE uint32_t fr_rows_in_block(size_t index, size_t count) {
    return (uint32_t)fr_min(count, FR_BLOCK_ROWS - index % FR_BLOCK_ROWS);
}

#define FR_RECENT_EDGES 4U

typedef struct fr_column {
    fr_type type;
    uint32_t size;
    /* Both are within each chunk, and change when the only chunk is resized. */
    size_t offset;
    size_t stamps_offset;
    fr_component *component; /* NULL for the handles */
} fr_column;

typedef struct fr_row {
    char *chunk;
    size_t index;
} fr_row;

typedef struct fr_archetype {
    fr_map_node node;
    char *first_chunk;        /* so that a view of a small archetype reads one cache line of it */
    const fr_column **lookup; /* by type id, with linear probing */
    uint32_t lookup_mask;
    uint32_t count;
    uint32_t chunk_rows; /* in a full chunk */
    uint32_t type_count;
    fr_column *columns;         /* the handles, then the types in order of name; tags have size 0 */
    FR_ARRAY_OF(char *) chunks; /* perhaps more than are in use */

    /* The next row to be added, if there is room for it. */
    fr_row end;
    uint32_t end_location;
    uint32_t end_limit; /* the index at which its block ends; 0 if there are no rows or no room */
    uint32_t capacity;  /* rows in all of `chunks` */
    uint32_t id;
    struct fr_edge *recent[2][FR_RECENT_EDGES]; /* those that add, and those that remove */
    struct fr_edge *entry;

    /* A bit for each of the first 64 `columns` in which a block may have a tick: see ticks.h. */
    _Atomic uint64_t block_tick_columns;
    uint32_t lose_watchers; /* of all its types, as of `watched_at` */
    uint32_t planned;       /* rows that the batch of changes numbered `planned_in` will add */
    uint64_t watched_at;
    uint64_t planned_in;
    uint32_t destination; /* its last place in a batch's list of that name: see departures.h */

    FR_ARRAY_OF(uint32_t) blocks;     /* their ids, in order of row */
    FR_ARRAY_OF(uint16_t) move_ticks; /* by position, if kept: see world/storage/stamps.h */
    size_t move_ticks_for_all;        /* how many of them serve deltas too, and not only filters */
    uint64_t move_ticks_at;           /* when they were last extended */
    _Atomic size_t searched_blindly;  /* rows that filters have looked at for want of them */
    size_t row_bytes;
    uint32_t allocated_rows; /* in each of `chunks` */
    uint32_t hides;
    size_t chunk_bytes;
    uint64_t type_bits; /* fr_type_bit of each type */
    bool toggled;       /* whether it is in the manager's list of that name */
    bool relocated;     /* whether queries have yet to hear that its first chunk is another */
    bool was_emptied;   /* ever, while its chunk was large */
    size_t kept_bytes;  /* of such a chunk, if it is empty and keeps one */
    struct fr_archetype *next_toggled;
    /* Scratch space, for a take or a restore: see persist/snapshot/transfer.h. */
    fr_link listed;
    const struct fr_image_table *table;
    const fr_type *types;
    const char *name;
    size_t own_bytes;
} fr_archetype;

/* Scratch space: by archetype id, perhaps its place in some list. */
typedef FR_ARRAY_OF(uint32_t) fr_archetype_places;

/* For quick tests that may give false positives. */
static inline uint64_t fr_type_bit(fr_type type) {
    return (uint64_t)1 << type % 64;
}

/* How many types an archetype is taken to have before it can be read. */
#define FR_FETCHED_TYPES 10U

/* Starts to fetch it, with its `lookup` and `columns`, which lie behind it. */
FR_INLINE void fr_archetype_fetch(const fr_archetype *archetype) {
    const size_t type_bytes = 3 * sizeof(fr_column *) + sizeof(fr_column);
    fr_prefetch((uintptr_t)archetype, sizeof *archetype + FR_FETCHED_TYPES * type_bytes);
}

/* NULL if it lacks the type. */
FR_INLINE const fr_column *fr_column_of(const fr_archetype *archetype, fr_type type) {
    for (uint32_t i = type;; i++) {
        const fr_column *column = archetype->lookup[i & archetype->lookup_mask];
        if (column == NULL || FR_LIKELY(column->type == type)) {
            return column;
        }
    }
}

/* Most archetypes have one chunk, and need no division. */
FR_INLINE fr_row fr_row_at(const fr_archetype *archetype, uint32_t position) {
    if (FR_LIKELY(position < archetype->chunk_rows)) {
        return (fr_row){archetype->first_chunk, position};
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a chunk has at least one row */
    return (fr_row){archetype->chunks.items[position / archetype->chunk_rows],
                    position % archetype->chunk_rows};
}

FR_INLINE char *fr_cell(fr_row row, const fr_column *column) {
    return row.chunk + column->offset + row.index * column->size;
}

FR_INLINE fr_entity *fr_handles(fr_row row) {
    return (fr_entity *)(void *)row.chunk + row.index;
}

/* Consecutive rows of one chunk. */
typedef struct fr_span {
    fr_row row;
    uint32_t position;
    uint32_t count;
} fr_span;

/* The first span of the rows from `position` up to `end`. Its count is 0 if there are none. */
FR_INLINE fr_span fr_span_at(const fr_archetype *archetype, uint32_t position, uint32_t end) {
    if (position >= end) {
        return (fr_span){.position = position};
    }
    const fr_row row = fr_row_at(archetype, position);
    return (fr_span){row, position,
                     (uint32_t)fr_min(end - position, archetype->chunk_rows - row.index)};
}

/* `count` of the span's rows, after the first `skipped`. */
FR_INLINE fr_span fr_span_part(fr_span span, uint32_t skipped, uint32_t count) {
    return (fr_span){{span.row.chunk, span.row.index + skipped}, span.position + skipped, count};
}

#define FR_EACH_SPAN(span, archetype, begin, end)                                                  \
    for (fr_span span = fr_span_at(archetype, begin, end); span.count > 0;                         \
         span = fr_span_at(archetype, span.position + span.count, end))

static inline uint32_t fr_chunks_in_use(const fr_archetype *archetype) {
    return (uint32_t)fr_divide_up(archetype->count, archetype->chunk_rows);
}

/* `components` is sorted by name. `chunk_capacity` 0 chooses one. NULL if there is no memory. */
fr_archetype *fr_archetype_new(fr_memory *memory, fr_component *const *components, uint32_t count,
                               uint32_t chunk_capacity);
/* Sets the columns' offsets for chunks of that many rows. */
void fr_archetype_lay_out(fr_archetype *archetype, uint32_t rows);
/* By their types' names, so that the order survives a rollback and a reload. */
bool fr_archetype_precedes(const fr_archetype *a, const fr_archetype *b);

#endif
