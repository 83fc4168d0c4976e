/* flecs's game-like frames: chase, status, bullets, rare and the small game. */
#include "with_flecs.h"

#include "os.h"

typedef struct Target {
    ecs_entity_t unit;
} Target;

typedef struct TargetRef {
    ecs_ref_t position;
} TargetRef;

static ECS_COMPONENT_DECLARE(Target);
static ECS_COMPONENT_DECLARE(TargetRef);
static ECS_COMPONENT_DECLARE(Serial);
static ECS_COMPONENT_DECLARE(Gear);
static ECS_COMPONENT_DECLARE(Boost);

static void define_types(ecs_world_t *ecs) {
    ECS_COMPONENT_DEFINE(ecs, Target);
    ECS_COMPONENT_DEFINE(ecs, TargetRef);
    ECS_COMPONENT_DEFINE(ecs, Serial);
    ECS_COMPONENT_DEFINE(ecs, Gear);
    ECS_COMPONENT_DEFINE(ecs, Boost);
}

static ecs_entity_t create_unit(ecs_world_t *ecs, size_t number) {
    const Position position = start_position(number);
    const ecs_entity_t unit = ecs_new(ecs);
    ecs_set_ptr(ecs, unit, Position, &position);
    ecs_set_ptr(ecs, unit, Velocity, &start_velocity);
    return unit;
}

/* ---- Chase -------------------------------------------------------------------------------- */

static void chase(ecs_iter_t *it) {
    Velocity *velocity = ecs_field(it, Velocity, 0);
    const Position *position = ecs_field(it, Position, 1);
    const Target *target = ecs_field(it, Target, 2);
    for (int32_t i = 0; i < it->count; i++) {
        kernel_steer(&velocity[i], &position[i], ecs_get(it->real_world, target[i].unit, Position),
                     it->delta_time);
    }
}

static void chase_sparse(ecs_iter_t *it) {
    Velocity *velocity = ecs_field(it, Velocity, 0);
    const Target *target = ecs_field(it, Target, 2);
    for (int32_t i = 0; i < it->count; i++) {
        kernel_steer(&velocity[i], ecs_field_at(it, Position, 1, i),
                     flecs_sparse_position(it->real_world, target[i].unit), it->delta_time);
    }
}

static void chase_refs(ecs_iter_t *it) {
    Velocity *velocity = ecs_field(it, Velocity, 0);
    const Position *position = ecs_field(it, Position, 1);
    TargetRef *target = ecs_field(it, TargetRef, 2);
    for (int32_t i = 0; i < it->count; i++) {
        kernel_steer(&velocity[i], &position[i],
                     ecs_ref_get(it->real_world, &target[i].position, Position), it->delta_time);
    }
}

static world *open_chase(const scene *setup) {
    world *self = flecs_open_empty(setup);
    ecs_world_t *ecs = self->ecs;
    define_types(ecs);
    flecs_apply_technique(self, ecs_id(Position));
    const bool refs = setup->flecs == TECHNIQUE_REFS;
    ecs_entity_t *units = self->handles = os_allocate(setup->entities, sizeof(*units));
    for (size_t i = 0; i < setup->entities; i++) {
        units[i] = create_unit(ecs, i);
        ecs_add_id(ecs, units[i], refs ? ecs_id(TargetRef) : ecs_id(Target));
        ecs_add_id(ecs, units[i], self->tags[i % CHASE_ARCHETYPES]);
    }
    for (size_t i = 0; i < setup->entities; i++) {
        const ecs_entity_t target = units[chase_target(setup, i)];
        if (refs) {
            ecs_set(ecs, units[i], TargetRef, {ecs_ref_init(ecs, target, Position)});
        } else {
            ecs_set(ecs, units[i], Target, {target});
        }
    }
    if (refs) {
        flecs_add_system(self, chase_refs,
                         TERMS(WRITES(Velocity), READS(Position), WRITES(TargetRef)));
    } else {
        flecs_add_system(self, setup->flecs == TECHNIQUE_TABLES ? chase : chase_sparse,
                         TERMS(WRITES(Velocity), READS(Position), READS(Target)));
    }
    return self;
}

const job flecs_chase = {open_chase, NULL, flecs_run_frame, flecs_digest, flecs_close};

