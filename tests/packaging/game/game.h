/* What the game and its plugin share. */
#ifndef GAME_H
#define GAME_H

#include <freyr.h>

typedef struct Coins {
    int count;
} Coins;
FR_TYPE(Coins);

#endif
