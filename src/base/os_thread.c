/* Threads, locks and the clock. */
#define _GNU_SOURCE /* NOLINT: for sched_getaffinity, and POSIX under strict C11 */

#include "base/os.h"

#include <sched.h>
#include <time.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>
#endif

/* Callbacks get as much stack on a worker as on a typical main thread. */
#define STACK_BYTES ((size_t)8 << 20)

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

void fr_condition_signal(fr_condition *condition) {
    pthread_cond_signal(condition);
}

bool fr_os_thread_start(fr_os_thread *thread, void *(*main)(void *), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
#ifndef _WIN32
    /* Windows would commit all of it, and gives each thread the main one's size anyway. */
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
#endif
    const bool started = pthread_create(thread, &attributes, main, argument) == 0;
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
#if defined(_WIN32)
    const long count = pthread_num_processors_np();
#elif defined(__linux__)
    cpu_set_t allowed;
    const long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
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
