#include "scene/reload/members.h"

/* The same place in each value. */
typedef struct versions {
    const fr_component_manager *components;
    const char *old;
    char *edited;
    char *target; /* NULL to compare only */
} versions;

static versions versions_at(versions outer, size_t offset) {
    return (versions){outer.components, outer.old + offset, outer.edited + offset,
                      outer.target != NULL ? outer.target + offset : NULL};
}

/* A plain struct may be described to this registry alone. */
static fr_shapes shapes_within(const fr_component_manager *components, fr_type type) {
    const fr_shapes all = fr_shapes_of(type);
    const fr_layout *layout = all.count == 0 ? fr_layout_of(components, type) : NULL;
    return layout != NULL ? (fr_shapes){NULL, layout->desc.fields, layout->desc.field_count} : all;
}

/* Each of these gives whether anything was edited. */
static bool carry_array(versions at, const fr_shape_ *shape);

static bool carry_bytes(versions at, size_t size) {
    const bool edited = memcmp(at.old, at.edited, size) != 0;
    for (size_t i = 0; at.target != NULL && i < size; i++) {
        const char had = at.target[i];
        at.target[i] = (edited ? at.edited : at.target)[i];
        at.edited[i] = had;
    }
    return edited;
}

/* A list is edited as a whole. */
static bool carry_list(versions at, const fr_shape_ *list) {
    size_t old_count = 0;
    size_t count = 0;
    const versions items = {at.components, list->items((char *)at.old, &old_count),
                            list->items(at.edited, &count), NULL};
    fr_shape_ item = list->item();
    item.field.count *= count;
    const bool edited = count != old_count || (count > 0 && carry_array(items, &item));
    if (edited && at.target != NULL) {
        list->swap(at.target, at.edited);
    }
    return edited;
}

static bool carry_struct(versions at, fr_shapes all) {
    bool any = false;
    for (size_t i = 0; i < all.count; i++) {
        const fr_shape_ member = fr_shape_at(all, i);
        any |= member.field.kind != FR_FIELD_OMITTED && carry_array(at, &member);
    }
    return any;
}

/* Text is one value, and any other array as many as it has elements. */
static bool carry_array(versions at, const fr_shape_ *shape) {
    const fr_field *field = &shape->field;
    const bool is_list = fr_shape_is_list(shape);
    if (!is_list && field->kind == FR_FIELD_CHAR) {
        return carry_bytes(versions_at(at, field->offset), field->count);
    }
    const fr_shapes members = !is_list && field->kind == FR_FIELD_STRUCT
                                  ? shapes_within(at.components, field->type)
                                  : (fr_shapes){0};
    bool any = false;
    for (size_t i = 0; i < field->count; i++) {
        const versions element = versions_at(at, field->offset + i * field->size);
        any |= is_list             ? carry_list(element, shape)
               : members.count > 0 ? carry_struct(element, members)
                                   : carry_bytes(element, field->size);
    }
    return any;
}

bool fr_members_differ(const fr_component_manager *components, fr_type type, const char *old,
                       const char *edited) {
    return carry_struct((versions){components, old, (char *)edited, NULL}, fr_shapes_of(type));
}

void fr_members_carry(const fr_component_manager *components, fr_type type, const char *old,
                      char *edited, char *target) {
    versions all = {components, .old = old};
    all.edited = edited;
    all.target = target;
    carry_struct(all, fr_shapes_of(type));
}
