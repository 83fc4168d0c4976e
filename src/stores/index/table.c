#include "stores/index/table.h"

/* Leaves that are filled at once keep room for some inserts. */
#define FILLED_PAIRS (FR_LEAF_PAIRS * 3 / 4)
#define NEAR_LEAVES 4U
/* A leaf is fetched so many edits before its own. */
#define LEAVES_AHEAD 3U
/* Above the index of any entity. */
#define LAST_INDEX UINT32_MAX

/* ---- Searching ---- */

static int compare_text(size_t size, uint64_t a, uint64_t b) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return strncmp((const char *)(uintptr_t)a, (const char *)(uintptr_t)b, size);
}

/* What a search looks for. Each kind has its own copy of the search, without the others' tests. */
typedef struct target {
    fr_pair pair;
    size_t text_size; /* as the table's */
    bool by_key;      /* the first pair with that number for a key, so no entity need be read */
} target;

/* For numbers it has no branch, which a search would mispredict half of the time. */
FR_INLINE bool precedes(uint64_t key, fr_entity entity, target other) {
    const uint32_t index = fr_index_of(entity);
    if (other.text_size == 0) {
        return other.by_key
                   ? key < other.pair.key
                   : fr_words_below(key, index, other.pair.key, fr_index_of(other.pair.entity));
    }
    const int order = compare_text(other.text_size, key, other.pair.key);
    return order != 0 ? order < 0 : index < fr_index_of(other.pair.entity);
}

FR_INLINE bool leaf_precedes(const fr_leaf_entry *entry, target sought) {
    return precedes(entry->last.key, entry->last.entity, sought);
}

FR_INLINE bool precedes_at(const fr_leaf *leaf, size_t at, target sought) {
    return precedes(leaf->keys[at], leaf->entities[at], sought);
}

/* The first from that one on whose last pair does not precede, or the number of leaves. */
FR_INLINE size_t find_leaf(const fr_pair_table *table, target sought, size_t first) {
    size_t count = table->leaves.count - first;
    if (count == 0 || leaf_precedes(&table->leaves.items[first + count - 1], sought)) {
        return first + count;
    }
    const fr_leaf_entry *entry = table->leaves.items + first;
    /* The end of a range is mostly near its beginning. */
    if (first > 0 && count > NEAR_LEAVES && !leaf_precedes(&entry[NEAR_LEAVES - 1], sought)) {
        count = NEAR_LEAVES;
    }
    /* Each step waits for the last, and three numbers are compared as quickly as one. */
    for (size_t quarter; sought.text_size == 0 && (quarter = count / 4) > 0; count -= 3 * quarter) {
        entry += quarter * ((size_t)leaf_precedes(&entry[quarter - 1], sought) +
                            leaf_precedes(&entry[2 * quarter - 1], sought) +
                            leaf_precedes(&entry[3 * quarter - 1], sought));
    }
    for (size_t half; (half = count / 2) > 0; count -= half) {
        entry += half & (0 - (size_t)leaf_precedes(&entry[half - 1], sought));
    }
    return (size_t)(entry - table->leaves.items);
}

/* Each probe would otherwise wait for memory in turn; and an edit or a copy follows. */
FR_INLINE void fetch_leaf(const fr_pair_table *table, size_t number) {
    if (number >= table->leaves.count) {
        return;
    }
    const fr_leaf_entry *entry = &table->leaves.items[number];
    for (size_t i = 0; i < entry->count; i += FR_CACHE_LINE / sizeof(uint64_t)) {
        fr_prefetch((uintptr_t)&entry->leaf->keys[i], 1);
        fr_prefetch((uintptr_t)&entry->leaf->entities[i], 1);
    }
}

/* The place of the first pair that does not precede, given what find_leaf gave. */
FR_INLINE fr_place find_place(const fr_pair_table *table, target sought, size_t number) {
    if (number == table->leaves.count) {
        return (fr_place){number, 0};
    }
    const fr_leaf *leaf = table->leaves.items[number].leaf;
    size_t count = table->leaves.items[number].count;
    size_t at = 0;
    for (size_t quarter; sought.text_size == 0 && (quarter = count / 4) > 0; count -= 3 * quarter) {
        at += quarter * ((size_t)precedes_at(leaf, at + quarter - 1, sought) +
                         precedes_at(leaf, at + 2 * quarter - 1, sought) +
                         precedes_at(leaf, at + 3 * quarter - 1, sought));
    }
    for (size_t half; (half = count / 2) > 0; count -= half) {
        at += half & (0 - (size_t)precedes_at(leaf, at + half - 1, sought));
    }
    return (fr_place){number, at};
}

