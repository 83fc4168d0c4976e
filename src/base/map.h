/* A chained hash table whose node is the first member of each item. The caller walks the items of
 * one hash and compares them in full. Inserting never fails: without memory, chains get longer. */
#ifndef FR_BASE_MAP_H
#define FR_BASE_MAP_H

#include "base/memory.h"

typedef struct fr_map_node {
    struct fr_map_node *next;
    uint64_t hash;
} fr_map_node;

/* All zeroes is an empty map. */
typedef struct fr_map {
    fr_map_node **buckets;
    fr_map_node *only_bucket; /* until `buckets` is allocated */
    size_t mask;
    size_t count;
} fr_map;

static inline fr_map_node *fr_map_seek(fr_map_node *node, uint64_t hash) {
    while (node != NULL && node->hash != hash) {
        node = node->next;
    }
    return node;
}

static inline fr_map_node *fr_map_first(const fr_map *map, uint64_t hash) {
    return fr_map_seek(map->buckets != NULL ? map->buckets[hash & map->mask] : map->only_bucket,
                       hash);
}

static inline fr_map_node *fr_map_next(const fr_map_node *node) {
    return fr_map_seek(node->next, node->hash);
}

/* Walks all nodes, in no useful order, from NULL to NULL. */
fr_map_node *fr_map_after(const fr_map *map, const fr_map_node *node);
void fr_map_insert(fr_map *map, fr_memory *memory, fr_map_node *node, uint64_t hash);
void fr_map_remove(fr_map *map, const fr_map_node *node);
/* Gives back the buckets that it no longer needs. */
void fr_map_trim(fr_map *map, fr_memory *memory);
/* Both empty the map and return what it held, linked by `next`. The second releases its buckets. */
fr_map_node *fr_map_empty(fr_map *map);
fr_map_node *fr_map_drain(fr_map *map, fr_memory *memory);

#endif
