#include "snapshot/digest.h"

#include "base/bytes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "values are hashed as they lie in memory");

/* One to one in either argument, so a change within one word always changes the hash. It takes two
 * products to spread a flipped sign bit so far that the next word cannot undo it by chance. */
FR_INLINE uint64_t stir(uint64_t state, uint64_t word) {
    state = (state + word) * 0x9e3779b97f4a7c15U;           /* the fraction of the golden ratio */
    return (state ^ state >> 32) * 0xbb67ae8584caa73bU + 1; /* ... and of the root of 3 */
}

FR_INLINE uint64_t word_at(const char *stripe, size_t lane) {
    uint64_t word;
    memcpy(&word, stripe + lane * sizeof word, sizeof word);
    return word;
}

/* The lanes do not depend on one another, so their products overlap. */
static void add_stripes(fr_digest *digest, const char *bytes, size_t count) {
    uint64_t lanes[FR_DIGEST_LANES];
    memcpy(lanes, digest->lanes, sizeof lanes);
    for (; count > 0; count--, bytes += FR_DIGEST_STRIPE) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < FR_DIGEST_LANES; lane++) {
            lanes[lane] = stir(lanes[lane], word_at(bytes, lane));
            /* Keeps it out of vector registers, where 64-bit products are several times slower. */
            __asm__("" : "+r"(lanes[lane]));
        }
    }
    memcpy(digest->lanes, lanes, sizeof lanes);
}

void fr_digest_add(fr_digest *digest, const void *bytes, size_t size) {
    if (size == 0) {
        return;
    }
    const size_t waiting = digest->length % FR_DIGEST_STRIPE;
    const size_t head = fr_min(size, (FR_DIGEST_STRIPE - waiting) % FR_DIGEST_STRIPE);
    digest->length += size;
    memcpy(digest->rest + waiting, bytes, head);
    if (waiting + head == FR_DIGEST_STRIPE) {
        add_stripes(digest, digest->rest, 1);
    }
    const char *body = (const char *)bytes + head;
    const size_t tail = (size - head) % FR_DIGEST_STRIPE;
    add_stripes(digest, body, (size - head) / FR_DIGEST_STRIPE);
    memcpy(digest->rest, body + (size - head - tail), tail);
}

uint64_t fr_digest_finish(fr_digest *digest) {
    const size_t waiting = digest->length % FR_DIGEST_STRIPE;
    memset(digest->rest + waiting, 0, FR_DIGEST_STRIPE - waiting);
    add_stripes(digest, digest->rest, 1);
    uint64_t hash = stir(0, digest->length);
    for (size_t lane = 0; lane < FR_DIGEST_LANES; lane++) {
        hash = stir(hash, digest->lanes[lane]);
    }
    hash = stir(hash ^ hash >> 29, 0);
    return hash ^ hash >> 32;
}
