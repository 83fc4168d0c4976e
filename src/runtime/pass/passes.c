#include "runtime/pass/passes.h"

#include "runtime/pass/batch_run.h"
#include "world/query/looks.h"
#include "world/storage/delta.h"

#define KEPT_BATCHES (FR_STRESS ? 2U : 64U)
/* In nanoseconds: the least work that is worth waking a worker for while the driver is busy, and
 * the least time that the driver must be busy for. */
#define WORTH_STARTING_EARLY ((uint64_t)(FR_STRESS ? 0 : 50000))
#define LEAST_PAUSE ((uint64_t)(FR_STRESS ? 1000 : 20000))
/* A query's first pass starts at once if it has this many rows. */
#define MANY_ROWS (FR_STRESS ? 256U : 32768U)

void fr_passes_init(fr_passes *passes, fr_pool *pool, fr_world *world) {
    passes->env = world->env;
    passes->pool = pool;
    passes->world = world;
    passes->generation = 1;
}

void fr_passes_trim(fr_passes *passes) {
    fr_memory *memory = &passes->env->memory;
    for (size_t i = 0; i < passes->batches.count; i++) {
        fr_batch_release(passes->batches.items[i], memory);
        fr_release(memory, passes->batches.items[i], sizeof(fr_batch));
    }
    FR_RELEASE_ARRAY(memory, &passes->batches);
    FR_RELEASE_ARRAY(memory, &passes->places);
    fr_arena_clear(&passes->arena, &passes->env->blocks);
}

void fr_passes_destroy(fr_passes *passes) {
    fr_passes_trim(passes);
    FR_RELEASE_ARRAY(&passes->env->memory, &passes->usage);
    FR_RELEASE_ARRAY(&passes->env->memory, &passes->histories);
}

/* For the queries that there are by now. False if there is no memory. */
static FR_NOINLINE bool reserve_tables(fr_passes *passes) {
    fr_memory *memory = &passes->env->memory;
    const size_t wanted = 2 * passes->world->queries.all.count;
    if (!FR_EXTEND(memory, &passes->usage, passes->world->components->components.count) ||
        !FR_RESERVE(memory, &passes->histories, wanted)) {
        return false;
    }
    while (passes->histories.count < wanted) {
        passes->histories.items[passes->histories.count++] = FR_NO_HISTORY;
    }
    return true;
}

static fr_history *history_of(const fr_passes *passes, const fr_pass *pass) {
    return &passes->histories.items[2 * (size_t)pass->query->index + (pass->list != NULL)];
}

/* The queries after it in the cache are measured anew, as one of them is about to move. */
void fr_passes_forget(fr_passes *passes, const fr_query *query) {
    passes->histories.count = fr_min(passes->histories.count, 2 * (size_t)query->index);
    for (size_t i = 0; i < passes->batches.count; i++) {
        fr_batch *batch = passes->batches.items[i];
        for (uint32_t k = 0; k < batch->pass_count; k++) {
            batch->pass_count = batch->passes[k].query != query ? batch->pass_count : 0;
        }
    }
}

/* ---- Starting ---- */

/* The index of a batch that the pool does not have: one that ran these queries before, or else a
 * new one, or else the one unused for longest. The number of batches if there is no memory. */
static size_t choose_batch(fr_passes *passes, uint32_t fusable) {
    const size_t count = passes->batches.count;
    for (size_t i = passes->started; i < count; i++) {
        if (fr_batch_suits(passes->batches.items[i], passes->unstarted, fusable)) {
            return i;
        }
    }
    if (count >= passes->started + KEPT_BATCHES) {
        return count - 1;
    }
    fr_memory *memory = &passes->env->memory;
    fr_batch *fresh =
        FR_RESERVE(memory, &passes->batches, count + 1) ? FR_NEW(memory, fr_batch) : NULL;
    if (fresh != NULL) {
        passes->batches.items[passes->batches.count++] = fresh;
    }
    return count;
}

/* Plans the next of the unstarted passes, in the batch after the started ones. NULL if there is no
 * memory. */
