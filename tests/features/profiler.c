/* The profiler: its traces, its memory, its callbacks and its timings. */
#include "behaviour.h"
#include "json.h"

#include <wchar.h>

#define TRACE_PATH "features_profiler.json"

/* Chrome's DevTools need each end to repeat the name of its beginning, and Perfetto takes thread 0
 * for the kernel's idle task. A line has one event, and the threads come one after another. */
static void assert_viewers_can_read(const char *trace) {
    static const char *open[1 << 16];
    size_t depth = 0;
    for (const char *line = trace; (line = strchr(line, '\n')) != NULL && *++line == '{';) {
        char event[2048];
        snprintf(event, sizeof event, "%.*s", (int)strcspn(line, "\n"), line);
        assert_null(strstr(event, "\"tid\":0,"));
        const char *category = strstr(event, "\"cat\":");
        if (strstr(event, "\"ph\":\"M\"") != NULL) {
            assert_int_equal(depth, 0);
        } else if (strstr(event, "\"ph\":\"B\"") != NULL) {
            assert_true(category != NULL && depth < COUNT_OF(open));
            open[depth++] = line + (category - event);
        } else {
            assert_true(category != NULL && strstr(category, "\"name\":") != NULL && depth > 0);
            assert_memory_equal(category, open[--depth], strrchr(category, '}') + 1 - category);
        }
    }
    assert_int_equal(depth, 0);
}

/* Writes the trace and reads it back, asserting that it is valid. */
static const char *trace_of(fr_registry *registry) {
    static char text[4 << 20];
    assert_ok(fr_profiler_write(registry, TRACE_PATH));
    FILE *file = fopen(TRACE_PATH, "rb");
    size_t size = 0;
    if (file != NULL) {
        size = fread(text, 1, sizeof text - 1, file);
        fclose(file);
    }
    text[size] = '\0';
    assert_true(json_is_valid(text, size));
    assert_non_null(strstr(text, "\"traceEvents\""));
    assert_int_equal(remove(TRACE_PATH), 0);
    assert_viewers_can_read(text);
    return text;
}

#define assert_traced(trace, name) assert_non_null(strstr(trace, "\"" name "\""))
#define assert_not_traced(trace, name) assert_null(strstr(trace, "\"" name "\""))

static void the_validator_is_strict(fr_registry *r) {
    (void)r;
    const char *valid =
        " {\"a\": [1, -0.5e+3, true, null, {}, []], \"\\u00e9\\n\": \"\xc3\xa9\"}\n";
    assert_true(json_is_valid(valid, strlen(valid)));
    const char *const invalid[] = {"",
                                   "[1,]",
                                   "{\"a\" 1}",
                                   "[01]",
                                   "[1.]",
                                   "[nan]",
                                   "[1] 2",
                                   "\"open",
                                   "\"\n\"",
                                   "\"\\x\"",
                                   "\"\xff\"",
                                   "\"\\u12g4\"",
                                   "\"\xc0\xaf\"",
                                   "\"\xe2\x82\"",
                                   "\"\xed\xa0\x80\"",
                                   "\"\x80\"",
                                   "{1: 2}",
                                   "[1e]",
                                   "\"\xf4\x90\x80\x80\""};
    for (size_t i = 0; i < COUNT_OF(invalid); i++) {
        assert_false(json_is_valid(invalid[i], strlen(invalid[i])));
    }
}

static void zone(fr_registry *registry, const char *name) {
    fr_zone_begin(registry, name);
    fr_zone_end(registry);
}

static void zone_in_view(const fr_view *view, void *context) {
    zone(view->registry, context);
}

static void run_named_pass(fr_registry *registry, void *context) {
    fr_query *query = fr_query_get(registry, &(fr_query_desc){context, {FR_READ(Health)}, 0});
    verify_ok(fr_query_each_async(query, zone_in_view, FR_BORROW("in a view")));
    zone(registry, "in a hook");
}

