/* Pairs of a key and an entity, in order of key and then of entity index, each at most once. They
 * lie in short arrays, the leaves, under one array that has each leaf's last pair. So an edit moves
 * part of one leaf, and a run of entities is read by memcpy. */
#ifndef FR_STORES_INDEX_TABLE_H
#define FR_STORES_INDEX_TABLE_H

#include "world/entity/entity_manager.h"

#define FR_LEAF_PAIRS (FR_STRESS ? 4U : 128U)

typedef struct fr_pair {
    uint64_t key;
    fr_entity entity;
} fr_pair;

typedef union fr_leaf {
    struct {
        uint64_t keys[FR_LEAF_PAIRS];
        fr_entity entities[FR_LEAF_PAIRS];
    };
    union fr_leaf *next_spare;
} fr_leaf;

typedef struct fr_leaf_entry {
    fr_pair last;
    fr_leaf *leaf;
    size_t count; /* not 0 */
} fr_leaf_entry;

/* All zeroes is an empty table of numbers. */
typedef struct fr_pair_table {
    FR_ARRAY_OF(fr_leaf_entry) leaves;
    size_t count;
    size_t text_size; /* not 0 if the keys are addresses of text, which is at most this long */
    fr_leaf *spare;
    size_t leaf_count; /* the spare ones included */
} fr_pair_table;

/* A pair's, or the end, which is the start of the leaf after the last. */
typedef struct fr_place {
    size_t leaf;
    size_t at;
} fr_place;

/* The pairs from one place up to another. */
typedef struct fr_pair_range {
    fr_place begin;
    fr_place end;
} fr_pair_range;

/* The first entity with this key whose index is no lower, or FR_NO_ENTITY. */
fr_entity fr_pairs_next(const fr_pair_table *table, uint64_t key, uint32_t index);
/* Both bounds are inclusive, and either may be NULL. `hint` is any number. The search is quicker if
 * that is the leaf in which the last one ended, and this one begins there. */
fr_pair_range fr_pairs_between(const fr_pair_table *table, const uint64_t *low,
                               const uint64_t *high, size_t hint);
/* Copies up to `capacity` entities, and gives how many the range has. */
size_t fr_pairs_copy(const fr_pair_table *table, fr_pair_range range, bool reversed,
                     fr_entity *entities, size_t capacity);

/* It does nothing if the pair is already there, or already gone. */
typedef struct fr_pair_edit {
    fr_pair pair;
    bool inserts;
} fr_pair_edit;

#define FR_MOST_PAIR_EDITS (FR_STRESS ? 5U : 64U)

/* Makes up to FR_MOST_PAIR_EDITS in order, but searches for all at once. False if there is no
 * memory, and then only the earlier ones are made. */
bool fr_pairs_edit(fr_pair_table *table, fr_memory *memory, const fr_pair_edit *edits,
                   size_t count);
/* Replaces all with these, which are in order and distinct. False if there is no memory. */
bool fr_pairs_assign(fr_pair_table *table, fr_memory *memory, const fr_pair *pairs, size_t count);

size_t fr_pairs_bytes(const fr_pair_table *table);
/* Leaves it all zeroes. */
void fr_pairs_release(fr_pair_table *table, fr_memory *memory);

#endif