static fr_batch *plan_next(fr_passes *passes) {
    const uint32_t fusable = fr_batch_count_fusable(passes->unstarted);
    const size_t chosen = choose_batch(passes, fusable);
    if (chosen == passes->batches.count) {
        return NULL;
    }
    fr_batch *batch = passes->batches.items[chosen];
    if (chosen > passes->started) {
        FR_ERASE(&passes->batches, chosen);
        FR_INSERT(&passes->batches, passes->started, batch);
    }
    if (fusable == 0) {
        fr_batch_make_lone_job(batch, passes->unstarted);
        return batch;
    }
    if (!fr_batch_plan(batch, passes->unstarted, fusable, &passes->places)) {
        return NULL;
    }
    fr_batch_make_job(batch);
    return batch;
}

static void learn(const fr_passes *passes, const fr_batch *batch) {
    uint32_t sharers = 0;
    for (uint32_t i = 0; i < batch->pass_count; i++) {
        sharers += fr_batch_load(&batch->passes[i]) > 0;
    }
    for (uint32_t i = 0; i < batch->pass_count; i++) {
        fr_history *history = history_of(passes, batch->passes[i].pass);
        history->rows = (uint32_t)fr_batch_load(&batch->passes[i]);
        fr_history_note_time(history, fr_job_measured(&batch->job), sharers);
    }
}

static void start_all(fr_passes *passes) {
    fr_env_set_async(passes->env, true);
    fr_queries_refresh(&passes->world->queries);
    while (passes->unstarted != NULL) {
        fr_batch *batch = plan_next(passes);
        if (batch == NULL) {
            return;
        }
        passes->unstarted = fr_batch_end(batch);
        if (batch->job.slices > 0) {
            passes->started++;
            fr_pool_submit(passes->pool, &batch->job);
        }
    }
    passes->unstarted_cost = 0;
    passes->has_large = false;
    passes->has_untrusted = false;
}

/* ---- Queuing ---- */

/* Starting costs the chance of fusing with later passes, so a pause has to be long beside them. */
static FR_NOINLINE void end_pause(fr_passes *passes) {
    fr_history *history = history_of(passes, passes->last);
    const uint64_t pause = fr_os_now() - passes->pause_began;
    const bool long_pause =
        pause > LEAST_PAUSE && (history->cost == FR_UNKNOWN_COST || pause > history->cost / 4);
    history->pauses = (uint16_t)(long_pause ? history->pauses | passes->pause_bit
                                            : history->pauses & ~passes->pause_bit);
    passes->pause_bit = 0;
}

/* Precedes whatever the driver next does about passes. */
FR_INLINE void note_return(fr_passes *passes) {
    if (FR_UNLIKELY(passes->pause_bit != 0)) {
        end_pause(passes);
    }
}

static size_t count_load(const fr_pass *pass) {
    const fr_query *query = pass->query;
    if (pass->list != NULL) {
        return pass->list_count;
    }
    fr_queries_refresh(query->cache);
    fr_pass_prepare_early(pass);
    return fr_query_load(query, fr_matches_rows(query));
}

/* Starts the passes if the driver is expected to be busy, and finds out whether it is. */
static FR_NOINLINE void begin_pause(fr_passes *passes, const fr_pass *pass) {
    if ((passes->env->async_where & FR_CHECKED) != 0) {
        return; /* it looks at the pass's context before it starts the pass itself */
    }
    fr_history *history = history_of(passes, pass);
    passes->pause_bit = fr_history_queue(history, passes->generation);
    if ((history->pauses & passes->pause_bit) != 0 ||
        (history->cost == FR_UNKNOWN_COST && count_load(pass) >= MANY_ROWS)) {
        start_all(passes);
    }
    passes->pause_began = fr_os_now();
}

/* Notes that a pass of the query is unfinished. */
FR_INLINE void note_usage(const fr_passes *passes, const fr_query *query) {
    const uint64_t generation = passes->generation;
    for (const fr_access *access = query->access; access->type != 0; access++) {
        fr_usage *usage = &passes->usage.items[access->index];
        const uint32_t uses = access->uses;
        if ((uses & (FR_USE_READ | FR_USE_LOOKUP)) != 0) {
            usage->read[FR_USAGE_COLUMN] = generation;
        }
        if ((uses & FR_USE_WRITE) != 0) {
            usage->written[FR_USAGE_COLUMN] = generation;
        }
        if (FR_UNLIKELY((uses & FR_USE_READ_RESOURCE) != 0)) {
            usage->read[FR_USAGE_RESOURCE] = generation;
            if ((uses & FR_USE_WRITE_RESOURCE) != 0) {
                usage->written[FR_USAGE_RESOURCE] = generation;
            }
        }
    }
}

