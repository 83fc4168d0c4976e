#include "explorer/routes/edit.h"

#include <string.h>

#include "explorer/leaves.h"

#define MOST_EDITED_BYTES 4096U

/* A text ends in zeroes, as hashes cover all of its array. */
static bool fits_leaf(fr_leaf leaf, const unsigned char *bytes, size_t size) {
    if (leaf.kind == FR_FIELD_CHAR) {
        return size < leaf.size || (size == 1 && leaf.size == 1);
    }
    return size == leaf.size && (leaf.kind != FR_FIELD_BOOL || bytes[0] <= 1);
}

bool fr_serve_set(fr_session *session, fr_request *request) {
    unsigned char bytes[MOST_EDITED_BYTES];
    const fr_entity entity = fr_param_entity(request, true);
    const fr_type type = fr_param_type(request, "type");
    const size_t offset = (size_t)fr_param_number(request, "offset", UINT32_MAX);
    const size_t size = fr_param_bytes(request, "bytes", bytes, sizeof bytes);
    const fr_leaf leaf = fr_leaf_at(session->game, type, offset);
    if (request->refusal != 0 || leaf.kind == 0) {
        return fr_refuse(request, FR_HTTP_MALFORMED, "No described field begins at that offset.");
    }
    if (!fits_leaf(leaf, bytes, size)) {
        return fr_refuse(request, FR_HTTP_MALFORMED, "The value does not fit the field.");
    }
    if (fr_value_in(session->game, entity, type) == NULL) {
        return fr_refuse(request, FR_HTTP_NOT_FOUND, "That component is no longer there.");
    }
    unsigned char *value = entity != FR_NO_ENTITY ? fr_entity_get_mut(session->game, entity, type)
                                                  : fr_resource_get_mut(session->game, type);
    if (value == NULL) {
        return fr_request_end(request, fr_last_error());
    }
    memset(value + offset, 0, leaf.size);
    memcpy(value + offset, bytes, size);
    return true;
}

bool fr_serve_add(fr_session *session, fr_request *request) {
    fr_registry *game = session->game;
    const fr_entity entity = fr_param_entity(request, false);
    const fr_type type = fr_param_type(request, "type");
    if (request->refusal != 0 || fr_entity_has(game, entity, type)) {
        return fr_refuse(request, FR_HTTP_CONFLICT, "The entity has that component already.");
    }
    /* A value without hooks would keep the type's next build from registering its own. */
    if (fr_session_is_unregistered(session, type)) {
        return fr_refuse(request, FR_HTTP_CONFLICT, "The game has unregistered that type.");
    }
    /* An add would take over what the defaults own. */
    fr_layout_desc layout = {0};
    if (!fr_owns_memory(game, type)) {
        fr_layout_get(game, type, &layout);
    }
    return fr_request_end(request,
                          fr_entity_add(game, entity, &(fr_value){type, layout.defaults}, 1));
}

bool fr_serve_remove(fr_session *session, fr_request *request) {
    const fr_entity entity = fr_param_entity(request, false);
    const fr_type type = fr_param_type(request, "type");
    return request->refusal != 0 ||
           fr_request_end(request, fr_entity_remove(session->game, entity, type));
}

bool fr_serve_rename(fr_session *session, fr_request *request) {
    char name[256];
    const fr_entity entity = fr_param_entity(request, false);
    fr_param_text(request, "name", name, sizeof name);
    return request->refusal != 0 ||
           fr_request_end(request, fr_entity_set_name(session->game, entity, name));
}

bool fr_serve_enable(fr_session *session, fr_request *request) {
    const fr_entity entity = fr_param_entity(request, false);
    const bool on = fr_param_number(request, "on", 1) != 0;
    return request->refusal != 0 ||
           fr_request_end(request, fr_entity_set_enabled(session->game, entity, on));
}

bool fr_serve_clone(fr_session *session, fr_request *request) {
    const fr_entity entity = fr_param_entity(request, false);
    if (request->refusal != 0) {
        return true;
    }
    const fr_parent parent = {fr_entity_parent(session->game, entity)};
    const fr_entity copy =
        fr_entity_clone(session->game, entity, &(fr_value){FR_ID(fr_parent), &parent},
                        parent.entity != FR_NO_ENTITY);
    fr_reply_entity(&request->reply, copy);
    return fr_request_end(request, copy != FR_NO_ENTITY ? FR_OK : fr_last_error());
}

bool fr_serve_destroy(fr_session *session, fr_request *request) {
    const fr_entity entity = fr_param_entity(request, false);
    return request->refusal != 0 ||
           fr_request_end(request, fr_entity_destroy(session->game, entity));
}
