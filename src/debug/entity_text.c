#include "debug/entity_text.h"

#include "stores/hierarchy/link_commands.h"
#include "stores/hierarchy/parents.h"
#include "world/field/print.h"
#include "world/storage/values.h"

/* ---- What is recorded ---- */

typedef struct search {
    fr_waiting *waiting;
    fr_registry *registry;
    fr_entity entity;
    bool complete;
} search;

static void find_change(void *context, fr_link *entry, fr_order order) {
    search *job = context;
    fr_waiting *waiting = job->waiting;
    const fr_waiting_change change = {(const fr_command *)entry, order};
    if (change.command->entity != job->entity) {
        return;
    }
    size_t at = waiting->changes.count;
    if (!FR_RESERVE(&job->registry->env.memory, &waiting->changes, at + 1)) {
        job->complete = false;
        return;
    }
    while (at > 0 && fr_order_precedes(order, waiting->changes.items[at - 1].order)) {
        at--;
    }
    FR_INSERT(&waiting->changes, at, change);
}

static void find_destroy(void *context, fr_link *entry, fr_order order) {
    (void)order;
    search *job = context;
    size_t count = 0;
    const fr_entity *entities = fr_destroys_listed(entry, &count);
    for (size_t i = 0; i < count; i++) {
        job->waiting->doomed = entities[i] == job->entity ? job->entity : job->waiting->doomed;
    }
}

typedef struct parent_search {
    fr_entity child;
    fr_entity parent;
    fr_order order; /* of the change that gave it */
} parent_search;

static void find_parent(void *context, fr_link *entry, fr_order order) {
    parent_search *job = context;
    const fr_command *command = (const fr_command *)entry;
    if (command->entity != job->child || fr_order_precedes(order, job->order)) {
        return;
    }
    const fr_command_type *kind = fr_command_kind(command);
    if (kind == &fr_set_parent_command || kind == &fr_join_tree_command) {
        *job = (parent_search){job->child, fr_extra_of(command)->other, order};
    }
    for (size_t i = 0; i < command->value_count; i++) {
        if (fr_type_entry_of(command->values[i].type)->is_parent) {
            *job = (parent_search){job->child, fr_parent_in(&command->values[i]), order};
        }
    }
}

/* In the order of applying within each lane. An observer may be asking, amid a sync point. */
static void visit_changes(const fr_recorder *recorder,
                          void (*visit)(void *context, fr_link *entry, fr_order order), void *job) {
    for (fr_link *link = recorder->applying != NULL ? recorder->applying->next : NULL; link != NULL;
         link = link->next) {
        visit(job, link, (fr_order){0});
    }
    fr_journal_each(&recorder->changes, visit, job);
}

/* The one that it will have when the destroys are applied, which go last. */
static fr_entity parent_to_be(fr_registry *registry, fr_entity child) {
    parent_search job = {child, .parent = fr_entity_parent(registry, child)};
    visit_changes(&registry->recorder, find_parent, &job);
    return fr_is_alive(&registry->entities, job.parent) ? job.parent : FR_NO_ENTITY;
}

bool fr_waiting_find(fr_waiting *waiting, fr_registry *registry, fr_entity entity) {
    search job = {waiting, registry, entity, true};
    const fr_recorder *recorder = &registry->recorder;
    if (!fr_is_alive(&registry->entities, entity)) {
        return true;
    }
    visit_changes(recorder, find_change, &job);
    /* Recorded links may form a cycle, which then leads back to a marked entity. */
    fr_entity marked = FR_NO_ENTITY;
    for (size_t steps = 1;
         job.entity != FR_NO_ENTITY && job.entity != marked && waiting->doomed == FR_NO_ENTITY;
         steps++) {
        fr_journal_each(&recorder->destroys, find_destroy, &job);
        marked = (steps & (steps - 1)) == 0 ? job.entity : marked;
        job.entity = parent_to_be(registry, job.entity);
    }
    return job.complete;
}

const fr_command *fr_waiting_last(const fr_waiting *waiting, fr_type type) {
    for (size_t i = waiting->changes.count; i-- > 0;) {
        const fr_command *command = waiting->changes.items[i].command;
        for (size_t k = 0; k < command->value_count; k++) {
            if (command->values[k].type == type) {
                return command;
            }
        }
    }
    return NULL;
}

/* ---- Words ---- */

