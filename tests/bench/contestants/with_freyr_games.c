/* Freyr's frames of units: chase, status, bullets and rare. */
#include "with_freyr.h"

#include "game.h"
#include "os.h"

typedef struct Target {
    fr_entity unit;
} Target;

FR_TYPE(Target);
FR_TYPE(Serial);
FR_TYPE(Gear);
FR_TYPE(Boost);

/* ---- Chase -------------------------------------------------------------------------------- */

static void chase(const fr_view *view, void *context) {
    (void)context;
    Velocity *velocity = FR_COLUMN_MUT(view, Velocity);
    const Position *position = FR_COLUMN(view, Position);
    const Target *target = FR_COLUMN(view, Target);
    for (uint32_t i = 0; i < view->count; i++) {
        kernel_steer(&velocity[i], &position[i], FR_GET(view->registry, target[i].unit, Position),
                     view->dt);
    }
}

static void chase_with_lookup(const fr_view *view, void *context) {
    (void)context;
    Velocity *velocity = FR_COLUMN_MUT(view, Velocity);
    const Position *position = FR_COLUMN(view, Position);
    const Target *target = FR_COLUMN(view, Target);
    const fr_lookup positions = fr_lookup_of(view->registry, FR_ID(Position));
    for (uint32_t i = 0; i < view->count; i++) {
        kernel_steer(&velocity[i], &position[i], fr_lookup_get(&positions, target[i].unit),
                     view->dt);
    }
}

static void chase_many_at_once(const fr_view *view, void *context) {
    (void)context;
    enum {
        BATCH = 256
    };
    Velocity *velocity = FR_COLUMN_MUT(view, Velocity);
    const Position *position = FR_COLUMN(view, Position);
    const Target *target = FR_COLUMN(view, Target);
    const void *goals[BATCH];
    for (uint32_t first = 0; first < view->count; first += BATCH) {
        const uint32_t count = view->count - first < BATCH ? view->count - first : BATCH;
        fr_entity_get_many(view->registry, &target[first].unit, count, FR_ID(Position), goals);
        for (uint32_t i = 0; i < count; i++) {
            kernel_steer(&velocity[first + i], &position[first + i], goals[i], view->dt);
        }
    }
}

static world *open_chase(const scene *setup) {
    world *self = freyr_open_empty(setup);
    fr_registry *registry = self->registry;
    fr_entity *units = self->handles = os_allocate(setup->entities, sizeof(*units));
    for (size_t i = 0; i < setup->entities; i++) {
        units[i] = FR_CREATE(registry, FR_VALUE(Position, start_position(i)),
                             FR_VALUE(Velocity, start_velocity), FR_ZERO(Target),
                             {self->tags[i % CHASE_ARCHETYPES], NULL});
    }
    for (size_t i = 0; i < setup->entities; i++) {
        FR_GET_MUT(registry, units[i], Target)->unit = units[chase_target(setup, i)];
    }
    fr_query *chasers = FR_QUERY(registry, FR_WRITE(Velocity), FR_READ(Position), FR_READ(Target),
                                 FR_LOOKUP(Position));
    const fr_view_fn faster = setup->lookups ? chase_with_lookup : chase_many_at_once;
    freyr_add_system(self, (pass){"Chase", chasers, setup->best ? faster : chase});
    return self;
}

const job freyr_chase = {open_chase, NULL, freyr_run_frame, freyr_digest, freyr_close};

/* ---- Status ------------------------------------------------------------------------------- */

typedef struct hurt_system {
    fr_query *holders;
    float damage;
} hurt_system;

static void hurt(const fr_view *view, void *context) {
    kernel_hurt(FR_COLUMN_MUT(view, Health), view->count, *(const float *)context);
}

static void queue_hurt(fr_registry *registry, void *self, float dt) {
    (void)registry;
    (void)dt;
    hurt_system *system = self;
    fr_query_each_async(system->holders, hurt, FR_BORROW(&system->damage));
}

static void set_tag(const fr_view *view, size_t row, fr_type tag, bool wanted) {
    if (wanted) {
        fr_entity_add(view->registry, view->entities[row], &(fr_value){tag, NULL}, 1);
    } else {
        fr_entity_remove(view->registry, view->entities[row], tag);
    }
}

static void flip(const fr_view *view, void *context) {
    const world *self = context;
    const Serial *serials = FR_COLUMN(view, Serial);
    for (size_t i = kernel_next_picked(serials, 0, view->count, self->calls); i < view->count;
         i = kernel_next_picked(serials, i + 1, view->count, self->calls)) {
        const fr_type tag = self->tags[status_flipped_tag(serials[i], self->calls)];
        set_tag(view, i, tag, !fr_entity_has(view->registry, view->entities[i], tag));
    }
}

