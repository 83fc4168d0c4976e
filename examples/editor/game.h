/* All that the editor knows about the game. */
#ifndef EDITOR_GAME_H
#define EDITOR_GAME_H

#include <freyr.h>

/* Describes the game's components, registers its pipelines and creates its entities. */
void load_game(fr_registry *registry);

#endif
