/* Creating and destroying a registry, and looking after its memory. */
#include <float.h>

#include "base/text.h"
#include "registry/query_calls.h"
#include "registry/recovery.h"
#include "registry/tools.h"
#include "runtime/event/delivery.h"
#include "runtime/system/lifetime.h"
#include "runtime/system/services.h"
#include "stores/monitor_store.h"
#include "stores/sparse.h"
#include "stores/ticks.h"

#define DEFAULT_MAX_ENTITIES ((uint32_t)1 << 24)
#define DEFAULT_MAX_LAG 0.25

static fr_result check_desc(const fr_registry_desc *desc) {
    if ((desc->allocator.allocate == NULL) != (desc->allocator.release == NULL)) {
        return fr_raise(FR_ERROR_ARGUMENT, "the allocator has only one of its functions; set both");
    }
    if (!(desc->max_lag >= 0 && desc->max_lag <= FLT_MAX)) {
        return fr_raise(FR_ERROR_ARGUMENT, "max_lag is %s; give seconds, or 0 for the default",
                        fr_text_of_real(desc->max_lag, true).chars);
    }
    if (desc->max_entities > FR_MAX_ENTITIES) {
        return fr_raise(FR_ERROR_LIMIT, "max_entities is %u; the most is %u", desc->max_entities,
                        FR_MAX_ENTITIES);
    }
    if (desc->thread_count > FR_MAX_THREADS) {
        return fr_raise(FR_ERROR_LIMIT, "thread_count is %u; the most is %u", desc->thread_count,
                        FR_MAX_THREADS);
    }
    return FR_OK;
}

static void init_env(fr_registry *registry, const fr_registry_desc *desc) {
    fr_env *env = &registry->env;
    env->reject_copy = fr_reject_copy;
    atomic_init(&env->view_marks[FR_VIEW_OF_PASS], desc->checked ? NULL : fr_reject_copy);
    fr_env_set_async(env, false);
    env->outside.where = desc->checked ? FR_CHECKED : 0;
    env->registry = registry;
    env->owner = &fr_registry_as_owner;
    const uint32_t threads = desc->thread_count != 0 ? desc->thread_count : fr_os_cpu_count();
    env->thread_count = FR_OS_HAS_THREADS ? (uint32_t)fr_min(threads, FR_MAX_THREADS) : 1;
    env->strict_determinism = desc->strict_determinism;
    env->on_error = desc->on_error;
    env->error_context = desc->error_context;
    env->memory.allocator = desc->allocator;
    atomic_store(&env->memory.used, sizeof *registry);
    fr_arena_pool_init(&env->blocks, &env->memory);
    fr_mutex_init(&env->failure_lock);
}

/* Hashes and saves list the stores in this order, so new ones go after those that they have.
 * The removal logs count holders after a restore, so they follow all that have values. */
static void add_stores(fr_registry *registry) {
    fr_world *world = &registry->world;
    fr_world_add_store(world, &registry->hierarchy.store, &fr_hierarchy_store);
    fr_world_add_store(world, &registry->resources.store, &fr_resources_store);
    fr_world_add_store(world, &registry->clocks.store, &fr_clocks_store);
    fr_world_add_store(world, &registry->locals, &fr_locals_store);
    fr_world_add_store(world, &registry->sparse, &fr_sparse_store);
    fr_world_add_store(world, &registry->ticks, &fr_ticks_store);
    fr_world_add_store(world, &registry->indexes.store, &fr_indexes_store);
    fr_world_add_store(world, &registry->relations.store, &fr_relations_store);
    fr_world_add_store(world, &registry->removals.store, &fr_removals_store);
    fr_world_add_store(world, &registry->resource_readers.store, &fr_resource_readers_store);
    fr_world_add_store(world, &registry->simulation.store, &fr_simulation_store);
    fr_world_add_store(world, &registry->names.store, &fr_names_store);
    fr_world_add_store(world, &registry->scenes.store, &fr_scenes_store);
    fr_world_add_store(world, &world->monitors.store, &fr_monitor_store);
    fr_names_init(&registry->names, &registry->hierarchy);
    fr_simulation_init(&registry->simulation, &registry->systems, &registry->hierarchy);
    registry->clocks.systems = &registry->systems;
    registry->components.ticks_watcher = registry->ticks.watcher;
}

