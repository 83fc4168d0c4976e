#include "probe.h"

#include "journal.h"
#include "suite.h"

static void act(fr_registry *registry, const probe *self, const char *mark, action_fn action) {
    note("%s%s", mark, self->name);
    if (action != NULL) {
        action(registry, self->context);
    }
}

static fr_result init_probe(fr_registry *registry, void *state) {
    const probe *self = state;
    act(registry, self, "+", self->on_init);
    return self->init_result;
}

static void destroy_probe(fr_registry *registry, void *state) {
    const probe *self = state;
    act(registry, self, "-", self->on_destroy);
}

static void update_probe(fr_registry *registry, void *state, float dt) {
    probe *self = state;
    self->updates++;
    self->dt = dt;
    act(registry, self, "", self->on_update);
}

static fr_injection injection_of(const probe *initial) {
    const fr_injection injection = FR_INJECT(probe, dependency, initial->needs);
    return initial->needs != NULL ? injection : (fr_injection){0};
}

fr_system_vtable probe_system(const probe *initial) {
    return (fr_system_vtable){.name = initial->name,
                              .state_size = sizeof *initial,
                              .initial_state = initial,
                              .inject = {injection_of(initial)},
                              .init = init_probe,
                              .destroy = destroy_probe,
                              .update = update_probe};
}

fr_service_desc probe_service(const probe *initial) {
    const fr_system_vtable system = probe_system(initial);
    return (fr_service_desc){system.name,        NULL,        system.state_size, initial,
                             {system.inject[0]}, system.init, system.destroy};
}

void add_probe_service(fr_registry *registry, probe initial) {
    const fr_service_desc desc = probe_service(&initial);
    verify_ok(fr_service_register(registry, &desc));
}

void add_probe(fr_registry *registry, fr_pipeline_id pipeline, probe initial) {
    const fr_system_vtable vtable = probe_system(&initial);
    verify_ok(fr_system_register(registry, &vtable, pipeline, FR_APPEND));
}

fr_pipeline_id add_probe_pipeline(fr_registry *registry, float rate, bool catch_up, probe initial) {
    const fr_system_vtable vtable = probe_system(&initial);
    const fr_pipeline_desc desc = {initial.name, rate, catch_up, .systems = {&vtable}};
    fr_pipeline_id id = {0};
    verify_ok(fr_pipeline_register(registry, &desc, FR_APPEND, &id));
    return id;
}

fr_pipeline_id add_system(fr_registry *registry, probe initial) {
    return add_probe_pipeline(registry, 0, false, initial);
}

fr_pipeline_id add_simulation(fr_registry *registry, const fr_system_vtable *system, float rate) {
    const fr_pipeline_desc game = {.name = "Game",
                                   .rate = rate,
                                   .catch_up = rate > 0,
                                   .systems = {system},
                                   .simulation = true};
    fr_pipeline_id id;
    assert_ok(fr_pipeline_register(registry, &game, FR_APPEND, &id));
    return id;
}

void build_quietly(fr_registry *registry) {
    verify_ok(fr_registry_build(registry));
    journal_clear();
}

probe *probe_named(fr_registry *registry, const char *name) {
    probe *found = fr_service_get(registry, name);
    verify(found != NULL);
    return found;
}

fr_pipeline_info pipeline_info(const fr_registry *registry, fr_pipeline_id pipeline) {
    fr_pipeline_info info = {0};
    verify(fr_pipeline_get(registry, pipeline, &info));
    return info;
}

const char *run_frame(fr_registry *registry, float dt) {
    verify_ok(fr_registry_update(registry, dt));
    return journal_take();
}
