/* The types that loaded code declares, whether or not it has used them. They are defined only on
 * demand, so a declaration alone takes no id, and makes no name ambiguous. */
#ifndef FR_WORLD_TYPE_ANNOUNCED_H
#define FR_WORLD_TYPE_ANNOUNCED_H

#include "freyr.h"

/* Adds it to the list, or takes it off. */
void fr_announced_list(fr_announcement_ *announcement, bool loaded);
/* Evaluates FR_ID for each declaration of that name, or for those that have a description. Returns
 * a failure, which has been reported, if one could not be defined. */
fr_result fr_announced_define(const char *name, bool only_described);
/* Defines the declarations of that name, and counts their types, up to two. */
size_t fr_announced_layouts(const char *name, fr_type *first);
/* Gives the name of each declaration, in no order. `fn` may define types. */
void fr_announced_each(void (*fn)(void *context, const char *name), void *context);
/* Clears the bits of a value that are padding. False if no declaration of the type can tell. */
bool fr_announced_clear_padding(const fr_type_info *type, void *value);

#endif
