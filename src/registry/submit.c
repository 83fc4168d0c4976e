#include "registry/submit.h"

#include "stores/hierarchy/link_commands.h"
#include "stores/hierarchy/parents.h"
#include "world/change/command_types.h"
#include "world/change/if_alive.h"
#include "world/storage/edge.h"

static inline bool is_known_and_held(const fr_registry *registry, fr_type type) {
    const fr_component *component = fr_component_of(&registry->components, type);
    return component != NULL && component->held && !component->type->is_parent;
}

static inline bool is_known(fr_type type) {
    const fr_type_entry *entry = fr_type_entry_of(type);
    return entry != NULL && !entry->is_parent;
}

/* `parent` gets the value of type fr_parent, if there is one. */
static fr_result check_values(const fr_world *world, const fr_request *request,
                              const fr_value **parent) {
    const fr_result checked = fr_values_check(request->values, request->value_count);
    for (size_t i = 0; checked == FR_OK && request->values != NULL && i < request->value_count;
         i++) {
        *parent = is_known(request->values[i].type) ? *parent : &request->values[i];
    }
    return *parent != NULL ? fr_check_parent_value(world, request->type, *parent) : checked;
}

/* Only the driver may adopt a type, so an async callback's are adopted when they are applied. */
FR_INLINE bool needs_no_check(const fr_registry *registry, const fr_scope *scope, fr_type type) {
    return fr_scope_is_async(scope) ? is_known(type) : is_known_and_held(registry, type);
}

/* A list that has an edge was checked, and its types adopted. Edges are the driver's, and one with
 * a sparse type may have fr_parent. */
FR_INLINE bool has_entry_edge(fr_registry *registry, const fr_value *values, size_t count) {
    fr_component_manager *components = &registry->components;
    fr_edge *edge = fr_edge_cached(components, components->root, values, count, false);
    return edge != NULL && (fr_edge_watchers(components, edge) & FR_WATCHER_SPARSE) == 0;
}

FR_INLINE fr_result check(const fr_call *call, const fr_request *request, size_t count,
                          const fr_value **parent) {
    fr_registry *registry = call->registry;
    const fr_command_type *type = request->type;
    const bool async = fr_scope_is_async(call->scope);
    const bool makes = type->subject == FR_SUBJECT_MADE || type->values == FR_VALUES_COPIED;
    const bool familiar =
        request->values != NULL &&
        (count == 1 ? needs_no_check(registry, call->scope, request->values->type)
                    : makes && !async && has_entry_edge(registry, request->values, count));
    fr_result result = familiar ? FR_OK : check_values(&registry->world, request, parent);
    if (result == FR_OK && type->subject == FR_SUBJECT_MADE) {
        result = fr_check_timing(call->scope, type->deterministic_call);
    }
    if (result == FR_OK && request->spawn != NULL) {
        result = fr_check_context(request->spawn->context);
    }
    if (result == FR_OK && type->check != NULL) {
        result = type->check(&registry->world, request);
    }
    if (result == FR_OK && type->subject == FR_SUBJECT_LIVING &&
        !fr_is_alive(&registry->entities, request->entity)) {
        result = fr_subject_absent(&registry->entities, request->entity);
    }
    const bool adopts =
        !familiar && !async && request->values != NULL && type->values != FR_VALUES_NAMED;
    for (size_t i = 0; adopts && i < count && result == FR_OK; i++) {
        result = fr_components_adopt(&registry->components, request->values[i].type, NULL);
    }
    return result;
}

static fr_result check_in_monitor(const fr_call *call, const fr_request *request) {
    const fr_command_type *type = request->type;
    const bool of_values = type == &fr_add_command || type == &fr_lapsed_add_command ||
                           type == &fr_remove_command || type == &fr_set_resource_command ||
                           type == &fr_remove_resource_command;
    fr_result result = of_values ? FR_OK : fr_check_local(call, 0);
    for (size_t i = 0; result == FR_OK && i < request->value_count; i++) {
        result = fr_check_local(call, request->values[i].type);
    }
    return result;
}

