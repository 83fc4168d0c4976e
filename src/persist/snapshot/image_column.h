/* Values of one type, side by side, outside any registry. */
#ifndef FR_PERSIST_SNAPSHOT_IMAGE_COLUMN_H
#define FR_PERSIST_SNAPSHOT_IMAGE_COLUMN_H

#include "world/storage/component_manager.h"

typedef struct fr_buffer {
    char *bytes;
    size_t capacity;
    bool packed; /* whether it is part of a larger allocation; see packing.h */
} fr_buffer;

static inline void fr_buffer_release(fr_memory *memory, fr_buffer buffer) {
    fr_release(memory, buffer.packed ? NULL : buffer.bytes, buffer.capacity);
}

typedef struct fr_image_column {
    const fr_type_entry *type; /* NULL for handles */
    size_t size;
    fr_buffer values;
    uint32_t count;  /* of the values that are alive */
    fr_hooks *hooks; /* NULL unless the type owns something */

    /* For a take or a restore under way: what the `copy` hook made before anything changed, each
     * at its row's place, and the row that it has reached. */
    fr_buffer copies;
    uint32_t copied;
} fr_image_column;

static inline char *fr_image_value(const fr_image_column *column, size_t row) {
    return column->values.bytes + row * column->size;
}

/* Moves values of the column's type, by the hooks that it holds. `env` may be NULL. */
static inline void fr_column_move(fr_env *env, const fr_image_column *column, char *to, char *from,
                                  size_t count) {
    if (column->hooks != NULL) {
        fr_values_move(env, fr_values_with(column->type, column->hooks), to, from, count);
    } else if (to != from && count > 0 && column->size > 0) {
        memcpy(to, from, count * column->size);
    }
}

static inline size_t fr_column_alignment(const fr_image_column *column) {
    return fr_max(column->type != NULL ? column->type->alignment : 1, FR_CACHE_LINE);
}

/* Makes room for `rows` rows in all and, if `copies`, for as many copies. Keeps the values. False
 * if there is no memory. */
bool fr_column_reserve(fr_memory *memory, fr_image_column *column, size_t rows, bool copies);
/* Fills some of its `copies`, if the type owns anything. */
fr_result fr_column_copy(fr_env *env, const fr_component *component, fr_image_column *column,
                         const char *from, uint32_t begin, uint32_t count);
/* Finds the component that is to hold its values, and raises unless their hooks agree. */
fr_result fr_column_admit(fr_component_manager *components, const fr_image_column *column,
                          fr_component **component);

/* In these, `env` is the one in whose scope hooks run, and may be NULL. */

/* Destroys the values from one row to another, and leaves the count. */
void fr_column_destroy_values(fr_env *env, const fr_image_column *column, uint32_t begin,
                              uint32_t end);
void fr_column_empty(fr_env *env, fr_image_column *column);
void fr_column_release(fr_env *env, fr_memory *memory, fr_image_column *column);

#endif
