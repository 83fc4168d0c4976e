/* Carrying edits over to a C++ value. Its class shows what is inside its strings and lists, so the
 * two texts are compared by the values that they give, as fields are. */
#ifndef FR_SCENE_RELOAD_MEMBERS_H
#define FR_SCENE_RELOAD_MEMBERS_H

#include "world/field/layout.h"

bool fr_members_differ(const fr_component_manager *components, fr_type type, const char *old,
                       const char *edited);
/* Gives `target` what differs between the other two, which cannot fail. `edited` gets what `target`
 * had there, and its other plain members. */
void fr_members_carry(const fr_component_manager *components, fr_type type, const char *old,
                      char *edited, char *target);

#endif
