#include "stores/simulation/gather.h"

#include <stdlib.h>

#include "stores/hierarchy/propagation.h"
#include "stores/resource_readers.h"
#include "world/storage/delta.h"
#include "world/storage/values.h"

/* The oldest ticks at which any reader looked at a type's changes, and at its additions. */
typedef struct unread_since {
    uint64_t changed;
    uint64_t added;
} unread_since;

typedef struct gathering {
    const fr_simulation *simulation;
    const fr_component_manager *components;
    fr_memory *memory;
    fr_state_records *records;
    bool with_time;
    fr_arena scratch;
    uint64_t *looks; /* the tick of each rank, from rank 1 on */
    size_t look_count;
    unread_since *types;  /* by component; 0 where nobody reads */
    uint64_t ranked_tick; /* neighbours mostly have the same */
    uint32_t its_rank;
} gathering;

/* ---- Ranks ---- */

/* 0 if it will see everything. */
static uint64_t look_of_entry(const gathering *job, fr_state_entry *entry) {
    return fr_key_kind_of(entry->key) == FR_KEY_QUERY && entry->key.retiree == 0
               ? fr_clock_horizon(job->components, *fr_entry_position(entry))
               : 0;
}

static uint64_t look_of_propagation(const gathering *job, const fr_propagation *state) {
    return state->reader == FR_SIMULATION_READER && state->local->held && state->world->held
               ? fr_clock_horizon(job->components, state->since)
               : 0;
}

static void note_look(gathering *job, const fr_component *component, bool added, uint64_t look) {
    if (added ? !component->tracks_added : !component->tracked) {
        return;
    }
    unread_since *since = &job->types[component->index];
    uint64_t *oldest = added ? &since->added : &since->changed;
    *oldest = *oldest != 0 && *oldest < look ? *oldest : look;
}

static bool list_looks(gathering *job) {
    const fr_simulation *simulation = job->simulation;
    const fr_hierarchy *hierarchy = simulation->hierarchy;
    fr_arena_pool *pool = &job->components->env->blocks;
    const size_t most = simulation->entries.count + hierarchy->propagations.count;
    job->looks = fr_arena_take_zeroed(&job->scratch, pool, most, sizeof *job->looks);
    job->types = fr_arena_take_zeroed(&job->scratch, pool, job->components->components.count,
                                      sizeof *job->types);
    if (job->looks == NULL || job->types == NULL) {
        return false;
    }
    for (size_t i = 0; i < simulation->entries.count; i++) {
        fr_state_entry *entry = simulation->entries.items[i];
        const uint64_t look = look_of_entry(job, entry);
        job->looks[job->look_count] = look;
        job->look_count += look != 0;
        for (fr_key_filter filter = {0};
             look != 0 && fr_key_next_filter(entry->key, job->components, &filter);) {
            note_look(job, filter.component, filter.added, look);
        }
    }
    for (size_t i = 0; i < hierarchy->propagations.count; i++) {
        const uint64_t look = look_of_propagation(job, &hierarchy->propagations.items[i]);
        if (look != 0) {
            job->looks[job->look_count++] = look;
            note_look(job, hierarchy->propagations.items[i].local, false, look);
        }
    }
    qsort(job->looks, job->look_count, sizeof(uint64_t), fr_compare_u64);
    return true;
}

/* How many readers last looked before that tick. */
static uint32_t rank_of(gathering *job, uint64_t tick) {
    if (tick != job->ranked_tick) {
        size_t rank = 0;
        FR_BISECT(rank, job->look_count, job->looks[rank] < tick);
        job->ranked_tick = tick;
        job->its_rank = (uint32_t)rank;
    }
    return job->its_rank;
}

/* ---- Records. False means that there is no memory. ---- */

FR_INLINE void push_if_unread(gathering *job, const fr_component *component, unread_since since,
                              uint32_t index) {
    const uint64_t changed =
        since.changed != 0 ? fr_last_change(job->components, component, index, since.changed) : 0;
    const uint64_t added = since.added != 0 ? *fr_added_at(component, index) : 0;
    if (changed > since.changed || added > since.added) {
        const fr_ranked value = {index, changed > since.changed ? rank_of(job, changed) : 0,
                                 added > since.added ? rank_of(job, added) : 0};
        fr_records_push(job->records, fr_ranked_pack(value));
    }
}

/* Most rows of a written block may not have changed, so a loop of its own passes over them. */
static size_t count_unchanged(const fr_component *component, uint64_t since,
                              const fr_entity *handles, size_t count) {
    size_t i = 0;
    while (i < count && *fr_changed_at(component, fr_index_of(handles[i])) <= since) {
        i++;
    }
    return i;
}

static bool add_unread(gathering *job, const fr_component *component, unread_since since,
                       const fr_entity *handles, size_t count) {
    if (!fr_records_reserve_items(job->records, job->memory, count)) {
        return false;
    }
    const bool skips = since.added == 0 && !fr_block_ticks_matter(component, since.changed);
    for (size_t i = 0; i < count; i++) {
        i += skips ? count_unchanged(component, since.changed, handles + i, count - i) : 0;
        if (i < count) {
            push_if_unread(job, component, since, fr_index_of(handles[i]));
        }
    }
    return true;
}

