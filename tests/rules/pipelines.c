/* Rules, section 8: editing and looking up pipelines and systems between frames. */
#include "behaviour.h"

/* The pipelines and their systems as look-ups show them: "Name: A B Other: C". */
static const char *schedule(const fr_registry *registry) {
    fr_pipeline_id id;
    size_t index = 0;
    for (; fr_pipeline_at(registry, index, &id); index++) {
        const fr_pipeline_info info = pipeline_info(registry, id);
        note("%s:", info.name);
        for (size_t i = 0; i < info.system_count; i++) {
            note("%s", fr_system_name(info.systems[i]));
        }
    }
    assert_int_equal(fr_pipeline_count(registry), index);
    return journal_take();
}

static fr_pipeline_id add_empty(fr_registry *registry, const char *name, size_t index) {
    fr_pipeline_id id = {0};
    assert_ok(fr_pipeline_register(registry, &(fr_pipeline_desc){.name = name}, index, &id));
    return id;
}

static void a_pipeline_ends_up_at_its_index(fr_registry *r) {
    const fr_pipeline_id a = add_empty(r, "a", 5);
    add_empty(r, "b", 0);
    const fr_pipeline_id c = add_empty(r, "c", 1);
    add_empty(r, "d", FR_APPEND);
    assert_string_equal(schedule(r), "b: c: a: d:");
    assert_ok(fr_pipeline_move(r, c, 2));
    assert_string_equal(schedule(r), "b: a: c: d:");
    assert_ok(fr_pipeline_move(r, c, 0));
    assert_ok(fr_pipeline_move(r, a, 99));
    assert_string_equal(schedule(r), "c: b: d: a:");
}

static void a_system_ends_up_at_its_index(fr_registry *r) {
    const fr_pipeline_id id = add_system(r, (probe){.name = "A"});
    const probe initials[] = {{.name = "B"}, {.name = "C"}, {.name = "D"}};
    const size_t indices[] = {0, 1, 99};
    for (size_t i = 0; i < COUNT_OF(initials); i++) {
        const fr_system_vtable vtable = probe_system(&initials[i]);
        assert_ok(fr_system_register(r, &vtable, id, indices[i]));
    }
    assert_string_equal(schedule(r), "A: B C A D");
    assert_ok(fr_system_move(r, fr_system_id_of("B"), id, 2));
    assert_string_equal(schedule(r), "A: C A B D");
    assert_ok(fr_system_move(r, fr_system_id_of("D"), id, 0));
    assert_ok(fr_system_move(r, fr_system_id_of("C"), id, FR_APPEND));
    assert_frame(r, 0, "+A +B +C +D D A B C");
}

static void pipeline_ids_are_stable_and_never_reused(fr_registry *r) {
    const fr_pipeline_id gone = add_empty(r, "gone", 0);
    const fr_pipeline_id kept = add_empty(r, "kept", 0);
    assert_ok(fr_pipeline_unregister(r, gone));
    const fr_pipeline_id later = add_empty(r, "later", 0);
    assert_true(gone.value != 0 && later.value != gone.value && later.value != kept.value);
    assert_false(fr_pipeline_get(r, gone, NULL));
    assert_string_equal(pipeline_info(r, kept).name, "kept");
}

static void a_pipelines_name_is_copied_has_a_default_and_may_repeat(fr_registry *r) {
    char name[32];
    const fr_pipeline_id unnamed = add_empty(r, NULL, 0);
    snprintf(name, sizeof name, "Pipeline %u", (unsigned)unnamed.value);
    assert_string_equal(pipeline_info(r, unnamed).name, name);
    snprintf(name, sizeof name, "twin");
    const fr_pipeline_id twin = add_empty(r, name, 0);
    assert_ok(fr_pipeline_set_name(r, unnamed, name));
    name[0] = '?';
    assert_ok(fr_pipeline_set_name(r, twin, pipeline_info(r, twin).name));
    assert_string_equal(schedule(r), "twin: twin:");
    fr_pipeline_id found;
    assert_true(fr_pipeline_find(r, "twin", &found) && found.value == twin.value);
    assert_ok(fr_pipeline_move(r, twin, 1));
    assert_true(fr_pipeline_find(r, "twin", &found) && found.value == unnamed.value);
}

