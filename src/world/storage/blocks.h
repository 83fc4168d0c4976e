/* From an entity's record to its row. Each block of each chunk has an id, and a location is that
 * id above the row within the block. One table gives each block's archetype and chunk. Each type
 * has another, which gives its column in each block, so a get needs only the record and one entry.
 *
 * A type's table reaches only as far as is in proportion to the blocks that it has, or a game with
 * many types and many archetypes would pay for their product. Past its end, a get goes through the
 * archetype. */
#ifndef FR_WORLD_STORAGE_BLOCKS_H
#define FR_WORLD_STORAGE_BLOCKS_H

#include "base/scope/env.h"
#include "world/storage/archetype.h"

#define FR_LOCATION_BITS 8U
#define FR_LOCATION_MASK ((1U << FR_LOCATION_BITS) - 1)

typedef struct fr_block {
    fr_archetype *archetype; /* NULL if the id is free */
    char *chunk;
    uint32_t first_index;
    uint32_t first_position; /* for a free id: the next free one, or 0 */
    fr_stamp sparse_stamp;   /* of its entities' values of tracked sparse types */
} fr_block;

typedef struct fr_blocks {
    FR_ARRAY_OF(fr_block) all; /* block 0 belongs to the archetype without types */
    uint32_t first_free;
    uint32_t free_count;
} fr_blocks;

static inline bool fr_location_has_row(uint32_t location) {
    return location > FR_LOCATION_MASK;
}

FR_INLINE const fr_block *fr_block_at(const fr_blocks *blocks, uint32_t location) {
    return &blocks->all.items[location >> FR_LOCATION_BITS];
}

FR_INLINE fr_row fr_row_in(const fr_block *block, uint32_t location) {
    return (fr_row){block->chunk, block->first_index + (location & FR_LOCATION_MASK)};
}

static inline uint32_t fr_position_in(const fr_block *block, uint32_t location) {
    return block->first_position + (location & FR_LOCATION_MASK);
}

/* A type's table, and the size of its values. */
typedef struct fr_column_table {
    char *const *columns;
    size_t count;
    size_t size;
} fr_column_table;

FR_INLINE fr_column_table fr_columns_of(const fr_component *component) {
    return (fr_column_table){component->columns.items, component->columns.count, component->size};
}

/* The same, kept by type id for the first page of ids. Gets that miss the cache overlap by how few
 * loads each needs, and this takes two where the way through the type's record takes four. */
typedef struct fr_column_shortcuts {
    char *const *columns[FR_ID_PAGE_SIZE];
    _Atomic uint64_t sizes_and_counts[FR_ID_PAGE_SIZE]; /* atomic, to be read as one word */
} fr_column_shortcuts;

FR_INLINE fr_column_table fr_columns_by_id(const fr_column_shortcuts *shortcuts, size_t type) {
    const uint64_t both =
        atomic_load_explicit(&shortcuts->sizes_and_counts[type], memory_order_relaxed);
    return (fr_column_table){shortcuts->columns[type], (uint32_t)both, (size_t)(both >> 32)};
}

/* The value at that location, if the table has it. Any number will do. */
FR_INLINE char *fr_value_in_table(fr_column_table table, uint64_t location) {
    const uint64_t block = location >> FR_LOCATION_BITS;
    char *column = FR_LIKELY(block < table.count) ? table.columns[block] : NULL;
    return FR_LIKELY(column != NULL) ? column + (size_t)(location & FR_LOCATION_MASK) * table.size
                                     : NULL;
}

char *fr_value_past_table(const fr_blocks *blocks, const fr_component *component,
                          uint32_t location);

/* NULL if the row lacks the type, which is neither sparse nor a tag. */
FR_INLINE char *fr_value_at(const fr_blocks *blocks, const fr_component *component,
                            uint32_t location) {
    return FR_LIKELY(location >> FR_LOCATION_BITS < component->columns.count)
               ? fr_value_in_table(fr_columns_of(component), location)
               : fr_value_past_table(blocks, component, location);
}

/* The archetype has room for a row at that position. */
uint32_t fr_location_at(const fr_archetype *archetype, uint32_t position);

/* Makes sure that the archetype can have blocks for this many rows. False if there is no memory. */
bool fr_blocks_reserve(fr_blocks *blocks, fr_memory *memory, fr_archetype *archetype, size_t rows);
/* Gives the archetype just the blocks that its chunks have, after a reserve if they grew. Those
 * that it keeps keep their ids. `moved` says that its first chunk was replaced. */
void fr_blocks_update(fr_blocks *blocks, fr_env *env, fr_archetype *archetype, bool moved);

/* A block with fewer rows has no use for a tick of its own: see world/storage/ticks.h. */
#define FR_BLOCK_TICK_ROWS (FR_STRESS ? 1U : 32U)

/* As far as the type's table of columns reaches. Without memory, writes are only slower. */
static inline void fr_blocks_extend_ticks(fr_memory *memory, fr_component *component) {
    (void)FR_EXTEND(memory, &component->block_ticks, component->columns.count);
}

/* Follows the move of one chunk to other memory. */
void fr_blocks_follow_chunk(fr_blocks *blocks, fr_env *env, const fr_archetype *archetype,
                            uint32_t chunk);
/* The first gives back the free ids at the end. The second follows it, for each type. */
void fr_blocks_trim(fr_blocks *blocks, fr_memory *memory);
void fr_blocks_trim_columns(fr_env *env, fr_component *component);

#endif