FR_INLINE fr_place seek_as(const fr_pair_table *table, target sought) {
    const size_t leaf = find_leaf(table, sought, 0);
    fetch_leaf(table, leaf);
    return find_place(table, sought, leaf);
}

static fr_place seek(const fr_pair_table *table, fr_pair pair) {
    return table->text_size != 0 ? seek_as(table, (target){pair, .text_size = table->text_size})
                                 : seek_as(table, (target){pair, .text_size = 0});
}

/* Whether find_leaf would give that one. Any number will do. */
FR_INLINE bool is_leaf_of(const fr_pair_table *table, target sought, size_t leaf) {
    const fr_leaf_entry *entries = table->leaves.items;
    return leaf < table->leaves.count && !leaf_precedes(&entries[leaf], sought) &&
           (leaf == 0 || leaf_precedes(&entries[leaf - 1], sought));
}

/* From one target up to another; NULL is no bound. The waits for the two leaves overlap. */
FR_INLINE fr_pair_range seek_range(const fr_pair_table *table, const target *from, const target *to,
                                   size_t hint) {
    const bool goes_on = from != NULL && is_leaf_of(table, *from, hint);
    const size_t first = goes_on ? hint : from != NULL ? find_leaf(table, *from, 0) : 0;
    if (!goes_on) {
        fetch_leaf(table, first);
    }
    const size_t last = to != NULL ? find_leaf(table, *to, first) : table->leaves.count;
    if (last != first) {
        fetch_leaf(table, last);
    }
    return (fr_pair_range){from != NULL ? find_place(table, *from, first) : (fr_place){0, 0},
                           to != NULL ? find_place(table, *to, last) : (fr_place){last, 0}};
}

static fr_pair pair_at(const fr_leaf *leaf, size_t at) {
    return (fr_pair){leaf->keys[at], leaf->entities[at]};
}

/* `place` is what a seek of the pair gave. */
static bool is_at(const fr_pair_table *table, fr_place place, fr_pair pair) {
    return place.leaf < table->leaves.count &&
           !precedes(pair.key, pair.entity,
                     (target){pair_at(table->leaves.items[place.leaf].leaf, place.at),
                              .text_size = table->text_size});
}

fr_entity fr_pairs_next(const fr_pair_table *table, uint64_t key, uint32_t index) {
    const fr_place place = index == 0 && table->text_size == 0
                               ? seek_as(table, (target){{key, 0}, .by_key = true})
                               : seek(table, (fr_pair){key, index});
    if (place.leaf == table->leaves.count) {
        return FR_NO_ENTITY;
    }
    const fr_pair found = pair_at(table->leaves.items[place.leaf].leaf, place.at);
    return precedes(key, LAST_INDEX, (target){found, .text_size = table->text_size}) ? FR_NO_ENTITY
                                                                                     : found.entity;
}

fr_pair_range fr_pairs_between(const fr_pair_table *table, const uint64_t *low,
                               const uint64_t *high, size_t hint) {
    const size_t text = table->text_size;
    const fr_pair_range range =
        text != 0
            ? seek_range(table, low != NULL ? &(target){{*low, 0}, .text_size = text} : NULL,
                         high != NULL ? &(target){{*high, LAST_INDEX}, .text_size = text} : NULL,
                         hint)
            : seek_range(table, low != NULL ? &(target){{*low, 0}, .by_key = true} : NULL,
                         high != NULL && *high < UINT64_MAX
                             ? &(target){{*high + 1, 0}, .by_key = true}
                             : NULL,
                         hint);
    const bool crossed = range.end.leaf == range.begin.leaf && range.end.at < range.begin.at;
    return crossed ? (fr_pair_range){range.begin, range.begin} : range;
}

