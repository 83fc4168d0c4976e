/* Parts of a world: saving, copying, moving and streaming them. */
#include "base/os_file.h"
#include "persist/save/encode.h"
#include "persist/save/load.h"
#include "registry/call.h"

/* ---- Saving and streaming out ---- */

typedef struct part_request {
    const fr_entity *roots;
    size_t count;
    bool leaves;
    bool to_file;
    const char *path;
} part_request;

/* The world changes only once the bytes are safe. */
static fr_result save_listed(const fr_part *part, part_request request, fr_bytes *saved) {
    uint64_t id = 0;
    fr_away_part *away = NULL;
    fr_result result = fr_part_encode(part, saved, &id);
    if (result == FR_OK && request.leaves) {
        result = fr_part_plan_leaving(part, id, &away);
    }
    if (result == FR_OK && request.to_file) {
        result = fr_os_file_replace(request.path, saved->data, saved->size);
    }
    if (result == FR_OK && request.leaves) {
        fr_part_leave(part, away);
    } else {
        fr_away_part_delete(&part->world->env->memory, away);
    }
    return result;
}

static void begin_removal(const fr_call *call, fr_arguments arguments) {
    fr_call_note_change(call);
    fr_call_before_changes(call, arguments);
}

static fr_result save_part(fr_registry *registry, part_request request, fr_bytes *bytes,
                           const char *name) {
    fr_bytes saved = {0};
    if (bytes != NULL) {
        *bytes = saved;
    }
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, name)) {
        return fr_last_error();
    }
    if (request.to_file && request.path == NULL) {
        return fr_call_end(&call, fr_null_argument("path"));
    }
    if (request.leaves) {
        begin_removal(&call, (fr_arguments){{request.roots, request.path, bytes}});
    }
    fr_part part;
    fr_result result = fr_part_gather(&part, &registry->world, request.roots, request.count);
    result = result != FR_OK ? result : save_listed(&part, request, &saved);
    fr_part_release(&part);
    if (result == FR_OK && bytes != NULL) {
        *bytes = saved;
    } else {
        fr_save_release(&registry->env.memory, saved);
    }
    return fr_call_end(&call, result);
}

fr_result fr_part_save(fr_registry *registry, const fr_entity *roots, size_t count,
                       fr_bytes *bytes) {
    return save_part(registry, (part_request){roots, count, .leaves = false}, bytes, __func__);
}

fr_result fr_part_save_file(fr_registry *registry, const fr_entity *roots, size_t count,
                            const char *path) {
    return save_part(registry, (part_request){roots, count, .to_file = true, .path = path}, NULL,
                     __func__);
}

fr_result fr_part_stream_out(fr_registry *registry, const fr_entity *roots, size_t count,
                             fr_bytes *bytes) {
    return save_part(registry, (part_request){roots, count, .leaves = true}, bytes, __func__);
}

fr_result fr_part_stream_out_file(fr_registry *registry, const fr_entity *roots, size_t count,
                                  const char *path) {
    return save_part(registry,
                     (part_request){roots, count, .leaves = true, .to_file = true, .path = path},
                     NULL, __func__);
}

/* ---- Streaming in and discarding ---- */

static fr_load return_for(const fr_call *call, const fr_load_desc *desc) {
    fr_load load = fr_load_for(&call->registry->world, call->scope, desc);
    load.desc.merge = true;
    load.returns = true;
    return load;
}

fr_result fr_part_stream_in(fr_registry *registry, const void *data, size_t size,
                            const fr_load_desc *desc) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    fr_call_note_change(&call);
    fr_call_begin_load(&call, (fr_arguments){{data, desc}});
    return fr_call_end_load(&call, fr_load_bytes(return_for(&call, desc), data, size));
}

fr_result fr_part_stream_in_file(fr_registry *registry, const char *path,
                                 const fr_load_desc *desc) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    fr_call_note_change(&call);
    fr_call_begin_load(&call, (fr_arguments){{path, desc}});
    return fr_call_end_load(&call, fr_load_file(return_for(&call, desc), path));
}

