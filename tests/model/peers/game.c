/* A random game: simulation systems, listeners and observers that take the program's actions. */
#include "peers.h"

#include <string.h>

#include "ledger.h"
#include "seeds.h"

enum {
    PIPELINES = 3,
    HOSTS = TICKS * 8 /* more registries than a peer ever opens */
};

static const char *const system_names[SYSTEMS] = {"g0", "g1", "g2", "g3", "g4"};
static const float rates[] = {0, 0, 60, 60, 25, 90};

/* Numbers up to SYSTEMS - 1 belong to the systems, and the last to code outside them. */
static uint32_t owners[SYSTEMS + 1] = {0, 1, 2, 3, 4, 5};

static struct {
    match playing;
    fr_pipeline_id pipelines[PIPELINES];
    fr_bytes level;
    bool restarts; /* whether the first system is replaced by a namesake now and then */
    /* The contexts of the hooks, which snapshots keep. NULL once the registry is gone. */
    fr_registry *hosts[HOSTS];
    uint32_t host_count;
} game;

/* The same numbers in each registry of both peers. */
static actor designer(uint32_t part) {
    return (actor){.random = fold(game.playing.seed, 100 + part)};
}

/* ---- Callbacks ---- */

/* Returns what to put back. */
static bool read_as(uint32_t owner) {
    const bool before = program.has_reader;
    program.has_reader = owner < SYSTEMS;
    return before;
}

static void on_event(fr_registry *registry, const void *event, void *context) {
    (void)registry;
    const uint32_t *owner = context;
    const bool before = read_as(*owner);
    hear(event, *owner);
    program.has_reader = before;
}

static void on_change(fr_registry *registry, const fr_change *change, void *context) {
    (void)registry;
    const uint32_t *owner = context;
    const bool before = read_as(*owner);
    observe("observer", change, *owner);
    program.has_reader = before;
}

static void subscribe(uint32_t owner) {
    actor a = designer(owner);
    fr_registry *r = program.registry;
    /* Restarting a system would change its place among the listeners, which does not go back. */
    const bool listens = owner != 0 || !game.restarts;
    if (one_in(&a, 2) && listens) {
        const fr_type type = program.event_types[below(&a, EVENT_TYPES)];
        assert_ok(fr_event_subscribe(r, type, on_event, &owners[owner], NULL));
    }
    if (one_in(&a, 2) && listens) {
        const fr_observer_desc desc = {kind_type(pick_kind(&a)), on_change, on_change, on_change,
                                       &owners[owner]};
        assert_ok(fr_observer_register(r, &desc, NULL));
    }
    while (owner < SYSTEMS && one_in(&a, 2)) {
        assert_ok(fr_component_removed(r, kind_type(pick_kind(&a)), NULL, NULL));
    }
}

static fr_result on_init(fr_registry *registry, void *self) {
    (void)registry;
    subscribe(*(const uint32_t *)self);
    return FR_OK;
}

static void restart_system(void);

static void run_hook(fr_registry *registry, void *self, float dt) {
    (void)registry;
    const uint32_t *owner = self;
    const bool before = read_as(*owner);
    trace("hook of", *owner);
    trace("  dt", (uint64_t)(dt * 1e6f));
    if (game.restarts && dt > 0 && one_in(&program.driver, 20)) {
        restart_system();
    }
    if (game.playing.quiet) {
        quiet_read(*owner);
    }
    act(FR_NO_ENTITY, game.playing.quiet ? 1 : 5);
    program.has_reader = before;
}

static void on_destroy(fr_registry *registry, void *self) {
    if (game.hosts[game.host_count - 1] != NULL) {
        run_hook(registry, self, 0);
    }
}

static fr_system_vtable system_of(uint32_t owner) {
    return (fr_system_vtable){.name = system_names[owner],
                              .state_size = sizeof owner,
                              .initial_state = &owners[owner],
                              .init = on_init,
                              .destroy = on_destroy,
                              .pre_update = owner == 1 ? run_hook : NULL,
                              .update = run_hook,
                              .post_update = owner == 4 ? run_hook : NULL};
}

