/* What the processor is good at. It decides how fast some things are done, and never their result.
 */
#ifndef FR_BASE_CPU_H
#define FR_BASE_CPU_H

#include <stdbool.h>

typedef enum fr_cpu_trait {
    /* It stores a whole cache line at once, at its full clock speed. */
    FR_CPU_WIDE_STORES = 1 << 0,
    /* Its nearest cache can wait for so many lines that fetching into an outer one only costs. */
    FR_CPU_DEEP_FETCHES = 1 << 1
} fr_cpu_trait;

/* False where the library cannot tell, and in the test build, which keeps to the plain ways. */
bool fr_cpu_has(fr_cpu_trait trait);

#endif