fr_result fr_part_discard(fr_registry *registry, fr_entity entity) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    begin_removal(&call, (fr_arguments){0});
    return fr_call_end(&call, fr_change_discard(&registry->world, entity));
}

bool fr_entity_away(const fr_registry *registry, fr_entity entity) {
    return fr_may_ask(registry, FR_ASYNC_CALL, __func__) && fr_is_away(&registry->entities, entity);
}

uint64_t fr_part_id(const fr_registry *registry, fr_entity entity) {
    const fr_away_part *part = fr_may_ask(registry, FR_ASYNC_CALL, __func__)
                                   ? fr_away_part_of(&registry->entities, entity)
                                   : NULL;
    return part != NULL ? part->id : 0;
}

size_t fr_part_list(const fr_registry *registry, fr_entity *entities, size_t capacity) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_DRIVER_CALL, __func__)) {
        return 0;
    }
    if (entities == NULL && capacity > 0) {
        fr_call_end(&call, fr_null_argument("entities"));
        return 0;
    }
    const fr_away_parts *away = &registry->entities.away;
    for (size_t i = 0; i < capacity && i < away->all.count; i++) {
        entities[i] = away->all.items[i]->entities[0];
    }
    return away->all.count;
}

/* ---- Between registries ---- */

static fr_result load_handover(fr_world *from, fr_handover handover, const fr_call *to) {
    fr_part part;
    fr_bytes outline = {0};
    fr_result result = fr_part_gather(&part, from, handover.roots, handover.root_count);
    result = result != FR_OK ? result : fr_part_outline(&part, &outline);
    if (result == FR_OK) {
        fr_load load = fr_load_for(&to->registry->world, to->scope, &(fr_load_desc){.merge = true});
        handover.part = &part;
        load.handover = &handover;
        result = fr_load_bytes(load, outline.data, outline.size);
    }
    fr_save_release(&from->env->memory, outline);
    fr_part_release(&part);
    return result;
}

/* A failure is reported once: to `to` if it refuses the call, else to `from`. */
static fr_result hand_over(fr_registry *from, fr_handover handover, fr_registry *to,
                           const char *name) {
    fr_call calls[2];
    if (!fr_call_begin(&calls[0], from, FR_SYNCED_CALL, name)) {
        return fr_last_error();
    }
    if (to == NULL || to == from) {
        return fr_call_end(&calls[0], to == NULL ? fr_null_argument("to")
                                                 : fr_raise(FR_ERROR_ARGUMENT,
                                                            "`from` and `to` are one registry; use "
                                                            "fr_entity_clone"));
    }
    if (!fr_call_begin(&calls[1], to, FR_SYNCED_CALL, name)) {
        const fr_result refusal = fr_last_error();
        fr_call_end(&calls[0], FR_OK);
        return refusal;
    }
    const fr_arguments arguments = {{handover.roots, handover.arrived}};
    if (handover.moves) {
        begin_removal(&calls[0], arguments);
    }
    fr_call_note_change(&calls[1]);
    fr_call_begin_load(&calls[1], arguments);
    const fr_result result = load_handover(&from->world, handover, &calls[1]);
    fr_call_end_load(&calls[1], FR_OK);
    return fr_call_end(&calls[0], result);
}

fr_result fr_part_copy(fr_registry *from, const fr_entity *roots, size_t count, fr_registry *to,
                       fr_entity *arrived) {
    fr_handover handover = {.roots = roots, .root_count = count};
    handover.arrived = arrived;
    return hand_over(from, handover, to, __func__);
}

fr_result fr_part_move(fr_registry *from, const fr_entity *roots, size_t count, fr_registry *to,
                       fr_entity *arrived) {
    fr_handover handover = {.moves = true, .roots = roots, .root_count = count};
    handover.arrived = arrived;
    return hand_over(from, handover, to, __func__);
}
