#include "persist/compare/owned.h"

#include "world/field/print.h"

/* Of a long text, so many characters before the difference are shown. */
#define CHARS_BEFORE 24U

/* The same place in both values. */
typedef struct pair {
    const char *at[2];
} pair;

static pair advance_both(pair both, size_t offset) {
    return (pair){{both.at[0] + offset, both.at[1] + offset}};
}

static bool find_in_shape(fr_owned_side sides[2], const fr_shape_ *shape, pair values,
                          fr_text path);

static bool find_in_members(fr_owned_side sides[2], fr_shapes all, pair values, fr_text path) {
    for (size_t i = 0; i < all.count; i++) {
        const fr_shape_ member = fr_shape_at(all, i);
        fr_text longer = path;
        fr_text_add(&longer, "%s%s", path.length > 0 ? "." : "", member.field.name);
        if (member.field.kind != FR_FIELD_OMITTED &&
            find_in_shape(sides, &member, values, longer)) {
            return true;
        }
    }
    return false;
}

static bool find_in_text(fr_owned_side sides[2], pair chars, const size_t counts[2]) {
    size_t same = 0;
    while (same < fr_min(counts[0], counts[1]) && chars.at[0][same] == chars.at[1][same]) {
        same++;
    }
    if (same == fr_max(counts[0], counts[1])) {
        return false;
    }
    size_t first = same - fr_min(same, CHARS_BEFORE);
    while (first > 0 && ((unsigned char)chars.at[0][first] & 0xC0) == 0x80) {
        first--; /* to the start of a character of UTF-8 */
    }
    for (size_t i = 0; i < 2; i++) {
        fr_text_add(&sides[i].shown, "%s", first > 0 ? "..." : "");
        fr_print_chars(&sides[i].shown, counts[i] > 0 ? chars.at[i] + first : "",
                       counts[i] - first);
    }
    return true;
}

static bool find_in_list(fr_owned_side sides[2], const fr_shape_ *list, pair lists, fr_text path) {
    size_t counts[2] = {0, 0};
    const pair items = {{list->items((char *)lists.at[0], &counts[0]),
                         list->items((char *)lists.at[1], &counts[1])}};
    if (list->is_text) {
        return find_in_text(sides, items, counts);
    }
    for (size_t i = 0; counts[0] != counts[1] && i < 2; i++) {
        fr_text_add(&sides[i].shown, "%zu item%s", counts[i], counts[i] == 1 ? "" : "s");
    }
    const fr_shape_ item = list->item();
    bool found = counts[0] != counts[1];
    for (size_t i = 0; !found && i < counts[0]; i++) {
        fr_text longer = path;
        fr_text_add(&longer, "[%zu]", i);
        found = find_in_shape(sides, &item,
                              advance_both(items, i * item.field.size * item.field.count), longer);
    }
    return found;
}

static bool find_in_element(fr_owned_side sides[2], const fr_shape_ *shape, pair elements,
                            fr_text path) {
    if (fr_shape_is_list(shape)) {
        return find_in_list(sides, shape, elements, path);
    }
    if (shape->field.kind == FR_FIELD_STRUCT) {
        return find_in_members(sides, fr_shapes_of(shape->field.type), elements, path);
    }
    const bool found = memcmp(elements.at[0], elements.at[1], shape->field.size) != 0;
    for (size_t i = 0; found && i < 2; i++) {
        fr_print_shape_element(&sides[i].shown, sides[i].entities, shape, elements.at[i]);
    }
    return found;
}

/* Each step that adds to its copy of the path ends the text there, so the last one stands. */
static bool find_in_shape(fr_owned_side sides[2], const fr_shape_ *shape, pair values,
                          fr_text path) {
    const fr_field *field = &shape->field;
    bool found = false;
    for (size_t i = 0; !found && i < field->count; i++) {
        fr_text longer = path;
        if (field->count > 1) {
            fr_text_add(&longer, "[%zu]", i);
        }
        found = find_in_element(sides, shape, advance_both(values, field->offset + i * field->size),
                                longer);
    }
    return found;
}

bool fr_owned_find_difference(const fr_class *known, fr_owned_side sides[2], fr_text path) {
    return find_in_members(sides, fr_class_shapes(known), (pair){{sides[0].value, sides[1].value}},
                           path);
}
