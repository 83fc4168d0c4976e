/* A type's values are copied a page of indices at a time, if any in that page has changed. */
#include "stores/sparse_image.h"

#include <stdlib.h>

#include "world/change/move.h"

static bool is_in_use(const fr_component *component) {
    return component != NULL && component->sparse && !component->transient &&
           component->set.count > 0;
}

fr_link *fr_sparse_types_in_use(const fr_world *world) {
    const fr_component_manager *manager = world->components;
    fr_link *list = NULL;
    for (size_t i = 0; i < manager->sparse_types.count; i++) {
        fr_component *component = manager->sparse_types.items[i];
        if (is_in_use(component)) {
            component->set.link.next = list;
            list = &component->set.link;
        }
    }
    return fr_sparse_sort(list);
}

static fr_component *component_of(const fr_transfer *how, const fr_held_set *set) {
    return fr_component_of(how->world->components, set->column.type->id);
}

static size_t count_holders(const fr_component *component, const fr_held_set *set,
                            const fr_transfer *how) {
    return how->moves ? component->set.count : fr_sparse_count_page(component, set->page);
}

/* ---- Finding what may differ. False means that there is no memory. ---- */

typedef struct search {
    fr_sparse_image *held;
    const fr_transfer *how;
    fr_held_set **end; /* of the due */
} search;

static bool make_due(search *job, fr_held_type *type, uint32_t page) {
    fr_held_set *set = fr_held_page_of(type, job->how->image->memory, page);
    if (set != NULL) {
        *job->end = set;
        job->end = &set->next;
        *job->end = NULL;
    }
    return set != NULL;
}

static bool find_pages_due(search *job, fr_held_type *type) {
    const fr_transfer *how = job->how;
    const fr_component *component = fr_component_of(how->world->components, type->type->id);
    if (how->moves) {
        return make_due(job, type, 0);
    }
    const size_t pages = is_in_use(component) ? component->set.stamps.count : 0;
    uint32_t holder = pages > 0 ? fr_sparse_next(component, 0) : FR_NO_INDEX;
    for (uint32_t page = 0; page < type->pages.count || holder != FR_NO_INDEX; page++) {
        const fr_held_set *set = page < type->pages.count ? type->pages.items[page] : NULL;
        const bool in_world = holder != FR_NO_INDEX && holder / FR_SPARSE_PAGE == page;
        const bool due = in_world && set != NULL
                             ? how->since == 0 || set->column.hooks != component->hooks ||
                                   fr_stamp_read(&component->set.stamps.items[page]) > how->since
                             : in_world || set != NULL;
        if (due && !make_due(job, type, page)) {
            return false;
        }
        holder = in_world ? fr_sparse_next(component, (page + 1) * FR_SPARSE_PAGE) : holder;
    }
    return true;
}

static bool find_changed_sets(search *job) {
    const fr_component_manager *manager = job->how->world->components;
    fr_link *list = NULL;
    FR_EACH_STAMPED (place, &manager->sparse_written, job->how->since) {
        fr_component *component = manager->sparse_types.items[place];
        if (component != NULL && !component->transient) {
            component->set.link.next = list;
            list = &component->set.link;
        }
    }
    for (const fr_link *link = fr_sparse_sort(list); link != NULL; link = link->next) {
        const fr_component *component = fr_sparse_listed(link);
        fr_held_type *type = is_in_use(component)
                                 ? fr_held_type_of(job->held, job->how->image->memory, component)
                                 : fr_held_type_find(job->held, component->type);
        if (type != NULL ? !find_pages_due(job, type) : is_in_use(component)) {
            return false;
        }
    }
    return true;
}

static bool find_sets_due(fr_sparse_image *held, const fr_transfer *how) {
    search job = {held, how, &held->due};
    if (fr_transfer_by_stamps(how)) {
        return find_changed_sets(&job);
    }
    for (const fr_link *link = how->merges ? NULL : fr_sparse_types_in_use(how->world);
         link != NULL; link = link->next) {
        if (fr_held_type_of(held, how->image->memory, fr_sparse_listed(link)) == NULL) {
            return false;
        }
    }
    bool found = true;
    for (size_t i = 0; found && i < held->types.count; i++) {
        found = find_pages_due(&job, held->types.items[i]);
    }
    return found;
}

/* ---- Taking ---- */

static fr_result plan_set(fr_held_set *set, const fr_component *component, const fr_transfer *how) {
    const size_t rows = count_holders(component, set, how);
    const bool owns = fr_component_owns(component) && component->size > 0;
    if (!FR_RESERVE(how->image->memory, &set->holders, rows) ||
        !fr_column_reserve(how->image->memory, &set->column, rows, owns)) {
        return fr_no_memory();
    }
    if (!owns) {
        return FR_OK;
    }
    FR_EACH_HOLDER_IN (index, component, set, how) {
        const fr_result result =
            fr_column_copy(how->world->env, component, &set->column,
                           fr_sparse_value(component, index), set->column.copied, 1);
        if (result != FR_OK) {
            return result;
        }
    }
    return FR_OK;
}

