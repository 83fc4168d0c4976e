#include "world/query/presence.h"

#include "base/sort.h"

/* Listing a holder costs about as much as testing this many rows. */
#define ROWS_PER_HOLDER (FR_STRESS ? 2U : 32U)
/* A list of exclusions spares only the tests, and a run that stops early needs few of those. */
#define ROWS_PER_EXCLUSION (FR_STRESS ? 3U : 128U)

/* ---- Clauses ---- */

static void add_clause(const fr_query *query, fr_presence *presence, uint32_t first, uint32_t end) {
    fr_clause clause = {&presence->types[presence->type_count], end - first,
                        query->terms[first].kind == FR_TERM_WITHOUT, false};
    for (uint32_t i = first; i < end; i++) {
        const fr_component *component = fr_component_of(query->components, query->terms[i].type);
        presence->types[presence->type_count++] = component;
        clause.mixed = clause.mixed || !component->sparse;
    }
    presence->clauses[presence->clause_count++] = clause;
    presence->requires_any = presence->requires_any || !clause.negated;
}

bool fr_presence_create(fr_query *query) {
    fr_memory *memory = &query->env->memory;
    for (uint32_t first = 0, end; first < query->term_count; first = end) {
        const fr_term term = query->terms[first];
        end = fr_query_group_end(query, first);
        if (!fr_query_has_sparse(query, first, end) ||
            !(fr_term_requires(term) || term.kind == FR_TERM_ANY || term.kind == FR_TERM_WITHOUT)) {
            continue;
        }
        if (query->presence == NULL && (query->presence = FR_NEW(memory, fr_presence)) == NULL) {
            return false;
        }
        add_clause(query, query->presence, first, end);
        query->uses |= FR_USE_PRESENCE;
        query->read_bits = 0;
    }
    if (query->presence == NULL || !fr_query_matches_archetype(query, query->components->root)) {
        return true;
    }
    fr_match *match = fr_allocate_zeroed(memory, query->match_bytes, _Alignof(fr_match));
    if (match != NULL) {
        match->archetype = query->components->root;
        query->presence->bare_match = match;
    }
    return match != NULL;
}

void fr_presence_trim(const fr_query *query) {
    if (query->presence != NULL) {
        FR_RELEASE_ARRAY(&query->env->memory, &query->presence->rows);
        atomic_store_explicit(&query->presence->version, 0, memory_order_relaxed);
    }
}

void fr_presence_destroy(fr_query *query) {
    if (query->presence != NULL) {
        fr_presence_trim(query);
        fr_release(&query->env->memory, query->presence->bare_match, query->match_bytes);
        fr_release(&query->env->memory, query->presence, sizeof *query->presence);
    }
}

bool fr_presence_settles(const fr_query *query, const fr_component *component) {
    for (uint32_t i = 0; query->presence != NULL && i < query->presence->clause_count; i++) {
        const fr_clause *clause = &query->presence->clauses[i];
        if (clause->count == 1 && clause->types[0] == component) {
            return true;
        }
    }
    return false;
}

uint32_t fr_presence_open_clauses(const fr_presence *presence, const fr_archetype *archetype) {
    uint32_t open = 0;
    for (uint32_t i = 0; i < presence->clause_count; i++) {
        const fr_clause *clause = &presence->clauses[i];
        bool met = false;
        for (uint32_t k = 0; clause->mixed && !met && k < clause->count; k++) {
            met = fr_column_of(archetype, clause->types[k]->type->id) != NULL;
        }
        open |= (uint32_t)!met << i;
    }
    return open;
}

/* A type that is not sparse has no holders in this sense. Each call takes the rows after those of
 * the last, so it reads them forwards too, or the hardware's prefetcher would lose their track. */
static uint64_t holders_among(const fr_component *component, const fr_entity *entities,
                              uint32_t count) {
    const uint64_t *words = component->set.words.items;
    const size_t word_count = component->set.words.count;
    uint64_t bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = fr_index_of(entities[i]);
        const uint64_t word = FR_LIKELY(index / 64 < word_count) ? words[index / 64] : 0;
        bits = bits >> 1 | word >> index % 64 << 63;
    }
    return bits >> (64 - count);
}

uint64_t fr_presence_test(const fr_presence *presence, uint32_t clauses, const fr_entity *entities,
                          uint32_t count) {
    uint64_t passing = UINT64_MAX >> (64 - count);
    for (const fr_clause *clause = presence->clauses; clauses != 0 && passing != 0;
         clauses >>= 1, clause++) {
        if ((clauses & 1) != 0) {
            uint64_t holders = 0;
            for (uint32_t k = 0; k < clause->count; k++) {
                holders |= holders_among(clause->types[k], entities, count);
            }
            passing &= clause->negated ? ~holders : holders;
        }
    }
    return passing;
}

