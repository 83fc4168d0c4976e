/* Services and systems. Unregistering or moving something absent is raised, but not reported. */
#include "base/text.h"
#include "registry/call.h"
#include "registry/replace.h"
#include "runtime/system/lifetime.h"
#include "runtime/system/pipeline.h"
#include "runtime/system/services.h"

#define UNREGISTERING_CALL (FR_EDITING_CALL | FR_QUIET_IF_ABSENT | FR_DESTROY_RETIRED)

static fr_result unregister(fr_system_manager *systems, fr_service *service) {
    const fr_result unneeded = fr_systems_check_unneeded(systems, service, NULL);
    if (unneeded == FR_OK) {
        fr_systems_retire(systems, service);
    }
    return unneeded;
}

fr_result fr_service_register(fr_registry *registry, const fr_service_desc *desc) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL, __func__)) {
        return fr_last_error();
    }
    return fr_call_end(&call, desc != NULL ? fr_systems_add_service(&registry->systems, desc)
                                           : fr_null_argument("desc"));
}

static fr_result service_absent(const char *name) {
    return fr_raise(FR_ERROR_NOT_FOUND, "no service is named \"%s\"; register it first", name);
}

fr_result fr_service_unregister(fr_registry *registry, const char *name) {
    fr_call call;
    if (!fr_call_begin(&call, registry, UNREGISTERING_CALL, __func__)) {
        return fr_last_error();
    }
    fr_result result = fr_check_name(name, "a service");
    if (result == FR_OK) {
        fr_service *service = fr_systems_find(&registry->systems, name);
        result = service != NULL && !fr_service_is_system(service)
                     ? unregister(&registry->systems, service)
                     : service_absent(name);
    }
    return fr_call_end(&call, result);
}

void *fr_service_get(fr_registry *registry, const char *name) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_DRIVER_CALL | FR_DESTROY_RETIRED, __func__)) {
        return NULL;
    }
    void *state = NULL;
    fr_result result = fr_check_name(name, "a service");
    if (result == FR_OK) {
        fr_service *service = fr_systems_find(&registry->systems, name);
        result = service != NULL ? fr_systems_construct(&registry->systems, service)
                                 : service_absent(name);
        state = result == FR_OK ? service->state : NULL;
    }
    fr_call_end(&call, result);
    return state;
}

fr_system_id fr_system_id_of(const char *name) {
    fr_system_id id = {0};
    fr_report(NULL, __func__, fr_system_intern(name, &id));
    return id;
}

fr_result fr_system_register(fr_registry *registry, const fr_system_vtable *vtable,
                             fr_pipeline_id pipeline, size_t index) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL, __func__)) {
        return fr_last_error();
    }
    fr_service *service = NULL;
    return fr_call_end(&call, vtable != NULL ? fr_pipelines_add_system(&registry->systems, vtable,
                                                                       pipeline, index, &service)
                                             : fr_null_argument("vtable"));
}

static fr_result system_absent(fr_system_id system) {
    const char *name = fr_system_name(system);
    return fr_raise(FR_ERROR_NOT_FOUND, "system %u (%s) is not registered; register it first",
                    system.value, name != NULL ? name : "no such id");
}

fr_result fr_system_unregister(fr_registry *registry, fr_system_id system) {
    fr_call call;
    if (!fr_call_begin(&call, registry, UNREGISTERING_CALL, __func__)) {
        return fr_last_error();
    }
    fr_service *service = fr_systems_find_system(&registry->systems, system);
    return fr_call_end(&call, service != NULL ? unregister(&registry->systems, service)
                                              : system_absent(system));
}

fr_result fr_system_replace(fr_registry *registry, const fr_system_vtable *vtable) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_IDLE_CALL | FR_DESTROY_RETIRED, __func__)) {
        return fr_last_error();
    }
    if (vtable == NULL) {
        return fr_call_end(&call, fr_null_argument("vtable"));
    }
    /* A pass or a recorded spawn may hold one of the old functions. */
    fr_call_require(&call, FR_SYNC_IF_DUE);
    return fr_call_end(&call, fr_replace_system(registry, vtable));
}

fr_result fr_system_move(fr_registry *registry, fr_system_id system, fr_pipeline_id pipeline,
                         size_t index) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL | FR_QUIET_IF_ABSENT, __func__)) {
        return fr_last_error();
    }
    fr_system_manager *systems = &registry->systems;
    fr_service *service = fr_systems_find_system(systems, system);
    fr_pipeline *target = fr_pipelines_find(systems, pipeline, NULL);
    if (service == NULL || target == NULL) {
        return fr_call_end(&call,
                           service == NULL ? system_absent(system) : fr_pipeline_absent(pipeline));
    }
    const fr_result reserved = fr_pipelines_reserve(systems, target);
    if (reserved == FR_OK) {
        fr_pipelines_unlist(systems, service);
        fr_pipelines_list(systems, target, service, index);
    }
    return fr_call_end(&call, reserved);
}

fr_result fr_system_set_enabled(fr_registry *registry, fr_system_id system, bool enabled) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL, __func__)) {
        return fr_last_error();
    }
    fr_service *service = fr_systems_find_system(&registry->systems, system);
    if (service != NULL) {
        service->enabled = enabled;
    }
    return fr_call_end(&call, service != NULL ? FR_OK : system_absent(system));
}

bool fr_system_enabled(const fr_registry *registry, fr_system_id system) {
    const fr_service *service = fr_may_ask(registry, FR_DRIVER_CALL, __func__)
                                    ? fr_systems_find_system(&registry->systems, system)
                                    : NULL;
    return service != NULL && service->enabled;
}

bool fr_system_registered(const fr_registry *registry, fr_system_id system) {
    return fr_may_ask(registry, FR_DRIVER_CALL, __func__) &&
           fr_systems_find_system(&registry->systems, system) != NULL;
}
