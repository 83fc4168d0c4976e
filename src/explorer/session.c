#include "explorer/session.h"

#include <inttypes.h>

bool fr_require_pause(const fr_session *session, fr_request *request) {
    if (!session->paused) {
        fr_refuse(request, FR_HTTP_CONFLICT, "Pause the game first.");
    }
    return request->refusal == 0;
}

uint64_t fr_param_frame(const fr_session *session, fr_request *request, const char *name) {
    const uint64_t frame = fr_param_number(request, name, INT64_MAX);
    if (fr_history_snapshot(&session->history, frame) == NULL) {
        fr_refuse(request, FR_HTTP_NOT_FOUND, "Frame %" PRIu64 " is not recorded.", frame);
    }
    return frame;
}

fr_registry *fr_param_world(fr_session *session, fr_request *request, const char *name,
                            fr_copy_use use) {
    const uint64_t frame = fr_param_frame(session, request, name);
    if (!fr_require_pause(session, request)) {
        return NULL;
    }
    fr_registry *world = fr_history_open(&session->history, use, frame);
    fr_request_end(request, world != NULL ? FR_OK : fr_last_error());
    return world;
}

void fr_session_note_unregistered(fr_session *session, fr_type type) {
    session->unregistered[type / 8] |= (uint8_t)(1U << type % 8);
}

bool fr_session_is_unregistered(const fr_session *session, fr_type type) {
    return (session->unregistered[type / 8] & 1U << type % 8) != 0 &&
           !fr_component_get(session->game, type, NULL);
}
