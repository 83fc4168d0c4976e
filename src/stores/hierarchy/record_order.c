#include "stores/hierarchy/record_order.h"

#include <stdlib.h>

#define ENOUGH_TOPS 256U
#define MOST_LEVELS 16U

typedef struct top {
    const fr_archetype *archetype; /* NULL if it has no row */
    uint32_t position;             /* or else its id */
    fr_node_id id;
} top;

typedef struct numbering {
    const fr_node_order *order;
    FR_ARRAY_OF(top) tops;         /* level after level */
    FR_ARRAY_OF(uint32_t) numbers; /* by position in the order */
    uint32_t last;
} numbering;

static int compare_tops(const void *first, const void *second) {
    const top *a = first;
    const top *b = second;
    if (a->archetype == b->archetype) {
        return (a->position > b->position) - (a->position < b->position);
    }
    return b->archetype == NULL ||
                   (a->archetype != NULL && fr_archetype_precedes(a->archetype, b->archetype))
               ? -1
               : 1;
}

static void list_tops(numbering *job, const fr_world *world, const fr_entry_runs *subtrees) {
    for (size_t i = 0; i < subtrees->count; i++) {
        const fr_entry_run run = subtrees->items[i];
        for (uint32_t at = run.first; at < run.first + run.count;
             at += job->order->sizes.items[at]) {
            const fr_node_id id = job->order->entries.items[at].id;
            const uint32_t location = fr_record_location(fr_record_at(world->entities, id - 1));
            const fr_block *block = fr_block_at(&world->components->blocks, location);
            job->tops.items[job->tops.count++] =
                fr_location_has_row(location)
                    ? (top){block->archetype, fr_position_in(block, location), id}
                    : (top){NULL, id, id};
        }
    }
    if (job->tops.count > 1) {
        qsort(job->tops.items, job->tops.count, sizeof(top), compare_tops);
    }
}

/* Below a top, the nodes that take part are the placed ones. The links say in which order: where
 * their entries lie depends on history. */
static void number_top(numbering *job, const fr_hierarchy *hierarchy, fr_node_id root, bool whole) {
    const fr_node_order *order = job->order;
    for (fr_node_id id = root; id != 0;) {
        const uint32_t position = fr_node_order_position(order, id);
        const bool numbered = position != 0 && (whole || id == root);
        if (numbered) {
            job->numbers.items[position] = ++job->last;
        } else if (position != 0) {
            job->tops.items[job->tops.count++].id = id;
        }
        id = (numbered ? fr_hierarchy_next : fr_hierarchy_skip)(hierarchy, root, id);
    }
}

static void number_all(numbering *job, const fr_hierarchy *hierarchy) {
    for (size_t level = 0, first = 0, end; first < job->tops.count; level++, first = end) {
        end = job->tops.count;
        for (size_t i = first; i < end; i++) {
            number_top(job, hierarchy, job->tops.items[i].id,
                       end - first >= ENOUGH_TOPS || level == MOST_LEVELS);
        }
    }
}

/* The driver's own entries have a row of 0. */
static bool is_propagations(const fr_run *run, uint64_t step) {
    return run != NULL && run->order.step > step && run->order.row != 0;
}

static bool any_entries(uint64_t step, fr_journal *const *journals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (uint32_t lane = 0; fr_journal_filled(journals[i]) && lane < journals[i]->lane_count;
             lane++) {
            if (is_propagations(journals[i]->lanes[lane].last, step)) {
                return true;
            }
        }
    }
    return false;
}

static void renumber(const numbering *job, uint64_t step, const fr_journal *journal) {
    for (uint32_t lane = 0; lane < journal->lane_count; lane++) {
        for (fr_run *run = journal->lanes[lane].first; run != NULL;
             run = (fr_run *)run->link.next) {
            if (is_propagations(run, step)) {
                run->order.row = job->numbers.items[job->order->positions.items[run->order.row]];
            }
        }
    }
}

fr_result fr_propagation_order_entries(const fr_hierarchy *hierarchy, const fr_propagation *state,
                                       uint64_t step, fr_journal *const *journals, size_t count) {
    if (!any_entries(step, journals, count)) {
        return FR_OK;
    }
    fr_memory *memory = &hierarchy->store.world->env->memory;
    numbering job = {.order = &state->order};
    const bool has_room = FR_RESERVE(memory, &job.tops, fr_entry_runs_total(&state->subtrees)) &&
                          FR_RESERVE(memory, &job.numbers, state->order.entries.count);
    if (has_room) {
        list_tops(&job, hierarchy->store.world, &state->subtrees);
        number_all(&job, hierarchy);
        for (size_t i = 0; i < count; i++) {
            renumber(&job, step, journals[i]);
        }
    }
    FR_RELEASE_ARRAY(memory, &job.tops);
    FR_RELEASE_ARRAY(memory, &job.numbers);
    return has_room ? FR_OK : fr_no_memory();
}
