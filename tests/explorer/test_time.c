/* Pausing, recording and rewinding in the explorer, and that looking leaves the game alone. */
#include "client.h"

#include <stdlib.h>

enum {
    FRAMES = 12
};

static uint64_t hash_in(response answer) {
    assert_done(answer);
    return strtoull(answer.body + 1, NULL, 16);
}

/* It is no simulation system, so a restore into the game's registry would change what it does. */
static void count_changed(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    fr_query *changed = FR_QUERY(registry, FR_CHANGED(Place));
    for (fr_view view = fr_query_begin(changed); fr_query_next(&view);) {
        FR_GET_MUT(registry, fr_entity_find(registry, FR_NO_ENTITY, "tank"), Stats)->gold -=
            view.count;
    }
}

static void fill_sensitive(fr_registry *r) {
    static const fr_system_vtable counter = {.name = "changed", .update = count_changed};
    world_fill(r, 300);
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.rate = 3, .systems = {&counter}},
                                   FR_APPEND, NULL));
    FR_CREATE(r, FR_VALUE(Owned, owned_make(owned_register(r, suite_ledger()), 7)));
}

static void look_at_frame(int frame) {
    static const char *const requests[] = {"list?",
                                           "children?entity=0.1&",
                                           "rows?indices=0,1,305&",
                                           "entity?entity=305.1&",
                                           "entity?entity=0.0&",
                                           "referrers?entity=3.1&",
                                           "differences?from=0&"};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        assert_done(get("%sframe=%d", requests[i], frame));
    }
    assert_done(get("points?x=%u,0&y=%u,4&stride=1&frame=%d", FR_ID(Place), FR_ID(Place), frame));
}

static void play_twice(fr_registry *r, bool checked) {
    uint64_t hashes[FRAMES + 1];
    fill_sensitive(r);
    for (int frame = 0; frame <= FRAMES; frame++) {
        assert_ok(frame > 0 ? fr_registry_update(r, DT) : FR_OK);
        hashes[frame] = hash_of(r);
    }
    r = suite_reopen((fr_registry_desc){.checked = checked});
    fill_sensitive(r);
    explorer_open(r, (fr_explorer_desc){.paused = true, .record = true});
    driver_start(r, FRAMES, false);
    for (int frame = 0; frame < FRAMES - 2; frame++) {
        static const char *const requests[] = {
            "types",  "list",  "entity?entity=0.1",   "systems", "terms",
            "memory", "trace", "referrers?entity=3.1"};
        assert_int_equal(state_of("frame"), frame);
        for (size_t i = 0; i < COUNT_OF(requests); i++) {
            assert_done(get("%s", requests[i]));
        }
        assert_answer(get("save"), 409, "Owned");
        assert_done(get("series?entity=5.1&field=%u,0&from=0", FR_ID(Place)));
        look_at_frame(frame / 2);
        assert_int_equal(hash_in(get("hash?of=%d", frame / 2)), hashes[frame / 2]);
        assert_int_equal(hash_in(get("hash")), hashes[frame]);
        step();
    }
    assert_done(post("pause?on=0"));
    driver_finish();
    assert_int_equal(hash_of(r), hashes[FRAMES]);
    assert_int_equal(suite_errors(), 0);
}

static void looking_and_pausing_leave_the_hash_alone(fr_registry *r) {
    play_twice(r, false);
}

static void checked_mode_finds_no_fault_with_it(fr_registry *r) {
    play_twice(r, true);
}

static void without_memory_the_recording_stops_and_the_game_goes_on(fr_registry *r) {
    world_fill(r, 10);
    explorer_open(r, (fr_explorer_desc){.paused = true, .record = true});
    driver_start(r, UINT32_MAX, false);
    step();
    step();
    assert_int_equal(state_of("recorded"), 3);
    suite_heap()->fail_at = suite_heap()->allocations + 1;
    assert_done(post("record?on=0"));
    assert_answer(post("record?on=1"), 409, "out of memory");
    step();
    assert_true(state_of("frame") == 3 && state_of("recording") == 0);
    assert_done(get("entity?entity=0.1&frame=1"));
    driver_stop();
    assert_int_equal(suite_errors(), 0);
}

