/* Freyr's frames and entity calls, through the public API and with default settings but for the
 * thread count. */
#include "with_freyr.h"

#include "os.h"

#include <stdio.h>
#include <stdlib.h>

static void end_on_error(void *context, fr_result result, const char *message) {
    (void)context;
    os_require(result == FR_OK, message);
}

static fr_type tag_type(size_t tag) {
    char name[16];
    snprintf(name, sizeof(name), "Tag%u", (unsigned)tag);
    return fr_type_define(name, 0, 1);
}

void freyr_make_sparse(fr_registry *registry, fr_type type) {
    fr_component_register(registry, &(fr_component_desc){.type = type, .sparse = true});
}

world *freyr_open_empty(const scene *setup) {
    world *self = os_allocate(1, sizeof(*self));
    self->setup = *setup;
    self->registry = fr_registry_create(
        &(fr_registry_desc){.thread_count = setup->threads, .on_error = end_on_error});
    os_require(self->registry != NULL, fr_last_error_message());
    fr_pipeline_register(self->registry, &(fr_pipeline_desc){.name = "Frame"}, FR_APPEND,
                         &self->pipeline);
    const bool sparse_tags = setup->best && setup->kind == WORK_FRAME;
    for (size_t tag = 0; tag < TAG_COUNT; tag++) {
        self->tags[tag] = tag_type(tag);
        if (sparse_tags) {
            freyr_make_sparse(self->registry, self->tags[tag]);
        }
    }
    return self;
}

void freyr_close(world *self) {
    fr_registry_destroy(self->registry);
    free(self->handles);
    free(self);
}

static void number_rows(const fr_view *view, void *context) {
    const size_t *first = context;
    columns_start((columns){.position = FR_COLUMN_MUT(view, Position)}, *first + view->offset,
                  view->count);
}

void freyr_populate(world *self, size_t count, size_t first) {
    const size_t archetypes = scene_archetypes(&self->setup);
    for (size_t archetype = 0; archetype < archetypes; archetype++) {
        fr_value values[4 + TAG_COUNT] = {FR_ZERO(Position),
                                          {FR_ID(Velocity), &start_velocity},
                                          {FR_ID(Health), &start_health},
                                          FR_ZERO(Sprite)};
        size_t value_count = scene_has_all_components(&self->setup) ? 4 : 2;
        for (size_t tag = 0; tag < TAG_COUNT; tag++) {
            if (archetype >> tag & 1) {
                values[value_count++] = (fr_value){self->tags[tag], NULL};
            }
        }
        fr_entity_spawn(self->registry, &(fr_spawn_desc){.count = count / archetypes,
                                                         .values = values,
                                                         .value_count = value_count,
                                                         .init = number_rows,
                                                         .context = FR_COPY(first)});
        first += count / archetypes;
    }
}

world *freyr_open_populated(const scene *setup) {
    world *self = freyr_open_empty(setup);
    freyr_populate(self, scene_population(setup), 0);
    return self;
}

void freyr_describe_components(fr_registry *r) {
    FR_DESCRIBE(r, Position, FR_FIELD(Position, x), FR_FIELD(Position, y), FR_FIELD(Position, z));
    FR_DESCRIBE(r, Velocity, FR_FIELD(Velocity, x), FR_FIELD(Velocity, y), FR_FIELD(Velocity, z));
    FR_DESCRIBE(r, Health, FR_FIELD(Health, current), FR_FIELD(Health, max),
                FR_FIELD(Health, regen));
    FR_DESCRIBE(r, Sprite, FR_FIELD(Sprite, x), FR_FIELD(Sprite, y), FR_FIELD(Sprite, size),
                FR_FIELD(Sprite, tint));
}

world *freyr_open_with_handles(const scene *setup) {
    world *self = freyr_open_populated(setup);
    const size_t count = scene_population(setup);
    self->handles = os_allocate(count, sizeof(*self->handles));
    fr_query *all = FR_QUERY(self->registry, FR_READ(Position));
    for (fr_view view = fr_query_begin(all); fr_query_next(&view);) {
        for (uint32_t i = 0; i < view.count; i++) {
            self->handles[view.offset + i] = view.entities[i];
        }
    }
    return self;
}

uint64_t freyr_digest(world *self) {
    uint64_t sum = self->seen;
    fr_query *all = FR_QUERY(self->registry, FR_READ(Position), FR_READ(Velocity),
                             FR_READ_OPTIONAL(Health), FR_READ_OPTIONAL(Sprite));
    for (fr_view view = fr_query_begin(all); fr_query_next(&view);) {
        for (uint32_t i = 0; i < view.count; i++) {
            sum += digest_rows(FR_ROW(&view, Position, i), FR_ROW(&view, Velocity, i),
                               FR_ROW(&view, Health, i), FR_ROW(&view, Sprite, i), 1);
        }
    }
    return sum;
}

