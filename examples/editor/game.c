/* A tiny game for the editor to open: a ball is thrown, and it rains. */
#include "game.h"

typedef struct Body {
    float position[2];
    float velocity[2];
} Body;
typedef struct Label {
    char text[16];
} Label;
FR_TYPE(Body);
FR_TYPE(Label);
FR_TAG(Raindrop);

static void fall(fr_registry *registry, void *self, float dt) {
    (void)self;
    for (fr_view view = fr_query_begin(FR_QUERY(registry, FR_WRITE(Body))); fr_query_next(&view);) {
        Body *body = FR_COLUMN_MUT(&view, Body);
        for (uint32_t i = 0; i < view.count; i++) {
            body[i].velocity[1] -= 8 * dt;
        }
    }
}

static void move(fr_registry *registry, void *self, float dt) {
    (void)self;
    for (fr_view view = fr_query_begin(FR_QUERY(registry, FR_WRITE(Body))); fr_query_next(&view);) {
        Body *body = FR_COLUMN_MUT(&view, Body);
        for (uint32_t i = 0; i < view.count; i++) {
            body[i].position[0] += body[i].velocity[0] * dt;
            body[i].position[1] += body[i].velocity[1] * dt;
        }
    }
}

static void rain(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    FR_SPAWN(registry, 25, FR_VALUE(Body, {.position = {0, 100}}), FR_ZERO(Raindrop));
}

static const fr_system_vtable gravity_system = {.name = "gravity", .update = fall};
static const fr_system_vtable movement_system = {.name = "movement", .update = move};
static const fr_system_vtable rain_system = {.name = "rain", .update = rain};

void load_game(fr_registry *registry) {
    FR_DESCRIBE(registry, Body, FR_ARRAY(Body, position), FR_ARRAY(Body, velocity));
    FR_DESCRIBE(registry, Label, FR_ARRAY(Label, text));

    const fr_pipeline_desc physics = {
        .name = "physics", .rate = 4, .systems = {&gravity_system, &movement_system}};
    const fr_pipeline_desc weather = {.name = "weather", .rate = 2, .systems = {&rain_system}};
    fr_pipeline_register(registry, &physics, FR_APPEND, NULL);
    fr_pipeline_register(registry, &weather, FR_APPEND, NULL);

    FR_CREATE(registry, FR_VALUE(Body, {.velocity = {4, 12}}), FR_VALUE(Label, {"ball"}));
}
