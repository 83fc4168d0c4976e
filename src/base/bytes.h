/* Small operations on sizes and raw bytes. */
#ifndef FR_BASE_BYTES_H
#define FR_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

static inline size_t fr_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t fr_max(size_t a, size_t b) {
    return a > b ? a : b;
}

/* For ticks, places in the free list and times, which outgrow a size_t of 32 bits. */
static inline uint64_t fr_min64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t fr_max64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* Small enough that adding a few such sizes cannot overflow. */
#if SIZE_MAX > UINT32_MAX
#define FR_MAX_ALLOCATION ((size_t)1 << 46)
#else
#define FR_MAX_ALLOCATION ((size_t)1 << 30)
#endif

/* For a size that nothing in memory vouches for. One that is too large stays so, and cannot wrap
 * round to one that an allocation would accept. */
static inline size_t fr_bounded(uint64_t size) {
    return (size_t)fr_min64(size, FR_MAX_ALLOCATION + 1);
}

static inline size_t fr_bounded_product(size_t count, size_t size) {
    return size == 0 || count <= FR_MAX_ALLOCATION / size ? count * size : FR_MAX_ALLOCATION + 1;
}

static inline size_t fr_align_up(size_t size, size_t power_of_two) {
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

static inline size_t fr_divide_up(size_t size, size_t divisor) {
    return size / divisor + (size % divisor != 0);
}

static inline uint32_t fr_log2_ceil(uint64_t value) {
    return value > 1 ? fr_log2_floor(value - 1) + 1 : 0;
}

/* Copies the first `head` and the last `tail` bytes, which may overlap. */
FR_INLINE void fr_copy_ends(char *to, const char *from, size_t size, size_t head, size_t tail) {
    char first[16];
    char last[16];
    memcpy(first, from, head);
    memcpy(last, from + size - tail, tail);
    memcpy(to, first, head);
    memcpy(to + size - tail, last, tail);
}

/* Copies one component, perhaps onto itself. A call of memcpy would cost more than most values do,
 * in the registers that the loops around it would have to give up. Twelve bytes go as compilers
 * write them, eight and four: a load that spans two fresh stores has to wait for both. */
FR_INLINE void fr_copy_value(char *to, const char *from, size_t size) {
    if (FR_LIKELY(size - 8 <= 4)) {
        fr_copy_ends(to, from, size, 8, 4);
    } else if (size >= 16) {
        const size_t last = size > 32 ? size - 32 : 0;
        for (size_t at = 0; at < last; at += 32) {
            fr_copy_ends(to + at, from + at, 32, 16, 16);
        }
        fr_copy_ends(to + last, from + last, size - last, 16, 16);
    } else if (size > 8) {
        fr_copy_ends(to, from, size, 8, 8);
    } else if (size >= 4) {
        fr_copy_ends(to, from, size, 4, 4);
    } else if (size > 0) {
        to[size / 2] = from[size / 2];
        fr_copy_ends(to, from, size, 1, 1);
    }
}

/* NULL `from` stands for zeroes. */
FR_INLINE void fr_set_value(char *to, const void *from, size_t size) {
    if (from != NULL) {
        fr_copy_value(to, from, size);
    } else if (size > 0) {
        memset(to, 0, size);
    }
}

/* A hint, so the address need not be valid. */
FR_INLINE void fr_prefetch(uintptr_t address, size_t size) {
    for (size_t at = 0; at < size; at += FR_CACHE_LINE) {
        FR_PREFETCH((const char *)(address + at)); /* NOLINT(performance-no-int-to-ptr) */
    }
}

FR_INLINE void fr_prefetch_to_write(uintptr_t address, size_t size) {
    for (size_t at = 0; at < size; at += FR_CACHE_LINE) {
        FR_PREFETCH_TO_WRITE((const char *)(address + at)); /* NOLINT(performance-no-int-to-ptr) */
    }
}

FR_INLINE void fr_prefetch_for_later(uintptr_t address, size_t size) {
    for (size_t at = 0; at < size; at += FR_CACHE_LINE) {
        FR_PREFETCH_FOR_LATER((const char *)(address + at)); /* NOLINT(performance-no-int-to-ptr) */
    }
}

FR_INLINE void fr_prefetch_near(const void *address, ptrdiff_t distance) {
    fr_prefetch((uintptr_t)address + (uintptr_t)distance, 1);
}

/* For a set of bits with a summary, which has a bit for each of its words that is not 0. Gives the
 * lowest bit that is set in that word or a later one, or else `none`. */
static inline uint32_t fr_first_bit_from_word(const uint64_t *words, const uint64_t *summary,
                                              size_t summary_count, size_t word, uint32_t none) {
    for (; word / 64 < summary_count; word = (word | 63) + 1) {
        const uint64_t occupied = summary[word / 64] >> word % 64;
        if (occupied != 0) {
            word += fr_lowest_bit(occupied);
            return (uint32_t)word * 64 + fr_lowest_bit(words[word]);
        }
    }
    return none;
}

/* For qsort. */
static inline int fr_compare_u64(const void *a, const void *b) {
    const uint64_t first = *(const uint64_t *)a;
    const uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Moves the variable `place` up to the first place before `end` at which `is_before` is false, or
 * else to `end`. That is an expression in `place`, true up to some place and false from there. */
#define FR_BISECT(place, end, is_before)                                                           \
    for (size_t bisect_end = (end); (place) < bisect_end;) {                                       \
        const size_t bisect_begin = (place);                                                       \
        (place) += (bisect_end - bisect_begin) / 2;                                                \
        const bool bisect_before = (is_before);                                                    \
        bisect_end = bisect_before ? bisect_end : (place);                                         \
        (place) = bisect_before ? (place) + 1 : bisect_begin;                                      \
    }

static inline bool fr_is_zero(const void *bytes, size_t size) {
    const char *first = bytes;
    return first == NULL || size == 0 || (*first == 0 && memcmp(first, first + 1, size - 1) == 0);
}

static inline void fr_swap_bytes(char *a, char *b, size_t size) {
    char spare[64];
    for (size_t at = 0; at < size; at += sizeof spare) {
        const size_t piece = fr_min(size - at, sizeof spare);
        memcpy(spare, a + at, piece);
        memcpy(a + at, b + at, piece);
        memcpy(b + at, spare, piece);
    }
}

/* For hash tables only: nothing that is stored or compared between runs may depend on it. */
static inline uint64_t fr_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

static inline uint64_t fr_mix_text(uint64_t hash, const char *text) {
    for (; *text != '\0'; text++) {
        hash = fr_mix(hash + 1, (unsigned char)*text);
    }
    return hash;
}

#endif
