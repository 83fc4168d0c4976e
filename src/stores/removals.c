#include "stores/removals.h"

#include "persist/snapshot/transfer.h"

typedef struct reading {
    fr_chain_link link;
    uint32_t component; /* its index */
} reading;

static fr_memory *memory_of(const fr_store *store) {
    return &store->world->env->memory;
}

static fr_removal_log *log_of(const fr_store *store, const fr_component *component) {
    return &((const fr_removals *)store)->logs.items[component->index];
}

static fr_component *component_at(const fr_store *store, size_t index) {
    return store->world->components->components.items[index];
}

static void watch(const fr_store *store, fr_component *component, bool wanted) {
    fr_components_watch(store->world->components, component, store->watcher, FR_GAINED, wanted);
    fr_components_watch(store->world->components, component, store->watcher, FR_LOST, wanted);
}

/* Goes up only at sync points and immediate changes. */
static uint64_t moment(const fr_removals *removals) {
    return *removals->sync_points + removals->store.world->entities->version;
}

/* NULL if there is no memory. The driver's own reader is 0, and is never forgotten. */
static fr_reader *add_reader(fr_removals *removals, const fr_component *component,
                             uint64_t reader) {
    fr_memory *memory = memory_of(&removals->store);
    fr_removal_log *log = log_of(&removals->store, component);
    if (!FR_RESERVE(memory, &log->readers, log->readers.count + 1)) {
        return NULL;
    }
    if (reader != 0) {
        reading *made = FR_NEW(memory, reading);
        if (made == NULL || !fr_owners_add(&removals->readings, memory, reader, &made->link)) {
            fr_release(memory, made, sizeof *made);
            return NULL;
        }
        made->component = component->index;
    }
    return fr_readers_get(&log->readers, memory, reader, log->entries.count);
}

fr_result fr_removals_read(fr_removals *removals, fr_component *component, uint64_t reader,
                           const fr_entity **entities, size_t *count) {
    fr_memory *memory = memory_of(&removals->store);
    if (!FR_EXTEND(memory, &removals->logs, (size_t)component->index + 1)) {
        return fr_no_memory();
    }
    fr_removal_log *log = log_of(&removals->store, component);
    if (log->readers.count == 0) {
        log->holders = fr_component_holders(component);
        if (!FR_RESERVE(memory, &log->entries, log->holders + 1)) {
            return fr_no_memory();
        }
    }
    fr_reader *place = fr_readers_find(&log->readers, reader);
    place = place != NULL ? place : add_reader(removals, component, reader);
    if (place == NULL) {
        return fr_no_memory();
    }
    watch(&removals->store, component, true);
    *entities = log->entries.items + place->position;
    *count = log->entries.count - (size_t)place->position;
    place->position = log->entries.count;
    log->lent_until = *count > 0 ? moment(removals) + 1 : log->lent_until;
    return FR_OK;
}

/* Drops what every reader has seen, if that is at least `least` entries. */
static void drop_seen(fr_removal_log *log, size_t least) {
    size_t seen = log->entries.count;
    for (size_t i = 0; i < log->readers.count; i++) {
        seen = fr_min(seen, (size_t)log->readers.items[i].position);
    }
    if (seen == 0 || seen < least) {
        return;
    }
    log->entries.count -= seen;
    memmove(log->entries.items, log->entries.items + seen, log->entries.count * sizeof(fr_entity));
    for (size_t i = 0; i < log->readers.count; i++) {
        log->readers.items[i].position -= seen;
    }
}

static bool plan_gain(fr_store *store, const fr_type_change *change, size_t total) {
    fr_removal_log *log = log_of(store, change->component);
    if (log->entries.count + log->holders + total > log->entries.capacity) {
        drop_seen(log, log->entries.count / 2);
    }
    return FR_RESERVE(memory_of(store), &log->entries, log->entries.count + log->holders + total);
}

static void gain(fr_store *store, const fr_type_change *change) {
    log_of(store, change->component)->holders += change->count;
}

static void lose(fr_store *store, const fr_type_change *change) {
    fr_removal_log *log = log_of(store, change->component);
    log->holders -= change->count;
    log->lent_until = 0;
    for (uint32_t i = 0; i < change->count; i++) {
        log->entries.items[log->entries.count++] = change->entities[i];
    }
}

/* Drops one of the reader's readings, and gives its component. False if it has none. */
static bool take_reading(fr_removals *removals, uint64_t reader, uint32_t *component) {
    reading *first = FR_ITEM_OF(fr_owners_first(&removals->readings, reader), reading, link);
    if (first == NULL) {
        return false;
    }
    *component = first->component;
    fr_owners_remove(&removals->readings, memory_of(&removals->store), reader, &first->link);
    fr_release(memory_of(&removals->store), first, sizeof *first);
    return true;
}

