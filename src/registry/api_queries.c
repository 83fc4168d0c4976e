/* Getting queries, and going through them on the calling thread. */
#include "registry/query_calls.h"
#include "world/change/command_types.h"
#include "world/query/iteration.h"
#include "world/query/listed.h"
#include "world/query/looks.h"

fr_query *fr_query_get(fr_registry *registry, const fr_query_desc *desc) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_DRIVER_CALL, __func__)) {
        return NULL;
    }
    fr_query *query = desc != NULL ? fr_queries_find(&registry->world.queries, desc) : NULL;
    if (query != NULL) {
        query->holds++;
        fr_query_note_user(query, call.scope, FR_USER_ASKS);
        return query;
    }
    fr_result result = desc != NULL ? fr_query_check(desc) : fr_null_argument("desc");
    if (result == FR_OK) {
        /* Tracking starts now, so what was queued before must have written before. */
        if (fr_query_desc_filters(desc)) {
            fr_call_require(&call, FR_FINISH_PASSES);
        }
        result = fr_queries_add(&registry->world.queries, desc, &query);
    }
    if (fr_call_end(&call, result) == FR_OK) {
        query->holds++;
        fr_query_note_user(query, call.scope, FR_USER_ASKS);
    }
    return query;
}

fr_result fr_query_release(fr_query *query) {
    fr_call call;
    if (query == NULL) {
        return FR_OK;
    }
    if (!fr_call_begin_query(&call, query, FR_DRIVER_CALL, __func__)) {
        return fr_last_error();
    }
    if (query->holds == 0) {
        return fr_call_end(&call, fr_raise(FR_ERROR_STATE,
                                           "query \"%s\" was released more often than it was got; "
                                           "release it once for each fr_query_get",
                                           query->name));
    }
    fr_query_let_go(query, &query->holds);
    fr_delete_released_queries(&call);
    return FR_OK;
}

static bool filters(const fr_query *query) {
    return (query->uses & FR_USE_FILTER) != 0;
}

FR_INLINE void start_view(const fr_call *call, fr_view *view, const fr_query *query, fr_look look) {
    fr_queries_refresh(&call->registry->world.queries);
    fr_view_start(view, query, look);
    view->thread = call->scope->thread;
    view->dt = call->scope->caller.dt;
}

/* Everything before the first view of an iteration. */
FR_INLINE fr_result start_iteration(const fr_call *call, fr_query *query, fr_view *view) {
    fr_look look = {0};
    fr_result result = fr_admit_iteration(call, query);
    if (result == FR_OK && filters(query)) {
        fr_passes_before_look(&call->registry->passes, query, call->scope->caller.reader);
        result = fr_query_read_changes(query, &call->scope->caller, &look);
    }
    if (result == FR_OK) {
        start_view(call, view, query, look);
    }
    return result;
}

static FR_NOINLINE void call_selected(fr_call *call, fr_view *view, fr_view_fn fn, void *context) {
    fr_selection selection;
    fr_selection_start(&selection, view);
    while (fr_view_advance_selected(view, &selection)) {
        fn(view, context);
        fr_call_after_callback(call);
    }
}

fr_result fr_query_each(fr_query *query, fr_view_fn fn, void *context) {
    if (query != NULL && fn == NULL) {
        return fr_report(query->env, __func__, fr_null_argument("fn"));
    }
    fr_call call;
    if (!fr_call_begin_query(&call, query, FR_ASYNC_CALL, __func__)) {
        return fr_last_error();
    }
    fr_view view;
    const fr_result result = start_iteration(&call, query, &view);
    if (result != FR_OK) {
        return fr_call_end(&call, result);
    }
    fr_matches_fetch_first(query);
    fr_call_require(&call, FR_ITERATES);
    if (fr_view_selects(&view)) {
        call_selected(&call, &view, fn, context);
    } else {
        while (fr_view_advance(&view)) {
            fn(&view, context);
            fr_call_after_callback(&call);
        }
    }
    return fr_call_end(&call, FR_OK);
}

fr_view fr_query_begin(fr_query *query) {
    fr_view view = {0};
    fr_call call;
    if (fr_call_begin_query(&call, query, FR_ASYNC_CALL, __func__)) {
        const fr_result result =
            fr_loop_reserve(call.scope) ? start_iteration(&call, query, &view) : fr_no_memory();
        if (fr_call_end(&call, result) == FR_OK) {
            view.private_[FR_VIEW_LOOP] = fr_loop_open(call.scope, query->name, NULL, 0);
        }
    }
    return view;
}

/* Gives the view's loop. NULL if it has been closed, or on a failure. */
FR_INLINE fr_loop *begin_step(fr_call *call, fr_view *view, const char *name) {
    if (view == NULL) {
        fr_report(NULL, name, fr_null_argument("view"));
        return NULL;
    }
    const uint64_t id = fr_view_is_async(view) ? 0 : view->private_[FR_VIEW_LOOP];
    if (id == 0 || !fr_call_begin(call, view->registry, FR_ASYNC_CALL, name)) {
        return NULL;
    }
    fr_loop *loop = fr_loop_find(call->scope, id);
    if (loop == NULL) {
        *view = (fr_view){.registry = view->registry};
    }
    return loop;
}

/* A failure of the sync point has no result to go in, so it stays for a later call to return. */
static void close_loop(fr_call *call, fr_view *view, const fr_loop *loop) {
    fr_loop_close(call->scope, loop);
    *view = (fr_view){.registry = call->registry};
    fr_call_require(call, FR_APPLY_RECORDED | FR_DESTROY_RETIRED);
    fr_call_end(call, FR_OK);
}

