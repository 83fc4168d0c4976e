/* Checked mode: what systems must keep away from, and how reports are made and silenced. */
#include "behaviour.h"
#include "findings.h"

FR_STRUCT(Glow, (int32_t, level)); /* local */

static fr_entity hero;
static int deed;
static fr_snapshot *moment;
static fr_bytes saved;

static void add_pipeline(fr_registry *registry, const char *name, bool simulation,
                         void (*hook)(fr_registry *, void *, float)) {
    const fr_system_vtable system = {name, .update = hook};
    const fr_pipeline_desc pipeline = {.systems = {&system}, .simulation = simulation};
    assert_ok(fr_pipeline_register(registry, &pipeline, FR_APPEND, NULL));
}

static fr_registry *open_game(void) {
    fr_registry *registry = reopen_checked();
    assert_ok(fr_component_register(registry, &(fr_component_desc){FR_ID(Glow), .local = true}));
    assert_ok(FR_SET_RESOURCE(registry, Glow, {0}));
    assert_ok(FR_SET_RESOURCE(registry, Score, {0}));
    hero = FR_CREATE(registry, FR_ZERO(Health), FR_ZERO(Score), FR_ZERO(Glow));
    return registry;
}

static void play(fr_registry *registry, void (*simulate)(fr_registry *, void *, float),
                 void (*present)(fr_registry *, void *, float)) {
    add_pipeline(registry, "rules", true, simulate);
    add_pipeline(registry, "view", false, present);
    assert_ok(fr_registry_update(registry, 0));
    assert_ok(fr_registry_update(registry, 0));
}

static void change_the_world(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    switch (deed) {
    case 0:
        FR_GET_MUT(registry, hero, Health)->value++;
        break;
    case 1:
        verify_ok(fr_query_each_async(FR_QUERY(registry, FR_WRITE(Health)), increment_health,
                                      FR_NO_CONTEXT));
        break;
    case 2:
        verify_ok(FR_ADD_TAG(registry, hero, Frozen));
        break;
    case 3:
        FR_RESOURCE_MUT(registry, Score)->value++;
        break;
    case 4:
        FR_CREATE(registry, FR_ZERO(Glow));
        break;
    case 5:
        verify_ok(fr_entity_set_name(registry, hero, "hero"));
        break;
    case 6:
        verify_ok(fr_part_stream_out(registry, &hero, fr_entity_alive(registry, hero), NULL));
        break;
    default:
        verify_ok(fr_query_destroy_all(health_query(registry)));
    }
}

static void a_presenter_that_changes_the_simulation_is_reported(fr_registry *registry) {
    static const char *const named[] = {"Health",
                                        "Health",
                                        "Frozen",
                                        "Score",
                                        "fr_entity_create",
                                        "fr_entity_set_name",
                                        "fr_part_stream_out",
                                        "fr_entity_destroy"};
    for (deed = 0; deed < (int)COUNT_OF(named); deed++) {
        play(open_game(), NULL, change_the_world);
        assert_found(FR_CHECK_PRESENTER_WRITE, named[deed], "\"view\"", "simulation");

        play(open_game(), change_the_world, NULL);
        assert_nothing_found();
        registry = open_game();
        add_pipeline(registry, "without a simulation", false, change_the_world);
        assert_ok(fr_registry_update(registry, 0));
        assert_nothing_found();
    }
}

static fr_registry *other;

static void make_or_bring(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    switch (deed) {
    case 0:
        verify_ok(fr_scene_unload(registry, "level"));
        break;
    case 1:
        verify_ok(fr_part_stream_in(registry, saved.data, saved.size, NULL));
        break;
    case 2:
        verify_ok(fr_part_copy(other, (fr_entity[]){create_health(other, 0)}, 1, registry, NULL));
        break;
    case 3:
        fr_entity_clone(registry, hero, (fr_value[]){FR_ZERO(Score)}, 1);
        break;
    case 4:
        create_health(registry, 0);
        break;
    case 5:
        verify_ok(fr_entity_set_enabled(registry, hero, false));
        break;
    case 6:
        FR_CREATE(registry, FR_ZERO(Score));
        verify_ok(FR_SPAWN(registry, 0, FR_ZERO(Health)));
        break;
    default:
        return;
    }
    deed = -1;
}

