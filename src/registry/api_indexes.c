/* The public calls for indexes and relations. */
#include "registry/access.h"
#include "world/field/declared.h"

static fr_result get_index(fr_call *call, const fr_index_desc *desc, fr_index **index) {
    if (desc == NULL || desc->field == NULL) {
        return fr_null_argument(desc == NULL ? "desc" : "field");
    }
    fr_indexes *indexes = &call->registry->indexes;
    fr_index *found = fr_indexes_find(indexes, desc);
    if (found == NULL) {
        /* Passes mark what they write for the indexes that there are. */
        fr_call_require(call, FR_FINISH_PASSES);
        return fr_indexes_add(indexes, desc, index);
    }
    if (found->field.count == 0) {
        /* A type that was unregistered gets the description of its declaration back. */
        fr_call_require(call, FR_FINISH_PASSES);
        const fr_result described = fr_layout_require(&call->registry->components, desc->type);
        if (described != FR_OK) {
            return described;
        }
        fr_indexes_follow_layouts(indexes);
    }
    if (found->field.count == 0) {
        return fr_key_field_refuse(found->component, found->path);
    }
    *index = found;
    return FR_OK;
}

fr_index *fr_index_get(fr_registry *registry, const fr_index_desc *desc) {
    fr_call call;
    fr_index *index = NULL;
    if (fr_call_begin(&call, registry, FR_DRIVER_CALL, __func__) &&
        fr_call_end(&call, get_index(&call, desc, &index)) == FR_OK && index != NULL) {
        index->users++;
    }
    return index;
}

fr_result fr_index_release(fr_index *index) {
    if (index == NULL) {
        return FR_OK;
    }
    fr_call call;
    if (!fr_call_begin(&call, index->world->env->registry, FR_DRIVER_CALL, __func__)) {
        return fr_last_error();
    }
    if (--index->users == 0 && call.registry->systems.simulations > 0) {
        /* A new one would show late writes sooner than it does on a peer that still holds it. */
        call.registry->indexes.any_released = true;
    } else if (index->users == 0) {
        fr_call_require(&call, FR_FINISH_PASSES);
        fr_indexes_remove(&call.registry->indexes, index);
    }
    return fr_call_end(&call, FR_OK);
}

/* See fr_index_refresh. No pointer outlasts the queuing of a pass that uses its type, so beside
 * such a pass anyone can settle unseen. */
static bool settles(const fr_call *call, const fr_index *index) {
    const fr_registry *registry = call->registry;
    return fr_scope_is_async(call->scope) || registry->systems.simulations == 0 ||
           fr_passes_conflict(&registry->passes, index->component, FR_USAGE_COLUMN, true) ||
           fr_simulating_system(&registry->systems, call->scope->caller.reader) != NULL;
}

static fr_result prepare(const fr_call *call, fr_index *index) {
    const fr_type type = index->component->type->id;
    fr_call_use_type(call, type, false);
    if (!fr_scope_is_async(call->scope)) {
        fr_passes_wait_for(&call->registry->passes, index->component, FR_USAGE_COLUMN, false);
    } else if (!fr_access_declared(call->scope, type, FR_USE_LOOKUP)) {
        return fr_access_refuse(call->scope->access, type, "FR_LOOKUP");
    }
    if (index->field.count == 0) {
        return fr_key_field_refuse(index->component, index->path);
    }
    return fr_index_is_current(index, true) || fr_index_refresh(index, settles(call, index))
               ? FR_OK
               : fr_no_memory();
}

/* NULL after reporting why the index cannot be read. */
FR_INLINE const fr_scope *admit_reader(fr_index *index, bool lacks_key, const char *name) {
    if (index == NULL) {
        fr_report(NULL, name, fr_null_argument("index"));
        return NULL;
    }
    fr_call call;
    if (!fr_call_begin(&call, index->world->env->registry, FR_ASYNC_CALL, name)) {
        return NULL;
    }
    const fr_result result = lacks_key ? fr_null_argument("key") : prepare(&call, index);
    return fr_call_end(&call, result) == FR_OK ? call.scope : NULL;
}

typedef struct search {
    const void *low;
    const void *high;
    bool needs_key;
    bool reversed;
} search;

FR_INLINE size_t list(fr_index *index, search what, fr_entity *entities, size_t capacity,
                      const char *name) {
    const fr_scope *scope = admit_reader(index, what.needs_key && what.low == NULL, name);
    if (scope == NULL) {
        return 0;
    }
    size_t *hint = &scope->env->threads[scope->thread].index_hint;
    const fr_key_field *field = &index->field;
    const uint64_t low = what.low != NULL ? fr_key_encode(field->kind, field->size, what.low) : 0;
    const uint64_t high =
        what.high != NULL ? fr_key_encode(field->kind, field->size, what.high) : 0;
    const fr_pair_range range = fr_pairs_between(&index->table, what.low != NULL ? &low : NULL,
                                                 what.high != NULL ? &high : NULL, *hint);
    *hint = range.end.leaf;
    return fr_pairs_copy(&index->table, range, what.reversed, entities,
                         entities != NULL ? capacity : 0);
}

size_t fr_index_find(fr_index *index, const void *key, fr_entity *entities, size_t capacity) {
    return list(index, (search){key, key, .needs_key = true}, entities, capacity, __func__);
}

size_t fr_index_count(fr_index *index, const void *key) {
    return list(index, (search){key, key, .needs_key = true}, NULL, 0, __func__);
}

size_t fr_index_range(fr_index *index, const void *low, const void *high, fr_entity *entities,
                      size_t capacity) {
    return list(index, (search){low, high, .reversed = false}, entities, capacity, __func__);
}

size_t fr_index_range_reversed(fr_index *index, const void *low, const void *high,
                               fr_entity *entities, size_t capacity) {
    return list(index, (search){low, high, .reversed = true}, entities, capacity, __func__);
}

fr_entity fr_index_next(fr_index *index, const void *key, fr_entity after) {
    if (admit_reader(index, key == NULL, __func__) == NULL || fr_index_of(after) == UINT32_MAX) {
        return FR_NO_ENTITY;
    }
    return fr_pairs_next(&index->table, fr_key_encode(index->field.kind, index->field.size, key),
                         after != FR_NO_ENTITY ? fr_index_of(after) + 1 : 0);
}

fr_result fr_relation_register(fr_registry *registry, const fr_relation_desc *desc) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL | FR_FINISH_PASSES, __func__)) {
        return fr_last_error();
    }
    return fr_call_end(&call, desc != NULL && desc->field != NULL
                                  ? fr_relations_add(&registry->relations, desc)
                                  : fr_null_argument(desc == NULL ? "desc" : "field"));
}
