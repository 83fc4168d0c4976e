#include "persist/save/conversion.h"

#include "persist/save/number.h"
#include "world/field/declared.h"
#include "world/type/announced.h"

/* ---- Finding the type ---- */

static fr_result resolve(fr_component_manager *components, fr_conversion *conversion) {
    const char *name = conversion->saved->name;
    fr_type tag;
    const fr_result defined = fr_hides_of(name) != 0 ? fr_type_intern(name, 0, 1, &tag) : FR_OK;
    if (defined != FR_OK) {
        return defined;
    }
    const fr_type_entry *oldest = fr_type_named(name);
    if (oldest == NULL) {
        /* One that is declared, and could not be defined, must not be skipped. */
        const fr_result declared = fr_announced_define(name, false);
        return conversion->skip_unknown || declared != FR_OK
                   ? declared
                   : fr_raise(FR_ERROR_NOT_FOUND,
                              "the save has the unknown type %s; declare it, or use its FR_ID "
                              "before loading, or set skip_unknown",
                              name);
    }
    conversion->component = fr_components_namesake(components, oldest);
    bool abandoned = false;
    const fr_type_entry *type = conversion->component != NULL ? conversion->component->type
                                                              : fr_type_meant(oldest, &abandoned);
    /* Without its plugin, a type that owns something is as good as unknown. */
    if (abandoned && conversion->skip_unknown &&
        (conversion->saved->form == FR_FORM_OWNING || fr_values_by_class(oldest).hooks != NULL)) {
        return FR_OK;
    }
    if (type == NULL) {
        return fr_raise(FR_ERROR_STATE,
                        "the save's type %s is ambiguous: the process has several layouts of that "
                        "name; describe or register the right one before loading",
                        name);
    }
    conversion->type = type;
    return fr_layout_require(components, conversion->type->id);
}

/* ---- Matching fields ---- */

static void add_path(fr_text *text, const fr_field_path *path) {
    if (path->outer != NULL) {
        add_path(text, path->outer);
    }
    fr_text_add(text, "%s%s", path->outer != NULL ? "." : "", path->name);
}

fr_result fr_conversion_refuse(const fr_conversion *conversion, const fr_field_path *path,
                               const fr_field_step *step, const char *fault) {
    char chars[FR_MESSAGE_SIZE];
    fr_text text = fr_text_over(chars, sizeof chars);
    fr_text_add(&text, "field `");
    add_path(&text, path);
    fr_text_add(&text, "` of %s was saved as ", conversion->type->name);
    fr_number_describe(&text, &step->from);
    fr_text_add(&text, " and is now ");
    fr_number_describe(&text, step->to);
    return fr_raise(FR_ERROR_FORMAT, "%s, %s; change it back, rename it, or set skip_unknown",
                    chars, fault);
}

fr_result fr_conversion_refuse_as(const fr_conversion *conversion, const fr_field_path *path,
                                  const char *fault) {
    char chars[FR_MESSAGE_SIZE];
    fr_text text = fr_text_over(chars, sizeof chars);
    add_path(&text, path);
    return fr_raise(FR_ERROR_FORMAT, "field `%s` of %s was saved as %s, or set skip_unknown", chars,
                    conversion->type->name, fault);
}

typedef struct matching {
    fr_scratch *scratch;
    fr_component_manager *components;
    const fr_conversion *conversion;
} matching;

static fr_result match_fields(const matching *job, const fr_layout *layout,
                              const fr_saved_fields *saved, const fr_field_path *outer,
                              const fr_field_step **steps);

/* With a NULL `old`, the field lies where it does today. Any step goes at `*end`, which moves on.
 */
static fr_result match_field(const matching *job, const fr_member *member,
                             const fr_saved_field *old, const fr_field_path *path,
                             const fr_field_step ***end) {
    fr_field_step step = {.to = member->field, .from = old != NULL ? old->field : *member->field};
    if (!fr_number_convertible(step.to, &step.from)) {
        return job->conversion->skip_unknown
                   ? FR_OK
                   : fr_conversion_refuse(job->conversion, path, &step, "which it cannot become");
    }
    if (member->names != NULL && old != NULL && old->names != NULL &&
        !fr_enum_map_plan(job->scratch, old->names, member->names, &step.renumbering)) {
        return fr_no_memory();
    }
    const fr_result result =
        member->nested != NULL
            ? match_fields(job, member->nested, old != NULL ? &old->members : NULL, path,
                           &step.members)
            : FR_OK;
    fr_field_step *kept = result == FR_OK ? fr_scratch_take(job->scratch, 1, sizeof step) : NULL;
    if (kept == NULL) {
        return result != FR_OK ? result : fr_no_memory();
    }
    *kept = step;
    **end = kept;
    *end = &kept->next;
    return FR_OK;
}

/* A member of a class that was a field, and is or holds a string or a list by now. */
static fr_result match_owned(const matching *job, const fr_shape_ *shape, const fr_saved_field *old,
                             const fr_field_path *path, const fr_field_step ***end) {
    if (fr_shape_is_list(shape)) {
        return job->conversion->skip_unknown
                   ? FR_OK
                   : fr_conversion_refuse_as(job->conversion, path,
                                             "a field, and is now a string or a vector; change it "
                                             "back, rename it");
    }
    const fr_result result = fr_layout_require(job->components, shape->field.type);
    const fr_member member = {.field = &shape->field,
                              .nested = fr_layout_of(job->components, shape->field.type)};
    return result != FR_OK ? result : match_field(job, &member, old, path, end);
}

