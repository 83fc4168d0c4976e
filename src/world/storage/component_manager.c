#include "world/storage/component_manager.h"

bool fr_components_init(fr_component_manager *manager, fr_env *env, fr_entity_manager *entities,
                        uint32_t chunk_capacity) {
    static _Atomic uint64_t identities;
    manager->identity = atomic_fetch_add_explicit(&identities, 1, memory_order_relaxed) + 1;
    manager->env = env;
    manager->entities = entities;
    manager->chunk_capacity = chunk_capacity;
    manager->watch_version = 1; /* so that a new edge is out of date */
    manager->clock = 2;         /* 0 is "never", and no view's next tick is the first */
    manager->root = fr_archetype_new(&env->memory, NULL, 0, 1);
    if (manager->root == NULL || !FR_EXTEND(&env->memory, &manager->blocks.all, 1)) {
        return false;
    }
    manager->root->id = UINT32_MAX;
    manager->root->capacity = UINT32_MAX;
    manager->blocks.all.items[0].archetype = manager->root;
    return true;
}

void fr_components_destroy(fr_component_manager *manager) {
    fr_memory *memory = &manager->env->memory;
    fr_map_drain(&manager->by_types, memory);
    FR_RELEASE_ARRAY(memory, &manager->archetypes);
    FR_RELEASE_ARRAY(memory, &manager->blocks.all);
    fr_stamp_tree_release(&manager->written, memory);
    fr_stamp_tree_release(&manager->sparse_written, memory);
    if (manager->root != NULL) {
        fr_release(memory, manager->root, manager->root->own_bytes);
    }
    for (size_t i = 0; i < manager->components.count; i++) {
        fr_component *component = manager->components.items[i];
        fr_hooks_hold(&component->hooks, NULL);
        fr_release(memory, component->spare, component->size);
        FR_RELEASE_ARRAY(memory, &component->columns);
        FR_RELEASE_ARRAY(memory, &component->archetypes);
        fr_release(memory, component, sizeof *component);
    }
    FR_RELEASE_ARRAY(memory, &manager->components);
    fr_id_table_destroy(&manager->by_type, memory);
}

fr_component *fr_components_namesake(const fr_component_manager *manager,
                                     const fr_type_entry *type) {
    for (type = type->oldest_namesake; type != NULL; type = fr_type_next_namesake(type)) {
        fr_component *component = fr_component_of(manager, type->id);
        if (component != NULL && component->held) {
            return component;
        }
    }
    return NULL;
}

static fr_component *new_component(fr_component_manager *manager, const fr_type_entry *type) {
    fr_memory *memory = &manager->env->memory;
    fr_component *component = FR_NEW(memory, fr_component);
    if (component == NULL) {
        return NULL;
    }
    component->type = type;
    component->size = type->size;
    component->shortcuts = &manager->shortcuts;
    component->index = (uint32_t)manager->components.count;
    if (!FR_RESERVE(memory, &manager->components, manager->components.count + 1) ||
        !fr_id_table_set(&manager->by_type, memory, type->id, component)) {
        fr_release(memory, component, sizeof *component);
        return NULL;
    }
    manager->components.items[manager->components.count++] = component;
    return component;
}

fr_component *fr_components_record(fr_component_manager *manager, const fr_type_entry *type) {
    fr_component *component = fr_component_of(manager, type->id);
    return component != NULL ? component : new_component(manager, type);
}

