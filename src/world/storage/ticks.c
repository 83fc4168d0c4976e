#include "world/storage/ticks.h"

#include "world/storage/sparse.h"

static FR_NOINLINE bool add_page(fr_memory *memory, fr_tick_table *table, size_t page) {
    return FR_EXTEND(memory, table, page + 1) &&
           (table->items[page] = FR_NEW(memory, fr_tick_page)) != NULL;
}

static bool reserve(fr_memory *memory, fr_tick_table *table, const fr_entity *entities,
                    size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = fr_index_of(entities[i]);
        if (!fr_tick_table_has(table, index) &&
            !add_page(memory, table, index / FR_TICK_PAGE_SLOTS)) {
            return false;
        }
    }
    return true;
}

bool fr_ticks_reserve(fr_memory *memory, fr_component *component, const fr_entity *entities,
                      size_t count) {
    return reserve(memory, &component->changed, entities, count) &&
           (!component->tracks_added || reserve(memory, &component->added, entities, count));
}

static void set_each(const fr_component *component, const fr_entity *handles, uint32_t count,
                     uint64_t tick) {
    for (uint32_t i = 0; i < count; i++) {
        *fr_changed_at(component, fr_index_of(handles[i])) = tick;
    }
}

/* How many rows the block has. */
static uint32_t rows_of(const fr_block *block) {
    const fr_archetype *archetype = block->archetype;
    const size_t room = fr_min(FR_BLOCK_ROWS, archetype->chunk_rows - block->first_index);
    return (uint32_t)fr_min(room,
                            archetype->count - fr_min(block->first_position, archetype->count));
}

/* False if it has no room for one. */
static bool set_block_tick(const fr_block *block, uint32_t id, const fr_column *column,
                           uint64_t tick) {
    fr_component *component = column->component;
    const ptrdiff_t place = column - block->archetype->columns;
    if (id >= component->block_ticks.count || place >= 64) {
        return false;
    }
    component->block_ticks.items[id] = tick;
    fr_stamp_raise(&component->latest_block_tick, tick);
    if ((fr_block_tick_columns(block->archetype) >> place & 1) == 0) {
        atomic_fetch_or_explicit(&block->archetype->block_tick_columns, (uint64_t)1 << place,
                                 memory_order_relaxed);
    }
    return true;
}

void fr_ticks_set_changed(const fr_component_manager *manager, const fr_column *column,
                          const fr_entity *handles, uint32_t count, uint64_t tick) {
    while (count >= FR_BLOCK_TICK_ROWS) {
        const uint32_t location =
            fr_record_location(fr_record_at(manager->entities, fr_index_of(*handles)));
        const fr_block *block = fr_block_at(&manager->blocks, location);
        const uint32_t rows = fr_rows_in_block(location & FR_LOCATION_MASK, count);
        if (rows != rows_of(block) ||
            !set_block_tick(block, location >> FR_LOCATION_BITS, column, tick)) {
            set_each(column->component, handles, rows, tick);
        }
        handles += rows;
        count -= rows;
    }
    set_each(column->component, handles, count, tick);
}

/* Gives the tick of the block at that location to its entities instead. Handles that a batch of
 * departures has left there do no harm, as their entities had that tick too. */
static FR_NOINLINE void spread(const fr_component_manager *manager, const fr_component *component,
                               uint32_t location) {
    const fr_block *block = fr_block_at(&manager->blocks, location);
    const fr_entity *handles = fr_handles((fr_row){block->chunk, block->first_index});
    uint64_t *tick = &component->block_ticks.items[location >> FR_LOCATION_BITS];
    for (uint32_t i = 0, count = rows_of(block); i < count; i++) {
        uint64_t *own = fr_changed_at(component, fr_index_of(handles[i]));
        *own = fr_max64(*own, *tick);
    }
    *tick = 0;
}

/* Types that the entity loses or gains need no exception: a gained one has room for its tick by
 * now, and that tick is set afterwards. */
void fr_ticks_carry(const fr_component_manager *manager, const fr_archetype *source,
                    const fr_archetype *target, uint32_t index, uint32_t location) {
    const uint32_t old = fr_record_location(fr_record_at(manager->entities, index));
    for (uint64_t bits = fr_block_tick_columns(source); bits != 0; bits &= bits - 1) {
        const fr_component *component = source->columns[fr_lowest_bit(bits)].component;
        const uint64_t left = fr_block_tick(component, old);
        if (left != fr_block_tick(component, location)) {
            uint64_t *own = fr_changed_at(component, index);
            *own = fr_max64(*own, left);
        }
    }
    for (uint64_t bits = fr_block_tick_columns(target); bits != 0; bits &= bits - 1) {
        const fr_component *component = target->columns[fr_lowest_bit(bits)].component;
        const uint64_t entered = fr_block_tick(component, location);
        if (FR_UNLIKELY(entered > fr_block_tick(component, old) &&
                        entered > *fr_changed_at(component, index))) {
            spread(manager, component, location);
        }
    }
}

