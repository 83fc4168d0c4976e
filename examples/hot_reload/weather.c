/* The plugin: a system that lets snow fall and drift, and records each flake's trail. */
#include "game.h"

#include <stdlib.h>

#ifndef WIND
#define WIND 0.0f /* edit this while `examples/run hot_reload --live` waits */
#endif
#define FALL_SPEED 2.0f

static void destroy_trail(void *context, void *value) {
    const Trail *trail = value;
    (void)context;
    free(trail->points);
}

static void extend_trail(Trail *trail, Position point) {
    Position *points = realloc(trail->points, (trail->count + 1) * sizeof *points);
    if (points != NULL) {
        points[trail->count] = point;
        *trail = (Trail){points, trail->count + 1};
    }
}

static void drift(const fr_view *view, void *context) {
    Position *positions = FR_COLUMN_MUT(view, Position);
    Trail *trails = FR_COLUMN_MUT(view, Trail);
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        positions[i].x += WIND * view->dt;
        positions[i].y -= FALL_SPEED * view->dt;
        extend_trail(&trails[i], positions[i]);
    }
}

static fr_result register_trail(fr_registry *registry) {
    return fr_component_register(
        registry, &(fr_component_desc){.type = FR_ID(Trail), .destroy = destroy_trail});
}

static fr_result weather_init(fr_registry *registry, void *self) {
    (void)self;
    return register_trail(registry);
}

/* The registry still points to the old build's destroy_trail, which is about to be unloaded. */
static void weather_reload(fr_registry *registry, void *self) {
    weather_state *state = self;
    state->reloads++;
    register_trail(registry);
}

static void weather_update(fr_registry *registry, void *self, float dt) {
    weather_state *state = self;
    (void)dt;
    state->frames++;
    fr_query_each_async(FR_QUERY(registry, FR_WRITE(Position), FR_WRITE(Trail)), drift,
                        FR_NO_CONTEXT);
}

const fr_system_vtable weather_system = {
    .name = WEATHER_NAME,
    .state_size = sizeof(weather_state),
    .init = weather_init,
    .reload = weather_reload,
    .update = weather_update,
};