/* ---- Status ------------------------------------------------------------------------------- */

static void hurt(ecs_iter_t *it) {
    kernel_hurt(ecs_field(it, Health, 1), (size_t)it->count, *(const float *)it->ctx);
}

static void flip(ecs_iter_t *it) {
    const world *self = it->ctx;
    const Serial *serials = ecs_field(it, Serial, 0);
    const size_t count = (size_t)it->count;
    for (size_t i = kernel_next_picked(serials, 0, count, self->calls); i < count;
         i = kernel_next_picked(serials, i + 1, count, self->calls)) {
        const size_t tag = status_flipped_tag(serials[i], self->calls);
        const bool has = self->setup.flecs == TECHNIQUE_TOGGLE
                             ? ecs_is_enabled_id(it->real_world, it->entities[i], self->tags[tag])
                             : ecs_has_id(it->real_world, it->entities[i], self->tags[tag]);
        flecs_set_tag(self, it->world, it->entities[i], tag, !has);
    }
}

/* The entities of a table have the same tags, so it is asked once. */
static void flip_by_table(ecs_iter_t *it) {
    const world *self = it->ctx;
    const Serial *serials = ecs_field(it, Serial, 0);
    const size_t count = (size_t)it->count;
    bool has[STATUS_TAGS];
    for (size_t tag = 0; tag < STATUS_TAGS; tag++) {
        has[tag] = ecs_table_has_id(it->real_world, it->table, self->tags[tag]);
    }
    for (size_t i = kernel_next_picked(serials, 0, count, self->calls); i < count;
         i = kernel_next_picked(serials, i + 1, count, self->calls)) {
        const size_t tag = status_flipped_tag(serials[i], self->calls);
        flecs_set_tag(self, it->world, it->entities[i], tag, !has[tag]);
    }
}

static world *open_status(const scene *setup) {
    world *self = flecs_open_empty(setup);
    ecs_world_t *ecs = self->ecs;
    define_types(ecs);
    for (size_t tag = 0; tag < STATUS_TAGS; tag++) {
        flecs_apply_technique(self, self->tags[tag]);
    }
    for (size_t i = 0; i < setup->entities; i++) {
        const ecs_entity_t unit = create_unit(ecs, i);
        ecs_set_ptr(ecs, unit, Health, &start_health);
        ecs_set(ecs, unit, Serial, {(uint32_t)i});
        ecs_set(ecs, unit, Gear, {{0}});
        for (size_t tag = 0; tag < STATUS_TAGS; tag++) {
            if (setup->flecs == TECHNIQUE_TOGGLE) {
                ecs_add_id(ecs, unit, self->tags[tag]);
            }
            flecs_set_tag(self, ecs, unit, tag, status_start_tags(i) >> tag & 1);
        }
    }
    for (size_t tag = 0; tag < STATUS_TAGS; tag++) {
        self->damages[tag] = status_damage(tag);
        flecs_add_system_with(self, hurt, TERMS(HAS(self->tags[tag]), WRITES(Health)),
                              &self->damages[tag], false);
    }
    const bool by_table = setup->best && setup->flecs == TECHNIQUE_TABLES;
    flecs_add_system(self, by_table ? flip_by_table : flip, TERMS(READS(Serial)));
    return self;
}

const job flecs_status = {open_status, NULL, flecs_run_frame, flecs_digest, flecs_close};

/* ---- Bullets ------------------------------------------------------------------------------ */

static void fire(ecs_world_t *ecs, Serial serial) {
    const ecs_entity_t bullet = create_unit(ecs, serial.number);
    ecs_set_ptr(ecs, bullet, Serial, &serial);
}

static void expire(ecs_iter_t *it) {
    const world *self = it->ctx;
    const Serial *serials = ecs_field(it, Serial, 0);
    const size_t count = (size_t)it->count;
    for (size_t i = kernel_next_picked(serials, 0, count, self->calls); i < count;
         i = kernel_next_picked(serials, i + 1, count, self->calls)) {
        ecs_delete(it->world, it->entities[i]);
        fire(it->world, serials[i]);
    }
}

