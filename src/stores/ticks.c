#include "stores/ticks.h"

#include "world/storage/ticks.h"
#include "world/world.h"

static bool plan_gain(fr_store *store, const fr_type_change *change, size_t total) {
    (void)total;
    return fr_ticks_reserve(&store->world->env->memory, change->component, change->entities,
                            change->count);
}

static void gain(fr_store *store, const fr_type_change *change) {
    const fr_component_manager *manager = store->world->components;
    for (uint32_t i = 0; i < change->count; i++) {
        const uint32_t index = fr_index_of(change->entities[i]);
        /* plan_gain has made room. */
        (void)fr_try_mark_added(change->component, index, manager->clock);
        if (change->component->sparse) {
            fr_stamp_holder(manager, index, manager->clock);
        }
    }
}

/* Only the hiding tags are watched for this. */
static void lose(fr_store *store, const fr_type_change *change) {
    for (uint32_t i = 0; i < change->count; i++) {
        fr_owed_show(&store->world->queries.readings.owed, fr_index_of(change->entities[i]),
                     store->world->components->clock);
    }
}

static size_t measure(const fr_store *store) {
    const fr_component_manager *manager = store->world->components;
    size_t bytes = fr_owed_bytes(&store->world->queries.readings.owed);
    for (size_t i = 0; i < manager->components.count; i++) {
        bytes += fr_ticks_bytes(manager->components.items[i]);
    }
    return bytes;
}

static void trim(fr_store *store) {
    const fr_component_manager *manager = store->world->components;
    for (size_t i = 0; i < manager->components.count; i++) {
        fr_ticks_trim(manager, manager->components.items[i]);
    }
}

const fr_store_type fr_ticks_store = {
    .plan_gain = plan_gain,
    .gain = gain,
    .lose = lose,
    .measure = measure,
    .trim = trim,
    .destroy = trim,
};
