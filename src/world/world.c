#include "world/world.h"

#include "world/field/declared.h"
#include "world/storage/archetypes.h"
#include "world/storage/edge.h"
#include "world/storage/sparse.h"

static fr_result tell_of_type(fr_world *world, fr_component *component) {
    const fr_result described = fr_layout_require(world->components, component->type->id);
    if (described != FR_OK) {
        return described;
    }
    FR_EACH_STORE (store, world) {
        if (store->type->adopt != NULL && !store->type->adopt(store, component)) {
            return fr_no_memory();
        }
    }
    return FR_OK;
}

void fr_world_init(fr_world *world, fr_component_manager *components) {
    world->env = components->env;
    world->entities = components->entities;
    world->components = components;
    world->observers = (fr_observers){.components = components, .failure = &world->failure};
    world->monitors = (fr_monitors){.components = components, .failure = &world->failure};
    components->on_adopt = (fr_type_listener){tell_of_type, world};
    fr_queries_init(&world->queries, components);
}

void fr_world_add_store(fr_world *world, fr_store *store, const fr_store_type *type) {
    *store = (fr_store){type, world, (uint32_t)FR_FIRST_STORE_WATCHER << world->store_count};
    world->stores[world->store_count++] = store;
}

fr_store *fr_world_store(const fr_world *world, const fr_store_type *type) {
    fr_store *const *store = world->stores;
    while ((*store)->type != type) {
        store++;
    }
    return *store;
}

void fr_world_report(fr_world *world, const char *call, fr_result result) {
    fr_report(world->env, call, result);
    fr_failure_note(&world->failure, world->env, fr_driver_order(world->env));
}

bool fr_world_list_with_dependants(fr_world *world, fr_entity entity) {
    bool listed = FR_RESERVE(&world->env->memory, &world->listed, 1);
    if (listed) {
        world->listed.items[0] = entity;
        world->listed.count = 1;
    }
    for (uint32_t bits = world->entity_stores; listed && bits != 0; bits &= bits - 1) {
        const fr_store *store = fr_store_by_watcher(world, bits);
        listed = store->type->list_dependants == NULL ||
                 store->type->list_dependants(store, entity, &world->listed);
    }
    return listed;
}

bool fr_world_has_values(const fr_world *world, const fr_component *component) {
    FR_EACH_STORE (store, world) {
        if (store->type->has_values != NULL && store->type->has_values(store, component)) {
            return true;
        }
    }
    return fr_component_holders(component) > 0;
}

void fr_world_drop_values(fr_world *world, fr_component *component) {
    FR_EACH_STORE (store, world) {
        if (store->type->drop_values != NULL) {
            store->type->drop_values(store, component);
        }
    }
}

void fr_world_forget_reader(fr_world *world, uint64_t reader) {
    fr_queries_forget_reader(&world->queries, reader);
    FR_EACH_STORE (store, world) {
        if (store->type->forget_reader != NULL) {
            store->type->forget_reader(store, reader);
        }
    }
}

void fr_world_measure(const fr_world *world, fr_memory_info *info) {
    info->entity_bytes +=
        fr_entities_bytes(world->entities) + fr_creations_bytes(&world->creations);
    fr_archetypes_measure(world->components, info);
    FR_EACH_STORE (store, world) {
        info->store_bytes += store->type->measure != NULL ? store->type->measure(store) : 0;
    }
}

static void drop_edges_and_empty_archetypes(fr_world *world) {
    fr_queries_refresh(&world->queries);
    fr_edges_clear(world->components);
    fr_archetypes_trim(world->components);
}

void fr_world_disown_type(fr_world *world, fr_component *component) {
    component->held = false;
    /* An add that found an edge, or room, would neither check the name nor set `stored` again. */
    if (component->stored) {
        drop_edges_and_empty_archetypes(world);
    }
    if (component->sparse) {
        fr_sparse_trim(&world->env->memory, component);
    }
    component->stored = false;
}

void fr_world_disown_since(fr_world *world, uint32_t since) {
    const fr_component_manager *components = world->components;
    for (size_t i = 0; since != components->adoptions && i < components->components.count; i++) {
        fr_component *component = components->components.items[i];
        const bool is_own = component->type->hides != 0 || component->type->is_parent;
        if (component->held && !is_own && component->adopted_at >= since) {
            fr_world_disown_type(world, component);
        }
    }
}

void fr_world_trim(fr_world *world) {
    drop_edges_and_empty_archetypes(world);
    FR_RELEASE_ARRAY(&world->env->memory, &world->listed);
    fr_queries_trim(&world->queries);
    fr_creations_trim(&world->creations, world->entities);
    FR_EACH_STORE (store, world) {
        if (store->type->trim != NULL) {
            store->type->trim(store);
        }
    }
}

void fr_world_give_back(fr_world *world, size_t bytes_before) {
    if (fr_world_bytes(world) > bytes_before + FR_KEPT_AFTER_FAILURE) {
        fr_arena_pool_trim(&world->env->blocks);
        fr_world_trim(world);
        fr_entities_shrink(world->entities);
    }
}

void fr_world_clear(fr_world *world) {
    fr_archetypes_clear(world->components);
    FR_EACH_STORE (store, world) {
        if (store->type->clear != NULL) {
            store->type->clear(store);
        }
    }
}

void fr_world_destroy(fr_world *world) {
    fr_type_users_release(&world->type_users, &world->env->memory);
    fr_memory *memory = &world->env->memory;
    fr_world_trim(world);
    FR_EACH_STORE (store, world) {
        if (store->type->destroy != NULL) {
            store->type->destroy(store);
        }
    }
    fr_creations_destroy(&world->creations, memory);
    fr_observers_destroy(&world->observers);
    fr_queries_destroy(&world->queries);
    for (size_t i = 0; i < world->components->components.count; i++) {
        fr_layout_forget(memory, world->components->components.items[i]);
    }
}
