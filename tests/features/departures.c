/* A sync point takes neighbouring rows out of an archetype in batches. A twin of the registry makes
 * the same changes at once, one by one, and the two must stay alike, row for row. */
#include "behaviour.h"

enum {
    ENTITIES = 900,
    ROUNDS = 12,
    WIDEST = 300,
    TAGS = 20 /* more targets than a batch can have */
};

static const size_t sizes[] = {1, 4, 8, 12, 16, 20, 130, WIDEST};
#define VALUE_TYPES ((uint32_t)COUNT_OF(sizes))

typedef struct script {
    uint64_t random;
    uint32_t kinds; /* how many of the types are added and removed */
    uint32_t share; /* one entity in so many is changed */
    size_t count;
    fr_entity entities[ENTITIES];
} script;

static fr_type type_of(uint32_t kind) {
    return numbered_type(kind, kind < VALUE_TYPES ? sizes[kind] : 0);
}

static void fill(unsigned char *value, uint64_t *random) {
    const uint32_t first = test_random_below(random, 256);
    for (uint32_t i = 0; i < WIDEST; i++) {
        value[i] = (unsigned char)(first + 7 * i);
    }
}

static void add(fr_registry *r, fr_entity entity, uint32_t kind, uint64_t *random) {
    unsigned char value[WIDEST];
    fill(value, random);
    const bool zero = kind >= VALUE_TYPES || test_random_below(random, 8) == 0;
    verify_ok(fr_entity_add(r, entity, &(fr_value){type_of(kind), zero ? NULL : value}, 1));
}

static void create(fr_registry *r, uint64_t *random) {
    const fr_entity entity = create_health(r, (int)test_random_below(random, 1000));
    for (uint32_t kind = 1; kind < VALUE_TYPES; kind++) {
        add(r, entity, kind, random);
    }
}

/* Destroys come last, as they do in a sync point. */
static void play(fr_registry *r, script plan) {
    for (size_t i = 0; i < plan.count; i++) {
        const bool picked = test_random_below(&plan.random, plan.share) == 0;
        for (int n = test_random_below(&plan.random, 40) == 0 ? 2 : 1; picked && n > 0; n--) {
            const uint32_t kind =
                test_random_below(&plan.random, plan.kinds) * 5 % (VALUE_TYPES + TAGS);
            const bool usually_held = kind > 0 && kind < VALUE_TYPES;
            if (usually_held == (test_random_below(&plan.random, 30) != 0)) {
                verify_ok(fr_entity_remove(r, plan.entities[i], type_of(kind)));
            } else {
                add(r, plan.entities[i], kind, &plan.random);
            }
        }
    }
    for (size_t i = 0; i < plan.count; i++) {
        if (test_random_below(&plan.random, plan.share) == 0) {
            verify_ok(fr_entity_destroy(r, plan.entities[i]));
        }
    }
}

static void play_recorded(const fr_view *view, void *plan) {
    play(view->registry, *(const script *)plan);
}

static void list_rows(fr_registry *r, script *plan) {
    plan->count = 0;
    for (fr_view view = fr_query_begin(health_query(r)); fr_query_next(&view);) {
        memcpy(plan->entities + plan->count, view.entities, view.count * sizeof(fr_entity));
        plan->count += view.count;
    }
}

/* In row order, backwards, or shuffled. */
static void reorder(script *plan, uint32_t how) {
    for (size_t i = 0; how > 0 && i < plan->count / 2; i++) {
        const size_t other = how == 1 ? plan->count - 1 - i
                                      : test_random_below(&plan->random, (uint32_t)plan->count);
        const fr_entity entity = plan->entities[i];
        plan->entities[i] = plan->entities[other];
        plan->entities[other] = entity;
    }
}

static void assert_alike(fr_registry *r, fr_registry *twin) {
    static script rows[2];
    list_rows(r, &rows[0]);
    list_rows(twin, &rows[1]);
    assert_int_equal(rows[0].count, rows[1].count);
    assert_memory_equal(rows[0].entities, rows[1].entities, rows[0].count * sizeof(fr_entity));
    for (size_t i = 0; i < rows[0].count; i++) {
        assert_int_equal(health_of(r, rows[0].entities[i]), health_of(twin, rows[0].entities[i]));
    }
    assert_int_equal(hash_of(r), hash_of(twin));
}

static size_t count_added(fr_registry *r) {
    atomic_size_t rows = 0;
    assert_ok(fr_query_each(FR_QUERY(r, {type_of(0), FR_TERM_ADDED}), count_rows, &rows));
    return rows;
}

