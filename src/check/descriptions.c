#include "check/descriptions.h"

#include "check/findings.h"
#include "world/field/layout.h"
#include "world/storage/values.h"
#include "world/type/announced.h"
#include "world/type/class.h"

#define GAP_WRITES_TO_REPORT 3U

/* ---- What a C++ value owns, which its layout omits ---- */

#define MAX_OWNED_DEPTH 16U
/* Structs that have lists of each other can be reached in countless ways. A walk takes a few. */
#define MAX_WAYS_TO_A_STRUCT 4U
#define MAX_ENTRIES 256U

/* The way from a component to something that it owns: a step is a member, or a list's item. */
typedef struct owned_path {
    fr_checker *checker;
    const fr_component *component;
    /* For the last step, which is or lies in that member of `owner`. */
    void (*visit)(const struct owned_path *path, const fr_type_entry *owner, const char *member);
    fr_shape_ steps[MAX_OWNED_DEPTH];
    size_t count;
    fr_type entered[MAX_ENTRIES]; /* since the component's member began */
    size_t entered_count;
} owned_path;

/* NULL unless the type has FR_MEMBERS, and their code is loaded. */
static const fr_class *class_with_members(const fr_type_entry *type) {
    const fr_class *known = fr_class_of(type);
    return known != NULL && known->member_count > 0 && !known->unloaded ? known : NULL;
}

/* A struct may have a list of its own type, which is entered once. */
static bool try_enter(owned_path *path, const fr_type_entry *type) {
    const fr_class *known = type != NULL ? fr_class_of(type) : NULL;
    bool may = type != NULL && (known == NULL || !known->unloaded);
    for (size_t i = 0; may && i + 1 < path->count; i++) {
        may = path->steps[i].field.type != type->id;
    }
    size_t ways = 0;
    for (size_t i = 0; may && i < path->entered_count; i++) {
        ways += path->entered[i] == type->id;
    }
    if (!may || ways == MAX_WAYS_TO_A_STRUCT || path->entered_count == MAX_ENTRIES) {
        return false;
    }
    path->entered[path->entered_count++] = type->id;
    return true;
}

static void walk_shape(owned_path *path, fr_shape_ shape, const fr_type_entry *owner,
                       const char *member) {
    if (path->count == MAX_OWNED_DEPTH) {
        return;
    }
    path->steps[path->count++] = shape;
    if (fr_shape_is_list(&shape)) {
        walk_shape(path, shape.item(), owner, member);
    } else if (shape.field.kind != FR_FIELD_STRUCT) {
        path->visit(path, owner, member);
    } else if (try_enter(path, fr_type_entry_of(shape.field.type))) {
        path->visit(path, owner, member);
        const fr_shapes all = fr_shapes_of(shape.field.type);
        for (size_t i = 0; i < all.count; i++) {
            const fr_shape_ inner = fr_shape_at(all, i);
            walk_shape(path, inner, fr_type_entry_of(shape.field.type), inner.field.name);
        }
    }
    path->count--;
}

static void walk_owned(owned_path *path) {
    const fr_type_entry *type = path->component->type;
    const fr_class *known = class_with_members(type);
    for (size_t i = 0; known != NULL && i < known->member_count; i++) {
        if (known->members[i].is_owned) {
            path->entered_count = 0;
            walk_shape(path, known->members[i], type, known->members[i].field.name);
        }
    }
}

/* ---- Members that are left out ---- */

typedef struct byte_gap {
    size_t begin;
    size_t end;
    const fr_field *before; /* NULL at the start */
    const fr_field *after;  /* NULL at the end */
} byte_gap;

static size_t end_of_field(const fr_field *field) {
    return field->offset + field->size * field->count;
}

/* Moves on to what lies between the next two fields, which may be nothing. Omitted members count.
 * A gap that is all zeroes precedes the first. */
static bool next_gap(const fr_layout *layout, byte_gap *gap) {
    if (gap->after == NULL && gap->end > 0) {
        return false;
    }
    *gap = (byte_gap){gap->after != NULL ? end_of_field(gap->after) : 0, layout->type->size,
                      gap->after, NULL};
    for (size_t i = 0; i < layout->desc.field_count + layout->omitted_count; i++) {
        const fr_field *field = &layout->desc.fields[i];
        if (field->offset >= gap->begin && field->offset < gap->end &&
            end_of_field(field) > gap->begin) {
            gap->end = field->offset;
            gap->after = field;
        }
    }
    return true;
}