static FR_NOINLINE bool advance_listed(fr_view *view, const fr_loop *loop) {
    return fr_view_advance_listed(view, loop->list, loop->list_count);
}

bool fr_query_next(fr_view *view) {
    fr_call call;
    fr_loop *loop = begin_step(&call, view, __func__);
    if (loop == NULL) {
        return false;
    }
    if (loop->list != NULL                   ? advance_listed(view, loop)
        : FR_UNLIKELY(fr_view_selects(view)) ? fr_view_resume(view, &loop->scan)
                                             : fr_view_advance(view)) {
        return true;
    }
    close_loop(&call, view, loop);
    return false;
}

void fr_query_end(fr_view *view) {
    fr_call call;
    const fr_loop *loop = begin_step(&call, view, __func__);
    if (loop != NULL) {
        close_loop(&call, view, loop);
    }
}

/* For a call that only wants handles, and so uses up no changes. */
static fr_result peek(fr_call *call, const fr_query *query, fr_look *look) {
    if (fr_call_is_checked(call)) {
        fr_checker_use_query(call->registry->checker, call->scope, query);
    }
    if (filters(query)) {
        if (fr_scope_is_async(call->scope)) {
            return fr_check_nested_query(call->scope, query, FR_USE_FILTER);
        }
        fr_call_require(call, FR_FINISH_PASSES);
        *look = fr_query_peek(query, call->scope->caller.reader);
    }
    return FR_OK;
}

/* Copies up to `capacity` handles, and stops counting at `enough` or a little more. */
static size_t collect(const fr_call *call, const fr_query *query, fr_look look, fr_entity *entities,
                      size_t capacity, size_t enough) {
    fr_view view;
    start_view(call, &view, query, look);
    size_t count = 0;
    const bool selects = fr_view_selects(&view);
    if (!selects && capacity == 0) {
        return fr_matches_rows(query);
    }
    fr_selection selection;
    if (selects) {
        fr_selection_start(&selection, &view);
    }
    for (; count < enough &&
           (selects ? fr_view_advance_selected(&view, &selection) : fr_view_advance(&view));
         count += view.count) {
        if (entities != NULL && count < capacity) {
            memcpy(entities + count, view.entities,
                   fr_min(view.count, capacity - count) * sizeof(fr_entity));
        }
    }
    return count;
}

/* Unless `enough` is SIZE_MAX, the capacity is 1. */
static size_t list(const fr_query *query, fr_entity *entities, size_t capacity, size_t enough,
                   const char *name) {
    fr_call call;
    fr_look look = {0};
    if (!fr_call_begin_query(&call, query, FR_ASYNC_CALL, name) ||
        fr_call_end(&call, peek(&call, query, &look)) != FR_OK) {
        return 0;
    }
    if (enough != SIZE_MAX &&
        (query->uses & (FR_USE_PRESENCE | FR_USE_FILTER)) == FR_USE_PRESENCE) {
        fr_queries_refresh(query->cache);
        fr_query_refresh(query);
        if (fr_holders_probe(query, enough, entities)) {
            return enough;
        }
    }
    return collect(&call, query, look, entities, capacity, enough);
}

size_t fr_query_count(const fr_query *query) {
    return list(query, NULL, 0, SIZE_MAX, __func__);
}

fr_entity fr_query_first(const fr_query *query) {
    fr_entity first = FR_NO_ENTITY;
    list(query, &first, 1, 1, __func__);
    return first;
}

fr_entity fr_query_unique(const fr_query *query) {
    fr_entity first = FR_NO_ENTITY;
    return list(query, &first, 1, 2, __func__) == 1 ? first : FR_NO_ENTITY;
}

size_t fr_query_entities(const fr_query *query, fr_entity *entities, size_t capacity) {
    return list(query, entities, capacity, SIZE_MAX, __func__);
}

static fr_result record_destroys(const fr_call *call, const fr_query *query, fr_look look) {
    fr_recorder *recorder = &call->registry->recorder;
    const size_t count = collect(call, query, look, NULL, 0, SIZE_MAX);
    fr_entity *listed = count > 0 ? fr_record_destroys(recorder, call->scope, count) : NULL;
    if (listed != NULL) {
        collect(call, query, look, listed, count, count);
        fr_record_dying(recorder, call->scope, listed, count);
    }
    return listed != NULL || count == 0 ? FR_OK : fr_no_memory();
}

/* Made now, it is recorded and applied straight away, so that it too is all or nothing. */
fr_result fr_query_destroy_all(fr_query *query) {
    fr_call call;
    if (!fr_call_begin_query(&call, query, FR_ASYNC_CALL | FR_IN_MONITOR, __func__)) {
        return fr_last_error();
    }
    const bool immediate = !fr_scope_records(call.scope);
    fr_call_require(&call, immediate ? FR_SYNC_IF_DUE : 0);
    fr_look look = {0};
    fr_result result = peek(&call, query, &look);
    result = result != FR_OK ? result : record_destroys(&call, query, look);
    if (fr_call_is_checked(&call) && result == FR_OK) {
        fr_checker_request(call.registry->checker, call.scope,
                           &(fr_request){.type = &fr_destroy_command}, true);
    }
    if (result == FR_OK && immediate) {
        fr_call_require(&call, FR_RUNS_CALLBACKS);
        fr_call_before_changes(&call, (fr_arguments){0});
        fr_recorder_apply_destroys(&call.registry->recorder);
        fr_recorder_update_backlog(&call.registry->recorder);
    }
    return fr_call_end(&call, result);
}
