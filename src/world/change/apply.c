#include "world/change/apply.h"

#include "world/change/change.h"
#include "world/change/command_types.h"
#include "world/change/prefetch.h"
#include "world/change/spawn_list.h"
#include "world/storage/departures.h"

/* Commands mostly lie one after another, but the hardware cannot see that through their links. */
#define READ_AHEAD 1024
/* How many go singly where a batch came to little, before the next try. */
#define SINGLES (FR_STRESS ? 2U : 128U)
/* The stores are asked about so many destroys at once, so that their waits for memory overlap. */
#define ASKED_AT_ONCE (FR_STRESS ? 3U : 32U)

/* ---- Commands ---- */

static FR_COLD void drop(fr_world *world, const fr_command *command, fr_result result) {
    fr_set_error(result, "the recorded change was dropped: %s", fr_last_error_message());
    fr_scope *scope = fr_scope_of(world->env);
    const uint64_t author = scope->caller.author;
    scope->caller.author = (uint64_t)command->system << FR_SERIAL_BITS;
    fr_world_report(world, fr_command_kind(command)->call, result);
    scope->caller.author = author;
    fr_command_discard(world, command);
}

static FR_NOINLINE bool try_create(fr_world *world, const fr_command *command) {
    return command->entity != FR_NO_ENTITY && fr_try_create(world, command->entity, command->values,
                                                            command->value_count) != FR_NO_ENTITY;
}

/* Most commands create, or add or remove one type, along an edge that is known. */
FR_INLINE bool try_apply(fr_world *world, const fr_command *command) {
    if (command->type == &fr_create_command) {
        return try_create(world, command);
    }
    const bool adds = command->type == &fr_add_command;
    if ((!adds && command->type != &fr_remove_command) || command->value_count != 1 ||
        fr_unwatched_sparse(world, command->values->type) != NULL) {
        return false;
    }
    return adds ? fr_try_add(world, command->entity, command->values, 1)
                : fr_try_remove(world, command->entity, command->values->type);
}

