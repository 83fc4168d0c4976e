/* Writing a world as a scene, and loading that again. */
#include <math.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "level.h"

/* Loads the world's text into a fresh registry, which must write the same. */
static fr_registry *round_trip(fr_registry *r, fixture *other) {
    fr_bytes text;
    assert_ok(fr_scene_write(r, NULL, &text));
    fr_registry *copy = level_register(fixture_open(other, (fr_registry_desc){.thread_count = 1}));
    assert_ok(fr_scene_load(copy, text.data, text.size, NULL));
    assert_written(copy, NULL, text.data);
    fr_bytes_release(r, &text);
    return copy;
}

static void the_text_has_one_component_a_line(fr_registry *r) {
    assert_written(level_register(r), NULL, "{}\n");
    assert_ok(load(r, "{'entities': [{'name': 'a', 'prefab': 'p', 'components': {'Sprite': {},"
                      " 'Point': {'x': 0.1}, 'Burning': {}, 'Brain': {'mood': 7, 'layers': 9},"
                      " 'Owner': {'to': '#q'}}}, {}, {'id': 'q'}],"
                      " 'prefabs': [{'name': 'p', 'children': [{'components': {'Vehicle': {}}}]}],"
                      " 'resources': {'Weather': {'eye': 'a'}}}"));
    assert_written(r, &(fr_scene_write_desc){.schema = "s.json"},
                   json("{\n"
                        "  '$schema': 's.json',\n"
                        "  'resources': {\n"
                        "    'Weather': {'wind': 0, 'rain': 0, 'eye': 'a'}\n"
                        "  },\n"
                        "  'prefabs': [\n"
                        "    {\n"
                        "      'name': 'p',\n"
                        "      'children': [\n"
                        "        {\n"
                        "          'components': {\n"
                        "            'Vehicle': {}\n"
                        "          }\n"
                        "        }\n"
                        "      ]\n"
                        "    }\n"
                        "  ],\n"
                        "  'entities': [\n"
                        "    {\n"
                        "      'name': 'a',\n"
                        "      'components': {\n"
                        "        'Brain': {'mood': 7, 'layers': ['LAND', 8], 'awake': false},\n"
                        "        'Burning': {'heat': 0},\n"
                        "        'Owner': {'to': '#1'},\n"
                        "        'Point': {'x': 0.1, 'y': 0}\n"
                        "      },\n"
                        "      'children': [\n"
                        "        {\n"
                        "          'components': {\n"
                        "            'Vehicle': {}\n"
                        "          }\n"
                        "        }\n"
                        "      ]\n"
                        "    },\n"
                        "    {},\n"
                        "    {\n"
                        "      'id': '1'\n"
                        "    }\n"
                        "  ]\n"
                        "}\n"));
}

static void the_sample_comes_back_as_the_same_world(fr_registry *r) {
    assert_ok(fr_scene_load_file(level_register(r), SCENES_FOLDER "/sample.json", NULL));
    fixture other;
    assert_int_equal(hash_of(round_trip(r, &other)), hash_of(r));
    assert_ok(fr_scene_write_file(r, NULL, "written_scene.json"));
    const fr_bytes file = read_scene_file("written_scene.json");
    assert_written(other.registry, NULL, file.data);
    free(file.data);
    remove("written_scene.json");
    fixture_close(&other);
}

static void values_come_back_bit_for_bit(fr_registry *r) {
    const uint64_t doubles[] = {0,
                                1,
                                0x8000000000000000,
                                0x000fffffffffffff,
                                0x7fefffffffffffff,
                                0x7ff0000000000000,
                                0xfff0000000000000,
                                0x7ff8000000000000,
                                0xfff8000000000000,
                                0x7ff0000000000001};
    const uint32_t floats[] = {0,          1,          0x80000000, 0x807fffff, 0x7f7fffff,
                               0x7f800000, 0xff800000, 0x7fc00000, 0xffc00000, 0x7f800001};
    uint64_t seed = 16;
    for (size_t i = 0; i < (size_t)300 * test_scale(); i++) {
        uint64_t bits[16];
        for (size_t k = 0; k < COUNT_OF(bits); k++) {
            bits[k] = test_random(&seed) >> (i % 3 == 0 ? test_random_below(&seed, 64) : 0);
        }
        Numbers numbers;
        Route route;
        memcpy(&numbers, bits, sizeof numbers);
        memcpy(&route, bits + 4, sizeof route);
        if (i < COUNT_OF(floats)) {
            memcpy(&numbers.narrow, &floats[i], sizeof(float));
            memcpy(&numbers.wide, &doubles[i], sizeof(double));
        }
        route.guards[0] = route.guards[1] = FR_NO_ENTITY;
        route.label[7] = (char)(i % 2 == 0 ? 0 : route.label[7]);
        FR_CREATE(r, {FR_ID(Numbers), &numbers}, {FR_ID(Route), &route}, {FR_ID(Blob), &bits[15]},
                  {FR_ID(Mood), &bits[14]}, {FR_ID(Layers), &bits[13]});
    }
    fixture other;
    fr_difference difference;
    assert_ok(fr_world_compare(r, round_trip(r, &other), &difference));
    assert_string_equal(difference.text, "");
    fixture_close(&other);
}

