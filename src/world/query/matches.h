/* A query's matches: one array of its occupied archetypes, in their order, each with the columns
 * that the query uses. It has room for the empty ones too, so keeping it needs no memory. */
#ifndef FR_WORLD_QUERY_MATCHES_H
#define FR_WORLD_QUERY_MATCHES_H

#include "world/query/query.h"

/* An archetype on its way into an array. */
typedef struct fr_arrival {
    fr_link link;
    fr_archetype *archetype;
} fr_arrival;

/* The differences found so far between a query's matches and the world. Starts as {query}. */
typedef struct fr_relisting {
    fr_query *query;
    fr_link *arrivals;
    uint32_t arrival_count;
    uint32_t departure_count;
    bool sweeps; /* whether every match has to be checked for having become empty */
} fr_relisting;

FR_INLINE const fr_match *fr_match_at(const fr_query *query, size_t index) {
    return (const fr_match *)(const void *)(query->matches + index * query->match_bytes);
}

static inline uint32_t fr_match_index(const fr_query *query, const fr_match *match) {
    return (uint32_t)((size_t)((const char *)match - query->matches) / query->match_bytes);
}

FR_INLINE const fr_match *fr_match_after(const fr_query *query, const fr_match *match) {
    return (const fr_match *)(const void *)((const char *)match + query->match_bytes);
}

/* NULL if there are none. */
FR_INLINE const fr_match *fr_matches_first(const fr_query *query) {
    return query->match_count > 0 ? fr_match_at(query, 0) : NULL;
}

/* NULL after the last. */
FR_INLINE const fr_match *fr_matches_next(const fr_query *query, const fr_match *match) {
    const fr_match *next = fr_match_after(query, match);
    return next != fr_match_at(query, query->match_count) ? next : NULL;
}

FR_INLINE void fr_match_fetch(const fr_query *query, const fr_match *match) {
    FR_PREFETCH(match->archetype);
    if (FR_LIKELY(query->access_count >= 2)) {
        fr_prefetch((uintptr_t)match->columns[0].values, (size_t)2 * FR_CACHE_LINE);
        fr_prefetch((uintptr_t)match->columns[1].values, (size_t)2 * FR_CACHE_LINE);
        if (FR_LIKELY(query->access_count == 2)) {
            return;
        }
    }
    for (uint32_t i = query->access_count >= 2 ? 2 : 0; i < query->access_count; i++) {
        FR_PREFETCH(match->columns[i].values);
    }
}

FR_INLINE void fr_matches_fetch_first(const fr_query *query) {
    if (FR_LIKELY(query->match_count > 0)) {
        fr_match_fetch(query, fr_match_at(query, 0));
    }
}

/* Precedes the views of a match. Their rows push the next one's archetype and values out of the
 * nearest cache, and a small view is over too soon to wait for those. */
FR_INLINE void fr_matches_fetch_ahead(const fr_query *query, const fr_match *match) {
    const fr_match *next = fr_matches_next(query, match);
    if (next != NULL) {
        fr_match_fetch(query, next);
    }
}

/* NULL unless it is listed. */
const fr_match *fr_matches_find(const fr_query *query, const fr_archetype *archetype);
/* In all of them. */
size_t fr_matches_rows(const fr_query *query);

/* Makes room for one more matching archetype. False if there is no memory. */
bool fr_matches_reserve(fr_query *query);
/* Gives back room, if most is spare and there is memory to do so. */
void fr_matches_shrink(fr_query *query);
void fr_matches_release(fr_query *query);

/* Compares one archetype, at most once. The arrival is in use until the relisting ends. */
void fr_relisting_check(fr_relisting *relisting, fr_arrival *arrival);
void fr_relisting_end(fr_relisting *relisting);

#endif
