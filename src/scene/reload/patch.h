/* Carrying the edits of one component over to the value that the game has made of it. */
#ifndef FR_SCENE_RELOAD_PATCH_H
#define FR_SCENE_RELOAD_PATCH_H

#include "scene/read/scene.h"

/* A node's value of one type, in one text. */
typedef struct fr_scene_version {
    fr_scene *scene;
    uint32_t node;
    fr_scene_value *value;
} fr_scene_version;

/* Marks the edited version's value `unedited`, or makes it `current` with the edits. Raises. */
fr_result fr_patch_value(fr_scene_version old, fr_scene_version edited, const char *current);
/* A C++ value that cannot be copied is left `unpatched`, as the world must keep it while the reload
 * may fail. This takes it from the world, just before it is replaced, and leaves a stand-in. */
void fr_patch_finish(fr_scene_version old, fr_scene_version edited, char *current);

#endif
