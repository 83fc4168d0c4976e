/* What the verifier finds, and whom it blames. */
#include <stdlib.h>

#include "verifier_game.h"

static void assert_says(const fr_desync *desync, const char *words) {
    if (!desync->found || strstr(desync->text, words) == NULL) {
        fail_msg("\"%s\" lacks \"%s\"", desync->text, words);
    }
}

/* With one rollback, and with one for each tick. */
static fr_desync found_in_faulty(fault_fn planted, const char *words) {
    fr_desync desync = {0};
    for (size_t max_bytes = 0; max_bytes < 2; max_bytes++) {
        fr_registry *r = suite_reopen((fr_registry_desc){0});
        fr_verify_desc desc = make_game(r, planted);
        desc.max_bytes = max_bytes;
        desync = verified(r, &desc);
        assert_says(&desync, words);
        assert_says(&desync, "tick 3, in ");
        assert_int_equal(desync.tick, FAULTY_TICK);
        assert_string_equal(fr_system_name(desync.system), "Faulty");
    }
    return desync;
}

static void assert_at(fr_desync desync, fr_entity entity, fr_type type, const char *field) {
    assert_int_equal(desync.difference.entity, entity);
    assert_int_equal(desync.difference.type, type);
    assert_string_equal(desync.difference.field, field);
}

/* ---- Faults ---- */

static void write_random(fr_registry *r) {
    FR_GET_MUT(r, units[5], Position)->y = (float)(rand() % 100000); /* NOLINT: the fault */
}

static void write_rows(const fr_view *view, void *context) {
    (void)context;
    FR_COLUMN_MUT(view, Position)[0].x = (float)noise();
}

static void write_in_pass(fr_registry *r) {
    verify_ok(fr_query_each_async(FR_QUERY(r, FR_WRITE(Position), FR_WITH(Health)), write_rows,
                                  FR_NO_CONTEXT));
}

static void write_resource(fr_registry *r) {
    FR_RESOURCE_MUT(r, Clock)->tick = noise();
}

static void writes_are_found_before_they_spread(fr_registry *r) {
    (void)r;
    fr_desync desync = found_in_faulty(write_random, "in the update of system \"Faulty\": entity");
    assert_at(desync, units[5], FR_ID(Position), "y");
    assert_says(&desync, "in the first play and");
    desync = found_in_faulty(write_in_pass, "Position.x is");
    assert_at(desync, units[0], FR_ID(Position), "x");
    assert_at(found_in_faulty(write_resource, "Describe Clock"), FR_NO_ENTITY, FR_ID(Clock), "");
}

static void record_destroy(fr_registry *r) {
    verify_ok(fr_entity_destroy(r, units[10 + noise() % 29]));
}

static void record_link(fr_registry *r) {
    verify_ok(fr_entity_set_parent(r, units[9], units[10 + noise() % 29]));
}

static void record_spawn_under_parent(fr_registry *r) {
    verify_ok(FR_SPAWN(r, 2, FR_ZERO(Enemy), FR_VALUE(fr_parent, {units[10 + noise() % 29]})));
}

static void record_create_under_parent(fr_registry *r) {
    verify(FR_CREATE(r, FR_VALUE(fr_parent, {units[10 + noise() % 29]})) != FR_NO_ENTITY);
}

static void record_name(fr_registry *r) {
    verify_ok(fr_entity_set_name(r, units[9], (char[]){(char)('a' + noise() % 23), '\0'}));
}

static void record_enabling(fr_registry *r) {
    static bool enabled[16];
    verify_ok(fr_entity_set_enabled(r, units[9], enabled[tick_of(r)] = !enabled[tick_of(r)]));
}

static void record_spawn(fr_registry *r) {
    verify_ok(FR_SPAWN(r, 1, FR_VALUE(Position, {(float)noise(), 0})));
}

static void record_creates(fr_registry *r) {
    for (int left = noise() % 29; left > 0; left--) {
        verify(FR_CREATE(r, FR_ZERO(Enemy)) != FR_NO_ENTITY);
    }
}

static void record_noisy_init(fr_registry *r) {
    spawn_positions(r, &hidden);
}

static void add_to_another(const fr_view *view, void *context) {
    (void)context;
    verify_ok(FR_ADD(view->registry, units[7], Health, {noise()}));
}

static void spawn_and_add(fr_registry *r, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(fr_entity_spawn(r, &(fr_spawn_desc){.count = 1, .init = add_to_another}));
}

