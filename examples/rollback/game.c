/* Two magnets compete for drifting coins. A collected coin is destroyed and a new one spawned, so
 * a wrong guess at an input changes handles and row order as well as values. */
#include "game.h"

#include "example.h"

typedef struct Coin {
    float position[2];
    float velocity[2];
} Coin;

typedef struct Magnet {
    float position[2];
    uint32_t score;
} Magnet;

typedef struct Match { /* a resource */
    Magnet magnets[PLAYER_COUNT];
    uint32_t random;
} Match;

typedef struct Collected { /* an event */
    uint32_t player;
} Collected;

FR_TYPE(Coin);
FR_TYPE(Magnet);
FR_TYPE(Match);
FR_TYPE(Inputs);
FR_TYPE(Collected);

enum {
    COIN_COUNT = 5000,
    FIELD_RADIUS = 100,
    MAGNET_SPEED = 60
};

static void scatter_rows(const fr_view *view, void *context) {
    (void)context;
    uint32_t *random = &FR_RESOURCE_MUT(view->registry, Match)->random;
    Coin *coin = FR_COLUMN_MUT(view, Coin);
    for (uint32_t i = 0; i < view->count; i++) {
        coin[i].position[0] = random_between(random, -FIELD_RADIUS, FIELD_RADIUS);
        coin[i].position[1] = random_between(random, -FIELD_RADIUS, FIELD_RADIUS);
    }
}

static void scatter_coins(fr_registry *registry, size_t count) {
    const fr_value coin = FR_ZERO(Coin);
    const fr_spawn_desc coins = {
        .count = count, .values = &coin, .value_count = 1, .init = scatter_rows};
    fr_entity_spawn(registry, &coins);
}

static float steer(float position, bool less, bool more, float dt) {
    const float moved = position + (float)((int)more - (int)less) * MAGNET_SPEED * dt;
    return moved < -FIELD_RADIUS || moved > FIELD_RADIUS ? position : moved;
}

static void move_magnets(fr_registry *registry, void *self, float dt) {
    (void)self;
    const Inputs *inputs = FR_RESOURCE(registry, Inputs);
    Match *match = FR_RESOURCE_MUT(registry, Match);
    for (uint32_t player = 0; player < PLAYER_COUNT; player++) {
        const uint8_t held = inputs->buttons[player];
        float *position = match->magnets[player].position;
        position[0] = steer(position[0], held & BUTTON_LEFT, held & BUTTON_RIGHT, dt);
        position[1] = steer(position[1], held & BUTTON_DOWN, held & BUTTON_UP, dt);
    }
}

static void pull_rows(const fr_view *view, void *context) {
    (void)context;
    const Match *match = FR_RESOURCE(view->registry, Match);
    Coin *coins = FR_COLUMN_MUT(view, Coin);
    for (uint32_t i = 0; i < view->count; i++) {
        Coin *coin = &coins[i];
        for (uint32_t player = 0; player < PLAYER_COUNT; player++) {
            const float x = match->magnets[player].position[0] - coin->position[0];
            const float y = match->magnets[player].position[1] - coin->position[1];
            const float squared = x * x + y * y;
            if (squared < 9) {
                fr_entity_destroy(view->registry, view->entities[i]);
                FR_POST(view->registry, Collected, {player});
                break;
            }
            coin->velocity[0] = coin->velocity[0] * 0.99f + x * 400 * view->dt / squared;
            coin->velocity[1] = coin->velocity[1] * 0.99f + y * 400 * view->dt / squared;
        }
        coin->position[0] += coin->velocity[0] * view->dt;
        coin->position[1] += coin->velocity[1] * view->dt;
    }
}

static void pull_coins(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    fr_query_each_async(FR_QUERY(registry, FR_WRITE(Coin), FR_READ_RESOURCE(Match)), pull_rows,
                        FR_NO_CONTEXT);
}

static void on_collected(fr_registry *registry, const void *event, void *context) {
    (void)context;
    const Collected *collected = event;
    FR_RESOURCE_MUT(registry, Match)->magnets[collected->player].score++;
    scatter_coins(registry, 1);
}

static const fr_system_vtable magnet_system = {.name = "magnets", .update = move_magnets};
static const fr_system_vtable coin_system = {.name = "coins", .update = pull_coins};

void game_start(fr_registry *registry) {
    /* With these, hashes ignore padding and fr_world_compare can name a field. */
    FR_DESCRIBE(registry, Coin, FR_ARRAY(Coin, position), FR_ARRAY(Coin, velocity));
    FR_DESCRIBE(registry, Magnet, FR_ARRAY(Magnet, position), FR_FIELD(Magnet, score));
    FR_DESCRIBE(registry, Match, FR_NESTED(Match, magnets, Magnet), FR_FIELD(Match, random));
    FR_DESCRIBE(registry, Inputs, FR_ARRAY(Inputs, buttons));

    fr_pipeline_register(registry, &(fr_pipeline_desc){.systems = {&magnet_system, &coin_system}},
                         FR_APPEND, NULL);
    fr_event_subscribe(registry, FR_ID(Collected), on_collected, NULL, NULL);
    FR_SET_RESOURCE(registry, Match, {.magnets = {{.position = {-50, 0}}, {.position = {50, 0}}}});
    scatter_coins(registry, COIN_COUNT);
}

void game_step(fr_registry *registry, Inputs inputs) {
    FR_SET_RESOURCE(registry, Inputs, inputs);
    fr_registry_update(registry, 1.0f / 60);
}

uint32_t game_score(fr_registry *registry, uint32_t player) {
    return FR_RESOURCE(registry, Match)->magnets[player].score;
}
