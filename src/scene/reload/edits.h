/* What a reload does to the entities that both texts have, and to the resources. Like any batch of
 * moves, the edits are all planned before the first is made. */
#ifndef FR_SCENE_RELOAD_EDITS_H
#define FR_SCENE_RELOAD_EDITS_H

#include "scene/reload/match.h"
#include "stores/resource_table.h"

/* Only of a node that was edited. It gains or replaces those of its values that are. */
typedef struct fr_edit {
    uint32_t node;
    bool moves;
    bool renames;
    size_t first_loss;
    size_t loss_count;
} fr_edit;

/* Starts as {old, edited, resources}. */
typedef struct fr_edits {
    fr_scene_side *old;
    fr_scene_side *edited;
    fr_resources *resources;
    FR_ARRAY_OF(fr_edit) all;
    FR_ARRAY_OF(fr_component *) losses; /* those of the resources come first */
    size_t resource_losses;
} fr_edits;

/* The steps, in order, between those of scene/read/build.h. Both sides are decoded. */
fr_result fr_edits_find(fr_edits *edits);
fr_result fr_edits_count(const fr_edits *edits);
/* `total` entities are in the whole batch. */
fr_result fr_edits_plan(const fr_edits *edits, size_t total);
/* For node 0, before the resources are committed. Applying does it for the entities. */
void fr_edits_finish_patches(const fr_edits *edits, uint32_t node);
void fr_edits_apply(const fr_edits *edits);
void fr_edits_release(fr_edits *edits);

#endif
