/* Services and systems. Unregistering or moving something absent is raised, but not reported. */
#include "base/text.h"
#include "registry/registry.h"

/* Ends a call that may have retired something. */
static fr_result end_edit(fr_registry *registry, const fr_scope *scope, const char *call,
                          fr_result raised) {
    fr_wind_up(registry, scope);
    return fr_leave(registry, call, raised);
}

static fr_result unregister(fr_registry *registry, const fr_scope *scope, fr_unit *unit,
                            const char *call) {
    const fr_result unneeded = fr_systems_check_unneeded(&registry->systems, unit, NULL);
    if (unneeded == FR_OK) {
        fr_systems_retire(&registry->systems, unit);
    }
    return end_edit(registry, scope, call, unneeded);
}

fr_result fr_service_register(fr_registry *registry, const fr_service_desc *desc) {
    if (fr_enter(registry, FR_DRIVER_CALL, __func__) == NULL) {
        return fr_last_error();
    }
    return fr_leave(registry, __func__,
                    desc != NULL ? fr_systems_add_service(&registry->systems, desc)
                                 : fr_null_argument("desc"));
}

static fr_result service_absent(const char *name) {
    return fr_raise(FR_ERROR_NOT_FOUND, "no service is named \"%s\"; register it first", name);
}

fr_result fr_service_unregister(fr_registry *registry, const char *name) {
    const fr_scope *scope = fr_enter(registry, FR_DRIVER_CALL, __func__);
    if (scope == NULL || fr_leave(registry, __func__, fr_check_name(name, "a service")) != FR_OK) {
        return fr_last_error();
    }
    fr_unit *unit = fr_systems_find(&registry->systems, name);
    return unit != NULL && !fr_unit_is_system(unit) ? unregister(registry, scope, unit, __func__)
                                                    : service_absent(name);
}

void *fr_service_get(fr_registry *registry, const char *name) {
    const fr_scope *scope = fr_enter(registry, FR_DRIVER_CALL, __func__);
    if (scope == NULL || fr_leave(registry, __func__, fr_check_name(name, "a service")) != FR_OK) {
        return NULL;
    }
    fr_unit *unit = fr_systems_find(&registry->systems, name);
    const fr_result result =
        unit != NULL ? fr_systems_construct(&registry->systems, scope, unit) : service_absent(name);
    void *state = result == FR_OK ? unit->state : NULL;
    end_edit(registry, scope, __func__, result);
    return state;
}

fr_system_id fr_system_id_of(const char *name) {
    fr_system_id id = {0};
    fr_report(NULL, __func__, fr_system_intern(name, &id));
    return id;
}

static fr_result add_system(fr_system_manager *systems, const fr_system_vtable *vtable,
                            fr_pipeline_id id, size_t index) {
    if (vtable == NULL) {
        return fr_null_argument("vtable");
    }
    fr_pipeline *pipeline = fr_pipelines_find(systems, id, NULL);
    fr_unit *unit = NULL;
    fr_result result =
        pipeline != NULL ? fr_pipelines_reserve(systems, pipeline) : fr_pipeline_absent(id);
    if (result == FR_OK) {
        result = fr_systems_add_system(systems, vtable, &unit);
    }
    if (result == FR_OK) {
        fr_pipelines_list(systems, pipeline, unit, index);
    }
    return result;
}

fr_result fr_system_register(fr_registry *registry, const fr_system_vtable *vtable,
                             fr_pipeline_id pipeline, size_t index) {
    return fr_enter(registry, FR_DRIVER_CALL, __func__) != NULL
               ? fr_leave(registry, __func__,
                          add_system(&registry->systems, vtable, pipeline, index))
               : fr_last_error();
}

static fr_result system_absent(fr_system_id system) {
    const char *name = fr_system_name(system);
    return fr_raise(FR_ERROR_NOT_FOUND, "system %u (%s) is not registered; register it first",
                    system.value, name != NULL ? name : "no such id");
}

fr_result fr_system_unregister(fr_registry *registry, fr_system_id system) {
    const fr_scope *scope = fr_enter(registry, FR_DRIVER_CALL, __func__);
    if (scope == NULL) {
        return fr_last_error();
    }
    fr_unit *unit = fr_systems_find_system(&registry->systems, system);
    return unit != NULL ? unregister(registry, scope, unit, __func__) : system_absent(system);
}

fr_result fr_system_replace(fr_registry *registry, const fr_system_vtable *vtable) {
    const fr_scope *scope = fr_enter(registry, FR_IDLE_CALL, __func__);
    if (scope == NULL) {
        return fr_last_error();
    }
    if (vtable == NULL) {
        return fr_leave(registry, __func__, fr_null_argument("vtable"));
    }
    /* A pass or a recorded spawn may hold one of the old functions. */
    fr_sync_if_due(registry, scope);
    return end_edit(registry, scope, __func__,
                    fr_systems_replace(&registry->systems, scope, vtable));
}

fr_result fr_system_move(fr_registry *registry, fr_system_id system, fr_pipeline_id pipeline,
                         size_t index) {
    if (fr_enter(registry, FR_DRIVER_CALL, __func__) == NULL) {
        return fr_last_error();
    }
    fr_system_manager *systems = &registry->systems;
    fr_unit *unit = fr_systems_find_system(systems, system);
    fr_pipeline *target = fr_pipelines_find(systems, pipeline, NULL);
    if (unit == NULL || target == NULL) {
        return unit == NULL ? system_absent(system) : fr_pipeline_absent(pipeline);
    }
    const fr_result reserved = fr_pipelines_reserve(systems, target);
    if (reserved == FR_OK) {
        fr_pipelines_unlist(systems, unit);
        fr_pipelines_list(systems, target, unit, index);
    }
    return fr_leave(registry, __func__, reserved);
}

bool fr_system_registered(const fr_registry *registry, fr_system_id system) {
    return fr_enter(registry, FR_DRIVER_CALL, __func__) != NULL &&
           fr_systems_find_system(&registry->systems, system) != NULL;
}
