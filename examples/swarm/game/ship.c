/* The player's ship: the pilot obeys the controls, and the autopilot works them by script. */
#include "game.h"

enum {
    SHIP_SPEED = 340,
    BULLET_SPEED = 950,
    BULLETS_PER_SHOT = 5
};

/* ---- The pilot ---- */

typedef struct Pilot {
    Controls *controls;
} Pilot;

static void shoot(fr_registry *registry, Game *game, Vec2 from, Vec2 aim) {
    const float middle = angle_of(aim) + random_between(&game->random, -0.04f, 0.04f);
    for (int i = 0; i < BULLETS_PER_SHOT; i++) {
        const float side = (float)i - (BULLETS_PER_SHOT - 1) / 2.0f;
        const Vec2 velocity = polar(middle + side * 0.075f, BULLET_SPEED - 45 * fabsf(side));
        FR_INSTANTIATE(registry, game->bullet_prefab, FR_VALUE(Body, {from, velocity}),
                       FR_VALUE(Pose, {from, velocity}));
    }
}

static void fly(fr_registry *registry, void *self, float dt) {
    Controls *controls = ((Pilot *)self)->controls;
    const bool wants_nova = controls->nova;
    controls->nova = false;
    Game *game = FR_RESOURCE_MUT(registry, Game);
    game->step++;
    game->shake *= 0.9f;
    Ship *ship = FR_GET_MUT(registry, game->ship, Ship);
    if (!ship) {
        return;
    }

    Body *body = FR_GET_MUT(registry, game->ship, Body);
    const Vec2 velocity = toward(body->velocity, with_length(controls->move, SHIP_SPEED), 7 * dt);
    game->focus = keep_in_arena(add_scaled(body->position, velocity, dt), 24);
    body->velocity = scale(subtract(game->focus, body->position), 1 / dt);
    if (length_squared(controls->aim) > 0) {
        ship->aim = with_length(controls->aim, 1);
    }

    ship->hurt = clamp(ship->hurt - 1.5f * dt, 0, 1);
    ship->shield = clamp(ship->shield + (ship->hurt > 0 ? 0 : 9 * dt), 0, FULL_SHIELD);
    ship->novas = clamp(ship->novas + dt / 9, 0, MOST_NOVAS);
    ship->reload -= dt;
    if (controls->fire && ship->reload <= 0) {
        ship->reload = 0.075f;
        shoot(registry, game, body->position, ship->aim);
    }
    if (wants_nova && ship->novas >= 1) {
        ship->novas -= 1;
        set_off_nova(registry, body->position);
    }
}

const fr_system_vtable pilot_system = {
    .name = "pilot",
    .state_size = sizeof(Pilot),
    .inject = {FR_INJECT(Pilot, controls, "controls")},
    .pre_update = fly,
};

/* ---- The autopilot ---- */

typedef struct Autopilot {
    Controls *controls;
    uint32_t frame, rewind_until;
    bool clockwise;
} Autopilot;

/* Circles the nearest queen and fires at her, and uses a nova when in trouble. It rewinds once
 * early on, and whenever it loses the ship, and then tries circling the other way. */
static void follow_script(fr_registry *registry, void *self, float dt) {
    (void)dt;
    Autopilot *autopilot = self;
    const Game *game = FR_RESOURCE(registry, Game);
    Vec2 nearest = {ARENA_WIDTH, ARENA_HEIGHT};
    fr_query *queens = FR_QUERY(registry, FR_READ(Body), FR_WITH(Queen));
    for (fr_view view = fr_query_begin(queens); fr_query_next(&view);) {
        const Body *body = FR_COLUMN(&view, Body);
        for (uint32_t i = 0; i < view.count; i++) {
            const Vec2 offset = subtract(body[i].position, game->focus);
            nearest = length_squared(offset) < length_squared(nearest) ? offset : nearest;
        }
    }
    const Ship *ship = FR_GET(registry, game->ship, Ship);
    if (++autopilot->frame == 90 || !ship) {
        autopilot->rewind_until = autopilot->frame + (ship ? 10 : 120);
        autopilot->clockwise = !autopilot->clockwise;
    }
    const Vec2 around = scale(quarter_turn(nearest), autopilot->clockwise ? 0.2f : -0.2f);
    *autopilot->controls = (Controls){
        .move = add_scaled(around, nearest, length(nearest) / 340 - 1),
        .aim = nearest,
        .fire = true,
        .nova = ship && ship->shield < 60 && ship->hurt > 0.5f && game->step % 30 == 0,
        .rewind = autopilot->frame < autopilot->rewind_until,
    };
}

const fr_system_vtable autopilot_system = {
    .name = "autopilot",
    .state_size = sizeof(Autopilot),
    .inject = {FR_INJECT(Autopilot, controls, "controls")},
    .update = follow_script,
};
