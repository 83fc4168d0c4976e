/* What the host and the plugin share. */
#ifndef GAME_H
#define GAME_H

#include <freyr.h>

typedef struct Position {
    float x, y;
} Position;
FR_TYPE(Position);

/* An owning component: where the entity has been. Its hooks are the plugin's code. */
typedef struct Trail {
    Position *points;
    size_t count;
} Trail;
FR_TYPE(Trail);

/* The state of the plugin's system. The registry holds it, so it outlives the code. */
typedef struct weather_state {
    unsigned frames;
    unsigned reloads;
} weather_state;

/* The plugin exports one variable: `const fr_system_vtable weather_system`. */
#define WEATHER_SYMBOL "weather_system"
#define WEATHER_NAME "Weather"

#endif
