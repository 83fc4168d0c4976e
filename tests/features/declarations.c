/* Types that are declared once, with their description, and declarations that were never used. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "suite.h"

typedef float real;
typedef fr_entity Person;

typedef struct Vec {
    float x, y;
} Vec;
FR_TYPE_DESCRIBED(Vec, FR_FIELD(Vec, x), FR_FIELD(Vec, y));

FR_ENUM(Gear, PARK, DRIVE, (REVERSE, -1), (FORWARD, DRIVE));
FR_FLAGS(Lights, (LEFT, 1 << 0), (RIGHT, 1 << 1), (HAZARD, LEFT | RIGHT));
FR_STRUCT(Wheel, (uint8_t, bolts), (FR_AS(real, float), radius));
FR_STRUCT(Car, (char, plate, 4), (Wheel, wheels, 2), (Vec, at), (Gear, gear),
          (FR_AS(int8_t, Gear), past, (1 + 1)), (Lights, lights), (bool, grid, 2, 2),
          (unsigned long long, miles), (fr_entity, driver), (FR_AS(Person, fr_entity), guests, 2),
          (FR_OMITTED(void *), sounds, 3));

static const char *printed(fr_registry *r, fr_type type, const void *value) {
    static char text[512];
    fr_value_print(r, type, value, text, sizeof text);
    return text;
}

static fr_result carry(fr_registry *from, fr_registry *to, bool skip_unknown) {
    fr_bytes save;
    assert_ok(fr_world_save(from, &save));
    const fr_result result =
        fr_world_load(to, save.data, save.size, &(fr_load_desc){.skip_unknown = skip_unknown});
    fr_bytes_release(from, &save);
    return result;
}

static void every_member_is_described(fr_registry *r) {
    Car car = {"FR", {{5, 0.5f}}, {1, 2}, REVERSE, {DRIVE}, HAZARD, .miles = 9, .sounds = {r}};
    car.grid[1][0] = true;
    assert_string_equal(
        printed(r, FR_ID(Car), &car),
        "{plate: \"FR\", wheels: [{bolts: 5, radius: 0.5}, {bolts: 0, radius: 0}], at: {x: 1, y: "
        "2}, gear: REVERSE, past: [DRIVE, PARK], lights: LEFT|RIGHT, grid: [false, false, true, "
        "false], miles: 9, driver: none, guests: [none, none]}");
    fr_layout_desc layout;
    assert_true(fr_layout_get(r, FR_ID(Car), &layout));
    assert_true(layout.field_count == 11 && layout.fields[10].size == sizeof car.sounds);
    assert_true(fr_enum_get(r, FR_ID(Lights), NULL));
    /* Asking has not made the registry hold the name. */
    assert_ok(FR_SPAWN(r, 1, {fr_type_define("Lights", 1, 1), NULL}));
}

static void no_call_is_needed_before_a_clone_a_hash_a_restore_or_a_load(fr_registry *r) {
    const fr_entity driver = fr_entity_create(r, NULL, 0);
    const fr_entity car = FR_CREATE(r, FR_VALUE(Car, {.driver = driver, .guests = {0, driver}}));
    assert_ok(fr_entity_set_parent(r, driver, car));
    const fr_entity copy = fr_entity_clone(r, car, NULL, 0);
    assert_int_equal(FR_GET(r, copy, Car)->driver, fr_entity_first_child(r, copy));
    assert_int_equal(FR_GET(r, copy, Car)->guests[1], fr_entity_first_child(r, copy));
    const uint64_t hash = hash_of(r);
    FR_GET_MUT(r, car, Car)->sounds[2] = r;
    assert_int_equal(hash_of(r), hash);

    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    for (int loads = 0; loads < 2; loads++) {
        fixture f;
        fr_registry *other = fixture_open(&f, (fr_registry_desc){.thread_count = 1});
        assert_ok(loads ? carry(r, other, false) : fr_snapshot_restore(other, snapshot));
        assert_int_equal(hash_of(other), hash);
        fixture_close(&f);
    }
    fr_snapshot_destroy(snapshot);
}

static void spawn_wheels(const fr_view *view, void *context) {
    (void)context;
    verify_ok(FR_SPAWN(view->registry, 1, FR_ZERO(Wheel)));
}

