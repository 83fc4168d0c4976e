/* A query that excludes rare sparse types, or has them in a group, goes by a list of their holders.
 * One that also requires a sparse tag that all have tests each row, and must give the same views.
 */
#include "behaviour.h"

FR_TAG(Stunned);
FR_TAG(Asleep);
FR_TAG(Everyone);

enum {
    ROWS = 4000,
    MOST_HOLDERS = 12
};

typedef struct views {
    _Atomic uint64_t digest; /* of where they begin and end, in any order */
    atomic_size_t rows;
} views;

static void note_view(const fr_view *view, void *context) {
    views *seen = context;
    uint64_t state = view->entities[0] * ROWS * ROWS + view->offset * ROWS + view->count;
    seen->digest += test_random(&state);
    seen->rows += view->count;
}

/* Between its steps, a copy of an earlier view takes one, which must disturb neither. */
static void loop_with_copies(fr_query *query, views *seen) {
    fr_view earlier[4];
    size_t count = 0;
    for (fr_view view = fr_query_begin(query); fr_query_next(&view); count++) {
        note_view(&view, seen);
        earlier[count % COUNT_OF(earlier)] = view;
        const size_t back = 1 + count % (COUNT_OF(earlier) - 1);
        if (count >= back && count % 2 == 1) {
            fr_view copy = earlier[(count - back) % COUNT_OF(earlier)];
            const fr_view *next = &earlier[(count - back + 1) % COUNT_OF(earlier)];
            assert_true(fr_query_next(&copy));
            assert_ptr_equal(copy.entities, next->entities);
            assert_int_equal(copy.count, next->count);
            assert_int_equal(copy.offset, next->offset);
        }
    }
}

static void run_each_way(fr_registry *r, fr_query *query, uint32_t way, views *seen) {
    if (way == 0) {
        assert_ok(fr_query_each(query, note_view, seen));
    } else if (way == 1) {
        assert_ok(fr_query_each_async(query, note_view, FR_BORROW(seen)));
        assert_ok(fr_registry_wait(r));
    } else if (way == 2) {
        loop_with_copies(query, seen);
    } else {
        for (fr_view view = fr_query_begin(query); fr_query_next(&view);) {
            note_view(&view, seen);
        }
    }
}

/* The description has four terms. Gives how many rows they have. */
static size_t assert_same_views(fr_registry *r, fr_query_desc desc, uint32_t way) {
    views listed = {0};
    views tested = {0};
    run_each_way(r, fr_query_get(r, &desc), way, &listed);
    desc.terms[4] = (fr_term)FR_WITH(Everyone);
    run_each_way(r, fr_query_get(r, &desc), way, &tested);
    assert_int_equal(listed.rows, tested.rows);
    assert_int_equal(listed.digest, tested.digest);
    return listed.rows;
}

/* Many are neighbours, or lie at the end of a pass's view, a chunk or an archetype. */
static uint32_t pick(uint64_t *random) {
    static const uint32_t places[] = {0, 510, 598, ROWS - 4};
    return test_random_below(random, 4) == 0
               ? test_random_below(random, ROWS)
               : places[test_random_below(random, COUNT_OF(places))] + test_random_below(random, 4);
}

static void a_list_of_holders_gives_the_views_that_testing_does(fr_registry *r) {
    static fr_entity entities[ROWS];
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 300});
    const fr_type sparse[] = {FR_ID(Stunned), FR_ID(Asleep), FR_ID(Everyone)};
    for (size_t i = 0; i < COUNT_OF(sparse); i++) {
        assert_ok(fr_component_register(r, &(fr_component_desc){sparse[i], .sparse = true}));
    }
    for (int i = 0; i < ROWS; i++) {
        entities[i] = FR_CREATE(r, FR_VALUE(Health, {i}), FR_ZERO(Everyone),
                                {i % 2 == 0 ? FR_ID(Enemy) : FR_ID(Frozen), NULL});
    }
    uint64_t random = 1;
    for (uint32_t round = 0; round < 80 * test_scale(); round++) {
        fr_entity holders[MOST_HOLDERS];
        const uint32_t count = test_random_below(&random, MOST_HOLDERS + 1);
        size_t excluded = 0;
        for (uint32_t i = 0; i < count; i++) {
            holders[i] = entities[pick(&random)];
            excluded += !FR_HAS(r, holders[i], Stunned) && !FR_HAS(r, holders[i], Asleep);
            assert_ok(fr_entity_add(r, holders[i], &(fr_value){sparse[i % 2], NULL}, 1));
        }
        for (int i = 0; i < 20; i++) {
            FR_GET_MUT(r, entities[pick(&random)], Health)->value++;
        }
        fr_query_desc others = {
            .terms = {FR_READ(Health), FR_WITHOUT(Stunned), FR_WITHOUT(Asleep), FR_WITHOUT(Score)}};
        fr_query_desc group = {
            .terms = {FR_READ(Health), FR_ANY(Stunned), FR_OR(Asleep), FR_OR(Enemy)}};
        assert_int_equal(assert_same_views(r, others, round % 4), ROWS - excluded);
        assert_in_range(assert_same_views(r, group, round % 4), ROWS / 2, ROWS / 2 + excluded);
        others.terms[0] = group.terms[0] = (fr_term)FR_CHANGED(Health);
        assert_true(assert_same_views(r, others, round % 4) > 0);
        assert_true(assert_same_views(r, group, round % 4) > 0);
        for (uint32_t i = 0; i < count; i++) {
            assert_ok(fr_entity_remove(r, holders[i], sparse[i % 2]));
        }
    }
}

static void a_copy_of_a_view_goes_on_in_its_own_archetype(fr_registry *r) {
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Stunned), .sparse = true}));
    uint64_t random = 1;
    size_t holders = 0;
    for (size_t i = 0; i < 400; i++) {
        const fr_entity entity = FR_CREATE(r, FR_ZERO(Health), {numbered_type(i / 8, 0), NULL});
        if (test_random_below(&random, 3) == 0) {
            assert_ok(FR_ADD_TAG(r, entity, Stunned));
            holders++;
        }
    }
    views seen = {0};
    loop_with_copies(FR_QUERY(r, FR_READ(Health), FR_WITH(Stunned)), &seen);
    assert_int_equal(seen.rows, holders);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_list_of_holders_gives_the_views_that_testing_does),
        TEST(a_copy_of_a_view_goes_on_in_its_own_archetype),
    };
    return RUN_SUITE(tests);
}
