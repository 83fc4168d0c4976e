/* Snapshots and change filters, over large archetypes in which a few rows move at a time. */
#include "behaviour.h"

enum {
    ROWS = 3000,
    RING = 5,
    /* More than the low bits of a row's move tick can count. */
    LONG_AGO = 66000
};

static void advance_clock(fr_registry *r, uint32_t ticks) {
    fr_query *reader = FR_QUERY(r, FR_CHANGED(Ping));
    for (uint32_t i = 0; i < ticks; i++) {
        assert_ok(fr_query_each(reader, ignore_view, NULL));
    }
}

static void only_the_rows_that_moved_are_copied(fr_registry *r) {
    static fr_entity entities[ROWS];
    owned_ledger *ledger = owned_register(r, suite_ledger());
    for (int i = 0; i < ROWS; i++) {
        entities[i] = FR_CREATE(r, FR_VALUE(Owned, owned_make(ledger, i + 1)));
    }
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    /* The first retake finds that rows move. Until the next, every row counts as moved. */
    for (int i = 0; i < 3; i++) {
        assert_ok(fr_entity_destroy(r, entities[i]));
        assert_ok(fr_snapshot_take(r, snapshot));
    }

    for (int i = 300; i <= 1500; i += 300) {
        assert_ok(fr_entity_destroy(r, entities[i]));
    }
    ledger->copies = 0;
    assert_ok(fr_snapshot_take(r, snapshot));
    assert_int_equal(ledger->copies, 5);

    assert_ok(fr_entity_destroy(r, entities[2000]));
    ledger->copies = 0;
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_int_equal(ledger->copies, 2); /* the row that was filled, and the last */
    for (int i = 3; i < ROWS; i++) {
        assert_int_equal(owned_of(r, entities[i]), i <= 1500 && i % 300 == 0 ? -1 : i + 1);
    }
    fr_snapshot_destroy(snapshot);
}

static void a_move_is_found_however_long_ago_it_was(fr_registry *r) {
    spawn_numbered(r, ROWS);
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    for (int i = 0; i < 3; i++) {
        assert_ok(fr_entity_destroy(r, with_health(r, i)));
        assert_ok(fr_snapshot_take(r, snapshot));
    }
    const uint64_t hash = hash_of(r);
    static const uint32_t waits[] = {0, 62, 63, 64, 65534, 65535, 65536, LONG_AGO};
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        assert_ok(fr_entity_destroy(r, with_health(r, 700)));
        advance_clock(r, waits[i]);
        assert_ok(fr_entity_destroy(r, with_health(r, 1700)));
        assert_ok(fr_snapshot_restore(r, snapshot));
        assert_int_equal(hash_of(r), hash);
    }
    fr_snapshot_destroy(snapshot);
}

static void change_one(fr_registry *r, uint64_t *seed) {
    const fr_entity entity = fr_entity_seek(r, test_random_below(seed, ROWS));
    const int value = (int)test_random_below(seed, 1000);
    const uint32_t choice = test_random_below(seed, 8);
    if (entity == FR_NO_ENTITY || choice < 2) {
        assert_true(FR_CREATE(r, FR_VALUE(Health, {value}), FR_VALUE(Score, {-value})));
    } else if (choice < 4) {
        assert_ok(fr_entity_destroy(r, entity));
    } else if (choice < 7) {
        assert_ok(FR_HAS(r, entity, Enemy) ? FR_REMOVE(r, entity, Enemy)
                                           : FR_ADD_TAG(r, entity, Enemy));
    } else {
        FR_GET_MUT(r, entity, Score)->value = value;
    }
}

