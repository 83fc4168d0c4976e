/* Type ids, their names and layouts, and what a registry holds under a name. */
#include <pthread.h>

#include "behaviour.h"

typedef struct Renamed {
    double value;
} Renamed;
FR_TYPE_NAMED(Renamed, "game.Renamed");

static void the_same_name_and_layout_give_the_same_id(fr_registry *r) {
    (void)r;
    assert_int_equal(fr_type_define("Position", sizeof(Position), _Alignof(Position)),
                     FR_ID(Position));
    assert_int_equal(fr_type_define("Enemy", 0, 1), FR_ID(Enemy));
    assert_int_equal(fr_type_define("game.Renamed", sizeof(Renamed), _Alignof(Renamed)),
                     FR_ID(Renamed));
    assert_int_not_equal(FR_ID(Health), FR_ID(Score));
    assert_int_not_equal(fr_type_define("Shape", 8, 4), fr_type_define("Shape", 16, 4));
    assert_int_not_equal(fr_type_define("Shape", 8, 4), fr_type_define("Shape", 8, 8));
}

static void ids_are_dense_from_one(fr_registry *r) {
    const size_t unused = fr_registry_thread_count(r);
    const fr_type first = numbered_type(unused, 1);
    assert_int_equal(numbered_type(unused, 2), first + 1);
    for (fr_type type = 1; type <= first + 1; type++) {
        assert_true(fr_type_get(type, NULL));
    }
    assert_false(fr_type_get(0, NULL));
    assert_false(fr_type_get(first + 2, NULL));
}

static void a_type_keeps_a_copy_of_its_name_and_its_layout(fr_registry *r) {
    (void)r;
    char name[] = "Scripted";
    const fr_type type = fr_type_define(name, 48, 16);
    name[0] = '?';
    fr_type_info info;
    assert_true(fr_type_get(type, &info));
    assert_string_equal(info.name, "Scripted");
    assert_int_equal(info.size, 48);
    assert_int_equal(info.alignment, 16);
    assert_true(fr_type_get(FR_ID(Enemy), &info));
    assert_int_equal(info.size, 0);
}

static void a_malformed_layout_is_refused(fr_registry *r) {
    (void)r;
    const fr_type_info malformed[] = {{"Odd", 12, 3}, {"Odd", 12, 8}, {"Odd", 4, 8}, {"Odd", 4, 0}};
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        assert_int_equal(fr_type_define("Odd", malformed[i].size, malformed[i].alignment), 0);
        assert_last_error(FR_ERROR_ARGUMENT, "Odd");
    }
    assert_int_equal(fr_type_find(NULL, "Odd"), 0);
}

static void a_registry_holds_one_layout_per_name(fr_registry *r) {
    const fr_value first = {fr_type_define("Twin", 4, 4), NULL};
    const fr_value second = {fr_type_define("Twin", 8, 4), NULL};
    const fr_entity entity = fr_entity_create(r, &first, 1);
    assert_int_equal(fr_entity_create(r, &second, 1), FR_NO_ENTITY);
    assert_last_error(FR_ERROR_EXISTS, "Twin");
    assert_fails(fr_entity_add(r, entity, &second, 1), FR_ERROR_EXISTS, "Twin");
    assert_fails(FR_SPAWN(r, 2, {second.type, NULL}), FR_ERROR_EXISTS, "Twin");
    assert_fails(fr_component_register(r, &(fr_component_desc){.type = second.type}),
                 FR_ERROR_EXISTS, "Twin");
    assert_fails(fr_resource_set(r, second.type, NULL), FR_ERROR_EXISTS, "Twin");
    assert_fails(fr_component_removed(r, second.type, NULL, NULL), FR_ERROR_EXISTS, "Twin");
    assert_null(FR_QUERY(r, {second.type, FR_TERM_READ}));
    assert_last_error(FR_ERROR_EXISTS, "Twin");
    assert_false(fr_entity_has(r, entity, second.type));
    assert_null(fr_entity_get(r, entity, second.type));
    assert_int_equal(fr_entity_count(r), 1);
}

static void two_layouts_of_a_name_in_one_call_are_refused(fr_registry *r) {
    const fr_value both[] = {{fr_type_define("Twin", 4, 4), NULL},
                             {fr_type_define("Twin", 8, 4), NULL}};
    assert_int_equal(fr_entity_create(r, both, 2), FR_NO_ENTITY);
    assert_last_error(FR_ERROR_EXISTS, "Twin");
    assert_int_equal(fr_entity_count(r), 0);
}

static void spawn_second_twin(fr_registry *registry, void *context) {
    *(fr_result *)context = FR_SPAWN(registry, 1, {fr_type_define("Twin", 8, 4), NULL});
}

