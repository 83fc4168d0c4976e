/* What a take and a restore share. Both first reserve, then run the `copy` hooks into spare room,
 * and only then change anything, by steps that cannot fail. Both copy only the rows that may differ
 * between the two sides. */
#ifndef FR_PERSIST_SNAPSHOT_TRANSFER_H
#define FR_PERSIST_SNAPSHOT_TRANSFER_H

#include "persist/snapshot/image.h"
#include "world/storage/delta.h"

typedef struct fr_transfer {
    fr_world *world;
    fr_image *image;
    bool taking; /* from the world to the image */
    /* The tick at which the two were last equal; 0 if the image was not then with this registry. */
    uint64_t since;
    bool structure;    /* whether the entities, or where their rows are, may differ */
    bool same_origin;  /* whether the image was taken from this registry */
    bool without_time; /* as in fr_snapshot_desc */
    /* For a load: the world takes over the image's values, instead of copies. */
    bool moves;
    bool merges;
    bool cold; /* whether the image is likely to be in no cache */
} fr_transfer;

/* Whether all that may differ has a stamp later than `since`. */
static inline bool fr_transfer_by_stamps(const fr_transfer *how) {
    return how->since != 0 && how->world->components->revised_at <= how->since;
}

/* For a take: copies plain bytes into the image. */
static inline void fr_transfer_copy(const fr_transfer *how, void *to, const void *from,
                                    size_t size) {
    if (how->cold) {
        fr_os_copy_cold(to, from, size);
    } else {
        memcpy(to, from, size);
    }
}

/* The same for the bytes from `begin` up to `end`, of two arrays of `size` bytes that are equal
 * elsewhere, or will be. Part of a cold cache line would have to be read first, so it copies whole
 * ones. */
static inline void fr_transfer_copy_part(const fr_transfer *how, char *to, const char *from,
                                         size_t size, size_t begin, size_t end) {
    if (how->cold) {
        begin -= fr_min((uintptr_t)(to + begin) % FR_CACHE_LINE, begin);
        end += fr_min((0 - (uintptr_t)(to + end)) % FR_CACHE_LINE, size - end);
    }
    fr_transfer_copy(how, to + begin, from + begin, end - begin);
}

/* The world's archetypes that a transfer has to look at, in their order. */
typedef struct fr_suspects {
    fr_link *first;
    size_t count;
    /* If so, these are the changed ones, emptied ones among them, and every other equals its table.
     * If not, they are all the occupied ones, and the image may have further tables. */
    bool partial;
} fr_suspects;

/* One such list exists at a time in a world. */
fr_suspects fr_suspects_of(const fr_transfer *how);

static inline fr_archetype *fr_suspect_at(const fr_link *link) {
    return link != NULL ? (fr_archetype *)(void *)((char *)link - offsetof(fr_archetype, listed))
                        : NULL;
}

#define FR_EACH_SUSPECT(archetype, suspects)                                                       \
    for (fr_archetype *archetype = fr_suspect_at((suspects)->first); (archetype) != NULL;          \
         (archetype) = fr_suspect_at((archetype)->listed.next))

/* The rows in which a column of the two sides may differ, up to the source's last. The table has
 * its `archetype`, with room for all rows. */
fr_delta fr_delta_of(const fr_transfer *how, const fr_image_table *table, uint32_t column);

/* Fills the `copies` of the tables' owning columns, and has each store plan its part: all of that,
 * or none. */
fr_result fr_transfer_plan(const fr_transfer *how, const fr_image_tables *tables);
/* The stores' part of the change. */
void fr_transfer_commit_stores(const fr_transfer *how);

#endif
