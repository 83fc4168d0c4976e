#include "scene/reload/edits.h"

#include "scene/reload/patch.h"
#include "stores/hierarchy/parents.h"
#include "world/change/change.h"

/* ---- Finding ---- */

/* NULL if the node has none. */
static fr_scene_value *value_among(const fr_scene *scene, uint32_t node,
                                   const fr_component *component) {
    fr_scene_value *values = fr_scene_values_of(scene, node);
    for (size_t i = 0; i < scene->nodes.items[node].value_count; i++) {
        if (values[i].component == component) {
            return &values[i];
        }
    }
    return NULL;
}

/* False if the game has taken it away. `*value` is NULL for a tag. An entity that is away
 * counts as it was loaded, which is enough to tell whether it was edited. */
static bool find_current(const fr_edits *edits, uint32_t node, const fr_component *component,
                         const char **value) {
    const fr_scene *scene = &edits->edited->scene;
    const fr_entity entity = fr_scene_entity_of(scene, node);
    if (node == 0) {
        *value = fr_resource_peek(edits->resources, component);
        return *value != NULL;
    }
    if (fr_is_away(scene->world->entities, entity)) {
        const fr_scene_value *loaded =
            value_among(&edits->old->scene, edits->edited->partners[node], component);
        *value = loaded != NULL ? loaded->data : NULL;
        return true;
    }
    const bool held = fr_entity_holds(scene->world->components, entity, component);
    *value = held ? fr_value_of(scene->world->components, entity, component) : NULL;
    return held;
}

static fr_result find_gains(const fr_edits *edits, uint32_t node, bool *any) {
    fr_scene *old = &edits->old->scene;
    fr_scene *scene = &edits->edited->scene;
    const uint32_t partner = edits->edited->partners[node];
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < scene->nodes.items[node].value_count; i++) {
        fr_scene_value *value = &fr_scene_values_of(scene, node)[i];
        fr_scene_value *before = value_among(old, partner, value->component);
        const char *current = NULL;
        find_current(edits, node, value->component, &current);
        value->unedited = before != NULL;
        if (before != NULL && current != NULL) {
            result = fr_patch_value((fr_scene_version){old, partner, before},
                                    (fr_scene_version){scene, node, value}, current);
        }
        *any = *any || !value->unedited;
    }
    return result;
}

static bool find_losses(fr_edits *edits, uint32_t node) {
    const fr_scene *old = &edits->old->scene;
    const uint32_t partner = edits->edited->partners[node];
    for (size_t i = 0; i < old->nodes.items[partner].value_count; i++) {
        fr_component *component = fr_scene_values_of(old, partner)[i].component;
        const char *current = NULL;
        if (value_among(&edits->edited->scene, node, component) == NULL &&
            find_current(edits, node, component, &current)) {
            if (!FR_RESERVE(old->memory, &edits->losses, edits->losses.count + 1)) {
                return false;
            }
            edits->losses.items[edits->losses.count++] = component;
        }
    }
    return true;
}

static fr_entity parent_in_text(const fr_scene *scene, uint32_t node) {
    return fr_scene_entity_of(scene, fr_scene_parent_of(scene, node));
}

/* Not under an entity that the game has destroyed. */
static bool is_moved(const fr_edits *edits, uint32_t node) {
    const fr_scene *scene = &edits->edited->scene;
    const uint32_t parent = fr_scene_parent_of(scene, node);
    const fr_entity entity = fr_scene_entity_of(scene, parent);
    return entity != parent_in_text(&edits->old->scene, edits->edited->partners[node]) &&
           (parent == 0 || scene->nodes.items[parent].is_new || fr_scene_still_has(scene, parent));
}

static bool is_renamed(const fr_edits *edits, uint32_t node) {
    const char *before = edits->old->scene.outline.nodes.items[edits->edited->partners[node]].name;
    const char *name = edits->edited->scene.outline.nodes.items[node].name;
    return before == NULL || name == NULL ? before != name : strcmp(before, name) != 0;
}

