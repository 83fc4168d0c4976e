#include "stores/hierarchy/row_search.h"

#include "stores/hierarchy/written_rows.h"
#include "world/storage/ticks.h"

#define PIECE_ROWS (FR_STRESS ? 4U : 512U)
/* A piece may look at so many ancestors, and more for each changed row. Then it gives up, so that a
 * long chain is not climbed again and again. */
#define FIRST_STEPS (FR_STRESS ? 2U : 64U)
#define STEPS_PER_ROW (FR_STRESS ? 1U : 8U)
/* Neighbouring subtrees are joined up to this many entries, so that a run seldom has to be cut. */
#define JOINED_ENTRIES (FR_STRESS ? 4U : 256U)

/* What is kept by id is fetched so many nodes before it is needed. */
#define NODES_AHEAD (FR_STRESS ? 2U : 32U)

typedef struct row_search {
    const fr_hierarchy *hierarchy;
    const fr_propagation *state;
    uint64_t since;
} row_search;

/* ---- One piece, on any thread ---- */

/* Lists the nodes whose values changed, in the written rows from one up to another. Gives how
 * many. No branch depends on a tick, so that the waits for them overlap. */
static size_t list_changed(const fr_propagation *state, uint64_t since, size_t row, size_t end,
                           fr_node_id *restrict ids) {
    const fr_written_rows *list = state->written.items;
    const size_t id_end = state->order.positions.count; /* an id without room takes no part */
    size_t count = 0;
    size_t at = 0;
    FR_BISECT(at, state->written.count, list[at].before + list[at].count <= row);
    for (; row < end; at++) {
        const fr_written_rows rows = list[at];
        for (const size_t stop = fr_min(end, (size_t)rows.before + rows.count); row < stop; row++) {
            const fr_node_id id = fr_index_of(rows.handles[row - rows.before]) + 1;
            const bool changed = rows.all_changed || *fr_changed_at(state->local, id - 1) > since;
            ids[count] = id;
            count += changed & (id < id_end);
        }
    }
    return count;
}

/* 0 unless it takes part. */
static fr_node_id parent_of(const row_search *search, fr_node_id id) {
    const fr_node_order *order = &search->state->order;
    if (order->positions.items[id] != 0) {
        return order->parents.items[order->positions.items[id]];
    }
    const fr_node_id parent = fr_node_at(search->hierarchy, id).parent;
    return fr_id_takes_part(search->state, search->hierarchy->store.world, parent) ? parent : 0;
}

/* Whether the node or one of its ancestors is to be computed. The answer is worthless once it has
 * used up the steps. */
static bool is_pending(const row_search *search, fr_node_id id, uint32_t *steps) {
    const fr_component_manager *components = search->hierarchy->store.world->components;
    for (; id != 0 && *steps > 0; id = parent_of(search, id), --*steps) {
        if (fr_last_change(components, search->state->local, id - 1, search->since) >
                search->since ||
            fr_node_set_has(&search->state->marked, id)) {
            return true;
        }
    }
    return false;
}

/* Each piece has room for one for each of its rows, and for one that ends them. */
static fr_found_run *found_from(const fr_propagation *state, size_t row) {
    return state->found.items + row + row / PIECE_ROWS;
}

typedef struct piece {
    fr_found_run *next;
    fr_found_run open; /* the run that may still grow; none while its count is 0 */
    uint32_t steps;
} piece;

FR_INLINE void close_run(piece *found) {
    *found->next = found->open;
    found->next += found->open.count > 0;
}

/* `size` is the node's in `root_sizes`. */
FR_INLINE void judge_placed(const row_search *search, piece *found, uint32_t position,
                            uint32_t size) {
    const fr_node_order *order = &search->state->order;
    if (FR_UNLIKELY(size == 0)) {
        uint32_t steps = found->steps > 0 ? found->steps + STEPS_PER_ROW : 0;
        const bool covered = is_pending(search, order->parents.items[position], &steps);
        found->steps = steps;
        if (covered) {
            return;
        }
        size = order->sizes.items[position];
    }
    if (position != found->open.first + found->open.count || found->open.count >= JOINED_ENTRIES) {
        close_run(found);
        found->open = (fr_found_run){position, 0};
    }
    found->open.count += size;
}