FR_INLINE void append(fr_passes *passes, fr_pass *pass) {
    const fr_history *history = history_of(passes, pass);
    const bool shared = passes->env->thread_count > 1;
    note_return(passes);
    note_usage(passes, pass->query);
    fr_permit_end(&passes->env->permits.driver);
    passes->world->backlog |= FR_BACKLOG_QUEUED;
    if (passes->last != NULL) {
        passes->last->next = pass;
    }
    passes->last = pass;
    passes->unstarted = passes->unstarted != NULL ? passes->unstarted : pass;
    passes->has_large |= history->rows > FR_SMALL_PASS_ROWS;
    pass->cost = history->cost;
    if (shared) {
        passes->has_untrusted |= history->cheap_runs < FR_RUNS_TO_TRUST;
        passes->unstarted_cost += history->rows > 0 ? history->cost : 0;
        if (FR_UNLIKELY(passes->unstarted_cost + 1 > WORTH_STARTING_EARLY)) {
            begin_pause(passes, pass);
        }
    }
}

void fr_passes_before_look(fr_passes *passes, const fr_query *query, uint64_t reader) {
    if (passes->started == 0) {
        fr_move_ticks_keep_wanted(passes->world->components);
    }
    if (!fr_passes_unfinished(passes)) {
        return;
    }
    const fr_owed *owed = fr_query_peek(query, reader).owed;
    if ((passes->hidden_written == passes->generation ||
         (owed != NULL && owed->lent_in == passes->generation)) &&
        fr_look_searches(query, owed)) {
        fr_passes_run_all(passes);
    }
}

static bool filters_unfinished_writes(const fr_passes *passes, const fr_query *query) {
    for (const fr_access *access = query->access; access->type != 0; access++) {
        if ((access->uses & FR_USE_FILTER) != 0 &&
            fr_passes_conflict_at(passes, access->index, FR_USAGE_COLUMN, false)) {
            return true;
        }
    }
    return false;
}

/* A pass over a list uses no changes up. */
static fr_result take_look(fr_passes *passes, const fr_caller *caller, fr_query *query, bool listed,
                           fr_look *look) {
    fr_result result = FR_OK;
    if ((query->uses & FR_USE_WRITES_HIDDEN) != 0) {
        passes->hidden_written = passes->generation;
    }
    if ((query->uses & FR_USE_FILTER) != 0 && listed) {
        *look = fr_query_peek(query, caller->reader);
        look->tick = passes->world->components->clock;
    } else if ((query->uses & FR_USE_FILTER) != 0) {
        result = fr_query_read_changes(query, caller, look);
    }
    if (look->owed != NULL) {
        look->owed->lent_in = passes->generation;
    }
    return result;
}

/* It has its context and its look. */
FR_INLINE void add(fr_passes *passes, const fr_scope *scope, fr_pass *pass, fr_query *query,
                   fr_view_fn fn, fr_failure *failure) {
    fr_query_note_user(query, scope, FR_USER_RUNS);
    pass->next = NULL;
    pass->query = query;
    pass->fn = fn;
    pass->timing = scope->caller.timing;
    pass->dt = scope->caller.dt;
    pass->author = scope->caller.author;
    pass->failure = failure;
    pass->step = fr_take_step(passes->env);
    pass->float_mode = fr_float_mode_get();
    append(passes, pass);
}

bool fr_passes_try_queue(fr_passes *passes, const fr_scope *scope, fr_query *query, fr_view_fn fn,
                         void *context) {
    if (FR_UNLIKELY((query->uses & (FR_USE_FILTER | FR_USE_WRITES_HIDDEN)) != 0 ||
                    query->writes_lookup != NULL ||
                    2 * (size_t)query->index >= passes->histories.count)) {
        return false;
    }
    fr_pass *pass = fr_arena_try_take(&passes->arena, sizeof *pass, _Alignof(fr_pass));
    if (FR_UNLIKELY(pass == NULL)) {
        return false;
    }
    pass->context = context;
    pass->look = (fr_look){.tick = passes->world->components->clock};
    pass->list = NULL;
    pass->list_count = 0;
    add(passes, scope, pass, query, fn, &passes->world->failure);
    return true;
}

