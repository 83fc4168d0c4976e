#include "runtime/system/system_manager.h"

const fr_service *fr_systems_find_serial(const fr_system_manager *systems, uint64_t serial) {
    const fr_service *system = fr_systems_find_system(systems, fr_serial_system(serial));
    if (system != NULL && system->serial == serial) {
        return system;
    }
    if (fr_serial_system(serial).value == 0) {
        return NULL;
    }
    if (systems->destructing != NULL && systems->destructing->serial == serial) {
        return systems->destructing;
    }
    for (system = atomic_load(&systems->retired); system != NULL && system->serial != serial;) {
        system = system->next;
    }
    return system;
}

fr_owner_role fr_systems_role_of(const fr_system_manager *systems, uint64_t serial) {
    const fr_service *system = fr_systems_find_serial(systems, serial);
    return system == NULL      ? FR_OWNER_OTHER
           : system->simulates ? FR_OWNER_SIMULATES
                               : FR_OWNER_PRESENTS;
}

const fr_service *fr_simulating_system(const fr_system_manager *systems, uint64_t serial) {
    const fr_service *system = fr_systems_find_serial(systems, serial);
    return system != NULL && system->simulates ? system : NULL;
}

uint32_t fr_simulation_namesakes(const fr_system_manager *systems, size_t index) {
    const fr_pipeline *pipeline = systems->pipelines.items[index];
    uint32_t namesakes = 0;
    for (size_t i = 0; i < index; i++) {
        const fr_pipeline *other = systems->pipelines.items[i];
        namesakes += other->simulation && other->named == pipeline->named &&
                     (!other->named || strcmp(other->name, pipeline->name) == 0);
    }
    return namesakes;
}

void fr_pipelines_set_enabled(fr_system_manager *systems, fr_pipeline *pipeline, bool enabled) {
    pipeline->switched |= pipeline->simulation && pipeline->enabled != enabled;
    systems->any_switched |= pipeline->switched;
    pipeline->enabled = enabled;
    pipeline->accumulator = enabled ? pipeline->accumulator : 0;
}

void fr_pipelines_set_rate(fr_system_manager *systems, fr_pipeline *pipeline, float rate) {
    pipeline->rerated |= pipeline->simulation && pipeline->catch_up && pipeline->rate != rate;
    systems->any_switched |= pipeline->rerated;
    pipeline->rate = rate;
}

void fr_systems_init(fr_system_manager *systems, fr_world *world, fr_event_manager *events) {
    systems->env = world->env;
    systems->world = world;
    systems->events = events;
    events->role_of = fr_systems_role_of;
    events->systems = systems;
}

void fr_systems_destroy(fr_system_manager *systems) {
    fr_memory *memory = &systems->env->memory;
    fr_map_drain(&systems->pipelines_by_id, memory);
    for (size_t i = 0; i < systems->pipelines.count; i++) {
        fr_pipeline_delete(systems, systems->pipelines.items[i]);
    }
    FR_RELEASE_ARRAY(memory, &systems->pipelines);
    FR_RELEASE_ARRAY(memory, &systems->services);
    fr_map_drain(&systems->by_name, memory);
    fr_id_table_destroy(&systems->by_id, memory);
}

void fr_systems_trim(fr_system_manager *systems) {
    fr_memory *memory = &systems->env->memory;
    FR_SHRINK(memory, &systems->pipelines);
    FR_SHRINK(memory, &systems->services);
    fr_map_trim(&systems->by_name, memory);
    fr_map_trim(&systems->pipelines_by_id, memory);
}

fr_service *fr_systems_find(const fr_system_manager *systems, const char *name) {
    fr_map_node *node = fr_map_first(&systems->by_name, fr_mix_text(0, name));
    while (node != NULL && strcmp(((fr_service *)node)->name, name) != 0) {
        node = fr_map_next(node);
    }
    return (fr_service *)node;
}

fr_service *fr_systems_find_system(const fr_system_manager *systems, fr_system_id id) {
    return fr_id_table_get(&systems->by_id, id.value);
}

/* Searches go inwards from both ends, since the newest and the oldest are the likeliest to go. */
static size_t nth_from_the_ends(size_t n, size_t count) {
    return n % 2 == 0 ? count - 1 - n / 2 : n / 2;
}

fr_pipeline *fr_pipelines_find(const fr_system_manager *systems, fr_pipeline_id id, size_t *index) {
    fr_pipeline *pipeline = (fr_pipeline *)fr_map_first(&systems->pipelines_by_id, id.value);
    for (size_t n = 0; pipeline != NULL && index != NULL; n++) {
        *index = nth_from_the_ends(n, systems->pipelines.count);
        if (systems->pipelines.items[*index] == pipeline) {
            break;
        }
    }
    return pipeline;
}

bool fr_pipeline_lists(const fr_pipeline *pipeline, fr_system_id system, size_t *index) {
    for (size_t n = 0; n < pipeline->systems.count; n++) {
        const size_t i = nth_from_the_ends(n, pipeline->systems.count);
        if (pipeline->systems.items[i].value == system.value) {
            if (index != NULL) {
                *index = i;
            }
            return true;
        }
    }
    return false;
}

size_t fr_service_listing(const fr_service *service, const fr_pipeline *pipeline) {
    for (size_t n = 0; n < service->listings.count; n++) {
        const size_t i = nth_from_the_ends(n, service->listings.count);
        if (service->listings.items[i] == pipeline) {
            return i;
        }
    }
    return service->listings.count;
}

fr_result fr_pipelines_reserve(fr_system_manager *systems, fr_pipeline *pipeline) {
    return FR_RESERVE(&systems->env->memory, &pipeline->systems, pipeline->systems.count + 1)
               ? FR_OK
               : fr_no_memory();
}

void fr_pipelines_list(fr_system_manager *systems, fr_pipeline *pipeline, fr_service *service,
                       size_t index) {
    const size_t place = fr_min(index, pipeline->systems.count);
    FR_INSERT(&pipeline->systems, place, service->id);
    service->listings.items[service->listings.count++] = pipeline;
    systems->edits++;
    if (service->simulates == pipeline->simulation) {
        return;
    }
    if (service->simulates) {
        systems->listener.system_left(systems->listener.store, service);
    }
    if (service->began_init) {
        fr_world_forget_reader(systems->world, service->serial);
    }
    service->simulates = pipeline->simulation;
    if (service->simulates) {
        service->has_simulated = true;
        systems->listener.system_joined(systems->listener.store, service);
    }
}

void fr_pipelines_unlist(fr_system_manager *systems, fr_service *service) {
    while (service->listings.count > 0) {
        fr_pipeline *pipeline = service->listings.items[--service->listings.count];
        size_t index = 0;
        fr_pipeline_lists(pipeline, service->id, &index);
        FR_ERASE(&pipeline->systems, index);
    }
    systems->edits++;
}

void fr_pipeline_delete(fr_system_manager *systems, fr_pipeline *pipeline) {
    fr_memory *memory = &systems->env->memory;
    FR_RELEASE_ARRAY(memory, &pipeline->systems);
    fr_text_release(memory, pipeline->name);
    fr_release(memory, pipeline, sizeof *pipeline);
}
