#include "stores/hierarchy/drift.h"

/* Fewer entries stay in the cache, wherever they lie. */
#define LEAST_ENTRIES (FR_STRESS ? 4U : 4096U)
/* A sort starts after so many steps back for each entry, and takes so many calls. */
#define STEPS_PER_ENTRY (FR_STRESS ? 0U : 8U)
#define CALLS_PER_SORT (FR_STRESS ? 3U : 16U)

static uint32_t count_steps_back(const fr_entry_runs *runs) {
    uint32_t steps = 0;
    for (size_t i = 1; i < runs->count; i++) {
        steps += runs->items[i].first < runs->items[i - 1].first;
    }
    return steps;
}

/* A subtree that has a parent has to stay within that one's entries. */
static void move_trees_to_end(fr_node_order *order, fr_entry_run run) {
    for (uint32_t position = run.first, size; position < run.first + run.count; position += size) {
        size = order->sizes.items[position];
        if (order->parents.items[position] == 0) {
            fr_node_order_move(order, order->entries.items[position].id, 0);
        }
    }
}

static void sort_some(fr_drift *drift, fr_node_order *order, fr_memory *memory,
                      const fr_entry_runs *computed) {
    const uint32_t total = fr_entry_runs_total(computed);
    if (total < LEAST_ENTRIES) {
        return;
    }
    if (drift->entries_sorted == 0) {
        drift->steps_back += count_steps_back(computed);
        if (drift->steps_back <= (uint64_t)total * STEPS_PER_ENTRY) {
            return;
        }
    }
    const uint32_t share = (uint32_t)fr_divide_up(total, CALLS_PER_SORT);
    const fr_entry_run *run = fr_entry_runs_from(computed, drift->entries_sorted);
    const uint32_t sorted = drift->entries_sorted + share;
    const fr_entry_run *end = fr_entry_runs_from(computed, sorted);
    *drift = (fr_drift){.entries_sorted = sorted < total ? sorted : 0};
    for (; run < end; run++) {
        if (run->count <= share && fr_node_order_reserve_entries(order, memory, run->count)) {
            move_trees_to_end(order, *run);
        }
    }
}

void fr_drift_correct(fr_drift *drift, fr_node_order *order, fr_memory *memory,
                      fr_entry_runs *computed) {
    sort_some(drift, order, memory, computed);
    computed->count = 0;
}
