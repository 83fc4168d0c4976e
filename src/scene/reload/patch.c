#include "scene/reload/patch.h"

#include "scene/read/fields.h"
#include "scene/read/values.h"

typedef struct three_ways {
    const char *old;
    const char *edited;
    const char *current;
    char *merged; /* NULL to compare only; it may be `edited` */
} three_ways;

/* Gives whether any field was edited. Text is one field, and an array as many as it has elements.
 */
static bool merge_fields(const fr_layout *layout, const three_ways *ways, size_t offset) {
    bool any = false;
    for (const fr_member *at = layout->first; at != NULL; at = fr_member_next(at)) {
        const fr_field *field = at->field;
        const size_t bytes = field->size * field->count;
        const size_t step = field->kind == FR_FIELD_CHAR ? bytes : field->size;
        for (size_t i = offset + field->offset; i < offset + field->offset + bytes; i += step) {
            const bool edited = at->nested != NULL
                                    ? merge_fields(at->nested, ways, i)
                                    : memcmp(ways->old + i, ways->edited + i, step) != 0;
            if (at->nested == NULL && ways->merged != NULL) {
                memmove(ways->merged + i, (edited ? ways->edited : ways->current) + i, step);
            }
            any = any || edited;
        }
    }
    return any;
}

/* Where a version gets what its value owns. */
typedef struct spelling {
    const fr_token *token; /* NULL if no layer has it */
    uint32_t owner;        /* of its layer; or, with no token, the world's prefab, or 0 */
    uint64_t hash;
} spelling;

/* With a NULL key it is the whole value. */
static spelling spelling_of(fr_scene_version version, const char *key) {
    const fr_scene *scene = version.scene;
    const fr_document *document = &scene->document;
    for (const fr_layer *layer = scene->nodes.items[version.node].layer; layer != NULL;
         layer = layer->below) {
        if (layer->components == NULL) {
            return (spelling){NULL, layer->owner, fr_scene_entity_of(scene, layer->owner)};
        }
        const fr_token *token =
            fr_token_member(document, layer->components, version.value->component->type->name);
        if (token != NULL && token->kind == FR_JSON_NULL) {
            break;
        }
        token = token != NULL && key != NULL ? fr_token_member(document, token, key) : token;
        if (token != NULL) {
            return (spelling){token, layer->owner, fr_token_hash(document, token, NULL)};
        }
    }
    return (spelling){0};
}

static fr_result read_edited_members(fr_scene_version old, fr_scene_version edited, char *merged) {
    const fr_component *component = edited.value->component;
    const fr_layout_desc *desc = &component->layout->desc;
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < desc->text_member_count; i++) {
        const fr_text_member *member = &desc->text_members[i];
        const spelling now = spelling_of(edited, member->name);
        fr_field_reader reader = {edited.scene, edited.node, now.owner, component, FR_OK};
        if (now.hash != spelling_of(old, member->name).hash) {
            result = fr_read_text_member(&reader, component->layout, member, now.token, merged);
        }
    }
    return result;
}

static fr_result patch_a_copy(fr_scene_version old, fr_scene_version edited, three_ways ways) {
    fr_scene_value *value = edited.value;
    const fr_value_type of = fr_values_of(value->component);
    fr_env *env = edited.scene->world->env;
    ways.merged = fr_scene_room_for(edited.scene, value->component);
    const fr_result result = ways.merged != NULL
                                 ? fr_values_copy(env, of, ways.merged, ways.current, 0, 1)
                                 : fr_no_memory();
    if (result != FR_OK) {
        return result;
    }
    merge_fields(value->component->layout, &ways, 0);
    fr_value_discard(env, of, value->data);
    value->data = ways.merged;
    return read_edited_members(old, edited, ways.merged);
}

static bool is_respelt(fr_scene_version old, fr_scene_version edited, const char *key) {
    return spelling_of(old, key).hash != spelling_of(edited, key).hash;
}

/* The fields may say how to read the bytes, so with new bytes the whole value is new. */
static fr_result patch_saved(fr_scene_version old, fr_scene_version edited, three_ways ways) {
    fr_scene_value *value = edited.value;
    const fr_layout *layout = value->component->layout;
    const bool anew = is_respelt(old, edited, FR_BYTES_KEY);
    value->unedited = !anew && !merge_fields(layout, &ways, 0);
    if (anew || value->unedited) {
        return FR_OK;
    }
    fr_scene_value merged = {value->component, fr_scene_room_for(edited.scene, value->component),
                             .unloaded = true};
    if (merged.data == NULL) {
        return fr_no_memory();
    }
    const fr_value_type of = fr_values_of(value->component);
    fr_values_construct(edited.scene->world->env, of, merged.data, 1);
    ways.merged = merged.data;
    merge_fields(layout, &ways, 0);
    fr_value_discard(edited.scene->world->env, of, value->data);
    *value = merged;
    const fr_result result = fr_scene_load_from(edited.scene, value, ways.current);
    return result == FR_OK || result == FR_ERROR_MEMORY
               ? result
               : fr_raise_at(&edited.scene->document, fr_scene_place_of(edited.scene, edited.node),
                             result, "%s", fr_last_error_message());
}

fr_result fr_patch_value(fr_scene_version old, fr_scene_version edited, const char *current) {
    fr_scene_value *value = edited.value;
    const fr_component *component = value->component;
    const fr_layout *layout = component->layout;
    const bool opaque = fr_component_is_opaque(component);
    three_ways ways = {old.value->data, value->data, current, NULL};
    if (layout == NULL) {
        value->unedited = opaque ? !is_respelt(old, edited, FR_BYTES_KEY)
                                 : memcmp(ways.old, ways.edited, component->size) == 0;
        return FR_OK;
    }
    if (fr_has_saved_bytes(layout)) {
        return patch_saved(old, edited, ways);
    }
    /* What comes from the world's prefab, or cannot be copied, is that of the edited value. */
    bool copies = !opaque || component->hooks->desc.copy != NULL;
    value->unedited = !merge_fields(layout, &ways, 0);
    for (size_t i = 0; i < layout->desc.text_member_count; i++) {
        const char *name = layout->desc.text_members[i].name;
        if (is_respelt(old, edited, name)) {
            const spelling now = spelling_of(edited, name);
            value->unedited = false;
            copies = copies && (now.token != NULL || now.owner == 0);
        }
    }
    if (copies && !value->unedited) {
        return patch_a_copy(old, edited, ways);
    }
    ways.merged = value->data;
    merge_fields(layout, &ways, 0);
    return FR_OK;
}
