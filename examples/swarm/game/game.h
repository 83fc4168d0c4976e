/* The simulation's components, resources and systems. It knows nothing of SDL or of drawing.
 *
 * All that it remembers is in the world, none of it in system state: that is what lets a snapshot
 * rewind it and a save file resume it. Distances are in pixels and times in seconds.
 */
#ifndef SWARM_GAME_H
#define SWARM_GAME_H

#include "example.h"
#include "vec2.h"

enum {
    ARENA_WIDTH = 3840,
    ARENA_HEIGHT = 2160,
    PHYSICS_RATE = 60,
    AI_RATE = 10,
    FLOCK_COUNT = 6,
    FULL_SHIELD = 100,
    MOST_NOVAS = 3
};

/* ---- Components ---- */

typedef struct Body { /* relative to the parent, if there is one */
    Vec2 position, velocity;
} Body;

typedef struct Pose { /* Body in the arena, for all but the enemies and sparks */
    Vec2 position, velocity;
} Pose;

typedef struct Orbit { /* circles the parent */
    float radius, angle, turn_rate;
} Orbit;

typedef struct Lifetime {
    float left, total;
} Lifetime;

typedef struct Enemy {
    Vec2 wish;   /* the velocity that the AI wants; flocking has its say too */
    float range; /* how far from its queen it likes to be */
    uint32_t flock;
} Enemy;

typedef struct Queen { /* leads a flock, and is the parent of her guards */
    Vec2 goal;
    uint32_t flock;
} Queen;

typedef struct Armor { /* on queens and guards */
    float points, full, radius;
    float flash; /* 1 when hit, then fading */
} Armor;

typedef struct Weapon { /* kills the enemies that it touches */
    float radius, growth;
    uint32_t kills_left; /* it is destroyed when they run out; 0 for no limit */
    float damage;        /* to armor, which it does not survive; 0 to pass through */
} Weapon;

typedef struct Ship { /* the parent of its drones */
    Vec2 aim;
    float shield, reload;
    float hurt;  /* rises toward 1 with each hit, and fades */
    float novas; /* whole ones are ready */
} Ship;

typedef struct Spark {
    uint32_t flock; /* for its colour; FLOCK_COUNT for the ship's */
} Spark;

FR_TYPE(Vec2);
FR_TYPE(Body);
FR_TYPE(Pose);
FR_TYPE(Orbit);
FR_TYPE(Lifetime);
FR_TYPE(Enemy);
FR_TYPE(Queen);
FR_TYPE(Armor);
FR_TYPE(Weapon);
FR_TYPE(Ship);
FR_TYPE(Spark);
FR_TAG(Bullet);
FR_TAG(Drone);
FR_TAG(Nova);

/* ---- Resources ---- */

typedef struct Game {
    uint32_t step, random;
    uint32_t score, wave, wave_start; /* the last is a step */
    uint32_t missing[FLOCK_COUNT];    /* enemies to hatch */
    Vec2 focus;                       /* where the ship is, or was lost */
    float shake;
    fr_entity ship; /* dead once the game is over */
    fr_entity queen_prefab, bullet_prefab;
} Game;

FR_TYPE(Game);

/* ---- The "controls" service: what the player wants, from a keyboard or from a script ---- */

typedef struct Controls {
    Vec2 move, aim;
    bool fire, rewind;
    bool nova; /* stays set until a step uses it, as a frame may have no step */
} Controls;

/* ---- Systems, by file ---- */

extern const fr_system_vtable pilot_system, autopilot_system;                 /* ship.c */
extern const fr_system_vtable flocking_system, tactics_system;                /* enemies.c */
extern const fr_system_vtable queen_system;                                   /* queens.c */
extern const fr_system_vtable grid_system;                                    /* grid.c */
extern const fr_system_vtable combat_system;                                  /* combat.c */
extern const fr_system_vtable motion_system, hierarchy_system, expiry_system; /* motion.c */
extern const fr_system_vtable history_system;                                 /* history.c */

/* Registers the pipelines "input" (with this system), "physics" and "ai", and fills the world. */
void game_start(fr_registry *registry, const fr_system_vtable *input, uint32_t enemies);
/* Stops or resumes "physics" and "ai". */
void game_set_running(fr_registry *registry, bool running);

/* Adds `count` enemies to a flock, in a disc. */
void hatch_enemies(fr_registry *registry, uint32_t flock, uint32_t count, Vec2 centre,
                   float radius);
/* An expanding ring that kills every enemy it reaches. */
void set_off_nova(fr_registry *registry, Vec2 at);
/* The middle of where a flock's queen roams. */
Vec2 territory_of(uint32_t flock);
/* The flock of a queen or guard. */
uint32_t flock_of(fr_registry *registry, fr_entity armored);
/* Creates a queen for each flock, at these places. */
void start_wave(fr_registry *registry, const Vec2 places[FLOCK_COUNT]);

static inline Vec2 keep_in_arena(Vec2 position, float margin) {
    return (Vec2){clamp(position.x, margin, ARENA_WIDTH - margin),
                  clamp(position.y, margin, ARENA_HEIGHT - margin)};
}

#endif
