/* The stream of bytes that a world's hash is made from. Types go by name, and each list follows its
 * length. For hashes by part, the stream is cut wherever a type or a store begins. */
#ifndef FR_PERSIST_COMPARE_HASHER_H
#define FR_PERSIST_COMPARE_HASHER_H

#include "persist/compare/digest.h"
#include "persist/snapshot/image_column.h"
#include "world/field/writer.h"

/* A name may repeat. The hash of a part is the sum of those that have its name. */
typedef FR_ARRAY_OF(fr_hash_part) fr_hash_parts;

/* Starts as fr_hasher_for gives it. */
typedef struct fr_hasher {
    fr_digest digest;
    fr_writer packed;
    fr_component_manager *components; /* whose descriptions an image is hashed by */
    fr_hash_parts *parts;             /* NULL unless it hashes by part */
    fr_hash_part part;                /* what the digest is of */
    bool lacked_memory;               /* for a part or a description */
} fr_hasher;

static inline fr_hasher fr_hasher_for(fr_component_manager *components) {
    return (fr_hasher){.packed = {.env = components->env}, .components = components};
}

/* Both say what the following bytes are about, and add nothing to a world's hash. */
void fr_hash_begin_part(fr_hasher *hasher, const char *name, fr_type type);
void fr_hash_begin_type(fr_hasher *hasher, const fr_component *component);

void fr_hash_count(fr_hasher *hasher, uint64_t count);
void fr_hash_list(fr_hasher *hasher, const void *items, size_t count, size_t item_size);
void fr_hash_name(fr_hasher *hasher, const fr_component *component);
/* Raises if a `save` hook fails. */
fr_result fr_hash_values(fr_hasher *hasher, const fr_component *component, const char *values,
                         size_t count);

/* Enough of a component to hash values with, as the registry need not have met their type. */
void fr_hash_stand_in(fr_hasher *hasher, const fr_type_entry *type, fr_hooks *hooks,
                      fr_component *component);

#endif
