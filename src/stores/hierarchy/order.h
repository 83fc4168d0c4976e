/* The order in which a propagation visits its entities, kept from call to call. It lists subtrees
 * parents first, so each is one run of entries.
 *
 * An entity that has an entry is *placed*, and then so is all that the propagation reaches below
 * it. A change therefore unplaces an entity and its ancestors, and leaves gaps. They are placed
 * again, at the end, only when they are next computed, which costs in proportion to that work.
 *
 * Where an entry lies depends on history, so it must never show. */
#ifndef FR_STORES_HIERARCHY_ORDER_H
#define FR_STORES_HIERARCHY_ORDER_H

#include "stores/hierarchy/links.h"
#include "stores/hierarchy/node_set.h"

#define FR_NO_PARENT UINT32_MAX
#define FR_MOST_ROOT_SIZE (FR_STRESS ? 3U : UINT8_MAX)

/* All that computing a node needs. */
typedef struct fr_order_entry {
    /* See addresses.h. `world` is NULL in the gap that an unplaced node leaves. */
    char *world;
    const char *local;
    fr_node_id id;
    uint32_t parent_at; /* the position of its parent, or of a gap if that is not placed */
} fr_order_entry;

typedef struct fr_node_order {
    /* By position. 0 is a gap. */
    FR_ARRAY_OF(fr_order_entry) entries;
    FR_ARRAY_OF(fr_node_id) parents; /* 0, and FR_NO_PARENT above, unless that takes part */
    FR_ARRAY_OF(uint32_t) sizes;     /* of the subtree; 0 for a gap */
    size_t gaps;
    /* By node id, and with room for all that take part. */
    FR_ARRAY_OF(uint32_t) positions; /* 0 if it is not placed */
    /* Of a placed node that has no parent, the size if that fits; otherwise 0. Roots lie far apart,
     * so a search of them would read all of `parents` and `sizes`. */
    FR_ARRAY_OF(uint8_t) root_sizes;
    fr_node_set unplaced; /* all that take part and are not placed, and perhaps others */
} fr_node_order;

/* The position after the last. */
static inline uint32_t fr_node_order_end(const fr_node_order *order) {
    return (uint32_t)fr_max(order->entries.count, 1);
}

/* 0 unless it is placed. Any id will do. */
static inline uint32_t fr_node_order_position(const fr_node_order *order, fr_node_id id) {
    return id < order->positions.count ? order->positions.items[id] : 0;
}

/* These two are false if there is no memory. The first makes room for the ids below `end`. */
bool fr_node_order_reserve_ids(fr_node_order *order, fr_memory *memory, size_t end);
bool fr_node_order_reserve_entries(fr_node_order *order, fr_memory *memory, size_t more);

void fr_node_order_unplace_from(fr_node_order *order, fr_node_id id);

/* With its ancestors. Any id will do. */
FR_INLINE void fr_node_order_unplace(fr_node_order *order, fr_node_id id) {
    if (fr_node_order_position(order, id) != 0) {
        fr_node_order_unplace_from(order, id);
    }
}

/* Unplaces every id that has room. */
void fr_node_order_reset(fr_node_order *order);

static inline void fr_node_order_set_end(fr_node_order *order, size_t end) {
    order->entries.count = end;
    order->parents.count = end;
    order->sizes.count = end;
}

FR_INLINE void fr_node_order_set_size(fr_node_order *order, fr_node_id id, uint32_t size) {
    const uint32_t position = order->positions.items[id];
    const bool small_root = order->parents.items[position] == 0 && size <= FR_MOST_ROOT_SIZE;
    order->sizes.items[position] = size;
    order->root_sizes.items[id] = small_root ? (uint8_t)size : 0;
}

/* A parent that is placed has its last position already. */
FR_INLINE void fr_node_order_put(fr_node_order *order, uint32_t position, fr_order_entry entry,
                                 fr_node_id parent, uint32_t size) {
    const uint32_t parent_at = parent != 0 ? fr_node_order_position(order, parent) : FR_NO_PARENT;
    order->entries.items[position] =
        (fr_order_entry){entry.world, entry.local, entry.id, parent_at};
    order->parents.items[position] = parent;
    order->positions.items[entry.id] = position;
    fr_node_order_set_size(order, entry.id, size);
}

/* These three add at the end, in reserved room. The entries that are added between opening and
 * closing a node are its descendants. Moving takes a placed node with its subtree. */

FR_INLINE void fr_node_order_open(fr_node_order *order, fr_order_entry entry, fr_node_id parent) {
    const uint32_t end = fr_node_order_end(order);
    fr_node_order_put(order, end, entry, parent, 1);
    fr_node_order_set_end(order, (size_t)end + 1);
    fr_node_set_remove(&order->unplaced, entry.id);
}

static inline void fr_node_order_close(fr_node_order *order, fr_node_id id) {
    fr_node_order_set_size(order, id, fr_node_order_end(order) - order->positions.items[id]);
}

void fr_node_order_move(fr_node_order *order, fr_node_id id, fr_node_id parent);

/* Whether a tree of that size may take the gaps from that position on. Only the entries before
 * `end` count. */
bool fr_node_order_has_room(const fr_node_order *order, uint32_t position, uint32_t size,
                            uint32_t end);
/* Copies a subtree to a position that is no later. What it leaves is the caller's to reuse. */
void fr_node_order_move_down(fr_node_order *order, uint32_t from, uint32_t to);

void fr_node_order_close_gaps(fr_node_order *order);
/* Gives back all spare room, and that of the ids from `end` on, none of which is placed. */
void fr_node_order_trim(fr_node_order *order, fr_memory *memory, uint32_t end);
size_t fr_node_order_bytes(const fr_node_order *order);

#endif
