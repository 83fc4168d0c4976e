/* A tick is a row of steps: what precedes the first system, then in each phase its systems and its
 * sync point. This is what the verifier keeps of one. To look, it finishes the passes, which nobody
 * can tell, and never runs a sync point, which a game could. */
#ifndef FR_DEBUG_STEP_H
#define FR_DEBUG_STEP_H

#include "debug/notes.h"

typedef enum fr_step_kind {
    FR_STEP_INPUT,
    FR_STEP_SYSTEM,
    FR_STEP_SYNC
} fr_step_kind;

/* That a sync point called an observer or listener of this owner. */
typedef struct fr_callback {
    uint64_t owner;
    fr_type event; /* 0 for an observer */
} fr_callback;

typedef FR_ARRAY_OF(fr_callback) fr_callbacks;

typedef struct fr_step {
    fr_step_kind kind;
    fr_system_id system;
    size_t phase;
    bool enabled; /* of the input: whether there is a before_tick */
    bool synced;  /* whether a sync point ran in it */
    fr_notes notes;
    fr_callbacks callbacks; /* each once */
    uint64_t hash;          /* of the world after it */
    fr_snapshot *snapshot;  /* of that world; NULL if none was needed */
} fr_step;

typedef FR_ARRAY_OF(fr_step) fr_steps;

/* Fills in the hash and, if `wanted`, the snapshot, unless the hash is `*known`. `known` may be
 * NULL. Pending entities count as bare ones. No pass may be running. Raises. */
fr_result fr_step_read_world(fr_step *step, fr_world *world, const uint64_t *known, bool wanted);
size_t fr_step_bytes(const fr_step *step);
/* Keeps the array's room. */
void fr_steps_clear(fr_steps *steps, fr_memory *memory);

#endif
