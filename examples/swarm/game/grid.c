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
        grid->x[slot] = body[i].position.x;
        grid->y[slot] = body[i].position.y;
        grid->velocity_x[slot] = body[i].velocity.x;
        grid->velocity_y[slot] = body[i].velocity.y;
        grid->flocks[slot] = enemy[i].flock;
        grid->entities[slot] = view->entities[i];
    }
}

static void release(fr_registry *registry, void *self) {
    (void)registry;
    Grid *grid = self;
    free(grid->x);
    free(grid->flocks);
    free(grid->entities);
}

static void allocate(Grid *grid, size_t capacity) {
    grid->x = calloc(4 * capacity, sizeof(float));
    grid->flocks = calloc(capacity, sizeof(uint32_t));
    grid->entities = calloc(capacity, sizeof(fr_entity));
    if (!grid->x || !grid->flocks || !grid->entities) {
        fail("out of memory for the grid");
    }
    grid->y = grid->x + capacity;
    grid->velocity_x = grid->y + capacity;
    grid->velocity_y = grid->velocity_x + capacity;
    grid->capacity = capacity;
}

/* The last step's passes ended at its sync point, so none is reading the grid now. */
static void rebuild(fr_registry *registry, void *self, float dt) {
    (void)dt;
    Grid *grid = self;
    fr_query *enemies = FR_QUERY(registry, FR_READ(Body), FR_READ(Enemy));
    const size_t count = fr_query_count(enemies);
    if (count + LANES > grid->capacity) {
        release(registry, grid);
        allocate(grid, count + count / 4 + LANES);
    }
    memset(grid->starts, 0, sizeof grid->starts);
    fr_query_each(enemies, count_rows, grid);
    for (int cell = 1; cell <= CELL_COUNT; cell++) {
        grid->starts[cell] += grid->starts[cell - 1];
    }
    fr_query_each(enemies, place_rows, grid);
}

const fr_system_vtable grid_system = {
    .name = "grid", .state_size = sizeof(Grid), .destroy = release, .update = rebuild};
