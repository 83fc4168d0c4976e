/* The type fr_parent, which shows the links to queries, observers and logs. It is a transient
 * sparse type that every child has, from the moment at which something names it. So it is in no
 * image, and a restore works it out from the links.
 *
 * An entity that gains it is attached to the parent that it names. That is how a create, a spawn or
 * a clone makes children in one step. */
#ifndef FR_STORES_HIERARCHY_PARENTS_H
#define FR_STORES_HIERARCHY_PARENTS_H

#include "stores/hierarchy/links.h"

/* For any handle and type, whether or not the values are kept. */
static inline bool fr_has_as_link(const fr_hierarchy *hierarchy, fr_entity entity,
                                  const fr_type_entry *type) {
    return type->is_parent && fr_is_alive(hierarchy->store.world->entities, entity) &&
           fr_node_at(hierarchy, fr_node_id_of(entity)).parent != 0;
}

/* How many entities have the type in that way. It walks all nodes. */
size_t fr_count_as_links(const fr_hierarchy *hierarchy, fr_type type);

/* Starts keeping the values, unless they are kept. False if there is no memory. */
bool fr_parents_keep(fr_hierarchy *hierarchy);

/* Makes `child` the last child of `parent`, or a root. Both exist, and would close no cycle. */
fr_result fr_parents_set(fr_hierarchy *hierarchy, fr_entity child, fr_entity parent);

/* The short way to give a child a parent, for any handles. False, having changed nothing,
 * unless both exist, would close no cycle, and none of the game's code has to hear of it. */
bool fr_parents_try_set(fr_hierarchy *hierarchy, fr_entity child, fr_entity parent);
/* fr_try_create for a list that has fr_parent, which that one declines. */
fr_entity fr_parents_try_create(fr_hierarchy *hierarchy, fr_entity pending, const fr_value *values,
                                size_t count);

/* For a value of the type fr_parent. */
static inline fr_entity fr_parent_in(const fr_value *value) {
    return value->data != NULL ? ((const fr_parent *)value->data)->entity : FR_NO_ENTITY;
}

/* These three are for the table in world/store.h. */
bool fr_parents_adopt(fr_store *store, fr_component *component);
bool fr_parents_plan_gain(fr_store *store, const fr_type_change *change, size_t total);
void fr_parents_gain(fr_store *store, const fr_type_change *change);

/* ---- Restores and loads, while the values are kept ---- */

/* Lists a node whose links may change, and which then will or will not have a parent. The list
 * starts empty. False if there is no memory. */
bool fr_parents_plan_relink(fr_hierarchy *hierarchy, fr_node_id id, bool will_have_parent);
/* Follows the restoring of the links. Logs are told, and observers are not. */
void fr_parents_relink(fr_hierarchy *hierarchy);
void fr_parents_notify_merge(fr_store *store, const fr_store_image *image);

#endif
