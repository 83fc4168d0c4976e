/* Decoding the components of every node, layer over layer, into the scene's own memory. */
#ifndef FR_SCENE_READ_VALUES_H
#define FR_SCENE_READ_VALUES_H

#include "scene/read/scene.h"

/* The nodes have their handles. Raises. */
fr_result fr_scene_decode(fr_scene *scene);
/* Destroys those that the world has not taken over. */
void fr_scene_destroy_values(fr_scene *scene);

/* Uninitialised room for one value, which is no tag. NULL if there is no memory. */
char *fr_scene_room_for(fr_scene *scene, const fr_component *component);
/* For a type with saved bytes: makes the value anew from its fields, with what `source` owns, by
 * way of `save` and `load`. So the type's hooks check that the two fit. Raises. */
fr_result fr_scene_load_from(fr_scene *scene, fr_scene_value *value, const char *source);

#endif