static void compare_twins(uint64_t seed, uint32_t chunk_capacity) {
    static script plan;
    fixture f[2];
    fr_registry *both[2];
    for (size_t i = 0; i < 2; i++) {
        both[i] = fixture_open(
            &f[i], (fr_registry_desc){.thread_count = 1, .chunk_capacity = chunk_capacity});
        FR_CREATE(both[i], FR_ZERO(Ping));
    }
    fr_registry *r = both[0];
    fr_snapshot *snapshot = seed % 2 == 0 ? fr_snapshot_create(r, NULL) : NULL;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < 2; i++) {
            uint64_t random = seed + round;
            for (size_t n = fr_query_count(health_query(both[i])); n < ENTITIES; n++) {
                create(both[i], &random);
            }
        }
        static const uint32_t kinds[] = {1, 2, 4, VALUE_TYPES + TAGS};
        static const uint32_t shares[] = {1, 2, 5};
        plan.random = seed * ROUNDS + round;
        plan.kinds = kinds[test_random_below(&plan.random, COUNT_OF(kinds))];
        plan.share = shares[test_random_below(&plan.random, COUNT_OF(shares))];
        list_rows(r, &plan);
        reorder(&plan, round % 3);
        fr_query *once = FR_QUERY(r, FR_WITH(Ping));
        if (snapshot != NULL) {
            assert_ok(fr_snapshot_take(r, snapshot));
            assert_ok(fr_query_each(once, play_recorded, &plan));
            assert_ok(fr_snapshot_restore(r, snapshot));
            assert_alike(r, both[1]);
        }
        assert_ok(fr_query_each(once, play_recorded, &plan));
        play(both[1], plan);
        assert_alike(r, both[1]);
        if (snapshot == NULL) {
            assert_int_equal(count_added(r), count_added(both[1]));
        }
    }
    fr_snapshot_destroy(snapshot);
    fixture_close(&f[0]);
    fixture_close(&f[1]);
}

static void recorded_changes_leave_the_rows_that_immediate_ones_do(fr_registry *r) {
    (void)r;
    static const uint32_t capacities[] = {0, 1, 7, 300};
    for (uint64_t seed = 0; seed < 2 * COUNT_OF(capacities) * test_scale(); seed++) {
        compare_twins(seed, capacities[seed / 2 % COUNT_OF(capacities)]);
    }
}

static void flip_some(const fr_view *view, void *step) {
    for (uint32_t i = 0; i < view->count; i++) {
        const fr_entity entity = view->entities[i];
        if (FR_COLUMN(view, Health)[i].value % *(const int *)step == 0) {
            verify_ok(FR_HAS(view->registry, entity, Enemy)
                          ? FR_REMOVE(view->registry, entity, Enemy)
                          : FR_ADD_TAG(view->registry, entity, Enemy));
        }
    }
}

/* An archetype that shrank has a spare chunk, so a batch goes on into that. */
static void values_arrive_on_both_sides_of_the_end_of_a_chunk(fr_registry *r) {
    static fr_entity entities[ENTITIES];
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 47});
    for (int i = 0; i < ENTITIES; i++) {
        entities[i] = create_health(r, i);
    }
    for (int round = 0; round < ROUNDS; round++) {
        int step = 1 + round / 3;
        assert_ok(fr_query_each(health_query(r), flip_some, &step));
        for (int i = 0; i < ENTITIES; i++) {
            assert_int_equal(health_of(r, entities[i]), i);
        }
    }
}

static void strip(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        verify_ok(FR_REMOVE(view->registry, view->entities[i], Health));
    }
}

static void entities_that_lose_their_last_type_live_on(fr_registry *r) {
    static fr_entity entities[ENTITIES];
    for (int i = 0; i < ENTITIES; i++) {
        entities[i] = create_health(r, i);
    }
    assert_ok(FR_REMOVE(r, entities[0], Health)); /* so that the way is known */
    assert_ok(fr_query_each(health_query(r), strip, NULL));
    assert_int_equal(fr_query_count(health_query(r)), 0);
    for (int i = 0; i < ENTITIES; i++) {
        assert_int_equal(health_of(r, entities[i]), -1);
        assert_ok(FR_ADD(r, entities[i], Health, {i}));
        assert_int_equal(health_of(r, entities[i]), i);
    }
}

/* ---- Destroys among the other features ---- */

FR_STRUCT(Follows, (fr_entity, leader));
FR_TAG(Quiet); /* sparse, as is the next, whose removals are logged */
FR_TAG(Logged);

