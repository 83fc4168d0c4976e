#include "world/query/selection.h"

#include "world/storage/delta.h"
#include "world/storage/ticks.h"

/* An iteration may stop at its first view, so the first test is of few rows. */
#define FIRST_WINDOW (FR_STRESS ? 1U : 8U)
#define LAST_WINDOW 64U

void fr_selection_start(fr_selection *selection, const fr_view *view) {
    const fr_query *query = fr_view_query(view);
    selection->query = query;
    selection->presence = (query->uses & FR_USE_PRESENCE) != 0 ? query->presence : NULL;
    selection->listed = false;
    selection->lists =
        selection->presence != NULL ? fr_presence_lists(selection->presence) : FR_LISTS_NONE;
    selection->clauses = 0;
    selection->scan = (fr_holder_scan){.window = FIRST_WINDOW, .cursor = SIZE_MAX};
    const fr_look look = fr_view_look(view);
    selection->since = look.since;
    selection->owed = fr_owed_is_due(look.owed, look.since) ? look.owed : NULL;
    selection->filter_count = 0;
    for (uint32_t i = 0; selection->since != 0 && i < query->access_count; i++) {
        const fr_access *access = &query->access[i];
        if ((access->uses & FR_USE_FILTER) != 0) {
            const fr_component *component = access->component;
            selection->filters[selection->filter_count++] = (fr_filter){
                component, NULL,
                (access->uses & FR_USE_ADDED) != 0 ? &component->added : &component->changed};
        }
    }
}

void fr_selection_enter(fr_selection *selection, const fr_match *match) {
    selection->scan.archetype = match->archetype;
    const fr_presence *presence = selection->presence;
    if (presence != NULL) {
        const uint32_t open = fr_presence_open_clauses(presence, match->archetype);
        selection->listed =
            selection->lists == FR_LISTS_PASSING && (presence->listed_if_open & ~open) == 0;
        selection->first_key = fr_row_key(selection->query, match, 0);
        selection->clauses = selection->listed ? 0 : open;
        selection->scan.tested_begin = 0;
        selection->scan.tested_end = 0;
        selection->scan.steps = selection->filter_count > 0 ? FR_STEPS_NOT
                                : selection->listed         ? FR_STEPS_BY_LIST
                                                            : FR_STEPS_BY_TESTS;
    }
    for (uint32_t i = 0; i < selection->filter_count; i++) {
        fr_filter *filter = &selection->filters[i];
        const fr_column *column = fr_column_of(match->archetype, filter->component->type->id);
        /* An addition moves the row, so writes need not be looked at. */
        filter->column = column != NULL && filter->ticks == &filter->component->added
                             ? match->archetype->columns
                             : column;
    }
}

void fr_selection_resume(fr_selection *selection, const fr_holder_scan *scan, uint32_t position) {
    const size_t cursor = scan->cursor;
    selection->scan = *scan;
    if (selection->lists == FR_LISTS_NONE_YET || cursor - 1 >= selection->presence->rows.count ||
        selection->presence->rows.items[cursor - 1] >= selection->first_key + position) {
        selection->scan.cursor = cursor == 0 ? 0 : SIZE_MAX;
    }
}

/* ---- Presence, from the list ---- */

/* How many of the keys are less. */
static size_t count_before(const uint64_t *keys, size_t count, uint64_t key) {
    size_t low = 0;
    for (; count > 1; count -= count / 2) {
        low += keys[low + count / 2 - 1] < key ? count / 2 : 0;
    }
    return count > 0 ? low + (keys[low] < key) : 0;
}

static uint32_t seek_listed(fr_selection *selection, uint32_t position, uint32_t end) {
    const uint64_t *keys = selection->presence->rows.items;
    const size_t count = selection->presence->rows.count;
    const uint64_t key = selection->first_key + position;
    size_t at = selection->scan.cursor != SIZE_MAX ? selection->scan.cursor
                                                   : count_before(keys, count, key);
    while (at < count && keys[at] < key) {
        at++;
    }
    selection->scan.cursor = at;
    return at < count && keys[at] < selection->first_key + end ? (uint32_t)keys[at] : end;
}

static uint32_t count_listed(const fr_selection *selection, uint32_t most) {
    return fr_presence_run(selection->presence, selection->scan.cursor, most);
}

/* For a list of those that fail. The cursor stays at the first of them, as a shorter search may
 * follow. */
