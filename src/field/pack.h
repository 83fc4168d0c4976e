/* The bytes of a value that count, for hashes and comparisons. */
#ifndef FR_FIELD_PACK_H
#define FR_FIELD_PACK_H

#include "field/writer.h"

/* Whether fr_values_pack would give the values as they lie in memory. */
bool fr_packs_as_is(const fr_component *component);

/* Appends, for each value: of a described type, its fields in order of offset and then, if it has
 * `save`, a 64-bit length and what that writes; of another, all its bytes, or none if it owns
 * something. Raises. */
fr_result fr_values_pack(const fr_component *component, const char *values, size_t count,
                         fr_writer *writer);

#endif
