/* The services under construction form a stack of their own, so that a long chain of injections
 * needs no recursion. */
#include "runtime/system/lifetime.h"

#include "base/text.h"
#include "runtime/system/services.h"

/* "A -> B -> last", outermost first; a long chain is shown by its end. */
static void describe_chain(const fr_system_manager *systems, const char *last, fr_text *text) {
    enum {
        MOST_SHOWN = 24,
        MOST_BYTES = 500
    };
    const char *names[MOST_SHOWN];
    size_t count = 0;
    size_t bytes = 0;
    const fr_service *service = systems->building;
    for (; service != NULL && count < MOST_SHOWN && bytes < MOST_BYTES; service = service->next) {
        names[count++] = service->name;
        bytes += strlen(service->name);
    }
    fr_text_add(text, "%s", service != NULL ? "... -> " : "");
    while (count-- > 0) {
        fr_text_add(text, "%s%s", names[count], count > 0 || last != NULL ? " -> " : "");
    }
    fr_text_add(text, "%s", last != NULL ? last : "");
}

static fr_result fail_chain(const fr_system_manager *systems, fr_result result, const char *last,
                            const char *problem) {
    char chain[FR_MESSAGE_SIZE];
    fr_text text = fr_text_over(chain, sizeof chain);
    describe_chain(systems, last, &text);
    return fr_raise(result, "%s: %s", chain, problem);
}

/* Puts it on the stack, unless it is built already. */
static fr_result require(fr_system_manager *systems, fr_service *service) {
    const fr_service *dependant = systems->building;
    if (dependant != NULL && !fr_service_is_system(dependant) && fr_service_is_system(service)) {
        return fail_chain(systems, FR_ERROR_STATE, service->name,
                          "a service depends on a system, which it would outlive; make both "
                          "services, or both systems");
    }
    if (service->stage == FR_SERVICE_BUILDING) {
        return fail_chain(
            systems, FR_ERROR_STATE, service->name,
            "these depend on each other in a cycle; let one call fr_service_get later");
    }
    if (service->stage == FR_SERVICE_WAITING) {
        if (!fr_service_is_system(service) && service->owns_state) {
            fr_set_value(service->state, service->initial_state, service->state_size);
        }
        service->stage = FR_SERVICE_BUILDING;
        service->next = systems->building;
        systems->building = service;
    }
    return FR_OK;
}

static fr_result inject_next(fr_system_manager *systems, fr_service *service) {
    fr_dependency *dependency = &service->dependencies[service->injected];
    fr_service *needed = fr_systems_find(systems, dependency->name);
    if (needed == NULL) {
        return fail_chain(systems, FR_ERROR_NOT_FOUND, dependency->name,
                          "the last of these is no service or system; register it first");
    }
    const fr_result required = require(systems, needed);
    if (required == FR_OK && needed->stage == FR_SERVICE_BUILT) {
        memcpy((char *)service->state + dependency->offset, &needed->state, sizeof needed->state);
        dependency->service = needed;
        dependency->dependant = service;
        fr_chain_append(&needed->dependants, &dependency->link);
        service->injected++;
    }
    return required;
}

static fr_scope *enter_service(const fr_system_manager *systems, fr_scope *outer,
                               fr_service *service) {
    fr_scope *scope = fr_scope_enter(systems->env, outer, 0);
    fr_set_caller(&scope->caller, service, scope->caller.dt);
    return scope;
}

static void leave_service(const fr_system_manager *systems, fr_scope *scope,
                          const fr_scope *outer) {
    fr_after_callback_into(scope, &systems->world->failure);
    fr_scope_leave(scope, outer);
}

/* For `reload` and `destroy`. */
static void call_service(const fr_system_manager *systems, fr_service *service,
                         void (*fn)(fr_registry *registry, void *self)) {
    if (service->stage == FR_SERVICE_BUILT && fn != NULL) {
        fr_scope outer;
        fr_scope *scope = enter_service(systems, &outer, service);
        fn(systems->env->registry, service->state);
        leave_service(systems, scope, &outer);
    }
}

