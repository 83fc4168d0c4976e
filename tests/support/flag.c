#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include "flag.h"

#include <pthread.h> /* where MinGW declares nanosleep */
#include <time.h>

enum {
    TIMEOUT_SECONDS = 20
};

void flag_raise(test_flag *flag) {
    atomic_fetch_add(flag, 1);
}

bool flag_await(const test_flag *flag, int times) {
    const time_t start = time(NULL);
    while (atomic_load(flag) < times) {
        if (difftime(time(NULL), start) > TIMEOUT_SECONDS) {
            return false;
        }
        test_pause(1);
    }
    return true;
}

void test_pause(long milliseconds) {
    const struct timespec duration = {milliseconds / 1000, (milliseconds % 1000) * 1000000};
    nanosleep(&duration, NULL);
}