/* Few enough have each feature that batches form between them. */
static void create_with_features(fr_registry *r, const script *living, uint64_t *random) {
    const fr_entity entity = create_health(r, (int)test_random_below(random, 1000));
    const fr_entity other =
        living->count > 0 ? living->entities[test_random_below(random, (uint32_t)living->count)]
                          : 0;
    const uint32_t feature = test_random_below(random, 150);
    char name[16];
    snprintf(name, sizeof name, "n%u", (unsigned)fr_entity_index(entity));
    assert_ok(feature == 0   ? fr_entity_set_name(r, entity, name)
              : feature == 1 ? fr_entity_set_parent(r, entity, other)
              : feature == 2 ? FR_ADD(r, entity, Follows, {other})
              : feature == 3 ? FR_ADD_TAG(r, entity, Logged)
                             : FR_OK);
    if (test_random_below(random, 4) == 0) {
        assert_ok(FR_ADD_TAG(r, entity, Quiet));
    }
}

static void destroy_some(fr_registry *r, script plan) {
    for (size_t i = 0; i < plan.count; i++) {
        if (test_random_below(&plan.random, plan.share) == 0) {
            verify_ok(fr_entity_destroy(r, fr_entity_if_alive(plan.entities[i])));
        }
    }
}

static void destroy_recorded(const fr_view *view, void *plan) {
    destroy_some(view->registry, *(const script *)plan);
}

/* Gives how many they list. */
static size_t assert_same_log(fr_registry *const *both, fr_type type) {
    const fr_entity *removed[2];
    size_t counts[2];
    for (size_t i = 0; i < 2; i++) {
        assert_ok(fr_component_removed(both[i], type, &removed[i], &counts[i]));
    }
    assert_int_equal(counts[0], counts[1]);
    for (size_t i = 0; i < counts[0]; i++) {
        assert_int_equal(removed[0][i], removed[1][i]);
    }
    return counts[0];
}

static void batches_of_destroys_serve_logs_sparse_types_and_stores(fr_registry *r) {
    static script plan;
    fixture f[2];
    fr_registry *both[2];
    for (size_t i = 0; i < 2; i++) {
        r = both[i] = fixture_open(&f[i], (fr_registry_desc){.thread_count = 1});
        assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Quiet), .sparse = true}));
        assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Logged), .sparse = true}));
        assert_ok(FR_RELATION(r, Follows, leader, FR_REMOVE_COMPONENT));
        FR_CREATE(r, FR_ZERO(Ping));
    }
    assert_same_log(both, FR_ID(Health));
    assert_same_log(both, FR_ID(Logged));
    for (uint32_t round = 0; round < 2 * ROUNDS; round++) {
        list_rows(both[0], &plan);
        for (size_t i = 0; i < 2; i++) {
            uint64_t random = round;
            for (size_t n = plan.count; n < ENTITIES; n++) {
                create_with_features(both[i], &plan, &random);
            }
        }
        list_rows(both[0], &plan);
        plan.random = round;
        plan.share = 2 + round % 4;
        reorder(&plan, round % 3);
        const size_t logged = fr_query_count(FR_QUERY(both[0], FR_WITH(Logged)));
        assert_ok(fr_query_each(FR_QUERY(both[0], FR_WITH(Ping)), destroy_recorded, &plan));
        destroy_some(both[1], plan);
        assert_alike(both[0], both[1]);
        assert_int_equal(assert_same_log(both, FR_ID(Health)),
                         ENTITIES - fr_query_count(health_query(both[0])));
        assert_int_equal(assert_same_log(both, FR_ID(Logged)),
                         logged - fr_query_count(FR_QUERY(both[0], FR_WITH(Logged))));
        for (size_t i = 0; i < 2; i++) {
            const fr_entity reborn = create_health(both[i], 0);
            assert_false(FR_HAS(both[i], reborn, Quiet) || FR_HAS(both[i], reborn, Logged));
            assert_ok(fr_entity_destroy(both[i], reborn));
        }
        assert_same_log(both, FR_ID(Health));
    }
    fixture_close(&f[0]);
    fixture_close(&f[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(recorded_changes_leave_the_rows_that_immediate_ones_do),
        TEST(values_arrive_on_both_sides_of_the_end_of_a_chunk),
        TEST(entities_that_lose_their_last_type_live_on),
        TEST(batches_of_destroys_serve_logs_sparse_types_and_stores),
    };
    return suite_run(tests, COUNT_OF(tests), 1);
}
