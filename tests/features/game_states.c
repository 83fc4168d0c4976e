/* Enabling and disabling systems, and the pipelines of a simulation. */
#include "behaviour.h"

static const int frame_rates[] = {60, 20, 7, 144};

static fr_pipeline_id match;
static fr_pipeline_id replay;

static void play_until_ten(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    if (++FR_RESOURCE_MUT(r, Score)->value == 10) {
        verify_ok(fr_pipeline_set_enabled(r, match, false));
        verify_ok(fr_pipeline_set_enabled(r, replay, true));
    }
}

static void count_in_health(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    FR_RESOURCE_MUT(r, Health)->value++;
}

static const fr_system_vtable referee = {.name = "referee", .update = play_until_ten};
static const fr_system_vtable counter = {.name = "counter", .update = count_in_health};

static void register_pipelines(fr_registry *r) {
    fr_pipeline_desc desc = {"match", 60, true, {&referee}, true};
    assert_ok(fr_pipeline_register(r, &desc, FR_APPEND, &match));
    desc = (fr_pipeline_desc){NULL, 60, true, {&counter}, true};
    assert_ok(fr_pipeline_register(r, &desc, FR_APPEND, &replay));
}

static fr_registry *start_game(void) {
    fr_registry *r = suite_reopen((fr_registry_desc){0});
    register_pipelines(r);
    assert_ok(fr_pipeline_set_enabled(r, replay, false));
    assert_ok(FR_SET_RESOURCE(r, Score, {0}));
    assert_ok(FR_SET_RESOURCE(r, Health, {0}));
    return r;
}

static void play_a_second(fr_registry *r, int frames) {
    for (int i = 0; i < frames; i++) {
        assert_ok(fr_registry_update(r, 1.0F / (float)frames));
    }
}

static void a_game_ends_and_the_next_begins_at_one_tick_at_any_frame_rate(fr_registry *r) {
    for (size_t i = 0; i < COUNT_OF(frame_rates); i++) {
        r = start_game();
        play_a_second(r, frame_rates[i]);
        assert_int_equal(FR_RESOURCE(r, Score)->value, 10);
        assert_int_equal(FR_RESOURCE(r, Health)->value, 50);
    }
}

static void the_switches_rewind_with_the_world(fr_registry *r) {
    r = start_game();
    fr_snapshot *snapshot = fr_snapshot_create(r, &(fr_snapshot_desc){.without_time = true});
    assert_ok(fr_snapshot_take(r, snapshot));
    play_a_second(r, 20);
    assert_ok(fr_system_set_enabled(r, fr_system_id_of("counter"), false));
    assert_ok(fr_pipeline_set_rate(r, replay, 5));
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_true(pipeline_info(r, match).enabled && !pipeline_info(r, replay).enabled);
    assert_true(fr_system_enabled(r, fr_system_id_of("counter")));
    play_a_second(r, 7);
    assert_int_equal(FR_RESOURCE(r, Health)->value, 50);
    fr_snapshot_destroy(snapshot);
}

static void saved_switches_wait_for_their_systems_and_pipelines(fr_registry *r) {
    r = start_game();
    play_a_second(r, 20);
    assert_ok(fr_system_set_enabled(r, fr_system_id_of("counter"), false));
    assert_ok(fr_pipeline_set_rate(r, replay, 5));
    fr_bytes bytes = {0};
    assert_ok(fr_world_save(r, &bytes));
    fr_registry *joiner = fr_registry_create(NULL);
    assert_ok(fr_world_load(joiner, bytes.data, bytes.size, NULL));
    fr_bytes_release(r, &bytes);
    register_pipelines(joiner);
    assert_true(!pipeline_info(joiner, match).enabled && pipeline_info(joiner, replay).enabled);
    assert_false(fr_system_enabled(joiner, fr_system_id_of("counter")));
    assert_true(fr_system_enabled(joiner, fr_system_id_of("referee")));
    assert_true(pipeline_info(joiner, match).rate == 60 && pipeline_info(joiner, replay).rate == 5);
    fr_registry_destroy(joiner);
}

static void note_changes(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    verify_ok(fr_query_each(FR_QUERY(r, FR_CHANGED(Health)), note_health, NULL));
}

static void a_disabled_system_does_not_run_and_misses_nothing(fr_registry *r) {
    static const fr_system_vtable watcher = {.name = "watcher", .update = note_changes};
    const fr_system_id id = fr_system_id_of("watcher");
    assert_fails(fr_system_set_enabled(r, id, false), FR_ERROR_NOT_FOUND, "watcher");
    assert_false(fr_system_enabled(r, id));
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&watcher}}, 0, &match));
    create_health(r, 1);
    assert_ok(fr_registry_update(r, 1));
    assert_ok(fr_system_set_enabled(r, id, false));
    create_health(r, 2);
    assert_ok(fr_registry_update(r, 1));
    assert_ok(fr_pipeline_run(r, match, 1));
    assert_journal("1");
    assert_ok(fr_system_set_enabled(r, id, true));
    assert_ok(fr_registry_update(r, 1));
    assert_journal("2");
}

static void note_entities(fr_registry *r, void *context) {
    (void)context;
    note("%u", (unsigned)fr_entity_count(r));
    create_health(r, 1);
}

static void add_counting_pipeline(fr_registry *r, const char *name, float rate, bool simulation) {
    const probe initial = {.name = name, .on_update = simulation ? note_entities : NULL};
    const fr_system_vtable system = probe_system(&initial);
    const fr_pipeline_desc desc = {NULL, rate, rate > 0, {&system}, simulation};
    assert_ok(fr_pipeline_register(r, &desc, FR_APPEND, NULL));
}

