#include "world/query/looks.h"

#include "world/storage/values.h"

/* A search for the entities that pass a reader's filters, to owe them to it. */
typedef struct owing {
    const fr_query *query;
    fr_reader *place;
    uint64_t since;
    bool hidden_only;
} owing;

static const fr_archetype *archetype_of_index(const fr_component_manager *manager, uint32_t index) {
    return fr_archetype_at(manager, fr_record_location(fr_record_at(manager->entities, index)));
}

static bool is_hidden_from(const fr_query *query, const fr_archetype *archetype) {
    return (archetype->hides & ~query->shows) != 0;
}

/* The hiding tag at that place, if it hides anything from the query. */
static fr_component *hider_of(const fr_query *query, size_t place) {
    fr_component *tag = query->components->hiders[place];
    return tag != NULL && (tag->type->hides & ~query->shows) != 0 && tag->archetypes.count > 0
               ? tag
               : NULL;
}

static void watch_hiders(const fr_query *query) {
    fr_component_manager *manager = query->components;
    for (size_t i = 0; i < FR_HIDERS; i++) {
        fr_component *tag = hider_of(query, i);
        if (tag != NULL && (tag->watchers[FR_LOST] & manager->ticks_watcher) == 0) {
            fr_components_watch(manager, tag, manager->ticks_watcher, FR_LOST, true);
        }
    }
}

/* ---- Searching. False means that there is no memory. ---- */

static bool start_owing(const fr_query *query, fr_reader *place) {
    if (!fr_owed_start(&query->cache->readings.owed, &query->env->memory, &place->owed)) {
        return false;
    }
    place->owed->reader = place->serial;
    return true;
}

/* One that lacks a filter's type will pass when it gains that. */
static bool has_filtered_types(const fr_query *query, const fr_archetype *archetype,
                               uint32_t index) {
    bool has = true;
    for (const fr_access *access = query->access; has && access->type != 0; access++) {
        has = (access->uses & FR_USE_FILTER) == 0 ||
              (access->component->sparse ? fr_sparse_has(access->component, index)
                                         : fr_column_of(archetype, access->type) != NULL);
    }
    return has;
}

/* For an entity that has the filters' types. */
FR_INLINE bool owe_if_new(const owing *job, bool hidden, uint32_t index) {
    const fr_query *query = job->query;
    const fr_owed *owed = job->place->owed;
    if (fr_owed_tick(owed, index) == FR_OWED_HELD ||
        !fr_look_passes((fr_look){job->since, 0, job->place->owed}, query, index)) {
        return true;
    }
    if (!start_owing(query, job->place) ||
        !fr_owed_reserve(job->place->owed, &query->env->memory, index)) {
        return false;
    }
    fr_owed_set(job->place->owed, index, hidden ? FR_OWED_HELD : FR_OWED_UNSETTLED);
    if (hidden) {
        watch_hiders(query);
    }
    return true;
}

/* Gives how many: the handles' column, and those of the filters. 0 if it lacks one. */
static uint32_t list_filtered_columns(const fr_query *query, const fr_archetype *archetype,
                                      const fr_column **columns) {
    uint32_t count = 0;
    columns[count++] = archetype->columns;
    for (const fr_access *access = query->access; access->type != 0; access++) {
        if ((access->uses & FR_USE_FILTER) != 0 && !access->component->sparse) {
            columns[count] = fr_column_of(archetype, access->type);
            if (columns[count++] == NULL) {
                return 0;
            }
        }
    }
    return count;
}

static bool search_rows(const owing *job, const fr_archetype *archetype) {
    const fr_column *columns[FR_MAX_TERMS + 1];
    const uint32_t count = list_filtered_columns(job->query, archetype, columns);
    const bool hidden = is_hidden_from(job->query, archetype);
    const bool any_sparse = (job->query->uses & FR_USE_SPARSE) != 0;
    FR_EACH_SPAN (span, archetype, 0, count > 0 ? archetype->count : 0) {
        const size_t rows =
            fr_chunk_changed(archetype, span.row.chunk, job->since) ? span.count : 0;
        for (fr_row row = span.row; row.index < rows; row.index += FR_BLOCK_ROWS) {
            bool changed = false;
            for (uint32_t i = 0; !changed && i < count; i++) {
                changed = fr_stamp_read(fr_stamp_of(row, columns[i])) > job->since;
            }
            for (size_t i = 0; changed && i < fr_min(rows - row.index, FR_BLOCK_ROWS); i++) {
                const uint32_t index = fr_index_of(fr_handles(row)[i]);
                if ((!any_sparse || has_filtered_types(job->query, archetype, index)) &&
                    !owe_if_new(job, hidden, index)) {
                    return false;
                }
            }
        }
    }
    return true;
}

static bool search_holders(const owing *job, const fr_component *component) {
    const fr_component_manager *manager = job->query->components;
    uint32_t index =
        fr_sparse_stamp(component) > job->since ? fr_sparse_next(component, 0) : FR_NO_INDEX;
    while (index != FR_NO_INDEX) {
        const uint32_t page = index / FR_SPARSE_PAGE;
        const bool changed = fr_stamp_read(&component->set.stamps.items[page]) > job->since;
        const fr_archetype *archetype = archetype_of_index(manager, index);
        const bool hidden = is_hidden_from(job->query, archetype);
        if (changed && (hidden || !job->hidden_only) &&
            has_filtered_types(job->query, archetype, index) && !owe_if_new(job, hidden, index)) {
            return false;
        }
        index = fr_sparse_next(component, changed ? index + 1 : (page + 1) * FR_SPARSE_PAGE);
    }
    return true;
}

