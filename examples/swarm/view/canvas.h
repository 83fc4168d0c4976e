/* A picture in memory, and ways to add light to it. Drawing is clipped to the canvas. */
#ifndef SWARM_CANVAS_H
#define SWARM_CANVAS_H

#include "game/vec2.h"

#include <stddef.h>
#include <stdint.h>

enum {
    SCREEN_WIDTH = 1280,
    SCREEN_HEIGHT = 720,
    STAMP_SIZE = 12
};

typedef uint32_t Color; /* 0xRRGGBB */

typedef struct Canvas {
    Color pixels[SCREEN_HEIGHT][SCREEN_WIDTH];
} Canvas;

typedef struct Stamp {
    Color pixels[STAMP_SIZE][STAMP_SIZE];
} Stamp;

typedef struct Rect {
    int x, y, width, height;
} Rect;

/* `share` is clamped to between 0 and 1. */
Color dim(Color color, float share);
Color blend(Color from, Color to, float share);

/* Saturates, in a form that compilers vectorise. */
static inline uint8_t add_channel(uint8_t base, uint8_t light) {
    const uint8_t room = (uint8_t)~base;
    return (uint8_t)(base + (light < room ? light : room));
}

void canvas_point(Canvas *canvas, int x, int y, Color color);
void canvas_fill(Canvas *canvas, Rect rect, Color color);
/* Takes away three quarters of the light, as a backing for text. */
void canvas_darken(Canvas *canvas, Rect rect);
/* Takes away most of the light in a soft disc, so that what is drawn there stands out. */
void canvas_shadow(Canvas *canvas, Vec2 centre, float radius);
void canvas_stamp(Canvas *canvas, Vec2 centre, const Stamp *stamp);

/* These are brightest along their middle, and fade to nothing at `width` from it. */
void canvas_line(Canvas *canvas, Vec2 from, Vec2 to, float width, Color color);
void canvas_ring(Canvas *canvas, Vec2 centre, float radius, float width, Color color);
void canvas_polygon(Canvas *canvas, Vec2 centre, int corners, float radius, float angle,
                    Color color);

/* font.c. Each dot of a letter is `size` pixels square. Lower case prints as upper case. */
void canvas_text(Canvas *canvas, int x, int y, int size, Color color, const char *text);
int text_width(int size, const char *text);

#endif
