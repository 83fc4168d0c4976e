/* Rules, section 9: each limit at and past its value. */
#include <stdlib.h>

#include "../saves/forge.h"
#include "behaviour.h"

enum {
    MOST_COMPONENTS = 1024,
    LONGEST_NAME = 255,
    LARGEST_SIZE = 16 << 20
};

static void assert_refused(fr_registry_desc desc, const char *text) {
    fixture refused = {0};
    desc = fixture_watch(&refused, desc);
    assert_null(fr_registry_create(&desc));
    assert_last_error(FR_ERROR_LIMIT, text);
    fixture_close(&refused);
}

static void max_entities_reaches_2_to_the_30(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 1U << 30});
    spawn_numbered(r, 3);
    assert_fails(FR_SPAWN(r, (1U << 30) - 2, FR_ZERO(Enemy)), FR_ERROR_LIMIT, "max_entities");
    assert_refused((fr_registry_desc){.max_entities = (1U << 30) + 1}, "max_entities");
    assert_refused((fr_registry_desc){.max_entities = UINT32_MAX}, "max_entities");
}

static void max_entities_counts_the_living_and_defaults_to_2_to_the_24(fr_registry *r) {
    assert_fails(FR_SPAWN(r, (1U << 24) + 1, FR_ZERO(Enemy)), FR_ERROR_LIMIT, "16777216");
    r = suite_reopen((fr_registry_desc){.max_entities = 3});
    spawn_numbered(r, 3);
    assert_int_equal(fr_entity_create(r, NULL, 0), FR_NO_ENTITY);
    assert_last_error(FR_ERROR_LIMIT, "max_entities");
    assert_ok(fr_entity_destroy(r, with_health(r, 1)));
    create_health(r, 3);
    assert_int_equal(fr_entity_count(r), 3);
}

static void thread_count_reaches_256(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.thread_count = 256});
    assert_int_equal(fr_registry_thread_count(r), 256);
    spawn_numbered(r, 1000);
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_WRITE(Health)), increment_health, FR_NO_CONTEXT));
    assert_int_equal(total_health(r), 1001 * 500);
    assert_refused((fr_registry_desc){.thread_count = 257}, "thread");
    assert_refused((fr_registry_desc){.thread_count = UINT32_MAX}, "thread");
}

static const fr_value *many_values(void) {
    static fr_value values[MOST_COMPONENTS + 1];
    static unsigned char bytes[MOST_COMPONENTS + 1];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        bytes[i] = (unsigned char)i;
        values[i] = (fr_value){numbered_type(i, 1), &bytes[i]};
    }
    return values;
}

static void an_entity_holds_1024_components(fr_registry *r) {
    const fr_value *values = many_values();
    const fr_entity entity = fr_entity_create(r, values, MOST_COMPONENTS);
    assert_ok(fr_entity_add(r, entity, values, MOST_COMPONENTS));
    assert_fails(FR_ADD_TAG(r, entity, Enemy), FR_ERROR_LIMIT, "1024");
    assert_result(fr_entity_add(r, entity, values + 1, MOST_COMPONENTS), FR_ERROR_LIMIT);
    assert_int_equal(fr_entity_create(r, values, MOST_COMPONENTS + 1), FR_NO_ENTITY);
    assert_last_error(FR_ERROR_LIMIT, "1024");
    fr_spawn_desc spawn = {2, values, MOST_COMPONENTS + 1, ignore_view, {NULL, 0}};
    assert_result(fr_entity_spawn(r, &spawn), FR_ERROR_LIMIT);
    spawn.value_count--;
    assert_ok(fr_entity_spawn(r, &spawn));
    assert_ok(fr_entity_remove(r, entity, values[0].type));
    assert_ok(FR_ADD_TAG(r, entity, Enemy));
    for (size_t i = 1; i < MOST_COMPONENTS; i++) {
        assert_memory_equal(fr_entity_get(r, entity, values[i].type), values[i].data, 1);
    }
}

