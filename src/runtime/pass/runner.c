#include "runtime/pass/runner.h"

#include "runtime/pass/task.h"
#include "world/query/listed.h"
#include "world/query/selection.h"

void fr_runner_start(fr_runner *runner, fr_env *env, uint32_t thread) {
    runner->scope = fr_scope_enter_async(env, &runner->outer, thread);
    runner->permit = fr_permit_at(env, thread);
    runner->traced = env->tracer.on;
    runner->in_zone = false;
    runner->view = (fr_view){.registry = env->registry, .thread = thread};
    runner->view.private_[FR_VIEW_POSITION] = FR_VIEW_IS_ASYNC;
}

/* A zone for each view could cost more than the views. So the first opens one, which lasts until
 * end_zone. */
FR_INLINE void call_view(fr_runner *runner, const fr_pass *pass) {
    if (FR_UNLIKELY(runner->traced) && !runner->in_zone) {
        runner->in_zone = true;
        runner->zone_began = fr_task_trace_begin(runner->scope, pass->query->name);
    }
    pass->fn(&runner->view, pass->context);
    fr_after_callback(runner->scope);
}

FR_INLINE void end_zone(fr_runner *runner) {
    if (FR_UNLIKELY(runner->in_zone)) {
        runner->in_zone = false;
        fr_task_trace_end(runner->scope, runner->zone_began);
    }
}

/* Moves on to the slice that has this position, and gives its end. */
static uint32_t enter_slice(fr_runner *runner, const fr_slices *slices, uint32_t position) {
    const uint32_t chunk_rows = fr_view_archetype(&runner->view)->chunk_rows;
    const uint32_t rows = slices->view_rows;
    size_t slice = slices->first;
    uint32_t index = position;
    if (position >= chunk_rows) {
        slice += position / chunk_rows * (size_t)((chunk_rows - 1) / rows + 1);
        index = position % chunk_rows;
    }
    const uint32_t begin = position - index % rows;
    const uint32_t room = chunk_rows - (index - index % rows);
    runner->view.private_[FR_VIEW_SLICE] = slice + index / rows;
    runner->scope->order.row = slices->offset + begin;
    return (uint32_t)fr_min(begin + fr_min(rows, room), slices->end);
}

/* From a position that is selected on. */
static void call_runs(fr_runner *runner, const fr_pass *pass, fr_selection *selection,
                      const fr_slices *slices) {
    fr_view *view = &runner->view;
    uint32_t slice_end = 0;
    for (uint32_t at = slices->position; at < slices->end;
         at = fr_selection_seek(selection, fr_view_end(view), slices->end)) {
        slice_end = at < slice_end ? slice_end : enter_slice(runner, slices, at);
        fr_view_aim(view, fr_selection_run(selection, at, slice_end));
        view->offset = slices->offset + at;
        call_view(runner, pass);
        while (fr_selection_step(&selection->scan, view, slices->end, slices->view_rows)) {
            at = fr_view_position(view);
            slice_end = at < slice_end ? slice_end : enter_slice(runner, slices, at);
            view->count = (uint32_t)fr_min(view->count, slice_end - at);
            call_view(runner, pass);
        }
    }
}

void fr_runner_call_selected(fr_runner *runner, const fr_pass *pass, fr_slices slices) {
    fr_selection selection;
    fr_selection_start(&selection, &runner->view);
    fr_selection_enter(&selection, fr_view_match(&runner->view));
    slices.position = fr_selection_seek(&selection, slices.position, slices.end);
    call_runs(runner, pass, &selection, &slices);
    end_zone(runner);
}

void fr_runner_call_bare(fr_runner *runner, const fr_pass *pass, size_t offset, size_t slice) {
    fr_view *view = &runner->view;
    fr_selection selection;
    fr_selection_start(&selection, view);
    view->private_[FR_VIEW_SLICE] = slice;
    runner->scope->order.row = offset;
    for (uint32_t index = 0; fr_selection_next_bare(&selection, view, index, offset);
         index = fr_view_bare_index(view) + 1, offset = view->offset + 1) {
        call_view(runner, pass);
    }
    end_zone(runner);
}

