#include "scene/reload/members.h"

#include "world/field/equal.h"

typedef struct comparing {
    fr_scene_version old;
    fr_scene_version edited;
    const fr_member_edit *edits;
    bool complete;
} comparing;

static void note_edit(comparing *job, fr_member_edit edit) {
    fr_member_edit *kept = fr_scratch_take(&job->edited.scene->scratch, 1, sizeof edit);
    job->complete = job->complete && kept != NULL;
    if (kept != NULL) {
        *kept = edit;
        kept->next = job->edits;
        job->edits = kept;
    }
}

static void compare_bytes(comparing *job, size_t offset, size_t size) {
    if (memcmp(job->old.value->data + offset, job->edited.value->data + offset, size) != 0) {
        note_edit(job, (fr_member_edit){.offset = offset, .size = size});
    }
}

/* Values alone would take an item's varying default for an edit, and spelling alone 1.0 for 1. A
 * prefab of the world's may have changed since it gave the old value. */
static bool is_list_edited(const comparing *job, const fr_shape_ *list, size_t offset,
                           const fr_key_path *path) {
    const fr_spelling before = fr_spelling_of(job->old, path);
    const fr_equality how = {.components = job->edited.scene->world->components};
    return fr_is_respelt(job->old, job->edited, path) &&
           ((before.token == NULL && before.owner != 0) ||
            !fr_elements_equal(how, list, job->old.value->data + offset,
                               job->edited.value->data + offset));
}

static void compare_struct(comparing *job, fr_type type, size_t offset, const fr_key_path *outer);

/* Text is one value, and any other array as many as it has elements. */
static void compare_member(comparing *job, const fr_shape_ *shape, size_t offset,
                           const fr_key_path *path) {
    const fr_field *field = &shape->field;
    if (!fr_shape_is_list(shape) && field->kind == FR_FIELD_CHAR) {
        compare_bytes(job, offset, field->count);
        return;
    }
    for (size_t i = 0; i < field->count; i++, offset += field->size) {
        const fr_key_path item = {path, NULL, i};
        const fr_key_path *element = field->count > 1 ? &item : path;
        if (!fr_shape_is_list(shape) && field->kind == FR_FIELD_STRUCT) {
            compare_struct(job, field->type, offset, element);
        } else if (!fr_shape_is_list(shape)) {
            compare_bytes(job, offset, field->size);
        } else if (is_list_edited(job, shape, offset, element)) {
            note_edit(job, (fr_member_edit){.offset = offset, .swap = shape->swap});
        }
    }
}

static void compare_struct(comparing *job, fr_type type, size_t offset, const fr_key_path *outer) {
    const fr_shapes all = fr_shapes_in(job->edited.scene->world->components, type);
    for (size_t i = 0; i < all.count; i++) {
        const fr_shape_ member = fr_shape_at(all, i);
        if (member.field.kind != FR_FIELD_OMITTED) {
            compare_member(job, &member, offset + member.field.offset,
                           &(fr_key_path){outer, member.field.name, 0});
        }
    }
}

bool fr_member_edits_find(fr_scene_version old, fr_scene_version edited,
                          const fr_member_edit **edits) {
    comparing job = {old, edited, NULL, true};
    compare_struct(&job, edited.value->component->type->id, 0, NULL);
    *edits = job.edits;
    return job.complete;
}

void fr_member_edits_swap(const fr_member_edit *edits, char *value, char *other) {
    for (const fr_member_edit *edit = edits; edit != NULL; edit = edit->next) {
        if (edit->swap != NULL) {
            edit->swap(value + edit->offset, other + edit->offset);
        }
        for (size_t at = edit->offset; at < edit->offset + edit->size; at++) {
            const char had = value[at];
            value[at] = other[at];
            other[at] = had;
        }
    }
}
