/* Moves a snapshot's middle-sized columns into one allocation. Each is too small to be given a huge
 * page, and a ring on small pages spends up to a quarter of each take on address translation. */
#ifndef FR_PERSIST_SNAPSHOT_PACKING_H
#define FR_PERSIST_SNAPSHOT_PACKING_H

#include "persist/snapshot/room.h"

/* Packs anew if enough has been allocated or dropped since the last time. Every buffer keeps its
 * capacity, so this causes no later allocation. Without memory, all stays where it is. */
void fr_room_pack(fr_room *room, fr_image *image);

#endif
