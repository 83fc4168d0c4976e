#include "stores/hierarchy/node_set.h"

uint32_t fr_node_set_from_word(const fr_node_set *set, size_t word) {
    return fr_first_bit_from_word(set->words.items, set->summary.items, set->summary_end,
                                  fr_max(word, (size_t)set->summary_begin * 64), 0);
}

bool fr_node_set_reserve(fr_node_set *set, fr_memory *memory, size_t end) {
    return FR_EXTEND(memory, &set->summary, fr_divide_up(end, 4096)) &&
           FR_EXTEND(memory, &set->words, fr_divide_up(end, 64));
}

void fr_node_set_clear(fr_node_set *set) {
    for (size_t group = set->summary_begin; group < set->summary_end; group++) {
        for (uint64_t *filled = &set->summary.items[group]; *filled != 0; *filled &= *filled - 1) {
            set->words.items[group * 64 + fr_lowest_bit(*filled)] = 0;
        }
    }
    set->summary_end = 0;
}

void fr_node_set_truncate(fr_node_set *set, fr_memory *memory, uint32_t end) {
    FR_EACH_IN_NODE_SET(number, set) {
        if (number >= end) {
            fr_node_set_remove(set, number);
        }
    }
    set->words.count = fr_min(set->words.count, fr_divide_up(end, 64));
    set->summary.count = fr_min(set->summary.count, fr_divide_up(end, 4096));
    set->summary_end = (uint32_t)fr_min(set->summary_end, set->summary.count);
    FR_SHRINK(memory, &set->words);
    FR_SHRINK(memory, &set->summary);
}

size_t fr_node_set_bytes(const fr_node_set *set) {
    return FR_ARRAY_BYTES(&set->words) + FR_ARRAY_BYTES(&set->summary);
}
