/* A spatial grid of the enemies: a copy sorted by cell, rebuilt at the start of each step. Passes
 * read it on every thread while they write the enemies themselves. Systems inject it as "grid". */
#ifndef SWARM_GRID_H
#define SWARM_GRID_H

#include "game.h"

enum {
    CELL_SIZE = 12,
    GRID_COLUMNS = ARENA_WIDTH / CELL_SIZE,
    GRID_ROWS = ARENA_HEIGHT / CELL_SIZE,
    CELL_COUNT = GRID_COLUMNS * GRID_ROWS
};

typedef struct Occupant {
    Vec2 position, velocity;
    fr_entity entity;
    uint32_t flock;
} Occupant;

typedef struct Grid {
    Occupant *occupants;
    size_t capacity;
    uint32_t starts[CELL_COUNT + 1]; /* where each cell's occupants begin, row by row */
} Grid;

typedef struct Cell {
    int column, row;
} Cell;

typedef struct Span {
    const Occupant *begin, *end;
} Span;

/* A position outside the arena is in the nearest cell. */
static inline Cell grid_cell(Vec2 position) {
    return (Cell){(int)clamp(position.x * (1.0f / CELL_SIZE), 0, GRID_COLUMNS - 1),
                  (int)clamp(position.y * (1.0f / CELL_SIZE), 0, GRID_ROWS - 1)};
}

/* The occupants of one row, from the column of `first` to that of `last`. */
static inline Span grid_span(const Grid *grid, int row, Cell first, Cell last) {
    const uint32_t *starts = &grid->starts[(size_t)row * GRID_COLUMNS];
    return (Span){grid->occupants + starts[first.column],
                  grid->occupants + starts[last.column + 1]};
}

#endif
