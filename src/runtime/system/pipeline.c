#include "runtime/system/pipeline.h"

#include <float.h>

#include "base/text.h"
#include "runtime/system/services.h"

fr_result fr_pipelines_check_rate(float rate, bool catch_up) {
    const bool finite = rate >= -FLT_MAX && rate <= FLT_MAX;
    if (!finite || (rate > 0 && rate < FLT_MIN)) {
        return fr_raise(FR_ERROR_ARGUMENT, "%s is no rate; give it in Hz, or 0 for every frame",
                        fr_text_of_real(rate, true).chars);
    }
    if (catch_up && rate > FR_FASTEST_CATCH_UP) {
        return fr_raise(FR_ERROR_LIMIT, "a catch_up pipeline cannot run at %s Hz; the most is %s",
                        fr_text_of_real(rate, true).chars,
                        fr_text_of_real(FR_FASTEST_CATCH_UP, true).chars);
    }
    return FR_OK;
}

fr_result fr_pipelines_rename(fr_system_manager *systems, fr_pipeline *pipeline, const char *name) {
    const fr_result named = fr_check_name(name, "a pipeline");
    if (named != FR_OK) {
        return named;
    }
    char *copy = fr_text_copy(&systems->env->memory, name);
    if (copy == NULL) {
        return fr_no_memory();
    }
    fr_text_release(&systems->env->memory, pipeline->name);
    pipeline->name = copy;
    pipeline->named = true;
    return FR_OK;
}

static fr_service *going_service(const fr_link *link) {
    return (fr_service *)(void *)((char *)link - offsetof(fr_service, going));
}

/* Dependants first, so that their `destroy` runs before that of what they were given. */
static bool goes_before(const fr_link *a, const fr_link *b) {
    return going_service(a)->built_at > going_service(b)->built_at;
}

/* For a pipeline that is not among the registry's. */
static void discard_pipeline(fr_system_manager *systems, fr_pipeline *pipeline) {
    fr_link *going = NULL;
    for (size_t i = 0; i < pipeline->systems.count; i++) {
        fr_service *service = fr_systems_find_system(systems, pipeline->systems.items[i]);
        FR_ERASE(&service->listings, fr_service_listing(service, pipeline));
        if (service->listings.count == 0) {
            service->going.next = going;
            going = &service->going;
        }
    }
    for (going = fr_list_sort(going, goes_before); going != NULL; going = going->next) {
        fr_systems_retire(systems, going_service(going));
    }
    fr_pipeline_delete(systems, pipeline);
    systems->edits++;
}

static fr_result list_vtable(fr_system_manager *systems, fr_pipeline *pipeline,
                             const fr_system_vtable *vtable) {
    fr_result result = fr_pipelines_reserve(systems, pipeline);
    fr_service *service = vtable->name != NULL ? fr_systems_find(systems, vtable->name) : NULL;
    if (result == FR_OK && (service == NULL || !fr_service_is_system(service))) {
        result = fr_systems_add_system(systems, vtable, &service);
    }
    if (result == FR_OK && fr_pipeline_lists(pipeline, service->id, NULL)) {
        return fr_raise(FR_ERROR_ARGUMENT, "pipeline \"%s\" lists \"%s\" twice; drop one",
                        pipeline->name, service->name);
    }
    if (result != FR_OK) {
        return result;
    }
    if (service->listings.count > 0 && service->simulates != pipeline->simulation) {
        return fr_raise(FR_ERROR_ARGUMENT,
                        "\"%s\" is in a pipeline that is %s simulation, so \"%s\" cannot list it; "
                        "register it under two names",
                        service->name, service->simulates ? "a" : "no", pipeline->name);
    }
    if (!FR_RESERVE(&systems->env->memory, &service->listings, service->listings.count + 1)) {
        return fr_no_memory();
    }
    fr_pipelines_list(systems, pipeline, service, FR_APPEND);
    return FR_OK;
}

