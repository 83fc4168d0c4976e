/* The systems of the "render" pipeline. They only read the world, and draw into the "screen"
 * service, in memory: that needs no GPU, and no window for a screenshot. */
#ifndef SWARM_VIEW_H
#define SWARM_VIEW_H

#include "canvas.h"
#include "game/game.h"

typedef struct Screen {
    Canvas canvas;
    Vec2 camera;  /* the point of the arena at the top left corner */
    Vec2 pointer; /* on the screen */
    bool pointing, paused, overlay;
    const char *notice;
    float notice_seconds;
} Screen;

extern const fr_system_vtable scene_system, glow_system, hud_system, overlay_system;

enum {
    WHITE = 0xffffff,
    TEXT_COLOR = 0xdce8ff,
    FAINT_COLOR = 0x7888b0,
    DANGER_COLOR = 0xff4048
};

/* A dark backing with a thin border. */
void draw_panel(Canvas *canvas, Rect rect);

/* FLOCK_COUNT gives the ship's. */
static inline Color flock_color(uint32_t flock) {
    static const Color colors[] = {0xff2e7e, 0x1ea8ff, 0xff701e, 0x8a48ff,
                                   0x18e0a8, 0xc8e020, 0xffeeb0};
    return colors[flock < FLOCK_COUNT ? flock : FLOCK_COUNT];
}

#endif
