#include "persist/snapshot/image_column.h"

/* Keeps its first `kept` values. */
static bool reserve_buffer(fr_memory *memory, const fr_image_column *column, fr_buffer *buffer,
                           size_t kept, size_t wanted) {
    if (wanted <= buffer->capacity) {
        return true;
    }
    const size_t capacity = fr_max(wanted, buffer->capacity * 2);
    char *bytes = fr_allocate(memory, capacity, fr_column_alignment(column));
    if (bytes == NULL) {
        return false;
    }
    fr_column_move(NULL, column, bytes, buffer->bytes, kept);
    fr_buffer_release(memory, *buffer);
    *buffer = (fr_buffer){.bytes = bytes, .capacity = capacity};
    return true;
}

bool fr_column_reserve(fr_memory *memory, fr_image_column *column, size_t rows, bool copies) {
    const size_t bytes = fr_bounded_product(rows, column->size);
    return reserve_buffer(memory, column, &column->values, column->count, bytes) &&
           (!copies || reserve_buffer(memory, column, &column->copies, 0, bytes));
}

fr_result fr_column_copy(fr_env *env, const fr_component *component, fr_image_column *column,
                         const char *from, uint32_t begin, uint32_t count) {
    if (!fr_component_owns(component)) {
        return FR_OK;
    }
    const fr_result result =
        fr_values_copy(env, fr_values_of(component), column->copies.bytes + begin * column->size,
                       from, column->size, count);
    if (result == FR_OK) {
        column->copied = begin + count;
    } else if (component->hooks->desc.copy == NULL) {
        return fr_raise(FR_ERROR_STATE, "%s", fr_last_error_message());
    }
    return result;
}

fr_result fr_column_admit(fr_component_manager *components, const fr_image_column *column,
                          fr_component **component) {
    const fr_result result = fr_components_adopt(components, column->type->id, component);
    if (result == FR_OK && (*component)->transient) {
        return fr_raise(FR_ERROR_STATE,
                        "%s was not local when the snapshot was taken, but is in this registry; "
                        "call fr_component_register alike for both",
                        column->type->name);
    }
    if (result == FR_OK && column->hooks != NULL && fr_component_owns(*component) &&
        !fr_values_are_placed_alike(fr_values_of(*component),
                                    fr_values_with(column->type, column->hooks))) {
        return fr_raise(FR_ERROR_STATE,
                        "%s has gained or lost `construct` or `move` since the snapshot was taken; "
                        "call fr_component_register alike for both",
                        column->type->name);
    }
    if (result != FR_OK || column->size == 0 ||
        fr_component_owns(*component) == (column->hooks != NULL)) {
        return result;
    }
    return fr_raise(FR_ERROR_STATE,
                    "%s had %s when the snapshot was taken, but has %s in this registry; call "
                    "fr_component_register alike for both",
                    column->type->name, column->hooks != NULL ? "hooks" : "no hooks",
                    column->hooks != NULL ? "none" : "some");
}

void fr_column_destroy_values(fr_env *env, const fr_image_column *column, uint32_t begin,
                              uint32_t end) {
    if (column->hooks != NULL && column->size > 0 && begin < end) {
        fr_values_destroy(env, fr_values_with(column->type, column->hooks),
                          fr_image_value(column, begin), end - begin);
    }
}

void fr_column_empty(fr_env *env, fr_image_column *column) {
    fr_column_destroy_values(env, column, 0, column->count);
    column->count = 0;
    fr_hooks_hold(&column->hooks, NULL);
}

void fr_column_release(fr_env *env, fr_memory *memory, fr_image_column *column) {
    fr_column_empty(env, column);
    fr_buffer_release(memory, column->values);
    fr_buffer_release(memory, column->copies);
}