static fr_result initialise(fr_system_manager *systems, fr_service *service) {
    fr_result result = FR_OK;
    service->began_init = true;
    if (service->init != NULL) {
        fr_scope outer;
        fr_scope *scope = enter_service(systems, &outer, service);
        result = service->init(systems->env->registry, service->state);
        leave_service(systems, scope, &outer);
    }
    if (result != FR_OK) {
        return fail_chain(systems, result, NULL, "the last one's `init` failed; see why");
    }
    service->stage = FR_SERVICE_BUILT;
    if (service->resumes) {
        fr_queries_forget_reader(&systems->world->queries, service->serial);
    }
    if (fr_service_is_system(service)) {
        fr_chain_remove(&systems->unbuilt_systems, &service->link);
        fr_chain_append(&systems->built_systems, &service->link);
    } else {
        fr_chain_append(&systems->built_services, &service->link);
    }
    systems->building = service->next;
    service->built_at = ++systems->edits;
    return FR_OK;
}

static void end_owned(fr_system_manager *systems, const fr_service *service) {
    fr_monitors_remove_owned(&systems->world->monitors, service->serial);
    fr_events_unsubscribe_owned(systems->events, service->serial);
    fr_observers_remove_owned(&systems->world->observers, service->serial);
}

/* A service stays registered, and is tried again when it is next needed. */
static void abandon_innermost(fr_system_manager *systems) {
    fr_service *service = systems->building;
    systems->building = service->next;
    service->stage = FR_SERVICE_WAITING;
    if (fr_service_is_system(service)) {
        fr_systems_retire(systems, service);
    } else {
        fr_service_forget_dependencies(service);
        end_owned(systems, service);
    }
}

fr_result fr_systems_construct(fr_system_manager *systems, fr_service *service) {
    const fr_service *caller = systems->building;
    fr_result result = require(systems, service);
    while (result == FR_OK && systems->building != caller) {
        fr_service *innermost = systems->building;
        result = innermost->injected < innermost->dependency_count ? inject_next(systems, innermost)
                                                                   : initialise(systems, innermost);
    }
    while (systems->building != caller) {
        abandon_innermost(systems);
    }
    return result;
}

/* Those under construction are still in the list. */
fr_service *fr_systems_first_waiting(const fr_system_manager *systems) {
    fr_service *service = fr_linked_service(systems->unbuilt_systems.first);
    while (service != NULL && service->stage != FR_SERVICE_WAITING) {
        service = fr_linked_service(service->link.next);
    }
    return service;
}

fr_result fr_systems_find_replaced(fr_system_manager *systems, const fr_system_vtable *vtable,
                                   fr_service **replaced) {
    fr_result result = fr_check_name(vtable->name, "a system");
    if (result != FR_OK) {
        return result;
    }
    fr_service *service = fr_systems_find(systems, vtable->name);
    if (service == NULL || !fr_service_is_system(service)) {
        return fr_raise(FR_ERROR_NOT_FOUND, "no system is named \"%s\"; use fr_system_register",
                        vtable->name);
    }
    if (service->state_size != vtable->state_size) {
        return fr_raise(FR_ERROR_ARGUMENT,
                        "\"%s\" has %zu bytes of state, not %zu, or was not registered with a "
                        "vtable; unregister it and register anew",
                        service->name, service->state_size, vtable->state_size);
    }
    if (service->stage == FR_SERVICE_BUILDING) {
        return fr_raise(FR_ERROR_STATE, "\"%s\" is being constructed; replace it afterwards",
                        service->name);
    }
    *replaced = service;
    return FR_OK;
}

fr_result fr_systems_replace(fr_system_manager *systems, fr_service *service,
                             const fr_system_vtable *vtable) {
    const fr_result result = service->stage == FR_SERVICE_WAITING
                                 ? fr_service_redefine(systems, service, vtable)
                                 : FR_OK;
    if (result == FR_OK) {
        end_owned(systems, service);
        fr_service_set_functions(service, vtable);
        systems->edits++;
    }
    return result;
}

void fr_systems_reload(fr_system_manager *systems, fr_service *service,
                       const fr_system_vtable *vtable) {
    call_service(systems, service, vtable->reload);
}

void fr_systems_destruct(fr_system_manager *systems, fr_service *service) {
    /* Again, as it may have gone on subscribing, and to wait for calls on other threads. */
    fr_events_mute_owned(systems->events, service->serial);
    fr_monitors_remove_owned(&systems->world->monitors, service->serial);
    call_service(systems, service, service->destroy);
    end_owned(systems, service);
    if (!systems->closing) {
        systems->listener.system_left(systems->listener.store, service);
        fr_world_forget_reader(systems->world, service->serial);
    }
}
