#include "world/storage/sparse.h"

/* A group has up to 64 values, and is no larger than this unless one value is. */
#define GROUP_BYTES ((size_t)(FR_STRESS ? 32 : 16384))

uint32_t fr_sparse_first_from_word(const fr_component *component, size_t word) {
    const fr_sparse_set *set = &component->set;
    return fr_first_bit_from_word(set->words.items, set->summary.items, set->summary.count, word,
                                  FR_NO_INDEX);
}

/* It takes a word's bits three at a time, as a branch for each would often be mispredicted. */
size_t fr_sparse_list(const fr_component *component, uint64_t *indices) {
    const fr_sparse_set *set = &component->set;
    const uint64_t *words = set->words.items;
    size_t count = 0;
    for (size_t group = 0; group < set->summary.count; group++) {
        for (uint64_t filled = set->summary.items[group]; filled != 0; filled &= filled - 1) {
            const size_t word = group * 64 + fr_lowest_bit(filled);
            for (uint64_t bits = words[word]; bits != 0;) {
                for (int i = 0; i < 3; i++, bits &= bits - 1) {
                    indices[count] = word * 64 + fr_lowest_bit(bits | fr_index_bit(63));
                    count += bits != 0;
                }
            }
        }
    }
    return count;
}

size_t fr_sparse_count_page(const fr_component *component, uint32_t page) {
    const fr_sparse_set *set = &component->set;
    const size_t first = (size_t)page * FR_SPARSE_PAGE;
    const size_t end = fr_min(fr_divide_up(first + FR_SPARSE_PAGE, 64), set->words.count);
    /* The test build's pages are shorter than a word. */
    const uint64_t mask = UINT64_MAX >> (64 - fr_min(FR_SPARSE_PAGE, 64)) << first % 64;
    size_t count = 0;
    for (size_t word = first / 64; word < end; word++) {
        count += fr_count_bits(set->words.items[word] & mask);
    }
    return count;
}

void fr_sparse_stamp_page(const fr_component *component, uint32_t page, uint64_t tick) {
    fr_stamp_tree_raise(component->set.written, component->set.place, tick);
    fr_stamp_raise(&component->set.stamps.items[page], tick);
}

static bool name_precedes(const fr_link *a, const fr_link *b) {
    return fr_name_precedes(fr_sparse_listed(a), fr_sparse_listed(b));
}

fr_link *fr_sparse_sort(fr_link *list) {
    return list != NULL && list->next != NULL ? fr_list_sort(list, name_precedes) : list;
}

/* The first of a mask's rows from that one on. It has some, and they repeat. */
FR_INLINE size_t row_from(uint64_t rows, size_t row) {
    const uint64_t later = rows >> row % 64;
    return later != 0 ? row + fr_lowest_bit(later) : (row | 63) + 1 + fr_lowest_bit(rows);
}

/* The places of sparse types at the crossings of a mask that has rows. */
#define EACH_CROSSING(place, mask, count)                                                          \
    for (size_t row = row_from((mask).rows, 0), place; 64 * row < (count);                         \
         row = row_from((mask).rows, row + 1))                                                     \
        for (uint64_t left = (mask).columns;                                                       \
             left != 0 && ((place) = 64 * row + fr_lowest_bit(left)) < (count); left &= left - 1)

/* In no order. The index may have some. */
FR_INLINE fr_link *list_types(const fr_component_manager *manager, uint32_t index) {
    const fr_sparse_mask mask = manager->sparse_masks.items[index / 64];
    fr_link *list = NULL;
    EACH_CROSSING(place, mask, manager->sparse_types.count) {
        fr_component *component = manager->sparse_types.items[place];
        if (component != NULL && fr_sparse_has(component, index)) {
            component->set.link.next = list;
            list = &component->set.link;
        }
    }
    return list;
}

fr_link *fr_sparse_types_of(const fr_component_manager *manager, uint32_t index) {
    return fr_sparse_may_hold(manager, index) ? fr_sparse_sort(list_types(manager, index)) : NULL;
}

bool fr_sparse_drop_unwatched(fr_component_manager *manager, uint32_t index) {
    const fr_link *list = list_types(manager, index);
    for (const fr_link *link = list; link != NULL; link = link->next) {
        if (fr_sparse_listed(link)->watchers[FR_LOST] != 0) {
            return false;
        }
    }
    for (; list != NULL; list = list->next) {
        fr_sparse_flip(manager, fr_sparse_listed(list), index, false);
    }
    manager->sparse_masks.items[index / 64].holders &= ~fr_index_bit(index);
    return true;
}

bool fr_sparse_start(fr_component_manager *manager, fr_component *component) {
    size_t place = 0;
    while (manager->sparse_gaps > 0 && manager->sparse_types.items[place] != NULL) {
        place++;
    }
    place = manager->sparse_gaps > 0 ? place : manager->sparse_types.count;
    if (!fr_stamp_tree_reserve(&manager->sparse_written, &manager->env->memory, place + 1) ||
        !FR_EXTEND(&manager->env->memory, &manager->sparse_types, place + 1)) {
        return false;
    }
    manager->sparse_gaps -= manager->sparse_gaps > 0;
    manager->sparse_types.items[place] = component;
    component->sparse = true;
    component->set.written = &manager->sparse_written;
    component->set.place = (uint32_t)place;
    component->set.group_bits =
        fr_log2_floor(fr_min(fr_max(GROUP_BYTES / fr_max(component->size, 1), 1), 64));
    return true;
}