/* ---- Frames ------------------------------------------------------------------------------- */

typedef struct pass_system {
    pass queued;
    world *owner;
} pass_system;

static void queue_pass(fr_registry *registry, void *self, float dt) {
    (void)registry;
    (void)dt;
    const pass_system *system = self;
    fr_query_each_async(system->queued.query, system->queued.fn, FR_BORROW(system->owner));
}

void freyr_add_system(world *self, pass queued) {
    const fr_system_vtable system = {.name = queued.name,
                                     .state_size = sizeof(pass_system),
                                     .initial_state = &(pass_system){queued, self},
                                     .update = queue_pass};
    fr_system_register(self->registry, &system, self->pipeline, FR_APPEND);
}

static void gravity(const fr_view *view, void *context) {
    (void)context;
    kernel_gravity(FR_COLUMN_MUT(view, Velocity), view->count, view->dt);
}

static void drag(const fr_view *view, void *context) {
    (void)context;
    kernel_drag(FR_COLUMN_MUT(view, Velocity), view->count, view->dt);
}

void freyr_move(const fr_view *view, void *context) {
    (void)context;
    kernel_move(FR_COLUMN_MUT(view, Position), FR_COLUMN(view, Velocity), view->count, view->dt);
}

static void bounce(const fr_view *view, void *context) {
    (void)context;
    kernel_bounce(FR_COLUMN(view, Position), FR_COLUMN_MUT(view, Velocity), view->count);
}

static void regen(const fr_view *view, void *context) {
    (void)context;
    kernel_regen(FR_COLUMN_MUT(view, Health), view->count, view->dt);
}

static void burn(const fr_view *view, void *context) {
    (void)context;
    kernel_burn(FR_COLUMN_MUT(view, Health), FR_COLUMN(view, Position), view->count, view->dt);
}

static void sprite(const fr_view *view, void *context) {
    (void)context;
    kernel_sprite(FR_COLUMN_MUT(view, Sprite), FR_COLUMN(view, Position), FR_COLUMN(view, Health),
                  view->count);
}

static void think(const fr_view *view, void *context) {
    (void)context;
    kernel_think(FR_COLUMN_MUT(view, Position), view->count, THINK_ROUNDS);
}

pass freyr_move_pass(fr_registry *registry) {
    return (pass){"Move", FR_QUERY(registry, FR_WRITE(Position), FR_READ(Velocity)), freyr_move};
}

void freyr_frame_passes(fr_registry *registry, pass passes[FRAME_PASSES]) {
    passes[0] = (pass){"Gravity", FR_QUERY(registry, FR_WRITE(Velocity)), gravity};
    passes[1] = (pass){"Drag", FR_QUERY(registry, FR_WRITE(Velocity)), drag};
    passes[2] = freyr_move_pass(registry);
    passes[3] = (pass){"Bounce", FR_QUERY(registry, FR_READ(Position), FR_WRITE(Velocity)), bounce};
    passes[4] = (pass){"Regen", FR_QUERY(registry, FR_WRITE(Health)), regen};
    passes[5] = (pass){"Burn", FR_QUERY(registry, FR_WRITE(Health), FR_READ(Position)), burn};
    passes[6] = (pass){
        "Sprite", FR_QUERY(registry, FR_WRITE(Sprite), FR_READ(Position), FR_READ(Health)), sprite};
}

static world *open_move(const scene *setup) {
    world *self = freyr_open_populated(setup);
    freyr_add_system(self, freyr_move_pass(self->registry));
    return self;
}

static world *open_frame(const scene *setup) {
    world *self = freyr_open_populated(setup);
    pass passes[FRAME_PASSES];
    freyr_frame_passes(self->registry, passes);
    for (size_t i = 0; i < FRAME_PASSES; i++) {
        freyr_add_system(self, passes[i]);
    }
    return self;
}

static world *open_think(const scene *setup) {
    world *self = freyr_open_populated(setup);
    freyr_add_system(self, (pass){"Think", FR_QUERY(self->registry, FR_WRITE(Position)), think});
    return self;
}

void freyr_run_frame(world *self) {
    fr_registry_update(self->registry, FRAME_DT);
    self->calls++;
}

/* ---- Entities ----------------------------------------------------------------------------- */

void freyr_run_create(world *self) {
    for (size_t i = 0; i < self->setup.entities; i++) {
        FR_CREATE(self->registry, FR_VALUE(Position, start_position(i)),
                  FR_VALUE(Velocity, start_velocity));
    }
}

static void run_spawn(world *self) {
    freyr_populate(self, self->setup.entities, 0);
}