static void a_pipelines_info_shows_its_settings(fr_registry *r) {
    const fr_pipeline_id id = add_probe_pipeline(r, 4, true, (probe){.name = "A"});
    fr_pipeline_info info = pipeline_info(r, id);
    assert_true(info.rate == 4 && info.interval == 0.25f && info.alpha == 0);
    assert_true(info.catch_up && info.enabled);
    assert_ok(fr_pipeline_set_rate(r, id, 0));
    assert_ok(fr_pipeline_set_enabled(r, id, false));
    info = pipeline_info(r, id);
    assert_true(info.rate == 0 && info.interval == 0 && !info.enabled);
    assert_frame(r, 1, "+A");
}

static void system_ids_are_dense_and_follow_the_name_alone(fr_registry *r) {
    char name[32];
    snprintf(name, sizeof name, "First of %u", (unsigned)fr_registry_thread_count(r));
    const fr_system_id first = fr_system_id_of(name);
    assert_int_equal(fr_system_id_of(name).value, first.value);
    name[0] = 'W';
    assert_int_equal(fr_system_id_of(name).value, first.value + 1);
    assert_memory_equal(fr_system_name(first), "First", 5);
    assert_non_null(fr_system_name((fr_system_id){1}));
    assert_null(fr_system_name((fr_system_id){0}));
    assert_null(fr_system_name((fr_system_id){first.value + 2}));
    assert_false(fr_system_registered(r, first));
}

static void every_function_of_a_system_is_optional(fr_registry *r) {
    assert_ok(fr_system_register(r, &(fr_system_vtable){.name = "Idle"}, add_empty(r, "p", 0), 0));
    assert_frame(r, 0, "");
    assert_ok(fr_system_replace(r, &(fr_system_vtable){.name = "Idle"}));
    assert_true(fr_system_registered(r, fr_system_id_of("Idle")));
}

static void registering_a_system_twice_is_refused(fr_registry *r) {
    add_system(r, (probe){.name = "Twice"});
    assert_fails(
        fr_system_register(r, &(fr_system_vtable){.name = "Twice"}, add_empty(r, "p", 1), 0),
        FR_ERROR_EXISTS, "Twice");
    assert_string_equal(schedule(r), "Twice: Twice p:");
}

/* Two pipelines that list S, the first with A too. */
static void share(fr_registry *registry, fr_pipeline_id ids[2]) {
    ids[0] = add_system(registry, (probe){.name = "S"});
    add_probe(registry, ids[0], (probe){.name = "A"});
    ids[1] = add_system(registry, (probe){.name = "S"});
    assert_frame(registry, 0, "+S +A S A S");
}

static void a_system_listed_by_several_pipelines_is_one_instance(fr_registry *r) {
    fr_pipeline_id ids[2];
    share(r, ids);
    assert_int_equal(probe_named(r, "S")->updates, 2);
    fr_pipeline_id found;
    assert_ok(fr_pipeline_move(r, ids[1], 0));
    assert_true(fr_pipeline_containing(r, fr_system_id_of("S"), &found));
    assert_int_equal(found.value, ids[1].value);
    assert_ok(fr_system_unregister(r, fr_system_id_of("S")));
    assert_frame(r, 0, "-S A");
    assert_string_equal(schedule(r), "S: S: A");
}

static void moving_a_shared_system_leaves_it_in_the_target_alone(fr_registry *r) {
    fr_pipeline_id ids[2];
    share(r, ids);
    assert_ok(fr_system_move(r, fr_system_id_of("S"), ids[0], FR_APPEND));
    assert_frame(r, 0, "A S");
    assert_ok(fr_system_move(r, fr_system_id_of("A"), ids[1], 0));
    assert_frame(r, 0, "S A");
    assert_int_equal(probe_named(r, "S")->updates, 4);
}

static void unregistering_a_pipeline_takes_the_systems_that_no_other_lists(fr_registry *r) {
    fr_pipeline_id ids[2];
    share(r, ids);
    assert_ok(fr_pipeline_unregister(r, ids[0]));
    assert_frame(r, 0, "-A S");
    assert_ok(fr_pipeline_unregister(r, ids[1]));
    assert_frame(r, 0, "-S");
}

static void a_system_registered_again_starts_afresh(fr_registry *r) {
    const fr_pipeline_id id = add_system(r, (probe){.name = "A"});
    assert_ok(fr_system_unregister(r, fr_system_id_of("A")));
    add_probe(r, id, (probe){.name = "A"});
    assert_frame(r, 0, "+A A");
    assert_ok(fr_system_unregister(r, fr_system_id_of("A")));
    add_probe(r, id, (probe){.name = "A"});
    assert_frame(r, 0, "-A +A A");
    assert_int_equal(probe_named(r, "A")->updates, 1);
}