bool fr_say_entity(fr_text *text, const fr_registry *registry, fr_entity entity) {
    const fr_entity_manager *entities = &registry->entities;
    if (entity == FR_NO_ENTITY) {
        fr_text_add(text, "the handle is FR_NO_ENTITY\n");
        return false;
    }
    fr_text_add(text, "entity ");
    fr_print_named_entity(text, entities, entity);
    if (fr_location_of(entities, entity) >= FR_SLOT_BARE) {
        return true;
    }
    const uint32_t index = fr_index_of(entity);
    const bool has_record = index < fr_min(entities->prepared, fr_entities_used(entities));
    const fr_entity latest = has_record ? fr_entity_at(entities, index) : FR_NO_ENTITY;
    if (fr_is_alive(entities, entity)) {
        fr_text_add(text, " is pending: it has no components until the next sync point");
    } else if (fr_is_away(entities, entity)) {
        fr_text_add(text, " is away: its part is streamed out");
    } else if (!has_record || entity >> 32 == 0 || (latest >> 32 != 0 && latest <= entity)) {
        fr_text_add(text, " does not exist: the handle is from another registry, or from before a "
                          "restore or load");
    } else {
        fr_text_add(text, " is dead");
        if (fr_is_alive(entities, latest)) {
            fr_text_add(text, ", and its index has gone to ");
            fr_print_named_entity(text, entities, latest);
        }
    }
    fr_text_add(text, "\n");
    return false;
}

/* `data` is NULL if there is none to show. */
static void say_value(fr_text *text, const fr_registry *registry, fr_value value) {
    const fr_type_entry *type = fr_type_entry_of(value.type);
    fr_text_add(text, "%s", type->name);
    if (value.data != NULL && type->is_parent) {
        fr_text_add(text, " {entity: ");
        fr_print_named_entity(text, &registry->entities, fr_parent_in(&value));
        fr_text_add(text, "}");
    } else if (value.data != NULL) {
        fr_text_add(text, " ");
        fr_print_value(text, &registry->entities, type,
                       fr_layout_of(&registry->components, value.type), value.data);
    }
}

static void say_arguments(fr_text *text, const fr_registry *registry, const fr_command *command) {
    const fr_command_type *kind = fr_command_kind(command);
    if (fr_command_text(command) != NULL) {
        fr_print_text(text, fr_command_text(command), SIZE_MAX);
        return;
    }
    if (kind->argument != NULL) {
        fr_text_add(text, "%s", kind->argument);
        return;
    }
    if (kind->has_other) {
        fr_print_named_entity(text, &registry->entities, fr_extra_of(command)->other);
    }
    for (size_t k = 0; k < command->value_count; k++) {
        fr_text_add(text, "%s", k > 0 || kind->has_other ? ", " : "");
        say_value(text, registry, command->values[k]);
    }
}

void fr_say_waiting(fr_text *text, const fr_registry *registry, fr_entity entity,
                    const fr_waiting *waiting) {
    for (size_t i = 0; i < waiting->changes.count; i++) {
        const fr_command *command = waiting->changes.items[i].command;
        fr_text_add(text, "  waiting for a sync point: %s(", fr_command_kind(command)->call);
        say_arguments(text, registry, command);
        fr_text_add(text, ")\n");
    }
    if (waiting->doomed == entity && entity != FR_NO_ENTITY) {
        fr_text_add(text, "  waiting for a sync point: fr_entity_destroy()\n");
    } else if (waiting->doomed != FR_NO_ENTITY) {
        fr_text_add(text, "  waiting for a sync point: fr_entity_destroy() of its ancestor ");
        fr_print_named_entity(text, &registry->entities, waiting->doomed);
        fr_text_add(text, "\n");
    }
}

static void say_relatives(fr_text *text, const fr_registry *registry, fr_entity entity) {
    const fr_entity parent = fr_entity_parent(registry, entity);
    const fr_entity first = fr_entity_first_child(registry, entity);
    if (parent != FR_NO_ENTITY) {
        fr_text_add(text, "  parent: ");
        fr_print_named_entity(text, &registry->entities, parent);
        fr_text_add(text, "\n");
    }
    for (fr_entity child = first; child != FR_NO_ENTITY;
         child = fr_entity_next_sibling(registry, child)) {
        fr_text_add(text, "%s", child == first ? "  children: " : ", ");
        fr_print_named_entity(text, &registry->entities, child);
    }
    fr_text_add(text, "%s", first != FR_NO_ENTITY ? "\n" : "");
}

bool fr_say_contents(fr_text *text, fr_registry *registry, fr_entity entity) {
    FR_ARRAY_OF(fr_type) types = {0};
    if (!FR_EXTEND(&registry->env.memory, &types, fr_entity_types(registry, entity, NULL, 0))) {
        return false;
    }
    fr_entity_types(registry, entity, types.items, types.count);
    for (size_t i = 0; i < types.count; i++) {
        const fr_component *component = fr_component_of(&registry->components, types.items[i]);
        fr_text_add(text, "  ");
        say_value(
            text, registry,
            (fr_value){types.items[i], fr_value_of(&registry->components, entity, component)});
        fr_text_add(text, "%s\n",
                    component->local    ? " (local)"
                    : component->sparse ? " (sparse)"
                                        : "");
    }
    fr_text_add(text, "%s", types.count == 0 ? "  no components\n" : "");
    FR_RELEASE_ARRAY(&registry->env.memory, &types);
    say_relatives(text, registry, entity);
    return true;
}
