#include "stores/hierarchy/link_commands.h"

#include "stores/hierarchy/hierarchy.h"
#include "stores/hierarchy/orphans.h"
#include "stores/hierarchy/parents.h"
#include "world/change/command_types.h"
#include "world/field/print.h"

static fr_hierarchy *hierarchy_of(const fr_world *world) {
    return (fr_hierarchy *)fr_world_store(world, &fr_hierarchy_store);
}

static fr_result check_parent(const fr_world *world, fr_entity parent) {
    return parent == FR_NO_ENTITY || fr_is_alive(world->entities, parent) ||
                   fr_was_just_destroyed(hierarchy_of(world), parent)
               ? FR_OK
               : fr_entity_absent(world->entities, parent);
}

/* ---- Setting a parent ---- */

static fr_result check_link(const fr_world *world, const fr_request *request) {
    const fr_result checked = check_parent(world, request->other);
    return checked != FR_OK || request->other == FR_NO_ENTITY || request->other != request->entity
               ? checked
               : fr_raise(FR_ERROR_ARGUMENT,
                          "entity %s as its own parent would be a cycle; choose another",
                          fr_label_of(world->entities, request->entity).text);
}

static fr_result apply_link(fr_world *world, fr_command *command) {
    fr_hierarchy *hierarchy = hierarchy_of(world);
    const fr_entity child = command->entity;
    const fr_entity parent = fr_extra_of(command)->other;
    if (!hierarchy->any_orphans && fr_parents_try_set(hierarchy, child, parent)) {
        return FR_OK;
    }
    fr_result result = fr_check_created(world->entities, child);
    if (result == FR_OK && parent != FR_NO_ENTITY) {
        if (!fr_is_alive(world->entities, parent) &&
            (command->type == &fr_join_tree_command || fr_was_just_destroyed(hierarchy, parent))) {
            fr_orphans_add(hierarchy, child);
            return FR_OK;
        }
        result = fr_check_created(world->entities, parent);
    }
    if (result != FR_OK) {
        return result;
    }
    if (fr_hierarchy_contains(hierarchy, fr_node_id_of(child), fr_node_id_of(parent))) {
        return fr_raise(FR_ERROR_ARGUMENT,
                        "entity %s as the parent of entity %s would close a cycle; detach it first",
                        fr_label_of(world->entities, parent).text,
                        fr_label_of(world->entities, child).text);
    }
    result = fr_parents_set(hierarchy, child, parent);
    if (result == FR_OK) {
        fr_orphans_remove(hierarchy, child);
    }
    return result;
}

const fr_command_type fr_set_parent_command = {"fr_entity_set_parent", FR_VALUES_NAMED,
                                               FR_SUBJECT_LIVING,      .has_other = true,
                                               .check = check_link,    .apply = apply_link};
const fr_command_type fr_join_tree_command = {"fr_entity_set_parent", FR_VALUES_NAMED,
                                              FR_SUBJECT_LIVING,      .has_other = true,
                                              .check = check_link,    .apply = apply_link};

/* ---- Making entities under a parent ---- */

fr_result fr_check_parent_value(const fr_world *world, const fr_command_type *type,
                                const fr_value *value) {
    const bool makes = type->values == FR_VALUES_COPIED || type->subject == FR_SUBJECT_MADE ||
                       type->subject == FR_SUBJECT_GIVEN;
    return makes ? check_parent(world, fr_parent_in(value))
                 : fr_check_not_parent(value->type, "added, removed or a resource");
}

static fr_entity parent_in(const fr_command *command) {
    const fr_value *value = command->values;
    while (!fr_type_entry_of(value->type)->is_parent) {
        value++;
    }
    return fr_parent_in(value);
}

/* What was to be made under a dead parent never comes to exist, and so counts as part of the tree.
 */
static fr_result go_with_the_tree(fr_hierarchy *hierarchy, const fr_command *command) {
    const fr_node_id id = fr_node_id_of(command->entity);
    if (id != 0 && !fr_hierarchy_reserve(hierarchy, id)) {
        return fr_no_memory();
    }
    fr_command_discard(hierarchy->store.world, command);
    if (id != 0) {
        fr_note_destroyed(hierarchy, command->entity);
    }
    return FR_OK;
}

/* The entities are attached as they gain the value: see parents.h. */
static fr_result apply_under_parent(fr_world *world, fr_command *command) {
    fr_hierarchy *hierarchy = hierarchy_of(world);
    const fr_command_type *wrapped = fr_extra_of(command)->wrapped;
    command->type = wrapped;
    if (wrapped == &fr_create_command && command->entity != FR_NO_ENTITY &&
        fr_parents_try_create(hierarchy, command->entity, command->values, command->value_count) !=
            FR_NO_ENTITY) {
        return FR_OK;
    }
    const fr_entity parent = parent_in(command);
    if (!fr_is_alive(world->entities, parent) &&
        (fr_scope_of(world->env)->where & FR_IN_SYNC) != 0) {
        return go_with_the_tree(hierarchy, command);
    }
    const fr_result created = fr_check_created(world->entities, parent);
    if (created != FR_OK) {
        return created;
    }
    return fr_parents_keep(hierarchy) && fr_hierarchy_reserve(hierarchy, fr_node_id_of(parent))
               ? wrapped->apply(world, command)
               : fr_no_memory();
}

const fr_command_type *fr_under_parent_command(const fr_command_type *wrapped) {
    static const fr_command_type by_subject[] = {
        [FR_SUBJECT_NONE] = {.values = FR_VALUES_COPIED,
                             FR_SUBJECT_NONE,
                             true,
                             .apply = apply_under_parent},
        [FR_SUBJECT_MADE] = {.values = FR_VALUES_TAKEN,
                             FR_SUBJECT_MADE,
                             true,
                             .apply = apply_under_parent},
        [FR_SUBJECT_GIVEN] = {
            .values = FR_VALUES_TAKEN, FR_SUBJECT_GIVEN, true, .apply = apply_under_parent}};
    return &by_subject[wrapped->subject];
}
