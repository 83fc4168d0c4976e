/* A registry that loads a running game finds each piece of its simulation's state again. */
#include "behaviour.h"

static void send_world(fr_registry *host, fr_registry *joiner) {
    fr_bytes bytes = {0};
    assert_ok(fr_world_save(host, &bytes));
    assert_ok(fr_world_load(joiner, bytes.data, bytes.size, NULL));
    fr_bytes_release(host, &bytes);
}

/* ---- Accumulators ---- */

static float alpha_after_load(const fr_bytes *bytes, bool renders_first) {
    fr_registry *r = fr_registry_create(NULL);
    fr_pipeline_id id = {0};
    fr_pipeline_info info = {0};
    if (renders_first) {
        assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){0}, FR_APPEND, NULL));
    }
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.rate = 1, .simulation = true}, FR_APPEND,
                                   &id));
    assert_ok(fr_world_load(r, bytes->data, bytes->size, NULL));
    assert_true(fr_pipeline_get(r, id, &info));
    fr_registry_destroy(r);
    return info.alpha;
}

static void an_unnamed_simulation_finds_its_accumulator(fr_registry *r) {
    for (int simulation = 0; simulation < 2; simulation++) {
        r = suite_reopen((fr_registry_desc){0});
        const fr_pipeline_desc desc = {.rate = 1, .simulation = simulation != 0};
        fr_bytes bytes = {0};
        assert_ok(fr_pipeline_register(r, &desc, FR_APPEND, NULL));
        assert_ok(fr_registry_update(r, 0.25F));
        assert_ok(fr_world_save(r, &bytes));
        assert_true(alpha_after_load(&bytes, false) == 0.25F);
        assert_true(alpha_after_load(&bytes, true) == (simulation != 0 ? 0.25F : 0));
        fr_bytes_release(r, &bytes);
    }
}

static void an_accumulator_waits_for_its_pipeline_and_is_saved_again(fr_registry *r) {
    const fr_pipeline_desc desc = {.rate = 1, .simulation = true};
    assert_ok(fr_pipeline_register(r, &desc, FR_APPEND, NULL));
    assert_ok(fr_registry_update(r, 0.25F));
    fr_registry *joiner = fr_registry_create(NULL);
    fr_bytes bytes = {0};
    send_world(r, joiner);
    assert_ok(fr_world_save(joiner, &bytes));
    assert_true(alpha_after_load(&bytes, false) == 0.25F);
    fr_bytes_release(joiner, &bytes);
    fr_pipeline_id id = {0};
    assert_ok(fr_pipeline_register(joiner, &desc, FR_APPEND, &id));
    assert_true(pipeline_info(joiner, id).alpha == 0.25F);
    fr_registry_destroy(joiner);
}

static void a_presenting_namesake_keeps_its_time_to_itself(fr_registry *r) {
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){"Game", .rate = 1}, FR_APPEND, NULL));
    add_simulation(r, NULL, 4);
    assert_ok(fr_registry_update(r, 0.25F));
    fr_registry *joiner = fr_registry_create(NULL);
    const fr_pipeline_id id = add_simulation(joiner, NULL, 4);
    send_world(r, joiner);
    assert_true(pipeline_info(joiner, id).alpha == 0);
    fr_registry_destroy(joiner);
}

static void a_waiting_accumulator_outlasts_a_restore_without_time(fr_registry *r) {
    add_simulation(r, NULL, 1);
    assert_ok(fr_registry_update(r, 0.25F));
    fr_registry *joiner = fr_registry_create(NULL);
    send_world(r, joiner);
    fr_snapshot *snapshot = fr_snapshot_create(joiner, &(fr_snapshot_desc){.without_time = true});
    assert_ok(fr_snapshot_take(joiner, snapshot));
    assert_ok(fr_snapshot_restore(joiner, snapshot));
    assert_true(pipeline_info(joiner, add_simulation(joiner, NULL, 1)).alpha == 0.25F);
    fr_snapshot_destroy(snapshot);
    fr_registry_destroy(joiner);
}

/* ---- Readers ---- */

static size_t count_changed(fr_registry *r, uint32_t batch_size) {
    const fr_query_desc desc = {.terms = {FR_CHANGED(Health)}, .batch_size = batch_size};
    atomic_size_t rows = 0;
    verify_ok(fr_query_each(fr_query_get(r, &desc), count_rows, &rows));
    return rows;
}

