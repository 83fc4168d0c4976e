#include "runtime/pass/batch_run.h"

#include "runtime/pass/lookahead.h"
#include "world/query/listed.h"

/* An archetype with more rows than this gives them to a lone pass in one go. A smaller one goes
 * slice by slice, so that the next archetype is fetched in time. */
#define MOST_STEPPED_ROWS (FR_STRESS ? 8U : FR_MOST_VIEW_ROWS)

static const fr_batch_archetype *archetype_of(const fr_batch *batch, size_t slice) {
    size_t low = 0;
    for (size_t high = batch->archetypes.count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(batch->archetypes.items[middle].first_slice <= slice ? &low : &high) = middle;
    }
    return &batch->archetypes.items[low];
}

static uint32_t position_of(const fr_batch_archetype *matched, size_t slice) {
    const uint32_t views = (uint32_t)(slice - matched->first_slice);
    if (views == 0) {
        return 0;
    }
    const uint32_t chunk_rows = matched->archetype->chunk_rows;
    const uint32_t per_chunk = (uint32_t)fr_divide_up(chunk_rows, matched->view_rows);
    return views / per_chunk * chunk_rows + views % per_chunk * matched->view_rows;
}

/* Leaves the view on the slice, where it was. */
static FR_NOINLINE void call_selected(fr_runner *runner, const fr_pass *pass,
                                      const fr_batch_archetype *matched, size_t offset) {
    fr_view *view = &runner->view;
    const fr_span slice = {fr_view_first_row(view), fr_view_position(view), view->count};
    fr_runner_call_selected(runner, pass,
                            (fr_slices){offset, matched->first_slice, slice.position,
                                        slice.position + slice.count, matched->view_rows});
    fr_view_aim(view, slice);
}

FR_INLINE fr_span rows_at(const fr_batch_archetype *matched, uint32_t position) {
    return fr_view_span(matched->archetype, position,
                        (uint32_t)fr_min(position + matched->view_rows, matched->count));
}

/* A slice that is yet to run. The rows of an archetype's first are all zeroes, as finding them
 * would wait for the archetype, which is only now being fetched. */
typedef struct coming_slice {
    const fr_batch_archetype *matched;
    fr_span rows;
} coming_slice;

FR_INLINE coming_slice first_slice_of(const fr_batch_archetype *matched) {
    return (coming_slice){.matched = matched};
}

FR_INLINE coming_slice slice_after(const fr_batch_archetype *matched, fr_span rows) {
    const uint32_t position = rows.position + rows.count;
    return position < matched->count ? (coming_slice){matched, rows_at(matched, position)}
                                     : first_slice_of(matched + 1);
}

/* For a large archetype that only one pass matches. If that is plain, it gets the slices from the
 * view's on in one go. Gives how many that were. */
static FR_NOINLINE size_t try_call_alone(fr_runner *runner, const fr_batch *batch,
                                         const fr_batch_archetype *matched, size_t end) {
    const fr_batch_match *only = &batch->matches.items[matched->first_match];
    const fr_pass *pass = batch->passes[only->pass].pass;
    if (!fr_runner_is_plain(runner, pass)) {
        return 0;
    }
    const size_t begin = (size_t)runner->view.private_[FR_VIEW_SLICE];
    const size_t after =
        matched->first_slice + fr_view_count(matched->archetype, matched->view_rows);
    fr_runner_take_pass(runner, pass);
    fr_view_enter(&runner->view, only->match);
    fr_runner_call_slices(
        runner, pass,
        (fr_slices){.offset = only->offset,
                    .position = fr_view_position(&runner->view),
                    .end = end < after ? position_of(matched, end) : matched->count,
                    .view_rows = matched->view_rows});
    return fr_min(end, after) - begin;
}

/* Whether none of the passes can get a row of it. Then none of them writes there either. */
static bool is_unchanged(const fr_batch *batch, const fr_batch_archetype *matched) {
    const fr_batch_match *match = &batch->matches.items[matched->first_match];
    for (const fr_batch_match *last = match + matched->match_count; match < last; match++) {
        if (fr_pass_may_take(batch->passes[match->pass].pass, matched->id)) {
            return false;
        }
    }
    return true;
}

/* The first archetype from that one on that may have changed. NULL if there is none before the
 * slice `end`. */
static FR_NOINLINE const fr_batch_archetype *
skip_unchanged(const fr_batch *batch, const fr_batch_archetype *matched, size_t end) {
    const fr_batch_archetype *last = batch->archetypes.items + batch->archetypes.count;
    for (; matched < last && matched->first_slice < end; matched++) {
        if (!is_unchanged(batch, matched)) {
            return matched;
        }
    }
    return NULL;
}

/* On the view's slice. `alike` is a constant: true if the passes are alike, and none is traced. */
FR_INLINE void call_passes(fr_runner *runner, fr_lookahead *ahead, const fr_batch *batch,
                           const fr_batch_archetype *matched, uint32_t position, bool alike) {
    const fr_batch_match *match = &batch->matches.items[matched->first_match];
    for (const fr_batch_match *last = match + matched->match_count; match < last; match++) {
        const fr_pass *pass = batch->passes[match->pass].pass;
        fr_lookahead_step(ahead);
        if (alike) {
            fr_runner_take_alike_pass(runner, pass);
        } else {
            fr_runner_take_pass(runner, pass);
        }
        runner->view.private_[FR_VIEW_MATCH] = (uintptr_t)match->match;
        if (alike || FR_LIKELY(fr_runner_is_plain(runner, pass))) {
            fr_runner_call(runner, pass, (size_t)match->offset + position);
        } else if (fr_pass_may_take(pass, matched->id)) {
            call_selected(runner, pass, matched, match->offset);
        }
    }
}

