#include "registry/replace.h"

#include "registry/sync.h"
#include "runtime/system/lifetime.h"
#include "world/type/announced.h"
#include "world/type/class.h"

/* That of the first function that is not NULL. */
static fr_module module_of(const uintptr_t *functions, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (functions[i] != 0) {
            return fr_os_module_of(functions[i]);
        }
    }
    return (fr_module){0};
}

/* The plugin that the system leaves, or NULL. */
static const void *plugin_left(const fr_service *old, const fr_system_vtable *vtable) {
    const uintptr_t before[] = {(uintptr_t)old->phases[0], (uintptr_t)old->phases[1],
                                (uintptr_t)old->phases[2], (uintptr_t)old->init,
                                (uintptr_t)old->destroy};
    const uintptr_t after[] = {(uintptr_t)vtable->pre_update,  (uintptr_t)vtable->update,
                               (uintptr_t)vtable->post_update, (uintptr_t)vtable->init,
                               (uintptr_t)vtable->destroy,     (uintptr_t)vtable->reload};
    const fr_module left = module_of(before, sizeof before / sizeof *before);
    const fr_module entered = module_of(after, sizeof after / sizeof *after);
    return left.is_program || left.key == entered.key ? NULL : left.key;
}

static fr_result check_outlives(const fr_registry *registry, const fr_component *component,
                                const fr_service *old, const void *plugin) {
    const fr_type_entry *type = component->type;
    if (!component->held || !fr_class_ends_with(type, plugin)) {
        return FR_OK;
    }
    fr_type first = 0;
    const bool edited = fr_announced_layouts(type->name, &first) > 1;
    /* An event that the new build has dropped leaves nothing behind. */
    if (!edited && !component->stored &&
        fr_resource_peek(&registry->resources, component) == NULL) {
        return FR_OK;
    }
    return fr_raise(FR_ERROR_EXISTS,
                    "the new build of \"%s\" has %s struct for %s, whose values need the old "
                    "build; call fr_component_unregister first",
                    old->name, edited ? "another" : "no", type->name);
}

fr_result fr_replace_system(fr_registry *registry, const fr_system_vtable *vtable) {
    fr_service *service = NULL;
    fr_result result = fr_systems_find_replaced(&registry->systems, vtable, &service);
    const void *plugin = result == FR_OK ? plugin_left(service, vtable) : NULL;
    const fr_component_manager *components = &registry->components;
    for (size_t i = 0; plugin != NULL && result == FR_OK && i < components->components.count; i++) {
        result = check_outlives(registry, components->components.items[i], service, plugin);
    }
    result = result != FR_OK ? result : fr_systems_replace(&registry->systems, service, vtable);
    if (result == FR_OK) {
        fr_closures_end_owned(&registry->closures, &registry->env, &service->closures);
        fr_free_ended_closures(registry);
        fr_systems_reload(&registry->systems, service, vtable);
    }
    return result;
}
