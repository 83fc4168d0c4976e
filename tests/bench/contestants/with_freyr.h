/* The Freyr world that its jobs, and the `scaling` workload, are built on. */
#ifndef BENCH_WITH_FREYR_H
#define BENCH_WITH_FREYR_H

#include "contestant.h"

#include <freyr.h>

#ifdef __cplusplus
extern "C" {
#endif

FR_TYPE(Position);
FR_TYPE(Velocity);
FR_TYPE(Health);
FR_TYPE(Sprite);

struct world {
    scene setup;
    fr_registry *registry; /* any failure in it ends the program */
    fr_pipeline_id pipeline;
    fr_type tags[TAG_COUNT];
    fr_entity *handles; /* by number, or shuffled; NULL where the work needs none */
    uint32_t calls;
    uint64_t seen;
    fr_snapshot *snapshot;
    uint64_t hash;
};

/* What one system queues each frame. */
typedef struct pass {
    const char *name;
    fr_query *query;
    fr_view_fn fn;
} pass;

enum {
    FRAME_PASSES = 7
};

world *freyr_open_empty(const scene *setup);
void freyr_make_sparse(fr_registry *registry, fr_type type);
void freyr_describe_components(fr_registry *r);
world *freyr_open_populated(const scene *setup);
/* Also keeps the handles, by number. */
world *freyr_open_with_handles(const scene *setup);
/* Spawns the scene's archetypes, numbering the entities from `first`. */
void freyr_populate(world *self, size_t count, size_t first);
uint64_t freyr_digest(world *self);
void freyr_close(world *self);

/* The seven kernels, in running order. */
void freyr_frame_passes(fr_registry *registry, pass passes[FRAME_PASSES]);
/* Registers a system that queues the pass each frame, with the world as its context. */
void freyr_add_system(world *self, pass queued);
pass freyr_move_pass(fr_registry *registry);
void freyr_move(const fr_view *view, void *context);
void freyr_run_frame(world *self);
void freyr_run_create(world *self);
void freyr_run_add_remove(world *self);

extern const job freyr_propagate, freyr_forest, freyr_changed, freyr_watched_create,
    freyr_watched_add_remove;
extern const job freyr_chase, freyr_status, freyr_bullets, freyr_rare, freyr_small_game;
extern const job freyr_take, freyr_restore, freyr_hash;
extern const job freyr_relations, freyr_sorted, freyr_scene;

/* A frame's world, whose seven systems are lambdas. */
world *freyr_open_lambdas(const scene *setup);

#ifdef __cplusplus
}
#endif

#endif
