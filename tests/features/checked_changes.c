/* Checked mode: borrowed contexts, replaced values, and children of prefabs. */
#include <stdlib.h>

#include "behaviour.h"
#include "findings.h"

static fr_entity hero;

static fr_registry *open_with_hero(void) {
    fr_registry *registry = reopen_checked();
    spawn_numbered(registry, 600);
    hero = with_health(registry, 300);
    return registry;
}

typedef struct tally {
    atomic_size_t rows;
    atomic_size_t seen;
} tally;

static void run_hook(fr_registry *registry, void (*hook)(fr_registry *, void *, float)) {
    const fr_system_vtable system = {"suspect", sizeof(tally), .update = hook};
    assert_ok(
        fr_pipeline_register(registry, &(fr_pipeline_desc){.systems = {&system}}, FR_APPEND, NULL));
    for (int frame = 0; frame < 3; frame++) {
        assert_ok(fr_registry_update(registry, 0));
    }
}

/* ---- Contexts ---- */

static void borrow_a_local(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    atomic_size_t rows = 0;
    verify_ok(fr_query_each_async(health_query(registry), count_rows, FR_BORROW(&rows)));
}

static void borrow_for_a_list(fr_registry *registry, void *context) {
    (void)context;
    char buffer[5000] = {0};
    verify_ok(
        fr_query_each_of_async(health_query(registry), &hero, 1, ignore_view, FR_BORROW(buffer)));
}

static void borrowing_a_hooks_variable_is_reported(fr_registry *registry) {
    run_hook(open_with_hero(), borrow_a_local);
    assert_found(FR_CHECK_DEAD_BORROW, "Health", "\"suspect\"", "FR_COPY");
    for (place where = PLACE_SYSTEM_INIT; where <= PLACE_POSTED_LISTENER; where++) {
        registry = open_with_hero();
        assert_ok(run_in(registry, where, borrow_for_a_list, NULL));
        assert_found(FR_CHECK_DEAD_BORROW, "fr_registry_wait");
    }
}

static atomic_size_t *callers_variable;

static void borrow_rightly(fr_registry *registry, void *self, float dt) {
    fr_query *query = FR_QUERY(registry, FR_WRITE(Health));
    atomic_size_t rows = 0;
    verify_ok(fr_query_each_async(query, count_rows, FR_BORROW(&rows)));
    verify_ok(FR_SEND(registry, Ping, {1}));
    verify_ok(fr_registry_wait(registry));
    verify_ok(fr_query_each_async(query, count_rows, FR_BORROW(&rows)));
    health_of(registry, hero); /* waits, as the pass writes Health */
    verify(rows == 1200);
    verify_ok(fr_query_each_async(query, ignore_view, FR_COPY(dt)));
    verify_ok(fr_query_each_async(query, count_rows, FR_BORROW(self)));
    verify_ok(fr_query_each_async(query, count_rows, FR_BORROW(callers_variable)));
    for (uintptr_t number = 1; number != 0; number <<= 21) {
        verify_ok(fr_query_each_async(query, ignore_view, FR_BORROW((void *)number))); /* NOLINT */
    }
}

static void borrowing_what_lasts_is_not(fr_registry *registry) {
    atomic_size_t rows = 0;
    callers_variable = &rows;
    registry = open_with_hero();
    listen_to_ping(registry, note_ping, NULL);
    run_hook(registry, borrow_rightly);
    callers_variable = NULL;
    assert_int_equal(rows, 1800);
    assert_nothing_found();
}

static void look_at_tally(const fr_view *view, void *context) {
    tally *shared = context;
    atomic_fetch_add(&shared->seen, atomic_load(&shared->rows) + view->count);
}

static void fill_then_read(fr_registry *registry, void *self, float dt) {
    (void)dt;
    verify_ok(fr_query_each_async(health_query(registry), count_rows, FR_BORROW(self)));
    verify_ok(
        fr_query_each_async(FR_QUERY(registry, FR_READ(Score)), look_at_tally, FR_BORROW(self)));
}

static void reading_a_context_that_a_pass_fills_is_reported(fr_registry *registry) {
    run_hook(open_with_hero(), fill_then_read);
    assert_found(FR_CHECK_SHARED_CONTEXT, "Health", "Score", "\"suspect\"", "fr_registry_wait");
    static tally global;
    tally local = {0};
    tally *const contexts[] = {&global, &local, calloc(1, sizeof(tally))};
    for (size_t i = 0; i < COUNT_OF(contexts); i++) {
        registry = open_with_hero();
        fill_then_read(registry, contexts[i], 0);
        assert_ok(fr_registry_wait(registry));
        assert_found(FR_CHECK_SHARED_CONTEXT, "half filled");
    }
    free(contexts[2]);
}

