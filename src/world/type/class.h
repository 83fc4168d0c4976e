/* What the C++ layer says of a type: its hooks, and its members. A *class* is one program's or
 * plugin's account of one type. Classes are never freed, so any thread may read them.
 *
 * A registry or a snapshot may hold on to a class whose plugin has gone. So all that runs a class's
 * code asks for its *successor*: another module's class of the same type, as a new build has. */
#ifndef FR_WORLD_TYPE_CLASS_H
#define FR_WORLD_TYPE_CLASS_H

#include "world/type/type.h"

typedef struct fr_class {
    fr_component_desc code;  /* its module's hooks; all NULL for plain data */
    fr_component_desc hooks; /* the library's, which call those of its successor */
    fr_layout_desc layout;   /* without fields, which the type's declaration has */
    const fr_shape_ *members;
    size_t member_count;
    /* NULL unless what a value owns may hold handles. */
    void (*remap)(const struct fr_class *self, char *value,
                  fr_entity (*map)(void *context, fr_entity entity), void *context);
    /* What the `load` of a class does. A plain one has it too, for saves from when it was not. */
    fr_result (*load_members)(const struct fr_class *self, void *value, const void *bytes,
                              size_t size, bool skip_unknown);
    const void *module;   /* the key of its fr_module */
    uint32_t fingerprint; /* see cpp/fingerprint.h */
    bool has_portable_name;
    bool lacks_default;
    bool is_polymorphic; /* so it has pointers that are no members */
    atomic_bool unloaded;
    atomic_bool awaits_members; /* an unloaded class had them, and its plugin may come back */
    bool is_left;               /* by a replaced system, so its plugin is about to be closed */
    struct fr_class *next;      /* a later one of the same type */
} fr_class;

/* Lists and structs within one another. It bounds the recursion over a tree of values. */
#define FR_MAX_SHAPE_DEPTH 256U

static inline bool fr_shape_is_list(const fr_shape_ *shape) {
    return shape->item != NULL;
}

/* How a scene writes a member that is owned. */
static inline fr_json_kind fr_shape_json_kind(const fr_shape_ *shape) {
    if (shape->field.count > 1 || fr_shape_is_list(shape)) {
        return shape->field.count == 1 && shape->is_text ? FR_JSON_STRING : FR_JSON_ARRAY;
    }
    return FR_JSON_OBJECT;
}

FR_COLD const fr_class *fr_class_find_loaded(const fr_type_entry *type);
FR_COLD const fr_class *fr_class_find_successor(const fr_class *unloaded);

/* The oldest of the type's loaded classes that say the most, or else its latest. NULL if it has
 * none. */
static inline const fr_class *fr_class_of(const fr_type_entry *type) {
    const fr_class *known = atomic_load_explicit(&type->class_in_use, memory_order_acquire);
    return known != NULL && (known->unloaded || known->awaits_members) ? fr_class_find_loaded(type)
                                                                       : known;
}

/* The class itself, while it is loaded or has none. */
static inline const fr_class *fr_class_successor(const fr_class *known) {
    return known->unloaded ? fr_class_find_successor(known) : known;
}

/* For a class whose successor has the hooks but not the members. */
FR_COLD fr_result fr_class_raise_lost_members(const fr_class *known);
/* NULL unless that is the address of one of the type's classes. */
const fr_class *fr_class_at(const fr_type_entry *type, const void *address);

typedef enum fr_class_fate {
    FR_CLASS_KEPT,
    FR_CLASS_EDITED, /* the new build has another struct of its name */
    FR_CLASS_DROPPED /* no module that stays has its hooks */
} fr_class_fate;

/* Both are for a system that goes from one module to another. The first tells what becomes of a
 * type that has hooks in the old one; any other is kept. The second notes that it went. */
fr_class_fate fr_class_fate_of(const fr_type_entry *type, const void *left, const void *entered);
void fr_classes_leave(const void *left, const void *entered);

/* The members of a struct: those of its class, or else the fields that it was declared with. */
typedef struct fr_shapes {
    const fr_shape_ *members;
    const fr_field *fields;
    size_t count; /* 0 if it has neither */
} fr_shapes;

fr_shapes fr_shapes_of(fr_type type);

static inline fr_shapes fr_class_shapes(const fr_class *known) {
    return (fr_shapes){known->members, NULL, known->member_count};
}

static inline fr_shape_ fr_shape_at(fr_shapes all, size_t index) {
    return all.fields != NULL ? (fr_shape_){.field = all.fields[index]} : all.members[index];
}

/* Names the type, and lists it so that a load finds it. Does nothing the second time. */
void fr_class_announce(fr_class_desc_ *desc);
/* Does nothing for the program's own, which static destructors may still use. */
void fr_class_withdraw(fr_class_desc_ *desc);
/* Gives an announced type its id. `model` is copied with its members, unless `desc` has a class. */
fr_result fr_class_define(fr_class_desc_ *desc, const fr_class *model, const char *name,
                          fr_type *type);

/* These raise, unless the type has no class that objects. */
fr_result fr_class_check_default(const fr_type_entry *type);
fr_result fr_class_check_name(const fr_type_entry *type);

#endif
