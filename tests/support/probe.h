/* Systems and services that note their calls in the journal: "+A" for the `init` of A, "A" for its
 * `update`, "-A" for its `destroy`. Their states also carry what a test wants done in each. */
#ifndef TESTS_PROBE_H
#define TESTS_PROBE_H

#include "fixture.h"

typedef void (*action_fn)(fr_registry *registry, void *context);

typedef struct probe {
    const char *name;
    const char *needs; /* optional: the name to inject into `dependency` */
    struct probe *dependency;
    fr_result init_result;
    action_fn on_init, on_update, on_destroy; /* optional; called after the note */
    void *context;
    int updates;
    float dt; /* of the latest update */
} probe;

/* Both point to `initial`, which is copied when they are registered. */
fr_system_vtable probe_system(const probe *initial);
fr_service_desc probe_service(const probe *initial);

/* These verify that they work. */
void add_probe_service(fr_registry *registry, probe initial);
void add_probe(fr_registry *registry, fr_pipeline_id pipeline, probe initial);
/* Appends a pipeline that has the probe's name, and the probe as its one system. */
fr_pipeline_id add_probe_pipeline(fr_registry *registry, float rate, bool catch_up, probe initial);
/* The same for a pipeline that runs every frame. */
fr_pipeline_id add_system(fr_registry *registry, probe initial);
/* A simulation pipeline named "Game", which catches up if it has a rate. `system` may be NULL. */
fr_pipeline_id add_simulation(fr_registry *registry, const fr_system_vtable *system, float rate);
/* Builds what is waiting, and clears the journal. */
void build_quietly(fr_registry *registry);
probe *probe_named(fr_registry *registry, const char *name);
fr_pipeline_info pipeline_info(const fr_registry *registry, fr_pipeline_id pipeline);

/* Runs a frame, which succeeds and leaves this in the journal. */
#define assert_frame(registry, dt, expected) assert_string_equal(run_frame(registry, dt), expected)
const char *run_frame(fr_registry *registry, float dt);

#endif
