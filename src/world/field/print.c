#include "world/field/print.h"

#include <inttypes.h>

static const char *advance(const char *value, size_t offset) {
    return value != NULL ? value + offset : NULL;
}

static unsigned byte_at(const char *value, size_t offset) {
    return value != NULL ? (unsigned char)value[offset] : 0U;
}

/* One of these, wherever it lay in a struct that may be packed. */
typedef union number {
    uint64_t u64;
    uint32_t u32;
    uint16_t u16;
    uint8_t u8;
    float f32;
    double f64;
} number;

static uint64_t unsigned_of(number n, size_t size) {
    if (size <= 2) {
        return size == 1 ? n.u8 : n.u16;
    }
    return size == 4 ? n.u32 : n.u64;
}

static void print_integer(fr_text *text, const fr_field *field, number n) {
    const uint64_t bits = unsigned_of(n, field->size);
    const uint64_t sign = (uint64_t)1 << (field->size * 8 - 1);
    const bool negative = field->kind == FR_FIELD_SIGNED && bits >= sign;
    fr_text_add(text, "%s%" PRIu64, negative ? "-" : "", negative ? sign - (bits - sign) : bits);
}

static void print_flags(fr_text *text, const fr_enum *names, uint64_t bits) {
    uint64_t rest = bits;
    for (const char *separator = ""; rest != 0; separator = "|") {
        const fr_enumerator *flag = fr_enum_next_flag(names, bits, &rest);
        if (flag == NULL) {
            fr_text_add(text, "%s0x%" PRIx64, separator, rest);
            return;
        }
        fr_text_add(text, "%s%s", separator, flag->name);
    }
}

static void print_enum(fr_text *text, const fr_member *member, number n) {
    const int64_t value = fr_enum_read(member->field, (const char *)&n);
    const fr_enumerator *named = fr_enum_valued(member->names, value);
    if (member->names->desc.flags && value != 0) {
        print_flags(text, member->names, (uint64_t)value);
    } else if (named != NULL) {
        fr_text_add(text, "%s", named->name);
    } else {
        print_integer(text, member->field, n);
    }
}

static void print_char(fr_text *text, unsigned code, char quote) {
    if (code == (unsigned)quote || code == '\\') {
        fr_text_add(text, "\\%c", (int)code);
    } else if (code < ' ' || code == 0x7f || (code > 0x7f && quote == '\'')) {
        fr_text_add(text, "\\x%02x", code);
    } else {
        fr_text_add(text, "%c", (int)code);
    }
}

/* ---- What a C++ value owns ---- */

/* An enum's names are those of its declaration, as the registry may not have met the type. */
static void print_plain_item(fr_text *text, const fr_entity_manager *entities, fr_field field,
                             const char *element) {
    const fr_declaration_ *declared =
        field.kind == FR_FIELD_ENUM ? fr_type_entry_of(field.type)->declared : NULL;
    field.kind = field.kind == FR_FIELD_ENUM ? FR_FIELD_SIGNED : field.kind;
    for (size_t i = 0; declared != NULL && i < declared->count; i++) {
        /* Its low bytes, on the little-endian machines that Freyr runs on. */
        if (memcmp(&declared->enumerators[i].value, element, field.size) == 0) {
            fr_text_add(text, "%s", declared->enumerators[i].name);
            return;
        }
    }
    fr_print_element(text, entities, &(fr_member){.field = &field}, element);
}

static void print_shape(fr_text *text, const fr_entity_manager *entities, const fr_shape_ *shape,
                        const char *value, uint32_t depth);

static void print_item(fr_text *text, const fr_entity_manager *entities, const fr_shape_ *shape,
                       const char *element, uint32_t depth) {
    if (depth == FR_MAX_NESTING) {
        fr_text_add(text, "...");
    } else if (fr_shape_is_list(shape)) {
        const fr_shape_ item = shape->item();
        size_t count = 0;
        const char *items = shape->items((char *)element, &count);
        if (shape->is_text) {
            fr_print_chars(text, items, count);
            return;
        }
        fr_text_add(text, "[");
        for (size_t i = 0; i < count; i++) {
            fr_text_add(text, "%s", i > 0 ? ", " : "");
            print_shape(text, entities, &item, items + i * item.field.size * item.field.count,
                        depth + 1);
        }
        fr_text_add(text, "]");
    } else if (shape->field.kind == FR_FIELD_STRUCT) {
        const fr_shapes all = fr_shapes_of(shape->field.type);
        const char *separator = "";
        fr_text_add(text, "{");
        for (size_t i = 0; i < all.count; i++) {
            const fr_shape_ member = fr_shape_at(all, i);
            if (member.field.kind != FR_FIELD_OMITTED) {
                fr_text_add(text, "%s%s: ", separator, member.field.name);
                print_shape(text, entities, &member, element, depth + 1);
                separator = ", ";
            }
        }
        fr_text_add(text, "}");
    } else {
        print_plain_item(text, entities, shape->field, element);
    }
}

/* `value` is that of the struct or the item that has the shape. */
static void print_shape(fr_text *text, const fr_entity_manager *entities, const fr_shape_ *shape,
                        const char *value, uint32_t depth) {
    const fr_field *field = &shape->field;
    if (field->count == 1) {
        print_item(text, entities, shape, value + field->offset, depth);
    } else if (field->kind == FR_FIELD_CHAR && !shape->is_owned) {
        fr_print_text(text, value + field->offset, field->count);
    } else {
        for (size_t i = 0; i < field->count; i++) {
            fr_text_add(text, "%s", i > 0 ? ", " : "[");
            print_item(text, entities, shape, value + field->offset + i * field->size, depth);
        }
        fr_text_add(text, "]");
    }
}

