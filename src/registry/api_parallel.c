/* The calls that give work to the thread pool. */
#include "registry/registry.h"

fr_result fr_query_each_async(fr_query *query, fr_view_fn fn, fr_context context) {
    const fr_scope *scope = fr_enter_query(query, FR_QUEUING_CALL, __func__);
    if (scope == NULL) {
        return fr_last_error();
    }
    fr_registry *registry = query->env->registry;
    fr_result result = fn != NULL ? fr_check_context(context) : fr_null_argument("fn");
    if (result == FR_OK) {
        result = fr_passes_queue(&registry->passes, scope, query, fn, context, &registry->failure);
    }
    registry->backlog |= result == FR_OK ? FR_BACKLOG_QUEUED : 0;
    return fr_leave(registry, __func__, result);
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
    const fr_scope *scope = fr_enter_query(query, FR_QUEUING_CALL, __func__);
    if (scope == NULL) {
        return fr_last_error();
    }
    fr_registry *registry = query->env->registry;
    fr_failure failure;
    failure.result = FR_OK;
    fr_result result = check_reduce(desc);
    if (result == FR_OK) {
        result = fr_passes_reduce(&registry->passes, scope, query, desc, total, &failure);
    }
    return result != FR_OK ? fr_leave(registry, __func__, result)
                           : fr_end_parallel(registry, scope, &failure);
}

fr_result fr_parallel_for(fr_registry *registry, size_t count, size_t batch_size, fr_range_fn fn,
                          void *context) {
    const fr_scope *scope = fr_enter(registry, FR_DRIVER_CALL, __func__);
    if (scope == NULL) {
        return fr_last_error();
    }
    if (fn == NULL) {
        return fr_leave(registry, __func__, fr_null_argument("fn"));
    }
    fr_failure failure;
    failure.result = FR_OK;
    const fr_range range = {__func__, count, batch_size, fn, context, (uintptr_t)fn};
    fr_passes_run_range(&registry->passes, scope, &range, &failure);
    return fr_end_parallel(registry, scope, &failure);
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
    return FR_OK;
}

fr_result fr_hierarchy_propagate(fr_registry *registry, const fr_propagate_desc *desc) {
    const fr_scope *scope = fr_enter(registry, FR_QUEUING_CALL, __func__);
    if (scope == NULL) {
        return fr_last_error();
    }
    fr_failure failure;
    failure.result = FR_OK;
    fr_result result = check_propagation(desc);
    if (result == FR_OK) {
        result = fr_propagate(&registry->propagator, &registry->world, &registry->passes, scope,
                              desc, &failure);
    }
    return result != FR_OK ? fr_leave(registry, __func__, result)
                           : fr_end_parallel(registry, scope, &failure);
}