static FR_NOINLINE uint32_t seek_excluding(fr_selection *selection, uint32_t position, uint32_t end,
                                           bool present) {
    const uint32_t excluded = seek_listed(selection, position, end);
    if (!present) {
        return excluded;
    }
    return excluded == position && position < end
               ? position + count_listed(selection, end - position)
               : position;
}

/* ---- Presence, where no list has the rows that pass ---- */

static FR_NOINLINE void test_rows(fr_selection *selection, uint32_t position, uint32_t end) {
    const fr_span span = fr_span_at(selection->scan.archetype, position,
                                    (uint32_t)fr_min(position + selection->scan.window, end));
    selection->scan.present =
        fr_presence_test(selection->presence, selection->clauses, fr_handles(span.row), span.count);
    selection->scan.tested_begin = position;
    selection->scan.tested_end = position + span.count;
    selection->scan.window = (uint32_t)fr_min((size_t)2 * selection->scan.window, LAST_WINDOW);
}

/* The first position up to `end` whose row is present, or absent; or else `end`. */
FR_INLINE uint32_t seek_tested(fr_selection *selection, uint32_t position, uint32_t end,
                               bool present) {
    if (FR_UNLIKELY(selection->lists == FR_LISTS_FAILING)) {
        return seek_excluding(selection, position, end, present);
    }
    while (position < end) {
        if (position - selection->scan.tested_begin >=
            selection->scan.tested_end - selection->scan.tested_begin) {
            test_rows(selection, position, end);
        }
        const uint64_t bits = (present ? selection->scan.present : ~selection->scan.present) >>
                              (position - selection->scan.tested_begin);
        const uint32_t found = bits != 0 ? position + fr_lowest_bit(bits) : UINT32_MAX;
        if (found < selection->scan.tested_end) {
            return (uint32_t)fr_min(found, end);
        }
        position = selection->scan.tested_end;
    }
    return end;
}

FR_INLINE uint32_t seek_present(fr_selection *selection, uint32_t position, uint32_t end) {
    return selection->listed         ? seek_listed(selection, position, end)
           : selection->clauses != 0 ? seek_tested(selection, position, end, true)
                                     : position;
}

/* ---- Change filters ---- */

static bool sparse_may_pass(const fr_selection *selection, const fr_component *component,
                            uint32_t position) {
    const fr_block *block = fr_block_at(&selection->query->components->blocks,
                                        fr_location_at(selection->scan.archetype, position));
    return fr_sparse_stamp(component) > selection->since &&
           fr_stamp_read(&block->sparse_stamp) > selection->since;
}

/* Whether a filter's type was written in the block of that row and position. */
FR_INLINE bool block_was_written(const fr_selection *selection, fr_row row, uint32_t position) {
    bool written = false;
    for (uint32_t i = 0; !written && i < selection->filter_count; i++) {
        const fr_filter *filter = &selection->filters[i];
        written = filter->column != NULL ? fr_block_written(selection->scan.archetype, row,
                                                            filter->column, selection->since)
                                         : sparse_may_pass(selection, filter->component, position);
    }
    return written;
}

/* A row that moved brings its changes along. The block of an entity that is owed has been stamped
 * as if that had moved. */
FR_INLINE bool block_had_moves(const fr_selection *selection, fr_row row) {
    return fr_stamp_read(fr_stamp_of(row, selection->scan.archetype->columns)) > selection->since;
}

/* Whether all rows of the block at that position pass, as it was written whole. */
FR_INLINE bool block_passes(const fr_selection *selection, uint32_t position) {
    for (uint32_t i = 0;
         fr_block_tick_columns(selection->scan.archetype) != 0 && i < selection->filter_count;
         i++) {
        const fr_component *component = selection->filters[i].component;
        if (selection->filters[i].ticks == &component->changed &&
            fr_block_ticks_matter(component, selection->since) &&
            fr_block_tick(component, fr_location_at(selection->scan.archetype, position)) >
                selection->since) {
            return true;
        }
    }
    return false;
}

/* By its own ticks. It has all of the filters' types. */
FR_INLINE bool entity_passes(const fr_selection *selection, fr_entity entity) {
    const uint32_t index = fr_index_of(entity);
    for (uint32_t i = 0; i < selection->filter_count; i++) {
        if (*fr_tick_at(selection->filters[i].ticks, index) > selection->since) {
            return true;
        }
    }
    return FR_UNLIKELY(selection->owed != NULL) &&
           fr_owed_tick(selection->owed, index) > selection->since;
}

