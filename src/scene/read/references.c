#include "scene/read/references.h"

#include "stores/names/paths.h"

static uint32_t carry(const fr_scene *scene, uint32_t node, uint32_t owner, uint32_t target) {
    if (node == owner) {
        return target;
    }
    const fr_scene_node *copy = &scene->nodes.items[node];
    target = carry(scene, copy->original, owner, target);
    return target - copy->prefab < scene->nodes.items[copy->prefab].size
               ? target + (node - copy->original)
               : target;
}

fr_entity fr_scene_carry_handle(const fr_scene *scene, uint32_t node, uint32_t owner,
                                fr_entity entity) {
    const uint32_t target =
        fr_directory_find_entity(&scene->outside.items[scene->nodes.items[owner].prefab], entity);
    return target != 0 && fr_scene_entity_of(scene, target) == entity
               ? fr_scene_entity_of(scene, carry(scene, node, owner, target))
               : entity;
}

static bool is_own(const fr_scene *scene, uint32_t index) {
    return !scene->is_old && fr_directory_find_entity(&scene->own, index) != 0;
}

fr_entity fr_scene_find_outside(const fr_scene *scene, const char *path, fr_trail *trail) {
    const bool from_roots = *path == '/';
    const fr_entity found = fr_outline_find_outside(
        scene->names, from_roots ? FR_NO_ENTITY : scene->parent, path + from_roots, trail);
    return found != FR_NO_ENTITY && is_own(scene, fr_index_of(found)) ? FR_NO_ENTITY : found;
}

/* Offers the names among which a search of the world ended, or began. */
static void offer_outside(const fr_scene *scene, const fr_trail *trail, bool began,
                          fr_nearest *nearest) {
    FR_EACH_NAME (name, scene->names) {
        const bool near = began ? name->parent == 0 || name->parent == fr_node_id_of(scene->parent)
                                : trail->in_world && name->parent == trail->among;
        if (near && !is_own(scene, name->index)) {
            fr_nearest_offer(nearest, name->text);
        }
    }
}

static void offer_inside(const fr_scene *scene, uint32_t among, bool and_ancestors,
                         fr_nearest *nearest) {
    /* Parents come before their children, so the ancestors are in descending order. */
    uint32_t scopes[FR_MAX_SCENE_DEPTH + 1] = {among};
    size_t count = 1;
    for (; and_ancestors && scopes[count - 1] != 0; count++) {
        scopes[count] = scene->outline.nodes.items[scopes[count - 1]].parent;
    }
    for (size_t i = 1; i < scene->outline.nodes.count; i++) {
        const fr_outline_node *node = &scene->outline.nodes.items[i];
        size_t at = 0;
        while (node->name != NULL && at + 1 < count && scopes[at] > node->parent) {
            at++;
        }
        fr_nearest_offer(nearest, scopes[at] == node->parent ? node->name : NULL);
    }
}

/* The name may be right, and the way to it missing. Entities come before the parts of prefabs. */
static void offer_whole_paths(const fr_scene *scene, fr_nearest *nearest) {
    char path[FR_MAX_NAME + 1];
    for (fr_role role = FR_ROLE_ENTITY; role <= FR_ROLE_PREFAB; role++) {
        for (uint32_t i = 1; i < scene->nodes.count; i++) {
            const char *name = scene->outline.nodes.items[i].name;
            fr_text text = fr_text_over(path, sizeof path);
            if (scene->nodes.items[i].role == role && fr_nearest_is_beaten_by(nearest, name) &&
                fr_outline_say_path(&scene->outline, i, &text) && text.length < sizeof path) {
                fr_nearest_take(nearest, name, path);
            }
        }
    }
    FR_EACH_NAME (name, scene->names) {
        const fr_entity entity = fr_entity_at(scene->world->entities, name->index);
        if (!is_own(scene, name->index) && fr_nearest_is_beaten_by(nearest, name->text) &&
            fr_path_print(scene->names, entity, path, sizeof path) < sizeof path) {
            fr_nearest_take(nearest, name->text, path);
        }
    }
}

static FR_COLD fr_result refuse_path(const fr_scene *scene, uint32_t owner, const fr_token *token,
                                     const fr_trail *trail) {
    const char *path = fr_token_text(&scene->document, token);
    const size_t size = strcspn(trail->rest, "/");
    const int shown = (int)fr_min(size, FR_MAX_NAME);
    if (trail->ambiguous || scene->document.quiet) {
        return fr_scene_refuse(scene, token,
                               "the path \"%.200s\" is ambiguous: several siblings are named "
                               "\"%.*s\"; rename one, or give it an \"id\" and write \"#id\"",
                               path, shown, trail->rest);
    }
    const bool began = trail->rest == path || (*path == '/' && trail->rest == path + 1);
    const bool by_id = began && *path == '#';
    fr_nearest nearest;
    fr_nearest_begin(&nearest, trail->rest + by_id, size - by_id);
    for (size_t i = 0; by_id && i < scene->ids.entries.count; i++) {
        fr_nearest_offer(&nearest, scene->ids.entries.items[i].text);
    }
    if (!by_id && *path != '/' && (began || !trail->in_world)) {
        offer_inside(scene, began ? owner : trail->among, began, &nearest);
    }
    if (!by_id) {
        offer_outside(scene, trail, began, &nearest);
        offer_whole_paths(scene, &nearest);
    }
    return fr_scene_refuse(
        scene, token, "the path \"%.200s\" leads nowhere: no entity there %s \"%.*s\"; %s", path,
        by_id ? "has the id" : "is named", shown - by_id, trail->rest + by_id,
        fr_nearest_advice(&nearest, "add one, or write null for no entity"));
}

static uint32_t find_inside(const fr_scene *scene, uint32_t owner, const char *path,
                            fr_trail *trail) {
    const size_t size = strcspn(path, "/");
    const uint32_t first = *path == '#' ? fr_directory_find(&scene->ids, 0, path + 1, size - 1) : 0;
    if (first == 0) {
        return *path != '/' ? fr_outline_find(&scene->outline, owner, path, trail) : 0;
    }
    return path[size] != '\0' ? fr_outline_descend(&scene->outline, first, path + size + 1, trail)
                              : first;
}

bool fr_scene_find(const fr_scene *scene, uint32_t node, uint32_t owner, const char *path,
                   fr_trail *trail, fr_entity *entity) {
    *trail = (fr_trail){.rest = path + (*path == '/')};
    const uint32_t target = find_inside(scene, owner, path, trail);
    if (target != 0) {
        *entity = fr_scene_entity_of(scene, carry(scene, node, owner, target));
        return true;
    }
    *entity = trail->ambiguous ? FR_NO_ENTITY : fr_scene_find_outside(scene, path, trail);
    return *entity != FR_NO_ENTITY;
}

fr_result fr_scene_follow(fr_scene *scene, uint32_t node, uint32_t owner, const fr_token *path,
                          fr_entity *entity) {
    const char *text = fr_token_text(&scene->document, path);
    if (path->size == 0 || strlen(text) != path->size) {
        return fr_scene_refuse(scene, path, "this is no path; write null for no entity");
    }
    fr_trail trail;
    return fr_scene_find(scene, node, owner, text, &trail, entity)
               ? FR_OK
               : refuse_path(scene, owner, path, &trail);
}
