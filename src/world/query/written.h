/* Takes a change filter past the archetypes in which nothing was written. Across a long gap it
 * looks among the written archetypes instead. A view must know how many rows come before it, so the
 * query then keeps their counts, and corrects those by the stamps too. */
#ifndef FR_WORLD_QUERY_WRITTEN_H
#define FR_WORLD_QUERY_WRITTEN_H

#include "world/query/matches.h"

/* The first match from `match` on that has changed since that tick, or NULL. `before` is the number
 * of rows in earlier matches. Only for the driver, as only it iterates with change filters. */
const fr_match *fr_matches_skip_unchanged(const fr_query *query, const fr_match *match,
                                          uint64_t since, size_t *before);

/* Whether so little was written after that tick that the query's filters find it at the cost of
 * testing `most` rows. For any of the registry's threads. */
bool fr_matches_few_written(const fr_query *query, uint64_t since, size_t most);

#endif
