#include "scene/read/load.h"

#include "base/json/parser.h"
#include "base/nearest.h"
#include "scene/read/build.h"
#include "scene/read/expand.h"
#include "scene/read/values.h"
#include "world/change/change.h"

void fr_scene_open(fr_scene *scene, fr_stage stage, fr_entity parent) {
    fr_world *world = stage.names->store.world;
    *scene = (fr_scene){world, &world->env->memory, stage.names, .parent = parent};
    scene->document.memory = scene->memory;
    fr_scratch_init(&scene->scratch, scene->memory);
}

void fr_scene_close(fr_scene *scene) {
    fr_memory *memory = scene->memory;
    fr_scene_destroy_values(scene);
    for (size_t i = 0; i < scene->outside.count; i++) {
        FR_RELEASE_ARRAY(memory, &scene->outside.items[i].entries);
    }
    FR_RELEASE_ARRAY(memory, &scene->outside);
    FR_RELEASE_ARRAY(memory, &scene->values);
    FR_RELEASE_ARRAY(memory, &scene->types);
    FR_RELEASE_ARRAY(memory, &scene->types_by_name.entries);
    FR_RELEASE_ARRAY(memory, &scene->own.entries);
    FR_RELEASE_ARRAY(memory, &scene->ids.entries);
    FR_RELEASE_ARRAY(memory, &scene->nodes);
    fr_outline_release(&scene->outline, memory);
    fr_document_release(&scene->document);
    fr_scratch_destroy(&scene->scratch);
}

fr_result fr_scene_read_outline(fr_scene *scene, fr_scene_text text, bool as_prefab) {
    scene->document.source = text.source;
    const fr_result result = fr_document_parse(&scene->document, text.bytes, text.size);
    return result != FR_OK ? result : fr_scene_expand(scene, as_prefab);
}

fr_scene_record *fr_scene_plan_record(const fr_scene *scene, fr_stage stage, const char *name) {
    fr_scene_record like = {.name = name,
                            scene->parent,
                            scene->holder != 0,
                            scene->document.text,
                            scene->document.size};
    for (size_t i = 0; i < scene->nodes.count; i++) {
        like.count += scene->nodes.items[i].role != FR_ROLE_OUTSIDE;
    }
    fr_scene_record *record = fr_scene_records_reserve(stage.records)
                                  ? fr_scene_record_new(scene->memory->allocator, &like)
                                  : NULL;
    for (uint32_t i = 0, count = 0; record != NULL && i < scene->nodes.count; i++) {
        if (scene->nodes.items[i].role != FR_ROLE_OUTSIDE) {
            record->members[count++] =
                (fr_scene_member){scene->nodes.items[i].key, fr_scene_entity_of(scene, i)};
        }
    }
    return record;
}

/* ---- Loading ---- */

static fr_result check_scene_desc(fr_stage stage, const fr_scene_desc *desc) {
    fr_result result = desc->name != NULL ? fr_check_name(desc->name, "a scene") : FR_OK;
    if (result == FR_OK && desc->name != NULL &&
        fr_scene_records_find(stage.records, desc->name) != NULL) {
        result = fr_raise(FR_ERROR_EXISTS,
                          "a scene is loaded as \"%s\" already; reload or unload it, or choose "
                          "another name",
                          desc->name);
    }
    return result != FR_OK || desc->parent == FR_NO_ENTITY
               ? result
               : fr_check_created(stage.names->store.world->entities, desc->parent);
}

static fr_result build_scene(fr_build *build, fr_stage stage, const fr_scene_desc *desc) {
    const fr_scene *scene = build->scene;
    fr_scene_record *record = NULL;
    fr_batch_of_moves_begin(scene->world);
    fr_names_cancel(scene->names);
    fr_result result = fr_build_count(build);
    result = result != FR_OK ? result : fr_build_plan(build, 0);
    if (result == FR_OK && desc->name != NULL) {
        record = fr_scene_plan_record(scene, stage, desc->name);
        result = record != NULL ? FR_OK : fr_no_memory();
    }
    if (result != FR_OK) {
        fr_build_cancel(build);
        return result;
    }
    if (record != NULL) {
        fr_scene_records_put(stage.records, record);
    }
    if (desc->prefab != NULL) {
        *desc->prefab = fr_scene_entity_of(scene, scene->holder);
    }
    fr_build_commit(build);
    fr_build_notify(build);
    return FR_OK;
}

fr_result fr_scene_load_text(fr_stage stage, fr_scene_text text, const fr_scene_desc *desc) {
    fr_scene scene;
    fr_scene_open(&scene, stage, desc->parent);
    const size_t bytes = fr_world_bytes(scene.world);
    const uint32_t adoptions = scene.world->components->adoptions;
    fr_build build = {&scene, .resources = stage.resources};
    fr_result result = check_scene_desc(stage, desc);
    result = result != FR_OK ? result : fr_scene_read_outline(&scene, text, desc->prefab != NULL);
    for (size_t i = 0; i < scene.nodes.count; i++) {
        scene.nodes.items[i].is_new = scene.nodes.items[i].role != FR_ROLE_OUTSIDE;
    }
    result = result != FR_OK ? result : fr_build_assign(&build);
    result = result != FR_OK ? result : fr_scene_decode(&scene);
    result = result != FR_OK ? result : build_scene(&build, stage, desc);
    fr_scene_close(&scene);
    if (result != FR_OK) {
        fr_world_disown_since(scene.world, adoptions);
        fr_world_give_back(scene.world, bytes);
    }
    return result;
}

/* ---- Scenes by name ---- */

fr_result fr_scene_named(fr_stage stage, const char *name, fr_scene_record **record) {
    if (name == NULL) {
        return fr_null_argument("name");
    }
    *record = fr_scene_records_find(stage.records, name);
    if (*record != NULL) {
        return FR_OK;
    }
    fr_nearest nearest;
    fr_nearest_begin(&nearest, name, strlen(name));
    for (size_t i = 0; i < stage.records->list.held.count; i++) {
        fr_nearest_offer(&nearest, stage.records->list.held.items[i]->name);
    }
    return fr_raise(FR_ERROR_NOT_FOUND, "no scene is loaded as \"%.255s\"; %s", name,
                    fr_nearest_advice(&nearest, "set `name` when you load it"));
}

fr_result fr_scene_unload_named(fr_stage stage, const char *name) {
    fr_scene_record *record = NULL;
    const fr_result result = fr_scene_named(stage, name, &record);
    if (result != FR_OK) {
        return result;
    }
    for (size_t i = 0; i < record->count; i++) {
        if (fr_is_away(stage.records->store.world->entities, record->members[i].entity)) {
            return fr_raise(FR_ERROR_STATE,
                            "entities of \"%s\" are away; stream them in or discard them first",
                            name);
        }
    }
    fr_scene_records_remove(stage.records, name);
    for (size_t i = 0; i < record->count; i++) {
        fr_change_destroy(stage.records->store.world, record->members[i].entity);
    }
    fr_scene_record_let_go(record);
    return FR_OK;
}
