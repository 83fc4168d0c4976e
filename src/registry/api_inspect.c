/* Questions about structure: entities, their relatives, archetypes. */
#include "base/text.h"
#include "registry/registry.h"

uint32_t fr_entity_index(fr_entity entity) {
    return fr_index_of(entity);
}

bool fr_entity_alive(const fr_registry *registry, fr_entity entity) {
    return fr_enter(registry, FR_ASYNC_CALL, __func__) != NULL &&
           fr_record_of(&registry->entities, entity) != NULL;
}

bool fr_entity_dying(const fr_registry *registry, fr_entity entity) {
    return fr_enter(registry, FR_DRIVER_CALL, __func__) != NULL &&
           fr_record_of(&registry->entities, entity) != NULL &&
           fr_index_of(entity) < registry->entities.dying.count &&
           registry->entities.dying.items[fr_index_of(entity)];
}

size_t fr_entity_count(const fr_registry *registry) {
    return fr_enter(registry, FR_ASYNC_CALL, __func__) != NULL ? registry->entities.count : 0;
}

static fr_node node_of(const fr_registry *registry, fr_entity entity, const char *call) {
    return fr_enter(registry, FR_ASYNC_CALL, call) != NULL &&
                   fr_record_of(&registry->entities, entity) != NULL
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
    if (fr_enter(registry, FR_DRIVER_CALL, __func__) == NULL) {
        return 0;
    }
    const fr_entity_manager *manager = &registry->entities;
    const size_t wanted = entities != NULL ? fr_min(capacity, manager->count) : 0;
    for (uint32_t index = 0, copied = 0; copied < wanted; index++) {
        if (fr_record_archetype(fr_record_at(manager, index)) >= FR_SLOT_BARE) {
            entities[copied++] = fr_entity_at(manager, index);
        }
    }
    return manager->count;
}

static fr_archetype_info describe(const fr_archetype *archetype) {
    return (fr_archetype_info){archetype->name, archetype->count, fr_chunks_in_use(archetype),
                               archetype->types, archetype->type_count};
}

size_t fr_archetype_count(const fr_registry *registry) {
    return fr_enter(registry, FR_ASYNC_CALL, __func__) != NULL ? registry->components.occupied : 0;
}

fr_result fr_archetype_each(fr_registry *registry, fr_archetype_fn fn, void *context) {
    const fr_scope *outer = fr_enter(registry, FR_DRIVER_CALL, __func__);
    if (outer == NULL) {
        return fr_last_error();
    }
    if (fn == NULL) {
        return fr_leave(registry, __func__, fr_null_argument("fn"));
    }
    fr_result result = FR_OK;
    fr_scope scope;
    fr_begin_callbacks(registry, &scope, outer, FR_IN_ITERATION);
    for (const fr_match *match = fr_queries_occupied(&registry->queries); match != NULL;
         match = fr_next_match(match)) {
        const fr_archetype_info info = describe(match->archetype);
        fn(&info, context);
        result = fr_scope_tidy(&scope) != FR_OK ? FR_ERROR_STATE : result;
    }
    fr_end_callbacks(registry, &scope, outer);
    return fr_end_iteration(registry, outer, result);
}

bool fr_archetype_of(const fr_registry *registry, fr_entity entity, fr_archetype_info *info) {
    const fr_record *record = fr_enter(registry, FR_DRIVER_CALL, __func__) != NULL
                                  ? fr_record_of(&registry->entities, entity)
                                  : NULL;
    if (record == NULL || fr_record_archetype(record) < FR_FIRST_ARCHETYPE) {
        return false;
    }
    if (info != NULL) {
        *info = describe(fr_archetype_at(&registry->components, record));
    }
    return true;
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
    *archetype = known ? fr_components_find_archetype(&registry->components, components,
                                                      (uint32_t)info->type_count)
                       : NULL;
    return FR_OK;
}

size_t fr_archetype_entities(const fr_registry *registry, const fr_archetype_info *info,
                             fr_entity *entities, size_t capacity) {
    const fr_archetype *archetype = NULL;
    if (fr_enter(registry, FR_DRIVER_CALL, __func__) == NULL ||
        fr_leave(registry, __func__, find_described(registry, info, &archetype)) != FR_OK ||
        archetype == NULL) {
        return 0;
    }
    const uint32_t wanted = entities != NULL ? (uint32_t)fr_min(capacity, archetype->count) : 0;
    for (uint32_t at = 0, rows; at < wanted; at += rows) {
        rows = fr_rows_adjacent(archetype, at, wanted);
        memcpy(entities + at, fr_handles(fr_row_at(archetype, fr_spot_of(archetype, at))),
               rows * sizeof(fr_entity));
    }
    return archetype->count;
}
