/* The system manager. A service is named state that is constructed once, with other services
 * injected; a system is a service with phase functions, which pipelines list. A service that is
 * unregistered is retired: it is out of every list, but its state lasts until the registry has
 * nothing left that could use it. */
#ifndef FR_RUNTIME_SYSTEM_SYSTEM_MANAGER_H
#define FR_RUNTIME_SYSTEM_SYSTEM_MANAGER_H

#include "base/chain.h"
#include "base/list.h"
#include "runtime/event/event_manager.h"
#include "world/world.h"

enum {
    FR_PHASE_COUNT = 3
};

typedef void (*fr_phase_fn)(fr_registry *registry, void *self, float dt);

typedef enum fr_service_stage {
    FR_SERVICE_WAITING,
    FR_SERVICE_BUILDING,
    FR_SERVICE_BUILT
} fr_service_stage;

typedef struct fr_dependency {
    char *name;
    size_t offset;
    /* Once it is injected: */
    struct fr_service *service;
    struct fr_service *dependant;
    fr_chain_link link; /* among that service's `dependants` */
} fr_dependency;

typedef struct fr_service {
    fr_map_node node; /* by name, while it is registered */
    uint64_t serial;  /* see fr_caller; its top bits are `id` */
    void *state;
    bool registered;
    bool enabled;
    bool resumes; /* its state in the simulation was loaded before it was built */
    bool began_init;
    bool simulates;     /* the pipelines that list it are simulation pipelines */
    bool has_simulated; /* now or before a move */
    fr_service_stage stage;
    fr_system_id id; /* 0 for a service */
    fr_phase_fn phases[FR_PHASE_COUNT];
    fr_result (*init)(fr_registry *registry, void *self);
    void (*destroy)(fr_registry *registry, void *self);
    char *name;
    size_t state_size;
    bool owns_state;
    void *initial_state; /* a service's, whose construction may fail and be tried again */
    uint32_t dependency_count;
    uint32_t injected; /* how many of the dependencies count it as a dependant */
    fr_dependency dependencies[FR_MAX_INJECTIONS];
    fr_chain dependants;
    FR_ARRAY_OF(struct fr_pipeline *) listings; /* those that list it; a system has room for one */
    size_t index;                               /* in the manager's `services` */
    fr_chain_link link;      /* in the manager's list for its kind and stage, if there is one */
    uint64_t built_at;       /* the manager's `edits` then */
    fr_link going;           /* while its pipeline is being unregistered */
    struct fr_service *next; /* while building, the service that needs it; then, the next retired */
    fr_timing timing;
    fr_closure_ *closures; /* of its subscriptions: see registry/closures.h */
} fr_service;

/* Each step is a round, so a higher rate could only stall the frame. */
#define FR_FASTEST_CATCH_UP 1e6F

typedef struct fr_pipeline {
    fr_map_node node; /* by id */
    fr_pipeline_id id;
    size_t scheduled_at; /* its place in the latest schedule */
    char *name;
    float rate;
    float registered_rate;
    bool catch_up;
    bool enabled;
    bool named; /* by the user */
    bool simulation;
    bool switched;      /* on or off, since the frame last looked */
    bool rerated;       /* likewise, for its rate */
    double accumulator; /* seconds */
    FR_ARRAY_OF(fr_system_id) systems;
} fr_pipeline;

/* How the store of the simulation's state hears of its systems and pipelines. */
typedef struct fr_simulation_listener {
    void (*system_joined)(fr_store *store, fr_service *system);
    /* A retired one goes on reading until it is destroyed, and leaves only then. */
    void (*system_retired)(fr_store *store, const fr_service *system);
    void (*system_left)(fr_store *store, const fr_service *system);
    void (*pipeline_added)(fr_store *store, size_t index);
    fr_store *store;
} fr_simulation_listener;

