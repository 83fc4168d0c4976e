#define _POSIX_C_SOURCE 200809L

#include "os.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#ifdef __linux__
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;
#endif

void os_require(bool condition, const char *message) {
    if (!condition) {
        fflush(stdout);
        fprintf(stderr, "freyr_bench: %s\n", message);
        _Exit(EXIT_FAILURE);
    }
}

void *os_allocate(size_t count, size_t size) {
    void *memory = calloc(count > 0 ? count : 1, size);
    os_require(memory != NULL, "out of memory");
    return memory;
}

void *os_resize(void *memory, size_t count, size_t size) {
    void *resized = realloc(memory, count * size);
    os_require(resized != NULL, "out of memory");
    return resized;
}

static double read_clock(clockid_t id) {
    struct timespec now;
    os_require(clock_gettime(id, &now) == 0, "cannot read the clock");
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double os_seconds(void) {
    return read_clock(CLOCK_MONOTONIC);
}

double os_cpu_seconds(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

void os_sleep(double seconds) {
    if (seconds <= 0) {
        return;
    }
    struct timespec left = {.tv_sec = (time_t)seconds};
    left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

void os_keep_busy(double seconds) {
    const double end = os_seconds() + seconds;
    while (os_seconds() < end) {
    }
}

void os_await_quiet(void) {
    /* Longer than a scheduler tick, which is when a running thread's time is counted. */
    const double slice = 0.005;
    for (int attempt = 0; attempt < 50; attempt++) {
        const double before = os_cpu_seconds();
        os_sleep(slice);
        if (os_cpu_seconds() - before < slice / 10) {
            return;
        }
    }
}

void os_reset_heap(void) {
#ifdef __GLIBC__
    /* The value that a new process starts with. */
    mallopt(M_MMAP_THRESHOLD, 128 * 1024);
    malloc_trim(0);
#endif
}

static size_t memory_field(const char *field) {
    size_t bytes = 0;
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    if (file == NULL) {
        return 0;
    }
    for (char line[256]; fgets(line, sizeof(line), file) != NULL;) {
        if (strncmp(line, field, strlen(field)) == 0) {
            bytes = (size_t)strtoull(line + strlen(field), NULL, 10) * 1024;
        }
    }
    fclose(file);
    return bytes;
}

size_t os_resident_bytes(void) {
    return memory_field("Anonymous:");
}

#ifdef __linux__

static bool malloc_gives_huge_pages(void) {
    const size_t size = (size_t)8 << 20;
    const size_t before = memory_field("AnonHugePages:");
    unsigned char *memory = os_resize(NULL, size, 1);
    ((volatile unsigned char *)memory)[size / 2] = 1;
    const bool huge = memory_field("AnonHugePages:") > before;
    free(memory);
    return huge;
}

/* Returns only if that was tried before, or cannot be done. */
static void restart_with_huge_pages(char *const *arguments) {
    static const char tunable[] = "glibc.malloc.hugetlb=1";
    const char *others = getenv("GLIBC_TUNABLES");
    const char *preloaded = getenv("LD_PRELOAD"); /* another malloc, or a tool such as Valgrind */
    if ((others != NULL && strstr(others, "glibc.malloc.hugetlb") != NULL) ||
        (preloaded != NULL && preloaded[0] != '\0')) {
        return;
    }
    char all[1024];
    const int length = snprintf(all, sizeof(all), "%s%s%s", tunable, others != NULL ? ":" : "",
                                others != NULL ? others : "");
    /* By its real path, which profilers show as the program's name. */
    char path[4096] = {0};
    if ((size_t)length < sizeof(all) && readlink("/proc/self/exe", path, sizeof(path) - 1) > 0 &&
        setenv("GLIBC_TUNABLES", all, 1) == 0) {
        execv(path, arguments);
    }
}

huge_pages os_share_huge_pages(bool wanted, char *const *arguments) {
    os_reset_heap();
    if (wanted && malloc_gives_huge_pages()) {
        return HUGE_PAGES_FOR_ALL;
    }
    if (wanted) {
        restart_with_huge_pages(arguments);
    }
    return prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL) == 0 ? HUGE_PAGES_FOR_NONE
                                                              : HUGE_PAGES_UNKNOWN;
}

bool os_ask_child(const char *const *arguments, char *line, size_t capacity) {
    enum {
        CANNOT_EXECUTE = 127
    }; /* as under an emulator */
    int ends[2];
    posix_spawn_file_actions_t actions;
    os_require(pipe(ends) == 0 && posix_spawn_file_actions_init(&actions) == 0 &&
                   posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0,
               "cannot make a pipe");
    pid_t child;
    const bool started = posix_spawn(&child, "/proc/self/exe", &actions, NULL,
                                     (char *const *)arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    FILE *output = fdopen(ends[0], "r");
    os_require(output != NULL, "cannot read a pipe");
    const bool answered = fgets(line, (int)capacity, output) != NULL;
    fclose(output);
    if (!started) {
        return false;
    }
    int status = 0;
    os_require(waitpid(child, &status, 0) == child && WIFEXITED(status), "a child process crashed");
    if (WEXITSTATUS(status) == CANNOT_EXECUTE) {
        return false;
    }
    os_require(WEXITSTATUS(status) == 0 && answered, "a child process failed");
    return true;
}

#else

/* Only on Linux does any contestant ask for them. */
huge_pages os_share_huge_pages(bool wanted, char *const *arguments) {
    (void)wanted;
    (void)arguments;
    return HUGE_PAGES_FOR_NONE;
}

bool os_ask_child(const char *const *arguments, char *line, size_t capacity) {
    (void)arguments;
    (void)capacity;
    line[0] = '\0';
    return false;
}

#endif
