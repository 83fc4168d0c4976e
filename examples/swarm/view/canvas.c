/* The drawing that canvas.h declares, text aside. */
#include "canvas.h"

Color dim(Color color, float share) {
    const uint32_t factor = (uint32_t)(clamp(share, 0, 1) * 256);
    return (((color & 0xff00ffU) * factor & 0xff00ff00U) |
            ((color & 0x00ff00U) * factor & 0x00ff0000U)) >>
           8U;
}

Color blend(Color from, Color to, float share) {
    return dim(from, 1 - share) + dim(to, share);
}

static inline void add_pixels(Color *restrict to, const Color *restrict from, size_t count) {
    uint8_t *base = (uint8_t *)to;
    const uint8_t *light = (const uint8_t *)from;
    for (size_t i = 0; i < count * sizeof(Color); i++) {
        base[i] = add_channel(base[i], light[i]);
    }
}

static int clamp_int(int value, int low, int high) {
    const int raised = value > low ? value : low;
    return raised < high ? raised : high;
}

static Rect clip(Rect rect) {
    const int x = clamp_int(rect.x, 0, SCREEN_WIDTH);
    const int y = clamp_int(rect.y, 0, SCREEN_HEIGHT);
    return (Rect){x, y, clamp_int(rect.x + rect.width, x, SCREEN_WIDTH) - x,
                  clamp_int(rect.y + rect.height, y, SCREEN_HEIGHT) - y};
}

/* The part of the canvas that lies within `margin` of the box with these corners. */
static Rect bounds(Vec2 a, Vec2 b, float margin) {
    const int x = (int)(fminf(a.x, b.x) - margin);
    const int y = (int)(fminf(a.y, b.y) - margin);
    return clip((Rect){x, y, (int)(fmaxf(a.x, b.x) + margin) + 1 - x,
                       (int)(fmaxf(a.y, b.y) + margin) + 1 - y});
}

void canvas_point(Canvas *canvas, int x, int y, Color color) {
    if (x >= 0 && x < SCREEN_WIDTH && y >= 0 && y < SCREEN_HEIGHT) {
        add_pixels(&canvas->pixels[y][x], &color, 1);
    }
}

void canvas_fill(Canvas *canvas, Rect rect, Color color) {
    const Rect area = clip(rect);
    Color row[SCREEN_WIDTH];
    for (int x = 0; x < area.width; x++) {
        row[x] = color;
    }
    for (int y = area.y; y < area.y + area.height; y++) {
        add_pixels(&canvas->pixels[y][area.x], row, (size_t)area.width);
    }
}

void canvas_darken(Canvas *canvas, Rect rect) {
    const Rect area = clip(rect);
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            canvas->pixels[y][x] = (canvas->pixels[y][x] & 0xfcfcfcU) >> 2U;
        }
    }
}

void canvas_shadow(Canvas *canvas, Vec2 centre, float radius) {
    const Rect area = bounds(centre, centre, radius);
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            const Vec2 offset = subtract((Vec2){(float)x, (float)y}, centre);
            const float outward = length_squared(offset) / (radius * radius);
            canvas->pixels[y][x] = dim(canvas->pixels[y][x], 0.15f + outward * outward);
        }
    }
}

void canvas_stamp(Canvas *canvas, Vec2 centre, const Stamp *stamp) {
    const int left = (int)centre.x - STAMP_SIZE / 2;
    const int top = (int)centre.y - STAMP_SIZE / 2;
    const Rect area = clip((Rect){left, top, STAMP_SIZE, STAMP_SIZE});
    for (int y = area.y; area.width > 0 && y < area.y + area.height; y++) {
        Color *to = &canvas->pixels[y][area.x];
        const Color *from = &stamp->pixels[y - top][area.x - left];
        if (area.width == STAMP_SIZE) {
            add_pixels(to, from, STAMP_SIZE); /* a constant count makes this a few instructions */
        } else {
            add_pixels(to, from, (size_t)area.width);
        }
    }
}

static void add_fading(Color *pixel, Color color, float distance, float width) {
    const float share = 1 - distance * distance / (width * width);
    if (share > 0) {
        const Color light = dim(color, share * share);
        add_pixels(pixel, &light, 1);
    }
}

void canvas_line(Canvas *canvas, Vec2 from, Vec2 to, float width, Color color) {
    const Rect area = bounds(from, to, width);
    const Vec2 along = subtract(to, from);
    const Vec2 measure = scale(along, 1 / (length_squared(along) + 1e-6f));
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            const Vec2 offset = subtract((Vec2){(float)x, (float)y}, from);
            const float share = clamp(offset.x * measure.x + offset.y * measure.y, 0, 1);
            const float distance = length(add_scaled(offset, along, -share));
            add_fading(&canvas->pixels[y][x], color, distance, width);
        }
    }
}

void canvas_ring(Canvas *canvas, Vec2 centre, float radius, float width, Color color) {
    const Rect area = bounds(centre, centre, radius + width);
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            const float distance = length(subtract((Vec2){(float)x, (float)y}, centre)) - radius;
            add_fading(&canvas->pixels[y][x], color, distance, width);
            if (fabsf(distance) > width + 1) {
                x += (int)(fabsf(distance) - width - 1); /* the ring is no nearer than that */
            }
        }
    }
}

void canvas_polygon(Canvas *canvas, Vec2 centre, int corners, float radius, float angle,
                    Color color) {
    const float side = TAU / (float)corners;
    for (int i = 0; i < corners; i++) {
        const float start = angle + side * (float)i;
        canvas_line(canvas, add(centre, polar(start, radius)),
                    add(centre, polar(start + side, radius)), 2.4f, color);
    }
}
