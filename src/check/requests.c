#include "check/requests.h"

#include "check/findings.h"
#include "check/loans.h"
#include "stores/hierarchy/link_commands.h"
#include "stores/hierarchy/parents.h"
#include "stores/resources.h"
#include "world/change/command_types.h"
#include "world/field/equal.h"
#include "world/field/print.h"
#include "world/field/writer.h"
#include "world/storage/values.h"

/* ---- Replacing a value ---- */

static bool is_in_a_field(const fr_layout *layout, size_t offset) {
    for (const fr_member *at = layout != NULL ? layout->first : NULL; at != NULL;
         at = fr_member_next(at)) {
        const fr_field *field = at->field;
        if (offset - field->offset < field->size * field->count) {
            return at->nested == NULL ||
                   is_in_a_field(at->nested, (offset - field->offset) % field->size);
        }
    }
    return false;
}

/* The top byte may be a tag. */
static uint64_t untagged(uint64_t word) {
    return word << 8 >> 8;
}

static uint64_t word_of_value(const char *value, size_t offset) {
    uintptr_t word;
    memcpy(&word, value + offset, sizeof word);
    return word;
}

/* Kinds of address, from the surest down. Some systems, such as Wine, have their heap low. */
enum {
    HIGH_ADDRESS,
    NEAR_THE_HEAP,
    ANY_ADDRESS
};

static bool holds_address(const fr_component *component, const char *value, size_t offset,
                          int kind) {
    const uint64_t address = untagged(word_of_value(value, offset));
    const uint64_t heap = untagged((uintptr_t)component);
    return address % 8 == 0 && address >> (kind == HIGH_ADDRESS ? 40 : 16) != 0 &&
           address >> 48 == 0 && (kind != NEAR_THE_HEAP || address >> 32 == heap >> 32) &&
           !is_in_a_field(component->layout, offset);
}

/* Whether it has more than fields and zeroes, such as a file's number, and keeps all of that. */
static bool keeps_other_bytes(const fr_component *component, const char *old, const char *next) {
    bool has_any = false;
    for (size_t at = 0; at < component->size; at++) {
        if (!is_in_a_field(component->layout, at)) {
            if (old[at] != next[at]) {
                return false;
            }
            has_any |= old[at] != 0;
        }
    }
    return has_any;
}

/* Calling the hooks would tell which bytes own something, but the game could see that. So: the new
 * value keeps an address of the old one's, and gives up none. Two small integers
 * look like a low address, which therefore counts only if the value was read and has no other. */
static bool keeps_what_is_owned(const fr_component *component, const char *old, const char *next,
                                bool was_read) {
    const size_t words =
        component->type->alignment >= sizeof(void *) ? component->size / sizeof(void *) : 0;
    size_t kept = 0;
    size_t held = 0;
    const int least_sure = was_read ? ANY_ADDRESS : HIGH_ADDRESS;
    for (int kind = HIGH_ADDRESS; held == 0 && kind <= least_sure; kind++) {
        for (size_t at = 0; at < words * sizeof(void *); at += sizeof(void *)) {
            if (holds_address(component, old, at, kind)) {
                held++;
                kept += word_of_value(old, at) == word_of_value(next, at);
            }
        }
    }
    return held > 0 ? kept == held : was_read && keeps_other_bytes(component, old, next);
}

/* Equal strings and lists lie at different addresses, so a C++ value that has any goes by its
 * members. */
static bool is_changed(const fr_checker *checker, const fr_component *component, const char *old,
                       const char *next) {
    const fr_class *known = fr_layout_saves(component) ? fr_layout_class(component->layout) : NULL;
    if (known == NULL) {
        return memcmp(old, next, component->size) != 0;
    }
    const fr_equality how = {.components = checker->components, .sees_unlisted = true};
    return !fr_structs_equal(how, fr_class_shapes(known), old, next);
}

/* NULL if there is none. */
static const char *present_value(const fr_checker *checker, const fr_component *component,
                                 fr_entity entity) {
    if (entity == FR_NO_ENTITY) {
        return fr_resource_peek(checker->resources, component);
    }
    return fr_entity_holds(checker->components, entity, component)
               ? fr_value_of(checker->components, entity, component)
               : NULL;
}

