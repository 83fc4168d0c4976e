#include "component/slab.h"

#include "type/type.h"

typedef struct fr_piece {
    char bytes[FR_PIECE_BYTES];
    _Alignas(FR_CACHE_LINE) struct fr_piece *first; /* of its slab */
    struct fr_piece *next_free;
    uint32_t taken; /* in a slab's first piece: how many of its pieces are in use */
} fr_piece;

_Static_assert(sizeof(fr_piece) * FR_PIECES_PER_SLAB == FR_SLAB_BYTES, "pieces fill a slab");

char *fr_slabs_take(fr_slabs *slabs, fr_memory *memory) {
    if (slabs->free_pieces == NULL) {
        fr_piece *slab = fr_allocate(memory, FR_SLAB_BYTES, FR_MAX_ALIGNMENT);
        if (slab == NULL) {
            return NULL;
        }
        for (uint32_t i = 0; i < FR_PIECES_PER_SLAB; i++) {
            slab[i].first = slab;
            slab[i].next_free = i + 1 < FR_PIECES_PER_SLAB ? &slab[i + 1] : NULL;
        }
        slab->taken = 0;
        slabs->free_pieces = slab;
        slabs->count++;
    }
    fr_piece *piece = slabs->free_pieces;
    slabs->free_pieces = piece->next_free;
    piece->first->taken++;
    return piece->bytes;
}

void fr_slabs_give_back(fr_slabs *slabs, char *bytes) {
    fr_piece *piece = (fr_piece *)(void *)bytes;
    piece->first->taken--;
    piece->next_free = slabs->free_pieces;
    slabs->free_pieces = piece;
}

void fr_slabs_trim(fr_slabs *slabs, fr_memory *memory) {
    fr_piece *unused_slabs = NULL;
    for (fr_piece **link = &slabs->free_pieces; *link != NULL;) {
        fr_piece *piece = *link;
        if (piece->first->taken > 0) {
            link = &piece->next_free;
            continue;
        }
        *link = piece->next_free;
        if (piece == piece->first) {
            piece->next_free = unused_slabs;
            unused_slabs = piece;
        }
    }
    while (unused_slabs != NULL) {
        fr_piece *slab = unused_slabs;
        unused_slabs = slab->next_free;
        fr_release(memory, slab, FR_SLAB_BYTES);
        slabs->count--;
    }
}
