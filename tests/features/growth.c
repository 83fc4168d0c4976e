/* Many systems, observers and listeners; and memory that trimming gives back. */
#include <stdio.h>

#include "behaviour.h"

enum {
    MANY = 20000,
    SYSTEMS = 300
};

static size_t held_beside_records(fr_registry *r) {
    fr_memory_info info;
    assert_ok(fr_registry_memory(r, &info));
    return info.total_bytes - info.entity_bytes;
}

static size_t read_log(fr_registry *r, const fr_entity **entities) {
    size_t count = 0;
    verify_ok(fr_component_removed(r, FR_ID(Health), entities, &count));
    return count;
}

static void destroy_all(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(fr_query_destroy_all(health_query(registry)));
}

static size_t held_after_a_wave(fr_registry *r, size_t count) {
    assert_ok(FR_SPAWN(r, count, FR_ZERO(Health)));
    assert_ok(run_in(r, PLACE_ITERATION, destroy_all, NULL));
    assert_int_equal(read_log(r, NULL), count);
    assert_ok(fr_registry_execute_tasks(r));
    assert_ok(fr_registry_trim(r));
    return held_beside_records(r);
}

static void a_large_wave_leaves_no_more_than_a_small_one(fr_registry *r) {
    read_log(r, NULL);
    const size_t small = held_after_a_wave(r, 10);
    assert_in_range(held_after_a_wave(r, MANY), 0, small + MANY / 2);
}

static void trimming_leaves_the_array_that_the_game_holds(fr_registry *r) {
    read_log(r, NULL);
    assert_ok(FR_SPAWN(r, MANY, FR_ZERO(Health)));
    destroy_all(r, NULL);
    const fr_entity *entities = NULL;
    assert_int_equal(read_log(r, &entities), MANY);
    const fr_entity last = entities[MANY - 1];
    assert_int_equal(read_log(r, NULL), 0);
    assert_ok(fr_registry_trim(r));
    assert_ok(fr_registry_trim(r));
    const size_t before = held_beside_records(r);
    assert_int_equal(entities[MANY - 1], last);
    fr_entity_create(r, NULL, 0);
    assert_ok(fr_registry_trim(r));
    assert_in_range(held_beside_records(r), 0, before - MANY * sizeof(fr_entity) / 2);
}

static void destroy_without_memory(fr_registry *registry, void *context) {
    destroy_all(registry, context);
    verify_ok(suite_sync_without_memory(registry));
}

static void a_trimmed_log_keeps_the_unread_and_room_for_the_living(fr_registry *r) {
    read_log(r, NULL);
    held_after_a_wave(r, MANY);
    assert_ok(FR_SPAWN(r, MANY, FR_ZERO(Health)));
    destroy_all(r, NULL);
    read_log(r, NULL);
    const fr_entity first = create_health(r, 1);
    assert_ok(fr_entity_destroy(r, first));
    assert_ok(FR_SPAWN(r, 100, FR_ZERO(Health)));
    assert_ok(fr_registry_trim(r));
    assert_ok(run_in(r, PLACE_HOOK, destroy_without_memory, NULL));
    const fr_entity *entities = NULL;
    assert_int_equal(read_log(r, &entities), 101);
    assert_int_equal(entities[0], first);
}

typedef struct Wide {
    char bytes[1000];
} Wide;
FR_TYPE(Wide);

/* Fills an archetype, one entity at a time, and empties it. Gives the memory that is then held. */
static size_t held_after_filling(fr_registry *r, size_t archetype) {
    const fr_type tag = numbered_type(archetype, 0);
    for (int i = 0; i < 1000; i++) {
        FR_CREATE(r, FR_ZERO(Wide), {tag, NULL});
    }
    assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Wide))));
    return held_beside_records(r);
}

static void an_archetype_that_empties_again_and_again_keeps_its_chunk(fr_registry *r) {
    const size_t megabyte = 1000 * sizeof(Wide);
    const size_t once = held_after_filling(r, 0);
    assert_in_range(once, 0, megabyte / 2);
    const size_t twice = held_after_filling(r, 0);
    assert_in_range(twice - once, megabyte, 2 * megabyte);
    for (int frame = 0; frame < 40; frame++) {
        assert_int_equal(held_after_filling(r, 0), twice);
    }
    /* There is a limit for all, and a trim makes that room free again. */
    for (int turn = 0; turn < 2; turn++) {
        size_t held = 0;
        for (size_t fill = 0; fill < 60; fill++) {
            held = held_after_filling(r, fill / 2);
        }
        assert_in_range(held - once, 14 * megabyte, 18 * megabyte);
        assert_ok(fr_registry_trim(r));
        assert_in_range(held_beside_records(r), 0, megabyte / 2);
    }
}

