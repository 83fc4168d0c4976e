/* What a snapshot holds, and where it can be restored. */
#include "sample.h"

static void a_restore_undoes_every_kind_of_change(void **state) {
    sample *s = *state;
    const fr_entity root = FR_CREATE(s->r, FR_VALUE(Position, {1, 2, 3}));
    const fr_entity elder = FR_CREATE(s->r, FR_VALUE(Health, {10}), FR_ZERO(Enemy));
    const fr_entity younger = fr_entity_create(s->r, NULL, 0);
    assert_ok(fr_entity_set_parent(s->r, elder, root));
    assert_ok(fr_entity_set_parent(s->r, younger, root));
    assert_ok(FR_SET_RESOURCE(s->r, Health, {5}));
    assert_ok(fr_snapshot_take(s->r, s->snapshot));

    FR_GET_MUT(s->r, root, Position)->x = 9;
    assert_ok(FR_ADD(s->r, younger, Health, {1}));
    assert_ok(fr_entity_destroy(s->r, elder));
    const fr_entity heir = FR_CREATE(s->r, FR_ZERO(Car));
    const fr_entity newcomer = FR_CREATE(s->r, FR_ZERO(Car));
    assert_ok(fr_entity_set_parent(s->r, root, newcomer));
    assert_ok(fr_resource_remove(s->r, FR_ID(Health)));
    assert_ok(FR_SET_RESOURCE(s->r, Position, {0}));
    assert_ok(fr_snapshot_restore(s->r, s->snapshot));

    assert_int_equal(fr_entity_count(s->r), 3);
    assert_int_equal(fr_archetype_count(s->r), 2);
    assert_false(fr_entity_alive(s->r, heir) || fr_entity_alive(s->r, newcomer));
    assert_true(FR_GET(s->r, root, Position)->x == 1);
    assert_int_equal(FR_GET(s->r, elder, Health)->points, 10);
    assert_true(FR_HAS(s->r, elder, Enemy));
    assert_false(FR_HAS(s->r, younger, Health));
    assert_int_equal(fr_entity_parent(s->r, root), FR_NO_ENTITY);
    assert_int_equal(fr_entity_first_child(s->r, root), elder);
    assert_int_equal(fr_entity_next_sibling(s->r, elder), younger);
    assert_int_equal(FR_RESOURCE(s->r, Health)->points, 5);
    assert_null(FR_RESOURCE(s->r, Position));
    assert_sound(s->r);
}

static void running_on_matches_a_run_that_never_went_back(void **state) {
    sample *s = *state;
    populate(&s[0]);
    populate(&s[1]);
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    for (uint64_t future = 1; future <= 5; future++) {
        uint64_t seed = future;
        churn(s, &seed, 150);
        assert_ok(fr_snapshot_restore(s->r, s->snapshot));
        assert_same_world(s[0].r, s[1].r);
    }
    for (size_t i = 0; i < 2; i++) {
        uint64_t seed = 99;
        churn(&s[i], &seed, 300);
    }
    assert_same_world(s[0].r, s[1].r);
}

static void handles_are_given_out_again_in_the_same_order(void **state) {
    sample *s = *state;
    populate(s);
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    fr_entity handles[6];
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        handles[i] = FR_CREATE(s->r, FR_ZERO(Health));
    }
    assert_ok(fr_query_destroy_all(FR_QUERY(s->r, FR_WITH(Health))));
    for (size_t which = 0; which < 2; which++) {
        assert_ok(fr_snapshot_restore(s[which].r, s->snapshot));
        for (size_t i = 0; i < COUNT_OF(handles); i++) {
            assert_int_equal(FR_CREATE(s[which].r, FR_ZERO(Position)), handles[i]);
        }
    }
}

static void an_empty_world_can_be_taken_and_restored(void **state) {
    sample *s = *state;
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    assert_ok(fr_snapshot_restore(s[1].r, s->snapshot));
    populate(s);
    assert_ok(fr_snapshot_restore(s->r, s->snapshot));
    assert_int_equal(fr_entity_count(s->r), 0);
    assert_int_equal(s->books.alive, 0);
    assert_same_world(s[0].r, s[1].r);
}

static void it_replaces_the_world_of_a_registry_with_other_chunks(void **state) {
    sample *s = *state;
    uint64_t seed = 3;
    churn(&s[0], &seed, 400);
    churn(&s[1], &seed, 400);
    assert_ok(fr_snapshot_take(s[0].r, s->snapshot));
    assert_ok(fr_snapshot_restore(s[1].r, s->snapshot));
    assert_sound(s[1].r);
    assert_same_world(s[0].r, s[1].r);

    churn(&s[1], &seed, 50);
    assert_ok(fr_snapshot_take(s[1].r, s->snapshot));
    assert_ok(fr_snapshot_restore(s[0].r, s->snapshot));
    assert_sound(s[0].r);
    assert_same_world(s[0].r, s[1].r);
}

