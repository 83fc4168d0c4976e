/* What the benchmark needs from the operating system: clocks, sleep, the heap, child processes. */
#ifndef BENCH_OS_H
#define BENCH_OS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ends the program with this message unless the condition holds. */
void os_require(bool condition, const char *message);

/* Zeroed memory, to be given to free. Never NULL. */
void *os_allocate(size_t count, size_t size);
/* realloc that is never NULL. */
void *os_resize(void *memory, size_t count, size_t size);

double os_seconds(void);
/* The processor time of all the process's threads. */
double os_cpu_seconds(void);
void os_sleep(double seconds);
void os_keep_busy(double seconds);

/* Sleeps until no other thread of the process is running, or for a quarter of a second at most. */
void os_await_quiet(void);

/* Gives the heap's free pages back, and stops glibc from adapting its thresholds, so that nobody
 * inherits warm pages or a different allocator from the contestant before. */
void os_reset_heap(void);

typedef enum huge_pages {
    HUGE_PAGES_FOR_ALL,
    HUGE_PAGES_FOR_NONE,
    HUGE_PAGES_UNKNOWN
} huge_pages;

/* Freyr asks for huge pages and the others do not. This has malloc give them to everyone, which
 * may mean starting the program again with `arguments`; failing that, it denies them to all. */
huge_pages os_share_huge_pages(bool wanted, char *const *arguments);

/* The process's resident memory, mapped files aside; 0 where the system does not tell. */
size_t os_resident_bytes(void);

/* Runs this program afresh with `arguments`, which end with NULL, and gives the first line that it
 * prints. False where the system cannot do that. */
bool os_ask_child(const char *const *arguments, char *line, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
