#include "world/query/written.h"

#include "world/storage/stamps.h"

/* In matches: those that share a sum, the shortest gap worth leaping, and what looking at one
 * written archetype costs. */
#define GROUP (FR_STRESS ? 2U : 128U)
#define LEAST_LEAP (FR_STRESS ? 1U : 64U)
#define VISIT_COST (FR_STRESS ? 1U : 4U)
#define FIRST_STEPS (FR_STRESS ? 1U : 16U)
#define FIND_COST (FR_STRESS ? 2U : 64U)
/* In tests of one row: what it costs to pass over a block, in the estimate and again in the run. */
#define BLOCK_COST (FR_STRESS ? 0U : 4U)

/* ---- Counting rows ---- */

static void recount(const fr_query *query, uint32_t index) {
    uint32_t *counts = query->rows.counts.items;
    const uint32_t count = fr_match_at(query, index)->archetype->count;
    counts[query->match_count + index / GROUP] += count - counts[index];
    counts[index] = count;
}

/* False if so many were written that it is better to start afresh. */
static bool recount_written(const fr_query *query) {
    const fr_component_manager *components = query->components;
    uint32_t visits = query->match_count / FIND_COST;
    FR_EACH_STAMPED (id, &components->written, query->rows.tick - 1) {
        const fr_archetype *archetype = components->archetypes.items[id];
        if (visits-- == 0) {
            return false;
        }
        if (archetype != NULL && archetype->count > 0 &&
            fr_query_matches_archetype(query, archetype)) {
            recount(query, fr_match_index(query, fr_matches_find(query, archetype)));
        }
    }
    return true;
}

/* False if there is no memory. */
static bool update_counts(fr_query *query) {
    const fr_component_manager *components = query->components;
    fr_row_counts *rows = &query->rows;
    if (rows->counts.count == 0 || rows->relistings != query->relistings ||
        (rows->version != components->version && !recount_written(query))) {
        const size_t count = query->match_count + fr_divide_up(query->match_count, GROUP);
        rows->counts.count = 0;
        if (!FR_EXTEND(&query->env->memory, &rows->counts, count)) {
            return false;
        }
        for (uint32_t index = 0; index < query->match_count; index++) {
            recount(query, index);
        }
    }
    rows->relistings = query->relistings;
    rows->version = components->version;
    rows->tick = components->clock;
    return true;
}

static uint32_t rows_before(const fr_query *query, uint32_t index) {
    const uint32_t *counts = query->rows.counts.items;
    uint32_t rows = 0;
    for (size_t group = 0; group < index / GROUP; group++) {
        rows += counts[query->match_count + group];
    }
    for (size_t i = index - index % GROUP; i < index; i++) {
        rows += counts[i];
    }
    return rows;
}

/* ---- Skipping ---- */

/* Moves an index that is on an unchanged match to the next changed one, or to the end. False if
 * that takes more visits. */
static bool leap(const fr_query *query, uint64_t since, size_t visits, uint32_t *index) {
    const fr_component_manager *components = query->components;
    const fr_archetype *from = fr_match_at(query, *index)->archetype;
    const fr_archetype *nearest = NULL;
    FR_EACH_STAMPED (id, &components->written, since) {
        const fr_archetype *archetype = components->archetypes.items[id];
        if (visits-- == 0) {
            return false;
        }
        if (archetype != NULL && archetype->count > 0 &&
            fr_query_matches_archetype(query, archetype) &&
            fr_archetype_precedes(from, archetype) &&
            (nearest == NULL || fr_archetype_precedes(archetype, nearest))) {
            nearest = archetype;
        }
    }
    if (!update_counts((fr_query *)query)) {
        return false;
    }
    *index = nearest != NULL ? fr_match_index(query, fr_matches_find(query, nearest))
                             : query->match_count;
    return true;
}

/* Steps and leaps take turns with doubling effort, so this costs about what the cheaper does. */
const fr_match *fr_matches_skip_unchanged(const fr_query *query, const fr_match *match,
                                          uint64_t since, size_t *before) {
    for (size_t steps = 1, next_leap = FIRST_STEPS;
         match != NULL && !fr_archetype_changed(query->components, match->archetype->id, since);
         match = fr_matches_next(query, match), steps++) {
        if (steps == next_leap) {
            uint32_t index = fr_match_index(query, match);
            if (query->match_count - index > LEAST_LEAP &&
                leap(query, since, steps / VISIT_COST, &index)) {
                *before = rows_before(query, index);
                return index < query->match_count ? fr_match_at(query, index) : NULL;
            }
            next_leap *= 2;
        }
        *before += match->archetype->count;
    }
    return match;
}

/* ---- Estimating ---- */

static bool is_stamped(const fr_query *query, const fr_archetype *archetype, fr_span block,
                       uint64_t since) {
    bool stamped = fr_stamp_read(fr_stamp_of(block.row, archetype->columns)) > since;
    for (const fr_access *access = query->access; !stamped && access->type != 0; access++) {
        if ((access->uses & FR_USE_FILTER) != 0) {
            const fr_column *column = fr_column_of(archetype, access->type);
            const fr_blocks *blocks = &query->components->blocks;
            const fr_stamp *stamp =
                column != NULL
                    ? fr_stamp_of(block.row, column)
                    : &fr_block_at(blocks, fr_location_at(archetype, block.position))->sparse_stamp;
            stamped = fr_stamp_read(stamp) > since;
        }
    }
    return stamped;
}

bool fr_matches_few_written(const fr_query *query, uint64_t since, size_t most) {
    size_t cost = 0;
    for (uint32_t i = 0; i < query->match_count && cost <= most; i++) {
        const fr_archetype *archetype = fr_match_at(query, i)->archetype;
        const bool changed = fr_archetype_changed(query->components, archetype->id, since);
        FR_EACH_SPAN (span, archetype, 0, changed ? archetype->count : 0) {
            const uint32_t end =
                fr_chunk_changed(archetype, span.row.chunk, since) ? span.count : 0;
            for (uint32_t done = 0; done < end && cost <= most; done += FR_BLOCK_ROWS) {
                const fr_span block = fr_span_part(span, done, fr_rows_in_block(0, end - done));
                cost += is_stamped(query, archetype, block, since) ? block.count : BLOCK_COST;
            }
        }
    }
    return cost <= most;
}
