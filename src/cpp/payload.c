/* The items of a list go member by member, so that names and kinds are written once for all. */
#include "cpp/payload.h"

#include "cpp/shape.h"
#include "persist/save/encoder.h"
#include "persist/save/number.h"

/* Follows the kinds of fields. */
#define LIST_KIND 64

/* The same place in `count` neighbouring items. */
typedef struct places {
    char *first;
    size_t stride;
    size_t count;
    uint32_t depth;
} places;

/* Of one element of a member, or of an item. */
static places places_within(places outer, const fr_field *field, size_t element) {
    outer.first += field->offset + element * field->size;
    outer.depth++;
    return outer;
}

/* An enum is kept as its number. */
static fr_field_kind stored_kind(const fr_field *field) {
    return field->kind == FR_FIELD_ENUM ? FR_FIELD_SIGNED : field->kind;
}

/* The outermost struct's other members are fields of the type. */
static bool is_in_payload(const fr_shape_ *member, places at) {
    return at.depth == 0 ? member->is_owned : member->field.kind != FR_FIELD_OMITTED;
}

/* ---- Saving ---- */

static fr_result put_array(fr_writer *writer, const fr_shape_ *shape, places at);

static fr_result put_members(fr_writer *writer, fr_shapes all, places at) {
    const size_t count_at = fr_put_blank(writer, sizeof(uint32_t));
    size_t count = 0;
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < all.count; i++) {
        const fr_shape_ member = fr_shape_at(all, i);
        if (is_in_payload(&member, at)) {
            fr_writer_append(writer, member.field.name, strlen(member.field.name) + 1);
            const size_t length_at = fr_put_blank(writer, sizeof(uint32_t));
            result = put_array(writer, &member, at);
            fr_fill_blank(writer, length_at, writer->bytes.count - length_at - sizeof(uint32_t),
                          sizeof(uint32_t));
            count++;
        }
    }
    fr_fill_blank(writer, count_at, count, sizeof(uint32_t));
    return result;
}

static fr_result put_lists(fr_writer *writer, const fr_shape_ *list, places at) {
    const fr_shape_ item = list->item();
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < at.count; i++) {
        places items = {.stride = item.field.size * item.field.count, .depth = at.depth};
        items.first = list->items(at.first + i * at.stride, &items.count);
        fr_put_u32(writer, items.count);
        result = items.count > 0 ? put_array(writer, &item, items) : FR_OK;
    }
    return result;
}

static fr_result put_element(fr_writer *writer, const fr_shape_ *shape, places at) {
    const fr_field *field = &shape->field;
    fr_put_number(writer, fr_shape_is_list(shape) ? LIST_KIND : stored_kind(field), 1);
    if (fr_shape_is_list(shape)) {
        return put_lists(writer, shape, at);
    }
    if (field->kind == FR_FIELD_STRUCT) {
        const fr_shapes all = fr_shapes_of(field->type);
        return all.count > 0 ? put_members(writer, all, at) : fr_shape_undescribed(field->type);
    }
    fr_put_number(writer, field->size, 1);
    const size_t adjacent = at.stride == field->size ? at.count : 1;
    for (size_t i = 0; i < at.count; i += adjacent) {
        fr_writer_append(writer, at.first + i * at.stride, adjacent * field->size);
    }
    return FR_OK;
}

static fr_result put_array(fr_writer *writer, const fr_shape_ *shape, places at) {
    fr_result result = at.depth < FR_MAX_SHAPE_DEPTH ? FR_OK : fr_shape_too_deep(FR_ERROR_LIMIT);
    fr_put_u32(writer, shape->field.count);
    for (size_t i = 0; result == FR_OK && i < shape->field.count; i++) {
        result = put_element(writer, shape, places_within(at, &shape->field, i));
    }
    return result;
}

fr_result fr_payload_save(void *context, const void *value, fr_writer *writer) {
    const fr_class *self = fr_class_successor(context);
    return self->member_count > 0
               ? put_members(writer, fr_class_shapes(self), (places){(char *)value, .count = 1})
               : fr_class_raise_lost_members(context);
}

/* ---- Loading ---- */

typedef struct unread {
    const char *bytes;
    size_t size;
    const char *member; /* for messages */
    bool skips;         /* what does not suit its member */
} unread;

static fr_result refuse_change(const unread *in, const char *fault) {
    return fr_raise(FR_ERROR_FORMAT, "the member `%s` %s, or set skip_unknown", in->member, fault);
}

static fr_result cut_short(const unread *in) {
    return fr_raise(FR_ERROR_FORMAT,
                    "the member `%s` is corrupt in the save; load another copy of it", in->member);
}

/* NULL if there are fewer. */
static const char *take_bytes(unread *in, size_t count, size_t size) {
    if (count > in->size / size) {
        return NULL;
    }
    in->bytes += count * size;
    in->size -= count * size;
    return in->bytes - count * size;
}

