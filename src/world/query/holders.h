/* Keeps a query's list of rows (presence.h). Any change of structure outdates it, and it is made
 * anew from all holders when a run needs it. A run that looks at few rows tests those instead.
 *
 * The query has a presence, and its matches are up to date. Any of the registry's threads may make
 * these calls, as the structure is fixed while more than one can. */
#ifndef FR_WORLD_QUERY_HOLDERS_H
#define FR_WORLD_QUERY_HOLDERS_H

#include "world/query/presence.h"

/* Precedes a run that takes what changed after `since`, or all if that is 0. The lock also guards
 * `places`. */
void fr_holders_refresh(const fr_query *query, uint64_t since, fr_mutex *lock,
                        fr_archetype_places *places);

/* For a query without filters: whether it has `enough` entities so near the start that they are
 * found sooner than the list is made. If it finds any, it gives the first. */
bool fr_holders_probe(const fr_query *query, size_t enough, fr_entity *first);

#endif