/* Releases the pages that are not marked as in use, and clears the marks. */
static void sweep(fr_memory *memory, fr_tick_table *table) {
    size_t end = 0;
    for (size_t i = 0; i < table->count; i++) {
        fr_tick_page *page = table->items[i];
        if (page != NULL && page->in_use) {
            page->in_use = false;
            end = i + 1;
        } else {
            fr_release(memory, page, sizeof *page);
            table->items[i] = NULL;
        }
    }
    table->count = end;
    FR_SHRINK(memory, table);
}

static bool reserve_for_holders(fr_memory *memory, const fr_component *component,
                                fr_tick_table *table) {
    for (size_t i = 0; i < component->archetypes.count; i++) {
        const fr_archetype *archetype = component->archetypes.items[i];
        FR_EACH_SPAN (span, archetype, 0, archetype->count) {
            if (!reserve(memory, table, fr_handles(span.row), span.count)) {
                return false;
            }
        }
    }
    FR_EACH_HOLDER (index, component) {
        if (!reserve(memory, table, &(fr_entity){index}, 1)) {
            return false;
        }
    }
    return true;
}

bool fr_ticks_start(fr_component_manager *manager, fr_component *component, bool added) {
    fr_memory *memory = &manager->env->memory;
    const bool starts_added = added && !component->tracks_added;
    if ((!component->tracked && !reserve_for_holders(memory, component, &component->changed)) ||
        (starts_added && !reserve_for_holders(memory, component, &component->added))) {
        if (!component->tracked) {
            sweep(memory, &component->changed);
        }
        sweep(memory, &component->added);
        return false;
    }
    fr_stamps_start(manager);
    component->tracked = true;
    component->tracks_added |= added;
    component->reads_changed |= !added;
    if (component->reads_changed) {
        fr_blocks_extend_ticks(memory, component);
    }
    fr_components_watch(manager, component, manager->ticks_watcher, FR_GAINED, true);
    return true;
}

static void keep_page(const fr_component *component, uint32_t index) {
    component->changed.items[index / FR_TICK_PAGE_SLOTS]->in_use = true;
    if (component->tracks_added) {
        component->added.items[index / FR_TICK_PAGE_SLOTS]->in_use = true;
    }
}

/* The table reaches to the highest id of the type's blocks, which other types may have driven up.
 * It goes altogether if it would outnumber the type's rows. */
static void trim_block_ticks(const fr_component_manager *manager, fr_component *component) {
    size_t end = 0;
    size_t rows = 0;
    for (size_t i = 0; i < component->archetypes.count; i++) {
        const fr_archetype *archetype = component->archetypes.items[i];
        rows += archetype->count;
        for (size_t at = 0; archetype->count > 0 && at < archetype->blocks.count; at++) {
            end = fr_max(end, (size_t)archetype->blocks.items[at] + 1);
        }
    }
    end = fr_min(end, component->block_ticks.count);
    for (uint32_t id = 0; end > rows && id < end; id++) {
        if (component->block_ticks.items[id] != 0) {
            spread(manager, component, id << FR_LOCATION_BITS);
        }
    }
    component->block_ticks.count = end > rows ? 0 : end;
    FR_SHRINK(&manager->env->memory, &component->block_ticks);
}

void fr_ticks_trim(const fr_component_manager *manager, fr_component *component) {
    fr_memory *memory = &manager->env->memory;
    if (!component->tracked) {
        return;
    }
    FR_EACH_HOLDER (index, component) {
        keep_page(component, index);
    }
    for (size_t i = 0; i < component->archetypes.count; i++) {
        const fr_archetype *archetype = component->archetypes.items[i];
        FR_EACH_SPAN (span, archetype, 0, archetype->count) {
            for (uint32_t row = 0; row < span.count; row++) {
                keep_page(component, fr_index_of(fr_handles(span.row)[row]));
            }
        }
    }
    sweep(memory, &component->changed);
    sweep(memory, &component->added);
    trim_block_ticks(manager, component);
}

static size_t table_bytes(const fr_tick_table *table) {
    size_t bytes = FR_ARRAY_BYTES(table);
    for (size_t i = 0; i < table->count; i++) {
        bytes += table->items[i] != NULL ? sizeof(fr_tick_page) : 0;
    }
    return bytes;
}

size_t fr_ticks_bytes(const fr_component *component) {
    return table_bytes(&component->changed) + table_bytes(&component->added) +
           FR_ARRAY_BYTES(&component->block_ticks);
}
