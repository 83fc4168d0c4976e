/* The memory of a snapshot's tables. Tables keep their buffers until those add up to well over the
 * largest world that it has held. Then what is not in use becomes spare, and serves whichever table
 * next needs room, so worlds that come round again still allocate nothing. */
#ifndef FR_PERSIST_SNAPSHOT_ROOM_H
#define FR_PERSIST_SNAPSHOT_ROOM_H

#include "persist/snapshot/image.h"
#include "world/storage/chunk_pool.h"

#define FR_SIZE_CLASSES 48

/* It lies in the buffer itself. */
typedef struct fr_spare {
    struct fr_spare *next;
    size_t capacity;
    bool packed;
} fr_spare;

/* All zeroes is that of an empty image. */
typedef struct fr_room {
    size_t in_tables; /* bytes */
    size_t most_used;
    size_t measured; /* `most_used` is found anew once `in_tables` exceeds this */
    size_t spare_bytes;
    fr_spare *spare[FR_SIZE_CLASSES]; /* by the logarithm of their size */
    fr_buffer pack;                   /* see packing.h */
    size_t since_packing;             /* bytes allocated beside the pack, or dropped from it */
} fr_room;

static inline bool fr_is_packable(size_t capacity) {
    return capacity >= (FR_STRESS ? 128U : 8192U) && capacity < FR_CHUNK_BYTES;
}

/* Finds or makes the archetype's table, with room for its rows and perhaps their births. NULL if
 * there is no memory. */
fr_image_table *fr_room_reserve(fr_room *room, fr_image *image, const fr_archetype *archetype,
                                bool births);
/* Makes the column that of the store's image, with room for so many values. False if there is no
 * memory. */
bool fr_room_reserve_for_store(fr_room *room, fr_memory *memory, fr_store_image *part,
                               fr_image_column *column, size_t count);
/* Follows a take. It cannot fail. */
void fr_room_tidy(fr_room *room, fr_image *image);
/* Follows a take that failed: releases all room that the contents do not need. */
void fr_room_give_back(fr_room *room, fr_image *image);
void fr_room_release(fr_room *room, fr_memory *memory);

#endif
