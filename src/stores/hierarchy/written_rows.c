#include "stores/hierarchy/written_rows.h"

#include "world/storage/delta.h"
#include "world/storage/ticks.h"

#define PIECE_ROWS (FR_STRESS ? 4U : 512U)
/* A piece may look at so many ancestors, and more for each changed row. Then it gives up, so that a
 * long chain is not climbed again and again. */
#define FIRST_STEPS (FR_STRESS ? 2U : 64U)
#define STEPS_PER_ROW (FR_STRESS ? 1U : 8U)
/* Neighbouring subtrees are joined up to this many entries, so that a run seldom has to be cut. */
#define JOINED_ENTRIES (FR_STRESS ? 4U : 256U)

/* What is kept by id is fetched so many rows, or items of their list, before it is needed. */
#define ROWS_AHEAD (FR_STRESS ? 2U : 24U)
#define SPANS_AHEAD 8U

typedef struct row_search {
    const fr_hierarchy *hierarchy;
    const fr_propagation *state;
    uint64_t since;
} row_search;

/* Both are false if there is no memory. */

static bool add_rows(fr_propagation *state, fr_memory *memory, const fr_entity *handles,
                     uint32_t count, bool all_changed) {
    const uint32_t before = (uint32_t)fr_written_rows_total(state);
    if (!FR_RESERVE(memory, &state->written, state->written.count + 1)) {
        return false;
    }
    state->written.items[state->written.count++] =
        (fr_written_rows){handles, count, before, all_changed};
    return true;
}

/* Where the blocks' ticks matter, each block's rows are an item. */
static bool list_rows(fr_propagation *state, fr_memory *memory, const fr_delta *delta) {
    const fr_span rows = delta->rows;
    if (fr_block_tick_columns(delta->archetype) == 0 ||
        !fr_block_ticks_matter(state->local, delta->since)) {
        return add_rows(state, memory, fr_handles(rows.row), rows.count, false);
    }
    bool added = true;
    for (uint32_t done = 0, count; added && done < rows.count; done += count) {
        const uint32_t location = fr_location_at(delta->archetype, rows.position + done);
        count = fr_rows_in_block(rows.row.index + done, rows.count - done);
        added = add_rows(state, memory, fr_handles(rows.row) + done, count,
                         fr_block_tick(state->local, location) > delta->since);
    }
    return added;
}

/* A row that moved brings its change along. */
bool fr_written_rows_list(fr_propagation *state, const fr_world *world, uint64_t since) {
    const fr_component_manager *components = world->components;
    state->written.count = 0;
    FR_EACH_STAMPED (id, &components->written, since) {
        const fr_archetype *archetype = components->archetypes.items[id];
        if (archetype == NULL || !fr_query_matches_archetype(state->query, archetype)) {
            continue;
        }
        const fr_column *local = fr_column_of(archetype, state->local->type->id);
        for (fr_delta delta = fr_delta_since(components, archetype, local, since);
             fr_delta_next(&delta);) {
            if (!list_rows(state, &world->env->memory, &delta)) {
                return false;
            }
        }
    }
    return true;
}

/* ---- One piece, on any thread ---- */

/* For one of those rows. An id without room takes no part. */
FR_INLINE bool has_changed(const fr_propagation *state, const fr_written_rows *rows, fr_node_id id,
                           uint64_t since) {
    return (rows->all_changed || *fr_changed_at(state->local, id - 1) > since) &&
           id < state->order.positions.count;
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

FR_INLINE void judge_changed(const row_search *search, piece *found, fr_node_id id) {
    const fr_node_order *order = &search->state->order;
    const uint32_t position = order->positions.items[id];
    if (FR_UNLIKELY(position == 0)) {
        *found->next++ = (fr_found_run){id, 0};
        return;
    }
    uint32_t size = order->root_sizes.items[id];
    if (size == 0) {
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

FR_INLINE void fetch_by_id(const fr_propagation *state, const fr_written_rows *rows,
                           fr_entity entity) {
    const size_t id = (size_t)fr_index_of(entity) + 1;
    if (!rows->all_changed) {
        FR_PREFETCH(fr_changed_at(state->local, fr_index_of(entity)));
    }
    fr_prefetch((uintptr_t)state->order.positions.items + id * sizeof(uint32_t), 1);
    fr_prefetch((uintptr_t)state->order.root_sizes.items + id, 1);
}

static void search_piece(size_t row, size_t end, uint32_t thread, void *context) {
    (void)thread;
    const row_search *search = context;
    const fr_propagation *state = search->state;
    const fr_written_rows *list = state->written.items;
    const uint64_t since = search->since;
    piece found = {found_from(state, row), .steps = FIRST_STEPS};
    size_t at = 0;
    FR_BISECT(at, state->written.count, list[at].before + list[at].count <= row);
    for (; row < end; at++) {
        /* Rows that moved come one by one, from anywhere. */
        const fr_written_rows *later = &list[fr_min(at + SPANS_AHEAD, state->written.count - 1)];
        fetch_by_id(state, later, *later->handles);
        const fr_written_rows rows = list[at];
        const fr_entity *handle = rows.handles + (row - rows.before);
        for (const size_t stop = fr_min(end, (size_t)rows.before + rows.count); row < stop;
             row++, handle++) {
            fetch_by_id(state, &rows, handle[stop - row > ROWS_AHEAD ? ROWS_AHEAD : 0]);
            if (has_changed(state, &rows, fr_index_of(*handle) + 1, since)) {
                judge_changed(search, &found, fr_index_of(*handle) + 1);
            }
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
    for (size_t at = 0; at < state->written.count; at++) {
        const fr_written_rows rows = state->written.items[at];
        for (uint32_t i = 0; i < rows.count; i++) {
            const fr_node_id id = fr_index_of(rows.handles[i]) + 1;
            if (has_changed(state, &rows, id, since)) {
                const uint32_t position = state->order.positions.items[id];
                fr_node_set_add(position != 0 ? &state->changed : &state->marked,
                                position != 0 ? position : id);
            }
        }
    }
    return true;
}

static bool gather(fr_propagation *state, fr_memory *memory, uint64_t since, size_t rows) {
    for (size_t row = 0; row < rows; row += PIECE_ROWS) {
        const fr_found_run *found = found_from(state, row);
        for (; found->first != 0; found++) {
            if (found->count == 0) {
                fr_node_set_add(&state->marked, found->first);
            } else if (!fr_entry_runs_add(&state->subtrees, memory, found->first, found->count,
                                          0)) {
                return false;
            }
        }
        if (found->count != 0) {
            return note_all(state, memory, since);
        }
    }
    return true;
}

bool fr_written_rows_search(const fr_hierarchy *hierarchy, fr_propagation *state, uint64_t since,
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