/* ---- Going by the holders ---- */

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

static uint32_t next_holder(const fr_clause *clause, uint32_t index) {
    uint32_t next = FR_NO_INDEX;
    for (uint32_t k = 0; k < clause->count; k++) {
        next = (uint32_t)fr_min(next, fr_sparse_next(clause->types[k], index));
    }
    return next;
}

fr_entity fr_presence_next_bare(const fr_query *query, uint32_t index, uint32_t end) {
    const fr_presence *presence = query->presence;
    const fr_entity_manager *entities = query->components->entities;
    const uint32_t all = UINT32_MAX >> (32 - presence->clause_count);
    for (; (index = next_holder(presence->bare_source, index)) < end; index++) {
        const fr_entity entity = fr_entity_at(entities, index);
        if (fr_location_of(entities, entity) == FR_SLOT_BARE &&
            fr_presence_test(presence, all, &entity, 1) != 0) {
            return entity;
        }
    }
    return FR_NO_ENTITY;
}

/* The list has room for twice the clause's holders. If that is negated, they all fail. */
static void list_rows(const fr_query *query, const fr_clause *source, uint32_t *places) {
    fr_presence *presence = query->presence;
    const fr_component_manager *components = query->components;
    for (uint32_t i = 0; i < query->match_count; i++) {
        places[fr_match_at(query, i)->archetype->id] = i;
    }
    const bool tests = !source->negated && presence->clause_count > 1;
    uint64_t last = 0;
    bool sorted = true;
    for (uint32_t index = 0; (index = next_holder(source, index)) != FR_NO_INDEX; index++) {
        const uint32_t location = fr_record_location(fr_record_at(components->entities, index));
        const fr_block *block = fr_block_at(&components->blocks, location);
        const fr_archetype *archetype = block->archetype;
        const uint32_t place = fr_location_has_row(location) ? places[archetype->id] : UINT32_MAX;
        if (place < query->match_count && fr_match_at(query, place)->archetype == archetype &&
            (!tests || fr_presence_test(presence, fr_presence_open_clauses(presence, archetype),
                                        &(fr_entity){index}, 1) != 0)) {
            const uint64_t key =
                fr_row_key(query, fr_match_at(query, place), fr_position_in(block, location));
            presence->rows.items[presence->rows.count++] = key;
            sorted = sorted && key >= last;
            last = key;
        }
    }
    if (!sorted) {
        fr_sort_u64(presence->rows.items, presence->rows.count);
    }
}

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

/* Makes a list, if one would pay and there is memory. The query's archetypes have `rows`. */
static void choose_list(const fr_query *query, size_t rows, fr_archetype_places *places) {
    fr_presence *presence = query->presence;
    fr_memory *memory = &query->env->memory;
    const fr_clause excluded = {presence->types, presence->type_count, true, false};
    const fr_clause *source = presence->requires_any ? rarest_clause(presence, false) : &excluded;
    source = source != NULL ? source : rarest_clause(presence, true);
    const size_t holders = count_holders(source);
    presence->rows.count = 0;
    presence->load = rows;
    if (holders > rows / (source->negated ? ROWS_PER_EXCLUSION : ROWS_PER_HOLDER) ||
        !FR_RESERVE(memory, &presence->rows, 2 * holders) ||
        !FR_EXTEND(memory, places, query->components->archetypes.count)) {
        presence->lists = FR_LISTS_NONE;
        FR_RELEASE_ARRAY(memory, &presence->rows);
        return;
    }
    presence->lists = source->negated ? FR_LISTS_FAILING : FR_LISTS_PASSING;
    presence->listed_if_open = source->mixed ? 1U << (source - presence->clauses) : 0;
    list_rows(query, source, places->items);
    if (!source->negated) {
        presence->load = presence->rows.count + count_rows_meeting(query, presence->listed_if_open);
    }
}

static void survey(const fr_query *query, fr_archetype_places *places) {
    fr_presence *presence = query->presence;
    const size_t rows = fr_matches_rows(query);
    choose_list(query, rows, places);
    const bool may_have_bare =
        presence->bare_match != NULL && rows < query->components->entities->count;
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

void fr_presence_refresh(const fr_query *query, fr_mutex *lock, fr_archetype_places *places) {
    _Atomic uint64_t *known = &query->presence->version;
    const uint64_t version = world_version(query);
    if (atomic_load_explicit(known, memory_order_acquire) == version) {
        return;
    }
    fr_mutex_lock(lock);
    if (atomic_load_explicit(known, memory_order_relaxed) != version) {
        survey(query, places);
        atomic_store_explicit(known, version, memory_order_release);
    }
    fr_mutex_unlock(lock);
}
