#include "world/query/iteration.h"

#include "world/query/written.h"

bool fr_view_seek(fr_view *view, fr_selection *selection) {
    const fr_query *query = fr_view_query(view);
    const fr_match *match = fr_view_match(view);
    if (match != NULL && match->archetype->type_count == 0) {
        return fr_selection_next_bare(selection, view, fr_view_bare_index(view) + 1,
                                      view->offset + 1);
    }
    size_t before = view->offset - fr_view_position(view);
    uint32_t position = fr_view_end(view);
    for (match = match != NULL ? match : fr_matches_first(query); match != NULL;
         match = fr_matches_next(query, match)) {
        if (selection->filter_count > 0 && position == 0 &&
            (match = fr_matches_skip_unchanged(query, match, selection->since, &before)) == NULL) {
            break;
        }
        const uint32_t count = match->archetype->count;
        if (selection->scan.archetype != match->archetype) {
            fr_selection_enter(selection, match);
        }
        position = fr_selection_seek(selection, position, count);
        if (position < count) {
            fr_view_enter(view, match);
            fr_view_aim(view, fr_selection_run(selection, position, count));
            view->offset = before + position;
            return true;
        }
        before += count;
        position = 0;
    }
    selection->scan.steps = FR_STEPS_NOT; /* there are no more rows to step through */
    return fr_selection_next_bare(selection, view, 0, before);
}

static FR_NOINLINE bool seek_from(fr_view *view, fr_holder_scan *scan, bool on_its_archetype) {
    fr_selection selection;
    fr_selection_start(&selection, view);
    if (on_its_archetype && selection.presence != NULL) {
        fr_selection_enter(&selection, fr_view_match(view));
        fr_selection_resume(&selection, scan, fr_view_end(view));
    }
    const bool found = fr_view_seek(view, &selection);
    *scan = selection.scan;
    return found;
}

/* The game may have moved a copy of the view since, so the scan may be another's. */
bool fr_view_resume(fr_view *view, fr_holder_scan *scan) {
    const bool on_its_archetype =
        scan->archetype != NULL && scan->archetype == fr_view_archetype(view);
    return (on_its_archetype && fr_selection_step(scan, view, UINT32_MAX, UINT32_MAX)) ||
           seek_from(view, scan, on_its_archetype);
}
