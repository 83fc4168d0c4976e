#include "base/map.h"

#include "base/bytes.h"

static fr_map_node **bucket_of(fr_map *map, uint64_t hash) {
    return map->buckets != NULL ? &map->buckets[hash & map->mask] : &map->only_bucket;
}

static void link_node(fr_map *map, fr_map_node *node) {
    fr_map_node **bucket = bucket_of(map, node->hash);
    node->next = *bucket;
    *bucket = node;
    map->count++;
}

static size_t fitting_size(const fr_map *map) {
    return (size_t)2 << fr_log2_ceil(map->count + 4);
}

static void try_to_resize(fr_map *map, fr_memory *memory) {
    const size_t size = fitting_size(map);
    fr_map_node **buckets =
        fr_allocate_zeroed(memory, size * sizeof(fr_map_node *), _Alignof(fr_map_node *));
    if (buckets == NULL) {
        return;
    }
    fr_map_node *node = fr_map_drain(map, memory);
    *map = (fr_map){.buckets = buckets, .mask = size - 1};
    while (node != NULL) {
        fr_map_node *next = node->next;
        link_node(map, node);
        node = next;
    }
}

void fr_map_insert(fr_map *map, fr_memory *memory, fr_map_node *node, uint64_t hash) {
    if (map->count > map->mask) {
        try_to_resize(map, memory);
    }
    node->hash = hash;
    link_node(map, node);
}

void fr_map_remove(fr_map *map, const fr_map_node *node) {
    fr_map_node **link = bucket_of(map, node->hash);
    while (*link != node) {
        link = &(*link)->next;
    }
    *link = node->next;
    map->count--;
}

void fr_map_trim(fr_map *map, fr_memory *memory) {
    if (map->count == 0) {
        fr_map_drain(map, memory);
    } else if (fitting_size(map) <= map->mask) {
        try_to_resize(map, memory);
    }
}

fr_map_node *fr_map_after(const fr_map *map, const fr_map_node *node) {
    fr_map_node *next = node != NULL ? node->next : NULL;
    for (size_t i = node != NULL ? (size_t)(node->hash & map->mask) + 1 : 0;
         next == NULL && i <= map->mask; i++) {
        next = map->buckets != NULL ? map->buckets[i] : map->only_bucket;
    }
    return next;
}

fr_map_node *fr_map_empty(fr_map *map) {
    fr_map_node *all = NULL;
    for (size_t i = 0; i <= map->mask; i++) {
        for (fr_map_node **bucket = bucket_of(map, i); *bucket != NULL;) {
            fr_map_node *node = *bucket;
            *bucket = node->next;
            node->next = all;
            all = node;
        }
    }
    map->count = 0;
    return all;
}

fr_map_node *fr_map_drain(fr_map *map, fr_memory *memory) {
    fr_map_node *all = fr_map_empty(map);
    fr_release(memory, map->buckets, (map->mask + 1) * sizeof(fr_map_node *));
    *map = (fr_map){0};
    return all;
}
