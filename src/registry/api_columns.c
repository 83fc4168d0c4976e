/* The calls that read a view: its columns and values, and which types it has. */
#include "registry/access.h"
#include "world/query/looks.h"
#include "world/query/view.h"
#include "world/storage/values.h"

/* The view vouches for the caller, so any thread that has one may use it. */
static bool begin(fr_call *call, const fr_view *view, const char *name) {
    if (FR_LIKELY(view != NULL && fr_view_archetype(view) != NULL)) {
        return fr_call_begin(call, view->registry, FR_ANY_CALL, name);
    }
    fr_report(view != NULL && view->registry != NULL ? &view->registry->env : NULL, name,
              fr_raise(FR_ERROR_ARGUMENT, "the view is NULL or has no rows; use it only in its "
                                          "callback, or while fr_query_next returns true"));
    return false;
}

/* NULL unless the registry stores the type so. */
static fr_component *sparse_type(const fr_view *view, fr_type type) {
    fr_component *component = fr_component_of(&view->registry->components, type);
    return component != NULL && component->sparse ? component : NULL;
}

/* For a type that all of the view's entities have or lack alike, as all do in a spawn. */
static bool first_has(const fr_view *view, fr_type type) {
    const fr_component *sparse = sparse_type(view, type);
    return sparse != NULL ? fr_sparse_has(sparse, fr_index_of(view->entities[0]))
                          : fr_column_of(fr_view_archetype(view), type) != NULL;
}

static fr_result check_use(const fr_scope *scope, const fr_view *view, fr_type type, bool writes) {
    const fr_query *query = fr_view_query(view);
    if (query != NULL &&
        (fr_query_uses(query, type) & (writes ? FR_USE_WRITE : FR_USE_READ)) == 0) {
        return fr_access_refuse(query, type, writes ? "FR_WRITE" : "FR_READ");
    }
    /* An async callback could have been handed the view of an iteration that the driver is in. */
    if (!fr_view_is_async(view) && scope != NULL && fr_scope_is_async(scope) &&
        (writes || !fr_access_declared(scope, type, FR_USE_LOOKUP))) {
        return fr_access_refuse(scope->access, type, "FR_LOOKUP to read it through another view");
    }
    if (query == NULL && !first_has(view, type)) {
        return fr_type_entry_of(type) == NULL
                   ? fr_type_unknown(type)
                   : fr_raise(FR_ERROR_ACCESS,
                              "the spawned entities have no %s; list it in the values",
                              fr_type_name(type));
    }
    return writes ? fr_check_not_parent(type, "written") : FR_OK;
}

/* For a view that hides its write. Another's write is newer, and the reader must still see it. */
static FR_NOINLINE uint64_t mark_own(const fr_view *view, const fr_component *component,
                                     const fr_entity *entities, uint32_t count) {
    fr_query *query = fr_view_query(view);
    uint64_t tick = 0;
    if (!fr_look_own_tick(query, fr_view_look(view).owed, &tick)) {
        fr_world_report(&view->registry->world, "a write through a view",
                        fr_raise(FR_ERROR_MEMORY,
                                 "out of memory, so query \"%s\" will take its own write of %s "
                                 "for a change",
                                 query->name, component->type->name));
    }
    fr_mark_for_readers(component, entities, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t *changed = fr_changed_at(component, fr_index_of(entities[i]));
        *changed = *changed > tick ? *changed : tick;
    }
    return tick;
}

/* Notes that `count` values of a column were written, from `row` on. Only while `stamping`. */
FR_INLINE void mark(const fr_view *view, fr_row row, const fr_column *column, uint32_t count) {
    const fr_component_manager *components = &view->registry->components;
    if (fr_view_hides_write(view, column->type)) {
        fr_stamps_raise(components, fr_view_archetype(view), row, column, count,
                        mark_own(view, column->component, fr_handles(row), count));
        return;
    }
    const uint64_t tick = fr_view_write_tick(view, components);
    if ((view->private_[FR_VIEW_POSITION] & FR_VIEW_SHARES_BLOCKS) != 0 ||
        column->component->reads_changed || column->component->marks != NULL) {
        fr_mark_changed(components, fr_view_archetype(view), row, column, count, tick);
        return;
    }
    fr_stamps_raise_unshared(components, fr_view_archetype(view), row, column, count, tick);
}

