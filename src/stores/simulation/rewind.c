#include "stores/simulation/rewind.h"

#include "stores/hierarchy/parents.h"
#include "stores/hierarchy/propagation.h"
#include "stores/simulation/logs.h"
#include "world/storage/ticks.h"
#include "world/storage/values.h"

/* One value in this many is few. */
#define FEW_AMONG (FR_STRESS ? 2U : 32U)

/* ---- Planning ---- */

/* Gives NULL if the registry lacks a type. Whatever then comes to take part is new, and pending. */
static fr_result propagation_for(const fr_simulation *simulation, fr_key key,
                                 fr_propagation **state) {
    const fr_component_manager *components = simulation->store.world->components;
    const fr_component *local = fr_held_type(components, fr_key_subject(key));
    const fr_component *world = fr_held_type(components, fr_key_next(fr_key_subject(key)));
    *state = NULL;
    if (local == NULL || world == NULL || local == world || local->size == 0 || world->size == 0) {
        return FR_OK;
    }
    const fr_propagate_desc desc = {.local = local->type->id, .world = world->type->id};
    return fr_propagation_get(simulation->hierarchy, &desc, FR_SIMULATION_READER, state);
}

/* Starts tracking or logging those of the entry's types that the registry holds. */
static bool follow_types(fr_simulation *simulation, fr_state_entry *entry) {
    fr_component_manager *components = simulation->store.world->components;
    const fr_key_kind kind = fr_key_kind_of(entry->key);
    if (kind == FR_KEY_PROPAGATION) {
        return propagation_for(simulation, entry->key, &(fr_propagation *){NULL}) == FR_OK;
    }
    if (kind == FR_KEY_LOG) {
        const bool open = entry->value != 0 || (entry->incoming != NULL && entry->incoming->value);
        fr_component *component = fr_held_type(components, fr_key_subject(entry->key));
        return !open || component == NULL || fr_log_attach(simulation, entry, component);
    }
    bool tracked = true;
    for (fr_key_filter filter = {0}; tracked && kind == FR_KEY_QUERY && entry->query == NULL &&
                                     fr_key_next_filter(entry->key, components, &filter);) {
        tracked = fr_ticks_start(components, filter.component, filter.added);
    }
    return tracked;
}

static bool names_type(fr_key key, const char *name) {
    const size_t letters = fr_key_kind_of(key) == FR_KEY_QUERY;
    for (const char *text = fr_key_subject(key); text < key.bytes + key.size;
         text = fr_key_next(text)) {
        if (*text != '\0' && strcmp(text + letters, name) == 0) {
            return true;
        }
    }
    return false;
}

bool fr_rewind_follow_type(fr_simulation *simulation, const fr_component *component) {
    bool followed = true;
    for (size_t i = 0; followed && simulation->follows_names && i < simulation->entries.count;
         i++) {
        fr_state_entry *entry = simulation->entries.items[i];
        followed =
            !names_type(entry->key, component->type->name) || follow_types(simulation, entry);
    }
    return followed;
}

fr_result fr_rewind_begin(fr_simulation *simulation, const fr_state_records *records) {
    for (size_t i = 0; i < records->all.count; i++) {
        const fr_state_record *record = &records->all.items[i];
        const size_t had = simulation->entries.count;
        fr_state_entry *entry = fr_entry_get(simulation, fr_record_key(records, record));
        if (entry == NULL) {
            return fr_no_memory();
        }
        /* Now, so that following a type later on never has to while passes run. */
        fr_stamps_start(simulation->store.world->components);
        simulation->follows_names = true;
        entry->provisional = simulation->entries.count > had;
        entry->incoming = record;
        /* No value in the image brings this type into the registry. */
        if ((names_type(entry->key, FR_PARENT_NAME) && !fr_parents_keep(simulation->hierarchy)) ||
            !follow_types(simulation, entry)) {
            return fr_no_memory();
        }
    }
    return FR_OK;
}

static bool reserve_owed(fr_simulation *simulation, fr_state_entry *entry, const uint64_t *items) {
    fr_memory *memory = fr_simulation_memory(simulation);
    fr_owed_lists *lists = &simulation->store.world->queries.readings.owed;
    fr_owed **owed = fr_entry_owed(entry);
    bool reserved = fr_owed_start(lists, memory, owed);
    for (uint32_t i = 0; reserved && i < entry->incoming->item_count; i++) {
        reserved = fr_owed_reserve(*owed, memory, (uint32_t)items[i]);
    }
    return reserved;
}

