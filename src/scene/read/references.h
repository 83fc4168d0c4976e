/* Following the paths that a scene has for handles and prefabs. */
#ifndef FR_SCENE_READ_REFERENCES_H
#define FR_SCENE_READ_REFERENCES_H

#include "base/nearest.h"
#include "scene/read/scene.h"

/* The path is looked for from `owner`, for which it was written. If that is in a prefab and the
 * path stays inside it, `node`, a copy of the owner, gets a handle into its own copy. Raises. */
fr_result fr_scene_follow(fr_scene *scene, uint32_t node, uint32_t owner, const fr_token *path,
                          fr_entity *entity);
/* The same without raising. False if the path leads nowhere. */
bool fr_scene_find(const fr_scene *scene, uint32_t node, uint32_t owner, const char *path,
                   fr_trail *trail, fr_entity *entity);
/* The same for a handle in a value of the owner, which is part of a prefab of the world's. */
fr_entity fr_scene_carry_handle(const fr_scene *scene, uint32_t node, uint32_t owner,
                                fr_entity entity);

/* FR_NO_ENTITY unless the path leads to one entity in the world. It does not raise. */
fr_entity fr_scene_find_outside(const fr_scene *scene, const char *path, fr_trail *trail);

#endif
