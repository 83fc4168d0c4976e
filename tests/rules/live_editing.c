/* Rules, section 8: edits made while a frame runs, and replacing a system's functions. */
#include "behaviour.h"

static fr_pipeline_id pipeline_named(const fr_registry *registry, const char *name) {
    fr_pipeline_id id = {0};
    verify(fr_pipeline_find(registry, name, &id));
    return id;
}

/* Pipelines A, B and C, where B's system makes the edit in its first update. */
static void edit_from_b(fr_registry *registry, action_fn edit, void *context) {
    add_system(registry, (probe){.name = "A"});
    add_system(registry, (probe){"B", .on_update = edit, .context = context});
    add_system(registry, (probe){.name = "C"});
    build_quietly(registry);
}

static void edit_once(fr_registry *registry) {
    probe_named(registry, "B")->on_update = NULL;
}

static void add_newcomers(fr_registry *registry, void *context) {
    (void)context;
    edit_once(registry);
    add_probe(registry, pipeline_named(registry, "C"), (probe){.name = "D"});
    add_system(registry, (probe){.name = "E"});
    verify(fr_pipeline_count(registry) == 4 &&
           fr_system_registered(registry, fr_system_id_of("D")));
}

static void what_a_hook_registers_shows_at_once_and_runs_from_the_next_frame(fr_registry *r) {
    edit_from_b(r, add_newcomers, NULL);
    assert_frame(r, 0, "A B C");
    assert_frame(r, 0, "+D +E A B C D E");
}

static void rearrange(fr_registry *registry, void *context) {
    (void)context;
    edit_once(registry);
    fr_pipeline_id found = {0};
    verify_ok(fr_pipeline_move(registry, pipeline_named(registry, "C"), 0));
    verify_ok(fr_system_move(registry, fr_system_id_of("A"), pipeline_named(registry, "B"), 1));
    verify_ok(fr_pipeline_set_name(registry, pipeline_named(registry, "C"), "front"));
    verify(fr_pipeline_at(registry, 0, &found));
    verify(strcmp(pipeline_info(registry, found).name, "front") == 0);
    verify(fr_pipeline_containing(registry, fr_system_id_of("A"), &found));
    verify(found.value == pipeline_named(registry, "B").value);
}

static void the_running_frame_keeps_its_order(fr_registry *r) {
    edit_from_b(r, rearrange, NULL);
    assert_frame(r, 0, "A B C");
    assert_frame(r, 0, "C B A");
}

static void slow_down_and_disable(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(fr_pipeline_set_rate(registry, pipeline_named(registry, "C"), 1));
    verify_ok(fr_pipeline_set_enabled(registry, pipeline_named(registry, "B"), false));
    verify_ok(fr_pipeline_set_enabled(registry, pipeline_named(registry, "C"), false));
}

static void the_running_frame_keeps_its_pipelines_and_their_dt(fr_registry *r) {
    edit_from_b(r, slow_down_and_disable, NULL);
    assert_frame(r, 0.125f, "A B C");
    assert_true(probe_named(r, "C")->dt == 0.125f);
    assert_frame(r, 0.125f, "A");
}

static void unregister(fr_registry *registry, void *context) {
    verify_ok(fr_system_unregister(registry, fr_system_id_of(context)));
    verify(!fr_system_registered(registry, fr_system_id_of(context)));
    verify(!fr_pipeline_containing(registry, fr_system_id_of(context), NULL));
    note("done");
}

static void an_unregistered_system_gets_no_more_calls_and_ends_with_the_frame(fr_registry *r) {
    edit_from_b(r, unregister, "C");
    add_system(r, (probe){.name = "D"});
    assert_frame(r, 0, "+D A B done D -C");
    probe_named(r, "B")->context = "B";
    assert_frame(r, 0, "A B done D -B");
    assert_frame(r, 0, "A D");
}

static void unregister_own_and_next_pipeline(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(fr_pipeline_unregister(registry, pipeline_named(registry, "B")));
    verify_ok(fr_pipeline_unregister(registry, pipeline_named(registry, "C")));
    verify(fr_pipeline_count(registry) == 2);
}