static void a_second_layout_is_refused_when_recorded_too(fr_registry *r) {
    assert_ok(FR_SPAWN(r, 1, {fr_type_define("Twin", 4, 4), NULL}));
    const place places[] = {PLACE_HOOK, PLACE_PASS};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        fr_result call = FR_OK;
        const fr_result sync_point = run_in(r, places[i], spawn_second_twin, &call);
        assert_result(call != FR_OK ? call : sync_point, FR_ERROR_EXISTS);
        assert_int_equal(fr_entity_count(r), 1);
    }
}

static void each_registry_chooses_its_own_layout(fr_registry *r) {
    fixture other;
    fixture_open(&other, (fr_registry_desc){.thread_count = 1});
    const fr_type narrow = fr_type_define("Chosen", 4, 4);
    const fr_type wide = fr_type_define("Chosen", 8, 4);
    assert_int_equal(fr_type_find(r, "Chosen"), wide);
    assert_ok(FR_SPAWN(r, 1, {narrow, NULL}));
    assert_ok(FR_SPAWN(other.registry, 1, {wide, NULL}));
    assert_int_equal(fr_type_find(r, "Chosen"), narrow);
    assert_int_equal(fr_type_find(other.registry, "Chosen"), wide);
    assert_int_equal(fr_type_find(NULL, "Chosen"), wide);
    fixture_close(&other);
}

static void unregistering_a_type_frees_its_name(fr_registry *r) {
    const fr_type before = fr_type_define("Rebuilt", 4, 4);
    const fr_type after = fr_type_define("Rebuilt", 8, 4);
    const fr_entity entity = FR_CREATE(r, {before, NULL}, FR_ZERO(Health));
    assert_ok(fr_component_unregister(r, before));
    assert_ok(fr_entity_add(r, entity, &(fr_value){after, NULL}, 1));
    assert_int_equal(fr_type_find(r, "Rebuilt"), after);
    assert_int_equal(fr_query_count(FR_QUERY(r, {after, FR_TERM_READ})), 1);
    assert_fails(FR_SPAWN(r, 1, {before, NULL}), FR_ERROR_EXISTS, "Rebuilt");
}

enum {
    RACED_TYPES = 200
};

static void *define_many(void *context) {
    fr_type *ids = context;
    for (size_t i = 0; i < RACED_TYPES; i++) {
        ids[i] = numbered_type(i, 64);
        fr_type_info info;
        verify(fr_type_get(ids[i], &info) && info.size == 64);
        verify(strcmp(fr_system_name(fr_system_id_of(info.name)), info.name) == 0);
    }
    return NULL;
}

static void threads_that_define_the_same_types_agree(fr_registry *r) {
    (void)r;
    pthread_t threads[4];
    fr_type ids[COUNT_OF(threads)][RACED_TYPES];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, define_many, ids[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
        assert_memory_equal(ids[i], ids[0], sizeof ids[0]);
    }
}

static void names_that_begin_with_fr_are_the_librarys(fr_registry *r) {
    (void)r;
    assert_int_equal(fr_type_define("fr.Disabled", 0, 1), FR_ID(fr_disabled));
    assert_int_equal(fr_type_define("fr.Mine", 0, 1), 0);
    assert_last_error(FR_ERROR_ARGUMENT, "fr.Mine");
    assert_int_equal(fr_type_define("fr.Prefab", 4, 4), 0);
    assert_last_error(FR_ERROR_ARGUMENT, "fr.Prefab");
}

static void a_second_layout_of_an_event_waits_until_the_first_has_no_listeners(fr_registry *r) {
    const fr_type rebuilt = fr_type_define("Ping", 2 * sizeof(Ping), _Alignof(Ping));
    const fr_listener listener = listen_to_ping(r, note_ping, "old");
    assert_fails(fr_event_subscribe(r, rebuilt, note_ping, "new", NULL), FR_ERROR_EXISTS, "Ping");
    assert_result(fr_event_send(r, rebuilt, NULL), FR_ERROR_EXISTS);
    assert_result(fr_event_post(r, rebuilt, NULL), FR_ERROR_EXISTS);
    assert_ok(fr_event_unsubscribe(r, listener));
    assert_ok(fr_event_subscribe(r, rebuilt, note_ping, "new", NULL));
    assert_ok(fr_event_send(r, rebuilt, NULL));
    assert_journal("new0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_same_name_and_layout_give_the_same_id),
        TEST(ids_are_dense_from_one),
        TEST(a_type_keeps_a_copy_of_its_name_and_its_layout),
        TEST(a_malformed_layout_is_refused),
        TEST(a_registry_holds_one_layout_per_name),
        TEST(two_layouts_of_a_name_in_one_call_are_refused),
        TEST(a_second_layout_is_refused_when_recorded_too),
        TEST(each_registry_chooses_its_own_layout),
        TEST(unregistering_a_type_frees_its_name),
        TEST(threads_that_define_the_same_types_agree),
        TEST(names_that_begin_with_fr_are_the_librarys),
        TEST(a_second_layout_of_an_event_waits_until_the_first_has_no_listeners),
    };
    return RUN_SUITE(tests);
}
