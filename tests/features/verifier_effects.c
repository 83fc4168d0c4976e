/* The verifier passes a correct game, and leaves any game as it was, even if it fails. */
#include "verifier_game.h"

static int transfers_heard;

/* ---- Correct games ---- */

static uint64_t play(fr_registry *r, const fr_verify_desc *desc, bool verifies) {
    for (uint32_t tick = 0; tick < 6; tick++) {
        if (verifies) {
            assert_ok(FR_SET_RESOURCE(r, Clock, {0}));
            assert_false(verified(r, desc).found);
        }
        give_input(r, tick + 100, NULL);
        assert_ok(fr_pipeline_run(r, desc->pipeline, 0.02F));
    }
    return hash_of(r);
}

/* The sync point overwrites the value, and nobody listens to the event. */
static void use_scratch(fr_registry *r) {
    FR_GET_MUT(r, units[1], Position)->x = (float)noise();
    verify_ok(FR_ADD(r, units[1], Position, {0, 0}));
    verify_ok(FR_POST(r, Position, {(float)noise(), 0}));
}

/* The first play is also the first to name fr_parent. */
static void make_under_a_parent(fr_registry *r) {
    const fr_value under[] = {FR_VALUE(fr_parent, {units[3]}), FR_ZERO(Enemy)};
    verify(fr_entity_create(r, under, 2) != FR_NO_ENTITY);
    verify(fr_entity_clone(r, units[6], under, 2) != FR_NO_ENTITY);
    verify_ok(fr_entity_spawn(r, &(fr_spawn_desc){.count = 2, under, 2}));
    verify_ok(fr_prefab_spawn(r, units[6], &(fr_spawn_desc){.count = 2, under, 2}));
}

static void a_correct_game_may_make_entities_under_a_parent(fr_registry *r) {
    const fr_verify_desc desc = make_game(r, make_under_a_parent);
    assert_false(verified(r, &desc).found);
}

static void a_correct_game_passes_and_goes_on_as_it_would_have(fr_registry *r) {
    fr_verify_desc desc = make_game(r, NULL);
    const uint64_t expected = play(r, &desc, false);
    const fault_fn harmless[] = {NULL, use_scratch};
    for (size_t i = 0; i < 4; i++) {
        r = suite_reopen((fr_registry_desc){0});
        desc = make_game(r, harmless[i % 2]);
        desc.max_bytes = i / 2 * 100000;
        desc.ticks = 5;
        assert_int_equal(play(r, &desc, true), expected);
    }
}

static void post_and_destroy(void *context, void *value) {
    verify_ok(FR_POST(context, Clock, {0}));
    (void)value;
}

static fr_result copy_ping(void *context, void *to, const void *from) {
    *(Ping *)to = *(const Ping *)from;
    return FR_POST(context, Clock, {0});
}

static void hear_transfer(fr_registry *r, const void *event, void *context) {
    (void)r;
    (void)event;
    (void)context;
    transfers_heard++;
}

static void its_copies_are_no_part_of_the_game(fr_registry *r) {
    const fr_verify_desc desc = make_game(r, record_add);
    assert_ok(fr_component_register(
        r, &(fr_component_desc){FR_ID(Ping), copy_ping, post_and_destroy, .context = r}));
    assert_ok(FR_ADD(r, units[4], Ping, {1}));
    assert_ok(fr_event_subscribe(r, FR_ID(Clock), hear_transfer, NULL, NULL));
    assert_true(verified(r, &desc).found);
    assert_int_equal(transfers_heard, 0);
}

/* ---- Failures ---- */

static void add_quietly(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    FR_CREATE(r, FR_ZERO(Health));
    fr_entity_spawn(r, &(fr_spawn_desc){.count = 1, .init = ignore_view});
    FR_ADD(r, units[0], Score, {1});
}

static void add_noise_quietly(fr_registry *r, void *self, float dt) {
    add_quietly(r, self, dt);
    FR_ADD(r, units[0], Score, {noise()});
}

static void verify_without_memory(bool is_faulty) {
    const fr_system_vtable system = {"Add", .update = is_faulty ? add_noise_quietly : add_quietly};
    const fr_pipeline_desc pipeline = {.systems = {&system}, .simulation = true};
    bool ran_out = true;
    for (size_t spared = 0; ran_out; spared++) {
        fr_registry *r = suite_reopen((fr_registry_desc){.thread_count = 1});
        fr_verify_desc desc = {.ticks = 1};
        units[0] = create_health(r, 1);
        assert_ok(fr_pipeline_register(r, &pipeline, 0, &desc.pipeline));
        const uint64_t hash = hash_of(r);
        test_heap *heap = suite_heap();
        heap->fail_at = heap->allocations + 1 + spared;
        fr_desync desync = {0};
        const fr_result result = fr_pipeline_verify(r, &desc, &desync);
        ran_out = heap->allocations >= heap->fail_at;
        heap->fail_at = 0;
        assert_true(result == FR_OK || (ran_out && result == FR_ERROR_MEMORY));
        assert_int_equal(desync.found, result == FR_OK && is_faulty);
        assert_true(result == FR_OK || suite_errors() > 0);
        assert_int_equal(hash_of(r), hash);
    }
}

static void without_memory_it_fails_or_answers(fr_registry *r) {
    (void)r;
    verify_without_memory(true);
    verify_without_memory(false);
}

static void fail_in_pass(fr_registry *r) {
    verify_ok(fr_query_each_async(health_query(r), touch_position, FR_NO_CONTEXT));
}

static void verify_inside(fr_registry *r, void *desc) {
    verify_result(fr_pipeline_verify(r, desc, NULL), FR_ERROR_STATE);
}

static void verify_in_input(fr_registry *r, uint32_t tick, void *desc) {
    give_input(r, tick, NULL);
    verify_inside(r, desc);
}

static void bad_calls_fail_and_leave_the_world(fr_registry *r) {
    fr_verify_desc desc = {0};
    for (place where = PLACE_SYSTEM_INIT; where < PLACE_COUNT; where++) {
        run_in(r, where, verify_inside, &desc);
    }
    assert_fails(fr_pipeline_verify(NULL, &desc, NULL), FR_ERROR_ARGUMENT, "registry");
    assert_fails(fr_pipeline_verify(r, NULL, NULL), FR_ERROR_ARGUMENT, "desc");
    assert_fails(fr_pipeline_verify(r, &desc, NULL), FR_ERROR_NOT_FOUND, "pipeline");
    r = suite_reopen((fr_registry_desc){0});
    desc = make_game(r, fail_in_pass);
    const uint64_t hash = hash_of(r);
    desc.before_tick = verify_in_input;
    desc.context = &desc;
    assert_fails(fr_pipeline_verify(r, &desc, NULL), FR_ERROR_ACCESS, "Position");
    assert_int_equal(hash_of(r), hash);
    desc.dt = -1;
    assert_fails(fr_pipeline_verify(r, &desc, NULL), FR_ERROR_ARGUMENT, "dt is -1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_correct_game_passes_and_goes_on_as_it_would_have),
        TEST(a_correct_game_may_make_entities_under_a_parent),
        TEST(its_copies_are_no_part_of_the_game),
        TEST(without_memory_it_fails_or_answers),
        TEST(bad_calls_fail_and_leave_the_world),
    };
    return RUN_SUITE(tests);
}
