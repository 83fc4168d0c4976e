/* Handles, and the immediate creation, change and destruction of entities. */
#include "behaviour.h"

static void a_created_entity_has_its_values(fr_registry *r) {
    const Position place_of_birth = {1, 2};
    const fr_entity entity =
        FR_CREATE(r, FR_VALUE(Position, place_of_birth), FR_ZERO(Health), FR_ZERO(Enemy));
    assert_true(fr_entity_alive(r, entity));
    assert_memory_equal(FR_GET(r, entity, Position), &place_of_birth, sizeof(Position));
    assert_int_equal(health_of(r, entity), 0);
    assert_true(FR_HAS(r, entity, Enemy));
    assert_false(FR_HAS(r, entity, Score));
    assert_int_equal(fr_entity_count(r), 1);
}

static void a_tag_has_no_value_to_get(fr_registry *r) {
    const fr_entity entity = FR_CREATE(r, FR_ZERO(Enemy));
    assert_null(fr_entity_get(r, entity, FR_ID(Enemy)));
    assert_null(fr_entity_get_mut(r, entity, FR_ID(Enemy)));
}

static void an_entity_needs_no_components(fr_registry *r) {
    const fr_entity entity = fr_entity_create(r, NULL, 0);
    assert_true(fr_entity_alive(r, entity));
    assert_ok(fr_entity_add(r, entity, NULL, 0));
    assert_ok(FR_REMOVE(r, entity, Health));
    assert_ok(FR_ADD(r, entity, Health, {3}));
    assert_int_equal(health_of(r, entity), 3);
    assert_ok(FR_REMOVE(r, entity, Health));
    assert_true(fr_entity_alive(r, entity));
    assert_int_equal(fr_entity_count(r), 1);
    assert_ok(fr_entity_destroy(r, entity));
    assert_int_equal(fr_entity_count(r), 0);
}

static void a_destroyed_handle_never_names_another_entity(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 1});
    const fr_entity first = dead_entity(r);
    for (int reuse = 0; reuse < 70000; reuse++) {
        const fr_entity entity = fr_entity_create(r, NULL, 0);
        assert_true(entity != first && entity != FR_NO_ENTITY && !fr_entity_alive(r, first));
        assert_int_equal(fr_entity_index(entity), fr_entity_index(first));
        verify_ok(fr_entity_destroy(r, entity));
    }
}

static void indices_are_small_unique_and_recycled_oldest_first(fr_registry *r) {
    fr_entity entities[100];
    bool taken[COUNT_OF(entities) + 1] = {false};
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        entities[i] = create_health(r, 0);
        const uint32_t index = fr_entity_index(entities[i]);
        assert_true(index < COUNT_OF(taken) && !taken[index]);
        taken[index] = true;
    }
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        assert_ok(fr_entity_destroy(r, entities[i * 7 % 100]));
    }
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        assert_int_equal(fr_entity_index(create_health(r, 0)),
                         fr_entity_index(entities[i * 7 % 100]));
    }
}

static void a_change_to_a_dead_entity_is_stale_and_spares_its_successor(fr_registry *r) {
    const fr_entity dead = dead_entity(r);
    const fr_entity successor = create_health(r, 5);
    assert_result(FR_ADD(r, dead, Health, {1}), FR_ERROR_STALE);
    assert_result(FR_REMOVE(r, dead, Health), FR_ERROR_STALE);
    assert_result(fr_entity_destroy(r, dead), FR_ERROR_STALE);
    assert_int_equal(health_of(r, successor), 5);
    assert_int_equal(health_of(r, dead), -1);
}

static void an_add_replaces_what_is_there_and_keeps_the_rest(fr_registry *r) {
    const fr_entity entity = FR_CREATE(r, FR_VALUE(Health, {1}), FR_VALUE(Position, {2, 3}));
    const fr_value values[] = {FR_VALUE(Score, {4}), FR_VALUE(Health, {5}), FR_ZERO(Enemy)};
    assert_ok(fr_entity_add(r, entity, values, COUNT_OF(values)));
    assert_int_equal(health_of(r, entity), 5);
    assert_int_equal(score_of(r, entity), 4);
    assert_true(FR_GET(r, entity, Position)->y == 3);
    assert_ok(FR_ADD_TAG(r, entity, Enemy));
    assert_ok(fr_entity_add(r, entity, &(fr_value)FR_ZERO(Health), 1));
    assert_int_equal(health_of(r, entity), 0);
}

