#include "registry/replace.h"

#include "registry/sync.h"
#include "runtime/system/lifetime.h"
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

/* The keys of the two builds. `left` is NULL unless the system leaves a plugin. */
typedef struct builds {
    const void *left;
    const void *entered;
} builds;

static builds builds_of(const fr_service *old, const fr_system_vtable *vtable) {
    const uintptr_t before[] = {(uintptr_t)old->phases[0], (uintptr_t)old->phases[1],
                                (uintptr_t)old->phases[2], (uintptr_t)old->init,
                                (uintptr_t)old->destroy};
    const uintptr_t after[] = {(uintptr_t)vtable->pre_update,  (uintptr_t)vtable->update,
                               (uintptr_t)vtable->post_update, (uintptr_t)vtable->init,
                               (uintptr_t)vtable->destroy,     (uintptr_t)vtable->reload};
    const fr_module left = module_of(before, sizeof before / sizeof *before);
    const fr_module entered = module_of(after, sizeof after / sizeof *after);
    return (builds){left.is_program || left.key == entered.key ? NULL : left.key, entered.key};
}

static fr_result check_outlives(const fr_registry *registry, const fr_component *component,
                                const fr_service *old, builds both) {
    const fr_type_entry *type = component->type;
    const fr_class_fate fate =
        component->held ? fr_class_fate_of(type, both.left, both.entered) : FR_CLASS_KEPT;
    /* An event leaves nothing behind. A type that was ever stored may, if only in a snapshot. */
    const bool has_values =
        component->stored || fr_resource_peek(&registry->resources, component) != NULL;
    if (fate == FR_CLASS_KEPT || (fate == FR_CLASS_DROPPED && !has_values)) {
        return FR_OK;
    }
    return fr_raise(FR_ERROR_EXISTS,
                    "the new build of \"%s\" has %s struct for %s, which is still registered; call "
                    "fr_component_unregister before fr_system_replace",
                    old->name, fate == FR_CLASS_EDITED ? "another" : "no", type->name);
}

fr_result fr_replace_system(fr_registry *registry, const fr_system_vtable *vtable) {
    fr_service *service = NULL;
    fr_result result = fr_systems_find_replaced(&registry->systems, vtable, &service);
    const builds both = result == FR_OK ? builds_of(service, vtable) : (builds){0};
    const fr_component_manager *components = &registry->components;
    for (size_t i = 0; both.left != NULL && result == FR_OK && i < components->components.count;
         i++) {
        result = check_outlives(registry, components->components.items[i], service, both);
    }
    result = result != FR_OK ? result : fr_systems_replace(&registry->systems, service, vtable);
    if (result != FR_OK) {
        return result;
    }
    if (both.left != NULL) {
        fr_classes_leave(both.left, both.entered);
    }
    fr_closures_end_owned(&registry->closures, &registry->env, &service->closures);
    fr_free_ended_closures(registry);
    fr_systems_reload(&registry->systems, service, vtable);
    return FR_OK;
}
