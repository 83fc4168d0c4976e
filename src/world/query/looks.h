/* A reader's looks at a query's changes. Each moves its place to the present, and first notes what
 * it would otherwise lose: see world/query/owed.h. All this is for the driver. */
#ifndef FR_WORLD_QUERY_LOOKS_H
#define FR_WORLD_QUERY_LOOKS_H

#include "world/query/queries.h"

/* Whether a look has to search hidden rows, or may change what the reader is owed. No pass that
 * writes the former or reads the latter may then be unfinished. */
bool fr_look_searches(const fr_query *query, const fr_owed *owed);

/* Starts a run of a query that has change filters. */
fr_result fr_query_read_changes(fr_query *query, const fr_caller *caller, fr_look *look);
/* What its change filters would go by. */
fr_look fr_query_peek(const fr_query *query, uint64_t reader);

/* The tick for a loop's write to a type whose changes it reads: new to all readers but its own.
 * False if there is no memory: it is then new to that one too. */
bool fr_look_own_tick(fr_query *query, const fr_owed *owed, uint64_t *tick);

#endif
