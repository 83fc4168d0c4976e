#include "check/roles.h"

#include "check/findings.h"
#include "stores/resources.h"
#include "world/change/command_types.h"

/* A monitor may do nothing else than work on local types, whoever owns it. A load is spared, and
 * with it what its callbacks do. */
static bool acts_as(const fr_checker *checker, const fr_scope *scope, bool simulation) {
    if (checker->systems->simulations == 0 || (scope->where & FR_IN_MONITOR) != 0 ||
        checker->loads > 0) {
        return false;
    }
    const fr_service *system = fr_systems_find_serial(checker->systems, scope->caller.author);
    return system != NULL && system->simulates == simulation;
}

static bool is_local_type(const fr_checker *checker, fr_type type) {
    const fr_component *component = fr_component_of(checker->components, type);
    return component != NULL && component->local;
}

void fr_roles_check_read(fr_checker *checker, const fr_scope *scope, fr_type type) {
    if (is_local_type(checker, type) && acts_as(checker, scope, true)) {
        fr_finding_note(checker, FR_CHECK_LOCAL_READ, type, scope->caller.author,
                        "a simulation system reads %s, which is local, so peers and replays will "
                        "differ; read it in a presenting system, or make it part of the world",
                        fr_type_name(type));
    }
}

/* A new entity takes a handle even if its types are local, and the library's types cannot be. */
static void check_write(fr_checker *checker, const fr_scope *scope, fr_type type, bool makes) {
    if (!is_local_type(checker, type) && acts_as(checker, scope, false)) {
        const fr_type_entry *entry = fr_type_entry_of(type);
        fr_finding_note(checker, FR_CHECK_PRESENTER_WRITE, type, scope->caller.author,
                        "a presenting system %s %s, which is part of the simulation, so peers and "
                        "replays will differ; %smove the system to a simulation pipeline, or if "
                        "all peers do this alike, declare the type as input with fr_check_silence",
                        makes ? "makes an entity with" : "changes", entry->name,
                        makes || entry->is_parent || entry->hides != 0 ? ""
                                                                       : "make the type local, ");
    }
}

void fr_roles_check_write(fr_checker *checker, const fr_scope *scope, fr_type type) {
    check_write(checker, scope, type, false);
}

/* The lock keeps the subscriptions from being freed. */
static bool reaches_simulation(const fr_checker *checker, fr_type type) {
    fr_event_manager *events = checker->systems->events;
    bool reaches = false;
    fr_mutex_lock(&events->lock);
    const fr_channel *channel = fr_id_table_get(&events->channels, type);
    for (const fr_subscription *each = channel != NULL ? atomic_load(&channel->first) : NULL;
         !reaches && each != NULL; each = atomic_load(&each->next)) {
        reaches = atomic_load(&each->state) <= FR_LISTENER_ACTIVE &&
                  fr_simulating_system(checker->systems, each->owner) != NULL;
    }
    fr_mutex_unlock(&events->lock);
    return reaches;
}

void fr_roles_check_event(fr_checker *checker, const fr_scope *scope, fr_type type) {
    if (acts_as(checker, scope, false) && reaches_simulation(checker, type)) {
        fr_finding_note(
            checker, FR_CHECK_PRESENTER_WRITE, type, scope->caller.author,
            "a presenting system sends %s to a simulation system, so peers and replays "
            "will differ; send it from the simulation, or declare the type as input with "
            "fr_check_silence",
            fr_type_name(type));
    }
}

/* A query that writes nothing but local types takes nothing from them into the world. */
void fr_roles_check_query(fr_checker *checker, const fr_scope *scope, const fr_query *query) {
    bool writes_world = false;
    for (const fr_access *access = query->access; access->type != 0; access++) {
        writes_world |= (access->uses & (FR_USE_WRITE | FR_USE_WRITE_RESOURCE)) != 0 &&
                        !access->component->local;
    }
    for (const fr_term *term = query->terms; term < query->terms + query->term_count; term++) {
        if (term->kind != FR_TERM_WRITE_OPTIONAL && term->kind != FR_TERM_WRITE_RESOURCE &&
            (term->kind != FR_TERM_WRITE || writes_world)) {
            fr_roles_check_read(checker, scope, term->type);
        }
    }
}

