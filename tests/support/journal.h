/* A line of words that callbacks append to, so that a test can state an order as text.
 * For one thread at a time. */
#ifndef TESTS_JOURNAL_H
#define TESTS_JOURNAL_H

#include "fixture.h"

/* Appends a word, formatted as by printf. */
void note(const char *format, ...);
void journal_clear(void);

/* The words since the last such assertion, joined by spaces, are `expected`. */
#define assert_journal(expected) assert_string_equal(journal_take(), expected)
const char *journal_take(void);

#endif
