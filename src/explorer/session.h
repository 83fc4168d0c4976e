/* What the driver knows of the explorer: all that a request can read or change. Only it may look.
 */
#ifndef FR_EXPLORER_SESSION_H
#define FR_EXPLORER_SESSION_H

#include "explorer/history.h"
#include "explorer/request.h"

#define FR_TIMES_KEPT 240U

typedef struct fr_session {
    fr_registry *game;
    char title[128];
    uint64_t frame; /* how many have run since the explorer started, less those that were rewound */
    uint64_t
        changes; /* by requests, so that each page of a paused game can tell when to look again */
    bool paused;
    bool stepping; /* one frame may run although it is paused */
    /* Microseconds from one frame to the next, the explorer's own aside, while a page is open. */
    uint32_t times[FR_TIMES_KEPT];
    uint64_t timed;
    fr_history history;
    uint8_t unregistered[(UINT16_MAX + 1) / 8]; /* a bit for each type that ever was */
} fr_session;

/* Works on a request until its deadline. Gives true once the reply is whole, or it is refused. */
typedef bool (*fr_step_fn)(fr_session *session, fr_request *request);

/* The number of a recorded frame. */
uint64_t fr_param_frame(const fr_session *session, fr_request *request, const char *name);
/* A copy of the frame that the parameter names. NULL after refusing the request. Making one takes
 * as long as the world is large, so the game has to be paused. */
fr_registry *fr_param_world(fr_session *session, fr_request *request, const char *name,
                            fr_copy_use use);
/* False after refusing the request. */
bool fr_require_pause(const fr_session *session, fr_request *request);

void fr_session_note_unregistered(fr_session *session, fr_type type);
/* Whether the game has unregistered the type, and not used it since. */
bool fr_session_is_unregistered(const fr_session *session, fr_type type);

#endif
