/* Rules, section 7: subscribing, sending, posting and unsubscribing. */
#include <pthread.h>

#include "behaviour.h"

static void a_send_calls_the_types_listeners_now_in_the_order_they_subscribed(fr_registry *r) {
    assert_ok(FR_SEND(r, Ping, {0}));
    listen_to_ping(r, note_ping, "a");
    const fr_listener b = listen_to_ping(r, note_ping, "b");
    assert_ok(fr_event_subscribe(r, FR_ID(Score), note_ping, "other", NULL));
    listen_to_ping(r, note_ping, "c");
    assert_ok(FR_SEND(r, Ping, {1}));
    assert_ok(fr_event_unsubscribe(r, b));
    listen_to_ping(r, note_ping, "a");
    assert_ok(FR_SEND(r, Ping, {2}));
    assert_journal("a1 b1 c1 a2 c2 a2");
}

enum {
    LARGE_BYTES = 100 * 1024
};

static void note_large(fr_registry *registry, const void *event, void *context) {
    (void)registry;
    (void)context;
    const char *bytes = event;
    verify((uintptr_t)event % 1024 == 0 && memcmp(bytes, bytes + 1, LARGE_BYTES - 1) == 0);
    note("%d", bytes[0]);
}

static void a_null_event_is_all_zeroes_and_a_posted_one_an_aligned_copy(fr_registry *r) {
    static char event[LARGE_BYTES];
    const fr_type large = fr_type_define("Large", LARGE_BYTES, 1024);
    listen_to_ping(r, note_ping, "ping");
    assert_ok(fr_event_subscribe(r, large, note_large, NULL, NULL));
    assert_ok(fr_event_send(r, large, NULL));
    assert_ok(fr_event_send(r, FR_ID(Ping), NULL));
    assert_ok(fr_event_post(r, FR_ID(Ping), NULL));
    assert_ok(fr_event_post(r, large, memset(event, 7, sizeof event)));
    assert_ok(fr_event_post(r, large, NULL));
    memset(event, 9, sizeof event);
    assert_journal("0 ping0");
    assert_frame(r, 0, "ping0 7 0");
}

static void a_post_goes_to_those_who_listen_when_it_is_delivered(fr_registry *r) {
    const fr_listener early = listen_to_ping(r, note_ping, "early");
    assert_ok(FR_POST(r, Ping, {1}));
    assert_ok(fr_event_unsubscribe(r, early));
    listen_to_ping(r, note_ping, "late");
    assert_frame(r, 0, "late1");
    assert_frame(r, 0, "");
}

static void post_offsets(const fr_view *view, void *context) {
    test_pause(view->offset == 0 ? 3 : 0);
    verify_ok(FR_POST(view->registry, Ping, {*(const int *)context + (int)view->offset}));
}

static void posts_are_delivered_in_program_order(fr_registry *r) {
    spawn_numbered(r, 4);
    listen_to_ping(r, note_ping, NULL);
    fr_query *query = fr_query_get(r, &(fr_query_desc){NULL, {FR_READ(Health)}, 1});
    for (int first = 10; first <= 30; first += 10) {
        if (first != 30) {
            assert_ok(FR_POST(r, Ping, {first - 1}));
        }
        assert_ok(fr_query_each_async(query, post_offsets, FR_COPY(first)));
    }
    assert_ok(fr_registry_wait(r));
    assert_journal("");
    assert_frame(r, 0, "9 10 11 12 13 19 20 21 22 23 30 31 32 33");
}

static void subscribe_and_send(fr_registry *registry, void *context) {
    *(fr_listener *)context = listen_to_ping(registry, note_ping, NULL);
    verify_ok(FR_SEND(registry, Ping, {1}));
}

static void a_subscription_in_a_delivery_or_async_callback_is_pending(fr_registry *r) {
    const place places[] = {PLACE_SENT_LISTENER, PLACE_POSTED_LISTENER,
                            PLACE_PASS,          PLACE_PASS_LISTENER,
                            PLACE_PARALLEL_FOR,  PLACE_OTHER_THREAD_LISTENER};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        fr_listener listener;
        assert_ok(run_in(r, places[i], subscribe_and_send, &listener));
        assert_ok(FR_SEND(r, Ping, {2}));
        assert_ok(fr_event_flush(r));
        assert_ok(FR_SEND(r, Ping, {3}));
        assert_journal("3");
        assert_ok(fr_event_unsubscribe(r, listener));
    }
}