static fr_result queue(fr_passes *passes, const fr_scope *scope, fr_query *query,
                       const fr_entity *list, size_t list_count, fr_view_fn fn, fr_context context,
                       fr_failure *failure) {
    if (query->writes_lookup != NULL) {
        return fr_raise(FR_ERROR_ACCESS,
                        "query \"%s\" both writes %s and looks it up, so its views would race; "
                        "write to a second type, or use fr_query_each",
                        query->name, query->writes_lookup->name);
    }
    fr_arena_pool *blocks = &passes->env->blocks;
    fr_pass *pass = fr_arena_take(&passes->arena, blocks, sizeof *pass, _Alignof(fr_pass));
    if (pass == NULL ||
        (2 * (size_t)query->index >= passes->histories.count && !reserve_tables(passes)) ||
        !fr_arena_keep_context(&passes->arena, blocks, context, &pass->context)) {
        return fr_no_memory();
    }
    pass->look = (fr_look){.tick = passes->world->components->clock};
    if ((query->uses & (FR_USE_FILTER | FR_USE_WRITES_HIDDEN)) != 0) {
        const fr_result looked =
            take_look(passes, &scope->caller, query, list != NULL, &pass->look);
        if (looked != FR_OK) {
            return looked;
        }
        pass->awaits_writes = filters_unfinished_writes(passes, query);
    }
    pass->list = list;
    pass->list_count = list_count;
    add(passes, scope, pass, query, fn, failure);
    return FR_OK;
}

fr_result fr_passes_queue(fr_passes *passes, const fr_scope *scope, fr_query *query, fr_view_fn fn,
                          fr_context context, fr_failure *failure) {
    if ((query->uses & FR_USE_FILTER) != 0) {
        fr_passes_before_look(passes, query, scope->caller.reader);
    }
    return queue(passes, scope, query, NULL, 0, fn, context, failure);
}

fr_result fr_passes_queue_listed(fr_passes *passes, const fr_scope *scope, fr_query *query,
                                 const fr_entity *list, size_t count, fr_view_fn fn,
                                 fr_context context) {
    fr_entity *copy = fr_arena_take(&passes->arena, &passes->env->blocks,
                                    fr_max(count, 1) * sizeof *copy, _Alignof(fr_entity));
    if (copy == NULL) {
        return fr_no_memory();
    }
    memcpy(copy, list, count * sizeof *copy);
    return queue(passes, scope, query, copy, count, fn, context, &passes->world->failure);
}

/* ---- Finishing ---- */

void fr_passes_before_iteration(fr_passes *passes, const fr_query *query) {
    for (const fr_access *access = query->access; access->type != 0; access++) {
        if ((access->uses & FR_USE_READ) != 0 &&
            fr_passes_conflict_at(passes, access->index, FR_USAGE_COLUMN,
                                  (access->uses & FR_USE_WRITE) != 0)) {
            fr_passes_run_all(passes);
            return;
        }
    }
    if (passes->env->thread_count > 1 &&
        passes->unstarted_cost + 1 > (passes->has_large ? FR_WORTH_SHARING : FR_SMALL_WORK)) {
        note_return(passes);
        start_all(passes);
    }
}

/* Whether it has so many more rows than last time that it may be worth sharing. */
FR_INLINE bool has_grown(const fr_passes *passes, const fr_pass *pass, fr_history *history) {
    const uint32_t version = (uint32_t)passes->world->components->version;
    if (history->version == version && (pass->query->uses & FR_USE_PRESENCE) == 0 &&
        pass->list == NULL) {
        return false;
    }
    history->version = version;
    return count_load(pass) > 2 * (size_t)history->rows;
}

/* A small pass is over too soon to wait for its first rows, or for where they are. */
FR_INLINE void fetch_ahead(const fr_pass *next) {
    if (next == NULL) {
        return;
    }
    fr_matches_fetch_first(next->query);
    if (next->next != NULL) {
        fr_prefetch((uintptr_t)next->next->query->matches, (size_t)2 * FR_CACHE_LINE);
    }
}

