#include "stores/hierarchy/written_rows.h"

#include "stores/hierarchy/addresses.h"
#include "world/storage/delta.h"
#include "world/storage/ticks.h"

/* False means that there is no memory. */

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
static bool list_rows(fr_propagation *state, fr_memory *memory, const fr_delta *delta,
                      fr_span rows) {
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

/* A row that moved brings its change along. Most are new, and so are marked already. */
static bool follow_moves(fr_propagation *state, const fr_world *world, const fr_delta *written) {
    const fr_node_order *order = &state->order;
    const fr_archetype *archetype = written->archetype;
    const fr_column *results =
        fr_keeps_addresses(state) ? fr_column_of(archetype, state->world->type->id) : NULL;
    fr_delta moved =
        fr_delta_since(world->components, archetype, archetype->columns, state->located_at);
    while (fr_delta_next(&moved)) {
        bool any_unmarked = false;
        const size_t end = moved.rows.row.index + moved.rows.count;
        for (fr_row row = moved.rows.row; row.index < end; row.index++) {
            const fr_node_id id = fr_node_id_of(*fr_handles(row));
            if (id >= order->positions.count || fr_node_set_has(&state->marked, id)) {
                continue;
            }
            any_unmarked = true;
            const uint32_t position = order->positions.items[id];
            if (position != 0 && results != NULL) {
                order->entries.items[position].world = fr_cell(row, results);
                order->entries.items[position].local = fr_cell(row, written->column);
            }
        }
        if (any_unmarked && written->skips_moves &&
            !fr_block_written(archetype, moved.rows.row, written->column, written->since) &&
            !list_rows(state, &world->env->memory, written, moved.rows)) {
            return false;
        }
    }
    return true;
}

static bool list_archetype(fr_propagation *state, const fr_world *world,
                           const fr_archetype *archetype, uint64_t since) {
    fr_delta written = fr_delta_since(world->components, archetype,
                                      fr_column_of(archetype, state->local->type->id), since);
    /* follow_moves lists the moved rows too, unless a restore has parted the two ticks. */
    written.skips_moves = since != 0 && since == state->located_at;
    bool listed = follow_moves(state, world, &written);
    while (listed && since != 0 && fr_delta_next(&written)) {
        listed = list_rows(state, &world->env->memory, &written, written.rows);
    }
    return listed;
}

static void find_all_addresses(const fr_propagation *state, const fr_world *world) {
    const fr_node_order *order = &state->order;
    for (size_t position = 1; position < order->entries.count; position++) {
        fr_order_entry *entry = &order->entries.items[position];
        if (order->sizes.items[position] != 0) {
            const fr_order_entry found = fr_addresses_find(state, world, entry->id);
            entry->world = found.world;
            entry->local = found.local;
        }
    }
}

/* `since` is 0, or no earlier than `located_at`. */
bool fr_written_rows_catch_up(fr_propagation *state, const fr_world *world, uint64_t since) {
    const fr_component_manager *components = world->components;
    if (components->chunk_moved_at > state->located_at) {
        find_all_addresses(state, world);
    }
    state->written.count = 0;
    FR_EACH_STAMPED (id, &components->written, state->located_at) {
        fr_archetype *archetype = components->archetypes.items[id];
        if (archetype == NULL || !fr_query_matches_archetype(state->query, archetype)) {
            continue;
        }
        if (!list_archetype(state, world, archetype, since)) {
            return false;
        }
        fr_move_ticks_keep(components, archetype);
    }
    return true;
}