/* The allocator is likely to give each registry the address of the one before. */
static void it_outlives_its_registry_and_is_not_fooled_by_the_next(void **state) {
    (void)state;
    fr_snapshot *snapshot = NULL;
    for (int32_t life = 0; life < 4; life++) {
        fr_registry *r = fr_registry_create(&(fr_registry_desc){.thread_count = 1});
        const fr_entity entity = FR_CREATE(r, FR_VALUE(Health, {life}));
        if (snapshot == NULL) {
            snapshot = fr_snapshot_create(r, NULL);
            assert_ok(fr_snapshot_take(r, snapshot));
        }
        assert_ok(fr_snapshot_restore(r, snapshot));
        assert_int_equal(FR_GET(r, entity, Health)->points, 0);
        fr_registry_destroy(r);
    }
    fr_snapshot_destroy(snapshot);
}

static void it_brings_back_an_unregistered_type_unless_the_name_is_taken(void **state) {
    sample *s = *state;
    const fr_entity entity = FR_CREATE(s->r, FR_VALUE(Health, {4}));
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    assert_ok(fr_component_unregister(s->r, FR_ID(Health)));
    const fr_value wider = {fr_type_define("Health", 8, 8), NULL};
    assert_ok(fr_entity_add(s->r, entity, &wider, 1));
    assert_result(fr_snapshot_restore(s->r, s->snapshot), FR_ERROR_EXISTS);
    assert_true(fr_entity_has(s->r, entity, wider.type));

    assert_ok(fr_component_unregister(s->r, wider.type));
    assert_ok(fr_registry_trim(s->r));
    assert_ok(fr_snapshot_restore(s->r, s->snapshot));
    assert_int_equal(FR_GET(s->r, entity, Health)->points, 4);
}

static void retaking_allocates_nothing_in_steady_state(void **state) {
    sample *s = *state;
    populate(s);
    assert_ok(fr_pipeline_register(s->r, &(fr_pipeline_desc){.rate = 10}, FR_APPEND, NULL));
    assert_ok(FR_SPAWN(s->r, 1000, FR_ZERO(Position)));
    fr_entity spark = FR_NO_ENTITY;
    for (int frame = 0; frame < 20; frame++) {
        /* An archetype and a resource come and go. */
        if (frame % 2 == 0) {
            spark = FR_CREATE(s->r, FR_ZERO(Wheel), FR_VALUE(Box, box_of(&s->books, frame)));
            assert_ok(FR_SET_RESOURCE(s->r, Wheel, {0}));
        } else {
            assert_ok(fr_entity_destroy(s->r, spark));
            assert_ok(fr_resource_remove(s->r, FR_ID(Wheel)));
        }
        const size_t before = s->f.heap.allocations;
        assert_ok(fr_snapshot_take(s->r, s->snapshot));
        assert_ok(fr_snapshot_restore(s->r, s->snapshot));
        assert_true(frame < 2 || s->f.heap.allocations == before);
    }
}

static void a_snapshot_is_no_part_of_the_registrys_memory(void **state) {
    sample *s = *state;
    populate(s);
    fr_memory_info before;
    fr_memory_info after;
    assert_ok(fr_registry_memory(s->r, &before));
    const size_t outstanding = s->f.heap.outstanding;
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    assert_ok(fr_registry_memory(s->r, &after));
    assert_int_equal(after.total_bytes, before.total_bytes);
    assert_true(s->f.heap.outstanding > outstanding);
}

/* ---- Time ---- */

static fr_pipeline_id add_pipeline(fr_registry *r, const char *name, float rate) {
    fr_pipeline_id id;
    assert_ok(
        fr_pipeline_register(r, &(fr_pipeline_desc){.name = name, .rate = rate}, FR_APPEND, &id));
    return id;
}

static void assert_alpha(fr_registry *r, fr_pipeline_id id, float alpha) {
    fr_pipeline_info info;
    assert_true(fr_pipeline_get(r, id, &info));
    assert_float_equal(info.alpha, alpha, 1e-6);
}

