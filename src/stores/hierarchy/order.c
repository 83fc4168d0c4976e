#include "stores/hierarchy/order.h"

/* The end of a gap is looked for up to so many times the size of a tree that might fill it. */
#define MOST_ROOM_SEARCHED ((size_t)8)

bool fr_node_order_reserve_ids(fr_node_order *order, fr_memory *memory, size_t end) {
    return fr_node_set_reserve(&order->unplaced, memory, end) &&
           FR_EXTEND(memory, &order->root_sizes, end) && FR_EXTEND(memory, &order->positions, end);
}

bool fr_node_order_reserve_entries(fr_node_order *order, fr_memory *memory, size_t more) {
    const size_t wanted = fr_node_order_end(order) + more;
    return FR_RESERVE(memory, &order->entries, wanted) &&
           FR_RESERVE(memory, &order->parents, wanted) && FR_EXTEND(memory, &order->parents, 1) &&
           FR_RESERVE(memory, &order->sizes, wanted) && FR_EXTEND(memory, &order->entries, 1) &&
           FR_EXTEND(memory, &order->sizes, 1);
}

/* It climbs by the entries, so the links may be in the middle of a change. */
void fr_node_order_unplace_from(fr_node_order *order, fr_node_id id) {
    for (uint32_t position; (position = fr_node_order_position(order, id)) != 0;) {
        fr_node_set_add(&order->unplaced, id);
        order->positions.items[id] = 0;
        order->sizes.items[position] = 0;
        order->gaps++;
        order->entries.items[position].world = NULL;
        id = order->parents.items[position];
    }
}

void fr_node_order_reset(fr_node_order *order) {
    for (fr_node_id id = 1; id < order->positions.count; id++) {
        order->positions.items[id] = 0;
        fr_node_set_add(&order->unplaced, id);
    }
    fr_node_order_set_end(order, 0);
    order->gaps = 0;
}

static void copy(fr_node_order *order, uint32_t to, size_t from) {
    fr_node_order_put(order, to, order->entries.items[from], order->parents.items[from],
                      order->sizes.items[from]);
}

void fr_node_order_move(fr_node_order *order, fr_node_id id, fr_node_id parent) {
    const uint32_t from = order->positions.items[id];
    const uint32_t size = order->sizes.items[from];
    const uint32_t end = fr_node_order_end(order);
    order->parents.items[from] = parent;
    for (uint32_t i = 0; i < size; i++) {
        copy(order, end + i, from + i);
        order->sizes.items[from + i] = 0;
    }
    fr_node_order_set_end(order, (size_t)end + size);
    order->gaps += size;
}

/* A gap's former children that are still placed point to it. The next entry is then one of its
 * former descendants, and so no root. */
bool fr_node_order_has_room(const fr_node_order *order, uint32_t position, uint32_t size,
                            uint32_t end) {
    const uint32_t last = (uint32_t)fr_min(end, (size_t)position + MOST_ROOM_SEARCHED * size);
    uint32_t next = position;
    while (next < last && order->sizes.items[next] == 0) {
        next++;
    }
    return next - position >= size &&
           (next == end || (order->sizes.items[next] != 0 && order->parents.items[next] == 0));
}

void fr_node_order_move_down(fr_node_order *order, uint32_t from, uint32_t to) {
    const uint32_t size = from != to ? order->sizes.items[from] : 0;
    for (uint32_t i = 0; i < size; i++) {
        copy(order, to + i, from + i);
    }
}

/* A placed subtree has no gaps, so the sizes hold. */
void fr_node_order_close_gaps(fr_node_order *order) {
    uint32_t end = 1;
    for (size_t from = 1; from < order->entries.count; from++) {
        if (order->sizes.items[from] != 0) {
            copy(order, end++, from);
        }
    }
    fr_node_order_set_end(order, end > 1 ? end : 0);
    order->gaps = 0;
}

void fr_node_order_trim(fr_node_order *order, fr_memory *memory, uint32_t end) {
    fr_node_order_close_gaps(order);
    order->positions.count = end;
    order->root_sizes.count = end;
    FR_SHRINK(memory, &order->entries);
    FR_SHRINK(memory, &order->parents);
    FR_SHRINK(memory, &order->sizes);
    FR_SHRINK(memory, &order->positions);
    FR_SHRINK(memory, &order->root_sizes);
    fr_node_set_truncate(&order->unplaced, memory, end);
}

size_t fr_node_order_bytes(const fr_node_order *order) {
    return FR_ARRAY_BYTES(&order->entries) + FR_ARRAY_BYTES(&order->parents) +
           FR_ARRAY_BYTES(&order->sizes) + FR_ARRAY_BYTES(&order->positions) +
           FR_ARRAY_BYTES(&order->root_sizes) + fr_node_set_bytes(&order->unplaced);
}
