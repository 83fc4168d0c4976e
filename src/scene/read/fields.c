#include "scene/read/fields.h"

#include "base/json/decimal.h"
#include "base/scope/report.h"
#include "scene/read/references.h"
#include "scene/read/scalars.h"

static fr_result read_struct(fr_field_reader *reader, const fr_layout *layout,
                             const fr_token *token, char *value, const fr_token **bytes);

/* An old text may no longer suit its types. What does not is passed over. */
static fr_result unless_old(const fr_field_reader *reader, fr_result result) {
    return reader->scene->is_old && result != FR_ERROR_MEMORY ? FR_OK : result;
}

/* ---- Fields ---- */

static fr_result read_handle(const fr_field_reader *reader, const fr_scalar *scalar,
                             const fr_token *token, char *element) {
    fr_entity entity = FR_NO_ENTITY;
    fr_result result = FR_OK;
    if (token->kind == FR_JSON_STRING) {
        ((fr_token *)token)->span = FR_TOKEN_IS_PATH;
        result = fr_scene_follow(reader->scene, reader->node, reader->owner, token, &entity);
    } else if (token->kind != FR_JSON_NULL) {
        return fr_scalar_refuse_kind(scalar, token, "an entity's path, or null");
    }
    /* An old path that leads nowhere by now must not pass for null, or an edit to null is lost. */
    entity = result != FR_OK && reader->scene->is_old ? UINT64_MAX : entity;
    memcpy(element, &entity, sizeof entity);
    return result;
}

FR_INLINE fr_result read_element(fr_field_reader *reader, const fr_scalar *scalar,
                                 const fr_token *token, char *element) {
    if (scalar->member->nested != NULL) {
        return token->kind == FR_JSON_OBJECT || fr_is_bare_enum(scalar->member->nested)
                   ? read_struct(reader, scalar->member->nested, token, element, NULL)
                   : fr_scalar_refuse_kind(scalar, token, "an object with its fields");
    }
    return scalar->member->field->kind == FR_FIELD_ENTITY
               ? read_handle(reader, scalar, token, element)
               : fr_scalar_read(scalar, token, element);
}

/* A description knows only how many elements there are, so rows must add up to exactly that. */
static fr_result read_array(fr_field_reader *reader, const fr_scalar *scalar, const fr_token *array,
                            char *elements, size_t count) {
    const size_t size = scalar->member->field->size;
    if (array->kind != FR_JSON_ARRAY) {
        return fr_scalar_refuse_kind(scalar, array, "an array");
    }
    if (array->size > count) {
        return fr_scalar_refuse(scalar, array, "has room for %zu elements, and these are %u", count,
                                array->size);
    }
    const bool flags = scalar->member->names != NULL && scalar->member->names->desc.flags;
    const bool rows = array->size > 0 && array[1].kind == FR_JSON_ARRAY && !flags &&
                      (uint64_t)array->size * array[1].size == count && array[1].size > 1;
    const size_t each = rows ? array[1].size : 1;
    fr_result result = FR_OK;
    FR_EACH_ITEM (item, array) {
        result = rows ? read_array(reader, scalar, item, elements, each)
                      : read_element(reader, scalar, item, elements);
        if ((result = unless_old(reader, result)) != FR_OK) {
            break;
        }
        elements += each * size;
    }
    return result;
}

static FR_NOINLINE fr_result read_member(fr_field_reader *reader, const fr_type_entry *type,
                                         const fr_member *member, const fr_token *token,
                                         char *value) {
    const fr_field *field = member->field;
    const fr_scalar scalar = {&reader->scene->document, type->name, member};
    char *elements = value + field->offset;
    if (field->kind == FR_FIELD_CHAR && token->kind == FR_JSON_STRING) {
        return fr_scalar_read_chars(&scalar, token, elements);
    }
    /* An array of one element looks like any other field. */
    const bool listed = field->count > 1 || (token->kind == FR_JSON_ARRAY && token->size == 1 &&
                                             (member->names == NULL || !member->names->desc.flags));
    return listed ? read_array(reader, &scalar, token, elements, field->count)
                  : read_element(reader, &scalar, token, elements);
}

/* ---- Structs ---- */

static FR_COLD fr_result refuse_field(const fr_field_reader *reader, const fr_layout *layout,
                                      const fr_token *key, bool outermost) {
    const fr_scene *scene = reader->scene;
    const char *name = fr_token_text(&scene->document, key);
    fr_nearest nearest;
    fr_nearest_begin(&nearest, name, key->size);
    for (size_t i = 0; i < layout->desc.field_count; i++) {
        fr_nearest_offer(&nearest, layout->desc.fields[i].name);
    }
    for (size_t i = 0; outermost && i < layout->desc.text_member_count; i++) {
        fr_nearest_offer(&nearest, layout->desc.text_members[i].name);
    }
    for (size_t i = 0; i < layout->omitted_count; i++) {
        if (strcmp(layout->omitted[i].name, name) == 0) {
            return fr_scene_refuse(scene, key, "%s.%s is omitted, so no scene sets it; take it out",
                                   layout->type->name, name);
        }
    }
    return fr_scene_refuse(scene, key, "%s has no field \"%.255s\"; %s", layout->type->name, name,
                           fr_nearest_advice(&nearest, "write {}"));
}

