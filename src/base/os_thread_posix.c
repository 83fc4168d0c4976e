/* Threads, locks and the clock, everywhere but on Windows. */
#define _GNU_SOURCE /* NOLINT: for sched_getaffinity, and POSIX under strict C11 */

#include "base/os.h"

#ifndef _WIN32

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* Callbacks get as much stack on a worker as on a typical main thread. */
#ifdef __EMSCRIPTEN__
#define STACK_BYTES ((size_t)1 << 20) /* all of it is taken from the heap at once */
#else
#define STACK_BYTES ((size_t)8 << 20)
#endif

/* Assigning the static initialisers cannot fail, unlike pthread_mutex_init. */
void fr_mutex_init(fr_mutex *mutex) {
    *mutex = (fr_mutex)PTHREAD_MUTEX_INITIALIZER;
}

void fr_mutex_destroy(fr_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

void fr_mutex_lock(fr_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

void fr_mutex_unlock(fr_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

void fr_condition_init(fr_condition *condition) {
    *condition = (fr_condition)PTHREAD_COND_INITIALIZER;
}

void fr_condition_destroy(fr_condition *condition) {
    pthread_cond_destroy(condition);
}

void fr_condition_wait(fr_condition *condition, fr_mutex *mutex) {
    pthread_cond_wait(condition, mutex); /* NOLINT: the caller loops */
}

/* KVM keeps an idle guest's core for 200 us, and a timer may be 50 late. If the wall clock is set
 * back meanwhile, this is merely a plain wait. */
void fr_condition_wait_briefly(fr_condition *condition, fr_mutex *mutex) {
#ifdef __linux__
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += 90000;
    end.tv_sec += end.tv_nsec / 1000000000;
    end.tv_nsec %= 1000000000;
    pthread_cond_timedwait(condition, mutex, &end); /* NOLINT: the caller loops */
#else
    fr_condition_wait(condition, mutex);
#endif
}

void fr_condition_signal(fr_condition *condition) {
    pthread_cond_signal(condition);
}

static atomic_uint forks;

#ifdef __EMSCRIPTEN__

static bool create_thread(fr_os_thread *thread, const pthread_attr_t *attributes,
                          void *(*main)(void *), void *argument) {
    return pthread_create(thread, attributes, main, argument) == 0;
}

#else

static void count_fork(void) {
    atomic_fetch_add_explicit(&forks, 1, memory_order_relaxed);
}

/* Two threads may both add the handler, which does no harm. */
static bool watch_forks(void) {
    static atomic_bool watching;
    if (!atomic_load(&watching) && pthread_atfork(NULL, NULL, count_fork) == 0) {
        atomic_store(&watching, true);
    }
    return atomic_load(&watching);
}

/* A thread inherits its creator's mask, so there is no moment at which it could take a signal. */
static bool create_thread(fr_os_thread *thread, const pthread_attr_t *attributes,
                          void *(*main)(void *), void *argument) {
    static const int synchronous[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL, SIGTRAP,
                                      SIGSYS,  SIGABRT, SIGPIPE, SIGXFSZ};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof synchronous / sizeof *synchronous; i++) {
        sigdelset(&blocked, synchronous[i]);
    }
    if (!watch_forks() || pthread_sigmask(SIG_BLOCK, &blocked, &before) != 0) {
        return false;
    }
    const bool started = pthread_create(thread, attributes, main, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

#endif

uint32_t fr_os_forks(void) {
    return atomic_load_explicit(&forks, memory_order_relaxed);
}

bool fr_os_thread_start(fr_os_thread *thread, uint32_t index, void *(*main)(void *),
                        void *argument) {
    (void)index;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const bool started = create_thread(thread, &attributes, main, argument);
    pthread_attr_destroy(&attributes);
    return started;
}

void fr_os_thread_join(fr_os_thread thread) {
    pthread_join(thread, NULL);
}

void fr_os_yield(void) {
    sched_yield();
}

void fr_os_nap(void) {
    nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
}

uint32_t fr_os_cpu_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    const int64_t quota = fr_os_cpu_quota("");
    const long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                          ? CPU_COUNT(&allowed)
                          : sysconf(_SC_NPROCESSORS_ONLN);
    const int64_t count = cpus < quota ? cpus : quota;
#else
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return count > 0 ? (uint32_t)count : 1;
}

uint64_t fr_os_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

#endif
