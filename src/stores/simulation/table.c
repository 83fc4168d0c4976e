#include "stores/simulation/table.h"

size_t fr_entries_place(const fr_simulation *simulation, fr_key key) {
    size_t place = 0;
    FR_BISECT(place, simulation->entries.count,
              fr_key_compare(simulation->entries.items[place]->key, key) < 0);
    return place;
}

fr_state_entry *fr_entry_find(const fr_simulation *simulation, fr_key key) {
    const size_t place = fr_entries_place(simulation, key);
    return place < simulation->entries.count &&
                   fr_key_compare(simulation->entries.items[place]->key, key) == 0
               ? simulation->entries.items[place]
               : NULL;
}

/* Zeroed. NULL if there is no memory. */
static fr_state_entry *new_entry(fr_simulation *simulation, uint32_t key_size) {
    const size_t bytes = sizeof(fr_state_entry) + key_size;
    for (fr_state_entry **link = &simulation->spares; *link != NULL; link = &(*link)->next) {
        fr_state_entry *spare = *link;
        if (spare->key.size == key_size) {
            *link = spare->next;
            return memset(spare, 0, bytes);
        }
    }
    return fr_allocate_zeroed(fr_simulation_memory(simulation), bytes, _Alignof(fr_state_entry));
}

fr_state_entry *fr_entry_get(fr_simulation *simulation, fr_key key) {
    fr_memory *memory = fr_simulation_memory(simulation);
    fr_state_entry *entry = fr_entry_find(simulation, key);
    if (entry != NULL || !FR_RESERVE(memory, &simulation->entries, simulation->entries.count + 1)) {
        return entry;
    }
    entry = new_entry(simulation, key.size);
    if (entry != NULL) {
        const size_t place = fr_entries_place(simulation, key);
        entry->key = key;
        entry->key.bytes = memcpy(entry->key_bytes, key.bytes, key.size);
        FR_INSERT(&simulation->entries, place, entry);
    }
    return entry;
}

void fr_entry_make_spare(fr_simulation *simulation, fr_state_entry *entry) {
    fr_owed_end(&simulation->store.world->queries.readings.owed, entry->owed);
    FR_RELEASE_ARRAY(fr_simulation_memory(simulation), &entry->removed);
    entry->next = simulation->spares;
    simulation->spares = entry;
}

static void release_spare(fr_simulation *simulation) {
    fr_state_entry *spare = simulation->spares;
    simulation->spares = spare->next;
    fr_release(fr_simulation_memory(simulation), spare, sizeof *spare + spare->key.size);
}

void fr_entry_delete(fr_simulation *simulation, fr_state_entry *entry) {
    fr_entry_make_spare(simulation, entry);
    release_spare(simulation);
}

void fr_entries_release_spares(fr_simulation *simulation) {
    while (simulation->spares != NULL) {
        release_spare(simulation);
    }
}

uint64_t *fr_entry_position(fr_state_entry *entry) {
    return entry->query != NULL ? &fr_readers_find(&entry->query->readers, entry->reader)->position
                                : &entry->value;
}

fr_owed **fr_entry_owed(fr_state_entry *entry) {
    return entry->query != NULL ? &fr_readers_find(&entry->query->readers, entry->reader)->owed
                                : &entry->owed;
}

void fr_entry_set_system(const fr_state_entry *entry, fr_service *system) {
    system->enabled = entry->value != 0;
    system->resumes = system->began_init ? system->resumes : !entry->unbuilt;
}

void fr_entry_set_pipeline(const fr_simulation *simulation, const fr_state_entry *entry,
                           fr_pipeline *pipeline) {
    const bool fits =
        entry->has_rate && (!pipeline->catch_up || entry->rate <= FR_FASTEST_CATCH_UP);
    pipeline->rate = fits ? entry->rate : pipeline->registered_rate;
    pipeline->accumulator = entry->has_time ? entry->accumulator : pipeline->accumulator;
    fr_pipelines_set_enabled(simulation->systems, pipeline, entry->value != 0);
}

fr_key fr_key_of_pipeline(fr_key_room *room, const fr_system_manager *systems, size_t index) {
    const fr_pipeline *pipeline = systems->pipelines.items[index];
    fr_key key =
        fr_key_make(room, "", FR_KEY_PIPELINE, pipeline->named ? pipeline->name : "", NULL);
    key.ordinal = fr_simulation_namesakes(systems, index);
    return key;
}
