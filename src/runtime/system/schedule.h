/* What a frame runs, and when. It is a copy of the pipelines, made before the frame, so that
 * systems can edit those freely. */
#ifndef FR_RUNTIME_SYSTEM_SCHEDULE_H
#define FR_RUNTIME_SYSTEM_SCHEDULE_H

#include "runtime/system/system_manager.h"

/* The parts of a frame. Without catch-up pipelines there is only the first. */
typedef enum fr_frame_part {
    FR_PART_NONE,
    FR_PART_BEFORE,
    FR_PART_STEPS,
    FR_PART_AFTER
} fr_frame_part;

/* One system's turn in a phase. The addresses only serve to fetch ahead, and may be stale. */
typedef struct fr_phase_call {
    fr_service *service;
    uintptr_t state;
    uintptr_t query; /* fr_env.last_query, as it last left that */
} fr_phase_call;

typedef struct fr_scheduled {
    fr_pipeline_id id;
    size_t calls[FR_PHASE_COUNT + 1]; /* where each phase's systems begin in fr_schedule.calls */
    bool runs;                        /* in the round at hand */
    float dt;
    fr_frame_part part;
    bool simulation;
    /* For a catch-up pipeline: */
    double interval;
    double backlog;
    double span; /* the longest time that the frame has measured for it, whose rounding it bears */
} fr_scheduled;

static inline bool fr_scheduled_runs_in(const fr_scheduled *entry, size_t phase) {
    return entry->runs && entry->calls[phase] < entry->calls[phase + 1];
}

/* Of the catch-up pipelines of one kind; 0 if there are none. The tolerances follow from these.
 * Simulation pipelines and presenting ones each have their own, and their steps share no round, so
 * that what one peer presents cannot shift its simulation. */
typedef struct fr_intervals {
    double shortest;
    double longest; /* of their spans */
} fr_intervals;

typedef struct fr_schedule {
    const fr_system_manager *systems;
    FR_ARRAY_OF(fr_scheduled) all;
    /* The part of `all` that the frame looks at. */
    struct {
        fr_scheduled *items;
        size_t count;
    } pipelines;
    FR_ARRAY_OF(fr_phase_call) calls;
    uint64_t edits; /* of the system manager, when it was copied */
    double max_lag;
    bool catches_up;
    bool replanned; /* the simulation's steps are no longer those that the frame began with */
    double dt;
    double moment;             /* of the latest step: how long before the end of the frame */
    fr_intervals intervals[2]; /* by fr_scheduled.simulation */
} fr_schedule;

/* Precedes a frame. False if there is no memory. */
bool fr_schedule_update(fr_schedule *schedule, const fr_system_manager *systems);
void fr_schedule_destroy(fr_schedule *schedule, fr_memory *memory);

/* Raises if a catch-up pipeline would have too many steps to run in a frame of that length. */
fr_result fr_schedule_check(const fr_schedule *schedule, float dt);
/* Credits the frame's time to the pipelines, and takes from them all that the frame will run. */
void fr_schedule_advance(fr_schedule *schedule, const fr_system_manager *systems, float dt);

/* Follows a round in which simulation pipelines were enabled, disabled or given another rate. One
 * that is disabled runs no more. A catch-up pipeline that a step enables gets the rest of the
 * frame's time, and a new rate holds from the next step, so that nothing depends on where frames
 * end. */
void fr_schedule_follow_switches(fr_schedule *schedule, fr_system_manager *systems, bool in_steps);
/* Follows the last step. */
void fr_schedule_end_steps(const fr_schedule *schedule);

/* These choose the pipelines of the next round. The first gives false once no step is due. */
bool fr_schedule_next_step(fr_schedule *schedule);
void fr_schedule_choose_part(fr_schedule *schedule, fr_frame_part part);
void fr_schedule_choose_one(fr_schedule *schedule, fr_pipeline_id id, float dt);

#endif
