#include "world/field/layout.h"

/* ---- Making and releasing ---- */

static fr_result make_member(const fr_component_manager *manager, const fr_layout *draft,
                             fr_field *field, fr_member *member) {
    fr_layout *other = fr_layout_of(manager, field->type);
    *member = (fr_member){.field = field, .nested = field->kind == FR_FIELD_STRUCT ? other : NULL};
    if (field->kind == FR_FIELD_ENUM) {
        const fr_layout *named = field->type == draft->type->id ? draft : other;
        member->names = named != NULL ? named->names : NULL;
    }
    const fr_result result = fr_check_field(draft, field, member);
    if (result == FR_OK && member->names != NULL) {
        member->integer = *field;
        member->integer.kind = fr_enum_integer_kind(member->names, field->size);
        member->field = &member->integer;
    }
    return result;
}

/* Gives where their names end. */
static char *copy_text_members(fr_layout_desc *desc, fr_text_member *members) {
    char *name = (char *)(members + desc->text_member_count);
    for (size_t i = 0; i < desc->text_member_count; i++) {
        members[i] = desc->text_members[i];
        if (members[i].name != NULL) {
            const size_t size = strlen(members[i].name) + 1;
            members[i].name = memcpy(name, members[i].name, size);
            name += size;
        }
    }
    desc->text_members = desc->text_member_count > 0 ? members : NULL;
    return name;
}

/* Gives the draft one block for its members, fields, names and defaults, and checks them. */
static fr_result copy_desc(const fr_component_manager *manager, fr_layout *draft, size_t names) {
    const fr_layout_desc given = draft->desc;
    const size_t count = given.field_count;
    const size_t alignment = fr_max(draft->type->alignment, _Alignof(fr_field));
    const size_t defaults_at =
        fr_align_up(count * (sizeof(fr_member) + sizeof(fr_field)) +
                        given.text_member_count * sizeof(fr_text_member) + names + 1,
                    alignment);
    draft->block_bytes = defaults_at + (given.defaults != NULL ? draft->type->size : 0);
    draft->members = fr_allocate(&manager->env->memory, draft->block_bytes, alignment);
    if (draft->members == NULL) {
        return fr_no_memory();
    }
    if (given.defaults != NULL) {
        draft->desc.defaults =
            memcpy((char *)draft->members + defaults_at, given.defaults, draft->type->size);
    }
    fr_field *fields = (fr_field *)(void *)(draft->members + count);
    char *name = copy_text_members(&draft->desc, (fr_text_member *)(void *)(fields + count));
    for (size_t i = 0; i < count; i++) {
        draft->omitted_count += given.fields[i].kind == FR_FIELD_OMITTED;
    }
    draft->desc.fields = fields;
    draft->desc.field_count = count - draft->omitted_count;
    draft->omitted = fields + draft->desc.field_count;
    size_t next_kept = 0;
    size_t next_omitted = draft->desc.field_count;
    for (size_t i = 0; i < count; i++) {
        const size_t at = given.fields[i].kind == FR_FIELD_OMITTED ? next_omitted++ : next_kept++;
        const size_t name_size = strlen(given.fields[i].name) + 1;
        fields[at] = given.fields[i];
        fields[at].name = memcpy(name, given.fields[i].name, name_size);
        name += name_size;
        const fr_result result = make_member(manager, draft, &fields[at], &draft->members[at]);
        if (result != FR_OK) {
            return result;
        }
        draft->members[at].link.next = at + 1 < count ? &draft->members[at + 1].link : NULL;
    }
    return fr_check_distinct_fields(draft, count > 0 ? &draft->members[0].link : NULL);
}

static void let_go(fr_memory *memory, fr_layout *layout);

static void release_members(fr_memory *memory, const fr_layout *layout) {
    for (size_t i = 0; i < layout->desc.field_count; i++) {
        let_go(memory, layout->members[i].nested);
        fr_enum_let_go(memory, layout->members[i].names);
    }
    fr_enum_let_go(memory, layout->names);
    fr_release(memory, layout->members, layout->block_bytes);
}

static void let_go(fr_memory *memory, fr_layout *layout) {
    if (layout != NULL && --layout->users == 0) {
        release_members(memory, layout);
        fr_release(memory, layout, sizeof *layout);
    }
}

static fr_result install(fr_component_manager *manager, fr_layout draft, fr_layout *old,
                         bool holds) {
    fr_memory *memory = &manager->env->memory;
    fr_layout *layout = old != NULL ? old : FR_NEW(memory, fr_layout);
    if (layout == NULL) {
        return fr_no_memory();
    }
    fr_result result = holds ? fr_components_adopt(manager, draft.type->id, NULL) : FR_OK;
    fr_component *component = result == FR_OK ? fr_components_record(manager, draft.type) : NULL;
    if (component == NULL) {
        fr_release(memory, old == NULL ? layout : NULL, sizeof *layout);
        return result != FR_OK ? result : fr_no_memory();
    }
    for (size_t i = 0; i < draft.desc.field_count; i++) {
        if (draft.members[i].nested != NULL) {
            draft.members[i].nested->users++;
        }
        fr_enum_hold(draft.members[i].names);
    }
    fr_enum_hold(draft.names);
    release_members(memory, layout);
    draft.users = fr_max(layout->users, 1);
    *layout = draft;
    component->layout = layout;
    return FR_OK;
}

