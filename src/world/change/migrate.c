#include "world/change/migrate.h"

#include "world/change/change.h"

/* The entities are the world's `listed`. */
typedef struct migration {
    fr_world *world;
    fr_value value;
    bool removes;
    FR_ARRAY_OF(fr_move) moves; /* of one entity each */
} migration;

static fr_result plan_moves(migration *job) {
    fr_world *world = job->world;
    const size_t total = world->listed.count;
    if (!FR_RESERVE(&world->env->memory, &job->moves, total)) {
        return fr_no_memory();
    }
    fr_batch_of_moves_begin(world);
    for (size_t i = 0; i < total; i++) {
        fr_move move = {NULL, &world->listed.items[i], 1};
        fr_archetype *source = fr_archetype_holding(world->components, *move.entities);
        const fr_result found =
            fr_edge_get(world->components, source, &job->value, 1, job->removes, &move.edge);
        if (found != FR_OK) {
            return found;
        }
        fr_archetype *target = move.edge->target;
        if (target == source) {
            continue;
        }
        fr_batch_of_moves_add(world, target, 1);
        if (!fr_move_plan(world, &move, fr_edge_watchers(world->components, move.edge),
                          target->planned, total)) {
            return fr_no_memory();
        }
        job->moves.items[job->moves.count++] = move;
    }
    return FR_OK;
}

/* Most entities that a game disables have no dependants, and need no list of moves. */
static bool try_move_one(const migration *job, fr_entity entity) {
    const fr_archetype *source = fr_archetype_holding(job->world->components, entity);
    return job->removes ? fr_try_remove(job->world, entity, job->value.type)
                        : fr_column_of(source, job->value.type) != NULL ||
                              fr_try_add(job->world, entity, &job->value, 1);
}

static fr_result migrate(fr_world *world, fr_type type, bool removes) {
    migration job = {world, {type, NULL}, .removes = removes};
    if (world->listed.count == 1 && try_move_one(&job, *world->listed.items)) {
        return FR_OK;
    }
    const size_t bytes = fr_world_bytes(world);
    const fr_result result = plan_moves(&job);
    for (size_t i = 0; result == FR_OK && i < job.moves.count; i++) {
        const fr_move *move = &job.moves.items[i];
        const uint32_t watchers = fr_edge_watchers(world->components, move->edge);
        if (removes) {
            fr_remove_along(world, move->edge, watchers, *move->entities);
        } else {
            fr_move_commit(world, move, watchers);
        }
    }
    for (size_t i = 0; result == FR_OK && i < job.moves.count; i++) {
        fr_move_notify(world, &job.moves.items[i], NULL);
    }
    FR_RELEASE_ARRAY(&world->env->memory, &job.moves);
    if (result != FR_OK) {
        fr_world_give_back(world, bytes);
    }
    return result;
}

fr_result fr_change_tag_with_dependants(fr_world *world, fr_entity entity, fr_type tag) {
    const fr_result created = fr_check_created(world->entities, entity);
    if (created != FR_OK) {
        return created;
    }
    return fr_world_list_with_dependants(world, entity) ? migrate(world, tag, false)
                                                        : fr_no_memory();
}

fr_result fr_change_untag_with_dependants(fr_world *world, fr_entity entity, fr_type tag) {
    const fr_result created = fr_check_created(world->entities, entity);
    if (created != FR_OK || !fr_world_list_with_dependants(world, entity)) {
        return created != FR_OK ? created : fr_no_memory();
    }
    fr_entity_array *listed = &world->listed;
    size_t kept = 0;
    for (size_t i = 0; i < listed->count; i++) {
        const uint32_t location = fr_location_of(world->entities, listed->items[i]);
        listed->items[kept] = listed->items[i];
        kept += fr_column_of(fr_archetype_at(world->components, location), tag) != NULL;
    }
    listed->count = kept;
    return migrate(world, tag, true);
}

fr_result fr_change_remove_everywhere(fr_world *world, fr_type type) {
    const fr_component *component = fr_component_of(world->components, type);
    FR_EACH_HOLDER (index, component) {
        fr_change_remove(world, fr_entity_at(world->entities, index), type);
    }
    fr_entity_array *listed = &world->listed;
    listed->count = 0;
    if (!FR_RESERVE(&world->env->memory, listed, fr_component_holders(component))) {
        return fr_no_memory();
    }
    FR_EACH_OCCUPIED (source, &world->queries) {
        FR_EACH_SPAN (span, source, 0, fr_column_of(source, type) != NULL ? source->count : 0) {
            memcpy(listed->items + listed->count, fr_handles(span.row),
                   span.count * sizeof(fr_entity));
            listed->count += span.count;
        }
    }
    return migrate(world, type, true);
}
