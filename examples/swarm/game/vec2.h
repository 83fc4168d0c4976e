/* Two-dimensional vectors. */
#ifndef SWARM_VEC2_H
#define SWARM_VEC2_H

#include <math.h>
#include <stdbool.h>

#define TAU 6.2831853f

typedef struct Vec2 {
    float x, y;
} Vec2;

/* Unlike fminf and fmaxf, this needs no library call. NaN gives `low`. */
static inline float clamp(float value, float low, float high) {
    const float raised = value > low ? value : low;
    return raised < high ? raised : high;
}

static inline Vec2 add(Vec2 a, Vec2 b) {
    return (Vec2){a.x + b.x, a.y + b.y};
}

static inline Vec2 subtract(Vec2 a, Vec2 b) {
    return (Vec2){a.x - b.x, a.y - b.y};
}

static inline Vec2 scale(Vec2 v, float factor) {
    return (Vec2){v.x * factor, v.y * factor};
}

static inline Vec2 add_scaled(Vec2 a, Vec2 b, float factor) {
    return add(a, scale(b, factor));
}

/* The point that lies `share` of the way from a to b. */
static inline Vec2 toward(Vec2 a, Vec2 b, float share) {
    return add_scaled(a, subtract(b, a), share);
}

static inline float length_squared(Vec2 v) {
    return v.x * v.x + v.y * v.y;
}

static inline float length(Vec2 v) {
    return sqrtf(length_squared(v));
}

static inline bool within(Vec2 a, Vec2 b, float distance) {
    return length_squared(subtract(a, b)) < distance * distance;
}

/* A zero vector stays zero. */
static inline Vec2 with_length(Vec2 v, float wanted) {
    return scale(v, wanted / (length(v) + 1e-6f));
}

static inline Vec2 quarter_turn(Vec2 v) {
    return (Vec2){-v.y, v.x};
}

static inline Vec2 polar(float angle, float radius) {
    return (Vec2){cosf(angle) * radius, sinf(angle) * radius};
}

static inline float angle_of(Vec2 v) {
    return atan2f(v.y, v.x);
}

#endif
