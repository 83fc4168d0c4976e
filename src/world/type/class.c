#include "world/type/class.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/os.h"
#include "world/type/announced.h"
#include "world/type/spelling.h"

static fr_mutex class_lock = FR_MUTEX_INITIALIZER;
static fr_memory class_memory;
static fr_class_desc_ *loaded_descs;

/* ---- Coming and going ---- */

/* Two types of one program may be spelt alike, in anonymous namespaces or in functions. */
static bool is_name_taken(const fr_class_desc_ *desc) {
    const fr_class_desc_ *other = loaded_descs;
    while (other != NULL &&
           (other->module != desc->module || strcmp(other->name, desc->name) != 0)) {
        other = other->next;
    }
    return other != NULL;
}

static void make_name(fr_class_desc_ *desc) {
    fr_text name = fr_text_over(desc->name, sizeof desc->name);
    const bool alike = fr_name_of_signature(&name, desc->signature);
    const size_t length = name.length;
    for (unsigned number = 2; desc->given_name == NULL && is_name_taken(desc); number++) {
        name.length = length;
        fr_text_add(&name, " #%u", number);
    }
    desc->is_portable =
        desc->given_name != NULL || (alike && !desc->is_built_in && name.length == length);
}

void fr_class_announce(fr_class_desc_ *desc) {
    fr_mutex_lock(&class_lock);
    const bool is_new = desc->name[0] == '\0';
    if (is_new) {
        make_name(desc);
        desc->announcement.name = desc->given_name != NULL ? desc->given_name : desc->name;
        desc->next = loaded_descs;
        loaded_descs = desc;
    }
    fr_mutex_unlock(&class_lock);
    if (is_new) {
        fr_type_announce_(&desc->announcement, true);
    }
}

/* A module may have a struct without its FR_MEMBERS. */
static unsigned rank_of(const fr_class *known) {
    return known->unloaded
               ? 0U
               : 1U + (known->code.move != NULL ? 2U : 0U) + (known->member_count > 0 ? 1U : 0U);
}

/* A program that is ending may still have values, so the last class stays in use. */
static void choose_class(fr_type_entry *type) {
    fr_class *chosen = type->classes;
    bool lost_members = chosen->unloaded && chosen->member_count > 0;
    for (fr_class *other = chosen->next; other != NULL; other = other->next) {
        chosen = chosen->unloaded || rank_of(other) > rank_of(chosen) ? other : chosen;
        lost_members |= other->unloaded && other->member_count > 0;
    }
    chosen->awaits_members = lost_members && chosen->member_count == 0;
    atomic_store_explicit(&type->class_in_use, chosen, memory_order_release);
}

void fr_class_withdraw(fr_class_desc_ *desc) {
    if (fr_os_is_in_program(desc)) {
        return;
    }
    fr_type_announce_(&desc->announcement, false);
    fr_mutex_lock(&class_lock);
    fr_class_desc_ **link = &loaded_descs;
    while (*link != NULL && *link != desc) {
        link = &(*link)->next;
    }
    if (*link != NULL) {
        *link = desc->next;
    }
    fr_class *gone = desc->defined;
    if (gone != NULL) {
        gone->unloaded = true;
        choose_class((fr_type_entry *)fr_type_entry_of(gone->hooks.type));
    }
    fr_mutex_unlock(&class_lock);
}

/* ---- Successors ---- */

/* A module defines its class only when it first uses the type. */
const fr_class *fr_class_find_loaded(const fr_type_entry *type) {
    (void)fr_announced_define(type->name, false);
    return atomic_load_explicit(&type->class_in_use, memory_order_acquire);
}

const fr_class *fr_class_find_successor(const fr_class *unloaded) {
    const fr_class *other = fr_class_of(fr_type_entry_of(unloaded->hooks.type));
    const bool has_hooks = other->code.move != NULL || unloaded->code.move == NULL;
    return !other->unloaded && has_hooks ? other : unloaded;
}

fr_result fr_class_raise_lost_members(const fr_class *known) {
    return fr_raise(FR_ERROR_STATE,
                    "the FR_MEMBERS of %s went with its plugin; load that again, or put the line "
                    "beside the struct",
                    fr_type_entry_of(known->hooks.type)->name);
}