static void a_presenting_catch_up_pipeline_parts_no_round_of_the_game(fr_registry *r) {
    add_counting_pipeline(r, "A", 0, true);
    add_counting_pipeline(r, "sparks", 4, false);
    add_counting_pipeline(r, "B", 0, true);
    build_quietly(r);
    assert_frame(r, 0.25F, "A 0 B 0 sparks");
}

static void nor_does_it_join_one(fr_registry *r) {
    add_counting_pipeline(r, "sparks", 8, false);
    add_counting_pipeline(r, "A", 4, true);
    build_quietly(r);
    assert_frame(r, 0.25F, "sparks A 0 sparks");
}

static void start_replay(fr_registry *r, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(fr_pipeline_set_enabled(r, replay, true));
}

static void count_up_to_a_limit(fr_registry *r, void *self, float dt) {
    count_in_health(r, self, dt);
    verify_ok(fr_pipeline_set_enabled(r, replay, FR_RESOURCE(r, Health)->value < 10000));
}

static void a_slow_step_may_start_a_far_faster_pipeline(fr_registry *r) {
    static const fr_system_vtable starter = {.name = "starter", .update = start_replay};
    static const fr_system_vtable fast = {.name = "fast", .update = count_up_to_a_limit};
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){"slow", 0.125F, true, {&starter}, true},
                                   FR_APPEND, NULL));
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){"fast", 8192, true, {&fast}, true},
                                   FR_APPEND, &replay));
    assert_ok(fr_pipeline_set_enabled(r, replay, false));
    assert_ok(FR_SET_RESOURCE(r, Health, {0}));
    for (int frame = 0; frame < 43; frame++) {
        assert_ok(fr_registry_update(r, 3.0F / 16));
    }
    assert_int_equal(FR_RESOURCE(r, Health)->value, 8192 / 16);
}

static void slow_down_at_two(fr_registry *r, void *self, float dt) {
    (void)self;
    note("%.0f", (double)(1 / dt));
    verify_ok(++FR_RESOURCE_MUT(r, Score)->value == 2 ? fr_pipeline_set_rate(r, match, 2) : FR_OK);
}

static void a_rate_holds_from_the_next_step_at_any_frame_rate(fr_registry *r) {
    static const fr_system_vtable pacer = {.name = "pacer", .update = slow_down_at_two};
    for (size_t i = 0; i < COUNT_OF(frame_rates); i++) {
        r = suite_reopen((fr_registry_desc){0});
        const fr_pipeline_desc desc = {"match", 60, true, {&pacer}, true};
        assert_ok(fr_pipeline_register(r, &desc, FR_APPEND, &match));
        assert_ok(FR_SET_RESOURCE(r, Score, {0}));
        play_a_second(r, frame_rates[i]);
        play_a_second(r, frame_rates[i]);
        assert_journal("60 60 2 2 2");
    }
}

static void speed_up_replay(fr_registry *r, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(fr_pipeline_set_rate(r, replay, 10));
}

static void a_higher_rate_brings_no_burst_of_steps(fr_registry *r) {
    static const fr_system_vtable pacer = {.name = "pacer", .update = speed_up_replay};
    for (size_t i = 0; i < COUNT_OF(frame_rates); i++) {
        r = suite_reopen((fr_registry_desc){0});
        assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){"pacer", 2, true, {&pacer}, true},
                                       FR_APPEND, NULL));
        assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){"slow", 1, true, {&counter}, true},
                                       FR_APPEND, &replay));
        assert_ok(FR_SET_RESOURCE(r, Health, {0}));
        play_a_second(r, frame_rates[i]);
        assert_int_equal(FR_RESOURCE(r, Health)->value, 6);
    }
}

static void a_switch_costs_another_pipeline_no_step(fr_registry *r) {
    static const fr_system_vtable starter = {.name = "starter", .update = start_replay};
    const fr_pipeline_desc pipelines[] = {{"slow", 1 / 10.005F, true, {&starter}, true},
                                          {"other", 1 / 10.0101F, true, {&counter}, true},
                                          {"fast", 8000, true, .simulation = true}};
    for (size_t i = 0; i < COUNT_OF(pipelines); i++) {
        assert_ok(fr_pipeline_register(r, &pipelines[i], FR_APPEND, &replay));
    }
    assert_ok(fr_pipeline_set_enabled(r, replay, false));
    assert_ok(FR_SET_RESOURCE(r, Health, {0}));
    for (int frame = 0; frame < 1010; frame++) {
        assert_ok(fr_registry_update(r, 0.01F));
    }
    assert_int_equal(FR_RESOURCE(r, Health)->value, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_game_ends_and_the_next_begins_at_one_tick_at_any_frame_rate),
        TEST(the_switches_rewind_with_the_world),
        TEST(saved_switches_wait_for_their_systems_and_pipelines),
        TEST(a_disabled_system_does_not_run_and_misses_nothing),
        TEST(a_presenting_catch_up_pipeline_parts_no_round_of_the_game),
        TEST(nor_does_it_join_one),
        TEST(a_slow_step_may_start_a_far_faster_pipeline),
        TEST(a_rate_holds_from_the_next_step_at_any_frame_rate),
        TEST(a_higher_rate_brings_no_burst_of_steps),
        TEST(a_switch_costs_another_pipeline_no_step),
    };
    return RUN_SUITE(tests);
}
