/* The explorer as a tool of the registry: its public call, and what it does before each frame. */
#include <stdio.h>
#include <stdlib.h>

#include "explorer/routes/routes.h"
#include "explorer/server/server.h"

#define TOOL_NAME "fr.Explorer"
#define DEFAULT_HISTORY ((size_t)256 << 20)
#define DEFAULT_TIMEOUT 5.0f
#define TRACE_BYTES ((size_t)4 << 20)
/* Requests get a tenth of a frame's time, within these bounds, and take turns in slices. */
#define LEAST_SHARE FR_MILLISECOND
#define MOST_SHARE (5 * FR_MILLISECOND)
#define SLICE (FR_MILLISECOND / 4)
#define PAUSED_FRAME (FR_SECOND / 60)
#define COPY_LIFETIME (3 * FR_SECOND)

typedef struct explorer {
    fr_server server;
    fr_session session;
    fr_explorer_desc desc;
    long process;
    bool watched;
    uint64_t left_at; /* when the last frame was let go; 0 if no page was open */
    uint64_t held;    /* for how long it was paused before that */
    float last_dt;
} explorer;

/* ---- The page comes and goes ---- */

static void stop_own_profiler(explorer *self) {
    fr_profiler_desc running;
    if (fr_profiler_get(self->session.game, &running) && running.context == self) {
        fr_profiler_stop(self->session.game);
    }
}

/* Nothing that a page began outlasts it, so a closed tab leaves no game frozen or slow. */
static void follow_page(explorer *self) {
    fr_session *session = &self->session;
    const bool watched = fr_mailbox_is_watched(&self->server.mailbox);
    if (watched && !fr_profiler_get(session->game, NULL)) {
        fr_profiler_start(session->game,
                          &(fr_profiler_desc){.max_bytes = TRACE_BYTES, .context = self});
    } else if (!watched && self->watched) {
        stop_own_profiler(self);
        session->paused = false;
        session->history.recording = self->desc.record;
        fr_history_close_copies(&session->history, UINT64_MAX);
        if (!self->desc.record) {
            fr_history_clear(&session->history);
        }
    }
    self->watched = watched;
}

/* ---- Requests ---- */

/* Until the deadline, or a pause begins or ends. Only a pause waits for requests to come. */
static void serve_until(explorer *self, uint64_t deadline) {
    fr_session *session = &self->session;
    const bool paused = session->paused;
    for (uint64_t now;
         !session->stepping && session->paused == paused && (now = fr_platform_now()) < deadline;) {
        fr_request *request = fr_mailbox_take(&self->server.mailbox, paused ? deadline - now : 0);
        if (request == NULL) {
            break;
        }
        follow_page(self);
        request->deadline = fr_platform_now() + SLICE;
        fr_mailbox_give_back(&self->server.mailbox, request, fr_route_step(session, request));
    }
}

static void hold_while_paused(explorer *self) {
    fr_session *session = &self->session;
    while (session->paused && !session->stepping) {
        const uint64_t began = fr_platform_now();
        if (self->desc.while_paused != NULL &&
            !self->desc.while_paused(session->game, self->desc.context)) {
            session->paused = false;
            break;
        }
        /* However slowly the game draws, requests get half of the time. */
        const uint64_t drawing = fr_platform_now() - began;
        serve_until(self, began + (drawing < PAUSED_FRAME / 2 ? PAUSED_FRAME : 2 * drawing));
        follow_page(self);
    }
}

/* ---- Frames ---- */

/* A game that reads a clock finds the whole pause in its next dt. A fixed dt stays as it is. */
static void take_pause_out_of(explorer *self, float *dt) {
    const float held = (float)((double)self->held / (double)FR_SECOND);
    if (self->held >= 2 * PAUSED_FRAME && *dt >= held && *dt - self->last_dt > held / 2) {
        *dt = self->last_dt;
    }
    self->last_dt = *dt;
    self->held = 0;
}

/* Gives how long the requests may take. */
static uint64_t time_last_frame(explorer *self, uint64_t now) {
    if (self->left_at == 0) {
        return LEAST_SHARE;
    }
    const uint64_t elapsed = now - self->left_at;
    self->session.times[self->session.timed++ % FR_TIMES_KEPT] =
        elapsed / 1000 < UINT32_MAX ? (uint32_t)(elapsed / 1000) : UINT32_MAX;
    const uint64_t share = elapsed / 10 < MOST_SHARE ? elapsed / 10 : MOST_SHARE;
    return share > LEAST_SHARE ? share : LEAST_SHARE;
}