static void take_damage(fr_registry *r, const void *event, void *context) {
    (void)context;
    verify_ok(FR_ADD(r, units[7], Health, {((const Score *)event)->value}));
}

static void post_damage(fr_registry *r) {
    fr_listener listener;
    verify_ok(fr_event_subscribe(r, FR_ID(Score), take_damage, NULL, &listener));
    verify_ok(FR_POST(r, Score, {noise()}));
}

static void what_waits_for_the_sync_point_is_traced_to_its_system(fr_registry *r) {
    (void)r;
    const fr_desync desync = found_in_faulty(record_add, "a change recorded by");
    assert_at(desync, units[1], FR_ID(Score), "value");
    found_in_faulty(record_destroy, "what lives in its slot");
    found_in_faulty(record_link, "its parent");
    found_in_faulty(record_spawn, "Position.x");
    found_in_faulty(record_spawn_under_parent, "a change recorded by");
    found_in_faulty(record_create_under_parent, "a change recorded by");
    found_in_faulty(record_name, "a change recorded by");
    found_in_faulty(record_enabling, "a change recorded by");
    found_in_faulty(record_creates, "what lives in its slot");
    found_in_faulty(record_noisy_init, "the `init` of a spawn from");
    found_in_faulty(post_damage, "an event posted by");
}

static void an_init_that_changes_another_entity_is_blamed(fr_registry *r) {
    units[7] = create_health(r, 0);
    const fr_system_vtable spawners[] = {{"first", .update = spawn_and_add},
                                         {"second", .update = spawn_and_add}};
    for (size_t count = 1; count <= 2; count++) {
        fr_verify_desc desc = {.ticks = 3};
        const fr_pipeline_desc pipeline = {.systems = {spawners, count > 1 ? spawners + 1 : NULL},
                                           .simulation = true};
        assert_ok(fr_pipeline_register(r, &pipeline, FR_APPEND, &desc.pipeline));
        fr_desync desync;
        assert_ok(fr_pipeline_verify(r, &desc, &desync));
        assert_non_null(strstr(desync.text, count == 1 ? "the `init` of a spawn from the update"
                                                       : "the `init` of a spawn at the sync"));
        assert_int_equal(desync.system.value != 0, count == 1);
        assert_ok(fr_pipeline_unregister(r, desc.pipeline));
    }
}

static void create_rows(const fr_view *view, void *context) {
    (void)context;
    verify(FR_CREATE(view->registry, FR_ZERO(Enemy)) != FR_NO_ENTITY);
}

static void create_in_pass(fr_registry *r) {
    const fr_query_desc desc = {.name = "guns", .terms = {FR_READ(Health)}};
    verify_ok(fr_query_each_async(fr_query_get(r, &desc), create_rows, FR_NO_CONTEXT));
}

static void clone_range(size_t begin, size_t end, uint32_t thread, void *r) {
    (void)end;
    (void)thread;
    verify(fr_entity_clone(r, units[20 + begin], NULL, 0) != FR_NO_ENTITY);
}

static void clone_and_sync(fr_registry *r) {
    verify_ok(fr_parallel_for(r, 1, 0, clone_range, r));
    verify_ok(fr_registry_execute_tasks(r));
}

static void a_create_in_a_pass_is_found_though_the_handles_agree(fr_registry *r) {
    (void)r;
    const fr_desync desync = found_in_faulty(create_in_pass, "async callback of query \"guns\"");
    assert_true(desync.difference.entity != FR_NO_ENTITY);
    found_in_faulty(clone_and_sync, "use fr_entity_spawn");
}

static void switch_after(fr_registry *r) {
    verify_ok(fr_system_set_enabled(r, fr_system_id_of("After"), hidden < 12));
}

static void unregister_after(fr_registry *r) {
    fr_system_unregister(r, fr_system_id_of("After"));
}

static void noisy_observer(fr_registry *r, const fr_change *change, void *context) {
    (void)context;
    FR_GET_MUT(r, change->entity, Position)->x = tick_of(r) >= FAULTY_TICK ? (float)noise() : 0;
}

/* The event differs too, but nobody listens to it. */
static void observe_noisily(fr_registry *r) {
    const fr_observer_desc desc = {FR_ID(Score), .on_replace = noisy_observer};
    verify_ok(fr_observer_register(r, &desc, NULL));
    verify_ok(FR_POST(r, Position, {(float)noise(), 0}));
}

