/* The bus under load: workers send while other threads subscribe, unsubscribe, send and post.
 * Contexts are freed right after unsubscribing, so a late call shows under either sanitizer. */
#include <pthread.h>
#include <stdlib.h>

#include "behaviour.h"

enum {
    OUTSIDERS = 3,
    ROUNDS = 150,
    ROWS = 256,
    SEAL = 0x5ea1
};

typedef struct Letter {
    int author;
    int number;
} Letter;
FR_TYPE(Letter);

typedef struct subscriber {
    int seal;
    atomic_int calls;
} subscriber;

typedef struct outsider {
    fr_registry *registry;
    int index;
    int rounds;
    test_flag *done;
    int letters_delivered; /* by the driver */
} outsider;

static void count_call(fr_registry *registry, const void *event, void *context) {
    subscriber *s = context;
    (void)registry;
    (void)event;
    atomic_fetch_add_explicit(&s->calls, 1, memory_order_relaxed);
    verify(s->seal == SEAL);
}

static void *come_and_go(void *context) {
    const outsider *self = context;
    for (int round = 0; round < self->rounds; round++) {
        subscriber *s = calloc(1, sizeof *s);
        if (s == NULL) {
            break;
        }
        s->seal = SEAL;
        const fr_listener listener = listen_to_ping(self->registry, count_call, s);
        verify_ok(FR_SEND(self->registry, Ping, {0}));
        verify_ok(FR_POST(self->registry, Letter, {self->index, round}));
        test_pause(round % 8 == 0 ? 1 : 0);
        verify_ok(fr_event_unsubscribe(self->registry, listener));
        verify(atomic_load(&s->calls) >= 1);
        s->seal = 0;
        free(s);
    }
    flag_raise(self->done);
    return NULL;
}

static void read_letter(fr_registry *registry, const void *event, void *context) {
    const Letter *letter = event;
    outsider *author = (outsider *)context + letter->author;
    verify(letter->number == author->letters_delivered++);
    verify_ok(FR_SEND(registry, Ping, {0}));
}

/* Re-enters the bus from inside a delivery, on whichever thread sent. */
static void relay(fr_registry *registry, const void *event, void *context) {
    if (((const Ping *)event)->value == 1) {
        verify_ok(fr_event_unsubscribe(registry, listen_to_ping(registry, count_call, context)));
        verify_ok(FR_SEND(registry, Ping, {0}));
    }
}

static void send_per_row(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t row = 0; row < view->count; row++) {
        verify_ok(FR_SEND(view->registry, Ping, {FR_COLUMN(view, Health)[row].value}));
    }
}

static void no_event_is_lost_and_no_freed_context_is_called(fr_registry *r) {
    spawn_numbered(r, ROWS);
    fr_query *query = fr_query_get(r, &(fr_query_desc){NULL, {FR_READ(Health)}, 8});
    subscriber resident = {SEAL, 0};
    subscriber fleeting = {SEAL, 0};
    outsider outsiders[OUTSIDERS];
    listen_to_ping(r, count_call, &resident);
    listen_to_ping(r, relay, &fleeting);
    assert_ok(fr_event_subscribe(r, FR_ID(Letter), read_letter, outsiders, NULL));

    const int rounds = ROUNDS * (int)test_scale();
    pthread_t threads[OUTSIDERS];
    test_flag done = 0;
    for (int i = 0; i < OUTSIDERS; i++) {
        outsiders[i] = (outsider){r, i, rounds, &done, 0};
        assert_int_equal(pthread_create(&threads[i], NULL, come_and_go, &outsiders[i]), 0);
    }
    int frames = 0;
    for (bool last = false; !last; frames++) {
        last = atomic_load(&done) == OUTSIDERS;
        verify_ok(fr_query_each_async(query, send_per_row, FR_NO_CONTEXT));
        verify_ok(fr_registry_update(r, 0.01f));
        verify_ok(frames % 16 == 0 ? fr_registry_trim(r) : FR_OK);
    }
    for (int i = 0; i < OUTSIDERS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
        assert_int_equal(outsiders[i].letters_delivered, rounds);
    }
    assert_int_equal(atomic_load(&resident.calls), frames * (ROWS + 1) + 2 * OUTSIDERS * rounds);
}

static void *send_once(void *context) {
    verify_ok(FR_SEND(context, Ping, {0}));
    return NULL;
}

static void threads_that_come_and_go_leave_nothing_behind(fr_registry *r) {
    subscriber resident = {SEAL, 0};
    listen_to_ping(r, count_call, &resident);
    size_t settled = 0;
    for (int i = 0; i < 300; i++) {
        run_on_a_thread(send_once, r);
        settled = i == 10 ? atomic_load(&suite_heap()->outstanding) : settled;
    }
    assert_int_equal(atomic_load(&resident.calls), 300);
    assert_true(atomic_load(&suite_heap()->outstanding) <= settled);
}

enum {
    CROWD = 80
};

static void wait_for_the_crowd(fr_registry *registry, const void *event, void *context) {
    (void)registry;
    (void)event;
    flag_raise(context);
    verify(flag_await(context, CROWD));
}

static void any_number_of_threads_may_be_sending_at_once(fr_registry *r) {
    test_flag arrivals = 0;
    listen_to_ping(r, wait_for_the_crowd, &arrivals);
    pthread_t threads[CROWD];
    for (size_t i = 0; i < CROWD; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, send_once, r), 0);
    }
    for (size_t i = 0; i < CROWD; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(no_event_is_lost_and_no_freed_context_is_called),
        TEST(threads_that_come_and_go_leave_nothing_behind),
        TEST(any_number_of_threads_may_be_sending_at_once),
    };
    return RUN_SUITE(tests);
}