static void accumulators_are_restored_unless_left_out(void **state) {
    sample *s = *state;
    const fr_pipeline_id slow = add_pipeline(s->r, "slow", 1);
    const fr_pipeline_id paused = add_pipeline(s->r, "paused", 1);
    fr_snapshot *timeless = fr_snapshot_create(s->r, &(fr_snapshot_desc){.without_time = true});
    assert_ok(fr_registry_update(s->r, 0.25f));
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    assert_ok(fr_snapshot_take(s->r, timeless));
    const fr_pipeline_id later = add_pipeline(s->r, "slow", 1);
    assert_ok(fr_pipeline_set_name(s->r, slow, "renamed"));
    assert_ok(fr_pipeline_set_enabled(s->r, paused, false));
    assert_ok(fr_registry_update(s->r, 0.5f));

    assert_ok(fr_snapshot_restore(s->r, timeless));
    assert_alpha(s->r, slow, 0.75f);
    assert_ok(fr_snapshot_restore(s->r, s->snapshot));
    assert_alpha(s->r, slow, 0.25f);
    assert_alpha(s->r, paused, 0);
    assert_alpha(s->r, later, 0.5f);
    fr_snapshot_destroy(timeless);
}

static void another_registrys_pipelines_go_by_name_and_order(void **state) {
    sample *s = *state;
    const char *names[] = {"twin", "other", "twin"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        add_pipeline(s[0].r, names[i], 1);
        assert_ok(fr_registry_update(s[0].r, 0.125f));
    }
    const fr_pipeline_id other = add_pipeline(s[1].r, "other", 1);
    const fr_pipeline_id twins[] = {add_pipeline(s[1].r, "twin", 1),
                                    add_pipeline(s[1].r, "twin", 1),
                                    add_pipeline(s[1].r, "twin", 1)};
    assert_ok(fr_snapshot_take(s[0].r, s->snapshot));
    for (int again = 0; again < 2; again++) {
        assert_ok(fr_snapshot_restore(s[1].r, s->snapshot));
        assert_alpha(s[1].r, other, 0.25f);
        assert_alpha(s[1].r, twins[0], 0.375f);
        assert_alpha(s[1].r, twins[1], 0.125f);
        assert_alpha(s[1].r, twins[2], 0);
    }
}

/* ---- In a frame ---- */

typedef struct rewinder {
    fr_snapshot *snapshot;
    int updates;
} rewinder;

static void take_and_rewind(fr_registry *r, void *self, float dt) {
    (void)dt;
    rewinder *system = self;
    const fr_entity kept = FR_CREATE(r, FR_VALUE(Health, {1}));
    assert_ok(fr_snapshot_take(r, system->snapshot));
    system->updates++;
    assert_ok(fr_entity_destroy(r, kept));
    assert_ok(FR_SPAWN(r, 5, FR_ZERO(Health)));
    assert_ok(fr_snapshot_restore(r, system->snapshot));
    assert_int_equal(FR_GET(r, kept, Health)->points, 1);
}

static void a_hook_may_take_and_restore_and_its_own_state_stays(void **state) {
    sample *s = *state;
    const fr_system_vtable system = {.name = "Rewinder",
                                     .state_size = sizeof(rewinder),
                                     .initial_state = &(rewinder){s->snapshot, 0},
                                     .update = take_and_rewind};
    assert_ok(fr_system_register(s->r, &system, add_pipeline(s->r, NULL, 0), FR_APPEND));
    assert_ok(fr_registry_update(s->r, 0));
    assert_ok(fr_registry_update(s->r, 0));
    assert_int_equal(fr_entity_count(s->r), 2);
    assert_int_equal(((rewinder *)fr_service_get(s->r, "Rewinder"))->updates, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(a_restore_undoes_every_kind_of_change),
        SAMPLE_TEST(running_on_matches_a_run_that_never_went_back),
        SAMPLE_TEST(handles_are_given_out_again_in_the_same_order),
        SAMPLE_TEST(an_empty_world_can_be_taken_and_restored),
        SAMPLE_TEST(it_replaces_the_world_of_a_registry_with_other_chunks),
        cmocka_unit_test(it_outlives_its_registry_and_is_not_fooled_by_the_next),
        SAMPLE_TEST(it_brings_back_an_unregistered_type_unless_the_name_is_taken),
        SAMPLE_TEST(retaking_allocates_nothing_in_steady_state),
        SAMPLE_TEST(a_snapshot_is_no_part_of_the_registrys_memory),
        SAMPLE_TEST(accumulators_are_restored_unless_left_out),
        SAMPLE_TEST(another_registrys_pipelines_go_by_name_and_order),
        SAMPLE_TEST(a_hook_may_take_and_restore_and_its_own_state_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
