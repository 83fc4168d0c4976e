/* The store of what the systems of simulation pipelines would see next, and of whether they run:
 * their unread changes and removals, and what their next propagation would compute. It must come
 * after every store whose `restore` marks values as changed. */
#ifndef FR_STORES_SIMULATION_SIMULATION_H
#define FR_STORES_SIMULATION_SIMULATION_H

#include "stores/simulation/table.h"

extern const fr_store_type fr_simulation_store;

/* Follows fr_world_add_store. */
void fr_simulation_init(fr_simulation *simulation, fr_system_manager *systems,
                        fr_hierarchy *hierarchy);

/* For a type that is being unregistered. Its logs and queries will follow its name, which may
 * return with another layout, and the next answer about its resource is true. */
void fr_simulation_forget_type(fr_simulation *simulation, const fr_component *component);

/* Where a simulation system keeps the tick at which it last asked about a resource. NULL if there
 * is no memory. */
uint64_t *fr_simulation_resource_look(fr_simulation *simulation, const fr_service *system,
                                      const fr_component *component);

#endif
