/* Giving a type its hooks and its way of storage, and taking a type out of a registry. */
#include "registry/call.h"
#include "registry/sync.h"
#include "registry/tools.h"
#include "world/change/migrate.h"
#include "world/field/layout.h"
#include "world/storage/sparse.h"

static bool has_values(const fr_registry *registry, const fr_component *component) {
    return fr_world_has_values(&registry->world, component) ||
           fr_recorder_holds(&registry->recorder, component->type->id);
}

/* A query is made for the way in which its types are stored. */
static bool is_queried(const fr_registry *registry, fr_type type) {
    const fr_queries *queries = &registry->world.queries;
    for (size_t i = 0; i < queries->all.count; i++) {
        const fr_query *query = queries->all.items[i];
        for (uint32_t k = 0; k < query->term_count; k++) {
            const fr_term term = query->terms[k];
            if (term.type == type && term.kind != FR_TERM_READ_RESOURCE &&
                term.kind != FR_TERM_WRITE_RESOURCE) {
                return true;
            }
        }
    }
    return false;
}

static fr_result check_storage(const fr_registry *registry, const fr_component *component,
                               bool sparse, bool local) {
    const bool same_place = local == component->local;
    if (sparse == component->sparse && same_place) {
        return FR_OK;
    }
    if (component->type->hides != 0) {
        return fr_raise(FR_ERROR_ARGUMENT, "%s is the library's, and cannot be %s",
                        component->type->name, local ? "local" : "sparse");
    }
    if (local && fr_relations_destroy_holders_of(&registry->relations, component)) {
        return fr_relations_refuse_local(component);
    }
    if (component->stored || is_queried(registry, component->type->id) ||
        fr_recorder_holds(&registry->recorder, component->type->id) ||
        (!same_place && has_values(registry, component))) {
        const char *flag = same_place ? "sparse" : "local";
        return fr_raise(FR_ERROR_STATE,
                        "%s is in use as a type that is %s%s; set `%s` before its first use, "
                        "and alike each time that you register it",
                        component->type->name, (same_place ? sparse : local) ? "not " : "", flag,
                        flag);
    }
    return FR_OK;
}

static void set_local(fr_component *component, bool local) {
    component->transient = local != component->local ? local : component->transient;
    component->local = local;
}

static fr_result register_type(fr_call *call, const fr_component_desc *desc) {
    fr_registry *registry = call->registry;
    fr_component *component = NULL;
    fr_result adopted = fr_check_not_parent(desc->type, "registered");
    adopted = adopted != FR_OK ? adopted
                               : fr_components_adopt(&registry->components, desc->type, &component);
    if (adopted != FR_OK) {
        return adopted;
    }
    fr_component_desc whole = *desc;
    if (!fr_hooks_are_set(desc) && fr_values_by_class(component->type).hooks != NULL &&
        component->hooks != NULL) {
        whole = component->hooks->desc;
        whole.sparse = desc->sparse;
        whole.local = desc->local;
    }
    desc = &whole;
    /* A pass may be recording a spawn, which calls `copy`. */
    fr_call_require(call, FR_FINISH_PASSES);
    if (fr_hooks_are_set(desc) && !fr_component_owns(component) &&
        has_values(registry, component)) {
        return fr_raise(FR_ERROR_STATE,
                        "values of %s exist that were made without hooks; register it before its "
                        "first use",
                        component->type->name);
    }
    if (!fr_values_are_placed_alike(fr_values_of(component),
                                    (fr_value_type){component->type, desc}) &&
        has_values(registry, component)) {
        return fr_raise(FR_ERROR_STATE,
                        "values of %s exist, so it cannot gain or lose `construct` or `move`; give "
                        "the same kinds of hook each time",
                        component->type->name);
    }
    const bool was_sparse = component->sparse;
    const bool sparse = desc->sparse || desc->local;
    fr_result result = check_storage(registry, component, sparse, desc->local);
    if (result == FR_OK && desc->local &&
        !fr_creations_start(&registry->world.creations, &registry->entities)) {
        result = fr_no_memory();
    }
    if (result == FR_OK && sparse && !was_sparse) {
        result = fr_sparse_start(&registry->components, component) ? FR_OK : fr_no_memory();
    }
    result =
        result != FR_OK ? result : fr_components_set_hooks(&registry->components, component, desc);
    if (component->sparse && !(result == FR_OK ? sparse : was_sparse)) {
        fr_sparse_stop(&registry->components, component);
    }
    if (result == FR_OK) {
        set_local(component, desc->local);
    }
    return result;
}

fr_result fr_component_register(fr_registry *registry, const fr_component_desc *desc) {
    fr_call call;
    return fr_call_begin(&call, registry, FR_EDITING_CALL, __func__)
               ? fr_call_end(&call,
                             desc != NULL ? register_type(&call, desc) : fr_null_argument("desc"))
               : fr_last_error();
}

/* What the observers record is applied before the type can go, so this has a scope to itself. */
static fr_result remove_values(fr_registry *registry, fr_component *component) {
    fr_scope outer;
    fr_scope *scope = fr_scope_enter(&registry->env, &outer, FR_IN_ITERATION);
    if (FR_UNLIKELY(registry->checker != NULL)) {
        fr_checker_before_changes(registry->checker, scope, (fr_arguments){0});
    }
    const fr_result removed = fr_change_remove_everywhere(&registry->world, component->type->id);
    fr_scope_leave(scope, &outer);
    if (removed != FR_OK) {
        return removed;
    }
    fr_sync_if_due(registry);
    fr_world_drop_values(&registry->world, component);
    return has_values(registry, component)
               ? fr_raise(FR_ERROR_STATE, "an observer added %s again; unregister that first",
                          component->type->name)
               : FR_OK;
}

static fr_result forget_type(fr_registry *registry, fr_type type) {
    fr_component *component = fr_component_of(&registry->components, type);
    const fr_result removed = component != NULL ? remove_values(registry, component) : FR_OK;
    if (component != NULL && removed == FR_OK) {
        fr_world_disown_type(&registry->world, component);
        component->unregistered = true;
        fr_components_set_hooks(&registry->components, component, &(fr_component_desc){0});
        fr_layout_forget(&registry->env.memory, component);
        fr_relations_forget_type(&registry->relations, component);
        fr_indexes_follow_layouts(&registry->indexes);
        fr_simulation_forget_type(&registry->simulation, component);
        if (component->sparse && !is_queried(registry, type)) {
            fr_sparse_stop(&registry->components, component);
            set_local(component, false);
        }
    }
    return removed;
}

fr_result fr_component_unregister(fr_registry *registry, fr_type type) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_IDLE_CALL | FR_DESTROY_RETIRED, __func__)) {
        return fr_last_error();
    }
    const fr_result known =
        fr_check_type(type) == FR_OK ? fr_check_not_parent(type, "unregistered") : fr_last_error();
    const bool goes = known == FR_OK && fr_call_require(&call, FR_SYNC_IF_DUE);
    const fr_component *component = fr_component_of(&registry->components, type);
    const bool was_held = goes && component != NULL && component->held;
    const fr_result result = fr_call_end(&call, goes ? forget_type(registry, type) : known);
    if (was_held && !component->held) {
        fr_tools_after_unregister(registry, type);
    }
    return result;
}
