#include "stores/simulation/simulation.h"

#include "persist/save/encoder.h"
#include "persist/save/loader.h"
#include "persist/snapshot/transfer.h"
#include "stores/simulation/gather.h"
#include "stores/simulation/logs.h"
#include "stores/simulation/rewind.h"

typedef struct simulation_image {
    fr_store_image image;
    fr_state_records records;
} simulation_image;

static fr_state_records *records_of(fr_store_image *image) {
    return &((simulation_image *)image)->records;
}

/* ---- Readers that come and go ---- */

/* Loaded state is that of a system whose `init` is long past, so a joiner's must leave it alone. */
static bool repeats_init(const fr_service *system) {
    return system->resumes && system->stage == FR_SERVICE_BUILDING;
}

static bool find_first_look(fr_store *store, fr_query *query, bool claims, fr_reader *place) {
    fr_simulation *simulation = (fr_simulation *)store;
    const fr_service *system = fr_simulating_system(simulation->systems, place->serial);
    if (system == NULL || repeats_init(system)) {
        return true;
    }
    fr_key_room room;
    fr_key key = fr_key_of_query(&room, system, query);
    fr_state_entry *entry = NULL;
    /* Queries on a type and on an earlier one of its name have one key. */
    while ((entry = fr_entry_find(simulation, key)) != NULL && entry->query != NULL) {
        key.ordinal++;
    }
    if (entry != NULL) {
        place->position = entry->value;
        place->owed = entry->owed;
    }
    entry = claims ? fr_entry_get(simulation, key) : NULL;
    if (entry != NULL) {
        /* For good, or its place would last only on those peers where a tool holds the query. */
        fr_query_keep(query);
        entry->query = query;
        entry->reader = place->serial;
        entry->owed = NULL;
    }
    return !claims || entry != NULL;
}

void fr_simulation_forget_type(fr_simulation *simulation, const fr_component *component) {
    for (size_t i = 0; i < simulation->entries.count; i++) {
        fr_state_entry *entry = simulation->entries.items[i];
        if (fr_key_kind_of(entry->key) == FR_KEY_RESOURCE &&
            strcmp(fr_key_subject(entry->key), component->type->name) == 0) {
            entry->value = 0;
        }
    }
    if (!fr_simulation_is_empty(simulation)) {
        fr_stamps_start(simulation->store.world->components);
        simulation->follows_names = true;
    }
}

uint64_t *fr_simulation_resource_look(fr_simulation *simulation, const fr_service *system,
                                      const fr_component *component) {
    if (repeats_init(system)) {
        simulation->look_in_init = 0;
        return &simulation->look_in_init;
    }
    fr_key_room room;
    fr_state_entry *entry = fr_entry_get(
        simulation, fr_key_of_reading(&room, system, FR_KEY_RESOURCE, component->type->name));
    return entry != NULL ? &entry->value : NULL;
}

static void system_joined(fr_store *store, fr_service *system) {
    fr_key_room room;
    const fr_state_entry *entry = fr_entry_find(
        (fr_simulation *)store, fr_key_make(&room, system->name, FR_KEY_SYSTEM, NULL, NULL));
    if (entry != NULL) {
        fr_entry_set_system(entry, system);
    }
}

static void pipeline_added(fr_store *store, size_t index) {
    fr_simulation *simulation = (fr_simulation *)store;
    fr_key_room room;
    const fr_key key = fr_key_of_pipeline(&room, simulation->systems, index);
    fr_state_entry *entry = fr_entry_find(simulation, key);
    if (entry != NULL) {
        fr_entry_set_pipeline(simulation, entry, simulation->systems->pipelines.items[index]);
        FR_ERASE(&simulation->entries, fr_entries_place(simulation, key));
        fr_entry_delete(simulation, entry);
    }
}

/* Where the entries of all systems of that name begin. */
static size_t first_place_of(const fr_simulation *simulation, const char *system) {
    return fr_entries_place(simulation, (fr_key){system, .size = (uint32_t)strlen(system) + 1});
}

