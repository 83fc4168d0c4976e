/* Pipelines. Unregistering or moving an absent one is raised, but not reported. */
#include "registry/call.h"
#include "runtime/system/pipeline.h"

fr_result fr_pipeline_register(fr_registry *registry, const fr_pipeline_desc *desc, size_t index,
                               fr_pipeline_id *id) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL | FR_DESTROY_RETIRED, __func__)) {
        return fr_last_error();
    }
    if (desc == NULL) {
        return fr_call_end(&call, fr_null_argument("desc"));
    }
    const fr_result result = fr_pipelines_add(&registry->systems, desc, index, id);
    if (fr_call_is_checked(&call) && result == FR_OK) {
        fr_checker_after_pipeline(registry->checker, desc);
    }
    return fr_call_end(&call, result);
}

/* Begins a call that edits a pipeline, and gives that. NULL if the call is over. */
static fr_pipeline *begin_edit(fr_call *call, fr_registry *registry, uint32_t rules,
                               fr_pipeline_id id, size_t *index, const char *name) {
    if (!fr_call_begin(call, registry, FR_EDITING_CALL | rules, name)) {
        return NULL;
    }
    fr_pipeline *pipeline = fr_pipelines_find(&registry->systems, id, index);
    if (pipeline == NULL) {
        fr_call_end(call, fr_pipeline_absent(id));
    }
    return pipeline;
}

fr_result fr_pipeline_unregister(fr_registry *registry, fr_pipeline_id id) {
    fr_call call;
    size_t index = 0;
    return begin_edit(&call, registry, FR_QUIET_IF_ABSENT | FR_DESTROY_RETIRED, id, &index,
                      __func__) != NULL
               ? fr_call_end(&call, fr_pipelines_remove(&registry->systems, index))
               : fr_last_error();
}

fr_result fr_pipeline_move(fr_registry *registry, fr_pipeline_id id, size_t index) {
    fr_call call;
    size_t from = 0;
    if (begin_edit(&call, registry, FR_QUIET_IF_ABSENT, id, &from, __func__) == NULL) {
        return fr_last_error();
    }
    fr_pipelines_move(&registry->systems, from, index);
    return fr_call_end(&call, FR_OK);
}

fr_result fr_pipeline_set_name(fr_registry *registry, fr_pipeline_id id, const char *name) {
    fr_call call;
    fr_pipeline *pipeline = begin_edit(&call, registry, 0, id, NULL, __func__);
    return pipeline != NULL
               ? fr_call_end(&call, fr_pipelines_rename(&registry->systems, pipeline, name))
               : fr_last_error();
}

fr_result fr_pipeline_set_rate(fr_registry *registry, fr_pipeline_id id, float rate) {
    fr_call call;
    fr_pipeline *pipeline = begin_edit(&call, registry, 0, id, NULL, __func__);
    if (pipeline == NULL) {
        return fr_last_error();
    }
    const fr_result result = fr_pipelines_check_rate(rate, pipeline->catch_up);
    if (result == FR_OK) {
        fr_pipelines_set_rate(&registry->systems, pipeline, rate);
    }
    return fr_call_end(&call, result);
}

fr_result fr_pipeline_set_enabled(fr_registry *registry, fr_pipeline_id id, bool enabled) {
    fr_call call;
    fr_pipeline *pipeline = begin_edit(&call, registry, 0, id, NULL, __func__);
    if (pipeline == NULL) {
        return fr_last_error();
    }
    fr_pipelines_set_enabled(&registry->systems, pipeline, enabled);
    return fr_call_end(&call, FR_OK);
}

/* 0 if the call is refused. */
static size_t count_for(const fr_registry *registry, const char *call) {
    return fr_may_ask(registry, FR_DRIVER_CALL, call) ? registry->systems.pipelines.count : 0;
}

static bool give_id(const fr_registry *registry, size_t index, size_t count, fr_pipeline_id *id) {
    if (index < count && id != NULL) {
        *id = registry->systems.pipelines.items[index]->id;
    }
    return index < count;
}

size_t fr_pipeline_count(const fr_registry *registry) {
    return count_for(registry, __func__);
}

bool fr_pipeline_at(const fr_registry *registry, size_t index, fr_pipeline_id *id) {
    return give_id(registry, index, count_for(registry, __func__), id);
}

bool fr_pipeline_find(const fr_registry *registry, const char *name, fr_pipeline_id *id) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_DRIVER_CALL, __func__)) {
        return false;
    }
    if (name == NULL) {
        fr_call_end(&call, fr_null_argument("name"));
        return false;
    }
    const size_t count = registry->systems.pipelines.count;
    size_t index = 0;
    while (index < count && strcmp(registry->systems.pipelines.items[index]->name, name) != 0) {
        index++;
    }
    return give_id(registry, index, count, id);
}

bool fr_pipeline_containing(const fr_registry *registry, fr_system_id system, fr_pipeline_id *id) {
    const size_t count = count_for(registry, __func__);
    size_t index = 0;
    while (index < count &&
           !fr_pipeline_lists(registry->systems.pipelines.items[index], system, NULL)) {
        index++;
    }
    return give_id(registry, index, count, id);
}

bool fr_pipeline_get(const fr_registry *registry, fr_pipeline_id id, fr_pipeline_info *info) {
    const fr_pipeline *pipeline = fr_may_ask(registry, FR_DRIVER_CALL, __func__)
                                      ? fr_pipelines_find(&registry->systems, id, NULL)
                                      : NULL;
    if (pipeline != NULL && info != NULL) {
        const double interval = fr_pipeline_interval(pipeline);
        const double alpha = interval > 0 ? pipeline->accumulator / interval : 0;
        *info = (fr_pipeline_info){.name = pipeline->name,
                                   .rate = pipeline->rate,
                                   .interval = (float)interval,
                                   .alpha = (float)(alpha < 1 ? alpha : 1),
                                   .catch_up = pipeline->catch_up,
                                   .enabled = pipeline->enabled,
                                   .systems = pipeline->systems.items,
                                   .system_count = pipeline->systems.count,
                                   .simulation = pipeline->simulation};
    }
    return pipeline != NULL;
}
