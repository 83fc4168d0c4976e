/* Finding the rows that a query takes, where it does not take all of an archetype's: those that
 * have the right sparse types, and pass its change filters. A view is a run of such rows. */
#ifndef FR_WORLD_QUERY_SELECTION_H
#define FR_WORLD_QUERY_SELECTION_H

#include "world/query/view.h"

typedef struct fr_filter {
    const fr_component *component;
    const fr_column *column;    /* whose stamps tell; NULL for a sparse type */
    const fr_tick_table *ticks; /* those of additions, or of changes */
} fr_filter;

/* It only ever moves forward. Presence is tested ahead, as it cannot change meanwhile; the filters
 * are not, as a callback may write to a row that is still to come. */
typedef struct fr_selection {
    const fr_query *query;
    const fr_presence *presence; /* NULL if there is nothing to test */
    fr_holder_scan scan;
    uint64_t since;
    const fr_owed *owed; /* NULL if nothing is */

    /* With a list of rows: */
    fr_row_list lists;  /* at the start; if of those that fail, `clauses` says that some may */
    bool listed;        /* it is of those that pass, and covers the present archetype */
    uint64_t first_key; /* of the archetype */

    uint32_t clauses; /* without one: those that the archetype leaves open */

    uint32_t filter_count; /* 0 if every row passes them */
    fr_filter filters[FR_MAX_TERMS];
} fr_selection;

/* For the view's query, which is up to date, and its reader. */
void fr_selection_start(fr_selection *selection, const fr_view *view);
void fr_selection_enter(fr_selection *selection, const fr_match *match);
/* Takes over what was found out about the archetype just entered, to go on from that position. The
 * query has a presence. */
void fr_selection_resume(fr_selection *selection, const fr_holder_scan *scan, uint32_t position);

/* The first position from `position` up to `end` that is selected, or else `end`. */
uint32_t fr_selection_seek(fr_selection *selection, uint32_t position, uint32_t end);
/* The run at the position just found. It stops at `end`, and at the end of its chunk. */
fr_span fr_selection_run(fr_selection *selection, uint32_t position, uint32_t end);

FR_INLINE void fr_view_skip(fr_view *view, uint32_t rows, uint32_t count) {
    view->entities += rows;
    view->offset += rows;
    view->private_[FR_VIEW_POSITION] += rows;
    view->count = count;
}

/* Takes a run that lies among the rows already tested, and ends before them and `end`. */
FR_INLINE bool fr_step_by_tests(const fr_holder_scan *scan, fr_view *view, uint32_t end) {
    const uint32_t last = fr_view_end(view) - 1;
    if (last - scan->tested_begin >= scan->tested_end - scan->tested_begin) {
        return false;
    }
    const uint64_t ahead = scan->present >> (last - scan->tested_begin) >> 1;
    if (ahead == 0) {
        return false;
    }
    const uint32_t gap = fr_lowest_bit(ahead);
    const uint32_t count = fr_lowest_bit(~(ahead >> gap));
    if (last + 1 + gap + count >= fr_min(scan->tested_end, end)) {
        return false;
    }
    fr_view_skip(view, view->count + gap, count);
    return true;
}

/* Listed rows lie far apart, so each is fetched this many before its turn. */
#define FR_HOLDERS_AHEAD (FR_STRESS ? 2U : 8U)

FR_INLINE void fr_fetch_listed_row(const fr_query *query, uint64_t key) {
    const fr_match *match = fr_row_key_match(query, key);
    const fr_row row = fr_row_at(match->archetype, (uint32_t)key);
    FR_PREFETCH(fr_handles(row));
    for (uint32_t i = 0; i < query->access_count; i++) {
        if (match->columns[i].column != NULL) {
            FR_PREFETCH(fr_cell(row, match->columns[i].column));
        }
    }
}

/* Takes a run that begins in the view's chunk, and before `end`. */
FR_INLINE bool fr_step_by_list(fr_holder_scan *scan, fr_view *view, uint32_t end, uint32_t most) {
    const fr_query *query = fr_view_query(view);
    const fr_presence *presence = query->presence;
    const uint64_t *keys = presence->rows.items;
    const uint32_t position = fr_view_position(view);
    const size_t next = scan->cursor + view->count;
    if (next >= presence->rows.count || (uint32_t)keys[scan->cursor] != position) {
        return false;
    }
    if (next + FR_HOLDERS_AHEAD < presence->rows.count) {
        fr_fetch_listed_row(query, keys[next + FR_HOLDERS_AHEAD]);
    }
    const fr_row row = fr_view_first_row(view);
    const size_t room = fr_min(end - position, scan->archetype->chunk_rows - row.index);
    const uint64_t rows = keys[next] - keys[scan->cursor]; /* a vast number in another match */
    if (rows >= room) {
        return false;
    }
    scan->cursor = next;
    fr_view_skip(view, (uint32_t)rows,
                 fr_presence_run(presence, next, fr_min(room - (size_t)rows, most)));
    return true;
}

/* Moves a view that is on a run of the scan's archetype to the next, if that takes no search.
 * Scattered holders make many short views, and most take only this. A run may be cut short after
 * `most` rows. */
FR_INLINE bool fr_selection_step(fr_holder_scan *scan, fr_view *view, uint32_t end, uint32_t most) {
    return scan->steps == FR_STEPS_BY_LIST
               ? fr_step_by_list(scan, view, end, most)
               : scan->steps == FR_STEPS_BY_TESTS && fr_step_by_tests(scan, view, end);
}

/* Entities that have no row come last, one to a view. Moves the view to the first from that index
 * on, with `offset` entities before that index. False if there is none. */
bool fr_selection_next_bare(const fr_selection *selection, fr_view *view, uint32_t index,
                            size_t offset);

#endif
