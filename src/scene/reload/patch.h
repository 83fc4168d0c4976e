/* Carrying the edits of one component over to the value that the game has made of it. */
#ifndef FR_SCENE_RELOAD_PATCH_H
#define FR_SCENE_RELOAD_PATCH_H

#include "scene/reload/spelling.h"

/* Marks the edited version's value `unedited`, or makes it `current` with the edits, or gives it a
 * `patch` that will. The world stays as it is. Raises. */
fr_result fr_patch_value(fr_scene_version old, fr_scene_version edited, const char *current);
/* For a value that has a `patch`, just before it replaces `current`, which observers may have
 * written meanwhile. */
void fr_patch_finish(const fr_scene *scene, fr_scene_value *value, char *current);
/* For any value, whether or not the reload went through. */
void fr_patch_release(const fr_scene *scene, const fr_scene_value *value);

#endif
