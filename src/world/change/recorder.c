#include "world/change/recorder.h"

#include "world/change/change.h"
#include "world/change/command_types.h"
#include "world/change/prefetch.h"

/* Commands mostly lie one after another, but the hardware cannot see that through their links. */
#define READ_AHEAD 1024
#define GATHERED_DESTROYS (FR_STRESS ? 20U : 512U)

typedef struct destroy_list {
    fr_link link;
    size_t count;
    fr_entity entities[];
} destroy_list;

bool fr_recorder_init(fr_recorder *recorder, fr_world *world) {
    fr_env *env = world->env;
    recorder->world = world;
    return fr_journal_init(&recorder->changes, &env->blocks, env->thread_count) &&
           fr_journal_init(&recorder->destroys, &env->blocks, env->thread_count);
}

void fr_recorder_destroy(fr_recorder *recorder) {
    fr_journal_destroy(&recorder->changes);
    fr_journal_destroy(&recorder->destroys);
}

void fr_recorder_update_backlog(const fr_recorder *recorder) {
    uint32_t *backlog = &recorder->world->backlog;
    const bool recorded =
        fr_journal_has_entries(&recorder->changes) || fr_journal_has_entries(&recorder->destroys);
    *backlog = (*backlog & ~(uint32_t)FR_BACKLOG_RECORDED) | (recorded ? FR_BACKLOG_RECORDED : 0);
}

static FR_NOINLINE fr_entity *start_list(fr_journal *journal, fr_journal_lane *lane, size_t count) {
    destroy_list *list =
        fr_arena_take(&lane->arena, journal->blocks, sizeof *list + count * sizeof(fr_entity),
                      _Alignof(destroy_list));
    if (list == NULL) {
        return NULL;
    }
    list->count = count;
    fr_journal_append(lane, &list->link);
    return list->entities;
}

FR_INLINE fr_entity *list_destroys(fr_recorder *recorder, const fr_scope *scope, size_t count) {
    fr_entity_manager *entities = recorder->world->entities;
    const size_t slots = fr_scope_is_async(scope) ? 0 : fr_entities_used(entities);
    if (slots > 0 && !FR_EXTEND(entities->memory, &entities->dying, slots)) {
        return NULL;
    }
    fr_journal *journal = &recorder->destroys;
    fr_journal_lane *lane = fr_journal_open(journal, scope->thread, fr_scope_order(scope));
    if (lane == NULL) {
        return NULL;
    }
    destroy_list *list = (destroy_list *)fr_journal_last(lane);
    const size_t bytes = count * sizeof(fr_entity);
    if (list == NULL || !fr_journal_can_grow(lane, list->entities + list->count, bytes)) {
        return start_list(journal, lane, count);
    }
    fr_journal_grow(lane, bytes);
    list->count += count;
    return list->entities + list->count - count;
}

fr_entity *fr_record_destroys(fr_recorder *recorder, const fr_scope *scope, size_t count) {
    return list_destroys(recorder, scope, count);
}

bool fr_record_destroy(fr_recorder *recorder, const fr_scope *scope, fr_entity entity) {
    fr_entity *listed = list_destroys(recorder, scope, 1);
    if (listed != NULL) {
        *listed = entity;
        fr_record_dying(recorder, scope, listed, 1);
    }
    return listed != NULL;
}

void fr_record_dying(const fr_recorder *recorder, const fr_scope *scope, const fr_entity *entities,
                     size_t count) {
    if (fr_scope_is_async(scope)) {
        return;
    }
    recorder->world->backlog |= FR_BACKLOG_RECORDED;
    for (size_t i = 0; i < count; i++) {
        recorder->world->entities->dying.items[fr_index_of(entities[i])] = true;
    }
}

static FR_COLD void drop(fr_world *world, const fr_command *command, fr_result result) {
    fr_set_error(result, "the recorded change was dropped: %s", fr_last_error_message());
    fr_scope *scope = fr_scope_of(world->env);
    const uint64_t author = scope->caller.author;
    scope->caller.author = (uint64_t)command->system << FR_SERIAL_BITS;
    fr_world_report(world, fr_command_kind(command)->call, result);
    scope->caller.author = author;
    fr_command_discard(world, command);
}

/* Most commands add or remove one type along an edge that is known. */
FR_INLINE bool try_apply(fr_world *world, const fr_command *command) {
    const bool adds = command->type == &fr_add_command;
    if ((!adds && command->type != &fr_remove_command) || command->value_count != 1 ||
        fr_unwatched_sparse(world, command->values->type) != NULL) {
        return false;
    }
    return adds ? fr_try_add(world, command->entity, command->values, 1)
                : fr_try_remove(world, command->entity, command->values->type);
}