/* A monitor's own changes cannot wait, as `on_leave` may follow `on_enter` in one sync point. They
 * move no row. */
FR_INLINE bool is_monitors_own(const fr_call *call) {
    return (call->scope->where & (FR_IN_MONITOR | FR_IN_OWN_LOOP)) == FR_IN_MONITOR &&
           call->scope->depth == call->registry->world.monitors.depth;
}

static FR_NOINLINE fr_result check_closely(const fr_call *call, const fr_request *request) {
    const fr_result result =
        (call->scope->where & FR_IN_MONITOR) != 0 ? check_in_monitor(call, request) : FR_OK;
    if (result == FR_OK && fr_call_is_checked(call)) {
        fr_checker_request(call->registry->checker, call->scope, request,
                           fr_scope_records(call->scope) && !is_monitors_own(call));
    }
    return result;
}

/* The values are copied first: they may point into rows that the sync point or the change moves. */
static FR_NOINLINE fr_result make_now(fr_call *call, const fr_request *request, fr_entity *made) {
    fr_world *world = &call->registry->world;
    char room[512];
    fr_arena arena = {NULL, room, sizeof room};
    bool placed = false;
    fr_command *command = fr_command_encode(&arena, &world->env->blocks, request, request->type,
                                            request->value_count, &placed);
    fr_result result = command != NULL ? FR_OK : fr_no_memory();
    const bool spawns = request->type->values == FR_VALUES_COPIED;
    if (result == FR_OK && spawns) {
        /* A sync point may be due on one peer alone, so these copies are no part of the game. */
        fr_thread_transfers++;
        result =
            fr_command_keep_spawn(world, &arena, command, request, placed || fr_sync_is_due(world),
                                  &(fr_caller){.author = call->scope->caller.author});
        fr_thread_transfers--;
    } else if (result == FR_OK && placed) {
        result = fr_request_check_defaults(request);
        fr_command_place_values(world, command, request, false);
    }
    if (result == FR_OK) {
        fr_call_require(call, is_monitors_own(call) ? FR_FINISH_PASSES | FR_OWN_SCOPE
                                                    : FR_SYNC_IF_DUE | FR_RUNS_CALLBACKS);
        fr_call_before_changes(
            call, (fr_arguments){{request->spawn != NULL ? request->spawn->context.data : NULL}});
        if (fr_request_has_lapsed(world, request)) {
            fr_command_discard(world, command);
        } else {
            result = command->type->apply(world, command);
        }
        *made = command->entity;
        if (spawns) {
            fr_thread_transfers++;
            fr_command_finish(world, command);
            fr_thread_transfers--;
        }
    }
    fr_arena_clear(&arena, &world->env->blocks);
    return result;
}

/* `made` gets a new entity. `count` is the request's, apart so that it can be a constant. */
FR_INLINE fr_result submit(fr_call *call, const fr_request *request, size_t count,
                           fr_entity *made) {
    fr_recorder *recorder = &call->registry->recorder;
    if (!fr_scope_records(call->scope) || FR_UNLIKELY(is_monitors_own(call))) {
        return make_now(call, request, made);
    }
    if (request->type == &fr_destroy_command) {
        return fr_record_destroy(recorder, call->scope, request->entity) ? FR_OK : fr_no_memory();
    }
    return fr_record_change(recorder, call->scope, request, request->type, count, made);
}

/* A root has no fr_parent, so a value that names no entity is left out. */
static FR_NOINLINE fr_result submit_under(fr_call *call, fr_request request, const fr_value *parent,
                                          fr_entity *made) {
    fr_value others[FR_MAX_COMPONENTS];
    if (fr_parent_in(parent) != FR_NO_ENTITY) {
        request.wrapped = request.type;
        request.type = fr_under_parent_command(request.type);
    } else {
        const size_t before = (size_t)(parent - request.values);
        memcpy(others, request.values, before * sizeof *others);
        memcpy(others + before, parent + 1, (--request.value_count - before) * sizeof *others);
        request.values = others;
    }
    return submit(call, &request, request.value_count, made);
}