static fr_result find_edit(fr_edits *edits, uint32_t node) {
    fr_edit edit = {node, .first_loss = edits->losses.count};
    bool any = false;
    const fr_result result = find_gains(edits, node, &any);
    if (result != FR_OK || !find_losses(edits, node)) {
        return result != FR_OK ? result : fr_no_memory();
    }
    edit.loss_count = edits->losses.count - edit.first_loss;
    if (node == 0) {
        edits->resource_losses = edit.loss_count;
        return FR_OK;
    }
    edit.moves = is_moved(edits, node);
    edit.renames = is_renamed(edits, node);
    if (any || edit.loss_count > 0 || edit.moves || edit.renames) {
        if (!FR_RESERVE(edits->edited->scene.memory, &edits->all, edits->all.count + 1)) {
            return fr_no_memory();
        }
        edits->all.items[edits->all.count++] = edit;
    }
    return FR_OK;
}

fr_result fr_edits_find(fr_edits *edits) {
    const fr_scene *scene = &edits->edited->scene;
    fr_result result = find_edit(edits, 0);
    for (uint32_t node = 1; result == FR_OK && node < scene->nodes.count; node++) {
        if (edits->edited->partners[node] != 0 && fr_scene_still_has(scene, node)) {
            result = find_edit(edits, node);
        }
    }
    return result;
}

void fr_edits_release(fr_edits *edits) {
    const fr_scene *scene = &edits->edited->scene;
    for (size_t i = 0; i < scene->values.count; i++) {
        fr_patch_release(scene, &scene->values.items[i]);
    }
    FR_RELEASE_ARRAY(edits->edited->scene.memory, &edits->all);
    FR_RELEASE_ARRAY(edits->edited->scene.memory, &edits->losses);
}

/* ---- Planning ---- */

static size_t list_gains(const fr_scene *scene, uint32_t node, fr_value *gains) {
    size_t count = 0;
    for (size_t i = 0; i < scene->nodes.items[node].value_count; i++) {
        const fr_scene_value *value = &fr_scene_values_of(scene, node)[i];
        if (!value->unedited) {
            gains[count++] = (fr_value){value->component->type->id, value->data};
        }
    }
    return count;
}

/* An entity on its way through the archetypes. It goes the way twice: to count, and to plan. */
typedef struct route {
    fr_world *world;
    fr_entity entity;
    fr_archetype *archetype;
    size_t total; /* 0 while counting */
} route;

static fr_result take_edge(route *way, const fr_value *values, size_t count, bool removes) {
    fr_component_manager *components = way->world->components;
    fr_move move = {NULL, &way->entity, 1};
    const fr_result result =
        fr_edge_get(components, way->archetype, values, count, removes, &move.edge);
    if (result != FR_OK) {
        return result;
    }
    const bool stays = move.edge->target == way->archetype;
    way->archetype = move.edge->target;
    if (way->total == 0) {
        fr_batch_of_moves_add(way->world, way->archetype, !stays);
        return FR_OK;
    }
    return fr_move_plan(way->world, &move, removes ? 0 : fr_edge_watchers(components, move.edge),
                        way->archetype->planned, way->total)
               ? FR_OK
               : fr_no_memory();
}

/* The same steps as apply_edit. */
static fr_result follow_route(const fr_edits *edits, const fr_edit *edit, size_t total,
                              fr_value *gains) {
    const fr_scene *scene = &edits->edited->scene;
    fr_world *world = scene->world;
    const fr_entity entity = fr_scene_entity_of(scene, edit->node);
    const fr_component *parents = scene->names->hierarchy->parents;
    route way = {world, entity, fr_archetype_holding(world->components, entity), total};
    fr_result result = FR_OK;
    if (edit->moves && parents != NULL) {
        result = take_edge(&way, &(fr_value){parents->type->id, NULL}, 1, false);
    }
    const size_t count = list_gains(scene, edit->node, gains);
    result = result != FR_OK || count == 0 ? result : take_edge(&way, gains, count, false);
    for (size_t i = 0; result == FR_OK && i < edit->loss_count; i++) {
        const fr_component *lost = edits->losses.items[edit->first_loss + i];
        result = lost->sparse ? FR_OK : take_edge(&way, &(fr_value){lost->type->id, NULL}, 1, true);
    }
    return result;
}

