/* Each thread's latest failure. The code that finds a fault raises it; the public call that it
 * ends up in reports it (scope/report.h). */
#ifndef FR_BASE_ERROR_H
#define FR_BASE_ERROR_H

#include "base/compiler.h"
#include "freyr.h"

#define FR_MESSAGE_SIZE 1024

FR_COLD FR_PRINTF(2, 3) void fr_set_error(fr_result result, const char *format, ...);

/* Sets the thread's latest failure and gives `result`. The arguments may include
 * fr_last_error_message(). A macro, so that analysers see that the value is not FR_OK. */
#define fr_raise(result, ...) (fr_set_error(result, __VA_ARGS__), (fr_result)(result))

static inline fr_result fr_no_memory(void) {
    return fr_raise(FR_ERROR_MEMORY, "out of memory; nothing was changed: free some and try again");
}

static inline fr_result fr_null_argument(const char *name) {
    return fr_raise(FR_ERROR_ARGUMENT, "`%s` is NULL; pass a valid pointer", name);
}

#endif
