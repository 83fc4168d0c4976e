/* Draws the arena and all that is in it, interpolated between the last two physics steps. */
#include "game/history.h"
#include "view.h"

enum {
    HEADINGS = 32,
    STAR_COUNT = 260,
    TILE_SIZE = 120
};

typedef struct Scene {
    Screen *screen;
    History *history;
    float lag;  /* how long before the latest step the picture is */
    float time; /* of the picture, since the game began */
    Stamp darts[FLOCK_COUNT][HEADINGS];
} Scene;

/* A step moves things by their velocity, so going back along it finds where they were between
 * steps. No previous position has to be kept. */
static Vec2 on_screen(const Scene *scene, Vec2 position, Vec2 velocity) {
    return subtract(add_scaled(position, velocity, -scene->lag), scene->screen->camera);
}

static bool visible(Vec2 at, float margin) {
    return (fabsf(at.x - SCREEN_WIDTH / 2.0f) < SCREEN_WIDTH / 2.0f + margin) &
           (fabsf(at.y - SCREEN_HEIGHT / 2.0f) < SCREEN_HEIGHT / 2.0f + margin);
}

/* ---- The arena ---- */

static void draw_arena(Canvas *canvas, Vec2 camera) {
    for (int y = 0; y < SCREEN_HEIGHT; y++) {
        const Color sky = blend(0x020309, 0x07030e, (float)y / SCREEN_HEIGHT);
        for (int x = 0; x < SCREEN_WIDTH; x++) {
            canvas->pixels[y][x] = sky;
        }
    }
    uint32_t random = 0;
    for (int i = 0; i < STAR_COUNT; i++) {
        const float nearness = random_between(&random, 0.1f, 0.6f);
        const int x = (int)(random_between(&random, 4000, 8000) - camera.x * nearness);
        const int y = (int)(random_between(&random, 4000, 8000) - camera.y * nearness);
        const int size = nearness > 0.52f ? 2 : 1;
        canvas_fill(canvas, (Rect){x % SCREEN_WIDTH, y % SCREEN_HEIGHT, size, size},
                    dim(0xb0c0ff, nearness));
    }
    const int left = -(int)camera.x;
    const int top = -(int)camera.y;
    for (int x = 0; x <= ARENA_WIDTH; x += TILE_SIZE) {
        const bool wall = x % ARENA_WIDTH == 0;
        canvas_fill(canvas, (Rect){left + x, top, wall ? 3 : 1, ARENA_HEIGHT},
                    wall ? 0x4070ff : 0x080c20);
    }
    for (int y = 0; y <= ARENA_HEIGHT; y += TILE_SIZE) {
        const bool wall = y % ARENA_HEIGHT == 0;
        canvas_fill(canvas, (Rect){left, top + y, ARENA_WIDTH, wall ? 3 : 1},
                    wall ? 0x4070ff : 0x080c20);
    }
}

/* ---- Enemies and sparks, by the thousand ---- */

/* Numbers the directions around a diamond, which is far cheaper than an arctangent. */
static uint32_t heading_of(Vec2 v) {
    const float share = v.x / (fabsf(v.x) + fabsf(v.y) + 1e-6f);
    const float quarters = 2 - copysignf(1 + share, v.y);
    return (uint32_t)(quarters * (HEADINGS / 4.0f) + 0.5f) % HEADINGS;
}

static Vec2 direction_of(uint32_t heading) {
    const float quarters = (float)heading / (HEADINGS / 4.0f);
    const float x = fabsf(2 - quarters) - 1;
    return with_length((Vec2){x, copysignf(1 - fabsf(x), 2 - quarters)}, 1);
}

/* A bright head with a tapering tail. */
static Stamp make_dart(Color color, Vec2 forward) {
    Stamp stamp;
    for (int y = 0; y < STAMP_SIZE; y++) {
        for (int x = 0; x < STAMP_SIZE; x++) {
            const Vec2 at = {(float)x + 0.5f - STAMP_SIZE / 2.0f,
                             (float)y + 0.5f - STAMP_SIZE / 2.0f};
            const float ahead = at.x * forward.x + at.y * forward.y;
            const float aside = fabsf(at.x * forward.y - at.y * forward.x);
            const float bulk =
                clamp(ahead > 3 ? (5.6f - ahead) / 2.6f : (ahead + 6.5f) / 9.5f, 0, 1);
            const float light = clamp(0.8f + 0.9f * bulk - aside, 0, 1) * bulk;
            stamp.pixels[y][x] =
                dim(blend(color, WHITE, light * light * light * 0.3f), light * 0.8f);
        }
    }
    return stamp;
}

