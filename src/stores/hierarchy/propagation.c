#include "stores/hierarchy/propagation.h"

#include "world/storage/ticks.h"

/* The states that use the type. */
#define EACH_USER(state, hierarchy, component)                                                     \
    for (fr_propagation *state = (hierarchy)->propagations.items;                                  \
         (state) != NULL &&                                                                        \
         (state) != (hierarchy)->propagations.items + (hierarchy)->propagations.count;             \
         (state)++)                                                                                \
        if ((state)->local == (component) || (state)->world == (component))

static fr_memory *memory_of(const fr_hierarchy *hierarchy) {
    return &hierarchy->store.world->env->memory;
}

static bool reserve_ids(fr_propagation *state, fr_memory *memory, size_t end) {
    return end <= state->order.positions.count ||
           (fr_node_set_reserve(&state->marked, memory, end) &&
            fr_node_order_reserve_ids(&state->order, memory, end));
}

/* Keeps only what concerns the ids below `end`. */
static void shrink(fr_propagation *state, fr_memory *memory, uint32_t end) {
    fr_node_set_truncate(&state->marked, memory, end);
    fr_node_order_trim(&state->order, memory, end);
    fr_node_set_truncate(&state->changed, memory, 0);
    FR_RELEASE_ARRAY(memory, &state->written);
    FR_RELEASE_ARRAY(memory, &state->found);
    FR_RELEASE_ARRAY(memory, &state->subtrees);
    FR_RELEASE_ARRAY(memory, &state->trunk);
    FR_RELEASE_ARRAY(memory, &state->branches);
    FR_RELEASE_ARRAY(memory, &state->stamped);
}

/* A world value is the second of a pair if it is computed from the same type in every state. */
static void watch_types(fr_hierarchy *hierarchy, const fr_propagation *state) {
    fr_component_manager *components = hierarchy->store.world->components;
    const uint32_t watcher = hierarchy->store.watcher;
    fr_component *const both[] = {state->local, state->world};
    for (size_t i = 0; i < 2; i++) {
        fr_components_watch(components, both[i], watcher, FR_GAINED, true);
        fr_components_watch(components, both[i], watcher, FR_LOST, true);
    }
    fr_type_pair pair = {watcher, state->local->type->id};
    EACH_USER (other, hierarchy, state->world) {
        pair = other->local == state->local ? pair : (fr_type_pair){0};
    }
    state->world->pair = pair;
    state->local->pair = (fr_type_pair){0};
    components->watch_version++;
}

static fr_result start(fr_hierarchy *hierarchy, fr_propagation *state) {
    const fr_world *world = hierarchy->store.world;
    fr_memory *memory = memory_of(hierarchy);
    if (!FR_RESERVE(memory, &hierarchy->propagations, hierarchy->propagations.count + 1) ||
        !reserve_ids(state, memory,
                     fr_min(fr_entities_used(world->entities), world->entities->prepared) + 1) ||
        !fr_ticks_start(world->components, state->local, false)) {
        shrink(state, memory, 0);
        return fr_no_memory();
    }
    fr_node_order_reset(&state->order);
    watch_types(hierarchy, state);
    hierarchy->propagations.items[hierarchy->propagations.count++] = *state;
    return FR_OK;
}

fr_result fr_propagation_get(fr_hierarchy *hierarchy, const fr_propagate_desc *desc,
                             uint64_t reader, fr_propagation **state) {
    fr_component_manager *components = hierarchy->store.world->components;
    fr_propagation wanted = {fr_component_of(components, desc->local),
                             fr_component_of(components, desc->world), .reader = reader};
    for (size_t i = 0; i < hierarchy->propagations.count; i++) {
        *state = &hierarchy->propagations.items[i];
        if ((*state)->local == wanted.local && (*state)->world == wanted.world &&
            (*state)->reader == reader) {
            return FR_OK;
        }
    }
    fr_result result = fr_components_adopt(components, desc->local, &wanted.local);
    result = result != FR_OK ? result : fr_components_adopt(components, desc->world, &wanted.world);
    result = result != FR_OK ? result : start(hierarchy, &wanted);
    if (result == FR_OK) {
        *state = &hierarchy->propagations.items[hierarchy->propagations.count - 1];
    }
    return result;
}

/* ---- Changes ---- */

/* An id without room takes no part. */
void fr_propagation_mark(fr_propagation *state, fr_node_id id) {
    if (id < state->order.positions.count) {
        fr_node_set_add(&state->marked, id);
        fr_node_order_unplace(&state->order, id);
    }
}

void fr_propagations_reparent(fr_hierarchy *hierarchy, fr_node_id id, fr_node_id parent) {
    for (size_t i = 0; i < hierarchy->propagations.count; i++) {
        fr_propagation_mark(&hierarchy->propagations.items[i], id);
        fr_node_order_unplace(&hierarchy->propagations.items[i].order, parent);
    }
}

