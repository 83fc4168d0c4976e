/* Threads, clocks and pages: POSIX as Linux, macOS and MinGW all offer it. */
#ifndef FR_BASE_OS_H
#define FR_BASE_OS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef pthread_mutex_t fr_mutex;
typedef pthread_cond_t fr_condition;
typedef pthread_t fr_os_thread;

#define FR_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER

void fr_mutex_init(fr_mutex *mutex);
void fr_mutex_destroy(fr_mutex *mutex);
void fr_mutex_lock(fr_mutex *mutex);
void fr_mutex_unlock(fr_mutex *mutex);

void fr_condition_init(fr_condition *condition);
void fr_condition_destroy(fr_condition *condition);
void fr_condition_wait(fr_condition *condition, fr_mutex *mutex);
void fr_condition_signal(fr_condition *condition);

bool fr_os_thread_start(fr_os_thread *thread, void *(*main)(void *), void *argument);
void fr_os_thread_join(fr_os_thread thread);
void fr_os_yield(void);
/* Sleeps for a fraction of a millisecond, or as little as the OS allows. */
void fr_os_nap(void);

/* The CPUs that this process may use. */
uint32_t fr_os_cpu_count(void);
/* Monotonic nanoseconds. */
uint64_t fr_os_now(void);

/* The default allocator. Large blocks go on huge pages where the OS has them. */
void *fr_os_allocate(size_t size, size_t alignment);
void fr_os_release(void *memory, size_t size);

#endif