static void draw_enemies(const fr_view *view, void *context) {
    const Scene *scene = context;
    const Body *body = FR_COLUMN(view, Body);
    const Enemy *enemy = FR_COLUMN(view, Enemy);
    for (uint32_t i = 0; i < view->count; i++) {
        const Vec2 at = on_screen(scene, body[i].position, body[i].velocity);
        if (visible(at, STAMP_SIZE)) {
            canvas_stamp(&scene->screen->canvas, at,
                         &scene->darts[enemy[i].flock][heading_of(body[i].velocity)]);
        }
    }
}

static void draw_sparks(const fr_view *view, void *context) {
    const Scene *scene = context;
    const Body *body = FR_COLUMN(view, Body);
    const Spark *spark = FR_COLUMN(view, Spark);
    const Lifetime *life = FR_COLUMN(view, Lifetime);
    for (uint32_t i = 0; i < view->count; i++) {
        Vec2 at = on_screen(scene, body[i].position, body[i].velocity);
        const float heat = life[i].left / life[i].total;
        const Color color = blend(flock_color(spark[i].flock), WHITE, heat * heat * 0.5f);
        const Vec2 back = with_length(body[i].velocity, -1);
        const int tail = visible(at, 0) ? 3 + (int)(length(body[i].velocity) * heat / 22) : 0;
        for (int left = tail; left > 0; left--, at = add(at, back)) {
            const Color light = dim(color, 2.5f * heat * (float)left / (float)tail);
            canvas_point(&scene->screen->canvas, (int)at.x, (int)at.y, light);
            canvas_point(&scene->screen->canvas, (int)(at.x + back.y), (int)(at.y - back.x),
                         dim(light, 0.5f));
        }
    }
}

/* ---- All that has a Pose, one by one ---- */

static void draw_ship(Canvas *canvas, const Ship *ship, Vec2 at, Vec2 velocity, float time) {
    static const Vec2 outline[] = {{20, 0}, {-13, 14}, {-6, 0}, {-13, -14}};
    const Color color = blend(WHITE, DANGER_COLOR, ship->hurt);
    canvas_shadow(canvas, at, 40);
    Vec2 corners[COUNT_OF(outline)];
    for (size_t i = 0; i < COUNT_OF(outline); i++) {
        corners[i] = add_scaled(add_scaled(at, ship->aim, outline[i].x), quarter_turn(ship->aim),
                                outline[i].y);
    }
    for (size_t i = 0; i < COUNT_OF(outline); i++) {
        canvas_line(canvas, corners[i], corners[(i + 1) % COUNT_OF(outline)], 2.8f, color);
    }
    const Vec2 exhaust = scale(velocity, -0.11f - 0.02f * sinf(time * 70));
    canvas_line(canvas, add_scaled(at, exhaust, 0.35f), add(at, exhaust), 5, 0x2878d0);
    canvas_ring(canvas, at, 27, 3,
                dim(blend(0x30b0e0, color, ship->hurt), ship->shield / FULL_SHIELD));
}

static void draw_armored(Canvas *canvas, const Armor *armor, Vec2 at, Color tint, bool queen,
                         float time) {
    const Color color = blend(tint, WHITE, 0.3f + 0.5f * armor->flash);
    canvas_shadow(canvas, at, armor->radius * 1.8f);
    canvas_polygon(canvas, at, queen ? 6 : 4, armor->radius, time * (queen ? 0.8f : 3), color);
    canvas_ring(canvas, at, 0, armor->radius * (0.5f + 0.06f * sinf(time * 6)), color);
    if (queen) {
        canvas_polygon(canvas, at, 3, armor->radius * 0.8f, time * -1.7f, tint);
        const float ticks = 40 * armor->points / armor->full;
        for (int i = 0; (float)i < ticks; i++) {
            const Vec2 outward = polar(TAU * ((float)i / 40 - 0.25f), 1);
            canvas_line(canvas, add_scaled(at, outward, armor->radius + 8),
                        add_scaled(at, outward, armor->radius + 13), 2, color);
        }
    }
}