static FR_NOINLINE void *marked_cells(const fr_view *view, const fr_column *column, uint32_t first,
                                      uint32_t count) {
    fr_row row = fr_view_first_row(view);
    row.index += first;
    mark(view, row, column, count);
    return fr_cell(row, column);
}

static FR_NOINLINE void *marked_cell(const fr_view *view, const fr_column *column, uint32_t at) {
    fr_row row = fr_view_first_row(view);
    row.index += at;
    return !fr_view_hides_write(view, column->type) &&
                   fr_try_mark_changed(row, column, &view->entities[at],
                                       fr_view_write_tick(view, &view->registry->components))
               ? fr_cell(row, column)
               : marked_cells(view, column, at, 1);
}

FR_INLINE void *cells(const fr_view *view, const fr_column *column, uint32_t first, uint32_t count,
                      bool writes) {
    if (writes && view->registry->components.stamping) {
        return count == 1 ? marked_cell(view, column, first)
                          : marked_cells(view, column, first, count);
    }
    const fr_row row = fr_view_first_row(view);
    return fr_cell((fr_row){row.chunk, row.index + first}, column);
}

FR_INLINE void *sparse_value(const fr_view *view, fr_component *component, uint32_t row,
                             bool writes) {
    const fr_component_manager *components = &view->registry->components;
    const uint32_t index = fr_index_of(view->entities[row]);
    if (component->size == 0 || !fr_sparse_has(component, index)) {
        return NULL;
    }
    if (writes && FR_UNLIKELY(fr_view_hides_write(view, component->type->id))) {
        fr_sparse_stamp_value(components, component, index,
                              mark_own(view, component, view->entities + row, 1));
    } else if (writes) {
        fr_sparse_mark_changed(components, component, index, fr_view_write_tick(view, components));
    }
    return fr_sparse_value(component, index);
}

/* NULL for a tag. */
static const fr_column *find_column(const fr_view *view, fr_type type) {
    const fr_column *column = fr_column_of(fr_view_archetype(view), type);
    return column != NULL && column->size > 0 ? column : NULL;
}

/* Gives `values` back. `count` of them begin at that row. */
static void *lend_rows(const fr_call *call, const fr_view *view, fr_type type, uint32_t row,
                       uint32_t count, void *values, bool writes) {
    const fr_registry *registry = view->registry;
    if (FR_UNLIKELY(registry->checker != NULL) && values != NULL) {
        fr_checker_lend(registry->checker, call->scope,
                        (fr_lending){fr_component_of(&registry->components, type), values,
                                     view->entities + row, count, writes, true});
    }
    return values;
}

static FR_NOINLINE void *column_with_care(const fr_view *view, fr_type type, bool writes,
                                          const char *name) {
    fr_call call;
    if (!begin(&call, view, name)) {
        return NULL;
    }
    fr_result result = check_use(call.scope, view, type, writes);
    if (result == FR_OK && sparse_type(view, type) != NULL) {
        result = fr_raise(FR_ERROR_ACCESS, "%s is sparse, so it has no column; use %s",
                          fr_type_name(type), writes ? "FR_ROW_MUT" : "FR_ROW");
    }
    const fr_column *column = fr_call_end(&call, result) == FR_OK ? find_column(view, type) : NULL;
    void *values = column != NULL ? cells(view, column, 0, view->count, writes) : NULL;
    return lend_rows(&call, view, type, 0, view->count, values, writes);
}

