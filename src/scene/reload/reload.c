#include "scene/reload/reload.h"

#include <stdlib.h>

#include "scene/read/build.h"
#include "scene/read/values.h"
#include "scene/reload/edits.h"
#include "stores/index/relations.h"
#include "world/change/change.h"
#include "world/field/print.h"

typedef struct reloading {
    fr_stage stage;
    const fr_scene_record *record;
    fr_scene_side old;
    fr_scene_side edited;
    fr_build build;
    fr_edits edits;
} reloading;

static int compare_members(const void *a, const void *b) {
    const uint64_t first = ((const fr_scene_member *)a)->key;
    const uint64_t second = ((const fr_scene_member *)b)->key;
    return (first > second) - (first < second);
}

/* By key and not by place, as a prefab of the world's may have other children by now. */
static bool recall_entities(reloading *job) {
    const fr_scene_record *record = job->record;
    fr_scene *old = &job->old.scene;
    fr_scene_member *sorted = fr_scratch_take(&old->scratch, record->count, sizeof *sorted);
    if (sorted == NULL) {
        return false;
    }
    memcpy(sorted, record->members, record->count * sizeof *sorted);
    qsort(sorted, record->count, sizeof *sorted, compare_members);
    for (size_t i = 1; i < old->nodes.count; i++) {
        const fr_scene_member wanted = {old->nodes.items[i].key, FR_NO_ENTITY};
        const fr_scene_member *found =
            bsearch(&wanted, sorted, record->count, sizeof wanted, compare_members);
        if (found != NULL && old->nodes.items[i].role != FR_ROLE_OUTSIDE) {
            old->outline.nodes.items[i].entity = found->entity;
        }
    }
    return true;
}

/* Paths must not find them in the world, where they may be only until this reload. */
static bool list_own_entities(const fr_scene_record *record, fr_scene *scene) {
    bool listed = true;
    scene->own.expected = record->count;
    for (size_t i = 0; listed && i < record->count; i++) {
        const fr_entity entity = record->members[i].entity;
        listed = !fr_is_alive(scene->world->entities, entity) ||
                 fr_directory_add_entity(&scene->own, scene->memory, entity, 1);
    }
    return listed;
}

/* What the game has destroyed stays so, and gets no new children. */
static void keep_handles(reloading *job) {
    fr_scene *scene = &job->edited.scene;
    for (uint32_t i = 1; i < scene->nodes.count; i++) {
        const uint32_t parent = fr_scene_parent_of(scene, i);
        if (job->edited.partners[i] != 0) {
            scene->outline.nodes.items[i].entity =
                fr_scene_entity_of(&job->old.scene, job->edited.partners[i]);
        } else if (scene->nodes.items[i].role != FR_ROLE_OUTSIDE) {
            scene->nodes.items[i].is_new = parent == 0 || scene->nodes.items[parent].is_new ||
                                           fr_scene_still_has(scene, parent);
        }
    }
}

/* The world has no name for an entity that is away, so the path is the text's. */
static fr_result check_present(const reloading *job, const fr_scene *scene, uint32_t node) {
    const fr_entity entity = fr_scene_entity_of(scene, node);
    if (!fr_is_away(scene->world->entities, entity)) {
        return FR_OK;
    }
    char path[FR_MAX_NAME + 1];
    fr_text text = fr_text_over(path, sizeof path);
    fr_outline_say_path(&scene->outline, node, &text);
    return fr_raise(
        FR_ERROR_STATE,
        "the edit of \"%s\" concerns entity %s \"%s\", which is away; stream it in first",
        job->record->name, fr_label_of(scene->world->entities, entity).text, path);
}

/* The edit would be lost, as a part comes back as it left. */
static fr_result check_none_away(const reloading *job) {
    const fr_scene *old = &job->old.scene;
    const fr_scene *scene = &job->edited.scene;
    fr_result result = FR_OK;
    for (uint32_t i = 1; result == FR_OK && i < old->nodes.count; i++) {
        result = job->old.partners[i] == 0 ? check_present(job, old, i) : FR_OK;
    }
    for (uint32_t i = 1; result == FR_OK && i < scene->nodes.count; i++) {
        if (scene->nodes.items[i].is_new) {
            result = check_present(job, scene, fr_scene_parent_of(scene, i));
        }
    }
    for (size_t i = 0; result == FR_OK && i < job->edits.all.count; i++) {
        const fr_edit *edit = &job->edits.all.items[i];
        result = check_present(job, scene, edit->node);
        if (result == FR_OK && edit->moves) {
            result = check_present(job, scene, fr_scene_parent_of(scene, edit->node));
        }
    }
    return result;
}

