/* Calling the tools that are attached. They run outside all scopes, as the game's own code between
 * frames does, with fr_env.in_tool set. */
#ifndef FR_REGISTRY_TOOLS_H
#define FR_REGISTRY_TOOLS_H

#include "registry/registry.h"

/* Raises in a tool's callback. */
fr_result fr_check_outside_tools(const fr_registry *registry);

/* Does nothing where the frame is a tool's or the verifier's, or is about to be refused. */
void fr_tools_before_frame(fr_registry *registry, float *dt);
/* A tool may be the caller. */
void fr_tools_after_unregister(fr_registry *registry, fr_type type);
void fr_tools_remove(fr_registry *registry, size_t index);
/* Removes them all, the last first. */
void fr_tools_end(fr_registry *registry);

#endif