static FR_NOINLINE void *value_with_care(const fr_view *view, fr_type type, uint32_t row,
                                         bool writes, const char *name) {
    fr_call call;
    if (!begin(&call, view, name)) {
        return NULL;
    }
    const fr_result result =
        row < view->count ? check_use(call.scope, view, type, writes)
                          : fr_raise(FR_ERROR_ARGUMENT,
                                     "row %u is not in a view of %u; keep it below view->count",
                                     row, view->count);
    if (fr_call_end(&call, result) != FR_OK) {
        return NULL;
    }
    fr_component *sparse = sparse_type(view, type);
    const fr_column *column = find_column(view, type);
    void *value = sparse != NULL   ? sparse_value(view, sparse, row, writes)
                  : column != NULL ? cells(view, column, row, 1, writes)
                                   : NULL;
    return lend_rows(&call, view, type, row, 1, value, writes);
}

/* Whether it is a query's, has rows, and its registry has this copy's mark for that kind. */
FR_INLINE bool has_mark(const fr_view *view, fr_view_kind kind) {
    return FR_LIKELY(fr_view_match(view) != NULL &&
                     atomic_load_explicit(&view->registry->env.view_marks[kind],
                                          memory_order_relaxed) == fr_reject_copy);
}

/* Whether whoever has it may use all that its query declares. */
FR_INLINE bool is_vouched_for(const fr_view *view) {
    return FR_LIKELY(view != NULL) &&
           has_mark(view, fr_view_is_async(view) ? FR_VIEW_OF_PASS : FR_VIEW_OF_ITERATION);
}

/* Whether that is so for the driver at least. Only a checked registry lacks the mark for passes. */
FR_INLINE bool is_ordinary(const fr_view *view) {
    return view != NULL && has_mark(view, FR_VIEW_OF_PASS);
}

/* Whether the caller may use all that an iteration's query declares. */
FR_INLINE bool is_on_driver(const fr_view *view) {
    const fr_scope *scope = (const fr_scope *)fr_thread_slots;
    return scope == NULL || (scope->env == &view->registry->env && !fr_scope_is_async(scope));
}

/* Where the query's access to the type is, or else a zeroed one. */
FR_INLINE size_t find_access(const fr_query *query, fr_type type) {
    if (query->access[0].type == type) {
        return 0;
    }
    size_t index = 1;
    while (query->access[index].type != type && query->access[index].type != 0) {
        index++;
    }
    return index;
}

/* These three are for an ordinary view whose caller is vouched for. They call nothing but in their
 * last step, and so need no stack frame. */

FR_INLINE void *column_at(const fr_view *view, size_t index, fr_type type, bool writes,
                          const char *name) {
    const uint32_t use = writes ? FR_USE_WRITE : FR_USE_READ;
    if (FR_UNLIKELY((fr_view_query(view)->access[index].uses & (use | FR_USE_SPARSE)) != use)) {
        return column_with_care(view, type, writes, name);
    }
    const fr_match *match = fr_view_match(view);
    if (FR_LIKELY(view->entities == match->handles &&
                  !(writes && view->registry->components.stamping))) {
        return match->columns[index].values;
    }
    const fr_column *column = match->columns[index].column;
    return FR_LIKELY(column != NULL) ? cells(view, column, 0, view->count, writes) : NULL;
}

/* A small view's work waits for the address. A branch for each of the first terms is predicted,
 * where the result of a search is not. */
FR_INLINE void *declared_column(const fr_view *view, fr_type type, bool writes, const char *name) {
    const fr_query *query = fr_view_query(view);
    const size_t likeliest = writes ? 0 : 1; /* queries tend to name first what they write */
    if (FR_LIKELY(query->access[likeliest].type == type)) {
        return column_at(view, likeliest, type, writes, name);
    }
    if (FR_LIKELY(query->access[1 - likeliest].type == type)) {
        return column_at(view, 1 - likeliest, type, writes, name);
    }
    return column_at(view, find_access(query, type), type, writes, name);
}

