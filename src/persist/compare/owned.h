/* Where two C++ values differ in their strings, lists and the structs that hold those. */
#ifndef FR_PERSIST_COMPARE_OWNED_H
#define FR_PERSIST_COMPARE_OWNED_H

#include "base/text.h"
#include "world/entity/entity_manager.h"
#include "world/type/class.h"

/* One of the two. */
typedef struct fr_owned_side {
    const fr_entity_manager *entities;
    const char *value;
    fr_text shown; /* gets what it has there */
} fr_owned_side;

/* Adds the way to the first difference to `path`, and shows both sides. False if there is none. */
bool fr_owned_find_difference(const fr_class *known, fr_owned_side sides[2], fr_text path);

#endif