static void differences_are_listed(void) {
    char text[128];
    assert_done(post("destroy?entity=4.1"));
    assert_done(post("clone?entity=2.1"));
    assert_done(post("rename?entity=3.1&name=prey"));
    assert_done(post("remove?entity=3.1&type=%u", FR_ID(Frozen)));
    assert_done(post("add?entity=3.1&type=%u", FR_ID(Raw)));
    step();
    const response all = get("differences?from=3&frame=4");
    assert_answer(all, 200, "[1,\"4.1\",\"<img");
    assert_answer(all, 200, "[0,\"4.2\",null,0]");
    assert_answer(all, 200, "[3,\"3.1\",\"prey\",0,\"target\",\"prey\"]");
    snprintf(text, sizeof text, "[5,\"3.1\",\"prey\",%u],[4,\"3.1\",\"prey\",%u]", FR_ID(Frozen),
             FR_ID(Raw));
    assert_answer(all, 200, text);
    snprintf(text, sizeof text, "[6,\"0.0\",null,%u,[0,\"03000000\",\"04000000\"]]", FR_ID(Clock));
    assert_answer(all, 200, text);
    snprintf(text, sizeof text, "[6,%u,10]", FR_ID(Place));
    assert_answer(all, 200, text);
    assert_answer(get("differences?from=3&frame=4&kind=0&type=0"), 200,
                  "\"listed\":[[0,\"4.2\",null,0]]");
    assert_answer(get("differences?from=3&frame=4&name=tank"), 200, "[],\"counts\":[]");
    assert_answer(get("differences?from=3&frame=5"), 404, "Frame 5 is not recorded");
}

static void the_past_is_read_and_resumed(fr_registry *r) {
    world_fill(r, 10);
    explorer_open(r, (fr_explorer_desc){.paused = true});
    driver_start(r, UINT32_MAX, false);
    step();
    assert_done(post("record?on=1"));
    step();
    step();
    const uint64_t third = hash_in(get("hash"));
    assert_true(state_of("first") == 1 && state_of("recorded") == 3);
    differences_are_listed();
    assert_answer(get("series?entity=0.0&field=%u,0&from=0", FR_ID(Clock)), 200,
                  "{\"from\":1,\"values\":[\"01000000\",\"02000000\",\"03000000\",\"04000000\"]}");
    assert_answer(get("series?entity=4.1&field=%u,0&from=3", FR_ID(Stats)), 200, "00\",null]");
    assert_done(get("entity?entity=4.1&frame=3"));
    assert_answer(post("destroy?entity=0.1&frame=3"), 400, "Rewind");

    assert_done(post("rewind?to=2"));
    assert_true(state_of("frame") == 2 && state_of("recorded") == 4);
    step();
    assert_true(state_of("frame") == 3 && state_of("recorded") == 3);
    assert_int_equal(hash_in(get("hash")), third);
    assert_answer(post("rewind?to=4"), 404, "not recorded");
    assert_done(post("pause?on=0"));
    assert_answer(get("list?frame=2"), 409, "Pause");
    driver_stop();
}

static void the_recording_keeps_to_its_budget(fr_registry *r) {
    world_fill(r, 4000);
    explorer_open(r, (fr_explorer_desc){.paused = true, .record = true, .history_bytes = 2 << 20});
    driver_start(r, UINT32_MAX, false);
    for (int frame = 0; frame < 30; frame++) {
        step();
        assert_in_range(state_of("bytes"), 1, 2 << 20);
    }
    const long long recorded = state_of("recorded");
    assert_in_range(recorded, 4, 21);
    assert_int_equal(state_of("first") + recorded, 31);
    assert_done(post("record?on=1&mebibytes=1"));
    assert_in_range(state_of("recorded"), 1, recorded / 2 + 1);
    assert_answer(post("record?on=1&mebibytes=0"), 400, "budget");
    driver_stop();

    assert_ok(FR_SPAWN(r, 70000, FR_ZERO(Place)));
    driver_start(r, UINT32_MAX, false);
    assert_answer(get("state"), 200, "more than the budget");
    assert_int_equal(state_of("recording"), 0);
    assert_answer(post("record?on=1"), 409, "more than the budget");
    driver_stop();
}

