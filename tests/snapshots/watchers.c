/* What change readers, removal logs, observers and propagation see of a restore. */
#include "sample.h"

static void count_rows(const fr_view *view, void *context) {
    *(size_t *)context += view->count;
}

static size_t consume(fr_query *query) {
    size_t rows = 0;
    assert_ok(fr_query_each(query, count_rows, &rows));
    return rows;
}

static void readers_see_everything_once(void **state) {
    sample *s = *state;
    const fr_entity first = FR_CREATE(s->r, FR_ZERO(Health));
    assert_ok(FR_SPAWN(s->r, 599, FR_ZERO(Health)));
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    for (size_t i = 0; i < 2; i++) {
        fr_registry *r = s[i].r;
        fr_query *changed = FR_QUERY(r, FR_CHANGED(Health));
        fr_query *added = FR_QUERY(r, FR_ADDED(Health));
        assert_int_equal(consume(changed), consume(added));
        assert_ok(fr_snapshot_restore(r, s->snapshot));
        assert_int_equal(consume(changed), 600);
        assert_int_equal(consume(added), 600);
        assert_int_equal(consume(changed) + consume(added), 0);
        FR_GET_MUT(r, first, Health)->points++;
        assert_int_equal(consume(changed), 1);
        assert_int_equal(consume(added), 0);
    }
}

static void a_take_or_a_failed_restore_shows_readers_nothing(void **state) {
    sample *s = *state;
    const fr_entity entity = FR_CREATE(s->r, FR_ZERO(Health));
    FR_CREATE(s->r, FR_ZERO(Health));
    assert_ok(FR_SET_RESOURCE(s->r, Box, box_of(&s->books, 1)));
    fr_query *changed = FR_QUERY(s->r, FR_CHANGED(Health));
    assert_int_equal(consume(changed), 2);
    FR_GET_MUT(s->r, entity, Health)->points++;
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    s->books.fail_at = s->books.copies + 1;
    assert_result(fr_snapshot_restore(s->r, s->snapshot), FR_ERROR_USER);
    assert_int_equal(consume(changed), 1);
}

static void assert_removed(fr_registry *r, const fr_entity *expected, size_t expected_count) {
    const fr_entity *removed = NULL;
    size_t count = 0;
    assert_ok(fr_component_removed(r, FR_ID(Health), &removed, &count));
    assert_int_equal(count, expected_count);
    for (size_t i = 0; i < expected_count; i++) {
        assert_int_equal(removed[i], expected[i]);
    }
}

static void the_log_gets_those_that_lose_the_type(void **state) {
    sample *s = *state;
    const fr_entity mover = FR_CREATE(s->r, FR_ZERO(Health));
    const fr_entity gainer = FR_CREATE(s->r, FR_ZERO(Position));
    const fr_entity victim = FR_CREATE(s->r, FR_ZERO(Health));
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    assert_removed(s->r, NULL, 0);
    assert_ok(FR_ADD_TAG(s->r, mover, Enemy));
    assert_ok(FR_ADD(s->r, gainer, Health, {0}));
    assert_ok(fr_entity_destroy(s->r, victim));
    const fr_entity heir = FR_CREATE(s->r, FR_ZERO(Health));
    assert_ok(fr_snapshot_restore(s->r, s->snapshot));
    assert_removed(s->r, (fr_entity[]){victim, heir, gainer}, 3);
    assert_ok(fr_snapshot_restore(s->r, s->snapshot));
    assert_removed(s->r, NULL, 0);
}

static void the_log_has_room_for_all_that_were_restored(void **state) {
    sample *s = *state;
    fr_entity all[500];
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i] = FR_CREATE(s[0].r, FR_ZERO(Health));
    }
    assert_ok(fr_snapshot_take(s[0].r, s->snapshot));
    assert_removed(s[1].r, NULL, 0);
    assert_ok(fr_snapshot_restore(s[1].r, s->snapshot));
    s[1].f.heap.fail_all = true;
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        assert_ok(fr_entity_destroy(s[1].r, all[i]));
    }
    s[1].f.heap.fail_all = false;
    assert_removed(s[1].r, all, COUNT_OF(all));
}

static void count_call(fr_registry *registry, const fr_change *change, void *context) {
    (void)registry;
    (void)change;
    ++*(int *)context;
}

static void observers_are_not_called(void **state) {
    sample *s = *state;
    static int calls;
    const fr_entity old = FR_CREATE(s->r, FR_ZERO(Health));
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    const fr_observer_desc desc = {FR_ID(Health), count_call, count_call, count_call, &calls};
    assert_ok(fr_observer_register(s->r, &desc, NULL));
    FR_CREATE(s->r, FR_ZERO(Health), FR_ZERO(Enemy));
    assert_ok(fr_entity_destroy(s->r, old));
    assert_int_equal(calls, 2);
    assert_ok(fr_snapshot_restore(s->r, s->snapshot));
    assert_int_equal(calls, 2);
    assert_ok(fr_entity_destroy(s->r, old));
    assert_int_equal(calls, 3);
}

static void sum_up(void *world, const void *local, const void *parent_world, void *context) {
    (void)context;
    const float inherited = parent_world != NULL ? ((const Position *)parent_world)->x : 0;
    ((Position *)world)->x = inherited + (float)((const Health *)local)->points;
}

static float propagated(fr_registry *r, fr_entity entity) {
    const fr_propagate_desc desc = {FR_ID(Health), FR_ID(Position), sum_up, NULL};
    assert_ok(fr_hierarchy_propagate(r, &desc));
    return FR_GET(r, entity, Position)->x;
}

static void propagation_starts_afresh_and_its_writes_are_undone(void **state) {
    sample *s = *state;
    const fr_entity parent = FR_CREATE(s->r, FR_VALUE(Health, {1}), FR_ZERO(Position));
    const fr_entity child = FR_CREATE(s->r, FR_VALUE(Health, {2}), FR_ZERO(Position));
    assert_ok(fr_entity_set_parent(s->r, child, parent));
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    for (int round = 0; round < 6; round++) {
        fr_registry *r = s[round / 3].r;
        assert_ok(fr_snapshot_restore(r, s->snapshot));
        assert_true(FR_GET(r, child, Position)->x == 0);
        assert_true(propagated(r, child) == 3);
        if (round % 3 == 1) {
            assert_ok(fr_entity_set_parent(r, child, FR_NO_ENTITY));
            assert_true(propagated(r, child) == 2);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(readers_see_everything_once),
        SAMPLE_TEST(a_take_or_a_failed_restore_shows_readers_nothing),
        SAMPLE_TEST(the_log_gets_those_that_lose_the_type),
        SAMPLE_TEST(the_log_has_room_for_all_that_were_restored),
        SAMPLE_TEST(observers_are_not_called),
        SAMPLE_TEST(propagation_starts_afresh_and_its_writes_are_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
