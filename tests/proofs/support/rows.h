/* Walks a whole world in the order in which it is stored. */
#ifndef TESTS_ROWS_H
#define TESTS_ROWS_H

#include "fixture.h"

typedef uint64_t (*row_hash_fn)(fr_registry *registry, fr_entity entity, const void *context);

/* Folds what `hash_row` gives for each row of each archetype, prefabs and the disabled included. */
uint64_t hash_rows(fr_registry *registry, row_hash_fn hash_row, const void *context);

#endif
