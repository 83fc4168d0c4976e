#include "world/query/holders.h"

#include "base/sort.h"
#include "world/query/written.h"

/* A list is worth its memory if there are this many rows for each holder. */
#define ROWS_PER_HOLDER (FR_STRESS ? 2U : 16U)
/* A list of exclusions spares only the tests, and a run that stops early needs few of those. */
#define ROWS_PER_EXCLUSION (FR_STRESS ? 3U : 128U)
/* Listing a holder costs about as much as testing this many rows. */
#define TESTS_PER_HOLDER (FR_STRESS ? 2U : 8U)

/* ---- Whose holders to go by ---- */

static size_t count_holders(const fr_clause *clause) {
    size_t count = 0;
    for (uint32_t k = 0; k < clause->count; k++) {
        count += clause->types[k]->set.count;
    }
    return count;
}

/* The one with the fewest holders of those that require a type, or NULL. */
static const fr_clause *rarest_clause(const fr_presence *presence, bool may_be_mixed) {
    const fr_clause *rarest = NULL;
    for (uint32_t i = 0; i < presence->clause_count; i++) {
        const fr_clause *clause = &presence->clauses[i];
        if (!clause->negated && (may_be_mixed || !clause->mixed) &&
            (rarest == NULL || count_holders(clause) < count_holders(rarest))) {
            rarest = clause;
        }
    }
    return rarest;
}

/* The types whose holders are listed. If it is negated, they all fail. */
typedef struct list_source {
    fr_clause clause;
    uint32_t mixed_bit; /* see `listed_if_open` */
    size_t holders;
} list_source;

static list_source source_of(const fr_presence *presence) {
    list_source source = {{presence->types, presence->type_count, true, false}, 0, 0};
    if (presence->requires_any) {
        const fr_clause *clause = rarest_clause(presence, false);
        clause = clause != NULL ? clause : rarest_clause(presence, true);
        source.clause = *clause;
        source.mixed_bit = clause->mixed ? 1U << (clause - presence->clauses) : 0;
    }
    source.holders = count_holders(&source.clause);
    return source;
}

/* ---- Listing. A loop for each step keeps the branches easy to predict. ---- */

/* Gives the matches' places by archetype id, and the bits that any position of theirs fits in. */
static uint32_t place_matches(const fr_query *query, uint32_t *places) {
    uint32_t counts = 0;
    for (uint32_t i = 0; i < query->match_count; i++) {
        const fr_archetype *archetype = fr_match_at(query, i)->archetype;
        places[archetype->id] = i;
        counts |= archetype->count;
    }
    return fr_log2_floor(counts | 1) + 1;
}

/* Turns entity indices into the places of their matches, above their positions. Drops those that
 * have none or fail, and gives how many are left. */
static size_t locate(const fr_query *query, const list_source *source, const uint32_t *places,
                     uint32_t position_bits, uint64_t *keys, bool *any_bare) {
    const fr_presence *presence = query->presence;
    const fr_record *records = fr_record_at(query->components->entities, 0);
    const fr_blocks blocks = query->components->blocks;
    const bool tests = !source->clause.negated && presence->clause_count > 1;
    const uint32_t last_match = query->match_count - 1;
    size_t count = 0;
    for (size_t i = 0; i < source->holders; i++) {
        FR_PREFETCH(&records[keys[fr_min(i + FR_RECORDS_AHEAD, source->holders - 1)]]);
        const fr_entity index = keys[i];
        const uint32_t location = fr_record_location(&records[index]);
        *any_bare |= location == FR_SLOT_BARE;
        if (FR_UNLIKELY(!fr_location_has_row(location) || query->match_count == 0)) {
            continue;
        }
        const fr_block *block = fr_block_at(&blocks, location);
        const fr_archetype *archetype = block->archetype;
        const uint64_t place = fr_min(places[archetype->id], last_match);
        keys[count] = place << position_bits | fr_position_in(block, location);
        const bool matches = fr_match_at(query, (size_t)place)->archetype == archetype;
        count += !tests ? matches
                        : matches && fr_presence_test(presence,
                                                      fr_presence_open_clauses(presence, archetype),
                                                      &index, 1) != 0;
    }
    return count;
}

