/* Rebuilds the grid with a counting sort. */
#include "grid.h"

#include <stdlib.h>
#include <string.h>

static int cell_index(Vec2 position) {
    const Cell cell = grid_cell(position);
    return cell.row * GRID_COLUMNS + cell.column;
}

static void count_rows(const fr_view *view, void *context) {
    Grid *grid = context;
    const Body *body = FR_COLUMN(view, Body);
    for (uint32_t i = 0; i < view->count; i++) {
        grid->starts[cell_index(body[i].position)]++;
    }
}

/* Fills each cell from its end, which leaves `starts` at its beginning. */
static void place_rows(const fr_view *view, void *context) {
    Grid *grid = context;
    const Body *body = FR_COLUMN(view, Body);
    const Enemy *enemy = FR_COLUMN(view, Enemy);
    for (uint32_t i = 0; i < view->count; i++) {
        const uint32_t slot = --grid->starts[cell_index(body[i].position)];
        grid->occupants[slot] =
            (Occupant){body[i].position, body[i].velocity, view->entities[i], enemy[i].flock};
    }
}

/* The last step's passes ended at its sync point, so none is reading the grid now. */
static void rebuild(fr_registry *registry, void *self, float dt) {
    (void)dt;
    Grid *grid = self;
    fr_query *enemies = FR_QUERY(registry, FR_READ(Body), FR_READ(Enemy));
    const size_t count = fr_query_count(enemies);
    if (count >= grid->capacity) {
        free(grid->occupants);
        grid->capacity = count + count / 4 + 1;
        grid->occupants = calloc(grid->capacity, sizeof(Occupant));
        if (!grid->occupants) {
            fail("out of memory for the grid");
        }
    }
    memset(grid->starts, 0, sizeof grid->starts);
    fr_query_each(enemies, count_rows, grid);
    for (int cell = 1; cell <= CELL_COUNT; cell++) {
        grid->starts[cell] += grid->starts[cell - 1];
    }
    fr_query_each(enemies, place_rows, grid);
}

static void release(fr_registry *registry, void *self) {
    (void)registry;
    free(((Grid *)self)->occupants);
}

const fr_system_vtable grid_system = {
    .name = "grid", .state_size = sizeof(Grid), .destroy = release, .update = rebuild};
