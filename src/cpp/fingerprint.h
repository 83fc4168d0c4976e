/* A class's fingerprint stands for all that lies inside its strings, lists and owning structs, so
 * that builds which differ there get different types. */
#ifndef FR_CPP_FINGERPRINT_H
#define FR_CPP_FINGERPRINT_H

#include "freyr.h"

/* It is 0, which matches any, only if there are no members. It raises. */
fr_result fr_shapes_fingerprint(const fr_shape_ *members, size_t count, uint32_t *fingerprint);

#endif
