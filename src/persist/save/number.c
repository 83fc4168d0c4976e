#include "persist/save/number.h"

#include <float.h>
#include <math.h>

#include "base/bytes.h"

/* Any value of any integer type. */
typedef struct integer {
    uint64_t magnitude;
    bool negative;
} integer;

/* Whether char is signed depends on the platform, so only these values mean a number. */
#define MAX_CHAR 127U
#define TWO_TO_THE_64 0x1p64

/* fr_entity is a uint64_t, so a description may well have called it that. */
static bool can_be_handle(const fr_field *field) {
    return field->kind == FR_FIELD_ENTITY || (field->kind == FR_FIELD_UNSIGNED && field->size == 8);
}

bool fr_number_convertible(const fr_field *to, const fr_field *from) {
    if (to->kind == FR_FIELD_STRUCT || from->kind == FR_FIELD_STRUCT) {
        return to->kind == from->kind;
    }
    return (to->kind != FR_FIELD_ENTITY && from->kind != FR_FIELD_ENTITY) ||
           (can_be_handle(to) && can_be_handle(from));
}

static uint64_t all_bits(size_t size) {
    return UINT64_MAX >> (64 - 8 * size);
}

static bool holds_integer(const fr_field *field, integer value) {
    const uint64_t most = all_bits(field->size);
    if (field->kind == FR_FIELD_SIGNED) {
        return value.magnitude <= most / 2 + value.negative;
    }
    const uint64_t most_of_byte = field->kind == FR_FIELD_BOOL ? 1 : MAX_CHAR;
    const bool byte = field->kind == FR_FIELD_BOOL || field->kind == FR_FIELD_CHAR;
    return !value.negative && value.magnitude <= (byte ? most_of_byte : most);
}

static integer read_integer(const fr_field *field, const char *in) {
    uint64_t bits = 0;
    memcpy(&bits, in, field->size);
    const uint64_t mask = all_bits(field->size);
    const bool negative = field->kind == FR_FIELD_SIGNED && bits > mask / 2;
    return (integer){negative ? (0 - bits) & mask : bits, negative};
}

static double read_real(const fr_field *field, const char *in) {
    float narrow;
    double wide;
    if (field->size == sizeof narrow) {
        memcpy(&narrow, in, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, in, sizeof wide);
    return wide;
}

static bool write_integer(const fr_field *field, char *out, integer value) {
    if (!holds_integer(field, value)) {
        return false;
    }
    const uint64_t bits = value.negative ? 0 - value.magnitude : value.magnitude;
    memcpy(out, &bits, field->size);
    return true;
}

static bool write_real(const fr_field *field, char *out, double value) {
    if (field->size == sizeof value) {
        memcpy(out, &value, sizeof value);
        return true;
    }
    if (isfinite(value) && (fabs(value) > FLT_MAX || (double)(float)value != value)) {
        return false;
    }
    const float narrow = (float)value;
    memcpy(out, &narrow, sizeof narrow);
    return true;
}

static bool convert_real(const fr_field *to, char *out, double value) {
    if (to->kind == FR_FIELD_FLOAT) {
        return write_real(to, out, value);
    }
    const double magnitude = fabs(value);
    return magnitude < TWO_TO_THE_64 && (double)(uint64_t)magnitude == magnitude &&
           write_integer(to, out, (integer){(uint64_t)magnitude, value < 0});
}

static bool convert_integer(const fr_field *to, char *out, integer value) {
    if (to->kind != FR_FIELD_FLOAT) {
        return write_integer(to, out, value);
    }
    const double magnitude = (double)value.magnitude;
    return magnitude < TWO_TO_THE_64 && (uint64_t)magnitude == value.magnitude &&
           write_real(to, out, value.negative ? -magnitude : magnitude);
}

bool fr_number_convert(const fr_field *to, char *out, const fr_field *from, const char *in) {
    if (from->kind == FR_FIELD_FLOAT) {
        return convert_real(to, out, read_real(from, in));
    }
    const integer value = read_integer(from, in);
    return holds_integer(from, value) && convert_integer(to, out, value);
}

void fr_end_resized_text(char *text, size_t count, size_t saved_count) {
    const size_t length = fr_min(saved_count, count - 1);
    memset(text + length, 0, count - length);
}

void fr_number_describe(fr_text *text, const fr_field *field) {
    static const char *const names[] = {
        [FR_FIELD_BOOL] = "bool",     [FR_FIELD_CHAR] = "char",   [FR_FIELD_SIGNED] = "int",
        [FR_FIELD_UNSIGNED] = "uint", [FR_FIELD_FLOAT] = "float", [FR_FIELD_ENTITY] = "fr_entity",
        [FR_FIELD_STRUCT] = "struct",
    };
    const bool wide = field->kind == FR_FIELD_FLOAT && field->size == sizeof(double);
    fr_text_add(text, "%s", wide ? "double" : names[field->kind]);
    if (field->kind == FR_FIELD_SIGNED || field->kind == FR_FIELD_UNSIGNED) {
        fr_text_add(text, "%zu_t", 8 * field->size);
    }
    if (field->count > 1) {
        fr_text_add(text, "[%zu]", field->count);
    }
}