/* The list has room for twice the holders. Gives whether any of them has no row. */
static bool list_rows(const fr_query *query, const list_source *source, uint32_t *places) {
    uint64_t *keys = query->presence->rows.items;
    for (size_t k = 0, listed = 0; k < source->clause.count; k++) {
        listed += fr_sparse_list(source->clause.types[k], keys + listed);
    }
    /* Keys without a gap between their parts take fewer passes to sort. */
    const uint32_t bits = place_matches(query, places);
    bool any_bare = false;
    const size_t count = locate(query, source, places, bits, keys, &any_bare);
    fr_sort_u64(keys, count);
    size_t kept = 0;
    uint64_t last = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = keys[i];
        keys[kept] = fr_row_key(query, fr_match_at(query, (size_t)(key >> bits)),
                                (uint32_t)(key & (((uint64_t)1 << bits) - 1)));
        kept += key != last; /* an entity may have several of the types */
        last = key;
    }
    query->presence->rows.count = kept;
    return any_bare;
}

/* Without memory there is no list. Gives whether a holder may have no row. */
static bool make_list(const fr_query *query, const list_source *source,
                      fr_archetype_places *places) {
    fr_presence *presence = query->presence;
    fr_memory *memory = &query->env->memory;
    const bool has_room = FR_RESERVE(memory, &presence->rows, 2 * source->holders) &&
                          FR_EXTEND(memory, places, query->components->archetypes.count);
    const bool any_bare =
        !has_room || (source->holders > 0 && list_rows(query, source, places->items));
    const fr_row_list lists = source->clause.negated ? FR_LISTS_FAILING : FR_LISTS_PASSING;
    atomic_store_explicit(&presence->lists, has_room ? lists : FR_LISTS_NONE, memory_order_release);
    return any_bare;
}

/* ---- Finding out about the world ---- */

/* Those of the archetypes that meet the clause with that bit. */
static size_t count_rows_meeting(const fr_query *query, uint32_t clause) {
    size_t rows = 0;
    for (uint32_t i = 0; clause != 0 && i < query->match_count; i++) {
        const fr_archetype *archetype = fr_match_at(query, i)->archetype;
        rows += (fr_presence_open_clauses(query->presence, archetype) & clause) == 0
                    ? archetype->count
                    : 0;
    }
    return rows;
}

static bool needs_list(const fr_query *query, const list_source *source, uint64_t since) {
    const size_t tests = source->holders * TESTS_PER_HOLDER;
    return since == 0 || tests < FR_BLOCK_ROWS || !fr_matches_few_written(query, since, tests);
}

/* Makes a list if one pays, and gives whether an entity that passes may have no row. The query's
 * archetypes have `rows`. */
static bool choose_list(const fr_query *query, size_t rows, uint64_t since,
                        fr_archetype_places *places) {
    fr_presence *presence = query->presence;
    const list_source source = source_of(presence);
    const bool negated = source.clause.negated;
    const bool pays = source.holders <= rows / (negated ? ROWS_PER_EXCLUSION : ROWS_PER_HOLDER);
    presence->rows.count = 0;
    presence->listed_if_open = source.mixed_bit;
    atomic_store_explicit(&presence->lists, pays ? FR_LISTS_NONE_YET : FR_LISTS_NONE,
                          memory_order_relaxed);
    bool may_have_bare = true;
    if (pays && needs_list(query, &source, since)) {
        const bool any_bare = make_list(query, &source, places);
        may_have_bare = any_bare || negated;
    }
    const fr_row_list lists = fr_presence_lists(presence);
    if (lists == FR_LISTS_NONE) {
        FR_RELEASE_ARRAY(&query->env->memory, &presence->rows);
    }
    presence->load = rows;
    if (lists != FR_LISTS_NONE && !negated) {
        const size_t listed = lists == FR_LISTS_PASSING ? presence->rows.count : source.holders;
        presence->load = listed + count_rows_meeting(query, source.mixed_bit);
    }
    return may_have_bare;
}

