#include "world/field/equal.h"

fr_shapes fr_shapes_in(const fr_component_manager *components, fr_type type) {
    const fr_shapes all = fr_shapes_of(type);
    const fr_layout *layout = all.count == 0 ? fr_layout_of(components, type) : NULL;
    return layout != NULL && layout->desc.fields != NULL
               ? (fr_shapes){NULL, layout->desc.fields, layout->desc.field_count}
               : all;
}

static bool arrays_equal(fr_equality how, const fr_shape_ *shape, const char *a, const char *b) {
    const size_t size = shape->field.size;
    bool same = true;
    for (size_t i = 0; same && i < shape->field.count; i++) {
        same = fr_elements_equal(how, shape, a + i * size, b + i * size);
    }
    return same;
}

bool fr_structs_equal(fr_equality how, fr_shapes members, const char *a, const char *b) {
    bool same = ++how.depth <= FR_MAX_SHAPE_DEPTH;
    for (size_t i = 0; same && i < members.count; i++) {
        const fr_shape_ member = fr_shape_at(members, i);
        same = arrays_equal(how, &member, a + member.field.offset, b + member.field.offset);
    }
    return same;
}

bool fr_elements_equal(fr_equality how, const fr_shape_ *shape, const char *a, const char *b) {
    const fr_field *field = &shape->field;
    if (fr_shape_is_list(shape)) {
        size_t counts[2] = {0};
        a = shape->items((char *)a, &counts[0]);
        b = shape->items((char *)b, &counts[1]);
        fr_shape_ item = shape->item();
        item.field.count *= counts[0];
        return counts[0] == counts[1] && arrays_equal(how, &item, a, b);
    }
    const bool is_struct = field->kind == FR_FIELD_STRUCT;
    const fr_shapes members =
        is_struct ? fr_shapes_in(how.components, field->type) : (fr_shapes){0};
    if (members.count > 0) {
        return fr_structs_equal(how, members, a, b);
    }
    const bool is_unlisted = is_struct || field->kind == FR_FIELD_OMITTED;
    return (is_unlisted && !how.sees_unlisted) || memcmp(a, b, field->size) == 0;
}
