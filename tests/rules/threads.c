/* Rules, section 6: other threads, and several registries. */
#include <pthread.h>

#include "behaviour.h"

static void *use_the_bus(void *context) {
    const fr_listener listener = listen_to_ping(context, note_ping, "own");
    verify_ok(FR_SEND(context, Ping, {1}));
    verify_ok(fr_event_unsubscribe(context, listener));
    verify_ok(FR_POST(context, Ping, {2}));
    verify(numbered_type(0, 4) != 0);
    return NULL;
}

static void have_a_thread_use_the_bus(fr_registry *registry, void *context) {
    (void)context;
    run_on_a_thread(use_the_bus, registry);
}

static void any_thread_may_use_the_bus_whatever_the_driver_is_doing(fr_registry *r) {
    listen_to_ping(r, note_ping, NULL);
    for (place where = PLACE_OUTSIDE; where < PLACE_COUNT; where++) {
        assert_ok(run_in(r, where, have_a_thread_use_the_bus, NULL));
        assert_frame(r, 0, "1 own1 2");
    }
}

static _Thread_local bool is_the_driver;

static void verify_on_the_driver(fr_registry *registry, const void *event, void *context) {
    verify(is_the_driver);
    create_health(registry, ((const Ping *)event)->value);
    (void)context;
}

static void *post_three(void *context) {
    for (int value = 1; value <= 3; value++) {
        verify_ok(FR_POST(context, Ping, {value}));
    }
    return NULL;
}

static void *drive(void *context) {
    is_the_driver = true;
    verify_ok(
        fr_query_each_async(FR_QUERY(context, FR_WRITE(Health)), increment_health, FR_NO_CONTEXT));
    verify_ok(fr_registry_update(context, 0.1f));
    is_the_driver = false;
    return NULL;
}

static void the_driver_delivers_another_threads_posts_in_their_order(fr_registry *r) {
    listen_to_ping(r, verify_on_the_driver, NULL);
    run_on_a_thread(post_three, r);
    drive(r);
    assert_healths(health_query(r), "1 2 3");
}

static void verify_driver_hook(fr_registry *registry, void *context) {
    verify_on_the_driver(registry, &(Ping){0}, context);
}

static void the_driver_need_not_be_the_creator_and_may_change(fr_registry *r) {
    add_system(r, (probe){"A", .on_update = verify_driver_hook});
    run_on_a_thread(drive, r);
    drive(r);
    run_on_a_thread(drive, r);
    assert_journal("+A A A A");
    assert_healths(health_query(r), "2 1 0");
}

static void posts_survive_a_change_of_driver(fr_registry *r) {
    listen_to_ping(r, verify_on_the_driver, NULL);
    post_three(r);
    run_on_a_thread(drive, r);
    assert_healths(health_query(r), "1 2 3");
}

static void *simulate(void *context) {
    fr_registry *registry = fr_registry_create(&(fr_registry_desc){.thread_count = 2});
    spawn_numbered(registry, 1000);
    for (int frame = 0; frame < 50; frame++) {
        drive(registry);
    }
    *(long long *)context = total_health(registry);
    fr_registry_destroy(registry);
    return NULL;
}

static void several_registries_run_at_once(fr_registry *r) {
    (void)r;
    pthread_t threads[3];
    long long totals[COUNT_OF(threads)];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, simulate, &totals[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
        assert_int_equal(totals[i], 999 * 500 + 50 * 1000);
    }
}

static void drive_another(fr_registry *registry, void *context) {
    (void)registry;
    long long total = 0;
    simulate(&total);
    verify(total == 999 * 500 + 50 * 1000);
    verify(health_of(context, create_health(context, 1)) == 1);
    verify_result(fr_registry_update(context, -1), FR_ERROR_ARGUMENT);
    verify_ok(fr_registry_update(context, 0));
}

static void a_callback_of_one_registry_may_drive_another(fr_registry *r) {
    fixture other;
    fixture_open(&other, (fr_registry_desc){.thread_count = 2});
    for (place where = PLACE_OUTSIDE; where < PLACE_COUNT; where++) {
        assert_ok(run_in(r, where, drive_another, other.registry));
    }
    assert_int_equal(fr_entity_count(other.registry), PLACE_COUNT);
    assert_int_equal(suite_errors(), 0);
    fixture_close(&other);
}

static void reach_back(fr_registry *registry, void *context) {
    (void)registry;
    verify(!FR_HAS(context, create_health(context, 1), Health));
    verify_result(fr_registry_update(context, 0), FR_ERROR_STATE);
}

static void visit_another(fr_registry *registry, void *context) {
    fr_registry *other = context;
    verify_ok(run_in(other, PLACE_HOOK, reach_back, registry));
}

static void a_registrys_rules_hold_through_another_registrys_callbacks(fr_registry *r) {
    fixture other;
    fixture_open(&other, (fr_registry_desc){.thread_count = 1});
    assert_ok(run_in(r, PLACE_HOOK, visit_another, other.registry));
    assert_result(run_in(r, PLACE_PASS, visit_another, other.registry), FR_ERROR_STATE);
    assert_healths(health_query(r), "1 1");
    fixture_close(&other);
}

static void registries_share_no_listeners_services_or_hooks(fr_registry *r) {
    fixture other;
    fixture_open(&other, (fr_registry_desc){.thread_count = 1});
    listen_to_ping(r, note_ping, NULL);
    add_system(r, (probe){.name = "A"});
    owned_register(r, suite_ledger());
    assert_ok(FR_SEND(other.registry, Ping, {1}));
    assert_null(fr_service_get(other.registry, "A"));
    assert_ok(FR_SPAWN(other.registry, 2, FR_VALUE(Owned, {&(int){1}})));
    fixture_close(&other);
    assert_journal("");
    assert_int_equal(atomic_load(&suite_ledger()->copies), 0);
}

static void *try_to_drive(void *context) {
    verify_result(fr_registry_update(context, 0), FR_ERROR_STATE);
    verify(fr_entity_create(context, NULL, 0) == FR_NO_ENTITY);
    verify_last_error(FR_ERROR_STATE, "another thread");
    return NULL;
}

static void have_a_thread_try_to_drive(fr_registry *registry, void *context) {
    (void)context;
    run_on_a_thread(try_to_drive, registry);
}

static void a_second_driver_is_refused_while_the_first_is_at_work(fr_registry *r) {
    const place places[] = {PLACE_HOOK, PLACE_POSTED_LISTENER, PLACE_ITERATION};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        assert_ok(run_in(r, places[i], have_a_thread_try_to_drive, NULL));
    }
    assert_int_equal(fr_entity_count(r), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(any_thread_may_use_the_bus_whatever_the_driver_is_doing),
        TEST(the_driver_delivers_another_threads_posts_in_their_order),
        TEST(the_driver_need_not_be_the_creator_and_may_change),
        TEST(posts_survive_a_change_of_driver),
        TEST(several_registries_run_at_once),
        TEST(a_callback_of_one_registry_may_drive_another),
        TEST(a_registrys_rules_hold_through_another_registrys_callbacks),
        TEST(registries_share_no_listeners_services_or_hooks),
        TEST(a_second_driver_is_refused_while_the_first_is_at_work),
    };
    return RUN_SUITE(tests);
}
