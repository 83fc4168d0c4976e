/* Scenes. */
#include "base/json/parser.h"
#include "base/os_file.h"
#include "persist/save/encode.h"
#include "registry/call.h"
#include "scene/reload/reload.h"
#include "scene/write/schema.h"
#include "scene/write/write.h"

static fr_stage stage_of(fr_registry *registry) {
    return (fr_stage){&registry->names, &registry->resources, &registry->scenes};
}

/* ---- Reading ---- */

/* A load has a desc, and a reload has none. */
typedef struct scene_request {
    const char *call;
    const fr_scene_desc *desc;
    const char *name;
} scene_request;

static fr_result read_text(fr_registry *registry, scene_request request, fr_scene_text text) {
    if (request.desc == NULL) {
        return fr_scene_reload_text(stage_of(registry), request.name, text);
    }
    text.source = request.desc->source != NULL ? request.desc->source : text.source;
    return fr_scene_load_text(stage_of(registry), text, request.desc);
}

static fr_result read_scene_file(fr_registry *registry, scene_request request, const char *path) {
    fr_os_file file;
    fr_result result = fr_os_file_open(&file, path);
    if (result != FR_OK) {
        return result;
    }
    result = fr_document_check_size(path, file.size);
    const size_t size = fr_bounded(file.size);
    char *bytes = result == FR_OK ? fr_allocate(&registry->env.memory, size + 1, 1) : NULL;
    if (result == FR_OK) {
        result = bytes != NULL ? fr_os_file_read(&file, bytes, size) : fr_no_memory();
    }
    fr_os_file_close(&file);
    if (result == FR_OK) {
        result = read_text(registry, request, (fr_scene_text){bytes, size, path});
    }
    fr_release(&registry->env.memory, bytes, size + 1);
    return result;
}

/* `source` is the text or the path. */
static void begin_scene(const fr_call *call, scene_request request, const char *source) {
    const fr_scene_desc desc = request.desc != NULL ? *request.desc : (fr_scene_desc){0};
    fr_call_begin_load(call, (fr_arguments){{source, request.name, request.desc, desc.name,
                                             desc.source, desc.prefab}});
}

static fr_result call_with_text(fr_registry *registry, scene_request request, fr_scene_text text) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, request.call)) {
        return fr_last_error();
    }
    begin_scene(&call, request, text.bytes);
    return fr_call_end_load(&call, text.bytes != NULL ? read_text(registry, request, text)
                                                      : fr_null_argument("text"));
}

static fr_result call_with_file(fr_registry *registry, scene_request request, const char *path) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, request.call)) {
        return fr_last_error();
    }
    begin_scene(&call, request, path);
    return fr_call_end_load(&call, path != NULL ? read_scene_file(registry, request, path)
                                                : fr_null_argument("path"));
}

static const fr_scene_desc *desc_to_load(const fr_scene_desc *desc) {
    static const fr_scene_desc defaults = {0};
    if (desc != NULL && desc->prefab != NULL) {
        *desc->prefab = FR_NO_ENTITY;
    }
    return desc != NULL ? desc : &defaults;
}

fr_result fr_scene_load(fr_registry *registry, const void *text, size_t size,
                        const fr_scene_desc *desc) {
    return call_with_text(registry, (scene_request){__func__, desc_to_load(desc), NULL},
                          (fr_scene_text){text, size, "scene"});
}

fr_result fr_scene_load_file(fr_registry *registry, const char *path, const fr_scene_desc *desc) {
    return call_with_file(registry, (scene_request){__func__, desc_to_load(desc), NULL}, path);
}

fr_result fr_scene_reload(fr_registry *registry, const char *name, const void *text, size_t size) {
    return call_with_text(registry, (scene_request){__func__, NULL, name},
                          (fr_scene_text){text, size, name});
}

fr_result fr_scene_reload_file(fr_registry *registry, const char *name, const char *path) {
    return call_with_file(registry, (scene_request){__func__, NULL, name}, path);
}

fr_result fr_scene_unload(fr_registry *registry, const char *name) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    fr_call_note_change(&call);
    fr_call_begin_load(&call, (fr_arguments){{name}});
    return fr_call_end_load(&call, fr_scene_unload_named(stage_of(registry), name));
}

bool fr_scene_loaded(const fr_registry *registry, const char *name) {
    fr_call call;
    return fr_call_begin(&call, registry, FR_DRIVER_CALL, __func__) &&
           fr_call_end(&call, name != NULL ? FR_OK : fr_null_argument("name")) == FR_OK &&
           fr_scene_records_find(&registry->scenes, name) != NULL;
}

/* ---- Writing ---- */

/* The text goes to a file, or to the caller if `text` is set. */
typedef struct scene_target {
    const char *call;
    fr_bytes *text;
    bool to_file;
    const char *path;
} scene_target;

/* With a NULL desc it writes the schema. */
static fr_result call_to_write(fr_registry *registry, const fr_scene_write_desc *desc,
                               scene_target target) {
    fr_bytes written = {0};
    if (target.text != NULL) {
        *target.text = written;
    }
    fr_call call;
    if (!fr_call_begin(&call, registry, desc != NULL ? FR_SYNCED_CALL : FR_DRIVER_CALL,
                       target.call)) {
        return fr_last_error();
    }
    if (target.to_file && target.path == NULL) {
        return fr_call_end(&call, fr_null_argument("path"));
    }
    fr_result result =
        desc != NULL ? fr_scene_write_text(&registry->names, &registry->resources, desc, &written)
                     : fr_scene_write_schema(&registry->components, &written);
    if (result == FR_OK && target.to_file) {
        result = fr_os_file_replace(target.path, written.data, written.size);
    }
    if (target.text != NULL) {
        *target.text = written;
    } else {
        fr_save_release(&registry->env.memory, written);
    }
    return fr_call_end(&call, result);
}

static const fr_scene_write_desc *desc_to_write(const fr_scene_write_desc *desc) {
    static const fr_scene_write_desc defaults = {0};
    return desc != NULL ? desc : &defaults;
}

fr_result fr_scene_write(fr_registry *registry, const fr_scene_write_desc *desc, fr_bytes *text) {
    return call_to_write(registry, desc_to_write(desc), (scene_target){__func__, .text = text});
}

fr_result fr_scene_write_file(fr_registry *registry, const fr_scene_write_desc *desc,
                              const char *path) {
    return call_to_write(registry, desc_to_write(desc), (scene_target){__func__, NULL, true, path});
}

fr_result fr_scene_schema(fr_registry *registry, fr_bytes *text) {
    return call_to_write(registry, NULL, (scene_target){__func__, .text = text});
}

fr_result fr_scene_schema_file(fr_registry *registry, const char *path) {
    return call_to_write(registry, NULL, (scene_target){__func__, NULL, true, path});
}