/* As many engines set it: the processor takes denormals for zero, and makes none. */
static void so_they_do_where_denormals_are_flushed(fr_registry *r) {
#ifdef __x86_64__
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | 0x8040);
    values_come_back_bit_for_bit(r);
    _mm_setcsr(mode);
#else
    (void)r;
#endif
}

/* The C library is the reference, on digits that the writer would not choose. */
static void decimals_are_rounded_to_the_nearest(fr_registry *r) {
    const char *const hard[] = {"16777217",
                                "1.00000005960464477539062500000000001",
                                "1.000000059604644775390625",
                                "9007199254740993",
                                "1e-46",
                                "8e-46",
                                "3.4028235e38",
                                "1.00000005960464478",
                                "0.000e99999999999"};
    uint64_t seed = 3;
    for (size_t i = 0; i < 1000; i++) {
        char number[64];
        char scene[256];
        snprintf(number, sizeof number, "%u.%ue%d", test_random_below(&seed, 100000),
                 test_random_below(&seed, 1U << (i % 31)), (int)test_random_below(&seed, 60) - 30);
        const char *text = i < COUNT_OF(hard) ? hard[i] : number;
        snprintf(scene, sizeof scene, "{'resources': {'Numbers': {'narrow': %s, 'wide': %s}}}",
                 text, text);
        assert_ok(load_with(r, scene, (fr_scene_desc){0}));
        assert_true(FR_RESOURCE(r, Numbers)->narrow == strtof(text, NULL));
        assert_true(FR_RESOURCE(r, Numbers)->wide == strtod(text, NULL));
    }
    assert_ok(load(r, "{'resources': {'Point': {'x': NaN, 'y': -Infinity}}}"));
    assert_true(isnan(FR_RESOURCE(r, Point)->x) && FR_RESOURCE(r, Point)->y == -INFINITY);
}

static void assert_written_as_by_printf(fr_registry *r, float value) {
    char wanted[64];
    for (int digits = 6; digits == 6 || strtof(wanted + strlen("\"x\": "), NULL) != value;
         digits++) {
        snprintf(wanted, sizeof wanted, "\"x\": %.*g,", digits, (double)value);
    }
    fr_bytes text;
    assert_ok(FR_SET_RESOURCE(r, Point, {value, 0}));
    assert_ok(fr_scene_write(r, NULL, &text));
    if (strstr(text.data, wanted) == NULL) {
        fail_msg("%s is not in %s", wanted, (const char *)text.data);
    }
    fr_bytes_release(r, &text);
}

/* Powers of two have a nearer neighbour below, and powers of ten are where the form changes. */
static void floats_get_the_fewest_digits(fr_registry *r) {
    level_register(r);
    uint64_t seed = 5;
    for (int power = -16; power <= 22; power++) {
        const float edges[] = {ldexpf(1, power), (float)pow(10, power % 8)};
        for (size_t i = 0; i < COUNT_OF(edges); i++) {
            assert_written_as_by_printf(r, nextafterf(edges[i], 0));
            assert_written_as_by_printf(r, -edges[i]);
            assert_written_as_by_printf(r, nextafterf(edges[i], INFINITY));
        }
        for (uint32_t i = 0; i < 50 * test_scale(); i++) {
            const uint32_t bits = i % 23 + 1;
            const uint32_t whole = 1U << bits | test_random_below(&seed, 1U << bits);
            assert_written_as_by_printf(r, ldexpf((float)whole, power - (int)bits));
        }
    }
}

