/* A world outside any registry: what a snapshot holds, and what a save file is decoded into.
 * Nothing in it depends on a registry's archetype ids or chunks. */
#ifndef FR_PERSIST_SNAPSHOT_IMAGE_H
#define FR_PERSIST_SNAPSHOT_IMAGE_H

#include "persist/snapshot/image_column.h"
#include "persist/snapshot/slots.h"
#include "world/world.h"

/* The rows of one archetype. */
typedef struct fr_image_table {
    fr_map_node node;
    size_t bytes; /* of its own allocation */
    uint32_t type_count;
    bool listed;
    size_t place;              /* in the list; only a snapshot keeps it */
    fr_archetype *archetype;   /* during a take, a restore or a load; afterwards only a hint */
    fr_image_column births;    /* one for each handle, if the image has them */
    fr_image_column columns[]; /* the handles, then the types in order of name */
} fr_image_table;

typedef FR_ARRAY_OF(fr_image_table *) fr_image_tables;

/* Starts as {.memory = memory}. */
typedef struct fr_image {
    fr_memory *memory;
    fr_slots slots;
    fr_image_tables tables;                /* no two have the same types */
    bool unsorted;                         /* a snapshot's are otherwise in the archetypes' order */
    size_t rows;                           /* in all of a snapshot's tables */
    fr_map known_tables;                   /* those, and emptied ones that keep their room */
    fr_store_image *stores[FR_MAX_STORES]; /* by fr_store_index */
    /* See world/creations.h. */
    bool has_births;
    FR_ARRAY_OF(uint32_t) bare_births;
    uint64_t serial; /* without births: that of the creations when it last equalled their world */
} fr_image;

/* NULL unless the store with that index has one in the image. */
static inline fr_image_column *fr_store_column(const fr_image *image, size_t index) {
    return image->stores[index] != NULL ? image->stores[index]->column : NULL;
}

static inline uint32_t fr_table_rows(const fr_image_table *table) {
    return table->columns[0].count;
}

static inline fr_entity *fr_table_handles(const fr_image_table *table) {
    return (fr_entity *)(void *)table->columns[0].values.bytes;
}

static inline size_t fr_table_bytes(uint32_t type_count) {
    return sizeof(fr_image_table) + ((size_t)type_count + 1) * sizeof(fr_image_column);
}

/* For a walk that does much with each table. It fetches a later one, and the archetype that a
 * nearer one last had. */
static inline fr_image_table *fr_table_in_turn(const fr_image_tables *tables, size_t index) {
    const size_t ahead = 4;
    if (tables->count - index > ahead) {
        fr_prefetch((uintptr_t)tables->items[index + ahead], fr_table_bytes(FR_FETCHED_TYPES));
        fr_archetype_fetch(tables->items[index + ahead / 2]->archetype);
    }
    return tables->items[index];
}

/* NULL if the image has none for the archetype. */
fr_image_table *fr_image_find_table(const fr_image *image, const fr_archetype *archetype);
/* Makes one, empty and unlisted, in a buffer of fr_table_bytes or more, which it takes over. */
fr_image_table *fr_image_make_table(fr_image *image, const fr_archetype *archetype,
                                    fr_buffer buffer);

/* NULL unless the image lists one for the archetype. */
fr_image_table *fr_image_listed_table(const fr_image *image, const fr_archetype *archetype);
/* Precedes any use of a snapshot's tables in which their order shows. */
void fr_image_sort_tables(fr_image *image);

/* NULL or false means that there is no memory; nothing is raised. */

/* Gives it an image for each store that has one, unless it has them. */
bool fr_image_add_stores(fr_image *image, const fr_world *world);
/* Finds or makes the table for an archetype that has types, lists it, and gives it room for `rows`
 * more rows, which are not initialised. Raise each column's count as its values come to life. */
fr_image_table *fr_image_add_rows(fr_image *image, fr_archetype *archetype, size_t rows);

/* Destroys the values that it owns. `env`, whose scope the hooks run in, may be NULL. */
void fr_image_release(fr_image *image, fr_env *env);

#endif
