#include "persist/compare/difference.h"

#include "persist/compare/owned.h"
#include "world/field/pack.h"
#include "world/field/print.h"
#include "world/storage/values.h"

/* ---- Wording ---- */

static fr_text shown(fr_comparison *c, size_t which) {
    return fr_text_over(c->shown[which], FR_SHOWN_CHARS);
}

fr_text *fr_difference_begin(fr_comparison *c) {
    c->difference->found = true;
    c->difference->entity = c->entity;
    if (c->entity != FR_NO_ENTITY) {
        const size_t side = !fr_is_alive(c->sides[0].world->entities, c->entity);
        fr_text_add(&c->text, "entity ");
        fr_print_named_entity(&c->text, c->sides[side].world->entities, c->entity);
        fr_text_add(&c->text, ": ");
    }
    return &c->text;
}

static fr_text *begin_in(fr_comparison *c, const fr_component *component) {
    c->difference->type = component->type->id;
    fr_text_add(fr_difference_begin(c), "%s%s", c->entity == FR_NO_ENTITY ? "resource " : "",
                component->type->name);
    return &c->text;
}

bool fr_difference_end_with_shown(fr_comparison *c) {
    fr_text_add(&c->text, " is %s in the first %s and %s in the second", c->shown[0], c->noun,
                c->shown[1]);
    return true;
}

bool fr_difference_end_with_entities(fr_comparison *c, const fr_entity entities[2]) {
    for (size_t i = 0; i < 2; i++) {
        fr_text text = shown(c, i);
        fr_print_named_entity(&text, c->sides[i].world->entities, entities[i]);
    }
    return fr_difference_end_with_shown(c);
}

bool fr_difference_end_with_only(fr_comparison *c, bool in_first) {
    fr_text_add(&c->text, " is only in the %s %s", in_first ? "first" : "second", c->noun);
    return true;
}

/* ---- Values ---- */

static bool find_field(fr_comparison *c, const fr_layout *layout, size_t offset, fr_text *path);

static void show_element(fr_comparison *c, const fr_member *member, size_t offset, size_t index) {
    const fr_field *field = member->field;
    bool ended = false; /* text that is equal up to its end would print alike */
    for (size_t i = 0; field->kind == FR_FIELD_CHAR && i < index; i++) {
        ended = ended || c->sides[0].value[offset + i] == '\0';
    }
    for (size_t i = 0; i < 2; i++) {
        fr_text text = shown(c, i);
        const char *elements = c->sides[i].value + offset;
        if (field->kind == FR_FIELD_CHAR && !ended && index < FR_SHOWN_CHARS / 4) {
            fr_print_member(&text, c->sides[i].world->entities, member, elements);
        } else {
            fr_print_element(&text, c->sides[i].world->entities, member,
                             elements + index * field->size);
        }
    }
}

static bool find_element(fr_comparison *c, const fr_member *member, size_t offset, fr_text *path) {
    const fr_field *field = member->field;
    for (size_t i = 0; i < field->count; i++) {
        const size_t at = offset + i * field->size;
        if (memcmp(c->sides[0].value + at, c->sides[1].value + at, field->size) == 0) {
            continue;
        }
        fr_text longer = *path;
        fr_text_add(&longer, "%s%s", path->length > 0 ? "." : "", field->name);
        if (field->count > 1) {
            fr_text_add(&longer, "[%zu]", i);
        }
        if (member->nested == NULL) {
            show_element(c, member, offset, i);
            return true;
        }
        if (find_field(c, member->nested, at, &longer)) {
            return true;
        }
    }
    return false;
}

/* Fills in the path and both values, if a field differs. */
static bool find_field(fr_comparison *c, const fr_layout *layout, size_t offset, fr_text *path) {
    for (const fr_member *at = layout->first; at != NULL; at = fr_member_next(at)) {
        if (find_element(c, at, offset + at->field->offset, path)) {
            return true;
        }
    }
    return false;
}

/* The same for what a C++ value owns. Packing it has shown that it nests no deeper than it may. */
static bool find_owned(fr_comparison *c, const fr_layout *layout, fr_text path) {
    const fr_class *known = fr_layout_class(layout);
    fr_owned_side sides[2];
    for (size_t i = 0; i < 2; i++) {
        sides[i] = (fr_owned_side){c->sides[i].world->entities, c->sides[i].value, shown(c, i)};
    }
    return known != NULL && fr_owned_find_difference(known, sides, path);
}

static void show_bytes(fr_comparison *c, const char *what, size_t offset) {
    fr_text_add(&c->text, ", from byte %zu%s,", offset, what);
    for (size_t i = 0; i < 2; i++) {
        const fr_writer *packed = &c->sides[i].packed;
        fr_text text = shown(c, i);
        for (size_t at = offset; at < fr_min(packed->bytes.count, offset + 16); at++) {
            fr_text_add(&text, "%s%02x", at > offset ? " " : "",
                        (unsigned char)packed->bytes.items[at]);
        }
        fr_text_add(&text, "%s", text.length == 0 ? "nothing" : "");
    }
    fr_difference_end_with_shown(c);
}