static void toggle_health(fr_registry *registry, const fr_entity *entities, size_t count,
                          uint32_t call) {
    for (size_t i = 0; i < count; i++) {
        if (call % 2 == 0) {
            FR_ADD(registry, entities[i], Health, start_health);
        } else {
            FR_REMOVE(registry, entities[i], Health);
        }
    }
}

void freyr_run_add_remove(world *self) {
    toggle_health(self->registry, self->handles, self->setup.entities, self->calls++);
}

static world *open_add_remove(const scene *setup) {
    world *self = freyr_open_with_handles(setup);
    if (setup->best) {
        freyr_make_sparse(self->registry, FR_ID(Health));
    }
    return self;
}

static void record_toggles(const fr_view *view, void *context) {
    const world *self = context;
    toggle_health(view->registry, view->entities, view->count, self->calls);
}

static world *open_recorded(const scene *setup) {
    world *self = freyr_open_populated(setup);
    freyr_add_system(self,
                     (pass){"Toggle", FR_QUERY(self->registry, FR_WITH(Position)), record_toggles});
    return self;
}

static world *open_shuffled(const scene *setup) {
    world *self = freyr_open_with_handles(setup);
    const size_t count = scene_population(setup);
    fr_entity *created = self->handles;
    uint32_t *order = scene_shuffled(setup);
    self->handles = os_allocate(count, sizeof(*self->handles));
    for (size_t i = 0; i < count; i++) {
        self->handles[i] = created[order[i]];
    }
    free(order);
    free(created);
    return self;
}

static void run_get(world *self) {
    uint64_t seen = self->seen;
    for (size_t i = 0; i < self->setup.entities; i++) {
        seen = fold_position(seen, FR_GET(self->registry, self->handles[i], Position));
    }
    self->seen = seen;
}

static void run_get_many(world *self) {
    enum {
        BATCH = 256
    };
    uint64_t seen = self->seen;
    for (size_t first = 0; first < self->setup.entities; first += BATCH) {
        const size_t left = self->setup.entities - first;
        const size_t count = left < BATCH ? left : BATCH;
        const void *positions[BATCH];
        fr_entity_get_many(self->registry, &self->handles[first], count, FR_ID(Position),
                           positions);
        for (size_t i = 0; i < count; i++) {
            seen = fold_position(seen, positions[i]);
        }
    }
    self->seen = seen;
}

static void run_destroy(world *self) {
    for (size_t i = 0; i < self->setup.entities; i++) {
        fr_entity_destroy(self->registry, self->handles[i]);
    }
}

static job plain_job(world *(*open)(const scene *), void (*run)(world *)) {
    return (job){.open = open, .run = run, .digest = freyr_digest, .close = freyr_close};
}

static job job_for(const scene *setup) {
    switch (setup->kind) {
    case WORK_MOVE:
        return plain_job(open_move, freyr_run_frame);
    case WORK_FRAME:
#ifdef BENCH_HAS_LAMBDAS
        return plain_job(setup->lambdas ? freyr_open_lambdas : open_frame, freyr_run_frame);
#else
        return plain_job(open_frame, freyr_run_frame);
#endif
    case WORK_THINK:
        return plain_job(open_think, freyr_run_frame);
    case WORK_CREATE:
        return setup->watched ? freyr_watched_create
                              : plain_job(freyr_open_empty, freyr_run_create);
    case WORK_SPAWN:
        return plain_job(freyr_open_empty, run_spawn);
    case WORK_ADD_REMOVE:
        return setup->watched ? freyr_watched_add_remove
                              : plain_job(open_add_remove, freyr_run_add_remove);
    case WORK_RECORDED:
        return plain_job(open_recorded, freyr_run_frame);
    case WORK_GET:
        return plain_job(open_shuffled, setup->best ? run_get_many : run_get);
    case WORK_DESTROY:
        return plain_job(open_shuffled, run_destroy);
    case WORK_PROPAGATE:
        return freyr_propagate;
    case WORK_CHANGED:
        return freyr_changed;
    case WORK_TAKE:
        return freyr_take;
    case WORK_RESTORE:
        return freyr_restore;
    case WORK_HASH:
        return freyr_hash;
    case WORK_CHASE:
        return freyr_chase;
    case WORK_FOREST:
        return freyr_forest;
    case WORK_SMALL_GAME:
        return freyr_small_game;
    case WORK_STATUS:
        return freyr_status;
    case WORK_BULLETS:
        return freyr_bullets;
    case WORK_RARE:
        return freyr_rare;
    case WORK_RELATIONS:
        return freyr_relations;
    case WORK_SCENE:
        return freyr_scene;
    case WORK_SORTED:
        return freyr_sorted;
    default:
        return (job){0};
    }
}

const contestant with_freyr = {.job_for = job_for};
