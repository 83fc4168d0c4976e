#include "persist/snapshot/room.h"

/* Too few bytes to be worth tidying. */
#define SLACK ((size_t)(FR_STRESS ? 4096 : 65536))
/* Of the spares in one size class. */
#define MOST_TRIED 16

static void release(fr_room *room, fr_memory *memory, fr_buffer buffer) {
    room->since_packing += buffer.packed ? buffer.capacity : 0;
    fr_buffer_release(memory, buffer);
}

static void add_spare(fr_room *room, fr_buffer buffer) {
    if (buffer.bytes != NULL) {
        fr_spare **list = &room->spare[fr_log2_floor(buffer.capacity)];
        fr_spare *spare = (fr_spare *)(void *)buffer.bytes;
        *spare = (fr_spare){*list, buffer.capacity, buffer.packed};
        *list = spare;
        room->in_tables -= buffer.capacity;
        room->spare_bytes += buffer.capacity;
    }
}

static fr_buffer unlink_spare(fr_room *room, fr_spare **link) {
    fr_spare *spare = *link;
    *link = spare->next;
    room->spare_bytes -= spare->capacity;
    return (fr_buffer){(char *)spare, spare->capacity, spare->packed};
}

/* At most twice as large as wanted, or empty. */
static fr_buffer take_spare(fr_room *room, size_t wanted, size_t alignment, bool may_move) {
    const uint32_t first = fr_log2_floor(wanted);
    for (uint32_t size_class = first; size_class <= first + 1 && size_class < FR_SIZE_CLASSES;
         size_class++) {
        fr_spare **link = &room->spare[size_class];
        for (int tried = 0; *link != NULL && tried < MOST_TRIED; tried++, link = &(*link)->next) {
            if ((*link)->capacity - wanted <= wanted && (uintptr_t)*link % alignment == 0 &&
                (may_move || !(*link)->packed)) {
                return unlink_spare(room, link);
            }
        }
    }
    return (fr_buffer){0};
}

/* Releases spares, largest first, until there are at most that many bytes. */
static void limit_spares(fr_room *room, fr_memory *memory, size_t bytes) {
    for (size_t size_class = FR_SIZE_CLASSES; size_class-- > 0;) {
        while (room->spare_bytes > bytes && room->spare[size_class] != NULL) {
            release(room, memory, unlink_spare(room, &room->spare[size_class]));
        }
    }
}

/* A spare, or else a new one of `capacity` bytes. Empty if there is no memory. Only a column's
 * values may be moved by packing. */
static fr_buffer obtain(fr_room *room, fr_memory *memory, size_t wanted, size_t capacity,
                        size_t alignment, bool may_move) {
    fr_buffer buffer = take_spare(room, fr_max(wanted, FR_CACHE_LINE), alignment, may_move);
    if (buffer.bytes == NULL) {
        capacity = fr_max(capacity, FR_CACHE_LINE);
        buffer.bytes = fr_allocate(memory, capacity, alignment);
        buffer.capacity = buffer.bytes != NULL ? capacity : 0;
        room->since_packing += may_move && fr_is_packable(buffer.capacity) ? capacity : 0;
    }
    room->in_tables += buffer.capacity;
    return buffer;
}

/* All of a pack is resident, so its buffers grow by less. They start with some room to spare, as
 * the counts of a steady game waver. */
static size_t grown_capacity(size_t capacity, size_t wanted) {
    return fr_is_packable(wanted) ? fr_max(wanted + wanted / 8, capacity + capacity / 2)
                                  : fr_max(wanted, 2 * capacity);
}

/* Moves the first `kept` bytes to a buffer that fits `wanted`, which is not 0. */
static bool refit(fr_room *room, fr_memory *memory, const fr_image_column *column,
                  fr_buffer *buffer, size_t kept, size_t wanted) {
    const bool grows = wanted > buffer->capacity;
    const size_t spare_before = room->spare_bytes;
    const fr_buffer made =
        obtain(room, memory, wanted, grows ? grown_capacity(buffer->capacity, wanted) : wanted,
               fr_column_alignment(column), buffer == &column->values);
    if (made.bytes == NULL) {
        return false;
    }
    if (kept > 0) {
        fr_column_move(NULL, column, made.bytes, buffer->bytes, kept / column->size);
    }
    /* One that was merely outgrown is unlikely to be wanted again. */
    if (grows && room->spare_bytes == spare_before) {
        room->in_tables -= buffer->capacity;
        release(room, memory, *buffer);
    } else {
        add_spare(room, *buffer);
    }
    *buffer = made;
    return true;
}

static bool reserve_column(fr_room *room, fr_memory *memory, fr_image_column *column, size_t rows,
                           bool copies) {
    const size_t bytes = fr_bounded_product(rows, column->size);
    return (bytes <= column->values.capacity ||
            refit(room, memory, column, &column->values, column->count * column->size, bytes)) &&
           (!copies || bytes <= column->copies.capacity ||
            refit(room, memory, column, &column->copies, 0, bytes));
}

