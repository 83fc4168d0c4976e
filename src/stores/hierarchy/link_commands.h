/* The changes that make a link: setting a parent, and making entities under one. */
#ifndef FR_STORES_HIERARCHY_LINK_COMMANDS_H
#define FR_STORES_HIERARCHY_LINK_COMMANDS_H

#include "stores/hierarchy/links.h"
#include "world/change/command.h"

extern const fr_command_type fr_set_parent_command;
/* The same, for one that is recorded once its parent exists. If the parent is then found dead, it
 * was destroyed, where otherwise its creation may have failed. */
extern const fr_command_type fr_join_tree_command;

/* For a value of type fr_parent, on any of the registry's threads. Raises unless that kind of
 * change may have it. */
fr_result fr_check_parent_value(const fr_world *world, const fr_command_type *type,
                                const fr_value *value);

/* The type that wraps a create, a spawn or a clone which has fr_parent among its values. */
const fr_command_type *fr_under_parent_command(const fr_command_type *wrapped);

#endif
