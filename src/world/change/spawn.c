#include "world/change/spawn.h"

#include "world/change/change.h"
#include "world/query/view.h"

void fr_spawn_init(fr_world *world, const fr_spawn *spawn, fr_view view) {
    const uint32_t location = fr_location_of(world->entities, view.entities[0]);
    const fr_block *block = fr_block_at(&world->components->blocks, location);
    view.registry = world->env->registry;
    view.dt = spawn->dt;
    view.private_[FR_VIEW_ARCHETYPE] = (uintptr_t)block->archetype;
    if (fr_location_has_row(location)) {
        fr_view_aim(&view, (fr_span){fr_row_in(block, location), fr_position_in(block, location),
                                     view.count});
    }
    fr_scope outer;
    fr_scope *scope = fr_scope_enter(world->env, &outer, FR_IN_ITERATION);
    scope->caller.dt = spawn->dt;
    scope->caller.author = spawn->author;
    spawn->init(&view, spawn->context);
    fr_after_callback_into(scope, &world->failure);
    fr_scope_leave(scope, &outer);
}

/* The new entities are taken a chunk at a time. Each such part is one move, whose entities are
 * listed in its own rows or, if they have none, in the world's `listed`. */
typedef struct spawning {
    fr_world *world;
    const fr_edge *given; /* its types are in the order of the values */
    const fr_value *values;
    size_t stride;
    fr_edge *edge; /* its types are in order of name, which is how observers are told */
    uint32_t first;
    uint32_t count;
} spawning;

typedef struct part {
    fr_move move; /* of no entities after the last part */
    fr_row row;
    uint32_t offset;
} part;

FR_INLINE part part_at(const spawning *job, uint32_t offset) {
    const fr_archetype *target = job->edge->target;
    if (target->type_count == 0 || offset == job->count) {
        return (part){{job->edge, job->world->listed.items, job->count - offset}, .offset = offset};
    }
    const fr_span span = fr_span_at(target, job->first + offset, job->first + job->count);
    return (part){{job->edge, fr_handles(span.row), span.count}, span.row, offset};
}

#define EACH_PART(some, job)                                                                       \
    for (part some = part_at(job, 0); some.move.count > 0;                                         \
         some = part_at(job, some.offset + some.move.count))

/* Destroys one type's values of the part's first entities. */
static void undo_type(const spawning *job, const part *some, const fr_edge_type *type,
                      uint32_t count) {
    const uint32_t adjacent = type->to != NULL ? count : 1;
    for (uint32_t at = 0; at < count; at += adjacent) {
        fr_values_destroy(job->world->env, fr_values_of(type->component),
                          fr_move_cell(type, some->row, some->move.entities[at]), adjacent);
    }
}

static void undo_part(const spawning *job, const part *some, uint32_t type_count) {
    while (type_count-- > 0) {
        undo_type(job, some, &job->given->types[type_count], some->move.count);
    }
}

/* Copies the values into their reserved places: all of them or none. */
static fr_result fill_part(const spawning *job, const part *some) {
    for (uint32_t i = 0; i < job->given->type_count; i++) {
        const fr_edge_type *type = &job->given->types[i];
        const uint32_t adjacent = type->to != NULL ? some->move.count : 1;
        for (uint32_t at = 0; at < some->move.count; at += adjacent) {
            const char *from = job->values[i].data;
            from = from != NULL ? from + (some->offset + at) * job->stride : NULL;
            const fr_result result =
                fr_values_copy(job->world->env, fr_values_of(type->component),
                               fr_move_cell(type, some->row, some->move.entities[at]), from,
                               job->stride, adjacent);
            if (result != FR_OK) {
                undo_type(job, some, type, at);
                undo_part(job, some, i);
                return result;
            }
        }
    }
    return FR_OK;
}

