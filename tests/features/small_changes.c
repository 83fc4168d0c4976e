/* Takes, restores and change filters look only at what was written. In a world of many archetypes,
 * chunks and sparse holders, they must still find each single change. */
#include "behaviour.h"

enum {
    TAGS = 8,
    ENTITIES = 600,
    RING = 3,
    ROUNDS = 150
};

typedef struct stage {
    fr_registry *registry;
    uint64_t random;
    fr_entity entities[ENTITIES];
    bool written[ENTITIES]; /* its Health, since the filter last ran */
} stage;

static uint32_t below(stage *on, uint32_t bound) {
    return test_random_below(&on->random, bound);
}

/* Half of them share one archetype, and the rest have a set of tags each. */
static void create(stage *on, uint32_t number) {
    fr_value values[TAGS + 1] = {FR_VALUE(Health, {(int)number})};
    size_t count = 1;
    for (uint32_t tag = 0; number % 2 == 1 && tag < TAGS; tag++) {
        if ((number >> (tag + 1) & 1) != 0) {
            values[count++].type = numbered_type(tag, 0);
        }
    }
    on->entities[number] = fr_entity_create(on->registry, values, count);
    on->written[number] = true;
}

static void open_stage(stage *on) {
    fr_registry *r = suite_reopen((fr_registry_desc){.chunk_capacity = 32});
    *on = (stage){r, .random = 12};
    assert_ok(fr_component_register(r, &(fr_component_desc){.type = FR_ID(Score), .sparse = true}));
    for (uint32_t number = 0; number < ENTITIES; number++) {
        create(on, number);
        assert_ok(number % 3 == 0 ? FR_ADD(r, on->entities[number], Score, {1}) : FR_OK);
    }
}

static void change_one(stage *on) {
    fr_registry *r = on->registry;
    const uint32_t number = below(on, ENTITIES);
    const fr_entity entity = on->entities[number];
    const fr_value tag = {numbered_type(below(on, TAGS), 0), NULL};
    const uint32_t kind = below(on, 6);
    if (kind == 0) {
        assert_non_null(FR_GET_MUT(r, entity, Health));
        on->written[number] = true;
    } else if (kind == 1) {
        assert_ok(FR_ADD(r, entity, Position, {(float)below(on, 100), 0}));
    } else if (kind == 2) {
        assert_ok(fr_entity_has(r, entity, tag.type) ? fr_entity_remove(r, entity, tag.type)
                                                     : fr_entity_add(r, entity, &tag, 1));
    } else if (kind == 3) {
        assert_ok(FR_ADD(r, entity, Score, {(int)below(on, 100)}));
    } else if (kind == 4) {
        assert_ok(FR_REMOVE(r, entity, Score));
    } else {
        assert_ok(fr_entity_destroy(r, entity));
        create(on, number);
    }
}

static void change_a_few(stage *on) {
    for (uint32_t left = below(on, 20) == 0 ? 200 : below(on, 4); left > 0; left--) {
        change_one(on);
    }
    assert_ok(below(on, 30) == 0 ? fr_registry_trim(on->registry) : FR_OK);
}

static void a_ring_of_snapshots_misses_no_change(fr_registry *r) {
    (void)r;
    static stage on;
    static stage saved[RING];
    fr_snapshot *ring[RING] = {0};
    uint64_t hashes[RING];
    open_stage(&on);
    for (uint32_t round = 0; round < ROUNDS * test_scale(); round++) {
        const uint32_t at = below(&on, RING);
        change_a_few(&on);
        if (ring[at] != NULL && below(&on, 2) == 0) {
            assert_ok(fr_snapshot_restore(on.registry, ring[at]));
            assert_int_equal(hash_of(on.registry), hashes[at]);
            memcpy(on.entities, saved[at].entities, sizeof on.entities);
        } else {
            ring[at] = ring[at] != NULL ? ring[at] : fr_snapshot_create(on.registry, NULL);
            assert_ok(fr_snapshot_take(on.registry, ring[at]));
            hashes[at] = hash_of(on.registry);
            saved[at] = on;
            uint64_t held = 0;
            assert_ok(fr_snapshot_hash(on.registry, ring[at], &held));
            assert_int_equal(held, hashes[at]);
        }
    }
    for (size_t at = 0; at < RING; at++) {
        fr_snapshot_destroy(ring[at]);
    }
}

typedef struct filtering {
    stage *on;
    fr_entity all[ENTITIES];
    size_t next; /* in `all`: what comes before it has been passed */
} filtering;

static void check_run(const fr_view *view, void *context) {
    filtering *job = context;
    verify(view->offset >= job->next);
    job->next = view->offset + view->count;
    for (uint32_t row = 0; row < view->count; row++) {
        bool *written = &job->on->written[FR_COLUMN(view, Health)[row].value];
        verify(*written && job->all[view->offset + row] == view->entities[row]);
        *written = false;
    }
    if (job->next < ENTITIES && below(job->on, 4) == 0) {
        const fr_entity later =
            job->all[job->next + below(job->on, ENTITIES - (uint32_t)job->next)];
        job->on->written[FR_GET_MUT(view->registry, later, Health)->value] = true;
    }
}

static void a_filter_finds_each_change_at_its_offset(fr_registry *r) {
    (void)r;
    static stage on;
    static filtering job = {.on = &on};
    open_stage(&on);
    fr_query *changed = FR_QUERY(on.registry, FR_CHANGED(Health), FR_READ(Health));
    for (uint32_t round = 0; round < ROUNDS * test_scale(); round++) {
        assert_int_equal(fr_query_entities(health_query(on.registry), job.all, ENTITIES), ENTITIES);
        job.next = 0;
        assert_ok(fr_query_each(changed, check_run, &job));
        for (size_t number = 0; number < ENTITIES; number++) {
            assert_false(on.written[number]);
        }
        /* What the callback wrote by a get is new to the next run too. */
        assert_ok(fr_query_each(changed, ignore_view, NULL));
        change_a_few(&on);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_ring_of_snapshots_misses_no_change),
        TEST(a_filter_finds_each_change_at_its_offset),
    };
    return suite_run(tests, COUNT_OF(tests), 1);
}
