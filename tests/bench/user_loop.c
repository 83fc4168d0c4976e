/* Loops as a game would write them: no restrict, no pragmas, and no flag but -O3.
 * vectorises.cmake fails unless the compiler reports each marked loop as vectorised. */
#include "kernels.h"

#include <freyr.h>

FR_TYPE(Position);
FR_TYPE(Velocity);

void move(const fr_view *view, void *context);
void slow_down(fr_query *query, float keep);

void move(const fr_view *view, void *context) {
    (void)context;
    Position *position = FR_COLUMN_MUT(view, Position);
    const Velocity *velocity = FR_COLUMN(view, Velocity);
    for (uint32_t i = 0; i < view->count; i++) { /* must vectorise */
        position[i].x += velocity[i].x * view->dt;
        position[i].y += velocity[i].y * view->dt;
        position[i].z += velocity[i].z * view->dt;
    }
}

void slow_down(fr_query *query, float keep) {
    for (fr_view view = fr_query_begin(query); fr_query_next(&view);) {
        Velocity *velocity = FR_COLUMN_MUT(&view, Velocity);
        for (uint32_t i = 0; i < view.count; i++) { /* must vectorise */
            velocity[i].x *= keep;
            velocity[i].y *= keep;
            velocity[i].z *= keep;
        }
    }
}
