/* Rules, section 8: construction, injection and the end of services and systems. */
#include "behaviour.h"

static bool registered(const fr_registry *registry, const char *name) {
    return fr_system_registered(registry, fr_system_id_of(name));
}

static void a_service_is_constructed_once_when_first_needed(fr_registry *r) {
    add_probe_service(r, (probe){.name = "audio"});
    assert_frame(r, 0, "");
    const probe *audio = probe_named(r, "audio");
    assert_ptr_equal(probe_named(r, "audio"), audio);
    assert_ok(fr_service_unregister(r, "audio"));
    assert_journal("+audio -audio");
    assert_null(fr_service_get(r, "audio"));
    assert_last_error(FR_ERROR_NOT_FOUND, "audio");
}

static void a_service_never_constructed_is_not_destroyed(fr_registry *r) {
    add_probe_service(r, (probe){.name = "audio"});
    assert_ok(fr_service_unregister(r, "audio"));
    assert_journal("");
}

static void an_instance_stays_the_callers(fr_registry *r) {
    probe mine = {.name = "mine"};
    assert_ok(fr_service_register(r, &(fr_service_desc){"window", .instance = &mine}));
    add_system(r, (probe){"A", .needs = "window"});
    assert_ptr_equal(fr_service_get(r, "window"), &mine);
    assert_ptr_equal(probe_named(r, "A")->dependency, &mine);
    suite_close();
    assert_string_equal(mine.name, "mine");
}

static void state_is_aligned_and_starts_as_a_copy_or_as_zeroes(fr_registry *r) {
    char name[] = "copied";
    char needed[] = "zeroed";
    probe initial = {name, needed, .updates = 7};
    fr_service_desc desc = probe_service(&initial);
    desc.init = NULL;
    desc.destroy = NULL;
    assert_ok(fr_service_register(r, &desc));
    assert_ok(fr_service_register(r, &(fr_service_desc){"zeroed", .state_size = 1000}));
    initial.updates = 8;
    name[0] = needed[0] = '?';
    const probe *copied = probe_named(r, "copied");
    assert_int_equal(copied->updates, 7);
    assert_memory_equal(copied->dependency, (char[1000]){0}, 1000);
    assert_int_equal(((uintptr_t)copied | (uintptr_t)copied->dependency) % 64, 0);
}

static void systems_and_services_share_one_namespace(fr_registry *r) {
    const fr_pipeline_id pipeline = add_system(r, (probe){.name = "system"});
    add_probe_service(r, (probe){.name = "service"});
    const fr_system_vtable clash = {.name = "service"};
    assert_fails(fr_service_register(r, &(fr_service_desc){"system", .state_size = 1}),
                 FR_ERROR_EXISTS, "system");
    assert_fails(fr_service_register(r, &(fr_service_desc){"service", .state_size = 1}),
                 FR_ERROR_EXISTS, "service");
    assert_fails(fr_system_register(r, &clash, pipeline, 0), FR_ERROR_EXISTS, "service");
    const fr_pipeline_desc desc = {.systems = {&(fr_system_vtable){.name = "innocent"}, &clash}};
    assert_fails(fr_pipeline_register(r, &desc, 0, NULL), FR_ERROR_EXISTS, "service");
    assert_int_equal(fr_pipeline_count(r), 1);
    assert_false(registered(r, "innocent") || registered(r, "service"));
    assert_result(fr_system_unregister(r, fr_system_id_of("service")), FR_ERROR_NOT_FOUND);
    assert_result(fr_service_unregister(r, "system"), FR_ERROR_NOT_FOUND);
}

static void systems_are_built_once_in_registration_order(fr_registry *r) {
    add_system(r, (probe){.name = "C"});
    assert_ok(fr_pipeline_move(r, add_system(r, (probe){.name = "A"}), 0));
    add_system(r, (probe){.name = "B"});
    assert_journal("");
    assert_ok(fr_registry_build(r));
    assert_ok(fr_registry_build(r));
    assert_frame(r, 0, "+C +A +B A C B");
}

static void verify_injected(fr_registry *registry, void *context) {
    verify(probe_named(registry, context) != NULL);
}

