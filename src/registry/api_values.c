/* The calls that hand out pointers to values: gets, resources and columns. This is where async
 * callbacks are held to what they declared, and where the driver waits for them. */
#include "component/shortcut.h"
#include "query/view.h"
#include "registry/registry.h"

static FR_COLD void *refuse(fr_env *env, const char *call, const fr_query *query, fr_type type,
                            const char *term) {
    if (fr_type_entry_of(type) == NULL) {
        fr_report(env, call, fr_type_unknown(type));
    } else if (query == NULL) {
        fr_report(env, call,
                  fr_raise(FR_ERROR_ACCESS,
                           "this async callback has no query, so it may not touch %s; use "
                           "fr_query_each_async",
                           fr_type_name(type)));
    } else {
        fr_report(env, call,
                  fr_raise(FR_ERROR_ACCESS,
                           "query \"%s\" does not declare this use of %s; it takes %s", query->name,
                           fr_type_name(type), term));
    }
    return NULL;
}

static bool declares(const fr_scope *scope, fr_type type, uint32_t use) {
    return scope->access != NULL && (fr_query_uses(scope->access, type) & use) != 0;
}

/* A missing value is no failure, but a made-up type is. */
static FR_NOINLINE void *missing(fr_registry *registry, fr_type type, const char *call) {
    if (fr_type_entry_of(type) == NULL) {
        fr_leave(registry, call, fr_type_unknown(type));
    }
    return NULL;
}

static void *find_value(fr_registry *registry, fr_entity entity, fr_type type, bool writes,
                        bool alone, const char *call) {
    fr_component_manager *components = &registry->components;
    const fr_record *record = fr_record_matching(&registry->entities, entity);
    const fr_archetype *archetype = record != NULL ? fr_archetype_at(components, record) : NULL;
    const fr_column *column = archetype != NULL ? fr_column_of(archetype, type) : NULL;
    if (column == NULL || column->size == 0) {
        return missing(registry, type, call);
    }
    const fr_row row = fr_row_at(archetype, record->spot);
    if (writes && components->stamping) {
        fr_changes_mark(archetype, row, column, 1, components->clock);
    } else if (alone) {
        fr_shortcut_add(components, archetype, column);
    }
    return fr_cell(row, column);
}

static FR_NOINLINE void *get_with_care(fr_registry *registry, fr_entity entity, fr_type type,
                                       bool writes, const char *call) {
    const fr_scope *scope = fr_enter(registry, FR_ASYNC_CALL, call);
    if (scope == NULL) {
        return NULL;
    }
    if ((scope->where & FR_IN_ASYNC) == 0) {
        const fr_component *component = fr_component_of(&registry->components, type);
        if (component != NULL) {
            fr_passes_settle(&registry->passes, &component->column_usage, writes);
        }
    } else if (writes || !declares(scope, type, FR_USE_LOOKUP)) {
        return refuse(&registry->env, call, scope->access, type,
                      writes ? "a column of FR_WRITE, or a recorded FR_ADD" : "FR_LOOKUP");
    }
    const bool alone =
        (scope->where & FR_IN_ASYNC) == 0 && !fr_passes_unfinished(&registry->passes);
    return find_value(registry, entity, type, writes, alone, call);
}

FR_INLINE void *get(fr_registry *registry, fr_entity entity, fr_type type, bool writes,
                    const char *call) {
    if (FR_LIKELY(fr_enter_quickly(registry, FR_DRIVER_CALL) != NULL &&
                  !fr_passes_unfinished(&registry->passes) &&
                  !(writes && registry->components.stamping))) {
        const fr_record *record = fr_record_matching(&registry->entities, entity);
        const fr_shortcut *shortcut =
            record != NULL ? fr_shortcut_find(&registry->components, record, type) : NULL;
        if (FR_LIKELY(shortcut != NULL)) {
            return fr_shortcut_follow(shortcut, record);
        }
    }
    return get_with_care(registry, entity, type, writes, call);
}

const void *fr_entity_get(fr_registry *registry, fr_entity entity, fr_type type) {
    return get(registry, entity, type, false, __func__);
}

void *fr_entity_get_mut(fr_registry *registry, fr_entity entity, fr_type type) {
    return get(registry, entity, type, true, __func__);
}

static void *get_resource(fr_registry *registry, fr_type type, bool writes, const char *call) {
    const fr_scope *scope = fr_enter(registry, FR_ASYNC_CALL, call);
    if (scope == NULL) {
        return NULL;
    }
    const bool async = (scope->where & FR_IN_ASYNC) != 0;
    if (async && !declares(scope, type, writes ? FR_USE_WRITE_RESOURCE : FR_USE_READ_RESOURCE)) {
        return refuse(&registry->env, call, scope->access, type,
                      writes ? "FR_WRITE_RESOURCE" : "FR_READ_RESOURCE");
    }
    const fr_component *component = fr_component_of(&registry->components, type);
    if (component == NULL) {
        return missing(registry, type, call);
    }
    if (!async) {
        fr_passes_settle(&registry->passes, &component->resource_usage, writes);
    }
    return component->resource;
}

