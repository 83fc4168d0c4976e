/* `dt` and rates are floats, so k frames never quite add up to an interval. An accumulator that
 * comes within a tolerance of a whole number of intervals is set to exactly that, which keeps the
 * error from ever building up. */
#include "runtime/system/schedule.h"

/* Of an interval: covers the drift of some 150 runs between two frames that end on one. */
#define DRIFT 2e-5
/* Of any span of time: the rounding of `dt` and of a rate together. */
#define FLOAT_ERROR 3e-7
/* Seconds. Pipelines share one tolerance, which keeps them in phase. But that of a longer span
 * holds only for its own steps, as a fast pipeline would gain or lose that much each frame. */
#define LONGEST_SHARED_SPAN 16.0
/* Of one pipeline in one frame. A float `dt` cannot even tell greater numbers apart. */
#define MOST_STEPS 16777216.0

static double least(double a, double b) {
    return a < b ? a : b;
}

static double greatest(double a, double b) {
    return a > b ? a : b;
}

bool fr_schedule_update(fr_schedule *schedule, const fr_system_manager *systems) {
    if (schedule->edits == systems->edits) {
        return true;
    }
    size_t listed = 0;
    for (size_t i = 0; i < systems->pipelines.count; i++) {
        listed += systems->pipelines.items[i]->systems.count;
    }
    fr_memory *memory = &systems->env->memory;
    if (!FR_RESERVE(memory, &schedule->all, systems->pipelines.count) ||
        !FR_RESERVE(memory, &schedule->calls, listed * FR_PHASE_COUNT)) {
        return false;
    }
    schedule->edits = systems->edits;
    schedule->all.count = systems->pipelines.count;
    schedule->calls.count = 0;
    for (size_t i = 0; i < systems->pipelines.count; i++) {
        fr_pipeline *pipeline = systems->pipelines.items[i];
        pipeline->scheduled_at = i;
        fr_scheduled *entry = &schedule->all.items[i];
        *entry = (fr_scheduled){pipeline->id, .calls = {schedule->calls.count},
                                .simulation = pipeline->simulation};
        for (size_t phase = 0; phase < FR_PHASE_COUNT; phase++) {
            for (size_t k = 0; k < pipeline->systems.count; k++) {
                fr_service *service = fr_systems_find_system(systems, pipeline->systems.items[k]);
                if (service->stage == FR_SERVICE_BUILT && service->phases[phase] != NULL) {
                    schedule->calls.items[schedule->calls.count++] =
                        (fr_phase_call){service, .state = (uintptr_t)service->state};
                }
            }
            entry->calls[phase + 1] = schedule->calls.count;
        }
    }
    return true;
}

void fr_schedule_destroy(fr_schedule *schedule, fr_memory *memory) {
    FR_RELEASE_ARRAY(memory, &schedule->all);
    FR_RELEASE_ARRAY(memory, &schedule->calls);
}

/* Returns whether an ordinary pipeline with a rate runs. */
static bool advance_paced(fr_pipeline *pipeline, double interval, double dt, double max_lag) {
    double time = pipeline->accumulator + dt;
    const double whole = (double)(uint32_t)least(time / interval + 0.5, UINT32_MAX) * interval;
    /* Never a large part of a frame; never 0, as subtracting intervals rounds too. */
    const double tolerance = least(DRIFT * interval + FLOAT_ERROR * time, dt / 4) + 1e-12 * time;
    if (whole > 0 && time - whole <= tolerance && whole - time <= tolerance) {
        time = whole;
    }
    const bool ready = time >= interval;
    time -= ready ? interval : 0;
    pipeline->accumulator = time >= interval ? least(time, max_lag) : time;
    return ready;
}

/* The accumulator of a catch-up pipeline, once it has been given the frame's time. */
static double credit(const fr_pipeline *pipeline, double interval, double dt, double max_lag) {
    return least(pipeline->accumulator + least(dt, max_lag), max_lag + interval);
}

fr_result fr_schedule_check(const fr_schedule *schedule, float dt) {
    if (FR_LIKELY(schedule->max_lag * FR_FASTEST_CATCH_UP < MOST_STEPS)) {
        return FR_OK;
    }
    for (size_t i = 0; i < schedule->systems->pipelines.count; i++) {
        const fr_pipeline *pipeline = schedule->systems->pipelines.items[i];
        const double interval = fr_pipeline_interval(pipeline);
        const double due = credit(pipeline, interval, dt, schedule->max_lag);
        if (pipeline->enabled && pipeline->catch_up && interval > 0 &&
            due > MOST_STEPS * interval) {
            return fr_raise(FR_ERROR_LIMIT,
                            "with a dt of %g, pipeline \"%s\" has %.3g steps due, and a frame runs "
                            "%.0f at most; lower dt or max_lag, or disable and enable the "
                            "pipeline to drop its backlog",
                            (double)dt, pipeline->name, due / interval, MOST_STEPS);
        }
    }
    return FR_OK;
}