/* Whether the alignment of what follows it could account for the gap. */
static bool may_be_padding(const fr_layout *layout, const byte_gap *gap) {
    const fr_field *field = gap->after;
    size_t alignment = layout->type->alignment;
    /* An alignment past that of any number was asked for, perhaps by this member. */
    if (field != NULL && (alignment <= sizeof(uint64_t) || gap->end % alignment != 0)) {
        const fr_type_entry *nested =
            field->kind == FR_FIELD_STRUCT ? fr_type_entry_of(field->type) : NULL;
        alignment =
            fr_min(alignment, nested != NULL ? nested->alignment : field->size & (0 - field->size));
    }
    return fr_align_up(gap->begin, alignment) >= gap->end;
}

static void note_gap(fr_checker *checker, const fr_layout *layout, const byte_gap *gap,
                     const char *verdict) {
    fr_finding_note(checker, FR_CHECK_MISSING_MEMBER, layout->type->id, 0,
                    "the description of %s %s in bytes %zu to %zu, %s%s, which saves and hashes "
                    "pass over; describe it, or list it with %s",
                    layout->type->name, verdict, gap->begin, gap->end - 1,
                    gap->before != NULL ? "after " : "at the start",
                    gap->before != NULL ? gap->before->name : "",
                    class_with_members(layout->type) != NULL ? "FR_OMITTED" : "FR_OMIT");
}

/* The type's bytes, with only the bits of its members set. NULL if that is not known. */
static unsigned char *member_bits(fr_checker *checker, const fr_type_entry *type) {
    fr_memory *memory = &checker->env->memory;
    unsigned char *bits = fr_allocate(memory, type->size, type->alignment);
    const fr_type_info info = {type->name, type->size, type->alignment};
    if (bits != NULL && !fr_announced_clear_padding(&info, memset(bits, 0xff, type->size))) {
        fr_release(memory, bits, type->size);
        return NULL;
    }
    return bits;
}

/* What the game's `save` hook writes is no field, and a local type is in no save. The hook of a
 * type with FR_MEMBERS writes only those. */
static bool must_be_whole(const fr_component *component) {
    const fr_layout *layout = component->layout;
    const fr_class *known = class_with_members(component->type);
    return layout != NULL && !component->transient && component->size > 0 &&
           (layout->desc.save == NULL ||
            (known != NULL && layout->desc.save == known->layout.save));
}

/* Gives whether a gap remains that may be either padding or a member. */
static bool check_gaps(fr_checker *checker, const fr_layout *layout) {
    const fr_class *known = fr_class_of(layout->type);
    if (known != NULL && known->is_polymorphic) {
        return false;
    }
    bool any_unknown = false;
    unsigned char *bits = member_bits(checker, layout->type);
    for (byte_gap gap = {0}; next_gap(layout, &gap);) {
        if (gap.begin == gap.end) {
            continue;
        }
        if (bits != NULL ? !fr_is_zero(bits + gap.begin, gap.end - gap.begin)
                         : !may_be_padding(layout, &gap)) {
            note_gap(checker, layout, &gap, "leaves out a member");
        } else if (bits == NULL) {
            any_unknown = true;
        }
    }
    fr_release(&checker->env->memory, bits, layout->type->size);
    return any_unknown;
}

/* An owned struct is saved by its declaration, and may have no layout in the registry. */
static void check_owned_gaps(const owned_path *path, const fr_type_entry *owner,
                             const char *member) {
    (void)owner;
    (void)member;
    const fr_field *field = &path->steps[path->count - 1].field;
    const fr_type_entry *type =
        field->kind == FR_FIELD_STRUCT ? fr_type_entry_of(field->type) : NULL;
    const fr_declaration_ *declared = type != NULL ? type->declared : NULL;
    if (declared != NULL && declared->fields != NULL && declared->count > 0) {
        const fr_layout layout = {
            .type = type, .desc = {.fields = declared->fields, .field_count = declared->count}};
        check_gaps(path->checker, &layout);
    }
}

void fr_descriptions_check(fr_checker *checker, const fr_component *component) {
    fr_checked_type *state = fr_checked_type_of(checker, component);
    if (state == NULL || component->layout == NULL) {
        return;
    }
    state->description_seen = true;
    state->has_unknown_gaps = false;
    if (must_be_whole(component)) {
        state->has_unknown_gaps = check_gaps(checker, component->layout);
        walk_owned(
            &(owned_path){.checker = checker, .component = component, .visit = check_owned_gaps});
    }
}

