/* The calls that hand out one value, an entity's or a resource. The driver waits here for the
 * passes that it would race with. */
#include "registry/access.h"
#include "stores/hierarchy/parents.h"
#include "world/storage/values.h"

/* False after reporting. Gives NULL for a type that the registry never used. */
static bool begin_access(fr_call *call, fr_type type, fr_usage_kind kind, bool writes,
                         fr_component **component) {
    static const struct {
        uint32_t use;
        const char *term;
    } needs[FR_USAGE_KINDS][2] = {
        {{FR_USE_LOOKUP, "FR_LOOKUP"}, {0, "a column of FR_WRITE, or a recorded FR_ADD"}},
        {{FR_USE_READ_RESOURCE, "FR_READ_RESOURCE"}, {FR_USE_WRITE_RESOURCE, "FR_WRITE_RESOURCE"}}};
    const bool async = fr_scope_is_async(call->scope);
    if (async && !fr_access_declared(call->scope, type, needs[kind][writes].use)) {
        fr_call_end(call, fr_access_refuse(call->scope->access, type, needs[kind][writes].term));
        return false;
    }
    if (writes && fr_call_end(call, fr_check_local(call, type)) != FR_OK) {
        return false;
    }
    *component = fr_component_of(&call->registry->components, type);
    if (*component == NULL) {
        const fr_type_entry *entry = fr_type_entry_of(type);
        return fr_call_end(call,
                           entry != NULL && entry->is_parent
                               ? fr_components_adopt(&call->registry->components, type, component)
                               : fr_check_type(type)) == FR_OK;
    }
    if (!async) {
        fr_passes_wait_for(&call->registry->passes, *component, kind, writes);
    }
    return true;
}

static FR_NOINLINE void *marked_sparse_value(const fr_component_manager *components,
                                             fr_component *component, uint32_t index) {
    fr_sparse_mark_changed(components, component, index, components->clock);
    return fr_sparse_value(component, index);
}

static FR_NOINLINE void *marked_cell(const fr_component_manager *components, fr_entity entity,
                                     uint32_t location, const fr_column *column) {
    const fr_row row = fr_row_of(components, location);
    fr_mark_value_changed(components, fr_archetype_at(components, location), row, column, entity);
    return fr_cell(row, column);
}

/* For a caller that may have the value. It calls nothing but in its last step. */
static FR_NOINLINE void *find_value(const fr_component_manager *components, fr_entity entity,
                                    fr_component *component, bool writes) {
    const uint32_t location = fr_location_of(components->entities, entity);
    const uint32_t index = fr_index_of(entity);
    if (component->size == 0 || location < FR_SLOT_BARE) {
        return NULL;
    }
    if (component->sparse) {
        if (!fr_sparse_has(component, index)) {
            return NULL;
        }
        return writes ? marked_sparse_value(components, component, index)
                      : fr_sparse_value(component, index);
    }
    const fr_block *block = fr_block_at(&components->blocks, location);
    const fr_column *column = fr_column_of(block->archetype, component->type->id);
    if (column == NULL) {
        return NULL;
    }
    const fr_row row = fr_row_in(block, location);
    return !writes || !components->stamping ||
                   fr_try_mark_changed(row, column, &entity, components->clock)
               ? fr_cell(row, column)
               : marked_cell(components, entity, location, column);
}

FR_INLINE void *value_of(const fr_registry *registry, fr_entity entity, fr_component *component,
                         bool writes) {
    char *value = writes && registry->components.stamping
                      ? NULL
                      : fr_value_in_table(fr_columns_of(component),
                                          fr_location_of(&registry->entities, entity));
    return FR_LIKELY(value != NULL) ? value
                                    : find_value(&registry->components, entity, component, writes);
}

/* NULL after a refusal, or for a type that the registry never used. */
static fr_component *begin_get(fr_registry *registry, fr_type type, bool writes, const char *name) {
    fr_call call;
    fr_component *component = NULL;
    return fr_call_begin(&call, registry, FR_ASYNC_CALL, name) &&
                   begin_access(&call, type, FR_USAGE_COLUMN, writes, &component)
               ? component
               : NULL;
}

static void lend_value(fr_registry *registry, const fr_component *component,
                       const fr_entity *entity, const void *value, bool writes) {
    if (component != NULL && FR_UNLIKELY(registry->checker != NULL)) {
        fr_checker_lend(registry->checker, fr_scope_of(&registry->env),
                        (fr_lending){component, value, entity, 1, writes, false});
    }
}

