/* Shows the time that each system takes in a frame, from the profiler's running totals. It finds
 * the systems by asking the registry, so it works unchanged in any game. */
#include "view.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_ROWS = 20,
    ROW_HEIGHT = 18,
    WIDTH = 290,
    LEFT = SCREEN_WIDTH - 16 - WIDTH,
    TOP = 16
};
enum {
    DRIVER_COLOR = 0xffb040,
    POOL_COLOR = 0x38b8ff
};

typedef struct Row {
    fr_system_id system;
    fr_system_timing total; /* at the last reading */
    float driver_ms, pool_ms;
} Row;

typedef struct Overlay {
    Screen *screen;
    Row rows[MOST_ROWS];
    int row_count;
    float seconds, frames; /* since the last reading */
    float frame_rate, step_rate;
    bool shown;
} Overlay;

static void read_system(fr_registry *registry, Overlay *overlay, Row *row) {
    fr_system_timing now;
    fr_profiler_timing(registry, row->system, &now);
    const double to_ms = overlay->shown ? 1000 / overlay->frames : 0;
    row->driver_ms = (float)((now.hook_seconds - row->total.hook_seconds) * to_ms);
    row->pool_ms = (float)((now.async_seconds - row->total.async_seconds) * to_ms);
    if (overlay->shown && row->system.value == fr_system_id_of("flocking").value) {
        overlay->step_rate = (float)(now.calls - row->total.calls) / overlay->seconds;
    }
    row->total = now;
}

/* The first reading after the overlay opens only sets the totals to subtract from. */
static void take_reading(fr_registry *registry, Overlay *overlay) {
    overlay->row_count = 0;
    fr_pipeline_id id;
    fr_pipeline_info pipeline;
    for (size_t i = 0; fr_pipeline_at(registry, i, &id); i++) {
        fr_pipeline_get(registry, id, &pipeline);
        for (size_t s = 0; s < pipeline.system_count && overlay->row_count < MOST_ROWS; s++) {
            Row *row = &overlay->rows[overlay->row_count++];
            row->system = pipeline.systems[s];
            read_system(registry, overlay, row);
        }
    }
    overlay->frame_rate = overlay->shown ? overlay->frames / overlay->seconds : 0;
    overlay->seconds = overlay->frames = 0;
}

static void draw_row(Canvas *canvas, int y, const Row *row) {
    char text[64];
    snprintf(text, sizeof text, "%-9s%5.2f", fr_system_name(row->system),
             row->driver_ms + row->pool_ms);
    canvas_text(canvas, LEFT + 12, y, 2, TEXT_COLOR, text);
    const float room = 88;
    const float driver = clamp(row->driver_ms * 20, 0, room);
    const float pool = clamp(row->pool_ms * 20, 0, room - driver);
    canvas_fill(canvas, (Rect){LEFT + 190, y + 2, (int)driver, 10}, DRIVER_COLOR);
    canvas_fill(canvas, (Rect){LEFT + 190 + (int)driver, y + 2, (int)pool, 10}, POOL_COLOR);
}

static void draw(fr_registry *registry, void *self, float dt) {
    Overlay *overlay = self;
    overlay->seconds += dt;
    overlay->frames++;
    if (overlay->screen->overlay && (!overlay->shown || overlay->seconds >= 1)) {
        take_reading(registry, overlay);
    }
    overlay->shown = overlay->screen->overlay;
    if (!overlay->shown) {
        return;
    }

    Canvas *canvas = &overlay->screen->canvas;
    draw_panel(canvas, (Rect){LEFT, TOP, WIDTH, 88 + overlay->row_count * ROW_HEIGHT});
    char text[64];
    snprintf(text, sizeof text, "%.0f fps  %.0f steps/s", overlay->frame_rate, overlay->step_rate);
    canvas_text(canvas, LEFT + 12, TOP + 12, 2, WHITE, text);
    snprintf(text, sizeof text, "ms a frame, %" PRIu32 " threads",
             fr_registry_thread_count(registry));
    canvas_text(canvas, LEFT + 12, TOP + 32, 2, FAINT_COLOR, text);
    int y = TOP + 58;
    for (int i = 0; i < overlay->row_count; i++, y += ROW_HEIGHT) {
        draw_row(canvas, y, &overlay->rows[i]);
    }
    canvas_text(canvas, LEFT + 12, y + 6, 2, DRIVER_COLOR, "hooks");
    canvas_text(canvas, LEFT + 96, y + 6, 2, POOL_COLOR, "async, summed");
}

const fr_system_vtable overlay_system = {
    .name = "overlay",
    .state_size = sizeof(Overlay),
    .inject = {FR_INJECT(Overlay, screen, "screen")},
    .update = draw,
};
