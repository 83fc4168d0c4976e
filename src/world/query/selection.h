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
    const fr_archetype *archetype;
    uint64_t since;
    const fr_owed *owed; /* NULL if nothing is */

    /* With a list of rows: */
    bool listed;        /* of those that pass, and it covers the present archetype */
    bool excludes;      /* of those that fail; `clauses` then says that some may */
    uint64_t first_key; /* of the archetype */
    size_t cursor;      /* SIZE_MAX until the first search */

    /* Without one: */
    uint32_t clauses; /* those that the archetype leaves open */
    uint32_t window;  /* how many rows to test next */
    uint32_t tested_begin;
    uint32_t tested_end;
    uint64_t present; /* a bit for each tested row */

    uint32_t filter_count; /* 0 if every row passes them */
    fr_filter filters[FR_MAX_TERMS];
} fr_selection;

/* For the view's query, which is up to date, and its reader. */
void fr_selection_start(fr_selection *selection, const fr_view *view);
void fr_selection_enter(fr_selection *selection, const fr_match *match);

/* The first position from `position` up to `end` that is selected, or else `end`. */
uint32_t fr_selection_seek(fr_selection *selection, uint32_t position, uint32_t end);
/* The run at the position just found. It stops at `end`, and at the end of its chunk. */
fr_span fr_selection_run(fr_selection *selection, uint32_t position, uint32_t end);

/* Moves a view that is on a run to the next, if that lies among the rows already tested and ends
 * before `end`. Scattered holders make many short views, and most take only this. */
FR_INLINE bool fr_selection_step(const fr_selection *selection, fr_view *view, uint32_t end) {
    const uint32_t last = fr_view_end(view) - 1;
    if (selection->clauses == 0 || selection->filter_count > 0 ||
        last - selection->tested_begin >= selection->tested_end - selection->tested_begin) {
        return false;
    }
    const uint64_t ahead = selection->present >> (last - selection->tested_begin) >> 1;
    if (ahead == 0) {
        return false;
    }
    const uint32_t gap = fr_lowest_bit(ahead);
    const uint32_t count = fr_lowest_bit(~(ahead >> gap));
    if (last + 1 + gap + count >= fr_min(selection->tested_end, end)) {
        return false;
    }
    const uint32_t moved = view->count + gap;
    view->entities += moved;
    view->offset += moved;
    view->private_[FR_VIEW_POSITION] += moved;
    view->count = count;
    return true;
}

/* Entities that have no row come last, one to a view. Moves the view to the first from that index
 * on, with `offset` entities before that index. False if there is none. */
bool fr_selection_next_bare(const fr_selection *selection, fr_view *view, uint32_t index,
                            size_t offset);

#endif
