/* The log of entities that lost a type. */
#include "behaviour.h"

static void note_removed(fr_registry *registry, void *context) {
    const fr_entity *known = context;
    const fr_entity *entities = NULL;
    size_t count = 99;
    verify_ok(fr_component_removed(registry, FR_ID(Health), &entities, &count));
    for (size_t i = 0; i < count; i++) {
        int number = 0;
        while (known[number] != entities[i] && known[number] != FR_NO_ENTITY) {
            number++;
        }
        note("%d", number);
    }
}

/* Notes stand for the places of the entities in `known`. */
enum {
    KNOWN = 6
};
static fr_entity known[KNOWN + 1];

static void populate(fr_registry *registry) {
    spawn_numbered(registry, KNOWN);
    assert_int_equal(fr_query_entities(health_query(registry), known, KNOWN), KNOWN);
}

static const char *removed(fr_registry *registry) {
    note_removed(registry, known);
    return journal_take();
}

static void the_first_call_starts_the_log_and_gives_none(fr_registry *r) {
    populate(r);
    assert_ok(FR_REMOVE(r, known[0], Health));
    assert_string_equal(removed(r), "");
    assert_ok(FR_REMOVE(r, known[1], Health));
    assert_string_equal(removed(r), "1");
    assert_string_equal(removed(r), "");
}

static void removals_and_destructions_are_listed_oldest_first(fr_registry *r) {
    populate(r);
    assert_ok(fr_entity_set_parent(r, known[5], known[4]));
    removed(r);
    assert_ok(FR_REMOVE(r, known[3], Health));
    assert_ok(fr_entity_destroy(r, known[1]));
    assert_ok(FR_ADD(r, known[3], Health, {3}));
    assert_ok(FR_REMOVE(r, known[3], Health));
    assert_ok(fr_registry_trim(r));
    assert_string_equal(removed(r), "3 1 3");
    assert_ok(fr_entity_destroy(r, known[4]));
    assert_int_equal(strlen(removed(r)), strlen("4 5"));
    assert_ok(fr_query_destroy_all(health_query(r)));
    assert_int_equal(strlen(removed(r)), strlen("0 2"));
}

static void moves_replacements_and_other_types_are_not_removals(fr_registry *r) {
    populate(r);
    assert_ok(FR_REMOVE(r, known[0], Health));
    removed(r);
    assert_ok(FR_REMOVE(r, known[0], Health));
    assert_ok(fr_entity_destroy(r, known[0]));
    assert_ok(FR_ADD(r, known[1], Health, {9}));
    assert_ok(FR_REMOVE(r, known[2], Score));
    assert_ok(FR_ADD_TAG(r, known[3], fr_disabled));
    assert_string_equal(removed(r), "");
}

static void destroy_then_remove(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(fr_entity_destroy(registry, known[0]));
    verify_ok(fr_entity_destroy(registry, known[0]));
    verify_ok(FR_REMOVE(registry, known[1], Health));
}

static void recorded_removals_are_listed_as_they_are_applied(fr_registry *r) {
    populate(r);
    removed(r);
    assert_ok(run_in(r, PLACE_PASS, destroy_then_remove, NULL));
    assert_string_equal(removed(r), "1 0");
}

static void each_system_sees_each_removal_once_at_its_own_rate(fr_registry *r) {
    populate(r);
    probe reader = {"fast", .on_init = note_removed, .on_update = note_removed, .context = known};
    add_system(r, reader);
    reader.name = "slow";
    add_probe_pipeline(r, 1, false, reader);
    build_quietly(r);
    assert_ok(FR_REMOVE(r, known[2], Health));
    assert_frame(r, 0.5f, "fast 2");
    assert_string_equal(removed(r), "");
    assert_ok(fr_entity_destroy(r, known[4]));
    assert_frame(r, 0.5f, "fast 4 slow 2 4");
    assert_frame(r, 1, "fast slow");
    assert_string_equal(removed(r), "4");
}

static void read_twice(fr_registry *registry, void *context) {
    (void)context;
    const fr_entity *entities = NULL;
    size_t count = 0;
    verify_ok(fr_component_removed(registry, FR_ID(Health), &entities, &count));
    verify_ok(fr_component_removed(registry, FR_ID(Health), NULL, NULL));
    verify_ok(fr_component_removed(registry, FR_ID(Score), NULL, NULL));
    verify_ok(fr_entity_destroy(registry, known[1]));
    verify(count == 1 && entities[0] == known[0]);
}

static void the_array_lasts_until_the_next_sync_point(fr_registry *r) {
    populate(r);
    removed(r);
    assert_ok(fr_entity_destroy(r, known[0]));
    assert_ok(run_in(r, PLACE_ITERATION, read_twice, NULL));
    assert_string_equal(removed(r), "1");
}

static void destroy_without_memory(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(fr_query_destroy_all(health_query(registry)));
    verify_ok(suite_sync_without_memory(registry));
}

static void a_destruction_is_logged_even_when_memory_has_run_out(fr_registry *r) {
    spawn_numbered(r, 3000);
    removed(r);
    spawn_numbered(r, 3000);
    assert_ok(run_in(r, PLACE_HOOK, destroy_without_memory, NULL));
    size_t count = 0;
    assert_ok(fr_component_removed(r, FR_ID(Health), NULL, &count));
    assert_int_equal(count, 6000);
}

