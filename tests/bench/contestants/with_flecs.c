/* flecs, used as its manuals advise for speed: a minimal world, systems with cached queries that
 * are multi-threaded when there are threads, bulk creation, creation straight into a table, and
 * the Parent hierarchy storage walked one depth at a time. */
#include "contestant.h"
#include "os.h"

#include <flecs.h>

#include <stdlib.h>

/* Every world registers them in the same order, so the ids are the same in all. */
static ECS_COMPONENT_DECLARE(Position);
static ECS_COMPONENT_DECLARE(Velocity);
static ECS_COMPONENT_DECLARE(Health);
static ECS_COMPONENT_DECLARE(Sprite);
static ECS_COMPONENT_DECLARE(LocalMatrix);
static ECS_COMPONENT_DECLARE(WorldMatrix);

struct world {
    scene setup;
    ecs_world_t *ecs;
    ecs_entity_t tags[TAG_COUNT];
    ecs_entity_t *handles;
    uint32_t calls;
    uint64_t seen;
};

/* clang-format off */
#define READS(T) {.id = ecs_id(T), .inout = EcsIn}
#define WRITES(T) {.id = ecs_id(T), .inout = EcsInOut}
#define MAY_READ(T) {.id = ecs_id(T), .inout = EcsIn, .oper = EcsOptional}
/* clang-format on */
#define TERMS(...) (&(const ecs_query_desc_t){.terms = {__VA_ARGS__}})

static world *open_empty(const scene *setup) {
    world *self = os_allocate(1, sizeof(*self));
    self->setup = *setup;
    ecs_world_t *ecs = self->ecs = ecs_mini();
    ECS_IMPORT(ecs, FlecsPipeline);
    ECS_COMPONENT_DEFINE(ecs, Position);
    ECS_COMPONENT_DEFINE(ecs, Velocity);
    ECS_COMPONENT_DEFINE(ecs, Health);
    ECS_COMPONENT_DEFINE(ecs, Sprite);
    ECS_COMPONENT_DEFINE(ecs, LocalMatrix);
    ECS_COMPONENT_DEFINE(ecs, WorldMatrix);
    for (size_t tag = 0; tag < TAG_COUNT; tag++) {
        self->tags[tag] = ecs_new_low_id(ecs);
    }
    if (setup->threads > 1) {
        ecs_set_threads(ecs, (int32_t)setup->threads);
    }
    return self;
}

static void close_world(world *self) {
    ecs_fini(self->ecs);
    free(self->handles);
    free(self);
}

static ecs_table_t *table_of(const world *self, size_t archetype) {
    ecs_table_t *table = ecs_table_add_id(self->ecs, NULL, ecs_id(Position));
    table = ecs_table_add_id(self->ecs, table, ecs_id(Velocity));
    if (scene_has_all_components(&self->setup)) {
        table = ecs_table_add_id(self->ecs, table, ecs_id(Health));
        table = ecs_table_add_id(self->ecs, table, ecs_id(Sprite));
    }
    for (size_t tag = 0; tag < TAG_COUNT; tag++) {
        if (archetype >> tag & 1) {
            table = ecs_table_add_id(self->ecs, table, self->tags[tag]);
        }
    }
    return table;
}

/* Fills an empty table. Writing its columns in place spares flecs a copy from arrays of ours. */
static void spawn(const world *self, size_t archetype, size_t count) {
    ecs_world_t *ecs = self->ecs;
    ecs_table_t *table = table_of(self, archetype);
    ecs_bulk_init(ecs, &(ecs_bulk_desc_t){.count = (int32_t)count, .table = table});
    const columns rows = {
        ecs_table_get(ecs, table, Position, 0), ecs_table_get(ecs, table, Velocity, 0),
        ecs_table_get(ecs, table, Health, 0), ecs_table_get(ecs, table, Sprite, 0)};
    columns_start(rows, archetype * count, count);
}

