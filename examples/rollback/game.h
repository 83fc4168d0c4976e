/* The game that the two peers play. It knows nothing of networks or of going back. */
#ifndef ROLLBACK_GAME_H
#define ROLLBACK_GAME_H

#include <freyr.h>

enum {
    PLAYER_COUNT = 2
};

typedef enum Button {
    BUTTON_LEFT = 1,
    BUTTON_RIGHT = 2,
    BUTTON_DOWN = 4,
    BUTTON_UP = 8,
    BUTTON_ALL = 15
} Button;

/* What each player holds down during one frame. */
typedef struct Inputs {
    uint8_t buttons[PLAYER_COUNT];
} Inputs;

/* Fills an empty registry. Everything that the game remembers is in the world, none of it in
 * system state, so a snapshot holds all of it. */
void game_start(fr_registry *registry);
void game_step(fr_registry *registry, Inputs inputs);
uint32_t game_score(fr_registry *registry, uint32_t player);

#endif
