/* A type's checked description. A layout keeps its address when its type is described again, so
 * the layouts that nest it follow; and it lasts as long as one does, so they stay whole when its
 * type is unregistered. The hooks of a nested type are never called. */
#ifndef FR_WORLD_FIELD_LAYOUT_H
#define FR_WORLD_FIELD_LAYOUT_H

#include "world/field/check.h"

/* NULL if the type is not described. */
static inline fr_layout *fr_layout_of(const fr_component_manager *manager, fr_type type) {
    const fr_component *component = fr_component_of(manager, type);
    return component != NULL ? component->layout : NULL;
}

/* `source` is the declaration that the description comes from. With NULL it is the game's, and the
 * registry then holds the type's name. The types that it uses must have their layouts. */
fr_result fr_layout_describe(fr_component_manager *manager, const fr_layout_desc *desc,
                             const fr_declaration_ *source);
fr_result fr_layout_describe_enum(fr_component_manager *manager, const fr_enum_desc *desc,
                                  const fr_declaration_ *source);
/* Does nothing without a layout. */
void fr_layout_forget(fr_memory *memory, fr_component *component);

/* Whether the type is a class that may have handles in its lists. False for NULL. */
static inline bool fr_layout_owns_handles(const fr_layout *layout) {
    const fr_class *known = layout != NULL ? fr_class_of(layout->type) : NULL;
    return known != NULL && known->remap != NULL;
}

/* The class whose members the description follows. NULL if the game saves the type in its own way,
 * and for NULL. */
static inline const fr_class *fr_layout_class(const fr_layout *layout) {
    const fr_class *known = layout != NULL ? fr_class_of(layout->type) : NULL;
    if (known == NULL || known->member_count == 0 || layout->desc.save != known->layout.save) {
        return NULL;
    }
    return layout->desc.save != NULL ? fr_class_successor(layout->desc.context) : known;
}

/* Whether the description is a class's, whose members went with its plugin. */
bool fr_layout_lost_members(const fr_layout *layout);
/* Raises if that keeps fr_layout_remap from finding the type's handles. */
fr_result fr_layout_check_remap(const fr_component *component);
/* One of the description's text members, with the `read` and `write` that are loaded now. */
const fr_text_member *fr_layout_text_code(const fr_layout *layout, const fr_text_member *member);

/* False without a layout. */
bool fr_layout_has_handles(const fr_component *component);
/* Replaces each described handle in the value, FR_NO_ENTITY too, with what `map` gives for it. */
void fr_layout_remap(const fr_component *component, void *value,
                     fr_entity (*map)(void *context, fr_entity entity), void *context);

/* Whether a field at any depth is of that kind, which is not a struct or an enum. */
bool fr_layout_has_kind(const fr_layout *layout, fr_field_kind kind);
/* How many of a value's bytes belong to fields. */
size_t fr_layout_field_bytes(const fr_layout *layout);

#endif
