/* Makes light bleed: blurs a quarter-size copy of the canvas and adds it back. Each stage goes over
 * its rows with fr_parallel_for, treating a row as a plain run of colour channels. */
#include "view.h"

#include <string.h>

enum {
    SHRINK = 4,
    CHANNELS = sizeof(Color),
    FULL_ROW = SCREEN_WIDTH * CHANNELS,
    SMALL_ROW = FULL_ROW / SHRINK,
    SMALL_HEIGHT = SCREEN_HEIGHT / SHRINK,
    TAPS = 13,
    REACH = TAPS / 2
};

/* They add up to 256, so a weighted sum of bytes fits in 16 bits. */
static const uint8_t weights[TAPS] = {4, 7, 11, 16, 24, 39, 54, 39, 24, 16, 11, 7, 4};

typedef struct Glow {
    Screen *screen;
    uint8_t small[SMALL_HEIGHT + 2 * REACH][SMALL_ROW]; /* with black rows above and below */
    uint8_t wide[SMALL_HEIGHT][FULL_ROW];
} Glow;

/* `gap` is the distance in bytes from one tap to the next. */
static void blur(uint8_t to[restrict SMALL_ROW], const uint8_t *restrict from, size_t gap) {
    uint16_t sums[SMALL_ROW] = {0};
    for (size_t tap = 0; tap < TAPS; tap++) {
        for (size_t i = 0; i < SMALL_ROW; i++) {
            sums[i] += (uint16_t)(from[tap * gap + i] * weights[tap]);
        }
    }
    for (size_t i = 0; i < SMALL_ROW; i++) {
        to[i] = (uint8_t)(sums[i] >> 8U);
    }
}

/* The mean of two pixels, channel by channel. */
static Color mean(Color a, Color b) {
    return (a & b) + (((a ^ b) & 0xfefefeU) >> 1U);
}

static void shrink_and_blur_across(size_t begin, size_t end, uint32_t thread, void *context) {
    (void)thread;
    Glow *glow = context;
    Color padded[SCREEN_WIDTH / SHRINK + 2 * REACH] = {0};
    for (size_t y = begin; y < end; y++) {
        Color(*rows)[SCREEN_WIDTH] = &glow->screen->canvas.pixels[y * SHRINK];
        Color row[SCREEN_WIDTH];
        for (size_t x = 0; x < SCREEN_WIDTH; x++) {
            row[x] = mean(mean(rows[0][x], rows[1][x]), mean(rows[2][x], rows[3][x]));
        }
        for (size_t x = 0; x < SCREEN_WIDTH / SHRINK; x++) {
            const Color *four = &row[x * SHRINK];
            padded[REACH + x] = mean(mean(four[0], four[1]), mean(four[2], four[3]));
        }
        blur(glow->small[REACH + y], (const uint8_t *)padded, CHANNELS);
    }
}

static void blur_down_and_widen(size_t begin, size_t end, uint32_t thread, void *context) {
    (void)thread;
    Glow *glow = context;
    for (size_t y = begin; y < end; y++) {
        Color narrow[SCREEN_WIDTH / SHRINK + 1] = {0};
        blur((uint8_t *)narrow, (const uint8_t *)glow->small + y * SMALL_ROW, SMALL_ROW);
        Color row[SCREEN_WIDTH + SHRINK / 2] = {narrow[0], narrow[0]};
        for (size_t x = 0; x < SCREEN_WIDTH / SHRINK; x++) {
            const Color middle = mean(narrow[x], narrow[x + 1]);
            Color *four = &row[x * SHRINK + SHRINK / 2];
            four[0] = narrow[x];
            four[1] = mean(narrow[x], middle);
            four[2] = middle;
            four[3] = mean(middle, narrow[x + 1]);
        }
        memcpy(glow->wide[y], row, FULL_ROW);
    }
}

static void add_back(size_t begin, size_t end, uint32_t thread, void *context) {
    (void)thread;
    Glow *glow = context;
    for (size_t y = begin; y < end; y++) {
        const size_t from_centre = y > SHRINK / 2 ? y - SHRINK / 2 : 0;
        const size_t above = from_centre / SHRINK;
        const uint8_t *upper = glow->wide[above];
        const uint8_t *lower = glow->wide[above + 1 < SMALL_HEIGHT ? above + 1 : above];
        const uint8_t lower_share = from_centre % SHRINK;
        const uint8_t upper_share = SHRINK - lower_share;
        uint8_t *restrict row = (uint8_t *)glow->screen->canvas.pixels[y];
        for (size_t i = 0; i < FULL_ROW; i++) {
            const uint16_t light = (uint16_t)(upper[i] * upper_share + lower[i] * lower_share);
            row[i] = add_channel(row[i], (uint8_t)(light / SHRINK));
        }
    }
}

static void add_glow(fr_registry *registry, void *self, float dt) {
    (void)dt;
    fr_parallel_for(registry, SMALL_HEIGHT, 15, shrink_and_blur_across, self);
    fr_parallel_for(registry, SMALL_HEIGHT, 15, blur_down_and_widen, self);
    fr_parallel_for(registry, SCREEN_HEIGHT, 60, add_back, self);
}

const fr_system_vtable glow_system = {
    .name = "glow",
    .state_size = sizeof(Glow),
    .inject = {FR_INJECT(Glow, screen, "screen")},
    .update = add_glow,
};