static void add_one_too_many(fr_registry *registry, void *context) {
    const fr_entity entity = *(fr_entity *)context;
    verify_ok(FR_ADD(registry, entity, Health, {1}));
    verify_ok(FR_ADD(registry, entity, Owned, owned_make(suite_ledger(), 1)));
    verify_ok(FR_ADD(registry, entity, Health, {2}));
}

static void a_recorded_add_past_1024_components_is_dropped(fr_registry *r) {
    const owned_ledger *ledger = owned_register(r, suite_ledger());
    fr_entity entity = fr_entity_create(r, many_values(), MOST_COMPONENTS - 1);
    assert_result(run_in(r, PLACE_HOOK, add_one_too_many, &entity), FR_ERROR_LIMIT);
    assert_int_equal(health_of(r, entity), 2);
    assert_int_equal(atomic_load(&ledger->live), 0);
}

static void note_last_byte(fr_registry *registry, const void *event, void *context) {
    (void)registry;
    (void)context;
    verify((uintptr_t)event % 4096 == 0);
    note("%d", ((const char *)event)[LARGEST_SIZE - 1]);
}

static void add_and_post(fr_registry *registry, void *context) {
    const fr_value *value = context;
    verify_ok(fr_entity_add(registry, fr_query_first(health_query(registry)), value, 1));
    verify_ok(fr_event_post(registry, value->type, value->data));
}

static void a_component_or_event_reaches_16_mib_and_an_alignment_of_4096(fr_registry *r) {
    static char bytes[LARGEST_SIZE];
    bytes[LARGEST_SIZE - 1] = 7;
    fr_value value = {fr_type_define("Largest", LARGEST_SIZE, 4096), bytes};
    const fr_entity entity = create_health(r, 1);
    assert_ok(fr_event_subscribe(r, value.type, note_last_byte, NULL, NULL));
    assert_ok(run_in(r, PLACE_HOOK, add_and_post, &value));
    assert_ok(FR_ADD_TAG(r, entity, Enemy));
    assert_ok(fr_event_send(r, value.type, fr_entity_get(r, entity, value.type)));
    assert_ok(fr_event_send(r, value.type, NULL));
    assert_journal("7 7 0");

    const fr_type_info excessive[] = {
        {"size", LARGEST_SIZE + 1, 1}, {"size", SIZE_MAX, 1}, {"alignment", 8192, 8192}};
    for (size_t i = 0; i < COUNT_OF(excessive); i++) {
        assert_int_equal(fr_type_define("Excess", excessive[i].size, excessive[i].alignment), 0);
        assert_last_error(FR_ERROR_LIMIT, "Excess");
    }
}

static void a_name_reaches_255_bytes(fr_registry *r) {
    char name[LONGEST_NAME + 2] = {0};
    memset(name, 'n', LONGEST_NAME);
    const fr_system_vtable vtable = {.name = name};
    const fr_service_desc service = {name, .state_size = 1};
    fr_pipeline_id pipeline;
    assert_int_not_equal(fr_type_define(name, 0, 1), 0);
    assert_string_equal(fr_system_name(fr_system_id_of(name)), name);
    assert_ok(
        fr_pipeline_register(r, &(fr_pipeline_desc){name, .systems = {&vtable}}, 0, &pipeline));
    assert_string_equal(pipeline_info(r, pipeline).name, name);
    assert_non_null(fr_query_get(r, &(fr_query_desc){name, {FR_READ(Health)}, 0}));
    name[0] = 's';
    assert_ok(fr_service_register(r, &service));
    assert_non_null(fr_service_get(r, name));

    name[LONGEST_NAME] = 'n';
    assert_int_equal(fr_type_define(name, 0, 1), 0);
    assert_last_error(FR_ERROR_LIMIT, "255");
    assert_fails(fr_system_register(r, &vtable, pipeline, 0), FR_ERROR_LIMIT, "255");
    assert_fails(fr_service_register(r, &service), FR_ERROR_LIMIT, "255");
    assert_result(fr_registry_update(r, -1), FR_ERROR_ARGUMENT);
    assert_int_equal(fr_system_id_of(name).value, 0);
    assert_last_error(FR_ERROR_LIMIT, "255");
    assert_result(fr_pipeline_set_name(r, pipeline, name), FR_ERROR_LIMIT);
    assert_result(fr_pipeline_register(r, &(fr_pipeline_desc){.name = name}, 0, NULL),
                  FR_ERROR_LIMIT);
    assert_int_equal(fr_type_find(r, name), 0);
}

