#include "scene/write/output.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/scope/report.h"
#include "base/text.h"
#include "persist/save/encode.h"

void fr_output_open(fr_json_writer *writer, fr_component_manager *components) {
    *writer = (fr_json_writer){.text = {.env = components->env}, .components = components};
    fr_writer_extend(&writer->text, FR_BYTES_PREFIX);
}

fr_result fr_output_close(fr_json_writer *writer, fr_bytes *bytes) {
    fr_writer_append(&writer->text, "", 1);
    if (writer->failure != FR_OK ||
        fr_output_fail(writer, fr_writer_check(&writer->text)) != FR_OK) {
        fr_writer_release(&writer->text);
        return writer->failure;
    }
    char *block = writer->text.bytes.items;
    memcpy(block, &(uint64_t){writer->text.bytes.capacity}, sizeof(uint64_t));
    *bytes = (fr_bytes){block + FR_BYTES_PREFIX, writer->text.bytes.count - FR_BYTES_PREFIX - 1};
    return FR_OK;
}

void fr_output_put(fr_json_writer *writer, const char *text) {
    fr_writer_append(&writer->text, text, strlen(text));
}

void fr_output_format(fr_json_writer *writer, const char *format, ...) {
    char text[101];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fr_output_put(writer, text);
}

/* How many bytes from there on are ASCII that needs no escape. */
static size_t plain_length(const char *text, size_t size) {
    size_t at = 0;
    while (at < size && text[at] >= ' ' && text[at] <= '~' && text[at] != '"' && text[at] != '\\') {
        at++;
    }
    return at;
}

static void put_escaped(fr_json_writer *writer, const char *text, size_t size) {
    static const char lettered[] = "\"\\\n\r\t";
    for (size_t at = 0; at < size;) {
        const size_t run = plain_length(text + at, size - at);
        if (run > 0) {
            fr_writer_append(&writer->text, text + at, run);
            at += run;
            continue;
        }
        const unsigned char byte = (unsigned char)text[at];
        const size_t length = fr_utf8_length((const unsigned char *)text + at, size - at);
        const char *escaped = byte != 0 ? strchr(lettered, byte) : NULL;
        if (escaped != NULL) {
            fr_output_format(writer, "\\%c", "\"\\nrt"[escaped - lettered]);
        } else if (length == 0 || byte < ' ' || byte == 0x7f) {
            fr_output_format(writer, "\\u%04x", length == 0 ? 0xdc00U + byte : byte);
        } else {
            fr_writer_append(&writer->text, text + at, length);
        }
        at += fr_max(length, 1);
    }
}

void fr_output_string(fr_json_writer *writer, const char *text, size_t size) {
    fr_output_put(writer, "\"");
    put_escaped(writer, text, size);
    fr_output_put(writer, "\"");
}

/* With a plain $ in front, a load would pass over it. */
void fr_output_key(fr_json_writer *writer, const char *key) {
    fr_output_put(writer, *key == '$' ? "\"\\u0024" : "\"");
    key += *key == '$';
    put_escaped(writer, key, strlen(key));
    fr_output_put(writer, "\": ");
}

bool fr_output_item(fr_json_writer *writer, const char *key) {
    if (writer->failure != FR_OK) {
        return false;
    }
    const bool alone = writer->depth == writer->hook_depth;
    if (alone && writer->follows) {
        fr_output_fail(writer, fr_raise(FR_ERROR_ARGUMENT, "a `write` hook wrote a second value; "
                                                           "put them in an array or an object"));
    } else if ((key != NULL) != (!alone && writer->keyed[writer->depth])) {
        fr_output_fail(writer, fr_raise(FR_ERROR_ARGUMENT, "a `write` hook must give a key to each "
                                                           "item of an object, and to no other"));
    }
    fr_output_put(writer, writer->follows ? ", " : "");
    if (key != NULL) {
        fr_output_key(writer, key);
    }
    writer->follows = true;
    return writer->failure == FR_OK;
}

void fr_output_begin(fr_json_writer *writer, fr_json_kind kind) {
    if (writer->failure == FR_OK && writer->depth == FR_MAX_VALUE_DEPTH) {
        fr_output_fail(writer,
                       fr_raise(FR_ERROR_LIMIT, "a value nests more than %u deep; flatten it",
                                FR_MAX_VALUE_DEPTH));
    }
    if (writer->failure == FR_OK) {
        writer->keyed[++writer->depth] = kind == FR_JSON_OBJECT;
        writer->follows = false;
        fr_output_put(writer, kind == FR_JSON_OBJECT ? "{" : "[");
    }
}

void fr_output_end(fr_json_writer *writer) {
    if (writer->failure == FR_OK && writer->depth == writer->hook_depth) {
        fr_output_fail(writer, fr_raise(FR_ERROR_ARGUMENT,
                                        "a `write` hook called fr_json_end without fr_json_begin"));
    }
    if (writer->failure == FR_OK) {
        fr_output_put(writer, writer->keyed[writer->depth--] ? "}" : "]");
        writer->follows = true;
    }
}

/* ---- For hooks. The write reports a failure, once the hook has returned. ---- */

fr_result fr_json_write_text(fr_json_writer *writer, const char *key, const char *text,
                             size_t size) {
    if (writer == NULL) {
        return fr_report(NULL, __func__, fr_null_argument("writer"));
    }
    if (fr_output_item(writer, key) && text != NULL) {
        fr_output_string(writer, text, size);
    } else {
        fr_output_put(writer, "null");
    }
    return writer->failure;
}

fr_result fr_json_begin(fr_json_writer *writer, const char *key, fr_json_kind kind) {
    if (writer == NULL) {
        return fr_report(NULL, __func__, fr_null_argument("writer"));
    }
    if (fr_output_item(writer, key) && kind != FR_JSON_ARRAY && kind != FR_JSON_OBJECT) {
        return fr_output_fail(
            writer,
            fr_raise(FR_ERROR_ARGUMENT, "fr_json_begin takes FR_JSON_ARRAY or FR_JSON_OBJECT"));
    }
    fr_output_begin(writer, kind);
    return writer->failure;
}

fr_result fr_json_end(fr_json_writer *writer) {
    if (writer == NULL) {
        return fr_report(NULL, __func__, fr_null_argument("writer"));
    }
    fr_output_end(writer);
    return writer->failure;
}
