#include "scene/write/component.h"

#include <inttypes.h>

#include "base/json/decimal.h"
#include "base/scope/report.h"
#include "scene/forms.h"

/* The `put_` functions follow fr_output_item. */
static void put_struct(fr_json_writer *writer, const fr_layout *layout, const char *value,
                       bool outermost);

static void put_integer(fr_json_writer *writer, const fr_field *field, int64_t value) {
    if (field->kind == FR_FIELD_SIGNED) {
        fr_output_format(writer, "%" PRId64, value);
    } else {
        fr_output_format(writer, "%" PRIu64, (uint64_t)value);
    }
}

static void put_flags(fr_json_writer *writer, const fr_enum *names, uint64_t bits) {
    fr_output_begin(writer, FR_JSON_ARRAY);
    for (uint64_t rest = bits; rest != 0 && fr_output_item(writer, NULL);) {
        const fr_enumerator *flag = fr_enum_next_flag(names, bits, &rest);
        if (flag == NULL) {
            fr_output_format(writer, "%" PRIu64, rest);
            break;
        }
        fr_output_string(writer, flag->name, strlen(flag->name));
    }
    fr_output_end(writer);
}

static void put_element(fr_json_writer *writer, const fr_member *member, const char *element) {
    const fr_field *field = member->field;
    if (member->nested != NULL) {
        put_struct(writer, member->nested, element, false);
        return;
    }
    const int64_t value = fr_enum_read(field, element);
    const fr_enumerator *named =
        member->names != NULL ? fr_enum_valued(member->names, value) : NULL;
    if (member->names != NULL && member->names->desc.flags) {
        put_flags(writer, member->names, (uint64_t)value);
    } else if (named != NULL) {
        fr_output_string(writer, named->name, strlen(named->name));
    } else if (field->kind == FR_FIELD_BOOL) {
        fr_output_put(writer, value != 0 ? "true" : "false");
    } else if (field->kind == FR_FIELD_FLOAT) {
        fr_output_put(writer, fr_real_to_json(element, field->size).chars);
    } else if (field->kind == FR_FIELD_ENTITY) {
        writer->put_handle(writer, (fr_entity)value);
    } else {
        put_integer(writer, field, value);
    }
}

/* Characters that fill their array would not load as a string, which leaves room for a zero. */
static void put_member(fr_json_writer *writer, const fr_member *member, const char *value) {
    const fr_field *field = member->field;
    const char *elements = value + field->offset;
    if (field->kind == FR_FIELD_CHAR && (field->count == 1 || elements[field->count - 1] == '\0')) {
        size_t size = field->count;
        while (size > 0 && elements[size - 1] == '\0') {
            size--;
        }
        fr_output_string(writer, elements, size);
    } else if (field->count == 1) {
        put_element(writer, member, elements);
    } else {
        fr_output_begin(writer, FR_JSON_ARRAY);
        for (size_t i = 0; i < field->count && fr_output_item(writer, NULL); i++) {
            put_element(writer, member, elements + i * field->size);
        }
        fr_output_end(writer);
    }
}

static void put_text_member(fr_json_writer *writer, const fr_layout *layout,
                            const fr_text_member *member, const char *value) {
    if (fr_layout_lost_members(layout)) {
        writer->failure = fr_class_raise_lost_members(layout->desc.context);
        return;
    }
    const uint32_t outer_depth = writer->hook_depth;
    const char *name = member->name != NULL ? member->name : layout->type->name;
    const bool was_sound = writer->failure == FR_OK;
    writer->hook_depth = writer->depth;
    writer->follows = false;
    fr_scope outer;
    fr_scope *scope = fr_scope_enter_anywhere(writer->text.env, &outer, FR_IN_COMPONENT_HOOK);
    const fr_result result = fr_layout_text_code(layout, member)
                                 ->write(layout->desc.context, value + member->offset, writer);
    fr_scope_leave(scope, &outer);
    if (was_sound && writer->failure != FR_OK && outer_depth == 0) {
        fr_set_error(writer->failure, "in %s%s%s, %s", layout->type->name,
                     member->name != NULL ? "." : "", member->name != NULL ? member->name : "",
                     fr_last_error_message());
    } else if (writer->failure == FR_OK && result != FR_OK) {
        writer->failure = fr_raise(result, "the `write` hook of %s returned %s; see why it fails",
                                   name, fr_result_name(result));
    } else if (writer->failure == FR_OK &&
               (writer->depth != writer->hook_depth || !writer->follows)) {
        writer->failure =
            fr_raise(FR_ERROR_ARGUMENT, "the `write` hook of %s must write one whole value", name);
    }
    writer->hook_depth = outer_depth;
}

