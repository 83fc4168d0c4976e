/* Observers, removal logs, and changes to resources. */
#include "registry/call.h"
#include "stores/simulation/logs.h"

/* Reading what an unregister removed must leave the name free. But a simulation system's place goes
 * by name, and follows the type that holds it. */
static fr_result type_to_read(fr_registry *registry, fr_type type, const fr_service *simulating,
                              fr_component **component) {
    *component = fr_component_of(&registry->components, type);
    return *component != NULL && (*component)->unregistered && simulating == NULL
               ? FR_OK
               : fr_components_adopt(&registry->components, type, component);
}

fr_result fr_component_removed(fr_registry *registry, fr_type type, const fr_entity **entities,
                               size_t *count) {
    const fr_entity *unwanted_entities = NULL;
    size_t unwanted_count = 0;
    entities = entities != NULL ? entities : &unwanted_entities;
    count = count != NULL ? count : &unwanted_count;
    *entities = NULL;
    *count = 0;
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL, __func__)) {
        return fr_last_error();
    }
    const uint64_t reader = call.scope->caller.reader;
    const fr_service *system = fr_simulating_system(&registry->systems, reader);
    fr_component *component = NULL;
    fr_result result = type_to_read(registry, type, system, &component);
    if (result == FR_OK) {
        fr_call_note_user(&call, component, FR_USER_READS_REMOVALS);
        fr_call_use_type(&call, type, false);
        result = system != NULL
                     ? fr_logs_read(&registry->simulation, system, component, entities, count)
                     : fr_removals_read(&registry->removals, component, reader, entities, count);
    }
    return fr_call_end(&call, result);
}

fr_result fr_component_removed_end(fr_registry *registry, fr_type type) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL, __func__)) {
        return fr_last_error();
    }
    const uint64_t reader = call.scope->caller.reader;
    const fr_service *system = fr_simulating_system(&registry->systems, reader);
    const fr_component *component = fr_component_of(&registry->components, type);
    const fr_result known = fr_check_type(type);
    if (known == FR_OK && system != NULL) {
        fr_logs_close(&registry->simulation, system, fr_type_name(type));
    } else if (component != NULL) {
        fr_removals_close(&registry->removals, component, reader);
    }
    return fr_call_end(&call, known);
}

bool fr_resource_changed(fr_registry *registry, fr_type type) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL, __func__)) {
        return false;
    }
    const uint64_t reader = call.scope->caller.reader;
    const fr_service *system = fr_simulating_system(&registry->systems, reader);
    fr_component *component = NULL;
    if (fr_call_end(&call, type_to_read(registry, type, system, &component)) != FR_OK) {
        return false;
    }
    uint64_t *look = system != NULL
                         ? fr_simulation_resource_look(&registry->simulation, system, component)
                         : fr_resource_look(&registry->resource_readers, component, reader);
    if (look == NULL) {
        fr_call_end(&call, fr_no_memory());
        return false;
    }
    fr_call_note_user(&call, component, FR_USER_READS_RESOURCE);
    fr_call_use_type(&call, type, false);
    fr_passes_wait_for(&registry->passes, component, FR_USAGE_RESOURCE, false);
    return call.scope->caller.is_guest
               ? fr_resource_is_unread(&registry->components, component, *look)
               : fr_resource_read_change(&registry->components, component, look);
}

fr_result fr_observer_register(fr_registry *registry, const fr_observer_desc *desc,
                               fr_observer *observer) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL, __func__)) {
        return fr_last_error();
    }
    const fr_result result = desc != NULL ? fr_observers_add(&registry->world.observers, desc,
                                                             call.scope->caller.owner, observer)
                                          : fr_null_argument("desc");
    if (desc != NULL && result == FR_OK) {
        fr_call_note_user(&call, fr_component_of(&registry->components, desc->type),
                          FR_USER_OBSERVES);
    }
    return fr_call_end(&call, result);
}

fr_result fr_observer_unregister(fr_registry *registry, fr_observer observer) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL | FR_QUIET_IF_ABSENT, __func__)) {
        return fr_last_error();
    }
    return fr_call_end(&call,
                       fr_observers_remove(&registry->world.observers, observer)
                           ? FR_OK
                           : fr_raise(FR_ERROR_NOT_FOUND,
                                      "%s: no such observer; it may have ended already", __func__));
}
