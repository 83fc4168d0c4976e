#include "stores/hierarchy/orphans.h"

#include "world/change/change.h"
#include "world/field/print.h"

/* The slot may have been used again meanwhile, and a retired one has generation 0. */
bool fr_was_just_destroyed(const fr_hierarchy *hierarchy, fr_entity entity) {
    const fr_node_id id = fr_node_id_of(entity);
    if (id >= hierarchy->nodes.count || !fr_node_set_has(&hierarchy->destroyed, id)) {
        return false;
    }
    const uint32_t first = hierarchy->first_destroyed.items[id];
    return (uint32_t)(entity >> 32) - first <
           (uint32_t)(fr_node_entity(hierarchy, id) >> 32) - first;
}

void fr_orphans_add(fr_hierarchy *hierarchy, fr_entity entity) {
    fr_world *world = hierarchy->store.world;
    const fr_node_id id = fr_node_id_of(entity);
    if (fr_node_set_reserve(&hierarchy->orphans, &world->env->memory, (size_t)id + 1)) {
        fr_node_set_add(&hierarchy->orphans, id);
        hierarchy->any_orphans = true;
    } else {
        fr_world_report(world, "fr_entity_set_parent",
                        fr_raise(FR_ERROR_MEMORY,
                                 "out of memory, so entity %s goes with its dead parent at once, "
                                 "before the changes that follow",
                                 fr_label_of(world->entities, entity).text));
        fr_change_destroy(world, entity);
    }
}

void fr_orphans_remove(fr_hierarchy *hierarchy, fr_entity entity) {
    if (fr_node_id_of(entity) / 64 < hierarchy->orphans.words.count) {
        fr_node_set_remove(&hierarchy->orphans, fr_node_id_of(entity));
    }
}

void fr_orphans_destroy(fr_hierarchy *hierarchy) {
    fr_world *world = hierarchy->store.world;
    if (!hierarchy->any_orphans) {
        return;
    }
    FR_EACH_IN_NODE_SET(id, &hierarchy->orphans) {
        /* It may have gone with another, and an observer may have claimed its slot. */
        if (fr_record_location(fr_record_at(world->entities, id - 1)) >= FR_SLOT_BARE) {
            fr_change_destroy(world, fr_node_entity(hierarchy, id));
        }
    }
    fr_node_set_clear(&hierarchy->orphans);
    hierarchy->any_orphans = false;
}