static world *open_populated(const scene *setup) {
    world *self = open_empty(setup);
    const size_t archetypes = scene_archetypes(setup);
    for (size_t archetype = 0; archetype < archetypes; archetype++) {
        spawn(self, archetype, scene_population(setup) / archetypes);
    }
    return self;
}

static uint64_t digest_world(world *self) {
    uint64_t sum = self->seen;
    ecs_query_t *query = ecs_query_init(
        self->ecs, TERMS(READS(Position), READS(Velocity), MAY_READ(Health), MAY_READ(Sprite)));
    for (ecs_iter_t it = ecs_query_iter(self->ecs, query); ecs_query_next(&it);) {
        sum += digest_rows(ecs_field(&it, Position, 0), ecs_field(&it, Velocity, 1),
                           ecs_field(&it, Health, 2), ecs_field(&it, Sprite, 3), (size_t)it.count);
    }
    ecs_query_fini(query);
    return sum;
}

/* ---- Frames ------------------------------------------------------------------------------- */

static void add_system(world *self, ecs_iter_action_t callback, const ecs_query_desc_t *query) {
    ecs_system_desc_t desc = {.entity = ecs_new_w_pair(self->ecs, EcsDependsOn, EcsOnUpdate),
                              .query = *query,
                              .callback = callback,
                              .ctx = self,
                              .multi_threaded = self->setup.threads > 1};
    desc.query.cache_kind = EcsQueryCacheAuto;
    os_require(ecs_system_init(self->ecs, &desc) != 0, "flecs refused a system");
}

static void gravity(ecs_iter_t *it) {
    kernel_gravity(ecs_field(it, Velocity, 0), (size_t)it->count, it->delta_time);
}

static void drag(ecs_iter_t *it) {
    kernel_drag(ecs_field(it, Velocity, 0), (size_t)it->count, it->delta_time);
}

static void move(ecs_iter_t *it) {
    kernel_move(ecs_field(it, Position, 0), ecs_field(it, Velocity, 1), (size_t)it->count,
                it->delta_time);
}

static void bounce(ecs_iter_t *it) {
    kernel_bounce(ecs_field(it, Position, 0), ecs_field(it, Velocity, 1), (size_t)it->count);
}

static void regen(ecs_iter_t *it) {
    kernel_regen(ecs_field(it, Health, 0), (size_t)it->count, it->delta_time);
}

static void burn(ecs_iter_t *it) {
    kernel_burn(ecs_field(it, Health, 0), ecs_field(it, Position, 1), (size_t)it->count,
                it->delta_time);
}

static void sprite(ecs_iter_t *it) {
    kernel_sprite(ecs_field(it, Sprite, 0), ecs_field(it, Position, 1), ecs_field(it, Health, 2),
                  (size_t)it->count);
}

static void think(ecs_iter_t *it) {
    kernel_think(ecs_field(it, Position, 0), (size_t)it->count, THINK_ROUNDS);
}

static world *open_move(const scene *setup) {
    world *self = open_populated(setup);
    add_system(self, move, TERMS(WRITES(Position), READS(Velocity)));
    return self;
}

static world *open_frame(const scene *setup) {
    world *self = open_populated(setup);
    add_system(self, gravity, TERMS(WRITES(Velocity)));
    add_system(self, drag, TERMS(WRITES(Velocity)));
    add_system(self, move, TERMS(WRITES(Position), READS(Velocity)));
    add_system(self, bounce, TERMS(READS(Position), WRITES(Velocity)));
    add_system(self, regen, TERMS(WRITES(Health)));
    add_system(self, burn, TERMS(WRITES(Health), READS(Position)));
    add_system(self, sprite, TERMS(WRITES(Sprite), READS(Position), READS(Health)));
    return self;
}

static world *open_think(const scene *setup) {
    world *self = open_populated(setup);
    add_system(self, think, TERMS(WRITES(Position)));
    return self;
}

static void run_frame(world *self) {
    ecs_progress(self->ecs, FRAME_DT);
    self->calls++;
}