void fr_sparse_stop(fr_component_manager *manager, fr_component *component) {
    fr_sparse_trim(&manager->env->memory, component);
    manager->sparse_types.items[component->set.place] = NULL;
    manager->sparse_gaps++;
    component->sparse = false;
}

static size_t group_bytes(const fr_component *component) {
    return component->size << component->set.group_bits;
}

static FR_NOINLINE bool make_room(fr_component_manager *manager, fr_component *component,
                                  uint32_t index) {
    fr_memory *memory = &manager->env->memory;
    fr_sparse_set *set = &component->set;
    const size_t words = (size_t)index / 64 + 1;
    const size_t group = index >> set->group_bits;
    component->stored = true;
    if (!FR_EXTEND(memory, &manager->sparse_masks, words) ||
        !FR_EXTEND(memory, &set->summary, fr_divide_up(words, 64)) ||
        !FR_EXTEND(memory, &set->stamps, fr_divide_up(64 * words, FR_SPARSE_PAGE)) ||
        !FR_EXTEND(memory, &set->words, words)) {
        return false;
    }
    if (component->size == 0 || !FR_EXTEND(memory, &set->groups, group + 1)) {
        return component->size == 0;
    }
    if (set->groups.items[group] == NULL) {
        set->groups.items[group] = fr_allocate(memory, group_bytes(component),
                                               fr_max(component->type->alignment, FR_CACHE_LINE));
    }
    return set->groups.items[group] != NULL;
}

bool fr_sparse_reserve(fr_component_manager *manager, fr_component *component,
                       const fr_entity *entities, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = fr_index_of(entities[i]);
        if (!fr_sparse_has_room(component, index) && !make_room(manager, component, index)) {
            return false;
        }
    }
    return true;
}

static bool any_fills(const fr_component_manager *manager, fr_sparse_mask among, size_t word) {
    EACH_CROSSING(place, among, manager->sparse_types.count) {
        const fr_component *other = manager->sparse_types.items[place];
        if (other != NULL && word < other->set.words.count && other->set.words.items[word] != 0) {
            return true;
        }
    }
    return false;
}

void fr_sparse_word_toggled(fr_component_manager *manager, fr_component *component, size_t word) {
    fr_sparse_set *set = &component->set;
    fr_sparse_mask *mask = &manager->sparse_masks.items[word];
    const uint64_t column = fr_index_bit(set->place);
    const uint64_t row = fr_index_bit(set->place / 64);
    set->summary.items[word / 64] ^= fr_index_bit((uint32_t)word);
    if (set->words.items[word] != 0) {
        mask->columns |= column;
        mask->rows |= row;
        return;
    }
    mask->columns &= any_fills(manager, (fr_sparse_mask){column, .rows = mask->rows}, word)
                         ? UINT64_MAX
                         : ~column;
    mask->rows &=
        any_fills(manager, (fr_sparse_mask){mask->columns, .rows = row}, word) ? UINT64_MAX : ~row;
    mask->holders = mask->columns != 0 ? mask->holders : 0;
}

static bool group_is_empty(const fr_sparse_set *set, size_t group) {
    const size_t first = group << set->group_bits;
    return first / 64 >= set->words.count ||
           set->words.items[first / 64] >> first % 64 << (64 - (1U << set->group_bits)) == 0;
}

void fr_sparse_trim(fr_memory *memory, fr_component *component) {
    fr_sparse_set *set = &component->set;
    size_t groups = 0;
    for (size_t group = 0; group < set->groups.count; group++) {
        if (group_is_empty(set, group)) {
            fr_release(memory, set->groups.items[group], group_bytes(component));
            set->groups.items[group] = NULL;
        } else {
            groups = group + 1;
        }
    }
    set->groups.count = groups;
    while (set->words.count > 0 && set->words.items[set->words.count - 1] == 0) {
        set->words.count--;
    }
    set->summary.count = fr_divide_up(set->words.count, 64);
    set->stamps.count = fr_divide_up(64 * set->words.count, FR_SPARSE_PAGE);
    FR_SHRINK(memory, &set->stamps);
    FR_SHRINK(memory, &set->groups);
    FR_SHRINK(memory, &set->words);
    FR_SHRINK(memory, &set->summary);
}

size_t fr_sparse_bytes(const fr_component *component) {
    const fr_sparse_set *set = &component->set;
    size_t bytes = FR_ARRAY_BYTES(&set->words) + FR_ARRAY_BYTES(&set->summary) +
                   FR_ARRAY_BYTES(&set->groups) + FR_ARRAY_BYTES(&set->stamps);
    for (size_t group = 0; group < set->groups.count; group++) {
        bytes += set->groups.items[group] != NULL ? group_bytes(component) : 0;
    }
    return bytes;
}