/* The same, where the row leaves the batch's archetype and only change filters watch. */
FR_INLINE bool try_batch(fr_world *world, fr_departures *batch, const fr_command *command) {
    fr_component_manager *components = world->components;
    /* Adds and removes may alternate at random, so no branch tells them apart. */
    const bool removes = command->type == &fr_remove_command;
    if (removes == (command->type == &fr_add_command) || command->value_count != 1) {
        return false;
    }
    const uint32_t location = fr_location_of(world->entities, command->entity);
    if (fr_archetype_at(components, location) != batch->source) {
        return false;
    }
    fr_edge *edge = fr_edge_cached(components, batch->source, command->values, 1, removes);
    uint32_t watchers = 0;
    if (!fr_edge_is_ready(world, edge, &watchers) || edge->target == edge->source ||
        !fr_departures_admit(batch, edge->target) ||
        (FR_UNLIKELY(watchers != 0) &&
         (removes || fr_serve_filters(world, edge, watchers, command->entity) != 0))) {
        return false;
    }
    if (edge->types->component->size > 0 && !removes) {
        const fr_column *column = edge->types->to;
        fr_set_value(fr_cell(edge->target->end, column), command->values->data, column->size);
    }
    fr_ticks_follow_row(components, edge->source, edge->target, command->entity,
                        edge->target->end_location);
    fr_departures_add(components, batch, location, edge->target);
    fr_rows_append(components, edge->target, &command->entity, 1);
    return true;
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
    fr_prefetch_record_to_write(world->entities, ((const fr_command *)link)->entity);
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

/* Both give the first command that is left. */

static fr_link *apply_singly(fr_world *world, fr_link *link, size_t most,
                             const fr_link **applying) {
    const fr_link *records = link;
    const fr_link *rows = link;
    uint32_t previous = 0;
    for (uint32_t i = 0; i < FR_RECORDS_AHEAD && records != NULL; i++) {
        records = prefetch_record(world, records);
        rows = i < FR_ROWS_AHEAD ? rows->next : rows;
    }
    for (; link != NULL && most > 0; link = link->next, most--) {
        records = prefetch_record(world, records);
        rows = prefetch_row(world, rows, &previous);
        *applying = link;
        if (!try_apply(world, (const fr_command *)link)) {
            apply(world, (fr_command *)link);
        }
    }
    return link;
}

static FR_NOINLINE fr_link *apply_batch(fr_world *world, fr_link *link, uint32_t *count) {
    fr_component_manager *components = world->components;
    const fr_link *records = link;
    for (uint32_t i = 0; i < FR_RECORDS_AHEAD && records != NULL; i++) {
        records = prefetch_record(world, records);
    }
    fr_departures batch;
    const fr_entity first = ((const fr_command *)link)->entity;
    fr_departures_begin(&batch,
                        fr_archetype_at(components, fr_location_of(world->entities, first)));
    while (link != NULL && try_batch(world, &batch, (const fr_command *)link)) {
        records = prefetch_record(world, records);
        link = link->next;
    }
    fr_departures_end(components, &batch);
    *count = batch.count;
    return link;
}

static bool are_few(const fr_link *link) {
    for (uint32_t i = 1; i < FR_FEW_DEPARTURES && link != NULL; i++) {
        link = link->next;
    }
    return link == NULL;
}

void fr_commands_apply(fr_world *world, fr_link *first, const fr_link **applying) {
    for (fr_link *link = first; link != NULL;) {
        uint32_t batched = 0;
        link = are_few(link) ? link : apply_batch(world, link, &batched);
        if (batched < FR_FEW_DEPARTURES) {
            link = apply_singly(world, link, SINGLES, applying);
        }
    }
    *applying = NULL;
}

/* ---- Destroys ---- */

/* Both give how many they dealt with. */

static size_t destroy_singly(fr_world *world, const fr_entity *entities, size_t count) {
    const size_t end = fr_min(count, SINGLES);
    uint32_t previous = 0;
    for (size_t i = 0; i < end; i++) {
        if (i + FR_RECORDS_AHEAD < count) {
            fr_prefetch_record_to_write(world->entities, entities[i + FR_RECORDS_AHEAD]);
        }
        if (i + FR_ROWS_AHEAD < count) {
            const uint32_t location = fr_location_of(world->entities, entities[i + FR_ROWS_AHEAD]);
            if (fr_row_is_scattered(location, &previous)) {
                fr_prefetch_row(world->components, location);
            }
        }
        if (!fr_try_destroy(world, entities[i])) {
            fr_change_destroy(world, entities[i]);
        }
    }
    return end;
}

/* The place of the first that any store holds, or else `count`. */
static size_t first_held(const fr_world *world, const fr_entity *entities, size_t count) {
    for (uint32_t bits = world->entity_stores; bits != 0; bits &= bits - 1) {
        const fr_store *store = fr_store_by_watcher(world, bits);
        count = store->type->first_held(store, entities, count);
    }
    return count;
}

static size_t destroy_batch(fr_world *world, const fr_entity *entities, size_t count) {
    fr_component_manager *components = world->components;
    fr_archetype *source = fr_archetype_at(components, fr_location_of(world->entities, *entities));
    const uint32_t watchers = fr_exit_watchers(components, source);
    if ((watchers & FR_USER_WATCHERS) != 0) {
        return 0;
    }
    fr_departures batch;
    fr_departures_begin(&batch, source);
    for (size_t i = 0, unheld = 0; i < count; i++) {
        if (i + FR_RECORDS_AHEAD < count) {
            fr_prefetch_record_to_write(world->entities, entities[i + FR_RECORDS_AHEAD]);
        }
        if (i == unheld) {
            unheld += first_held(world, entities + i, fr_min(count - i, ASKED_AT_ONCE));
        }
        const uint32_t location = fr_location_of(world->entities, entities[i]);
        if (i == unheld || fr_archetype_at(components, location) != source ||
            !fr_departures_admit(&batch, components->root) ||
            !fr_sparse_try_drop(components, fr_index_of(entities[i]))) {
            break;
        }
        fr_departures_add(components, &batch, location, components->root);
        fr_entities_free(world->entities, entities[i]);
    }
    fr_departures_end(components, &batch);
    if (watchers != 0 && batch.count > 0) {
        fr_stores_lose_rows(world, source, entities, batch.count);
    }
    return batch.count;
}

void fr_destroys_apply(fr_world *world, const fr_entity *entities, size_t count) {
    for (size_t i = 0; i < count && i < FR_RECORDS_AHEAD; i++) {
        fr_prefetch_record_to_write(world->entities, entities[i]);
    }
    for (size_t done = 0; done < count;) {
        const size_t left = count - done;
        const size_t batched =
            left < FR_FEW_DEPARTURES ? 0 : destroy_batch(world, entities + done, left);
        done += batched;
        if (batched < FR_FEW_DEPARTURES) {
            done += destroy_singly(world, entities + done, count - done);
        }
    }
}
