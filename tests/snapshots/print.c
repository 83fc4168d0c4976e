/* Values as text. */
#include <math.h>

#include "sample.h"

static void assert_prints(fr_registry *r, fr_type type, const void *value, const char *expected) {
    char text[512];
    const size_t length = fr_value_print(r, type, value, text, sizeof text);
    assert_int_equal(length, strlen(expected));
    assert_string_equal(text, expected);
}

/* At an odd offset, as in a packed struct. */
static void assert_field_prints(fr_registry *r, fr_field_kind kind, const void *values, size_t size,
                                size_t count, const char *expected) {
    char bytes[64] = {0};
    memcpy(bytes + 1, values, size * count);
    const fr_field field = {"v", kind, 0, 1, size, count};
    const fr_type type = fr_type_define("Packed", sizeof bytes, 1);
    assert_ok(
        fr_layout_register(r, &(fr_layout_desc){.type = type, .fields = &field, .field_count = 1}));
    assert_prints(r, type, bytes, expected);
}

static void structs_and_arrays_nest(void **state) {
    sample *s = *state;
    Car car;
    make_car(&car, 0xee);
    car.wheels[1].maker = (fr_entity)7 << 32 | 12;
    assert_prints(s->r, FR_ID(Car), &car,
                  "{plate: \"FR 1\", gear: -1, wheels: [{bolts: 5, radius: 0.5, maker: none}, "
                  "{bolts: 5, radius: 0.5, maker: #12.7}, {bolts: 5, radius: 0.5, maker: none}], "
                  "parked: true, fuel: 0.1}");
}

static void fields_come_in_the_order_they_were_listed(void **state) {
    sample *s = *state;
    assert_ok(FR_DESCRIBE(s->r, Position, FR_FIELD(Position, y), FR_FIELD(Position, x)));
    assert_prints(s->r, FR_ID(Position), &(Position){1, 2, 3}, "{y: 2, x: 1}");
}

static void integers_print_to_their_limits(void **state) {
    fr_registry *r = ((sample *)*state)->r;
    assert_field_prints(r, FR_FIELD_SIGNED, (int8_t[]){-128, 127}, 1, 2, "{v: [-128, 127]}");
    assert_field_prints(r, FR_FIELD_SIGNED, &(int32_t){-5}, 4, 1, "{v: -5}");
    assert_field_prints(r, FR_FIELD_SIGNED, &(int64_t){INT64_MIN}, 8, 1,
                        "{v: -9223372036854775808}");
    assert_field_prints(r, FR_FIELD_UNSIGNED, &(uint16_t){65535}, 2, 1, "{v: 65535}");
    assert_field_prints(r, FR_FIELD_UNSIGNED, &(uint64_t){UINT64_MAX}, 8, 1,
                        "{v: 18446744073709551615}");
    assert_field_prints(r, FR_FIELD_BOOL, (uint8_t[]){0, 1, 2}, 1, 3, "{v: [false, true, true]}");
}

static void neighbouring_floats_print_differently(void **state) {
    fr_registry *r = ((sample *)*state)->r;
    assert_field_prints(r, FR_FIELD_FLOAT, (float[]){0.1f, nextafterf(0.1f, 1), -0.0f, 1e20f}, 4, 4,
                        "{v: [0.1, 0.10000001, -0, 1e+20]}");
    assert_field_prints(r, FR_FIELD_FLOAT, (double[]){0.3, nextafter(0.3, 1), NAN, -INFINITY}, 8, 4,
                        "{v: [0.3, 0.30000000000000004, nan, -inf]}");
}

static void text_is_escaped_and_needs_no_terminator(void **state) {
    fr_registry *r = ((sample *)*state)->r;
    assert_field_prints(r, FR_FIELD_CHAR, "a\"\\\n\xc3\xa9", 1, 6,
                        "{v: \"a\\\"\\\\\\x0a\xc3\xa9\"}");
    assert_field_prints(r, FR_FIELD_CHAR, "a\0b", 1, 3, "{v: \"a\"}");
    assert_field_prints(r, FR_FIELD_CHAR, "'", 1, 1, "{v: '\\''}");
    assert_field_prints(r, FR_FIELD_CHAR, "\xc3", 1, 1, "{v: '\\xc3'}");
}

static void other_types_print_as_bytes_and_null_as_zeroes(void **state) {
    sample *s = *state;
    assert_prints(s->r, FR_ID(Health), &(Health){0x01ff}, "ff 01 00 00");
    assert_prints(s->r, FR_ID(Health), NULL, "00 00 00 00");
    assert_prints(s->r, FR_ID(Enemy), NULL, "{}");
    assert_prints(s->r, FR_ID(Wheel), NULL, "{bolts: 0, radius: 0, maker: none}");
}

static void what_does_not_fit_is_cut_off_but_counted(void **state) {
    sample *s = *state;
    const char whole[] = "{bolts: 0, radius: 0, maker: none}";
    assert_int_equal(fr_value_print(s->r, FR_ID(Wheel), NULL, NULL, 0), strlen(whole));
    for (size_t capacity = 1; capacity <= sizeof whole; capacity++) {
        char text[sizeof whole + 1];
        memset(text, '!', sizeof text);
        assert_int_equal(fr_value_print(s->r, FR_ID(Wheel), NULL, text, capacity), strlen(whole));
        assert_memory_equal(text, whole, capacity - 1);
        assert_memory_equal(text + capacity - 1, "\0!", 2);
    }
}

static void a_failure_leaves_the_text_empty(void **state) {
    sample *s = *state;
    char text[] = "old";
    assert_int_equal(fr_value_print(s->r, 0, NULL, text, sizeof text), 0);
    assert_last_error(FR_ERROR_ARGUMENT, "fr_value_print");
    assert_string_equal(text, "");
    assert_int_equal(fr_value_print(s->r, FR_ID(Wheel), NULL, NULL, 8), 0);
    assert_last_error(FR_ERROR_ARGUMENT, "`text` is NULL");
    assert_int_equal(s->f.errors, 2);
    assert_int_equal(fr_value_print(NULL, FR_ID(Wheel), NULL, text, sizeof text), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(structs_and_arrays_nest),
        SAMPLE_TEST(fields_come_in_the_order_they_were_listed),
        SAMPLE_TEST(integers_print_to_their_limits),
        SAMPLE_TEST(neighbouring_floats_print_differently),
        SAMPLE_TEST(text_is_escaped_and_needs_no_terminator),
        SAMPLE_TEST(other_types_print_as_bytes_and_null_as_zeroes),
        SAMPLE_TEST(what_does_not_fit_is_cut_off_but_counted),
        SAMPLE_TEST(a_failure_leaves_the_text_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
