/* The queens roam, take turns to stalk the ship, and replace their flocks' losses. When the last
 * one falls, a tougher wave flies in. */
#include "game.h"

enum {
    MOST_HATCHED = 120,
    STALKING_STEPS = 7 * PHYSICS_RATE
};

Vec2 territory_of(uint32_t flock) {
    const Vec2 ring = polar(TAU * (float)flock / FLOCK_COUNT, 1);
    return (Vec2){ARENA_WIDTH * (0.5f + 0.3f * ring.x), ARENA_HEIGHT * (0.5f + 0.3f * ring.y)};
}

/* Where a flock comes in, just outside the arena. */
static Vec2 gate_of(uint32_t flock) {
    const Vec2 centre = {ARENA_WIDTH / 2.0f, ARENA_HEIGHT / 2.0f};
    const Vec2 ring = polar(TAU * (float)flock / FLOCK_COUNT, ARENA_WIDTH / 2.0f + 200);
    return keep_in_arena(add(centre, ring), -120);
}

uint32_t flock_of(fr_registry *registry, fr_entity armored) {
    const fr_entity parent = fr_entity_parent(registry, armored);
    return FR_GET(registry, parent != FR_NO_ENTITY ? parent : armored, Queen)->flock;
}

void start_wave(fr_registry *registry, const Vec2 places[FLOCK_COUNT]) {
    Game *game = FR_RESOURCE_MUT(registry, Game);
    game->wave++;
    game->wave_start = game->step;
    const fr_entity prefab = game->queen_prefab;
    const float points = 50 + 20 * (float)game->wave;
    for (uint32_t flock = 0; flock < FLOCK_COUNT; flock++) {
        FR_INSTANTIATE(registry, prefab, FR_VALUE(Body, {.position = places[flock]}),
                       FR_VALUE(Queen, {territory_of(flock), flock}),
                       FR_VALUE(Armor, {points, points, .radius = 34}));
    }
}

static void steer(Queen *queen, Body *body, Game *game, bool ship_alive) {
    if (ship_alive && game->step / STALKING_STEPS % FLOCK_COUNT == queen->flock) {
        queen->goal = add(game->focus, with_length(subtract(body->position, game->focus), 260));
    } else if (within(queen->goal, body->position, 120)) {
        const Vec2 stroll = polar(random_between(&game->random, 0, TAU), 300);
        queen->goal = add(territory_of(queen->flock), stroll);
    }
    const float speed = clamp(60 + 8 * (float)game->wave, 0, 130);
    const Vec2 wish = with_length(subtract(queen->goal, body->position), speed);
    body->velocity = toward(body->velocity, wish, 0.12f);
}

static void rule(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    Vec2 nests[FLOCK_COUNT];
    for (uint32_t flock = 0; flock < FLOCK_COUNT; flock++) {
        nests[flock] = gate_of(flock);
    }
    fr_query *queens = FR_QUERY(registry, FR_WRITE(Queen), FR_WRITE(Body));
    if (fr_query_count(queens) == 0) {
        start_wave(registry, nests);
    }

    Game *game = FR_RESOURCE_MUT(registry, Game);
    for (fr_view view = fr_query_begin(queens); fr_query_next(&view);) {
        Queen *queen = FR_COLUMN_MUT(&view, Queen);
        Body *body = FR_COLUMN_MUT(&view, Body);
        for (uint32_t i = 0; i < view.count; i++) {
            steer(&queen[i], &body[i], game, fr_entity_alive(registry, game->ship));
            if (!within(body[i].position, game->focus, 500)) { /* not under fire */
                nests[queen[i].flock] = body[i].position;
            }
        }
    }
    for (uint32_t flock = 0; flock < FLOCK_COUNT; flock++) {
        const uint32_t missing = game->missing[flock];
        const uint32_t count = missing < MOST_HATCHED ? missing : MOST_HATCHED;
        game->missing[flock] -= count;
        hatch_enemies(registry, flock, count, nests[flock], 90);
    }
}

const fr_system_vtable queen_system = {.name = "queens", .pre_update = rule};
