/* JSON as people save it: with comments and trailing commas, in UTF-8 or UTF-16. A document is one
 * array of tokens in the order of the text. An array's items follow it, and so do an object's, each
 * as a key and a value. Keys that begin with $ are left out, and no object has a key twice. */
#ifndef FR_BASE_JSON_DOCUMENT_H
#define FR_BASE_JSON_DOCUMENT_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"

#define FR_MAX_JSON_BYTES ((size_t)1000 << 20)
#define FR_MAX_JSON_DEPTH 2400U

typedef struct fr_token {
    uint32_t at;   /* in the text */
    uint32_t size; /* a string's or number's bytes, a container's items, or 1 for true */
    /* How many tokens a container is made of. In a string it is 0, and for its reader to use. */
    unsigned span : 29;
    unsigned kind : 3;
} fr_token;

/* Starts as {memory, source}. */
typedef struct fr_document {
    fr_memory *memory;
    const char *source; /* for messages */
    bool quiet;         /* failures are then returned, and not raised */
    const char *text;   /* UTF-8 without a byte-order mark; it may be the caller's */
    size_t size;
    FR_ARRAY_OF(char) converted; /* holds `text`, if that was UTF-16 */
    /* The text again, with each string unescaped where it stood and followed by a zero. */
    FR_ARRAY_OF(char) chars;
    FR_ARRAY_OF(fr_token) tokens;
} fr_document;

void fr_document_release(fr_document *document);

FR_COLD FR_PRINTF(4, 5) void fr_document_error(const fr_document *document, size_t at,
                                               fr_result result, const char *format, ...);
/* fr_raise, with "source:line:column: " before the message. */
#define fr_raise_at(document, token, result, ...)                                                  \
    (fr_document_error(document, (token)->at, result, __VA_ARGS__), (fr_result)(result))

/* For messages: "an object". */
const char *fr_json_kind_name(unsigned kind);

static inline fr_token *fr_token_after(const fr_token *token) {
    return (fr_token *)token + (token->kind >= FR_JSON_ARRAY ? token->span : 1);
}

static inline const char *fr_token_text(const fr_document *document, const fr_token *token) {
    return document->chars.items + token->at + (token->kind == FR_JSON_STRING);
}

static inline bool fr_token_is(const fr_document *document, const fr_token *string,
                               const char *text) {
    const size_t size = strlen(text);
    return string->size == size && memcmp(fr_token_text(document, string), text, size) == 0;
}

#define FR_EACH_ITEM(item, array)                                                                  \
    for (const fr_token *item = (array) + 1; (item) < (array) + (array)->span;                     \
         (item) = fr_token_after(item))
/* The value of `key` is `key + 1`. */
#define FR_EACH_KEY(key, object)                                                                   \
    for (fr_token *key = (fr_token *)(object) + 1; (key) < (object) + (object)->span;              \
         (key) = fr_token_after((key) + 1))

/* NULL if it has no such key, or is no object. */
const fr_token *fr_token_member(const fr_document *document, const fr_token *object,
                                const char *key);
/* Equal for values that differ only in layout and in the order of keys. `ignored` is NULL, or a
 * key of the outermost object that does not count. */
uint64_t fr_token_hash(const fr_document *document, const fr_token *token, const char *ignored);

#endif
