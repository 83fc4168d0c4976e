/* Keeps the snapshots that history.h describes. Each is taken when a physics step and an AI step
 * have both just ended, so play resumes from it with the two in their usual rhythm. */
#include "history.h"

static void record(fr_registry *registry, History *history) {
    history->newest = (history->newest + 1) % HISTORY_LENGTH;
    history->count += history->count < HISTORY_LENGTH;
    fr_snapshot_take(registry, history->ring[history->newest]); /* reuses its memory */
}

/* Stops at a defeat, so that the way back stays open however long the player thinks it over. */
static void record_play(fr_registry *registry, void *self, float dt) {
    (void)dt;
    if (fr_entity_alive(registry, FR_RESOURCE(registry, Game)->ship)) {
        record(registry, self);
    }
}

/* Makes the present the only moment there is. */
static void forget(fr_registry *registry, History *history) {
    history->count = 0;
    history->lag = 0;
    record(registry, history);
}

void history_rewind(fr_registry *registry, History *history, bool held, float dt) {
    const float spacing = 1.0f / AI_RATE;
    bool moved = held && !history->rewinding;
    history->rewinding = held;
    history->lag = held ? history->lag + 2 * dt : 0;
    while (history->lag >= spacing && history->count > 1) {
        history->lag -= spacing;
        history->newest = (history->newest + HISTORY_LENGTH - 1) % HISTORY_LENGTH;
        history->count--;
        moved = true;
    }
    if (history->count == 1) {
        history->lag = 0;
    }
    if (moved) {
        fr_snapshot_restore(registry, history->ring[history->newest]);
    }
}

void history_restart(fr_registry *registry, History *history) {
    fr_snapshot_restore(registry, history->start);
    forget(registry, history);
}

const char *history_load(fr_registry *registry, History *history, const char *path) {
    record(registry, history);
    if (fr_world_load_file(registry, path, NULL) != FR_OK) {
        return fr_last_error_message();
    }
    if (!FR_RESOURCE(registry, Game)) {
        fr_snapshot_restore(registry, history->ring[history->newest]);
        return "the file holds a world, but no game of swarm";
    }
    forget(registry, history);
    return NULL;
}

static fr_result start_history(fr_registry *registry, void *self) {
    History *history = self;
    /* Without the pipelines' accumulators, a restore leaves real-time pacing alone. */
    const fr_snapshot_desc desc = {.without_time = true};
    history->start = fr_snapshot_create(registry, &desc);
    for (size_t i = 0; i < HISTORY_LENGTH; i++) {
        history->ring[i] = fr_snapshot_create(registry, &desc);
    }
    forget(registry, history);
    return fr_snapshot_take(registry, history->start);
}

static void end_history(fr_registry *registry, void *self) {
    (void)registry;
    History *history = self;
    fr_snapshot_destroy(history->start);
    for (size_t i = 0; i < HISTORY_LENGTH; i++) {
        fr_snapshot_destroy(history->ring[i]);
    }
}

const fr_system_vtable history_system = {
    .name = "history",
    .state_size = sizeof(History),
    .init = start_history,
    .destroy = end_history,
    .post_update = record_play,
};
