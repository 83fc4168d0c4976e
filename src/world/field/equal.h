/* Whether two C++ values hold the same, wherever their strings and lists lie. */
#ifndef FR_WORLD_FIELD_EQUAL_H
#define FR_WORLD_FIELD_EQUAL_H

#include "world/field/layout.h"

typedef struct fr_equality {
    const fr_component_manager *components;
    bool sees_unlisted; /* whether what is omitted or not described counts, by its bytes */
    uint32_t depth;     /* starts as 0 */
} fr_equality;

/* As fr_shapes_of, but a plain struct may be described to this registry alone. */
fr_shapes fr_shapes_in(const fr_component_manager *components, fr_type type);

/* Both are false for values that nest too deep to tell. The first is for one element. */
bool fr_elements_equal(fr_equality how, const fr_shape_ *shape, const char *a, const char *b);
bool fr_structs_equal(fr_equality how, fr_shapes members, const char *a, const char *b);

#endif
