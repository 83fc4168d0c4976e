#include "cpp/shape.h"

#include <string.h>

#include "base/error.h"

fr_result fr_shape_undescribed(fr_type type) {
    return fr_raise(FR_ERROR_STATE, "%s is in a list, and is not described; give it FR_MEMBERS",
                    fr_type_name(type));
}

fr_result fr_shape_too_deep(fr_result result) {
    return fr_raise(result, "lists and structs nest more than %u deep; flatten them",
                    FR_MAX_SHAPE_DEPTH);
}

fr_result fr_shape_refill(const fr_shape_ *list, char *value, size_t count, char **items) {
    if (!list->refill(value, count)) {
        return fr_no_memory();
    }
    *items = list->items(value, &count);
    return FR_OK;
}

typedef struct remapping {
    fr_entity (*map)(void *context, fr_entity entity);
    void *context;
} remapping;

/* A list has the kind of its innermost items. */
static void remap_shape(const remapping *job, const fr_shape_ *shape, char *value) {
    const fr_field *field = &shape->field;
    const bool may_hold = field->kind == FR_FIELD_ENTITY || field->kind == FR_FIELD_STRUCT;
    for (size_t i = 0; may_hold && i < field->count; i++) {
        char *element = value + field->offset + i * field->size;
        if (fr_shape_is_list(shape)) {
            fr_shape_ item = shape->item();
            size_t count = 0;
            char *items = shape->items(element, &count);
            item.field.count *= count;
            remap_shape(job, &item, items);
        } else if (field->kind == FR_FIELD_STRUCT) {
            const fr_shapes all = fr_shapes_of(field->type);
            for (size_t k = 0; k < all.count; k++) {
                const fr_shape_ member = fr_shape_at(all, k);
                remap_shape(job, &member, element);
            }
        } else {
            fr_entity entity; /* copied, as the struct may be packed */
            memcpy(&entity, element, sizeof entity);
            entity = job->map(job->context, entity);
            memcpy(element, &entity, sizeof entity);
        }
    }
}

void fr_shapes_remap(const fr_class *self, char *value,
                     fr_entity (*map)(void *context, fr_entity entity), void *context) {
    for (size_t i = 0; i < self->member_count; i++) {
        if (self->members[i].is_owned) {
            remap_shape(&(remapping){map, context}, &self->members[i], value);
        }
    }
}
