/* A query: its terms, digested into what it may touch, and the occupied archetypes it matches. */
#ifndef FR_WORLD_QUERY_QUERY_H
#define FR_WORLD_QUERY_QUERY_H

#include "world/query/users.h"
#include "world/storage/component_manager.h"

/* What a query does with a type. */
enum {
    FR_USE_READ = 1 << 0,
    FR_USE_WRITE = 1 << 1,
    FR_USE_LOOKUP = 1 << 2,
    FR_USE_READ_RESOURCE = 1 << 3,
    FR_USE_WRITE_RESOURCE = 1 << 4,
    FR_USE_CHANGED = 1 << 5,
    FR_USE_ADDED = 1 << 6,
    FR_USE_SPARSE = 1 << 7, /* beside any of those: the type is sparse */
    /* Only of a whole query: */
    FR_USE_PRESENCE = 1 << 8,       /* it has a `presence` */
    FR_USE_OWN_CHANGES = 1 << 9,    /* it writes a type whose changes it reads */
    FR_USE_WRITES_HIDDEN = 1 << 10, /* it writes, and names a hiding tag */

    FR_USE_FILTER = FR_USE_CHANGED | FR_USE_ADDED
};

typedef struct fr_access {
    fr_type type;
    uint16_t uses;
    uint16_t index; /* the component's */
    fr_component *component;
} fr_access;

/* Both are NULL if the archetype lacks the type, or that is a tag. */
typedef struct fr_match_column {
    char *values; /* those of the first chunk */
    const fr_column *column;
} fr_match_column;

/* An occupied archetype that a query matches. */
typedef struct fr_match {
    fr_archetype *archetype;
    const fr_entity *handles;  /* those of the first chunk */
    fr_match_column columns[]; /* for each of the query's `access` */
} fr_match;

/* The rows of each match, and then of each group of matches: see world/query/written.h. */
typedef struct fr_row_counts {
    FR_ARRAY_OF(uint32_t) counts;
    /* The query's `relistings`, and the manager's `version` and clock, when they were right. */
    uint64_t relistings;
    uint64_t version;
    uint64_t tick;
} fr_row_counts;

/* What every run of it reads comes first. */
struct fr_query {
    fr_map_node node;
    fr_env *env;
    struct fr_queries *cache;
    _Atomic uint64_t seen; /* the cache's `changes` when `matches` was last brought up to date */
    char *matches;         /* in the archetypes' order: see world/query/matches.h */
    uint32_t match_count;
    uint32_t match_bytes; /* of one */
    uint32_t uses;        /* of all its types together */
    uint32_t access_count;
    uint32_t batch_size;
    uint32_t index;                     /* in the cache; other modules keep what they know by it */
    const fr_type_entry *writes_lookup; /* a type that it both writes and looks up */
    fr_users users;
    fr_access access[FR_MAX_TERMS + 1]; /* ends with a zeroed one */

    fr_component_manager *components;
    uint64_t relistings;     /* goes up whenever a match comes or goes, or the array moves */
    uint64_t written_bits;   /* fr_type_bit of each type that it writes */
    uint64_t read_bits;      /* ... and reads in every row */
    uint64_t looked_up_bits; /* ... and looks up */
    uint64_t required_bits;
    uint32_t shows;          /* which of the hiding tags it names */
    uint32_t matching;       /* archetypes, empty ones included */
    uint32_t match_capacity; /* never less than that */
    /* Each archetype that it matches has the type of one of these terms. With none, any may. */
    uint32_t first_key;
    uint32_t key_count;
    uint32_t sparse_terms;        /* a bit for each whose type is sparse */
    struct fr_presence *presence; /* NULL unless sparse types decide which rows it takes */
    fr_readers readers;           /* positions are ticks */
    fr_row_counts rows;

    uint64_t holds; /* see fr_query_keep */
    uint64_t keeps;
    fr_query *next_released;

    char *name;
    bool named; /* by the user */
    uint32_t term_count;
    fr_term terms[FR_MAX_TERMS];
};

/* The terms of a query that decide which entities match. It can outlast the query. */
typedef struct fr_criteria {
    uint32_t term_count;
    uint32_t shows;
    fr_term terms[FR_MAX_TERMS];
} fr_criteria;

/* 0 for a type that it does not touch. */
static inline uint32_t fr_query_uses(const fr_query *query, fr_type type) {
    const fr_access *access = query->access;
    while (access->type != type && access->type != 0) {
        access++;
    }
    return access->uses;
}

/* For the driver. It also tells the frame what to fetch ahead for this system next time. */
static inline void fr_query_note_user(fr_query *query, const fr_scope *scope, uint32_t use) {
    query->env->last_query = (uintptr_t)query;
    fr_users_note(&query->users, &query->env->memory, scope->caller.reader, use);
}

/* Past that term, and past the rest of the group if it starts one. */
static inline uint32_t fr_query_group_end(const fr_query *query, uint32_t first) {
    uint32_t end = first + 1;
    while (end < query->term_count && query->terms[end].kind == FR_TERM_OR) {
        end++;
    }
    return end;
}

/* Whether any of the terms from `first` up to `end` is sparse. */
static inline bool fr_query_has_sparse(const fr_query *query, uint32_t first, uint32_t end) {
    return (query->sparse_terms & (((uint64_t)1 << end) - ((uint64_t)1 << first))) != 0;
}

/* Raises unless the descriptor is well formed. */
fr_result fr_query_check(const fr_query_desc *desc);
/* Whether any term is FR_TERM_CHANGED or FR_TERM_ADDED. */
bool fr_query_desc_filters(const fr_query_desc *desc);
/* Fills in a zeroed query, but for its name and matches, from a checked descriptor. */
fr_result fr_query_digest(fr_query *query, fr_component_manager *components,
                          const fr_query_desc *desc);
/* The name that a query without one gets. */
void fr_query_default_name(const fr_query *query, char *name, size_t capacity);
fr_criteria fr_query_criteria(const fr_query *query);
/* For an entity that has these hiding tags, and the type of each term whose bit is in `held`. */
bool fr_criteria_hold(const fr_criteria *criteria, uint32_t held, uint32_t hides);
/* Whether only entities that have the term's type match. */
bool fr_term_requires(fr_term term);
/* Whether any of its entities could match, given the right sparse types. */
bool fr_query_matches_archetype(const fr_query *query, const fr_archetype *archetype);

#endif
