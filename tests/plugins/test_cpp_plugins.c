/* A host in C with two builds of cpp_plugin.cpp. Each close is checked to have unmapped the file,
 * so any of its code that the registry still ran would crash. */
#include "fixture.h"
#include "shared_object.h"

#include <string.h>

enum {
    FIRST_STEP = 1,
    SECOND_STEP = 100
};

static fixture f;
static shared_object *first;
static shared_object *second;

static size_t call(shared_object *build, const char *name) {
    size_t (*const *function)(fr_registry *) = shared_object_find(build, name);
    assert_non_null(function);
    return (*function)(f.registry);
}

static void close_first(void) {
    shared_object_close(first);
    first = NULL;
    assert_false(shared_object_is_loaded(PLUGIN_CPP_1));
}

/* Loaded with a plugin, the C++ library might bind to that one's templates, and keep it. */
static int open_both(void **state) {
    second = shared_object_open(PLUGIN_CPP_100);
    first = shared_object_open(PLUGIN_CPP_1);
    *state = fixture_open(&f, (fr_registry_desc){.thread_count = 3});
    return first != NULL && second != NULL ? 0 : -1;
}

static int close_all(void **state) {
    (void)state;
    fixture_close(&f);
    if (first != NULL) {
        close_first();
    }
    shared_object_close(second);
    return 0;
}

/* ---- Types ---- */

static void a_plugin_is_reloaded_under_its_values(void **state) {
    fr_registry *registry = *state;
    assert_int_equal(call(first, "cpp_attach"), 0);
    assert_ok(fr_registry_update(registry, 0));
    assert_ok(fr_system_unregister(registry, fr_system_id_of("grow")));
    close_first();
    assert_int_equal(call(second, "cpp_attach"), FIRST_STEP);
    assert_ok(fr_registry_update(registry, 0));
    assert_ok(fr_system_unregister(registry, fr_system_id_of("grow")));
    fr_bytes bytes;
    assert_ok(fr_world_save(registry, &bytes));
    assert_ok(fr_world_load(registry, bytes.data, bytes.size, NULL));
    fr_bytes_release(registry, &bytes);
    assert_int_equal(call(second, "cpp_attach"), FIRST_STEP + SECOND_STEP);
    assert_int_equal(f.errors, 0);
}

static void values_pass_to_a_build_that_was_never_called(void **state) {
    fr_registry *registry = *state;
    assert_int_equal(call(first, "cpp_pack_a_bag"), 1);
    const uint64_t hash = hash_of(registry);
    fr_snapshot *snapshot = fr_snapshot_create(registry, NULL);
    assert_ok(fr_snapshot_take(registry, snapshot));
    fr_bytes scenes[2];
    assert_ok(fr_scene_write(registry, NULL, &scenes[0]));
    close_first();

    assert_int_equal(hash_of(registry), hash);
    assert_ok(fr_scene_write(registry, NULL, &scenes[1]));
    assert_string_equal(scenes[1].data, scenes[0].data);
    assert_non_null(strstr(scenes[1].data, "rope"));
    for (int i = 0; i < 20; i++) {
        assert_ok(fr_scene_load(registry, scenes[0].data, scenes[0].size, NULL));
    }
    fr_bytes save;
    assert_ok(fr_world_save(registry, &save));
    assert_ok(fr_world_load(registry, save.data, save.size, NULL));
    assert_int_equal(fr_entity_count(registry), 21);
    assert_ok(fr_snapshot_restore(registry, snapshot));
    assert_int_equal(hash_of(registry), hash);
    fr_bytes_release(registry, &save);
    fr_bytes_release(registry, &scenes[0]);
    fr_bytes_release(registry, &scenes[1]);
    fr_snapshot_destroy(snapshot);
    assert_int_equal(f.errors, 0);
}

static void a_type_whose_items_grow_is_another(void **state) {
    fr_registry *registry = *state;
    const fr_type old = (fr_type)call(first, "cpp_set_walk");
    fr_snapshot *snapshot = fr_snapshot_create(registry, NULL);
    assert_ok(fr_snapshot_take(registry, snapshot));
    assert_ok(fr_component_unregister(registry, old));
    assert_int_not_equal(call(second, "cpp_set_walk"), old);
    assert_int_equal(fr_snapshot_restore(registry, snapshot), FR_ERROR_EXISTS);
    fr_snapshot_destroy(snapshot);
}

static void so_is_one_whose_list_is_no_longer_omitted(void **state) {
    (void)state;
    assert_int_not_equal(call(first, "cpp_route_type"), call(second, "cpp_route_type"));
}

static void a_build_with_another_struct_replaces_no_system(void **state) {
    fr_registry *registry = *state;
    const fr_type old = (fr_type)call(first, "cpp_set_walk");
    assert_int_equal(call(first, "cpp_install_walker"), FR_OK);
    assert_ok(fr_registry_update(registry, 0));
    assert_int_equal(call(second, "cpp_install_walker"), FR_ERROR_EXISTS);
    assert_last_error(FR_ERROR_EXISTS, "\"walker\" has another struct for Walk");
    assert_ok(fr_registry_update(registry, 0));
    assert_int_equal(call(first, "cpp_count_detours"), 2 * FIRST_STEP);

    assert_ok(fr_component_unregister(registry, old));
    assert_int_equal(call(second, "cpp_install_walker"), FR_OK);
    close_first();
    call(second, "cpp_set_walk");
    assert_ok(fr_registry_update(registry, 0));
    assert_int_equal(call(second, "cpp_count_detours"), SECOND_STEP);
}

