#include "persist/snapshot/packing.h"

#define HUGE_PAGE (FR_STRESS ? (size_t)4096 : FR_CHUNK_BYTES)
#define LEAST_WORTH_PACKING (HUGE_PAGE - HUGE_PAGE / 3)

/* Lays the buffers out, and moves them unless `bytes` is NULL. */
typedef struct packer {
    fr_memory *memory;
    char *bytes;
    size_t end;
    size_t alignment;
} packer;

static char *place(packer *to, size_t capacity, size_t alignment) {
    const size_t at = fr_align_up(to->end, alignment);
    to->end = at + capacity;
    to->alignment = fr_max(to->alignment, alignment);
    return to->bytes != NULL ? to->bytes + at : NULL;
}

static void place_column(packer *to, fr_image_column *column) {
    const fr_buffer old = column->values;
    char *bytes =
        fr_is_packable(old.capacity) ? place(to, old.capacity, fr_column_alignment(column)) : NULL;
    if (bytes != NULL) {
        fr_column_move(NULL, column, bytes, old.bytes, column->count);
        fr_buffer_release(to->memory, old);
        column->values = (fr_buffer){bytes, old.capacity, .packed = true};
    }
}

static void place_spares(packer *to, fr_spare **link) {
    for (; *link != NULL; link = &(*link)->next) {
        char *bytes = (*link)->packed ? place(to, (*link)->capacity, FR_CACHE_LINE) : NULL;
        if (bytes != NULL) {
            *link = memcpy(bytes, *link, sizeof **link);
        }
    }
}

static void place_all(packer *to, fr_room *room, const fr_image *image) {
    const fr_map *tables = &image->known_tables;
    for (fr_map_node *node = NULL; (node = fr_map_after(tables, node)) != NULL;) {
        fr_image_table *table = (fr_image_table *)node;
        place_column(to, &table->births);
        for (uint32_t c = 0; c <= table->type_count; c++) {
            place_column(to, &table->columns[c]);
        }
    }
    for (size_t i = 0; i < FR_MAX_STORES; i++) {
        if (fr_store_column(image, i) != NULL) {
            place_column(to, fr_store_column(image, i));
        }
    }
    for (size_t size_class = 0; size_class < FR_SIZE_CLASSES; size_class++) {
        place_spares(to, &room->spare[size_class]);
    }
}

void fr_room_pack(fr_room *room, fr_image *image) {
    if (room->since_packing < fr_max(LEAST_WORTH_PACKING, room->pack.capacity / 4)) {
        return;
    }
    packer to = {image->memory, .alignment = FR_CACHE_LINE};
    place_all(&to, room, image);
    if (room->pack.bytes == NULL && to.end < LEAST_WORTH_PACKING) {
        room->since_packing = to.end;
        return;
    }
    room->since_packing = 0;
    /* Only whole huge pages are given, so it is rounded up where that adds at most half. */
    const size_t whole = fr_align_up(to.end, HUGE_PAGE);
    const size_t capacity = whole - to.end <= to.end / 2 ? whole : to.end;
    to.bytes = capacity > 0 ? fr_allocate(to.memory, capacity, to.alignment) : NULL;
    if (to.bytes != NULL || capacity == 0) {
        to.end = 0;
        place_all(&to, room, image);
        fr_buffer_release(to.memory, room->pack);
        room->pack = (fr_buffer){.bytes = to.bytes, .capacity = capacity};
    }
}