static void share_rightly(fr_registry *registry, void *self, float dt) {
    (void)dt;
    fr_query *query = health_query(registry);
    verify_ok(fr_query_each_async(query, ignore_view, FR_BORROW(self)));
    verify_ok(fr_query_each_async(query, ignore_view, FR_BORROW(self)));
    verify_ok(fr_query_each_async(query, count_rows, FR_BORROW(self)));
    verify_ok(fr_query_each_async(query, count_rows, FR_BORROW(self)));
    verify_ok(fr_query_each_async(FR_QUERY(registry, FR_WITH(Enemy)), count_rows, FR_BORROW(self)));
    verify_ok(fr_registry_wait(registry));
    verify_ok(fr_query_each_async(query, look_at_tally, FR_BORROW(self)));
}

static void sharing_settings_or_a_total_or_waiting_is_not(fr_registry *registry) {
    registry = open_with_hero();
    run_hook(registry, share_rightly);
    assert_nothing_found();
}

/* ---- Replacing values ---- */

static void hit_hero(fr_registry *registry) {
    verify_ok(FR_ADD(registry, hero, Health, {health_of(registry, hero) - 10}));
}

static void hit_twice(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    hit_hero(registry);
    hit_hero(registry);
}

static void hit_from_view(const fr_view *view, void *context) {
    (void)context;
    hit_hero(view->registry);
}

static void hit_in_pass(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(fr_query_each_async(FR_QUERY(registry, FR_WITH(Score), FR_LOOKUP(Health)),
                                  hit_from_view, FR_NO_CONTEXT));
}

static void score_twice(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    for (int i = 0; i < 2; i++) {
        verify_ok(FR_SET_RESOURCE(registry, Score, {FR_RESOURCE(registry, Score)->value + 1}));
    }
}

static void replacing_twice_from_stale_reads_is_reported(fr_registry *registry) {
    registry = open_with_hero();
    run_hook(registry, hit_twice);
    assert_found(FR_CHECK_LOST_REPLACE, "Health", "\"suspect\"", "FR_GET_MUT");
    assert_int_equal(health_of(registry, hero), 270);
    run_hook(open_with_hero(), hit_in_pass);
    assert_found(FR_CHECK_LOST_REPLACE, "Health", "\"suspect\"");
    registry = open_with_hero();
    assert_ok(FR_SET_RESOURCE(registry, Score, {0}));
    run_hook(registry, score_twice);
    assert_found(FR_CHECK_LOST_REPLACE, "Score", "FR_RESOURCE_MUT");
}

static void replace_rightly(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    hit_hero(registry);
    verify_ok(FR_ADD(registry, hero, Score, {1}));
    verify_ok(FR_ADD(registry, hero, Score, {2}));
    verify_ok(fr_registry_execute_tasks(registry));
    hit_hero(registry);
}

static void one_replace_or_plain_sets_or_immediate_ones_are_not(fr_registry *registry) {
    registry = open_with_hero();
    hit_twice(registry, NULL, 0);
    run_hook(registry, replace_rightly);
    assert_int_equal(health_of(registry, hero), 220);
    assert_nothing_found();
}

typedef struct Bag {
    int32_t count;
    int32_t capacity;
    int *items;
    const void *kind; /* not owned */
} Bag;
FR_TYPE(Bag);

static int (*shelves)[2]; /* three, on the heap */
static int bags_destroyed;

static void destroy_bag(void *context, void *value) {
    (void)context;
    bags_destroyed += ((Bag *)value)->items == shelves[0];
}

static fr_registry *open_with_bag(void) {
    fr_registry *registry = reopen_checked();
    bags_destroyed = 0;
    assert_ok(
        fr_component_register(registry, &(fr_component_desc){FR_ID(Bag), .destroy = destroy_bag}));
    hero = FR_CREATE(registry, FR_VALUE(Bag, {8, 16, shelves[0], shelves[2]}));
    return registry;
}

static void add_changed_copy(fr_registry *registry, void *context) {
    (void)context;
    Bag bag = *FR_GET(registry, hero, Bag);
    bag.count++;
    verify_ok(FR_ADD(registry, hero, Bag, bag));
}

static void adding_a_changed_copy_of_an_owning_value_is_reported(fr_registry *registry) {
    const place places[] = {PLACE_OUTSIDE, PLACE_HOOK, PLACE_ITERATION};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        assert_ok(run_in(open_with_bag(), places[i], add_changed_copy, NULL));
        assert_found(FR_CHECK_DOUBLE_DESTROY, "Bag", "FR_GET_MUT");
        suite_close();
        assert_int_equal(bags_destroyed, 2);
    }
    registry = open_with_bag();
    assert_ok(FR_SET_RESOURCE(registry, Bag, {.items = shelves[1]}));
    assert_ok(fr_resource_set(registry, FR_ID(Bag), FR_RESOURCE(registry, Bag)));
    assert_found(FR_CHECK_DOUBLE_DESTROY, "Bag", "FR_RESOURCE_MUT");
}

FR_STRUCT(Sound, (int32_t, volume), (FR_OMITTED(int32_t), channel));

static void stop_sound(void *context, void *value) {
    (void)context, (void)value;
}