/* A new entity takes a handle whatever its types, so only input may be made. A copy of another
 * entity is more than the values that it is given. */
void fr_roles_check_request(fr_checker *checker, const fr_scope *scope, const fr_request *request) {
    const fr_command_type *type = request->type;
    if (type == &fr_lapsed_add_command || (request->spawn != NULL && request->spawn->count == 0) ||
        !acts_as(checker, scope, false)) {
        return;
    }
    const bool makes = type->subject == FR_SUBJECT_MADE || type->subject == FR_SUBJECT_GIVEN ||
                       type->values == FR_VALUES_COPIED;
    bool named = type == &fr_add_command || type == &fr_remove_command ||
                 type == &fr_set_resource_command || type == &fr_remove_resource_command;
    for (size_t i = 0; !(makes && type->has_other) && i < request->value_count; i++) {
        named |= !is_local_type(checker, request->values[i].type);
        check_write(checker, scope, request->values[i].type, makes);
    }
    if (!named) {
        fr_finding_note(checker, FR_CHECK_PRESENTER_WRITE, 0, scope->caller.author,
                        "a presenting system changes the simulation with %s, so peers and replays "
                        "will differ; do it in a simulation system, in answer to input",
                        type->call);
    }
}

static bool has_same_injections(const fr_service *system, const fr_system_vtable *vtable) {
    uint32_t count = 0;
    for (const fr_injection *at = vtable->inject; at < vtable->inject + FR_MAX_INJECTIONS; at++) {
        if (at->name != NULL && (count == system->dependency_count ||
                                 strcmp(at->name, system->dependencies[count++].name) != 0)) {
            return false;
        }
    }
    return count == system->dependency_count;
}

/* The state is as it started only until the system is built. */
static bool has_same_start(const fr_service *system, const fr_system_vtable *vtable) {
    if (system->stage != FR_SERVICE_WAITING || system->state_size == 0) {
        return true;
    }
    return vtable->initial_state != NULL
               ? memcmp(system->state, vtable->initial_state, system->state_size) == 0
               : fr_is_zero(system->state, system->state_size);
}

static bool was_made_from(const fr_service *system, const fr_system_vtable *vtable) {
    return system->init == vtable->init && system->destroy == vtable->destroy &&
           system->phases[0] == vtable->pre_update && system->phases[1] == vtable->update &&
           system->phases[2] == vtable->post_update && system->state_size == vtable->state_size &&
           has_same_injections(system, vtable) && has_same_start(system, vtable);
}

/* A vtable that has only a name is a way to list a system that is registered. */
static bool is_only_a_name(const fr_system_vtable *vtable) {
    return vtable->init == NULL && vtable->destroy == NULL && vtable->pre_update == NULL &&
           vtable->update == NULL && vtable->post_update == NULL && vtable->state_size == 0;
}

void fr_roles_check_vtables(fr_checker *checker, const fr_pipeline_desc *desc) {
    for (size_t i = 0; i < FR_MAX_LISTED_SYSTEMS; i++) {
        const fr_system_vtable *vtable = desc->systems[i];
        const fr_service *system =
            vtable != NULL ? fr_systems_find(checker->systems, vtable->name) : NULL;
        if (system != NULL && !is_only_a_name(vtable) && !was_made_from(system, vtable)) {
            fr_finding_note(checker, FR_CHECK_SYSTEM_NAME, 0, system->serial,
                            "two different vtables are named \"%s\", so the first runs in both "
                            "pipelines and the second never; give each a name of its own",
                            system->name);
        }
    }
}