FR_INLINE fr_result check_and_submit(fr_call *call, const fr_request *request, size_t count,
                                     fr_entity *made) {
    const fr_value *parent = NULL;
    fr_result checked = request->type->values == FR_VALUES_COPIED && request->spawn == NULL
                            ? fr_null_argument("desc")
                            : check(call, request, count, &parent);
    if (checked == FR_OK && FR_UNLIKELY((call->scope->where & FR_NO_SHORT_WAY) != 0)) {
        checked = check_closely(call, request);
    }
    if (checked != FR_OK) {
        return checked;
    }
    return FR_LIKELY(parent == NULL) ? submit(call, request, count, made)
                                     : submit_under(call, *request, parent, made);
}

FR_NOINLINE fr_result fr_submit_in(fr_call *call, const fr_request *marked) {
    const fr_world *world = &call->registry->world;
    fr_request request =
        marked->type->subject == FR_SUBJECT_LIVING ? fr_request_unmarked(world, *marked) : *marked;
    if (fr_request_has_lapsed(world, &request)) {
        if (request.type != &fr_add_command) {
            return fr_values_check(request.values, request.value_count);
        }
        /* Only the driver may run `destroy` hooks. */
        request =
            (fr_request){&fr_lapsed_add_command, .values = request.values, request.value_count};
    }
    return check_and_submit(call, &request, request.value_count, &(fr_entity){FR_NO_ENTITY});
}

FR_INLINE fr_result change_counted(fr_registry *registry, const fr_request *request, size_t count,
                                   fr_entity *made) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_ASYNC_CALL, request->type->call)) {
        return fr_last_error();
    }
    return fr_call_end(&call, FR_UNLIKELY(fr_is_marked(&registry->world, request->entity))
                                  ? fr_submit_in(&call, request)
                                  : check_and_submit(&call, request, count, made));
}

fr_result fr_submit(fr_registry *registry, const fr_request *request) {
    fr_entity made = FR_NO_ENTITY;
    return change_counted(registry, request, request->value_count, &made);
}

FR_NOINLINE fr_result fr_submit_one(fr_registry *registry, const fr_command_type *type,
                                    fr_entity entity, fr_type value_type, const void *data) {
    fr_entity made = FR_NO_ENTITY;
    const fr_request request = {type, entity, &(fr_value){value_type, data}, .value_count = 1};
    return change_counted(registry, &request, 1, &made);
}

FR_INLINE fr_result submit_commonest(fr_registry *registry, const fr_command_type *type,
                                     fr_value_use use, fr_entity entity, fr_type value_type,
                                     const void *data) {
    const fr_scope *scope = fr_call_scope(registry, FR_ASYNC_CALL);
    return scope != NULL && fr_scope_records(scope) && fr_is_alive(&registry->entities, entity) &&
                   needs_no_check(registry, scope, value_type) &&
                   fr_try_record_one(
                       &registry->recorder, scope,
                       &(fr_request){type, entity, .values = &(fr_value){value_type, data}}, use)
               ? FR_OK
               : fr_submit_one(registry, type, entity, value_type, data);
}

fr_result fr_submit_add(fr_registry *registry, fr_entity entity, const fr_value *value) {
    return submit_commonest(registry, &fr_add_command, FR_VALUES_TAKEN, entity, value->type,
                            value->data);
}

fr_result fr_submit_remove(fr_registry *registry, fr_entity entity, fr_type type) {
    return submit_commonest(registry, &fr_remove_command, FR_VALUES_NAMED, entity, type, NULL);
}

