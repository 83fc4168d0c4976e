#include "runtime/system/services.h"

#include "base/text.h"

static fr_result check_injection(const fr_service_desc *desc, uint32_t index) {
    const fr_injection *injection = &desc->inject[index];
    const fr_result named = fr_check_name(injection->name, "an injection");
    if (named != FR_OK) {
        return named;
    }
    if (desc->state_size < sizeof(void *) ||
        injection->offset > desc->state_size - sizeof(void *)) {
        return fr_raise(FR_ERROR_ARGUMENT,
                        "\"%s\" injects \"%s\" outside its %zu bytes of state; set state_size, and "
                        "use FR_INJECT",
                        desc->name, injection->name, desc->state_size);
    }
    return FR_OK;
}

static bool is_injection(const fr_injection *injection) {
    return injection->name != NULL || injection->offset != 0;
}

static fr_result check_desc(const fr_service_desc *desc, const char *what) {
    fr_result result = fr_check_name(desc->name, what);
    if (result == FR_OK && desc->instance != NULL &&
        (desc->state_size != 0 || desc->initial_state != NULL || desc->init != NULL ||
         desc->destroy != NULL)) {
        return fr_raise(FR_ERROR_ARGUMENT,
                        "service \"%s\" has both an instance and state to construct; choose one",
                        desc->name);
    }
    for (uint32_t i = 0; i < FR_MAX_INJECTIONS && result == FR_OK; i++) {
        result = is_injection(&desc->inject[i]) ? check_injection(desc, i) : FR_OK;
    }
    return result;
}

/* At least a byte, so that even a service without state can be told from a failure. */
static size_t state_bytes(const fr_service *service) {
    return fr_max(service->state_size, 1);
}

static void *new_state(fr_memory *memory, const fr_service *service, const void *initial) {
    void *state = fr_allocate_zeroed(memory, state_bytes(service), FR_CACHE_LINE);
    return state != NULL && initial != NULL ? memcpy(state, initial, service->state_size) : state;
}

void fr_service_delete(fr_system_manager *systems, fr_service *service) {
    fr_memory *memory = &systems->env->memory;
    systems->destructing = systems->destructing != service ? systems->destructing : NULL;
    for (uint32_t i = 0; i < service->dependency_count; i++) {
        fr_text_release(memory, service->dependencies[i].name);
    }
    fr_release(memory, service->owns_state ? service->state : NULL, state_bytes(service));
    fr_release(memory, service->initial_state, state_bytes(service));
    FR_RELEASE_ARRAY(memory, &service->listings);
    fr_text_release(memory, service->name);
    fr_release(memory, service, sizeof *service);
}

/* NULL if there is no memory. */
static fr_service *new_service(fr_system_manager *systems, const fr_service_desc *desc,
                               bool is_service) {
    fr_memory *memory = &systems->env->memory;
    fr_service *service = FR_NEW(memory, fr_service);
    if (service == NULL) {
        return NULL;
    }
    service->init = desc->init;
    service->destroy = desc->destroy;
    service->state_size = desc->state_size;
    service->owns_state = desc->instance == NULL;
    service->name = fr_text_copy(memory, desc->name);
    service->state =
        service->owns_state ? new_state(memory, service, desc->initial_state) : desc->instance;
    bool complete = service->name != NULL && service->state != NULL &&
                    (is_service || FR_RESERVE(memory, &service->listings, 1));
    if (complete && is_service && desc->initial_state != NULL) {
        service->initial_state = new_state(memory, service, desc->initial_state);
        complete = service->initial_state != NULL;
    }
    for (uint32_t i = 0; i < FR_MAX_INJECTIONS && complete; i++) {
        if (is_injection(&desc->inject[i])) {
            fr_dependency *dependency = &service->dependencies[service->dependency_count++];
            dependency->name = fr_text_copy(memory, desc->inject[i].name);
            dependency->offset = desc->inject[i].offset;
            complete = dependency->name != NULL;
        }
    }
    if (!complete) {
        fr_service_delete(systems, service);
        return NULL;
    }
    return service;
}

static fr_result add_service(fr_system_manager *systems, const fr_service_desc *desc,
                             bool is_service, fr_service **added) {
    const fr_result checked = check_desc(desc, is_service ? "a service" : "a system");
    if (checked != FR_OK) {
        return checked;
    }
    const fr_service *rival = fr_systems_find(systems, desc->name);
    if (rival != NULL) {
        return fr_raise(FR_ERROR_EXISTS, "a %s is named \"%s\" already; choose another name",
                        fr_service_is_system(rival) ? "system" : "service", desc->name);
    }
    fr_system_id id = {0};
    const fr_result interned = is_service ? FR_OK : fr_system_intern(desc->name, &id);
    if (interned != FR_OK) {
        return interned;
    }
    fr_memory *memory = &systems->env->memory;
    const bool reserved = FR_RESERVE(memory, &systems->services, systems->services.count + 1) &&
                          (is_service || fr_id_table_set(&systems->by_id, memory, id.value, NULL));
    fr_service *service = reserved ? new_service(systems, desc, is_service) : NULL;
    if (service == NULL) {
        return fr_no_memory();
    }
    service->id = id;
    service->serial = (uint64_t)id.value << FR_SERIAL_BITS | ++systems->serials;
    service->registered = true;
    service->enabled = true;
    service->index = systems->services.count++;
    systems->services.items[service->index] = service;
    if (!is_service) {
        fr_id_table_set(&systems->by_id, memory, id.value, service);
        fr_chain_append(&systems->unbuilt_systems, &service->link);
        systems->may_have_waiting = true;
    }
    fr_map_insert(&systems->by_name, memory, &service->node, fr_mix_text(0, service->name));
    *added = service;
    return FR_OK;
}