static void search_piece(size_t row, size_t end, uint32_t thread, void *context) {
    (void)thread;
    const row_search *search = context;
    const fr_propagation *state = search->state;
    const uint32_t *positions = state->order.positions.items;
    const uint8_t *root_sizes = state->order.root_sizes.items;
    fr_node_id ids[PIECE_ROWS + NODES_AHEAD];
    const size_t count = list_changed(state, search->since, row, end, ids);
    memset(ids + count, 0, NODES_AHEAD * sizeof *ids);
    piece found = {found_from(state, row), .steps = FIRST_STEPS};
    for (const fr_node_id *id = ids; id < ids + count; id++) {
        FR_PREFETCH(&positions[id[NODES_AHEAD]]);
        FR_PREFETCH(&root_sizes[id[NODES_AHEAD]]);
        if (FR_LIKELY(positions[*id] != 0)) {
            judge_placed(search, &found, positions[*id], root_sizes[*id]);
        } else {
            *found.next++ = (fr_found_run){*id, 0};
        }
    }
    close_run(&found);
    *found.next = (fr_found_run){0, found.steps == 0};
}

/* ---- Gathering, on the driver. False means that there is no memory. ---- */

static bool note_all(fr_propagation *state, fr_memory *memory, uint64_t since) {
    state->subtrees.count = 0;
    if (!fr_node_set_reserve(&state->changed, memory, state->order.entries.count)) {
        return false;
    }
    const size_t rows = fr_written_rows_total(state);
    for (size_t row = 0; row < rows; row += PIECE_ROWS) {
        fr_node_id ids[PIECE_ROWS];
        const size_t count = list_changed(state, since, row, fr_min(row + PIECE_ROWS, rows), ids);
        for (size_t i = 0; i < count; i++) {
            const uint32_t position = state->order.positions.items[ids[i]];
            fr_node_set_add(position != 0 ? &state->changed : &state->marked,
                            position != 0 ? position : ids[i]);
        }
    }
    return true;
}

static bool gather(fr_propagation *state, fr_memory *memory, uint64_t since, size_t rows) {
    fr_entry_runs *runs = &state->subtrees;
    uint32_t total = 0;
    for (size_t row = 0; row < rows; row += PIECE_ROWS) {
        if (!FR_RESERVE(memory, runs, runs->count + PIECE_ROWS)) {
            return false;
        }
        fr_entry_run *next = runs->items + runs->count;
        const fr_found_run *found = found_from(state, row);
        for (; found->first != 0; found++) {
            if (FR_LIKELY(found->count != 0)) {
                *next++ = (fr_entry_run){found->first, found->count, total};
                total += found->count;
            } else {
                fr_node_set_add(&state->marked, found->first);
            }
        }
        runs->count = (size_t)(next - runs->items);
        if (found->count != 0) {
            return note_all(state, memory, since);
        }
    }
    return true;
}

bool fr_row_search_run(const fr_hierarchy *hierarchy, fr_propagation *state, uint64_t since,
                       fr_ranges *ranges, const fr_scope *scope) {
    fr_memory *memory = &hierarchy->store.world->env->memory;
    const size_t rows = fr_written_rows_total(state);
    if (rows <= PIECE_ROWS) {
        return note_all(state, memory, since);
    }
    if (!FR_RESERVE(memory, &state->found, rows + rows / PIECE_ROWS + 1)) {
        return false;
    }
    row_search search = {hierarchy, state, since};
    fr_ranges_run(ranges, scope,
                  &(fr_range){.name = "fr_hierarchy_propagate: search",
                              .count = rows,
                              .batch_size = PIECE_ROWS,
                              .fn = search_piece,
                              .context = &search,
                              .cost_key = (uintptr_t)search_piece});
    return gather(state, memory, since, rows);
}
