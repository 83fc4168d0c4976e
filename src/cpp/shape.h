/* The members of a C++ value, as FR_MEMBERS gives them. A shape is a field, or a list of items of
 * another shape; either may be an array. A string is a list of characters. */
#ifndef FR_CPP_SHAPE_H
#define FR_CPP_SHAPE_H

#include "world/type/class.h"

/* These two raise. */
fr_result fr_shape_undescribed(fr_type type);
fr_result fr_shape_too_deep(fr_result result);

/* Gives a list that many new items. It raises. */
fr_result fr_shape_refill(const fr_shape_ *list, char *value, size_t count, char **items);

/* The `remap` of a class. */
void fr_shapes_remap(const fr_class *self, char *value,
                     fr_entity (*map)(void *context, fr_entity entity), void *context);

#endif
