/* Real shared objects, loaded and unloaded under a live registry. Each unload is checked to have
 * unmapped the file, so a function pointer or string that the registry kept would crash. */
#include "fixture.h"
#include "plugin.h"
#include "shared_object.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_STEP = 1,
    SECOND_STEP = 100,
    CROWD = 5000
};

typedef struct loaded_plugin {
    const char *path;
    shared_object *object;
    const plugin_api *api;
} loaded_plugin;

static fixture f;
static tally counts;

static loaded_plugin load(const char *path) {
    shared_object *object = shared_object_open(path);
    assert_non_null(object);
    assert_true(shared_object_is_loaded(path));
    const plugin_api *api = shared_object_find(object, "plugin");
    assert_non_null(api);
    return (loaded_plugin){path, object, api};
}

static void unload(loaded_plugin plugin) {
    shared_object_close(plugin.object);
    assert_false(shared_object_is_loaded(plugin.path));
}

static fr_registry *open_host(void) {
    fr_registry *registry = fixture_open(&f, (fr_registry_desc){.thread_count = 3});
    counts = (tally){0};
    assert_ok(
        fr_service_register(registry, &(fr_service_desc){.name = "Tally", .instance = &counts}));
    return registry;
}

static void close_host(void) {
    assert_int_equal(atomic_load(&f.errors), 0);
    fixture_close(&f);
}

static loaded_plugin load_and_install(fr_registry *registry) {
    const loaded_plugin plugin = load(PLUGIN_FIRST);
    assert_ok(plugin.api->install(registry, &counts));
    assert_ok(fr_registry_build(registry));
    return plugin;
}

static void withdraw_and_unload(fr_registry *registry, loaded_plugin plugin) {
    assert_ok(fr_system_unregister(registry, fr_system_id_of("Scorer")));
    assert_ok(fr_service_unregister(registry, "plugin's service"));
    assert_ok(fr_component_unregister(registry, FR_ID(Label)));
    unload(plugin);
}

static loaded_plugin reload(fr_registry *registry, loaded_plugin old, const char *path) {
    const loaded_plugin next = load(path);
    assert_ok(fr_system_replace(registry, next.api->system));
    unload(old);
    return next;
}

static fr_entity create_labelled(fr_registry *registry) {
    static const char text[] = "kept";
    const Label label = {malloc(sizeof text)};
    if (label.text != NULL) {
        memcpy(label.text, text, sizeof text);
    }
    return FR_CREATE(registry, FR_ZERO(Score), FR_VALUE(Label, label));
}

static int score_of(fr_registry *registry, fr_entity entity) {
    const Score *score = FR_GET(registry, entity, Score);
    return score != NULL ? score->value : -1;
}

static void a_plugin_shares_the_hosts_types_and_errors(void **state) {
    (void)state;
    fr_registry *registry = open_host();
    const loaded_plugin plugin = load(PLUGIN_FIRST);

    assert_int_equal(fr_version(), FR_VERSION);
    assert_int_equal(plugin.api->score_type(), FR_ID(Score));
    assert_int_equal(score_of(registry, plugin.api->create_scored(registry)), FIRST_STEP);
    assert_result(plugin.api->iterate(NULL), FR_ERROR_ARGUMENT);
    assert_result(fr_last_error(), FR_ERROR_ARGUMENT);

    unload(plugin);
    close_host();
}

static void a_reload_keeps_entities_state_and_owned_values(void **state) {
    (void)state;
    fr_registry *registry = open_host();
    loaded_plugin plugin = load_and_install(registry);
    const fr_entity kept = create_labelled(registry);
    const fr_entity doomed = create_labelled(registry);
    assert_ok(fr_registry_update(registry, 0));
    assert_ok(fr_service_unregister(registry, "plugin's service"));

    plugin = reload(registry, plugin, PLUGIN_SECOND);
    assert_ok(fr_registry_update(registry, 0));
    assert_ok(FR_SEND(registry, Ping, {0}));
    assert_ok(fr_entity_destroy(registry, doomed));
    FR_CREATE(registry, FR_ZERO(Score));

    assert_int_equal(score_of(registry, kept), FIRST_STEP + SECOND_STEP);
    assert_string_equal(FR_GET(registry, kept, Label)->text, "kept");
    assert_int_equal(((const scorer *)fr_service_get(registry, "Scorer"))->frames, 2);
    assert_int_equal(counts.reloads, SECOND_STEP);
    assert_int_equal(counts.pings, SECOND_STEP);
    assert_int_equal(counts.additions, 2 * FIRST_STEP + SECOND_STEP);
    assert_int_equal(counts.labels_destroyed, SECOND_STEP);

    close_host();
    assert_int_equal(counts.labels_destroyed, 2 * SECOND_STEP);
    unload(plugin);
}