/* Whether the value is an fr_parent that needs no further check. */
static bool names_living_parent(const fr_registry *registry, const fr_value *value) {
    const fr_component *parents = registry->hierarchy.parents;
    return parents != NULL && value->type == parents->type->id &&
           fr_is_alive(&registry->entities, fr_parent_in(value));
}

/* Two types that share a bit take the general way, as a type that is listed twice must. */
FR_INLINE bool need_no_checks(const fr_registry *registry, const fr_scope *scope,
                              const fr_value *values, size_t count, bool *has_parent) {
    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bit = fr_type_bit(values[i].type);
        if ((seen & bit) != 0) {
            return false;
        }
        seen |= bit;
        if (FR_UNLIKELY(!needs_no_check(registry, scope, values[i].type))) {
            if (!names_living_parent(registry, &values[i])) {
                return false;
            }
            *has_parent = true;
        }
    }
    return true;
}

fr_entity fr_submit_create(fr_registry *registry, const fr_value *values, size_t count) {
    const fr_scope *scope = fr_call_scope(registry, FR_ASYNC_CALL);
    bool has_parent = false;
    if (scope == NULL || !fr_scope_records(scope) || (values == NULL && count > 0) ||
        count > FR_MAX_COMPONENTS || fr_timing_is_forbidden(scope) ||
        !need_no_checks(registry, scope, values, count, &has_parent)) {
        return fr_submit_creation(registry, &fr_create_command, FR_NO_ENTITY, values, count);
    }
    const fr_command_type *type =
        has_parent ? fr_under_parent_command(&fr_create_command) : &fr_create_command;
    /* What `type` says of a command's layout, as constants. */
    const fr_command_type layout = {
        .values = FR_VALUES_TAKEN, .subject = FR_SUBJECT_MADE, .has_other = has_parent};
    fr_entity made = FR_NO_ENTITY;
    const fr_result result = fr_record_change(
        &registry->recorder, scope,
        &(fr_request){type, .values = values, count, .wrapped = &fr_create_command}, &layout, count,
        &made);
    return fr_report(&registry->env, fr_create_command.call, result) == FR_OK ? made : FR_NO_ENTITY;
}

static const fr_command_type *link_command(const fr_registry *registry, const fr_scope *scope,
                                           fr_entity parent) {
    return fr_scope_records(scope) && fr_location_of(&registry->entities, parent) >= FR_SLOT_BARE
               ? &fr_join_tree_command
               : &fr_set_parent_command;
}

fr_result fr_submit_link(fr_registry *registry, fr_entity child, fr_entity parent) {
    const char *name = fr_set_parent_command.call;
    const fr_scope *scope = fr_call_scope(registry, FR_ASYNC_CALL);
    if (scope != NULL && fr_scope_records(scope) && child != parent &&
        fr_is_alive(&registry->entities, child) && fr_is_alive(&registry->entities, parent)) {
        const fr_request request = {link_command(registry, scope, parent), child, .other = parent};
        const fr_command_type layout = {
            .values = FR_VALUES_NAMED, .subject = FR_SUBJECT_LIVING, .has_other = true};
        return fr_report(&registry->env, name,
                         fr_record_change(&registry->recorder, scope, &request, &layout, 0, NULL));
    }
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_ASYNC_CALL, name)) {
        return fr_last_error();
    }
    const fr_request request = {
        link_command(registry, call.scope, fr_unmarked(&registry->world, parent)), child,
        .other = parent};
    return fr_call_end(&call, fr_submit_in(&call, &request));
}

fr_entity fr_submit_creation(fr_registry *registry, const fr_command_type *type, fr_entity source,
                             const fr_value *values, size_t count) {
    fr_entity made = FR_NO_ENTITY;
    const fr_request request = {type, .values = values, count, source};
    return change_counted(registry, &request, count, &made) == FR_OK ? made : FR_NO_ENTITY;
}