static void only_input_may_come_from_a_presenter_and_the_advice_fits(fr_registry *registry) {
    static const char *const named[] = {"fr_scene_unload",
                                        "fr_part_stream_in",
                                        "fr_part_copy",
                                        "fr_entity_clone",
                                        "makes an entity with Health",
                                        "changes fr.Disabled",
                                        NULL};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        registry = open_game();
        other = fr_registry_create(&(fr_registry_desc){.thread_count = 1});
        assert_ok(fr_scene_load(registry, "{}", 2, &(fr_scene_desc){.name = "level"}));
        assert_ok(
            fr_part_stream_out(registry, (fr_entity[]){create_health(registry, 0)}, 1, &saved));
        assert_ok(fr_check_silence(registry, FR_CHECK_PRESENTER_WRITE, FR_ID(Score), NULL));
        deed = (int)i;
        play(registry, NULL, make_or_bring);
        fr_bytes_release(registry, &saved);
        fr_registry_destroy(other);
        if (named[i] != NULL) {
            assert_found(FR_CHECK_PRESENTER_WRITE, named[i], i < 4 ? "differ; do" : "differ; move");
        }
        assert_nothing_found();
    }
}

static void read_glow_in_view(const fr_view *view, void *context) {
    (void)context;
    verify(FR_GET(view->registry, hero, Glow) != NULL);
}

static void spawn_reader(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    const fr_spawn_desc desc = {.count = 1, .init = read_glow_in_view};
    verify_ok(deed == 0 ? fr_entity_spawn(registry, &desc)
                        : fr_prefab_spawn(registry, hero, &desc));
}

static void the_init_of_a_spawn_counts_for_the_system_that_recorded_it(fr_registry *registry) {
    (void)registry;
    for (deed = 0; deed < 2; deed++) {
        play(open_game(), spawn_reader, NULL);
        assert_found(FR_CHECK_LOCAL_READ, "Glow", "\"rules\"");
    }
}

static void listen_once(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    if (deed++ == 0) {
        listen_to_ping(registry, note_ping, NULL);
    }
}

static void post_ping(fr_registry *registry, void *self, float dt) {
    verify_ok(FR_POST(registry, Ping, {1}));
    listen_once(registry, self, dt);
}

static void a_presenters_event_may_not_reach_the_simulation(fr_registry *registry) {
    (void)registry;
    deed = 0;
    play(open_game(), listen_once, post_ping);
    assert_found(FR_CHECK_PRESENTER_WRITE, "sends Ping", "\"view\"");
    deed = 0;
    play(open_game(), NULL, post_ping);
    assert_nothing_found();
}

static void mend_entity(void *context, fr_entity was, fr_entity loaded) {
    (void)was;
    FR_GET_MUT(context, loaded, Health)->value++;
}

static void present_rightly(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(FR_ADD(registry, hero, Glow, {health_of(registry, hero)}));
    FR_RESOURCE_MUT(registry, Glow)->level++;
    FR_RESOURCE_MUT(registry, Score)->value++;
    verify_ok(fr_snapshot_restore(registry, moment));
    verify_ok(fr_world_load(registry, saved.data, saved.size,
                            &(fr_load_desc){.on_entity = mend_entity, .context = registry}));
}

static void local_types_input_restores_and_loads_are_spared(fr_registry *registry) {
    registry = open_game();
    moment = fr_snapshot_create(registry, NULL);
    assert_ok(fr_snapshot_take(registry, moment));
    assert_ok(fr_world_save(registry, &saved));
    assert_ok(fr_check_silence(registry, FR_CHECK_PRESENTER_WRITE, FR_ID(Score), NULL));
    play(registry, NULL, present_rightly);
    fr_snapshot_destroy(moment);
    fr_bytes_release(registry, &saved);
    assert_nothing_found();
}

