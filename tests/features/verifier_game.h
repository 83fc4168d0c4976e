/* A correct game that uses most features, with one system in which a fault can be planted. */
#ifndef TESTS_FEATURES_VERIFIER_GAME_H
#define TESTS_FEATURES_VERIFIER_GAME_H

#include "behaviour.h"

typedef struct Clock {
    int tick;
} Clock;
FR_TYPE(Clock);
FR_TAG(Selected);

enum {
    UNITS = 40,
    FAULTY_TICK = 3
};

typedef void (*fault_fn)(fr_registry *r);

static fault_fn fault;
static fr_entity units[UNITS];
static atomic_int hidden;
static bool has_posted;

/* Never the same twice. */
static inline int noise(void) {
    return 1000 + atomic_fetch_add(&hidden, 1);
}

static inline int tick_of(fr_registry *r) {
    return FR_RESOURCE(r, Clock)->tick;
}

static inline void give_input(fr_registry *r, uint32_t tick, void *context) {
    (void)context;
    verify_ok(FR_SET_RESOURCE(r, Clock, {(int)tick}));
    verify_ok(FR_POST(r, Ping, {(int)tick}));
}

static inline void init_position(const fr_view *view, void *context) {
    for (uint32_t i = 0; i < view->count; i++) {
        FR_ROW_MUT(view, Position, i)->y = context != NULL ? (float)noise() : 1;
    }
}

static inline void spawn_positions(fr_registry *r, void *noisy) {
    const fr_value values[] = {FR_ZERO(Position)};
    verify_ok(fr_entity_spawn(r, &(fr_spawn_desc){2, values, 1, init_position, {noisy, 0}}));
}

static inline void heal_and_shoot(const fr_view *view, void *context) {
    increment_health(view, context);
    for (uint32_t i = 0; i < view->count; i++) {
        if (FR_COLUMN(view, Health)[i].value % 16 == 0) {
            verify_ok(FR_SPAWN(view->registry, 1, FR_ZERO(Enemy)));
        }
    }
}

/* Leaves a pass, a create, adds, spawns, a link, destroys and an event to the sync point. */
static inline void before(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    const fr_query_desc desc = {.terms = {FR_WRITE(Health)}, .batch_size = 4};
    verify_ok(fr_query_each_async(fr_query_get(r, &desc), heal_and_shoot, FR_NO_CONTEXT));
    const fr_entity made =
        FR_CREATE(r, FR_ZERO(Frozen), FR_VALUE(Owned, owned_make(suite_ledger(), 1)));
    verify_ok(fr_entity_set_parent(r, made, units[0]));
    verify_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Frozen))));
    verify_ok(FR_ADD(r, units[1], Score, {tick_of(r)}));
    spawn_positions(r, NULL);
    /* Only this process sees these. */
    verify_ok(noise() % 2 == 0 ? FR_ADD_TAG(r, units[2], Selected) : FR_OK);
}

static inline void faulty(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    if (fault != NULL && tick_of(r) >= FAULTY_TICK) {
        fault(r);
    }
}

typedef struct Total {
    int value;
} Total;
FR_TYPE(Total);

static inline void add_up(void *world, const void *local, const void *parent, void *context) {
    (void)context;
    ((Total *)world)->value += ((const Score *)local)->value + (parent != NULL);
}

static inline fr_result open_log(fr_registry *r, void *self) {
    (void)self;
    return fr_component_removed(r, FR_ID(Frozen), NULL, NULL);
}

/* Would see an extra sync point, and spreads any difference in Position to another type. */
static inline void after(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    atomic_size_t changed = 0;
    size_t removed = 0;
    verify_ok(fr_query_each(FR_QUERY(r, FR_CHANGED(Score)), count_rows, &changed));
    verify_ok(fr_component_removed(r, FR_ID(Frozen), NULL, &removed));
    verify(score_of(r, units[1]) != tick_of(r) || tick_of(r) == 0 || fault != NULL);
    /* It adds up, and so shows each value that is computed once too often. */
    verify_ok(
        fr_hierarchy_propagate(r, &(fr_propagate_desc){FR_ID(Score), FR_ID(Total), add_up, NULL}));
    const Position *position = FR_GET(r, units[5], Position);
    FR_GET_MUT(r, units[0], Health)->value +=
        (int)(changed + removed) + (position != NULL ? (int)position->y : 0);
    spawn_positions(r, NULL);
}

static inline void describe(fr_registry *r) {
    assert_ok(FR_DESCRIBE(r, Position, FR_FIELD(Position, x), FR_FIELD(Position, y)));
    assert_ok(FR_DESCRIBE(r, Health, FR_FIELD(Health, value)));
    assert_ok(FR_DESCRIBE(r, Score, FR_FIELD(Score, value)));
}

static inline fr_verify_desc make_game(fr_registry *r, fault_fn planted) {
    static const fr_system_vtable systems[] = {{"Before", .update = before},
                                               {"Faulty", .update = faulty},
                                               {"After", .init = open_log, .update = after}};
    fault = planted;
    has_posted = false;
    owned_register(r, suite_ledger());
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Selected), .local = true}));
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Score), .sparse = true}));
    describe(r);
    for (int i = 0; i < UNITS; i++) {
        units[i] = FR_CREATE(r, FR_VALUE(Health, {i}), FR_ZERO(Position), FR_VALUE(Score, {-1}),
                             FR_ZERO(Total));
    }
    assert_ok(fr_entity_set_parent(r, units[2], units[1]));
    const fr_pipeline_desc pipeline = {
        .rate = 50, .systems = {&systems[0], &systems[1], &systems[2]}, .simulation = true};
    fr_verify_desc desc = {.ticks = 10, .before_tick = give_input};
    assert_ok(fr_pipeline_register(r, &pipeline, FR_APPEND, &desc.pipeline));
    return desc;
}

static inline fr_desync verified(fr_registry *r, const fr_verify_desc *desc) {
    fr_desync desync = {.found = true};
    const uint64_t hash = hash_of(r);
    assert_ok(fr_pipeline_verify(r, desc, &desync));
    assert_int_equal(hash_of(r), hash);
    assert_int_equal(suite_errors(), 0);
    return desync;
}

static inline void record_add(fr_registry *r) {
    verify_ok(FR_ADD(r, units[1], Score, {noise()}));
}

#endif