/* One after another on the driver, which costs less than any plan. It may leave some. */
static void run_small(fr_passes *passes) {
    const bool shared = passes->env->thread_count > 1;
    const fr_float_mode own_mode = fr_float_mode_get();
    fr_float_mode mode = own_mode;
    fetch_ahead(passes->unstarted);
    fr_runner runner;
    fr_runner_start(&runner, passes->env, 0);
    const fr_pass *pass = passes->unstarted;
    for (; pass != NULL; pass = pass->next) {
        fr_history *history = history_of(passes, pass);
        if (shared && has_grown(passes, pass, history)) {
            break;
        }
        if (FR_UNLIKELY(pass->float_mode != mode)) {
            mode = pass->float_mode;
            fr_float_mode_set(mode);
        }
        fetch_ahead(pass->next);
        history->rows = (uint32_t)fr_pass_load(pass, fr_runner_run_whole(&runner, pass));
    }
    if (FR_UNLIKELY(mode != own_mode)) {
        fr_float_mode_set(own_mode);
    }
    fr_runner_end(&runner);
    passes->unstarted = pass;
}

/* With workers, it looks now and then whether they have become worth sharing. */
static void run_trusted(fr_passes *passes) {
    const fr_pass *first = passes->unstarted;
    fr_history *leader = history_of(passes, first);
    if (passes->env->thread_count == 1 || ++leader->untimed_runs < FR_RUNS_PER_TIMING) {
        run_small(passes);
        return;
    }
    leader->untimed_runs = 0;
    const uint64_t began = fr_os_now();
    run_small(passes);
    const uint64_t spent = fr_os_now() - began;
    uint32_t sharers = 0;
    for (const fr_pass *pass = first; pass != passes->unstarted; pass = pass->next) {
        sharers += history_of(passes, pass)->rows > 0;
    }
    for (const fr_pass *pass = first; pass != passes->unstarted; pass = pass->next) {
        fr_history_note_time(history_of(passes, pass), spent, sharers);
    }
}

static void run_next(fr_passes *passes) {
    fr_batch *batch = plan_next(passes);
    if (batch == NULL) {
        batch = &passes->spare;
        fr_batch_make_lone_job(batch, passes->unstarted);
    }
    passes->unstarted = fr_batch_end(batch);
    /* The pool still shares it if it turns out to be slow. */
    if (!passes->has_large && batch->job.expected + 1 <= FR_SMALL_WORK) {
        batch->job.expected = 0;
    }
    if (batch->job.slices > 0) {
        fr_pool_run(passes->pool, &batch->job);
    }
    learn(passes, batch);
}

void fr_passes_run_all(fr_passes *passes) {
    fr_tracer *tracer = &passes->env->tracer;
    const uint64_t began = tracer->on ? fr_os_now() : 0;
    note_return(passes);
    fr_env_set_async(passes->env, true);
    fr_queries_refresh(&passes->world->queries);
    if (passes->started > 0) {
        fr_pool_wait(passes->pool);
        while (passes->started > 0) {
            learn(passes, passes->batches.items[--passes->started]);
        }
        fr_move_ticks_keep_wanted(passes->world->components);
    }
    if (passes->unstarted != NULL && !passes->has_large && !passes->has_untrusted &&
        passes->unstarted_cost <= FR_SMALL_WORK) {
        run_trusted(passes);
    }
    while (passes->unstarted != NULL) {
        run_next(passes);
    }
    fr_env_set_async(passes->env, false);
    passes->last = NULL;
    passes->unstarted_cost = 0;
    passes->has_large = false;
    passes->has_untrusted = false;
    passes->generation++;
    fr_arena_rewind(&passes->arena, &passes->env->blocks);
    tracer->waited += tracer->on ? fr_os_now() - began : 0;
}

void fr_passes_run_early(fr_passes *passes) {
    const uint64_t generation = passes->generation;
    fr_passes_run_all(passes);
    if (!passes->env->damaged) {
        passes->generation = generation;
        passes->last = &passes->early;
    }
}
