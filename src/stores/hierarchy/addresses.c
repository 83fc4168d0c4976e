#include "stores/hierarchy/addresses.h"

void fr_addresses_find_all(const fr_propagation *state, const fr_world *world) {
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