static void a_trace_names_frames_pipelines_phases_systems_syncs_tasks_and_zones(fr_registry *r) {
    spawn_numbered(r, 1000);
    const fr_pipeline_id pipeline =
        add_system(r, (probe){"Mover", .on_update = run_named_pass, .context = "movement"});
    assert_ok(fr_pipeline_set_name(r, pipeline, "Simulation"));
    assert_ok(fr_profiler_start(r, NULL));
    run_frame(r, 0.1f);
    const char *const names[] = {"frame",    "Simulation", "update",    "Mover",
                                 "movement", "sync",       "in a hook", "in a view"};
    const char *trace = trace_of(r);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strstr(trace, names[i]) == NULL) {
            fail_msg("the trace lacks \"%s\"", names[i]);
        }
    }
}

static void zones_are_kept_from_a_start_until_the_next_start_or_trim(fr_registry *r) {
    assert_fails(fr_profiler_write(r, TRACE_PATH), FR_ERROR_STATE, "fr_profiler_start");
    zone(r, "before");
    assert_ok(fr_profiler_start(r, NULL));
    trace_of(r);
    fr_zone_begin(r, "first");
    assert_traced(trace_of(r), "first");
    fr_zone_end(r);
    assert_ok(fr_registry_trim(r));
    assert_traced(trace_of(r), "first");
    assert_ok(fr_profiler_stop(r));
    zone(r, "after");
    const char *trace = trace_of(r);
    assert_traced(trace, "first");
    assert_not_traced(trace, "before");
    assert_not_traced(trace, "after");
    assert_ok(fr_profiler_start(r, NULL));
    zone(r, "second");
    assert_not_traced(trace_of(r), "first");
    assert_ok(fr_profiler_stop(r));
    const size_t before = atomic_load(&suite_heap()->outstanding);
    assert_ok(fr_registry_trim(r));
    assert_true(atomic_load(&suite_heap()->outstanding) < before);
}

static void while_it_is_off_zones_cost_no_memory_and_no_errors(fr_registry *r) {
    const size_t allocations = atomic_load(&suite_heap()->allocations);
    zone(r, "unseen");
    fr_zone_end(r);
    fr_zone_begin(r, "never ended");
    assert_int_equal(atomic_load(&suite_heap()->allocations), allocations);
    assert_int_equal(suite_errors(), 0);
}

static void any_name_stays_valid_json(fr_registry *r) {
    spawn_numbered(r, 1);
    assert_ok(fr_profiler_start(r, NULL));
    char *const names[] = {"say \"hi\"", "back\\slash\\",     "\t\n\x01\x1f\x7f", "caf\xc3\xa9",
                           "\xff\xfe",   "cut \xe2\x82",      "\xc0\xaf",         "\xed\xa0\x80",
                           "%s%n",       "\xf4\x90\x80\x80!", "\xf0\x9f\x90\x97"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        add_system(r, (probe){names[i], .on_update = run_named_pass, .context = names[i]});
        zone(r, names[i]);
    }
    run_frame(r, 0);
    uint64_t seed = 1;
    char name[400];
    for (size_t length = 0; length < sizeof name; length++) {
        for (size_t i = 0; i < length; i++) {
            name[i] = (char)(1 + test_random_below(&seed, 255));
        }
        name[length] = '\0';
        zone(r, name);
        /* Wherever a long name is cut, one of these puts the cut inside a character. */
        memset(name, 'x', length);
        snprintf(name + length, sizeof name - length, "\xf0\x9f\x90\x97");
        zone(r, name);
    }
    const char *trace = trace_of(r);
    assert_traced(trace, "say \\\"hi\\\"");
    assert_traced(trace, "caf\xc3\xa9");
    assert_traced(trace, "\xf0\x9f\x90\x97");
    assert_traced(trace, "%s%n");
}