static void destroy_owned(void *context, void *value) {
    fr_registry *const *host = context;
    const uint64_t number = deed_read(value);
    if (*host != NULL && number % 4 == 1) {
        fr_event_post(*host, program.event_types[1], &number);
    }
    deed_drop(value);
}

/* ---- Actions that the model does not know ---- */

static void switch_system(void) {
    actor *a = &program.driver;
    const fr_system_id system = fr_system_id_of(system_names[below(a, SYSTEMS)]);
    trace("system was enabled", fr_system_enabled(program.registry, system));
    assert_ok(fr_system_set_enabled(program.registry, system, !one_in(a, 4)));
}

static void switch_pipeline(void) {
    actor *a = &program.driver;
    const fr_pipeline_id id = game.pipelines[below(a, PIPELINES)];
    fr_pipeline_info info;
    assert_true(fr_pipeline_get(program.registry, id, &info));
    trace("pipeline was enabled", info.enabled);
    trace("  rate", (uint64_t)info.rate);
    trace("  alpha", (uint64_t)(info.alpha * 1e6f));
    assert_ok(one_in(a, 3) ? CALL(pipeline_set_rate, id, rates[below(a, COUNT_OF(rates))])
                           : CALL(pipeline_set_enabled, id, !one_in(a, 4)));
}

void ask_about_resource(void) {
    const fr_type type = kind_type(pick_resource(&program.driver));
    if (program.has_reader) {
        trace("resource_changed", fr_resource_changed(program.registry, type));
    }
}

static void close_log(void) {
    const fr_type type = kind_type(pick_kind(&program.driver));
    if (program.has_reader) {
        trace("removed_end", fr_component_removed_end(program.registry, type));
    }
}

void read_parents(void) {
    if (!program.has_reader || game.playing.seed % 2 == 0) {
        return;
    }
    const fr_term term = {FR_ID(fr_parent),
                          one_in(&program.driver, 2) ? FR_TERM_CHANGED : FR_TERM_ADDED};
    for (fr_view view = fr_query_begin(FR_QUERY(program.registry, term)); fr_query_next(&view);) {
        for (uint32_t i = 0; i < view.count; i++) {
            trace("new child", view.entities[i]);
            trace("  of", FR_ROW(&view, fr_parent, i)->entity);
        }
    }
    const fr_entity *entities = NULL;
    size_t count = 0;
    assert_ok(fr_component_removed(program.registry, FR_ID(fr_parent), &entities, &count));
    for (size_t i = 0; i < count; i++) {
        trace("former child", entities[i]);
    }
}

static void merge_level(void) {
    if (game.level.data != NULL && fr_entity_count(program.registry) < program.population) {
        const fr_load_desc desc = {.merge = true};
        trace("merge", CALL(world_load, game.level.data, game.level.size, &desc));
    }
}

/* It is registered again at once, since that is the program's part and does not go back. */
static void unregister_type(void) {
    static const kind kinds[] = {KIND_A, KIND_B, KIND_LOCAL, KIND_TAG, KIND_WORLD};
    const kind k = trace("unregister", kinds[below(&program.driver, COUNT_OF(kinds))]);
    fr_registry_execute_tasks(program.registry);
    trace("unregistered", CALL(component_unregister, kind_type(k)));
    const fr_component_desc desc = {.type = kind_type(k), .sparse = true};
    assert_ok(kind_in(program.sparse, k) ? CALL(component_register, &desc) : FR_OK);
    kind_describe(program.registry, k);
}

static void restart_system(void) {
    const fr_system_vtable system = system_of(0);
    trace("restart", 0);
    assert_ok(fr_system_unregister(program.registry, fr_system_id_of(system.name)));
    assert_ok(fr_system_register(program.registry, &system, game.pipelines[0], 0));
}

static void take_own_action(void) {
    static const weighted_action actions[] = {
        {switch_system, 4}, {switch_pipeline, 4}, {ask_about_resource, 6},
        {close_log, 2},     {merge_level, 1},     {propagate, 4},
        {iterate, 8},       {read_parents, 4}};
    take_one_of(&program.driver, actions, COUNT_OF(actions));
}

/* ---- Setting up ---- */