static fr_result read_other_key(fr_field_reader *reader, const fr_layout *layout,
                                const fr_token *key, char *value, const fr_token **bytes) {
    const fr_document *document = &reader->scene->document;
    for (size_t i = 0; bytes != NULL && i < layout->desc.text_member_count; i++) {
        const fr_text_member *member = &layout->desc.text_members[i];
        if (fr_token_is(document, key, member->name)) {
            return fr_read_text_member(reader, layout, member, key + 1, value);
        }
    }
    if (bytes != NULL && fr_has_saved_bytes(layout) && fr_token_is(document, key, FR_BYTES_KEY)) {
        *bytes = key + 1;
        return fr_scene_expect(reader->scene, key + 1, FR_JSON_STRING, FR_BYTES_KEY);
    }
    return refuse_field(reader, layout, key, bytes != NULL);
}

/* Names are short, and a call of strcmp would cost more. */
FR_INLINE bool is_same_name(const char *a, const char *b) {
    for (; *a == *b && *a != '\0'; a++) {
        b++;
    }
    return *a == *b;
}

/* The short way for what most of a level is. False leaves it to read_member. */
FR_INLINE bool try_float(const fr_document *document, const fr_field *field, const fr_token *token,
                         char *value) {
    if (field->kind != FR_FIELD_FLOAT || token->kind != FR_JSON_NUMBER || field->count != 1) {
        return false;
    }
    const char *text = document->chars.items + token->at;
    uint32_t small = 0;
    if (field->size == sizeof(float) && fr_decimal_is_small(text, token->size, &small)) {
        memcpy(value + field->offset, &(float){(float)small}, sizeof(float));
        return true;
    }
    return fr_decimal_to_real(text, token->size, value + field->offset, field->size);
}

/* `bytes` is NULL for a nested type, whose hooks are not called. */
static fr_result read_struct(fr_field_reader *reader, const fr_layout *layout,
                             const fr_token *token, char *value, const fr_token **bytes) {
    if (bytes != NULL && fr_whole_text_member(layout) != NULL) {
        return fr_read_text_member(reader, layout, layout->desc.text_members, token, value);
    }
    if (token->kind != FR_JSON_OBJECT) {
        return fr_is_bare_enum(layout)
                   ? read_member(reader, layout->type, layout->first, token, value)
                   : fr_scene_expect(reader->scene, token, FR_JSON_OBJECT, layout->type->name);
    }
    const fr_document *document = &reader->scene->document;
    const size_t count = layout->desc.field_count;
    size_t next = 0; /* fields mostly come in order */
    FR_EACH_KEY (key, token) {
        const char *name = document->chars.items + key->at + 1;
        const fr_member *member = NULL;
        for (size_t tried = 0; member == NULL && tried < count; tried++) {
            member =
                is_same_name(layout->desc.fields[next].name, name) ? &layout->members[next] : NULL;
            next = next + 1 < count ? next + 1 : 0;
        }
        if (member != NULL && try_float(document, member->field, key + 1, value)) {
            continue;
        }
        const fr_result result = member != NULL
                                     ? read_member(reader, layout->type, member, key + 1, value)
                                     : read_other_key(reader, layout, key, value, bytes);
        if (unless_old(reader, result) != FR_OK) {
            return result;
        }
    }
    return FR_OK;
}

static fr_result read_undescribed(fr_field_reader *reader, const fr_token *token, char *value) {
    const fr_scene *scene = reader->scene;
    const fr_type_entry *type = reader->component->type;
    fr_result result = fr_scene_expect(scene, token, FR_JSON_OBJECT, type->name);
    if (result != FR_OK) {
        return result;
    }
    FR_EACH_KEY (key, token) {
        if (type->size == 0 || fr_component_is_opaque(reader->component) ||
            !fr_token_is(&scene->document, key, FR_BYTES_KEY)) {
            return fr_scene_refuse(scene, key, "%s has no field \"%.255s\": %s", type->name,
                                   fr_token_text(&scene->document, key),
                                   type->size == 0 ? "it is a tag; write {}"
                                                   : "it is not described; declare it with "
                                                     "FR_STRUCT, or call FR_DESCRIBE");
        }
        fr_member member;
        fr_member_of_bytes(type, &member);
        result = read_member(reader, type, &member, key + 1, value);
    }
    return result;
}

fr_result fr_read_value(fr_field_reader *reader, const fr_token *token, char *value,
                        const fr_token **bytes) {
    const fr_layout *layout = reader->component->layout;
    return unless_old(reader, layout != NULL && value != NULL
                                  ? read_struct(reader, layout, token, value, bytes)
                                  : read_undescribed(reader, token, value));
}

/* ---- Text members ---- */

static const fr_token *token_of(const fr_json *json) {
    return &((const fr_field_reader *)json->reader_)->scene->document.tokens.items[json->at_];
}

