/* The calls that give work to the thread pool. */
#include "registry/call.h"
#include "registry/query_calls.h"
#include "runtime/pass/reduce.h"
#include "stores/hierarchy/propagate.h"

static FR_NOINLINE fr_result queue_with_care(fr_query *query, fr_view_fn fn, fr_context context) {
    fr_call call;
    if (!fr_call_begin_query(&call, query, FR_QUEUING_CALL, "fr_query_each_async")) {
        return fr_last_error();
    }
    fr_registry *registry = call.registry;
    fr_result result = fn != NULL ? fr_check_context(context) : fr_null_argument("fn");
    if (result == FR_OK) {
        result = fr_passes_queue(&registry->passes, call.scope, query, fn, context,
                                 &registry->world.failure);
    }
    if (fr_call_is_checked(&call) && result == FR_OK) {
        fr_run_checked_pass(&call, query, context);
    }
    return fr_call_end(&call, result);
}

fr_result fr_query_each_async(fr_query *query, fr_view_fn fn, fr_context context) {
    if (FR_UNLIKELY(query == NULL || fn == NULL || context.copy_size > 0)) {
        return queue_with_care(query, fn, context);
    }
    fr_registry *registry = query->env->registry;
    const fr_scope *scope = fr_call_scope(registry, FR_QUEUING_CALL);
    return FR_LIKELY(scope != NULL &&
                     fr_passes_try_queue(&registry->passes, scope, query, fn, context.data))
               ? FR_OK
               : queue_with_care(query, fn, FR_BORROW(context.data));
}

static fr_result check_reduce(const fr_reduce_desc *desc) {
    if (desc == NULL || desc->fold == NULL || desc->combine == NULL || desc->size == 0) {
        return fr_raise(FR_ERROR_ARGUMENT, "a reduce needs a descriptor with a size, `fold` and "
                                           "`combine`; set them all");
    }
    return desc->size > FR_MAX_TYPE_SIZE
               ? fr_raise(FR_ERROR_LIMIT, "a partial result has %zu bytes; the most is %zu",
                          desc->size, FR_MAX_TYPE_SIZE)
               : FR_OK;
}

fr_result fr_query_reduce(fr_query *query, const fr_reduce_desc *desc, void *total) {
    fr_call call;
    if (!fr_call_begin_query(&call, query, FR_QUEUING_CALL, __func__)) {
        return fr_last_error();
    }
    fr_result result = check_reduce(desc);
    if (result == FR_OK) {
        fr_call_require(&call, FR_RUNS_TASKS);
        if (fr_call_is_checked(&call)) {
            fr_checker_use_query(call.registry->checker, call.scope, query);
        }
        result = fr_reduce(&call.registry->ranges, call.scope, query, desc, total);
    }
    return fr_call_end(&call, result);
}

fr_result fr_parallel_for(fr_registry *registry, size_t count, size_t batch_size, fr_range_fn fn,
                          void *context) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL, __func__)) {
        return fr_last_error();
    }
    if (fn == NULL) {
        return fr_call_end(&call, fr_null_argument("fn"));
    }
    fr_call_require(&call, FR_RUNS_TASKS);
    const fr_range range = {__func__, count, batch_size, fn, context, .cost_key = (uintptr_t)fn};
    fr_ranges_run(&registry->ranges, call.scope, &range);
    return fr_call_end(&call, FR_OK);
}

static fr_result check_propagation(const fr_propagate_desc *desc) {
    if (desc == NULL || desc->fn == NULL) {
        return fr_null_argument(desc == NULL ? "desc" : "desc->fn");
    }
    const fr_type_entry *local = fr_type_entry_of(desc->local);
    const fr_type_entry *world = fr_type_entry_of(desc->world);
    if (local == NULL || world == NULL) {
        return fr_type_unknown(local == NULL ? desc->local : desc->world);
    }
    if (local == world || local->size == 0 || world->size == 0) {
        return fr_raise(FR_ERROR_ARGUMENT,
                        "cannot compute %s from %s; give two different types that are not tags",
                        world->name, local->name);
    }
    return fr_check_not_parent(local->is_parent ? desc->local : desc->world, "propagated");
}

static fr_result propagate(fr_registry *registry, const fr_scope *scope,
                           const fr_propagate_desc *desc) {
    const uint64_t reader = fr_simulating_system(&registry->systems, scope->caller.reader) != NULL
                                ? FR_SIMULATION_READER
                                : 0;
    fr_journal *const journals[] = {&registry->recorder.changes, &registry->recorder.destroys,
                                    &registry->events.posts};
    return fr_propagate(&registry->hierarchy, &registry->ranges, scope, reader, desc, journals,
                        sizeof journals / sizeof *journals);
}

fr_result fr_hierarchy_propagate(fr_registry *registry, const fr_propagate_desc *desc) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_QUEUING_CALL, __func__)) {
        return fr_last_error();
    }
    fr_result result = check_propagation(desc);
    if (result == FR_OK) {
        fr_call_require(&call, FR_RUNS_TASKS);
        result = propagate(registry, call.scope, desc);
        fr_call_use_type(&call, desc->local, false);
        fr_call_use_type(&call, desc->world, true);
        fr_call_note_user(&call, fr_component_of(&registry->components, desc->local),
                          FR_USER_PROPAGATES_FROM);
        fr_call_note_user(&call, fr_component_of(&registry->components, desc->world),
                          FR_USER_PROPAGATES_TO);
    }
    return fr_call_end(&call, result);
}
