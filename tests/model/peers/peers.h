/* Two peers that play one random game. They take turns, as there is one `program`. */
#ifndef TESTS_PEERS_H
#define TESTS_PEERS_H

#include "../program/program.h"

enum {
    TICKS = 30,
    SYSTEMS = 5,
    PRESENTERS = 3,
    MONITORS = PRESENTERS + 2 /* the last ones belong to no system */
};

typedef struct match {
    uint64_t seed;
    bool simulation; /* false plants a fault, and then only the hashes are compared */
    bool quiet;      /* see quiet.c */
} match;

typedef struct roamer_tally {
    uint32_t rollbacks;
    uint32_t wrong_guesses;
    uint32_t loads;
    uint32_t rejoins;
    uint32_t enters; /* of monitors, each with its leave */
} roamer_tally;

/* Returns the first tick at which the hashes differ, or TICKS. Adds to the tally. */
uint32_t peers_play(const match *m, roamer_tally *tally);

/* ---- The rest is shared by the peers' own files ---- */

/* game.c: what both peers do. */
/* Starts `program` afresh, and gives what the peers' registries have in common. */
fr_registry_desc game_invent(const match *m);
/* Sets program.registry to a new registry that knows the game's types. */
void game_open(const fr_registry_desc *desc);
void game_register_systems(void);
void game_populate(void);
/* Runs a frame and hashes the world. Then makes the next tick's input, and may leave it waiting. */
uint64_t game_tick(void);
/* Goes on from an earlier copy of `program`, in the present registry. */
void game_resume(const program_state *earlier);
void game_release_level(void);
void game_close(void);
void ask_about_resource(void);
void read_parents(void);

/* quiet.c. The first comes before the queries are invented. */
void quiet_invent(void);
void quiet_populate(void);
void quiet_read(uint32_t system);
void quiet_change(void);

/* presenter.c: what one peer alone does, which must change nothing for the game. */
void presenter_start(uint64_t seed);
void presenter_register_types(void);
void presenter_register_systems(void);
void present_between_ticks(void);

/* monitors.c */
void monitors_register_types(void);
void monitor_start(uint32_t number, actor *a);
/* Asserts that all that entered has left. */
void monitor_ended(uint32_t number);
void monitor_toggle(uint32_t number, actor *a);
/* Asserts that each monitor holds just what its query matches. */
void monitors_check(void);
/* For when the registry is gone. Returns how many enters there were. */
uint32_t monitors_finish(void);

#endif