static FR_NOINLINE void *get_with_care(fr_registry *registry, fr_entity entity, fr_type type,
                                       bool writes, const char *name) {
    fr_component *component = begin_get(registry, type, writes, name);
    if (component != NULL && writes && component->type->is_parent) {
        fr_report(&registry->env, name, fr_check_not_parent(type, "written"));
        return NULL;
    }
    void *value = component != NULL ? value_of(registry, entity, component, writes) : NULL;
    lend_value(registry, component, &entity, value, writes);
    return value;
}

FR_INLINE void *get(fr_registry *registry, fr_entity entity, fr_type type, bool writes,
                    const char *name) {
    const fr_scope *scope = fr_call_scope(registry, FR_ASYNC_CALL);
    fr_component *component =
        FR_LIKELY(scope != NULL) ? fr_component_of(&registry->components, type) : NULL;
    if (FR_LIKELY(component != NULL) && !(writes && component == registry->hierarchy.parents) &&
        (fr_scope_is_async(scope)
             ? !writes && fr_access_declared(scope, type, FR_USE_LOOKUP)
             : !fr_passes_unfinished(&registry->passes) ||
                   !fr_passes_conflict(&registry->passes, component, FR_USAGE_COLUMN, writes))) {
        if (!writes) {
            fr_permits_grant(&registry->env.permits, fr_permit_at(&registry->env, scope->thread),
                             type);
        }
        return value_of(registry, entity, component, writes);
    }
    return get_with_care(registry, entity, type, writes, name);
}

static FR_NOINLINE const void *get_to_read(fr_registry *registry, fr_entity entity, fr_type type) {
    return get(registry, entity, type, false, "fr_entity_get");
}

/* Gets that miss the cache overlap only as far as the processor looks ahead, so each instruction on
 * the way to a value in the table costs time. */
FR_INLINE const void *get_by_permit(fr_registry *registry, fr_entity entity, fr_type type) {
    if (FR_UNLIKELY(registry == NULL || !fr_permits_cover(&registry->env.permits, type))) {
        return get_to_read(registry, entity, type);
    }
    if (FR_UNLIKELY(fr_index_of(entity) >= registry->entities.prepared)) {
        return NULL;
    }
    const fr_component_manager *components = &registry->components;
    const fr_record *record = fr_record_at(&registry->entities, fr_index_of(entity));
    const fr_column_table table = type < FR_ID_PAGE_SIZE
                                      ? fr_columns_by_id(&components->shortcuts, type)
                                      : fr_columns_of(fr_component_of(components, type));
    const char *value = fr_value_in_table(table, fr_location_or_more(record, entity));
    return FR_LIKELY(value != NULL)
               ? value
               : find_value(components, entity, fr_component_of(components, type), false);
}

static FR_NOINLINE const void *get_by_shared_slot(fr_registry *registry, fr_entity entity,
                                                  fr_type type) {
    return get_by_permit(registry, entity, type);
}

/* The get is compiled twice, so that types with a slot of their own skip the tests of a shared one.
 */
const void *fr_entity_get(fr_registry *registry, fr_entity entity, fr_type type) {
    return FR_UNLIKELY(fr_permit_slot_is_shared(type)) ? get_by_shared_slot(registry, entity, type)
                                                       : get_by_permit(registry, entity, type);
}

void *fr_entity_get_mut(fr_registry *registry, fr_entity entity, fr_type type) {
    return get(registry, entity, type, true, __func__);
}

/* What gets read of the entity manager and of a type, copied so that it can stay in registers. */
typedef struct get_tables {
    fr_entity_manager entities;
    fr_column_table columns;
} get_tables;

FR_INLINE const void *get_next(const fr_registry *registry, fr_component *component,
                               const get_tables *tables, fr_entity entity, size_t *found) {
    const void *value = NULL;
    if (FR_LIKELY(fr_index_of(entity) < tables->entities.prepared)) {
        const fr_record *record = fr_record_at(&tables->entities, fr_index_of(entity));
        value = fr_value_in_table(tables->columns, fr_location_or_more(record, entity));
    }
    if (FR_UNLIKELY(value == NULL)) {
        value = find_value(&registry->components, entity, component, false);
        *found -= value == NULL;
    }
    FR_PREFETCH(value);
    return value;
}

/* It is apart from the checks, behind which gcc takes a loop for cold and builds it for size. */
static FR_NOINLINE size_t get_all(const fr_registry *registry, fr_component *component,
                                  const fr_entity *restrict entities, size_t count,
                                  const void **restrict values) {
    const get_tables tables = {{.tables.records = registry->entities.tables.records,
                                .prepared = registry->entities.prepared},
                               fr_columns_of(component)};
    size_t found = count;
    size_t i = 0;
    for (; i < fr_min(count, FR_RECORDS_AHEAD); i++) {
        fr_prefetch_record(&tables.entities, entities[i]);
    }
    for (i = 0; i + FR_RECORDS_AHEAD < count; i++) {
        fr_prefetch_record(&tables.entities, entities[i + FR_RECORDS_AHEAD]);
        values[i] = get_next(registry, component, &tables, entities[i], &found);
    }
    for (; i < count; i++) {
        values[i] = get_next(registry, component, &tables, entities[i], &found);
    }
    return found;
}

