/* A spatial grid of the enemies: a copy sorted by cell, rebuilt at the start of each step. Passes
 * read it on every thread while they write the enemies themselves. Systems inject it as "grid". */
#ifndef SWARM_GRID_H
#define SWARM_GRID_H

#include "game.h"

enum {
    CELL_SIZE = 12,
    GRID_COLUMNS = ARENA_WIDTH / CELL_SIZE,
    GRID_ROWS = ARENA_HEIGHT / CELL_SIZE,
    CELL_COUNT = GRID_COLUMNS * GRID_ROWS,
    LANES = 4 /* the arrays may be read this far past the last enemy */
};

typedef struct Grid {
    float *x, *y, *velocity_x, *velocity_y; /* apart, so that loops over them vectorise */
    uint32_t *flocks;
    fr_entity *entities;
    size_t capacity;
    uint32_t starts[CELL_COUNT + 1]; /* where each cell's enemies begin, row by row */
} Grid;

typedef struct Cell {
    int column, row;
} Cell;

typedef struct Span {
    uint32_t begin, end;
} Span;

/* A position outside the arena is in the nearest cell. */
static inline Cell grid_cell(Vec2 position) {
    return (Cell){(int)clamp(position.x * (1.0f / CELL_SIZE), 0, GRID_COLUMNS - 1),
                  (int)clamp(position.y * (1.0f / CELL_SIZE), 0, GRID_ROWS - 1)};
}

/* The enemies in one row, from the column of `first` to that of `last`. */
static inline Span grid_span(const Grid *grid, int row, Cell first, Cell last) {
    const uint32_t *starts = &grid->starts[(size_t)row * GRID_COLUMNS];
    return (Span){starts[first.column], starts[last.column + 1]};
}

#endif