fr_registry_desc game_invent(const match *m) {
    memset(&game, 0, sizeof game);
    game.playing = *m;
    game.restarts = m->seed % 3 == 0;
    program = (program_state){.calls = &freyr_api,
                              .on_freyr = true,
                              .own_action = take_own_action,
                              .driver = {.random = fold(m->seed, 0)}};
    const fr_registry_desc desc = invent_registry();
    if (m->quiet) {
        quiet_invent();
    }
    invent_queries();
    return desc;
}

void game_open(const fr_registry_desc *desc) {
    program.registry = fr_registry_create(desc);
    assert_non_null(program.registry);
    assert_true(game.host_count < HOSTS);
    fr_registry **host = &game.hosts[game.host_count++];
    *host = program.registry;
    kinds_register(&freyr_api, program.registry, program.sparse);
    fr_component_desc posting = deed_hooks(kind_type(KIND_OWNED));
    posting.destroy = destroy_owned;
    posting.context = (void *)host;
    posting.sparse = kind_in(program.sparse, KIND_OWNED);
    assert_ok(fr_component_register(program.registry, &posting));
    register_relations();
    keep_queries();
}

/* Neighbouring pipelines share a system. */
static void register_pipeline(uint32_t number) {
    static const char *const names[PIPELINES] = {"input", "physics", "rules"};
    actor a = designer(SYSTEMS + 1 + number);
    fr_pipeline_desc desc = {.name = one_in(&a, 2) ? names[number] : NULL,
                             .simulation = game.playing.simulation};
    desc.rate = rates[below(&a, COUNT_OF(rates))];
    desc.catch_up = desc.rate > 0 && !one_in(&a, 3);
    fr_system_vtable systems[SYSTEMS - PIPELINES + 1];
    for (uint32_t i = 0; i < COUNT_OF(systems); i++) {
        systems[i] = system_of(number + i);
        desc.systems[i] = &systems[i];
    }
    assert_ok(fr_pipeline_register(program.registry, &desc, FR_APPEND, &game.pipelines[number]));
}

void game_register_systems(void) {
    subscribe(SYSTEMS);
    for (uint32_t number = 0; number < PIPELINES; number++) {
        register_pipeline(number);
    }
}

void game_populate(void) {
    get_readers();
    create_first_entity();
    if (game.playing.quiet) {
        quiet_populate();
        return;
    }
    for (int i = 0; i < 40; i++) {
        change_something(&program.driver);
        if (i == 10) {
            assert_ok(fr_world_save(program.registry, &game.level));
        }
    }
}

/* ---- Playing ---- */

uint64_t game_tick(void) {
    /* One peer may have had a sync point since the input, so the frame may not depend on what its
     * callbacks draw, nor on the failures that it reports. */
    actor clock = {.random = fold(game.playing.seed, program.tick++)};
    const float dt = (float)below(&clock, 40) / 1000;
    if (one_in(&clock, 4)) {
        fr_pipeline_run(program.registry, game.pipelines[below(&clock, PIPELINES)], dt);
    } else {
        fr_registry_update(program.registry, dt);
    }
    trace_world();
    assert_ok(game.restarts ? fr_registry_build(program.registry) : FR_OK);
    uint64_t hash = 0;
    assert_ok(fr_world_hash(program.registry, &hash));

    program.fuel = game.playing.quiet ? below(&clock, 2) : 50;
    program.tickets_used = 0;
    if (one_in(&clock, 30)) {
        unregister_type();
    }
    if (game.playing.quiet) {
        quiet_change();
    } else {
        act(FR_NO_ENTITY, 4);
    }
    return hash;
}

void game_resume(const program_state *earlier) {
    fr_registry *registry = program.registry;
    memcpy(&program, earlier, sizeof program);
    program.registry = registry;
    get_readers();
    if (program.driver.kept.type != 0) {
        program.driver.kept = fr_lookup_of(registry, program.driver.kept.type);
    }
}

void game_release_level(void) {
    fr_bytes_release(program.registry, &game.level);
}

void game_close(void) {
    game.hosts[game.host_count - 1] = NULL;
    fr_registry_destroy(program.registry);
    program.registry = NULL;
}