static void names_are_copied_and_outlive_what_they_named(fr_registry *r) {
    char name[] = "fleeting";
    const fr_pipeline_id pipeline = add_system(r, (probe){.name = "Departed"});
    assert_ok(fr_pipeline_set_name(r, pipeline, "Closed"));
    assert_ok(fr_profiler_start(r, NULL));
    run_frame(r, 0);
    fr_zone_begin(r, name);
    name[0] = '?';
    fr_zone_end(r);
    assert_ok(fr_pipeline_unregister(r, pipeline));
    const char *trace = trace_of(r);
    assert_traced(trace, "fleeting");
    assert_traced(trace, "Departed");
    assert_traced(trace, "Closed");
}

static void memory_is_bounded_and_the_oldest_zones_give_way(fr_registry *r) {
    enum {
        MAX_BYTES = 256 << 10,
        BOOKKEEPING = 32 << 10
    };
    const size_t before = atomic_load(&suite_heap()->outstanding);
    assert_ok(fr_profiler_start(r, &(fr_profiler_desc){.max_bytes = MAX_BYTES}));
    for (int i = 0; i < 50000; i++) {
        char name[32];
        snprintf(name, sizeof name, "zone %d", i);
        zone(r, name);
    }
    for (int depth = 0; depth < 50000; depth++) {
        fr_zone_begin(r, "deep");
    }
    assert_true(atomic_load(&suite_heap()->outstanding) <= before + MAX_BYTES + BOOKKEEPING);
    for (int depth = 0; depth < 50000; depth++) {
        fr_zone_end(r);
    }
    zone(r, "newest");
    const char *trace = trace_of(r);
    assert_traced(trace, "newest");
    assert_not_traced(trace, "zone 0");
}

static void extreme_sizes_work_or_are_refused(fr_registry *r) {
    const size_t sizes[] = {1, 1000, SIZE_MAX / 2, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const fr_result result = fr_profiler_start(r, &(fr_profiler_desc){.max_bytes = sizes[i]});
        if (result == FR_OK) {
            zone(r, "zone");
            trace_of(r);
        } else {
            assert_last_error(result, "");
        }
    }
}

typedef struct forwarded {
    int depth[SUITE_THREADS];
    int zones[SUITE_THREADS];
    const char *noted; /* names that begin with this go to the journal, with their depth */
} forwarded;

static void forward_begin(void *context, const char *name, uint32_t thread) {
    forwarded *f = context;
    if (f->noted != NULL && strncmp(name, f->noted, strlen(f->noted)) == 0) {
        note("%s@%d", name, f->depth[thread]);
    }
    f->depth[thread]++;
    f->zones[thread] += strcmp(name, "in a view") == 0;
}

static void forward_end(void *context, uint32_t thread) {
    forwarded *f = context;
    verify(f->depth[thread]-- > 0);
}

static void start_forwarding(fr_registry *registry, forwarded *f) {
    assert_ok(fr_profiler_start(registry, &(fr_profiler_desc){0, forward_begin, forward_end, f}));
}

static void assert_balanced(const forwarded *f) {
    assert_memory_equal(f->depth, (int[SUITE_THREADS]){0}, sizeof f->depth);
}

static void callbacks_are_told_of_each_zone_on_its_thread_until_the_stop(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 10});
    spawn_numbered(r, 1000);
    add_system(r, (probe){"A", .on_update = run_named_pass});
    forwarded f = {0};
    start_forwarding(r, &f);
    run_frame(r, 0);
    assert_ok(fr_profiler_stop(r));
    run_frame(r, 0);
    assert_balanced(&f);
    assert_int_equal(f.zones[0] + f.zones[1] + f.zones[2] + f.zones[3], 100);
}

