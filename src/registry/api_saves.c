/* Save files. */
#include "base/os_file.h"
#include "persist/save/encode.h"
#include "persist/save/load.h"
#include "registry/call.h"

fr_result fr_world_save(fr_registry *registry, fr_bytes *bytes) {
    fr_bytes saved = {0};
    if (bytes != NULL) {
        *bytes = saved;
    }
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    const fr_result result = fr_save_encode(&registry->world, &saved);
    if (bytes != NULL) {
        *bytes = saved;
    } else {
        fr_save_release(&registry->env.memory, saved);
    }
    return fr_call_end(&call, result);
}

void fr_bytes_release(fr_registry *registry, fr_bytes *bytes) {
    if (fr_may_ask(registry, FR_ANY_CALL, __func__) && bytes != NULL) {
        fr_save_release(&registry->env.memory, *bytes);
        *bytes = (fr_bytes){0};
    }
}

fr_result fr_world_save_file(fr_registry *registry, const char *path) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    fr_bytes saved = {0};
    fr_result result =
        path != NULL ? fr_save_encode(&registry->world, &saved) : fr_null_argument("path");
    result = result != FR_OK ? result : fr_os_file_replace(path, saved.data, saved.size);
    fr_save_release(&registry->env.memory, saved);
    return fr_call_end(&call, result);
}

fr_result fr_world_load(fr_registry *registry, const void *data, size_t size,
                        const fr_load_desc *desc) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    fr_call_begin_load(&call, (fr_arguments){{data, desc}});
    return fr_call_end_load(
        &call, fr_load_bytes(fr_load_for(&registry->world, call.scope, desc), data, size));
}

fr_result fr_world_load_file(fr_registry *registry, const char *path, const fr_load_desc *desc) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    fr_call_begin_load(&call, (fr_arguments){{path, desc}});
    return fr_call_end_load(&call,
                            fr_load_file(fr_load_for(&registry->world, call.scope, desc), path));
}
