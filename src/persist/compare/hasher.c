#include "persist/compare/hasher.h"

#include "world/field/declared.h"
#include "world/field/pack.h"

/* Values are packed this many bytes at a time, to stay in cache. */
#define BATCH_BYTES (FR_STRESS ? 64U : 8192U)

void fr_hash_begin_part(fr_hasher *hasher, const char *name, fr_type type) {
    fr_hash_parts *parts = hasher->parts;
    if (parts == NULL) {
        return;
    }
    if (hasher->digest.length > 0) {
        hasher->part.hash += fr_digest_finish(&hasher->digest);
        hasher->digest = (fr_digest){0};
    }
    if (name == hasher->part.name) {
        return;
    }
    if (hasher->part.hash != 0 &&
        FR_RESERVE(&hasher->packed.env->memory, parts, parts->count + 1)) {
        parts->items[parts->count++] = hasher->part;
    } else if (hasher->part.hash != 0) {
        hasher->lacked_memory = true;
    }
    hasher->part = (fr_hash_part){name, type, 0};
}

void fr_hash_begin_type(fr_hasher *hasher, const fr_component *component) {
    fr_hash_begin_part(hasher, component->type->name, component->type->id);
}

void fr_hash_count(fr_hasher *hasher, uint64_t count) {
    fr_digest_add(&hasher->digest, &count, sizeof count);
}

void fr_hash_list(fr_hasher *hasher, const void *items, size_t count, size_t item_size) {
    fr_hash_count(hasher, count);
    fr_digest_add(&hasher->digest, items, count * item_size);
}

void fr_hash_name(fr_hasher *hasher, const fr_component *component) {
    fr_hash_list(hasher, component->type->name, strlen(component->type->name), 1);
}

fr_result fr_hash_values(fr_hasher *hasher, const fr_component *component, const char *values,
                         size_t count) {
    const size_t size = component->size;
    if (size == 0 || fr_packs_as_is(component)) {
        fr_digest_add(&hasher->digest, values, count * size);
        return FR_OK;
    }
    const size_t batch = fr_divide_up(BATCH_BYTES, size);
    fr_writer *packed = &hasher->packed;
    fr_result result = FR_OK;
    for (size_t at = 0; result == FR_OK && at < count; at += batch) {
        packed->bytes.count = 0;
        result = fr_values_pack(component, values + at * size, fr_min(batch, count - at), packed);
        fr_digest_add(&hasher->digest, packed->bytes.items, packed->bytes.count);
    }
    return result;
}

void fr_hash_stand_in(fr_hasher *hasher, const fr_type_entry *type, fr_hooks *hooks,
                      fr_component *component) {
    if (fr_layout_of(hasher->components, type->id) == NULL &&
        fr_layout_require(hasher->components, type->id) == FR_ERROR_MEMORY) {
        hasher->lacked_memory = true;
    }
    *component = (fr_component){.size = type->size,
                                .type = type,
                                .hooks = hooks,
                                .layout = fr_layout_of(hasher->components, type->id)};
}