static void what_is_injected_or_fetched_is_constructed_earlier(fr_registry *r) {
    add_system(r, (probe){"A", "C", .on_init = verify_injected, .context = "D"});
    add_system(r, (probe){"B", .needs = "disk"});
    add_system(r, (probe){"C", .needs = "cache"});
    add_system(r, (probe){.name = "D"});
    add_probe_service(r, (probe){"cache", .needs = "disk"});
    add_probe_service(r, (probe){.name = "disk"});
    assert_frame(r, 0, "+disk +cache +C +A +D +B A B C D");
    assert_ptr_equal(probe_named(r, "A")->dependency->dependency->dependency,
                     probe_named(r, "B")->dependency);
}

typedef struct well_connected {
    int padding;
    probe *all[FR_MAX_INJECTIONS];
} well_connected;

static fr_result verify_connections(fr_registry *registry, void *self) {
    const well_connected *state = self;
    for (size_t i = 0; i < FR_MAX_INJECTIONS; i++) {
        verify(state->all[i] == probe_named(registry, i % 2 == 0 ? "even" : "odd"));
    }
    return FR_OK;
}

static void every_injection_is_in_place_before_init(fr_registry *r) {
    add_probe_service(r, (probe){.name = "even"});
    add_probe_service(r, (probe){.name = "odd"});
    fr_service_desc desc = {"hub", .state_size = sizeof(well_connected),
                            .init = verify_connections};
    for (size_t i = 0; i < FR_MAX_INJECTIONS; i++) {
        desc.inject[i] = (fr_injection){i % 2 == 0 ? "even" : "odd",
                                        offsetof(well_connected, all) + i * sizeof(probe *)};
    }
    assert_ok(fr_service_register(r, &desc));
    assert_non_null(fr_service_get(r, "hub"));
    assert_journal("+even +odd");
}

static void note_whether_immediate(fr_registry *registry, void *context) {
    (void)context;
    note(FR_HAS(registry, create_health(registry, 1), Health) ? "immediate" : "recorded");
}

static void a_fetched_init_runs_under_the_callers_rules(fr_registry *r) {
    add_probe_service(r, (probe){"a", .on_init = note_whether_immediate});
    add_probe_service(r, (probe){"b", .on_init = note_whether_immediate});
    add_probe_service(r, (probe){"c", .on_init = note_whether_immediate});
    verify_injected(r, "a");
    assert_ok(run_in(r, PLACE_HOOK, verify_injected, "b"));
    assert_ok(run_in(r, PLACE_ITERATION, verify_injected, "c"));
    assert_journal("+a immediate +b recorded +c recorded");
}

static void a_service_may_not_depend_on_a_system(fr_registry *r) {
    add_system(r, (probe){.name = "Physics"});
    add_probe_service(r, (probe){"upstart", .needs = "Physics"});
    build_quietly(r);
    assert_null(fr_service_get(r, "upstart"));
    assert_last_error(FR_ERROR_STATE, "upstart");
    assert_last_error(FR_ERROR_STATE, "Physics");
    assert_frame(r, 0, "Physics");
}

static void assert_names_in_order(const char *first, const char *second, const char *third) {
    const char *rest = strstr(fr_last_error_message(), first);
    rest = rest != NULL ? strstr(rest, second) : NULL;
    if (rest == NULL || strstr(rest, third) == NULL) {
        fail_msg("no chain %s, %s, %s in: %s", first, second, third, fr_last_error_message());
    }
}

static void a_missing_dependency_unregisters_its_chain_and_skips_the_frame(fr_registry *r) {
    add_system(r, (probe){.name = "Before"});
    const fr_pipeline_id pipeline = add_system(r, (probe){"Outer", .needs = "Inner"});
    add_system(r, (probe){"Inner", .needs = "bridge"});
    add_probe_service(r, (probe){"bridge", .needs = "absent"});
    add_system(r, (probe){.name = "After"});
    assert_fails(fr_registry_update(r, 0), FR_ERROR_NOT_FOUND, "bridge");
    assert_names_in_order("Outer", "Inner", "absent");
    assert_journal("+Before +After");
    assert_false(registered(r, "Outer") || registered(r, "Inner"));
    assert_int_equal(pipeline_info(r, pipeline).system_count, 0);
    assert_frame(r, 0, "Before After");
    add_probe_service(r, (probe){.name = "absent"});
    assert_non_null(fr_service_get(r, "bridge"));
}