static bool add_unread_rows(gathering *job, const fr_component *component,
                            const fr_archetype *archetype, uint64_t oldest) {
    const unread_since since = job->types[component->index];
    const fr_column *column = fr_column_of(archetype, component->type->id);
    fr_delta delta = fr_delta_since(job->components, archetype, column, oldest);
    fr_span runs[FR_FETCHED_RUNS];
    for (size_t count = FR_FETCHED_RUNS; count == FR_FETCHED_RUNS;) {
        count = fr_delta_next_runs(&delta, runs);
        for (size_t i = 0; since.changed != 0 && i < count; i++) {
            FR_PREFETCH(fr_changed_at(component, fr_index_of(*fr_handles(runs[i].row))));
        }
        for (size_t i = 0; i < count; i++) {
            if (!add_unread(job, component, since, fr_handles(runs[i].row), runs[i].count)) {
                return false;
            }
        }
    }
    return true;
}

static bool add_ticks(gathering *job, const fr_component *component) {
    const unread_since since = job->types[component->index];
    const uint64_t oldest = fr_min64(since.changed - 1, since.added - 1) + 1;
    if (oldest == 0) {
        return true;
    }
    fr_key_room room;
    const fr_key key = fr_key_make(&room, "", FR_KEY_TICKS, component->type->name, NULL);
    bool added = fr_records_add(job->records, job->memory, key, 0) != NULL;
    for (size_t i = 0; added && i < component->archetypes.count; i++) {
        added = add_unread_rows(job, component, component->archetypes.items[i], oldest);
    }
    if (added && component->sparse && fr_sparse_stamp(component) > oldest) {
        if (!fr_records_reserve_items(job->records, job->memory, component->set.count)) {
            return false;
        }
        FR_EACH_HOLDER (index, component) {
            push_if_unread(job, component, since, index);
        }
    }
    /* Whether a type without unread values is held at all depends on history. */
    job->records->all.count -=
        added && job->records->all.items[job->records->all.count - 1].item_count == 0;
    return added;
}

static bool add_propagation(gathering *job, const fr_propagation *state) {
    const uint64_t look = look_of_propagation(job, state);
    if (look == 0) {
        return true;
    }
    fr_key_room room;
    const fr_key key = fr_key_make(&room, "", FR_KEY_PROPAGATION, state->local->type->name,
                                   state->world->type->name);
    fr_state_record *record =
        fr_records_add(job->records, job->memory, key, rank_of(job, look + 1));
    if (record == NULL) {
        return false;
    }
    record->fn = state->fn;
    const fr_world *world = job->simulation->store.world;
    FR_EACH_IN_NODE_SET(id, &state->marked) {
        if (!fr_records_reserve_items(job->records, job->memory, 1)) {
            return false;
        }
        if (id <= world->entities->prepared && fr_takes_part(state, world, id)) {
            fr_records_push(job->records, id - 1);
        }
    }
    return true;
}

/* Those that pass by their ticks, or cannot pass, are left out: only history says which are owed.
 */
static bool add_query(gathering *job, fr_state_entry *entry) {
    const uint64_t look = look_of_entry(job, entry);
    if (look == 0) {
        return true;
    }
    if (fr_records_add(job->records, job->memory, entry->key, rank_of(job, look + 1)) == NULL) {
        return false;
    }
    const fr_owed *owed = *fr_entry_owed(entry);
    fr_key_filter filters[FR_MAX_TERMS];
    size_t count = 0;
    for (fr_key_filter filter = {0}; owed != NULL && count < FR_MAX_TERMS &&
                                     fr_key_next_filter(entry->key, job->components, &filter);) {
        filters[count++] = filter;
    }
    const fr_entity_manager *entities = job->components->entities;
    FR_EACH_OWED (index, owed, look) {
        bool wanted = count > 0 && index < entities->prepared;
        for (size_t i = 0; wanted && i < count; i++) {
            const fr_component *type = filters[i].component;
            /* The query may have been made for an earlier type of that name. */
            wanted =
                (filters[i].added ? type->tracks_added : type->tracked) &&
                fr_entity_holds(job->components, fr_entity_at(entities, index), type) &&
                (filters[i].added ? *fr_added_at(type, index)
                                  : fr_last_change(job->components, type, index, look)) <= look;
        }
        if (!fr_records_reserve_items(job->records, job->memory, wanted)) {
            return false;
        }
        if (wanted) {
            fr_records_push(job->records, index);
        }
    }
    return true;
}

static bool add_log(const gathering *job, const fr_state_entry *log) {
    if (fr_records_add(job->records, job->memory, log->key, (uint32_t)log->value) == NULL ||
        !fr_records_reserve_items(job->records, job->memory, log->removed.count - log->read)) {
        return false;
    }
    for (size_t i = log->read; i < log->removed.count; i++) {
        fr_records_push(job->records, log->removed.items[i]);
    }
    return true;
}