fr_result fr_rewind_plan(fr_simulation *simulation, const fr_state_records *records) {
    for (size_t i = 0; i < simulation->entries.count; i++) {
        fr_state_entry *entry = simulation->entries.items[i];
        const fr_state_record *record = entry->incoming;
        const fr_key_kind kind = fr_key_kind_of(entry->key);
        if (record != NULL && kind == FR_KEY_QUERY && record->item_count > 0 &&
            !reserve_owed(simulation, entry, records->items.items + record->items_at)) {
            return fr_no_memory();
        }
        if (record != NULL && kind == FR_KEY_LOG &&
            !FR_RESERVE(fr_simulation_memory(simulation), &entry->removed,
                        record->item_count + entry->most_holders + 1)) {
            return fr_no_memory();
        }
    }
    return FR_OK;
}

/* Ends a restore: deletes the entries that are marked as provisional. */
static void sweep(fr_simulation *simulation) {
    size_t kept = 0;
    for (size_t i = 0; i < simulation->entries.count; i++) {
        fr_state_entry *entry = simulation->entries.items[i];
        entry->incoming = NULL;
        if (entry->provisional || entry->value == 0) {
            fr_log_detach(simulation, entry);
        }
        if (entry->provisional) {
            fr_entry_make_spare(simulation, entry);
        } else {
            simulation->entries.items[kept++] = entry;
        }
    }
    simulation->entries.count = kept;
}

void fr_rewind_cancel(fr_simulation *simulation) {
    sweep(simulation);
    fr_entries_release_spares(simulation);
}

/* ---- Committing ---- */

/* Every tick so far is at most `base`. The reader of rank n gets `base + n`, and a change of that
 * rank one more. */
typedef struct rewinding {
    fr_simulation *simulation;
    fr_component_manager *components;
    const fr_state_records *records;
    bool with_time;
    uint64_t base;
} rewinding;

/* It keeps the clock past that tick, and past a change of that rank. */
static uint64_t tick_of(const rewinding *job, uint32_t rank) {
    job->components->clock = fr_max64(job->components->clock, job->base + rank + 2);
    return rank > 0 ? job->base + rank : 0;
}

/* False if the entity lacks the type. A few scattered values would stamp most blocks, which every
 * other snapshot would then have to copy. So those count as rows that have moved. An addition
 * always does, as a filter looks for it only there. */
static bool stamp_value(const rewinding *job, fr_component *component, uint32_t index,
                        uint64_t tick, bool few, bool added) {
    if (component->sparse) {
        const bool holds = fr_sparse_has(component, index);
        if (holds) {
            fr_sparse_stamp_value(job->components, component, index, tick);
        }
        return holds;
    }
    const uint32_t location = fr_record_location(fr_record_at(job->components->entities, index));
    const fr_block *block = fr_block_at(&job->components->blocks, location);
    const fr_column *column = fr_column_of(block->archetype, component->type->id);
    if (column != NULL && (added || (few && block->archetype->move_ticks_for_all > 0))) {
        fr_stamp_row(job->components, block->archetype, fr_row_in(block, location), location);
    } else if (column != NULL) {
        fr_stamps_raise(job->components, block->archetype, fr_row_in(block, location), column, 1,
                        tick);
    }
    return column != NULL;
}

static void rewind_ticks(const rewinding *job, const fr_state_entry *entry) {
    fr_component *component = fr_held_type(job->components, fr_key_subject(entry->key));
    const uint64_t *items = job->records->items.items + entry->incoming->items_at;
    const uint32_t count =
        component != NULL && component->tracked ? entry->incoming->item_count : 0;
    const bool few = count > 0 && count <= fr_component_holders(component) / FEW_AMONG;
    for (uint32_t i = 0; i < count; i++) {
        const fr_ranked value = fr_ranked_unpack(items[i]);
        const uint64_t changed = tick_of(job, value.changed) + 1;
        const uint64_t added = tick_of(job, value.added) + 1;
        if (stamp_value(job, component, value.index, fr_max64(changed, added), few,
                        value.added > 0)) {
            *fr_changed_at(component, value.index) = changed;
            if (component->tracks_added) {
                *fr_added_at(component, value.index) = added;
            }
        }
    }
}

/* One without a record is older than the restore, and so computes everything. */
static void rewind_propagation(const rewinding *job, const fr_state_entry *entry) {
    fr_propagation *state = NULL;
    if (propagation_for(job->simulation, entry->key, &state) != FR_OK || state == NULL) {
        return;
    }
    const fr_state_record *record = entry->incoming;
    state->fn = record->fn;
    state->since = tick_of(job, record->value);
    fr_node_set_clear(&state->marked);
    for (uint32_t i = 0; i < record->item_count; i++) {
        fr_propagation_mark(state, (fr_node_id)job->records->items.items[record->items_at + i] + 1);
    }
}

