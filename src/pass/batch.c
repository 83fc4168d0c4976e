#include "pass/batch.h"

#include "query/view.h"

/* Bounds the table of offsets, and the time spent asking passes that do not match. */
#define MOST_PASSES (FR_STRESS ? 5U : 32U)

static bool is_serial(const fr_pass *pass) {
    return (pass->query->uses & FR_USE_WRITE_RESOURCE) != 0;
}

/* The bits may show a conflict that is not there, which only costs a fusion. */
static uint32_t count_fusable(const fr_pass *first) {
    uint64_t written = 0;
    uint64_t looked_up = 0;
    uint32_t count = 0;
    for (const fr_pass *pass = first; pass != NULL && count < MOST_PASSES; pass = pass->next) {
        const fr_query *query = pass->query;
        if (is_serial(pass) || pass->float_mode != first->float_mode ||
            fr_view_limit(query) != fr_view_limit(first->query) ||
            ((query->written_bits & looked_up) | (query->looked_up_bits & written)) != 0) {
            break;
        }
        written |= query->written_bits;
        looked_up |= query->looked_up_bits;
        count++;
    }
    return count;
}

void fr_batch_plan_serial(fr_batch *batch, const fr_pass *pass) {
    batch->job =
        (fr_job){fr_batch_run_serial, 1, pass->query->cost, .float_mode = pass->float_mode};
    batch->first = pass;
    batch->pass_count = 1;
}

static bool reserve_stops(fr_batch *batch) {
    const fr_query *query = batch->first->query;
    size_t matches = 0;
    const fr_pass *pass = batch->first;
    for (uint32_t i = 0; i < batch->pass_count; i++, pass = pass->next) {
        matches += pass->query->match_count;
    }
    const size_t most_stops = fr_min(matches, query->components->occupied);
    batch->stops.count = 0;
    return FR_RESERVE(&query->env->memory, &batch->stops, most_stops) &&
           FR_RESERVE(&query->env->memory, &batch->offsets, most_stops * batch->pass_count);
}

static void add_stop(fr_batch *batch, fr_archetype *archetype, uint64_t plan) {
    const uint32_t view_rows = fr_view_rows(archetype, fr_view_limit(batch->first->query));
    archetype->plan = plan;
    archetype->planned = (uint32_t)batch->stops.count;
    memset(&batch->offsets.items[batch->stops.count * batch->pass_count], 0,
           batch->pass_count * sizeof(uint32_t));
    batch->stops.items[batch->stops.count++] = (fr_stop){archetype, batch->job.slices, view_rows};
    batch->job.slices += fr_view_count(archetype, view_rows);
}

bool fr_batch_plan(fr_batch *batch, const fr_pass *first) {
    if (is_serial(first)) {
        fr_batch_plan_serial(batch, first);
        return true;
    }
    batch->job = (fr_job){fr_batch_run_fused, .float_mode = first->float_mode};
    batch->first = first;
    batch->pass_count = count_fusable(first);
    if (!reserve_stops(batch)) {
        return false;
    }
    const uint64_t plan = ++first->query->components->plans;
    const fr_pass *pass = first;
    for (uint32_t i = 0; i < batch->pass_count; i++, pass = pass->next) {
        uint32_t offset = 1;
        for (const fr_match *match = fr_first_match(pass->query); match != NULL;
             match = fr_next_match(match)) {
            fr_archetype *archetype = match->archetype;
            if (archetype->plan != plan) {
                add_stop(batch, archetype, plan);
            }
            batch->offsets.items[(size_t)archetype->planned * batch->pass_count + i] = offset;
            offset += archetype->count;
        }
        batch->job.expected += offset > 1 ? pass->query->cost : 0;
    }
    return true;
}

const fr_pass *fr_batch_end(const fr_batch *batch) {
    const fr_pass *pass = batch->first;
    for (uint32_t i = 0; i < batch->pass_count; i++) {
        pass = pass->next;
    }
    return pass;
}

/* Fused passes are not timed one by one: equal shares add up rightly when they meet again. */
void fr_batch_learn(const fr_batch *batch) {
    const fr_pass *end = fr_batch_end(batch);
    uint32_t sharers = 0;
    for (const fr_pass *pass = batch->first; pass != end; pass = pass->next) {
        sharers += pass->query->match_count > 0;
    }
    for (const fr_pass *pass = batch->first; pass != end; pass = pass->next) {
        if (pass->query->match_count > 0) {
            fr_cost_learn(&pass->query->cost, fr_job_measured(&batch->job) / fr_max(sharers, 1));
        }
    }
}

void fr_batch_release(fr_batch *batch, fr_memory *memory) {
    FR_RELEASE_ARRAY(memory, &batch->stops);
    FR_RELEASE_ARRAY(memory, &batch->offsets);
}
