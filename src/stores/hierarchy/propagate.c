#include "stores/hierarchy/propagate.h"

#include "stores/hierarchy/addresses.h"
#include "stores/hierarchy/pending.h"
#include "stores/hierarchy/record_order.h"
#include "world/storage/values.h"

/* Enough to share evenly when a thread is late, or entities differ in cost. */
#define PIECES_PER_THREAD 16U
/* How many entities before its turn an entity's values are fetched. */
#define LOOKAHEAD (FR_STRESS ? 2U : 16U)
/* The entries that say where those are come earlier still: in a long run, and in short ones. */
#define ENTRIES_AHEAD 40
#define RUNS_AHEAD 4

typedef struct propagate_job {
    const fr_world *world;
    const fr_propagation *state;
    const fr_entry_runs *runs;
    fr_propagate_desc desc;
    uint64_t tick; /* of its writes */
    uint64_t step;
    bool stamped; /* whether the blocks that it writes have their stamps already */
} propagate_job;

_Static_assert(sizeof(propagate_job) <= FR_MAX_RANGE_CONTEXT, "the ranges copy it");

/* ---- Computing ---- */

/* The node has the type. A write is noted in the stamps. */
static char *value_of(const propagate_job *job, fr_component *component, fr_node_id id,
                      bool written) {
    if (component->sparse) {
        if (written) {
            fr_sparse_stamp_value(job->world->components, component, id - 1, job->tick);
        }
        return fr_sparse_value(component, id - 1);
    }
    const uint32_t location = fr_record_location(fr_record_at(job->world->entities, id - 1));
    const fr_block *block = fr_block_at(&job->world->components->blocks, location);
    const fr_column *column = fr_column_of(block->archetype, component->type->id);
    if (written) {
        fr_stamps_raise(job->world->components, block->archetype, fr_row_in(block, location),
                        column, 1, job->tick);
    }
    return fr_cell(fr_row_in(block, location), column);
}

static FR_NOINLINE const char *find_parent_world(const propagate_job *job,
                                                 const fr_order_entry *entry) {
    const fr_node_order *order = &job->state->order;
    const fr_node_id parent = order->parents.items[entry - order->entries.items];
    return parent != 0 ? value_of(job, job->state->world, parent, false) : NULL;
}

/* What the callback records is ordered by entity index, so neither cuts nor the order show. */
FR_INLINE void compute(const propagate_job *job, fr_scope *scope, size_t id, void *world,
                       const void *local, const void *parent_world) {
    scope->order.row = id;
    job->desc.fn(world, local, parent_world, job->desc.context);
    fr_after_callback(scope);
}

FR_INLINE void compute_entry(const propagate_job *job, fr_scope *scope,
                             const fr_order_entry *entries, const fr_order_entry *entry) {
    const char *parent = NULL;
    if (entry->parent_at != FR_NO_PARENT) {
        parent = entries[entry->parent_at].world;
        parent = FR_LIKELY(parent != NULL) ? parent : find_parent_world(job, entry);
    }
    compute(job, scope, entry->id, entry->world, entry->local, parent);
}

/* The next entry whose values are to be fetched. After the last it stays there. */
typedef struct cursor {
    const fr_order_entry *entry;
    const fr_order_entry *stop;
    const fr_entry_run *next_run;
} cursor;

FR_INLINE void fetch_next(cursor *ahead, const fr_order_entry *entries, const fr_entry_run *end) {
    if (FR_UNLIKELY(ahead->entry == ahead->stop)) {
        const fr_entry_run *run = ahead->next_run;
        if (run == end) {
            return;
        }
        if (end - run > RUNS_AHEAD) {
            fr_prefetch((uintptr_t)&entries[run[RUNS_AHEAD].first], (size_t)5 * FR_CACHE_LINE);
        }
        *ahead = (cursor){entries + run->first, entries + run->first + run->count, run + 1};
    }
    fr_prefetch_near(ahead->entry, ENTRIES_AHEAD * (ptrdiff_t)sizeof *entries);
    FR_PREFETCH(ahead->entry->local);
    FR_PREFETCH_TO_WRITE(ahead->entry->world);
    ahead->entry++;
}

