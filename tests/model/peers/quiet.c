/* A quiet game: a few entities, of which a tick changes one or two, under systems that make the
 * same reads each time. A busy game refreshes by accident what a restore has left stale. */
#include "peers.h"

enum {
    HABITS = 5
};

static void (*const readings[])(void) = {
    propagate, iterate, queue_passes, read_removals, ask_about_resource, read_parents, ask_index};

static struct {
    uint32_t routines[SYSTEMS]; /* a bit for each of the readings */
    uint32_t habits[HABITS];    /* the rolls of nearly all changes, so that they meet */
} quiet;

void quiet_invent(void) {
    actor *a = &program.driver;
    const uint32_t every = 1U << COUNT_OF(readings);
    const uint32_t used = below(a, every) | 1;
    for (size_t i = 0; i < SYSTEMS; i++) {
        quiet.routines[i] = below(a, every) & used;
    }
    for (size_t i = 0; i < HABITS; i++) {
        quiet.habits[i] = below(a, CHANGE_ROLLS);
    }
    program.population = 4 + below(a, 6);
    program.palette &= one_in(a, 2) ? 0 : below(a, kind_bit(KINDS));
    program.palette |= kind_bit(KIND_LOCAL) | kind_bit(KIND_WORLD);
}

void quiet_populate(void) {
    actor *a = &program.driver;
    fr_entity made[4];
    for (uint32_t i = 0; i < COUNT_OF(made); i++) {
        const fr_parent parent = {i > 0 ? made[below(a, i)] : FR_NO_ENTITY};
        made[i] = FR_CREATE(program.registry, {kind_type(KIND_LOCAL), NULL},
                            {kind_type(KIND_WORLD), NULL}, {FR_ID(fr_parent), &parent});
        remember(a, made[i]);
    }
    for (uint32_t left = below(a, 8); left > 0; left--) {
        change_something(a);
    }
}

void quiet_read(uint32_t system) {
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        if ((quiet.routines[system] >> i & 1) != 0) {
            readings[i]();
        }
    }
}

void quiet_change(void) {
    actor *a = &program.driver;
    for (uint32_t left = below(a, 3); left > 0; left--) {
        if (one_in(a, 3)) {
            write_in_place();
        } else if (one_in(a, 8)) {
            change_something(a);
        } else {
            const fr_entity entity = trace("change", pick_entity(a));
            change_by_roll(a, entity, quiet.habits[below(a, HABITS)]);
        }
    }
}
