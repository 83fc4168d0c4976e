/* What a game that is loaded at run time finds, in a listener on the thread after its driver. */
#ifndef TESTS_OS_ENDED_DRIVER_H
#define TESTS_OS_ENDED_DRIVER_H

#include <stdbool.h>

typedef struct answers {
    bool heard;
    bool may_get;
    bool may_count;
} answers;

typedef struct loaded_game {
    answers (*play)(void);
} loaded_game;

extern const loaded_game ended_driver_game;

#endif