/* How many of the entities, from the first on, pass the filters; or fail them, if not `passing`. */
FR_INLINE uint32_t count_alike(const fr_selection *selection, const fr_entity *entities,
                               uint32_t count, bool passing) {
    uint32_t alike = 0;
    if (FR_UNLIKELY(selection->filter_count > 1 || selection->owed != NULL)) {
        while (alike < count && entity_passes(selection, entities[alike]) == passing) {
            alike++;
        }
        return alike;
    }
    /* The commonest case, with all that it needs in registers. */
    const fr_tick_table ticks = *selection->filters[0].ticks;
    const uint64_t since = selection->since;
    while (alike < count &&
           (*fr_tick_at(&ticks, fr_index_of(entities[alike])) > since) == passing) {
        alike++;
    }
    return alike;
}

/* The span without its first rows. */
FR_INLINE fr_span span_after(fr_span span, uint32_t rows) {
    return fr_span_part(span, rows, span.count - rows);
}

/* How many of those rows of one block, from the first on, are not selected. Where a type is
 * required, presence comes first, as only holders have ticks. */
FR_INLINE uint32_t count_passed_over(fr_selection *selection, fr_span rows) {
    const fr_entity *handles = fr_handles(rows.row);
    const uint32_t end = rows.position + rows.count;
    if (block_passes(selection, rows.position)) {
        return seek_present(selection, rows.position, end) - rows.position;
    }
    if (selection->clauses == 0) {
        return count_alike(selection, handles, rows.count, false);
    }
    if (!selection->presence->requires_any) {
        uint32_t changed = 0;
        uint32_t present = rows.position;
        do {
            changed = present + count_alike(selection, handles + (present - rows.position),
                                            end - present, false);
            present = seek_tested(selection, changed, end, true);
        } while (present != changed);
        return present - rows.position;
    }
    uint32_t position = seek_tested(selection, rows.position, end, true);
    while (position < end && !entity_passes(selection, handles[position - rows.position])) {
        position = seek_tested(selection, position + 1, end, true);
    }
    return position - rows.position;
}

/* The same for a block in which rows only moved, as a few destroys make them do in most blocks. */
FR_INLINE uint32_t count_passed_over_moved(fr_selection *selection, fr_span rows) {
    for (fr_span rest = rows, moved; rest.count > 0;
         rest = span_after(rest, moved.position + moved.count - rest.position)) {
        moved = fr_first_moved_run(selection->query->components, selection->scan.archetype, rest,
                                   selection->since);
        if (moved.count == 0) {
            break;
        }
        const uint32_t passed_over = count_passed_over(selection, moved);
        if (passed_over < moved.count) {
            return moved.position - rows.position + passed_over;
        }
    }
    return rows.count;
}

/* The same for any block. */
FR_INLINE uint32_t count_passed_over_in(fr_selection *selection, fr_span rows) {
    const bool had_moves = block_had_moves(selection, rows.row);
    if (block_was_written(selection, rows.row, rows.position) ||
        (had_moves && selection->owed != NULL)) {
        return count_passed_over(selection, rows);
    }
    return had_moves ? count_passed_over_moved(selection, rows) : rows.count;
}

/* Those of the span that lie in its first block. */
FR_INLINE uint32_t rows_in_block(fr_span span) {
    return fr_rows_in_block(span.row.index, span.count);
}

static uint32_t seek_changed(fr_selection *selection, uint32_t position, uint32_t end) {
    FR_EACH_SPAN (span, selection->scan.archetype, position, end) {
        if (!fr_chunk_changed(selection->scan.archetype, span.row.chunk, selection->since)) {
            continue;
        }
        for (fr_span rest = span; rest.count > 0;) {
            const uint32_t rows = rows_in_block(rest);
            const uint32_t passed_over =
                count_passed_over_in(selection, (fr_span){rest.row, rest.position, rows});
            if (passed_over < rows) {
                return rest.position + passed_over;
            }
            rest = span_after(rest, rows);
        }
    }
    return end;
}

/* The listed rows are fewer than the blocks may be. */
static uint32_t seek_listed_and_changed(fr_selection *selection, uint32_t position, uint32_t end) {
    while (position < end && (position = seek_listed(selection, position, end)) < end) {
        const fr_span span = fr_span_at(selection->scan.archetype, position, end);
        if (!block_had_moves(selection, span.row) &&
            !block_was_written(selection, span.row, position)) {
            position += rows_in_block(span);
        } else if (block_passes(selection, position) ||
                   entity_passes(selection, *fr_handles(span.row))) {
            return position;
        } else {
            position++;
        }
    }
    return end;
}

