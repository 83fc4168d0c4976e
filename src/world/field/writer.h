/* The growing buffer that `save` hooks write to, and the calls of `save` and `load` hooks. */
#ifndef FR_WORLD_FIELD_WRITER_H
#define FR_WORLD_FIELD_WRITER_H

#include "world/field/layout.h"

/* Starts as {.env = env}. After a failure it takes nothing more, so one check at the end will do,
 * and a hook that ignores a failure cannot hide it. */
struct fr_writer {
    fr_env *env;
    FR_ARRAY_OF(char) bytes;
    fr_result failure;
};

/* Appends `size` bytes, which is not 0, for the caller to fill. NULL once it has failed. */
char *fr_writer_extend(fr_writer *writer, size_t size);
/* False once it has failed. Neither of these raises. */
bool fr_writer_append(fr_writer *writer, const void *bytes, size_t size);
/* Raises its failure, if it had one. */
fr_result fr_writer_check(const fr_writer *writer);
void fr_writer_release(fr_writer *writer);

/* Whether the type has `save` and `load`. */
static inline bool fr_layout_saves(const fr_component *component) {
    return component->layout != NULL && component->layout->desc.save != NULL;
}

/* Both call the hook of a type that has it, and raise. Not calling them for a value that is, or
 * was, all zeroes is left to the caller. */
fr_result fr_layout_save(const fr_component *component, const void *value, fr_writer *writer);
fr_result fr_layout_load(fr_env *env, const fr_component *component, void *value, const void *bytes,
                         size_t size, bool skip_unknown);

#endif