static void unregistering_or_moving_what_is_absent_is_not_found_and_silent(fr_registry *r) {
    const fr_pipeline_id present = add_system(r, (probe){.name = "A"});
    const fr_pipeline_id gone = add_empty(r, "gone", 0);
    assert_ok(fr_pipeline_unregister(r, gone));
    const fr_system_id absent = fr_system_id_of("Absent");
    assert_fails(fr_pipeline_unregister(r, gone), FR_ERROR_NOT_FOUND, "");
    assert_result(fr_pipeline_move(r, gone, 0), FR_ERROR_NOT_FOUND);
    assert_fails(fr_system_unregister(r, absent), FR_ERROR_NOT_FOUND, "Absent");
    assert_result(fr_system_move(r, absent, present, 0), FR_ERROR_NOT_FOUND);
    assert_result(fr_system_move(r, fr_system_id_of("A"), gone, 0), FR_ERROR_NOT_FOUND);
    assert_fails(fr_service_unregister(r, "nothing"), FR_ERROR_NOT_FOUND, "nothing");
    assert_int_equal(suite_errors(), 0);
    assert_string_equal(schedule(r), "A: A");
}

static void other_uses_of_an_absent_pipeline_are_reported(fr_registry *r) {
    const fr_pipeline_id absent[] = {{0}, {1}, {UINT32_MAX}};
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        assert_result(fr_pipeline_set_name(r, absent[i], "name"), FR_ERROR_NOT_FOUND);
        assert_result(fr_pipeline_set_rate(r, absent[i], 1), FR_ERROR_NOT_FOUND);
        assert_result(fr_pipeline_set_enabled(r, absent[i], true), FR_ERROR_NOT_FOUND);
        assert_result(fr_pipeline_run(r, absent[i], 1), FR_ERROR_NOT_FOUND);
        assert_result(fr_system_register(r, &(fr_system_vtable){.name = "A"}, absent[i], 0),
                      FR_ERROR_NOT_FOUND);
    }
    assert_int_equal(suite_errors(), 5 * COUNT_OF(absent));
    assert_false(fr_system_registered(r, fr_system_id_of("A")));
}

static void a_pipeline_lists_256_systems_and_takes_more_one_by_one(fr_registry *r) {
    static fr_system_vtable vtables[FR_MAX_LISTED_SYSTEMS];
    static char names[FR_MAX_LISTED_SYSTEMS][16];
    fr_pipeline_desc desc = {0};
    for (size_t i = 0; i < FR_MAX_LISTED_SYSTEMS; i++) {
        snprintf(names[i], sizeof names[i], "Listed%u", (unsigned)i);
        vtables[i].name = names[i];
        desc.systems[i] = &vtables[i];
    }
    fr_pipeline_id id;
    assert_ok(fr_pipeline_register(r, &desc, 0, &id));
    add_probe(r, id, (probe){.name = "A"});
    assert_int_equal(pipeline_info(r, id).system_count, FR_MAX_LISTED_SYSTEMS + 1);
    assert_frame(r, 0, "+A A");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_pipeline_ends_up_at_its_index),
        TEST(a_system_ends_up_at_its_index),
        TEST(pipeline_ids_are_stable_and_never_reused),
        TEST(a_pipelines_name_is_copied_has_a_default_and_may_repeat),
        TEST(a_pipelines_info_shows_its_settings),
        TEST(system_ids_are_dense_and_follow_the_name_alone),
        TEST(every_function_of_a_system_is_optional),
        TEST(registering_a_system_twice_is_refused),
        TEST(a_system_listed_by_several_pipelines_is_one_instance),
        TEST(moving_a_shared_system_leaves_it_in_the_target_alone),
        TEST(unregistering_a_pipeline_takes_the_systems_that_no_other_lists),
        TEST(a_system_registered_again_starts_afresh),
        TEST(unregistering_or_moving_what_is_absent_is_not_found_and_silent),
        TEST(other_uses_of_an_absent_pipeline_are_reported),
        TEST(a_pipeline_lists_256_systems_and_takes_more_one_by_one),
    };
    return RUN_SUITE(tests);
}