static size_t run_all_selected(fr_runner *runner, const fr_pass *pass) {
    fr_selection selection;
    fr_selection_start(&selection, &runner->view);
    fr_slices slices = {0};
    FR_EACH_MATCH (match, pass->query) {
        slices.end = match->archetype->count;
        slices.view_rows = fr_view_rows(match->archetype, fr_view_limit(pass->query));
        if (fr_pass_may_take(pass, match->archetype->id)) {
            fr_view_enter(&runner->view, match);
            fr_selection_enter(&selection, match);
            slices.position = fr_selection_seek(&selection, 0, slices.end);
            call_runs(runner, pass, &selection, &slices);
        }
        slices.offset += slices.end;
        slices.first += fr_view_count(match->archetype, slices.view_rows);
    }
    if (fr_query_takes_bare(pass->query)) {
        fr_runner_call_bare(runner, pass, slices.offset, slices.first);
    }
    end_zone(runner);
    return slices.offset;
}

/* A long view pushes all else out of the near caches, so little is touched between two. */
void fr_runner_call_slices(fr_runner *runner, const fr_pass *pass, fr_slices slices) {
    fr_view *view = &runner->view;
    FR_EACH_SPAN (rows, fr_view_archetype(view), slices.position, slices.end) {
        for (uint32_t done = 0; done < rows.count; done += slices.view_rows) {
            const uint32_t count = (uint32_t)fr_min(slices.view_rows, rows.count - done);
            fr_view_aim(view, fr_span_part(rows, done, count));
            fr_runner_call(runner, pass, slices.offset + rows.position + done);
            view->private_[FR_VIEW_SLICE]++;
        }
    }
}

/* For a plain pass: all of the view's archetype. Leaves it at position 0, with the offset of the
 * next. */
static FR_NOINLINE void call_archetype(fr_runner *runner, const fr_pass *pass) {
    fr_view *view = &runner->view;
    const fr_archetype *archetype = fr_view_archetype(view);
    const fr_slices all = {.offset = view->offset,
                           .end = archetype->count,
                           .view_rows = fr_view_rows(archetype, fr_view_limit(pass->query))};
    fr_runner_call_slices(runner, pass, all);
    view->private_[FR_VIEW_POSITION] &= FR_VIEW_FLAGS;
    view->offset = all.offset + all.end;
}

void fr_runner_run_listed(fr_runner *runner, const fr_pass *pass, size_t begin, size_t end) {
    fr_view *view = &runner->view;
    const size_t places = fr_listed_slice(pass->query, pass->list_count);
    fr_runner_take_pass(runner, pass);
    for (size_t slice = begin; slice < end && slice * places < pass->list_count; slice++) {
        const size_t slice_end = fr_min((slice + 1) * places, pass->list_count);
        runner->scope->order.row = slice * places;
        fr_view_start_listed(view, pass->query, slice * places);
        while (fr_view_advance_listed(view, pass->list, slice_end)) {
            call_view(runner, pass);
        }
    }
    end_zone(runner);
}

size_t fr_runner_run_whole(fr_runner *runner, const fr_pass *pass) {
    const fr_query *query = pass->query;
    fr_view *view = &runner->view;
    if (FR_UNLIKELY(pass->list != NULL)) {
        fr_runner_run_listed(runner, pass, 0, SIZE_MAX);
        return pass->list_count;
    }
    fr_query_prepare(query, pass->look.since);
    fr_runner_take_pass(runner, pass);
    if (FR_UNLIKELY(!fr_runner_is_plain(runner, pass))) {
        return run_all_selected(runner, pass);
    }
    const uint32_t one_view = (uint32_t)fr_min(fr_view_limit(query), FR_LEAST_VIEW_ROWS);
    view->offset = 0;
    view->private_[FR_VIEW_SLICE] = 0;
    view->private_[FR_VIEW_POSITION] &= FR_VIEW_FLAGS;
    if (FR_UNLIKELY(query->match_count == 0)) {
        return 0;
    }
    const fr_match *end = fr_match_at(query, query->match_count);
    for (const fr_match *match = fr_match_at(query, 0); match != end;) {
        const fr_archetype *archetype = match->archetype;
        const uint32_t count = archetype->count;
        fr_view_enter(view, match);
        match = fr_match_after(query, match);
        if (FR_LIKELY(match != end)) {
            fr_match_fetch(query, match);
        }
        if (FR_UNLIKELY(count > one_view || count > archetype->chunk_rows)) {
            call_archetype(runner, pass);
            continue;
        }
        fr_view_set_rows(view, (fr_row){archetype->first_chunk, 0}, count);
        fr_runner_call(runner, pass, view->offset);
        view->private_[FR_VIEW_SLICE]++;
        view->offset += count;
    }
    return view->offset;
}