void fr_propagations_fetch(const fr_hierarchy *hierarchy, fr_node_id id) {
    for (size_t i = 0; i < hierarchy->propagations.count; i++) {
        const fr_node_order *order = &hierarchy->propagations.items[i].order;
        const uint32_t position = fr_node_order_position(order, id);
        if (position != 0) {
            FR_PREFETCH_TO_WRITE(&order->positions.items[id]);
            fr_prefetch_to_write((uintptr_t)&order->entries.items[position],
                                 (size_t)4 * FR_CACHE_LINE);
            FR_PREFETCH_TO_WRITE(&order->parents.items[position]);
            FR_PREFETCH_TO_WRITE(&order->sizes.items[position]);
        }
    }
}

static FR_NOINLINE void unplace_children(const fr_hierarchy *hierarchy, fr_propagation *state,
                                         fr_node node) {
    for (fr_node_id child = node.first_child; child != 0;
         child = fr_node_at(hierarchy, child).next) {
        fr_node_order_unplace(&state->order, child);
    }
}

/* Unplacing cannot be seen, and is done here because a restore tells of its gains only so. */
bool fr_propagations_plan_gain(fr_store *store, const fr_type_change *change, size_t total) {
    (void)total;
    const fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    EACH_USER (state, hierarchy, change->component) {
        for (uint32_t i = 0; i < change->count; i++) {
            const fr_node_id id = fr_node_id_of(change->entities[i]);
            if (!reserve_ids(state, memory_of(hierarchy), (size_t)id + 1)) {
                return false;
            }
            fr_node_order_unplace(&state->order, id);
            fr_node_set_add(&state->order.unplaced, id);
            const fr_node node = fr_node_at(hierarchy, id);
            fr_node_order_unplace(&state->order, node.parent);
            /* While it took no part, its children were placed as roots. */
            if (node.first_child != 0 && !fr_takes_part(state, store->world, id)) {
                unplace_children(hierarchy, state, node);
            }
        }
    }
    return true;
}

/* Its descendants need no mark: they are computed whenever it is. */
void fr_propagations_gain(fr_store *store, const fr_type_change *change) {
    const fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    EACH_USER (state, hierarchy, change->component) {
        for (uint32_t i = 0; i < change->count; i++) {
            fr_node_set_add(&state->marked, fr_node_id_of(change->entities[i]));
        }
    }
}

void fr_propagations_lose(fr_store *store, const fr_type_change *change) {
    const fr_hierarchy *hierarchy = (fr_hierarchy *)store;
    EACH_USER (state, hierarchy, change->component) {
        for (uint32_t i = 0; i < change->count; i++) {
            const fr_node_id id = fr_node_id_of(change->entities[i]);
            fr_node_order_unplace(&state->order, id);
            for (fr_node_id child = fr_node_at(hierarchy, id).first_child; child != 0;
                 child = fr_node_at(hierarchy, child).next) {
                fr_propagation_mark(state, child);
            }
        }
    }
}

/* ---- Memory ---- */

size_t fr_propagations_bytes(const fr_hierarchy *hierarchy) {
    size_t bytes = FR_ARRAY_BYTES(&hierarchy->propagations);
    for (size_t i = 0; i < hierarchy->propagations.count; i++) {
        const fr_propagation *state = &hierarchy->propagations.items[i];
        bytes += fr_node_set_bytes(&state->marked) + fr_node_order_bytes(&state->order) +
                 fr_node_set_bytes(&state->changed) + FR_ARRAY_BYTES(&state->written) +
                 FR_ARRAY_BYTES(&state->found) + FR_ARRAY_BYTES(&state->subtrees) +
                 FR_ARRAY_BYTES(&state->trunk) + FR_ARRAY_BYTES(&state->branches) +
                 FR_ARRAY_BYTES(&state->stamped);
    }
    return bytes;
}

void fr_propagations_trim(fr_hierarchy *hierarchy) {
    const fr_world *world = hierarchy->store.world;
    for (size_t i = 0; i < hierarchy->propagations.count; i++) {
        fr_propagation *state = &hierarchy->propagations.items[i];
        uint32_t end =
            (uint32_t)fr_min(state->order.positions.count, (size_t)world->entities->prepared + 1);
        while (end > 1 && !fr_takes_part(state, world, end - 1)) {
            fr_node_order_unplace(&state->order, --end);
        }
        shrink(state, memory_of(hierarchy), end > 1 ? end : 0);
    }
}

void fr_propagations_clear(fr_hierarchy *hierarchy) {
    for (size_t i = 0; i < hierarchy->propagations.count; i++) {
        fr_node_order_reset(&hierarchy->propagations.items[i].order);
        shrink(&hierarchy->propagations.items[i], memory_of(hierarchy), 0);
    }
    FR_RELEASE_ARRAY(memory_of(hierarchy), &hierarchy->propagations);
}
