/* A structural change as data. A request is what the user passed; a command is a copy of it, values
 * included, that can wait for a sync point. An immediate change becomes a command too, unless an
 * fr_try_ form takes it, so that both kinds run the same code. */
#ifndef FR_WORLD_CHANGE_COMMAND_H
#define FR_WORLD_CHANGE_COMMAND_H

#include "world/change/spawn.h"

typedef struct fr_request fr_request;
typedef struct fr_command fr_command;

typedef enum fr_value_use {
    FR_VALUES_TAKEN,  /* taken over */
    FR_VALUES_COPIED, /* it is a spawn */
    FR_VALUES_NAMED   /* only their types count */
} fr_value_use;

typedef enum fr_subject {
    FR_SUBJECT_NONE,
    FR_SUBJECT_LIVING, /* `entity`, which must be alive */
    FR_SUBJECT_MADE,   /* it makes `entity` */
    FR_SUBJECT_GIVEN   /* it makes `entity`, whose handle the game chose */
} fr_subject;

/* One kind of change. A store that has changes of its own defines theirs. */
typedef struct fr_command_type {
    const char *call; /* the public one that it stands for; see fr_command_kind */
    fr_value_use values;
    fr_subject subject;
    bool has_other;
    const char *deterministic_call; /* for one that makes an entity: what strict mode wants */
    /* Optional: what else a request must meet. On any of the registry's threads. */
    fr_result (*check)(const fr_world *world, const fr_request *request);
    /* If this fails, the command still has its values. */
    fr_result (*apply)(fr_world *world, fr_command *command);
    /* What the game passed after the entity, if that is neither values, `other` nor `text`. */
    const char *argument;
} fr_command_type;

struct fr_request {
    const fr_command_type *type;
    fr_entity entity;
    const fr_value *values;
    size_t value_count;
    fr_entity other; /* such as the parent, or what is cloned */
    const fr_spawn_desc *spawn;
    const fr_command_type *wrapped; /* for a type that only prepares the way for another */
    bool entity_may_be_dead;        /* see if_alive.h */
    bool other_may_be_dead;
    const char *text; /* NULL, or copied; for a type that `has_other` */
};

/* Follows the values of a command that is a spawn, or has another entity. */
typedef struct fr_command_extra {
    fr_entity other;
    const fr_command_type *wrapped;
    const char *text;
    fr_spawn spawn;
} fr_command_extra;

struct fr_command {
    fr_link link;
    const fr_command_type *type;
    fr_entity entity;
    uint32_t value_count;
    uint32_t system; /* the id of the one that recorded it, for messages; or 0 */
    fr_value values[];
};

static inline fr_command_extra *fr_extra_of(const fr_command *command) {
    return (fr_command_extra *)(void *)(command->values + command->value_count);
}

/* The change that the game asked for, which a type without a `call` only wraps. */
static inline const fr_command_type *fr_command_kind(const fr_command *command) {
    return command->type->call != NULL ? command->type : fr_extra_of(command)->wrapped;
}

/* NULL if it has none. */
static inline const char *fr_command_text(const fr_command *command) {
    return command->type->has_other ? fr_extra_of(command)->text : NULL;
}

/* Copies a checked request into the arena, values bit by bit. They stay the caller's unless the
 * command is kept. NULL if there is no memory. It sets `placed` if a type may be. `type` and
 * `count` say what the request does, apart so that they can be constants. */
FR_INLINE fr_command *fr_command_encode(fr_arena *arena, fr_arena_pool *pool,
                                        const fr_request *request, const fr_command_type *type,
                                        size_t count, bool *placed) {
    const bool has_extra = type->has_other || type->values == FR_VALUES_COPIED;
    fr_command *command = fr_arena_take(arena, pool,
                                        sizeof *command + count * sizeof(fr_value) +
                                            (has_extra ? sizeof(fr_command_extra) : 0),
                                        _Alignof(fr_command));
    if (command == NULL) {
        return NULL;
    }
    command->type = request->type;
    command->entity = request->entity;
    command->value_count = (uint32_t)count;
    if (has_extra) {
        fr_context text = {(void *)request->text,
                           request->text != NULL ? strlen(request->text) + 1 : 0};
        if (!fr_arena_keep_context(arena, pool, text, &text.data)) {
            return NULL;
        }
        fr_extra_of(command)->text = text.data;
        fr_extra_of(command)->other = request->other;
        fr_extra_of(command)->wrapped = request->wrapped;
    }
    for (size_t i = 0; i < count; i++) {
        const fr_value given = request->values[i];
        const bool needs_room = type->values == FR_VALUES_TAKEN ||
                                (type->values == FR_VALUES_COPIED && given.data != NULL);
        const fr_type_entry *entry = needs_room ? fr_type_entry_of(given.type) : NULL;
        char *copy = NULL;
        if (entry != NULL && entry->size > 0) {
            copy = fr_arena_take(arena, pool, entry->size, entry->alignment);
            if (copy == NULL) {
                return NULL;
            }
            fr_set_value(copy, given.data, entry->size);
            *placed |= fr_type_may_be_placed(entry);
        }
        command->values[i] = (fr_value){given.type, copy};
    }
    return command;
}

/* Raises if it leaves out the value of a type that cannot be made without one. */
fr_result fr_request_check_defaults(const fr_request *request);
/* Completes an encoded command that takes placed values over. If it `will_wait`, they are moved in,
 * so it must be kept. Otherwise it points to the caller's, which a failure then leaves alone. */
void fr_command_place_values(const fr_world *world, fr_command *command, const fr_request *request,
                             bool will_wait);
/* Completes an encoded spawn. If it `will_wait`, its values go through `copy`. */
fr_result fr_command_keep_spawn(const fr_world *world, fr_arena *arena, fr_command *command,
                                const fr_request *request, bool will_wait, const fr_caller *caller);

/* Destroys the values that it has. */
void fr_command_destroy_values(const fr_world *world, const fr_command *command);

/* Follows applying it, with any result. */
static inline void fr_command_finish(const fr_world *world, const fr_command *command) {
    if (command->type->values == FR_VALUES_COPIED && fr_extra_of(command)->spawn.owns_values) {
        fr_command_destroy_values(world, command);
    }
}

/* For one that was recorded and will not be applied: destroys what it took over or made. */
void fr_command_discard(fr_world *world, const fr_command *command);
bool fr_command_holds(const fr_command *command, fr_type type);

#endif
