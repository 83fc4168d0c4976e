#include "world/query/queries.h"

#include "world/query/descriptor.h"
#include "world/storage/ticks.h"

static fr_memory *memory_of(const fr_queries *queries) {
    return &queries->components->env->memory;
}

/* ---- Keys ---- */

static fr_component *key_of(const fr_query *query, uint32_t key) {
    return fr_component_of(query->components, query->terms[query->first_key + key].type);
}

/* An archetype may have several of a query's keys, and meets it under the first alone. */
static bool is_first_key(const fr_query *query, const fr_archetype *archetype, fr_type type) {
    const fr_term *term = &query->terms[query->first_key];
    while (term->type != type && fr_column_of(archetype, term->type) == NULL) {
        term++;
    }
    return term->type == type;
}

/* The required type, or the group, with the fewest archetypes and queries. */
static void choose_keys(const fr_queries *queries, fr_query *query) {
    size_t least = SIZE_MAX;
    for (uint32_t first = 0, end; first < query->term_count; first = end) {
        end = fr_query_group_end(query, first);
        size_t load = 0;
        for (uint32_t i = first; i < end; i++) {
            const fr_component *type = fr_component_of(query->components, query->terms[i].type);
            load += type->archetypes.count + queries->by_key.items[type->index].count;
        }
        if (load < least && !fr_query_has_sparse(query, first, end) &&
            (fr_term_requires(query->terms[first]) || query->terms[first].kind == FR_TERM_ANY)) {
            least = load;
            query->first_key = first;
            query->key_count = end - first;
        }
    }
}

/* Both walks stop at the first visit that returns false, and then return false. */
typedef bool (*visit_fn)(fr_query *query, fr_archetype *archetype, void *context);

static bool each_query(fr_queries *queries, fr_archetype *archetype, visit_fn visit) {
    bool going = visit(&queries->everything, archetype, NULL);
    for (uint32_t i = 0; going && i <= archetype->type_count; i++) {
        const fr_column *column = &archetype->columns[i];
        if (i > 0 && column->component->index >= queries->by_key.count) {
            continue;
        }
        const fr_query_list *list =
            i > 0 ? &queries->by_key.items[column->component->index] : &queries->without_key;
        for (size_t at = 0; going && at < list->count; at++) {
            fr_query *query = list->items[at];
            going = !fr_query_matches_archetype(query, archetype) ||
                    (i > 0 && !is_first_key(query, archetype, column->type)) ||
                    visit(query, archetype, NULL);
        }
    }
    return going;
}

/* Visits at least the archetypes that the query matches. */
static bool each_candidate(fr_query *query, visit_fn visit, void *context) {
    const fr_queries *queries = query->cache;
    bool going = true;
    for (size_t id = 0; going && query->key_count == 0 && id < queries->by_archetype.count; id++) {
        fr_archetype *archetype = queries->by_archetype.items[id].arrival.archetype;
        going = archetype == NULL || visit(query, archetype, context);
    }
    for (uint32_t key = 0; key < query->key_count; key++) {
        const fr_component *type = key_of(query, key);
        for (size_t i = 0; going && i < type->archetypes.count; i++) {
            fr_archetype *archetype = type->archetypes.items[i];
            going =
                !is_first_key(query, archetype, type->type->id) || visit(query, archetype, context);
        }
    }
    return going;
}

static size_t count_candidates(const fr_query *query) {
    size_t count = query->key_count == 0 ? query->cache->by_archetype.count : 0;
    for (uint32_t key = 0; key < query->key_count; key++) {
        count += key_of(query, key)->archetypes.count;
    }
    return count;
}

/* ---- Catching up ---- */

static void unlink_changed(fr_queries *queries, const fr_cached_archetype *cached) {
    fr_cached_archetype *all = queries->by_archetype.items;
    if (cached->changed == 0) {
        return;
    }
    *(cached->newer != 0 ? &all[cached->newer - 1].older : &queries->newest) = cached->older;
    if (cached->older != 0) {
        all[cached->older - 1].newer = cached->newer;
    }
}

void fr_queries_note_changes(fr_queries *queries) {
    fr_component_manager *components = queries->components;
    for (fr_archetype *archetype = components->toggled; archetype != NULL;
         archetype = archetype->next_toggled) {
        fr_cached_archetype *cached = &queries->by_archetype.items[archetype->id];
        archetype->toggled = false;
        const bool occupied = archetype->count > 0;
        if (cached->occupied == occupied && !(occupied && archetype->relocated)) {
            continue;
        }
        archetype->relocated = false;
        unlink_changed(queries, cached);
        *cached = (fr_cached_archetype){cached->arrival, ++queries->changes, queries->newest,
                                        .occupied = occupied};
        if (queries->newest != 0) {
            queries->by_archetype.items[queries->newest - 1].newer = archetype->id + 1;
        }
        queries->newest = archetype->id + 1;
    }
    components->toggled = NULL;
}