/* One entry's values are fetched for each that is computed, as a burst would wait for room. */
static FR_NOINLINE FR_LINE_ALIGNED void compute_rows(const propagate_job *job, fr_scope *scope,
                                                     const fr_entry_run *run,
                                                     const fr_entry_run *end) {
    const fr_order_entry *entries = job->state->order.entries.items;
    cursor ahead = {.next_run = run};
    for (uint32_t i = 0; i < LOOKAHEAD; i++) {
        fetch_next(&ahead, entries, end);
    }
    for (; run < end; run++) {
        const fr_order_entry *entry = entries + run->first;
        const fr_order_entry *stop = entry + run->count;
        /* While the cursor is in this run, it is a fixed distance ahead and needs no checks. */
        if (run->count > LOOKAHEAD) {
            for (; entry + LOOKAHEAD < stop; entry++) {
                FR_PREFETCH(entry[LOOKAHEAD].local);
                FR_PREFETCH_TO_WRITE(entry[LOOKAHEAD].world);
                compute_entry(job, scope, entries, entry);
            }
            ahead.entry = stop;
        }
        for (; entry < stop; entry++) {
            fetch_next(&ahead, entries, end);
            compute_entry(job, scope, entries, entry);
        }
    }
}

/* For when either type is sparse. */
static void compute_one_by_one(const propagate_job *job, fr_scope *scope, const fr_entry_run *run,
                               const fr_entry_run *end) {
    const fr_propagation *state = job->state;
    for (; run < end; run++) {
        for (uint32_t i = 0; i < run->count; i++) {
            const fr_order_entry *entry = &state->order.entries.items[run->first + i];
            compute(job, scope, entry->id, value_of(job, state->world, entry->id, true),
                    value_of(job, state->local, entry->id, false), find_parent_world(job, entry));
        }
    }
}

/* ---- Noting the writes ---- */

static void stamp_blocks(const propagate_job *job, const fr_entry_run *run,
                         const fr_entry_run *end) {
    const fr_order_entry *entries = job->state->order.entries.items;
    const fr_record *records = fr_record_at(job->world->entities, 0);
    fr_stamp *stamped = job->state->stamped.items;
    const uint64_t tick = job->tick;
    for (; run < end; run++) {
        const fr_order_entry *entry = entries + run->first;
        for (const fr_order_entry *stop = entry + run->count; entry < stop; entry++) {
            const uint32_t location = fr_record_location(&records[entry->id - 1]);
            fr_stamp *seen = &stamped[location >> FR_LOCATION_BITS];
            if (FR_UNLIKELY(atomic_load_explicit(seen, memory_order_relaxed) != tick)) {
                atomic_store_explicit(seen, tick, memory_order_relaxed);
                value_of(job, job->state->world, entry->id, true);
            }
        }
    }
}

/* Where nearly all rows are computed, it costs less to stamp all blocks than to find theirs. */
static bool stamp_if_nearly_all(const propagate_job *job, uint32_t computed) {
    const fr_propagation *state = job->state;
    if (!fr_keeps_addresses(state) || computed < state->order.entries.count / 2) {
        return false;
    }
    fr_query_refresh(state->query);
    if (computed + (size_t)computed / 8 < fr_matches_rows(state->query)) {
        return false;
    }
    FR_EACH_MATCH (match, state->query) {
        const fr_archetype *archetype = match->archetype;
        const fr_column *column = fr_column_of(archetype, job->desc.world);
        /* The query does not ask for a type that was sparse when it was made. */
        FR_EACH_SPAN (span, archetype, 0, column != NULL ? archetype->count : 0) {
            fr_stamps_raise_unshared(job->world->components, archetype, span.row, column,
                                     span.count, job->tick);
        }
    }
    return true;
}

static void note_writes(const propagate_job *job, const fr_entry_run *run,
                        const fr_entry_run *end) {
    const fr_order_entry *entries = job->state->order.entries.items;
    const fr_component *world = job->state->world;
    const uint64_t tick = job->tick;
    for (const fr_entry_run *each = run; world->marks != NULL && each < end; each++) {
        for (uint32_t i = 0; i < each->count; i++) {
            fr_mark_for_readers(world, &(fr_entity){entries[each->first + i].id - 1}, 1);
        }
    }
    for (; world->reads_changed && run < end; run++) {
        for (uint32_t i = 0; i < run->count; i++) {
            *fr_changed_at(world, entries[run->first + i].id - 1) = tick;
        }
    }
}

/* ---- Sharing out ---- */

/* A piece computes the runs that begin in it. */
static void compute_piece(size_t begin, size_t end, uint32_t thread, void *context) {
    (void)thread;
    const propagate_job *job = context;
    const fr_entry_run *first = fr_entry_runs_from(job->runs, begin);
    const fr_entry_run *stop = fr_entry_runs_from(job->runs, end);
    fr_scope *scope = fr_scope_of(job->world->env);
    scope->order.step = job->step;
    if (!fr_keeps_addresses(job->state)) {
        compute_one_by_one(job, scope, first, stop);
    } else {
        if (!job->stamped) {
            stamp_blocks(job, first, stop);
        }
        compute_rows(job, scope, first, stop);
    }
    note_writes(job, first, stop);
}

/* A subtree is cut until it fits a piece. But the trunk is serial, so once that has filled a piece,
 * as long chains make it do, only what exceeds a thread's share is cut. False if there is no
 * memory. */
