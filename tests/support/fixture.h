/* What most tests share: a registry whose allocations and errors are watched. */
#ifndef TESTS_FIXTURE_H
#define TESTS_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <freyr.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Counts what a registry allocates, and fails allocations on request. Thread-safe. */
typedef struct test_heap {
    atomic_size_t outstanding; /* bytes */
    atomic_size_t allocations; /* attempts so far, failed ones included */
    atomic_size_t fail_at;     /* the attempt to fail, counted from 1; 0: none */
    atomic_bool fail_all;
} test_heap;

fr_allocator test_heap_allocator(test_heap *heap);

typedef struct fixture {
    fr_registry *registry;
    test_heap heap;
    atomic_int errors; /* calls of on_error */
} fixture;

/* `desc` with the fixture's allocator and a silent, counting on_error. */
fr_registry_desc fixture_watch(fixture *f, fr_registry_desc desc);
/* Resets `f` and creates its registry, which it returns. */
fr_registry *fixture_open(fixture *f, fr_registry_desc desc);
/* Destroys the registry and asserts that every byte came back. */
void fixture_close(fixture *f);

#define assert_ok(call) assert_result(call, FR_OK)
#define assert_result(call, expected)                                                              \
    assert_string_equal(fr_result_name(call), fr_result_name(expected))
/* The calling thread's latest failure is `expected`, and its message contains `text`. */
#define assert_last_error(expected, text) check_last_error(expected, text, __FILE__, __LINE__)
void check_last_error(fr_result expected, const char *text, const char *file, int line);

uint64_t hash_of(fr_registry *registry);

#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
#define skip_without_threads() skip()
#else
#define skip_without_threads() ((void)0)
#endif

/* Seeded random numbers that are the same on every platform. */
uint64_t test_random(uint64_t *state);
uint32_t test_random_below(uint64_t *state, uint32_t bound);
/* FREYR_TEST_SCALE (default 1): how many times longer than usual the random tests run. */
uint32_t test_scale(void);

#endif
