/* What the benchmark asks of Freyr, the flat arrays and each peer. */
#ifndef BENCH_CONTESTANT_H
#define BENCH_CONTESTANT_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each contestant defines its own. */
typedef struct world world;

/* How a contestant does one kind of work. Only `run` is timed. */
typedef struct job {
    world *(*open)(const scene *setup);
    void (*prepare)(world *self); /* optional: the writes that come before each run */
    void (*run)(world *self);
    uint64_t (*digest)(world *self); /* equal for all contestants after equally many runs */
    void (*close)(world *self);
} job;

typedef struct contestant {
    const char *version;
    /* `run` is NULL if it sits this scene out. */
    job (*job_for)(const scene *setup);
} contestant;

extern const contestant with_freyr;
extern const contestant with_arrays;
extern const contestant with_flecs;
extern const contestant with_entt;

#ifdef __cplusplus
}
#endif

#endif