static void a_ring_restores_exactly_while_rows_come_and_go(fr_registry *r) {
    for (uint64_t round = 1; round <= 2 * (uint64_t)test_scale(); round++) {
        r = suite_reopen((fr_registry_desc){.chunk_capacity = round % 2 == 0 ? 0 : 700});
        spawn_numbered(r, ROWS);
        fr_snapshot *ring[RING];
        uint64_t hashes[RING] = {0};
        for (size_t i = 0; i < RING; i++) {
            ring[i] = fr_snapshot_create(r, NULL);
        }
        uint64_t seed = round;
        for (uint32_t step = 0; step < 400; step++) {
            for (uint32_t i = test_random_below(&seed, step % 16 == 0 ? 600 : 12); i > 0; i--) {
                change_one(r, &seed);
            }
            const uint32_t slot = test_random_below(&seed, RING);
            const uint32_t choice = test_random_below(&seed, 20);
            if (choice == 0) {
                assert_ok(fr_registry_trim(r));
            } else if (choice == 1) {
                advance_clock(r, test_random_below(&seed, 100));
            } else if (hashes[slot] == 0 || choice < 12) {
                assert_ok(fr_snapshot_take(r, ring[slot]));
                hashes[slot] = hash_of(r);
            } else {
                assert_ok(fr_snapshot_restore(r, ring[slot]));
                assert_int_equal(hash_of(r), hashes[slot]);
            }
        }
        for (size_t i = 0; i < RING; i++) {
            fr_snapshot_destroy(ring[i]);
        }
    }
}

/* ---- Filters ---- */

enum {
    READERS = 4
};

/* By entity index: a bit for each reader that has yet to get it. */
static uint8_t unread[2 * ROWS];

static void strike_off(const fr_view *view, void *context) {
    const uint8_t bit = *(const uint8_t *)context;
    for (uint32_t i = 0; i < view->count; i++) {
        uint8_t *readers = &unread[fr_entity_index(view->entities[i])];
        verify((*readers & bit) != 0);
        *readers &= (uint8_t)~bit;
    }
}

/* The first two readers take changes of Health, and the others its additions. */
static void assert_reads_the_unread(fr_registry *r, uint32_t reader) {
    static const char *const names[READERS] = {"a", "b", "c", "d"};
    const fr_term term = {FR_ID(Health), reader < 2 ? FR_TERM_CHANGED : FR_TERM_ADDED};
    fr_query *query = fr_query_get(r, &(fr_query_desc){.name = names[reader], .terms = {term}});
    uint8_t bit = (uint8_t)(1U << reader);
    assert_ok(reader % 2 == 0 ? fr_query_each(query, strike_off, &bit)
                              : fr_query_each_async(query, strike_off, FR_BORROW(&bit)));
    assert_ok(fr_registry_wait(r));
    for (size_t index = 0; index < COUNT_OF(unread); index++) {
        assert_int_equal(unread[index] & bit, 0);
    }
}

static fr_entity create_unread(fr_registry *r) {
    const fr_entity entity = create_health(r, 0);
    unread[fr_entity_index(entity)] = (1U << READERS) - 1;
    return entity;
}

/* A value that is written is mostly moved away, so that its new block was not written. */
static void churn_one(fr_registry *r, fr_entity *entity, uint32_t choice) {
    if (choice < 3) {
        unread[fr_entity_index(*entity)] = 0;
        assert_ok(fr_entity_destroy(r, *entity));
        *entity = create_unread(r);
        return;
    }
    if (choice < 5) {
        FR_GET_MUT(r, *entity, Health)->value++;
        unread[fr_entity_index(*entity)] |= 3;
    }
    assert_ok(FR_HAS(r, *entity, Enemy) ? FR_REMOVE(r, *entity, Enemy)
                                        : FR_ADD_TAG(r, *entity, Enemy));
}