static void several_components_are_added_in_one_move(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    fr_memory_info before;
    fr_memory_info after;
    assert_ok(fr_registry_memory(r, &before));
    const fr_value values[] = {FR_ZERO(Score), FR_ZERO(Position), FR_ZERO(Enemy)};
    assert_ok(fr_entity_add(r, entity, values, COUNT_OF(values)));
    assert_ok(fr_registry_memory(r, &after));
    assert_int_equal(after.archetypes, before.archetypes + 1);
}

static void removing_what_is_not_there_succeeds(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    assert_ok(FR_REMOVE(r, entity, Score));
    assert_ok(fr_entity_remove(r, entity, numbered_type(0, 4)));
    assert_int_equal(health_of(r, entity), 1);
}

static void a_write_through_get_mut_stays(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    FR_GET_MUT(r, entity, Health)->value = 2;
    assert_healths(health_query(r), "2");
}

static void moving_and_destroying_entities_leaves_the_others_values(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 3});
    fr_entity entities[60];
    for (int i = 0; i < 60; i++) {
        entities[i] = FR_CREATE(r, FR_VALUE(Health, {i}), FR_VALUE(Score, {100 + i}));
    }
    for (int i = 0; i < 60; i += 4) {
        assert_ok(fr_entity_destroy(r, entities[i]));
        assert_ok(FR_ADD_TAG(r, entities[i + 1], Enemy));
        assert_ok(FR_REMOVE(r, entities[i + 2], Score));
    }
    for (int i = 0; i < 60; i++) {
        assert_int_equal(health_of(r, entities[i]), i % 4 == 0 ? -1 : i);
        assert_int_equal(score_of(r, entities[i]), i % 2 == 0 ? -1 : 100 + i);
    }
}

static void a_type_twice_in_one_list_is_refused(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    const fr_value twice[] = {FR_VALUE(Score, {1}), FR_ZERO(Enemy), FR_VALUE(Score, {2})};
    assert_int_equal(fr_entity_create(r, twice, 3), FR_NO_ENTITY);
    assert_last_error(FR_ERROR_ARGUMENT, "Score");
    assert_fails(fr_entity_add(r, entity, twice, 3), FR_ERROR_ARGUMENT, "Score");
    assert_fails(FR_SPAWN(r, 1, FR_ZERO(Enemy), FR_ZERO(Enemy)), FR_ERROR_ARGUMENT, "Enemy");
    assert_false(FR_HAS(r, entity, Enemy));
    assert_int_equal(fr_entity_count(r), 1);
}

/* Each call takes its value from a chunk that the call itself may grow, move or free. */
static void a_value_passed_in_may_point_into_the_registry(fr_registry *r) {
    const fr_entity model = create_health(r, 7);
    for (int i = 0; i < 3000; i++) {
        const fr_entity copy = FR_CREATE(r, {FR_ID(Health), FR_GET(r, model, Health)});
        assert_int_equal(health_of(r, copy), 7);
    }
    assert_ok(FR_SPAWN(r, 20000, {FR_ID(Health), FR_GET(r, model, Health)}));
    assert_int_equal(total_health(r), 7 * 23001);
    assert_ok(fr_entity_add(r, model, &(fr_value){FR_ID(Health), FR_GET(r, model, Health)}, 1));
    FR_GET_MUT(r, model, Health)->value = 8;
    assert_ok(fr_entity_add(r, model, &(fr_value){FR_ID(Score), FR_GET(r, model, Health)}, 1));
    assert_int_equal(score_of(r, model), 8);
    for (int i = 0; i < 300; i++) {
        const fr_entity next = create_health(r, 0);
        assert_ok(fr_entity_add(r, next, &(fr_value){FR_ID(Score), FR_GET(r, model, Score)}, 1));
        assert_int_equal(score_of(r, next), 8);
    }
}

static void values_that_point_at_each_others_components_are_swapped(fr_registry *r) {
    const fr_entity entity = FR_CREATE(r, FR_VALUE(Health, {1}), FR_VALUE(Score, {2}));
    const fr_value swapped[] = {{FR_ID(Health), FR_GET(r, entity, Score)},
                                {FR_ID(Score), FR_GET(r, entity, Health)}};
    assert_ok(fr_entity_add(r, entity, swapped, 2));
    assert_int_equal(health_of(r, entity), 2);
    assert_int_equal(score_of(r, entity), 1);
}

