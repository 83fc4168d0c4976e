/* Calling passes on one thread: the scope and the view that their callbacks get. */
#ifndef FR_RUNTIME_PASS_RUNNER_H
#define FR_RUNTIME_PASS_RUNNER_H

#include <math.h>

#include "base/compiler.h"
#include "base/scope/report.h"
#include "world/query/view.h"

typedef struct fr_pass {
    struct fr_pass *next;
    fr_query *query;
    fr_view_fn fn;
    void *context;
    fr_timing *timing;
    uint64_t author;
    fr_failure *failure;
    uint64_t cost; /* nanoseconds that it is expected to take */
    uint64_t step;
    fr_look look; /* its `tick` is that of its writes */
    float dt;
    fr_float_mode float_mode;
    const fr_entity *list; /* NULL unless it visits only these */
    size_t list_count;
    bool awaits_writes; /* set if it has change filters: whether an earlier pass may add changes */
} fr_pass;

/* fr_query_prepare, for when earlier passes may not have run. */
static inline void fr_pass_prepare_early(const fr_pass *pass) {
    fr_query_prepare(pass->query,
                     pass->look.since != 0 && !pass->awaits_writes ? pass->look.since : 0);
}

static inline bool fr_pass_is_serial(const fr_pass *pass) {
    return (pass->query->uses & FR_USE_WRITE_RESOURCE) != 0;
}

/* Whether a runner can go from one to the other in fewer steps, as with most passes of a frame.
 * Neither then selects rows, or is given a permit. */
static inline bool fr_passes_are_alike(const fr_pass *a, const fr_pass *b) {
    return ((a->query->uses | b->query->uses) &
            (FR_USE_FILTER | FR_USE_PRESENCE | FR_USE_LOOKUP)) == 0 &&
           a->dt == b->dt && !signbit(a->dt) == !signbit(b->dt) && a->failure == b->failure;
}

/* How many entities it has to look at, if it met `rows`. */
static inline size_t fr_pass_load(const fr_pass *pass, size_t rows) {
    return pass->list != NULL ? rows : fr_query_load(pass->query, rows);
}

/* False if it has change filters, and nothing was written in the archetype with that id. */
static inline bool fr_pass_may_take(const fr_pass *pass, uint32_t id) {
    return pass->look.since == 0 ||
           fr_archetype_changed(pass->query->components, id, pass->look.since);
}

typedef struct fr_runner {
    fr_view view;
    fr_scope *scope;
    fr_permit *permit;
    bool traced;
    bool in_zone;
    uint64_t zone_began;
    fr_scope outer;
} fr_runner;

/* Some slices of one archetype: rows from `position` up to `end`, cut every `view_rows`. */
typedef struct fr_slices {
    size_t offset; /* rows that the pass meets before the archetype */
    size_t first;  /* the number of the archetype's first slice */
    uint32_t position;
    uint32_t end;
    uint32_t view_rows;
} fr_slices;

void fr_runner_start(fr_runner *runner, fr_env *env, uint32_t thread);

static inline void fr_runner_end(fr_runner *runner) {
    fr_scope_leave(runner->scope, &runner->outer);
}

/* Sets what differs even between passes that are alike. */
FR_INLINE void fr_runner_take_alike_pass(fr_runner *runner, const fr_pass *pass) {
    fr_scope *scope = runner->scope;
    runner->view.private_[FR_VIEW_QUERY] = (uintptr_t)pass->query;
    runner->view.private_[FR_VIEW_TICK] = pass->look.tick;
    scope->caller.timing = pass->timing;
    scope->caller.author = pass->author;
    scope->access = pass->query;
    scope->order.step = pass->step;
}

FR_INLINE void fr_runner_take_pass(fr_runner *runner, const fr_pass *pass) {
    fr_scope *scope = runner->scope;
    runner->view.dt = pass->dt;
    fr_view_set_look(&runner->view, pass->look);
    scope->caller.dt = pass->dt;
    scope->failure = pass->failure;
    fr_permit_end(runner->permit);
    fr_runner_take_alike_pass(runner, pass);
}

/* Whether the pass gets each slice as one view, with nothing around the call. */
FR_INLINE bool fr_runner_is_plain(const fr_runner *runner, const fr_pass *pass) {
    return !fr_query_selects(pass->query, pass->look.since) && !runner->traced;
}

/* For a plain pass, with the view on a slice. */
FR_INLINE void fr_runner_call(fr_runner *runner, const fr_pass *pass, size_t offset) {
    runner->view.offset = offset;
    runner->scope->order.row = offset;
    pass->fn(&runner->view, pass->context);
    fr_after_callback(runner->scope);
}

/* For a plain pass that it has taken, with the view in the slices' archetype. Calls it on each,
 * and numbers them from the view's own number on, so `first` is not needed. */
void fr_runner_call_slices(fr_runner *runner, const fr_pass *pass, fr_slices slices);

/* Both are for any pass that it has taken, and move the view. The first is for the view's match;
 * the second for the entities that have no row, which together are one slice. */
void fr_runner_call_selected(fr_runner *runner, const fr_pass *pass, fr_slices slices);
void fr_runner_call_bare(fr_runner *runner, const fr_pass *pass, size_t offset, size_t slice);
/* Takes a pass that has a list, and runs those slices of it, as far as it has them. */
void fr_runner_run_listed(fr_runner *runner, const fr_pass *pass, size_t begin, size_t end);
/* Takes the pass and runs all its views in order. Gives the rows of its archetypes, or list. */
size_t fr_runner_run_whole(fr_runner *runner, const fr_pass *pass);

#endif