size_t fr_entity_get_many(fr_registry *registry, const fr_entity *entities, size_t count,
                          fr_type type, const void **values) {
    fr_call call;
    fr_component *component = NULL;
    if (fr_call_begin(&call, registry, FR_ASYNC_CALL, __func__)) {
        if (count > 0 && (entities == NULL || values == NULL)) {
            fr_call_end(&call, fr_null_argument(entities == NULL ? "entities" : "values"));
        } else if (begin_access(&call, type, FR_USAGE_COLUMN, false, &component) &&
                   component != NULL) {
            const size_t found = get_all(registry, component, entities, count, values);
            for (size_t i = 0; fr_call_is_checked(&call) && i < count; i++) {
                lend_value(registry, component, &entities[i], values[i], false);
            }
            return found;
        }
    }
    for (size_t i = 0; values != NULL && i < count; i++) {
        values[i] = NULL;
    }
    return 0;
}

_Static_assert(sizeof(fr_record) == 8 && FR_LOCATION_BITS == 8, "fr_lookup_get reads the records");

/* The check and the tables hold while a number stays as it is: the step of the caller's pass, or
 * the driver's `lookups_ended`. After a refusal it never matches, and each get is refused in turn.
 */
fr_lookup fr_lookup_of(fr_registry *registry, fr_type type) {
    static const uint64_t never = 1;
    const fr_component *component = begin_get(registry, type, false, __func__);
    if (component == NULL) {
        return (fr_lookup){registry, type, .step_ = &never};
    }
    const fr_scope *scope = fr_scope_acquire(&registry->env);
    const uint64_t *step = &scope->order.step;
    if (!fr_scope_is_async(scope)) {
        /* Or one that is queued already could be handed this lookup. */
        fr_passes_finish(&registry->passes);
        step = (const uint64_t *)&registry->env.lookups_ended;
    }
    if (FR_UNLIKELY((scope->where & FR_CHECKED) != 0)) {
        return (fr_lookup){registry, type, .step_ = &never};
    }
    return (fr_lookup){registry,
                       type,
                       step,
                       FR_LOAD_(step),
                       registry->entities.prepared,
                       (uint32_t)component->columns.count,
                       (const uint64_t *)registry->entities.tables.records,
                       component->columns.items,
                       component->size};
}

static FR_NOINLINE bool has_with_care(const fr_registry *registry, fr_entity entity, fr_type type) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_ASYNC_CALL, "fr_entity_has")) {
        return false;
    }
    fr_call_use_type(&call, type, false);
    const fr_component *component = fr_component_of(&registry->components, type);
    if (component == NULL) {
        return fr_call_end(&call, fr_check_type(type)) == FR_OK &&
               fr_has_as_link(&registry->hierarchy, entity, fr_type_entry_of(type));
    }
    return fr_entity_holds(&registry->components, entity, component);
}

bool fr_entity_has(const fr_registry *registry, fr_entity entity, fr_type type) {
    const fr_component *component = FR_LIKELY(fr_call_scope(registry, FR_ASYNC_CALL) != NULL)
                                        ? fr_component_of(&registry->components, type)
                                        : NULL;
    return FR_LIKELY(component != NULL) ? fr_entity_holds(&registry->components, entity, component)
                                        : has_with_care(registry, entity, type);
}

static void *get_resource(fr_registry *registry, fr_type type, bool writes, const char *name) {
    fr_call call;
    fr_component *component = NULL;
    void *value = fr_call_begin(&call, registry, FR_ASYNC_CALL, name) &&
                          begin_access(&call, type, FR_USAGE_RESOURCE, writes, &component) &&
                          component != NULL
                      ? fr_resource_of(&registry->resources, component)
                      : NULL;
    if (component != NULL) {
        fr_call_note_user(&call, component,
                          writes ? FR_USER_WRITES_RESOURCE : FR_USER_READS_RESOURCE);
    }
    if (value != NULL && writes) {
        fr_resource_mark_written(component);
    }
    if (component != NULL && fr_call_is_checked(&call)) {
        lend_value(registry, component, NULL, value, writes);
    }
    return value;
}

const void *fr_resource_get(fr_registry *registry, fr_type type) {
    return get_resource(registry, type, false, __func__);
}

void *fr_resource_get_mut(fr_registry *registry, fr_type type) {
    return get_resource(registry, type, true, __func__);
}