/* Leaves every part fit to be destroyed, even if it fails. */
static fr_result init(fr_registry *registry, const fr_registry_desc *desc) {
    fr_env *env = &registry->env;
    init_env(registry, desc);
    bool allocated = fr_scopes_init(env);
    registry->schedule.systems = &registry->systems;
    registry->schedule.max_lag = desc->max_lag > 0 ? desc->max_lag : DEFAULT_MAX_LAG;
    fr_entities_init(&registry->entities, env,
                     desc->max_entities != 0 ? desc->max_entities : DEFAULT_MAX_ENTITIES);
    allocated = fr_components_init(&registry->components, env, &registry->entities,
                                   (uint32_t)fr_min(desc->chunk_capacity, FR_MAX_ENTITIES)) &&
                allocated;
    fr_world_init(&registry->world, &registry->components);
    add_stores(registry);
    allocated = fr_events_init(&registry->events, env) && allocated;
    registry->events.components = &registry->components;
    registry->removals.sync_points = &registry->events.sync_points;
    allocated = fr_recorder_init(&registry->recorder, &registry->world) && allocated;
    fr_passes_init(&registry->passes, &registry->thread_pool, &registry->world);
    registry->components.finish_passes = fr_passes_finish;
    registry->components.passes = &registry->passes;
    registry->ranges.passes = &registry->passes;
    fr_systems_init(&registry->systems, &registry->world, &registry->events);
    if (allocated && desc->checked) {
        registry->checker = fr_checker_new((fr_checked_parts){
            &registry->passes, &registry->systems, &registry->hierarchy, &registry->resources});
        allocated = registry->checker != NULL;
    }
    return allocated ? fr_pool_init(&registry->thread_pool, &env->memory, env->thread_count)
                     : fr_no_memory();
}

static void release(fr_registry *registry) {
    fr_env *env = &registry->env;
    fr_memory *memory = &env->memory;
    fr_pool_destroy(&registry->thread_pool, memory);
    fr_checker_delete(registry->checker);
    fr_repeats_tell(&env->repeats, true);
    fr_tracer_release(&env->tracer, memory);
    fr_schedule_destroy(&registry->schedule, memory);
    fr_systems_destroy(&registry->systems);
    fr_passes_destroy(&registry->passes);
    fr_recorder_destroy(&registry->recorder);
    fr_events_destroy(&registry->events);
    fr_world_destroy(&registry->world);
    fr_components_destroy(&registry->components);
    fr_entities_destroy(&registry->entities);
    fr_scopes_destroy(env);
    fr_arena_pool_destroy(&env->blocks);
    fr_mutex_destroy(&env->failure_lock);
    fr_release(memory, registry, sizeof *registry);
}

fr_registry *fr_registry_create(const fr_registry_desc *desc) {
    const fr_registry_desc defaults = {0};
    desc = desc != NULL ? desc : &defaults;
    fr_result result = check_desc(desc);
    fr_registry *registry = NULL;
    if (result == FR_OK) {
        registry = FR_NEW(&(fr_memory){.allocator = desc->allocator}, fr_registry);
        result = registry != NULL ? init(registry, desc) : fr_no_memory();
    }
    if (result == FR_OK) {
        return registry;
    }
    if (registry != NULL) {
        release(registry);
    }
    fr_report(&(fr_env){.on_error = desc->on_error, .error_context = desc->error_context}, __func__,
              result);
    return NULL;
}

/* Dropping a value may post, so the changes go before the events. */
static void discard_backlog(fr_registry *registry) {
    fr_passes_finish(&registry->passes);
    fr_recorder_discard(&registry->recorder);
    fr_events_discard(&registry->events);
    registry->world.backlog = 0;
}

static void end_monitors(fr_registry *registry) {
    discard_backlog(registry);
    fr_monitors_remove_all(&registry->world.monitors);
    discard_backlog(registry);
}

/* Leaves an empty world that a service's `destroy` can still use. */
static void destroy_entities(fr_registry *registry, bool for_good) {
    end_monitors(registry);
    fr_world_clear(&registry->world);
    fr_entity_manager *entities = &registry->entities;
    for (uint32_t i = 0; !for_good && entities->count > 0 && i < fr_entities_used(entities); i++) {
        const fr_entity entity = fr_entity_at(entities, i);
        if (fr_is_alive(entities, entity)) {
            fr_entities_free(entities, entity);
        }
    }
}

