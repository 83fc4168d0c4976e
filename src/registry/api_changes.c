/* The structural calls. A change is checked, and then recorded or made. Those that are made for
 * each entity first try to make it at once: see world/change/change.h. */
#include "registry/submit.h"
#include "stores/hierarchy/parents.h"
#include "world/change/change.h"
#include "world/change/command_types.h"
#include "world/change/if_alive.h"
#include "world/entity/given.h"

static fr_result spawn(fr_registry *registry, const fr_command_type *type, fr_entity prefab,
                       const fr_spawn_desc *desc) {
    fr_request request = {type, .other = prefab, desc};
    if (desc != NULL) {
        request.values = desc->values;
        request.value_count = desc->value_count;
    }
    return fr_submit(registry, &request);
}

/* Whether a change is immediate, with no sync point to come first. */
FR_INLINE bool is_at_rest(const fr_registry *registry) {
    return fr_call_scope(registry, FR_ASYNC_CALL | FR_RECORDING) != NULL &&
           !fr_sync_is_due(&registry->world);
}

FR_INLINE fr_entity create_now(fr_registry *registry, const fr_value *values, size_t count) {
    fr_entity made = fr_try_create(&registry->world, FR_NO_ENTITY, values, count);
    made = FR_LIKELY(made != FR_NO_ENTITY)
               ? made
               : fr_parents_try_create(&registry->hierarchy, FR_NO_ENTITY, values, count);
    return FR_LIKELY(made != FR_NO_ENTITY) ? made : fr_submit_create(registry, values, count);
}

fr_entity fr_entity_create(fr_registry *registry, const fr_value *values, size_t value_count) {
    return is_at_rest(registry) && values != NULL ? create_now(registry, values, value_count)
                                                  : fr_submit_create(registry, values, value_count);
}

/* The entity is alive at once, as any other is. Its claim cannot be undone, and so comes last. */
static fr_result record_create_as(fr_call *call, const fr_request *request) {
    fr_registry *registry = call->registry;
    fr_call_require(call, FR_FINISH_PASSES);
    fr_result result = fr_reserve_handle(&registry->world, request->entity);
    result = result != FR_OK ? result : fr_submit_in(call, request);
    if (result == FR_OK) {
        fr_entities_claim_given(&registry->entities, request->entity);
    }
    return result;
}

fr_result fr_entity_create_as(fr_registry *registry, fr_entity entity, const fr_value *values,
                              size_t value_count) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL, __func__)) {
        return fr_last_error();
    }
    const bool records = fr_scope_records(call.scope);
    const fr_request request = {records ? &fr_create_claimed_command : &fr_create_as_command,
                                entity, .values = values, value_count};
    return fr_call_end(&call,
                       records ? record_create_as(&call, &request) : fr_submit_in(&call, &request));
}

static FR_NOINLINE fr_result add_one_now(fr_registry *registry, fr_entity entity,
                                         const fr_value *value) {
    return fr_try_add(&registry->world, entity, value, 1)
               ? FR_OK
               : fr_submit_one(registry, &fr_add_command, entity, value->type, value->data);
}

/* It is apart so that fr_entity_add needs no stack frame to pass a change on. */
static FR_NOINLINE fr_result add_sparse_now(fr_registry *registry, fr_entity entity,
                                            const fr_value *value, fr_component *sparse) {
    return fr_try_add_sparse(&registry->world, entity, sparse, value->data)
               ? FR_OK
               : add_one_now(registry, entity, value);
}

static FR_NOINLINE fr_result add_many(fr_registry *registry, fr_entity entity,
                                      const fr_value *values, size_t count) {
    return is_at_rest(registry) && values != NULL &&
                   fr_try_add(&registry->world, entity, values, count)
               ? FR_OK
               : fr_submit(registry,
                           &(fr_request){&fr_add_command, entity, .values = values, count});
}

fr_result fr_entity_add(fr_registry *registry, fr_entity entity, const fr_value *values,
                        size_t value_count) {
    if (values == NULL || value_count != 1) {
        return add_many(registry, entity, values, value_count);
    }
    if (!is_at_rest(registry)) {
        return fr_submit_add(registry, entity, values);
    }
    fr_component *sparse = fr_unwatched_sparse(&registry->world, values->type);
    return sparse != NULL ? add_sparse_now(registry, entity, values, sparse)
                          : add_one_now(registry, entity, values);
}

static FR_NOINLINE fr_result remove_now(fr_registry *registry, fr_entity entity, fr_type type) {
    return fr_try_remove(&registry->world, entity, type)
               ? FR_OK
               : fr_submit_one(registry, &fr_remove_command, entity, type, NULL);
}

