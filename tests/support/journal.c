#include "journal.h"

#include <stdio.h>
#include <string.h>

enum {
    JOURNAL_BYTES = 4096
};

static char journal[JOURNAL_BYTES];

void note(const char *format, ...) {
    size_t length = strlen(journal);
    if (length > 0 && length + 1 < sizeof journal) {
        journal[length++] = ' ';
    }
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(journal + length, sizeof journal - length, format, arguments);
    va_end(arguments);
}

void journal_clear(void) {
    journal[0] = '\0';
}

const char *journal_take(void) {
    static char taken[JOURNAL_BYTES];
    memcpy(taken, journal, sizeof taken);
    journal_clear();
    return taken;
}
