/* Questions about structure: entities, their relatives, archetypes. */
#include "registry/call.h"
#include "stores/hierarchy/parents.h"
#include "world/storage/archetypes.h"
#include "world/storage/sparse.h"

uint32_t fr_entity_index(fr_entity entity) {
    return fr_index_of(entity);
}

bool fr_entity_alive(const fr_registry *registry, fr_entity entity) {
    return fr_may_ask(registry, FR_ASYNC_CALL, __func__) &&
           fr_is_alive(&registry->entities, entity);
}

bool fr_entity_dying(const fr_registry *registry, fr_entity entity) {
    return fr_may_ask(registry, FR_DRIVER_CALL, __func__) &&
           fr_is_alive(&registry->entities, entity) &&
           fr_index_of(entity) < registry->entities.dying.count &&
           registry->entities.dying.items[fr_index_of(entity)];
}

size_t fr_entity_count(const fr_registry *registry) {
    return fr_may_ask(registry, FR_ASYNC_CALL, __func__) ? registry->entities.count : 0;
}

static fr_node node_of(const fr_registry *registry, fr_entity entity, const char *call) {
    return fr_may_ask(registry, FR_ASYNC_CALL, call) && fr_is_alive(&registry->entities, entity)
               ? fr_node_at(&registry->hierarchy, fr_node_id_of(entity))
               : (fr_node){0};
}

static fr_entity entity_of(const fr_registry *registry, fr_node_id id) {
    return id != 0 ? fr_entity_at(&registry->entities, id - 1) : FR_NO_ENTITY;
}

fr_entity fr_entity_parent(const fr_registry *registry, fr_entity entity) {
    return entity_of(registry, node_of(registry, entity, __func__).parent);
}

fr_entity fr_entity_first_child(const fr_registry *registry, fr_entity entity) {
    return entity_of(registry, node_of(registry, entity, __func__).first_child);
}

fr_entity fr_entity_next_sibling(const fr_registry *registry, fr_entity entity) {
    return entity_of(registry, node_of(registry, entity, __func__).next);
}

size_t fr_entity_list(const fr_registry *registry, fr_entity *entities, size_t capacity) {
    if (!fr_may_ask(registry, FR_DRIVER_CALL, __func__)) {
        return 0;
    }
    const fr_entity_manager *manager = &registry->entities;
    const size_t wanted = entities != NULL ? fr_min(capacity, manager->count) : 0;
    for (uint32_t index = 0, copied = 0; copied < wanted; index++) {
        if (fr_record_location(fr_record_at(manager, index)) >= FR_SLOT_BARE) {
            entities[copied++] = fr_entity_at(manager, index);
        }
    }
    return manager->count;
}

fr_entity fr_entity_seek(const fr_registry *registry, uint32_t index) {
    if (!fr_may_ask(registry, FR_DRIVER_CALL, __func__)) {
        return FR_NO_ENTITY;
    }
    const fr_entity_manager *manager = &registry->entities;
    const size_t end = fr_min(manager->prepared, atomic_load(&manager->used));
    for (; index < end; index++) {
        if (fr_record_location(fr_record_at(manager, index)) >= FR_SLOT_BARE) {
            return fr_entity_at(manager, index);
        }
    }
    return FR_NO_ENTITY;
}

/* NULL unless the caller may ask, and the registry holds the type. */
static const fr_component *held_component(const fr_registry *registry, fr_type type,
                                          const char *call) {
    const fr_component *component = fr_may_ask(registry, FR_DRIVER_CALL, call)
                                        ? fr_component_of(&registry->components, type)
                                        : NULL;
    return component != NULL && component->held ? component : NULL;
}

bool fr_component_get(const fr_registry *registry, fr_type type, fr_component_desc *desc) {
    const fr_component *component = held_component(registry, type, __func__);
    if (component != NULL && desc != NULL) {
        *desc = component->hooks != NULL ? component->hooks->desc : (fr_component_desc){0};
        desc->type = type;
        desc->sparse = component->sparse;
        desc->local = component->local;
    }
    return component != NULL;
}

size_t fr_component_count(const fr_registry *registry, fr_type type) {
    if (!fr_may_ask(registry, FR_DRIVER_CALL, __func__)) {
        return 0;
    }
    const fr_component *component = fr_component_of(&registry->components, type);
    return component != NULL && component->held ? fr_component_holders(component)
                                                : fr_count_as_links(&registry->hierarchy, type);
}

