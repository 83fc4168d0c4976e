/* Where a path's keys lie in a value, and their order. A number is encoded as 64 bits whose
 * unsigned order is the number's own; text stands for itself, by its address. */
#ifndef FR_STORES_INDEX_KEY_H
#define FR_STORES_INDEX_KEY_H

#include "world/field/layout.h"

typedef enum fr_key_encoding {
    FR_KEY_UNSIGNED,
    FR_KEY_SIGNED,
    FR_KEY_FLOAT,
    FR_KEY_BOOL,
    FR_KEY_HANDLE,
    FR_KEY_TEXT
} fr_key_encoding;

/* An array along the path, all of whose elements count. */
typedef struct fr_key_array {
    uint32_t count;
    uint32_t stride;
} fr_key_array;

/* It has no padding, and what is unused is zero. */
typedef struct fr_key_field {
    fr_key_encoding kind;
    uint32_t size;   /* of one key */
    uint32_t offset; /* of the first */
    uint32_t count;  /* of keys in a value; 0 if the path leads to none */
    uint32_t array_count;
    fr_key_array arrays[FR_MAX_NESTING];
} fr_key_field;

/* Its count is 0 unless the path leads to keys. It raises nothing. */
fr_key_field fr_key_field_find(const fr_component *component, const char *path);
/* Raises why it does not. */
FR_COLD fr_result fr_key_field_refuse(const fr_component *component, const char *path);

/* Of the key with this number, below the field's count. */
static inline size_t fr_key_offset(const fr_key_field *field, uint32_t number) {
    size_t offset = field->offset;
    for (const fr_key_array *array = field->arrays; number > 0; array++) {
        offset += (size_t)(number % array->count) * array->stride;
        number /= array->count;
    }
    return offset;
}

FR_INLINE uint64_t fr_key_bits(const char *bytes, uint32_t size) {
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (size == sizeof wide) {
        memcpy(&wide, bytes, sizeof wide);
    } else if (size == sizeof narrow) {
        memcpy(&narrow, bytes, sizeof narrow);
    } else {
        narrow = (uint8_t)bytes[0] | (uint32_t)(size == 2 ? (uint8_t)bytes[1] : 0) << 8;
    }
    return wide | narrow;
}

/* It uses no float arithmetic, which may take tiny numbers for zero. */
FR_INLINE uint64_t fr_key_of_float(uint64_t bits, uint32_t size) {
    const uint64_t sign = (uint64_t)1 << (8 * size - 1);
    const uint64_t infinity = size == sizeof(float) ? 0x7f800000U : 0x7ff0000000000000U;
    const uint64_t magnitude = bits & (sign - 1);
    if (FR_UNLIKELY(magnitude > infinity)) {
        return sign + infinity + 1;
    }
    return (bits & sign) != 0 ? sign - magnitude : sign + magnitude;
}

FR_INLINE uint64_t fr_key_encode(fr_key_encoding kind, uint32_t size, const char *bytes) {
    switch (kind) {
    case FR_KEY_TEXT:
        return (uintptr_t)bytes;
    case FR_KEY_FLOAT:
        return fr_key_of_float(fr_key_bits(bytes, size), size);
    case FR_KEY_SIGNED:
        return fr_key_bits(bytes, size) ^ (uint64_t)1 << (8 * size - 1);
    case FR_KEY_BOOL:
        return fr_key_bits(bytes, size) != 0;
    default:
        return fr_key_bits(bytes, size);
    }
}

#endif