/* ---- Entities ----------------------------------------------------------------------------- */

static void run_create(world *self) {
    ecs_world_t *ecs = self->ecs;
    ecs_table_t *table = table_of(self, 0);
    for (size_t i = 0; i < self->setup.entities; i++) {
        const ecs_entity_t entity = ecs_new_w_table(ecs, table);
        *ecs_get_mut(ecs, entity, Position) = start_position(i);
        *ecs_get_mut(ecs, entity, Velocity) = start_velocity;
    }
}

static void run_create_everyday(world *self) {
    ecs_world_t *ecs = self->ecs;
    for (size_t i = 0; i < self->setup.entities; i++) {
        const Position position = start_position(i);
        const ecs_entity_t entity = ecs_new(ecs);
        ecs_set_ptr(ecs, entity, Position, &position);
        ecs_set_ptr(ecs, entity, Velocity, &start_velocity);
    }
}

static void run_spawn(world *self) {
    spawn(self, 0, self->setup.entities);
}

/* Keeps the handles, in the order that the work visits them. */
static world *open_with_handles(const scene *setup) {
    world *self = open_populated(setup);
    const size_t count = scene_population(setup);
    const ecs_entity_t *created = ecs_table_entities(table_of(self, 0));
    uint32_t *order = setup->kind == WORK_ADD_REMOVE ? NULL : scene_shuffled(setup);
    self->handles = os_allocate(count, sizeof(*self->handles));
    for (size_t i = 0; i < count; i++) {
        self->handles[i] = created[order != NULL ? order[i] : i];
    }
    free(order);
    return self;
}

/* Emplacing is the quicker way to add at once, and setting the quicker way to record. */
static void toggle_health(ecs_world_t *ecs, const ecs_entity_t *entities, size_t count,
                          uint32_t call) {
    const bool recording = ecs_is_deferred(ecs);
    for (size_t i = 0; i < count; i++) {
        if (call % 2 == 0 && recording) {
            ecs_set_ptr(ecs, entities[i], Health, &start_health);
        } else if (call % 2 == 0) {
            bool is_new;
            *ecs_emplace(ecs, entities[i], Health, &is_new) = start_health;
        } else {
            ecs_remove(ecs, entities[i], Health);
        }
    }
}

static void run_add_remove(world *self) {
    toggle_health(self->ecs, self->handles, self->setup.entities, self->calls++);
}

static void record_toggles(ecs_iter_t *it) {
    const world *self = it->ctx;
    toggle_health(it->world, it->entities, (size_t)it->count, self->calls);
}

static world *open_recorded(const scene *setup) {
    world *self = open_populated(setup);
    add_system(self, record_toggles, TERMS({.id = ecs_id(Position), .inout = EcsInOutNone}));
    return self;
}

static void run_get(world *self) {
    uint64_t seen = self->seen;
    for (size_t i = 0; i < self->setup.entities; i++) {
        seen = fold_position(seen, ecs_get(self->ecs, self->handles[i], Position));
    }
    self->seen = seen;
}

static void run_destroy(world *self) {
    for (size_t i = 0; i < self->setup.entities; i++) {
        ecs_delete(self->ecs, self->handles[i]);
    }
}

/* ---- Hierarchy ---------------------------------------------------------------------------- */

static void compose_roots(ecs_iter_t *it) {
    WorldMatrix *matrices = ecs_field(it, WorldMatrix, 0);
    const LocalMatrix *locals = ecs_field(it, LocalMatrix, 1);
    for (int32_t i = 0; i < it->count; i++) {
        kernel_compose(&matrices[i], &locals[i], NULL);
    }
}

