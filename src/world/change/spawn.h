/* Making many entities of one archetype. */
#ifndef FR_WORLD_CHANGE_SPAWN_H
#define FR_WORLD_CHANGE_SPAWN_H

#include "world/world.h"

/* What a spawn needs besides its values. */
typedef struct fr_spawn {
    size_t count;
    fr_view_fn init;
    void *context;
    float dt;
    bool owns_values; /* whether they were made by `copy`, and so must be destroyed */
    uint64_t author;  /* of `init`: see fr_caller */
    size_t stride;    /* from one entity's values to the next's; 0 if all get the same */
} fr_spawn;

/* All or nothing. The values are copied. */
fr_result fr_change_spawn(fr_world *world, const fr_spawn *spawn, const fr_value *values,
                          size_t count);

/* Copying plain values is the same as taking them over: see fr_try_create. */
bool fr_try_spawn_one(fr_world *world, const fr_value *values, size_t count);

/* Calls a spawn's `init` on the view's entities, which are new. If they have rows, those are
 * neighbours in one chunk. */
void fr_spawn_init(fr_world *world, const fr_spawn *spawn, fr_view view);

#endif
