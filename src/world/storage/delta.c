#include "world/storage/delta.h"

#if FR_SSE2
#include <emmintrin.h>
#endif

/* Move ticks are compared this many at once, and so are kept for as many rows past the last. */
#define GROUP 32U

void fr_move_ticks_keep(const fr_component_manager *manager, fr_archetype *archetype) {
    const size_t wanted = (size_t)archetype->capacity + GROUP;
    if (archetype->count <= FR_BLOCK_ROWS ||
        !FR_RESERVE(&manager->env->memory, &archetype->move_ticks, wanted)) {
        return;
    }
    const size_t had = archetype->move_ticks.count;
    archetype->move_ticks.count = fr_max(had, wanted);
    fr_stamp_moves(manager, archetype, had, archetype->move_ticks.count - had);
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

/* Positions, from `first` up to `end`. */
typedef struct positions {
    uint32_t first;
    uint32_t end;
} positions;

/* Narrows some rows of a block that had a move to the first run of moved ones. It may be empty. */
FR_INLINE positions first_moved(const fr_delta *delta, positions rows) {
    if (delta->clock - delta->since > (uint64_t)UINT16_MAX >> FR_MOVE_TICK_SHIFT ||
        (size_t)rows.end + GROUP > delta->archetype->move_ticks.count) {
        return rows;
    }
    const uint16_t *ticks = delta->archetype->move_ticks.items;
    const uint16_t oldest = fr_move_tick(delta->since + 1);
    const uint16_t count = fr_move_tick(delta->clock - delta->since);
    uint32_t first = rows.first;
    uint32_t bits = 0;
    while (first < rows.end && (bits = ticks_among(ticks + first, oldest, count)) == 0) {
        first += GROUP;
    }
    first += bits != 0 ? fr_lowest_bit(bits) : 0;
    uint32_t end = first;
    while (end < rows.end && (bits = ~ticks_among(ticks + end, oldest, count)) == 0) {
        end += GROUP;
    }
    end += bits != 0 ? fr_lowest_bit(bits) : 0;
    return (positions){first, (uint32_t)fr_min(end, rows.end)};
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
        positions rows = {base + (uint32_t)row.index, base + (uint32_t)fr_min(next.index, end)};
        rows = written ? rows : first_moved(delta, rows);
        if (rows.first < rows.end) {
            delta->rows =
                (fr_span){{row.chunk, rows.first - base}, rows.first, rows.end - rows.first};
            delta->only_moved = !written;
            return true;
        }
    }
    return false;
}

bool fr_delta_next(fr_delta *delta) {
    const uint32_t shared = (uint32_t)fr_min(delta->shared, delta->end);
    const uint32_t next = delta->rows.position + delta->rows.count;
    FR_EACH_SPAN (span, delta->archetype, next, shared) {
        if (fr_chunk_changed(delta->archetype, span.row.chunk, delta->since) &&
            find_in_span(delta, span)) {
            return true;
        }
    }
    delta->rows = fr_span_at(delta->archetype, (uint32_t)fr_max(next, shared), delta->end);
    delta->only_moved = false;
    return delta->rows.count > 0;
}
