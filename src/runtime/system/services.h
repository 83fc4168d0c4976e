/* Registering and retiring systems and services. */
#ifndef FR_RUNTIME_SYSTEM_SERVICES_H
#define FR_RUNTIME_SYSTEM_SERVICES_H

#include "runtime/system/system_manager.h"

fr_result fr_systems_add_service(fr_system_manager *systems, const fr_service_desc *desc);
/* It is in no pipeline yet. */
fr_result fr_systems_add_system(fr_system_manager *systems, const fr_system_vtable *vtable,
                                fr_service **service);
/* Raises if a constructed service that is not `going` too needs it. `going` may be NULL. */
fr_result fr_systems_check_unneeded(const fr_system_manager *systems, const fr_service *service,
                                    const fr_pipeline *going);
void fr_systems_retire(fr_system_manager *systems, fr_service *service);
/* The one that has waited longest, or NULL. */
fr_service *fr_systems_take_retired(fr_system_manager *systems);
void fr_service_forget_dependencies(fr_service *service);
void fr_service_set_functions(fr_service *service, const fr_system_vtable *vtable);
/* Replaces the injections and state of a system that is still waiting. */
fr_result fr_service_redefine(fr_system_manager *systems, fr_service *service,
                              const fr_system_vtable *vtable);
void fr_service_delete(fr_system_manager *systems, fr_service *service);

#endif