static world *open_bullets(const scene *setup) {
    world *self = flecs_open_empty(setup);
    define_types(self->ecs);
    for (size_t i = 0; i < setup->entities; i++) {
        fire(self->ecs, (Serial){(uint32_t)i});
    }
    flecs_add_system(self, flecs_move, TERMS(WRITES(Position), READS(Velocity)));
    /* flecs makes no entities in a multi-threaded system. */
    flecs_add_system_with(self, expire, TERMS(READS(Serial)), self, true);
    return self;
}

const job flecs_bullets = {open_bullets, NULL, flecs_run_frame, flecs_digest, flecs_close};

/* ---- Rare --------------------------------------------------------------------------------- */

static void boost(ecs_iter_t *it) {
    kernel_move(ecs_field(it, Position, 1), ecs_field(it, Boost, 0), (size_t)it->count,
                it->delta_time);
}

static void boost_sparse(ecs_iter_t *it) {
    Position *position = ecs_field(it, Position, 1);
    for (int32_t i = 0; i < it->count; i++) {
        kernel_move(&position[i], ecs_field_at(it, Boost, 0, i), 1, it->delta_time);
    }
}

static world *open_rare(const scene *setup) {
    world *self = flecs_open_with_handles(setup);
    define_types(self->ecs);
    flecs_apply_technique(self, ecs_id(Boost));
    for (size_t holder = 0; holder < RARE_HOLDERS; holder++) {
        ecs_set_ptr(self->ecs, self->handles[rare_holder(setup, holder)], Boost, &start_velocity);
    }
    flecs_add_system(self, setup->flecs == TECHNIQUE_TABLES ? boost : boost_sparse,
                     TERMS(READS(Boost), WRITES(Position)));
    return self;
}

const job flecs_rare = {open_rare, NULL, flecs_run_frame, flecs_digest, flecs_close};

/* ---- The small game ----------------------------------------------------------------------- */

static void blend(ecs_iter_t *it) {
    kernel_blend(ecs_field(it, Position, 0), ecs_field(it, Position, 1), (size_t)it->count,
                 it->delta_time);
}

/* Straight into their table, which leaves no empty tables on the way for queries to match. */
static void create_archetype(const world *self, small_archetype group) {
    ecs_id_t ids[SMALL_TYPES];
    int32_t count = 0;
    for (size_t type = 0; type < SMALL_TYPES; type++) {
        if (group.types >> type & 1) {
            ids[count++] = self->values[type];
        }
    }
    ecs_table_t *table = ecs_table_find(self->ecs, ids, count);
    for (size_t number = group.first; number < group.first + group.count; number++) {
        const ecs_entity_t entity = ecs_new_w_table(self->ecs, table);
        for (size_t type = 0; type < SMALL_TYPES; type++) {
            if (group.types >> type & 1) {
                const Position value = small_start_value(number, type);
                ecs_set_id(self->ecs, entity, self->values[type], sizeof(value), &value);
            }
        }
    }
}

static world *open_small_game(const scene *setup) {
    world *self = flecs_open_empty(setup);
    for (size_t type = 0; type < SMALL_TYPES; type++) {
        self->values[type] = ecs_component_init(
            self->ecs, &(ecs_component_desc_t){.entity = ecs_new_low_id(self->ecs),
                                               .type.size = ECS_SIZEOF(Position),
                                               .type.alignment = ECS_ALIGNOF(Position)});
    }
    for (size_t i = 0; i < SMALL_ARCHETYPES; i++) {
        create_archetype(self, small_archetype_at(setup, i));
    }
    for (size_t i = 0; i < SMALL_SYSTEMS; i++) {
        const small_system system = small_system_at(i);
        flecs_add_system_with(self, blend,
                              TERMS({.id = self->values[system.written], .inout = EcsInOut},
                                    {.id = self->values[system.read], .inout = EcsIn}),
                              NULL, system.sequential);
    }
    return self;
}

static uint64_t digest_small_game(world *self) {
    uint64_t sum = 0;
    for (size_t type = 0; type < SMALL_TYPES; type++) {
        for (ecs_iter_t it = ecs_each_id(self->ecs, self->values[type]); ecs_each_next(&it);) {
            sum += digest_small_values(ecs_field(&it, Position, 0), (size_t)it.count, type);
        }
    }
    return sum;
}

const job flecs_small_game = {open_small_game, NULL, flecs_run_frame, digest_small_game,
                              flecs_close};