static void a_hook_may_unregister_its_own_pipeline(fr_registry *r) {
    edit_from_b(r, unregister_own_and_next_pipeline, NULL);
    add_system(r, (probe){.name = "D"});
    assert_frame(r, 0, "+D A B D -B -C");
    assert_frame(r, 0, "A D");
}

static void swap_c(fr_registry *registry, void *context) {
    edit_once(registry);
    unregister(registry, context);
    add_probe(registry, pipeline_named(registry, "C"), (probe){"C", .updates = 100});
}

static void a_name_unregistered_in_a_frame_is_free_at_once(fr_registry *r) {
    edit_from_b(r, swap_c, "C");
    assert_frame(r, 0, "A B done -C");
    assert_frame(r, 0, "+C A B C");
    assert_int_equal(probe_named(r, "C")->updates, 101);
}

static void unregister_and_send(fr_registry *registry, void *context) {
    unregister(registry, context);
    verify_ok(FR_SEND(registry, Ping, {1}));
}

static void an_unregistered_systems_listeners_get_no_more_calls_either(fr_registry *r) {
    add_system(r, (probe){"Listener", .on_init = note_pings, .context = "heard"});
    edit_from_b(r, unregister_and_send, "Listener");
    assert_frame(r, 0, "Listener A B done C -Listener");
}

static void quit_and_subscribe(fr_registry *registry, void *context) {
    unregister(registry, context);
    note_pings(registry, "heard");
}

static void what_a_departing_system_subscribes_ends_with_it_too(fr_registry *r) {
    edit_from_b(r, quit_and_subscribe, "B");
    probe_named(r, "B")->on_destroy = note_pings;
    assert_frame(r, 0, "A B done C -B");
    assert_ok(FR_SEND(r, Ping, {1}));
    assert_journal("");
}

static void a_system_unregistered_between_catch_up_steps_misses_the_rest(fr_registry *r) {
    add_probe_pipeline(r, 16, true, (probe){.name = "A"});
    add_probe_pipeline(r, 8, true, (probe){"B", .on_update = unregister, .context = "A"});
    build_quietly(r);
    const char *steps = run_frame(r, 0.1875f);
    assert_string_equal(steps, "A A B done -A");
}

static void create_at_once(fr_registry *registry, void *context) {
    (void)context;
    note("%d", health_of(registry, create_health(registry, 5)));
}

static void a_destroy_at_the_end_of_a_frame_makes_immediate_changes(fr_registry *r) {
    edit_from_b(r, unregister, "C");
    probe_named(r, "C")->on_destroy = create_at_once;
    assert_frame(r, 0, "A B done -C 5");
}

static void register_another(fr_registry *registry, void *context) {
    add_system(registry, (probe){.name = context});
}

static void init_and_destroy_may_edit_too(fr_registry *r) {
    add_system(r, (probe){"A", .on_init = register_another, .context = "B"});
    add_system(r, (probe){"C", .on_destroy = unregister, .context = "B"});
    assert_frame(r, 0, "+A +C +B A C B");
    assert_ok(fr_system_unregister(r, fr_system_id_of("C")));
    assert_false(fr_system_registered(r, fr_system_id_of("B")));
    assert_non_null(strstr(journal_take(), "-B"));
    assert_frame(r, 0, "A");
}

static void use_state_slowly(const fr_view *view, void *context) {
    test_pause(1);
    increment_health(view, NULL);
    verify(((const probe *)context)->updates == 0);
}

static void a_system_outlives_the_passes_that_borrow_its_state(fr_registry *r) {
    spawn_numbered(r, 1000);
    add_system(r, (probe){.name = "A"});
    fr_query *query = FR_QUERY(r, FR_WRITE(Health));
    assert_ok(fr_query_each_async(query, use_state_slowly, FR_BORROW(probe_named(r, "A"))));
    assert_ok(fr_system_unregister(r, fr_system_id_of("A")));
    assert_int_equal(total_health(r), 1001 * 500);
}

static void update_anew(fr_registry *registry, void *self, float dt) {
    (void)registry;
    (void)dt;
    const probe *state = self;
    note("new%s/%d/%s", state->name, state->updates, state->dependency->name);
}

static void reload_anew(fr_registry *registry, void *self) {
    note("reload%s", ((const probe *)self)->name);
    note_pings(registry, "new");
}

