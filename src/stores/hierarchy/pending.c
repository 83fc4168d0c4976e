#include "stores/hierarchy/pending.h"

#include "stores/hierarchy/addresses.h"
#include "stores/hierarchy/row_search.h"
#include "stores/hierarchy/written_rows.h"
#include "world/storage/ticks.h"

typedef struct pending_search {
    const fr_hierarchy *hierarchy;
    fr_world *world;
    fr_memory *memory;
    fr_propagation *state;
    fr_node_order *order;
    uint64_t since;
} pending_search;

FR_INLINE bool takes_part(const pending_search *search, fr_node_id id) {
    return fr_id_takes_part(search->state, search->world, id);
}

/* Only for a node that takes part. */
FR_INLINE bool is_newer(const pending_search *search, fr_node_id id) {
    const uint64_t since = search->since;
    return since == 0 ||
           fr_last_change(search->world->components, search->state->local, id - 1, since) > since;
}

/* ---- Which local values changed ---- */

static fr_result find_archetypes(const pending_search *search) {
    fr_propagation *state = search->state;
    fr_queries *queries = &search->world->queries;
    fr_result result = FR_OK;
    if (state->query == NULL) {
        const fr_query_desc both = {
            .name = "fr.propagate",
            .terms = {{state->local->type->id, FR_TERM_WITH},
                      FR_READ_OPTIONAL(fr_disabled),
                      FR_READ_OPTIONAL(fr_prefab),
                      state->world->sparse ? (fr_term){0}
                                           : (fr_term){state->world->type->id, FR_TERM_WITH}}};
        state->query = fr_queries_find(queries, &both);
        result = state->query != NULL ? FR_OK : fr_queries_add(queries, &both, &state->query);
        if (result == FR_OK) {
            fr_query_keep(state->query);
        }
    }
    fr_queries_refresh(queries);
    return result;
}

static size_t count_rows(const fr_query *query) {
    fr_query_refresh(query);
    return fr_matches_rows(query);
}

/* Searches the written rows, unless it is better to read the order from the top. */
static fr_result search_blocks(const pending_search *search, fr_ranges *ranges,
                               const fr_scope *scope, bool *from_the_top) {
    fr_propagation *state = search->state;
    if (state->local->sparse) {
        *from_the_top = search->since == 0 || fr_sparse_stamp(state->local) > search->since;
        return FR_OK;
    }
    const fr_result result = find_archetypes(search);
    if (result != FR_OK) {
        return result;
    }
    if (!fr_written_rows_catch_up(state, search->world, search->since)) {
        return fr_no_memory();
    }
    const size_t written = fr_written_rows_total(state);
    *from_the_top = search->since == 0 || (written > search->order->entries.count / 2 &&
                                           written > count_rows(state->query) / 2);
    return *from_the_top || written == 0 ||
                   fr_row_search_run(search->hierarchy, state, search->since, ranges, scope)
               ? FR_OK
               : fr_no_memory();
}

static void mark_unplaced_changes(const pending_search *search) {
    FR_EACH_IN_NODE_SET(id, &search->order->unplaced) {
        if (!takes_part(search, id)) {
            fr_node_set_remove(&search->order->unplaced, id);
        } else if (is_newer(search, id)) {
            fr_node_set_add(&search->state->marked, id);
        }
    }
}

/* ---- Placing the subtrees of the marked ---- */

static bool is_placed(const pending_search *search, fr_node_id id) {
    return fr_node_order_position(search->order, id) != 0;
}

/* Unmarks the descendants of `top`, and counts the entries that its subtree needs. Tops come in
 * order of id, so a marked descendant with a lower one has been counted already. */
static size_t absorb_descendants(const pending_search *search, fr_node_id top) {
    const fr_hierarchy *hierarchy = search->hierarchy;
    fr_node_set *marked = &search->state->marked;
    size_t count = 1;
    for (fr_node_id id = fr_hierarchy_next(hierarchy, top, top); id != 0;) {
        bool descend = false;
        if (is_placed(search, id)) {
            count += search->order->sizes.items[search->order->positions.items[id]];
        } else if (takes_part(search, id)) {
            descend = id > top || !fr_node_set_has(marked, id);
            count += descend;
            fr_node_set_remove(marked, id);
        }
        id =
            descend ? fr_hierarchy_next(hierarchy, top, id) : fr_hierarchy_skip(hierarchy, top, id);
    }
    return count;
}

/* A node that takes no part ends its branch: its children are roots to the propagation. */
static void place_subtree(const pending_search *search, fr_node_id top) {
    const fr_hierarchy *hierarchy = search->hierarchy;
    fr_node_order *order = search->order;
    fr_node node = fr_node_at(hierarchy, top);
    fr_node_order_open(order, fr_addresses_find(search->state, search->world, top),
                       takes_part(search, node.parent) ? node.parent : 0);
    fr_node_id parent = top;
    for (fr_node_id id = node.first_child; id != 0 || parent != top;) {
        node = fr_node_at(hierarchy, id != 0 ? id : parent);
        if (id == 0) {
            fr_node_order_close(order, parent);
            parent = node.parent;
        } else if (is_placed(search, id)) {
            fr_node_order_move(order, id, parent);
        } else if (takes_part(search, id)) {
            fr_node_order_open(order, fr_addresses_find(search->state, search->world, id), parent);
            parent = id;
            id = node.first_child;
            continue;
        }
        id = node.next;
    }
    fr_node_order_close(order, top);
}