static void any_other_subscription_is_active_at_once(fr_registry *r) {
    const place places[] = {PLACE_OUTSIDE, PLACE_SYSTEM_INIT, PLACE_HOOK, PLACE_ITERATION};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        r = suite_reopen((fr_registry_desc){0});
        assert_ok(run_in(r, places[i], subscribe_and_send, &(fr_listener){0}));
        assert_journal("1");
    }
}

static void a_pending_listener_keeps_its_place_and_can_be_unsubscribed(fr_registry *r) {
    fr_listener kept;
    fr_listener dropped;
    assert_ok(run_in(r, PLACE_SENT_LISTENER, subscribe_and_send, &kept));
    assert_ok(run_in(r, PLACE_SENT_LISTENER, subscribe_and_send, &dropped));
    listen_to_ping(r, note_ping, "after");
    assert_ok(fr_event_unsubscribe(r, dropped));
    assert_frame(r, 0, "");
    assert_ok(FR_SEND(r, Ping, {2}));
    assert_journal("2 after2");
}

static void unsubscribe_both(fr_registry *registry, const void *event, void *context) {
    const fr_listener *listeners = context;
    note_ping(registry, event, "quitter");
    verify_ok(fr_event_unsubscribe(registry, listeners[0]));
    verify_ok(fr_event_unsubscribe(registry, listeners[1]));
    verify_ok(FR_SEND(registry, Ping, {2}));
}

static void a_listener_unsubscribed_during_a_send_is_not_called_again(fr_registry *r) {
    fr_listener listeners[2];
    listeners[0] = listen_to_ping(r, unsubscribe_both, listeners);
    listeners[1] = listen_to_ping(r, note_ping, "victim");
    listen_to_ping(r, note_ping, "last");
    assert_ok(FR_SEND(r, Ping, {1}));
    assert_journal("quitter1 last2 last1");
}

static void flush_and_subscribe(fr_registry *registry, const void *event, void *context) {
    note_ping(registry, event, "first");
    verify_ok(fr_event_unsubscribe(registry, *(fr_listener *)context));
    for (int i = 0; i < 100; i++) {
        verify_ok(fr_event_subscribe(registry, FR_ID(Score), note_ping, NULL, NULL));
        verify_ok(fr_event_unsubscribe(registry, listen_to_ping(registry, note_ping, "never")));
        verify_ok(fr_event_flush(registry));
    }
}

static void a_flush_inside_a_delivery_leaves_that_delivery_whole(fr_registry *r) {
    fr_listener first = listen_to_ping(r, flush_and_subscribe, &first);
    listen_to_ping(r, note_ping, "second");
    listen_to_ping(r, note_ping, "third");
    assert_ok(FR_SEND(r, Ping, {1}));
    assert_journal("first1 second1 third1");
}

static void unsubscribing_what_is_gone_is_not_found_and_silent(fr_registry *r) {
    const fr_listener listener = listen_to_ping(r, note_ping, "old");
    assert_ok(fr_event_unsubscribe(r, listener));
    assert_result(fr_event_unsubscribe(r, listener), FR_ERROR_NOT_FOUND);
    assert_ok(fr_event_flush(r));
    listen_to_ping(r, note_ping, "new");
    assert_result(fr_event_unsubscribe(r, listener), FR_ERROR_NOT_FOUND);
    assert_result(fr_event_unsubscribe(r, (fr_listener){0}), FR_ERROR_NOT_FOUND);
    assert_result(fr_event_unsubscribe(r, (fr_listener){UINT64_MAX}), FR_ERROR_NOT_FOUND);
    assert_ok(FR_SEND(r, Ping, {1}));
    assert_journal("new1");
    assert_int_equal(suite_errors(), 0);
}

static void send_deeper(fr_registry *registry, const void *event, void *context) {
    const int depth = ((const Ping *)event)->value;
    *(int *)context = depth;
    verify_result(FR_SEND(registry, Ping, {depth + 1}), depth < 64 ? FR_OK : FR_ERROR_LIMIT);
}

