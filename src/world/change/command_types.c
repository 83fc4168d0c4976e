#include "world/change/command_types.h"

#include "world/change/change.h"
#include "world/change/clone.h"
#include "world/change/migrate.h"
#include "world/entity/given.h"

static fr_result apply_create(fr_world *world, fr_command *command) {
    return fr_change_create(world, &command->entity, command->values, command->value_count);
}

fr_result fr_reserve_handle(fr_world *world, fr_entity entity) {
    const fr_result reserved = fr_entities_reserve_given(world->entities, entity);
    return reserved != FR_OK || fr_creations_start(&world->creations, world->entities)
               ? reserved
               : fr_no_memory();
}

/* A claim cannot be undone, so the move is planned first. Planning it again then cannot fail. */
static fr_result apply_create_as(fr_world *world, fr_command *command) {
    fr_component_manager *components = world->components;
    fr_move move = {NULL, &command->entity, 1};
    fr_result result = fr_reserve_handle(world, command->entity);
    if (result == FR_OK) {
        result = fr_edge_get(components, components->root, command->values, command->value_count,
                             false, &move.edge);
    }
    if (result != FR_OK) {
        return result;
    }
    if (!fr_move_plan(world, &move, fr_edge_watchers(components, move.edge), 1, 1)) {
        return fr_no_memory();
    }
    fr_entities_claim_given(world->entities, command->entity);
    return apply_create(world, command);
}

static fr_result apply_add(fr_world *world, fr_command *command) {
    return fr_change_add(world, command->entity, command->values, command->value_count);
}

static fr_result apply_lapsed_add(fr_world *world, fr_command *command) {
    fr_command_destroy_values(world, command);
    return FR_OK;
}

static fr_result apply_remove(fr_world *world, fr_command *command) {
    return fr_change_remove(world, command->entity, command->values[0].type);
}

static fr_result apply_destroy(fr_world *world, fr_command *command) {
    const fr_result created = fr_check_created(world->entities, command->entity);
    fr_change_destroy(world, command->entity);
    return created;
}

static fr_result apply_spawn(fr_world *world, fr_command *command) {
    return fr_change_spawn(world, &fr_extra_of(command)->spawn, command->values,
                           command->value_count);
}

static fr_result apply_tag_subtree(fr_world *world, fr_command *command) {
    return fr_change_tag_with_dependants(world, command->entity, command->values[0].type);
}

static fr_result apply_untag_subtree(fr_world *world, fr_command *command) {
    return fr_change_untag_with_dependants(world, command->entity, command->values[0].type);
}

static fr_result check_source(const fr_world *world, const fr_request *request) {
    return fr_is_alive(world->entities, request->other)
               ? FR_OK
               : fr_entity_absent(world->entities, request->other);
}

static fr_result apply_clone(fr_world *world, fr_command *command) {
    const fr_command_extra *extra = fr_extra_of(command);
    const bool spawns = command->type->values == FR_VALUES_COPIED;
    const fr_clone clone = {extra->other, command->type != &fr_clone_command, command->values,
                            command->value_count, spawns ? &extra->spawn : NULL};
    fr_entity first_root = FR_NO_ENTITY;
    return fr_change_clone(world, &clone, spawns ? &first_root : &command->entity);
}

const fr_command_type fr_create_command = {"fr_entity_create", FR_VALUES_TAKEN, FR_SUBJECT_MADE,
                                           .deterministic_call = "fr_entity_spawn",
                                           .apply = apply_create};
const fr_command_type fr_create_as_command = {"fr_entity_create_as", FR_VALUES_TAKEN,
                                              FR_SUBJECT_GIVEN, .apply = apply_create_as};
const fr_command_type fr_create_claimed_command = {"fr_entity_create_as", FR_VALUES_TAKEN,
                                                   FR_SUBJECT_GIVEN, .apply = apply_create};
const fr_command_type fr_add_command = {"fr_entity_add", FR_VALUES_TAKEN, FR_SUBJECT_LIVING,
                                        .apply = apply_add};
const fr_command_type fr_lapsed_add_command = {"fr_entity_add", FR_VALUES_TAKEN, FR_SUBJECT_NONE,
                                               .apply = apply_lapsed_add};
const fr_command_type fr_remove_command = {"fr_entity_remove", FR_VALUES_NAMED, FR_SUBJECT_LIVING,
                                           .apply = apply_remove};
const fr_command_type fr_destroy_command = {"fr_entity_destroy", FR_VALUES_NAMED, FR_SUBJECT_LIVING,
                                            .apply = apply_destroy};
const fr_command_type fr_spawn_command = {"fr_entity_spawn", FR_VALUES_COPIED, FR_SUBJECT_NONE,
                                          .apply = apply_spawn};
const fr_command_type fr_make_prefab_command = {"fr_prefab_make", FR_VALUES_NAMED,
                                                FR_SUBJECT_LIVING, .apply = apply_tag_subtree,
                                                .argument = ""};
const fr_command_type fr_disable_command = {"fr_entity_set_enabled", FR_VALUES_NAMED,
                                            FR_SUBJECT_LIVING, .apply = apply_tag_subtree,
                                            .argument = "false"};
const fr_command_type fr_enable_command = {"fr_entity_set_enabled", FR_VALUES_NAMED,
                                           FR_SUBJECT_LIVING, .apply = apply_untag_subtree,
                                           .argument = "true"};
const fr_command_type fr_clone_command = {
    "fr_entity_clone", FR_VALUES_TAKEN, FR_SUBJECT_MADE,     true,
    "fr_prefab_spawn", check_source,    .apply = apply_clone};
const fr_command_type fr_instantiate_command = {
    "fr_prefab_instantiate", FR_VALUES_TAKEN, FR_SUBJECT_MADE,     true,
    "fr_prefab_spawn",       check_source,    .apply = apply_clone};
const fr_command_type fr_spawn_prefab_command = {
    "fr_prefab_spawn", FR_VALUES_COPIED,    FR_SUBJECT_NONE, true, NULL,
    check_source,      .apply = apply_clone};
