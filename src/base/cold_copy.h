/* Copying to or from memory that is in no cache. Where the processor can, it writes most of
 * such memory past the caches, which saves reading each line first and evicts nothing.
 *
 * A long copy waits for memory, and finding short ones keeps the processor busy. So both kinds are
 * put off. When the destination is cold, each short one brings on a few lines of a long one. */
#ifndef FR_BASE_COLD_COPY_H
#define FR_BASE_COLD_COPY_H

#include "base/bytes.h"

#define FR_SHORT_COPIES 4U
#define FR_LONG_COPIES (FR_STRESS ? 2U : 16U)

typedef struct fr_copy {
    char *to;
    const char *from;
    size_t size;
} fr_copy;

typedef struct fr_cold_copier {
    /* NULL if it is the sources that are cold. */
    void (*write_lines)(char *to, const char *from, size_t size, ptrdiff_t ahead);
    uint32_t bytes_through; /* that each step of a long copy writes through the caches */
    uint32_t next_short;
    uint32_t long_count;
    fr_copy shorts[FR_SHORT_COPIES]; /* a ring, whose lines are being fetched */
    fr_copy longs[FR_LONG_COPIES];   /* the longest last */
} fr_cold_copier;

void fr_cold_copier_begin(fr_cold_copier *copier, bool to_cold);
/* The copy is certain to be made only by fr_cold_copier_end, and its source stays as it is until
 * then. Copies may be made in any order. */
void fr_cold_copy(fr_cold_copier *copier, char *to, const char *from, size_t size);
/* Afterwards all threads can see the copies. */
void fr_cold_copier_end(fr_cold_copier *copier);

#endif