size_t fr_pairs_copy(const fr_pair_table *table, fr_pair_range range, bool reversed,
                     fr_entity *entities, size_t capacity) {
    const size_t leaves = range.end.leaf - range.begin.leaf + (range.end.at > 0);
    const bool whole =
        range.end.leaf == table->leaves.count && range.begin.leaf + range.begin.at == 0;
    size_t count = 0;
    for (size_t i = 0; i < leaves && !(whole && count >= capacity); i++) {
        const size_t number = range.begin.leaf + (reversed ? leaves - 1 - i : i);
        const fr_leaf_entry *entry = &table->leaves.items[number];
        const size_t begin = number == range.begin.leaf ? range.begin.at : 0;
        const size_t end = number == range.end.leaf ? range.end.at : entry->count;
        const size_t copied = count < capacity ? fr_min(end - begin, capacity - count) : 0;
        for (size_t k = 0; reversed && k < copied; k++) {
            entities[count + k] = entry->leaf->entities[end - 1 - k];
        }
        if (!reversed && copied > 0) {
            memcpy(entities + count, entry->leaf->entities + begin, copied * sizeof *entities);
        }
        count += end - begin;
    }
    return whole ? table->count : count;
}

/* ---- Editing ---- */

static void give_back(fr_pair_table *table, fr_leaf *leaf) {
    leaf->next_spare = table->spare;
    table->spare = leaf;
}

/* An empty one, for the caller to fill. NULL if there is no memory. */
static fr_leaf_entry *add_leaf(fr_pair_table *table, fr_memory *memory, size_t number) {
    if (!FR_RESERVE(memory, &table->leaves, table->leaves.count + 1)) {
        return NULL;
    }
    fr_leaf *leaf = table->spare;
    if (leaf != NULL) {
        table->spare = leaf->next_spare;
    } else if ((leaf = fr_allocate(memory, sizeof *leaf, FR_CACHE_LINE)) != NULL) {
        table->leaf_count++;
    } else {
        return NULL;
    }
    FR_INSERT(&table->leaves, number, (fr_leaf_entry){.leaf = leaf});
    return &table->leaves.items[number];
}

static void move_pairs(fr_leaf *to, size_t to_at, const fr_leaf *from, size_t from_at,
                       size_t count) {
    memmove(to->keys + to_at, from->keys + from_at, count * sizeof *to->keys);
    memmove(to->entities + to_at, from->entities + from_at, count * sizeof *to->entities);
}

static void set_count(fr_leaf_entry *entry, size_t count) {
    entry->count = count;
    entry->last = pair_at(entry->leaf, count - 1);
}

/* Halves the full leaf in which the place is, and moves the place along. */
static bool split(fr_pair_table *table, fr_memory *memory, fr_place *place) {
    const size_t half = FR_LEAF_PAIRS / 2;
    fr_leaf_entry *upper = add_leaf(table, memory, place->leaf + 1);
    if (upper == NULL) {
        return false;
    }
    move_pairs(upper->leaf, 0, upper[-1].leaf, half, half);
    set_count(upper, half);
    set_count(upper - 1, half);
    if (place->at > half) {
        *place = (fr_place){place->leaf + 1, place->at - half};
    }
    return true;
}

static bool insert_at(fr_pair_table *table, fr_memory *memory, fr_place place, fr_pair pair) {
    if (is_at(table, place, pair)) {
        return true;
    }
    if (table->leaves.count == 0 && add_leaf(table, memory, 0) == NULL) {
        return false;
    }
    if (place.leaf == table->leaves.count) {
        place = (fr_place){place.leaf - 1, table->leaves.items[place.leaf - 1].count};
    }
    if (table->leaves.items[place.leaf].count == FR_LEAF_PAIRS && !split(table, memory, &place)) {
        return false;
    }
    fr_leaf_entry *entry = &table->leaves.items[place.leaf];
    move_pairs(entry->leaf, place.at + 1, entry->leaf, place.at, entry->count - place.at);
    entry->leaf->keys[place.at] = pair.key;
    entry->leaf->entities[place.at] = pair.entity;
    set_count(entry, entry->count + 1);
    table->count++;
    return true;
}

static void drop_leaf(fr_pair_table *table, size_t number) {
    give_back(table, table->leaves.items[number].leaf);
    FR_ERASE(&table->leaves, number);
}

