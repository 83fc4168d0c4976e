/* Full-size chunks are pieces of slabs, each the size of a huge page. A free piece goes to the next
 * archetype that needs one, so rows that migrate in bulk touch no new memory. */
#ifndef FR_COMPONENT_SLAB_H
#define FR_COMPONENT_SLAB_H

#include "base/compiler.h"
#include "base/memory.h"

#define FR_SLAB_BYTES ((size_t)2 << 20)
#define FR_PIECES_PER_SLAB 8U
/* What a piece holds; the cache line after that is the slab's own. */
#define FR_PIECE_BYTES (FR_SLAB_BYTES / FR_PIECES_PER_SLAB - FR_CACHE_LINE)

/* All zeroes is a pool without slabs. */
typedef struct fr_slabs {
    struct fr_piece *free_pieces;
    size_t count;
} fr_slabs;

/* Aligned for any type. NULL if there is no memory. */
char *fr_slabs_take(fr_slabs *slabs, fr_memory *memory);
void fr_slabs_give_back(fr_slabs *slabs, char *bytes);
/* Releases the slabs that are wholly free. */
void fr_slabs_trim(fr_slabs *slabs, fr_memory *memory);

#endif
