#include "stores/simulation/logs.h"

#define EACH_LOG(log, store, change)                                                               \
    for (fr_state_entry *log = ((fr_simulation *)(store))->logs.items[(change)->component->index]; \
         (log) != NULL; (log) = (log)->next)

/* Goes up only at sync points and immediate changes. */
static uint64_t moment(const fr_simulation *simulation) {
    return simulation->systems->events->sync_points + simulation->store.world->entities->version;
}

static void watch(const fr_simulation *simulation, fr_component *component) {
    const fr_store *store = &simulation->store;
    const bool wanted = simulation->logs.items[component->index] != NULL;
    fr_components_watch(store->world->components, component, store->watcher, FR_GAINED, wanted);
    fr_components_watch(store->world->components, component, store->watcher, FR_LOST, wanted);
}

void fr_log_count_holders(fr_state_entry *entry) {
    entry->holders = entry->component != NULL ? fr_component_holders(entry->component) : 0;
    entry->most_holders = entry->holders;
}

bool fr_log_attach(fr_simulation *simulation, fr_state_entry *entry, fr_component *component) {
    fr_memory *memory = fr_simulation_memory(simulation);
    if (entry->component == component) {
        return true;
    }
    const size_t room = entry->removed.count + fr_component_holders(component) + 1;
    if (!FR_EXTEND(memory, &simulation->logs, (size_t)component->index + 1) ||
        !FR_RESERVE(memory, &entry->removed, room)) {
        return false;
    }
    fr_log_detach(simulation, entry);
    entry->component = component;
    entry->next = simulation->logs.items[component->index];
    simulation->logs.items[component->index] = entry;
    fr_log_count_holders(entry);
    watch(simulation, component);
    return true;
}

void fr_log_detach(fr_simulation *simulation, fr_state_entry *entry) {
    if (entry->component == NULL) {
        return;
    }
    fr_state_entry **link = &simulation->logs.items[entry->component->index];
    while (*link != entry) {
        link = &(*link)->next;
    }
    *link = entry->next;
    watch(simulation, entry->component);
    entry->component = NULL;
    fr_log_count_holders(entry);
}

void fr_log_close(fr_simulation *simulation, fr_state_entry *entry) {
    fr_log_detach(simulation, entry);
    entry->removed.count = 0;
    entry->read = 0;
    entry->value = 0;
}

fr_result fr_logs_read(fr_simulation *simulation, const fr_service *system, fr_component *component,
                       const fr_entity **entities, size_t *count) {
    fr_key_room room;
    const fr_key key = fr_key_of_reading(&room, system, FR_KEY_LOG, component->type->name);
    const bool in_init = system->stage == FR_SERVICE_BUILDING;
    fr_state_entry *log = fr_entry_find(simulation, key);
    /* A joiner's `init` comes after all that the host's system has done, closing included. */
    const bool stays_closed = in_init && log != NULL && log->value == 0;
    const bool is_new = log == NULL;
    log = is_new ? fr_entry_get(simulation, key) : log;
    if (log == NULL || (!stays_closed && !fr_log_attach(simulation, log, component))) {
        if (log != NULL && is_new) {
            FR_ERASE(&simulation->entries, fr_entries_place(simulation, key));
            fr_entry_delete(simulation, log);
        }
        return fr_no_memory();
    }
    log->value = !stays_closed;
    log->opened_in_init |= in_init;
    if (!in_init) {
        *entities = log->removed.items + log->read;
        *count = log->removed.count - log->read;
        log->read = log->removed.count;
        log->lent_until = *count > 0 ? moment(simulation) + 1 : log->lent_until;
    }
    return FR_OK;
}

void fr_logs_close(fr_simulation *simulation, const fr_service *system, const char *type) {
    fr_key_room room;
    fr_state_entry *log =
        fr_entry_find(simulation, fr_key_of_reading(&room, system, FR_KEY_LOG, type));
    if (log != NULL) {
        fr_log_close(simulation, log);
        FR_RELEASE_ARRAY(fr_simulation_memory(simulation), &log->removed);
    }
}

static void drop_read(fr_state_entry *log) {
    if (log->read > 0) {
        log->removed.count -= log->read;
        memmove(log->removed.items, log->removed.items + log->read,
                log->removed.count * sizeof(fr_entity));
        log->read = 0;
    }
}

void fr_log_trim(fr_simulation *simulation, fr_state_entry *entry) {
    if (moment(simulation) < entry->lent_until) {
        return;
    }
    drop_read(entry);
    entry->most_holders = entry->holders;
    FR_SHRINK_TO(fr_simulation_memory(simulation), &entry->removed,
                 entry->removed.count + entry->holders + (entry->component != NULL));
}

bool fr_logs_plan_gain(fr_store *store, const fr_type_change *change, size_t total) {
    EACH_LOG(log, store, change) {
        const size_t holders = log->holders + total;
        if (log->removed.count + holders > log->removed.capacity &&
            log->read >= log->removed.count / 2) {
            drop_read(log);
        }
        if (!FR_RESERVE(&store->world->env->memory, &log->removed, log->removed.count + holders)) {
            return false;
        }
        log->most_holders = fr_max(log->most_holders, holders);
    }
    return true;
}

void fr_logs_gain(fr_store *store, const fr_type_change *change) {
    EACH_LOG(log, store, change) {
        log->holders += change->count;
    }
}

void fr_logs_lose(fr_store *store, const fr_type_change *change) {
    EACH_LOG(log, store, change) {
        log->holders -= change->count;
        log->lent_until = 0;
        for (uint32_t i = 0; i < change->count; i++) {
            log->removed.items[log->removed.count++] = change->entities[i];
        }
    }
}
