/* The way of every structural call that is not a quick one: check it, then record it or make it. */
#include "registry/registry.h"

static fr_result check_alive(const fr_registry *registry, fr_entity entity) {
    return fr_record_of(&registry->entities, entity) != NULL ? FR_OK : fr_entity_stale(entity);
}

static fr_result check_particulars(const fr_registry *registry, const fr_scope *scope,
                                   const fr_request *request) {
    switch (request->kind) {
    case FR_DO_CREATE:
        return fr_check_timing(scope, "fr_entity_spawn");
    case FR_DO_CLONE:
    case FR_DO_INSTANTIATE: {
        const fr_result timely = fr_check_timing(scope, "fr_prefab_spawn");
        return timely != FR_OK ? timely : check_alive(registry, request->other);
    }
    case FR_DO_SPAWN:
        return fr_check_context(request->spawn->context);
    case FR_DO_SPAWN_PREFAB: {
        const fr_result kept = fr_check_context(request->spawn->context);
        return kept != FR_OK ? kept : check_alive(registry, request->entity);
    }
    case FR_DO_SET_RESOURCE:
    case FR_DO_REMOVE_RESOURCE:
        return fr_type_entry_of(request->values[0].type)->size == 0
                   ? fr_raise(FR_ERROR_ARGUMENT, "%s is a tag, and a resource needs a value",
                              fr_type_name(request->values[0].type))
                   : FR_OK;
    case FR_DO_SET_PARENT:
        if (request->other != FR_NO_ENTITY && check_alive(registry, request->other) != FR_OK) {
            return FR_ERROR_STALE;
        }
        if (request->other != FR_NO_ENTITY && request->other == request->entity) {
            return fr_raise(FR_ERROR_ARGUMENT,
                            "entity %u as its own parent would be a cycle; choose another",
                            fr_index_of(request->entity));
        }
        break;
    default:
        break;
    }
    return check_alive(registry, request->entity);
}

/* Only the driver may adopt a type, so an async callback's are adopted when they are applied. */
static fr_result check(fr_registry *registry, const fr_scope *scope, const fr_request *request) {
    fr_result result = fr_values_check(request->values, request->value_count);
    if (result == FR_OK) {
        result = check_particulars(registry, scope, request);
    }
    if (request->kind < FR_DO_REMOVE && !fr_scope_is_async(scope)) {
        for (size_t i = 0; i < request->value_count && result == FR_OK; i++) {
            result = fr_components_adopt(&registry->components, request->values[i].type, NULL);
        }
    }
    return result;
}

fr_entity *fr_request_destroys(fr_registry *registry, const fr_scope *scope, size_t count) {
    if (fr_scope_is_async(scope)) {
        return fr_record_destroys(&registry->recorder, scope, count);
    }
    fr_entity_manager *entities = &registry->entities;
    const size_t slots = fr_entities_used(entities);
    fr_entity *listed = FR_EXTEND(entities->memory, &entities->dying, slots)
                            ? fr_record_destroys(&registry->recorder, scope, count)
                            : NULL;
    registry->backlog |= listed != NULL ? FR_BACKLOG_RECORDED : 0;
    return listed;
}

void fr_mark_dying(fr_registry *registry, const fr_scope *scope, const fr_entity *entities,
                   size_t count) {
    for (size_t i = 0; !fr_scope_is_async(scope) && i < count; i++) {
        registry->entities.dying.items[fr_index_of(entities[i])] = true;
    }
}

void fr_apply_destroys_now(fr_registry *registry, const fr_scope *outer) {
    fr_scope scope;
    fr_begin_callbacks(registry, &scope, outer, FR_IN_ITERATION);
    fr_recorder_apply_destroys(&registry->recorder);
    fr_end_callbacks(registry, &scope, outer);
    registry->backlog = fr_recorder_has_entries(&registry->recorder) ? FR_BACKLOG_RECORDED : 0;
    fr_sync_if_due(registry, outer);
    fr_wind_up(registry, outer);
}

static fr_result record(fr_registry *registry, const fr_scope *scope, const fr_request *request,
                        fr_entity *made) {
    if (request->kind == FR_DO_DESTROY) {
        fr_entity *listed = fr_request_destroys(registry, scope, 1);
        if (listed == NULL) {
            return fr_no_memory();
        }
        *listed = request->entity;
        fr_mark_dying(registry, scope, listed, 1);
        return FR_OK;
    }
    const fr_result result = fr_record_change(&registry->recorder, scope, request, made);
    if (result == FR_OK && !fr_scope_is_async(scope)) {
        registry->backlog |= FR_BACKLOG_RECORDED;
    }
    return result;
}

/* The values are copied first: they may point into rows that the sync point or the change moves. */
static FR_NOINLINE fr_result make_now(fr_registry *registry, const fr_scope *outer,
                                      const fr_request *request, fr_entity *made) {
    char room[512];
    fr_arena arena = {NULL, room, sizeof room};
    fr_command *command = NULL;
    fr_result result =
        fr_command_build(&registry->world, &arena, request, registry->backlog != 0, 0, &command);
    if (result == FR_OK) {
        fr_sync_if_due(registry, outer);
        fr_scope scope;
        fr_begin_callbacks(registry, &scope, outer, FR_IN_ITERATION);
        result = fr_command_apply(&registry->world, command);
        *made = command->entity;
        fr_command_finish(&registry->world, command);
        fr_end_callbacks(registry, &scope, outer);
    }
    fr_arena_clear(&arena, &registry->env.blocks);
    if (result == FR_OK) {
        fr_sync_if_due(registry, outer);
        fr_wind_up(registry, outer);
    }
    return result;
}

fr_result fr_request_change(fr_registry *registry, const fr_request *request, fr_entity *made) {
    const char *call = fr_command_call(request->kind);
    const fr_scope *scope = fr_enter(registry, FR_ASYNC_CALL, call);
    if (scope == NULL) {
        return fr_last_error();
    }
    fr_entity entity = FR_NO_ENTITY;
    fr_result result = fr_command_spawns(request->kind) && request->spawn == NULL
                           ? fr_null_argument("desc")
                           : check(registry, scope, request);
    if (result == FR_OK) {
        result = (scope->where & FR_RECORDING) != 0 ? record(registry, scope, request, &entity)
                                                    : make_now(registry, scope, request, &entity);
    }
    if (result == FR_OK && made != NULL) {
        *made = entity;
    }
    return fr_leave(registry, call, result);
}
