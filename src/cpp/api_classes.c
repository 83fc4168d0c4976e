/* The private calls by which the C++ layer defines its types. */
#include "cpp/fingerprint.h"
#include "cpp/payload.h"
#include "cpp/shape.h"
#include "registry/call.h"

void fr_class_announce_(fr_class_desc_ *desc, bool loaded) {
    (loaded ? fr_class_announce : fr_class_withdraw)(desc);
}

static bool owns_handles(const fr_shape_ *members, size_t count) {
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        const fr_field_kind kind = members[i].field.kind;
        found |= members[i].is_owned && (kind == FR_FIELD_ENTITY || kind == FR_FIELD_STRUCT);
    }
    return found;
}

/* NULL if it has none. Defining the C type looks for its description, and so may lead back here;
 * the class was then found under that name, which is its own. */
static const char *name_in_c(const fr_c_name_ *in_c) {
    static _Thread_local const fr_c_name_ *asked;
    if (in_c->id == NULL || in_c->name != NULL || asked == in_c) {
        return in_c->name;
    }
    const fr_c_name_ *outer = asked;
    asked = in_c;
    const fr_type type = in_c->id();
    asked = outer;
    return type != 0 ? fr_type_name(type) : NULL;
}

fr_type fr_class_define_(fr_class_desc_ *desc, const fr_class_body_ *body) {
    const bool saves = body->member_count > 0 && body->hooks.move != NULL;
    uint32_t fingerprint = 0;
    fr_result result = fr_shapes_fingerprint(body->members, body->member_count, &fingerprint);
    if (fr_report(NULL, "fr::id", result) != FR_OK) {
        return 0;
    }
    const fr_class model = {
        .code = body->hooks,
        .layout = {.defaults = body->defaults,
                   .save = saves ? fr_payload_save : NULL,
                   .load = saves ? fr_payload_load : NULL},
        .members = body->members,
        .member_count = body->member_count,
        .remap = owns_handles(body->members, body->member_count) ? fr_shapes_remap : NULL,
        .fingerprint = fingerprint,
        .load_members = fr_payload_load_members,
        .lacks_default = body->lacks_default,
        .is_polymorphic = body->is_polymorphic};
    const fr_c_name_ *in_c = body->in_c;
    fr_type type = 0;
    if (in_c->rival != NULL) {
        result = fr_raise(FR_ERROR_ARGUMENT,
                          "%s and %s are one type in C++, which cannot tell which is meant; make "
                          "each a struct of its own",
                          in_c->word, in_c->rival);
    } else if (in_c->id != NULL && body->member_count == 0) {
        type = in_c->id();
    } else {
        result = fr_class_define(desc, &model, name_in_c(in_c), &type);
    }
    fr_report(NULL, "fr::id", result);
    atomic_store_explicit((_Atomic fr_type *)&desc->id, type, memory_order_release);
    return type;
}

fr_result fr_class_register_(fr_registry *registry, const fr_class_desc_ *desc, bool sparse,
                             bool local) {
    const fr_class *own = desc->defined;
    fr_component_desc hooks = own != NULL ? own->hooks : (fr_component_desc){.type = desc->id};
    hooks.sparse = sparse;
    hooks.local = local;
    const fr_result result = fr_component_register(registry, &hooks);
    return result == FR_OK && own != NULL && own->member_count > 0
               ? fr_layout_register(registry, &own->layout)
               : result;
}
