#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

fr_result fr_check_name(const char *name, const char *what) {
    if (name == NULL || *name == '\0') {
        return fr_raise(FR_ERROR_ARGUMENT, "%s needs a name; it is NULL or empty", what);
    }
    for (size_t length = 1; length <= FR_MAX_NAME; length++) {
        if (name[length] == '\0') {
            return FR_OK;
        }
    }
    return fr_raise(FR_ERROR_LIMIT, "the name \"%.40s...\" of %s is over %d bytes; shorten it",
                    name, what, FR_MAX_NAME);
}

size_t fr_utf8_length(const unsigned char *text, size_t available) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = 0;
    while (length < 5 && (text[0] << length & 0x80) != 0) {
        length++;
    }
    if (length < 2 || length > 4 || length > available) {
        return length == 0;
    }
    uint32_t code = text[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

fr_text fr_text_over(char *chars, size_t capacity) {
    if (capacity > 0) {
        chars[0] = '\0';
    }
    return (fr_text){chars, capacity, 0};
}

void fr_text_add(fr_text *text, const char *format, ...) {
    const size_t room = text->length < text->capacity ? text->capacity - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    const int added =
        vsnprintf(room > 0 ? text->chars + text->length : NULL, room, format, arguments);
    va_end(arguments);
    text->length += added > 0 ? (size_t)added : 0;
}

/* `digits` with a point before the last `places` of them. */
static fr_real_text with_point(bool negative, uint64_t digits, size_t places) {
    char reversed[sizeof(fr_real_text)];
    size_t count = 0;
    for (; digits != 0 || count <= places; digits /= 10) {
        reversed[count++] = (char)('0' + digits % 10);
    }
    fr_real_text text = {"-"};
    for (char *next = text.chars + negative; count > 0;) {
        if (count == places) {
            *next++ = '.';
        }
        *next++ = reversed[--count];
    }
    return text;
}

/* The fewest places that read back as the float, which is from 1e-4 up to 1e6 in size. It is then
 * a whole number over 2^4 to 2^37, and needs at most twelve places, so all products fit in 64 bits.
 * No decimal that short lies halfway between two floats, and the narrower gap below a power of two
 * changes no float's digits. */
static fr_real_text text_of_plain_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    const uint32_t shift = 127 + 23 - (bits >> 23 & 0xffU); /* by the bias and the fraction */
    const uint64_t half = (uint64_t)1 << (shift - 1);
    uint64_t scaled = (bits & 0x7fffffU) | 0x800000U;
    uint64_t gap = 1; /* to the next float, on the same scale */
    for (size_t places = 0;; places++, scaled *= 10, gap *= 10) {
        const uint64_t below = scaled >> shift;
        const uint64_t rest = scaled - (below << shift);
        const bool rounds_up = rest + below % 2 > half; /* a tie goes to the even one */
        if (2 * (rounds_up ? 2 * half - rest : rest) < gap) {
            return with_point(value < 0, below + rounds_up, places);
        }
    }
}

fr_real_text fr_text_of_real(double value, bool single) {
    if (single && fabs(value) >= 1e-4 && fabs(value) < 1e6) {
        return text_of_plain_float((float)value);
    }
    fr_real_text text = {"nan"};
    char *digits = text.chars;
    for (int count = single ? FLT_DIG : DBL_DIG; !isnan(value) && count <= DBL_DECIMAL_DIG;
         count++) {
        snprintf(digits, sizeof text.chars, "%.*g", count, value);
        /* By their bits, as the processor may be set to take denormals for zero. */
        const double again[2] = {single ? (double)strtof(digits, NULL) : strtod(digits, NULL),
                                 value};
        uint64_t bits[2];
        memcpy(bits, again, sizeof bits);
        if (bits[0] == bits[1]) {
            break;
        }
    }
    /* The locale's separator may be several bytes long. */
    char *point = digits + strspn(digits, "+-0123456789aefin");
    if (*point != '\0') {
        const char *fraction = point + strcspn(point, "0123456789");
        memmove(point + 1, fraction, strlen(fraction) + 1);
        *point = '.';
    }
    return text;
}