static bool cut_run(fr_propagation *state, fr_memory *memory, fr_entry_run run, uint32_t piece,
                    uint32_t share) {
    const fr_node_id *parents = state->order.parents.items;
    const uint32_t *sizes = state->order.sizes.items;
    const uint32_t end = run.first + run.count;
    for (uint32_t first = run.first, next; first < end; first = next) {
        /* What is left of a run may be taken whole, unread. */
        const uint32_t size = end - first > piece ? sizes[first] : end - first;
        const bool is_trunk = size > (fr_entry_runs_total(&state->trunk) < piece ? piece : share);
        next = first + (is_trunk ? 1 : size);
        /* Between siblings lie only whole subtrees, which then need no looking at. */
        if (!is_trunk && end - first > piece && parents[first + piece] == parents[first]) {
            next = first + piece;
        }
        while (!is_trunk && next < end && next - first + sizes[next] <= piece) {
            next += sizes[next];
        }
        if (!fr_entry_runs_add(is_trunk ? &state->trunk : &state->branches, memory, first,
                               next - first, is_trunk ? UINT32_MAX : 0)) {
            return false;
        }
    }
    return true;
}

/* Parts the subtrees into the trunk and the branches. False if there is no memory. */
static bool cut_subtrees(fr_propagation *state, fr_memory *memory, uint32_t piece, uint32_t share) {
    const fr_entry_runs *runs = &state->subtrees;
    if (!FR_RESERVE(memory, &state->branches, runs->count)) {
        return false;
    }
    /* In a forest whose trees have come and gone, each may be a run, and few need cutting. */
    fr_entry_run *branches = state->branches.items;
    size_t done = 0;
    for (; done < runs->count && runs->items[done].count <= piece; done++) {
        branches[done] = runs->items[done];
    }
    state->trunk.count = 0;
    state->branches.count = done;
    for (; done < runs->count; done++) {
        if (!cut_run(state, memory, runs->items[done], piece, share)) {
            return false;
        }
    }
    return true;
}

static void compute_runs(propagate_job *job, fr_ranges *ranges, const fr_scope *scope,
                         const fr_entry_runs *runs, uint32_t piece) {
    job->runs = runs;
    const fr_range range = {.name = "fr_hierarchy_propagate",
                            .count = fr_entry_runs_total(runs),
                            .batch_size = piece,
                            .fn = compute_piece,
                            .context = job,
                            .context_size = sizeof *job,
                            .cost_key = (uintptr_t)job->desc.fn + (runs == &job->state->trunk)};
    fr_ranges_run(ranges, scope, &range);
}

fr_result fr_propagate(fr_hierarchy *hierarchy, fr_ranges *ranges, const fr_scope *scope,
                       uint64_t reader, const fr_propagate_desc *desc, fr_journal *const *journals,
                       size_t journal_count) {
    const fr_world *world = hierarchy->store.world;
    fr_env *env = world->env;
    const uint64_t step_before = fr_driver_order(env).step;
    fr_propagation *state = NULL;
    fr_result result = fr_propagation_get(hierarchy, desc, reader, &state);
    if (result != FR_OK) {
        return result;
    }
    const uint64_t since = state->fn == desc->fn || state->fn == NULL
                               ? fr_clock_horizon(world->components, state->since)
                               : 0;
    result = fr_pending_find(hierarchy, state, since, ranges, scope);
    if (result != FR_OK) {
        return result;
    }
    if (!FR_EXTEND(&env->memory, &state->stamped, world->components->blocks.all.count)) {
        return fr_no_memory();
    }
    fr_node_set_clear(&state->marked);
    state->fn = desc->fn;
    state->since = fr_clock_advance(world->components);
    state->located_at = state->since;
    const uint32_t total = fr_entry_runs_total(&state->subtrees);
    if (total == 0) {
        return FR_OK;
    }
    propagate_job job = {world, state, .desc = *desc, state->since + 1, .step = fr_take_step(env)};
    job.stamped = stamp_if_nearly_all(&job, total);
    const uint32_t share = (uint32_t)fr_divide_up(total, env->thread_count);
    const uint32_t piece = (uint32_t)fr_divide_up(share, PIECES_PER_THREAD);
    if (share < total && cut_subtrees(state, &env->memory, piece, share)) {
        compute_runs(&job, ranges, scope, &state->trunk, total);
        compute_runs(&job, ranges, scope, &state->branches, piece);
    } else {
        compute_runs(&job, ranges, scope, &state->subtrees, total);
    }
    result = fr_propagation_order_entries(hierarchy, state, step_before, journals, journal_count);
    fr_drift_correct(&state->drift, &state->order, &env->memory, &state->subtrees);
    return result;
}