void fr_descriptions_check_new(fr_checker *checker) {
    checker->types_seen = checker->components->components.count;
    for (size_t i = 0; i < checker->types_seen; i++) {
        const fr_component *component = checker->components->components.items[i];
        if (component->layout != NULL &&
            (i >= checker->types.count || !checker->types.items[i].description_seen)) {
            fr_descriptions_check(checker, component);
        }
    }
}

bool fr_descriptions_have_gaps(fr_checker *checker, const fr_component *component) {
    fr_mutex_lock(&checker->lock);
    const bool has_gaps = component->index < checker->types.count &&
                          checker->types.items[component->index].has_unknown_gaps;
    fr_mutex_unlock(&checker->lock);
    return has_gaps && must_be_whole(component);
}

/* True if the values differ, and only between the fields. */
static bool differ_only_in_gaps(const fr_layout *layout, const char *first, const char *second,
                                byte_gap *differing) {
    bool found = false;
    for (byte_gap gap = {0}; next_gap(layout, &gap);) {
        if (gap.after != NULL &&
            memcmp(first + gap.end, second + gap.end, end_of_field(gap.after) - gap.end) != 0) {
            return false;
        }
        if (memcmp(first + gap.begin, second + gap.begin, gap.end - gap.begin) != 0) {
            *differing = gap;
            found = true;
        }
    }
    return found;
}

void fr_descriptions_note_write(fr_checker *checker, const fr_loan *loan, const char *before) {
    const fr_component *component = loan->component;
    byte_gap gap = {0};
    bool found = false;
    for (size_t at = 0; must_be_whole(component) && !found && at < loan->count; at++) {
        const size_t offset = at * component->size;
        found =
            differ_only_in_gaps(component->layout, before + offset, loan->values + offset, &gap);
    }
    if (!found) {
        return;
    }
    fr_mutex_lock(&checker->lock);
    const uint32_t writes = ++checker->types.items[component->index].gap_writes;
    fr_mutex_unlock(&checker->lock);
    if (writes >= GAP_WRITES_TO_REPORT) {
        note_gap(checker, component->layout, &gap, "seems to leave out a member that is written");
    }
}

/* ---- Handles that are described as numbers ---- */

typedef struct handle_tally {
    const fr_entity_manager *entities;
    const fr_shape_ *steps; /* that lead from a value to the field */
    const fr_shape_ *last;
    bool any_living;
    bool any_number; /* that no handle ever was */
} handle_tally;

static void tally_field(handle_tally *tally, const fr_field *field, const char *value) {
    const fr_entity_manager *entities = tally->entities;
    for (size_t i = 0; !tally->any_number && i < field->count; i++) {
        fr_entity word;
        memcpy(&word, value + field->offset + i * sizeof word, sizeof word);
        const uint32_t index = fr_index_of(word);
        if (fr_is_alive(entities, word) || fr_is_away(entities, word)) {
            tally->any_living = true;
        } else if (word != FR_NO_ENTITY) {
            tally->any_number = word >> 32 == 0 || index >= entities->prepared ||
                                word >> 32 >= fr_record_generation(fr_record_at(entities, index));
        }
    }
}

static void tally_step(handle_tally *tally, const fr_shape_ *step, const char *value) {
    const fr_field *field = &step->field;
    if (step == tally->last) {
        tally_field(tally, field, value);
        return;
    }
    const size_t stride = step[1].field.size * step[1].field.count;
    for (size_t i = 0; i < field->count; i++) {
        const char *element = value + field->offset + i * field->size;
        size_t count = 1;
        const char *items = fr_shape_is_list(step) ? step->items((char *)element, &count) : element;
        for (size_t k = 0; !tally->any_number && k < count; k++) {
            tally_step(tally, step + 1, items + k * stride);
        }
    }
}

static void tally_value(handle_tally *tally, const char *value) {
    tally_step(tally, tally->steps, value);
}

