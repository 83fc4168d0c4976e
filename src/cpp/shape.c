#include "cpp/shape.h"

#include <string.h>

#include "base/bytes.h"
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

/* The structs around the one that is being hashed. A list may lead back to any of them, so a walk
 * must neither go on there nor define their types. */
typedef struct surrounding {
    const struct surrounding *outer;
    const fr_shape_ *shape;
} surrounding;

static _Thread_local const surrounding *innermost;

fr_type fr_shape_id_(fr_type (*id)(void), bool is_owned) {
    const surrounding *walk = innermost;
    innermost = NULL;
    const fr_type type = walk == NULL || !is_owned ? id() : 0;
    innermost = walk;
    return type;
}

static fr_type hash_members(const fr_shape_ *members, size_t count);

static uint64_t hash_shape(const fr_shape_ *shape) {
    const fr_field *field = &shape->field;
    uint64_t hash = fr_mix(fr_mix(fr_mix(field->kind, field->offset), field->size), field->count);
    if (!shape->is_owned) {
        return fr_mix(hash, field->type);
    }
    for (const surrounding *at = innermost; at != NULL; at = at->outer, hash++) {
        if (shape->describe != NULL && at->shape->describe == shape->describe) {
            return hash;
        }
    }
    const surrounding here = {innermost, shape};
    innermost = &here;
    if (shape->describe != NULL) {
        hash = fr_mix(hash, shape->describe(hash_members));
    } else {
        const fr_shape_ item = shape->item();
        hash = fr_mix(hash, hash_shape(&item));
    }
    innermost = here.outer;
    return hash;
}

/* In any order, as FR_MEMBERS may list them. It has the type of what `describe` calls. */
static fr_type hash_members(const fr_shape_ *members, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash += fr_mix_text(hash_shape(&members[i]), members[i].field.name);
    }
    return (fr_type)(hash >> 32 ^ hash);
}

uint32_t fr_shapes_fingerprint(const fr_shape_ *members, size_t count) {
    bool owns = false;
    for (size_t i = 0; i < count; i++) {
        owns = owns || members[i].is_owned;
    }
    return owns ? hash_members(members, count) | 1U : 0;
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