/* `rate` is NULL if it has the one that it was registered with. The accumulator is in the clocks'
 * store too, but that holds nothing for a pipeline that has yet to be registered. */
static bool add_pipeline(const gathering *job, fr_key key, bool enabled, const float *rate,
                         double accumulator) {
    if (fr_records_add(job->records, job->memory, key, enabled) == NULL) {
        return false;
    }
    const bool has_time = job->with_time && accumulator > 0;
    if (rate != NULL || has_time) {
        fr_records_push(job->records, rate != NULL ? fr_rate_pack(*rate) : FR_REGISTERED_RATE);
    }
    if (has_time) {
        fr_records_push(job->records, fr_seconds_pack(accumulator));
    }
    return true;
}

static bool add_system(const gathering *job, fr_key key, bool enabled, bool unbuilt) {
    if (fr_records_add(job->records, job->memory, key, enabled) == NULL) {
        return false;
    }
    if (unbuilt) {
        fr_records_push(job->records, FR_UNBUILT);
    }
    return true;
}

static bool has_pipeline(const fr_system_manager *systems, fr_key key) {
    bool found = false;
    for (size_t i = 0; !found && i < systems->pipelines.count; i++) {
        fr_key_room room;
        found = systems->pipelines.items[i]->simulation &&
                fr_key_compare(fr_key_of_pipeline(&room, systems, i), key) == 0;
    }
    return found;
}

/* A reader that would see everything needs no record, and a system that is there has its own. */
static bool add_entry(gathering *job, fr_state_entry *entry) {
    const fr_system_manager *systems = job->simulation->systems;
    switch (fr_key_kind_of(entry->key)) {
    case FR_KEY_LOG:
        return add_log(job, entry);
    case FR_KEY_QUERY:
        return add_query(job, entry);
    case FR_KEY_RESOURCE:
        return fr_resource_is_unread(job->components,
                                     fr_held_type(job->components, fr_key_subject(entry->key)),
                                     entry->value) ||
               fr_records_add(job->records, job->memory, entry->key, 1) != NULL;
    case FR_KEY_SYSTEM: {
        const fr_service *system = fr_systems_find(systems, entry->key.bytes);
        return (system != NULL && system->simulates) ||
               add_system(job, entry->key, entry->value != 0, entry->unbuilt);
    }
    default:
        return has_pipeline(systems, entry->key) ||
               add_pipeline(job, entry->key, entry->value != 0,
                            entry->has_rate ? &entry->rate : NULL, entry->accumulator);
    }
}

static bool add_switches(const gathering *job) {
    const fr_system_manager *systems = job->simulation->systems;
    fr_key_room room;
    bool added = true;
    for (size_t i = 0; added && i < systems->pipelines.count; i++) {
        const fr_pipeline *pipeline = systems->pipelines.items[i];
        added = !pipeline->simulation ||
                add_pipeline(job, fr_key_of_pipeline(&room, systems, i), pipeline->enabled,
                             pipeline->rate != pipeline->registered_rate ? &pipeline->rate : NULL,
                             pipeline->accumulator);
    }
    for (size_t i = 0; added && i < systems->services.count; i++) {
        const fr_service *system = systems->services.items[i];
        added = !system->simulates ||
                add_system(job, fr_key_make(&room, system->name, FR_KEY_SYSTEM, NULL, NULL),
                           system->enabled, !system->began_init && !system->resumes);
    }
    return added;
}

static bool add_all(gathering *job) {
    const fr_simulation *simulation = job->simulation;
    bool added = add_switches(job);
    for (size_t i = 0; added && i < simulation->entries.count; i++) {
        fr_state_entry *entry = simulation->entries.items[i];
        added = entry->key.retiree != 0 || add_entry(job, entry);
    }
    for (size_t i = 0; added && i < simulation->hierarchy->propagations.count; i++) {
        added = add_propagation(job, &simulation->hierarchy->propagations.items[i]);
    }
    for (size_t i = 0; added && i < job->components->components.count; i++) {
        added = add_ticks(job, job->components->components.items[i]);
    }
    return added;
}

fr_result fr_simulation_gather(const fr_simulation *simulation, bool with_time,
                               fr_state_records *records) {
    fr_records_empty(records);
    if (fr_simulation_is_empty(simulation)) {
        return FR_OK;
    }
    _Alignas(max_align_t) char room[1024];
    gathering job = {simulation,
                     simulation->store.world->components,
                     fr_simulation_memory(simulation),
                     .records = records,
                     .with_time = with_time,
                     .scratch = {NULL, room, sizeof room}};
    fr_result result = list_looks(&job) ? FR_OK : fr_no_memory();
    if (result == FR_OK && job.look_count > FR_MAX_RANK) {
        result = fr_raise(FR_ERROR_LIMIT,
                          "the simulation's systems run %zu queries with change filters, and a "
                          "snapshot or save holds %u; share some",
                          job.look_count, FR_MAX_RANK);
    }
    result = result != FR_OK || add_all(&job) ? result : fr_no_memory();
    fr_arena_clear(&job.scratch, &job.components->env->blocks);
    return result;
}
