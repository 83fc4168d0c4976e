/* Every kind of number loaded as every other: the value arrives exactly, or the load is refused. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "game.h"

typedef union Number {
    bool flag;
    char letter;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} Number;
FR_TYPE(Number);

typedef enum kind {
    FLAG,
    LETTER,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    KINDS
} kind;

static const fr_field fields[KINDS] = {
    FR_FIELD(Number, flag), FR_FIELD(Number, letter), FR_FIELD(Number, i8),  FR_FIELD(Number, i16),
    FR_FIELD(Number, i32),  FR_FIELD(Number, i64),    FR_FIELD(Number, u8),  FR_FIELD(Number, u16),
    FR_FIELD(Number, u32),  FR_FIELD(Number, u64),    FR_FIELD(Number, f32), FR_FIELD(Number, f64),
};

/* Sets of the kinds that can hold a value. */
enum {
    REALS = 1 << F32 | 1 << F64,
    FROM_I64 = 1 << I64,
    FROM_I32 = 1 << I32 | FROM_I64,
    FROM_I16 = 1 << I16 | FROM_I32,
    FROM_I8 = 1 << I8 | FROM_I16,
    FROM_U64 = 1 << U64,
    FROM_U32 = 1 << U32 | FROM_U64,
    FROM_U16 = 1 << U16 | FROM_U32,
    FROM_U8 = 1 << U8 | FROM_U16,
    ALL = (1 << KINDS) - 1
};

/* A value, as an integer in two's complement and as a real, and the kinds that hold it. */
typedef struct number_case {
    uint64_t bits;
    double real;
    unsigned kinds;
} number_case;

/* clang-format off */
#define WHOLE(value, kinds) {(uint64_t)(value), (double)(value), kinds}
/* clang-format on */

static const number_case cases[] = {
    WHOLE(0, ALL),
    WHOLE(1, ALL),
    WHOLE(2, ALL - (1 << FLAG)),
    WHOLE(127, ALL - (1 << FLAG)),
    WHOLE(128, FROM_I16 | FROM_U8 | REALS),
    WHOLE(255, FROM_I16 | FROM_U8 | REALS),
    WHOLE(256, FROM_I16 | FROM_U16 | REALS),
    WHOLE(-1, FROM_I8 | REALS),
    WHOLE(-128, FROM_I8 | REALS),
    WHOLE(-129, FROM_I16 | REALS),
    WHOLE(32768, FROM_I32 | FROM_U16 | REALS),
    WHOLE(-32769, FROM_I32 | REALS),
    WHOLE(65536, FROM_I32 | FROM_U32 | REALS),
    WHOLE(16777217, FROM_I32 | FROM_U32 | 1 << F64),
    WHOLE(INT32_MIN, FROM_I32 | REALS),
    WHOLE(UINT32_MAX, FROM_I64 | FROM_U32 | 1 << F64),
    WHOLE(4294967296, FROM_I64 | FROM_U64 | REALS),
    WHOLE(9007199254740993, FROM_I64 | FROM_U64),
    WHOLE(INT64_MAX, FROM_I64 | FROM_U64),
    WHOLE(INT64_MIN, FROM_I64 | REALS),
    WHOLE(9223372036854775808U, FROM_U64 | REALS),
    WHOLE(UINT64_MAX, FROM_U64),
    {0, 0x1p64, REALS},
    {0, -0.5, REALS},
    {0, 0.1, 1 << F64},
    {0, 1e300, 1 << F64},
    {0, 1e-300, 1 << F64},
    {0, -INFINITY, REALS},
    {0, NAN, REALS},
};

static Number number_of(const number_case *value, kind as) {
    Number number = {.u64 = 0};
    if (as == F32) {
        number.f32 = (float)value->real;
    } else if (as == F64) {
        number.f64 = value->real;
    } else {
        memcpy(&number, &value->bits, fields[as].size);
    }
    return number;
}

static void describe_as(fr_registry *r, kind as) {
    fr_field field = fields[as];
    field.name = "value";
    assert_ok(FR_DESCRIBE(r, Number, field));
}

/* Gives the result of the load, and leaves the resource as loaded. */
static fr_result convert(fr_registry *r, Number number, kind from, kind to) {
    describe_as(r, from);
    assert_ok(FR_SET_RESOURCE(r, Number, number));
    const fr_bytes bytes = save_of(r);
    assert_ok(fr_resource_remove(r, FR_ID(Number)));
    describe_as(r, to);
    const fr_result result = fr_world_load(r, bytes.data, bytes.size, NULL);
    free(bytes.data);
    return result;
}

static void a_number_arrives_exactly_or_not_at_all(void **state) {
    (void)state;
    fixture f;
    fr_registry *r = fixture_open(&f, (fr_registry_desc){.thread_count = 1});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (kind from = 0; from < KINDS; from++) {
            for (kind to = 0; (cases[i].kinds >> from & 1) != 0 && to < KINDS; to++) {
                const bool fits = (cases[i].kinds >> to & 1) != 0;
                const fr_result result = convert(r, number_of(&cases[i], from), from, to);
                if (result != (fits ? FR_OK : FR_ERROR_FORMAT) ||
                    (fits && FR_RESOURCE(r, Number)->u64 != number_of(&cases[i], to).u64)) {
                    fail_msg("%g from %s to %s: %s", cases[i].real, fields[from].name,
                             fields[to].name, fr_result_name(result));
                }
            }
        }
    }
    fixture_close(&f);
}

static void a_char_past_ascii_is_no_number(void **state) {
    (void)state;
    fixture f;
    fr_registry *r = fixture_open(&f, (fr_registry_desc){.thread_count = 1});
    assert_result(convert(r, (Number){.u8 = 200}, LETTER, I32), FR_ERROR_FORMAT);
    assert_last_error(FR_ERROR_FORMAT, "`value` of Number was saved as char and is now int32_t");
    assert_ok(convert(r, (Number){.u8 = 200}, LETTER, LETTER));
    assert_int_equal(FR_RESOURCE(r, Number)->u8, 200);
    fixture_close(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_arrives_exactly_or_not_at_all),
        cmocka_unit_test(a_char_past_ascii_is_no_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