fr_result fr_edits_count(const fr_edits *edits) {
    fr_value gains[FR_MAX_COMPONENTS];
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < edits->all.count; i++) {
        result = follow_route(edits, &edits->all.items[i], 0, gains);
    }
    return result;
}

static bool plan_link_and_name(const fr_scene *scene, const fr_edit *edit) {
    const fr_outline_node *place = &scene->outline.nodes.items[edit->node];
    const size_t last =
        fr_max(fr_node_id_of(place->entity), fr_node_id_of(parent_in_text(scene, edit->node)));
    return (!edit->moves || fr_hierarchy_reserve(scene->names->hierarchy, (fr_node_id)last)) &&
           (!edit->renames || place->name == NULL ||
            fr_names_plan(scene->names, fr_index_of(place->entity), place->name));
}

fr_result fr_edits_plan(const fr_edits *edits, size_t total) {
    fr_value gains[FR_MAX_COMPONENTS];
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < edits->all.count; i++) {
        result = plan_link_and_name(&edits->edited->scene, &edits->all.items[i])
                     ? follow_route(edits, &edits->all.items[i], total, gains)
                     : fr_no_memory();
    }
    return result;
}

/* ---- Applying ---- */

void fr_edits_finish_patches(const fr_edits *edits, uint32_t node) {
    const fr_scene *scene = &edits->edited->scene;
    for (size_t i = 0; i < scene->nodes.items[node].value_count; i++) {
        fr_scene_value *value = &fr_scene_values_of(scene, node)[i];
        const char *current = NULL;
        if (value->patch != NULL && find_current(edits, node, value->component, &current)) {
            fr_patch_finish(scene, value, (char *)current);
        }
    }
}

/* Every step was planned, so none fails. A link is left out if the game's own have made it a cycle.
 */
static void apply_edit(const fr_edits *edits, const fr_edit *edit, fr_value *gains) {
    const fr_scene *scene = &edits->edited->scene;
    fr_hierarchy *hierarchy = scene->names->hierarchy;
    const fr_entity entity = fr_scene_entity_of(scene, edit->node);
    const fr_entity parent = parent_in_text(scene, edit->node);
    if (edit->renames && scene->outline.nodes.items[edit->node].name == NULL) {
        fr_names_remove(scene->names, fr_index_of(entity));
    }
    if (edit->moves &&
        !fr_hierarchy_contains(hierarchy, fr_node_id_of(entity), fr_node_id_of(parent))) {
        fr_parents_set(hierarchy, entity, parent);
    }
    fr_edits_finish_patches(edits, edit->node);
    const size_t count = list_gains(scene, edit->node, gains);
    if (count > 0 && fr_change_add(scene->world, entity, gains, count) == FR_OK) {
        fr_scene_value *values = fr_scene_values_of(scene, edit->node);
        for (size_t i = 0; i < scene->nodes.items[edit->node].value_count; i++) {
            values[i].data = values[i].unedited ? values[i].data : NULL;
        }
    }
    for (size_t i = 0; i < edit->loss_count; i++) {
        fr_change_remove(scene->world, entity, edits->losses.items[edit->first_loss + i]->type->id);
    }
}

void fr_edits_apply(const fr_edits *edits) {
    fr_value gains[FR_MAX_COMPONENTS];
    fr_component_manager *components = edits->edited->scene.world->components;
    for (size_t i = 0; i < edits->resource_losses; i++) {
        fr_resources_remove(edits->resources, edits->losses.items[i]);
    }
    components->keeps_room = true;
    for (size_t i = 0; i < edits->all.count; i++) {
        apply_edit(edits, &edits->all.items[i], gains);
    }
    components->keeps_room = false;
}
