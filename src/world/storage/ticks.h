/* The exact ticks at which each entity's value of a tracked type was added and last changed. They
 * go by entity index, so rows move without them, and lie in pages that exist only where the type
 * has holders. Those of additions are kept only once a filter asks for them. stores/ticks.c keeps
 * the pages in step with the rows.
 *
 * A write of a whole block sets only the block's tick, as the entities' would lie scattered, and
 * threads would share their cache lines. So a value last changed at the later of its own tick and
 * its block's. A row that moves takes that along. If it is older than the tick of the block that it
 * enters, that tick first goes to each of the block's entities. */
#ifndef FR_WORLD_STORAGE_TICKS_H
#define FR_WORLD_STORAGE_TICKS_H

#include "world/storage/marks.h"
#include "world/storage/stamps.h"

#define FR_TICK_PAGE_SLOTS (FR_STRESS ? 4U : 128U)

typedef struct fr_tick_page {
    uint64_t ticks[FR_TICK_PAGE_SLOTS];
    bool in_use; /* only while trimming */
} fr_tick_page;

FR_INLINE uint64_t *fr_tick_at(const fr_tick_table *table, uint32_t index) {
    return &table->items[index / FR_TICK_PAGE_SLOTS]->ticks[index % FR_TICK_PAGE_SLOTS];
}

/* These two are for an entity that has the type, or has had room reserved. */
FR_INLINE uint64_t *fr_changed_at(const fr_component *component, uint32_t index) {
    return fr_tick_at(&component->changed, index);
}

FR_INLINE uint64_t *fr_added_at(const fr_component *component, uint32_t index) {
    return fr_tick_at(&component->added, index);
}

/* 0 if the block of that location has none. */
FR_INLINE uint64_t fr_block_tick(const fr_component *component, uint32_t location) {
    const uint32_t block = location >> FR_LOCATION_BITS;
    return block < component->block_ticks.count ? component->block_ticks.items[block] : 0;
}

/* If not, the entities' own ticks tell who changed after `since`. */
FR_INLINE bool fr_block_ticks_matter(const fr_component *component, uint64_t since) {
    return fr_stamp_read(&component->latest_block_tick) > since;
}

FR_INLINE uint64_t fr_block_tick_columns(const fr_archetype *archetype) {
    return atomic_load_explicit(&archetype->block_tick_columns, memory_order_relaxed);
}

/* When the entity's value last changed, if that was after `since`; otherwise no later than that. */
FR_INLINE uint64_t fr_last_change(const fr_component_manager *manager,
                                  const fr_component *component, uint32_t index, uint64_t since) {
    const uint64_t own = *fr_changed_at(component, index);
    if (!fr_block_ticks_matter(component, since)) {
        return own;
    }
    const uint32_t location = fr_record_location(fr_record_at(manager->entities, index));
    return fr_max64(own, fr_block_tick(component, location));
}

/* For that column's values of those entities, whose rows are neighbours in one chunk. */
void fr_ticks_set_changed(const fr_component_manager *manager, const fr_column *column,
                          const fr_entity *handles, uint32_t count, uint64_t tick);

/* Notes that `count` neighbouring values of a type were written. Only while `stamping`. */
FR_INLINE void fr_mark_changed(const fr_component_manager *manager, const fr_archetype *archetype,
                               fr_row row, const fr_column *column, uint32_t count, uint64_t tick) {
    fr_stamps_raise(manager, archetype, row, column, count, tick);
    const fr_entity *handles = fr_handles(row);
    fr_mark_for_readers(column->component, handles, count);
    if (column->component->reads_changed) {
        fr_ticks_set_changed(manager, column, handles, count, tick);
    }
}

/* The same for one value, whose entity the caller knows: its row's handle may be in no cache. */
FR_INLINE void fr_mark_value_changed(const fr_component_manager *manager,
                                     const fr_archetype *archetype, fr_row row,
                                     const fr_column *column, fr_entity entity) {
    fr_stamps_raise(manager, archetype, row, column, 1, manager->clock);
    fr_mark_for_readers(column->component, &entity, 1);
    if (column->component->tracked) {
        *fr_changed_at(column->component, fr_index_of(entity)) = manager->clock;
    }
}

/* Marks one value whose block has been stamped at that tick already, as most have. It calls
 * nothing, which spares its caller a stack frame. False if the caller must use one of the two
 * above. */
FR_INLINE bool fr_try_mark_changed(fr_row row, const fr_column *column, const fr_entity *entity,
                                   uint64_t tick) {
    const fr_component *component = column->component;
    if (FR_UNLIKELY(fr_stamp_read(fr_stamp_of(row, column)) < tick || component->marks != NULL)) {
        return false;
    }
    if (component->tracked) {
        *fr_changed_at(component, fr_index_of(*entity)) = tick;
    }
    return true;
}

/* The rest is for the driver, while no pass runs. False means that there is no memory. */

/* The part of fr_ticks_follow_row that is not inlined. */
void fr_ticks_carry(const fr_component_manager *manager, const fr_archetype *source,
                    const fr_archetype *target, uint32_t index, uint32_t location);

/* Precedes giving an entity of `source` the row of `target` at that location. */
FR_INLINE void fr_ticks_follow_row(const fr_component_manager *manager, const fr_archetype *source,
                                   const fr_archetype *target, fr_entity entity,
                                   uint32_t location) {
    if (FR_UNLIKELY(manager->stamping) &&
        (fr_block_tick_columns(source) | fr_block_tick_columns(target)) != 0) {
        fr_ticks_carry(manager, source, target, fr_index_of(entity), location);
    }
}

/* Starts tracking the type's changes, and perhaps its additions, unless that is done already. */
bool fr_ticks_start(fr_component_manager *manager, fr_component *component, bool added);
bool fr_ticks_reserve(fr_memory *memory, fr_component *component, const fr_entity *entities,
                      size_t count);

FR_INLINE bool fr_tick_table_has(const fr_tick_table *table, uint32_t index) {
    const size_t page = index / FR_TICK_PAGE_SLOTS;
    return FR_LIKELY(page < table->count && table->items[page] != NULL);
}

FR_INLINE bool fr_try_set_tick(const fr_tick_table *table, uint32_t index, uint64_t tick) {
    if (!fr_tick_table_has(table, index)) {
        return false;
    }
    *fr_tick_at(table, index) = tick;
    return true;
}

/* False unless there was room. */
FR_INLINE bool fr_try_mark_added(const fr_component *component, uint32_t index, uint64_t now) {
    return fr_try_set_tick(&component->changed, index, now) &&
           (!component->tracks_added || fr_try_set_tick(&component->added, index, now));
}

/* Releases the pages on which no entity has the type. */
void fr_ticks_trim(const fr_component_manager *manager, fr_component *component);
size_t fr_ticks_bytes(const fr_component *component);

#endif