/* ---- Both ---- */

/* Whether some of the archetype's rows may lack the right sparse types. */
FR_INLINE bool tests_presence(const fr_selection *selection) {
    return selection->listed || selection->clauses != 0;
}

uint32_t fr_selection_seek(fr_selection *selection, uint32_t position, uint32_t end) {
    if (selection->filter_count == 0) {
        return seek_present(selection, position, end);
    }
    return selection->listed ? seek_listed_and_changed(selection, position, end)
                             : seek_changed(selection, position, end);
}

/* How many of those rows of one block, from the first on, are selected. Presence is only followed
 * as far as the filters pass: a long run of holders may be cut into many views. */
FR_INLINE uint32_t count_selected(fr_selection *selection, fr_span rows) {
    const fr_entity *handles = fr_handles(rows.row);
    const bool all_pass = block_passes(selection, rows.position);
    if (!tests_presence(selection)) {
        return all_pass ? rows.count : count_alike(selection, handles, rows.count, true);
    }
    const uint32_t end = rows.position + rows.count;
    uint32_t count = 0;
    while (count < rows.count &&
           seek_present(selection, rows.position + count,
                        (uint32_t)fr_min(rows.position + count + LAST_WINDOW, end)) ==
               rows.position + count &&
           (all_pass || entity_passes(selection, handles[count]))) {
        count++;
    }
    return count;
}

/* The span's first row is selected. */
static uint32_t count_changed(fr_selection *selection, fr_span span) {
    uint32_t count = 1;
    for (bool whole = true; whole && count < span.count;) {
        fr_span rows = span_after(span, count);
        rows.count = rows_in_block(rows);
        const uint32_t selected = count_selected(selection, rows);
        whole = selected == rows.count;
        count += selected;
    }
    return count;
}

fr_span fr_selection_run(fr_selection *selection, uint32_t position, uint32_t end) {
    fr_span span = fr_span_at(selection->scan.archetype, position, end);
    if (selection->filter_count > 0) {
        span.count = count_changed(selection, span);
    } else if (selection->listed) {
        span.count = count_listed(selection, span.count);
    } else if (selection->clauses != 0) {
        span.count = seek_tested(selection, position + 1, position + span.count, false) - position;
    }
    return span;
}

/* ---- Entities without a row ---- */

/* From that index on, by the pages of one sparse type. */
static bool any_bare_passes(const fr_selection *selection, const fr_component *component,
                            uint32_t index) {
    const fr_stamp *stamps = component->set.stamps.items;
    for (size_t page = index / FR_SPARSE_PAGE; page < component->set.stamps.count; page++) {
        const uint32_t end = fr_stamp_read(&stamps[page]) > selection->since
                                 ? (uint32_t)(page + 1) * FR_SPARSE_PAGE
                                 : 0;
        uint32_t at = (uint32_t)fr_max(index, page * FR_SPARSE_PAGE);
        for (fr_entity entity; at < end && (entity = fr_presence_next_bare(selection->query, at,
                                                                           end)) != FR_NO_ENTITY;
             at = fr_index_of(entity) + 1) {
            if (entity_passes(selection, entity)) {
                return true;
            }
        }
    }
    return false;
}

/* An offset counts those that do not pass, which takes a walk over all holders. This spares that
 * walk where none passes. */
static bool bare_may_pass(const fr_selection *selection, uint32_t index) {
    bool may_pass = selection->filter_count == 0 || selection->owed != NULL;
    for (uint32_t i = 0; !may_pass && i < selection->filter_count; i++) {
        may_pass = any_bare_passes(selection, selection->filters[i].component, index);
    }
    return may_pass;
}

bool fr_selection_next_bare(const fr_selection *selection, fr_view *view, uint32_t index,
                            size_t offset) {
    if (selection->presence == NULL || selection->presence->bare_source == NULL ||
        !bare_may_pass(selection, index)) {
        return false;
    }
    for (fr_entity entity;
         (entity = fr_presence_next_bare(selection->query, index, FR_NO_INDEX)) != FR_NO_ENTITY;
         index = fr_index_of(entity) + 1, offset++) {
        if (selection->filter_count == 0 || entity_passes(selection, entity)) {
            fr_view_aim_bare(view, selection->presence->bare_match, entity, offset);
            return true;
        }
    }
    return false;
}
