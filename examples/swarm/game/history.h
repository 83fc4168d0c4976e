/* Going back in time: by a ring of snapshots, to the start, or to a save file. Systems inject it as
 * "history". Call these functions between frames. */
#ifndef SWARM_HISTORY_H
#define SWARM_HISTORY_H

#include "game.h"

enum {
    HISTORY_SECONDS = 5,
    HISTORY_LENGTH = HISTORY_SECONDS * AI_RATE
};

typedef struct History {
    fr_snapshot *start;
    fr_snapshot *ring[HISTORY_LENGTH]; /* one for each AI step */
    uint32_t newest, count;
    bool rewinding;
    float lag; /* while rewinding: how long before the restored moment to show the world */
} History;

/* Call on each frame. While `held`, it goes back at twice the speed of play. */
void history_rewind(fr_registry *registry, History *history, bool held, float dt);
void history_restart(fr_registry *registry, History *history);
/* Returns NULL, or why the file could not be loaded; the world is then as it was. */
const char *history_load(fr_registry *registry, History *history, const char *path);

#endif
