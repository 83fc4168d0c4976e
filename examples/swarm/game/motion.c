/* What happens to anything: it moves, follows its parent, and may expire. */
#include "game.h"

static void orbit_rows(const fr_view *view, void *context) {
    (void)context;
    Orbit *orbit = FR_COLUMN_MUT(view, Orbit);
    Body *body = FR_COLUMN_MUT(view, Body);
    for (uint32_t i = 0; i < view->count; i++) {
        orbit[i].angle = fmodf(orbit[i].angle + orbit[i].turn_rate * view->dt, TAU);
        body[i].position = polar(orbit[i].angle, orbit[i].radius);
        body[i].velocity = scale(quarter_turn(body[i].position), orbit[i].turn_rate);
    }
}

static void move_rows(const fr_view *view, void *context) {
    (void)context;
    Body *body = FR_COLUMN_MUT(view, Body);
    const float dt = view->dt;
    for (uint32_t i = 0; i < view->count; i++) {
        body[i].position = add_scaled(body[i].position, body[i].velocity, dt);
    }
}

static void move(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    const fr_query_desc free = {.name = "move", .terms = {FR_WRITE(Body), FR_WITHOUT(Orbit)}};
    const fr_query_desc bound = {.name = "orbit", .terms = {FR_WRITE(Body), FR_WRITE(Orbit)}};
    fr_query_each_async(fr_query_get(registry, &free), move_rows, FR_NO_CONTEXT);
    fr_query_each_async(fr_query_get(registry, &bound), orbit_rows, FR_NO_CONTEXT);
}

const fr_system_vtable motion_system = {.name = "motion", .update = move};

static void pose_one(void *world, const void *local, const void *parent_world, void *context) {
    (void)context;
    const Body *body = local;
    const Pose parent = parent_world ? *(const Pose *)parent_world : (Pose){{0, 0}, {0, 0}};
    *(Pose *)world =
        (Pose){add(parent.position, body->position), add(parent.velocity, body->velocity)};
}

static void pose_all(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    const fr_propagate_desc desc = {.local = FR_ID(Body), .world = FR_ID(Pose), .fn = pose_one};
    fr_hierarchy_propagate(registry, &desc);
}

const fr_system_vtable hierarchy_system = {.name = "hierarchy", .post_update = pose_all};

static void age_rows(const fr_view *view, void *context) {
    (void)context;
    Lifetime *lifetime = FR_COLUMN_MUT(view, Lifetime);
    for (uint32_t i = 0; i < view->count; i++) {
        lifetime[i].left -= view->dt;
        if (lifetime[i].left <= 0) {
            fr_entity_destroy(view->registry, view->entities[i]);
        }
    }
}

static void age(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    const fr_query_desc mortal = {.name = "age", .terms = {FR_WRITE(Lifetime)}};
    fr_query_each_async(fr_query_get(registry, &mortal), age_rows, FR_NO_CONTEXT);
}

const fr_system_vtable expiry_system = {.name = "expiry", .update = age};
