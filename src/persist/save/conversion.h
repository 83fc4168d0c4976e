/* How the values of one saved type become values of the type that has its name today. Planning
 * (conversion.c) matches the fields once; decoding (decode.c) follows the plan for each value. */
#ifndef FR_PERSIST_SAVE_CONVERSION_H
#define FR_PERSIST_SAVE_CONVERSION_H

#include "persist/save/enum_map.h"
#include "persist/save/parsed.h"
#include "world/field/writer.h"

/* A field that both have. */
typedef struct fr_field_step {
    const struct fr_field_step *next;
    const struct fr_field_step *members; /* of a struct */
    const fr_enum_map *renumbering;      /* of an enum whose names have changed */
    const fr_field *to;
    fr_field from;
} fr_field_step;

typedef struct fr_conversion {
    const fr_saved_type *saved;
    const fr_type_entry *type; /* NULL if it is unknown, and skipped */
    fr_component *component;   /* NULL while the registry does not hold the type */
    const fr_layout *layout;   /* NULL if the values are raw bytes, or all zeroes */
    const fr_field_step *steps;
    bool verbatim; /* whether a packed value is the value already */
    bool skip_unknown;
} fr_conversion;

/* The names of the fields that lead to one, innermost first. */
typedef struct fr_field_path {
    const struct fr_field_path *outer;
    const char *name;
} fr_field_path;

/* Gives one for each of the save's types. The registry holds no name the more for it. */
fr_result fr_conversions_plan(fr_scratch *scratch, const fr_save *save,
                              fr_component_manager *components, bool skip_unknown,
                              fr_conversion **conversions);

/* Raises FR_ERROR_FORMAT for a field whose saved value the type cannot take. */
fr_result fr_conversion_refuse(const fr_conversion *conversion, const fr_field_path *path,
                               const fr_field_step *step, const char *fault);
/* The same where `fault` says what it was saved as, as that of fr_enum_map_convert does. */
fr_result fr_conversion_refuse_as(const fr_conversion *conversion, const fr_field_path *path,
                                  const char *fault);

#endif