fr_result fr_sparse_plan_take(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    (void)store;
    fr_sparse_image *held = (fr_sparse_image *)image;
    fr_result result = find_sets_due(held, how) ? FR_OK : fr_no_memory();
    for (fr_held_set *set = held->due; result == FR_OK && set != NULL; set = set->next) {
        if (is_in_use(component_of(how, set))) {
            result = plan_set(set, component_of(how, set), how);
        }
    }
    return result;
}

static void take_set(fr_held_set *set, const fr_component *component, const fr_transfer *how) {
    fr_image_column *column = &set->column;
    const bool copied = column->copied > 0;
    FR_EACH_HOLDER_IN (index, component, set, how) {
        if (column->size > 0 && !copied) {
            fr_copy_value(fr_image_value(column, set->holders.count),
                          fr_sparse_value(component, index), column->size);
        }
        set->holders.items[set->holders.count++] = fr_entity_at(how->world->entities, index);
    }
    if (copied) {
        fr_values_move(how->world->env, fr_values_of(component), column->values.bytes,
                       column->copies.bytes, column->copied);
    }
    column->count = (uint32_t)set->holders.count;
    column->copied = 0;
    fr_hooks_hold(&column->hooks, column->count > 0 ? component->hooks : NULL);
}

void fr_sparse_take(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    fr_sparse_image *held = (fr_sparse_image *)image;
    for (fr_held_set *set = held->due; set != NULL; set = set->next) {
        fr_column_empty(store->world->env, &set->column);
        set->holders.count = 0;
        if (is_in_use(component_of(how, set))) {
            take_set(set, component_of(how, set), how);
        }
    }
    fr_held_types_sweep(held, how->image->memory);
    fr_held_sets_finish(held);
}

/* ---- Restoring ---- */

static int by_index(const void *a, const void *b) {
    const uint32_t first = fr_index_of(*(const fr_entity *)a);
    const uint32_t second = fr_index_of(*(const fr_entity *)b);
    return (first > second) - (first < second);
}

/* Lists all present holders, then strikes out those that the image has too. */
static bool list_losers(fr_held_set *set, const fr_component *component, const fr_transfer *how) {
    fr_entity_array *losers = &set->losers;
    if (!FR_RESERVE(how->image->memory, losers, count_holders(component, set, how))) {
        return false;
    }
    FR_EACH_HOLDER_IN (index, component, set, how) {
        losers->items[losers->count++] = fr_entity_at(how->world->entities, index);
    }
    for (size_t i = 0, next = 0; losers->count > 0 && i < set->holders.count; i++) {
        const fr_entity holder = set->holders.items[i];
        /* A snapshot's holders are in order of index too, and mostly the same ones. */
        fr_entity *found =
            next < losers->count && losers->items[next] == holder
                ? &losers->items[next]
                : bsearch(&holder, losers->items, losers->count, sizeof *found, by_index);
        if (found != NULL && *found == holder) {
            *found = fr_index_of(holder); /* no entity has generation 0 */
            next = (size_t)(found - losers->items) + 1;
        }
    }
    return true;
}

/* `total` counts the holders of its type's due sets, up to and with this one. */
static fr_result admit_set(fr_held_set *set, const fr_transfer *how, size_t total) {
    fr_world *world = how->world;
    fr_component *component = NULL;
    const fr_result result = fr_column_admit(world->components, &set->column, &component);
    if (result != FR_OK) {
        return result;
    }
    if (!component->sparse) {
        return fr_raise(FR_ERROR_STATE,
                        "%s was sparse when the snapshot was taken, but is not in this registry; "
                        "call fr_component_register alike for both",
                        component->type->name);
    }
    const fr_type_change gain = {component, set->holders.items, (uint32_t)set->holders.count};
    const bool copies = fr_component_owns(component) && component->size > 0 && !how->moves;
    if (!fr_sparse_reserve(world->components, component, gain.entities, gain.count) ||
        !fr_stores_plan_gain(world, &gain, total) ||
        !fr_column_reserve(how->image->memory, &set->column, gain.count, copies)) {
        return fr_no_memory();
    }
    return copies ? fr_column_copy(world->env, component, &set->column, set->column.values.bytes, 0,
                                   gain.count)
                  : FR_OK;
}