static void what_is_owned_may_be_a_number(fr_registry *registry) {
    registry = reopen_checked();
    assert_ok(
        fr_component_register(registry, &(fr_component_desc){FR_ID(Sound), .destroy = stop_sound}));
    hero = FR_CREATE(registry, FR_VALUE(Sound, {5, 1}));
    assert_ok(FR_ADD(registry, hero, Sound, {FR_GET(registry, hero, Sound)->volume, 2}));
    assert_nothing_found();
    assert_ok(FR_ADD(registry, hero, Sound, {9, FR_GET(registry, hero, Sound)->channel}));
    assert_found(FR_CHECK_DOUBLE_DESTROY, "Sound");
}

static void a_value_that_owns_something_else_is_not(fr_registry *registry) {
    registry = open_with_bag();
    Bag bag = *FR_GET(registry, hero, Bag);
    bag.items = shelves[1];
    assert_ok(FR_ADD(registry, hero, Bag, bag));
    bag = *FR_GET(registry, hero, Bag);
    *FR_GET_MUT(registry, hero, Bag) = (Bag){0};
    assert_ok(FR_ADD(registry, hero, Bag, bag));
    bag.items = NULL;
    assert_ok(FR_ADD(registry, hero, Bag, bag));
    assert_int_equal(bags_destroyed, 1);
    assert_nothing_found();
}

/* ---- Prefabs ---- */

static fr_entity prefab;

static fr_registry *open_with_prefab(void) {
    fr_registry *registry = reopen_checked();
    prefab = create_health(registry, 1);
    assert_ok(fr_entity_set_parent(registry, create_health(registry, 2), prefab));
    assert_ok(fr_prefab_make(registry, prefab));
    return registry;
}

static void create_under_prefab(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    FR_CREATE(registry, FR_ZERO(Health), FR_VALUE(fr_parent, {prefab}));
}

static void a_live_entity_under_a_prefab_is_reported(fr_registry *registry) {
    registry = open_with_prefab();
    assert_ok(fr_entity_set_parent(registry, create_health(registry, 3), prefab));
    assert_int_equal(fr_query_count(health_query(registry)), 1);
    assert_found(FR_CHECK_PREFAB_CHILD, "entity #2.1", "prefab #0.1", "fr_prefab_make");
    run_hook(open_with_prefab(), create_under_prefab);
    assert_found(FR_CHECK_PREFAB_CHILD, "\"suspect\"");
}

static void load_nothing(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(fr_scene_load(registry, "{}", 2, NULL));
}

static void a_load_under_a_prefab_is_reported(fr_registry *registry) {
    static const char scene[] = "{\"entities\": [{\"name\": \"stray\"}]}";
    registry = open_with_prefab();
    assert_ok(fr_scene_load(registry, scene, sizeof scene - 1, &(fr_scene_desc){.parent = prefab}));
    assert_ok(fr_registry_update(registry, 0));
    assert_found(FR_CHECK_PREFAB_CHILD, "stray");
    run_hook(registry, load_nothing);
    assert_nothing_found();

    registry = reopen_checked();
    prefab = create_health(registry, 1);
    const fr_entity child = FR_CREATE(registry, FR_VALUE(fr_parent, {prefab}));
    fr_bytes part;
    assert_ok(fr_part_stream_out(registry, &child, 1, &part));
    assert_ok(fr_prefab_make(registry, prefab));
    assert_ok(fr_registry_update(registry, 0));
    assert_nothing_found();
    assert_ok(fr_part_stream_in(registry, part.data, part.size, NULL));
    fr_bytes_release(registry, &part);
    assert_ok(fr_registry_update(registry, 0));
    assert_found(FR_CHECK_PREFAB_CHILD, "entity #1.1");
}

static void extend_prefab(fr_registry *registry, void *self, float dt) {
    create_under_prefab(registry, self, dt);
    verify(fr_query_count(FR_QUERY(registry, FR_WITH(Enemy))) == 0);
    verify_ok(fr_prefab_make(registry, prefab));
}

static void extending_a_prefab_or_an_instance_is_not(fr_registry *registry) {
    registry = open_with_prefab();
    assert_ok(fr_entity_set_parent(registry, create_health(registry, 3), prefab));
    assert_ok(fr_prefab_make(registry, prefab));
    const fr_entity instance = fr_prefab_instantiate(registry, prefab, NULL, 0);
    assert_ok(fr_entity_set_parent(registry, create_health(registry, 4), instance));
    run_hook(registry, extend_prefab);
    assert_nothing_found();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(borrowing_a_hooks_variable_is_reported),
        TEST(borrowing_what_lasts_is_not),
        TEST(reading_a_context_that_a_pass_fills_is_reported),
        TEST(sharing_settings_or_a_total_or_waiting_is_not),
        TEST(replacing_twice_from_stale_reads_is_reported),
        TEST(one_replace_or_plain_sets_or_immediate_ones_are_not),
        TEST(adding_a_changed_copy_of_an_owning_value_is_reported),
        TEST(what_is_owned_may_be_a_number),
        TEST(a_value_that_owns_something_else_is_not),
        TEST(a_live_entity_under_a_prefab_is_reported),
        TEST(a_load_under_a_prefab_is_reported),
        TEST(extending_a_prefab_or_an_instance_is_not),
    };
    shelves = calloc(3, sizeof *shelves);
    const int failures = RUN_SUITE(tests);
    free(shelves);
    return failures;
}