const void *fr_resource_get(fr_registry *registry, fr_type type) {
    return get_resource(registry, type, false, __func__);
}

void *fr_resource_get_mut(fr_registry *registry, fr_type type) {
    return get_resource(registry, type, true, __func__);
}

FR_INLINE bool is_usable(const fr_view *view, const char *call) {
    if (FR_LIKELY(view != NULL && fr_view_archetype(view) != NULL)) {
        return fr_is_own_copy(&view->registry->env, call);
    }
    fr_report(view != NULL && view->registry != NULL ? &view->registry->env : NULL, call,
              fr_raise(FR_ERROR_ARGUMENT, "the view is NULL or has no rows; use it only in its "
                                          "callback, or while fr_query_next returns true"));
    return false;
}

/* An async callback could have been handed the view of an iteration that the driver is in. */
static FR_NOINLINE bool is_callers_own(const fr_view *view, fr_type type, bool writes,
                                       const char *call) {
    const fr_scope *scope = fr_scope_of(&view->registry->env);
    if (scope == NULL || (scope->where & FR_IN_ASYNC) == 0 ||
        (!writes && declares(scope, type, FR_USE_LOOKUP))) {
        return true;
    }
    refuse(scope->env, call, scope->access, type, "FR_LOOKUP to read it through another view");
    return false;
}

static FR_COLD void *refuse_unspawned(const fr_view *view, fr_type type, const char *call) {
    fr_leave(view->registry, call,
             fr_type_entry_of(type) == NULL
                 ? fr_type_unknown(type)
                 : fr_raise(FR_ERROR_ACCESS,
                            "the spawned entities have no %s; list it in the values",
                            fr_type_name(type)));
    return NULL;
}

static FR_NOINLINE void *column_with_care(const fr_view *view, fr_type type, bool writes,
                                          const char *call) {
    if (!is_usable(view, call)) {
        return NULL;
    }
    const fr_query *query = fr_view_query(view);
    if (query != NULL &&
        (fr_query_uses(query, type) & (writes ? FR_USE_WRITE : FR_USE_READ)) == 0) {
        return refuse(query->env, call, query, type, writes ? "FR_WRITE" : "FR_READ");
    }
    if (!fr_view_is_async(view) && !is_callers_own(view, type, writes, call)) {
        return NULL;
    }
    const fr_archetype *archetype = fr_view_archetype(view);
    const fr_column *column = fr_column_of(archetype, type);
    if (column == NULL || column->size == 0) {
        return query == NULL && column == NULL ? refuse_unspawned(view, type, call) : NULL;
    }
    const fr_row row = fr_row_at(archetype, fr_view_spot(view));
    const fr_component_manager *components = &view->registry->components;
    if (writes && FR_UNLIKELY(components->stamping)) {
        fr_changes_mark(archetype, row, column, view->count, fr_view_write_tick(view, components));
    }
    return fr_cell(row, column);
}

/* Calls nothing for a declared column of a pass, and so needs no stack frame. */
FR_INLINE void *column_of(const fr_view *view, fr_type type, bool writes, const char *call) {
    if (FR_LIKELY(view != NULL && fr_view_is_async(view) &&
                  view->registry->env.reject_copy == fr_reject_copy &&
                  !(writes && view->registry->components.stamping) &&
                  (fr_query_uses(fr_view_query(view), type) &
                   (writes ? FR_USE_WRITE : FR_USE_READ)) != 0)) {
        const fr_archetype *archetype = fr_view_archetype(view);
        const fr_column *column = fr_column_of(archetype, type);
        const size_t index = fr_view_spot(view) & archetype->row_mask;
        const fr_row row = {(char *)(view->entities - index), index};
        return column != NULL && column->size > 0 ? fr_cell(row, column) : NULL;
    }
    return column_with_care(view, type, writes, call);
}

const void *fr_view_column(const fr_view *view, fr_type type) {
    return column_of(view, type, false, __func__);
}

void *fr_view_column_mut(const fr_view *view, fr_type type) {
    return column_of(view, type, true, __func__);
}

bool fr_view_has(const fr_view *view, fr_type type) {
    if (!is_usable(view, __func__)) {
        return false;
    }
    return fr_column_of(fr_view_archetype(view), type) != NULL ||
           missing(view->registry, type, __func__) != NULL;
}

bool fr_entity_has(const fr_registry *registry, fr_entity entity, fr_type type) {
    if (fr_enter(registry, FR_ASYNC_CALL, __func__) == NULL) {
        return false;
    }
    const fr_record *record = fr_record_matching(&registry->entities, entity);
    return (record != NULL &&
            fr_column_of(fr_archetype_at(&registry->components, record), type) != NULL) ||
           missing((fr_registry *)registry, type, __func__) != NULL;
}