fr_result fr_components_adopt(fr_component_manager *manager, fr_type type,
                              fr_component **component) {
    fr_component *adopted = fr_component_of(manager, type);
    if (adopted == NULL || !adopted->held) {
        const fr_type_entry *entry = fr_type_entry_of(type);
        if (entry == NULL) {
            return fr_type_unknown(type);
        }
        const fr_component *rival = fr_components_namesake(manager, entry);
        if (rival != NULL) {
            return fr_type_clash(entry, rival->type, "call fr_component_unregister first");
        }
        const fr_component_desc *hooks = fr_values_by_class(entry).hooks;
        if (hooks != NULL && fr_class_of(entry)->unloaded) {
            return fr_raise(FR_ERROR_STATE,
                            "the code of the C++ type %s has been unloaded; load it again first",
                            entry->name);
        }
        if (entry->is_parent || hooks != NULL) {
            manager->finish_passes(manager->passes);
        }
        adopted = fr_components_record(manager, entry);
        if (adopted == NULL ||
            (hooks != NULL && fr_components_set_hooks(manager, adopted, hooks) != FR_OK)) {
            return fr_no_memory();
        }
        if (entry->hides != 0) {
            manager->hiders[fr_hider_place(entry->hides)] = adopted;
        }
        adopted->held = true;
        const fr_result told = manager->on_adopt.adopted(manager->on_adopt.world, adopted);
        if (told != FR_OK) {
            adopted->held = false;
            return told;
        }
        adopted->adopted_at = manager->adoptions++;
    }
    if (component != NULL) {
        *component = adopted;
    }
    return FR_OK;
}

/* They may outlive the registry, so they are allocated apart and counted here by hand. */
static void hold_hooks(fr_memory *memory, fr_component *component, fr_hooks *hooks) {
    atomic_fetch_sub(&memory->used, component->hooks != NULL ? sizeof *hooks : 0);
    atomic_fetch_add(&memory->used, hooks != NULL ? sizeof *hooks : 0);
    fr_hooks_hold(&component->hooks, hooks);
}

fr_result fr_components_set_hooks(fr_component_manager *manager, fr_component *component,
                                  const fr_component_desc *desc) {
    fr_memory *memory = &manager->env->memory;
    const fr_value_type wanted = {component->type, fr_hooks_are_set(desc) ? desc : NULL};
    const bool placed = fr_values_are_placed(wanted);
    if (wanted.hooks != NULL && component->hooks != NULL &&
        fr_values_are_placed_alike(wanted, fr_values_of(component))) {
        component->hooks->desc = *desc;
    } else {
        char *spare =
            placed ? fr_allocate(memory, component->size, component->type->alignment) : NULL;
        fr_hooks *hooks = wanted.hooks != NULL && placed == (spare != NULL)
                              ? fr_hooks_new(memory->allocator, desc)
                              : NULL;
        if (wanted.hooks != NULL && hooks == NULL) {
            fr_release(memory, spare, component->size);
            return fr_no_memory();
        }
        hold_hooks(memory, component, hooks);
        fr_release(memory, atomic_exchange(&component->spare, spare), component->size);
    }
    if (placed) {
        atomic_store(&((fr_type_entry *)component->type)->may_be_placed, true);
    }
    manager->revised_at = manager->clock;
    const bool ends = placed || fr_values_need_destroy(wanted);
    fr_components_watch(manager, component, FR_WATCHER_HOOKS, FR_GAINED, placed);
    fr_components_watch(manager, component, FR_WATCHER_HOOKS, FR_REPLACED, ends);
    fr_components_watch(manager, component, FR_WATCHER_HOOKS, FR_LOST, ends);
    return FR_OK;
}

fr_value_type fr_values_waiting(const fr_component_manager *manager, fr_type type) {
    const fr_component *component = fr_component_of(manager, type);
    return component != NULL && component->hooks != NULL
               ? fr_values_of(component)
               : fr_values_if_placed(manager, fr_type_entry_of(type));
}

fr_value_type fr_values_if_placed(const fr_component_manager *manager, const fr_type_entry *type) {
    const fr_component *component = fr_component_of(manager, type->id);
    return component != NULL && fr_component_is_placed(component) ? fr_values_of(component)
                                                                  : fr_values_by_class(type);
}

void fr_components_watch(fr_component_manager *manager, fr_component *component, uint32_t watcher,
                         fr_change_kind kind, bool wanted) {
    const uint32_t old = component->watchers[kind];
    component->watchers[kind] = wanted ? old | watcher : old & ~watcher;
    manager->watch_version += component->watchers[kind] != old;
}

size_t fr_component_holders(const fr_component *component) {
    size_t holders = component->set.count;
    for (size_t i = 0; i < component->archetypes.count; i++) {
        holders += component->archetypes.items[i]->count;
    }
    return holders;
}
