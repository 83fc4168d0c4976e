/* The terms of a query that sparse types leave open. An archetype cannot settle them, so they are
 * tested for each entity.
 *
 * Where few entities have a type that the query needs, the rows that pass are found from those
 * holders and kept in a sorted list. Where it only excludes types, and few have those, the list has
 * the rows that fail. Both only save time: without a list every row is tested, and the views are
 * the same. See holders.h for when one is made. */
#ifndef FR_WORLD_QUERY_PRESENCE_H
#define FR_WORLD_QUERY_PRESENCE_H

#include "world/query/matches.h"
#include "world/storage/sparse.h"

/* An entity must have one of these types or, if it is negated, lack the only one. */
typedef struct fr_clause {
    const fr_component *const *types;
    uint32_t count;
    bool negated;
    bool mixed; /* whether any is not sparse, so that an archetype may satisfy it */
} fr_clause;

typedef enum fr_row_list {
    FR_LISTS_NONE,
    FR_LISTS_NONE_YET, /* one may be made while other threads iterate */
    FR_LISTS_PASSING,
    FR_LISTS_FAILING
} fr_row_list;

typedef struct fr_presence {
    uint32_t clause_count;
    uint32_t type_count;
    bool requires_any;    /* or else every clause is negated */
    fr_match *bare_match; /* has no columns; NULL unless entities without a row can match */

    /* What was found out about the world at `version`: */
    _Atomic uint64_t version;
    _Atomic uint64_t probed; /* the last version at which the first rows were tested unlisted */
    const fr_clause
        *bare_source; /* its holders include all bare matches; NULL only if there are none */
    size_t load;      /* how many entities an iteration has to look at */
    _Atomic fr_row_list lists;
    /* For a list of passing rows: the bit of the clause whose holders it has, if that is mixed. The
     * list says nothing of an archetype that meets the clause. */
    uint32_t listed_if_open;
    FR_ARRAY_OF(uint64_t) rows; /* fr_row_key of each, in order */

    fr_clause clauses[FR_MAX_TERMS];
    const fr_component *types[FR_MAX_TERMS];
} fr_presence;

/* In the order of iteration. */
FR_INLINE uint64_t fr_row_key(const fr_query *query, const fr_match *match, uint32_t position) {
    return (uint64_t)((const char *)match - query->matches) / sizeof(fr_match) << 32 | position;
}

FR_INLINE const fr_match *fr_row_key_match(const fr_query *query, uint64_t key) {
    return (const fr_match *)(const void *)(query->matches +
                                            (size_t)(key >> 32) * sizeof(fr_match));
}

/* How many of the listed rows from that one on are neighbours, up to `most`. */
FR_INLINE uint32_t fr_presence_run(const fr_presence *presence, size_t first, size_t most) {
    const uint64_t *keys = presence->rows.items + first;
    const size_t left = fr_min(most, presence->rows.count - first);
    uint32_t count = 1;
    while (count < left && keys[count] == keys[0] + count) {
        count++;
    }
    return count;
}

static inline bool fr_query_takes_bare(const fr_query *query) {
    return (query->uses & FR_USE_PRESENCE) != 0 && query->presence->bare_match != NULL;
}

/* Gives a digested query its presence, if it needs one. False if there is no memory. */
bool fr_presence_create(fr_query *query);
void fr_presence_destroy(fr_query *query);
/* Releases the list, if there is one. Not during an iteration. */
void fr_presence_trim(const fr_query *query);

/* The rest is for a query that has a presence. */

/* Acquire: a list is complete before this says that there is one. */
FR_INLINE fr_row_list fr_presence_lists(const fr_presence *presence) {
    return atomic_load_explicit(&presence->lists, memory_order_acquire);
}

/* A bit for each clause that the archetype leaves open. */
uint32_t fr_presence_open_clauses(const fr_presence *presence, const fr_archetype *archetype);
/* A bit for each of at most 64 entities that satisfies those clauses. */
uint64_t fr_presence_test(const fr_presence *presence, uint32_t clauses, const fr_entity *entities,
                          uint32_t count);
/* The first entity from that index up to `end` that has no row and satisfies all, or FR_NO_ENTITY.
 * There is a `bare_source`. */
fr_entity fr_presence_next_bare(const fr_query *query, uint32_t index, uint32_t end);

/* Whether all of a query's entities have the sparse type, or all lack it. */
bool fr_presence_settles(const fr_query *query, const fr_component *component);

#endif
