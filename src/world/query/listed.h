/* An iteration over those of a list of entities that match. A view is a run of neighbours in the
 * list that are neighbours in a chunk too, and its offset is its place in the list. Most views of a
 * sorted list have one row, so finding one takes a record, a block and a hint, and no search. */
#ifndef FR_WORLD_QUERY_LISTED_H
#define FR_WORLD_QUERY_LISTED_H

#include "world/query/view.h"

/* Gives the view its query, and puts it before that place in the list. The cache must have been
 * refreshed. What the query knows of sparse types is not needed, as it would cost by their holders.
 */
FR_INLINE void fr_view_start_listed(fr_view *view, const fr_query *query, size_t place) {
    fr_query_refresh(query);
    view->private_[FR_VIEW_QUERY] = (uintptr_t)query;
    view->offset = place;
    view->count = 0;
}

/* The parts of fr_view_advance_listed that are not inlined. */
const fr_match *fr_listed_find_match(const fr_query *query, const fr_archetype *archetype);
bool fr_listed_seek_selected(fr_view *view, const fr_entity *list, size_t end);
void fr_listed_extend(fr_view *view, const fr_entity *list, size_t end);

/* The query's match of an occupied archetype, or NULL. */
FR_INLINE const fr_match *fr_listed_match(const fr_query *query, const fr_archetype *archetype) {
    const uint32_t hint =
        atomic_load_explicit(fr_match_hint(query, archetype), memory_order_relaxed);
    return FR_LIKELY(hint < query->match_count && fr_match_at(query, hint)->archetype == archetype)
               ? fr_match_at(query, hint)
               : fr_listed_find_match(query, archetype);
}

/* Puts the view on one row. */
FR_INLINE void fr_view_aim_listed(fr_view *view, const fr_match *match, const fr_block *block,
                                  uint32_t location, size_t place) {
    const fr_span row = {fr_row_in(block, location), fr_position_in(block, location), 1};
    fr_view_enter(view, match);
    fr_view_aim(view, row);
    view->offset = place;
}

/* For a view that does not select. */
FR_INLINE bool fr_listed_seek(fr_view *view, const fr_entity *list, size_t end) {
    const fr_query *query = fr_view_query(view);
    const fr_component_manager *components = query->components;
    for (size_t at = view->offset + view->count; at < end; at++) {
        const uint32_t location = fr_location_of(components->entities, list[at]);
        const fr_block *block = fr_block_at(&components->blocks, location);
        const fr_match *match =
            fr_location_has_row(location) ? fr_listed_match(query, block->archetype) : NULL;
        if (FR_UNLIKELY(match == NULL)) {
            continue;
        }
        /* The next record is needed soon anyway, where the chunk's handles may never be. */
        const bool may_go_on =
            at + 1 < end && (fr_location_of(components->entities, list[at + 1]) == location + 1 ||
                             (location & FR_LOCATION_MASK) == FR_BLOCK_ROWS - 1);
        fr_view_aim_listed(view, match, block, location, at);
        if (may_go_on) {
            fr_listed_extend(view, list, end);
        }
        return true;
    }
    return false;
}

/* Moves the view to the next, which stops at `end` in the list. False if there is none. */
FR_INLINE bool fr_view_advance_listed(fr_view *view, const fr_entity *list, size_t end) {
    return FR_UNLIKELY(fr_view_selects(view)) ? fr_listed_seek_selected(view, list, end)
                                              : fr_listed_seek(view, list, end);
}

/* Where an entity's row is. The match is NULL if it has none that the query takes. */
typedef struct fr_listed_row {
    const fr_match *match;
    char *chunk;
    uint32_t index;
    uint32_t position;
} fr_listed_row;

#define FR_LOCATED_AT_ONCE (FR_STRESS ? 3U : 64U)

/* Finds many rows at once, so that the waits for memory overlap. In a large world it also has the
 * query's values fetched. `count` is from 1 to FR_LOCATED_AT_ONCE + 1. */
void fr_listed_locate(const fr_query *query, const fr_entity *list, size_t count,
                      fr_listed_row *rows);

/* How many places of a list one async slice has. It follows from the list's length alone. */
static inline size_t fr_listed_slice(const fr_query *query, size_t count) {
    return fr_min(fr_max(fr_divide_up(count, 64), FR_LEAST_VIEW_ROWS), fr_view_limit(query));
}

/* Raises if an entity that has been created is in the list twice. For the driver. */
fr_result fr_listed_check_distinct(fr_queries *queries, const fr_entity *list, size_t count);

#endif