fr_result fr_sparse_plan_restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    (void)store;
    fr_sparse_image *held = (fr_sparse_image *)image;
    fr_result result = find_sets_due(held, how) ? FR_OK : fr_no_memory();
    size_t total = 0;
    for (fr_held_set *set = held->due; result == FR_OK && set != NULL; set = set->next) {
        const fr_component *component = component_of(how, set);
        set->losers.count = 0;
        if (!how->merges && is_in_use(component) &&
            component->watchers[FR_LOST] >= FR_FIRST_STORE_WATCHER &&
            !list_losers(set, component, how)) {
            return fr_no_memory();
        }
        total += set->holders.count;
        result = set->holders.count > 0 ? admit_set(set, how, total) : FR_OK;
        total = set->next != NULL && set->next->owner == set->owner ? total : 0;
    }
    return result;
}

static void drop_value(fr_world *world, fr_component *component, uint32_t index) {
    if (fr_values_need_destroy(fr_values_of(component))) {
        fr_values_destroy(world->env, fr_values_of(component), fr_sparse_value(component, index),
                          1);
    }
    fr_sparse_flip(world->components, component, index, false);
}

void fr_sparse_empty(fr_world *world, fr_component *component) {
    FR_EACH_HOLDER (index, component) {
        drop_value(world, component, index);
    }
}

/* For a snapshot's set, all of whose holders have the type by now: takes it from the others. */
static void drop_others(const fr_held_set *set, fr_component *component, const fr_transfer *how) {
    size_t others = count_holders(component, set, how) - set->holders.count;
    const fr_entity *holder = set->holders.items;
    size_t left = set->holders.count;
    for (uint32_t index = set->page * FR_SPARSE_PAGE; others > 0; index++) {
        index = fr_sparse_next(component, index);
        if (left > 0 && fr_index_of(*holder) == index) {
            holder++;
            left--;
        } else {
            drop_value(how->world, component, index);
            others--;
        }
    }
}

static void restore_set(fr_held_set *set, fr_component *component, const fr_transfer *how) {
    fr_world *world = how->world;
    fr_image_column *column = &set->column;
    const bool replaces = !how->merges && is_in_use(component);
    /* Most who have the type will keep it, so a plain value is only overwritten. */
    const bool overwrites = replaces && !how->moves && !fr_component_owns(component);
    if (replaces && !overwrites) {
        FR_EACH_HOLDER_IN (index, component, set, how) {
            drop_value(world, component, index);
        }
    }
    char *values = column->copied > 0 ? column->copies.bytes : column->values.bytes;
    for (size_t i = 0; i < set->holders.count; i++) {
        const uint32_t index = fr_index_of(set->holders.items[i]);
        if (column->hooks != NULL && column->size > 0) {
            fr_values_move(world->env, fr_values_of(component), fr_sparse_value(component, index),
                           values + i * column->size, 1);
        } else if (column->size > 0) {
            fr_copy_value(fr_sparse_value(component, index), values + i * column->size,
                          column->size);
        }
        if (fr_sparse_has(component, index)) {
            fr_sparse_stamp_raise(component, index, world->components->clock);
        } else {
            fr_sparse_flip(world->components, component, index, true);
        }
    }
    if (overwrites) {
        drop_others(set, component, how);
    }
    column->copied = 0;
    column->count = how->moves ? 0 : column->count;
    for (size_t i = 0; i < set->losers.count; i++) {
        if (set->losers.items[i] >> 32 != 0) {
            fr_stores_lose(world, &(fr_type_change){component, &set->losers.items[i], 1});
        }
    }
    if (how->merges) {
        fr_stores_gain(
            world, &(fr_type_change){component, set->holders.items, (uint32_t)set->holders.count});
    }
}

void fr_sparse_restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    (void)store;
    fr_sparse_image *held = (fr_sparse_image *)image;
    for (fr_held_set *set = held->due; set != NULL; set = set->next) {
        restore_set(set, component_of(how, set), how);
    }
    if (!how->merges) {
        fr_held_sets_finish(held);
    }
}

void fr_sparse_notify_merge(fr_store *store, const fr_store_image *image) {
    const fr_sparse_image *held = (const fr_sparse_image *)image;
    for (const fr_held_set *set = held->due; set != NULL; set = set->next) {
        const fr_component *component =
            fr_component_of(store->world->components, set->column.type->id);
        for (size_t k = 0; k < set->holders.count; k++) {
            fr_notify_observers(store->world, FR_GAINED, set->holders.items[k], component, NULL);
        }
    }
}

void fr_sparse_cancel(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    fr_sparse_image *held = (fr_sparse_image *)image;
    for (fr_held_set *set = held->due; set != NULL; set = set->next) {
        if (set->column.copied > 0) {
            fr_values_destroy(store->world->env, fr_values_of(component_of(how, set)),
                              set->column.copies.bytes, set->column.copied);
            set->column.copied = 0;
        }
    }
    fr_held_sets_finish(held);
}
