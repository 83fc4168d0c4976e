#include "stores/index/relations.h"

#include "persist/save/parsed.h"
#include "persist/snapshot/transfer.h"
#include "stores/locals.h"
#include "world/change/change.h"
#include "world/change/part.h"
#include "world/field/print.h"

static fr_indexes *indexes_of(const fr_relations *relations) {
    return (fr_indexes *)fr_world_store(relations->store.world, &fr_indexes_store);
}

/* ---- Registering ---- */

static const char *const rule_names[] = {"FR_CLEAR_FIELD", "FR_REMOVE_COMPONENT",
                                         "FR_DESTROY_HOLDER"};

fr_result fr_relations_refuse_local(const fr_component *component) {
    return fr_raise(FR_ERROR_ARGUMENT,
                    "%s cannot both be local and destroy its holders, which other peers would "
                    "keep; use FR_CLEAR_FIELD or FR_REMOVE_COMPONENT",
                    component->type->name);
}

bool fr_relations_destroy_holders_of(const fr_relations *relations, const fr_component *component) {
    const fr_relation *relation = relations->first;
    while (relation != NULL &&
           (relation->index->component != component || relation->rule != FR_DESTROY_HOLDER)) {
        relation = relation->next;
    }
    return relation != NULL;
}

static int compare(const fr_index *a, const fr_index *b) {
    const int by_type = strcmp(a->component->type->name, b->component->type->name);
    return by_type != 0 ? by_type : strcmp(a->path, b->path);
}

/* Gives where the relation of this index belongs, or NULL if it is there already. */
static fr_result find_link(fr_relations *relations, const fr_index *index, fr_relation_rule rule,
                           fr_relation ***found) {
    if (index->field.kind != FR_KEY_HANDLE) {
        return fr_raise(FR_ERROR_ARGUMENT,
                        "field `%s` of %s is no handle; describe it with FR_HANDLE", index->path,
                        index->component->type->name);
    }
    if (index->component->local && rule == FR_DESTROY_HOLDER) {
        return fr_relations_refuse_local(index->component);
    }
    fr_relation **link = &relations->first;
    while (*link != NULL && compare((*link)->index, index) < 0) {
        link = &(*link)->next;
    }
    if (*link == NULL || compare((*link)->index, index) > 0) {
        *found = link;
    } else if ((*link)->rule != rule) {
        return fr_raise(FR_ERROR_EXISTS, "field `%s` of %s has the rule %s; give a field one rule",
                        index->path, index->component->type->name, rule_names[(*link)->rule]);
    }
    return FR_OK;
}

fr_result fr_relations_add(fr_relations *relations, const fr_relation_desc *desc) {
    const fr_relation_rule rule = desc->on_target_destroyed;
    if ((unsigned)rule > FR_DESTROY_HOLDER) {
        return fr_raise(FR_ERROR_ARGUMENT, "on_target_destroyed is %d; use %s, %s or %s", (int)rule,
                        rule_names[0], rule_names[1], rule_names[2]);
    }
    fr_world *world = relations->store.world;
    fr_index *index = NULL;
    fr_result result = fr_indexes_add(
        indexes_of(relations), &(fr_index_desc){desc->type, desc->field, true, true}, &index);
    if (result != FR_OK) {
        return result;
    }
    fr_relation **link = NULL;
    result = find_link(relations, index, rule, &link);
    fr_relation *relation = link != NULL ? FR_NEW(&world->env->memory, fr_relation) : NULL;
    if (relation == NULL) {
        fr_indexes_remove(indexes_of(relations), index);
        return link != NULL ? fr_no_memory() : result;
    }
    index->for_relation = true;
    *relation = (fr_relation){*link, index, rule};
    *link = relation;
    world->entity_stores |= relations->store.watcher;
    return FR_OK;
}

void fr_relations_forget_type(fr_relations *relations, const fr_component *component) {
    fr_world *world = relations->store.world;
    for (fr_relation **link = &relations->first, *relation; (relation = *link) != NULL;) {
        if (relation->index->component != component) {
            link = &relation->next;
            continue;
        }
        *link = relation->next;
        fr_indexes_remove(indexes_of(relations), relation->index);
        fr_release(&world->env->memory, relation, sizeof *relation);
    }
    world->entity_stores &= relations->first != NULL ? UINT32_MAX : ~relations->store.watcher;
}

/* ---- Finding holders ---- */