/* The entities of a view have the same tags, so it is asked once. */
static void flip_by_view(const fr_view *view, void *context) {
    const world *self = context;
    const Serial *serials = FR_COLUMN(view, Serial);
    bool has[STATUS_TAGS];
    for (size_t tag = 0; tag < STATUS_TAGS; tag++) {
        has[tag] = fr_view_has(view, self->tags[tag]);
    }
    for (size_t i = kernel_next_picked(serials, 0, view->count, self->calls); i < view->count;
         i = kernel_next_picked(serials, i + 1, view->count, self->calls)) {
        const size_t tag = status_flipped_tag(serials[i], self->calls);
        set_tag(view, i, self->tags[tag], !has[tag]);
    }
}

static world *open_status(const scene *setup) {
    static const char *const names[STATUS_TAGS] = {"Burning", "Poisoned", "Bleeding", "Frozen"};
    world *self = freyr_open_empty(setup);
    fr_registry *registry = self->registry;
    for (size_t i = 0; i < setup->entities; i++) {
        const fr_entity unit = FR_CREATE(
            registry, FR_VALUE(Position, start_position(i)), FR_VALUE(Velocity, start_velocity),
            FR_VALUE(Health, start_health), FR_VALUE(Serial, {(uint32_t)i}), FR_ZERO(Gear));
        for (size_t tag = 0; tag < STATUS_TAGS; tag++) {
            if (status_start_tags(i) >> tag & 1) {
                fr_entity_add(registry, unit, &(fr_value){self->tags[tag], NULL}, 1);
            }
        }
    }
    for (size_t tag = 0; tag < STATUS_TAGS; tag++) {
        const hurt_system state = {
            FR_QUERY(registry, FR_WRITE(Health), {self->tags[tag], FR_TERM_WITH}),
            status_damage(tag)};
        const fr_system_vtable system = {.name = names[tag],
                                         .state_size = sizeof(state),
                                         .initial_state = &state,
                                         .update = queue_hurt};
        fr_system_register(registry, &system, self->pipeline, FR_APPEND);
    }
    freyr_add_system(self, (pass){"Flip", FR_QUERY(registry, FR_READ(Serial)),
                                  setup->best ? flip_by_view : flip});
    return self;
}

const job freyr_status = {open_status, NULL, freyr_run_frame, freyr_digest, freyr_close};

/* ---- Bullets ------------------------------------------------------------------------------ */

static void fire(fr_registry *registry, Serial serial) {
    FR_SPAWN(registry, 1, FR_VALUE(Position, start_position(serial.number)),
             FR_VALUE(Velocity, start_velocity), FR_VALUE(Serial, serial));
}

static void expire(const fr_view *view, void *context) {
    const world *self = context;
    const Serial *serials = FR_COLUMN(view, Serial);
    for (size_t i = kernel_next_picked(serials, 0, view->count, self->calls); i < view->count;
         i = kernel_next_picked(serials, i + 1, view->count, self->calls)) {
        fr_entity_destroy(view->registry, view->entities[i]);
        fire(view->registry, serials[i]);
    }
}

static world *open_bullets(const scene *setup) {
    world *self = freyr_open_empty(setup);
    for (size_t i = 0; i < setup->entities; i++) {
        fire(self->registry, (Serial){(uint32_t)i});
    }
    freyr_add_system(self, freyr_move_pass(self->registry));
    freyr_add_system(self, (pass){"Expire", FR_QUERY(self->registry, FR_READ(Serial)), expire});
    return self;
}

const job freyr_bullets = {open_bullets, NULL, freyr_run_frame, freyr_digest, freyr_close};

/* ---- Rare --------------------------------------------------------------------------------- */

static void boost(const fr_view *view, void *context) {
    (void)context;
    Position *position = FR_COLUMN_MUT(view, Position);
    for (uint32_t i = 0; i < view->count; i++) {
        kernel_move(&position[i], FR_ROW(view, Boost, i), 1, view->dt);
    }
}

static world *open_rare(const scene *setup) {
    world *self = freyr_open_with_handles(setup);
    fr_registry *registry = self->registry;
    freyr_make_sparse(registry, FR_ID(Boost));
    for (size_t holder = 0; holder < RARE_HOLDERS; holder++) {
        FR_ADD(registry, self->handles[rare_holder(setup, holder)], Boost, start_velocity);
    }
    freyr_add_system(
        self, (pass){"Boost", FR_QUERY(registry, FR_WRITE(Position), FR_READ(Boost)), boost});
    return self;
}

const job freyr_rare = {open_rare, NULL, freyr_run_frame, freyr_digest, freyr_close};