static fr_result fill_in(fr_system_manager *systems, fr_pipeline *pipeline,
                         const fr_pipeline_desc *desc) {
    *pipeline = (fr_pipeline){.id = {systems->pipelines_made + 1},
                              .rate = desc->rate,
                              .registered_rate = desc->rate,
                              .catch_up = desc->catch_up,
                              .enabled = true,
                              .simulation = desc->simulation};
    char default_name[32];
    fr_text text = fr_text_over(default_name, sizeof default_name);
    fr_text_add(&text, "Pipeline %u", pipeline->id.value);
    fr_result result =
        fr_pipelines_rename(systems, pipeline, desc->name != NULL ? desc->name : default_name);
    pipeline->named = desc->name != NULL;
    for (size_t i = 0; i < FR_MAX_LISTED_SYSTEMS && result == FR_OK; i++) {
        result =
            desc->systems[i] != NULL ? list_vtable(systems, pipeline, desc->systems[i]) : FR_OK;
    }
    return result;
}

fr_result fr_pipelines_add(fr_system_manager *systems, const fr_pipeline_desc *desc, size_t index,
                           fr_pipeline_id *id) {
    fr_result result = fr_pipelines_check_rate(desc->rate, desc->catch_up);
    if (result != FR_OK) {
        return result;
    }
    if (systems->pipelines_made == UINT32_MAX) {
        return fr_raise(FR_ERROR_LIMIT, "the registry has used all pipeline ids; reuse pipelines");
    }
    fr_memory *memory = &systems->env->memory;
    fr_pipeline *pipeline = FR_RESERVE(memory, &systems->pipelines, systems->pipelines.count + 1)
                                ? FR_NEW(memory, fr_pipeline)
                                : NULL;
    if (pipeline == NULL) {
        return fr_no_memory();
    }
    result = fill_in(systems, pipeline, desc);
    if (result != FR_OK) {
        discard_pipeline(systems, pipeline);
        return result;
    }
    const size_t place = fr_min(index, systems->pipelines.count);
    FR_INSERT(&systems->pipelines, place, pipeline);
    fr_map_insert(&systems->pipelines_by_id, memory, &pipeline->node, pipeline->id.value);
    systems->pipelines_made++;
    systems->edits++;
    if (pipeline->simulation) {
        systems->simulations++;
        atomic_store(&systems->events->has_simulation, true);
        systems->listener.pipeline_added(systems->listener.store, place);
    }
    if (id != NULL) {
        *id = pipeline->id;
    }
    return FR_OK;
}

fr_result fr_pipelines_remove(fr_system_manager *systems, size_t index) {
    fr_pipeline *pipeline = systems->pipelines.items[index];
    for (size_t i = 0; i < pipeline->systems.count; i++) {
        const fr_service *service = fr_systems_find_system(systems, pipeline->systems.items[i]);
        const fr_result unneeded = service->listings.count == 1
                                       ? fr_systems_check_unneeded(systems, service, pipeline)
                                       : FR_OK;
        if (unneeded != FR_OK) {
            return unneeded;
        }
    }
    FR_ERASE(&systems->pipelines, index);
    fr_map_remove(&systems->pipelines_by_id, &pipeline->node);
    systems->simulations -= pipeline->simulation;
    discard_pipeline(systems, pipeline);
    if (systems->last_retired == NULL) {
        atomic_store(&systems->events->has_simulation, systems->simulations > 0);
    }
    return FR_OK;
}

void fr_pipelines_move(fr_system_manager *systems, size_t from, size_t to) {
    fr_pipeline *pipeline = systems->pipelines.items[from];
    FR_ERASE(&systems->pipelines, from);
    const size_t place = fr_min(to, systems->pipelines.count);
    FR_INSERT(&systems->pipelines, place, pipeline);
    systems->edits++;
}

fr_result fr_pipeline_absent(fr_pipeline_id id) {
    return fr_raise(FR_ERROR_NOT_FOUND,
                    "there is no pipeline %u; get ids from fr_pipeline_register", id.value);
}

fr_result fr_pipelines_add_system(fr_system_manager *systems, const fr_system_vtable *vtable,
                                  fr_pipeline_id id, size_t index, fr_service **service) {
    fr_pipeline *pipeline = fr_pipelines_find(systems, id, NULL);
    fr_result result =
        pipeline != NULL ? fr_pipelines_reserve(systems, pipeline) : fr_pipeline_absent(id);
    if (result == FR_OK) {
        result = fr_systems_add_system(systems, vtable, service);
    }
    if (result == FR_OK) {
        fr_pipelines_list(systems, pipeline, *service, index);
    }
    return result;
}
