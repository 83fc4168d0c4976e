/* What every contestant is asked to build and do, and the values it must use, so that all end
 * with the same world. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include "kernels.h"
#include "matrix.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FRAME_DT (1.0f / 60.0f)

enum {
    THINK_ROUNDS = 200,
    TAG_COUNT = 10,   /* archetype k has the tags whose bits are set in k */
    SURVIVORS = 1000, /* extra entities that WORK_DESTROY spares, to leave something to compare */
    CHILDREN_PER_NODE = 4
};

/* What one timed call does. */
typedef enum work {
    WORK_MOVE,       /* a frame of kernel_move alone */
    WORK_FRAME,      /* a frame of the seven kernels */
    WORK_THINK,      /* a frame of kernel_think alone */
    WORK_CREATE,     /* fills an empty world, one by one */
    WORK_SPAWN,      /* fills an empty world in one call */
    WORK_ADD_REMOVE, /* adds Health to every entity; the next call removes it */
    WORK_RECORDED,   /* the same, as a frame of one system */
    WORK_GET,        /* reads every Position, in shuffled order */
    WORK_DESTROY,    /* destroys all but the survivors, in shuffled order */
    WORK_PROPAGATE,  /* computes the world matrices of one tree */
    WORK_CHANGED,    /* moves the entities whose Velocity was written */
    WORK_TAKE,       /* retakes a snapshot */
    WORK_RESTORE,    /* restores a snapshot */
    WORK_HASH,       /* hashes the world */
    WORK_CHASE,      /* a frame that steers each unit toward another */
    WORK_FOREST,     /* a frame that moves the roots of many small trees, and propagates */
    WORK_SMALL_GAME, /* a frame of many small systems */
    WORK_STATUS,     /* a frame that reads four tags and flips some */
    WORK_BULLETS,    /* a frame that moves all and replaces some */
    WORK_RARE,       /* a frame that moves the few holders of a type */
    WORK_RELATIONS,  /* a frame in which some units change squad, and all squads are visited */
    WORK_SORTED,     /* a frame that moves all sprites, and draws them in order of y */
    WORK_SCENE,      /* fills an empty world from JSON */
    WORK_COUNT
} work;

/* How flecs keeps the type that the work is about. */
typedef enum technique {
    TECHNIQUE_TABLES, /* its default */
    TECHNIQUE_SPARSE,
    TECHNIQUE_DONT_FRAGMENT,
    TECHNIQUE_TOGGLE,
    TECHNIQUE_REFS, /* in tables, reached through an ecs_ref_t */
    TECHNIQUE_COUNT
} technique;

typedef struct scene {
    work kind;
    size_t entities;
    uint32_t threads;
    size_t archetypes; /* that share the entities equally; 0: one */
    size_t written;    /* neighbours that are written before each timed call */
    bool respawned;    /* every entity is replaced before each timed call; in a forest, 1% in it */
    bool watched;      /* Freyr tracks Position; for an add, it also observes, and Velocity owns */
    bool named;        /* each entity has a name */
    bool best;         /* each uses its fastest feature, instead of the calls of its tutorial */
    bool lookups;      /* Freyr gets through an fr_lookup, though that is not its fastest way */
    bool lambdas;      /* Freyr's systems are C++ lambdas */
    technique flecs;   /* which that is for flecs */
} scene;

/* Whether the two must end with the same world. */
bool scene_same_work(const scene *first, const scene *second);
/* Random, but always the same for a seed. */
size_t random_below(uint64_t seed, size_t bound);

/* Whether entities have Health and Sprite as well as Position and Velocity. */
bool scene_has_all_components(const scene *setup);
/* How many entities the world holds before the first call. */
size_t scene_population(const scene *setup);
size_t scene_archetypes(const scene *setup);
/* The first of the neighbours to write before call number `call`. */
size_t scene_first_written(const scene *setup, uint32_t call);
/* The entities' numbers in an order that is random, but always the same. The caller frees it. */
uint32_t *scene_shuffled(const scene *setup);

static inline Position start_position(size_t number) {
    const Position position = {(float)number, 1000.0f, 0.0f};
    return position;
}

static const Velocity start_velocity = {1.0f, 2.0f, 3.0f};
static const Health start_health = {50.0f, 100.0f, 1.0f};

static inline size_t parent_of(size_t node) {
    return (node - 1) / CHILDREN_PER_NODE;
}

/* A node's local matrix at call number `call`. */
LocalMatrix local_matrix(size_t node, uint32_t call);

/* Consecutive entities' components. Those that they lack are NULL. */
typedef struct columns {
    Position *position;
    Velocity *velocity;
    Health *health;
    Sprite *sprite;
} columns;

/* Gives `count` entities their starting values, numbering them from `first`. */
void columns_start(columns rows, size_t first, size_t count);
/* Changes every value that is there. */
void columns_change(columns rows, size_t count);

/* Folds in what WORK_GET read: cheap, and different for any other order. */
static inline uint64_t fold_position(uint64_t seen, const Position *position) {
    return seen * 3 + (uint64_t)(int32_t)position->x;
}

/* A world's digest is the sum of its entities' digests, so row order does not matter. */
uint64_t digest_rows(const Position *position, const Velocity *velocity, const Health *health,
                     const Sprite *sprite, size_t count);
uint64_t digest_matrices(const WorldMatrix *matrices, size_t count);

#ifdef __cplusplus
}
#endif

#endif
