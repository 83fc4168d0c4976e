/* What names a piece of a simulation's state, the same in every process: a list of texts, each
 * ending in a zero. The first is the system's name, or empty; the second is the kind. */
#ifndef FR_STORES_SIMULATION_KEY_H
#define FR_STORES_SIMULATION_KEY_H

#include "base/text.h"
#include "runtime/system/system_manager.h"
#include "world/query/query.h"

/* With the texts that follow it. */
typedef enum fr_key_kind {
    FR_KEY_SYSTEM = 'S',
    FR_KEY_PIPELINE = 'P',    /* its name, or an empty text */
    FR_KEY_QUERY = 'Q',       /* likewise; then each term's kind as a letter, and its type */
    FR_KEY_LOG = 'L',         /* the type */
    FR_KEY_RESOURCE = 'R',    /* the type */
    FR_KEY_PROPAGATION = 'H', /* both types */
    FR_KEY_TICKS = 'T'        /* the type */
} fr_key_kind;

typedef struct fr_key {
    const char *bytes;
    uint32_t size;
    uint32_t ordinal; /* tells apart those whose texts are the same */
    /* The serial of its system once that is retired, when the name is free for another; else 0. */
    uint64_t retiree;
} fr_key;

typedef struct fr_key_room {
    char bytes[(FR_MAX_TERMS + 3) * (FR_MAX_NAME + 2)];
} fr_key_room;

/* `first` and `second` may be NULL. */
fr_key fr_key_make(fr_key_room *room, const char *system, fr_key_kind kind, const char *first,
                   const char *second);
/* These two are for what a system reads. `type` is a name. */
fr_key fr_key_of_reading(fr_key_room *room, const fr_service *system, fr_key_kind kind,
                         const char *type);
fr_key fr_key_of_query(fr_key_room *room, const fr_service *system, const fr_query *query);

int fr_key_compare(fr_key a, fr_key b);
/* For bytes that nobody vouches for. */
bool fr_key_is_valid(fr_key key);

static inline const char *fr_key_next(const char *text) {
    return text + strlen(text) + 1;
}

static inline fr_key_kind fr_key_kind_of(fr_key key) {
    return (fr_key_kind)*fr_key_next(key.bytes);
}

/* The text after the kind. */
static inline const char *fr_key_subject(fr_key key) {
    return fr_key_next(key.bytes) + 2;
}

/* The type that the registry holds under that name, or NULL. */
fr_component *fr_held_type(const fr_component_manager *components, const char *name);

/* Walks the change filters in a query's key whose types the registry holds. */
typedef struct fr_key_filter {
    const char *term; /* NULL at the start */
    fr_component *component;
    bool added; /* or else changed */
} fr_key_filter;

bool fr_key_next_filter(fr_key key, const fr_component_manager *components, fr_key_filter *filter);

#endif