/* Without a record it is as if its system had just been built. */
static void rewind_log(const rewinding *job, fr_state_entry *log) {
    const fr_state_record *record = log->incoming;
    log->provisional = record == NULL && !log->opened_in_init;
    log->value = record != NULL ? record->value : log->value;
    log->read = 0;
    log->removed.count = record != NULL ? record->item_count : 0;
    if (log->removed.count > 0) {
        memcpy(log->removed.items, job->records->items.items + record->items_at,
               log->removed.count * sizeof(fr_entity));
    }
    fr_log_count_holders(log);
}

static void rewind_query(const rewinding *job, fr_state_entry *entry) {
    const fr_state_record *record = entry->incoming;
    fr_owed *owed = *fr_entry_owed(entry);
    *fr_entry_position(entry) = tick_of(job, record != NULL ? record->value : 0);
    fr_owed_clear(owed);
    for (uint32_t i = 0; record != NULL && i < record->item_count; i++) {
        fr_owed_set(owed, (uint32_t)job->records->items.items[record->items_at + i],
                    FR_OWED_UNSETTLED);
    }
}

static void rewind_pace(const rewinding *job, fr_state_entry *entry) {
    const uint32_t count = entry->incoming != NULL ? entry->incoming->item_count : 0;
    const uint64_t *items =
        count > 0 ? job->records->items.items + entry->incoming->items_at : NULL;
    entry->has_rate = count > 0 && items[0] != FR_REGISTERED_RATE;
    entry->rate = entry->has_rate ? fr_rate_unpack(items[0]) : 0;
    /* It overrules the clocks' store, which cannot tell a presenting namesake apart. */
    if (job->with_time) {
        entry->has_time = true;
        entry->accumulator = count > 1 ? fr_seconds_unpack(items[1]) : 0;
    }
}

static void rewind_entry(const rewinding *job, fr_state_entry *entry) {
    const fr_key_kind kind = fr_key_kind_of(entry->key);
    const uint32_t value = entry->incoming != NULL ? entry->incoming->value : 0;
    entry->provisional = entry->incoming == NULL && entry->query == NULL;
    if (kind == FR_KEY_LOG) {
        rewind_log(job, entry);
    } else if (kind == FR_KEY_QUERY) {
        rewind_query(job, entry);
    } else if (kind == FR_KEY_RESOURCE) {
        *fr_entry_position(entry) = tick_of(job, value);
    } else if (kind == FR_KEY_SYSTEM) {
        entry->value = value;
        entry->unbuilt = entry->incoming != NULL && entry->incoming->item_count > 0;
    } else if (kind == FR_KEY_PIPELINE) {
        entry->value = value;
        rewind_pace(job, entry);
    } else if (entry->incoming != NULL) {
        (kind == FR_KEY_TICKS ? rewind_ticks : rewind_propagation)(job, entry);
        entry->provisional = true;
    }
}

/* Those that are there take their entries; the others' wait. */
static void rewind_switches(fr_simulation *simulation) {
    const fr_system_manager *systems = simulation->systems;
    for (size_t i = 0; i < simulation->entries.count; i++) {
        fr_state_entry *entry = simulation->entries.items[i];
        fr_service *system = fr_key_kind_of(entry->key) == FR_KEY_SYSTEM && !entry->provisional
                                 ? fr_systems_find(systems, entry->key.bytes)
                                 : NULL;
        if (system != NULL && system->simulates) {
            fr_entry_set_system(entry, system);
        }
    }
    for (size_t i = 0; systems->simulations > 0 && i < systems->pipelines.count; i++) {
        fr_key_room room;
        fr_pipeline *pipeline = systems->pipelines.items[i];
        fr_state_entry *entry =
            pipeline->simulation ? fr_entry_find(simulation, fr_key_of_pipeline(&room, systems, i))
                                 : NULL;
        if (entry != NULL && !entry->provisional) {
            fr_entry_set_pipeline(simulation, entry, pipeline);
            entry->provisional = true;
        }
        pipeline->accumulator = pipeline->enabled ? pipeline->accumulator : 0;
    }
}

void fr_rewind_commit(fr_simulation *simulation, const fr_state_records *records, bool with_time) {
    if (fr_simulation_is_empty(simulation)) {
        return;
    }
    fr_component_manager *components = simulation->store.world->components;
    const rewinding job = {simulation, components, records, with_time, .base = components->clock};
    components->clock += 2;
    for (size_t i = 0; i < components->components.count; i++) {
        atomic_store_explicit(&components->components.items[i]->resource_written, false,
                              memory_order_relaxed);
    }
    for (size_t i = 0; i < simulation->entries.count; i++) {
        rewind_entry(&job, simulation->entries.items[i]);
    }
    rewind_switches(simulation);
    sweep(simulation);
}