const fr_class *fr_class_at(const fr_type_entry *type, const void *address) {
    fr_mutex_lock(&class_lock);
    const fr_class *known = type->classes;
    while (known != NULL && known != address) {
        known = known->next;
    }
    fr_mutex_unlock(&class_lock);
    return known;
}

fr_class_fate fr_class_fate_of(const fr_type_entry *type, const void *left, const void *entered) {
    const fr_class *in_use = fr_class_of(type);
    if (in_use == NULL || in_use->code.move == NULL) {
        return FR_CLASS_KEPT;
    }
    (void)fr_class_find_loaded(type);
    bool in_left = false;
    bool in_entered = false;
    bool elsewhere = false;
    bool edited = false;
    fr_mutex_lock(&class_lock);
    for (const fr_class_desc_ *desc = loaded_descs; desc != NULL; desc = desc->next) {
        const fr_class *known = desc->defined;
        const fr_type_entry *its_type = known != NULL ? fr_type_entry_of(known->hooks.type) : NULL;
        if (its_type == NULL) {
            continue;
        }
        if (its_type != type) {
            edited |= known->module == entered && strcmp(its_type->name, type->name) == 0;
        } else if (known->code.move != NULL) {
            in_left |= known->module == left;
            in_entered |= known->module == entered;
            elsewhere |= known->module != left && !known->is_left;
        }
    }
    fr_mutex_unlock(&class_lock);
    if (!in_left || in_entered) {
        return FR_CLASS_KEPT;
    }
    if (edited) {
        return FR_CLASS_EDITED;
    }
    return elsewhere ? FR_CLASS_KEPT : FR_CLASS_DROPPED;
}

void fr_classes_leave(const void *left, const void *entered) {
    fr_mutex_lock(&class_lock);
    for (const fr_class_desc_ *desc = loaded_descs; desc != NULL; desc = desc->next) {
        fr_class *known = desc->defined;
        if (known != NULL && (known->module == left || known->module == entered)) {
            known->is_left = known->module == left;
        }
    }
    fr_mutex_unlock(&class_lock);
}

static void construct_by_successor(void *known, void *value) {
    fr_class_successor(known)->code.construct(NULL, value);
}

static void move_by_successor(void *known, void *to, void *from) {
    fr_class_successor(known)->code.move(NULL, to, from);
}

static fr_result copy_by_successor(void *known, void *to, const void *from) {
    const fr_class *successor = fr_class_successor(known);
    return successor->code.copy != NULL ? successor->code.copy(NULL, to, from) : FR_ERROR_STATE;
}

static void destroy_by_successor(void *known, void *value) {
    fr_class_successor(known)->code.destroy(NULL, value);
}

static fr_component_desc hooks_by_successor(fr_class *known, fr_type type) {
    return known->code.move == NULL
               ? (fr_component_desc){.type = type}
               : (fr_component_desc){.type = type,
                                     .context = known,
                                     .construct = construct_by_successor,
                                     .move = move_by_successor,
                                     .copy = known->code.copy != NULL ? copy_by_successor : NULL,
                                     .destroy = destroy_by_successor};
}

/* ---- Defining ---- */

/* The members follow it, and then the text members. */
static fr_class *copy_class(const fr_class *model, const fr_type_entry *type) {
    const size_t count = model->member_count;
    fr_class *made = fr_allocate(
        &class_memory, sizeof *made + count * (sizeof(fr_shape_) + sizeof(fr_text_member)),
        _Alignof(fr_class));
    if (made == NULL) {
        return NULL;
    }
    memcpy(made, model, sizeof *made);
    fr_shape_ *members = (fr_shape_ *)(void *)(made + 1);
    fr_text_member *texts = (fr_text_member *)(void *)(members + count);
    for (size_t i = 0; i < count; i++) {
        const fr_shape_ member = members[i] = model->members[i];
        if (member.is_owned) {
            texts[made->layout.text_member_count++] =
                (fr_text_member){member.field.name, member.field.offset,
                                 fr_shape_json_kind(&member), member.read, member.write};
        }
    }
    made->layout.text_members = texts;
    made->members = members;
    made->hooks = hooks_by_successor(made, type->id);
    made->layout.type = type->id;
    made->layout.context = made;
    return made;
}

