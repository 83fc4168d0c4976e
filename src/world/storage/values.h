/* One entity's value of a type, whichever way the type is stored. */
#ifndef FR_WORLD_STORAGE_VALUES_H
#define FR_WORLD_STORAGE_VALUES_H

#include "world/storage/sparse.h"
#include "world/storage/ticks.h"

/* For any handle. */
FR_INLINE bool fr_entity_holds(const fr_component_manager *manager, fr_entity entity,
                               const fr_component *component) {
    const uint32_t location = fr_location_of(manager->entities, entity);
    return component->sparse
               ? location >= FR_SLOT_BARE && fr_sparse_has(component, fr_index_of(entity))
               : fr_column_of(fr_archetype_at(manager, location), component->type->id) != NULL;
}

/* For an entity that has the type, and that manager's own component. NULL for a tag. */
static inline char *fr_value_of(const fr_component_manager *manager, fr_entity entity,
                                const fr_component *component) {
    if (component->size == 0 || component->sparse) {
        return component->size > 0 ? fr_sparse_value(component, fr_index_of(entity)) : NULL;
    }
    return fr_value_at(&manager->blocks, component, fr_location_of(manager->entities, entity));
}

/* The stamps of a sparse value whose tick is set. A change filter goes by rows, so for a tracked
 * type they include that of the holder's block. */
FR_INLINE void fr_sparse_stamp_value(const fr_component_manager *manager,
                                     const fr_component *component, uint32_t index, uint64_t tick) {
    fr_sparse_stamp_raise(component, index, tick);
    if (component->tracked) {
        fr_stamp_holder(manager, index, tick);
    }
}

/* Notes that a sparse value was written. Unlike fr_mark_changed, it may be called at any time. */
FR_INLINE void fr_sparse_mark_changed(const fr_component_manager *manager, fr_component *component,
                                      uint32_t index, uint64_t tick) {
    fr_mark_for_readers(component, &(fr_entity){index}, 1);
    fr_sparse_stamp_value(manager, component, index, tick);
    if (component->tracked) {
        *fr_changed_at(component, index) = tick;
    }
}

#endif