/* NULL once the place is past them. */
static fr_state_entry *entry_of(const fr_simulation *simulation, const char *system, size_t place) {
    return place < simulation->entries.count &&
                   strcmp(simulation->entries.items[place]->key.bytes, system) == 0
               ? simulation->entries.items[place]
               : NULL;
}

static void system_retired(fr_store *store, const fr_service *system) {
    const fr_simulation *simulation = (fr_simulation *)store;
    size_t place = first_place_of(simulation, system->name);
    for (fr_state_entry *entry; (entry = entry_of(simulation, system->name, place++)) != NULL;) {
        entry->key.retiree = entry->key.retiree != 0 ? entry->key.retiree : system->serial;
    }
}

/* One that only moves may be holding a log's array, so its logs are closed, and go when it does. */
static void system_left(fr_store *store, const fr_service *system) {
    fr_simulation *simulation = (fr_simulation *)store;
    size_t place = first_place_of(simulation, system->name);
    for (fr_state_entry *entry; (entry = entry_of(simulation, system->name, place)) != NULL;) {
        if (entry->key.retiree != (system->registered ? 0 : system->serial)) {
            place++;
        } else if (system->registered && fr_key_kind_of(entry->key) == FR_KEY_LOG) {
            fr_log_close(simulation, entry);
            entry->opened_in_init = false;
            place++;
        } else {
            FR_ERASE(&simulation->entries, place);
            fr_log_detach(simulation, entry);
            fr_entry_delete(simulation, entry);
        }
    }
}

static bool has_namesake_of(const fr_query *query, const fr_type_entry *type) {
    bool found = false;
    for (uint32_t i = 0; !found && i < query->term_count; i++) {
        found = query->terms[i].type != type->id &&
                strcmp(fr_type_name(query->terms[i].type), type->name) == 0;
    }
    return found;
}

/* A name that returns with another layout is another type, in other queries. They take over the
 * places of the earlier ones, as they would in a joiner. */
static bool adopt(fr_store *store, fr_component *component) {
    fr_simulation *simulation = (fr_simulation *)store;
    for (size_t i = 0; simulation->follows_names && i < simulation->entries.count; i++) {
        fr_state_entry *entry = simulation->entries.items[i];
        if (entry->query != NULL && has_namesake_of(entry->query, component->type)) {
            entry->value = *fr_entry_position(entry);
            entry->owed = *fr_entry_owed(entry);
            *fr_entry_owed(entry) = NULL;
            fr_readings_remove(&store->world->queries.readings, entry->query, entry->reader);
            entry->query = NULL;
        }
    }
    return fr_rewind_follow_type(simulation, component);
}

void fr_simulation_init(fr_simulation *simulation, fr_system_manager *systems,
                        fr_hierarchy *hierarchy) {
    fr_store *store = &simulation->store;
    simulation->systems = systems;
    simulation->hierarchy = hierarchy;
    systems->listener =
        (fr_simulation_listener){system_joined, system_retired, system_left, pipeline_added, store};
    store->world->queries.first_look = (fr_first_look){find_first_look, store};
}

/* ---- Images. A merge brings in entities alone. ---- */

static fr_result plan_take(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    fr_simulation *simulation = (fr_simulation *)store;
    const fr_result result =
        fr_simulation_gather(simulation, !how->without_time, &simulation->taken);
    return result != FR_OK || fr_records_reserve_copy(records_of(image), how->image->memory,
                                                      &simulation->taken)
               ? result
               : fr_no_memory();
}

static void take(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    (void)how;
    fr_records_copy(records_of(image), &((fr_simulation *)store)->taken);
}

static fr_result begin_restore(fr_store *store, fr_store_image *image) {
    return fr_rewind_begin((fr_simulation *)store, records_of(image));
}

static fr_result plan_restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    return how->merges ? FR_OK : fr_rewind_plan((fr_simulation *)store, records_of(image));
}