static void draw_actors(const fr_view *view, void *context) {
    const Scene *scene = context;
    Canvas *canvas = &scene->screen->canvas;
    const Pose *pose = FR_COLUMN(view, Pose);
    const Ship *ship = FR_COLUMN(view, Ship); /* optional columns are NULL where absent */
    const Armor *armor = FR_COLUMN(view, Armor);
    const Weapon *weapon = FR_COLUMN(view, Weapon);
    const Lifetime *life = FR_COLUMN(view, Lifetime);
    for (uint32_t i = 0; i < view->count; i++) {
        const Vec2 at = on_screen(scene, pose[i].position, pose[i].velocity);
        if (!visible(at, 400)) {
            continue;
        }
        if (ship) {
            draw_ship(canvas, &ship[i], at, pose[i].velocity, scene->time);
        } else if (armor) {
            const Color tint = flock_color(flock_of(view->registry, view->entities[i]));
            draw_armored(canvas, &armor[i], at, tint, fr_view_has(view, FR_ID(Queen)), scene->time);
        } else if (fr_view_has(view, FR_ID(Drone))) {
            canvas_polygon(canvas, at, 3, 8, scene->time * 9, 0x90e8ff);
        } else if (fr_view_has(view, FR_ID(Nova))) {
            const float radius = weapon[i].radius - weapon[i].growth * scene->lag;
            const float power = 2.5f * life[i].left / life[i].total;
            canvas_ring(canvas, at, radius, 5, dim(WHITE, power));
            canvas_ring(canvas, at, radius - 18, 26, dim(0x10305c, power));
        } else {
            const Color color = dim(0xffd870, 5 * life[i].left / life[i].total);
            canvas_line(canvas, at, add_scaled(at, pose[i].velocity, -0.02f), 3, color);
        }
    }
}

/* ---- The system ---- */

static Vec2 follow_ship(fr_registry *registry, const Scene *scene, const Game *game) {
    const Pose *ship = FR_GET(registry, game->ship, Pose);
    const Vec2 focus = ship ? add_scaled(ship->position, ship->velocity, -scene->lag) : game->focus;
    const Vec2 shake = {sinf(scene->time * 91) * game->shake, sinf(scene->time * 73) * game->shake};
    const Vec2 corner = {
        clamp(focus.x - SCREEN_WIDTH / 2.0f, -200, ARENA_WIDTH - SCREEN_WIDTH + 200),
        clamp(focus.y - SCREEN_HEIGHT / 2.0f, -200, ARENA_HEIGHT - SCREEN_HEIGHT + 200)};
    return add_scaled(corner, shake, 0.5f);
}

static void draw(fr_registry *registry, void *self, float dt) {
    (void)dt;
    Scene *scene = self;
    fr_pipeline_id id;
    fr_pipeline_info physics;
    fr_pipeline_find(registry, "physics", &id);
    fr_pipeline_get(registry, id, &physics);
    const Game *game = FR_RESOURCE(registry, Game);
    scene->lag = (1 - physics.alpha) * physics.interval + scene->history->lag;
    scene->time = (float)game->step * physics.interval - scene->lag;
    scene->screen->camera = follow_ship(registry, scene, game);

    fr_zone_begin(registry, "arena");
    draw_arena(&scene->screen->canvas, scene->screen->camera);
    fr_zone_end(registry);
    fr_query_each(FR_QUERY(registry, FR_READ(Body), FR_READ(Enemy)), draw_enemies, scene);
    fr_query_each(FR_QUERY(registry, FR_READ(Body), FR_READ(Spark), FR_READ(Lifetime)), draw_sparks,
                  scene);
    fr_query_each(FR_QUERY(registry, FR_READ(Pose), FR_READ_OPTIONAL(Ship), FR_READ_OPTIONAL(Armor),
                           FR_READ_OPTIONAL(Weapon), FR_READ_OPTIONAL(Lifetime)),
                  draw_actors, scene);
}

static fr_result make_darts(fr_registry *registry, void *self) {
    (void)registry;
    Scene *scene = self;
    for (uint32_t flock = 0; flock < FLOCK_COUNT; flock++) {
        for (uint32_t heading = 0; heading < HEADINGS; heading++) {
            scene->darts[flock][heading] = make_dart(flock_color(flock), direction_of(heading));
        }
    }
    return FR_OK;
}

const fr_system_vtable scene_system = {
    .name = "scene",
    .state_size = sizeof(Scene),
    .inject = {FR_INJECT(Scene, screen, "screen"), FR_INJECT(Scene, history, "history")},
    .init = make_darts,
    .update = draw,
};