static bool check_if_changed(fr_query *query, fr_archetype *archetype, void *relisting) {
    fr_cached_archetype *cached = &query->cache->by_archetype.items[archetype->id];
    if (cached->changed > atomic_load_explicit(&query->seen, memory_order_relaxed)) {
        fr_relisting_check(relisting, &cached->arrival);
    }
    return true;
}

/* Looks at the archetypes that changed, or at those that it might match, whichever are fewer. */
void fr_query_catch_up(fr_query *query) {
    fr_queries *queries = query->cache;
    fr_mutex_lock(&queries->lock);
    const uint64_t seen = atomic_load_explicit(&query->seen, memory_order_relaxed);
    fr_relisting relisting = {.query = query,
                              .sweeps = queries->changes - seen > count_candidates(query)};
    if (relisting.sweeps) {
        each_candidate(query, check_if_changed, &relisting);
    } else {
        fr_cached_archetype *all = queries->by_archetype.items;
        for (uint32_t at = queries->newest; at != 0 && all[at - 1].changed > seen;
             at = all[at - 1].older) {
            fr_relisting_check(&relisting, &all[at - 1].arrival);
        }
    }
    /* Another thread may have been first, and be reading the matches by now. */
    if (seen != queries->changes) {
        fr_relisting_end(&relisting);
        atomic_store_explicit(&query->seen, queries->changes, memory_order_release);
    }
    fr_mutex_unlock(&queries->lock);
}

/* ---- Archetypes coming and going ---- */

static bool reserve_match(fr_query *query, fr_archetype *archetype, void *context) {
    (void)archetype;
    (void)context;
    return fr_matches_reserve(query);
}

static bool count_match(fr_query *query, fr_archetype *archetype, void *context) {
    (void)archetype;
    (void)context;
    query->matching++;
    return true;
}

/* The archetype is empty, so a query that is up to date does not list it. */
static bool drop_match(fr_query *query, fr_archetype *archetype, void *context) {
    (void)archetype;
    (void)context;
    fr_query_refresh(query);
    query->matching--;
    fr_matches_shrink(query);
    fr_presence_trim(query);
    return true;
}

static bool archetype_created(fr_queries *queries, fr_archetype *archetype) {
    if (!FR_EXTEND(memory_of(queries), &queries->by_archetype, (size_t)archetype->id + 1) ||
        !each_query(queries, archetype, reserve_match)) {
        return false;
    }
    queries->by_archetype.items[archetype->id].arrival.archetype = archetype;
    return each_query(queries, archetype, count_match);
}

static void archetype_deleted(fr_queries *queries, fr_archetype *archetype) {
    if (archetype->id < queries->by_archetype.count &&
        queries->by_archetype.items[archetype->id].arrival.archetype != NULL) {
        fr_cached_archetype *cached = &queries->by_archetype.items[archetype->id];
        each_query(queries, archetype, drop_match);
        unlink_changed(queries, cached);
        *cached = (fr_cached_archetype){0};
    }
}

/* ---- Queries coming and going ---- */

void fr_queries_init(fr_queries *queries, fr_component_manager *components) {
    queries->components = components;
    fr_mutex_init(&queries->lock);
    queries->everything.env = components->env;
    queries->everything.cache = queries;
    queries->everything.components = components;
    queries->everything.match_bytes = sizeof(fr_match);
    queries->everything.shows = FR_HIDES_DISABLED | FR_HIDES_PREFAB;
    components->listener = (fr_archetype_listener){archetype_created, archetype_deleted, queries};
}

static void delete_query(const fr_queries *queries, fr_query *query) {
    fr_presence_destroy(query);
    fr_matches_release(query);
    FR_RELEASE_ARRAY(memory_of(queries), &query->readers);
    FR_RELEASE_ARRAY(memory_of(queries), &query->users.all);
    fr_text_release(memory_of(queries), query->name);
    fr_release(memory_of(queries), query, sizeof *query);
}

void fr_queries_trim(fr_queries *queries) {
    fr_map_trim(&queries->by_desc, memory_of(queries));
    FR_SHRINK(memory_of(queries), &queries->all);
    FR_RELEASE_ARRAY(memory_of(queries), &queries->marks);
    FR_RELEASE_ARRAY(memory_of(queries), &queries->places);
    for (size_t i = 0; queries->readings.owed.live.first != NULL && i < queries->all.count; i++) {
        const fr_readers *readers = &queries->all.items[i]->readers;
        for (size_t at = 0; at < readers->count; at++) {
            fr_owed_trim(readers->items[at].owed, memory_of(queries), readers->items[at].position);
        }
    }
}

void fr_queries_destroy(fr_queries *queries) {
    fr_memory *memory = memory_of(queries);
    fr_map_drain(&queries->by_desc, memory);
    fr_readings_destroy(&queries->readings, memory);
    for (size_t i = 0; i < queries->all.count; i++) {
        delete_query(queries, queries->all.items[i]);
    }
    for (size_t i = 0; i < queries->by_key.count; i++) {
        FR_RELEASE_ARRAY(memory, &queries->by_key.items[i]);
    }
    fr_matches_release(&queries->everything);
    FR_RELEASE_ARRAY(memory, &queries->all);
    FR_RELEASE_ARRAY(memory, &queries->by_key);
    FR_RELEASE_ARRAY(memory, &queries->without_key);
    FR_RELEASE_ARRAY(memory, &queries->by_archetype);
    FR_RELEASE_ARRAY(memory, &queries->marks);
    FR_RELEASE_ARRAY(memory, &queries->places);
    fr_mutex_destroy(&queries->lock);
}