/* Siblings are neighbours, so they share one look-up of their parent. */
static void compose_children(ecs_iter_t *it) {
    WorldMatrix *matrices = ecs_field(it, WorldMatrix, 0);
    const LocalMatrix *locals = ecs_field(it, LocalMatrix, 1);
    const EcsParent *parents = ecs_field(it, EcsParent, 2);
    const WorldMatrix *above = NULL;
    for (int32_t i = 0; i < it->count; i++) {
        if (i == 0 || parents[i].value != parents[i - 1].value) {
            above = ecs_get(it->real_world, parents[i].value, WorldMatrix);
        }
        kernel_compose(&matrices[i], &locals[i], above);
    }
}

static void pose(world *self) {
    for (size_t node = 0; node < self->setup.entities; node++) {
        *ecs_get_mut(self->ecs, self->handles[node], LocalMatrix) = local_matrix(node, self->calls);
    }
    self->calls++;
}

static world *open_tree(const scene *setup) {
    world *self = open_empty(setup);
    ecs_world_t *ecs = self->ecs;
    ecs_entity_t *nodes = self->handles = os_allocate(setup->entities, sizeof(*nodes));
    for (size_t node = 0; node < setup->entities; node++) {
        nodes[node] = node > 0 ? ecs_new_w_parent(ecs, nodes[parent_of(node)], NULL) : ecs_new(ecs);
        ecs_add(ecs, nodes[node], LocalMatrix);
        ecs_add(ecs, nodes[node], WorldMatrix);
    }
    pose(self);

    /* Declaring a write to other entities makes the threads meet between one depth and the next. */
    const ecs_term_t barrier = {.id = ecs_id(WorldMatrix),
                                .src.id = EcsIsEntity,
                                .inout = setup->threads > 1 ? EcsOut : EcsInOutNone};
    add_system(self, compose_roots,
               TERMS(WRITES(WorldMatrix), READS(LocalMatrix),
                     {.id = ecs_id(EcsParent), .oper = EcsNot}, barrier));
    uint32_t depth = 1;
    for (size_t node = setup->entities - 1; node > 0; node = parent_of(node), depth++) {
        add_system(self, compose_children,
                   TERMS(WRITES(WorldMatrix), READS(LocalMatrix), READS(EcsParent),
                         {.id = ecs_value_pair(EcsParentDepth, depth)}, barrier));
    }
    return self;
}

static void run_propagate(world *self) {
    ecs_progress(self->ecs, FRAME_DT);
}

static uint64_t digest_tree(world *self) {
    uint64_t sum = 0;
    for (ecs_iter_t it = ecs_each(self->ecs, WorldMatrix); ecs_each_next(&it);) {
        sum += digest_matrices(ecs_field(&it, WorldMatrix, 0), (size_t)it.count);
    }
    return sum;
}

static job job_for(const scene *setup) {
    static const job jobs[WORK_COUNT] = {
        [WORK_MOVE] = {.open = open_move, .run = run_frame},
        [WORK_FRAME] = {.open = open_frame, .run = run_frame},
        [WORK_THINK] = {.open = open_think, .run = run_frame},
        [WORK_CREATE] = {.open = open_empty, .run = run_create},
        [WORK_SPAWN] = {.open = open_empty, .run = run_spawn},
        [WORK_ADD_REMOVE] = {.open = open_with_handles, .run = run_add_remove},
        [WORK_RECORDED] = {.open = open_recorded, .run = run_frame},
        [WORK_GET] = {.open = open_with_handles, .run = run_get},
        [WORK_DESTROY] = {.open = open_with_handles, .run = run_destroy},
        [WORK_PROPAGATE] = {.open = open_tree, .prepare = pose, .run = run_propagate},
    };
    job found = jobs[setup->kind];
    if (setup->kind == WORK_CREATE && setup->everyday) {
        found.run = run_create_everyday;
    }
    /* flecs detects changes by the table, so it has no way to skip what did not move. */
    if (setup->kind == WORK_PROPAGATE && setup->written == 0) {
        found.run = NULL;
    }
    found.digest = setup->kind == WORK_PROPAGATE ? digest_tree : digest_world;
    found.close = close_world;
    return found;
}

const contestant with_flecs = {.version = FLECS_VERSION, .job_for = job_for};