static void a_filtered_pass_has_a_zone_only_if_it_gets_a_view(fr_registry *r) {
    create_health(r, 1);
    fr_query *changed = fr_query_get(r, &(fr_query_desc){"changed", {FR_CHANGED(Health)}, 0});
    forwarded f = {.noted = "changed"};
    start_forwarding(r, &f);
    for (int run = 0; run < 6; run++) {
        assert_ok(fr_query_each_async(changed, ignore_view, FR_NO_CONTEXT));
        assert_ok(fr_registry_wait(r));
        assert_int_equal(*journal_take() != '\0', run == 0);
    }
    assert_ok(fr_profiler_stop(r));
    assert_balanced(&f);
}

static void zones_nest(fr_registry *r) {
    forwarded f = {.noted = "my"};
    start_forwarding(r, &f);
    fr_zone_begin(r, "my outer");
    zone(r, "my inner");
    zone(r, "my second");
    fr_zone_end(r);
    zone(r, "my next");
    fr_zone_begin(r, "my last");
    assert_ok(fr_profiler_stop(r));
    fr_zone_end(r);
    assert_journal("my outer@0 my inner@1 my second@1 my next@0 my last@0");
    assert_balanced(&f);
}

static void leave_zones_open(fr_registry *registry, void *context) {
    (void)context;
    fr_zone_begin(registry, "left open");
    fr_zone_begin(registry, "left open too");
}

static void a_zone_left_open_ends_with_its_hook_or_callback(fr_registry *r) {
    for (place where = PLACE_SYSTEM_INIT; where <= PLACE_PROPAGATION; where++) {
        forwarded f = {0};
        start_forwarding(r, &f);
        assert_ok(run_in(r, where, leave_zones_open, NULL));
        if (where != PLACE_LOOP) {
            assert_balanced(&f);
            assert_traced(trace_of(r), "left open too");
        }
        assert_ok(fr_profiler_stop(r));
    }
}

static void end_too_many(fr_registry *registry, void *context) {
    const forwarded *f = context;
    const int depth = f->depth[0];
    fr_zone_end(registry);
    verify(depth > 0 && f->depth[0] == depth);
}

static void an_end_without_a_begin_leaves_the_librarys_zones_alone(fr_registry *r) {
    forwarded f = {0};
    start_forwarding(r, &f);
    fr_zone_end(r);
    assert_ok(run_in(r, PLACE_HOOK, end_too_many, &f));
    assert_balanced(&f);
    assert_ok(fr_profiler_stop(r));
}

static void bad_arguments_and_paths_are_refused(fr_registry *r) {
    assert_result(fr_profiler_start(r, &(fr_profiler_desc){.begin = forward_begin}),
                  FR_ERROR_ARGUMENT);
    assert_result(fr_profiler_start(r, &(fr_profiler_desc){.end = forward_end}), FR_ERROR_ARGUMENT);
    assert_ok(fr_profiler_start(r, NULL));
    assert_result(fr_profiler_write(r, NULL), FR_ERROR_ARGUMENT);
    assert_fails(fr_profiler_write(r, "no/such/folder.json"), FR_ERROR_IO, "no/such/folder.json");
    fr_zone_begin(r, NULL);
    assert_last_error(FR_ERROR_ARGUMENT, "name");
    fr_zone_end(r);
    trace_of(r);
}

static void a_path_may_be_any_utf8(fr_registry *r) {
    const char *path = "\xe4\xb8\x96.json";
    assert_ok(fr_profiler_start(r, NULL));
    assert_ok(fr_profiler_write(r, path));
#ifdef _WIN32
    assert_int_equal(_wunlink(L"\x4e16.json"), 0);
#else
    assert_int_equal(remove(path), 0);
#endif
}

static fr_system_timing timing_of(const fr_registry *registry, const char *name) {
    fr_system_timing timing = {-1, -1, 99};
    assert_true(fr_profiler_timing(registry, fr_system_id_of(name), &timing));
    return timing;
}

enum {
    PAUSE_MS = 10
};

static void pause_in_hook(fr_registry *registry, void *context) {
    (void)registry;
    (void)context;
    test_pause(PAUSE_MS);
}

