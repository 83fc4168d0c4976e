/* Everything that a program does and sees, in order. Freyr's run writes the trace, and the model's
 * run must repeat it line for line. */
#ifndef TESTS_TRACE_H
#define TESTS_TRACE_H

#include <stdint.h>

void trace_begin_writing(void);
void trace_begin_checking(void);
void trace_end_checking(void);
void trace_release(void);

/* `what` is a literal. Fails the test, showing the lines before, at the first difference. */
void trace_line(const char *what, uint32_t depth, uint64_t number);

#endif
