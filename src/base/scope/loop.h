/* What a thread keeps for each of its open loops, beside the view that the game holds. */
#ifndef FR_BASE_SCOPE_LOOP_H
#define FR_BASE_SCOPE_LOOP_H

#include "freyr.h"

/* How a view of the holders of sparse types finds the next without a search. */
typedef enum fr_stepping {
    FR_STEPS_NOT,
    FR_STEPS_BY_LIST,
    FR_STEPS_BY_TESTS
} fr_stepping;

/* How far an iteration has got in finding those holders: see world/query/selection.h. */
typedef struct fr_holder_scan {
    const struct fr_archetype *archetype;
    fr_stepping steps;
    /* Without a list of rows: */
    uint32_t window; /* how many to test next */
    uint32_t tested_begin;
    uint32_t tested_end;
    uint64_t present; /* a bit for each that was tested */
    /* With one: */
    size_t cursor; /* SIZE_MAX until the first search */
} fr_holder_scan;

/* A loop of fr_query_begin that has not ended. */
typedef struct fr_loop {
    uint64_t id;
    const char *query_name;
    uint32_t depth; /* of the scope that opened it */
    bool async;
    const fr_entity *list; /* NULL unless it is one of fr_query_begin_of */
    size_t list_count;
    fr_holder_scan scan;
} fr_loop;

#endif