static fr_result plan(const spawning *job, uint32_t watchers) {
    fr_world *world = job->world;
    EACH_PART (some, job) {
        fr_entities_peek_many(world->entities, some.offset, (fr_entity *)some.move.entities,
                              some.move.count);
        const fr_result result = fr_move_plan(world, &some.move, watchers, job->count, job->count)
                                     ? fill_part(job, &some)
                                     : fr_no_memory();
        if (result == FR_OK) {
            continue;
        }
        for (part done = part_at(job, 0); done.offset < some.offset;
             done = part_at(job, done.offset + done.move.count)) {
            undo_part(job, &done, job->given->type_count);
        }
        return result;
    }
    return FR_OK;
}

/* The same steps as for many, without the cutting into parts, which would take most of the time. */
static fr_result run_one(const spawning *job) {
    fr_world *world = job->world;
    const uint32_t watchers = fr_edge_watchers(world->components, job->edge);
    const fr_entity entity = fr_entities_peek(world->entities, 0);
    part one = {.move = {job->edge, &entity, 1}};
    if (!fr_move_plan(world, &one.move, watchers, 1, 1)) {
        return fr_no_memory();
    }
    one.row = job->edge->target->end;
    const fr_result result = fill_part(job, &one);
    if (result != FR_OK) {
        return result;
    }
    fr_entities_take(world->entities, 1, 0);
    fr_move_commit_new(world, &one.move, watchers);
    fr_move_notify(world, &one.move, NULL);
    return FR_OK;
}

static fr_result run(const spawning *job, const fr_spawn *spawn) {
    fr_world *world = job->world;
    const uint32_t watchers = fr_edge_watchers(world->components, job->edge);
    const bool has_room = job->edge->target->type_count > 0
                              ? fr_rows_reserve(world->components, job->edge->target, job->count)
                              : FR_RESERVE(&world->env->memory, &world->listed, job->count);
    const fr_result result = has_room ? plan(job, watchers) : fr_no_memory();
    if (result != FR_OK) {
        return result;
    }
    fr_entities_take(world->entities, job->count, 0);
    EACH_PART (some, job) {
        fr_move_commit(world, &some.move, watchers);
    }
    if (spawn->init != NULL) {
        EACH_PART (some, job) {
            fr_spawn_init(world, spawn,
                          (fr_view){.entities = some.move.entities,
                                    .count = some.move.count,
                                    .offset = some.offset});
        }
    }
    EACH_PART (some, job) {
        fr_move_notify(world, &some.move, NULL);
    }
    return FR_OK;
}

bool fr_try_spawn_one(fr_world *world, const fr_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fr_component *component = fr_component_of(world->components, values[i].type);
        if (component == NULL || fr_component_owns(component)) {
            return false;
        }
    }
    return fr_try_create(world, FR_NO_ENTITY, values, count) != FR_NO_ENTITY;
}

static fr_result spawn_all(fr_world *world, const fr_spawn *spawn, const fr_value *values,
                           size_t count) {
    fr_component_manager *components = world->components;
    fr_edge *given = NULL;
    fr_result result = fr_entities_reserve(world->entities, spawn->count);
    if (result == FR_OK) {
        result = fr_edge_get(components, components->root, values, count, false, &given);
    }
    if (result != FR_OK || spawn->count == 0) {
        return result;
    }
    const spawning job = {world,
                          given,
                          values,
                          spawn->stride,
                          fr_edge_by_name(components, given),
                          given->target->count,
                          (uint32_t)spawn->count};
    if (job.edge == NULL) {
        return fr_no_memory();
    }
    return spawn->count == 1 && spawn->init == NULL ? run_one(&job) : run(&job, spawn);
}

fr_result fr_change_spawn(fr_world *world, const fr_spawn *spawn, const fr_value *values,
                          size_t count) {
    if (spawn->count == 1 && spawn->init == NULL && fr_try_spawn_one(world, values, count)) {
        return FR_OK;
    }
    const size_t bytes = fr_world_bytes(world);
    const fr_result result = spawn_all(world, spawn, values, count);
    if (result != FR_OK && spawn->count > 1) {
        fr_world_give_back(world, bytes);
    }
    return result;
}