static bool take_number(unread *in, size_t size, uint32_t *number) {
    const char *bytes = take_bytes(in, 1, size);
    *number = 0;
    return bytes != NULL && memcpy(number, bytes, size) != NULL;
}

/* False if it is corrupt. `own` gets the member's name and array. */
static bool take_member(unread *in, unread *own) {
    const char *end = in->size > 0 ? memchr(in->bytes, '\0', in->size) : NULL;
    const char *name = end != NULL ? take_bytes(in, (size_t)(end - in->bytes) + 1, 1) : NULL;
    uint32_t length = 0;
    const char *bytes =
        name != NULL && take_number(in, sizeof length, &length) ? take_bytes(in, length, 1) : NULL;
    *own = (unread){bytes, length, name, in->skips};
    return bytes != NULL;
}

/* What precedes an element's values. */
typedef struct heading {
    uint32_t kind;
    uint32_t size; /* of a number */
} heading;

static bool take_heading(unread *in, heading *head) {
    *head = (heading){0};
    return take_number(in, 1, &head->kind) &&
           (head->kind == LIST_KIND || head->kind == FR_FIELD_STRUCT ||
            (head->kind < FR_FIELD_STRUCT && take_number(in, 1, &head->size) &&
             fr_field_kind_has_size((fr_field_kind)head->kind, head->size)));
}

static fr_field number_field(fr_field_kind kind, size_t size) {
    return (fr_field){.kind = kind, .size = size, .count = 1};
}

static bool suits(heading head, const fr_shape_ *shape) {
    if (fr_shape_is_list(shape) || head.kind == LIST_KIND) {
        return fr_shape_is_list(shape) && head.kind == LIST_KIND;
    }
    const fr_field from = number_field((fr_field_kind)head.kind, head.size);
    const fr_field to = number_field(stored_kind(&shape->field), shape->field.size);
    return fr_number_convertible(&to, &from);
}

/* ---- Passing over ---- */

/* These two give false if it is corrupt, and set `any` unless all is zero or empty. Only the count
 * and the depth of `at` matter. */
static bool pass_array(unread *in, places at, bool *any);

static bool pass_element(unread *in, heading head, places at, bool *any) {
    uint32_t count = 0;
    bool sound = true;
    if (head.kind == LIST_KIND) {
        for (size_t i = 0; sound && i < at.count; i++) {
            sound =
                take_number(in, sizeof count, &count) &&
                (count == 0 || pass_array(in, (places){.count = count, .depth = at.depth}, any));
            *any = *any || count > 0;
        }
    } else if (head.kind == FR_FIELD_STRUCT) {
        sound = take_number(in, sizeof count, &count);
        for (unread own; sound && count > 0; count--) {
            sound = take_member(in, &own) && pass_array(&own, at, any);
        }
    } else {
        const char *bytes = take_bytes(in, at.count, head.size);
        sound = bytes != NULL;
        *any = *any || (sound && !fr_is_zero(bytes, at.count * head.size));
    }
    return sound;
}

static bool pass_array(unread *in, places at, bool *any) {
    uint32_t count = 0;
    bool sound = at.depth++ < FR_MAX_SHAPE_DEPTH && take_number(in, sizeof count, &count);
    for (heading head; sound && count > 0; count--) {
        sound = take_heading(in, &head) && pass_element(in, head, at, any);
    }
    return sound;
}

/* ---- Reading into members ---- */

static fr_result get_array(unread *in, const fr_shape_ *shape, places at);

/* One that the type no longer has is passed over, and one that the save lacks stays as it is. One
 * that is a field by now is read too. */
static fr_result get_member(unread *in, fr_shapes all, places at) {
    unread own;
    if (!take_member(in, &own)) {
        return cut_short(in);
    }
    for (size_t i = 0; i < all.count; i++) {
        const fr_shape_ member = fr_shape_at(all, i);
        if (member.field.kind != FR_FIELD_OMITTED && strcmp(member.field.name, own.member) == 0) {
            const fr_result result = get_array(&own, &member, at);
            return result == FR_OK && own.size > 0 ? cut_short(&own) : result;
        }
    }
    return FR_OK;
}

static fr_result get_members(unread *in, fr_shapes all, places at) {
    uint32_t count = 0;
    fr_result result = take_number(in, sizeof count, &count) ? FR_OK : cut_short(in);
    for (uint32_t i = 0; result == FR_OK && i < count; i++) {
        result = get_member(in, all, at);
    }
    return result;
}

/* Whether the array that comes next would be skipped from its first element on. */
static bool skips_items(unread in, const fr_shape_ *item) {
    uint32_t count = 0;
    heading head;
    return in.skips && take_number(&in, sizeof count, &count) && take_heading(&in, &head) &&
           !suits(head, item);
}