static FR_NOINLINE fr_result remove_sparse_now(fr_registry *registry, fr_entity entity,
                                               fr_type type, fr_component *sparse) {
    return fr_try_remove_sparse(&registry->world, entity, sparse)
               ? FR_OK
               : remove_now(registry, entity, type);
}

fr_result fr_entity_remove(fr_registry *registry, fr_entity entity, fr_type type) {
    if (!is_at_rest(registry)) {
        return fr_submit_remove(registry, entity, type);
    }
    fr_component *sparse = fr_unwatched_sparse(&registry->world, type);
    return sparse != NULL ? remove_sparse_now(registry, entity, type, sparse)
                          : remove_now(registry, entity, type);
}

static FR_NOINLINE fr_result destroy_generally(fr_registry *registry, fr_entity entity) {
    return fr_submit(registry, &(fr_request){&fr_destroy_command, .entity = entity});
}

static FR_NOINLINE fr_result destroy_now(fr_registry *registry, fr_entity entity) {
    return fr_try_destroy(&registry->world, entity) ? FR_OK : destroy_generally(registry, entity);
}

fr_result fr_entity_destroy(fr_registry *registry, fr_entity entity) {
    const fr_scope *scope = fr_call_scope(registry, FR_ASYNC_CALL);
    if (scope != NULL && !fr_scope_records(scope) && !fr_sync_is_due(&registry->world)) {
        return destroy_now(registry, entity);
    }
    return scope != NULL && fr_scope_records(scope) && fr_is_alive(&registry->entities, entity) &&
                   fr_record_destroy(&registry->recorder, scope, entity)
               ? FR_OK
               : destroy_generally(registry, entity);
}

static bool try_spawn_one(fr_registry *registry, const fr_value *values, size_t count) {
    const fr_scope *scope = fr_call_scope(registry, FR_ASYNC_CALL);
    if (scope == NULL || values == NULL || count > FR_MAX_COMPONENTS) {
        return false;
    }
    return fr_scope_records(scope) ? fr_try_record_spawn(&registry->recorder, scope, values, count)
                                   : !fr_sync_is_due(&registry->world) &&
                                         fr_try_spawn_one(&registry->world, values, count);
}

fr_result fr_entity_spawn(fr_registry *registry, const fr_spawn_desc *desc) {
    return desc != NULL && desc->count == 1 && desc->init == NULL && desc->context.copy_size == 0 &&
                   try_spawn_one(registry, desc->values, desc->value_count)
               ? FR_OK
               : spawn(registry, &fr_spawn_command, FR_NO_ENTITY, desc);
}

static fr_result change_resource(fr_registry *registry, const fr_command_type *command,
                                 fr_type type, const void *value) {
    const fr_result result = fr_submit_one(registry, command, FR_NO_ENTITY, type, value);
    fr_call call;
    if (result == FR_OK && fr_call_begin(&call, registry, FR_ASYNC_CALL, command->call)) {
        fr_call_note_user(&call, fr_component_of(&registry->components, type),
                          FR_USER_WRITES_RESOURCE);
    }
    return result;
}

fr_result fr_resource_set(fr_registry *registry, fr_type type, const void *value) {
    return change_resource(registry, &fr_set_resource_command, type, value);
}

fr_result fr_resource_remove(fr_registry *registry, fr_type type) {
    return change_resource(registry, &fr_remove_resource_command, type, NULL);
}

fr_result fr_entity_set_parent(fr_registry *registry, fr_entity child, fr_entity parent) {
    return is_at_rest(registry) && fr_parents_try_set(&registry->hierarchy, child, parent)
               ? FR_OK
               : fr_submit_link(registry, child, parent);
}

fr_result fr_entity_set_enabled(fr_registry *registry, fr_entity root, bool enabled) {
    return fr_submit_one(registry, enabled ? &fr_enable_command : &fr_disable_command, root,
                         FR_ID(fr_disabled), NULL);
}

fr_entity fr_entity_if_alive(fr_entity entity) {
    return fr_marked(entity);
}

fr_entity fr_entity_clone(fr_registry *registry, fr_entity source, const fr_value *values,
                          size_t value_count) {
    return fr_submit_creation(registry, &fr_clone_command, source, values, value_count);
}

fr_result fr_prefab_make(fr_registry *registry, fr_entity root) {
    return fr_submit_one(registry, &fr_make_prefab_command, root, FR_ID(fr_prefab), NULL);
}

fr_entity fr_prefab_instantiate(fr_registry *registry, fr_entity prefab, const fr_value *values,
                                size_t value_count) {
    return fr_submit_creation(registry, &fr_instantiate_command, prefab, values, value_count);
}

fr_result fr_prefab_spawn(fr_registry *registry, fr_entity prefab, const fr_spawn_desc *desc) {
    return spawn(registry, &fr_spawn_prefab_command, prefab, desc);
}