static void count_removed(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(fr_component_removed(registry, FR_ID(Health), NULL, NULL));
}

static void the_log_keeps_only_what_a_reader_has_yet_to_see(fr_registry *r) {
    add_system(r, (probe){"Reader", .on_init = count_removed, .on_update = count_removed});
    add_system(r, (probe){"Gone", .on_init = count_removed});
    build_quietly(r);
    assert_ok(fr_system_unregister(r, fr_system_id_of("Gone")));
    size_t settled = 0;
    for (int frame = 0; frame < 100; frame++) {
        spawn_numbered(r, 200);
        assert_ok(fr_query_destroy_all(health_query(r)));
        run_frame(r, 0);
        settled = frame == 10 ? atomic_load(&suite_heap()->outstanding) : settled;
    }
    assert_true(atomic_load(&suite_heap()->outstanding) <= settled);
}

static void a_log_that_is_closed_keeps_nothing_and_can_start_again(fr_registry *r) {
    size_t count = 0;
    assert_ok(fr_component_removed_end(r, FR_ID(Health)));
    assert_ok(fr_component_removed(r, FR_ID(Health), NULL, NULL));
    spawn_numbered(r, 1000);
    assert_ok(fr_query_destroy_all(health_query(r)));
    fr_memory_info open;
    fr_memory_info closed;
    assert_ok(fr_registry_memory(r, &open));
    assert_ok(fr_component_removed_end(r, FR_ID(Health)));
    assert_ok(fr_registry_memory(r, &closed));
    assert_true(closed.store_bytes + 1000 * sizeof(fr_entity) <= open.store_bytes);
    assert_ok(fr_entity_destroy(r, create_health(r, 1)));
    assert_ok(fr_component_removed(r, FR_ID(Health), NULL, &count));
    assert_int_equal(count, 0);
    assert_ok(fr_entity_destroy(r, create_health(r, 1)));
    assert_ok(fr_component_removed(r, FR_ID(Health), NULL, &count));
    assert_int_equal(count, 1);
    assert_result(fr_component_removed_end(r, 0), FR_ERROR_ARGUMENT);
}

static fr_result open_and_close_one_of_two(fr_registry *r, void *self) {
    (void)self;
    verify_ok(fr_component_removed(r, FR_ID(Score), NULL, NULL));
    verify_ok(fr_component_removed(r, FR_ID(Health), NULL, NULL));
    return fr_component_removed_end(r, FR_ID(Health));
}

static void note_both_counts(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    size_t counts[2] = {0};
    verify_ok(fr_component_removed(r, FR_ID(Score), NULL, &counts[0]));
    verify_ok(fr_component_removed(r, FR_ID(Health), NULL, &counts[1]));
    note("%zu %zu", counts[0], counts[1]);
}

static void closing_a_log_leaves_other_types_and_readers_alone(fr_registry *r) {
    static const fr_system_vtable closer = {
        .name = "closer", .init = open_and_close_one_of_two, .update = note_both_counts};
    size_t count = 0;
    assert_ok(fr_component_removed(r, FR_ID(Health), NULL, NULL));
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&closer}}, 0, NULL));
    assert_ok(fr_registry_build(r));
    spawn_numbered(r, 3);
    assert_ok(fr_query_destroy_all(health_query(r)));
    assert_ok(fr_registry_update(r, 1));
    assert_journal("3 0");
    assert_ok(fr_component_removed(r, FR_ID(Health), NULL, &count));
    assert_int_equal(count, 3);
}

static void a_restore_that_moves_no_row_leaves_room_for_sparse_removals(fr_registry *r) {
    enum {
        COUNT = 20,
        TURNS = 100
    };
    assert_ok(fr_component_register(r, &(fr_component_desc){.type = FR_ID(Enemy), .sparse = true}));
    fr_entity entities[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        entities[i] = FR_CREATE(r, FR_ZERO(Enemy));
    }
    assert_ok(fr_component_removed(r, FR_ID(Enemy), NULL, NULL));
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    for (size_t turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < COUNT; i++) {
            assert_ok(FR_REMOVE(r, entities[i], Enemy));
        }
        assert_ok(fr_snapshot_restore(r, snapshot));
    }
    const fr_entity *removed = NULL;
    size_t count = 0;
    assert_ok(fr_component_removed(r, FR_ID(Enemy), &removed, &count));
    assert_int_equal(count, COUNT * TURNS);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(removed[i], entities[i % COUNT]);
    }
    fr_snapshot_destroy(snapshot);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_first_call_starts_the_log_and_gives_none),
        TEST(removals_and_destructions_are_listed_oldest_first),
        TEST(moves_replacements_and_other_types_are_not_removals),
        TEST(recorded_removals_are_listed_as_they_are_applied),
        TEST(each_system_sees_each_removal_once_at_its_own_rate),
        TEST(the_array_lasts_until_the_next_sync_point),
        TEST(a_destruction_is_logged_even_when_memory_has_run_out),
        TEST(the_log_keeps_only_what_a_reader_has_yet_to_see),
        TEST(a_log_that_is_closed_keeps_nothing_and_can_start_again),
        TEST(closing_a_log_leaves_other_types_and_readers_alone),
        TEST(a_restore_that_moves_no_row_leaves_room_for_sparse_removals),
    };
    return RUN_SUITE(tests);
}