FR_INLINE void *declared_value(const fr_view *view, fr_type type, uint32_t row, bool writes,
                               const char *name) {
    const size_t index = find_access(fr_view_query(view), type);
    const fr_access *access = &fr_view_query(view)->access[index];
    if (FR_UNLIKELY(row >= view->count ||
                    (access->uses & (writes ? FR_USE_WRITE : FR_USE_READ)) == 0)) {
        return value_with_care(view, type, row, writes, name);
    }
    if ((access->uses & FR_USE_SPARSE) != 0) {
        return sparse_value(view, access->component, row, writes);
    }
    const fr_column *column = fr_view_match(view)->columns[index].column;
    return column != NULL ? cells(view, column, row, 1, writes) : NULL;
}

/* These three are for the other views. They are apart because reading a thread-local variable may
 * take a call. */

static FR_NOINLINE void *iterated_column(const fr_view *view, fr_type type, const char *name) {
    return FR_LIKELY(is_on_driver(view)) ? declared_column(view, type, false, name)
                                         : column_with_care(view, type, false, name);
}

static FR_NOINLINE void *iterated_column_mut(const fr_view *view, fr_type type, const char *name) {
    return FR_LIKELY(is_on_driver(view)) ? declared_column(view, type, true, name)
                                         : column_with_care(view, type, true, name);
}

static FR_NOINLINE void *iterated_value(const fr_view *view, fr_type type, uint32_t row,
                                        bool writes, const char *name) {
    return is_on_driver(view) ? declared_value(view, type, row, writes, name)
                              : value_with_care(view, type, row, writes, name);
}

FR_INLINE void *column_of(const fr_view *view, fr_type type, bool writes, const char *name) {
    if (FR_LIKELY(is_vouched_for(view))) {
        return declared_column(view, type, writes, name);
    }
    return is_ordinary(view) ? (writes ? iterated_column_mut : iterated_column)(view, type, name)
                             : column_with_care(view, type, writes, name);
}

FR_INLINE void *value_of(const fr_view *view, fr_type type, uint32_t row, bool writes,
                         const char *name) {
    if (FR_LIKELY(is_vouched_for(view))) {
        return declared_value(view, type, row, writes, name);
    }
    return is_ordinary(view) ? iterated_value(view, type, row, writes, name)
                             : value_with_care(view, type, row, writes, name);
}

const void *fr_view_column(const fr_view *view, fr_type type) {
    return column_of(view, type, false, __func__);
}

void *fr_view_column_mut(const fr_view *view, fr_type type) {
    return column_of(view, type, true, __func__);
}

void *fr_view_cells_(const fr_view *view, fr_type type, bool writes, bool *by_row) {
    if (FR_UNLIKELY(view->registry->components.sparse_types.count > 0) &&
        sparse_type(view, type) != NULL) {
        *by_row = true;
        return NULL;
    }
    return writes ? fr_view_column_mut(view, type) : (void *)fr_view_column(view, type);
}

const void *fr_view_value(const fr_view *view, fr_type type, uint32_t row) {
    return value_of(view, type, row, false, __func__);
}

void *fr_view_value_mut(const fr_view *view, fr_type type, uint32_t row) {
    return value_of(view, type, row, true, __func__);
}

bool fr_view_has(const fr_view *view, fr_type type) {
    fr_call call;
    if (!begin(&call, view, __func__)) {
        return false;
    }
    const fr_query *query = fr_view_query(view);
    const fr_component *sparse = sparse_type(view, type);
    const fr_type_entry *entry = fr_type_entry_of(type);
    if (query != NULL && (sparse != NULL ? !fr_presence_settles(query, sparse)
                                         : entry != NULL && entry->is_parent)) {
        fr_call_end(&call, fr_raise(FR_ERROR_ACCESS,
                                    "%s is sparse, and query \"%s\" lets it differ from row to "
                                    "row; ask with FR_ROW or FR_HAS",
                                    fr_type_name(type), query->name));
        return false;
    }
    const bool has = first_has(view, type);
    fr_call_end(&call, has ? FR_OK : fr_check_type(type));
    return has;
}