static void nor_does_one_without_the_struct(void **state) {
    fr_registry *registry = *state;
    const fr_type old = (fr_type)call(first, "cpp_create_relic");
    assert_int_equal(call(first, "cpp_install_subscriber"), FR_OK);
    assert_ok(fr_registry_update(registry, 0));
    assert_int_equal(call(second, "cpp_install_subscriber"), FR_ERROR_EXISTS);
    assert_last_error(FR_ERROR_EXISTS, "\"subscriber\" has no struct for");
    assert_int_equal(call(first, "cpp_install_subscriber"), FR_OK);

    assert_ok(fr_component_unregister(registry, old));
    assert_int_equal(call(second, "cpp_install_subscriber"), FR_OK);
    close_first();
    assert_ok(fr_registry_update(registry, 0));
}

/* The twin stands for a second plugin that shares the old structs, and is reloaded next. */
static void another_old_build_does_not_vouch_for_an_edited_struct(void **state) {
    shared_object *twin = shared_object_open(PLUGIN_CPP_TWIN);
    call(first, "cpp_set_walk");
    assert_int_equal(call(first, "cpp_install_walker"), FR_OK);
    assert_ok(fr_registry_update(*state, 0));
    assert_int_equal(call(second, "cpp_install_walker"), FR_ERROR_EXISTS);
    assert_int_equal(call(twin, "cpp_install_walker"), FR_OK);
    assert_int_equal(call(first, "cpp_install_walker"), FR_OK);
    shared_object_close(twin);
}

static void nor_for_a_dropped_one_once_it_is_replaced(void **state) {
    shared_object *twin = shared_object_open(PLUGIN_CPP_TWIN);
    call(first, "cpp_create_relic");
    assert_int_equal(call(first, "cpp_install_subscriber"), FR_OK);
    assert_int_equal(call(twin, "cpp_install_walker"), FR_OK);
    assert_int_equal(call(second, "cpp_install_walker"), FR_OK);
    assert_int_equal(call(second, "cpp_install_subscriber"), FR_ERROR_EXISTS);
    assert_int_equal(call(twin, "cpp_install_walker"), FR_OK);
    assert_int_equal(call(second, "cpp_install_subscriber"), FR_OK);
    assert_ok(fr_system_unregister(*state, fr_system_id_of("walker")));
    shared_object_close(twin);
}

/* ---- Lambdas and exceptions ---- */

static void kept_lambdas_end_with_their_system(void **state) {
    assert_int_equal(call(first, "cpp_install_subscriber"), FR_OK);
    assert_ok(fr_registry_update(*state, 0));
    assert_ok(fr_system_unregister(*state, fr_system_id_of("subscriber")));
    close_first();
    assert_ok(fr_registry_update(*state, 0));
}

static void and_with_its_build(void **state) {
    assert_int_equal(call(first, "cpp_install_subscriber"), FR_OK);
    assert_ok(fr_registry_update(*state, 0));
    assert_int_equal(call(second, "cpp_install_subscriber"), FR_OK);
    close_first();
    assert_int_equal(call(second, "cpp_attach"), 0);
    assert_ok(fr_registry_update(*state, 0));
}

static void a_pass_that_was_waited_for_is_gone(void **state) {
    assert_int_equal(call(second, "cpp_attach"), 0);
    assert_int_equal(call(first, "cpp_queue_and_wait"), FR_OK);
    close_first();
    assert_ok(fr_registry_update(*state, 0));
}

static void exceptions_that_nobody_took_go_with_their_plugin(void **state) {
    assert_int_equal(call(first, "cpp_install_throwers"), FR_OK);
    assert_result(fr_registry_update(*state, 0), FR_ERROR_USER);
    assert_ok(fr_system_unregister(*state, fr_system_id_of("sequential")));
    assert_ok(fr_system_unregister(*state, fr_system_id_of("pass")));
    close_first();
    assert_last_error(FR_ERROR_USER, "It said: first");
    assert_ok(fr_registry_update(*state, 0));
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, open_both, close_all)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_plugin_is_reloaded_under_its_values),
        TEST(values_pass_to_a_build_that_was_never_called),
        TEST(a_type_whose_items_grow_is_another),
        TEST(so_is_one_whose_list_is_no_longer_omitted),
        TEST(a_build_with_another_struct_replaces_no_system),
        TEST(nor_does_one_without_the_struct),
        TEST(another_old_build_does_not_vouch_for_an_edited_struct),
        TEST(nor_for_a_dropped_one_once_it_is_replaced),
        TEST(kept_lambdas_end_with_their_system),
        TEST(and_with_its_build),
        TEST(a_pass_that_was_waited_for_is_gone),
        TEST(exceptions_that_nobody_took_go_with_their_plugin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
