/* A ring of snapshots, retaken and restored at random, against snapshots that are used only once
 * and so copy everything. */
#include <inttypes.h>

#include "sample.h"

#define RING_SIZE 4

typedef struct moment {
    fr_snapshot *reused;
    fr_snapshot *fresh;
    uint64_t hash;
} moment;

static uint64_t running_seed;

static void take(sample *s, moment *m) {
    fr_snapshot_destroy(m->fresh);
    m->fresh = fr_snapshot_create(s->r, NULL);
    assert_ok(fr_snapshot_take(s->r, m->reused));
    assert_ok(fr_snapshot_take(s->r, m->fresh));
    m->hash = hash_of(s->r);
}

/* Restores, and checks that the removal log gets exactly those that lose Health. */
static void restore(fr_registry *r, const moment *m) {
    static fr_entity holders[4096];
    const size_t held = fr_query_entities(FR_QUERY(r, FR_WITH(Health)), holders, COUNT_OF(holders));
    const fr_entity *removed = NULL;
    size_t count = 0;
    assert_ok(fr_component_removed(r, FR_ID(Health), &removed, &count));
    assert_ok(fr_snapshot_restore(r, m->reused));
    assert_ok(fr_component_removed(r, FR_ID(Health), &removed, &count));
    size_t lost = 0;
    for (size_t i = 0; i < held; i++) {
        if (!FR_HAS(r, holders[i], Health)) {
            assert_true(lost < count);
            assert_int_equal(removed[lost++], holders[i]);
        }
    }
    assert_int_equal(lost, count);
    assert_int_equal(hash_of(r), m->hash);
    assert_sound(r);
}

/* The reference goes on from the same moment without ever having used a stamp. */
static void run_on_beside_a_reference(sample *s, const moment *m, uint64_t *seed) {
    sample reference;
    sample_open(&reference, (fr_registry_desc){0});
    assert_ok(fr_snapshot_restore(reference.r, m->fresh));
    uint64_t same_seed = *seed;
    churn(&reference, &same_seed, 6);
    churn(s, seed, 6);
    assert_same_world(s->r, reference.r);
    sample_close(&reference);
}

static void run_ring(uint64_t seed) {
    static const uint32_t capacities[] = {0, 1, 5, 16, 300};
    sample peers[2];
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t capacity = capacities[test_random_below(&seed, COUNT_OF(capacities))];
        sample_open(&peers[i],
                    (fr_registry_desc){.thread_count = i + 1, .chunk_capacity = capacity});
    }
    assert_non_null(FR_QUERY(peers[1].r, FR_CHANGED(Position)));
    sample *s = &peers[0];
    churn(s, &seed, 100);
    moment ring[RING_SIZE] = {0};
    for (moment *m = ring; m < ring + RING_SIZE; m++) {
        m->reused = fr_snapshot_create(s->r, NULL);
        take(s, m);
    }
    for (int step = 0; step < 120; step++) {
        moment *m = &ring[test_random_below(&seed, RING_SIZE)];
        const uint32_t kind = test_random_below(&seed, 20);
        if (kind < 7) {
            churn(s, &seed, 1 + test_random_below(&seed, 1U << kind));
        } else if (kind < 13) {
            take(s, m);
        } else if (kind < 19) {
            restore(s->r, m);
        } else {
            s = &peers[s == peers];
        }
        if (kind == 18) {
            run_on_beside_a_reference(s, m, &seed);
        }
    }
    for (moment *m = ring; m < ring + RING_SIZE; m++) {
        fr_snapshot_destroy(m->reused);
        fr_snapshot_destroy(m->fresh);
    }
    sample_close(&peers[0]);
    sample_close(&peers[1]);
}

static void reused_snapshots_agree_with_fresh_ones(void **state) {
    (void)state;
    for (running_seed = 1; running_seed <= (uint64_t)60 * test_scale(); running_seed++) {
        run_ring(running_seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reused_snapshots_agree_with_fresh_ones)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (failures != 0) {
        print_error("The seed was %" PRIu64 ".\n", running_seed);
    }
    return failures;
}