static void read_glow(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    switch (deed) {
    case 0:
        verify(FR_GET(registry, hero, Glow) != NULL);
        break;
    case 1:
        verify(FR_HAS(registry, hero, Glow));
        break;
    case 2:
        verify(FR_RESOURCE(registry, Glow) != NULL);
        break;
    case 3:
        verify(fr_query_count(FR_QUERY(registry, FR_WITH(Health), FR_WITHOUT(Glow))) == 0);
        break;
    case 4:
        verify_ok(fr_query_each(FR_QUERY(registry, FR_READ(Glow)), ignore_view, NULL));
        break;
    case 5:
        verify_ok(fr_query_each_async(FR_QUERY(registry, FR_WRITE(Health), FR_WRITE(Glow)),
                                      ignore_view, FR_NO_CONTEXT));
        break;
    case 6:
        verify_ok(fr_component_removed(registry, FR_ID(Glow), NULL, NULL));
        break;
    case 7:
        verify(fr_query_matches(FR_QUERY(registry, FR_WITH(Glow)), hero));
        break;
    default:
        verify(
            fr_index_count(fr_index_get(registry, &(fr_index_desc){FR_ID(Glow), .field = "level"}),
                           &(int32_t){0}) == 1);
    }
}

static void a_simulation_system_that_reads_a_local_type_is_reported(fr_registry *registry) {
    (void)registry;
    for (deed = 0; deed < 9; deed++) {
        play(open_game(), read_glow, NULL);
        assert_found(FR_CHECK_LOCAL_READ, "Glow", "\"rules\"", "presenting system");
        if (deed != 5) {
            play(open_game(), NULL, read_glow);
            assert_nothing_found();
        }
    }
}

static void on_leaving(fr_registry *registry, fr_entity entity, void *context) {
    (void)context;
    verify(FR_GET(registry, entity, Glow) != NULL);
}

static void only_write_glow(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(FR_ADD(registry, hero, Glow, {1}));
    verify_ok(
        fr_query_each(FR_QUERY(registry, FR_READ(Health), FR_WRITE(Glow)), ignore_view, NULL));
    verify_ok(fr_monitor_register(
        registry, &(fr_monitor_desc){health_query(registry), .on_leave = on_leaving}, NULL));
}

static void one_that_only_writes_it_or_monitors_is_not(fr_registry *registry) {
    registry = open_game();
    play(registry, only_write_glow, NULL);
    assert_ok(fr_entity_destroy(registry, hero));
    assert_nothing_found();
}

static void two_vtables_with_one_name_are_reported(fr_registry *registry) {
    registry = open_game();
    add_pipeline(registry, "twin", false, read_glow);
    add_pipeline(registry, "twin", false, read_glow);
    assert_nothing_found();
    add_pipeline(registry, "twin", false, change_the_world);
    assert_found(FR_CHECK_SYSTEM_NAME, "\"twin\"", "a name of its own");

    for (int speed = 1; speed <= 2; speed++) {
        const fr_system_vtable mover = {"mover", sizeof speed, .initial_state = &speed};
        assert_ok(fr_pipeline_register(registry, &(fr_pipeline_desc){.systems = {&mover}},
                                       FR_APPEND, NULL));
    }
    assert_found(FR_CHECK_SYSTEM_NAME, "\"mover\"");
}

static void a_kind_is_silenced_for_a_type_or_a_system(fr_registry *registry) {
    const struct {
        fr_check check;
        fr_type type;
        const char *system;
    } silences[] = {{FR_CHECK_LOCAL_READ, 0, NULL},
                    {FR_CHECK_LOCAL_READ, FR_ID(Glow), NULL},
                    {FR_CHECK_LOCAL_READ, 0, "rules"},
                    {FR_CHECK_LOCAL_READ, FR_ID(Glow), "rules"},
                    /* These miss. */
                    {FR_CHECK_CONST_WRITE, 0, NULL},
                    {FR_CHECK_LOCAL_READ, FR_ID(Health), NULL},
                    {FR_CHECK_LOCAL_READ, FR_ID(Glow), "view"}};
    deed = 0;
    for (size_t i = 0; i < COUNT_OF(silences); i++) {
        registry = open_game();
        assert_ok(
            fr_check_silence(registry, silences[i].check, silences[i].type, silences[i].system));
        play(registry, read_glow, NULL);
        assert_int_equal(suite_errors(), i >= 4);
    }
}

