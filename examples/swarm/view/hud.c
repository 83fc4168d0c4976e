/* The head-up display: score, gauges, a map of the arena, and messages. */
#include "game/history.h"
#include "view.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MARGIN = 16,
    MAP_SCALE = 16,
    MAP_WIDTH = ARENA_WIDTH / MAP_SCALE,
    MAP_HEIGHT = ARENA_HEIGHT / MAP_SCALE,
    MAP_LEFT = SCREEN_WIDTH - MARGIN - MAP_WIDTH,
    MAP_TOP = SCREEN_HEIGHT - MARGIN - MAP_HEIGHT,
    GAUGE_WIDTH = 150,
    REWIND_COLOR = 0x70b8ff
};

typedef struct Hud {
    Screen *screen;
    History *history;
} Hud;

static void draw_frame(Canvas *canvas, Rect rect, Color color) {
    canvas_fill(canvas, (Rect){rect.x, rect.y, rect.width, 1}, color);
    canvas_fill(canvas, (Rect){rect.x, rect.y + rect.height - 1, rect.width, 1}, color);
    canvas_fill(canvas, (Rect){rect.x, rect.y, 1, rect.height}, color);
    canvas_fill(canvas, (Rect){rect.x + rect.width - 1, rect.y, 1, rect.height}, color);
}

void draw_panel(Canvas *canvas, Rect rect) {
    canvas_darken(canvas, rect);
    draw_frame(canvas, rect, 0x283458);
}

static void draw_centred(Canvas *canvas, int y, int size, Color color, const char *text) {
    const int width = text_width(size, text);
    const int x = (SCREEN_WIDTH - width) / 2;
    canvas_darken(canvas, (Rect){x - 4 * size, y - 3 * size, width + 8 * size, 13 * size});
    canvas_text(canvas, x, y, size, color, text);
}

/* ---- The map ---- */

static Vec2 on_map(Vec2 position) {
    return add_scaled((Vec2){MAP_LEFT, MAP_TOP}, keep_in_arena(position, MAP_SCALE),
                      1.0f / MAP_SCALE);
}

static void map_enemies(const fr_view *view, void *context) {
    Color colors[FLOCK_COUNT];
    for (uint32_t flock = 0; flock < FLOCK_COUNT; flock++) {
        colors[flock] = dim(flock_color(flock), 0.2f);
    }
    const Body *body = FR_COLUMN(view, Body);
    const Enemy *enemy = FR_COLUMN(view, Enemy);
    for (uint32_t i = 0; i < view->count; i += 2) { /* half of them give the same picture */
        const Vec2 at = on_map(body[i].position);
        canvas_point(context, (int)at.x, (int)at.y, colors[enemy[i].flock]);
    }
}

/* Marks each queen on the map and, if she is out of sight, at the edge of the screen. */
static void mark_queens(const fr_view *view, void *context) {
    Screen *screen = context;
    const Pose *pose = FR_COLUMN(view, Pose);
    const Queen *queen = FR_COLUMN(view, Queen);
    for (uint32_t i = 0; i < view->count; i++) {
        canvas_ring(&screen->canvas, on_map(pose[i].position), 3.5f, 1.5f, WHITE);
        const Vec2 centre = {SCREEN_WIDTH / 2.0f, SCREEN_HEIGHT / 2.0f};
        const Vec2 offset = subtract(subtract(pose[i].position, screen->camera), centre);
        const float beyond = fmaxf(fabsf(offset.x) / centre.x, fabsf(offset.y) / centre.y);
        if (beyond > 1.05f) {
            const Vec2 tip = add_scaled(centre, offset, 0.985f / beyond);
            const Color color = blend(flock_color(queen[i].flock), WHITE, 0.4f);
            for (int side = -1; side <= 1; side += 2) {
                const Vec2 wing = polar(angle_of(offset) + 2.5f * (float)side, 14);
                canvas_line(&screen->canvas, tip, add(tip, wing), 3, color);
            }
        }
    }
}

static void draw_map(fr_registry *registry, Screen *screen, const Game *game) {
    Canvas *canvas = &screen->canvas;
    const Rect map = {MAP_LEFT, MAP_TOP, MAP_WIDTH, MAP_HEIGHT};
    canvas_darken(canvas, map);
    draw_panel(canvas, map);
    fr_query_each(FR_QUERY(registry, FR_READ(Body), FR_READ(Enemy)), map_enemies, canvas);
    fr_query_each(FR_QUERY(registry, FR_READ(Pose), FR_READ(Queen)), mark_queens, screen);
    const Vec2 near = on_map(screen->camera);
    const Vec2 size =
        subtract(on_map(add(screen->camera, (Vec2){SCREEN_WIDTH, SCREEN_HEIGHT})), near);
    draw_frame(canvas, (Rect){(int)near.x, (int)near.y, (int)size.x, (int)size.y}, 0x505868);
    canvas_ring(canvas, on_map(game->focus), 0, 3.5f, WHITE);
}

/* ---- Score and gauges ---- */