static void many_reloads_under_busy_workers(void **state) {
    (void)state;
    const int rounds = 10;
    fr_registry *registry = open_host();
    loaded_plugin plugin = load_and_install(registry);
    assert_ok(fr_service_unregister(registry, "plugin's service"));
    assert_ok(FR_SPAWN(registry, CROWD, FR_ZERO(Score)));
    const fr_entity last = FR_CREATE(registry, FR_ZERO(Score));

    for (int i = 0; i < 2 * rounds; i++) {
        assert_ok(FR_POST(registry, Ping, {0}));
        assert_ok(fr_registry_update(registry, 0));
        plugin = reload(registry, plugin, i % 2 == 0 ? PLUGIN_SECOND : PLUGIN_FIRST);
    }

    assert_int_equal(score_of(registry, last), rounds * (FIRST_STEP + SECOND_STEP));
    assert_int_equal(counts.pings, rounds * (FIRST_STEP + SECOND_STEP));
    close_host();
    unload(plugin);
}

static void the_registry_runs_on_after_an_unload(void **state) {
    (void)state;
    fr_registry *registry = open_host();
    const loaded_plugin plugin = load_and_install(registry);
    const fr_entity entity = create_labelled(registry);
    assert_ok(fr_registry_update(registry, 0));
    assert_ok(FR_POST(registry, Ping, {0}));

    withdraw_and_unload(registry, plugin);
    const tally at_unload = counts;
    assert_int_equal(at_unload.labels_destroyed, FIRST_STEP);
    assert_int_equal(at_unload.services_destroyed, FIRST_STEP);

    assert_ok(fr_registry_update(registry, 0));
    assert_ok(FR_SEND(registry, Ping, {0}));
    assert_ok(FR_SPAWN(registry, CROWD, FR_ZERO(Score), FR_ZERO(Label)));
    assert_false(FR_HAS(registry, entity, Label));
    assert_int_equal(score_of(registry, entity), FIRST_STEP);
    assert_ok(fr_registry_trim(registry));
    close_host();
    assert_memory_equal(&counts, &at_unload, sizeof counts);
}

static void assert_file_contains(const char *path, const char *text) {
    static char content[1 << 16];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    content[fread(content, 1, sizeof content - 1, file)] = '\0';
    fclose(file);
    assert_non_null(strstr(content, text));
}

static void a_plugins_names_outlive_it(void **state) {
    (void)state;
    fr_registry *registry = open_host();
    const loaded_plugin plugin = load_and_install(registry);
    assert_ok(fr_profiler_start(registry, NULL));
    FR_CREATE(registry, FR_ZERO(Score));
    assert_ok(fr_registry_update(registry, 0));
    withdraw_and_unload(registry, plugin);

    assert_string_equal(fr_system_name(fr_system_id_of("Scorer")), "Scorer");
    assert_true(fr_pipeline_find(registry, "plugin's pipeline", NULL));

    const fr_type secret = fr_type_find(registry, "plugin's type");
    char text[32];
    fr_value_print(registry, secret, fr_resource_get(registry, secret), text, sizeof text);
    assert_string_equal(text, "{code: 42}");

    const char *trace = "plugin_trace.json";
    assert_ok(fr_profiler_write(registry, trace));
    assert_file_contains(trace, "plugin's zone");
    assert_file_contains(trace, "plugin's query");
    remove(trace);
    close_host();
}

static void a_plugins_declarations_come_and_go_with_it(void **state) {
    (void)state;
    fr_registry *registry = open_host();
    const loaded_plugin first = load(PLUGIN_FIRST);
    assert_int_not_equal(fr_type_find(registry, "Wanted"), 0);
    const fr_type weather = first.api->weather_type();
    unload(first);
    assert_int_equal(fr_type_find(registry, "Unwanted"), 0);

    char text[32];
    assert_ok(fr_resource_set(registry, weather, &(int){1}));
    fr_value_print(registry, weather, fr_resource_get(registry, weather), text, sizeof text);
    assert_string_equal(text, "{sky: 1}");
    const loaded_plugin second = load(PLUGIN_SECOND);
    assert_int_equal(second.api->weather_type(), weather);
    unload(second);
    fr_value_print(registry, weather, fr_resource_get(registry, weather), text, sizeof text);
    assert_string_equal(text, "{sky: STORM}");
    close_host();
}

static atomic_int refusals;

static void count_refusal(void *context, fr_result result, const char *message) {
    (void)context;
    if (result == FR_ERROR_STATE && strstr(message, "copy") != NULL) {
        atomic_fetch_add(&refusals, 1);
    }
}

