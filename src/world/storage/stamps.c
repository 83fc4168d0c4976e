#include "world/storage/stamps.h"

void fr_stamp_chunk(const fr_component_manager *manager, const fr_archetype *archetype,
                    char *chunk) {
    const fr_stamp *end = (fr_stamp *)(void *)(chunk + archetype->chunk_bytes);
    for (fr_stamp *stamp = fr_stamp_of((fr_row){chunk, 0}, archetype->columns); stamp < end;
         stamp++) {
        atomic_store_explicit(stamp, manager->clock, memory_order_relaxed);
    }
    fr_stamp_archetype(manager, archetype, manager->clock);
}

void fr_stamp_handles(const fr_component_manager *manager, const fr_archetype *archetype,
                      fr_row row) {
    fr_stamp_above_blocks(manager, archetype, row.chunk, manager->clock);
    atomic_store_explicit(fr_stamp_of(row, archetype->columns), manager->clock,
                          memory_order_relaxed);
}

void fr_stamps_start(fr_component_manager *manager) {
    if (manager->stamping) {
        return;
    }
    manager->stamping = true;
    for (size_t id = 0; id < manager->archetypes.count; id++) {
        const fr_archetype *archetype = manager->archetypes.items[id];
        for (size_t i = 0; archetype != NULL && i < archetype->chunks.count; i++) {
            fr_stamp_chunk(manager, archetype, archetype->chunks.items[i]);
        }
    }
}

void fr_stamp_holder(const fr_component_manager *manager, uint32_t index, uint64_t tick) {
    const uint32_t location = fr_record_location(fr_record_at(manager->entities, index));
    fr_block *block = &manager->blocks.all.items[location >> FR_LOCATION_BITS];
    if (fr_location_has_row(location) && fr_stamp_read(&block->sparse_stamp) < tick) {
        fr_stamp_above_blocks(manager, block->archetype, block->chunk, tick);
        fr_stamp_raise(&block->sparse_stamp, tick);
    }
}