/* A bar in `parts` pieces, of which `filled` are lit. */
static void draw_gauge(Canvas *canvas, int y, const char *label, int parts, float filled,
                       Color color) {
    canvas_text(canvas, MARGIN + 12, y, 2, FAINT_COLOR, label);
    const int width = GAUGE_WIDTH / parts - 3;
    for (int part = 0; part < parts; part++) {
        const int x = MARGIN + 96 + part * (width + 3);
        const float share = clamp(filled - (float)part, 0, 1);
        canvas_fill(canvas, (Rect){x, y + 1, width, 12}, dim(color, 0.12f));
        canvas_fill(canvas, (Rect){x, y + 1, (int)((float)width * share), 12},
                    dim(color, share < 1 ? 0.4f : 0.88f));
    }
}

static void draw_status(fr_registry *registry, const Hud *hud, const Game *game) {
    Canvas *canvas = &hud->screen->canvas;
    char text[64];
    draw_panel(canvas, (Rect){MARGIN, MARGIN, 256, 98});
    snprintf(text, sizeof text, "%08" PRIu32, game->score);
    canvas_text(canvas, MARGIN + 12, MARGIN + 12, 4, TEXT_COLOR, text);
    snprintf(text, sizeof text, "wave %" PRIu32 "  queens %zu", game->wave,
             fr_query_count(FR_QUERY(registry, FR_WITH(Queen))));
    canvas_text(canvas, MARGIN + 12, MARGIN + 52, 2, FAINT_COLOR, text);
    snprintf(text, sizeof text, "enemies %zu", fr_query_count(FR_QUERY(registry, FR_WITH(Enemy))));
    canvas_text(canvas, MARGIN + 12, MARGIN + 73, 2, FAINT_COLOR, text);

    const Ship *alive = FR_GET(registry, game->ship, Ship);
    const Ship ship = alive ? *alive : (Ship){.shield = 0};
    const int top = SCREEN_HEIGHT - MARGIN - 82;
    draw_panel(canvas, (Rect){MARGIN, top, 256, 82});
    draw_gauge(canvas, top + 12, "shield", 10, 10 * ship.shield / FULL_SHIELD,
               ship.shield < 30 ? DANGER_COLOR : 0x40f0b0);
    draw_gauge(canvas, top + 34, "nova", MOST_NOVAS, ship.novas, 0xffd060);
    draw_gauge(canvas, top + 56, "rewind", HISTORY_SECONDS, (float)hud->history->count / AI_RATE,
               REWIND_COLOR);
}

/* ---- Messages ---- */

static void draw_messages(const Hud *hud, const Game *game, bool alive) {
    Canvas *canvas = &hud->screen->canvas;
    const bool new_wave = game->step - game->wave_start < 3 * PHYSICS_RATE;
    if (hud->history->rewinding) {
        draw_centred(canvas, 120, 5, REWIND_COLOR, "<< rewind");
    } else if (!alive) {
        draw_centred(canvas, 120, 6, DANGER_COLOR, "ship lost");
        draw_centred(canvas, 196, 2, TEXT_COLOR, "hold R to rewind, or press enter for a new game");
    } else if (hud->screen->paused) {
        draw_centred(canvas, 120, 6, TEXT_COLOR, "paused");
    } else if (new_wave) {
        char text[32];
        snprintf(text, sizeof text, "wave %" PRIu32, game->wave);
        draw_centred(canvas, 120, 6, TEXT_COLOR, text);
        draw_centred(canvas, 196, 2, TEXT_COLOR, "destroy the queens");
    }
    if (hud->screen->paused || game->step < 8 * PHYSICS_RATE) {
        draw_centred(canvas, 658, 2, TEXT_COLOR, "WASD move   mouse or arrows fire   space nova");
        draw_centred(canvas, 684, 2, TEXT_COLOR,
                     "R rewind  F5 save  F9 load  tab timings  P pause");
    }
    if (hud->screen->notice_seconds > 0) {
        draw_centred(canvas, 520, 2, 0xffd060, hud->screen->notice);
    }
}

static void draw(fr_registry *registry, void *self, float dt) {
    const Hud *hud = self;
    Screen *screen = hud->screen;
    const Game *game = FR_RESOURCE(registry, Game);
    const Ship *ship = FR_GET(registry, game->ship, Ship);
    for (int y = 0; hud->history->rewinding && y < SCREEN_HEIGHT; y += 4) {
        canvas_darken(&screen->canvas, (Rect){0, y, SCREEN_WIDTH, 1});
        canvas_fill(&screen->canvas, (Rect){0, y + 1, SCREEN_WIDTH, 3}, 0x041430);
    }
    for (int inset = 0; ship && ship->hurt > 0 && inset < 24; inset++) {
        const Rect edge = {inset, inset, SCREEN_WIDTH - 2 * inset, SCREEN_HEIGHT - 2 * inset};
        draw_frame(&screen->canvas, edge, dim(0x600810, ship->hurt * (1 - (float)inset / 24)));
    }
    draw_map(registry, screen, game);
    draw_status(registry, hud, game);
    draw_messages(hud, game, ship != NULL);
    if (screen->pointing) {
        canvas_ring(&screen->canvas, screen->pointer, 9, 2, WHITE);
        canvas_ring(&screen->canvas, screen->pointer, 0, 2.5f, WHITE);
    }
    screen->notice_seconds -= dt;
}

const fr_system_vtable hud_system = {
    .name = "hud",
    .state_size = sizeof(Hud),
    .inject = {FR_INJECT(Hud, screen, "screen"), FR_INJECT(Hud, history, "history")},
    .update = draw,
};