static void destroy_first_row(const fr_view *view, void *context) {
    (void)context;
    verify_ok(fr_entity_destroy(view->registry, view->entities[0]));
}

static void a_value_passed_in_survives_the_sync_point_that_the_call_runs(fr_registry *r) {
    const fr_entity doomed = create_health(r, 1);
    create_health(r, 2);
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_WITH(Health)), destroy_first_row, FR_NO_CONTEXT));
    const fr_entity heir = FR_CREATE(r, {FR_ID(Score), FR_GET(r, doomed, Health)});
    assert_false(fr_entity_alive(r, doomed));
    assert_int_equal(score_of(r, heir), 1);
}

static void verify_full_unless_last(const fr_view *view, void *context) {
    verify(view->count == 4 || view->offset + view->count == *(size_t *)context);
}

static void chunks_are_all_full_but_the_last(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 4});
    spawn_numbered(r, 30);
    for (int i = 0; i < 29; i++) {
        assert_ok(fr_entity_destroy(r, with_health(r, i * 7 % 30)));
        size_t count = fr_entity_count(r);
        assert_ok(fr_query_each(health_query(r), verify_full_unless_last, &count));
        fr_archetype_info info;
        assert_true(fr_archetype_of(r, fr_query_first(health_query(r)), &info));
        assert_int_equal(info.chunk_count, (count + 3) / 4);
    }
}

static void columns_start_on_a_cache_line_or_their_own_alignment(fr_registry *r) {
    const fr_type types[] = {fr_type_define("Three", 3, 1), fr_type_define("Wide", 256, 256),
                             FR_ID(Health)};
    const size_t alignments[] = {64, 256, 64};
    for (uint32_t capacity = 0; capacity < 10; capacity += 3) {
        r = suite_reopen((fr_registry_desc){.chunk_capacity = capacity});
        fr_query *query = FR_QUERY(r, {types[0], FR_TERM_READ}, {types[1], FR_TERM_READ},
                                   {types[2], FR_TERM_READ});
        for (size_t count = 1; count < 1000; count *= 5) {
            assert_ok(FR_SPAWN(r, count, {types[0], NULL}, {types[1], NULL}, {types[2], NULL}));
            for (fr_view view = fr_query_begin(query); fr_query_next(&view);) {
                for (size_t i = 0; i < COUNT_OF(types); i++) {
                    verify((uintptr_t)fr_view_column(&view, types[i]) % alignments[i] == 0);
                }
            }
        }
    }
}

static void create_and_destroy_thousands(fr_registry *registry, void *context) {
    (void)context;
    for (int i = 0; i < 5000; i++) {
        verify_ok(fr_entity_destroy(registry, fr_entity_create(registry, NULL, 0)));
    }
}

static void the_order_of_recycling_survives_the_growth_of_the_free_list(fr_registry *r) {
    assert_ok(run_in(r, PLACE_HOOK, create_and_destroy_thousands, NULL));
    for (uint32_t i = 0; i < 5000; i++) {
        assert_int_equal(fr_entity_index(fr_entity_create(r, NULL, 0)), i);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_created_entity_has_its_values),
        TEST(a_tag_has_no_value_to_get),
        TEST(an_entity_needs_no_components),
        TEST(a_destroyed_handle_never_names_another_entity),
        TEST(indices_are_small_unique_and_recycled_oldest_first),
        TEST(a_change_to_a_dead_entity_is_stale_and_spares_its_successor),
        TEST(an_add_replaces_what_is_there_and_keeps_the_rest),
        TEST(several_components_are_added_in_one_move),
        TEST(removing_what_is_not_there_succeeds),
        TEST(a_write_through_get_mut_stays),
        TEST(moving_and_destroying_entities_leaves_the_others_values),
        TEST(a_type_twice_in_one_list_is_refused),
        TEST(a_value_passed_in_may_point_into_the_registry),
        TEST(values_that_point_at_each_others_components_are_swapped),
        TEST(a_value_passed_in_survives_the_sync_point_that_the_call_runs),
        TEST(chunks_are_all_full_but_the_last),
        TEST(columns_start_on_a_cache_line_or_their_own_alignment),
        TEST(the_order_of_recycling_survives_the_growth_of_the_free_list),
    };
    return RUN_SUITE(tests);
}