static fr_result init_anew(fr_registry *registry, void *self) {
    (void)registry;
    note("init%s", ((const probe *)self)->name);
    return FR_OK;
}

static fr_system_vtable rebuilt(const char *name) {
    return (fr_system_vtable){name, sizeof(probe), .init = init_anew, .update = update_anew,
                              .reload = reload_anew};
}

static void a_replaced_system_keeps_its_state_place_and_injections(fr_registry *r) {
    add_probe_service(r, (probe){.name = "disk"});
    add_system(r, (probe){"A", "disk", .on_init = note_pings, .context = "old"});
    add_system(r, (probe){"B", .needs = "A"});
    assert_frame(r, 0, "+disk +A +B A B");
    const fr_system_vtable vtable = rebuilt("A");
    assert_ok(fr_system_replace(r, &vtable));
    assert_ok(fr_system_replace(r, &vtable));
    assert_ok(FR_SEND(r, Ping, {1}));
    assert_frame(r, 0, "reloadA reloadA new1 newA/1/disk B");
    assert_ptr_equal(probe_named(r, "B")->dependency, probe_named(r, "A"));
    assert_fails(fr_service_unregister(r, "disk"), FR_ERROR_STATE, "A");
    assert_ok(fr_system_unregister(r, fr_system_id_of("B")));
    assert_ok(fr_system_unregister(r, fr_system_id_of("A")));
    assert_ok(FR_SEND(r, Ping, {2}));
    assert_journal("-B");
}

static void a_system_not_yet_built_takes_the_whole_new_vtable(fr_registry *r) {
    add_probe_service(r, (probe){.name = "disk"});
    add_system(r, (probe){"A", .needs = "absent"});
    fr_system_vtable vtable = rebuilt("A");
    const probe initial = {"A", .updates = 9};
    vtable.initial_state = &initial;
    vtable.inject[0] = (fr_injection)FR_INJECT(probe, dependency, "disk");
    assert_ok(fr_system_replace(r, &vtable));
    assert_frame(r, 0, "+disk initA newA/9/disk");
}

static void a_replacement_must_match_in_name_and_state_size(fr_registry *r) {
    add_system(r, (probe){.name = "Original"});
    add_probe_service(r, (probe){.name = "service"});
    build_quietly(r);
    fr_system_vtable vtable = rebuilt("Stranger");
    assert_fails(fr_system_replace(r, &vtable), FR_ERROR_NOT_FOUND, "Stranger");
    vtable.name = "service";
    assert_result(fr_system_replace(r, &vtable), FR_ERROR_NOT_FOUND);
    vtable.name = "Original";
    vtable.state_size++;
    assert_fails(fr_system_replace(r, &vtable), FR_ERROR_ARGUMENT, "bytes of state");
    assert_frame(r, 0, "Original");
}

static void destroy_nothing(void *context, void *value) {
    (void)context;
    (void)value;
}

static fr_result register_cargo(fr_registry *registry, size_t size) {
    return fr_component_register(registry, &(fr_component_desc){fr_type_define("Cargo", size, 4),
                                                                .destroy = destroy_nothing});
}

static void reload_with_more_cargo(fr_registry *registry, void *self) {
    reload_anew(registry, self);
    verify_result(register_cargo(registry, 8), FR_ERROR_EXISTS);
}

static void a_call_that_fails_in_reload_does_not_fail_the_replacement(fr_registry *r) {
    assert_ok(register_cargo(r, 4));
    add_system(r, (probe){"A", .on_init = note_pings, .context = "old"});
    assert_frame(r, 0, "+A A");
    const fr_system_vtable vtable = {"A", sizeof(probe), .reload = reload_with_more_cargo};
    assert_ok(fr_system_replace(r, &vtable));
    assert_ok(FR_SEND(r, Ping, {1}));
    assert_frame(r, 0, "reloadA new1");
}

static void old_callback(const fr_view *view, void *context) {
    const fr_value score = FR_ZERO(Score);
    verify_ok(fr_entity_spawn(view->registry,
                              &(fr_spawn_desc){1, &score, 1, count_rows, FR_BORROW(context)}));
}