static void pause_in_view(const fr_view *view, void *context) {
    pause_in_hook(view->registry, context);
}

static void queue_pauses(fr_registry *registry, void *context) {
    fr_query *query = fr_query_get(registry, &(fr_query_desc){NULL, {FR_READ(Health)}, 1});
    verify_ok(fr_query_each_async(query, pause_in_view, FR_BORROW(context)));
}

/* Only lower bounds are certain: a pause lasts at least about as long as it was asked to. */
static void timings_total_each_systems_hooks_and_async_work_since_the_start(fr_registry *r) {
    const double pause = 0.8e-3 * PAUSE_MS;
    spawn_numbered(r, 3);
    add_system(r, (probe){"Sleeper", .on_update = pause_in_hook});
    add_system(r, (probe){"Delegator", .on_update = queue_pauses});
    assert_int_equal(timing_of(r, "Sleeper").calls, 0);
    assert_ok(fr_profiler_start(r, NULL));
    run_frame(r, 0);
    run_frame(r, 0);
    assert_ok(fr_profiler_stop(r));
    run_frame(r, 0);
    const fr_system_timing sleeper = timing_of(r, "Sleeper");
    assert_true(sleeper.calls == 2 && sleeper.async_seconds == 0);
    assert_true(sleeper.hook_seconds >= 2 * pause && sleeper.hook_seconds < 20);
    assert_true(timing_of(r, "Delegator").async_seconds >= 2 * 3 * pause);
    assert_ok(fr_profiler_start(r, NULL));
    assert_true(timing_of(r, "Sleeper").calls == 0 && timing_of(r, "Delegator").async_seconds == 0);
    assert_false(fr_profiler_timing(r, fr_system_id_of("Absent"), NULL));
    assert_int_equal(suite_errors(), 0);
}

static void queue_pauses_and_wait(fr_registry *registry, void *context) {
    queue_pauses(registry, context);
    verify_ok(fr_registry_wait(registry));
}

/* Were the async work counted, the hook's time would exceed it in every frame. */
static void async_work_done_during_a_hook_is_not_the_hooks_time(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.thread_count = 1});
    spawn_numbered(r, 2);
    add_system(r, (probe){"Waiter", .on_update = queue_pauses_and_wait});
    bool set_aside = false;
    for (int frame = 0; frame < 50 && !set_aside; frame++) {
        assert_ok(fr_profiler_start(r, NULL));
        run_frame(r, 0);
        const fr_system_timing timing = timing_of(r, "Waiter");
        set_aside = timing.hook_seconds >= 0 && timing.hook_seconds < timing.async_seconds;
    }
    assert_true(set_aside);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_validator_is_strict),
        TEST(a_trace_names_frames_pipelines_phases_systems_syncs_tasks_and_zones),
        TEST(zones_are_kept_from_a_start_until_the_next_start_or_trim),
        TEST(while_it_is_off_zones_cost_no_memory_and_no_errors),
        TEST(any_name_stays_valid_json),
        TEST(names_are_copied_and_outlive_what_they_named),
        TEST(memory_is_bounded_and_the_oldest_zones_give_way),
        TEST(extreme_sizes_work_or_are_refused),
        TEST(callbacks_are_told_of_each_zone_on_its_thread_until_the_stop),
        TEST(a_filtered_pass_has_a_zone_only_if_it_gets_a_view),
        TEST(zones_nest),
        TEST(a_zone_left_open_ends_with_its_hook_or_callback),
        TEST(an_end_without_a_begin_leaves_the_librarys_zones_alone),
        TEST(bad_arguments_and_paths_are_refused),
        TEST(a_path_may_be_any_utf8),
        TEST(timings_total_each_systems_hooks_and_async_work_since_the_start),
        TEST(async_work_done_during_a_hook_is_not_the_hooks_time),
    };
    return RUN_SUITE(tests);
}