static void put_members(fr_json_writer *writer, const fr_layout *layout, const char *value,
                        bool outermost) {
    for (size_t i = 0; i < layout->desc.field_count; i++) {
        if (fr_output_item(writer, layout->desc.fields[i].name)) {
            put_member(writer, &layout->members[i], value);
        }
    }
    for (size_t i = 0; outermost && i < layout->desc.text_member_count; i++) {
        if (fr_output_item(writer, layout->desc.text_members[i].name)) {
            put_text_member(writer, layout, &layout->desc.text_members[i], value);
        }
    }
}

static void put_struct(fr_json_writer *writer, const fr_layout *layout, const char *value,
                       bool outermost) {
    if (outermost && fr_whole_text_member(layout) != NULL) {
        put_text_member(writer, layout, layout->desc.text_members, value);
    } else if (fr_is_bare_enum(layout)) {
        put_member(writer, layout->first, value);
    } else {
        fr_output_begin(writer, FR_JSON_OBJECT);
        put_members(writer, layout, value, outermost && fr_whole_text_member(layout) == NULL);
        fr_output_end(writer);
    }
}

static void put_with_saved_bytes(fr_json_writer *writer, const fr_component *component,
                                 const char *value) {
    fr_output_begin(writer, FR_JSON_OBJECT);
    put_members(writer, component->layout, value, false);
    if (!fr_value_is_blank(fr_values_of(component), value) &&
        fr_output_item(writer, FR_BYTES_KEY)) {
        fr_writer saved = {.env = writer->text.env};
        fr_output_fail(writer, fr_layout_save(component, value, &saved));
        fr_output_string(writer, saved.bytes.items, saved.bytes.count);
        fr_writer_release(&saved);
    }
    fr_output_end(writer);
}

static void put_undescribed(fr_json_writer *writer, const fr_component *component,
                            const char *value) {
    fr_output_begin(writer, FR_JSON_OBJECT);
    if (!fr_value_is_blank(fr_values_of(component), value) &&
        fr_output_item(writer, FR_BYTES_KEY)) {
        fr_member member;
        fr_member_of_bytes(component->type, &member);
        put_member(writer, &member, value);
    }
    fr_output_end(writer);
}

void fr_output_component(fr_json_writer *writer, const fr_component *component, const char *value) {
    const fr_layout *layout = value != NULL ? component->layout : NULL;
    fr_output_key(writer, component->type->name);
    fr_output_restart(writer);
    if (!fr_output_item(writer, NULL)) {
        return;
    }
    if (fr_class_check_name(component->type) != FR_OK) {
        writer->failure = fr_last_error();
    } else if (fr_component_is_opaque(component) &&
               !fr_value_is_blank(fr_values_of(component), value) &&
               (layout == NULL ||
                (layout->desc.save == NULL && layout->desc.text_member_count == 0))) {
        writer->failure = fr_raise(FR_ERROR_STATE,
                                   "%s owns something that a scene cannot hold; give its "
                                   "description text members, or `save` and `load`",
                                   component->type->name);
    } else if (layout == NULL) {
        put_undescribed(writer, component, value);
    } else if (fr_has_saved_bytes(layout)) {
        put_with_saved_bytes(writer, component, value);
    } else {
        put_struct(writer, layout, value, true);
    }
}

fr_result fr_json_write(fr_json_writer *writer, const char *key, const fr_field *field,
                        const void *value) {
    if (writer == NULL) {
        return fr_report(NULL, __func__, fr_null_argument("writer"));
    }
    if (!fr_output_item(writer, key)) {
        return writer->failure;
    }
    fr_member member;
    const fr_result result = value != NULL ? fr_member_of_field(writer->components, field, &member)
                                           : fr_null_argument("value");
    if (result != FR_OK) {
        return fr_output_fail(writer, result);
    }
    if (member.nested != NULL && member.field->count == 1) {
        put_struct(writer, member.nested, (const char *)value + field->offset, true);
    } else {
        put_member(writer, &member, value);
    }
    return writer->failure;
}
