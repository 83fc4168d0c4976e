/* The query cache. Each query is filed under a type that its archetypes must have, so a new
 * archetype meets only the queries of its own types, and a new query only that type's archetypes.
 *
 * A query lists only its occupied archetypes, and catches up when it is next used. For that the
 * cache keeps the archetypes in the order in which they last filled, emptied or moved, so a query
 * that is not used costs nothing. Catching up needs no memory. */
#ifndef FR_WORLD_QUERY_QUERIES_H
#define FR_WORLD_QUERY_QUERIES_H

#include "world/query/holders.h"
#include "world/query/readings.h"

#define FR_MATCH_HINTS 4U

/* What the cache knows about one archetype. */
typedef struct fr_cached_archetype {
    fr_arrival arrival; /* its archetype is NULL while the id is free */
    uint64_t changed;   /* `changes` when it last filled, emptied or moved; 0: never */
    uint32_t older;     /* both are one more than an id, or 0 */
    uint32_t newer;
    bool occupied;
    _Atomic uint32_t hints[FR_MATCH_HINTS]; /* see fr_match_hint */
} fr_cached_archetype;

typedef FR_ARRAY_OF(fr_query *) fr_query_list;

struct fr_store;

/* Where a reader starts in a query that it has not run yet. It fills in a `place` that has only its
 * serial. If the reader `claims` it, that may fail for want of memory. */
typedef struct fr_first_look {
    bool (*find)(struct fr_store *store, fr_query *query, bool claims, fr_reader *place);
    struct fr_store *store;
} fr_first_look;

typedef struct fr_queries {
    fr_component_manager *components;
    uint64_t changes; /* how often an archetype has filled, emptied or moved */
    uint32_t newest;  /* one more than the id of the last to do so, or 0 */
    fr_map by_desc;
    fr_query_list all;
    FR_ARRAY_OF(fr_query_list) by_key; /* by component */
    fr_query_list without_key;
    fr_readings readings;
    fr_first_look first_look;
    FR_ARRAY_OF(fr_cached_archetype) by_archetype;
    FR_ARRAY_OF(uint64_t) marks; /* a bit for each entity index; all clear between calls */
    fr_archetype_places places;  /* for listing sparse holders, under the lock */
    fr_query *released;          /* those that wait to be deleted */
    fr_mutex lock;               /* for catching up, which async callbacks may have to do */
    fr_query everything;         /* has no terms, and matches every archetype */
} fr_queries;

void fr_queries_init(fr_queries *queries, fr_component_manager *components);
/* Once no archetype is left. */
void fr_queries_destroy(fr_queries *queries);
void fr_queries_trim(fr_queries *queries);

/* NULL if there is none yet. */
fr_query *fr_queries_find(const fr_queries *queries, const fr_query_desc *desc);
/* Makes one from a checked descriptor. If that has change filters no pass may be running. */
fr_result fr_queries_add(fr_queries *queries, const fr_query_desc *desc, fr_query **query);

/* A query lasts while it has `holds`, which are the game's, or `keeps`, which are the library's:
 * whatever stores a pointer to one must keep it. Once it has neither it is `released`, and nobody
 * finds it any more, though passes and loops may still be using it. */
static inline void fr_query_keep(fr_query *query) {
    query->keeps++;
}

/* Takes one from `count`, which is the query's `holds` or its `keeps`. */
void fr_query_let_go(fr_query *query, uint64_t *count);
/* Deletes the first that is `released`, which nothing uses. The last query takes its index. */
void fr_queries_delete_released(fr_queries *queries);

void fr_queries_forget_reader(fr_queries *queries, uint64_t reader);

void fr_queries_note_changes(fr_queries *queries);
void fr_query_catch_up(fr_query *query);

/* Precedes any use of a query's matches. The driver calls it before it starts passes, and the
 * structure is fixed while they run, so in an async callback it finds nothing to do. */
FR_INLINE void fr_queries_refresh(const fr_queries *queries) {
    if (FR_UNLIKELY(queries->components->toggled != NULL)) {
        fr_queries_note_changes((fr_queries *)queries);
    }
}

/* Brings its matches up to date with the last refresh. Any of the registry's threads may. */
FR_INLINE void fr_query_refresh(const fr_query *query) {
    if (FR_UNLIKELY(atomic_load_explicit(&query->seen, memory_order_acquire) !=
                    query->cache->changes)) {
        fr_query_catch_up((fr_query *)query);
    }
}

/* Precedes a run of it: also brings up to date what it knows of sparse types. `since` is 0, or the
 * run takes only what has been written by now, and after that tick. */
FR_INLINE void fr_query_prepare(const fr_query *query, uint64_t since) {
    fr_query_refresh(query);
    if (FR_UNLIKELY((query->uses & FR_USE_PRESENCE) != 0)) {
        fr_holders_refresh(query, since, &query->cache->lock, &query->cache->places);
    }
}

/* Where the archetype was when last looked for among the matches of this query, or of another that
 * shares its hint. Any of the registry's threads may write it, so it must be checked. */
FR_INLINE _Atomic uint32_t *fr_match_hint(const fr_query *query, const fr_archetype *archetype) {
    return &query->cache->by_archetype.items[archetype->id].hints[query->index % FR_MATCH_HINTS];
}

/* How many entities a run of it has to look at, once prepared, if its archetypes have `rows`. */
static inline size_t fr_query_load(const fr_query *query, size_t rows) {
    return (query->uses & FR_USE_PRESENCE) != 0 ? query->presence->load : rows;
}

/* Its matches are all occupied archetypes, in order. */
static inline const fr_query *fr_queries_everything(const fr_queries *queries) {
    fr_queries_refresh(queries);
    fr_query_refresh(&queries->everything);
    return &queries->everything;
}

/* No archetype may be made or deleted meanwhile. */
#define FR_EACH_MATCH(match, query)                                                                \
    for (const fr_query *query_of_##match = (query); query_of_##match != NULL;                     \
         query_of_##match = NULL)                                                                  \
        for (const fr_match *match =                                                               \
                 (fr_query_refresh(query_of_##match), fr_matches_first(query_of_##match));         \
             match != NULL; match = fr_matches_next(query_of_##match, match))

typedef struct fr_occupied {
    const fr_query *everything;
    uint32_t next;
} fr_occupied;

/* NULL after the last. It fetches a later one, as small archetypes lie too far apart for the
 * hardware to do so. */
static inline fr_archetype *fr_occupied_next(fr_occupied *walk) {
    const uint32_t ahead = 4;
    const uint32_t left = walk->everything->match_count - walk->next;
    if (left > ahead) {
        const fr_match *later = fr_match_at(walk->everything, walk->next + ahead);
        fr_archetype_fetch(later->archetype);
        fr_prefetch((uintptr_t)later->handles, (size_t)3 * FR_CACHE_LINE);
    }
    return left > 0 ? fr_match_at(walk->everything, walk->next++)->archetype : NULL;
}

/* The archetypes that have rows, in order. None may be made or deleted meanwhile. */
#define FR_EACH_OCCUPIED(archetype, queries)                                                       \
    for (fr_occupied walk_of_##archetype = {fr_queries_everything(queries), 0};                    \
         walk_of_##archetype.everything != NULL; walk_of_##archetype.everything = NULL)            \
        for (fr_archetype * archetype;                                                             \
             (archetype = fr_occupied_next(&walk_of_##archetype)) != NULL;)

#endif