static void a_plugin_with_its_own_copy_is_refused(void **state) {
    (void)state;
    fr_registry *registry = fr_registry_create(&(fr_registry_desc){.on_error = count_refusal});
    const fr_entity entity = FR_CREATE(registry, FR_VALUE(Score, {7}));
    fr_query *query = FR_QUERY(registry, FR_WRITE(Score));
    /* It stays loaded: its copy's name tables, like the host's, last as long as the process. */
    const plugin_api *stranger = load(PLUGIN_OWN_COPY).api;
    assert_int_not_equal(stranger->score_type(), FR_ID(Score));

    assert_int_equal(stranger->create_scored(registry), FR_NO_ENTITY);
    assert_int_equal(atomic_exchange(&refusals, 0), 1);

    assert_result(stranger->install(registry, &counts), FR_ERROR_STATE);
    assert_int_equal(atomic_exchange(&refusals, 0), 1);

    assert_result(stranger->iterate(query), FR_ERROR_STATE);
    assert_int_equal(atomic_exchange(&refusals, 0), 1);

    fr_query_each(query, stranger->add_step, NULL);
    assert_int_equal(atomic_exchange(&refusals, 0), 1);

    fr_query_each_async(query, stranger->add_step, FR_NO_CONTEXT);
    fr_registry_wait(registry);
    assert_int_equal(atomic_exchange(&refusals, 0), 1);

    assert_int_equal(fr_entity_count(registry), 1);
    assert_int_equal(fr_pipeline_count(registry), 0);
    assert_int_equal(score_of(registry, entity), 7);
    assert_ok(fr_registry_update(registry, 0));
    fr_registry_destroy(registry);
}

/* So that the host's ids differ from those of a fresh copy, whichever tests run. */
static int define_a_type(void **state) {
    (void)state;
    return fr_type_define("defined by the host first", 4, 4) != 0 ? 0 : -1;
}

static fr_result save_one_byte(void *context, const void *value, fr_writer *writer) {
    (void)context, (void)value;
    return fr_writer_put(writer, "x", 1);
}

static fr_result load_nothing(void *context, void *value, const void *bytes, size_t size) {
    (void)context, (void)value, (void)bytes, (void)size;
    return FR_OK;
}

static void an_owning_type_without_its_plugin_may_be_skipped(void **state) {
    (void)state;
    fr_registry *registry = open_host();
    const loaded_plugin plugin = load(PLUGIN_FIRST);
    const fr_type weather = plugin.api->weather_type();
    assert_ok(fr_layout_register(
        registry, &(fr_layout_desc){weather, .save = save_one_byte, .load = load_nothing}));
    const fr_entity entity = fr_entity_create(registry, &(fr_value){weather, &(int){1}}, 1);
    fr_bytes bytes;
    assert_ok(fr_world_save(registry, &bytes));
    assert_ok(fr_component_unregister(registry, weather));
    unload(plugin);
    assert_ok(
        fr_world_load(registry, bytes.data, bytes.size, &(fr_load_desc){.skip_unknown = true}));
    assert_true(fr_entity_alive(registry, entity) && !fr_entity_has(registry, entity, weather));
    fr_bytes_release(registry, &bytes);
    close_host();
}

static void files_follow_the_build_that_is_loaded(void **state) {
    (void)state;
    static const char text[] = "{\"resources\": {\"Cloud\": {\"height\": [7]}}}";
    fr_registry *registry = open_host();
    const loaded_plugin first = load(PLUGIN_FIRST);
    assert_ok(fr_scene_load(registry, text, sizeof text - 1, NULL));
    fr_bytes bytes;
    assert_ok(fr_world_save(registry, &bytes));
    assert_ok(fr_component_unregister(registry, fr_type_find(registry, "Cloud")));
    const loaded_plugin second = load(PLUGIN_SECOND);
    unload(first);
    for (int by_scene = 0; by_scene < 2; by_scene++) {
        assert_ok(by_scene ? fr_scene_load(registry, text, sizeof text - 1, NULL)
                           : fr_world_load(registry, bytes.data, bytes.size, NULL));
        const fr_type cloud = fr_type_find(registry, "Cloud");
        fr_type_info info;
        assert_true(fr_type_get(cloud, &info) && info.size == (1 + SECOND_STEP) * sizeof(int));
        assert_int_equal(*(const int *)fr_resource_get(registry, cloud), 7);
        assert_ok(fr_component_unregister(registry, cloud));
    }
    fr_bytes_release(registry, &bytes);
    unload(second);
    close_host();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plugin_shares_the_hosts_types_and_errors),
        cmocka_unit_test(a_reload_keeps_entities_state_and_owned_values),
        cmocka_unit_test(many_reloads_under_busy_workers),
        cmocka_unit_test(the_registry_runs_on_after_an_unload),
        cmocka_unit_test(a_plugins_names_outlive_it),
        cmocka_unit_test(a_plugins_declarations_come_and_go_with_it),
        cmocka_unit_test(an_owning_type_without_its_plugin_may_be_skipped),
        cmocka_unit_test(files_follow_the_build_that_is_loaded),
        cmocka_unit_test(a_plugin_with_its_own_copy_is_refused),
    };
    return cmocka_run_group_tests(tests, define_a_type, NULL);
}