static void post_once(fr_registry *r) {
    verify_ok(fr_event_subscribe(r, FR_ID(Score), take_damage, NULL, NULL));
    verify_ok(has_posted ? FR_OK : FR_POST(r, Score, {-5}));
    has_posted = true;
}

static void a_callback_is_traced_to_its_owner(fr_registry *r) {
    (void)r;
    const fr_desync desync = found_in_faulty(
        observe_noisily,
        "an observer or listener of system \"Faulty\" at the sync point after update");
    assert_at(desync, units[1], FR_ID(Position), "x");
    found_in_faulty(post_once, "an event posted by");
}

static void noisy_input(fr_registry *r, uint32_t tick, void *context) {
    give_input(r, tick, context);
    verify_ok(FR_ADD(r, units[3], Health, {tick == 4 ? noise() : 0}));
}

static void faults_outside_hooks_are_placed(fr_registry *r) {
    hidden = 0;
    fr_verify_desc desc = make_game(r, switch_after);
    fr_desync desync = verified(r, &desc);
    assert_says(&desync, "\"After\"");
    assert_says(&desync, "enabled in only one play");

    fault = NULL;
    desc.before_tick = noisy_input;
    desync = verified(r, &desc);
    assert_says(&desync, "tick 4, in before_tick");
    assert_int_equal(desync.system.value, 0);

    desc.before_tick = give_input;
    fr_observer observer;
    assert_ok(fr_observer_register(
        r, &(fr_observer_desc){FR_ID(Score), .on_replace = noisy_observer}, &observer));
    desync = verified(r, &desc);
    assert_says(&desync, "tick 3, in an observer or listener at the sync point after update");
    assert_at(desync, units[1], FR_ID(Position), "x");
    assert_ok(fr_observer_unregister(r, observer));

    fault = unregister_after;
    desync = verified(r, &desc);
    assert_says(&desync, "the first play ran the update of system \"After\"");
}

static void count_calls(fr_registry *r, void *self, float dt) {
    verify(dt == 1.0F / 60);
    FR_RESOURCE_MUT(r, Score)->value += ++*(int *)self % 10 == 0;
}

static void a_counter_whose_period_divides_the_ticks_is_found(fr_registry *r) {
    const fr_system_vtable system = {"Think", sizeof(int), .post_update = count_calls};
    fr_verify_desc desc = {0};
    assert_ok(FR_SET_RESOURCE(r, Score, {0}));
    assert_ok(
        fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&system}}, 0, &desc.pipeline));
    const fr_desync desync = verified(r, &desc);
    assert_says(&desync, "tick 8, in the post_update of system \"Think\": resource Score");
    assert_says(&desync, "has `simulation` set");
}

static void write_through_const(fr_registry *r, void *state, float dt) {
    (void)state;
    (void)dt;
    union {
        const Score *given;
        Score *written;
    } score = {FR_GET(r, units[0], Score)};
    score.written->value += tick_of(r) == FAULTY_TICK;
}

static void a_write_without_mut_is_found_and_undone(fr_registry *r) {
    const fr_system_vtable system = {"Cheat", .update = write_through_const};
    for (int kind = 0; kind < 4; kind++) {
        r = suite_reopen((fr_registry_desc){0});
        fr_verify_desc desc = {.before_tick = give_input, .max_bytes = (size_t)kind / 2};
        assert_ok(
            fr_component_register(r, &(fr_component_desc){FR_ID(Score), .sparse = kind % 2 == 1}));
        assert_ok(FR_DESCRIBE(r, Score, FR_FIELD(Score, value)));
        units[0] = FR_CREATE(r, FR_VALUE(Score, {7}));
        assert_ok(
            fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&system}}, 0, &desc.pipeline));
        const fr_desync desync = verified(r, &desc);
        assert_says(&desync, kind < 2 ? "tick 0, in the restore" : "tick 3, in the restore");
        assert_says(&desync, "Score.value is 7 in the first play and 8 in the second");
        assert_says(&desync, "a write without _MUT");
        assert_at(desync, units[0], FR_ID(Score), "value");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(writes_are_found_before_they_spread),
        TEST(what_waits_for_the_sync_point_is_traced_to_its_system),
        TEST(an_init_that_changes_another_entity_is_blamed),
        TEST(a_create_in_a_pass_is_found_though_the_handles_agree),
        TEST(a_callback_is_traced_to_its_owner),
        TEST(faults_outside_hooks_are_placed),
        TEST(a_counter_whose_period_divides_the_ticks_is_found),
        TEST(a_write_without_mut_is_found_and_undone),
    };
    return RUN_SUITE(tests);
}
