#include "world/query/listed.h"

#include "world/field/print.h"

/* The values of no more entities than this are likely to be in the cache. */
#define CACHED_ENTITIES (FR_STRESS ? 16U : 8192U)

const fr_match *fr_listed_find_match(const fr_query *query, const fr_archetype *archetype) {
    const fr_match *match =
        fr_query_matches_archetype(query, archetype) ? fr_matches_find(query, archetype) : NULL;
    if (match != NULL) {
        atomic_store_explicit(fr_match_hint(query, archetype), fr_match_index(query, match),
                              memory_order_relaxed);
    }
    return match;
}

/* For rows that have one match. */
FR_INLINE void prefetch_values(const fr_query *query, const fr_listed_row *rows, size_t count) {
    for (uint32_t i = 0; rows->match != NULL && i < query->access_count; i++) {
        const fr_column *column = rows->match->columns[i].column;
        for (const fr_listed_row *row = rows; column != NULL && row < rows + count; row++) {
            fr_prefetch((uintptr_t)fr_cell((fr_row){row->chunk, row->index}, column), 1);
        }
    }
}

FR_INLINE const fr_match *match_or_null(const fr_query *query, const fr_archetype *archetype) {
    return FR_LIKELY(archetype != query->components->root) ? fr_listed_match(query, archetype)
                                                           : NULL;
}

/* Each step has its own loop, as the processor cannot look far ahead along a chain of loads. */
void fr_listed_locate(const fr_query *restrict query, const fr_entity *list, size_t count,
                      fr_listed_row *restrict rows) {
    const fr_entity_manager *entities = query->components->entities;
    const fr_blocks blocks = query->components->blocks;
    const bool large = entities->count > CACHED_ENTITIES;
    for (size_t i = 0; large && i < count; i++) {
        fr_prefetch_record(entities, list[i]);
    }
    const fr_archetype *archetypes[FR_LOCATED_AT_ONCE + 1];
    const fr_archetype *first = fr_block_at(&blocks, fr_location_of(entities, *list))->archetype;
    const fr_match *first_match = match_or_null(query, first);
    uintptr_t mixed = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t location = fr_location_of(entities, list[i]);
        const fr_block *block = fr_block_at(&blocks, location);
        const fr_row row = fr_row_in(block, location);
        rows[i] = (fr_listed_row){first_match, row.chunk, (uint32_t)row.index,
                                  fr_position_in(block, location)};
        archetypes[i] = block->archetype;
        mixed |= (uintptr_t)block->archetype ^ (uintptr_t)first;
    }
    if (mixed == 0) {
        prefetch_values(query, rows, large ? count : 0);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        rows[i].match = match_or_null(query, archetypes[i]);
    }
    for (size_t i = 0; large && i < count; i++) {
        prefetch_values(query, &rows[i], 1);
    }
}

static uint32_t open_clauses(const fr_query *query, const fr_archetype *archetype) {
    return query->presence != NULL ? fr_presence_open_clauses(query->presence, archetype) : 0;
}

/* Whether an entity of a matching archetype has the right sparse types, and passes the filters. */
static bool is_selected(const fr_view *view, uint32_t clauses, const fr_entity *entity) {
    const fr_query *query = fr_view_query(view);
    const fr_look look = fr_view_look(view);
    return (clauses == 0 || fr_presence_test(query->presence, clauses, entity, 1) != 0) &&
           (look.since == 0 || fr_look_passes(look, query, fr_index_of(*entity)));
}

/* The most rows that a view could have, from where it starts. */
static uint32_t room_of(const fr_view *view, size_t end) {
    const fr_archetype *archetype = fr_view_archetype(view);
    const size_t rows = fr_min(archetype->count - fr_view_position(view),
                               archetype->chunk_rows - fr_view_first_row(view).index);
    return (uint32_t)fr_min(rows, end - view->offset);
}

void fr_listed_extend(fr_view *view, const fr_entity *list, size_t end) {
    const fr_entity *listed = list + view->offset;
    const uint32_t room = room_of(view, end);
    uint32_t count = 1;
    while (count < room && listed[count] == view->entities[count]) {
        count++;
    }
    view->count = count;
}

static void extend_selected(fr_view *view, uint32_t clauses, const fr_entity *list, size_t end) {
    const fr_entity *listed = list + view->offset;
    const uint32_t room = room_of(view, end);
    while (view->count < room && listed[view->count] == view->entities[view->count] &&
           is_selected(view, clauses, &listed[view->count])) {
        view->count++;
    }
}

bool fr_listed_seek_selected(fr_view *view, const fr_entity *list, size_t end) {
    const fr_query *query = fr_view_query(view);
    const fr_component_manager *components = query->components;
    const fr_match *bare = fr_query_takes_bare(query) ? query->presence->bare_match : NULL;
    for (size_t at = view->offset + view->count; at < end; at++) {
        const uint32_t location = fr_location_of(components->entities, list[at]);
        const fr_block *block = fr_block_at(&components->blocks, location);
        const fr_match *match = fr_location_has_row(location)
                                    ? fr_listed_match(query, block->archetype)
                                : location == FR_SLOT_BARE ? bare
                                                           : NULL;
        const uint32_t clauses = match != NULL ? open_clauses(query, match->archetype) : 0;
        if (match == NULL || !is_selected(view, clauses, &list[at])) {
            continue;
        }
        if (match == bare) {
            fr_view_aim_bare(view, bare, list[at], at);
        } else {
            fr_view_aim_listed(view, match, block, location, at);
            extend_selected(view, clauses, list, end);
        }
        return true;
    }
    return false;
}

/* Gives the place of the first created entity that was listed before, or else `count`. */
static size_t find_repeat(const fr_queries *queries, const fr_entity *list, size_t count) {
    const fr_entity_manager *entities = queries->components->entities;
    uint64_t *restrict marks = queries->marks.items;
    size_t at = 0;
    for (; at < count; at++) {
        const uint32_t index = fr_index_of(list[at]);
        if (fr_location_of(entities, list[at]) >= FR_SLOT_BARE) {
            if ((marks[index / 64] & fr_index_bit(index)) != 0) {
                break;
            }
            marks[index / 64] |= fr_index_bit(index);
        }
    }
    for (size_t i = 0; i < at; i++) {
        if (fr_index_of(list[i]) < entities->prepared) {
            marks[fr_index_of(list[i]) / 64] = 0;
        }
    }
    return at;
}

fr_result fr_listed_check_distinct(fr_queries *queries, const fr_entity *list, size_t count) {
    const fr_component_manager *components = queries->components;
    const size_t words = fr_divide_up(components->entities->prepared, 64);
    if (!FR_EXTEND(&components->env->memory, &queries->marks, words)) {
        return fr_no_memory();
    }
    const size_t again = find_repeat(queries, list, count);
    if (again == count) {
        return FR_OK;
    }
    size_t first = 0;
    while (list[first] != list[again]) {
        first++;
    }
    return fr_raise(FR_ERROR_ARGUMENT,
                    "entity %s is at places %zu and %zu of the list, so two threads could write it "
                    "at once; list it once, or use fr_query_each_of",
                    fr_label_of(components->entities, list[again]).text, first, again);
}