/* False if there is no memory. */
static bool place_marked(const pending_search *search) {
    fr_node_set *marked = &search->state->marked;
    size_t count = 0;
    FR_EACH_IN_NODE_SET(id, marked) {
        if (takes_part(search, id)) {
            count += absorb_descendants(search, id);
        } else {
            fr_node_set_remove(marked, id);
        }
    }
    if (count == 0) {
        return true;
    }
    if (!fr_node_order_reserve_entries(search->order, search->memory, count)) {
        return false;
    }
    FR_EACH_IN_NODE_SET(id, marked) {
        place_subtree(search, id);
    }
    return true;
}

/* ---- Listing subtrees. False means that there is no memory. ---- */

FR_INLINE bool list_run(const pending_search *search, uint32_t first, uint32_t count) {
    return count == 0 ||
           fr_entry_runs_add(&search->state->subtrees, search->memory, first, count, UINT32_MAX);
}

static bool list_noted(const pending_search *search) {
    const uint32_t *sizes = search->order->sizes.items;
    uint32_t first = 0;
    uint32_t end = 0;
    FR_EACH_IN_NODE_SET(position, &search->state->changed) {
        if (position > end) {
            if (!list_run(search, first, end - first)) {
                return false;
            }
            first = position;
        }
        end = position >= end ? position + sizes[position] : end;
    }
    return list_run(search, first, end - first);
}

static bool list_from_the_top(const pending_search *search, uint32_t end) {
    const fr_order_entry *entries = search->order->entries.items;
    const uint32_t *sizes = search->order->sizes.items;
    for (uint32_t position = 1; position < end; position++) {
        const uint32_t first = position;
        while (position < end && sizes[position] != 0 && is_newer(search, entries[position].id)) {
            position += sizes[position];
        }
        if (!list_run(search, first, position - first)) {
            return false;
        }
    }
    return true;
}

/* ---- Reusing gaps ---- */

/* For the tree at that position: the gap that follows the tree in the row before its root's. 0 if
 * there is no room, or it is only a subtree. */
static uint32_t find_gap(const pending_search *search, uint32_t position, uint32_t end) {
    const fr_node_order *order = search->order;
    const uint32_t location = fr_record_location(
        fr_record_at(search->world->entities, order->entries.items[position].id - 1));
    if (order->parents.items[position] != 0 || !fr_location_has_row(location)) {
        return 0;
    }
    const fr_row row = fr_row_of(search->world->components, location);
    const uint32_t neighbour =
        row.index > 0 ? fr_node_order_position(order, fr_node_id_of(fr_handles(row)[-1])) : 0;
    if (neighbour == 0) {
        return 0;
    }
    const uint32_t gap = neighbour + order->sizes.items[neighbour];
    return fr_node_order_has_room(order, gap, order->sizes.items[position], end) ? gap : 0;
}

/* Lists the subtrees that were just placed, from `end` on. A new tree mostly has the rows of one
 * that was destroyed. If it takes that one's entries too, the trees stay in the order of their
 * rows, and are computed in long runs. */
static bool list_placed(const pending_search *search, uint32_t end) {
    fr_node_order *order = search->order;
    const uint32_t placed_end = fr_node_order_end(order);
    uint32_t kept = end;
    bool listed = true;
    for (uint32_t position = end, size; position < placed_end; position += size) {
        size = order->sizes.items[position];
        const uint32_t gap = order->gaps >= size ? find_gap(search, position, end) : 0;
        if (gap != 0) {
            fr_node_order_move_down(order, position, gap);
            listed = listed && list_run(search, gap, size);
            order->gaps -= size;
        } else {
            fr_node_order_move_down(order, position, kept);
            kept += size;
        }
    }
    if (kept < placed_end) {
        fr_node_order_set_end(order, kept);
    }
    return listed && list_run(search, end, kept - end);
}

fr_result fr_pending_find(const fr_hierarchy *hierarchy, fr_propagation *state, uint64_t since,
                          fr_ranges *ranges, const fr_scope *scope) {
    fr_world *world = hierarchy->store.world;
    fr_node_order *order = &state->order;
    const pending_search search = {hierarchy, world, &world->env->memory, state, order, since};
    /* A call that failed may have placed them. */
    FR_EACH_IN_NODE_SET(id, &state->marked) {
        fr_node_order_unplace(order, id);
    }
    /* A sort is about to leave many more, and one sweep will do for all. */
    if (order->gaps > order->entries.count / 4 * (state->drift.entries_sorted != 0 ? 3 : 1)) {
        fr_node_order_close_gaps(order);
    }
    const uint32_t end = fr_node_order_end(order);
    bool from_the_top = false;
    state->subtrees.count = 0;
    const fr_result result = search_blocks(&search, ranges, scope, &from_the_top);
    if (result != FR_OK) {
        return result;
    }
    if (from_the_top) {
        mark_unplaced_changes(&search);
    }
    const bool listed = place_marked(&search) &&
                        (from_the_top ? list_from_the_top(&search, end) : list_noted(&search)) &&
                        list_placed(&search, end);
    fr_node_set_clear(&state->changed);
    return listed ? FR_OK : fr_no_memory();
}