/* Joins a leaf to the one before it, if together they fill no more than half of one. */
static void join(fr_pair_table *table, size_t number) {
    if (number == 0 || number >= table->leaves.count) {
        return;
    }
    const fr_leaf_entry *upper = &table->leaves.items[number];
    fr_leaf_entry *lower = &table->leaves.items[number - 1];
    if (lower->count + upper->count <= FR_LEAF_PAIRS / 2) {
        move_pairs(lower->leaf, lower->count, upper->leaf, 0, upper->count);
        set_count(lower, lower->count + upper->count);
        drop_leaf(table, number);
    }
}

static void remove_at(fr_pair_table *table, fr_place place, fr_pair pair) {
    if (!is_at(table, place, pair)) {
        return;
    }
    fr_leaf_entry *entry = &table->leaves.items[place.leaf];
    table->count--;
    if (entry->count == 1) {
        drop_leaf(table, place.leaf);
        return;
    }
    move_pairs(entry->leaf, place.at, entry->leaf, place.at + 1, entry->count - place.at - 1);
    set_count(entry, entry->count - 1);
    if (entry->count < FR_LEAF_PAIRS / 2) {
        join(table, place.leaf + 1);
        join(table, place.leaf);
    }
}

/* `leaf` is where the pair belonged before some other edits; for text, it is SIZE_MAX. */
FR_INLINE fr_place seek_again(const fr_pair_table *table, fr_pair pair, size_t leaf) {
    const target sought = {pair, .text_size = 0};
    return FR_LIKELY(is_leaf_of(table, sought, leaf)) ? find_place(table, sought, leaf)
                                                      : seek(table, pair);
}

bool fr_pairs_edit(fr_pair_table *table, fr_memory *memory, const fr_pair_edit *edits,
                   size_t count) {
    size_t leaves[FR_MOST_PAIR_EDITS];
    for (size_t i = 0; i < count; i++) {
        leaves[i] = table->text_size == 0
                        ? find_leaf(table, (target){edits[i].pair, .text_size = 0}, 0)
                        : SIZE_MAX;
    }
    for (size_t i = 0, fetched = 0; i < count; i++) {
        for (; fetched < fr_min(count, i + LEAVES_AHEAD); fetched++) {
            fetch_leaf(table, leaves[fetched]);
        }
        const fr_place place = seek_again(table, edits[i].pair, leaves[i]);
        if (!edits[i].inserts) {
            remove_at(table, place, edits[i].pair);
        } else if (!insert_at(table, memory, place, edits[i].pair)) {
            return false;
        }
    }
    return true;
}

static void empty(fr_pair_table *table) {
    while (table->leaves.count > 0) {
        give_back(table, table->leaves.items[--table->leaves.count].leaf);
    }
    table->count = 0;
}

static void fill(fr_leaf *restrict leaf, const fr_pair *restrict pairs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        leaf->keys[i] = pairs[i].key;
        leaf->entities[i] = pairs[i].entity;
    }
}

bool fr_pairs_assign(fr_pair_table *table, fr_memory *memory, const fr_pair *pairs, size_t count) {
    empty(table);
    while (table->count < count) {
        fr_leaf_entry *entry = add_leaf(table, memory, table->leaves.count);
        if (entry == NULL) {
            return false;
        }
        const size_t filled = fr_min(count - table->count, FILLED_PAIRS);
        /* The next leaf may lie anywhere, so the hardware would not fetch it. */
        if (table->spare != NULL) {
            fr_prefetch((uintptr_t)table->spare->keys, sizeof(uint64_t) * FILLED_PAIRS);
            fr_prefetch((uintptr_t)table->spare->entities, sizeof(fr_entity) * FILLED_PAIRS);
        }
        fill(entry->leaf, pairs + table->count, filled);
        set_count(entry, filled);
        table->count += filled;
    }
    return true;
}

size_t fr_pairs_bytes(const fr_pair_table *table) {
    return FR_ARRAY_BYTES(&table->leaves) + table->leaf_count * sizeof(fr_leaf);
}

void fr_pairs_release(fr_pair_table *table, fr_memory *memory) {
    empty(table);
    for (fr_leaf *leaf; (leaf = table->spare) != NULL;) {
        table->spare = leaf->next_spare;
        fr_release(memory, leaf, sizeof *leaf);
    }
    FR_RELEASE_ARRAY(memory, &table->leaves);
    *table = (fr_pair_table){0};
}
