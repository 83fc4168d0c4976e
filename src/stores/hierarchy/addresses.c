#include "stores/hierarchy/addresses.h"

#include "world/storage/delta.h"

static void follow_moves(const fr_propagation *state, const fr_component_manager *components,
                         const fr_archetype *archetype) {
    const fr_node_order *order = &state->order;
    const fr_column *local = fr_column_of(archetype, state->local->type->id);
    const fr_column *world = fr_column_of(archetype, state->world->type->id);
    fr_delta delta = fr_delta_since(components, archetype, archetype->columns, state->located_at);
    while (fr_delta_next(&delta)) {
        const size_t end = delta.rows.row.index + delta.rows.count;
        for (fr_row row = delta.rows.row; row.index < end; row.index++) {
            const uint32_t position =
                fr_node_order_position(order, fr_node_id_of(*fr_handles(row)));
            if (position != 0) {
                order->entries.items[position].world = fr_cell(row, world);
                order->entries.items[position].local = fr_cell(row, local);
            }
        }
    }
}

static void find_all(const fr_propagation *state, const fr_world *world) {
    const fr_node_order *order = &state->order;
    for (size_t position = 1; position < order->entries.count; position++) {
        fr_order_entry *entry = &order->entries.items[position];
        if (order->sizes.items[position] != 0) {
            const fr_order_entry found = fr_addresses_find(state, world, entry->id);
            entry->world = found.world;
            entry->local = found.local;
        }
    }
}

void fr_addresses_update(fr_propagation *state, const fr_world *world) {
    const fr_component_manager *components = world->components;
    if (components->chunk_moved_at > state->located_at) {
        find_all(state, world);
    }
    FR_EACH_STAMPED (id, &components->written, state->located_at) {
        fr_archetype *archetype = components->archetypes.items[id];
        if (archetype != NULL && fr_query_matches_archetype(state->query, archetype)) {
            if (fr_keeps_addresses(state)) {
                follow_moves(state, components, archetype);
            }
            fr_move_ticks_keep(components, archetype);
        }
    }
}