static void survey(const fr_query *query, uint64_t since, fr_archetype_places *places) {
    fr_presence *presence = query->presence;
    const size_t rows = fr_matches_rows(query);
    const bool may_have_bare = choose_list(query, rows, since, places) &&
                               presence->bare_match != NULL &&
                               rows < query->components->entities->count;
    presence->bare_source = may_have_bare ? rarest_clause(presence, true) : NULL;
    /* The search takes time for all holders, where a filter may have to look at few. */
    if (presence->bare_source != NULL &&
        ((query->uses & FR_USE_FILTER) != 0 ||
         fr_presence_next_bare(query, 0, FR_NO_INDEX) != FR_NO_ENTITY)) {
        presence->load += count_holders(presence->bare_source);
    } else {
        presence->bare_source = NULL;
    }
}

/* Never 0. Each part only goes up; a restore may change rows without changing their number. */
static uint64_t world_version(const fr_query *query) {
    const fr_presence *presence = query->presence;
    uint64_t version =
        1 + query->relistings + query->components->version + query->components->reset_at;
    for (uint32_t i = 0; i < presence->type_count; i++) {
        version += presence->types[i]->set.version;
    }
    return version;
}

void fr_holders_refresh(const fr_query *query, uint64_t since, fr_mutex *lock,
                        fr_archetype_places *places) {
    fr_presence *presence = query->presence;
    const uint64_t version = world_version(query);
    if (atomic_load_explicit(&presence->version, memory_order_acquire) == version &&
        fr_presence_lists(presence) != FR_LISTS_NONE_YET) {
        return;
    }
    fr_mutex_lock(lock);
    if (atomic_load_explicit(&presence->version, memory_order_relaxed) != version) {
        survey(query, since, places);
        atomic_store_explicit(&presence->version, version, memory_order_release);
    } else if (fr_presence_lists(presence) == FR_LISTS_NONE_YET) {
        const list_source source = source_of(presence);
        if (needs_list(query, &source, since)) {
            make_list(query, &source, places);
        }
    }
    fr_mutex_unlock(lock);
}

/* Only once for each version: who asks again is better off with the list. */
bool fr_holders_probe(const fr_query *query, size_t enough, fr_entity *first) {
    fr_presence *presence = query->presence;
    const uint64_t version = world_version(query);
    if (atomic_load_explicit(&presence->version, memory_order_relaxed) == version ||
        atomic_exchange_explicit(&presence->probed, version, memory_order_relaxed) == version) {
        return false;
    }
    size_t budget = source_of(presence).holders * TESTS_PER_HOLDER / 2;
    size_t found = 0;
    for (const fr_match *match = fr_matches_first(query); match != NULL && budget > 0;
         match = fr_matches_next(query, match)) {
        const uint32_t clauses = fr_presence_open_clauses(presence, match->archetype);
        const uint32_t end = (uint32_t)fr_min(match->archetype->count, budget);
        budget -= end;
        for (uint32_t position = 0; position < end;) {
            const fr_span rows =
                fr_span_at(match->archetype, position, (uint32_t)fr_min(position + 64, end));
            const uint64_t passing =
                fr_presence_test(presence, clauses, fr_handles(rows.row), rows.count);
            if (found == 0 && passing != 0) {
                *first = fr_handles(rows.row)[fr_lowest_bit(passing)];
            }
            found += fr_count_bits(passing);
            if (found >= enough) {
                return true;
            }
            position += rows.count;
        }
    }
    return false;
}
