#include "world/observers.h"

/* An observer's id is a serial above its type. */
#define TYPE_BITS 16
/* Entries lie wherever the allocator put them. */
#define ENTRIES_AHEAD 8U

typedef struct fr_observer_entry {
    fr_map_node node; /* by serial, until it ends */
    fr_change_fn fns[FR_CHANGE_KINDS];
    void *context;
    uint64_t owner;
    bool ended;
    fr_component *component;
    size_t place;        /* in its type's list */
    fr_chain_link owned; /* among its owner's; then among the ended */
} observer_entry;

static fr_memory *memory_of(const fr_observers *observers) {
    return &observers->components->env->memory;
}

static fr_observer_list *list_of(const fr_observers *observers, const fr_component *component) {
    return &observers->by_component.items[component->index];
}

static uint64_t id_of(const observer_entry *entry) {
    return entry->node.hash << TYPE_BITS | entry->component->type->id;
}

static void count_callbacks(const fr_observers *observers, const observer_entry *entry,
                            bool added) {
    size_t *counts = list_of(observers, entry->component)->callbacks;
    for (fr_change_kind kind = FR_GAINED; kind < FR_CHANGE_KINDS; kind++) {
        if (entry->fns[kind] != NULL) {
            counts[kind] = added ? counts[kind] + 1 : counts[kind] - 1;
            fr_components_watch(observers->components, entry->component, FR_WATCHER_OBSERVERS, kind,
                                counts[kind] > 0);
        }
    }
}

fr_result fr_observers_add(fr_observers *observers, const fr_observer_desc *desc, uint64_t owner,
                           fr_observer *observer) {
    if (desc->on_add == NULL && desc->on_replace == NULL && desc->on_remove == NULL) {
        return fr_raise(FR_ERROR_ARGUMENT,
                        "the observer has no callback; set on_add, on_replace or on_remove");
    }
    fr_component *component = NULL;
    const fr_result adopted = fr_components_adopt(observers->components, desc->type, &component);
    if (adopted != FR_OK) {
        return adopted;
    }
    fr_memory *memory = memory_of(observers);
    if (!FR_EXTEND(memory, &observers->by_component, (size_t)component->index + 1)) {
        return fr_no_memory();
    }
    fr_observer_list *list = list_of(observers, component);
    observer_entry *entry = FR_RESERVE(memory, &list->entries, list->entries.count + 1)
                                ? FR_NEW(memory, observer_entry)
                                : NULL;
    if (entry == NULL || !fr_owners_add(&observers->owners, memory, owner, &entry->owned)) {
        fr_release(memory, entry, sizeof *entry);
        return fr_no_memory();
    }
    entry->fns[FR_GAINED] = desc->on_add;
    entry->fns[FR_REPLACED] = desc->on_replace;
    entry->fns[FR_LOST] = desc->on_remove;
    entry->context = desc->context;
    entry->owner = owner;
    entry->component = component;
    fr_map_insert(&observers->by_id, memory, &entry->node, ++observers->serials);
    entry->place = list->entries.count++;
    list->entries.items[entry->place] = entry;
    count_callbacks(observers, entry, true);
    if (observer != NULL) {
        observer->value = id_of(entry);
    }
    return FR_OK;
}

/* The gaps are closed once they are the greater part, so that each costs little. */
static void unlist(fr_observer_list *list, const observer_entry *gone) {
    list->entries.items[gone->place] = NULL;
    if (++list->gaps <= list->entries.count / 2) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < list->entries.count; i++) {
        observer_entry *entry = list->entries.items[i];
        if (entry != NULL) {
            entry->place = kept;
            list->entries.items[kept++] = entry;
        }
    }
    list->entries.count = kept;
    list->gaps = 0;
}

/* Unless a list is being walked. */
static void drop_ended(fr_observers *observers) {
    if (observers->calling > 0) {
        return;
    }
    for (fr_chain_link *link = observers->ended.first; link != NULL;) {
        observer_entry *entry = FR_ITEM_OF(link, observer_entry, owned);
        link = link->next;
        unlist(list_of(observers, entry->component), entry);
        count_callbacks(observers, entry, false);
        fr_release(memory_of(observers), entry, sizeof *entry);
    }
    observers->ended = (fr_chain){0};
}

static void end(fr_observers *observers, observer_entry *entry) {
    entry->ended = true;
    fr_map_remove(&observers->by_id, &entry->node);
    fr_owners_remove(&observers->owners, memory_of(observers), entry->owner, &entry->owned);
    fr_chain_append(&observers->ended, &entry->owned);
    drop_ended(observers);
}

bool fr_observers_remove(fr_observers *observers, fr_observer observer) {
    observer_entry *entry =
        (observer_entry *)fr_map_first(&observers->by_id, observer.value >> TYPE_BITS);
    if (entry == NULL || id_of(entry) != observer.value) {
        return false;
    }
    end(observers, entry);
    return true;
}

void fr_observers_remove_owned(fr_observers *observers, uint64_t owner) {
    for (fr_chain_link *link; (link = fr_owners_first(&observers->owners, owner)) != NULL;) {
        end(observers, FR_ITEM_OF(link, observer_entry, owned));
    }
}

void fr_observers_trim(fr_observers *observers) {
    for (size_t i = 0; i < observers->by_component.count; i++) {
        FR_SHRINK(memory_of(observers), &observers->by_component.items[i].entries);
    }
    fr_map_trim(&observers->by_id, memory_of(observers));
    fr_map_trim(&observers->owners.lists, memory_of(observers));
}

void fr_observers_destroy(fr_observers *observers) {
    fr_memory *memory = memory_of(observers);
    fr_map_drain(&observers->by_id, memory);
    fr_owners_destroy(&observers->owners, memory);
    for (size_t i = 0; i < observers->by_component.count; i++) {
        fr_observer_list *list = &observers->by_component.items[i];
        for (size_t place = 0; place < list->entries.count; place++) {
            fr_release(memory, list->entries.items[place], sizeof(observer_entry));
        }
        FR_RELEASE_ARRAY(memory, &list->entries);
    }
    FR_RELEASE_ARRAY(memory, &observers->by_component);
}

void fr_observers_call(fr_observers *observers, fr_change_kind kind, const fr_component *component,
                       const fr_change *change) {
    fr_env *env = observers->components->env;
    fr_scope outer;
    fr_scope *scope = fr_scope_enter(env, &outer, FR_IN_ITERATION);
    observers->calling++;
    /* Those that these ones register start with the next change, but may move the list. */
    const size_t count = list_of(observers, component)->entries.count;
    for (size_t place = 0; place < count; place++) {
        observer_entry *const *listed = list_of(observers, component)->entries.items + place;
        if (count - place > ENTRIES_AHEAD) {
            fr_prefetch((uintptr_t)listed[ENTRIES_AHEAD], sizeof(observer_entry));
        }
        const observer_entry *entry = *listed;
        if (entry != NULL && entry->fns[kind] != NULL && !entry->ended) {
            scope->caller = (fr_caller){.reader = entry->owner, .author = entry->owner};
            fr_announce_callback(scope, entry->owner, 0);
            entry->fns[kind](env->registry, change, entry->context);
            fr_after_callback_into(scope, observers->failure);
        }
    }
    fr_scope_leave(scope, &outer);
    observers->calling--;
    if (observers->ended.first != NULL) {
        drop_ended(observers);
    }
}