static void the_65th_nested_send_is_past_the_limit(fr_registry *r) {
    int deepest = 0;
    listen_to_ping(r, send_deeper, &deepest);
    for (int again = 0; again < 2; again++) {
        assert_ok(FR_SEND(r, Ping, {1}));
        assert_int_equal(deepest, 64);
        assert_last_error(FR_ERROR_LIMIT, "Ping");
    }
}

static void score_by_lookup(fr_registry *registry, const void *event, void *context) {
    (void)event;
    verify(score_of(registry, *(fr_entity *)context) == 0);
    verify(FR_GET(registry, *(fr_entity *)context, Health) == NULL);
}

static void send_from_view(const fr_view *view, void *context) {
    (void)context;
    (void)FR_SEND(view->registry, Ping, {1});
}

static void a_listener_runs_under_the_rules_of_the_sender(fr_registry *r) {
    spawn_numbered(r, 300);
    fr_entity entity = with_health(r, 0);
    listen_to_ping(r, score_by_lookup, &entity);
    const fr_query_desc desc = {"sender", {FR_READ(Health), FR_LOOKUP(Score)}, 0};
    assert_ok(fr_query_each_async(fr_query_get(r, &desc), send_from_view, FR_NO_CONTEXT));
    assert_fails(fr_registry_wait(r), FR_ERROR_ACCESS, "sender");
}

typedef struct slow_call {
    fr_registry *registry;
    fr_listener listener;
    test_flag entered, released;
    bool finished;
} slow_call;

static void stay_until_released(fr_registry *registry, const void *event, void *context) {
    slow_call *call = context;
    (void)registry;
    (void)event;
    flag_raise(&call->entered);
    verify(flag_await(&call->released, 1));
    test_pause(20);
    call->finished = true;
}

static void *send_ping(void *context) {
    verify_ok(FR_SEND(((slow_call *)context)->registry, Ping, {1}));
    return NULL;
}

static pthread_t start_slow_call(slow_call *call) {
    pthread_t thread;
    call->listener = listen_to_ping(call->registry, stay_until_released, call);
    assert_int_equal(pthread_create(&thread, NULL, send_ping, call), 0);
    assert_true(flag_await(&call->entered, 1));
    return thread;
}

static void unsubscribe_and_expect_the_end(fr_registry *registry, void *context) {
    slow_call *call = context;
    flag_raise(&call->released);
    verify_ok(fr_event_unsubscribe(registry, call->listener));
    verify(call->finished);
}

static void unsubscribing_waits_for_calls_under_way_on_other_threads(fr_registry *r) {
    for (int in_a_hook = 0; in_a_hook <= 1; in_a_hook++) {
        slow_call call = {.registry = r};
        const pthread_t thread = start_slow_call(&call);
        assert_ok(run_in(r, in_a_hook ? PLACE_HOOK : PLACE_OUTSIDE, unsubscribe_and_expect_the_end,
                         &call));
        assert_int_equal(pthread_join(thread, NULL), 0);
    }
}

static void unsubscribe_without_waiting(fr_registry *registry, void *context) {
    slow_call *call = context;
    verify_ok(fr_event_unsubscribe(registry, call->listener));
    verify_ok(FR_SEND(registry, Ping, {2}));
    flag_raise(&call->released);
}

static void unsubscribing_in_a_delivery_or_async_callback_does_not_wait(fr_registry *r) {
    const place places[] = {PLACE_SENT_LISTENER, PLACE_POSTED_LISTENER, PLACE_PASS};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        slow_call call = {.registry = r};
        const pthread_t thread = start_slow_call(&call);
        assert_ok(run_in(r, places[i], unsubscribe_without_waiting, &call));
        assert_int_equal(pthread_join(thread, NULL), 0);
        assert_int_equal(atomic_load(&call.entered), 1);
    }
}