/* An item takes a byte at least, which keeps a corrupt count from taking all memory. */
static fr_result get_lists(unread *in, const fr_shape_ *list, places at) {
    const fr_shape_ item = list->item();
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < at.count; i++) {
        uint32_t count = 0;
        if (!take_number(in, sizeof count, &count) || count > in->size) {
            return cut_short(in);
        }
        places items = {NULL, item.field.size * item.field.count, count, at.depth};
        if (count > 0 && skips_items(*in, &item)) {
            result = pass_array(in, items, &(bool){false}) ? FR_OK : cut_short(in);
        } else {
            result = fr_shape_refill(list, at.first + i * at.stride, count, &items.first);
            result = result == FR_OK && count > 0 ? get_array(in, &item, items) : result;
        }
    }
    return result;
}

static fr_result get_numbers(unread *in, const fr_field *field, heading head, places at) {
    const char *bytes = take_bytes(in, at.count, head.size);
    if (bytes == NULL) {
        return cut_short(in);
    }
    const fr_field from = number_field((fr_field_kind)head.kind, head.size);
    const fr_field to = number_field(stored_kind(field), field->size);
    const bool same = from.kind == to.kind && from.size == to.size;
    for (size_t i = 0; i < at.count; i++, bytes += head.size) {
        if (from.kind == FR_FIELD_BOOL && (unsigned char)*bytes > 1) {
            return cut_short(in);
        }
        if (same) {
            fr_copy_value(at.first + i * at.stride, bytes, head.size);
        } else if (!fr_number_convert(&to, at.first + i * at.stride, &from, bytes) && !in->skips) {
            return refuse_change(in, "cannot hold a value in the save exactly; widen it");
        }
    }
    return FR_OK;
}

static fr_result get_element(unread *in, const fr_shape_ *shape, heading head, places at) {
    if (!suits(head, shape)) {
        return !in->skips ? refuse_change(in, "was saved as another kind of thing; change it back, "
                                              "rename it")
               : pass_element(in, head, at, &(bool){false}) ? FR_OK
                                                            : cut_short(in);
    }
    if (head.kind == FR_FIELD_STRUCT) {
        const fr_shapes all = fr_shapes_of(shape->field.type);
        return all.count > 0 ? get_members(in, all, at) : fr_shape_undescribed(shape->field.type);
    }
    return head.kind == LIST_KIND ? get_lists(in, shape, at)
                                  : get_numbers(in, &shape->field, head, at);
}

/* False if that cuts one short. */
static bool end_texts(const fr_field *field, size_t saved, places at) {
    bool whole = true;
    for (size_t i = 0; i < at.count; i++) {
        char *text = at.first + i * at.stride + field->offset;
        whole = whole && (saved < field->count || memchr(text, '\0', field->count) != NULL);
        fr_end_resized_text(text, field->count, saved);
    }
    return whole;
}

static fr_result get_array(unread *in, const fr_shape_ *shape, places at) {
    const fr_field *field = &shape->field;
    uint32_t count = 0;
    if (!take_number(in, sizeof count, &count)) {
        return cut_short(in);
    }
    fr_result result = at.depth < FR_MAX_SHAPE_DEPTH ? FR_OK : fr_shape_too_deep(FR_ERROR_FORMAT);
    heading head = {0};
    bool loses = false;
    for (size_t i = 0; result == FR_OK && i < count; i++) {
        const bool fits = i < field->count;
        const places element = places_within(at, field, fits ? i : 0);
        if (!take_heading(in, &head) || (!fits && !pass_element(in, head, element, &loses))) {
            return cut_short(in);
        }
        result = fits ? get_element(in, shape, head, element) : FR_OK;
    }
    if (result == FR_OK && head.kind == FR_FIELD_CHAR && field->kind == FR_FIELD_CHAR &&
        !fr_shape_is_list(shape) && field->count > 1 && count != field->count) {
        loses = !end_texts(field, count, at);
    }
    return result == FR_OK && loses && !in->skips
               ? refuse_change(in, "is too short an array for a value in the save; lengthen it")
               : result;
}

/* A type that owned nothing when it was saved has no bytes. */
fr_result fr_payload_load_members(const fr_class *self, void *value, const void *bytes, size_t size,
                                  bool skip_unknown) {
    unread in = {bytes, size, "(any)", .skips = skip_unknown};
    const fr_result result =
        size > 0 ? get_members(&in, fr_class_shapes(self), (places){value, .count = 1}) : FR_OK;
    return result == FR_OK && in.size > 0 ? cut_short(&in) : result;
}

fr_result fr_payload_load(void *context, void *value, const void *bytes, size_t size) {
    const fr_class *self = fr_class_successor(context);
    return self->member_count > 0 ? fr_payload_load_members(self, value, bytes, size, false)
                                  : fr_class_raise_lost_members(context);
}
