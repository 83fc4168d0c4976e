/* Rings of snapshots, as a rollback game keeps them. */
#include "behaviour.h"
#include "tree.h"

enum {
    RING = 6,
    ROWS = 2000,
    /* More columns than can wait to be copied, and a ring too large for the caches. */
    COLUMNS = 20,
    SHIPS = 600
};

/* Most sizes are no multiple of a cache line. */
static fr_type column_type(size_t column) {
    return numbered_type(column, 4 + 8 * column + (column == 7 ? 4 : 0));
}

static fr_entity add_wide_row(fr_registry *r, uint64_t *seed) {
    uint64_t words[COLUMNS];
    fr_value values[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) {
        words[i] = test_random(seed);
        values[i] = (fr_value){column_type(i), words};
    }
    const fr_entity entity = fr_entity_create(r, values, COLUMNS - test_random_below(seed, 2));
    assert_true(entity != FR_NO_ENTITY);
    return entity;
}

static void scramble(const fr_view *view, void *context) {
    const size_t column = *(const size_t *)context;
    unsigned char *bytes = fr_view_column_mut(view, column_type(column));
    for (size_t i = 0; i < view->count * (4 + 8 * column); i += 3) {
        bytes[i] = (unsigned char)(bytes[i] * 5 + 1);
    }
}

static void change_some(fr_registry *r, uint64_t *seed) {
    for (uint32_t i = test_random_below(seed, 40); i > 0; i--) {
        const fr_entity entity = fr_entity_seek(r, test_random_below(seed, ROWS / 2));
        const uint32_t choice = test_random_below(seed, 4);
        if (choice == 0) {
            assert_ok(fr_entity_destroy(r, entity));
        } else if (choice == 1) {
            *(unsigned char *)fr_entity_get_mut(r, entity, column_type(3)) += 1;
        } else {
            assert_ok(fr_entity_set_parent(r, add_wide_row(r, seed), entity));
        }
    }
    for (size_t column = 0; column < COLUMNS; column++) {
        const fr_query_desc desc = {.terms = {{column_type(column), FR_TERM_WRITE}}};
        if (test_random_below(seed, 8) != 0 && column % 8 != 3) {
            assert_ok(fr_query_each(fr_query_get(r, &desc), scramble, &column));
        }
    }
}

static void a_ring_too_large_for_the_caches_holds_every_byte(fr_registry *r) {
    uint64_t seed = 1;
    for (size_t i = 0; i < ROWS; i++) {
        add_wide_row(r, &seed);
    }
    fr_snapshot *ring[RING];
    uint64_t hashes[RING];
    for (size_t step = 0; step < 5 * (size_t)RING; step++) {
        const size_t slot = step % RING;
        ring[slot] = step < RING ? fr_snapshot_create(r, NULL) : ring[slot];
        if (step >= RING && step % 4 == 0) {
            assert_ok(fr_snapshot_restore(r, ring[slot]));
            assert_int_equal(hash_of(r), hashes[slot]);
        }
        change_some(r, &seed);
        assert_ok(fr_snapshot_take(r, ring[slot]));
        assert_ok(fr_snapshot_hash(r, ring[slot], &hashes[slot]));
        assert_int_equal(hashes[slot], hash_of(r));
    }
    for (size_t i = 0; i < RING; i++) {
        fr_snapshot_destroy(ring[i]);
    }
}

/* ---- With a simulation ---- */

/* It ends with a write that its readers have yet to see. */
static void play_tick(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    const fr_entity *lost = NULL;
    size_t count = 0;
    verify_ok(fr_component_removed(registry, FR_ID(Health), &lost, &count));
    verify_ok(fr_query_each(FR_QUERY(registry, FR_CHANGED(Health)), ignore_view, NULL));
    verify_ok(propagate_health(registry));
    FR_GET_MUT(registry, fr_entity_seek(registry, 0), Health)->value++;
}

static void a_steady_simulation_rolls_back_without_allocating(fr_registry *r) {
    static const fr_system_vtable system = {.name = "Play", .update = play_tick};
    const fr_pipeline_id game = add_simulation(r, &system, 0);
    for (int i = 0; i < SHIPS; i++) {
        add_child(r, add_child(r, FR_NO_ENTITY, i), 1);
    }
    fr_snapshot *ring[RING];
    for (size_t i = 0; i < RING; i++) {
        ring[i] = fr_snapshot_create(r, NULL);
    }
    for (int lap = 0; lap < 6; lap++) {
        for (size_t i = 0; i < RING; i++) {
            assert_ok(fr_pipeline_run(r, game, 1));
            const size_t before = suite_heap()->allocations;
            assert_ok(fr_snapshot_take(r, ring[i]));
            assert_ok(fr_snapshot_restore(r, ring[i / 2]));
            assert_true(lap < 2 || suite_heap()->allocations == before);
        }
    }
    for (size_t i = 0; i < RING; i++) {
        fr_snapshot_destroy(ring[i]);
    }
}

static atomic_size_t changes_read;

static void read_changes(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    changes_read = 0;
    verify_ok(fr_query_each(FR_QUERY(registry, FR_CHANGED(Owned)), count_rows, &changes_read));
}

static void unread_values_that_come_back_cost_the_ring_only_their_rows(fr_registry *r) {
    static const fr_system_vtable system = {.name = "Read", .update = read_changes};
    static fr_entity entities[ROWS];
    const fr_pipeline_id game = add_simulation(r, &system, 0);
    owned_ledger *ledger = owned_register(r, suite_ledger());
    for (int i = 0; i < ROWS; i++) {
        entities[i] = FR_CREATE(r, FR_VALUE(Owned, owned_make(ledger, i + 1)));
    }
    fr_snapshot *first = fr_snapshot_create(r, NULL);
    fr_snapshot *second = fr_snapshot_create(r, NULL);
    /* The archetype learns to keep track of single rows. */
    for (int i = 0; i < 3; i++) {
        assert_ok(fr_entity_destroy(r, entities[i]));
        assert_ok(fr_snapshot_take(r, first));
    }
    assert_ok(fr_pipeline_run(r, game, 1));
    for (int i = 300; i <= 1500; i += 300) {
        assert_non_null(FR_GET_MUT(r, entities[i], Owned));
    }
    assert_ok(fr_snapshot_take(r, first));
    assert_ok(fr_snapshot_take(r, second));
    assert_ok(fr_pipeline_run(r, game, 1));

    assert_ok(fr_snapshot_restore(r, first));
    ledger->copies = 0;
    assert_ok(fr_snapshot_take(r, second));
    assert_in_range(ledger->copies, 0, 5);
    assert_ok(fr_pipeline_run(r, game, 1));
    assert_int_equal(changes_read, 5);
    fr_snapshot_destroy(first);
    fr_snapshot_destroy(second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_ring_too_large_for_the_caches_holds_every_byte),
        TEST(a_steady_simulation_rolls_back_without_allocating),
        TEST(unread_values_that_come_back_cost_the_ring_only_their_rows),
    };
    return suite_run(tests, COUNT_OF(tests), 1);
}
