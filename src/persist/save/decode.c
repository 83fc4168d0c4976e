#include "persist/save/decode.h"

#include "persist/save/number.h"

/* Values are converted a field at a time, so many that they stay in the cache. */
#define BATCH_BYTES ((size_t)(FR_STRESS ? 64 : 16384))

/* The same place in `count` neighbouring values, packed and not. */
typedef struct batch {
    const fr_conversion *conversion;
    char *out;
    const char *in;
    size_t count;
} batch;

static char *out_at(batch values, size_t row) {
    return values.out + row * values.conversion->type->size;
}

static const char *in_at(batch values, size_t row) {
    return values.in + row * values.conversion->saved->size;
}

/* ---- Defaults ---- */

/* Only fields are copied, as other bytes of the defaults may be padding or pointers. A struct
 * takes its own type's defaults unless the type around it has some. */
static void set_defaults(const fr_layout *layout, const char *defaults, char *value) {
    defaults = defaults != NULL ? defaults : layout->desc.defaults;
    for (const fr_member *at = layout->first; at != NULL; at = fr_member_next(at)) {
        const fr_field *field = at->field;
        for (size_t i = 0; at->nested != NULL && i < field->count; i++) {
            const size_t offset = field->offset + i * field->size;
            set_defaults(at->nested, defaults != NULL ? defaults + offset : NULL, value + offset);
        }
        if (at->nested == NULL && defaults != NULL) {
            memcpy(value + field->offset, defaults + field->offset, field->size * field->count);
        }
    }
}

static fr_value_type values_of(const fr_conversion *conversion) {
    return conversion->component != NULL ? fr_values_of(conversion->component)
                                         : (fr_value_type){conversion->type, NULL};
}

/* Values that were constructed keep what they got, unless their own type has defaults. */
static void start_values(batch values) {
    const size_t size = values.conversion->type->size;
    const fr_layout *layout = values.conversion->layout;
    if (fr_values_need_construct(values_of(values.conversion))) {
        for (size_t row = 0; layout != NULL && layout->desc.defaults != NULL && row < values.count;
             row++) {
            set_defaults(layout, NULL, out_at(values, row));
        }
        return;
    }
    memset(values.out, 0, size * values.count);
    if (layout != NULL) {
        set_defaults(layout, NULL, values.out);
    }
    for (size_t row = fr_is_zero(values.out, size) ? values.count : 1; row < values.count; row++) {
        fr_copy_value(out_at(values, row), values.out, size);
    }
}

/* ---- Fields ---- */

static bool is_text(const fr_field_step *step) {
    return step->to->kind == FR_FIELD_CHAR && step->from.kind == FR_FIELD_CHAR &&
           step->to->count > 1;
}

/* Whether an array that is shorter now would lose anything. Text ends at its terminator. */
static bool loses_tail(const fr_field_step *step, const char *in) {
    const size_t kept = step->to->count * step->from.size;
    return is_text(step) ? memchr(in, '\0', kept) == NULL
                         : !fr_is_zero(in + kept, step->from.count * step->from.size - kept);
}

static fr_result check_tails(batch values, const fr_field_step *step, const fr_field_path *path) {
    const bool may_lose = step->to->count < step->from.count && !values.conversion->skip_unknown;
    for (size_t row = 0; may_lose && row < values.count; row++) {
        if (loses_tail(step, in_at(values, row))) {
            return fr_conversion_refuse(values.conversion, path, step,
                                        "too short for a value in the save");
        }
    }
    return FR_OK;
}

static void end_texts(batch values, const fr_field_step *step) {
    for (size_t row = 0; row < values.count; row++) {
        fr_end_resized_text(out_at(values, row), step->to->count, step->from.count);
    }
}

static fr_result convert_numbers(batch values, const fr_field_step *step,
                                 const fr_field_path *path) {
    const fr_conversion *conversion = values.conversion;
    for (size_t row = 0; row < values.count; row++) {
        const char *in = in_at(values, row);
        if (step->from.kind == FR_FIELD_BOOL && (unsigned char)*in > 1) {
            return fr_raise(FR_ERROR_FORMAT,
                            "the save is corrupt: the bool `%s` of %s is %u; load another copy of "
                            "it",
                            path->name, conversion->type->name, (unsigned char)*in);
        }
        if (!fr_number_convert(step->to, out_at(values, row), &step->from, in) &&
            !conversion->skip_unknown) {
            return fr_conversion_refuse(conversion, path, step,
                                        "which cannot hold a value in the save exactly");
        }
    }
    return FR_OK;
}

static fr_result convert_enums(batch values, const fr_field_step *step, const fr_field_path *path) {
    for (size_t row = 0; row < values.count; row++) {
        char chars[FR_MESSAGE_SIZE];
        fr_text fault = fr_text_over(chars, sizeof chars);
        if (!fr_enum_map_convert(step->renumbering, step->to, out_at(values, row), &step->from,
                                 in_at(values, row), &fault) &&
            !values.conversion->skip_unknown) {
            return fr_conversion_refuse_as(values.conversion, path, chars);
        }
    }
    return FR_OK;
}

static fr_result follow(batch values, const fr_field_step *steps, const fr_field_path *outer);

