/* A query that excludes rare sparse types, or has them in a group, goes by a list of their holders.
 * One that also requires a sparse tag that all have tests each row, and must give the same views.
 * So must a run that does without the list, as it has little to find. */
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

/* Their rows are in another order than their indices, and each size is sorted by other digits. */
static void lists_of_all_sizes_are_in_the_order_of_the_rows(fr_registry *r) {
    static fr_entity entities[12 * ROWS];
    static fr_entity listed[COUNT_OF(entities)];
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Stunned), .sparse = true}));
    uint64_t random = 1;
    for (size_t i = 0; i < 2 * COUNT_OF(entities); i++) {
        const size_t at =
            i < COUNT_OF(entities) ? i : test_random_below(&random, COUNT_OF(entities));
        if (at != i) {
            assert_ok(fr_entity_destroy(r, entities[at]));
        }
        entities[at] = FR_CREATE(r, FR_ZERO(Health), {numbered_type(i % 5, 0), NULL});
    }
    fr_query_entities(FR_QUERY(r, FR_WITH(Health)), entities, COUNT_OF(entities));
    for (size_t added = 0, wanted = 1; wanted < 3000; wanted = wanted * 5 / 2) {
        for (; added < wanted; added++) {
            const uint32_t at = test_random_below(&random, COUNT_OF(entities));
            assert_ok(FR_ADD_TAG(r, entities[at], Stunned));
        }
        const size_t count =
            fr_query_entities(FR_QUERY(r, FR_WITH(Stunned)), listed, COUNT_OF(listed));
        size_t seen = 0;
        for (size_t i = 0; i < COUNT_OF(entities); i++) {
            if (FR_HAS(r, entities[i], Stunned)) {
                assert_int_equal(listed[seen++], entities[i]);
            }
        }
        assert_int_equal(count, seen);
    }
}

/* ---- Runs that do without the list ---- */

typedef struct crowd {
    fr_registry *registry;
    fr_entity entities[ROWS];
    uint64_t random;
} crowd;

/* Its rows lie in two archetypes, and about `holders` of those from `first` on are Stunned. */
static crowd *open_crowd(uint32_t first, uint32_t holders) {
    static crowd all;
    all = (crowd){suite_reopen((fr_registry_desc){0}), .random = 1 + first + holders};
    fr_registry *r = all.registry;
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Stunned), .sparse = true}));
    for (int i = 0; i < ROWS; i++) {
        all.entities[i] =
            FR_CREATE(r, FR_ZERO(Health), {i % 2 == 0 ? FR_ID(Enemy) : FR_ID(Frozen), NULL});
    }
    for (uint32_t i = 0; i < holders; i++) {
        const fr_entity holder = all.entities[first + test_random_below(&all.random, ROWS - first)];
        assert_ok(FR_ADD_TAG(r, holder, Stunned));
    }
    return &all;
}

static fr_entity replace_one(crowd *all) {
    fr_entity *entity = &all->entities[test_random_below(&all->random, ROWS)];
    const bool stunned = FR_HAS(all->registry, *entity, Stunned);
    assert_ok(fr_entity_destroy(all->registry, *entity));
    *entity = FR_CREATE(all->registry, FR_ZERO(Health), FR_ZERO(Enemy));
    if (stunned) {
        assert_ok(FR_ADD_TAG(all->registry, *entity, Stunned));
    }
    return *entity;
}

static void the_first_and_the_unique_are_those_of_the_whole_list(fr_registry *r) {
    static const uint32_t cases[][2] = {{0, 0}, {0, 1}, {0, 200}, {0, 3000}, {ROWS - 300, 100}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        crowd *all = open_crowd(cases[i][0], cases[i][1]);
        r = all->registry;
        assert_ok(FR_ADD_TAG(r, fr_entity_create(r, NULL, 0), Stunned));
        const fr_query *queries[] = {FR_QUERY(r, FR_WITH(Stunned)),
                                     FR_QUERY(r, FR_WITH(Stunned), FR_WITH(Frozen)),
                                     FR_QUERY(r, FR_WITH(Health), FR_WITHOUT(Stunned)),
                                     FR_QUERY(r, FR_ANY(Stunned), FR_OR(Frozen)),
                                     FR_QUERY(r, FR_WITH(Stunned), FR_WITH(Score))};
        for (size_t round = 0; round < 20 * COUNT_OF(queries); round++) {
            const fr_query *query = queries[round % COUNT_OF(queries)];
            replace_one(all);
            /* Only the first search after a change does without the list. */
            const bool wants_unique = round % 2 == 0;
            const fr_entity found = wants_unique ? fr_query_unique(query) : fr_query_first(query);
            fr_entity first = FR_NO_ENTITY;
            const size_t count = fr_query_entities(query, &first, 1);
            assert_int_equal(found, wants_unique && count != 1 ? FR_NO_ENTITY : first);
        }
    }
}