static void silencing_checks_its_arguments_in_any_registry(fr_registry *registry) {
    for (int checked = 0; checked < 2; checked++, registry = reopen_checked()) {
        assert_ok(fr_check_silence(registry, FR_CHECK_PADDING, FR_ID(Health), NULL));
        assert_fails(fr_check_silence(registry, (fr_check)0, 0, NULL), FR_ERROR_ARGUMENT,
                     "fr_check");
        assert_fails(fr_check_silence(registry, (fr_check)14, 0, NULL), FR_ERROR_ARGUMENT,
                     "no kind");
        assert_result(fr_check_silence(registry, FR_CHECK_PADDING, 60000, NULL), FR_ERROR_ARGUMENT);
        assert_result(fr_check_silence(registry, FR_CHECK_PADDING, 0, ""), FR_ERROR_ARGUMENT);
    }
}

static void a_report_is_no_failure(fr_registry *registry) {
    registry = open_game();
    assert_result(fr_entity_destroy(registry, dead_entity(registry)), FR_ERROR_STALE);
    deed = 1;
    play(registry, NULL, change_the_world);
    assert_found(FR_CHECK_PRESENTER_WRITE, "Health");
    assert_int_equal(health_of(registry, hero), 2);
    assert_last_error(FR_ERROR_STALE, "fr_entity_destroy");
}

static void an_unchecked_registry_reports_nothing(fr_registry *registry) {
    hero = create_health(registry, 0);
    deed = 0;
    play(registry, NULL, change_the_world);
    add_pipeline(registry, "view", false, read_glow);
    assert_int_equal(suite_errors(), 0);
}

static void print_hero(void *context, fr_result result, const char *message) {
    char text[256];
    fr_registry *const *registry = context;
    findings_note(result, message);
    verify(fr_entity_print(*registry, hero, text, sizeof text) > 0);
    verify(health_of(*registry, hero) == 1);
}

static void on_error_may_look_at_the_world(fr_registry *unused) {
    (void)unused;
    fr_registry *registry = NULL;
    findings_clear();
    registry = fr_registry_create(&(fr_registry_desc){.thread_count = 1,
                                                      .on_error = print_hero,
                                                      .error_context = (void *)&registry,
                                                      .checked = true});
    hero = create_health(registry, 0);
    ((Health *)FR_GET(registry, hero, Health))->value++;
    assert_ok(fr_registry_update(registry, 0));
    fr_registry_destroy(registry);
    assert_found(FR_CHECK_CONST_WRITE, "Health");
}

static void creating_one_may_fail_at_any_allocation(fr_registry *registry) {
    registry = NULL;
    for (size_t failing = 1; registry == NULL; failing++) {
        fixture watched = {.heap.fail_at = failing};
        const fr_registry_desc desc =
            fixture_watch(&watched, (fr_registry_desc){.thread_count = 1, .checked = true});
        watched.registry = registry = fr_registry_create(&desc);
        fixture_close(&watched);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_presenter_that_changes_the_simulation_is_reported),
        TEST(a_presenters_event_may_not_reach_the_simulation),
        TEST(only_input_may_come_from_a_presenter_and_the_advice_fits),
        TEST(the_init_of_a_spawn_counts_for_the_system_that_recorded_it),
        TEST(local_types_input_restores_and_loads_are_spared),
        TEST(a_simulation_system_that_reads_a_local_type_is_reported),
        TEST(one_that_only_writes_it_or_monitors_is_not),
        TEST(two_vtables_with_one_name_are_reported),
        TEST(a_kind_is_silenced_for_a_type_or_a_system),
        TEST(silencing_checks_its_arguments_in_any_registry),
        TEST(a_report_is_no_failure),
        TEST(an_unchecked_registry_reports_nothing),
        TEST(on_error_may_look_at_the_world),
        TEST(creating_one_may_fail_at_any_allocation),
    };
    return RUN_SUITE(tests);
}
