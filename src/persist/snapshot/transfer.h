/* What a take and a restore share. Both first reserve, then run the `copy` hooks into spare room,
 * and only then change anything, by steps that cannot fail. Both copy only the rows that may differ
 * between the two sides. */
#ifndef FR_PERSIST_SNAPSHOT_TRANSFER_H
#define FR_PERSIST_SNAPSHOT_TRANSFER_H

#include "base/cold_copy.h"
#include "persist/snapshot/room.h"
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
    fr_room *room;        /* a snapshot's */
    fr_cold_copier *cold; /* NULL unless the image is likely to be in no cache */
} fr_transfer;

/* Whether all that may differ has a stamp later than `since`. */
static inline bool fr_transfer_by_stamps(const fr_transfer *how) {
    return how->since != 0 && how->world->components->revised_at <= how->since;
}

/* Copies the bytes from `begin` up to `end`, of two arrays of `size` plain bytes that are equal
 * elsewhere, or will be. It may wait until fr_transfer_end_copies. */
FR_INLINE void fr_transfer_copy(const fr_transfer *how, char *to, const char *from, size_t size,
                                size_t begin, size_t end) {
    if (how->cold == NULL) {
        memcpy(to + begin, from + begin, end - begin);
        return;
    }
    /* Part of a cold cache line would have to be read first, so it writes whole ones. */
    if (how->taking) {
        begin -= fr_min((uintptr_t)(to + begin) % FR_CACHE_LINE, begin);
        end += fr_min((0 - (uintptr_t)(to + end)) % FR_CACHE_LINE, size - end);
    }
    fr_cold_copy(how->cold, to + begin, from + begin, end - begin);
}

static inline void fr_transfer_end_copies(const fr_transfer *how) {
    if (how->cold != NULL) {
        fr_cold_copier_end(how->cold);
    }
}

/* Whether its values are copied as bytes. */
static inline bool fr_column_is_plain(const fr_image_table *table, uint32_t column) {
    return table->columns[column].hooks == NULL &&
           table->archetype->columns[column].component->hooks == NULL;
}

/* Copies some rows of the handles or of a plain column, in the transfer's direction. */
FR_INLINE void fr_transfer_rows(const fr_transfer *how, const fr_image_table *table,
                                uint32_t column, const fr_span *rows) {
    const fr_archetype *archetype = table->archetype;
    const size_t size = table->columns[column].size;
    const size_t first = rows->position - rows->row.index; /* of its chunk */
    char *held = fr_image_value(&table->columns[column], first);
    char *live = fr_cell((fr_row){rows->row.chunk, 0}, &archetype->columns[column]);
    fr_transfer_copy(how, how->taking ? held : live, how->taking ? live : held,
                     fr_min(archetype->count - first, archetype->chunk_rows) * size,
                     rows->row.index * size, (rows->row.index + rows->count) * size);
}

/* Finding a few moved rows costs as much as copying them, so it is done once for all columns. This
 * copies the plain values in a run of handles, but for those whose block was written. */
FR_INLINE void fr_transfer_moved_values(const fr_transfer *how, const fr_image_table *table,
                                        const fr_delta *run) {
    const fr_archetype *archetype = table->archetype;
    for (uint32_t c = 1; run->only_moved && c <= table->type_count; c++) {
        if (!fr_block_written(archetype, run->rows.row, &archetype->columns[c], run->since) &&
            table->columns[c].size > 0 && fr_column_is_plain(table, c)) {
            fr_transfer_rows(how, table, c, &run->rows);
        }
    }
}

/* The world's archetypes that a transfer has to look at, in their order. */
typedef struct fr_suspects {
    fr_link *first;
    size_t count;
    /* If so, these are the changed ones, emptied ones among them, and every other equals its table.
     * If not, they are all the occupied ones, and the image may have further tables. */
    bool partial;
} fr_suspects;

/* One such list exists at a time in a world. It clears its archetypes' `table`. A restore then sets
 * that of each one that the image lists, and it means nothing once the restore has ended. */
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
/* For a restore: the world's values in a column that are about to be overwritten or dropped. */
fr_delta fr_replaced_rows(const fr_transfer *how, const fr_archetype *archetype, uint32_t column);

/* Fills the `copies` of the tables' owning columns, and has each store plan its part: all of that,
 * or none. */
fr_result fr_transfer_plan(const fr_transfer *how, const fr_image_tables *tables);
/* The stores' part of the change. */
void fr_transfer_commit_stores(const fr_transfer *how);

#endif
