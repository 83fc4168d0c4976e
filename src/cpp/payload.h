/* The `save` and `load` hooks of a class, whose context it is. They cover its strings, lists and
 * the structs that hold such, in the form that docs/save-format.md gives. */
#ifndef FR_CPP_PAYLOAD_H
#define FR_CPP_PAYLOAD_H

#include "world/type/class.h"

fr_result fr_payload_save(void *context, const void *value, fr_writer *writer);
fr_result fr_payload_load(void *context, void *value, const void *bytes, size_t size);
fr_result fr_payload_load_members(const fr_class *self, void *value, const void *bytes, size_t size,
                                  bool skip_unknown);

#endif