/* How long ago its oldest step fell due. */
static double age_of(const fr_scheduled *entry) {
    return entry->backlog - entry->interval;
}

/* Another step that is this close in time to one of the pipeline's shares its round. */
static double same_moment(const fr_schedule *schedule, const fr_scheduled *entry) {
    const fr_intervals *all = &schedule->intervals[entry->simulation];
    const double span = greatest(entry->span, least(all->longest, LONGEST_SHARED_SPAN));
    return least(DRIFT * all->shortest + FLOAT_ERROR * span, all->shortest / 4);
}

/* A step that is this close to the end of the frame is at its end. */
static double on_time(const fr_schedule *schedule, const fr_scheduled *entry) {
    return least(same_moment(schedule, entry), schedule->dt / 4);
}

/* Of that kind of pipeline. NULL if no step is due. */
static const fr_scheduled *oldest_step(const fr_schedule *schedule, bool simulation) {
    const fr_scheduled *oldest = NULL;
    for (size_t i = 0; i < schedule->pipelines.count; i++) {
        const fr_scheduled *entry = &schedule->pipelines.items[i];
        if (entry->part == FR_PART_STEPS && entry->simulation == simulation &&
            (oldest == NULL || age_of(entry) > age_of(oldest))) {
            oldest = entry;
        }
    }
    return oldest != NULL && age_of(oldest) >= -on_time(schedule, oldest) ? oldest : NULL;
}

bool fr_schedule_next_step(fr_schedule *schedule) {
    fr_scheduled *begin = schedule->pipelines.items;
    fr_scheduled *end = begin + schedule->pipelines.count;
    const fr_scheduled *oldest = oldest_step(schedule, true);
    const fr_scheduled *presenting = oldest_step(schedule, false);
    if (oldest == NULL || (presenting != NULL &&
                           age_of(presenting) > age_of(oldest) + same_moment(schedule, oldest))) {
        oldest = presenting;
    }
    if (oldest == NULL) {
        return false;
    }
    /* Coinciding steps all take the moment of the fastest, so their pipelines stay in phase. */
    const fr_scheduled *fastest = oldest;
    for (fr_scheduled *entry = begin; entry < end; entry++) {
        entry->runs =
            entry->part == FR_PART_STEPS && entry->simulation == oldest->simulation &&
            age_of(entry) >=
                age_of(oldest) - same_moment(schedule, entry->span > oldest->span ? entry : oldest);
        fastest = entry->runs && entry->interval < fastest->interval ? entry : fastest;
    }
    const double moment = age_of(fastest);
    const double rounding = moment <= on_time(schedule, fastest) ? moment : 0;
    schedule->moment = moment - rounding;
    for (fr_scheduled *entry = begin; entry < end; entry++) {
        if (entry->runs) {
            entry->backlog = moment - rounding;
        } else if (entry->simulation == oldest->simulation &&
                   (on_time(schedule, entry) >= on_time(schedule, fastest) ||
                    greatest(rounding, -rounding) <= on_time(schedule, entry) / 2)) {
            entry->backlog -= rounding;
        }
    }
    return true;
}

/* Goes through the steps once in advance, so that systems see the accumulators as the frame will
 * leave them. */
static void settle_accumulators(fr_schedule *schedule, const fr_system_manager *systems) {
    while (fr_schedule_next_step(schedule)) {
    }
    for (size_t i = 0; i < schedule->pipelines.count; i++) {
        fr_scheduled *entry = &schedule->pipelines.items[i];
        fr_pipeline *pipeline = systems->pipelines.items[i];
        if (entry->part == FR_PART_STEPS) {
            const double credited = pipeline->accumulator;
            pipeline->accumulator = greatest(entry->backlog, 0);
            entry->backlog = credited;
        }
    }
}

static void start_steps(fr_schedule *schedule, fr_scheduled *entry, double interval,
                        double backlog) {
    entry->part = FR_PART_STEPS;
    entry->dt = (float)interval;
    entry->interval = interval;
    entry->backlog = backlog;
    entry->span = greatest(interval, backlog);
    fr_intervals *all = &schedule->intervals[entry->simulation];
    all->shortest = all->shortest > 0 ? least(all->shortest, interval) : interval;
    all->longest = greatest(all->longest, entry->span);
}

