/* The changes that wait for a sync point. Destroys have a journal of their own, as they go last. */
#ifndef FR_WORLD_CHANGE_RECORDER_H
#define FR_WORLD_CHANGE_RECORDER_H

#include "world/change/spawn_list.h"

typedef struct fr_recorder {
    fr_world *world;
    fr_journal changes;
    fr_journal destroys;
    const fr_link *applying; /* the commands that have left the journal but are not yet done */
    /* The first entity that an async callback made since the verifier looked, and its query. */
    _Atomic fr_entity made_async;
    const fr_query *made_async_in;
} fr_recorder;

/* Destroy the recorder even if this fails. */
bool fr_recorder_init(fr_recorder *recorder, fr_world *world);
void fr_recorder_destroy(fr_recorder *recorder);

/* Notes in the world's backlog whether anything is recorded, by any thread. A refused change does
 * not count: it must not bring on a sync point. No pass may be running. */
void fr_recorder_update_backlog(const fr_recorder *recorder);

/* These are for any of the registry's threads. */

FR_INLINE void fr_record_append(const fr_recorder *recorder, const fr_scope *scope,
                                fr_journal_lane *lane, fr_command *command) {
    command->system = fr_scope_system(scope);
    fr_journal_append(lane, &command->link);
    if (!fr_scope_is_async(scope)) {
        recorder->world->backlog |= FR_BACKLOG_RECORDED;
    }
}

/* The request was checked, and is no destroy. `type` and `count` are as for fr_command_encode.
 * `made` gets a new entity. */
FR_INLINE fr_result fr_record_change(fr_recorder *recorder, const fr_scope *scope,
                                     const fr_request *request, const fr_command_type *type,
                                     size_t count, fr_entity *made) {
    fr_world *world = recorder->world;
    fr_journal_lane *lane =
        fr_journal_open(&recorder->changes, scope->thread, fr_scope_order(scope));
    bool placed = false;
    fr_command *command = lane != NULL ? fr_command_encode(&lane->arena, recorder->changes.blocks,
                                                           request, type, count, &placed)
                                       : NULL;
    if (command == NULL) {
        return fr_no_memory();
    }
    fr_result result = FR_UNLIKELY(placed) ? fr_request_check_defaults(request) : FR_OK;
    if (result != FR_OK) {
        return result;
    }
    if (type->values == FR_VALUES_COPIED) {
        result = fr_command_keep_spawn(world, &lane->arena, command, request, true, &scope->caller);
    } else if (type->subject == FR_SUBJECT_MADE) {
        result = fr_entities_claim(world->entities, &command->entity);
        *made = command->entity;
        if (fr_scope_is_async(scope) && atomic_load(&recorder->made_async) == FR_NO_ENTITY &&
            result == FR_OK &&
            atomic_compare_exchange_strong(&recorder->made_async, &(fr_entity){0}, *made)) {
            recorder->made_async_in = scope->access;
        }
    }
    if (result == FR_OK) {
        fr_record_append(recorder, scope, lane, command);
        if (FR_UNLIKELY(placed) && type->values == FR_VALUES_TAKEN) {
            fr_command_place_values(world, command, request, true);
        }
    }
    return result;
}

/* For a checked add or remove of one type. False if it has to go the general way. */
FR_INLINE bool fr_try_record_one(fr_recorder *recorder, const fr_scope *scope,
                                 const fr_request *request, fr_value_use use) {
    fr_journal_lane *lane =
        fr_journal_open(&recorder->changes, scope->thread, fr_scope_order(scope));
    bool placed = false;
    fr_command *command = lane != NULL
                              ? fr_command_encode(&lane->arena, recorder->changes.blocks, request,
                                                  &(fr_command_type){.values = use}, 1, &placed)
                              : NULL;
    if (FR_UNLIKELY(command == NULL || placed)) {
        return false;
    }
    fr_record_append(recorder, scope, lane, command);
    return true;
}

/* For a spawn of one entity, without `init`. False if it has to go the general way. */
FR_INLINE bool fr_try_record_spawn(fr_recorder *recorder, const fr_scope *scope,
                                   const fr_value *values, size_t count) {
    const bool recorded =
        fr_spawn_list_record(recorder->world, &recorder->changes, scope, values, count);
    if (recorded && !fr_scope_is_async(scope)) {
        recorder->world->backlog |= FR_BACKLOG_RECORDED;
    }
    return recorded;
}

/* False if there is no memory. */
bool fr_record_destroy(fr_recorder *recorder, const fr_scope *scope, fr_entity entity);

/* Gives room for `count` handles. The caller fills them in, and passes them to the second. NULL if
 * there is no memory. */
fr_entity *fr_record_destroys(fr_recorder *recorder, const fr_scope *scope, size_t count);
void fr_record_dying(const fr_recorder *recorder, const fr_scope *scope, const fr_entity *entities,
                     size_t count);

/* The rest is for the driver, while no pass runs. A change that cannot be applied is dropped,
 * reported, and noted in the world's failure. */
void fr_recorder_apply_changes(fr_recorder *recorder);
void fr_recorder_apply_destroys(fr_recorder *recorder);
void fr_recorder_discard(fr_recorder *recorder);
/* The entities of an entry of `destroys`. */
const fr_entity *fr_destroys_listed(const fr_link *entry, size_t *count);
/* Whether a value of that type is waiting. */
bool fr_recorder_holds(const fr_recorder *recorder, fr_type type);

#endif