fr_result fr_systems_add_service(fr_system_manager *systems, const fr_service_desc *desc) {
    fr_service *service = NULL;
    return add_service(systems, desc, true, &service);
}

static fr_service_desc as_service(const fr_system_vtable *vtable) {
    fr_service_desc desc = {.name = vtable->name,
                            .state_size = vtable->state_size,
                            .initial_state = vtable->initial_state};
    memcpy(desc.inject, vtable->inject, sizeof desc.inject);
    return desc;
}

void fr_service_set_functions(fr_service *service, const fr_system_vtable *vtable) {
    service->init = vtable->init;
    service->destroy = vtable->destroy;
    service->phases[0] = vtable->pre_update;
    service->phases[1] = vtable->update;
    service->phases[2] = vtable->post_update;
}

fr_result fr_systems_add_system(fr_system_manager *systems, const fr_system_vtable *vtable,
                                fr_service **service) {
    const fr_service_desc desc = as_service(vtable);
    const fr_result added = add_service(systems, &desc, false, service);
    if (added == FR_OK) {
        fr_service_set_functions(*service, vtable);
    }
    return added;
}

fr_result fr_service_redefine(fr_system_manager *systems, fr_service *service,
                              const fr_system_vtable *vtable) {
    const fr_service_desc desc = as_service(vtable);
    const fr_result checked = check_desc(&desc, "a system");
    if (checked != FR_OK) {
        return checked;
    }
    fr_service *donor = new_service(systems, &desc, false);
    if (donor == NULL) {
        return fr_no_memory();
    }
    memcpy(service->state, donor->state, service->state_size);
    fr_swap_bytes((char *)service->dependencies, (char *)donor->dependencies,
                  sizeof service->dependencies);
    const uint32_t old_count = service->dependency_count;
    service->dependency_count = donor->dependency_count;
    donor->dependency_count = old_count;
    fr_service_delete(systems, donor);
    return FR_OK;
}

fr_result fr_systems_check_unneeded(const fr_system_manager *systems, const fr_service *service,
                                    const fr_pipeline *going) {
    (void)systems; /* each service knows its own dependants */
    if (service->stage == FR_SERVICE_BUILDING) {
        return fr_raise(FR_ERROR_STATE, "\"%s\" is being constructed; return an error from `init`",
                        service->name);
    }
    for (fr_chain_link *link = service->dependants.first; link != NULL; link = link->next) {
        const fr_service *other = FR_ITEM_OF(link, fr_dependency, link)->dependant;
        if (other->listings.count != 1 || other->listings.items[0] != going) {
            return fr_raise(FR_ERROR_STATE, "\"%s\" is injected into \"%s\"; unregister that first",
                            service->name, other->name);
        }
    }
    return FR_OK;
}

void fr_service_forget_dependencies(fr_service *service) {
    while (service->injected > 0) {
        const fr_dependency *dependency = &service->dependencies[--service->injected];
        fr_chain_remove(&dependency->service->dependants, &dependency->link);
    }
}

static void remove_from_tables(fr_system_manager *systems, const fr_service *service) {
    fr_map_remove(&systems->by_name, &service->node);
    fr_service *last = systems->services.items[--systems->services.count];
    last->index = service->index;
    systems->services.items[last->index] = last;
    const bool built = service->stage == FR_SERVICE_BUILT;
    if (fr_service_is_system(service)) {
        fr_id_table_set(&systems->by_id, &systems->env->memory, service->id.value, NULL);
        fr_chain_remove(built ? &systems->built_systems : &systems->unbuilt_systems,
                        &service->link);
    } else if (built) {
        fr_chain_remove(&systems->built_services, &service->link);
    }
}

void fr_systems_retire(fr_system_manager *systems, fr_service *service) {
    fr_pipelines_unlist(systems, service);
    fr_service_forget_dependencies(service);
    remove_from_tables(systems, service);
    /* State that waits for it outlasts a registration that fails before its `init`. */
    if (service->has_simulated && service->began_init) {
        systems->listener.system_retired(systems->listener.store, service);
    }
    service->registered = false;
    service->next = NULL;
    if (systems->last_retired != NULL) {
        systems->last_retired->next = service;
    } else {
        atomic_store(&systems->retired, service);
    }
    systems->last_retired = service;
    systems->edits++;
    fr_events_mute_owned(systems->events, service->serial);
    fr_observers_remove_owned(&systems->world->observers, service->serial);
}

fr_service *fr_systems_take_retired(fr_system_manager *systems) {
    fr_service *service = atomic_load(&systems->retired);
    if (service != NULL) {
        atomic_store(&systems->retired, service->next);
        systems->destructing = service;
        systems->last_retired = service->next != NULL ? systems->last_retired : NULL;
    }
    return service;
}
