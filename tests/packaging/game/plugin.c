/* Doubles everyone's coins, with calls that the game itself never makes. */
#include "game.h"

static void double_coins(const fr_view *view, void *context) {
    Coins *coins = FR_COLUMN_MUT(view, Coins);
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        coins[i].count *= 2;
    }
}

static void update(fr_registry *registry, void *self, float dt) {
    (void)self;
    (void)dt;
    if (fr_archetype_count(registry) == 1) {
        fr_query_each(FR_QUERY(registry, FR_WRITE(Coins)), double_coins, NULL);
    }
}

const fr_system_vtable doubling_system = {.name = "Doubling", .update = update};