static bool search_sparse_filters(const owing *job) {
    bool searched = true;
    for (const fr_access *access = job->query->access; searched && access->type != 0; access++) {
        searched = (access->uses & FR_USE_FILTER) == 0 || search_holders(job, access->component);
    }
    return searched;
}

static bool hold_hidden(const fr_query *query, fr_reader *place, uint64_t since) {
    const owing job = {query, place, since, .hidden_only = true};
    bool any = false;
    for (size_t i = 0; i < FR_HIDERS; i++) {
        const fr_component *tag = hider_of(query, i);
        for (size_t at = 0; tag != NULL && at < tag->archetypes.count; at++) {
            const fr_archetype *archetype = tag->archetypes.items[at];
            any = any || archetype->count > 0;
            if (fr_archetype_changed(query->components, archetype->id, since) &&
                !search_rows(&job, archetype)) {
                return false;
            }
        }
    }
    return !any || since == 0 || search_sparse_filters(&job);
}

static bool owe_all(const fr_query *query, fr_reader *place) {
    const owing job = {query, place, place->position, .hidden_only = false};
    FR_EACH_STAMPED (id, &query->components->written, job.since) {
        const fr_archetype *archetype = query->components->archetypes.items[id];
        if (archetype != NULL && !search_rows(&job, archetype)) {
            return false;
        }
    }
    return search_sparse_filters(&job);
}

/* ---- Looking ---- */

/* A run skips by the stamps, so those of what it is owed must be later than its look. Raising them
 * waits until now, or a loop that looks again and again would find them each time. */
static void settle(const fr_query *query, fr_owed *owed) {
    if (owed == NULL || !owed->unsettled) {
        return;
    }
    const fr_component_manager *manager = query->components;
    owed->unsettled = false;
    watch_hiders(query);
    FR_EACH_OWED (index, owed, FR_OWED_UNSETTLED - 1) {
        const uint32_t location = index < manager->entities->prepared
                                      ? fr_record_location(fr_record_at(manager->entities, index))
                                      : FR_SLOT_BARE;
        const fr_archetype *archetype = fr_archetype_at(manager, location);
        const bool hidden = is_hidden_from(query, archetype);
        fr_owed_set(owed, index, hidden ? FR_OWED_HELD : manager->clock);
        if (!hidden && fr_location_has_row(location)) {
            fr_stamps_raise(manager, archetype, fr_row_of(manager, location), archetype->columns, 1,
                            manager->clock);
        }
    }
}

bool fr_look_searches(const fr_query *query, const fr_owed *owed) {
    bool searches = owed != NULL && owed->pages.count > 0;
    for (size_t i = 0; i < FR_HIDERS; i++) {
        searches = searches || hider_of(query, i) != NULL;
    }
    return searches;
}

/* NULL if there is no memory. */
static fr_reader *add_reader(fr_query *query, uint64_t reader) {
    const fr_first_look *first = &query->cache->first_look;
    fr_reader *place = fr_readings_add(&query->cache->readings, query, reader);
    if (place != NULL && !first->find(first->store, query, true, place)) {
        fr_readings_remove(&query->cache->readings, query, reader);
        return NULL;
    }
    return place;
}

static FR_NOINLINE bool before_look(const fr_query *query, fr_reader *place, uint64_t since) {
    if (since == 0) {
        fr_owed_clear(place->owed);
    }
    settle(query, place->owed);
    return hold_hidden(query, place, since) &&
           ((query->uses & FR_USE_OWN_CHANGES) == 0 || start_owing(query, place));
}

fr_result fr_query_read_changes(fr_query *query, const fr_caller *caller, fr_look *look) {
    fr_reader *place = fr_readers_find(&query->readers, caller->reader);
    place = place != NULL ? place : add_reader(query, caller->reader);
    if (place == NULL) {
        return fr_no_memory();
    }
    look->since = fr_clock_horizon(query->components, place->position);
    if ((fr_look_searches(query, place->owed) || (query->uses & FR_USE_OWN_CHANGES) != 0) &&
        !before_look(query, place, look->since)) {
        return fr_no_memory();
    }
    look->owed = place->owed;
    look->tick = caller->is_guest ? 0 : fr_clock_advance(query->components);
    place->position =
        caller->is_guest ? fr_clock_guest_look(query->components, place->position) : look->tick;
    return FR_OK;
}

fr_look fr_query_peek(const fr_query *query, uint64_t reader) {
    const fr_reader *place = fr_readers_find(&query->readers, reader);
    fr_reader first = {.serial = reader};
    if (place == NULL) {
        const fr_first_look *finder = &query->cache->first_look;
        finder->find(finder->store, (fr_query *)query, false, &first);
        place = &first;
    }
    settle(query, place->owed);
    return (fr_look){fr_clock_horizon(query->components, place->position), 0, place->owed};
}

bool fr_look_own_tick(fr_query *query, const fr_owed *owed, uint64_t *tick) {
    fr_component_manager *manager = query->components;
    fr_reader *place = fr_readers_find(&query->readers, owed->reader);
    *tick = manager->clock;
    if (place == NULL || place->owed != owed) {
        return true;
    }
    if (place->position + 1 != manager->clock) {
        if (!owe_all(query, place)) {
            return false;
        }
        place->position = fr_clock_advance(manager);
    }
    *tick = place->position;
    return true;
}
