/* A strict check of JSON text, by RFC 8259 and with well-formed UTF-8. */
#ifndef TESTS_JSON_H
#define TESTS_JSON_H

#include <stdbool.h>
#include <stddef.h>

/* `text[size]` must be a zero byte. */
bool json_is_valid(const char *text, size_t size);

#endif
