/* The registry owns the five managers, the world that they make up, and its stores. */
#ifndef FR_REGISTRY_REGISTRY_H
#define FR_REGISTRY_REGISTRY_H

#include "check/checker.h"
#include "registry/closures.h"
#include "registry/thrown.h"
#include "runtime/pass/range.h"
#include "runtime/system/schedule.h"
#include "scene/records.h"
#include "stores/clocks.h"
#include "stores/hierarchy/hierarchy.h"
#include "stores/index/relations.h"
#include "stores/locals.h"
#include "stores/names/names.h"
#include "stores/removals.h"
#include "stores/resource_readers.h"
#include "stores/resources.h"
#include "stores/simulation/simulation.h"
#include "world/change/recorder.h"

/* Told before each phase function, enabled or not, and with NULL before the phase's sync point. */
typedef struct fr_step_listener {
    void (*before_step)(struct fr_step_listener *listener, const fr_service *system, size_t phase);
} fr_step_listener;

struct fr_registry {
    fr_env env;

    fr_entity_manager entities;
    fr_component_manager components;
    fr_system_manager systems;
    fr_event_manager events;
    fr_pool thread_pool;

    fr_world world;
    fr_recorder recorder;
    fr_passes passes;
    fr_ranges ranges;
    fr_schedule schedule;
    bool amid_simulation; /* from a phase's first simulation system until its last has returned */
    fr_failure frame_failure;
    fr_closures closures;
    fr_thrown thrown;
    fr_step_listener *step_listener; /* the verifier, while it plays a tick */
    FR_ARRAY_OF(fr_tool_desc) tools; /* they own their names */
    fr_checker *checker;             /* NULL unless it is checked */

    fr_hierarchy hierarchy;
    fr_resources resources;
    fr_clocks clocks;
    fr_store locals;
    fr_store sparse;
    fr_store ticks;
    fr_indexes indexes;
    fr_relations relations;
    fr_removals removals;
    fr_resource_readers resource_readers;
    fr_simulation simulation;
    fr_names names;
    fr_scene_records scenes;
};

#endif