/* NULL `saved` stands for raw bytes. */
static fr_result match_fields(const matching *job, const fr_layout *layout,
                              const fr_saved_fields *saved, const fr_field_path *outer,
                              const fr_field_step **steps) {
    fr_result result = FR_OK;
    for (const fr_member *at = layout->first; result == FR_OK && at != NULL;
         at = fr_member_next(at)) {
        const fr_saved_field *old = saved != NULL ? fr_schema_find(*saved, at->field->name) : NULL;
        if (saved == NULL || old != NULL) {
            result = match_field(job, at, old, &(fr_field_path){outer, at->field->name}, &steps);
        }
    }
    const fr_class *known = outer == NULL ? fr_layout_class(layout) : fr_class_of(layout->type);
    for (size_t i = 0; result == FR_OK && saved != NULL && known != NULL && i < known->member_count;
         i++) {
        const fr_shape_ *shape = &known->members[i];
        const fr_saved_field *old =
            shape->is_owned ? fr_schema_find(*saved, shape->field.name) : NULL;
        if (old != NULL) {
            result =
                match_owned(job, shape, old, &(fr_field_path){outer, shape->field.name}, &steps);
        }
    }
    return result;
}

/* Whether the steps copy all `size` bytes to where they were. Bools have to be checked. */
static bool copies_all(const fr_field_step *step, size_t size) {
    size_t copied = 0;
    for (; step != NULL; step = step->next) {
        const fr_field *to = step->to;
        const fr_field *from = &step->from;
        if (to->kind != from->kind || to->kind == FR_FIELD_BOOL || to->offset != from->offset ||
            to->size != from->size || to->count != from->count || step->renumbering != NULL ||
            (to->kind == FR_FIELD_STRUCT && !copies_all(step->members, to->size))) {
            return false;
        }
        copied += to->size * to->count;
    }
    return copied == size;
}

/* ---- Choosing how to convert ---- */

static fr_result refuse_form(const fr_conversion *conversion) {
    const fr_saved_type *saved = conversion->saved;
    if (saved->form == FR_FORM_RAW) {
        return fr_raise(FR_ERROR_FORMAT,
                        "%s was saved without a description, as %zu raw bytes, and now has %zu; "
                        "load it with the old struct, describe that and save again, or set "
                        "skip_unknown",
                        saved->name, saved->size, conversion->type->size);
    }
    return fr_raise(FR_ERROR_FORMAT,
                    "%s was saved field by field, and is not described now; describe it "
                    "before loading, or set skip_unknown",
                    saved->name);
}

static fr_result plan(fr_scratch *scratch, fr_component_manager *components,
                      fr_conversion *conversion) {
    const fr_layout *layout = fr_layout_of(components, conversion->type->id);
    const fr_saved_type *saved = conversion->saved;
    const bool raw = saved->form == FR_FORM_RAW;
    if (fr_class_check_default(conversion->type) != FR_OK) {
        return fr_raise(FR_ERROR_FORMAT, "%s", fr_last_error_message());
    }
    if (fr_hooks_own(fr_values_waiting(components, conversion->type->id).hooks) &&
        (layout == NULL || layout->desc.load == NULL)) {
        /* Its `destroy` must never see bytes that only a file vouches for. */
        return saved->form == FR_FORM_TAG || conversion->skip_unknown
                   ? FR_OK
                   : fr_raise(FR_ERROR_FORMAT,
                              "%s owns something, and has no `load`; give it `save` and `load` "
                              "with fr_layout_register, or set skip_unknown",
                              saved->name);
    }
    conversion->layout = layout;
    if (saved->form == FR_FORM_TAG) {
        return FR_OK;
    }
    if (raw ? saved->size != conversion->type->size : conversion->layout == NULL) {
        return conversion->skip_unknown ? FR_OK : refuse_form(conversion);
    }
    fr_result result = FR_OK;
    if (conversion->layout != NULL) {
        result = match_fields(&(matching){scratch, components, conversion}, conversion->layout,
                              raw ? NULL : &saved->fields, NULL, &conversion->steps);
    }
    conversion->verbatim =
        conversion->layout == NULL ||
        (saved->size == conversion->type->size && copies_all(conversion->steps, saved->size));
    return result;
}

fr_result fr_conversions_plan(fr_scratch *scratch, const fr_save *save,
                              fr_component_manager *components, bool skip_unknown,
                              fr_conversion **conversions) {
    *conversions = fr_scratch_take(scratch, save->type_count, sizeof **conversions);
    fr_result result = *conversions != NULL ? FR_OK : fr_no_memory();
    for (uint32_t i = 0; i < save->type_count && result == FR_OK; i++) {
        fr_conversion *conversion = &(*conversions)[i];
        *conversion = (fr_conversion){.saved = &save->types[i], .skip_unknown = skip_unknown};
        result = resolve(components, conversion);
        if (result == FR_OK && conversion->type != NULL && conversion->type->size > 0) {
            result = plan(scratch, components, conversion);
        }
    }
    return result;
}
