#include "stores/index/rank_sort.h"

#define DIGIT_BITS (FR_STRESS ? 3U : 9U)
#define BUCKETS (1U << DIGIT_BITS)
#define CELL_BITS (FR_STRESS ? 3U : 10U)
#define CELLS (1U << CELL_BITS)
/* Fewer pairs do not repay the tables, and more would share ranks too often. */
#define LEAST_PAIRS (FR_STRESS ? 8U : 1024U)
#define MOST_PAIRS (FR_STRESS ? 128U : 65536U)
/* Keys that differ in no more bits than this have only two digits themselves. */
#define NARROW_BITS (FR_STRESS ? 3 : 22)
/* No pair is moved further than this by insertion. */
#define MOST_SHIFTS (FR_STRESS ? 4U : 128U)
/* It is odd, and so is unlikely to keep step with an array of keys. */
#define SAMPLE_STEP (FR_STRESS ? 3U : 13U)

/* The sample's range, stretched over 32 bits of which the highest are a key's cell. For each cell,
 * a line leads from those to the rank, above 32 bits of fraction. */
typedef struct estimate {
    uint64_t least;
    uint64_t range;
    uint64_t factor;
    uint64_t slopes[CELLS];
    uint64_t offsets[CELLS];
} estimate;

FR_INLINE uint64_t stretched(const estimate *by, uint64_t key) {
    if (FR_UNLIKELY(key - by->least > by->range)) {
        return key < by->least ? 0 : UINT32_MAX;
    }
    return (key - by->least) * by->factor >> 32;
}

FR_INLINE uint64_t rank_of(const estimate *by, uint64_t key) {
    const uint64_t at = stretched(by, key);
    return by->offsets[at >> (32 - CELL_BITS)] + at * by->slopes[at >> (32 - CELL_BITS)];
}

FR_INLINE size_t digit_of(uint64_t rank, bool high) {
    return (size_t)(high ? rank >> (32 + DIGIT_BITS) : rank >> 32 & (BUCKETS - 1));
}

/* ---- From the sample ---- */

/* False if the keys are narrow. */
static bool find_range(estimate *by, const fr_pair *pairs, size_t count) {
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i += SAMPLE_STEP) {
        least = fr_min64(least, pairs[i].key);
        greatest = fr_max64(greatest, pairs[i].key);
        varying |= pairs[i].key ^ pairs->key;
    }
    by->least = least;
    by->range = greatest - least;
    by->factor = UINT64_MAX / fr_max64(by->range, 1);
    return fr_count_bits(varying) > NARROW_BITS;
}

/* Each cell gets one rank, and the rest go by how many of the sample it has. */
static void fit_lines(estimate *by, const fr_pair *pairs, size_t count) {
    memset(by->slopes, 0, sizeof by->slopes);
    for (size_t i = 0; i < count; i += SAMPLE_STEP) {
        by->slopes[stretched(by, pairs[i].key) >> (32 - CELL_BITS)]++;
    }
    const uint64_t share =
        ((uint64_t)(BUCKETS * BUCKETS - CELLS) << 32) / fr_divide_up(count, SAMPLE_STEP);
    uint64_t first = 0;
    for (uint64_t cell = 0; cell < CELLS; cell++) {
        const uint64_t ranks = 1 + (by->slopes[cell] * share >> 32);
        by->slopes[cell] = ranks << CELL_BITS;
        by->offsets[cell] = (first - cell * ranks) << 32;
        first += ranks;
    }
}

/* Whether the keys are bunched within their cells, so that too many would get one rank. */
static bool is_bunched(const estimate *by, const fr_pair *pairs, size_t count) {
    const size_t most = 16 + 8 * count / SAMPLE_STEP / BUCKETS;
    uint16_t sizes[BUCKETS] = {0};
    for (size_t i = 0; i < count; i += SAMPLE_STEP) {
        if (++sizes[digit_of(rank_of(by, pairs[i].key), true)] > most) {
            return true;
        }
    }
    return false;
}

/* ---- Sorting. A word is a pair's rank above 32 bits of its number. ---- */

/* `places` has how many words have each digit. */
FR_INLINE void sort_by_digit(const uint64_t *restrict from, uint64_t *restrict to, size_t count,
                             uint32_t *restrict places, bool high) {
    for (uint32_t digit = 0, place = 0; digit < BUCKETS; digit++) {
        const uint32_t size = places[digit];
        places[digit] = place;
        place += size;
    }
    FR_UNROLLED
    for (size_t i = 0; i < count; i++) {
        uint64_t *place = &to[places[digit_of(from[i], high)]++];
        *place = from[i];
        /* Stores wait for their lines in turn, so a bucket's next is asked for early. */
        fr_prefetch_near(place, FR_CACHE_LINE / 2);
    }
}

static FR_NOINLINE void sort_words(const estimate *restrict by, const fr_pair *restrict pairs,
                                   size_t count, uint64_t *restrict words,
                                   uint64_t *restrict spare) {
    uint32_t low_places[BUCKETS] = {0};
    uint32_t high_places[BUCKETS] = {0};
    FR_UNROLLED
    for (size_t i = 0; i < count; i++) {
        const uint64_t rank = rank_of(by, pairs[i].key);
        low_places[digit_of(rank, false)]++;
        high_places[digit_of(rank, true)]++;
        words[i] = (rank >> 32 << 32) + i;
    }
    sort_by_digit(words, spare, count, low_places, false);
    sort_by_digit(spare, words, count, high_places, true);
}

/* Puts the pair before the greater ones that precede that place. False if they are too many. */
static bool insert(fr_pair *pairs, size_t place, fr_pair pair) {
    const size_t limit = place - fr_min(place, MOST_SHIFTS);
    for (; place > limit && pairs[place - 1].key > pair.key; place--) {
        pairs[place] = pairs[place - 1];
    }
    pairs[place] = pair;
    return place == 0 || pairs[place - 1].key <= pair.key;
}

bool fr_pairs_try_rank_sort(const fr_pair *pairs, fr_pair *sorted, size_t count) {
    estimate by;
    if (count < LEAST_PAIRS || count > MOST_PAIRS || !find_range(&by, pairs, count)) {
        return false;
    }
    fit_lines(&by, pairs, count);
    if (is_bunched(&by, pairs, count)) {
        return false;
    }
    /* The words end up in the upper half, where each is read before a pair overwrites it. */
    uint64_t *words = (uint64_t *)(void *)sorted + count;
    sort_words(&by, pairs, count, words, words - count);
    uint64_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        const fr_pair *pair = &pairs[(uint32_t)words[i]];
        if (FR_LIKELY(pair->key >= greatest)) {
            greatest = pair->key;
            sorted[i] = *pair;
        } else if (!insert(sorted, i, *pair)) {
            return false;
        }
    }
    return true;
}