void fr_schedule_advance(fr_schedule *schedule, const fr_system_manager *systems, float dt) {
    const double max_lag = schedule->max_lag;
    schedule->intervals[false] = schedule->intervals[true] = (fr_intervals){0};
    schedule->dt = dt;
    schedule->replanned = false;
    schedule->catches_up = false;
    schedule->pipelines.items = schedule->all.items;
    schedule->pipelines.count = schedule->all.count;
    for (size_t i = 0; i < schedule->pipelines.count; i++) {
        fr_pipeline *pipeline = systems->pipelines.items[i];
        fr_scheduled *entry = &schedule->pipelines.items[i];
        const double interval = fr_pipeline_interval(pipeline);
        pipeline->switched = false;
        pipeline->rerated = false;
        entry->dt = interval > 0 ? (float)interval : dt;
        const bool kind = entry->simulation;
        entry->part = (kind ? schedule->intervals[kind].shortest > 0 : schedule->catches_up)
                          ? FR_PART_AFTER
                          : FR_PART_BEFORE;
        if (!pipeline->enabled) {
            entry->part = FR_PART_NONE;
        } else if (interval == 0) {
            pipeline->accumulator = 0;
        } else if (!pipeline->catch_up) {
            entry->part =
                advance_paced(pipeline, interval, dt, max_lag) ? entry->part : FR_PART_NONE;
        } else {
            pipeline->accumulator = credit(pipeline, interval, dt, max_lag);
            start_steps(schedule, entry, interval, pipeline->accumulator);
            schedule->catches_up = true;
        }
    }
    if (schedule->catches_up) {
        settle_accumulators(schedule, systems);
    }
}

void fr_schedule_follow_switches(fr_schedule *schedule, fr_system_manager *systems, bool in_steps) {
    systems->any_switched = false;
    for (size_t i = 0; i < schedule->pipelines.count; i++) {
        fr_scheduled *entry = &schedule->pipelines.items[i];
        fr_pipeline *pipeline = fr_pipelines_find(systems, entry->id, NULL);
        if (pipeline == NULL || !(pipeline->switched || pipeline->rerated)) {
            continue;
        }
        const double interval = fr_pipeline_interval(pipeline);
        const bool goes_on = !pipeline->switched && entry->part == FR_PART_STEPS;
        pipeline->switched = false;
        pipeline->rerated = false;
        schedule->replanned = true;
        entry->part = FR_PART_NONE;
        if ((goes_on || in_steps) && pipeline->enabled && pipeline->catch_up && interval > 0) {
            /* The time that it had waited at a lower rate makes one step due, not a burst. */
            const double left =
                in_steps ? schedule->moment : least(schedule->dt, schedule->max_lag);
            const double backlog = goes_on ? least(entry->backlog, left + interval) : left;
            start_steps(schedule, entry, interval, least(backlog, MOST_STEPS * interval));
        }
    }
}

void fr_schedule_end_steps(const fr_schedule *schedule) {
    for (size_t i = 0; schedule->replanned && i < schedule->pipelines.count; i++) {
        const fr_scheduled *entry = &schedule->pipelines.items[i];
        fr_pipeline *pipeline = entry->simulation && entry->part == FR_PART_STEPS
                                    ? fr_pipelines_find(schedule->systems, entry->id, NULL)
                                    : NULL;
        if (pipeline != NULL) {
            pipeline->accumulator = greatest(entry->backlog, 0);
        }
    }
}

void fr_schedule_choose_part(fr_schedule *schedule, fr_frame_part part) {
    for (size_t i = 0; i < schedule->pipelines.count; i++) {
        schedule->pipelines.items[i].runs = schedule->pipelines.items[i].part == part;
    }
}

/* An `init` may have unregistered the pipeline. */
void fr_schedule_choose_one(fr_schedule *schedule, fr_pipeline_id id, float dt) {
    const fr_pipeline *pipeline = fr_pipelines_find(schedule->systems, id, NULL);
    schedule->pipelines.count = 0;
    if (pipeline != NULL) {
        fr_scheduled *entry = &schedule->all.items[pipeline->scheduled_at];
        entry->runs = true;
        entry->dt = dt;
        schedule->pipelines.items = entry;
        schedule->pipelines.count = 1;
    }
}