/* `entity` is FR_NO_ENTITY for a resource. */
static void check_replacement(fr_checker *checker, const fr_scope *scope, fr_entity entity,
                              const fr_value *value, bool waits) {
    const fr_component *component = fr_component_of(checker->components, value->type);
    const char *old = component != NULL && component->size > 0 && value->data != NULL
                          ? present_value(checker, component, entity)
                          : NULL;
    if (old == NULL) {
        return;
    }
    const bool was_read = fr_loans_include(checker, scope, old);
    const bool of_others = fr_scope_is_async(scope) && scope->access != NULL &&
                           (fr_query_uses(scope->access, value->type) & FR_USE_WRITE) != 0;
    if (!was_read && of_others) {
        return; /* another thread may be writing it */
    }
    const char *name = component->type->name;
    const char *remedy = entity != FR_NO_ENTITY ? "FR_GET_MUT" : "FR_RESOURCE_MUT";
    /* What has `move` is copied by its own code, which may share what it owns and count that. */
    if (fr_values_need_destroy(fr_values_of(component)) &&
        !fr_values_need_move(fr_values_of(component)) &&
        keeps_what_is_owned(component, old, value->data, was_read)) {
        fr_finding_note(checker, FR_CHECK_DOUBLE_DESTROY, value->type, scope->caller.author,
                        "a %s is replaced by a copy of itself, so what it owns will be destroyed "
                        "twice; change it in place with %s",
                        name, remedy);
    }
    if (waits && was_read && is_changed(checker, component, old, value->data) &&
        fr_loans_mark_replaced(checker, component, entity)) {
        fr_finding_note(checker, FR_CHECK_LOST_REPLACE, value->type, scope->caller.author,
                        "one %s is read and replaced more than once before a sync point, so all "
                        "but the last change are lost; change it in place with %s, or from a pass "
                        "post an event whose listener does",
                        name, remedy);
    }
}

/* ---- Children of prefabs ---- */

static bool is_prefab(const fr_checker *checker, fr_entity entity) {
    const uint32_t location = fr_location_of(checker->world->entities, entity);
    return (fr_archetype_at(checker->components, location)->hides & FR_HIDES_PREFAB) != 0;
}

static void note_parent(fr_checker *checker, const fr_scope *scope, fr_entity entity) {
    fr_mutex_lock(&checker->lock);
    const size_t count = checker->parents.count;
    if (entity != FR_NO_ENTITY &&
        (count == 0 || checker->parents.items[count - 1].entity != entity) &&
        FR_RESERVE(&checker->env->memory, &checker->parents, count + 1)) {
        checker->parents.items[checker->parents.count++] =
            (fr_new_parent){entity, scope->caller.author};
    }
    fr_mutex_unlock(&checker->lock);
}

static void check_children(fr_checker *checker, fr_new_parent parent) {
    const fr_hierarchy *hierarchy = checker->hierarchy;
    for (fr_node_id id = fr_node_at(hierarchy, fr_node_id_of(parent.entity)).first_child; id != 0;
         id = fr_node_at(hierarchy, id).next) {
        if (!is_prefab(checker, fr_node_entity(hierarchy, id))) {
            fr_finding_note(
                checker, FR_CHECK_PREFAB_CHILD, 0, parent.author,
                "entity %s is attached under the prefab %s but is no prefab itself, so "
                "queries see it; call fr_prefab_make on it, or attach it to an instance",
                fr_label_of(checker->world->entities, fr_node_entity(hierarchy, id)).text,
                fr_label_of(checker->world->entities, parent.entity).text);
            return;
        }
    }
}

static bool is_stray(const fr_checker *checker, fr_node_id id) {
    const fr_hierarchy *hierarchy = checker->hierarchy;
    const fr_node_id parent = fr_node_at(hierarchy, id).parent;
    return parent != 0 && is_prefab(checker, fr_node_entity(hierarchy, parent)) &&
           !is_prefab(checker, fr_node_entity(hierarchy, id));
}

size_t fr_requests_count_strays(const fr_checker *checker) {
    size_t count = 0;
    for (fr_node_id id = 1; id < checker->hierarchy->nodes.count; id++) {
        count += is_stray(checker, id);
    }
    return count;
}

void fr_requests_note_strays(fr_checker *checker, const fr_scope *scope) {
    const fr_hierarchy *hierarchy = checker->hierarchy;
    for (fr_node_id id = 1; id < hierarchy->nodes.count; id++) {
        if (is_stray(checker, id)) {
            note_parent(checker, scope,
                        fr_node_entity(hierarchy, fr_node_at(hierarchy, id).parent));
        }
    }
}

void fr_requests_check_prefabs(fr_checker *checker, const fr_scope *scope) {
    if (checker->parents.count == 0 || checker->world->backlog != 0 ||
        (scope->where & (FR_IN_SYNC | FR_ITERATING)) != 0) {
        return;
    }
    for (size_t i = 0; i < checker->parents.count; i++) {
        if (is_prefab(checker, checker->parents.items[i].entity)) {
            check_children(checker, checker->parents.items[i]);
        }
    }
    FR_RELEASE_ARRAY(&checker->env->memory, &checker->parents);
}

void fr_requests_check(fr_checker *checker, const fr_scope *scope, const fr_request *request,
                       bool waits) {
    const fr_command_type *type = request->type;
    if (type == &fr_set_parent_command || type == &fr_join_tree_command) {
        note_parent(checker, scope, request->other);
    }
    for (size_t i = 0; i < request->value_count; i++) {
        const fr_value *value = &request->values[i];
        const fr_type_entry *entry = fr_type_entry_of(value->type);
        if (entry->is_parent) {
            note_parent(checker, scope, fr_parent_in(value));
        } else if (type == &fr_add_command && entry->hides == FR_HIDES_PREFAB) {
            note_parent(checker, scope, request->entity);
        } else if (type == &fr_add_command || type == &fr_set_resource_command) {
            check_replacement(checker, scope, request->entity, value, waits);
        }
    }
}