/* Keeps the `capacity` first names, of `count` so far. */
static void insert_by_name(fr_type *types, size_t capacity, size_t count, fr_type type) {
    size_t at = fr_min(count, capacity);
    for (; at > 0 && strcmp(fr_type_name(type), fr_type_name(types[at - 1])) < 0; at--) {
        if (at < capacity) {
            types[at] = types[at - 1];
        }
    }
    if (at < capacity) {
        types[at] = type;
    }
}

/* An observer may be calling, while the list of fr_sparse_types_of is in use. */
size_t fr_entity_types(const fr_registry *registry, fr_entity entity, fr_type *types,
                       size_t capacity) {
    const uint32_t location = fr_may_ask(registry, FR_ASYNC_CALL, __func__)
                                  ? fr_location_of(&registry->entities, entity)
                                  : FR_SLOT_FREE;
    if (location < FR_SLOT_BARE) {
        return 0;
    }
    const fr_component_manager *manager = &registry->components;
    const fr_archetype *archetype = fr_archetype_at(manager, location);
    capacity = types != NULL ? capacity : 0;
    size_t count = 0;
    for (; count < archetype->type_count; count++) {
        insert_by_name(types, capacity, count, archetype->types[count]);
    }
    const bool any = fr_sparse_may_hold(manager, fr_index_of(entity));
    for (size_t i = 0; any && i < manager->sparse_types.count; i++) {
        const fr_component *component = manager->sparse_types.items[i];
        if (component != NULL && fr_sparse_has(component, fr_index_of(entity)) &&
            !component->type->is_parent) {
            insert_by_name(types, capacity, count++, component->type->id);
        }
    }
    return count;
}

static fr_archetype_info describe(const fr_archetype *archetype) {
    return (fr_archetype_info){archetype->name, archetype->count, fr_chunks_in_use(archetype),
                               archetype->types, archetype->type_count};
}

size_t fr_archetype_count(const fr_registry *registry) {
    return fr_may_ask(registry, FR_ASYNC_CALL, __func__) ? registry->components.occupied : 0;
}

fr_result fr_archetype_each(fr_registry *registry, fr_archetype_fn fn, void *context) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_DRIVER_CALL, __func__)) {
        return fr_last_error();
    }
    if (fn == NULL) {
        return fr_call_end(&call, fr_null_argument("fn"));
    }
    fr_call_require(&call, FR_ITERATES);
    FR_EACH_OCCUPIED (archetype, &registry->world.queries) {
        const fr_archetype_info info = describe(archetype);
        fn(&info, context);
        fr_call_after_callback(&call);
    }
    return fr_call_end(&call, FR_OK);
}

bool fr_archetype_of(const fr_registry *registry, fr_entity entity, fr_archetype_info *info) {
    const uint32_t location = fr_may_ask(registry, FR_DRIVER_CALL, __func__)
                                  ? fr_location_of(&registry->entities, entity)
                                  : FR_SLOT_FREE;
    if (fr_location_has_row(location) && info != NULL) {
        *info = describe(fr_archetype_at(&registry->components, location));
    }
    return fr_location_has_row(location);
}

/* Gives NULL if there is none. */
static fr_result find_described(const fr_registry *registry, const fr_archetype_info *info,
                                const fr_archetype **archetype) {
    if (info == NULL || (info->types == NULL && info->type_count > 0)) {
        return fr_null_argument(info == NULL ? "info" : "info->types");
    }
    fr_component *components[FR_MAX_COMPONENTS];
    bool known = info->type_count <= FR_MAX_COMPONENTS;
    for (size_t i = 0; known && i < info->type_count; i++) {
        if (fr_type_entry_of(info->types[i]) == NULL) {
            return fr_type_unknown(info->types[i]);
        }
        components[i] = fr_component_of(&registry->components, info->types[i]);
        known = components[i] != NULL;
    }
    *archetype =
        known ? fr_archetypes_find(&registry->components, components, (uint32_t)info->type_count)
              : NULL;
    return FR_OK;
}

size_t fr_archetype_entities(const fr_registry *registry, const fr_archetype_info *info,
                             fr_entity *entities, size_t capacity) {
    const fr_archetype *archetype = NULL;
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_DRIVER_CALL, __func__) ||
        fr_call_end(&call, find_described(registry, info, &archetype)) != FR_OK ||
        archetype == NULL) {
        return 0;
    }
    const uint32_t wanted = entities != NULL ? (uint32_t)fr_min(capacity, archetype->count) : 0;
    FR_EACH_SPAN (span, archetype, 0, wanted) {
        memcpy(entities + span.position, fr_handles(span.row), span.count * sizeof(fr_entity));
    }
    return archetype->count;
}