static void restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    if (!how->merges) {
        fr_rewind_commit((fr_simulation *)store, records_of(image), !how->without_time);
    }
}

static void cancel_begin(fr_store *store) {
    fr_rewind_cancel((fr_simulation *)store);
}

static void release_image(fr_store_image *image, fr_memory *memory, fr_env *env) {
    (void)env;
    fr_records_release(records_of(image), memory);
}

/* ---- Saves ---- */

static bool is_empty(const fr_store *store) {
    return fr_simulation_is_empty((const fr_simulation *)store);
}

static fr_result write_section(const fr_store *store, fr_encoder *encoder) {
    fr_memory *memory = &store->world->env->memory;
    fr_state_records records = {0};
    fr_result result = fr_simulation_gather((const fr_simulation *)store, true, &records);
    result = result != FR_OK ? result : fr_records_write(&records, memory, &encoder->writer);
    fr_records_release(&records, memory);
    return result;
}

static fr_result read_section(const fr_store *store, const fr_section *section, fr_loader *loader,
                              fr_store_image *image) {
    (void)store;
    return fr_records_read(records_of(image), loader->image.memory, section);
}

/* ---- Memory ---- */

static size_t measure(const fr_store *store) {
    const fr_simulation *simulation = (const fr_simulation *)store;
    size_t bytes = FR_ARRAY_BYTES(&simulation->entries) + FR_ARRAY_BYTES(&simulation->logs) +
                   fr_records_bytes(&simulation->taken);
    for (size_t i = 0; i < simulation->entries.count; i++) {
        const fr_state_entry *entry = simulation->entries.items[i];
        bytes += sizeof *entry + entry->key.size + FR_ARRAY_BYTES(&entry->removed);
    }
    for (const fr_state_entry *spare = simulation->spares; spare != NULL; spare = spare->next) {
        bytes += sizeof *spare + spare->key.size;
    }
    return bytes;
}

static void trim(fr_store *store) {
    fr_simulation *simulation = (fr_simulation *)store;
    for (size_t i = 0; i < simulation->entries.count; i++) {
        fr_state_entry *entry = simulation->entries.items[i];
        fr_log_trim(simulation, entry);
        fr_owed_trim(entry->owed, fr_simulation_memory(simulation), entry->value);
    }
    FR_SHRINK(fr_simulation_memory(simulation), &simulation->entries);
    fr_entries_release_spares(simulation);
    fr_records_release(&simulation->taken, fr_simulation_memory(simulation));
}

static void clear(fr_store *store) {
    const fr_simulation *simulation = (fr_simulation *)store;
    for (size_t i = 0; i < simulation->entries.count; i++) {
        fr_log_count_holders(simulation->entries.items[i]);
    }
}

static void destroy(fr_store *store) {
    fr_simulation *simulation = (fr_simulation *)store;
    fr_memory *memory = fr_simulation_memory(simulation);
    for (size_t i = 0; i < simulation->entries.count; i++) {
        fr_entry_delete(simulation, simulation->entries.items[i]);
    }
    fr_entries_release_spares(simulation);
    FR_RELEASE_ARRAY(memory, &simulation->entries);
    FR_RELEASE_ARRAY(memory, &simulation->logs);
    fr_records_release(&simulation->taken, memory);
}

const fr_store_type fr_simulation_store = {
    .adopt = adopt,
    .plan_gain = fr_logs_plan_gain,
    .gain = fr_logs_gain,
    .lose = fr_logs_lose,
    .image_size = sizeof(simulation_image),
    .plan_take = plan_take,
    .take = take,
    .begin_restore = begin_restore,
    .cancel_begin = cancel_begin,
    .plan_restore = plan_restore,
    .restore = restore,
    .release_image = release_image,
    .section = "SIML",
    .is_empty = is_empty,
    .write = write_section,
    .parse = fr_records_parse,
    .read = read_section,
    .measure = measure,
    .trim = trim,
    .clear = clear,
    .destroy = destroy,
};
