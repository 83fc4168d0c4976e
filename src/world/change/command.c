#include "world/change/command.h"

#include "world/change/change.h"

static void destroy_values(const fr_world *world, const fr_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (values[i].data != NULL) {
            fr_values_destroy(world->env, fr_values_waiting(world->components, values[i].type),
                              (char *)values[i].data, 1);
        }
    }
}

fr_result fr_request_check_defaults(const fr_request *request) {
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < request->value_count; i++) {
        const fr_value given = request->values[i];
        result = given.data == NULL ? fr_class_check_default(fr_type_entry_of(given.type)) : FR_OK;
    }
    return result;
}

/* A new value stays NULL until it is made in its place. */
void fr_command_place_values(const fr_world *world, fr_command *command, const fr_request *request,
                             bool will_wait) {
    for (size_t i = 0; i < command->value_count; i++) {
        const fr_value given = request->values[i];
        const fr_value_type of =
            fr_values_if_placed(world->components, fr_type_entry_of(given.type));
        if (of.hooks != NULL && (given.data == NULL || (!will_wait && fr_values_need_move(of)))) {
            command->values[i].data = given.data;
        } else if (fr_values_need_move(of)) {
            fr_value_take_over(world->env, of, (char *)command->values[i].data, given.data);
        }
    }
}

/* A zero value becomes NULL, so that it is never copied or destroyed. */
static fr_result keep_value(const fr_world *world, fr_value *value, const void *original,
                            bool through_hook) {
    const fr_value_type of = fr_values_waiting(world->components, value->type);
    if (value->data != NULL && fr_value_is_blank(of, original)) {
        value->data = NULL;
    }
    if (value->data == NULL || of.hooks == NULL) {
        return FR_OK;
    }
    return through_hook ? fr_values_copy(world->env, of, (char *)value->data, original, 0, 1)
                        : fr_value_check_copyable(of, original);
}

fr_result fr_command_keep_spawn(const fr_world *world, fr_arena *arena, fr_command *command,
                                const fr_request *request, bool will_wait,
                                const fr_caller *caller) {
    const fr_spawn_desc *desc = request->spawn;
    fr_spawn *spawn = &fr_extra_of(command)->spawn;
    *spawn = (fr_spawn){desc->count,
                        desc->init,
                        NULL,
                        caller->dt,
                        .owns_values = will_wait,
                        .author = caller->author};
    if (!fr_arena_keep_context(arena, &world->env->blocks, desc->context, &spawn->context)) {
        return fr_no_memory();
    }
    const fr_result checked = fr_request_check_defaults(request);
    if (checked != FR_OK) {
        return checked;
    }
    for (size_t i = 0; i < command->value_count; i++) {
        const fr_result result =
            keep_value(world, &command->values[i], request->values[i].data, will_wait);
        if (result != FR_OK) {
            destroy_values(world, command->values, will_wait ? i : 0);
            return result;
        }
    }
    return FR_OK;
}

void fr_command_destroy_values(const fr_world *world, const fr_command *command) {
    destroy_values(world, command->values, command->value_count);
}

void fr_command_discard(fr_world *world, const fr_command *command) {
    if (command->type->values == FR_VALUES_TAKEN) {
        fr_command_destroy_values(world, command);
    }
    if (command->type->subject == FR_SUBJECT_MADE || command->type->subject == FR_SUBJECT_GIVEN) {
        fr_change_destroy(world, command->entity);
    }
}

bool fr_command_holds(const fr_command *command, fr_type type) {
    for (size_t i = 0; i < command->value_count; i++) {
        if (command->values[i].type == type &&
            (command->values[i].data != NULL ||
             (command->type->values == FR_VALUES_TAKEN && fr_type_entry_of(type)->size > 0))) {
            return true;
        }
    }
    return false;
}