fr_image_table *fr_room_reserve(fr_room *room, fr_image *image, const fr_archetype *archetype,
                                bool births) {
    fr_memory *memory = image->memory;
    fr_image_table *table = fr_image_find_table(image, archetype);
    if (table == NULL) {
        const size_t bytes = fr_table_bytes(archetype->type_count);
        const fr_buffer buffer = obtain(room, memory, bytes, bytes, FR_CACHE_LINE, false);
        if (buffer.bytes == NULL) {
            return NULL;
        }
        table = fr_image_make_table(image, archetype, buffer);
    }
    for (uint32_t c = 0; c <= table->type_count; c++) {
        const bool owns = c > 0 && fr_component_owns(archetype->columns[c].component);
        if (!reserve_column(room, memory, &table->columns[c], archetype->count, owns)) {
            return NULL;
        }
    }
    return !births || reserve_column(room, memory, &table->births, archetype->count, false) ? table
                                                                                            : NULL;
}

bool fr_room_reserve_for_store(fr_room *room, fr_memory *memory, fr_store_image *part,
                               fr_image_column *column, size_t count) {
    part->column = column;
    return reserve_column(room, memory, column, count, false);
}

/* The most that growing by doubling explains. */
static size_t fair_capacity(size_t needed) {
    return needed > 0 ? 2 * fr_max(needed, FR_CACHE_LINE) : 0;
}

static size_t column_bytes_used(const fr_image_column *column) {
    const size_t fair = fair_capacity(column->count * column->size);
    return fr_min(column->values.capacity, fair) +
           (column->hooks != NULL ? fr_min(column->copies.capacity, fair) : 0);
}

static size_t bytes_used(const fr_image *image) {
    size_t bytes = 0;
    for (size_t i = 0; i < image->tables.count; i++) {
        const fr_image_table *table = image->tables.items[i];
        bytes += table->bytes + column_bytes_used(&table->births);
        for (uint32_t c = 0; c <= table->type_count; c++) {
            bytes += column_bytes_used(&table->columns[c]);
        }
    }
    for (size_t i = 0; i < FR_MAX_STORES; i++) {
        const fr_image_column *column = fr_store_column(image, i);
        bytes += column != NULL ? column_bytes_used(column) : 0;
    }
    return bytes;
}

/* Without memory for a smaller one, the buffer stays. */
static void shrink(fr_room *room, fr_memory *memory, const fr_image_column *column,
                   fr_buffer *buffer, size_t kept, size_t needed) {
    if (needed == 0) {
        add_spare(room, *buffer);
        *buffer = (fr_buffer){0};
    } else if (buffer->capacity > fair_capacity(needed)) {
        refit(room, memory, column, buffer, kept, needed);
    }
}

static void shrink_column(fr_room *room, fr_memory *memory, fr_image_column *column) {
    const size_t bytes = column->count * column->size;
    shrink(room, memory, column, &column->values, bytes, bytes);
    shrink(room, memory, column, &column->copies, 0, column->hooks != NULL ? bytes : 0);
}

static void shrink_table(fr_room *room, fr_memory *memory, fr_image_table *table) {
    table->births.count = table->listed ? table->births.count : 0;
    shrink_column(room, memory, &table->births);
    for (uint32_t c = 0; c <= table->type_count; c++) {
        shrink_column(room, memory, &table->columns[c]);
    }
}

/* Makes spares of all that the image's contents do not need. */
static void shrink_tables(fr_room *room, fr_image *image) {
    for (fr_map_node *node = fr_map_empty(&image->known_tables); node != NULL;) {
        fr_image_table *table = (fr_image_table *)node;
        node = node->next;
        shrink_table(room, image->memory, table);
        if (table->listed) {
            fr_map_insert(&image->known_tables, image->memory, &table->node, table->node.hash);
        } else {
            add_spare(room, (fr_buffer){(char *)table, .capacity = table->bytes});
        }
    }
    for (size_t i = 0; i < FR_MAX_STORES; i++) {
        if (fr_store_column(image, i) != NULL) {
            shrink_column(room, image->memory, fr_store_column(image, i));
        }
    }
}

static bool is_tidy(const fr_room *room) {
    return room->in_tables <= room->most_used + room->most_used / 2 + SLACK;
}

void fr_room_tidy(fr_room *room, fr_image *image) {
    if (room->in_tables <= room->measured && is_tidy(room)) {
        return;
    }
    const size_t used = bytes_used(image);
    room->most_used = fr_max(room->most_used, used);
    if (!is_tidy(room)) {
        /* The old spares make way for the new. */
        const size_t allowed = 2 * (room->most_used + SLACK);
        limit_spares(room, image->memory, allowed - fr_min(allowed, room->in_tables - used));
        shrink_tables(room, image);
    }
    room->measured = room->in_tables + room->in_tables / 16;
}

void fr_room_give_back(fr_room *room, fr_image *image) {
    shrink_tables(room, image);
    limit_spares(room, image->memory, 0);
}

void fr_room_release(fr_room *room, fr_memory *memory) {
    limit_spares(room, memory, 0);
    fr_buffer_release(memory, room->pack);
}