/* What was unregistered already; then systems, and once the entities are gone services, each in
 * reverse order of construction; then what was never constructed. */
static fr_service *next_to_destroy(fr_registry *registry) {
    fr_system_manager *systems = &registry->systems;
    if (systems->last_retired != NULL || systems->services.count == 0) {
        return fr_systems_take_retired(systems);
    }
    fr_service *next = fr_linked_service(systems->built_systems.last);
    if (next == NULL && systems->built_services.last != NULL) {
        destroy_entities(registry, false);
        next = fr_linked_service(systems->built_services.last);
    }
    fr_systems_retire(systems,
                      next != NULL ? next : systems->services.items[systems->services.count - 1]);
    return fr_systems_take_retired(systems);
}

void fr_registry_destroy(fr_registry *registry) {
    if (registry == NULL || !fr_may_ask(registry, FR_OUTERMOST_CALL & ~FR_INTERRUPTED, __func__)) {
        return;
    }
    if (fr_report(&registry->env, __func__, fr_check_outside_tools(registry)) != FR_OK) {
        return;
    }
    fr_recover(registry);
    fr_tools_end(registry);
    fr_env_hold(&registry->env, FR_HOLD_CALL, true);
    /* Nothing that a `destroy` calls counts as outermost, so only this loop destroys services. */
    registry->env.outside.where |= FR_IN_CALLBACK;
    registry->systems.closing = true;
    fr_service *destroyed = NULL;
    end_monitors(registry);
    for (fr_service *service; (service = next_to_destroy(registry)) != NULL; destroyed = service) {
        fr_systems_destruct(&registry->systems, service);
        fr_recover(registry);
        discard_backlog(registry);
        fr_closures_end_owned(&registry->closures, &registry->env, &service->closures);
        service->next = destroyed;
    }
    destroy_entities(registry, true);
    fr_events_discard(&registry->events);
    fr_closures_destroy(&registry->closures, &registry->env);
    fr_events_discard(&registry->events);
    fr_thrown_destroy(&registry->thrown, &registry->env);
    while (destroyed != NULL) {
        fr_service *service = destroyed;
        destroyed = service->next;
        fr_service_delete(&registry->systems, service);
    }
    release(registry);
}

fr_result fr_registry_recover(fr_registry *registry) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_ANY_CALL, __func__)) {
        return fr_last_error();
    }
    if (call.scope != NULL && call.scope->thread != 0) {
        return fr_call_end(&call, fr_raise(FR_ERROR_STATE, "not allowed in an async callback; call "
                                                           "it once you have left the registry"));
    }
    fr_recover(registry);
    if (fr_is_driver(&registry->env)) {
        registry->env.in_tool = false;
    }
    const bool damaged = fr_is_driver(&registry->env) && registry->env.damaged;
    return fr_call_end(&call, damaged ? fr_raise_interrupted(&registry->env) : FR_OK);
}

uint32_t fr_registry_thread_count(const fr_registry *registry) {
    return fr_may_ask(registry, FR_ANY_CALL, __func__) ? registry->env.thread_count : 0;
}

/* Async callbacks may be allocating, so they are finished first. */
fr_result fr_registry_memory(const fr_registry *registry, fr_memory_info *info) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_DRIVER_CALL | FR_FINISH_PASSES, __func__)) {
        return fr_last_error();
    }
    if (info != NULL) {
        *info = (fr_memory_info){.total_bytes = atomic_load(&registry->env.memory.used)};
        fr_world_measure(&registry->world, info);
    }
    return fr_call_end(&call, FR_OK);
}

fr_result fr_registry_trim(fr_registry *registry) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_IDLE_CALL | FR_FINISH_PASSES | FR_LONG_CALL, __func__)) {
        return fr_last_error();
    }
    if (fr_call_is_checked(&call)) {
        fr_checker_trim(registry->checker);
    }
    fr_delete_released_queries(&call);
    fr_world_trim(&registry->world);
    fr_observers_trim(&registry->world.observers);
    fr_entities_trim(&registry->entities);
    fr_events_trim(&registry->events);
    fr_systems_trim(&registry->systems);
    fr_passes_trim(&registry->passes);
    fr_arena_pool_trim(&registry->env.blocks);
    if (!registry->env.tracer.on) {
        fr_tracer_release(&registry->env.tracer, &registry->env.memory);
    }
    return fr_call_end(&call, FR_OK);
}
