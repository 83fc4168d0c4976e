#include "json.h"

#include <string.h>

/* Each function takes what it names from the front of the text, or returns false. */
typedef const unsigned char *cursor;

static bool take_one_of(cursor *at, const char *characters) {
    if (**at == '\0' || strchr(characters, **at) == NULL) {
        return false;
    }
    ++*at;
    return true;
}

static bool take_run(cursor *at, const char *characters) {
    const size_t length = strspn((const char *)*at, characters);
    *at += length;
    return length > 0;
}

static bool take_word(cursor *at, const char *word) {
    const bool found = strncmp((const char *)*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static bool take_token(cursor *at, const char *token) {
    take_run(at, " \t\r\n");
    return take_word(at, token);
}

static bool take_number(cursor *at) {
    const char *digits = "0123456789";
    take_word(at, "-");
    if ((!take_word(at, "0") && !take_run(at, digits)) ||
        (take_word(at, ".") && !take_run(at, digits))) {
        return false;
    }
    if (take_one_of(at, "eE")) {
        take_one_of(at, "+-");
        return take_run(at, digits);
    }
    return true;
}

static bool take_escape(cursor *at) {
    if (!take_word(at, "u")) {
        return take_one_of(at, "\"\\/bfnrt");
    }
    for (int digit = 0; digit < 4; digit++) {
        if (!take_one_of(at, "0123456789abcdefABCDEF")) {
            return false;
        }
    }
    return true;
}

static bool take_code_point(cursor *at) {
    static const unsigned long smallest[] = {0x20, 0x80, 0x800, 0x10000};
    const unsigned lead = *(*at)++;
    if ((lead >= 0x80 && lead < 0xc0) || lead >= 0xf8) {
        return false;
    }
    const unsigned extra = (unsigned)(lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    unsigned long value = extra == 0 ? lead : lead & (0x3fU >> extra);
    for (unsigned i = 0; i < extra; i++) {
        if ((**at & 0xc0U) != 0x80) {
            return false;
        }
        value = value << 6 | (*(*at)++ & 0x3fU);
    }
    return value >= smallest[extra] && value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
}

static bool take_rest_of_string(cursor *at) {
    while (!take_word(at, "\"")) {
        if (!(take_word(at, "\\") ? take_escape(at) : take_code_point(at))) {
            return false;
        }
    }
    return true;
}

static bool take_value(cursor *at);

static bool take_member(cursor *at) {
    return take_token(at, "\"") && take_rest_of_string(at) && take_token(at, ":") && take_value(at);
}

static bool take_items(cursor *at, bool (*take_item)(cursor *at), const char *end) {
    if (take_token(at, end)) {
        return true;
    }
    do {
        if (!take_item(at)) {
            return false;
        }
    } while (take_token(at, ","));
    return take_token(at, end);
}

static bool take_value(cursor *at) {
    if (take_token(at, "{")) {
        return take_items(at, take_member, "}");
    }
    if (take_word(at, "[")) {
        return take_items(at, take_value, "]");
    }
    if (take_word(at, "\"")) {
        return take_rest_of_string(at);
    }
    return take_word(at, "true") || take_word(at, "false") || take_word(at, "null") ||
           take_number(at);
}

bool json_is_valid(const char *text, size_t size) {
    cursor at = (cursor)text;
    return take_value(&at) && take_token(&at, "") && at == (cursor)text + size;
}
