#include "world/query/presence.h"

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

/* ---- Entities without a row ---- */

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
