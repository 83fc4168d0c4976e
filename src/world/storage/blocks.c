#include "world/storage/blocks.h"

#define MOST_BLOCKS ((size_t)1 << (32 - FR_LOCATION_BITS))
/* How long a type's table may be: so many entries, and so many more for each of its blocks. */
#define FREE_ENTRIES (FR_STRESS ? 4U : 256U)
#define ENTRIES_PER_BLOCK (FR_STRESS ? 2U : 64U)

static uint32_t blocks_per_chunk(const fr_archetype *archetype) {
    return (uint32_t)fr_divide_up(archetype->chunk_rows, FR_BLOCK_ROWS);
}

static size_t blocks_for(const fr_archetype *archetype, size_t rows) {
    return rows / archetype->chunk_rows * blocks_per_chunk(archetype) +
           fr_divide_up(rows % archetype->chunk_rows, FR_BLOCK_ROWS);
}

uint32_t fr_location_at(const fr_archetype *archetype, uint32_t position) {
    const uint32_t chunk = position < archetype->chunk_rows ? 0 : position / archetype->chunk_rows;
    const uint32_t index = position - chunk * archetype->chunk_rows;
    const size_t block = (size_t)chunk * blocks_per_chunk(archetype) + index / FR_BLOCK_ROWS;
    return archetype->blocks.items[block] << FR_LOCATION_BITS | index % FR_BLOCK_ROWS;
}

char *fr_value_past_table(const fr_blocks *blocks, const fr_component *component,
                          uint32_t location) {
    const fr_block *block = fr_block_at(blocks, location);
    const fr_column *column = fr_column_of(block->archetype, component->type->id);
    return column != NULL ? fr_cell(fr_row_in(block, location), column) : NULL;
}

bool fr_blocks_reserve(fr_blocks *blocks, fr_memory *memory, fr_archetype *archetype, size_t rows) {
    const size_t wanted = blocks_for(archetype, rows);
    const size_t missing = wanted - fr_min(wanted, archetype->blocks.count);
    const size_t total = blocks->all.count + missing - fr_min(missing, blocks->free_count);
    return total <= MOST_BLOCKS && FR_RESERVE(memory, &blocks->all, total) &&
           FR_RESERVE(memory, &archetype->blocks, wanted);
}

static char *column_in(const fr_block *block, const fr_column *column) {
    return fr_cell((fr_row){block->chunk, block->first_index}, column);
}

static void update_shortcut(const fr_component *component) {
    const fr_type type = component->type->id;
    if (type < FR_ID_PAGE_SIZE) {
        component->shortcuts->columns[type] = component->columns.items;
        atomic_store_explicit(&component->shortcuts->sizes_and_counts[type],
                              (uint64_t)component->size << 32 | component->columns.count,
                              memory_order_relaxed);
    }
}

/* Without memory the table stays as it is, which only slows gets. */
static void extend_columns(const fr_blocks *blocks, fr_env *env, fr_component *component,
                           uint32_t last_id) {
    size_t id = component->columns.count;
    const size_t capacity = component->columns.capacity;
    if (last_id >= FREE_ENTRIES + (size_t)ENTRIES_PER_BLOCK * component->block_count ||
        !FR_EXTEND(&env->memory, &component->columns, (size_t)last_id + 1)) {
        return;
    }
    if (component->columns.capacity != capacity) {
        fr_end_lookups(env);
    }
    update_shortcut(component);
    for (; id <= last_id; id++) {
        const fr_block *block = &blocks->all.items[id];
        const fr_column *column =
            block->archetype != NULL ? fr_column_of(block->archetype, component->type->id) : NULL;
        component->columns.items[id] = column != NULL ? column_in(block, column) : NULL;
    }
}