static fr_result skip_what_is_there(fr_registry *r, void *self) {
    (void)self;
    count_changed(r, 0);
    fr_resource_changed(r, FR_ID(Score));
    return FR_OK;
}

static void note_news(fr_registry *r, void *self, float dt) {
    (void)self, (void)dt;
    note("%zu", count_changed(r, 0));
    note("%d", fr_resource_changed(r, FR_ID(Score)));
}

static const fr_system_vtable skipper = {
    .name = "skipper", .init = skip_what_is_there, .update = note_news};

static void a_joiners_init_uses_up_nothing(fr_registry *r) {
    add_simulation(r, &skipper, 0);
    create_health(r, 1);
    assert_ok(fr_registry_build(r));
    create_health(r, 2);
    assert_ok(FR_SET_RESOURCE(r, Score, {1}));
    for (int loads_first = 0; loads_first < 2; loads_first++) {
        fr_registry *joiner = fr_registry_create(NULL);
        if (loads_first) {
            send_world(r, joiner);
        }
        add_simulation(joiner, &skipper, 0);
        send_world(loads_first ? joiner : r, joiner);
        assert_frame(joiner, 1, "1 1");
        assert_frame(joiner, 1, "0 0");
        fr_registry_destroy(joiner);
    }
    assert_frame(r, 1, "1 1");
}

static void unless_the_hosts_has_yet_to_run_too(fr_registry *r) {
    add_simulation(r, &skipper, 0);
    create_health(r, 1);
    fr_registry *joiner = fr_registry_create(NULL);
    send_world(r, joiner);
    send_world(joiner, joiner);
    add_simulation(joiner, &skipper, 0);
    assert_frame(joiner, 1, "0 0");
    assert_frame(r, 1, "0 0");
    fr_registry_destroy(joiner);
}

static void a_presenting_namesake_takes_no_waiting_state_with_it(fr_registry *r) {
    add_simulation(r, &skipper, 0);
    assert_ok(fr_system_set_enabled(r, fr_system_id_of("skipper"), false));
    fr_registry *joiner = fr_registry_create(NULL);
    fr_pipeline_id lobby = {0};
    assert_ok(fr_pipeline_register(joiner, &(fr_pipeline_desc){.systems = {&skipper}}, 0, &lobby));
    assert_ok(fr_registry_build(joiner));
    send_world(r, joiner);
    assert_ok(fr_pipeline_unregister(joiner, lobby));
    add_simulation(joiner, &skipper, 0);
    assert_false(fr_system_enabled(joiner, fr_system_id_of("skipper")));
    fr_registry_destroy(joiner);
}

static void read_by_turns(fr_registry *r, void *self, float dt) {
    (void)self, (void)dt;
    note("%zu", count_changed(r, FR_RESOURCE_MUT(r, Score)->value++ % 2 == 0 ? 0 : 16));
}

static void queries_that_differ_in_batch_size_keep_their_own_places(fr_registry *r) {
    static const fr_system_vtable reader = {.name = "reader", .update = read_by_turns};
    add_simulation(r, &reader, 0);
    assert_ok(FR_SET_RESOURCE(r, Score, {0}));
    for (int tick = 0; tick < 3; tick++) {
        create_health(r, tick);
        assert_frame(r, 1, tick == 0 ? "1" : "2");
    }
    fr_registry *joiner = fr_registry_create(NULL);
    add_simulation(joiner, &reader, 0);
    send_world(r, joiner);
    assert_frame(joiner, 1, "1");
    assert_frame(r, 1, "1");
    fr_registry_destroy(joiner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_unnamed_simulation_finds_its_accumulator),
        TEST(an_accumulator_waits_for_its_pipeline_and_is_saved_again),
        TEST(a_presenting_namesake_keeps_its_time_to_itself),
        TEST(a_waiting_accumulator_outlasts_a_restore_without_time),
        TEST(a_joiners_init_uses_up_nothing),
        TEST(unless_the_hosts_has_yet_to_run_too),
        TEST(a_presenting_namesake_takes_no_waiting_state_with_it),
        TEST(queries_that_differ_in_batch_size_keep_their_own_places),
    };
    return RUN_SUITE(tests);
}