static void attend(explorer *self) {
    fr_session *session = &self->session;
    const uint64_t share = time_last_frame(self, fr_platform_now());
    follow_page(self);
    if (session->history.recording) {
        fr_history_record(&session->history, session->frame);
    }
    const uint64_t began = fr_platform_now();
    if (!session->paused) {
        serve_until(self, began + share);
    }
    if (session->paused) {
        hold_while_paused(self);
        self->held += fr_platform_now() - began;
    }
    session->stepping = false;
    fr_history_cut(&session->history, session->frame + 1);
    const uint64_t now = fr_platform_now();
    fr_history_close_copies(&session->history, now > COPY_LIFETIME ? now - COPY_LIFETIME : 0);
    self->left_at = self->watched ? now : 0;
}

static void before_game_frame(fr_registry *registry, void *context, float *dt) {
    (void)registry;
    explorer *self = context;
    if (dt != NULL) {
        take_pause_out_of(self, dt);
    }
    if (self->watched || self->session.paused || self->session.history.recording ||
        atomic_load_explicit(&self->server.mailbox.wanted, memory_order_relaxed)) {
        attend(self);
    }
    self->session.frame++;
}

/* The recorded frames may hold values that only the type's code can destroy, and cannot be shown
 * once another layout has its name. */
static void forget_type(fr_registry *registry, void *context, fr_type type) {
    (void)registry;
    explorer *self = context;
    fr_history_clear(&self->session.history);
    fr_session_note_unregistered(&self->session, type);
}

/* ---- Starting and stopping ---- */

static void end_explorer(fr_registry *registry, void *context) {
    (void)registry;
    explorer *self = context;
    /* The child of a fork has none of the server's threads to wait for. */
    if (self->server.context != NULL && self->process == fr_platform_process()) {
        fr_server_stop(&self->server);
    }
    stop_own_profiler(self);
    fr_history_clear(&self->session.history);
    free(self);
}

static explorer *new_explorer(fr_registry *registry, const fr_explorer_desc *desc) {
    explorer *self = calloc(1, sizeof *self);
    if (self != NULL) {
        self->desc = *desc;
        self->process = fr_platform_process();
        self->session.game = registry;
        self->session.paused = desc->paused;
        snprintf(self->session.title, sizeof self->session.title, "%s",
                 desc->title != NULL ? desc->title : "");
        self->session.history.game = registry;
        self->session.history.recording = desc->record;
        self->session.history.budget =
            desc->history_bytes != 0 ? desc->history_bytes : DEFAULT_HISTORY;
    }
    return self;
}

static const char *refuse_start(fr_registry *registry, fr_result result, const char *message) {
    fr_tool_fail(registry, "fr_explorer_start", result, message);
    return NULL;
}

const char *fr_explorer_start(fr_registry *registry, const fr_explorer_desc *desc) {
    const fr_explorer_desc wanted = desc != NULL ? *desc : (fr_explorer_desc){0};
    if (wanted.port > UINT16_MAX) {
        return refuse_start(registry, FR_ERROR_ARGUMENT,
                            "the port is above 65535; choose a lower one, or 0 for any free one");
    }
    if (!(wanted.timeout >= 0 && wanted.timeout <= 3600)) {
        return refuse_start(registry, FR_ERROR_ARGUMENT, "the timeout must be 0 to 3,600 seconds");
    }
    explorer *self = new_explorer(registry, &wanted);
    if (self == NULL) {
        return refuse_start(registry, FR_ERROR_MEMORY, "out of memory; free some and try again");
    }
    const fr_tool_desc tool = {TOOL_NAME, before_game_frame, end_explorer, self, forget_type};
    if (fr_tool_attach(registry, &tool) != FR_OK) {
        free(self);
        return NULL;
    }
    char problem[256];
    const double timeout = (double)(wanted.timeout > 0 ? wanted.timeout : DEFAULT_TIMEOUT);
    const fr_result result = fr_server_start(&self->server, wanted.port, (uint64_t)(timeout * 1e9),
                                             problem, sizeof problem);
    if (result != FR_OK) {
        fr_tool_detach(registry, TOOL_NAME);
        return refuse_start(registry, result, problem);
    }
    return self->server.address;
}

fr_result fr_explorer_stop(fr_registry *registry) {
    return fr_tool_detach(registry, TOOL_NAME);
}
