#include "world/storage/ticks.h"

#include "world/storage/sparse.h"

static FR_NOINLINE bool add_page(fr_memory *memory, fr_tick_table *table, size_t page) {
    return FR_EXTEND(memory, table, page + 1) &&
           (table->items[page] = FR_NEW(memory, fr_tick_page)) != NULL;
}

static bool reserve(fr_memory *memory, fr_tick_table *table, const fr_entity *entities,
                    size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = fr_index_of(entities[i]);
        if (!fr_tick_table_has(table, index) &&
            !add_page(memory, table, index / FR_TICK_PAGE_SLOTS)) {
            return false;
        }
    }
    return true;
}

bool fr_ticks_reserve(fr_memory *memory, fr_component *component, const fr_entity *entities,
                      size_t count) {
    return reserve(memory, &component->changed, entities, count) &&
           (!component->tracks_added || reserve(memory, &component->added, entities, count));
}

/* Releases the pages that are not marked as in use, and clears the marks. */
static void sweep(fr_memory *memory, fr_tick_table *table) {
    size_t end = 0;
    for (size_t i = 0; i < table->count; i++) {
        fr_tick_page *page = table->items[i];
        if (page != NULL && page->in_use) {
            page->in_use = false;
            end = i + 1;
        } else {
            fr_release(memory, page, sizeof *page);
            table->items[i] = NULL;
        }
    }
    table->count = end;
    FR_SHRINK(memory, table);
}

static bool reserve_for_holders(fr_memory *memory, const fr_component *component,
                                fr_tick_table *table) {
    for (size_t i = 0; i < component->archetypes.count; i++) {
        const fr_archetype *archetype = component->archetypes.items[i];
        FR_EACH_SPAN (span, archetype, 0, archetype->count) {
            if (!reserve(memory, table, fr_handles(span.row), span.count)) {
                return false;
            }
        }
    }
    FR_EACH_HOLDER (index, component) {
        if (!reserve(memory, table, &(fr_entity){index}, 1)) {
            return false;
        }
    }
    return true;
}

bool fr_ticks_start(fr_component_manager *manager, fr_component *component, bool added) {
    fr_memory *memory = &manager->env->memory;
    const bool starts_added = added && !component->tracks_added;
    if ((!component->tracked && !reserve_for_holders(memory, component, &component->changed)) ||
        (starts_added && !reserve_for_holders(memory, component, &component->added))) {
        if (!component->tracked) {
            sweep(memory, &component->changed);
        }
        sweep(memory, &component->added);
        return false;
    }
    fr_stamps_start(manager);
    component->tracked = true;
    component->tracks_added |= added;
    component->reads_changed |= !added;
    fr_components_watch(manager, component, manager->ticks_watcher, FR_GAINED, true);
    return true;
}

static void keep_page(const fr_component *component, uint32_t index) {
    component->changed.items[index / FR_TICK_PAGE_SLOTS]->in_use = true;
    if (component->tracks_added) {
        component->added.items[index / FR_TICK_PAGE_SLOTS]->in_use = true;
    }
}

void fr_ticks_trim(fr_memory *memory, fr_component *component) {
    if (!component->tracked) {
        return;
    }
    FR_EACH_HOLDER (index, component) {
        keep_page(component, index);
    }
    for (size_t i = 0; i < component->archetypes.count; i++) {
        const fr_archetype *archetype = component->archetypes.items[i];
        FR_EACH_SPAN (span, archetype, 0, archetype->count) {
            for (uint32_t row = 0; row < span.count; row++) {
                keep_page(component, fr_index_of(fr_handles(span.row)[row]));
            }
        }
    }
    sweep(memory, &component->changed);
    sweep(memory, &component->added);
}

static size_t table_bytes(const fr_tick_table *table) {
    size_t bytes = FR_ARRAY_BYTES(table);
    for (size_t i = 0; i < table->count; i++) {
        bytes += table->items[i] != NULL ? sizeof(fr_tick_page) : 0;
    }
    return bytes;
}

size_t fr_ticks_bytes(const fr_component *component) {
    return table_bytes(&component->changed) + table_bytes(&component->added);
}