/* `offset` is where the field's struct lies in each value of the type. */
static void tally_type(const fr_checker *checker, handle_tally *tally,
                       const fr_component *component, size_t offset) {
    const char *resource = fr_resource_peek(checker->resources, component);
    if (resource != NULL) {
        tally_value(tally, resource + offset);
    }
    FR_EACH_HOLDER (index, component) {
        tally_value(tally, fr_sparse_value(component, index) + offset);
    }
    for (size_t i = 0; i < component->archetypes.count; i++) {
        const fr_archetype *archetype = component->archetypes.items[i];
        const fr_column *column = fr_column_of(archetype, component->type->id);
        for (uint32_t row = 0; !tally->any_number && row < archetype->count; row++) {
            tally_value(tally, fr_cell(fr_row_at(archetype, row), column) + offset);
        }
    }
}

/* The steps start `offset` bytes into each value, and end in that member of `owner`. */
static void check_field(fr_checker *checker, const fr_component *component, size_t offset,
                        const fr_shape_ *steps, size_t count, const fr_type_entry *owner,
                        const char *member) {
    handle_tally tally = {checker->world->entities, steps, &steps[count - 1], false, false};
    const fr_field *field = &tally.last->field;
    if (field->kind != FR_FIELD_UNSIGNED || field->size != sizeof(fr_entity) ||
        fr_findings_cover(checker, FR_CHECK_PLAIN_HANDLE, owner->id, 0)) {
        return;
    }
    tally_type(checker, &tally, component, offset);
    if (tally.any_living && !tally.any_number) {
        fr_finding_note(checker, FR_CHECK_PLAIN_HANDLE, owner->id, 0,
                        "%s.%s is described as a number but holds entities, so clones and "
                        "merged saves keep pointing at the originals; %s",
                        owner->name, member,
                        class_with_members(owner) != NULL
                            ? "use fr::entity in place of fr_entity"
                            : "describe it with FR_HANDLE, or as an fr_entity");
    }
}

/* Of an array of structs it looks at the first few. */
static void find_plain_handles(fr_checker *checker, const fr_component *component,
                               const fr_layout *layout, size_t offset) {
    for (const fr_member *at = layout->first; at != NULL; at = fr_member_next(at)) {
        const fr_field *field = at->field;
        for (size_t i = 0; at->nested != NULL && i < fr_min(field->count, 4); i++) {
            find_plain_handles(checker, component, at->nested,
                               offset + field->offset + i * field->size);
        }
        if (at->names == NULL) {
            check_field(checker, component, offset, &(fr_shape_){.field = *field}, 1, layout->type,
                        field->name);
        }
    }
}

static void find_owned_handles(const owned_path *path, const fr_type_entry *owner,
                               const char *member) {
    check_field(path->checker, path->component, 0, path->steps, path->count, owner, member);
}

void fr_descriptions_check_handles(fr_checker *checker) {
    for (size_t i = 0; i < checker->components->components.count; i++) {
        const fr_component *component = checker->components->components.items[i];
        if (component->layout != NULL && !component->transient) {
            find_plain_handles(checker, component, component->layout, 0);
            walk_owned(&(owned_path){
                .checker = checker, .component = component, .visit = find_owned_handles});
        }
    }
}

/* ---- Padding in a hash ---- */

static void check_padding(fr_checker *checker, const fr_type_entry *type) {
    unsigned char *bits = member_bits(checker, type);
    size_t whole = 0;
    while (bits != NULL && whole < type->size && bits[whole] == 0xff) {
        whole++;
    }
    /* One member has no padding, unless it is a long double or was given an alignment. */
    const bool may_be_one_member = type->size == type->alignment && type->size <= sizeof(uint64_t);
    if (bits != NULL ? whole < type->size : type->alignment > 1 && !may_be_one_member) {
        fr_finding_note(checker, FR_CHECK_PADDING, type->id, 0,
                        "%s %s padding and has no description, so equal worlds can have different "
                        "hashes; declare it with FR_STRUCT, or use FR_DESCRIBE",
                        type->name, bits != NULL ? "has" : "may have");
    }
    fr_release(&checker->env->memory, bits, type->size);
}

void fr_descriptions_check_hashed(fr_checker *checker) {
    for (size_t i = 0; i < checker->components->components.count; i++) {
        const fr_component *component = checker->components->components.items[i];
        fr_checked_type *state = fr_checked_type_of(checker, component);
        if (state != NULL && !state->padding_seen && component->layout == NULL &&
            component->size > 0 && !component->transient && !fr_component_is_opaque(component) &&
            fr_world_has_values(checker->world, component)) {
            state->padding_seen = true;
            check_padding(checker, component->type);
        }
    }
}
