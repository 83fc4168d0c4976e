/* What a value owns is compared by how the two texts spell it. */
#ifndef FR_SCENE_RELOAD_SPELLING_H
#define FR_SCENE_RELOAD_SPELLING_H

#include "scene/read/scene.h"

/* A node's value of one type, in one text. */
typedef struct fr_scene_version {
    fr_scene *scene;
    uint32_t node;
    fr_scene_value *value;
} fr_scene_version;

/* The way to a part of a value, innermost step first. NULL stands for the whole value. */
typedef struct fr_key_path {
    const struct fr_key_path *outer;
    const char *key; /* NULL for an item of an array */
    size_t item;
} fr_key_path;

/* Where a version gets that part. */
typedef struct fr_spelling {
    const fr_token *token; /* NULL if no layer has it */
    uint32_t owner;        /* of its layer; or, with no token, the world's prefab, or 0 */
    uint64_t hash;
} fr_spelling;

fr_spelling fr_spelling_of(fr_scene_version version, const fr_key_path *path);
/* Also true if an entity's path in it, though spelt as before, leads to another entity. */
bool fr_is_respelt(fr_scene_version old, fr_scene_version edited, const fr_key_path *path);

#endif