static int heard[SYSTEMS];

static void hear_event(fr_registry *registry, const void *event, void *context) {
    (void)registry;
    (void)event;
    ++*(int *)context;
}

static void hear_change(fr_registry *registry, const fr_change *change, void *context) {
    hear_event(registry, change, context);
}

static void listen_and_observe(fr_registry *registry, void *context) {
    const fr_observer_desc desc = {FR_ID(Health), .on_add = hear_change, .context = context};
    verify_ok(fr_observer_register(registry, &desc, NULL));
    verify_ok(fr_event_subscribe(registry, FR_ID(Score), hear_event, context, NULL));
    read_log(registry, NULL);
}

static void systems_go_in_any_order_and_take_only_what_is_theirs(fr_registry *r) {
    static char names[SYSTEMS][16];
    fr_pipeline_id pipelines[SYSTEMS];
    bool gone[SYSTEMS] = {false};
    for (int i = 0; i < SYSTEMS; i++) {
        snprintf(names[i], sizeof names[i], "S%d", i);
        pipelines[i] =
            add_system(r, (probe){names[i], .on_init = listen_and_observe, .context = &heard[i]});
        build_quietly(r);
    }
    uint64_t seed = 7;
    for (int round = 0; round < SYSTEMS; round++) {
        const uint32_t chosen = test_random_below(&seed, SYSTEMS);
        const fr_result result = round % 2 == 0
                                     ? fr_pipeline_unregister(r, pipelines[chosen])
                                     : fr_system_unregister(r, fr_system_id_of(names[chosen]));
        assert_true(gone[chosen] || result == FR_OK);
        gone[chosen] = true;
        memset(heard, 0, sizeof heard);
        create_health(r, 0);
        assert_ok(fr_event_send(r, FR_ID(Score), NULL));
        for (int i = 0; i < SYSTEMS; i++) {
            assert_int_equal(heard[i], gone[i] ? 0 : 2);
        }
        journal_take();
        assert_ok(round % 50 == 0 ? fr_registry_trim(r) : FR_OK);
    }
    for (int i = 0; i < SYSTEMS; i++) {
        if (!gone[i]) {
            assert_ok(fr_pipeline_run(r, pipelines[i], 0));
            assert_string_equal(journal_take(), names[i]);
            assert_ok(fr_pipeline_unregister(r, pipelines[i]));
            journal_take();
        }
    }
}

static void ended_observers_and_listeners_leave_nothing(fr_registry *r) {
    static fr_observer observers[MANY];
    static fr_listener listeners[MANY];
    size_t held[2];
    for (size_t turn = 0; turn < 2; turn++) {
        const size_t count = turn == 0 ? 1 : MANY;
        const fr_observer_desc desc = {FR_ID(Health), .on_add = hear_change, .context = heard};
        for (size_t i = 0; i < count; i++) {
            assert_ok(fr_observer_register(r, &desc, &observers[i]));
            assert_ok(fr_event_subscribe(r, FR_ID(Score), hear_event, heard, &listeners[i]));
        }
        for (size_t i = 0; i < count; i++) {
            assert_ok(fr_observer_unregister(r, observers[i]));
            assert_ok(fr_event_unsubscribe(r, listeners[i]));
        }
        assert_ok(fr_registry_update(r, 0));
        assert_ok(fr_registry_trim(r));
        held[turn] = held_beside_records(r);
    }
    assert_int_equal(held[1], held[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_large_wave_leaves_no_more_than_a_small_one),
        TEST(trimming_leaves_the_array_that_the_game_holds),
        TEST(a_trimmed_log_keeps_the_unread_and_room_for_the_living),
        TEST(an_archetype_that_empties_again_and_again_keeps_its_chunk),
        TEST(systems_go_in_any_order_and_take_only_what_is_theirs),
        TEST(ended_observers_and_listeners_leave_nothing),
    };
    return RUN_SUITE(tests);
}
