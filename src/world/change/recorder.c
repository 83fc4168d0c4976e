#include "world/change/recorder.h"

#include "world/change/apply.h"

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
    if (slots > 0 && !FR_EXTEND(&entities->env->memory, &entities->dying, slots)) {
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

void fr_recorder_apply_changes(fr_recorder *recorder) {
    fr_entries entries = {0};
    fr_journal_collect(&recorder->changes, &entries);
    fr_commands_apply(recorder->world, fr_entries_sort(&entries), &recorder->applying);
    fr_arena_clear(&entries.arena, &recorder->world->env->blocks);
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
                fr_destroys_apply(recorder->world, gathered, count);
                count = 0;
            }
        }
    }
    fr_destroys_apply(recorder->world, gathered, count);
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
