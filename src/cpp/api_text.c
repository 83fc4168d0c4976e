/* The private calls by which scenes read and write what a C++ value owns: a string as a string, a
 * list or an array as an array, and a struct as an object. */
#include <string.h>

#include "cpp/shape.h"

/* The scene's own calls take the rest. */
static bool is_walked(const fr_shape_ *shape) {
    return fr_shape_is_list(shape) || (shape->is_owned && shape->field.count > 1);
}

static fr_shape_ element_of(const fr_shape_ *array) {
    fr_shape_ element = *array;
    element.field.count = 1;
    return element;
}

static fr_result read_items(const fr_shape_ *item, char *items, const fr_json *json) {
    fr_result result = FR_OK;
    for (fr_json each = fr_json_first(json); result == FR_OK && each.kind != 0;
         each = fr_json_next(&each), items += item->field.size * item->field.count) {
        result = fr_shape_read_(item, items, &each);
    }
    return result;
}

/* A list is replaced. A struct or an array keeps what the text leaves out. */
fr_result fr_shape_read_(const fr_shape_ *shape, void *member, const fr_json *json) {
    if (!is_walked(shape)) {
        return fr_json_read(json, &shape->field, member);
    }
    if (json->kind != fr_shape_json_kind(shape)) {
        return fr_json_refuse(json, fr_shape_json_kind(shape) == FR_JSON_STRING
                                        ? "write a string here"
                                        : "write an array here");
    }
    if (shape->field.count > 1) {
        const fr_shape_ element = element_of(shape);
        return json->count <= shape->field.count
                   ? read_items(&element, member, json)
                   : fr_json_refuse(json, "this has more items than the array; drop some");
    }
    char *items = NULL;
    const fr_result result = fr_shape_refill(shape, member, json->count, &items);
    if (result != FR_OK || json->count == 0) {
        return result;
    }
    if (json->kind == FR_JSON_STRING) {
        memcpy(items, json->text, json->count);
        return FR_OK;
    }
    const fr_shape_ item = shape->item();
    return read_items(&item, items, json);
}

fr_result fr_shape_write_(const fr_shape_ *shape, const void *member, fr_json_writer *writer) {
    if (!is_walked(shape)) {
        return fr_json_write(writer, NULL, &shape->field, member);
    }
    size_t count = shape->field.count;
    const fr_shape_ item = count > 1 ? element_of(shape) : shape->item();
    const char *items = count > 1 ? member : shape->items((char *)member, &count);
    if (fr_shape_json_kind(shape) == FR_JSON_STRING) {
        return fr_json_write_text(writer, NULL, count > 0 ? items : "", count);
    }
    fr_result result = fr_json_begin(writer, NULL, FR_JSON_ARRAY);
    for (size_t i = 0; result == FR_OK && i < count; i++) {
        result = fr_shape_write_(&item, items + i * item.field.size * item.field.count, writer);
    }
    return result != FR_OK ? result : fr_json_end(writer);
}
