/* When idle workers sleep lightly. The linker's --wrap gives each thread a clock of its own, which
 * moves only as the test says, so nothing depends on how fast the machine is. */
#include "fixture.h"
#include "flag.h"
#include "registry/registry.h"
#include "runtime/pool/worker.h"

enum {
    THREADS = 4,
    WORKERS = THREADS - 1,
    READING = 1000, /* nanoseconds that pass at each look at the clock */
    MILLISECOND = 1000000,
    FRAME = 16 * MILLISECOND
};

static _Thread_local uint64_t now;
static _Thread_local bool is_driver;
static _Thread_local bool clock_stopped;
static atomic_uint plain_wait_takes; /* in nanoseconds, as is the next */
static atomic_uint work_takes;
static atomic_bool stay_light;
static test_flag plain_waits;
static test_flag brief_waits;
static test_flag stopped_clocks;

/* The linker chooses these names. NOLINTBEGIN(bugprone-reserved-identifier) */
uint64_t __wrap_fr_os_now(void);
int __real_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);
int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);
int __real_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *end);
int __wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *end);

uint64_t __wrap_fr_os_now(void) {
    return now += clock_stopped ? 0 : READING;
}

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    atomic_fetch_add(&plain_waits, !is_driver);
    const int error = __real_pthread_cond_wait(condition, mutex);
    now += atomic_load(&plain_wait_takes);
    return error;
}

int __wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *end) {
    assert_in_range(end->tv_nsec, 0, 999999999);
    if (!is_driver) {
        const bool stop = atomic_load(&stay_light);
        atomic_fetch_add(&stopped_clocks, stop && !clock_stopped);
        clock_stopped = stop;
        flag_raise(&brief_waits);
    }
    now += clock_stopped ? 0 : MILLISECOND / 10;
    return __real_pthread_cond_timedwait(condition, mutex, end);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Each thread that comes waits until `awaited` has been raised `times` times. */
typedef struct meeting {
    fr_job job;
    const test_flag *awaited;
    int times;
    test_flag arrived;
    atomic_uint threads; /* a bit for each that came */
} meeting;

static void meet(fr_job *job, size_t begin, size_t end, uint32_t thread) {
    (void)begin;
    (void)end;
    meeting *m = (meeting *)job;
    clock_stopped = false;
    if ((atomic_fetch_or(&m->threads, 1U << thread) >> thread & 1) == 0) {
        now += atomic_load(&work_takes);
        flag_raise(&m->arrived);
        flag_await(m->awaited, m->times);
    }
}

static void call_all(fr_registry *r) {
    meeting m = {.awaited = &m.arrived, .times = THREADS};
    fr_job_init(&m.job, meet, THREADS, FR_UNKNOWN_COST, fr_float_mode_get());
    fr_pool_run(&r->thread_pool, &m.job);
    assert_int_equal(atomic_load(&m.arrived), THREADS);
}

static fr_registry *open_with_sleeping_workers(fixture *f) {
    is_driver = true;
    atomic_store(&stay_light, false);
    atomic_store(&work_takes, MILLISECOND);
    atomic_store(&plain_waits, 0);
    fr_registry *r = fixture_open(f, (fr_registry_desc){.thread_count = THREADS});
    assert_true(flag_await(&plain_waits, WORKERS));
    return r;
}

/* Ends the workers' plain sleep after that long, and gives the brief waits before their next. */
static int brief_waits_after(fr_registry *r, uint32_t nanoseconds) {
    atomic_store(&plain_wait_takes, nanoseconds);
    atomic_store(&plain_waits, 0);
    atomic_store(&brief_waits, 0);
    call_all(r);
    assert_true(flag_await(&plain_waits, WORKERS));
    return atomic_load(&brief_waits);
}

static void one_job_a_frame_brings_no_light_sleep(void **state) {
    (void)state;
    fixture f;
    fr_registry *r = open_with_sleeping_workers(&f);
    for (int frame = 0; frame < 5; frame++) {
        assert_int_equal(brief_waits_after(r, FRAME), 0);
    }
    fixture_close(&f);
}

static void light_sleep_outlasts_recent_pauses_and_then_dies_away(void **state) {
    (void)state;
    fixture f;
    fr_registry *r = open_with_sleeping_workers(&f);
    assert_in_range(brief_waits_after(r, MILLISECOND / 2), 10 * WORKERS, 11 * WORKERS);
    /* It never lasts more than 4 ms. */
    assert_in_range(brief_waits_after(r, 2 * MILLISECOND), 39 * WORKERS, 41 * WORKERS);
    assert_in_range(brief_waits_after(r, FRAME), 29 * WORKERS, 31 * WORKERS);
    for (int frame = 0; frame < 30; frame++) {
        brief_waits_after(r, FRAME);
    }
    assert_int_equal(brief_waits_after(r, FRAME), 0);
    fixture_close(&f);
}

static void little_work_repays_little_light_sleep(void **state) {
    (void)state;
    fixture f;
    fr_registry *r = open_with_sleeping_workers(&f);
    atomic_store(&work_takes, MILLISECOND / 10);
    /* Twelve times that, and the spinning that follows it. */
    assert_in_range(brief_waits_after(r, 2 * MILLISECOND), 12 * WORKERS, 20 * WORKERS);
    fixture_close(&f);
}

static void a_light_sleeper_comes_only_when_it_is_called(void **state) {
    (void)state;
    fixture f;
    fr_registry *r = open_with_sleeping_workers(&f);
    atomic_store(&plain_wait_takes, MILLISECOND);
    atomic_store(&stay_light, true);
    call_all(r);
    assert_true(flag_await(&stopped_clocks, WORKERS));

    /* This repays one worker, and has tasks to spare while the others wait many times over. */
    meeting small = {.awaited = &brief_waits, .times = atomic_load(&brief_waits) + 100};
    fr_job_init(&small.job, meet, FR_STRESS ? 2 : 64, 60000, fr_float_mode_get());
    fr_pool_run(&r->thread_pool, &small.job);
    assert_int_equal(atomic_load(&small.threads) & ~3U, 0);
    call_all(r);
    fixture_close(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_job_a_frame_brings_no_light_sleep),
        cmocka_unit_test(light_sleep_outlasts_recent_pauses_and_then_dies_away),
        cmocka_unit_test(little_work_repays_little_light_sleep),
        cmocka_unit_test(a_light_sleeper_comes_only_when_it_is_called),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