void fr_print_shape_element(fr_text *text, const fr_entity_manager *entities,
                            const fr_shape_ *shape, const char *element) {
    print_item(text, entities, shape, element, 0);
}

static void print_owned_members(fr_text *text, const fr_entity_manager *entities,
                                const fr_layout *layout, const char *value) {
    const fr_class *known = value != NULL ? fr_layout_class(layout) : NULL;
    const char *separator = layout->desc.field_count > 0 ? ", " : "";
    for (size_t i = 0; known != NULL && !known->unloaded && i < known->member_count; i++) {
        if (known->members[i].is_owned) {
            fr_text_add(text, "%s%s: ", separator, known->members[i].field.name);
            print_shape(text, entities, &known->members[i], value, 0);
            separator = ", ";
        }
    }
}

/* ---- Described values ---- */

static void print_struct(fr_text *text, const fr_entity_manager *entities, const fr_layout *layout,
                         const char *value) {
    if (layout->names != NULL && layout->desc.field_count == 1) {
        fr_print_member(text, entities, layout->first,
                        advance(value, layout->first->field->offset));
        return;
    }
    fr_text_add(text, "{");
    for (size_t i = 0; i < layout->desc.field_count; i++) {
        const fr_member *member = &layout->members[i];
        fr_text_add(text, "%s%s: ", i > 0 ? ", " : "", member->field->name);
        fr_print_member(text, entities, member, advance(value, member->field->offset));
    }
    print_owned_members(text, entities, layout, value);
    fr_text_add(text, "}");
}

void fr_print_entity(fr_text *text, fr_entity entity) {
    if (entity == FR_NO_ENTITY) {
        fr_text_add(text, "none");
    } else {
        fr_text_add(text, "#%u.%u", fr_index_of(entity), (uint32_t)(entity >> 32));
    }
}

void fr_print_chars(fr_text *text, const char *chars, size_t count) {
    fr_text_add(text, "\"");
    for (size_t i = 0; i < count; i++) {
        print_char(text, byte_at(chars, i), '"');
    }
    fr_text_add(text, "\"");
}

void fr_print_text(fr_text *text, const char *chars, size_t most) {
    size_t count = 0;
    while (count < most && byte_at(chars, count) != 0) {
        count++;
    }
    fr_print_chars(text, chars, count);
}

void fr_print_named_entity(fr_text *text, const fr_entity_manager *entities, fr_entity entity) {
    fr_short_path room;
    const char *path = entities->namer.path_of(entities->namer.store, entity, &room);
    fr_print_entity(text, entity);
    if (path != NULL) {
        fr_text_add(text, " ");
        fr_print_text(text, path, SIZE_MAX);
    }
}

fr_entity_label fr_label_of(const fr_entity_manager *entities, fr_entity entity) {
    fr_entity_label label;
    fr_text text = fr_text_over(label.text, sizeof label.text);
    fr_print_named_entity(&text, entities, entity);
    return label;
}

void fr_print_element(fr_text *text, const fr_entity_manager *entities, const fr_member *member,
                      const char *element) {
    const fr_field *field = member->field;
    if (member->nested != NULL) {
        print_struct(text, entities, member->nested, element);
        return;
    }
    number n = {0};
    if (element != NULL) {
        memcpy(&n, element, field->size);
    }
    if (member->names != NULL) {
        print_enum(text, member, n);
    } else if (field->kind == FR_FIELD_BOOL) {
        fr_text_add(text, "%s", n.u8 != 0 ? "true" : "false");
    } else if (field->kind == FR_FIELD_CHAR) {
        fr_text_add(text, "'");
        print_char(text, n.u8, '\'');
        fr_text_add(text, "'");
    } else if (field->kind == FR_FIELD_FLOAT) {
        const bool single = field->size == 4;
        fr_text_add(text, "%s", fr_text_of_real(single ? (double)n.f32 : n.f64, single).chars);
    } else if (field->kind == FR_FIELD_ENTITY) {
        fr_print_named_entity(text, entities, n.u64);
    } else {
        print_integer(text, field, n);
    }
}

void fr_print_member(fr_text *text, const fr_entity_manager *entities, const fr_member *member,
                     const char *elements) {
    const fr_field *field = member->field;
    if (field->count == 1) {
        fr_print_element(text, entities, member, elements);
    } else if (field->kind == FR_FIELD_CHAR) {
        fr_print_text(text, elements, field->count);
    } else {
        for (size_t i = 0; i < field->count; i++) {
            fr_text_add(text, "%s", i > 0 ? ", " : "[");
            fr_print_element(text, entities, member, advance(elements, i * field->size));
        }
        fr_text_add(text, "]");
    }
}

void fr_print_value(fr_text *text, const fr_entity_manager *entities, const fr_type_entry *type,
                    const fr_layout *layout, const char *value) {
    if (layout != NULL) {
        print_struct(text, entities, layout, value);
    } else if (type->size == 0) {
        fr_text_add(text, "{}");
    } else {
        for (size_t i = 0; i < type->size; i++) {
            fr_text_add(text, "%s%02x", i > 0 ? " " : "", byte_at(value, i));
        }
    }
}
