#include "base/sort.h"

#include "base/bytes.h"

#include <string.h>

#define MOST_INSERTED (FR_STRESS ? 3U : 24U)
#define MOST_DIGIT_BITS 11U

static void sort_by_insertion(uint64_t *keys, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = keys[i];
        size_t place = i;
        for (; place > 0 && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
        }
        keys[place] = key;
    }
}

static void sort_by_digit(const uint64_t *restrict from, uint64_t *restrict to, size_t count,
                          uint32_t shift, uint32_t bits) {
    const uint32_t mask = (1U << bits) - 1;
    uint32_t places[1U << MOST_DIGIT_BITS];
    memset(places, 0, (mask + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++) {
        places[from[i] >> shift & mask]++;
    }
    for (uint32_t digit = 0, before = 0; digit <= mask; digit++) {
        const uint32_t alike = places[digit];
        places[digit] = before;
        before += alike;
    }
    for (size_t i = 0; i < count; i++) {
        to[places[from[i] >> shift & mask]++] = from[i];
    }
}

/* By radix, up to the highest bit in which they differ. A digit has about as many values as there
 * are keys, at most. */
void fr_sort_u64(uint64_t *keys, size_t count) {
    uint64_t differing = 0;
    size_t descents = 0;
    for (size_t i = 1; i < count; i++) {
        differing |= keys[i] ^ keys[0];
        descents += keys[i] < keys[i - 1];
    }
    if (descents == 0) {
        return;
    }
    if (count <= MOST_INSERTED) {
        sort_by_insertion(keys, count);
        return;
    }
    const uint32_t width = fr_log2_floor(differing) + 1;
    const size_t passes = fr_divide_up(width, fr_min(fr_log2_ceil(count), MOST_DIGIT_BITS));
    const uint32_t bits = (uint32_t)fr_divide_up(width, passes);
    uint64_t *from = keys;
    uint64_t *to = keys + count;
    for (uint32_t shift = 0; shift < width; shift += bits) {
        sort_by_digit(from, to, count, shift, bits);
        uint64_t *const emptied = from;
        from = to;
        to = emptied;
    }
    if (from != keys) {
        memcpy(keys, from, count * sizeof *keys);
    }
}