/* `first` is the item's key, if it has one. */
static fr_json json_at(fr_field_reader *reader, const fr_token *first, bool keyed, uint32_t end) {
    const fr_document *document = &reader->scene->document;
    const fr_token *token = first + keyed;
    return (fr_json){token->kind,
                     keyed ? fr_token_text(document, first) : NULL,
                     token->kind == FR_JSON_STRING ? fr_token_text(document, token) : NULL,
                     token->kind >= FR_JSON_STRING ? token->size : 0,
                     reader,
                     (uint32_t)(token - document->tokens.items),
                     end};
}

fr_result fr_read_text_member(fr_field_reader *reader, const fr_layout *layout,
                              const fr_text_member *member, const fr_token *token, char *value) {
    const fr_scene *scene = reader->scene;
    const char *name = member->name != NULL ? member->name : layout->type->name;
    if (scene->is_old && fr_layout_class(layout) == NULL) {
        return FR_OK;
    }
    if (token != NULL && member->kind != 0 && token->kind != member->kind) {
        return fr_scene_expect(scene, token, member->kind, name);
    }
    const fr_json json =
        token != NULL
            ? json_at(reader, token, false, 0)
            : (fr_json){member->kind != 0 ? member->kind : FR_JSON_NULL,
                        .text = member->kind == FR_JSON_STRING ? "" : NULL, .reader_ = reader};
    if (fr_layout_lost_members(layout)) {
        return fr_class_raise_lost_members(layout->desc.context);
    }
    fr_scope outer;
    fr_scope *scope = fr_scope_enter_anywhere(scene->world->env, &outer, FR_IN_COMPONENT_HOOK);
    const fr_result result = fr_layout_text_code(layout, member)
                                 ->read(layout->desc.context, value + member->offset, &json);
    fr_scope_leave(scope, &outer);
    if (reader->failure != FR_OK || result == FR_OK) {
        return reader->failure;
    }
    return fr_raise_at(&scene->document, token_of(&json), result,
                       "the `read` hook of %s returned %s; see why it fails", name,
                       fr_result_name(result));
}

fr_json fr_json_first(const fr_json *json) {
    if (json == NULL || json->kind < FR_JSON_ARRAY || json->count == 0) {
        return (fr_json){0};
    }
    const fr_token *token = token_of(json);
    return json_at(json->reader_, token + 1, json->kind == FR_JSON_OBJECT, json->at_ + token->span);
}

fr_json fr_json_next(const fr_json *item) {
    if (item == NULL || item->kind == 0) {
        return (fr_json){0};
    }
    const fr_token *token = token_of(item);
    const fr_token *next = fr_token_after(token);
    return item->at_ + (uint32_t)(next - token) < item->end_
               ? json_at(item->reader_, next, item->key != NULL, item->end_)
               : (fr_json){0};
}

/* The load reports a failure, once the hook has returned. */
static fr_result keep_failure(fr_field_reader *reader, fr_result result) {
    reader->failure = unless_old(reader, result);
    return reader->failure;
}

static fr_result read_for_hook(fr_field_reader *reader, const fr_member *member,
                               const fr_token *token, char *value) {
    const fr_field *field = member->field;
    if (member->nested == NULL || field->count > 1) {
        return read_member(reader, reader->component->type, member, token, value);
    }
    const fr_token *bytes = NULL;
    fr_fields_default(member->nested, value + field->offset);
    const fr_result result =
        read_struct(reader, member->nested, token, value + field->offset, &bytes);
    return result != FR_OK || bytes == NULL
               ? result
               : fr_scene_refuse(reader->scene, bytes, "only a component has " FR_BYTES_KEY);
}

fr_result fr_json_read(const fr_json *json, const fr_field *field, void *value) {
    if (json == NULL || json->reader_ == NULL) {
        return fr_report(NULL, __func__, fr_null_argument("json"));
    }
    fr_field_reader *reader = json->reader_;
    fr_member member;
    fr_result result = reader->failure;
    if (result == FR_OK) {
        result = value != NULL
                     ? fr_member_of_field(reader->scene->world->components, field, &member)
                     : fr_null_argument("value");
    }
    if (result != FR_OK) {
        return keep_failure(reader, result);
    }
    member.integer.name = field->name != NULL ? field->name : json->key;
    if (json->at_ != 0) {
        return keep_failure(reader, read_for_hook(reader, &member, token_of(json), value));
    }
    /* The member was taken out. */
    if (member.nested == NULL) {
        memset((char *)value + field->offset, 0, member.field->size * member.field->count);
    }
    return FR_OK;
}

fr_result fr_json_refuse(const fr_json *json, const char *message) {
    if (json == NULL || json->reader_ == NULL) {
        return fr_report(NULL, __func__, fr_null_argument("json"));
    }
    fr_field_reader *reader = json->reader_;
    return reader->failure != FR_OK
               ? reader->failure
               : keep_failure(reader, fr_scene_refuse(reader->scene, token_of(json), "in %s, %s",
                                                      reader->component->type->name,
                                                      message != NULL ? message : "this is wrong"));
}
