#include "scene/reload/patch.h"

#include "scene/read/fields.h"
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

/* NULL for a member that is the whole value. */
static const fr_key_path *path_to(const fr_text_member *member, fr_key_path *room) {
    *room = (fr_key_path){.key = member->name};
    return member->name != NULL ? room : NULL;
}

static bool has_new_bytes(fr_scene_version old, fr_scene_version edited) {
    return fr_is_respelt(old, edited, &(fr_key_path){.key = FR_BYTES_KEY});
}

static fr_result read_edited_members(fr_scene_version old, fr_scene_version edited, char *merged) {
    const fr_component *component = edited.value->component;
    const fr_layout_desc *desc = &component->layout->desc;
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < desc->text_member_count; i++) {
        const fr_text_member *member = &desc->text_members[i];
        fr_key_path room;
        const fr_key_path *path = path_to(member, &room);
        const fr_spelling now = fr_spelling_of(edited, path);
        fr_field_reader reader = {edited.scene, edited.node, now.owner, component, FR_OK};
        if (fr_is_respelt(old, edited, path)) {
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
    const bool anew = has_new_bytes(old, edited);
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

/* ---- Patches that wait until the value is replaced ---- */

typedef struct fr_patch {
    const char *old;             /* for plain data */
    const fr_member_edit *edits; /* for a class */
    char *room;                  /* for one value */
    bool has_copy;               /* of the game's value, in that room */
} fr_patch;

static fr_result keep_patch(fr_scene_version edited, fr_patch patch) {
    fr_patch *kept = fr_scratch_take(&edited.scene->scratch, 1, sizeof patch);
    patch.room = fr_scene_room_for(edited.scene, edited.value->component);
    if (kept == NULL || patch.room == NULL) {
        return fr_no_memory();
    }
    *kept = patch;
    edited.value->patch = kept;
    return FR_OK;
}

static fr_result patch_class(fr_scene_version old, fr_scene_version edited, const char *current) {
    fr_scene_value *value = edited.value;
    const fr_component *component = value->component;
    fr_patch patch = {0};
    if (!fr_member_edits_find(old, edited, &patch.edits)) {
        return fr_no_memory();
    }
    value->unedited = patch.edits == NULL;
    if (value->unedited) {
        return FR_OK;
    }
    fr_result result = keep_patch(edited, patch);
    if (result == FR_OK && component->hooks->desc.copy != NULL) {
        result = fr_values_copy(edited.scene->world->env, fr_values_of(component),
                                value->patch->room, current, 0, 1);
        value->patch->has_copy = result == FR_OK;
    }
    return result;
}

/* The game's value gets the edits and becomes the new one, so it keeps all that is not described.
 * Observers get its copy as the old one; or else a new one with its fields, and what was edited. */
static void finish_class(fr_env *env, fr_scene_value *value, char *current) {
    const fr_value_type of = fr_values_of(value->component);
    fr_patch *patch = value->patch;
    if (!patch->has_copy) {
        fr_values_construct(env, of, patch->room, 1);
    }
    fr_fields_copy(value->component->layout, patch->room, current);
    fr_member_edits_swap(patch->edits, current, value->data);
    if (!patch->has_copy) {
        fr_member_edits_swap(patch->edits, patch->room, value->data);
    }
    fr_value_discard(env, of, value->data);
    fr_values_move(env, of, value->data, current, 1);
    fr_values_move(env, of, current, patch->room, 1);
    patch->has_copy = false;
}

void fr_patch_release(const fr_scene *scene, const fr_scene_value *value) {
    if (value->patch != NULL && value->patch->has_copy) {
        fr_value_discard(scene->world->env, fr_values_of(value->component), value->patch->room);
    }
}

void fr_patch_finish(const fr_scene *scene, fr_scene_value *value, char *current) {
    if (value->patch->edits != NULL) {
        finish_class(scene->world->env, value, current);
    } else {
        char *merged = memcpy(value->patch->room, current, value->component->size);
        merge_fields(value->component->layout,
                     &(three_ways){value->patch->old, value->data, current, merged}, 0);
        value->data = merged;
    }
}

fr_result fr_patch_value(fr_scene_version old, fr_scene_version edited, const char *current) {
    fr_scene_value *value = edited.value;
    const fr_component *component = value->component;
    const fr_layout *layout = component->layout;
    const bool opaque = fr_component_is_opaque(component);
    three_ways ways = {old.value->data, value->data, current, NULL};
    if (layout == NULL) {
        value->unedited = opaque ? !has_new_bytes(old, edited)
                                 : memcmp(ways.old, ways.edited, component->size) == 0;
        return FR_OK;
    }
    if (!opaque && layout->desc.save == NULL && layout->desc.text_member_count == 0) {
        value->unedited = !merge_fields(layout, &ways, 0);
        return value->unedited ? FR_OK : keep_patch(edited, (fr_patch){.old = ways.old});
    }
    if (fr_has_saved_bytes(layout)) {
        return patch_saved(old, edited, ways);
    }
    if (opaque && fr_layout_class(layout) != NULL) {
        return patch_class(old, edited, current);
    }
    /* What comes from the world's prefab, or cannot be copied, is that of the edited value. */
    bool copies = !opaque || component->hooks->desc.copy != NULL;
    value->unedited = !merge_fields(layout, &ways, 0);
    for (size_t i = 0; i < layout->desc.text_member_count; i++) {
        fr_key_path room;
        const fr_key_path *path = path_to(&layout->desc.text_members[i], &room);
        if (fr_is_respelt(old, edited, path)) {
            const fr_spelling now = fr_spelling_of(edited, path);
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
