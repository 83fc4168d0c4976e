/* Values as text. NULL stands for a value of all zeroes. */
#ifndef FR_WORLD_FIELD_PRINT_H
#define FR_WORLD_FIELD_PRINT_H

#include "base/text.h"
#include "world/entity/entity_manager.h"
#include "world/field/layout.h"

/* As hexadecimal bytes if `layout` is NULL. */
void fr_print_value(fr_text *text, const fr_entity_manager *entities, const fr_type_entry *type,
                    const fr_layout *layout, const char *value);
/* One element of a field, or all of them. */
void fr_print_element(fr_text *text, const fr_entity_manager *entities, const fr_member *member,
                      const char *element);
void fr_print_member(fr_text *text, const fr_entity_manager *entities, const fr_member *member,
                     const char *elements);
/* One element of what a C++ value owns. It is not NULL. */
void fr_print_shape_element(fr_text *text, const fr_entity_manager *entities,
                            const fr_shape_ *shape, const char *element);
/* In quotes. The second stops at a zero. */
void fr_print_chars(fr_text *text, const char *chars, size_t count);
void fr_print_text(fr_text *text, const char *chars, size_t most);

/* The handle alone: #3.1, or none. */
void fr_print_entity(fr_text *text, fr_entity entity);
/* How a handle is shown to a person: #3.1 "bertha/left" if the entity has a name. */
void fr_print_named_entity(fr_text *text, const fr_entity_manager *entities, fr_entity entity);

typedef struct fr_entity_label {
    char text[128];
} fr_entity_label;

/* The same for a message: fr_raise(result, "entity %s ...", fr_label_of(entities, entity).text). */
FR_COLD fr_entity_label fr_label_of(const fr_entity_manager *entities, fr_entity entity);

#endif