static bool attach_class(fr_class_desc_ *desc, const fr_class *model, fr_type_entry *type) {
    fr_class *made = copy_class(model, type);
    if (made == NULL) {
        return false;
    }
    made->has_portable_name = desc->is_portable;
    made->module = fr_os_module_of((uintptr_t)desc).key;
    fr_class **link = &type->classes;
    while (*link != NULL) {
        link = &(*link)->next;
    }
    *link = made;
    desc->defined = made;
    choose_class(type);
    if (made->hooks.move != NULL) {
        type->may_be_placed = true;
    }
    return true;
}

/* To the calls that see only fields, what a value owns is omitted. */
static fr_result intern_class(const fr_class_desc_ *desc, const fr_class *model, const char *name,
                              fr_type *type) {
    FR_ARRAY_OF(fr_field) fields = {0};
    if (!FR_RESERVE(&class_memory, &fields, model->member_count)) {
        return fr_no_memory();
    }
    for (size_t i = 0; i < model->member_count; i++) {
        const fr_field field = model->members[i].field;
        fields.items[i] = model->members[i].is_owned
                              ? (fr_field){field.name,   FR_FIELD_OMITTED,         0,
                                           field.offset, field.size * field.count, 1}
                              : field;
    }
    const fr_declaration_ declared = {.info = {name, desc->size, desc->alignment},
                                      .fields = fields.items,
                                      .count = model->member_count};
    /* Two types with hooks must not become one by being given one name. */
    char scope[FR_MAX_NAME + 1];
    fr_text text = fr_text_over(scope, sizeof scope);
    if (name != desc->name && model->code.move != NULL) {
        fr_text_add(&text, "%s as ", desc->name);
    }
    const bool scoped = name == desc->name || text.length > 0;
    const fr_result result = fr_type_intern_scoped(
        &declared, (fr_type_marks){scoped ? scope : NULL, model->fingerprint}, type);
    FR_RELEASE_ARRAY(&class_memory, &fields);
    return result;
}

fr_result fr_class_define(fr_class_desc_ *desc, const fr_class *model, const char *name,
                          fr_type *type) {
    fr_class_announce(desc);
    const fr_result result =
        intern_class(desc, model, name != NULL ? name : desc->announcement.name, type);
    if (result != FR_OK) {
        return result;
    }
    fr_mutex_lock(&class_lock);
    desc->is_portable |= name != NULL;
    const bool attached = desc->defined != NULL ||
                          attach_class(desc, model, (fr_type_entry *)fr_type_entry_of(*type));
    fr_mutex_unlock(&class_lock);
    *type = attached ? *type : 0;
    return attached ? FR_OK : fr_no_memory();
}

fr_shapes fr_shapes_of(fr_type type) {
    const fr_type_entry *entry = fr_type_entry_of(type);
    const fr_class *known = entry != NULL ? fr_class_of(entry) : NULL;
    const fr_declaration_ *declared = entry != NULL ? entry->declared : NULL;
    if (known != NULL && known->member_count > 0) {
        return fr_class_shapes(known);
    }
    return declared != NULL && declared->fields != NULL
               ? (fr_shapes){NULL, declared->fields, declared->count}
               : (fr_shapes){0};
}

fr_result fr_class_check_default(const fr_type_entry *type) {
    const fr_class *known = fr_class_of(type);
    return known != NULL && known->lacks_default
               ? fr_raise(FR_ERROR_ARGUMENT,
                          "%s has no default constructor, so it cannot be made without a value, "
                          "loaded, or moved to another world; give it that constructor",
                          type->name)
               : FR_OK;
}

fr_result fr_class_check_name(const fr_type_entry *type) {
    const fr_class *known = fr_class_of(type);
    return known != NULL && !known->has_portable_name
               ? fr_raise(FR_ERROR_STATE,
                          "another build may spell the type %s differently, and not load it; give "
                          "it a name with fr::name",
                          type->name)
               : FR_OK;
}
