#include "registry/replica.h"

static void ignore_error(void *context, fr_result result, const char *message) {
    (void)context;
    (void)result;
    (void)message;
}

static fr_result copy_type(fr_replica *replica, const fr_component *model) {
    fr_component_desc desc = model->hooks != NULL ? model->hooks->desc : (fr_component_desc){0};
    desc.type = model->type->id;
    desc.sparse = model->sparse;
    desc.local = false;
    return fr_component_register(replica->registry, &desc);
}

static bool borrow_layouts(fr_replica *replica, const fr_component_manager *models) {
    const fr_component_manager *components = &replica->registry->components;
    if (!FR_RESERVE(&replica->registry->env.memory, &replica->own_layouts,
                    components->components.count)) {
        return false;
    }
    for (size_t i = 0; i < components->components.count; i++) {
        fr_component *component = components->components.items[i];
        const fr_component *model = fr_component_of(models, component->type->id);
        replica->own_layouts.items[replica->own_layouts.count++] = component->layout;
        component->layout = model != NULL ? model->layout : component->layout;
    }
    return true;
}

fr_result fr_replica_open(fr_replica *replica, fr_registry *game, fr_snapshot *snapshot) {
    const fr_registry_desc desc = {.max_entities = FR_MAX_ENTITIES,
                                   .thread_count = 1,
                                   .allocator = game->env.memory.allocator,
                                   .on_error = ignore_error};
    *replica = (fr_replica){.registry = fr_registry_create(&desc)};
    replica->scope = fr_scope_enter(&game->env, &replica->outer, FR_IN_COMPONENT_HOOK);
    fr_thread_transfers++;
    fr_result result = replica->registry != NULL ? FR_OK : fr_no_memory();
    for (size_t i = 0; result == FR_OK && i < game->components.components.count; i++) {
        const fr_component *model = game->components.components.items[i];
        /* fr_parent only follows the hierarchy, and cannot be registered. */
        result = model->held && !model->type->is_parent ? copy_type(replica, model) : FR_OK;
    }
    if (result != FR_OK) {
        return result;
    }
    return borrow_layouts(replica, &game->components)
               ? fr_snapshot_write_world(snapshot, &replica->registry->world)
               : fr_no_memory();
}

void fr_replica_close(fr_replica *replica) {
    fr_registry *registry = replica->registry;
    if (registry != NULL) {
        for (size_t i = 0; i < replica->own_layouts.count; i++) {
            registry->components.components.items[i]->layout = replica->own_layouts.items[i];
        }
        FR_RELEASE_ARRAY(&registry->env.memory, &replica->own_layouts);
        fr_thrown_hand_over(&registry->thrown, 0, &replica->scope->env->registry->thrown,
                            replica->scope);
        fr_registry_destroy(registry);
    }
    fr_thread_transfers--;
    fr_scope_leave(replica->scope, &replica->outer);
}