typedef struct fr_system_manager {
    fr_env *env;
    fr_world *world;
    fr_event_manager *events;
    fr_map by_name;
    fr_id_table by_id;                  /* the systems */
    FR_ARRAY_OF(fr_service *) services; /* in no order */
    fr_chain unbuilt_systems;           /* in order of registration */
    fr_chain built_systems;             /* in order of construction */
    fr_chain built_services;            /* likewise */
    fr_service *building;               /* the innermost */
    bool may_have_waiting;
    bool closing; /* the registry is being destroyed, and its readers go all at once */
    uint64_t serials;
    /* Atomic so that a thread that is not sure to be the driver may ask whether there are any. */
    _Atomic(fr_service *) retired;
    fr_service *last_retired;
    const fr_service *destructing; /* the last one taken off that list, until it is deleted */
    FR_ARRAY_OF(fr_pipeline *) pipelines; /* in running order */
    fr_map pipelines_by_id;
    uint32_t pipelines_made;
    uint32_t simulations; /* how many of the pipelines are */
    bool any_switched;
    fr_simulation_listener listener;
    uint64_t edits; /* goes up whenever a service goes, or what a pipeline runs changes */
} fr_system_manager;

static inline bool fr_service_is_system(const fr_service *service) {
    return service->id.value != 0;
}

/* NULL for no link. */
static inline fr_service *fr_linked_service(fr_chain_link *link) {
    return FR_ITEM_OF(link, fr_service, link);
}

/* Member by member: a whole struct would be built on the stack, and reading it back would stall. */
static inline void fr_set_caller(fr_caller *caller, fr_service *service, float dt) {
    caller->owner = service->serial;
    caller->reader = service->serial;
    caller->timing = &service->timing;
    caller->dt = dt;
    caller->is_guest = false;
    caller->author = service->serial;
}

/* NULL if what the caller subscribes has no owner. */
static inline fr_service *fr_caller_owner(const fr_caller *caller) {
    return caller->owner != 0
               ? (fr_service *)(void *)((char *)caller->timing - offsetof(fr_service, timing))
               : NULL;
}

static inline double fr_pipeline_interval(const fr_pipeline *pipeline) {
    return pipeline->rate > 0 ? 1.0 / (double)pipeline->rate : 0;
}

void fr_systems_init(fr_system_manager *systems, fr_world *world, fr_event_manager *events);
/* Once no service is left. */
void fr_systems_destroy(fr_system_manager *systems);
void fr_systems_trim(fr_system_manager *systems);
void fr_pipeline_delete(fr_system_manager *systems, fr_pipeline *pipeline);

/* These four give NULL if there is none. `index` may be NULL. */
fr_service *fr_systems_find(const fr_system_manager *systems, const char *name);
fr_service *fr_systems_find_system(const fr_system_manager *systems, fr_system_id id);
/* This one finds a retired system too: the rest of the call that unregistered it, and its
 * `destroy`, still run in its name. */
const fr_service *fr_systems_find_serial(const fr_system_manager *systems, uint64_t serial);
fr_pipeline *fr_pipelines_find(const fr_system_manager *systems, fr_pipeline_id id, size_t *index);

fr_owner_role fr_systems_role_of(const fr_system_manager *systems, uint64_t serial);
/* The system that has this serial, if it is a simulation's. Otherwise NULL. */
const fr_service *fr_simulating_system(const fr_system_manager *systems, uint64_t serial);
/* How many simulation pipelines before the one at `index` have its name, or like it have none. */
uint32_t fr_simulation_namesakes(const fr_system_manager *systems, size_t index);
/* The rate has been checked. */
void fr_pipelines_set_rate(fr_system_manager *systems, fr_pipeline *pipeline, float rate);
/* Disabling clears the accumulator. */
void fr_pipelines_set_enabled(fr_system_manager *systems, fr_pipeline *pipeline, bool enabled);

/* Whether it lists the system. `index` may be NULL. */
bool fr_pipeline_lists(const fr_pipeline *pipeline, fr_system_id system, size_t *index);
/* Makes room for fr_pipelines_list of a system that no other pipeline is to list. */
fr_result fr_pipelines_reserve(fr_system_manager *systems, fr_pipeline *pipeline);
/* Any others that list it are of the same kind. If it changes kind, its readers start afresh. */
void fr_pipelines_list(fr_system_manager *systems, fr_pipeline *pipeline, fr_service *service,
                       size_t index);
void fr_pipelines_unlist(fr_system_manager *systems, fr_service *service);
/* Where the pipeline is among its listings, or their count. */
size_t fr_service_listing(const fr_service *service, const fr_pipeline *pipeline);

#endif
