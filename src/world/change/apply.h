/* Applies many changes that were recorded, in order. Those that a pass records mostly take
 * neighbouring rows from one archetype, and go in batches: see world/storage/departures.h. */
#ifndef FR_WORLD_CHANGE_APPLY_H
#define FR_WORLD_CHANGE_APPLY_H

#include "world/change/command.h"

/* Whenever the game's code runs, `*applying` is the first command that is not yet done. One that
 * cannot be applied is dropped, reported, and noted in the world's failure. */
void fr_commands_apply(fr_world *world, fr_link *first, const fr_link **applying);
/* Each goes with its dependants. A dead entity is passed over. */
void fr_destroys_apply(fr_world *world, const fr_entity *entities, size_t count);

#endif
