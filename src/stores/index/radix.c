#include "stores/index/radix.h"

#define MOST_DIGIT_BITS 11U
#define PLACES_AHEAD 12U

/* Some bits of a key. */
typedef struct key_digit {
    uint32_t shift;
    size_t mask; /* 0 after the last */
} key_digit;

/* Takes the lowest digit off the bits that have yet to be sorted by. */
static key_digit next_digit(uint64_t *varying, size_t count) {
    if (*varying == 0) {
        return (key_digit){0, 0};
    }
    const uint32_t shift = fr_log2_floor(*varying & (0 - *varying));
    const uint32_t width = fr_log2_floor(*varying) + 1 - shift;
    const size_t digits = fr_divide_up(width, fr_min(fr_log2_ceil(count) + 1, MOST_DIGIT_BITS));
    const key_digit digit = {shift, ((size_t)1 << fr_divide_up(width, digits)) - 1};
    *varying &= ~((uint64_t)digit.mask << shift);
    return digit;
}

/* `counts` has how many keys have each value of `digit`, and is left with those of `next`. */
static void sort_by_digit(const fr_pair *restrict from, fr_pair *restrict to, size_t count,
                          key_digit digit, key_digit next, size_t *restrict counts) {
    fr_pair *places[(size_t)1 << MOST_DIGIT_BITS];
    for (size_t value = 0; value <= digit.mask; value++) {
        places[value] = to;
        to += counts[value];
    }
    memset(counts, 0, (next.mask + 1) * sizeof *counts);
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = from[i].key;
        /* The buckets' ends overflow the nearest cache, and stores wait for their lines in turn. */
        FR_PREFETCH_TO_WRITE(
            places[from[fr_min(i + PLACES_AHEAD, count - 1)].key >> digit.shift & digit.mask]);
        *places[key >> digit.shift & digit.mask]++ = from[i];
        if (next.mask != 0) {
            counts[key >> next.shift & next.mask]++;
        }
    }
}

/* The lowest digit goes first. Bits that all keys share are passed over. */
fr_pair *fr_pairs_sort(fr_pair *pairs, fr_pair *spare, size_t count) {
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++) {
        varying |= pairs[i].key ^ pairs->key;
    }
    key_digit digit = next_digit(&varying, count);
    size_t counts[(size_t)1 << MOST_DIGIT_BITS];
    memset(counts, 0, (digit.mask + 1) * sizeof *counts);
    for (size_t i = 0; i < count; i++) {
        counts[pairs[i].key >> digit.shift & digit.mask]++;
    }
    while (digit.mask != 0) {
        const key_digit next = next_digit(&varying, count);
        sort_by_digit(pairs, spare, count, digit, next, counts);
        fr_pair *sorted = spare;
        spare = pairs;
        pairs = sorted;
        digit = next;
    }
    return pairs;
}
