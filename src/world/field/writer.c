#include "world/field/writer.h"

#include "base/scope/report.h"

char *fr_writer_extend(fr_writer *writer, size_t size) {
    const size_t count = writer->bytes.count;
    if (writer->failure != FR_OK) {
        return NULL;
    }
    if (size > FR_MAX_ALLOCATION ||
        !FR_RESERVE(&writer->env->memory, &writer->bytes, count + size)) {
        writer->failure = FR_ERROR_MEMORY;
        return NULL;
    }
    writer->bytes.count += size;
    return writer->bytes.items + count;
}

bool fr_writer_append(fr_writer *writer, const void *bytes, size_t size) {
    char *room = size > 0 ? fr_writer_extend(writer, size) : NULL;
    if (room != NULL) {
        memcpy(room, bytes, size);
    }
    return writer->failure == FR_OK;
}

fr_result fr_writer_check(const fr_writer *writer) {
    if (writer->failure == FR_ERROR_ARGUMENT) {
        return fr_null_argument("bytes");
    }
    return writer->failure != FR_OK ? fr_no_memory() : FR_OK;
}

void fr_writer_release(fr_writer *writer) {
    FR_RELEASE_ARRAY(&writer->env->memory, &writer->bytes);
}

fr_result fr_writer_put(fr_writer *writer, const void *bytes, size_t size) {
    if (writer == NULL) {
        return fr_report(NULL, __func__, fr_null_argument("writer"));
    }
    if (bytes == NULL && size > 0) {
        writer->failure = FR_ERROR_ARGUMENT;
    }
    fr_writer_append(writer, bytes, size);
    return fr_report(writer->env, __func__, fr_writer_check(writer));
}

/* The hooks of a class are the library's, and say what is wrong. */
static fr_result hook_result(const fr_component *component, const char *hook, fr_result result) {
    const fr_layout *layout = component->layout;
    if (result != FR_OK && (fr_layout_class(layout) != NULL || fr_layout_lost_members(layout))) {
        return fr_raise(result, "in %s, %s", component->type->name, fr_last_error_message());
    }
    return result == FR_OK ? FR_OK
                           : fr_raise(result, "the `%s` hook of %s returned %s; see why it fails",
                                      hook, component->type->name, fr_result_name(result));
}

fr_result fr_layout_save(const fr_component *component, const void *value, fr_writer *writer) {
    const fr_layout_desc *desc = &component->layout->desc;
    fr_scope outer;
    fr_scope *scope = fr_scope_enter_anywhere(writer->env, &outer, FR_IN_COMPONENT_HOOK);
    fr_thread_transfers++;
    const fr_result result = desc->save(desc->context, value, writer);
    fr_thread_transfers--;
    fr_scope_leave(scope, &outer);
    return writer->failure != FR_OK ? fr_writer_check(writer)
                                    : hook_result(component, "save", result);
}

fr_result fr_layout_load(fr_env *env, const fr_component *component, void *value, const void *bytes,
                         size_t size, bool skip_unknown) {
    const fr_layout_desc *desc = &component->layout->desc;
    const fr_class *known = fr_layout_class(component->layout);
    fr_scope outer;
    fr_scope *scope = fr_scope_enter_anywhere(env, &outer, FR_IN_COMPONENT_HOOK);
    fr_thread_transfers++;
    const fr_result result = known != NULL
                                 ? known->load_members(known, value, bytes, size, skip_unknown)
                                 : desc->load(desc->context, value, bytes, size);
    fr_thread_transfers--;
    fr_scope_leave(scope, &outer);
    return hook_result(component, "load", result);
}
