#include "world/storage/delta.h"

#if FR_SSE2
#include <emmintrin.h>
#endif

/* Move ticks are compared this many at once, and so are kept for as many rows past the last. */
#define GROUP 32U

/* Gives ticks to all rows that there is room for, and counts those from `had` on as just moved.
 * Returns how many have ticks then, going by `had`. */
static size_t extend_ticks(const fr_component_manager *manager, fr_archetype *archetype,
                           size_t had) {
    const size_t wanted = (size_t)archetype->capacity + GROUP;
    if (archetype->count <= FR_BLOCK_ROWS || wanted <= had ||
        !FR_RESERVE(&manager->env->memory, &archetype->move_ticks, wanted)) {
        return had;
    }
    archetype->move_ticks.count = fr_max(archetype->move_ticks.count, wanted);
    archetype->move_ticks_at = manager->clock;
    fr_stamp_moves(manager, archetype, had, wanted - had);
    return wanted;
}

void fr_move_ticks_keep(const fr_component_manager *manager, fr_archetype *archetype) {
    archetype->move_ticks_for_all = extend_ticks(manager, archetype, archetype->move_ticks_for_all);
}

void fr_move_ticks_serve(fr_component_manager *manager) {
    atomic_store_explicit(&manager->wants_move_ticks, false, memory_order_relaxed);
    for (size_t id = 0; id < manager->archetypes.count; id++) {
        fr_archetype *archetype = manager->archetypes.items[id];
        if (archetype != NULL && atomic_load_explicit(&archetype->searched_blindly,
                                                      memory_order_relaxed) > archetype->count) {
            atomic_store_explicit(&archetype->searched_blindly, 0, memory_order_relaxed);
            extend_ticks(manager, archetype, archetype->move_ticks.count);
        }
    }
}

/* A bit for each of a group's ticks that is among the `count` from `first` on. An older one may
 * have the same low bits as one of those, which only costs a look at a row that has not moved. */
FR_INLINE uint32_t ticks_among(const uint16_t *ticks, uint16_t first, uint16_t count) {
    uint32_t bits = 0;
#if FR_SSE2
    /* The comparison is signed, so both sides are lowered by half the range. */
    const __m128i base = _mm_set1_epi16((short)(first ^ 0x8000U));
    const __m128i limit = _mm_set1_epi16((short)(count ^ 0x8000U));
    for (unsigned i = 0; i < GROUP; i += 16) {
        const __m128i low = _mm_sub_epi16(_mm_loadu_si128((const void *)(ticks + i)), base);
        const __m128i high = _mm_sub_epi16(_mm_loadu_si128((const void *)(ticks + i + 8)), base);
        bits |= (uint32_t)_mm_movemask_epi8(
                    _mm_packs_epi16(_mm_cmplt_epi16(low, limit), _mm_cmplt_epi16(high, limit)))
                << i;
    }
#else
    for (unsigned i = 0; i < GROUP; i++) {
        bits |= (uint32_t)((uint16_t)(ticks[i] - first) < count) << i;
    }
#endif
    return bits;
}

FR_INLINE bool has_move_ticks(const fr_delta *delta, fr_span rows, size_t kept) {
    return delta->clock - delta->since <= (uint64_t)UINT16_MAX >> FR_MOVE_TICK_SHIFT &&
           (size_t)rows.position + rows.count + GROUP <= kept;
}

/* Narrows some rows of a block that had a move to the first group that has moved ones, and gives
 * their bits. 0 if there is none. */
FR_INLINE uint32_t first_moved(const fr_delta *delta, fr_span *rows) {
    const uint16_t *ticks = delta->archetype->move_ticks.items + rows->position;
    const uint16_t oldest = fr_move_tick(delta->since + 1);
    const uint16_t ages = fr_move_tick(delta->clock - delta->since);
    for (uint32_t first = 0; first < rows->count; first += GROUP) {
        const uint32_t count = (uint32_t)fr_min(rows->count - first, GROUP);
        const uint32_t bits =
            ticks_among(ticks + first, oldest, ages) & UINT32_MAX >> (GROUP - count);
        if (bits != 0) {
            *rows = fr_span_part(*rows, first, count);
            return bits;
        }
    }
    return 0;
}