static void a_type_may_be_first_used_in_a_pass_or_after_it_was_unregistered(fr_registry *r) {
    fixture f;
    fr_registry *explicit = fixture_open(&f, (fr_registry_desc){.thread_count = 1});
    assert_ok(FR_DESCRIBE(explicit, Wheel, FR_FIELD(Wheel, bolts), FR_FIELD(Wheel, radius)));
    fr_registry *both[] = {r, explicit};
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < 2; i++) {
            FR_CREATE(both[i], FR_ZERO(Gear));
            assert_ok(
                fr_query_each_async(FR_QUERY(both[i], FR_READ(Gear)), spawn_wheels, FR_NO_CONTEXT));
            assert_ok(fr_registry_execute_tasks(both[i]));
        }
        assert_int_equal(hash_of(r), hash_of(explicit));
        assert_ok(fr_component_unregister(r, FR_ID(Wheel)));
        assert_ok(fr_component_unregister(explicit, FR_ID(Wheel)));
        assert_ok(FR_DESCRIBE(explicit, Wheel, FR_FIELD(Wheel, bolts), FR_FIELD(Wheel, radius)));
    }
    fixture_close(&f);
}

FR_STRUCT_NAMED(OldCart, "Cart", (int, load));
FR_STRUCT_NAMED(NewCart, "Cart", (Wheel, wheel), (double, load), (Gear, gear));

static void a_registry_may_add_defaults_or_replace_the_fields(fr_registry *r) {
    fixture f;
    fr_registry *old = fixture_open(&f, (fr_registry_desc){.thread_count = 1});
    const fr_entity cart = FR_CREATE(old, FR_VALUE(OldCart, {3}));
    assert_ok(fr_layout_register(r, &(fr_layout_desc){.type = FR_ID(NewCart)}));
    assert_ok(fr_layout_register(r, &(fr_layout_desc){FR_ID(Wheel), .defaults = &(Wheel){4, 1}}));
    assert_ok(carry(old, r, false));
    assert_string_equal(printed(r, FR_ID(NewCart), FR_GET(r, cart, NewCart)),
                        "{wheel: {bolts: 4, radius: 1}, load: 3, gear: PARK}");
    assert_ok(FR_DESCRIBE(r, Wheel, FR_FIELD(Wheel, bolts), FR_OMIT(Wheel, radius)));
    assert_ok(
        fr_enum_register(r, &(fr_enum_desc){FR_ID(Gear), &(fr_enumerator){"P", 0}, 1, false}));
    assert_string_equal(printed(r, FR_ID(NewCart), NULL), "{wheel: {bolts: 0}, load: 0, gear: P}");
    assert_string_equal(printed(old, FR_ID(Wheel), NULL), "{bolts: 0, radius: 0}");
    fixture_close(&f);
}

FR_STRUCT_NAMED(Ints, "Pair", (int, a), (int, b));
FR_STRUCT_NAMED(SameInts, "Pair", (int, a), (int, b));
FR_STRUCT_NAMED(Swapped, "Pair", (int, b), (int, a));

static void two_descriptions_of_one_name_and_size_are_two_layouts(fr_registry *r) {
    assert_int_equal(FR_ID(Ints), FR_ID(SameInts));
    assert_ok(FR_SPAWN(r, 1, FR_ZERO(Ints)));
    assert_result(FR_SPAWN(r, 1, FR_ZERO(Swapped)), FR_ERROR_EXISTS);
    assert_last_error(FR_ERROR_EXISTS, "\"Pair\" is declared with other fields");
}

FR_STRUCT(Scripted, (int, level));

static void a_type_has_its_description_whoever_defines_it_first(fr_registry *r) {
    const fr_type type = fr_type_define("Scripted", sizeof(int), _Alignof(int));
    assert_string_equal(printed(r, type, NULL), "{level: 0}");
    assert_int_equal(type, FR_ID(Scripted));
}

typedef struct Plain {
    int number;
} Plain;
FR_TYPE(Plain);

typedef struct Wrapper {
    Plain plain;
} Wrapper;
FR_TYPE_DESCRIBED(Wrapper, FR_NESTED(Wrapper, plain, Plain));

