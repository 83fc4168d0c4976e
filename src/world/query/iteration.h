/* A sequential iteration. Its view says where it is, and moves a chunk at a time, or a run of
 * selected rows. Anything else that it keeps only saves searching. */
#ifndef FR_WORLD_QUERY_ITERATION_H
#define FR_WORLD_QUERY_ITERATION_H

#include "world/query/selection.h"

/* Puts the view before the first of its iteration. The cache must have been refreshed. */
FR_INLINE void fr_view_start(fr_view *view, const fr_query *query, fr_look look) {
    fr_query_prepare(query, look.since);
    /* Member by member, as gcc would clear it with an instruction that is slow to start. */
    view->registry = query->env->registry;
    view->entities = NULL;
    view->count = 0;
    view->thread = 0;
    view->offset = 0;
    view->dt = 0;
    view->private_[FR_VIEW_ARCHETYPE] = 0;
    view->private_[FR_VIEW_MATCH] = 0;
    view->private_[FR_VIEW_POSITION] = 0;
    view->private_[FR_VIEW_CHUNK] = 0;
    view->private_[FR_VIEW_LOOP] = 0;
    view->private_[FR_VIEW_QUERY] = (uintptr_t)query;
    fr_view_set_look(view, look);
}

/* The rest move it to the next. False at the end, after which it must not be used. */

/* These three are for a view that selects. A loop keeps no selection, only its scan, which
 * starts as all zeroes. */
bool fr_view_seek(fr_view *view, fr_selection *selection);
bool fr_view_resume(fr_view *view, fr_holder_scan *scan);

FR_INLINE bool fr_view_advance_selected(fr_view *view, fr_selection *selection) {
    return (view->entities != NULL &&
            fr_selection_step(&selection->scan, view, UINT32_MAX, UINT32_MAX)) ||
           fr_view_seek(view, selection);
}

/* For any other view. */
FR_INLINE bool fr_view_advance(fr_view *view) {
    const fr_query *query = fr_view_query(view);
    const fr_match *match = fr_view_match(view);
    uint32_t position = fr_view_end(view);
    view->offset += view->count;
    if (match == NULL || position == match->archetype->count) {
        match = match == NULL ? fr_matches_first(query) : fr_matches_next(query, match);
        if (match == NULL) {
            return false;
        }
        fr_view_enter(view, match);
        fr_matches_fetch_ahead(query, match);
        position = 0;
    }
    fr_view_aim(view, fr_view_span(match->archetype, position, match->archetype->count));
    return true;
}

#endif