static FR_NOINLINE void note_blind_search(fr_component_manager *manager, uint32_t id,
                                          fr_span rows) {
    fr_archetype *archetype = manager->archetypes.items[id];
    if (archetype->count > FR_BLOCK_ROWS &&
        (size_t)rows.position + rows.count + GROUP > archetype->move_ticks.count &&
        atomic_fetch_add_explicit(&archetype->searched_blindly, rows.count, memory_order_relaxed) >
            archetype->count) {
        atomic_store_explicit(&manager->wants_move_ticks, true, memory_order_relaxed);
    }
}

/* The driver may be advancing the clock, so this goes by the latest tick that a row can have. */
fr_span fr_first_moved_run(fr_component_manager *manager, const fr_archetype *archetype,
                           fr_span rows, uint64_t since) {
    const uint64_t stamp = fr_stamp_read(fr_stamp_of(rows.row, archetype->columns));
    const fr_delta delta = {archetype, .since = since,
                            .clock = fr_max64(stamp, archetype->move_ticks_at)};
    if (FR_UNLIKELY(!has_move_ticks(&delta, rows, archetype->move_ticks.count))) {
        note_blind_search(manager, archetype->id, rows);
        return rows;
    }
    const uint64_t moved = first_moved(&delta, &rows);
    if (moved == 0) {
        return (fr_span){.count = 0};
    }
    const uint32_t skipped = fr_lowest_bit(moved);
    return fr_span_part(rows, skipped, fr_lowest_bit(~(moved >> skipped)));
}

FR_INLINE bool is_written(const fr_delta *delta, fr_row row) {
    return fr_block_written(delta->archetype, row, delta->column, delta->since);
}

FR_INLINE bool find_in_span(fr_delta *delta, fr_span span) {
    const uint32_t base = span.position - (uint32_t)span.row.index;
    const size_t end = span.row.index + span.count;
    for (fr_row row = span.row, next = row; row.index < end; row = next) {
        next.index = (row.index | (FR_BLOCK_ROWS - 1)) + 1;
        const bool written = is_written(delta, row);
        if (!written &&
            (delta->skips_moves ||
             fr_stamp_read(fr_stamp_of(row, delta->archetype->columns)) <= delta->since)) {
            continue;
        }
        while (written && next.index < end && is_written(delta, next)) {
            next.index += FR_BLOCK_ROWS;
        }
        fr_span rows = {row, base + (uint32_t)row.index,
                        (uint32_t)(fr_min(next.index, end) - row.index)};
        const bool by_row =
            !written && has_move_ticks(delta, rows, delta->archetype->move_ticks_for_all);
        if (!by_row || (delta->moved = first_moved(delta, &rows)) != 0) {
            delta->searched = rows.position + rows.count;
            delta->rows = rows;
            delta->rows.count = by_row ? 0 : rows.count;
            delta->only_moved = !written;
            return true;
        }
    }
    return false;
}

bool fr_delta_search(fr_delta *delta) {
    const uint32_t shared = (uint32_t)fr_min(delta->shared, delta->end);
    const uint32_t next = delta->searched;
    FR_EACH_SPAN (span, delta->archetype, next, shared) {
        if (fr_chunk_changed(delta->archetype, span.row.chunk, delta->since) &&
            find_in_span(delta, span)) {
            return true;
        }
    }
    delta->rows = fr_span_at(delta->archetype, (uint32_t)fr_max(next, shared), delta->end);
    delta->searched = delta->rows.position + delta->rows.count;
    delta->only_moved = false;
    return delta->rows.count > 0;
}

size_t fr_delta_next_runs(fr_delta *delta, fr_span runs[FR_FETCHED_RUNS]) {
    size_t count = 0;
    for (; count < FR_FETCHED_RUNS && fr_delta_next(delta); count++) {
        runs[count] = delta->rows;
        FR_PREFETCH(fr_handles(delta->rows.row));
    }
    return count;
}