fr_query *fr_queries_find(const fr_queries *queries, const fr_query_desc *desc) {
    for (fr_map_node *node = fr_map_first(&queries->by_desc, fr_query_desc_hash(desc));
         node != NULL; node = fr_map_next(node)) {
        if (fr_query_has_desc((fr_query *)node, desc)) {
            return (fr_query *)node;
        }
    }
    return NULL;
}

static bool try_match(fr_query *query, fr_archetype *archetype, void *context) {
    return !fr_query_matches_archetype(query, archetype) ||
           (fr_matches_reserve(query) && count_match(query, archetype, context));
}

static bool track_filtered_types(const fr_query *query) {
    bool tracked = true;
    for (uint32_t i = 0; tracked && i < query->access_count; i++) {
        tracked = (query->access[i].uses & FR_USE_FILTER) == 0 ||
                  fr_ticks_start(query->components, query->access[i].component,
                                 (query->access[i].uses & FR_USE_ADDED) != 0);
    }
    return tracked;
}

/* It is in one for each key, or in the one of those that have none. */
static fr_query_list *list_of(fr_queries *queries, const fr_query *query, uint32_t key) {
    return query->key_count > 0 ? &queries->by_key.items[key_of(query, key)->index]
                                : &queries->without_key;
}

static bool reserve_lists(fr_queries *queries, fr_query *query) {
    fr_memory *memory = memory_of(queries);
    bool reserved = FR_RESERVE(memory, &queries->all, queries->all.count + 1) &&
                    FR_EXTEND(memory, &queries->by_key, queries->components->components.count);
    if (reserved) {
        choose_keys(queries, query);
    }
    for (uint32_t key = 0; reserved && key < fr_max(query->key_count, 1); key++) {
        fr_query_list *list = list_of(queries, query, key);
        reserved = FR_RESERVE(memory, list, list->count + 1);
    }
    return reserved;
}

static fr_result fill_in(fr_queries *queries, fr_query *query, const fr_query_desc *desc) {
    query->cache = queries;
    const fr_result digested = fr_query_digest(query, queries->components, desc);
    if (digested != FR_OK) {
        return digested;
    }
    char name[FR_MAX_NAME + 1];
    fr_query_default_name(query, name, sizeof name);
    query->name = fr_text_copy(memory_of(queries), desc->name != NULL ? desc->name : name);
    const bool complete = query->name != NULL && fr_presence_create(query) &&
                          reserve_lists(queries, query) && each_candidate(query, try_match, NULL) &&
                          track_filtered_types(query);
    return complete ? FR_OK : fr_no_memory();
}

fr_result fr_queries_add(fr_queries *queries, const fr_query_desc *desc, fr_query **query) {
    fr_query *made = fr_allocate_zeroed(memory_of(queries), sizeof *made, FR_CACHE_LINE);
    if (made == NULL) {
        return fr_no_memory();
    }
    const fr_result result = fill_in(queries, made, desc);
    if (result != FR_OK) {
        delete_query(queries, made);
        return result;
    }
    for (uint32_t key = 0; key < fr_max(made->key_count, 1); key++) {
        fr_query_list *list = list_of(queries, made, key);
        list->items[list->count++] = made;
    }
    made->index = (uint32_t)queries->all.count;
    queries->all.items[queries->all.count++] = made;
    fr_map_insert(&queries->by_desc, memory_of(queries), &made->node, fr_query_desc_hash(desc));
    *query = made;
    return FR_OK;
}

void fr_query_let_go(fr_query *query, uint64_t *count) {
    --*count;
    if (query->holds == 0 && query->keeps == 0) {
        fr_map_remove(&query->cache->by_desc, &query->node);
        query->next_released = query->cache->released;
        query->cache->released = query;
    }
}

void fr_queries_delete_released(fr_queries *queries) {
    fr_query *query = queries->released;
    queries->released = query->next_released;
    while (query->readers.count > 0) {
        fr_readings_remove(&queries->readings, query, query->readers.items[0].serial);
    }
    for (uint32_t key = 0; key < fr_max(query->key_count, 1); key++) {
        fr_query_list *list = list_of(queries, query, key);
        size_t at = list->count - 1;
        while (list->items[at] != query) {
            at--;
        }
        list->items[at] = list->items[--list->count];
        FR_SHRINK(memory_of(queries), list);
    }
    fr_query *last = queries->all.items[--queries->all.count];
    last->index = query->index;
    queries->all.items[last->index] = last;
    delete_query(queries, query);
}

void fr_queries_forget_reader(fr_queries *queries, uint64_t reader) {
    fr_readings_forget_reader(&queries->readings, reader);
}