static void set_columns(const fr_blocks *blocks, fr_env *env, const fr_archetype *archetype,
                        uint32_t id) {
    const fr_block *block = &blocks->all.items[id];
    for (uint32_t i = 1; i <= archetype->type_count; i++) {
        const fr_column *column = &archetype->columns[i];
        fr_component *component = column->component;
        if (id < component->columns.count) {
            component->columns.items[id] =
                block->archetype != NULL ? column_in(block, column) : NULL;
        } else if (column->size > 0 && block->archetype != NULL) {
            extend_columns(blocks, env, component, id);
        }
        if (block->archetype == NULL && id < component->block_ticks.count) {
            component->block_ticks.items[id] = 0;
        } else if (block->archetype != NULL && component->reads_changed &&
                   archetype->capacity >= FR_BLOCK_TICK_ROWS) {
            fr_blocks_extend_ticks(&env->memory, component);
        }
    }
}

static void free_id(fr_blocks *blocks, uint32_t id) {
    blocks->all.items[id] = (fr_block){.first_position = blocks->first_free};
    blocks->first_free = id;
    blocks->free_count++;
}

static uint32_t take_id(fr_blocks *blocks) {
    const uint32_t id = blocks->first_free;
    if (id == 0) {
        blocks->all.items[blocks->all.count] = (fr_block){0};
        return (uint32_t)blocks->all.count++;
    }
    blocks->first_free = blocks->all.items[id].first_position;
    blocks->free_count--;
    return id;
}

void fr_blocks_update(fr_blocks *blocks, fr_env *env, fr_archetype *archetype, bool moved) {
    const size_t had = archetype->blocks.count;
    const size_t wanted = blocks_for(archetype, archetype->capacity);
    for (uint32_t i = 1; i <= archetype->type_count; i++) {
        archetype->columns[i].component->block_count += (uint32_t)(wanted - had);
    }
    for (size_t i = had; i > wanted; i--) {
        free_id(blocks, archetype->blocks.items[i - 1]);
        set_columns(blocks, env, archetype, archetype->blocks.items[i - 1]);
    }
    archetype->blocks.count = wanted;
    if (wanted == 0) {
        atomic_store_explicit(&archetype->block_tick_columns, 0, memory_order_relaxed);
    }
    const uint32_t per_chunk = blocks_per_chunk(archetype);
    for (size_t i = moved ? 0 : had; i < wanted; i++) {
        const uint32_t id = i < had ? archetype->blocks.items[i] : take_id(blocks);
        const uint32_t chunk = (uint32_t)i / per_chunk;
        const uint32_t index = (uint32_t)i % per_chunk * FR_BLOCK_ROWS;
        archetype->blocks.items[i] = id;
        blocks->all.items[id] = (fr_block){archetype, archetype->chunks.items[chunk], index,
                                           .first_position = chunk * archetype->chunk_rows + index};
        set_columns(blocks, env, archetype, id);
    }
}

void fr_blocks_follow_chunk(fr_blocks *blocks, fr_env *env, const fr_archetype *archetype,
                            uint32_t chunk) {
    const size_t first = (size_t)chunk * blocks_per_chunk(archetype);
    for (size_t i = first; i < fr_min(first + blocks_per_chunk(archetype), archetype->blocks.count);
         i++) {
        blocks->all.items[archetype->blocks.items[i]].chunk = archetype->chunks.items[chunk];
        set_columns(blocks, env, archetype, archetype->blocks.items[i]);
    }
}

void fr_blocks_trim(fr_blocks *blocks, fr_memory *memory) {
    while (blocks->all.count > 1 && blocks->all.items[blocks->all.count - 1].archetype == NULL) {
        blocks->all.count--;
    }
    FR_SHRINK(memory, &blocks->all);
    blocks->first_free = 0;
    blocks->free_count = 0;
    for (size_t id = blocks->all.count; id > 1; id--) {
        if (blocks->all.items[id - 1].archetype == NULL) {
            free_id(blocks, (uint32_t)id - 1);
        }
    }
}

void fr_blocks_trim_columns(fr_env *env, fr_component *component) {
    while (component->columns.count > 0 &&
           component->columns.items[component->columns.count - 1] == NULL) {
        component->columns.count--;
    }
    FR_SHRINK(&env->memory, &component->columns);
    update_shortcut(component);
    fr_end_lookups(env);
}