static void unregistering_a_type_drops_the_recorded_frames(fr_registry *r) {
    world_fill(r, 10);
    explorer_open(r, (fr_explorer_desc){.paused = true, .record = true});
    driver_start(r, UINT32_MAX, false);
    step();
    step();
    assert_done(get("entity?entity=4.1&frame=1"));
    assert_int_equal(state_of("recorded"), 3);
    driver_stop();

    assert_ok(fr_component_unregister(r, FR_ID(Place)));
    driver_start(r, UINT32_MAX, false);
    assert_true(state_of("first") > 1 && state_of("recording") == 1);
    assert_answer(get("entity?entity=4.1&frame=1"), 404, "not recorded");
    driver_stop();
}

static void a_pause_is_left_out_of_a_measured_dt(fr_registry *r) {
    world_fill(r, 1);
    explorer_open(r, (fr_explorer_desc){.paused = true});
    driver_start(r, 2, true);
    for (int i = 0; i < 400; i++) {
        sleep_briefly();
    }
    assert_done(post("pause?on=0"));
    driver_finish();
    assert_true(FR_GET(r, fr_entity_seek(r, 5), Place)->x == 0.002f);
}

static void with_no_page_open_nothing_is_done(fr_registry *r) {
    world_fill(r, 10);
    explorer_open(r, (fr_explorer_desc){.timeout = 0.3f});
    assert_ok(fr_registry_update(r, DT));
    assert_ok(fr_registry_update(r, DT));
    const size_t allocations = suite_heap()->allocations;
    const size_t bytes = suite_heap()->outstanding;
    assert_ok(fr_registry_update(r, DT));
    assert_int_equal(suite_heap()->allocations, allocations);
    assert_false(fr_profiler_get(r, NULL));

    /* A page that goes silent takes its pause, its recording and its profiler with it. */
    driver_start(r, UINT32_MAX, false);
    while (post("record?on=1").status != 200 || post("pause?on=1").status != 200) {
    }
    for (const uint32_t paused_at = driver_frames(); driver_frames() < paused_at + 2;) {
        sleep_briefly();
    }
    driver_stop();
    assert_false(fr_profiler_get(r, NULL));
    assert_ok(fr_registry_trim(r));
    assert_true(suite_heap()->outstanding < bytes + 20000);
}

static void the_games_own_profiler_is_left_running(fr_registry *r) {
    fr_profiler_desc desc;
    assert_ok(fr_profiler_start(r, &(fr_profiler_desc){.context = &desc}));
    explorer_open(r, (fr_explorer_desc){0});
    driver_start(r, UINT32_MAX, false);
    assert_done(get("systems"));
    driver_stop();
    assert_ok(fr_explorer_stop(r));
    assert_true(fr_profiler_get(r, &desc) && desc.context == &desc);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(looking_and_pausing_leave_the_hash_alone),
        TEST(checked_mode_finds_no_fault_with_it),
        TEST(without_memory_the_recording_stops_and_the_game_goes_on),
        TEST(the_past_is_read_and_resumed),
        TEST(the_recording_keeps_to_its_budget),
        TEST(unregistering_a_type_drops_the_recorded_frames),
        TEST(a_pause_is_left_out_of_a_measured_dt),
        TEST(with_no_page_open_nothing_is_done),
        TEST(the_games_own_profiler_is_left_running),
    };
    return RUN_SUITE_THREADED(tests);
}
