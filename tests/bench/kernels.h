/* The benchmark's components and per-entity work. Compile kernels.c on its own, without LTO, and
 * link it to every contestant, so that all run the same machine code and only the ECS differs. */
#ifndef BENCH_KERNELS_H
#define BENCH_KERNELS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Position {
    float x, y, z;
} Position;
typedef struct Velocity {
    float x, y, z;
} Velocity;
typedef struct Health {
    float current, max, regen;
} Health;
typedef struct Sprite {
    float x, y, size, tint;
} Sprite;

/* The seven systems of a frame, in running order. */
void kernel_gravity(Velocity *velocity, size_t count, float dt);
void kernel_drag(Velocity *velocity, size_t count, float dt);
void kernel_move(Position *position, const Velocity *velocity, size_t count, float dt);
void kernel_bounce(const Position *position, Velocity *velocity, size_t count);
void kernel_regen(Health *health, size_t count, float dt);
void kernel_burn(Health *health, const Position *position, size_t count, float dt);
void kernel_sprite(Sprite *sprite, const Position *position, const Health *health, size_t count);

/* Compute-bound: `rounds` dependent divisions for each entity. */
void kernel_think(Position *position, size_t count, int rounds);

#ifdef __cplusplus
}
#endif

#endif
