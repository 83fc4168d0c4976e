/* Threads, clocks and pages: Windows's own, and elsewhere POSIX's. */
#ifndef FR_BASE_OS_H
#define FR_BASE_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False for WebAssembly that was built without threads. */
#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
#define FR_OS_HAS_THREADS false
#else
#define FR_OS_HAS_THREADS true
#endif

#ifdef _WIN32

/* An SRWLOCK and a CONDITION_VARIABLE, which keeps <windows.h> and its macros out of other files.
 */
typedef struct fr_mutex {
    void *state;
} fr_mutex;

typedef struct fr_condition {
    void *state;
} fr_condition;

typedef struct fr_os_thread {
    void *handle;
    void *(*main)(void *);
    void *argument;
} fr_os_thread;

#define FR_MUTEX_INITIALIZER                                                                       \
    { NULL }

#else

#include <pthread.h>

typedef pthread_mutex_t fr_mutex;
typedef pthread_cond_t fr_condition;
typedef pthread_t fr_os_thread;

#define FR_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER

#endif

void fr_mutex_init(fr_mutex *mutex);
void fr_mutex_destroy(fr_mutex *mutex);
void fr_mutex_lock(fr_mutex *mutex);
void fr_mutex_unlock(fr_mutex *mutex);

void fr_condition_init(fr_condition *condition);
void fr_condition_destroy(fr_condition *condition);
void fr_condition_wait(fr_condition *condition, fr_mutex *mutex);
/* The same, but on Linux it also returns before the core would be taken away or powered down. */
void fr_condition_wait_briefly(fr_condition *condition, fr_mutex *mutex);
void fr_condition_signal(fr_condition *condition);

/* The thread takes no signals but those that it causes itself. `*thread` must not move while
 * it runs. `index` is its place in a team whose first is the caller: where the OS keeps threads to
 * one group of processors, it chooses the group. */
bool fr_os_thread_start(fr_os_thread *thread, uint32_t index, void *(*main)(void *),
                        void *argument);
void fr_os_thread_join(fr_os_thread thread);
void fr_os_yield(void);
/* Sleeps for a fraction of a millisecond, or as little as the OS allows. */
void fr_os_nap(void);

/* A number that is different in the child of a later fork. */
uint32_t fr_os_forks(void);

/* The executable, or a library that may be unloaded. All zero where the OS does not say. */
typedef struct fr_module {
    const void *key;
    bool is_program;
} fr_module;

/* The one that has a function or a static. */
fr_module fr_os_module_of(uintptr_t address);

static inline bool fr_os_is_in_program(const void *address) {
    return fr_os_module_of((uintptr_t)address).is_program;
}

/* The CPUs that this process may use, and has the quota for. */
uint32_t fr_os_cpu_count(void);
/* That quota, rounded up, or UINT32_MAX. `root` goes before each path, and is "" but in tests. */
uint32_t fr_os_cpu_quota(const char *root);
/* Monotonic nanoseconds. */
uint64_t fr_os_now(void);

/* The default allocator. Large blocks go on huge pages where the OS has them. */
void *fr_os_allocate(size_t size, size_t alignment);
/* Resizes a block by moving its pages. NULL if it cannot, and then the block is as it was. */
void *fr_os_resize(void *memory, size_t size, size_t new_size);
void fr_os_release(void *memory, size_t size);

#endif