static void a_declaration_that_is_incomplete_fails_the_first_use(fr_registry *r) {
    assert_int_equal(FR_CREATE(r, FR_ZERO(Wrapper)), FR_NO_ENTITY);
    assert_last_error(FR_ERROR_ARGUMENT, "nests Plain, which is not described");
    assert_ok(FR_DESCRIBE(r, Plain, FR_FIELD(Plain, number)));
    assert_ok(FR_SPAWN(r, 1, FR_ZERO(Wrapper)));
}

static void any_allocation_of_the_first_use_may_fail(fr_registry *r) {
    fr_entity car = FR_NO_ENTITY;
    for (size_t attempt = 1; car == FR_NO_ENTITY; attempt++) {
        r = suite_reopen((fr_registry_desc){.thread_count = 1});
        suite_heap()->fail_at = suite_heap()->allocations + attempt;
        car = FR_CREATE(r, FR_ZERO(Car));
        assert_true(car != FR_NO_ENTITY || fr_last_error() == FR_ERROR_MEMORY);
        suite_heap()->fail_at = 0;
        assert_non_null(strstr(printed(r, FR_ID(Car), NULL), "past: [PARK, PARK]"));
    }
}

/* ---- Declarations that no code has used ---- */

FR_TAG(Spare);

static void a_second_layout_that_is_never_used_changes_nothing(fr_registry *r) {
    const fr_entity entity = FR_CREATE(r, {fr_type_define("Spare", 2, 2), NULL});
    fixture f;
    fr_registry *other = fixture_open(&f, (fr_registry_desc){.thread_count = 1});
    assert_ok(carry(r, other, false));
    assert_true(fr_entity_has(other, entity, fr_type_define("Spare", 2, 2)));
    fixture_close(&f);
}

FR_STRUCT(Raced, (Vec, at));

static void *find_raced(void *context) {
    *(fr_type *)context = fr_type_find(NULL, "Raced");
    return NULL;
}

static void threads_that_find_a_declaration_agree(fr_registry *r) {
    pthread_t threads[4];
    fr_type found[COUNT_OF(threads)];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, find_raced, &found[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
        assert_int_equal(found[i], FR_ID(Raced));
    }
    assert_string_equal(printed(r, found[0], NULL), "{at: {x: 0, y: 0}}");
}

/* ---- The macros themselves ---- */

typedef struct id {
    char bytes[16];
} id;
FR_TYPE(id);
FR_STRUCT(cached, (double, type, 3));

static void a_type_may_have_any_name(fr_registry *r) {
    (void)r;
    fr_type_info info;
    assert_true(fr_type_get(FR_ID(id), &info) && info.size == 16);
    assert_true(fr_type_get(FR_ID(cached), &info) && info.size == 24);
}

#define FOUR(x) x##0, x##1, x##2, x##3
#define SIXTEEN(x) FOUR(x##0), FOUR(x##1), FOUR(x##2), FOUR(x##3)
#define SIXTY_FOUR(x) SIXTEEN(x##0), SIXTEEN(x##1), SIXTEEN(x##2), SIXTEEN(x##3)
FR_ENUM(Key, SIXTY_FOUR(K0), SIXTY_FOUR(K1), SIXTY_FOUR(K2), SIXTY_FOUR(K3));

static void a_list_may_have_256_items(fr_registry *r) {
    fr_enum_desc keys;
    assert_true(fr_enum_get(r, FR_ID(Key), &keys));
    assert_int_equal(keys.enumerator_count, 256);
    for (size_t i = 0; i < 256; i++) {
        assert_int_equal(keys.enumerators[i].value, i);
        assert_int_equal(strtol(keys.enumerators[i].name + 1, NULL, 4), i);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_member_is_described),
        TEST(no_call_is_needed_before_a_clone_a_hash_a_restore_or_a_load),
        TEST(a_type_may_be_first_used_in_a_pass_or_after_it_was_unregistered),
        TEST(a_registry_may_add_defaults_or_replace_the_fields),
        TEST(two_descriptions_of_one_name_and_size_are_two_layouts),
        TEST(a_type_has_its_description_whoever_defines_it_first),
        TEST(a_declaration_that_is_incomplete_fails_the_first_use),
        TEST(any_allocation_of_the_first_use_may_fail),
        TEST(a_second_layout_that_is_never_used_changes_nothing),
        TEST(threads_that_find_a_declaration_agree),
        TEST(a_type_may_have_any_name),
        TEST(a_list_may_have_256_items),
    };
    return RUN_SUITE_THREADED(tests);
}
