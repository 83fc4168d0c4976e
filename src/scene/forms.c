#include "scene/forms.h"

#include "world/field/declared.h"

const fr_type_entry *fr_scene_type_like(const fr_component_manager *components,
                                        const fr_type_entry *type) {
    const fr_component *held = fr_components_namesake(components, type);
    if (held != NULL) {
        return held->type;
    }
    return fr_type_meant(type->oldest_namesake, &(bool){false});
}

fr_result fr_member_of_field(fr_component_manager *components, const fr_field *field,
                             fr_member *member) {
    if (field == NULL) {
        return fr_null_argument("field");
    }
    *member = (fr_member){.field = &member->integer, .integer = *field};
    fr_field *copy = &member->integer;
    copy->count = fr_max(copy->count, 1);
    if (field->kind == FR_FIELD_STRUCT || field->kind == FR_FIELD_ENUM) {
        const fr_result result = fr_layout_require(components, field->type);
        fr_layout *layout = fr_layout_of(components, field->type);
        if (result != FR_OK) {
            return result;
        }
        if (layout == NULL || (field->kind == FR_FIELD_ENUM && layout->names == NULL)) {
            return fr_raise(FR_ERROR_ARGUMENT, "the field holds %s; describe that first",
                            fr_type_name(field->type));
        }
        copy->size = copy->size != 0 ? copy->size : layout->type->size;
        member->nested = field->kind == FR_FIELD_STRUCT ? layout : NULL;
        member->names = field->kind == FR_FIELD_ENUM ? layout->names : NULL;
        copy->kind = member->names != NULL ? FR_FIELD_SIGNED : copy->kind;
    } else if (copy->size == 0 && (field->kind < FR_FIELD_SIGNED || field->kind > FR_FIELD_FLOAT)) {
        copy->size = field->kind == FR_FIELD_ENTITY ? sizeof(fr_entity) : 1;
    }
    if (member->nested != NULL ? copy->size != member->nested->type->size
                               : !fr_field_kind_has_size(copy->kind, copy->size)) {
        return fr_raise(FR_ERROR_ARGUMENT, "the field has a size that its kind cannot have");
    }
    if (member->names != NULL) {
        copy->kind = fr_enum_integer_kind(member->names, copy->size);
    }
    return FR_OK;
}

void fr_member_of_bytes(const fr_type_entry *type, fr_member *member) {
    *member = (fr_member){.field = &member->integer,
                          .integer = {FR_BYTES_KEY, FR_FIELD_UNSIGNED, 0, 0, 1, type->size}};
}

bool fr_has_defaults(const fr_layout *layout) {
    bool found = layout->desc.defaults != NULL;
    for (const fr_member *at = layout->first; !found && at != NULL; at = fr_member_next(at)) {
        found = at->nested != NULL && fr_has_defaults(at->nested);
    }
    return found;
}

void fr_fields_copy(const fr_layout *layout, char *to, const char *from) {
    for (const fr_member *at = layout->first; at != NULL; at = fr_member_next(at)) {
        const fr_field *field = at->field;
        for (size_t i = 0; at->nested != NULL && i < field->count; i++) {
            const size_t offset = field->offset + i * field->size;
            fr_fields_copy(at->nested, to + offset, from + offset);
        }
        if (at->nested == NULL) {
            memcpy(to + field->offset, from + field->offset, field->size * field->count);
        }
    }
}

void fr_fields_default(const fr_layout *layout, char *value) {
    if (layout->desc.defaults != NULL) {
        fr_fields_copy(layout, value, layout->desc.defaults);
        return;
    }
    if (fr_values_by_class(layout->type).hooks != NULL) {
        return; /* its constructor has set them */
    }
    for (const fr_member *at = layout->first; at != NULL; at = fr_member_next(at)) {
        for (size_t i = 0; at->nested != NULL && i < at->field->count; i++) {
            fr_fields_default(at->nested, value + at->field->offset + i * at->field->size);
        }
    }
}