static fr_result convert_field(batch values, const fr_field_step *step, const fr_field_path *path) {
    const fr_field *to = step->to;
    const size_t count = fr_min(to->count, step->from.count);
    const bool same =
        to->kind == step->from.kind && to->size == step->from.size && step->renumbering == NULL;
    if (same && to->kind != FR_FIELD_STRUCT && to->kind != FR_FIELD_BOOL) {
        for (size_t row = 0; row < values.count; row++) {
            fr_copy_value(out_at(values, row), in_at(values, row), count * to->size);
        }
        if (is_text(step) && to->count != step->from.count) {
            end_texts(values, step);
        }
        return FR_OK;
    }
    fr_result result = FR_OK;
    for (size_t i = 0; i < count && result == FR_OK; i++) {
        if (to->kind == FR_FIELD_STRUCT) {
            result = follow(values, step->members, path);
        } else if (step->renumbering != NULL) {
            result = convert_enums(values, step, path);
        } else {
            result = convert_numbers(values, step, path);
        }
        values.out += to->size;
        values.in += step->from.size;
    }
    return result;
}

static fr_result follow(batch values, const fr_field_step *steps, const fr_field_path *outer) {
    fr_result result = FR_OK;
    for (const fr_field_step *step = steps; step != NULL && result == FR_OK; step = step->next) {
        const fr_field_path path = {outer, step->to->name};
        const batch fields = {values.conversion, values.out + step->to->offset,
                              values.in + step->from.offset, values.count};
        result = check_tails(fields, step, &path);
        result = result != FR_OK ? result : convert_field(fields, step, &path);
    }
    return result;
}

static fr_result convert(batch all) {
    const fr_conversion *conversion = all.conversion;
    if (conversion->verbatim) {
        memcpy(all.out, all.in, all.count * conversion->type->size);
        return FR_OK;
    }
    const size_t most = fr_divide_up(BATCH_BYTES, conversion->type->size);
    fr_result result = FR_OK;
    for (size_t row = 0; row < all.count && result == FR_OK; row += most) {
        const batch values = {conversion, out_at(all, row), in_at(all, row),
                              fr_min(most, all.count - row)};
        start_values(values);
        result = follow(values, conversion->steps, NULL);
    }
    return result;
}

/* ---- Payloads ---- */

/* A class may have lost its last string or list since it was saved. */
static fr_result load_without_hook(const fr_conversion *conversion, char *value,
                                   const char *payload, size_t size) {
    const fr_class *known = fr_layout_class(conversion->layout);
    if ((known != NULL &&
         known->load_members(known, value, payload, size, conversion->skip_unknown) == FR_OK) ||
        conversion->skip_unknown) {
        return FR_OK;
    }
    return known != NULL
               ? fr_raise(FR_ERROR_FORMAT, "%s was saved with what it owned; read as members, %s",
                          conversion->type->name, fr_last_error_message())
               : fr_raise(FR_ERROR_FORMAT,
                          "%s was saved with what it owns, and has no `load` now; give it one, or "
                          "set skip_unknown",
                          conversion->type->name);
}

/* Every value but all zeroes passes through `load`, payload or not, so `destroy` sees no others. */
static fr_result load_payload(const fr_decoder *decoder, const char **payloads, char *value) {
    const fr_conversion *conversion = decoder->conversion;
    uint32_t stated = FR_NO_PAYLOAD;
    if (conversion->saved->form == FR_FORM_OWNING) {
        stated = fr_u32_at(*payloads, 0);
        *payloads += sizeof stated;
    }
    const char *payload = *payloads;
    const size_t size = stated != FR_NO_PAYLOAD ? stated : 0;
    *payloads += size;
    if (conversion->layout == NULL || !fr_layout_saves(conversion->component)) {
        return size > 0 ? load_without_hook(conversion, value, payload, size) : FR_OK;
    }
    return stated == FR_NO_PAYLOAD && fr_value_is_blank(values_of(conversion), value)
               ? FR_OK
               : fr_layout_load(decoder->env, conversion->component, value, payload, size,
                                conversion->skip_unknown);
}

/* `loaded` gets how many went through, if one fails. */
static fr_result load_payloads(const fr_decoder *decoder, batch values, size_t *loaded) {
    const fr_conversion *conversion = decoder->conversion;
    const bool any = conversion->saved->form == FR_FORM_OWNING ||
                     (conversion->layout != NULL && fr_layout_saves(conversion->component));
    const char *payloads = in_at(values, values.count);
    for (size_t row = 0; any && row < values.count; row++) {
        const fr_result result = load_payload(decoder, &payloads, out_at(values, row));
        if (result != FR_OK) {
            *loaded = row;
            return result;
        }
    }
    return FR_OK;
}

static void remap_values(const fr_decoder *decoder, batch values) {
    const fr_conversion *conversion = decoder->conversion;
    const bool remaps = decoder->map != NULL && conversion->layout != NULL &&
                        fr_layout_has_handles(conversion->component);
    for (size_t row = 0; remaps && row < values.count; row++) {
        fr_layout_remap(conversion->component, out_at(values, row), decoder->map, decoder->context);
    }
}

fr_result fr_decode_column(const fr_decoder *decoder, const fr_saved_column *column, uint32_t count,
                           char *out) {
    const fr_conversion *conversion = decoder->conversion;
    batch values = {.conversion = conversion, .in = column->values, .count = count};
    values.out = out;
    const fr_value_type of = values_of(conversion);
    if (fr_values_need_construct(of)) {
        fr_values_construct(decoder->env, of, out, count);
    }
    fr_result result = convert(values);
    /* The game's `load` gets handles that are right, but a class's brings handles of its own. */
    const bool remaps_last =
        fr_layout_owns_handles(conversion->layout) || fr_layout_class(conversion->layout) != NULL;
    if (result == FR_OK && !remaps_last) {
        remap_values(decoder, values);
    }
    size_t loaded = 0;
    result = result != FR_OK ? result : load_payloads(decoder, values, &loaded);
    if (result == FR_OK && remaps_last) {
        remap_values(decoder, values);
    }
    if (result != FR_OK) {
        fr_values_destroy(decoder->env, of, out, fr_values_need_construct(of) ? count : loaded);
    }
    return result;
}