static void a_cycle_unregisters_its_chain(fr_registry *r) {
    add_system(r, (probe){"Egg", .needs = "Hen"});
    add_system(r, (probe){"Hen", .needs = "Egg"});
    add_system(r, (probe){"Narcissus", .needs = "Narcissus"});
    add_system(r, (probe){.name = "Other"});
    assert_result(fr_registry_build(r), FR_ERROR_STATE);
    assert_names_in_order("Egg", "Hen", "Egg");
    assert_false(registered(r, "Egg") || registered(r, "Hen") || registered(r, "Narcissus"));
    assert_frame(r, 0, "+Other Other");
}

static void fetch_in_a_cycle(fr_registry *registry, void *context) {
    verify(fr_service_get(registry, context) == NULL);
    verify_last_error(FR_ERROR_STATE, context);
}

static void a_cycle_of_services_or_through_a_fetch_is_refused(fr_registry *r) {
    add_probe_service(r, (probe){"egg", .needs = "hen"});
    add_probe_service(r, (probe){"hen", .needs = "egg"});
    fetch_in_a_cycle(r, "egg");
    assert_names_in_order("egg", "hen", "egg");
    add_probe_service(r, (probe){"fetcher", .on_init = fetch_in_a_cycle, .context = "fetched"});
    add_probe_service(r, (probe){"fetched", .needs = "fetcher"});
    assert_non_null(fr_service_get(r, "fetcher"));
    assert_journal("+fetcher");
}

static void a_failing_init_unregisters_its_chain_and_is_not_destroyed(fr_registry *r) {
    const fr_pipeline_id pipeline = add_system(r, (probe){"Outer", .needs = "Inner"});
    add_system(r, (probe){"Inner", .needs = "disk"});
    add_probe_service(r, (probe){"disk", .init_result = FR_ERROR_IO, .on_init = note_pings});
    add_system(r, (probe){"Broken", .init_result = FR_ERROR_USER, .on_init = note_pings});
    add_system(r, (probe){.name = "Other"});
    assert_result(fr_pipeline_run(r, pipeline, 0), FR_ERROR_IO);
    assert_names_in_order("Outer", "Inner", "disk");
    assert_false(registered(r, "Outer") || registered(r, "Inner") || registered(r, "Broken"));
    assert_ok(FR_SEND(r, Ping, {1}));
    suite_close();
    assert_journal("+disk +Broken +Other -Other");
}

static void a_fetch_fails_as_a_build_does(fr_registry *r) {
    add_system(r, (probe){"Broken", .init_result = FR_ERROR_USER});
    assert_null(fr_service_get(r, "Broken"));
    assert_last_error(FR_ERROR_USER, "Broken");
    assert_false(registered(r, "Broken"));
    assert_frame(r, 0, "+Broken");
}

static void what_is_injected_into_something_constructed_stays(fr_registry *r) {
    add_probe_service(r, (probe){.name = "disk"});
    add_probe_service(r, (probe){"cache", .needs = "disk"});
    const fr_pipeline_id pipeline = add_system(r, (probe){"Loader", .needs = "cache"});
    add_system(r, (probe){"Menu", .needs = "Loader"});
    build_quietly(r);
    assert_fails(fr_service_unregister(r, "disk"), FR_ERROR_STATE, "cache");
    assert_fails(fr_service_unregister(r, "cache"), FR_ERROR_STATE, "Loader");
    assert_fails(fr_system_unregister(r, fr_system_id_of("Loader")), FR_ERROR_STATE, "Menu");
    assert_fails(fr_pipeline_unregister(r, pipeline), FR_ERROR_STATE, "Menu");
    assert_frame(r, 0, "Loader Menu");
    assert_ok(fr_system_unregister(r, fr_system_id_of("Menu")));
    assert_ok(fr_pipeline_unregister(r, pipeline));
    assert_ok(fr_service_unregister(r, "cache"));
    assert_ok(fr_service_unregister(r, "disk"));
    assert_journal("-Menu -Loader -cache -disk");
}