/* A pass and a recorded spawn both hold a function pointer, which may be the plugin's. */
static void after_a_replace_or_unregister_no_queued_work_is_left_to_call(fr_registry *r) {
    create_health(r, 1);
    add_system(r, (probe){.name = "A"});
    build_quietly(r);
    atomic_size_t calls = 0;
    const fr_system_vtable vtable = {"A", .state_size = sizeof(probe)};
    assert_ok(fr_query_each_async(health_query(r), old_callback, FR_BORROW(&calls)));
    assert_ok(fr_system_replace(r, &vtable));
    assert_int_equal(atomic_load(&calls), 1);
    assert_ok(fr_query_each_async(health_query(r), old_callback, FR_BORROW(&calls)));
    assert_ok(fr_system_unregister(r, fr_system_id_of("A")));
    assert_int_equal(atomic_load(&calls), 2);
}

static void remove_and_replace_self(fr_registry *registry, void *context) {
    const fr_system_vtable vtable = rebuilt(context);
    verify_result(fr_system_unregister(registry, fr_system_id_of(context)), FR_ERROR_STATE);
    verify_result(fr_pipeline_unregister(registry, pipeline_named(registry, context)),
                  FR_ERROR_STATE);
    verify_result(fr_system_replace(registry, &vtable), FR_ERROR_STATE);
}

static void a_system_is_neither_unregistered_nor_replaced_by_its_own_init(fr_registry *r) {
    add_system(r, (probe){"A", .on_init = remove_and_replace_self, .context = "A"});
    assert_frame(r, 0, "+A A");
}

static void a_malformed_replacement_leaves_an_unbuilt_system_as_it_was(fr_registry *r) {
    add_system(r, (probe){.name = "A"});
    fr_system_vtable vtable = rebuilt("A");
    vtable.inject[0] = (fr_injection){"disk", sizeof(probe)};
    assert_result(fr_system_replace(r, &vtable), FR_ERROR_ARGUMENT);
    assert_frame(r, 0, "+A A");
}

static void unregister_from_listener(fr_registry *registry, const void *event, void *context) {
    (void)event;
    unregister(registry, context);
}

static void listen_for_the_end(fr_registry *registry, void *context) {
    listen_to_ping(registry, unregister_from_listener, context);
}

static void a_system_that_its_own_listener_unregisters_ends_after_the_delivery(fr_registry *r) {
    const probe quitter = {"A", .on_init = listen_for_the_end, .context = "A"};
    add_system(r, quitter);
    build_quietly(r);
    assert_ok(FR_SEND(r, Ping, {1}));
    assert_journal("done -A");
    add_system(r, quitter);
    build_quietly(r);
    assert_ok(FR_POST(r, Ping, {1}));
    assert_ok(fr_registry_execute_tasks(r));
    assert_journal("done -A");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(what_a_hook_registers_shows_at_once_and_runs_from_the_next_frame),
        TEST(the_running_frame_keeps_its_order),
        TEST(the_running_frame_keeps_its_pipelines_and_their_dt),
        TEST(an_unregistered_system_gets_no_more_calls_and_ends_with_the_frame),
        TEST(a_hook_may_unregister_its_own_pipeline),
        TEST(a_name_unregistered_in_a_frame_is_free_at_once),
        TEST(an_unregistered_systems_listeners_get_no_more_calls_either),
        TEST(what_a_departing_system_subscribes_ends_with_it_too),
        TEST(a_system_unregistered_between_catch_up_steps_misses_the_rest),
        TEST(a_destroy_at_the_end_of_a_frame_makes_immediate_changes),
        TEST(init_and_destroy_may_edit_too),
        TEST(a_system_outlives_the_passes_that_borrow_its_state),
        TEST(a_replaced_system_keeps_its_state_place_and_injections),
        TEST(a_system_not_yet_built_takes_the_whole_new_vtable),
        TEST(a_replacement_must_match_in_name_and_state_size),
        TEST(a_call_that_fails_in_reload_does_not_fail_the_replacement),
        TEST(after_a_replace_or_unregister_no_queued_work_is_left_to_call),
        TEST(a_system_is_neither_unregistered_nor_replaced_by_its_own_init),
        TEST(a_malformed_replacement_leaves_an_unbuilt_system_as_it_was),
        TEST(a_system_that_its_own_listener_unregisters_ends_after_the_delivery),
    };
    return RUN_SUITE(tests);
}
