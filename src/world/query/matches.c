#include "world/query/matches.h"

/* After this many, one sweep costs less than closing each gap. */
#define MOST_SINGLE_DEPARTURES (FR_STRESS ? 1U : 16U)

static fr_match *slot_at(const fr_query *query, size_t index) {
    return (fr_match *)(void *)(query->matches + index * query->match_bytes);
}

/* How many of the first `end` matches precede the archetype. */
static uint32_t place_of(const fr_query *query, const fr_archetype *archetype, uint32_t end) {
    uint32_t low = 0;
    while (low < end) {
        const uint32_t middle = low + (end - low) / 2;
        const fr_archetype *other = slot_at(query, middle)->archetype;
        if (other == archetype) {
            return middle;
        }
        if (fr_archetype_precedes(other, archetype)) {
            low = middle + 1;
        } else {
            end = middle;
        }
    }
    return low;
}

static bool is_at(const fr_query *query, const fr_archetype *archetype, uint32_t place) {
    return place < query->match_count && slot_at(query, place)->archetype == archetype;
}

const fr_match *fr_matches_find(const fr_query *query, const fr_archetype *archetype) {
    const uint32_t place = place_of(query, archetype, query->match_count);
    return is_at(query, archetype, place) ? slot_at(query, place) : NULL;
}

size_t fr_matches_rows(const fr_query *query) {
    size_t rows = 0;
    for (uint32_t i = 0; i < query->match_count; i++) {
        rows += slot_at(query, i)->archetype->count;
    }
    return rows;
}

void fr_matches_release(fr_query *query) {
    fr_release(&query->env->memory, query->matches,
               (size_t)query->match_capacity * query->match_bytes);
    FR_RELEASE_ARRAY(&query->env->memory, &query->rows.counts);
    query->matches = NULL;
    query->match_capacity = 0;
    query->relistings++;
}

static bool resize(fr_query *query, uint32_t capacity) {
    char *resized =
        fr_allocate(&query->env->memory, (size_t)capacity * query->match_bytes, _Alignof(fr_match));
    if (resized == NULL) {
        return false;
    }
    if (query->match_count > 0) {
        memcpy(resized, query->matches, (size_t)query->match_count * query->match_bytes);
    }
    fr_matches_release(query);
    query->matches = resized;
    query->match_capacity = capacity;
    return true;
}

bool fr_matches_reserve(fr_query *query) {
    return query->matching < query->match_capacity ||
           resize(query, query->matching + query->matching / 2 + 2);
}

void fr_matches_shrink(fr_query *query) {
    if (query->matching == 0) {
        fr_matches_release(query);
    } else if (query->matching < query->match_capacity / 4) {
        resize(query, query->matching + 2);
    }
}

/* Moves the matches from `begin` up to `end`, so that the first is at `to`. */
static void shift(const fr_query *query, uint32_t to, uint32_t begin, uint32_t end) {
    memmove(slot_at(query, to), slot_at(query, begin), (size_t)(end - begin) * query->match_bytes);
}

static void resolve(const fr_query *query, fr_match *match, fr_archetype *archetype) {
    const fr_row first = {archetype->first_chunk, 0};
    match->archetype = archetype;
    match->handles = fr_handles(first);
    for (uint32_t i = 0; i < query->access_count; i++) {
        const fr_column *column = fr_column_of(archetype, query->access[i].type);
        match->columns[i] = column != NULL && column->size > 0
                                ? (fr_match_column){fr_cell(first, column), column}
                                : (fr_match_column){0};
    }
}

void fr_relisting_check(fr_relisting *relisting, fr_arrival *arrival) {
    fr_query *query = relisting->query;
    const fr_archetype *archetype = arrival->archetype;
    if ((relisting->sweeps && archetype->count == 0) ||
        !fr_query_matches_archetype(query, archetype)) {
        return;
    }
    const uint32_t place = place_of(query, archetype, query->match_count);
    const bool listed = is_at(query, archetype, place);
    if (!listed && archetype->count > 0) {
        arrival->link.next = relisting->arrivals;
        relisting->arrivals = &arrival->link;
        relisting->arrival_count++;
    } else if (listed && archetype->count > 0) {
        resolve(query, slot_at(query, place), arrival->archetype);
    } else if (listed) {
        shift(query, place, place + 1, query->match_count);
        query->match_count--;
        relisting->sweeps = ++relisting->departure_count == MOST_SINGLE_DEPARTURES;
    }
}

static void sweep(fr_relisting *relisting) {
    fr_query *query = relisting->query;
    uint32_t gone = 0;
    for (uint32_t i = 0; i < query->match_count; i++) {
        if (slot_at(query, i)->archetype->count == 0) {
            gone++;
        } else if (gone > 0) {
            shift(query, i - gone, i, i + 1);
        }
    }
    query->match_count -= gone;
    relisting->departure_count += gone;
}

static bool follows(const fr_link *a, const fr_link *b) {
    return fr_archetype_precedes(((const fr_arrival *)b)->archetype,
                                 ((const fr_arrival *)a)->archetype);
}

/* The arrivals go in from the back, so that no match moves twice. */
void fr_relisting_end(fr_relisting *relisting) {
    fr_query *query = relisting->query;
    if (relisting->sweeps) {
        sweep(relisting);
    }
    uint32_t end = query->match_count;
    uint32_t left = relisting->arrival_count;
    for (const fr_link *link = fr_list_sort(relisting->arrivals, follows); link != NULL;
         link = link->next) {
        fr_archetype *archetype = ((const fr_arrival *)link)->archetype;
        const uint32_t place = place_of(query, archetype, end);
        shift(query, place + left, place, end);
        resolve(query, slot_at(query, place + --left), archetype);
        end = place;
    }
    query->match_count += relisting->arrival_count;
    query->relistings += relisting->arrival_count + relisting->departure_count;
}
