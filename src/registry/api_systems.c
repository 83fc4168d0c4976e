/* Services and systems. Unregistering or moving something absent is raised, but not reported. */
#include "base/text.h"
#include "registry/call.h"
#include "registry/sync.h"
#include "runtime/system/lifetime.h"
#include "runtime/system/pipeline.h"
#include "runtime/system/services.h"
#include "world/field/layout.h"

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

static void switch_build(fr_registry *registry, fr_service *service,
                         const fr_system_vtable *vtable) {
    fr_systems_replace(&registry->systems, service, vtable);
    fr_closures_end_owned(&registry->closures, &registry->env, &service->closures);
    fr_free_ended_closures(registry);
    fr_systems_reload(&registry->systems, service);
}

/* A type whose name was wanted for another struct, and which has code that may be the old build's.
 * Each is given once. */
static const fr_component *take_contested(fr_component_manager *components) {
    const fr_component *found = NULL;
    for (size_t i = 0; i < components->components.count; i++) {
        fr_component *component = components->components.items[i];
        const fr_layout *layout = component->layout;
        const bool has_code =
            fr_component_owns(component) ||
            (layout != NULL && (layout->desc.save != NULL || layout->desc.text_member_count > 0));
        found = component->contested && component->held && has_code ? component : found;
        component->contested = false;
    }
    return found;
}

/* The host closes the old build if this succeeds, so it must not while values need that code. */
static fr_result replace_system(fr_registry *registry, const fr_system_vtable *vtable) {
    fr_service *service = NULL;
    const fr_result planned = fr_systems_plan_replace(&registry->systems, vtable, &service);
    if (planned != FR_OK) {
        return planned;
    }
    const fr_system_vtable old = fr_service_functions(service);
    take_contested(&registry->components);
    switch_build(registry, service, vtable);
    const fr_component *contested = take_contested(&registry->components);
    if (contested == NULL || !service->registered) {
        return FR_OK;
    }
    fr_sync_if_due(registry);
    switch_build(registry, service, &old);
    return fr_raise(FR_ERROR_EXISTS,
                    "the new build of \"%s\" has another struct for %s, whose values need the old "
                    "build, so that goes on; call fr_component_unregister first",
                    service->name, contested->type->name);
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
    return fr_call_end(&call, replace_system(registry, vtable));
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
