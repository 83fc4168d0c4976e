/* Moves 100,001 entities for a second, on every core. Output:
 *   The ball is at (3.0, 4.0).
 */
#include <freyr.h>
#include <stdio.h>

typedef struct {
    float x, y;
} Position, Velocity;
FR_TYPE(Position);
FR_TYPE(Velocity);

static void move_rows(const fr_view *view, void *context) {
    (void)context;
    Position *position = FR_COLUMN_MUT(view, Position);
    const Velocity *velocity = FR_COLUMN(view, Velocity);
    for (uint32_t i = 0; i < view->count; i++) {
        position[i].x += velocity[i].x * view->dt;
        position[i].y += velocity[i].y * view->dt;
    }
}

static void move(fr_registry *world, void *self, float dt) {
    (void)self, (void)dt;
    fr_query *moving = FR_QUERY(world, FR_WRITE(Position), FR_READ(Velocity));
    fr_query_each_async(moving, move_rows, FR_NO_CONTEXT);
}

int main(void) {
    const fr_system_vtable movement = {.name = "movement", .update = move};
    const fr_pipeline_desc physics = {.rate = 60, .systems = {&movement}};
    fr_registry *world = fr_registry_create(NULL); /* failures are explained on stderr */
    fr_pipeline_register(world, &physics, FR_APPEND, NULL);

    FR_SPAWN(world, 100000, FR_ZERO(Position), FR_VALUE(Velocity, {1, 0}));
    const fr_entity ball = FR_CREATE(world, FR_ZERO(Position), FR_VALUE(Velocity, {3, 4}));
    for (int frame = 0; frame < 60 && fr_last_error() == FR_OK; frame++) {
        fr_registry_update(world, 1.0f / 60);
    }

    const Position *at = FR_GET(world, ball, Position);
    if (at) {
        printf("The ball is at (%.1f, %.1f).\n", at->x, at->y);
    }
    fr_registry_destroy(world);
    return fr_last_error() != FR_OK;
}
