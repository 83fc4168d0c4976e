/* Constructing, reloading and destroying systems and services, which calls the game's functions. */
#ifndef FR_RUNTIME_SYSTEM_LIFETIME_H
#define FR_RUNTIME_SYSTEM_LIFETIME_H

#include "runtime/system/system_manager.h"

fr_result fr_systems_construct(fr_system_manager *systems, fr_service *service);
/* The next system to construct, or NULL. Failing to construct one unregisters it. */
fr_service *fr_systems_first_waiting(const fr_system_manager *systems);
/* The three steps of replacing a system. The second ends all that it owns. */
fr_result fr_systems_find_replaced(fr_system_manager *systems, const fr_system_vtable *vtable,
                                   fr_service **replaced);
fr_result fr_systems_replace(fr_system_manager *systems, fr_service *service,
                             const fr_system_vtable *vtable);
void fr_systems_reload(fr_system_manager *systems, fr_service *service,
                       const fr_system_vtable *vtable);
/* For a retired service: calls its `destroy`, and ends all that it owns. */
void fr_systems_destruct(fr_system_manager *systems, fr_service *service);

#endif
