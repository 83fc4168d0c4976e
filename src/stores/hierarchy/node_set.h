/* A set of small numbers: a bit for each, and above those a bit for each word that is not 0, so
 * that listing a set costs about what it holds. All zeroes is an empty set without room. */
#ifndef FR_STORES_HIERARCHY_NODE_SET_H
#define FR_STORES_HIERARCHY_NODE_SET_H

#include "base/bytes.h"
#include "base/memory.h"

typedef struct fr_node_set {
    FR_ARRAY_OF(uint64_t) words;
    FR_ARRAY_OF(uint64_t) summary;
    /* Outside these words the summary is 0, so a small set of large numbers is quick too. */
    uint32_t summary_begin;
    uint32_t summary_end;
} fr_node_set;

/* These three are for a number that has room. */

static inline bool fr_node_set_has(const fr_node_set *set, uint32_t number) {
    return (set->words.items[number / 64] >> number % 64 & 1) != 0;
}

static inline void fr_node_set_add(fr_node_set *set, uint32_t number) {
    if (set->words.items[number / 64] == 0) {
        const uint32_t group = number / 4096;
        set->summary.items[group] |= (uint64_t)1 << number / 64 % 64;
        set->summary_begin =
            set->summary_end != 0 ? (uint32_t)fr_min(set->summary_begin, group) : group;
        set->summary_end = (uint32_t)fr_max(set->summary_end, group + 1);
    }
    set->words.items[number / 64] |= (uint64_t)1 << number % 64;
}

static inline void fr_node_set_remove(fr_node_set *set, uint32_t number) {
    if ((set->words.items[number / 64] &= ~((uint64_t)1 << number % 64)) == 0) {
        set->summary.items[number / 4096] &= ~((uint64_t)1 << number / 64 % 64);
    }
}

/* The least member in that word or a later one, or 0. */
uint32_t fr_node_set_from_word(const fr_node_set *set, size_t word);

/* The least member above `number`, or 0, which is never a member. */
static inline uint32_t fr_node_set_after(const fr_node_set *set, uint32_t number) {
    const size_t word = number / 64;
    const uint64_t above = word < set->words.count ? set->words.items[word] >> number % 64 >> 1 : 0;
    return above != 0 ? number + 1 + fr_lowest_bit(above) : fr_node_set_from_word(set, word + 1);
}

/* In rising order. The body may add and remove members. */
#define FR_EACH_IN_NODE_SET(number, set)                                                           \
    for (uint32_t number = fr_node_set_after(set, 0); (number) != 0;                               \
         (number) = fr_node_set_after(set, number))

/* Makes room for the numbers below `end`. False if there is no memory. */
bool fr_node_set_reserve(fr_node_set *set, fr_memory *memory, size_t end);
void fr_node_set_clear(fr_node_set *set);
/* Drops the members from `end` on, and their room. */
void fr_node_set_truncate(fr_node_set *set, fr_memory *memory, uint32_t end);
size_t fr_node_set_bytes(const fr_node_set *set);

#endif