static fr_result read_both(reloading *job, fr_scene_text text) {
    const fr_scene_record *record = job->record;
    fr_scene *old = &job->old.scene;
    fr_scene *scene = &job->edited.scene;
    const fr_scene_text remembered = {record->text, record->size, "the scene as it was loaded"};
    fr_result result = list_own_entities(record, scene)
                           ? fr_scene_read_outline(scene, text, record->as_prefab)
                           : fr_no_memory();
    old->is_old = true;
    result = result != FR_OK ? result : fr_scene_read_outline(old, remembered, record->as_prefab);
    if (result != FR_OK || !recall_entities(job) || !fr_scenes_match(&job->old, &job->edited)) {
        return result != FR_OK ? result : fr_no_memory();
    }
    keep_handles(job);
    old->document.quiet = true;
    result = fr_build_assign(&job->build);
    result = result != FR_OK ? result : fr_scene_decode(scene);
    /* A type that only the old text has may have been unregistered, and must leave its name free.
     */
    const uint32_t adoptions = scene->world->components->adoptions;
    result = result != FR_OK ? result : fr_scene_decode(old);
    fr_world_disown_since(scene->world, adoptions);
    result = result != FR_OK ? result : fr_edits_find(&job->edits);
    return result != FR_OK ? result : check_none_away(job);
}

/* The new entities are planned last: the edges that they share with edits remember the last plan.
 */
static fr_result plan_reload(reloading *job, fr_scene_record **record) {
    const fr_scene *scene = &job->edited.scene;
    const size_t edited = job->edits.all.count;
    fr_batch_of_moves_begin(scene->world);
    fr_names_cancel(scene->names);
    fr_result result = fr_build_count(&job->build);
    result = result != FR_OK ? result : fr_edits_count(&job->edits);
    result = result != FR_OK ? result : fr_edits_plan(&job->edits, job->build.count + edited);
    result = result != FR_OK ? result : fr_build_plan(&job->build, edited);
    *record = result == FR_OK ? fr_scene_plan_record(scene, job->stage, job->record->name) : NULL;
    if (*record == NULL) {
        fr_build_cancel(&job->build);
    }
    return result != FR_OK || *record != NULL ? result : fr_no_memory();
}

/* A path may lead to an entity of the scene that the game has destroyed. */
static void apply_relations(const fr_scene *scene) {
    const fr_relations *relations =
        (const fr_relations *)fr_world_store(scene->world, &fr_relations_store);
    for (uint32_t node = 1; relations->first != NULL && node < scene->nodes.count; node++) {
        for (size_t i = 0; i < scene->nodes.items[node].value_count; i++) {
            const fr_scene_value *value = &fr_scene_values_of(scene, node)[i];
            if (!value->unedited && scene->nodes.items[node].role != FR_ROLE_OUTSIDE) {
                fr_relations_catch_up(relations, fr_scene_entity_of(scene, node), value->component);
            }
        }
    }
}

static void commit_reload(const reloading *job, fr_scene_record *record) {
    const fr_scene *old = &job->old.scene;
    fr_scene_records_put(job->stage.records, record);
    fr_edits_finish_patches(&job->edits, 0);
    fr_build_commit(&job->build);
    fr_build_notify(&job->build);
    fr_edits_apply(&job->edits);
    for (uint32_t i = 1; i < old->nodes.count; i++) {
        if (job->old.partners[i] == 0 && old->nodes.items[i].role != FR_ROLE_OUTSIDE) {
            fr_change_destroy(old->world, fr_scene_entity_of(old, i));
        }
    }
    apply_relations(&job->edited.scene);
}

fr_result fr_scene_reload_text(fr_stage stage, const char *name, fr_scene_text text) {
    fr_world *world = stage.records->store.world;
    fr_scene_record *record = NULL;
    fr_result result = fr_scene_named(stage, name, &record);
    if (result != FR_OK) {
        return result;
    }
    if (fr_is_away(world->entities, record->parent)) {
        return fr_raise(FR_ERROR_STATE,
                        "the parent of the scene \"%s\" is away; stream it in first", name);
    }
    if (fr_is_gone(world->entities, record->parent)) {
        return fr_raise(FR_ERROR_STALE, "the parent of the scene \"%s\" is not alive; unload it",
                        name);
    }
    const size_t bytes = fr_world_bytes(world);
    const uint32_t adoptions = world->components->adoptions;
    reloading job = {stage, .record = record};
    fr_scene_open(&job.old.scene, stage, record->parent);
    fr_scene_open(&job.edited.scene, stage, record->parent);
    job.build = (fr_build){&job.edited.scene, .resources = stage.resources};
    job.edits = (fr_edits){&job.old, &job.edited, .resources = stage.resources};
    result = read_both(&job, text);
    result = result != FR_OK ? result : plan_reload(&job, &record);
    if (result == FR_OK) {
        commit_reload(&job, record);
    }
    fr_edits_release(&job.edits);
    fr_scene_close(&job.old.scene);
    fr_scene_close(&job.edited.scene);
    if (result != FR_OK) {
        fr_world_disown_since(world, adoptions);
        fr_world_give_back(world, bytes);
    }
    return result;
}