static FR_NOINLINE void apply(fr_world *world, fr_command *command) {
    /* It was alive when the change was recorded, and the change could as well have come first. */
    if (FR_UNLIKELY(command->entity != FR_NO_ENTITY &&
                    !fr_is_alive(world->entities, command->entity))) {
        fr_command_discard(world, command);
        return;
    }
    do {
        const fr_result result = command->type->apply(world, command);
        if (FR_UNLIKELY(result != FR_OK)) {
            drop(world, command, result);
        }
    } while (command->type == &fr_spawn_list_command && !fr_spawn_list_is_done(command));
    fr_command_finish(world, command);
}

/* Both give the next command. */
FR_INLINE const fr_link *prefetch_record(const fr_world *world, const fr_link *link) {
    if (link == NULL) {
        return NULL;
    }
    fr_prefetch_near(link, READ_AHEAD);
    fr_prefetch_record(world->entities, ((const fr_command *)link)->entity);
    return link->next;
}

FR_INLINE const fr_link *prefetch_row(const fr_world *world, const fr_link *link,
                                      uint32_t *previous) {
    if (link == NULL) {
        return NULL;
    }
    const fr_command *command = (const fr_command *)link;
    const uint32_t location = fr_location_of(world->entities, command->entity);
    if (fr_row_is_scattered(location, previous) && command->value_count > 0) {
        const fr_component *component = fr_component_of(world->components, command->values->type);
        if (component != NULL && !component->sparse) {
            fr_prefetch_row(world->components, location);
        }
    }
    return link->next;
}

void fr_recorder_apply_changes(fr_recorder *recorder) {
    fr_world *world = recorder->world;
    fr_entries entries = {0};
    fr_journal_collect(&recorder->changes, &entries);
    fr_link *link = fr_entries_sort(&entries);
    const fr_link *records = link;
    const fr_link *rows = link;
    uint32_t previous = 0;
    for (uint32_t i = 0; i < FR_RECORDS_AHEAD && records != NULL; i++) {
        records = prefetch_record(world, records);
        rows = i < FR_ROWS_AHEAD ? rows->next : rows;
    }
    for (; link != NULL; link = link->next) {
        records = prefetch_record(world, records);
        rows = prefetch_row(world, rows, &previous);
        recorder->applying = link;
        if (!try_apply(world, (const fr_command *)link)) {
            apply(world, (fr_command *)link);
        }
    }
    recorder->applying = NULL;
    fr_arena_clear(&entries.arena, &world->env->blocks);
}

/* Gathers the lists, which may be short, so that what the next destroys need can be fetched. */
void fr_recorder_apply_destroys(fr_recorder *recorder) {
    fr_entries entries = {0};
    fr_journal_collect(&recorder->destroys, &entries);
    fr_entity gathered[GATHERED_DESTROYS];
    size_t count = 0;
    for (const fr_link *link = fr_entries_sort(&entries); link != NULL; link = link->next) {
        const destroy_list *list = (const destroy_list *)link;
        for (size_t i = 0; i < list->count; i++) {
            gathered[count++] = list->entities[i];
            if (count == GATHERED_DESTROYS) {
                fr_change_destroy_many(recorder->world, gathered, count);
                count = 0;
            }
        }
    }
    fr_change_destroy_many(recorder->world, gathered, count);
    fr_arena_clear(&entries.arena, &recorder->world->env->blocks);
}

void fr_recorder_discard(fr_recorder *recorder) {
    fr_entries entries = {0};
    fr_journal_collect(&recorder->changes, &entries);
    for (const fr_link *link = fr_entries_sort(&entries); link != NULL; link = link->next) {
        fr_command_discard(recorder->world, (const fr_command *)link);
        fr_command_finish(recorder->world, (const fr_command *)link);
    }
    fr_journal_collect(&recorder->destroys, &entries);
    fr_arena_clear(&entries.arena, &recorder->world->env->blocks);
}

const fr_entity *fr_destroys_listed(const fr_link *entry, size_t *count) {
    *count = ((const destroy_list *)entry)->count;
    return ((const destroy_list *)entry)->entities;
}

static bool holds_value(const fr_command *command, fr_type type) {
    return command->type == &fr_spawn_list_command ? fr_spawn_list_holds(command, type)
                                                   : fr_command_holds(command, type);
}

static bool any_holds(const fr_link *link, fr_type type) {
    while (link != NULL && !holds_value((const fr_command *)link, type)) {
        link = link->next;
    }
    return link != NULL;
}

bool fr_recorder_holds(const fr_recorder *recorder, fr_type type) {
    bool holds = any_holds(recorder->applying, type);
    for (uint32_t i = 0; i < recorder->changes.lane_count; i++) {
        for (const fr_run *run = recorder->changes.lanes[i].first; run != NULL && !holds;
             run = (const fr_run *)run->link.next) {
            holds = any_holds(run->head.next, type);
        }
    }
    return holds;
}