static void add_first_bytes(const fr_view *view, void *context) {
    for (size_t i = 0; i < FR_MAX_TERMS; i++) {
        *(int *)context += *(const unsigned char *)fr_view_column(view, numbered_type(i, 1));
    }
}

static void a_query_holds_32_terms(fr_registry *r) {
    const fr_value *values = many_values();
    fr_query_desc desc = {.batch_size = UINT32_MAX};
    for (size_t i = 0; i < FR_MAX_TERMS; i++) {
        desc.terms[i] = (fr_term){values[i].type, i % 2 == 0 ? FR_TERM_READ : FR_TERM_WRITE};
    }
    fr_entity_create(r, values, FR_MAX_TERMS - 1);
    fr_entity_create(r, values, FR_MAX_TERMS);
    int sum = 0;
    assert_ok(fr_query_each_async(fr_query_get(r, &desc), add_first_bytes, FR_BORROW(&sum)));
    assert_ok(fr_registry_wait(r));
    assert_int_equal(sum, 31 * 16);
}

static void a_catch_up_rate_reaches_a_million(fr_registry *r) {
    const fr_pipeline_id id = add_probe_pipeline(r, 1e6f, true, (probe){.name = "A"});
    assert_frame(r, 3e-6f, "+A A A A");
    assert_fails(fr_pipeline_set_rate(r, id, 1e6f + 1), FR_ERROR_LIMIT, "catch_up");
    const fr_pipeline_desc faster = {.rate = 1e6f + 1, .catch_up = true};
    assert_fails(fr_pipeline_register(r, &faster, 0, NULL), FR_ERROR_LIMIT, "catch_up");
}

/* A forged save skips all but the last two uses of the world's only slot. */
static void a_slot_is_retired_after_its_last_use(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = 1});
    const fr_entity first_ever = dead_entity(r);
    const fr_bytes save = forge("#TYPE 0 #SLOT 1 4294967294 1 0 #ROWS 0 #TREE 0 #RSRC 0 #TIME 0");
    verify_ok(fr_world_load(r, save.data, save.size, NULL));
    free(save.data);
    const fr_entity last_two[] = {dead_entity(r), dead_entity(r)};
    assert_int_equal(fr_entity_index(last_two[0]), fr_entity_index(first_ever));
    assert_int_equal(fr_entity_index(last_two[1]), fr_entity_index(first_ever));
    for (int use = 0; use < 3; use++) {
        assert_int_not_equal(fr_entity_index(dead_entity(r)), fr_entity_index(first_ever));
    }
    create_health(r, 1);
    assert_false(fr_entity_alive(r, first_ever) || fr_entity_alive(r, last_two[1]));
    assert_false(fr_entity_alive(r, FR_NO_ENTITY));
    assert_int_equal(fr_entity_list(r, NULL, 0), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(max_entities_reaches_2_to_the_30),
        TEST(max_entities_counts_the_living_and_defaults_to_2_to_the_24),
        TEST(thread_count_reaches_256),
        TEST(an_entity_holds_1024_components),
        TEST(a_recorded_add_past_1024_components_is_dropped),
        TEST(a_component_or_event_reaches_16_mib_and_an_alignment_of_4096),
        TEST(a_name_reaches_255_bytes),
        TEST(a_query_holds_32_terms),
        TEST(a_catch_up_rate_reaches_a_million),
        TEST(a_slot_is_retired_after_its_last_use),
    };
    return RUN_SUITE(tests);
}