static size_t common_prefix(const fr_writer *a, const fr_writer *b) {
    const size_t count = fr_min(a->bytes.count, b->bytes.count);
    size_t at = 0;
    while (at < count && a->bytes.items[at] == b->bytes.items[at]) {
        at++;
    }
    return at;
}

/* Leaves only what `save` wrote. */
static void drop_packed_fields(fr_side *s) {
    const size_t dropped = fr_layout_field_bytes(s->component->layout) + sizeof(uint64_t);
    s->packed.bytes.count -= dropped;
    memmove(s->packed.bytes.items, s->packed.bytes.items + dropped, s->packed.bytes.count);
}

static bool described_alike(const fr_component *a, const fr_component *b) {
    if (a->layout == NULL || b->layout == NULL) {
        return a->type == b->type && fr_packs_as_is(a) && fr_packs_as_is(b);
    }
    return a->type == b->type && fr_layout_saves(a) == fr_layout_saves(b) &&
           fr_layout_field_bytes(a->layout) == fr_layout_field_bytes(b->layout);
}

static void explain_values(fr_comparison *c) {
    fr_side *a = &c->sides[0];
    fr_side *b = &c->sides[1];
    const fr_layout *layout =
        a->component->layout != NULL ? a->component->layout : b->component->layout;
    fr_text *text = begin_in(c, a->component);
    fr_text path = fr_text_over(c->difference->field, sizeof c->difference->field);
    if (!described_alike(a->component, b->component)) {
        fr_text_add(text, " differs, and the two registries do not describe it alike");
    } else if (layout != NULL && (find_field(c, layout, 0, &path) || find_owned(c, layout, path))) {
        const bool alike = strcmp(c->shown[0], c->shown[1]) == 0; /* as two NaNs are */
        fr_text_add(text, ".%s%s", c->difference->field, alike ? ", whose bits differ," : "");
        fr_difference_end_with_shown(c);
    } else {
        const bool saves = fr_layout_saves(a->component);
        c->difference->field[0] = '\0';
        for (size_t i = 0; saves && i < 2; i++) {
            drop_packed_fields(&c->sides[i]);
        }
        show_bytes(c, saves ? " of what `save` writes" : "", common_prefix(&a->packed, &b->packed));
    }
}

static bool values_differ(fr_comparison *c) {
    for (size_t i = 0; i < 2 && c->result == FR_OK; i++) {
        fr_side *s = &c->sides[i];
        s->packed.bytes.count = 0;
        c->result = fr_values_pack(s->component, s->value, 1, &s->packed);
    }
    const fr_writer *a = &c->sides[0].packed;
    const fr_writer *b = &c->sides[1].packed;
    if (c->result != FR_OK) {
        return true;
    }
    if (common_prefix(a, b) == fr_max(a->bytes.count, b->bytes.count)) {
        return false;
    }
    explain_values(c);
    return true;
}

/* The other side may have the value too, and keep it where this comparison does not look. */
static bool explain_absence(fr_comparison *c, size_t having) {
    const fr_component *ours = c->sides[having].component;
    const fr_component_manager *other = c->sides[!having].world->components;
    const fr_component *theirs = fr_component_of(other, ours->type->id);
    const bool misplaced =
        theirs != NULL &&
        (c->entity != FR_NO_ENTITY ? fr_entity_holds(other, c->entity, theirs) : theirs->local);
    fr_text *text = begin_in(c, ours);
    if (!misplaced) {
        return fr_difference_end_with_only(c, having == 0);
    }
    const size_t unusual = theirs->sparse ? !having : having;
    fr_text_add(text, " is %s in the %s %s only; register it alike in both",
                theirs->local ? "local" : "sparse", unusual == 0 ? "first" : "second", c->noun);
    return true;
}

bool fr_components_differ(fr_comparison *c) {
    const fr_component *a = c->sides[0].component;
    const fr_component *b = c->sides[1].component;
    const int order =
        a != NULL && b != NULL ? strcmp(a->type->name, b->type->name) : (a == NULL) - (b == NULL);
    return order == 0 ? values_differ(c) : explain_absence(c, order > 0);
}

/* ---- Entities ---- */

fr_entity fr_living_at(const fr_side *s, uint32_t index) {
    const fr_entity_manager *entities = s->world->entities;
    return index < fr_entities_used(entities) &&
                   fr_record_location(fr_record_at(entities, index)) != FR_SLOT_FREE
               ? fr_entity_at(entities, index)
               : FR_NO_ENTITY;
}

bool fr_any_slot_differs(fr_comparison *c, bool (*differs)(fr_comparison *c, uint32_t index)) {
    const size_t used = fr_max(fr_entities_used(c->sides[0].world->entities),
                               fr_entities_used(c->sides[1].world->entities));
    for (uint32_t index = 0; index < used; index++) {
        if (differs(c, index)) {
            return true;
        }
    }
    c->entity = FR_NO_ENTITY;
    return false;
}