static void run_rows(const fr_batch *batch, size_t begin, size_t end, uint32_t thread) {
    fr_env *env = batch->passes[0].query->env;
    const fr_batch_archetype *first = archetype_of(batch, begin);
    coming_slice next = {first, rows_at(first, position_of(first, begin))};
    fr_runner runner;
    fr_runner_start(&runner, env, thread);
    fr_runner_take_pass(&runner, batch->passes[0].pass);
    const bool alike = batch->alike && !runner.traced;
    fr_lookahead ahead;
    fr_lookahead_forget(&ahead);
    for (size_t slice = begin; slice < end; slice++) {
        const fr_batch_archetype *matched = next.matched;
        if (FR_UNLIKELY(matched->only_filters)) {
            matched = skip_unchanged(batch, matched, end);
            if (matched == NULL) {
                break;
            }
            if (matched != next.matched) {
                slice = matched->first_slice;
                next = first_slice_of(matched);
                fr_lookahead_forget(&ahead);
            }
        }
        const fr_span span = next.rows.count > 0 ? next.rows : rows_at(matched, 0);
        const bool shared = env->thread_count > 1 && span.count < matched->count;
        runner.view.private_[FR_VIEW_ARCHETYPE] = (uintptr_t)matched->archetype;
        runner.view.private_[FR_VIEW_POSITION] = shared ? FR_VIEW_FLAGS : FR_VIEW_IS_ASYNC;
        runner.view.private_[FR_VIEW_SLICE] = slice;
        fr_view_aim(&runner.view, span);
        const size_t called =
            FR_UNLIKELY(matched->match_count == 1 && matched->count > MOST_STEPPED_ROWS)
                ? try_call_alone(&runner, batch, matched, end)
                : 0;
        if (called > 0) {
            slice += called - 1;
            next = first_slice_of(matched + 1);
            fr_lookahead_forget(&ahead);
            continue;
        }
        next = slice_after(matched, span);
        fr_lookahead_plan(&ahead, batch, slice + 1 < end ? next.matched : NULL, next.rows,
                          matched->match_count);
        if (FR_LIKELY(alike)) {
            call_passes(&runner, &ahead, batch, matched, span.position, true);
        } else {
            call_passes(&runner, &ahead, batch, matched, span.position, false);
        }
    }
    fr_runner_end(&runner);
}

static void run_bare(const fr_batch *batch, uint32_t thread) {
    fr_runner runner;
    fr_runner_start(&runner, batch->passes[0].query->env, thread);
    for (uint32_t i = 0; i < batch->pass_count; i++) {
        const fr_batch_pass *member = &batch->passes[i];
        fr_runner_take_pass(&runner, member->pass);
        fr_runner_call_bare(&runner, member->pass, member->rows, batch->slices);
    }
    fr_runner_end(&runner);
}

static void run_fused(fr_job *job, size_t begin, size_t end, uint32_t thread) {
    const fr_batch *batch = (const fr_batch *)job;
    if (begin < batch->slices) {
        run_rows(batch, begin, fr_min(end, batch->slices), thread);
    }
    if (end > batch->slices) {
        run_bare(batch, thread);
    }
}

static void run_serial(fr_job *job, size_t begin, size_t end, uint32_t thread) {
    (void)begin;
    (void)end;
    fr_batch_pass *only = ((fr_batch *)job)->passes;
    fr_runner runner;
    fr_runner_start(&runner, only->query->env, thread);
    only->rows = fr_runner_run_whole(&runner, only->pass);
    fr_runner_end(&runner);
}

static void run_listed(fr_job *job, size_t begin, size_t end, uint32_t thread) {
    const fr_batch_pass *only = ((fr_batch *)job)->passes;
    fr_runner runner;
    fr_runner_start(&runner, only->query->env, thread);
    if (only->query->env->thread_count > 1) {
        runner.view.private_[FR_VIEW_POSITION] = FR_VIEW_FLAGS;
    }
    fr_runner_run_listed(&runner, only->pass, begin, end);
    fr_runner_end(&runner);
}

void fr_batch_make_job(fr_batch *batch) {
    uint64_t expected = 0;
    for (uint32_t i = 0; i < batch->pass_count; i++) {
        expected += fr_batch_load(&batch->passes[i]) > 0 ? batch->passes[i].pass->cost : 0;
    }
    fr_job_init(&batch->job, run_fused, batch->slices + batch->has_bare_slice, expected,
                batch->passes[0].pass->float_mode);
}

void fr_batch_make_lone_job(fr_batch *batch, const fr_pass *pass) {
    batch->passes[0] = (fr_batch_pass){.pass = pass, .query = pass->query};
    batch->pass_count = 1;
    batch->laid_out = false;
    if (pass->list != NULL && !fr_pass_is_serial(pass)) {
        const size_t places = fr_listed_slice(pass->query, pass->list_count);
        batch->passes[0].rows = pass->list_count;
        fr_job_init(&batch->job, run_listed, fr_divide_up(pass->list_count, places), pass->cost,
                    pass->float_mode);
        return;
    }
    fr_job_init(&batch->job, run_serial, 1, pass->cost, pass->float_mode);
}
