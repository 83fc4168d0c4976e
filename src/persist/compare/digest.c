#include "persist/compare/digest.h"

#include "base/bytes.h"

/* Both halves of the product count: the low one alone would not spread a flipped sign bit. */
FR_INLINE uint64_t mix(uint64_t state, uint64_t word) {
    return fr_folded_product(state + word, 0x9e3779b97f4a7c15U); /* from the golden ratio */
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
        FR_UNROLLED
        for (size_t lane = 0; lane < FR_DIGEST_LANES; lane++) {
            lanes[lane] = mix(lanes[lane], word_at(bytes, lane));
        }
    }
    memcpy(digest->lanes, lanes, sizeof lanes);
}

/* For bytes that fill at least the stripe that is waiting. */
static FR_NOINLINE void add_past_stripe(fr_digest *digest, const char *bytes, size_t size,
                                        size_t waiting) {
    const size_t head = (FR_DIGEST_STRIPE - waiting) % FR_DIGEST_STRIPE;
    if (head > 0) {
        fr_copy_value(digest->rest + waiting, bytes, head);
        add_stripes(digest, digest->rest, 1);
    }
    const size_t tail = (size - head) % FR_DIGEST_STRIPE;
    if (size - head > tail) {
        add_stripes(digest, bytes + head, (size - head) / FR_DIGEST_STRIPE);
    }
    fr_copy_value(digest->rest, bytes + (size - tail), tail);
}

/* Sparse values, counts and names come a few bytes at a time. */
void fr_digest_add(fr_digest *digest, const void *bytes, size_t size) {
    const size_t waiting = digest->length % FR_DIGEST_STRIPE;
    digest->length += size;
    if (size < FR_DIGEST_STRIPE - waiting) {
        fr_copy_value(digest->rest + waiting, bytes, size);
    } else {
        add_past_stripe(digest, bytes, size, waiting);
    }
}

uint64_t fr_digest_finish(fr_digest *digest) {
    const size_t waiting = digest->length % FR_DIGEST_STRIPE;
    memset(digest->rest + waiting, 0, FR_DIGEST_STRIPE - waiting);
    add_stripes(digest, digest->rest, 1);
    uint64_t hash = mix(0, digest->length);
    for (size_t lane = 0; lane < FR_DIGEST_LANES; lane++) {
        hash = mix(hash, digest->lanes[lane]);
    }
    return mix(hash, 1);
}
