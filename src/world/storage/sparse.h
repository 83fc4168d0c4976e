/* Sparse types, which are in no archetype. A bit for each entity index says who has one, and the
 * value lies at an address computed from that index, in a group that is allocated when its first
 * holder comes. So no value ever moves, and there is no free list.
 *
 * Any of the registry's threads may read, and mark values as changed. The rest is for the driver,
 * while no pass runs. */
#ifndef FR_WORLD_STORAGE_SPARSE_H
#define FR_WORLD_STORAGE_SPARSE_H

#include "world/storage/stamps.h"

#define FR_NO_INDEX UINT32_MAX
/* So many entity indices share a stamp. */
#define FR_SPARSE_PAGE (FR_STRESS ? 16U : 4096U)

FR_INLINE uint64_t fr_index_bit(uint32_t index) {
    return (uint64_t)1 << index % 64;
}

/* For any index. It says nothing of a handle's generation. */
FR_INLINE bool fr_sparse_has(const fr_component *component, uint32_t index) {
    const fr_sparse_set *set = &component->set;
    return index / 64 < set->words.count && (set->words.items[index / 64] >> index % 64 & 1) != 0;
}

/* Not for a tag. The index has the type, or room for it. */
FR_INLINE char *fr_sparse_value(const fr_component *component, uint32_t index) {
    const fr_sparse_set *set = &component->set;
    return set->groups.items[index >> set->group_bits] +
           (index & ((1U << set->group_bits) - 1)) * component->size;
}

/* The part of fr_sparse_next that is not inlined. */
uint32_t fr_sparse_first_from_word(const fr_component *component, size_t word);

/* The lowest index from `index` on that has the type, or FR_NO_INDEX. */
static inline uint32_t fr_sparse_next(const fr_component *component, uint32_t index) {
    const fr_sparse_set *set = &component->set;
    const size_t word = index / 64;
    const uint64_t rest = word < set->words.count ? set->words.items[word] >> index % 64 : 0;
    return FR_LIKELY(rest != 0) ? index + fr_lowest_bit(rest)
                                : fr_sparse_first_from_word(component, word + 1);
}

/* Lists the indices that have the type, in order, and gives how many. It may also overwrite the
 * place after the last. */
size_t fr_sparse_list(const fr_component *component, uint64_t *indices);

/* How many of a page's indices have the type. */
size_t fr_sparse_count_page(const fr_component *component, uint32_t page);

#define FR_EACH_HOLDER(index, component)                                                           \
    for (uint32_t index = fr_sparse_next(component, 0); index != FR_NO_INDEX;                      \
         index = fr_sparse_next(component, index + 1))

/* The latest tick at which any value was added, removed or written. */
static inline uint64_t fr_sparse_stamp(const fr_component *component) {
    return component->sparse ? fr_stamp_tree_read(component->set.written, component->set.place) : 0;
}

void fr_sparse_stamp_page(const fr_component *component, uint32_t page, uint64_t tick);

/* The index has the type, or room for it. */
FR_INLINE void fr_sparse_stamp_raise(const fr_component *component, uint32_t index, uint64_t tick) {
    if (FR_UNLIKELY(fr_stamp_read(&component->set.stamps.items[index / FR_SPARSE_PAGE]) < tick)) {
        fr_sparse_stamp_page(component, index / FR_SPARSE_PAGE, tick);
    }
}

/* ---- An entity's sparse types ---- */

/* False for most entities that have none, and never for one that has some. */
FR_INLINE bool fr_sparse_may_hold(const fr_component_manager *manager, uint32_t index) {
    return index / 64 < manager->sparse_masks.count &&
           (manager->sparse_masks.items[index / 64].holders & fr_index_bit(index)) != 0;
}

/* In order of name, linked through scratch space in the types: one such list exists at a time. */
fr_link *fr_sparse_types_of(const fr_component_manager *manager, uint32_t index);

fr_link *fr_sparse_sort(fr_link *list);

static inline fr_component *fr_sparse_listed(const fr_link *link) {
    return (fr_component *)(void *)((char *)link - offsetof(fr_component, set.link));
}

/* ---- Changes ---- */

/* Both are for a type that has no values. False if there is no memory. */
bool fr_sparse_start(fr_component_manager *manager, fr_component *component);
void fr_sparse_stop(fr_component_manager *manager, fr_component *component);

FR_INLINE bool fr_sparse_has_room(const fr_component *component, uint32_t index) {
    const fr_sparse_set *set = &component->set;
    const size_t group = index >> set->group_bits;
    return index / 64 < set->words.count &&
           (component->size == 0 ||
            (group < set->groups.count && set->groups.items[group] != NULL));
}

/* False if there is no memory. */
bool fr_sparse_reserve(fr_component_manager *manager, fr_component *component,
                       const fr_entity *entities, size_t count);

/* Follows a word's becoming 0, or ceasing to be. */
void fr_sparse_word_toggled(fr_component_manager *manager, fr_component *component, size_t word);

/* Gives the index the type, which it lacks and has room for, or takes it away. */
FR_INLINE void fr_sparse_flip(fr_component_manager *manager, fr_component *component,
                              uint32_t index, bool present) {
    fr_sparse_set *set = &component->set;
    const uint64_t old = set->words.items[index / 64];
    set->words.items[index / 64] = old ^ fr_index_bit(index);
    if (present) {
        manager->sparse_masks.items[index / 64].holders |= fr_index_bit(index);
    }
    set->count = present ? set->count + 1 : set->count - 1;
    set->version++;
    fr_sparse_stamp_raise(component, index, manager->clock);
    if (FR_UNLIKELY(old == (present ? 0 : fr_index_bit(index)))) {
        fr_sparse_word_toggled(manager, component, index / 64);
    }
}

/* The part of fr_sparse_try_drop that is not inlined. */
bool fr_sparse_drop_unwatched(fr_component_manager *manager, uint32_t index);

/* Takes all its sparse types from the index. False, having changed nothing, if anything watches the
 * loss of one. */
FR_INLINE bool fr_sparse_try_drop(fr_component_manager *manager, uint32_t index) {
    return FR_LIKELY(!fr_sparse_may_hold(manager, index)) ||
           fr_sparse_drop_unwatched(manager, index);
}

/* Releases the groups that hold no value. */
void fr_sparse_trim(fr_memory *memory, fr_component *component);
size_t fr_sparse_bytes(const fr_component *component);

#endif