static void a_dependant_that_is_unbuilt_or_removed_too_is_no_obstacle(fr_registry *r) {
    const fr_pipeline_id pipeline = add_system(r, (probe){"Menu", .needs = "Loader"});
    add_probe(r, pipeline, (probe){.name = "Loader"});
    add_probe(r, pipeline, (probe){"Hud", .needs = "Loader"});
    build_quietly(r);
    add_system(r, (probe){"Unbuilt", .needs = "Loader"});
    assert_ok(fr_pipeline_unregister(r, pipeline));
    assert_journal("-Hud -Menu -Loader");
    assert_fails(fr_registry_build(r), FR_ERROR_NOT_FOUND, "Loader");
}

static void a_subscription_ends_with_the_system_or_service_that_made_it(fr_registry *r) {
    add_probe_service(r, (probe){"s", .on_init = note_pings, .context = "service"});
    add_system(r, (probe){"A", "s", .on_init = note_pings, .context = "init"});
    add_system(r, (probe){"B", .on_update = note_pings, .context = "hook"});
    assert_frame(r, 0, "+s +A +B A B");
    assert_ok(FR_SEND(r, Ping, {1}));
    assert_ok(fr_system_unregister(r, fr_system_id_of("A")));
    assert_ok(FR_SEND(r, Ping, {2}));
    assert_ok(fr_service_unregister(r, "s"));
    assert_ok(FR_SEND(r, Ping, {3}));
    assert_ok(fr_system_unregister(r, fr_system_id_of("B")));
    assert_ok(FR_SEND(r, Ping, {4}));
    assert_journal("service1 init1 hook1 -A service2 hook2 -s hook3 -B");
}

static void subscribe_from_listener(fr_registry *registry, const void *event, void *context) {
    (void)event;
    note_pings(registry, context);
}

static void subscribe_from_view(const fr_view *view, void *context) {
    note_pings(view->registry, context);
}

static void subscribe_indirectly(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(fr_query_each(health_query(registry), subscribe_from_view, "iteration"));
    verify_ok(
        fr_event_subscribe(registry, FR_ID(Score), subscribe_from_listener, "listener", NULL));
    verify_ok(FR_SEND(registry, Score, {0}));
    verify_ok(fr_query_each_async(health_query(registry), subscribe_from_view, FR_BORROW("pass")));
}

static void a_subscription_made_in_a_listener_or_async_callback_has_no_owner(fr_registry *r) {
    create_health(r, 1);
    assert_ok(run_in(r, PLACE_HOOK, subscribe_indirectly, NULL));
    assert_ok(fr_event_flush(r));
    assert_ok(FR_SEND(r, Ping, {1}));
    assert_journal("listener1 pass1");
}

static void unregister_service(fr_registry *registry, void *context) {
    note("%s", fr_result_name(fr_service_unregister(registry, context)));
}

static void a_service_is_not_pulled_from_under_a_construction(fr_registry *r) {
    add_probe_service(r, (probe){.name = "disk"});
    add_system(r, (probe){"A", "disk", .on_init = unregister_service, .context = "disk"});
    assert_frame(r, 0, "+disk +A FR_ERROR_STATE A");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_service_is_constructed_once_when_first_needed),
        TEST(a_service_never_constructed_is_not_destroyed),
        TEST(an_instance_stays_the_callers),
        TEST(state_is_aligned_and_starts_as_a_copy_or_as_zeroes),
        TEST(systems_and_services_share_one_namespace),
        TEST(systems_are_built_once_in_registration_order),
        TEST(what_is_injected_or_fetched_is_constructed_earlier),
        TEST(every_injection_is_in_place_before_init),
        TEST(a_fetched_init_runs_under_the_callers_rules),
        TEST(a_service_may_not_depend_on_a_system),
        TEST(a_missing_dependency_unregisters_its_chain_and_skips_the_frame),
        TEST(a_cycle_unregisters_its_chain),
        TEST(a_cycle_of_services_or_through_a_fetch_is_refused),
        TEST(a_failing_init_unregisters_its_chain_and_is_not_destroyed),
        TEST(a_fetch_fails_as_a_build_does),
        TEST(what_is_injected_into_something_constructed_stays),
        TEST(a_dependant_that_is_unbuilt_or_removed_too_is_no_obstacle),
        TEST(a_subscription_ends_with_the_system_or_service_that_made_it),
        TEST(a_subscription_made_in_a_listener_or_async_callback_has_no_owner),
        TEST(a_service_is_not_pulled_from_under_a_construction),
    };
    return RUN_SUITE(tests);
}