static fr_result describe(fr_component_manager *manager, const fr_layout_desc *desc,
                          fr_enum *enumeration, bool holds) {
    fr_layout draft = {.type = fr_type_entry_of(desc->type), .desc = *desc, .names = enumeration};
    if (draft.type == NULL) {
        return fr_type_unknown(desc->type);
    }
    fr_layout *old = fr_layout_of(manager, desc->type);
    size_t names = 0;
    fr_result result = fr_check_layout_desc(draft.type, desc, &names);
    result = result != FR_OK ? result : copy_desc(manager, &draft, names);
    result = result != FR_OK ? result : fr_check_nesting(manager, &draft, old);
    result = result != FR_OK ? result : install(manager, draft, old, holds);
    if (result != FR_OK) {
        fr_release(&manager->env->memory, draft.members, draft.block_bytes);
    }
    return result;
}

fr_result fr_layout_describe(fr_component_manager *manager, const fr_layout_desc *desc,
                             const fr_declaration_ *source) {
    const fr_layout *old = fr_layout_of(manager, desc->type);
    return describe(manager, desc, old != NULL ? old->names : NULL, source == NULL);
}

/* New names may make an enum signed, or unsigned. */
static void renew_integers(const fr_layout *layout) {
    for (size_t i = 0; layout != NULL && i < layout->desc.field_count; i++) {
        fr_member *member = &layout->members[i];
        if (member->names != NULL) {
            member->integer.kind = fr_enum_integer_kind(member->names, member->integer.size);
        }
        renew_integers(member->nested);
    }
}

static fr_result rename_values(fr_component_manager *manager, fr_enum *old, fr_enum *names) {
    const fr_result result =
        names->source == NULL ? fr_components_adopt(manager, names->desc.type, NULL) : FR_OK;
    if (result == FR_OK) {
        fr_enum_swap(old, names);
        for (size_t i = 0; i < manager->components.count; i++) {
            renew_integers(manager->components.items[i]->layout);
        }
    }
    return result;
}

fr_result fr_layout_describe_enum(fr_component_manager *manager, const fr_enum_desc *desc,
                                  const fr_declaration_ *source) {
    fr_enum *names = NULL;
    fr_result result = fr_enum_new(&manager->env->memory, desc, &names);
    if (result != FR_OK) {
        return result;
    }
    names->source = source;
    const fr_layout *old = fr_layout_of(manager, desc->type);
    const fr_field value = {.name = "value", .kind = FR_FIELD_ENUM, .type = desc->type};
    const fr_layout_desc whole = {.type = desc->type, .fields = &value, .field_count = 1};
    result = old != NULL && old->names != NULL ? rename_values(manager, old->names, names)
                                               : describe(manager, &whole, names, source == NULL);
    fr_enum_let_go(&manager->env->memory, names);
    return result;
}

void fr_layout_forget(fr_memory *memory, fr_component *component) {
    let_go(memory, component->layout);
    component->layout = NULL;
}

/* ---- Using ---- */

bool fr_layout_has_kind(const fr_layout *layout, fr_field_kind kind) {
    bool found = false;
    for (const fr_member *at = layout->first; !found && at != NULL; at = fr_member_next(at)) {
        found = at->nested != NULL ? fr_layout_has_kind(at->nested, kind) : at->field->kind == kind;
    }
    return found;
}

bool fr_layout_lost_members(const fr_layout *layout) {
    const fr_class *in_use = fr_class_of(layout->type);
    return in_use != NULL && in_use->awaits_members &&
           fr_class_at(layout->type, layout->desc.context) != NULL;
}

fr_result fr_layout_check_remap(const fr_component *component) {
    const fr_layout *layout = component->layout;
    const fr_class *lost =
        layout != NULL && fr_layout_lost_members(layout) ? layout->desc.context : NULL;
    return lost != NULL && lost->remap != NULL ? fr_class_raise_lost_members(lost) : FR_OK;
}

const fr_text_member *fr_layout_text_code(const fr_layout *layout, const fr_text_member *member) {
    const fr_class *known = layout->desc.save != NULL ? fr_layout_class(layout) : NULL;
    const bool succeeded = known != NULL && known != layout->desc.context;
    for (size_t i = 0; succeeded && i < known->layout.text_member_count; i++) {
        if (known->layout.text_members[i].offset == member->offset) {
            return &known->layout.text_members[i];
        }
    }
    return member;
}

static bool has_handles(const fr_layout *layout) {
    return fr_layout_has_kind(layout, FR_FIELD_ENTITY);
}

bool fr_layout_has_handles(const fr_component *component) {
    return component->layout != NULL &&
           (has_handles(component->layout) || fr_layout_owns_handles(component->layout));
}

static void remap(const fr_layout *layout, char *value, fr_entity (*map)(void *, fr_entity),
                  void *context) {
    for (const fr_member *at = layout->first; at != NULL; at = fr_member_next(at)) {
        const fr_field *field = at->field;
        if (at->nested != NULL ? !has_handles(at->nested) : field->kind != FR_FIELD_ENTITY) {
            continue;
        }
        for (size_t i = 0; i < field->count; i++) {
            char *element = value + field->offset + i * field->size;
            if (at->nested != NULL) {
                remap(at->nested, element, map, context);
            } else {
                fr_entity entity; /* copied, as the struct may be packed */
                memcpy(&entity, element, sizeof entity);
                entity = map(context, entity);
                memcpy(element, &entity, sizeof entity);
            }
        }
    }
}

void fr_layout_remap(const fr_component *component, void *value,
                     fr_entity (*map)(void *context, fr_entity entity), void *context) {
    if (component->layout != NULL) {
        remap(component->layout, value, map, context);
    }
    if (fr_layout_owns_handles(component->layout)) {
        const fr_class *known = fr_class_of(component->type);
        known->remap(known, value, map, context);
    }
}

size_t fr_layout_field_bytes(const fr_layout *layout) {
    size_t bytes = 0;
    for (const fr_member *at = layout->first; at != NULL; at = fr_member_next(at)) {
        bytes += at->field->count *
                 (at->nested != NULL ? fr_layout_field_bytes(at->nested) : at->field->size);
    }
    return bytes;
}
