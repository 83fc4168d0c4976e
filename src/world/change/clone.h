/* Copies of an entity and its dependants. */
#ifndef FR_WORLD_CHANGE_CLONE_H
#define FR_WORLD_CHANGE_CLONE_H

#include "world/change/spawn.h"

/* With `spawn`, it makes that many instances and copies the values; without, it makes one, whose
 * root is as for a create, and takes the values over. */
typedef struct fr_clone {
    fr_entity source;
    bool instantiates; /* the copies are no prefabs */
    const fr_value *values;
    size_t value_count;
    const fr_spawn *spawn;
} fr_clone;

fr_result fr_change_clone(fr_world *world, const fr_clone *clone, fr_entity *root);

/* What a store is told. */
typedef struct fr_clone_set {
    const fr_entity *sources; /* the root first, and each after the one it depends on */
    size_t source_count;
    size_t instances;
    fr_entity *copies; /* instance by instance, each in the order of `sources` */
    struct fr_clone_member *members;
    fr_map by_source;
} fr_clone_set;

/* An entity that is not among the sources stands for itself. */
fr_entity fr_clone_set_copy_of(const fr_clone_set *set, size_t instance, fr_entity entity);

#endif