static void a_slow_listener_holds_up_nobody_else(fr_registry *r) {
    slow_call call = {.registry = r};
    const pthread_t thread = start_slow_call(&call);
    fr_listener other;
    assert_ok(fr_event_subscribe(r, FR_ID(Score), note_ping, NULL, &other));
    assert_ok(FR_SEND(r, Score, {1}));
    assert_ok(fr_event_unsubscribe(r, other));
    assert_frame(r, 0, "1");
    flag_raise(&call.released);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

static void meet_another_sender(fr_registry *registry, const void *event, void *context) {
    (void)registry;
    (void)event;
    flag_raise(context);
    verify(flag_await(context, 2));
}

static void workers_are_inside_one_listener_at_the_same_time(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.thread_count = 2, .chunk_capacity = 1});
    spawn_numbered(r, 2);
    test_flag arrivals = 0;
    listen_to_ping(r, meet_another_sender, &arrivals);
    assert_ok(fr_query_each_async(health_query(r), send_from_view, FR_NO_CONTEXT));
    assert_ok(fr_registry_wait(r));
}

static void subscribing_and_unsubscribing_for_ever_holds_memory_flat(fr_registry *r) {
    size_t settled = 0;
    for (int frame = 0; frame < 200; frame++) {
        for (int i = 0; i < 10; i++) {
            assert_ok(fr_event_unsubscribe(r, listen_to_ping(r, note_ping, NULL)));
        }
        assert_ok(FR_POST(r, Ping, {1}));
        assert_frame(r, 0, "");
        settled = frame == 20 ? atomic_load(&suite_heap()->outstanding) : settled;
    }
    assert_true(atomic_load(&suite_heap()->outstanding) <= settled);
}

static void post_next(fr_registry *registry, void *context) {
    verify_ok(FR_POST(registry, Ping, {++*(int *)context}));
}

static void post_next_from_listener(fr_registry *registry, const void *event, void *context) {
    (void)event;
    post_next(registry, context);
}

static void post_next_from_view(const fr_view *view, void *context) {
    post_next(view->registry, context);
    verify_ok(FR_SEND(view->registry, Score, {0}));
}

static void the_drivers_posts_keep_their_order_in_and_out_of_callbacks(fr_registry *r) {
    int posted = 0;
    create_health(r, 1);
    listen_to_ping(r, note_ping, NULL);
    assert_ok(fr_event_subscribe(r, FR_ID(Score), post_next_from_listener, &posted, NULL));
    for (int again = 0; again < 2; again++) {
        post_next(r, &posted);
        assert_ok(fr_query_each(health_query(r), post_next_from_view, &posted));
        assert_ok(FR_SEND(r, Score, {0}));
        for (fr_view view = fr_query_begin(health_query(r)); fr_query_next(&view);) {
            post_next_from_view(&view, &posted);
        }
    }
    assert_frame(r, 0, "1 2 3 4 5 6 7 8 9 10 11 12");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_send_calls_the_types_listeners_now_in_the_order_they_subscribed),
        TEST(a_null_event_is_all_zeroes_and_a_posted_one_an_aligned_copy),
        TEST(a_post_goes_to_those_who_listen_when_it_is_delivered),
        TEST(posts_are_delivered_in_program_order),
        TEST(a_subscription_in_a_delivery_or_async_callback_is_pending),
        TEST(any_other_subscription_is_active_at_once),
        TEST(a_pending_listener_keeps_its_place_and_can_be_unsubscribed),
        TEST(a_listener_unsubscribed_during_a_send_is_not_called_again),
        TEST(a_flush_inside_a_delivery_leaves_that_delivery_whole),
        TEST(unsubscribing_what_is_gone_is_not_found_and_silent),
        TEST(the_65th_nested_send_is_past_the_limit),
        TEST(a_listener_runs_under_the_rules_of_the_sender),
        TEST(unsubscribing_waits_for_calls_under_way_on_other_threads),
        TEST(unsubscribing_in_a_delivery_or_async_callback_does_not_wait),
        TEST(a_slow_listener_holds_up_nobody_else),
        TEST(workers_are_inside_one_listener_at_the_same_time),
        TEST(subscribing_and_unsubscribing_for_ever_holds_memory_flat),
        TEST(the_drivers_posts_keep_their_order_in_and_out_of_callbacks),
    };
    return RUN_SUITE(tests);
}