static bool is_lent(const fr_removals *removals, const fr_removal_log *log) {
    return moment(removals) < log->lent_until;
}

/* True if it was the last reader. */
static bool leave_log(fr_removals *removals, uint32_t component, uint64_t reader) {
    fr_removal_log *log = &removals->logs.items[component];
    if (!fr_readers_forget(&log->readers, reader) || log->readers.count > 0) {
        return false;
    }
    log->entries.count = 0;
    watch(&removals->store, component_at(&removals->store, component), false);
    return true;
}

/* A system that moves itself into a simulation may still be holding the entries. */
static void forget_reader(fr_store *store, uint64_t reader) {
    fr_removals *removals = (fr_removals *)store;
    for (uint32_t i = 0; take_reading(removals, reader, &i);) {
        if (leave_log(removals, i, reader) && !is_lent(removals, &removals->logs.items[i])) {
            FR_RELEASE_ARRAY(memory_of(store), &removals->logs.items[i].entries);
        }
    }
}

void fr_removals_close(fr_removals *removals, const fr_component *component, uint64_t reader) {
    fr_chain_link *link = fr_owners_first(&removals->readings, reader);
    while (link != NULL && FR_ITEM_OF(link, reading, link)->component != component->index) {
        link = link->next;
    }
    if (link != NULL) {
        fr_owners_remove(&removals->readings, memory_of(&removals->store), reader, link);
        fr_release(memory_of(&removals->store), FR_ITEM_OF(link, reading, link), sizeof(reading));
    }
    if (component->index < removals->logs.count && leave_log(removals, component->index, reader)) {
        FR_RELEASE_ARRAY(memory_of(&removals->store),
                         &log_of(&removals->store, component)->entries);
    }
}

static void count_holders(fr_store *store, bool only_sparse) {
    const fr_removals *removals = (fr_removals *)store;
    for (size_t i = 0; i < removals->logs.count; i++) {
        fr_removal_log *log = &removals->logs.items[i];
        if (log->readers.count > 0 && (!only_sparse || component_at(store, i)->sparse)) {
            log->holders = fr_component_holders(component_at(store, i));
        }
    }
}

/* A restore tells of losses, but not of gains. A sparse type is gained without a row moving. */
static void restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    (void)image;
    if (!how->merges) {
        count_holders(store, !how->structure);
    }
}

static void clear(fr_store *store) {
    count_holders(store, false);
}

static size_t measure(const fr_store *store) {
    const fr_removals *removals = (const fr_removals *)store;
    size_t bytes = FR_ARRAY_BYTES(&removals->logs);
    for (size_t i = 0; i < removals->logs.count; i++) {
        bytes += FR_ARRAY_BYTES(&removals->logs.items[i].entries);
    }
    return bytes;
}

/* A log whose entries the game may still be holding waits for a later trim. */
static void trim(fr_store *store) {
    fr_removals *removals = (fr_removals *)store;
    for (size_t i = 0; i < removals->logs.count; i++) {
        fr_removal_log *log = &removals->logs.items[i];
        if (!is_lent(removals, log)) {
            drop_seen(log, 1);
            FR_SHRINK_TO(memory_of(store), &log->entries,
                         log->readers.count > 0 ? log->entries.count + log->holders + 1 : 0);
        }
        FR_SHRINK(memory_of(store), &log->readers);
    }
    fr_map_trim(&removals->readings.lists, memory_of(store));
}

static void destroy(fr_store *store) {
    fr_removals *removals = (fr_removals *)store;
    for (size_t i = 0; i < removals->logs.count; i++) {
        const fr_readers *readers = &removals->logs.items[i].readers;
        for (size_t r = 0; r < readers->count; r++) {
            while (take_reading(removals, readers->items[r].serial, &(uint32_t){0})) {
            }
        }
        FR_RELEASE_ARRAY(memory_of(store), &removals->logs.items[i].readers);
        FR_RELEASE_ARRAY(memory_of(store), &removals->logs.items[i].entries);
    }
    FR_RELEASE_ARRAY(memory_of(store), &removals->logs);
    fr_owners_destroy(&removals->readings, memory_of(store));
}

const fr_store_type fr_removals_store = {
    .plan_gain = plan_gain,
    .gain = gain,
    .lose = lose,
    .forget_reader = forget_reader,
    .restore = restore,
    .measure = measure,
    .trim = trim,
    .clear = clear,
    .destroy = destroy,
};
