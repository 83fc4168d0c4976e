/* Lets one thread of a test wait for another without depending on how fast either is. */
#ifndef TESTS_FLAG_H
#define TESTS_FLAG_H

#include <stdatomic.h>
#include <stdbool.h>

/* Counts how often it was raised. */
typedef atomic_int test_flag;

void flag_raise(test_flag *flag);
/* Waits until it has been raised `times` times. False after 20 s, which only bounds a failure. */
bool flag_await(const test_flag *flag, int times);
/* Gives other threads the chance to do what they must not. */
void test_pause(long milliseconds);

#endif
