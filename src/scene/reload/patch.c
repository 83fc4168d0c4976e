#include "scene/reload/patch.h"

#include "scene/read/fields.h"
#include "scene/read/references.h"
#include "scene/read/values.h"
#include "scene/reload/members.h"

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

static fr_entity entity_at_path(fr_scene_version version, uint32_t owner, const char *path) {
    fr_trail trail;
    fr_entity entity;
    fr_scene_find(version.scene, version.node, owner, path, &trail, &entity);
    return entity;
}

/* Or a path in it, though spelt as before, leads to another entity. */
static bool is_respelt(fr_scene_version old, fr_scene_version edited, const char *key) {
    const spelling before = spelling_of(old, key);
    const spelling now = spelling_of(edited, key);
    bool differs = before.hash != now.hash;
    for (const fr_token *at = now.token; !differs && at != NULL && at < fr_token_after(now.token);
         at++) {
        const char *text = fr_token_text(&edited.scene->document, at);
        differs =
            at->kind == FR_JSON_STRING && at->span == FR_TOKEN_IS_PATH &&
            entity_at_path(old, before.owner, text) != entity_at_path(edited, now.owner, text);
    }
    return differs;
}

static fr_result read_edited_members(fr_scene_version old, fr_scene_version edited, char *merged) {
    const fr_component *component = edited.value->component;
    const fr_layout_desc *desc = &component->layout->desc;
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < desc->text_member_count; i++) {
        const fr_text_member *member = &desc->text_members[i];
        const spelling now = spelling_of(edited, member->name);
        fr_field_reader reader = {edited.scene, edited.node, now.owner, component, FR_OK};
        if (is_respelt(old, edited, member->name)) {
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

static fr_result patch_class(fr_scene_version edited, three_ways ways) {
    fr_scene *scene = edited.scene;
    fr_scene_value *value = edited.value;
    const fr_component *component = value->component;
    const fr_component_manager *components = scene->world->components;
    value->unedited = !fr_members_differ(components, component->type->id, ways.old, ways.edited);
    if (value->unedited) {
        return FR_OK;
    }
    char *room = fr_scene_room_for(scene, component);
    if (room == NULL) {
        return fr_no_memory();
    }
    if (component->hooks->desc.copy == NULL) {
        scene->types.items[component->index].spare = room;
        value->unpatched = true;
        return FR_OK;
    }
    const fr_value_type of = fr_values_of(component);
    const fr_result result = fr_values_copy(scene->world->env, of, room, ways.current, 0, 1);
    if (result == FR_OK) {
        fr_members_carry(components, component->type->id, ways.old, value->data, room);
        fr_value_discard(scene->world->env, of, value->data);
        value->data = room;
    }
    return result;
}

void fr_patch_finish(fr_scene_version old, fr_scene_version edited, char *current) {
    const fr_world *world = edited.scene->world;
    const fr_component *component = edited.value->component;
    const fr_value_type of = fr_values_of(component);
    char *spare = edited.scene->types.items[component->index].spare;
    fr_values_move(world->env, of, spare, current, 1);
    fr_values_move(world->env, of, current, edited.value->data, 1);
    fr_values_move(world->env, of, edited.value->data, spare, 1);
    fr_members_carry(world->components, component->type->id, old.value->data, current,
                     edited.value->data);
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
    if (opaque && fr_layout_class(layout) != NULL) {
        return patch_class(edited, ways);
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