/* One holder at the very start is not the only one, however far off the others are. */
static void a_holder_near_the_start_is_unique_only_without_others(fr_registry *r) {
    crowd *all = open_crowd(ROWS - 300, 100);
    r = all->registry;
    const fr_query *stunned = FR_QUERY(r, FR_WITH(Stunned), FR_WITH(Enemy));
    assert_ok(FR_ADD_TAG(r, all->entities[0], Stunned));
    assert_int_equal(fr_query_unique(stunned), FR_NO_ENTITY);
    for (int i = 2; i < ROWS; i += 2) {
        assert_ok(FR_REMOVE(r, all->entities[i], Stunned));
    }
    assert_int_equal(fr_query_unique(stunned), all->entities[0]);
}

static void heal(const fr_view *view, void *context) {
    (void)context;
    FR_COLUMN_MUT(view, Health)->value++;
}

/* No change of structure lies between the two runs, and the first may still be under way. */
static void a_filter_finds_few_changes_and_then_many(fr_registry *r) {
    crowd *all = open_crowd(0, 200);
    r = all->registry;
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Health), FR_WITH(Stunned));
    const size_t holders = fr_query_count(FR_QUERY(r, FR_WITH(Stunned)));
    run_each_way(r, changed, 0, &(views){0});
    for (uint32_t round = 0; round < 24; round++) {
        const fr_entity fresh = replace_one(all);
        const fr_entity other = fr_query_first(FR_QUERY(r, FR_WITH(Stunned), FR_WITH(Frozen)));
        FR_GET_MUT(r, other, Health)->value++;
        views few = {0};
        views many = {0};
        if (round % 5 < 4) {
            run_each_way(r, changed, round % 5, &few);
        } else {
            assert_ok(fr_query_each_async(changed, note_view, FR_BORROW(&few)));
        }
        assert_ok(fr_query_each_async(FR_QUERY(r, FR_WRITE(Health)), heal, FR_NO_CONTEXT));
        run_each_way(r, changed, round / 5 % 4, &many);
        assert_int_equal(few.rows, 1 + FR_HAS(r, fresh, Stunned));
        assert_int_equal(many.rows, holders);
    }
}

/* The count inside the loop has many changes to find, and so has the list made. */
static void a_loop_goes_on_when_a_list_is_made_inside_it(fr_registry *r) {
    crowd *all = open_crowd(0, 200);
    r = all->registry;
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Health), FR_WITH(Stunned), FR_WITH(Frozen));
    fr_entity holders[3];
    assert_true(fr_query_entities(changed, holders, COUNT_OF(holders)) > COUNT_OF(holders));
    run_each_way(r, changed, 0, &(views){0});
    assert_ok(fr_entity_destroy(r, FR_CREATE(r, FR_ZERO(Score))));
    FR_GET_MUT(r, holders[0], Health)->value++;
    FR_GET_MUT(r, holders[2], Health)->value++;
    size_t visits = 0;
    for (fr_view view = fr_query_begin(changed); fr_query_next(&view); visits++) {
        assert_int_equal(view.count, 1);
        assert_int_equal(view.entities[0], holders[2 * visits]);
        for (int i = 0; i < ROWS; i++) {
            if (!FR_HAS(r, all->entities[i], Stunned)) {
                FR_GET_MUT(r, all->entities[i], Health)->value++;
            }
        }
        fr_query_count(changed);
    }
    assert_int_equal(visits, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_list_of_holders_gives_the_views_that_testing_does),
        TEST(a_copy_of_a_view_goes_on_in_its_own_archetype),
        TEST(lists_of_all_sizes_are_in_the_order_of_the_rows),
        TEST(the_first_and_the_unique_are_those_of_the_whole_list),
        TEST(a_holder_near_the_start_is_unique_only_without_others),
        TEST(a_filter_finds_few_changes_and_then_many),
        TEST(a_loop_goes_on_when_a_list_is_made_inside_it),
    };
    return RUN_SUITE(tests);
}
