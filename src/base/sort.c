#include "base/sort.h"

#include "base/compiler.h"

#include <string.h>

/* By radix, on the bytes in which they differ. */
void fr_sort_u64(uint64_t *keys, size_t count) {
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++) {
        differing |= keys[i] ^ keys[0];
    }
    uint64_t *from = keys;
    uint64_t *to = keys + count;
    while (differing != 0) {
        const uint32_t shift = fr_lowest_bit(differing);
        differing &= ~((uint64_t)UINT8_MAX << shift);
        uint32_t places[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++) {
            places[(uint8_t)(from[i] >> shift) + 1]++;
        }
        for (size_t digit = 1; digit <= UINT8_MAX; digit++) {
            places[digit] += places[digit - 1];
        }
        for (size_t i = 0; i < count; i++) {
            to[places[(uint8_t)(from[i] >> shift)]++] = from[i];
        }
        uint64_t *const emptied = from;
        from = to;
        to = emptied;
    }
    if (from != keys) {
        memcpy(keys, from, count * sizeof *keys);
    }
}