/* Not while the type's description lacks the field. */
static bool is_active(const fr_relation *relation) {
    return relation->index->field.kind == FR_KEY_HANDLE;
}

/* Whether the holder's field names the target. If it `clears`, that is no longer so afterwards. */
static bool names(const fr_index *index, fr_entity holder, fr_entity target, bool clears) {
    const fr_component_manager *manager = index->world->components;
    if (!fr_entity_holds(manager, holder, index->component)) {
        return false;
    }
    char *value = fr_value_of(manager, holder, index->component);
    bool found = false;
    for (uint32_t i = 0; i < index->field.count; i++) {
        char *element = value + fr_key_offset(&index->field, i);
        const bool equal = memcmp(element, &target, sizeof target) == 0;
        if (equal && clears) {
            memset(element, 0, sizeof target);
        }
        found |= equal;
    }
    return found;
}

typedef struct holders {
    fr_index *index;
    fr_entity target;
    uint32_t next_slot;
    bool scans;
} holders;

/* It looks afresh each time, as the game's callbacks may write in between. FR_NO_ENTITY after the
 * last. */
static fr_entity next_holder(holders *search) {
    fr_index *index = search->index;
    const fr_entity_manager *entities = index->world->entities;
    search->scans =
        search->scans || !(fr_index_is_current(index, true) || fr_index_refresh(index, true));
    for (uint32_t slot = search->next_slot; slot < entities->prepared; slot++) {
        if (!search->scans) {
            const fr_entity listed = fr_pairs_next(&index->table, search->target, slot);
            slot = listed != FR_NO_ENTITY ? fr_index_of(listed) : entities->prepared;
        }
        if (slot < entities->prepared &&
            names(index, fr_entity_at(entities, slot), search->target, false)) {
            search->next_slot = slot + 1;
            return fr_entity_at(entities, slot);
        }
    }
    return FR_NO_ENTITY;
}

/* ---- Applying the rules ---- */

static void clear_field(const fr_index *index, fr_entity holder, fr_entity target) {
    const fr_component_manager *manager = index->world->components;
    if (!names(index, holder, target, true)) {
        return;
    }
    if (index->component->sparse) {
        fr_sparse_mark_changed(manager, index->component, fr_index_of(holder), manager->clock);
        return;
    }
    const uint32_t location = fr_location_of(manager->entities, holder);
    const fr_archetype *archetype = fr_archetype_at(manager, location);
    fr_mark_changed(manager, archetype, fr_row_of(manager, location),
                    fr_column_of(archetype, index->component->type->id), 1, manager->clock);
}

static void apply_rule(const fr_relation *relation, fr_entity holder, fr_entity target) {
    const fr_index *index = relation->index;
    if (relation->rule == FR_DESTROY_HOLDER) {
        fr_change_destroy(index->world, holder);
    } else if (relation->rule == FR_CLEAR_FIELD) {
        clear_field(index, holder, target);
    } else if (fr_change_remove(index->world, holder, index->component->type->id) != FR_OK) {
        clear_field(index, holder, target);
        fr_world_report(index->world, rule_names[FR_REMOVE_COMPONENT],
                        fr_raise(FR_ERROR_MEMORY,
                                 "out of memory, so entity %s keeps its %s, with `%s` cleared; "
                                 "remove it yourself, or restore a snapshot",
                                 fr_label_of(index->world->entities, holder).text,
                                 index->component->type->name, index->path));
    }
}

static void follow_up(const fr_relations *relations, fr_entity target) {
    for (const fr_relation *relation = relations->first; relation != NULL;
         relation = relation->next) {
        holders search = {relation->index, target, .scans = false};
        for (fr_entity holder;
             is_active(relation) && (holder = next_holder(&search)) != FR_NO_ENTITY;) {
            apply_rule(relation, holder, target);
        }
    }
}

/* A slot that has run out of generations enters no free list, and so has to be looked for. */
static void follow_up_retired(const fr_relations *relations) {
    const fr_entity_manager *entities = relations->store.world->entities;
    for (uint32_t slot = 0; slot < entities->prepared; slot++) {
        if (fr_record_generation(fr_record_at(entities, slot)) == 0) {
            follow_up(relations, (fr_entity)UINT32_MAX << 32 | slot);
        }
    }
}