static void filters_get_exactly_the_changed_among_the_moved(fr_registry *r) {
    static fr_entity entities[ROWS];
    for (uint64_t round = 1; round <= 2 * (uint64_t)test_scale(); round++) {
        r = suite_reopen((fr_registry_desc){.chunk_capacity = round % 2 == 0 ? 0 : 700});
        memset(unread, 0, sizeof unread);
        for (size_t i = 0; i < ROWS; i++) {
            entities[i] = create_unread(r);
        }
        uint64_t seed = round;
        for (uint32_t step = 0; step < 500; step++) {
            for (uint32_t i = test_random_below(&seed, step % 16 == 0 ? 600 : 6); i > 0; i--) {
                fr_entity *entity = &entities[test_random_below(&seed, ROWS)];
                churn_one(r, entity, test_random_below(&seed, 8));
            }
            const uint32_t choice = test_random_below(&seed, 30);
            if (choice == 0) {
                assert_ok(fr_registry_trim(r));
            } else if (choice == 1 || step == 250) {
                advance_clock(r, step == 250 ? LONG_AGO : test_random_below(&seed, 100));
            } else {
                assert_reads_the_unread(r, choice % READERS);
            }
        }
    }
}

static void write_late(const fr_view *view, void *context) {
    fr_entity *other = context;
    if (*other != FR_NO_ENTITY) {
        FR_GET_MUT(view->registry, *other, Health)->value++;
        *other = FR_NO_ENTITY;
        advance_clock(view->registry, 1);
    }
    FR_COLUMN_MUT(view, Health)->value++;
}

/* The reader looks again before its own write, and so is owed what was written meanwhile. */
static void an_entity_that_is_owed_is_found_though_it_has_not_moved(fr_registry *r) {
    spawn_numbered(r, ROWS);
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    for (int i = 0; i < 3; i++) { /* so that moves are kept by row */
        assert_ok(fr_entity_destroy(r, with_health(r, i)));
        assert_ok(fr_snapshot_take(r, snapshot));
    }
    fr_query *query = FR_QUERY(r, FR_CHANGED(Health), FR_WRITE(Health));
    assert_ok(fr_query_each(query, ignore_view, NULL));
    FR_GET_MUT(r, with_health(r, 2000), Health)->value++;
    const fr_entity owed = with_health(r, 700);
    fr_entity other = owed;
    assert_ok(fr_query_each(query, write_late, &other));
    assert_int_equal(fr_query_unique(query), owed);
    fr_snapshot_destroy(snapshot);
}

/* When filters start to keep moves by row depends on timing, so the hooks must not show it. */
static void filters_do_not_change_which_rows_a_take_copies(fr_registry *r) {
    static fr_entity entities[ROWS];
    size_t copies[2][4];
    for (size_t filtered = 0; filtered < 2; filtered++) {
        r = suite_reopen((fr_registry_desc){0});
        owned_ledger *ledger = owned_register(r, suite_ledger());
        for (int i = 0; i < ROWS; i++) {
            entities[i] = FR_CREATE(r, FR_VALUE(Owned, owned_make(ledger, i + 1)));
        }
        fr_query *query = FR_QUERY(r, FR_CHANGED(Owned));
        fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
        for (size_t step = 0; step < 60 + COUNT_OF(copies[0]); step++) {
            assert_ok(fr_entity_destroy(r, entities[step * 40]));
            assert_ok(filtered ? fr_query_each(query, ignore_view, NULL) : FR_OK);
            ledger->copies = 0;
            if (step >= 60) {
                assert_ok(fr_snapshot_take(r, snapshot));
                copies[filtered][step - 60] = (size_t)ledger->copies;
            }
        }
        fr_snapshot_destroy(snapshot);
    }
    assert_memory_equal(copies[0], copies[1], sizeof copies[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(only_the_rows_that_moved_are_copied),
        TEST(a_move_is_found_however_long_ago_it_was),
        TEST(a_ring_restores_exactly_while_rows_come_and_go),
        TEST(filters_get_exactly_the_changed_among_the_moved),
        TEST(an_entity_that_is_owed_is_found_though_it_has_not_moved),
        TEST(filters_do_not_change_which_rows_a_take_copies),
    };
    return suite_run(tests, COUNT_OF(tests), 1);
}