/* Few names, so that paths are often missing, ambiguous or hidden by a nearer one. */
static void handles_survive_in_random_trees(fr_registry *r) {
    const char *const names[] = {NULL, "a", "a", "b", "c", "#1", "\"\\\n"};
    for (uint64_t round = 1; round <= 40; round++) {
        r = suite_reopen((fr_registry_desc){0});
        uint64_t seed = round;
        fr_entity all[16];
        for (uint32_t i = 0; i < COUNT_OF(all); i++) {
            all[i] = FR_CREATE(r, FR_VALUE(Health, {(int32_t)i, 0}));
            fr_entity_set_name(r, all[i], names[test_random_below(&seed, COUNT_OF(names))]);
            const uint32_t parent = test_random_below(&seed, i + 2);
            fr_entity_set_parent(r, all[i], parent < i ? all[parent] : FR_NO_ENTITY);
        }
        for (size_t i = 0; i < COUNT_OF(all); i++) {
            FR_ADD(r, all[i], Owner, {all[test_random_below(&seed, COUNT_OF(all))]});
        }
        fr_prefab_make(r, all[test_random_below(&seed, 4)]);
        fixture other;
        fr_registry *copy = round_trip(r, &other);
        fr_entity copies[COUNT_OF(all)];
        assert_int_equal(fr_entity_list(copy, copies, COUNT_OF(all)), COUNT_OF(all));
        for (size_t i = 0; i < COUNT_OF(all); i++) {
            const fr_entity original = all[FR_GET(copy, copies[i], Health)->hp];
            const fr_entity target = FR_GET(copy, copies[i], Owner)->to;
            assert_int_equal(all[FR_GET(copy, target, Health)->hp], FR_GET(r, original, Owner)->to);
            assert_int_equal(FR_HAS(copy, copies[i], fr_prefab), FR_HAS(r, original, fr_prefab));
        }
        fixture_close(&other);
    }
}

static void a_part_keeps_its_handles_to_the_rest(fr_registry *r) {
    assert_ok(load(
        r,
        "{'resources': {'Weather': {}}, 'entities': [{'name': 'red'}, {'name': 'blue'},"
        " {'name': 'camp', 'children': [{'name': 'a', 'components': {'Route': "
        "{'guards': ['blue', '#r']}}, 'children': [{'name': 'camp', 'children': [{'name': 'b'}]}]},"
        " {'name': 'b', 'id': 'r'}]}]}"));
    const fr_entity part[] = {at(r, "camp/a/camp"), at(r, "camp/a"), at(r, "camp/a")};
    fr_scene_write_desc desc = {part, .entity_count = 3};
    fr_bytes text;
    assert_ok(fr_scene_write(r, &desc, &text));
    assert_non_null(strstr(text.data, json("'guards': ['blue', '/camp/b']")));
    assert_null(strstr(text.data, "Weather"));
    assert_ok(fr_scene_load(r, text.data, text.size, NULL));
    fr_bytes_release(r, &text);
    assert_int_equal(fr_entity_count(r), 7 + 3);
    assert_int_equal(FR_GET(r, at(r, "a"), Route)->guards[1], at(r, "camp/b"));

    fr_entity_destroy(r, at(r, "blue"));
    fr_entity_set_name(r, at(r, "camp/b"), NULL);
    assert_result(fr_scene_write(r, &desc, &text), FR_ERROR_STATE);
    assert_last_error(FR_ERROR_STATE, "set clear_outside_handles");
    assert_null(text.data);
    desc.clear_outside_handles = true;
    assert_ok(fr_scene_write(r, &desc, &text));
    assert_non_null(strstr(text.data, json("'guards': [null, null]")));
    fr_bytes_release(r, &text);
    fr_entity_destroy(r, part[0]);
    assert_result(fr_scene_write(r, &desc, &text), FR_ERROR_STALE);
}

static void what_a_scene_cannot_hold_is_refused_by_name(fr_registry *r) {
    owned_register(r, suite_ledger());
    const fr_entity entity = FR_CREATE(r, FR_ZERO(Owned));
    assert_ok(fr_scene_write(r, NULL, NULL));
    FR_ADD(r, entity, Owned, owned_make(suite_ledger(), 1));
    assert_result(fr_scene_write(r, NULL, NULL), FR_ERROR_STATE);
    assert_last_error(FR_ERROR_STATE, "Owned owns something");
    assert_result(fr_scene_write_file(r, NULL, NULL), FR_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_text_has_one_component_a_line),
        TEST(the_sample_comes_back_as_the_same_world),
        TEST(values_come_back_bit_for_bit),
        TEST(so_they_do_where_denormals_are_flushed),
        TEST(decimals_are_rounded_to_the_nearest),
        TEST(floats_get_the_fewest_digits),
        TEST(handles_survive_in_random_trees),
        TEST(a_part_keeps_its_handles_to_the_rest),
        TEST(what_a_scene_cannot_hold_is_refused_by_name),
    };
    return suite_run(tests, COUNT_OF(tests), 1);
}
