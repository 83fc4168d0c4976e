/* What reading, writing and the schema agree on about types. */
#ifndef FR_SCENE_FORMS_H
#define FR_SCENE_FORMS_H

#include "world/field/layout.h"

/* The key of what `save` writes, or of all the bytes of a type that is not described. */
#define FR_BYTES_KEY "fr.bytes"

/* NULL unless the type is one text member and nothing else. `layout` may be NULL. */
static inline const fr_text_member *fr_whole_text_member(const fr_layout *layout) {
    return layout != NULL && layout->desc.text_member_count == 1 &&
                   layout->desc.text_members->name == NULL
               ? layout->desc.text_members
               : NULL;
}

/* Whether scenes hold what its `save` writes. */
static inline bool fr_has_saved_bytes(const fr_layout *layout) {
    return layout->desc.save != NULL && layout->desc.text_member_count == 0 &&
           fr_layout_class(layout) == NULL;
}

/* An enum as a component is written without braces. */
static inline bool fr_is_bare_enum(const fr_layout *layout) {
    return layout->names != NULL && layout->desc.field_count == 1 &&
           layout->desc.text_member_count == 0 && layout->desc.save == NULL;
}

/* No file need announce them, so a search by name could miss them. False if there is no memory. */
static inline bool fr_define_own_types(void) {
    return FR_ID(fr_disabled) != 0 && FR_ID(fr_prefab) != 0 && FR_ID(fr_parent) != 0;
}

/* The type that a scene means by this one's name: the one that the registry holds, or the only one.
 * NULL if that is ambiguous. */
const fr_type_entry *fr_scene_type_like(const fr_component_manager *components,
                                        const fr_type_entry *type);

/* Makes a member of a field that a hook passed, which must not move afterwards. Raises. */
fr_result fr_member_of_field(fr_component_manager *components, const fr_field *field,
                             fr_member *member);
/* The same for the bytes of a type that is not described. */
void fr_member_of_bytes(const fr_type_entry *type, fr_member *member);

/* The range of an integer, character or enum field. */
static inline uint64_t fr_field_most(const fr_field *field) {
    return UINT64_MAX >> (64 - 8 * field->size + (field->kind == FR_FIELD_SIGNED));
}

static inline uint64_t fr_field_most_negative(const fr_field *field) {
    return field->kind != FR_FIELD_UNSIGNED ? (uint64_t)1 << (8 * field->size - 1) : 0;
}

bool fr_has_defaults(const fr_layout *layout);
/* Both leave alone whatever is no field. */
void fr_fields_copy(const fr_layout *layout, char *to, const char *from);
/* The type's own defaults, or else those of the types that it nests. */
void fr_fields_default(const fr_layout *layout, char *value);

#endif