/* Outside all scopes the registry is discarding its backlog, and calls no observer. */
static void after_destroy(fr_store *store, fr_free_mark done) {
    fr_relations *relations = (fr_relations *)store;
    const fr_entity_manager *entities = store->world->entities;
    if (relations->applying || fr_scope_of(store->world->env) == NULL) {
        return;
    }
    relations->applying = true;
    while (done.free_end < entities->free_end || done.retired < entities->retired) {
        if (done.free_end < entities->free_end) {
            follow_up(relations, fr_entity_freed_at(entities, done.free_end++));
        } else {
            done.retired = entities->retired;
            follow_up_retired(relations);
        }
    }
    relations->applying = false;
}

/* `part` may be NULL. */
static void catch_up_holder(const fr_relation *relation, fr_entity holder, const fr_save *part) {
    const fr_index *index = relation->index;
    const fr_component_manager *manager = index->world->components;
    for (uint32_t i = 0; is_active(relation) && i < index->field.count &&
                         fr_entity_holds(manager, holder, index->component);
         i++) {
        const fr_entity target = fr_u64_at(fr_value_of(manager, holder, index->component) +
                                           fr_key_offset(&index->field, i));
        if (fr_is_gone(manager->entities, target) &&
            (part == NULL || fr_place_among(part->long_dead, part->long_dead_count, target) ==
                                 part->long_dead_count)) {
            apply_rule(relation, holder, target);
        }
    }
}

void fr_relations_catch_up(const fr_relations *relations, fr_entity holder,
                           const fr_component *component) {
    for (const fr_relation *relation = relations->first; relation != NULL;
         relation = relation->next) {
        if (relation->index->component == component) {
            catch_up_holder(relation, holder, NULL);
        }
    }
}

static void catch_up_part(fr_store *store, const fr_store_image *image, const fr_save *part) {
    (void)image;
    for (const fr_relation *relation = ((fr_relations *)store)->first; relation != NULL;
         relation = relation->next) {
        for (uint32_t i = 0; !relation->index->component->local && i < part->slot_count; i++) {
            catch_up_holder(relation, part->members[i], part);
        }
    }
}

/* While its index is out of date, everybody counts as one. */
static size_t first_target(const fr_index *index, const fr_entity *entities, size_t count) {
    const size_t end = fr_index_is_current(index, true) ? count : 0;
    size_t i = 0;
    while (i < end && fr_pairs_next(&index->table, entities[i], 0) == FR_NO_ENTITY) {
        i++;
    }
    return i;
}

static size_t first_held(const fr_store *store, const fr_entity *entities, size_t count) {
    for (const fr_relation *relation = ((const fr_relations *)store)->first; relation != NULL;
         relation = relation->next) {
        count = is_active(relation) ? first_target(relation->index, entities, count) : count;
    }
    return count;
}

static void forget_entity(fr_store *store, fr_entity entity) {
    (void)store;
    (void)entity;
}

/* A local value outlasts a restore, and its target's handle may then go to another entity. */
static void follow_up_locals(fr_world *world, const fr_relation *relation) {
    const fr_creations *creations = &world->creations;
    for (size_t i = 0; i < creations->changes.count; i++) {
        const fr_slot_change *change = &creations->changes.items[i];
        holders search = {relation->index, change->before, .scans = false};
        for (fr_entity holder; change->before != FR_NO_ENTITY && !change->survives &&
                               !change->goes_away &&
                               (holder = next_holder(&search)) != FR_NO_ENTITY;) {
            if (relation->rule == FR_CLEAR_FIELD) {
                clear_field(search.index, holder, search.target);
            } else {
                fr_local_drop(world, holder, search.index->component);
            }
        }
    }
}

static void restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    (void)image;
    for (const fr_relation *relation = ((fr_relations *)store)->first;
         !how->merges && relation != NULL; relation = relation->next) {
        const fr_component *component = relation->index->component;
        if (component->local && component->set.count > 0 && is_active(relation)) {
            follow_up_locals(store->world, relation);
        }
    }
}

/* Their indexes end with their own store. */
static void destroy(fr_store *store) {
    fr_relations *relations = (fr_relations *)store;
    for (fr_relation *relation; (relation = relations->first) != NULL;) {
        relations->first = relation->next;
        fr_release(&store->world->env->memory, relation, sizeof *relation);
    }
}

const fr_store_type fr_relations_store = {
    .first_held = first_held,
    .forget_entity = forget_entity,
    .after_destroy = after_destroy,
    .restore = restore,
    .after_return = catch_up_part,
    .destroy = destroy,
};
