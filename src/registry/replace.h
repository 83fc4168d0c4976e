/* Giving a system the functions of a new build. */
#ifndef FR_REGISTRY_REPLACE_H
#define FR_REGISTRY_REPLACE_H

#include "freyr.h"

/* The host closes the old build if this succeeds, so it refuses while C++ values need that code. */
fr_result fr_replace_system(fr_registry *registry, const fr_system_vtable *vtable);

#endif
