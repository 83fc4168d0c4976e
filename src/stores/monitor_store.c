#include "stores/monitor_store.h"

#include "stores/sparse.h"
#include "stores/sparse_image.h"
#include "world/storage/sparse.h"

static fr_monitors *monitors_of(const fr_store *store) {
    return &store->world->monitors;
}

static bool plan_gain(fr_store *store, const fr_type_change *change, size_t total) {
    (void)total;
    size_t slots = 0;
    for (uint32_t i = 0; i < change->count; i++) {
        slots = fr_max(slots, (size_t)fr_index_of(change->entities[i]) + 1);
    }
    return fr_monitors_reserve(monitors_of(store), slots);
}

/* Monitors are called once the change is complete. */
static void gain(fr_store *store, const fr_type_change *change) {
    (void)store;
    (void)change;
}

/* ---- Restores, loads and merges ---- */

/* Sets the bit of each index that gains or loses the type. */
static void find_flips(const fr_held_set *set, const fr_component *component,
                       const fr_transfer *how, uint64_t *flips) {
    FR_EACH_HOLDER_IN (index, component, set, how) {
        flips[index / 64] ^= fr_index_bit(index);
    }
    for (size_t i = 0; i < set->holders.count; i++) {
        const uint32_t index = fr_index_of(set->holders.items[i]);
        flips[index / 64] ^= fr_index_bit(index);
    }
}

/* Gives the type's bits, all clear. NULL if there is no memory. */
static uint64_t *add_flips(fr_monitors *monitors, const fr_component *component) {
    fr_memory *memory = &monitors->components->env->memory;
    const size_t before = monitors->flips.count;
    if (!FR_RESERVE(memory, &monitors->flipped, monitors->flipped.count + 1) ||
        !FR_EXTEND(memory, &monitors->flips, before + monitors->words)) {
        return NULL;
    }
    monitors->flipped.items[monitors->flipped.count++] = component;
    return monitors->flips.items + before;
}

static bool add_parent_flips(fr_monitors *monitors) {
    uint64_t *flips = add_flips(monitors, monitors->parents);
    for (size_t i = 0; flips != NULL && i < monitors->parent_flips.count; i++) {
        flips[monitors->parent_flips.items[i] / 64] |=
            fr_index_bit(monitors->parent_flips.items[i]);
    }
    return flips != NULL;
}

static const fr_sparse_image *sparse_image_of(const fr_transfer *how) {
    return (const fr_sparse_image *)
        how->image->stores[fr_store_index(fr_world_store(how->world, &fr_sparse_store))];
}

/* The sparse store has made its plan, and with it room for all who gain a type. */
static fr_result plan_restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    (void)image;
    fr_world *world = store->world;
    fr_monitors *monitors = monitors_of(store);
    monitors->flipped.count = 0;
    monitors->flips.count = 0;
    monitors->merged = NULL;
    if (monitors->all.count == 0) {
        return FR_OK;
    }
    if (!fr_monitors_reserve(monitors,
                             fr_max(fr_entities_used(world->entities), how->image->slots.used))) {
        return fr_no_memory();
    }
    if (how->merges) {
        monitors->merged = sparse_image_of(how)->due;
        return FR_OK;
    }
    for (const fr_held_set *set = sparse_image_of(how)->due, *last = NULL; set != NULL;
         last = set, set = set->next) {
        const fr_component *component = fr_component_of(world->components, set->column.type->id);
        if (!fr_is_monitored(component) || monitors->words == 0) {
            continue;
        }
        if ((last == NULL || last->owner != set->owner) && add_flips(monitors, component) == NULL) {
            return fr_no_memory();
        }
        find_flips(set, component, how,
                   monitors->flips.items + monitors->flips.count - monitors->words);
    }
    return monitors->parent_flips.count == 0 || add_parent_flips(monitors) ? FR_OK : fr_no_memory();
}

static size_t words_per_type(const fr_monitors *monitors) {
    return monitors->flips.count / monitors->flipped.count;
}

/* The bits of the monitor's terms whose types that index is about to gain or lose. */
static uint32_t terms_flipped(const fr_monitors *monitors, const fr_monitor_entry *entry,
                              uint32_t index) {
    uint32_t terms = 0;
    for (size_t i = 0; i < monitors->flipped.count; i++) {
        if ((monitors->flips.items[i * words_per_type(monitors) + index / 64] &
             fr_index_bit(index)) == 0) {
            continue;
        }
        for (uint32_t k = 0; k < entry->criteria.term_count; k++) {
            terms |= (uint32_t)(entry->components[k] == monitors->flipped.items[i]) << k;
        }
    }
    return terms;
}

static void leave_unless_matching(fr_world *world, uint32_t index) {
    fr_monitors *monitors = &world->monitors;
    const fr_slot_change *change = fr_creations_change_at(&world->creations, index);
    for (size_t i = monitors->all.count; i > 0; i--) {
        fr_monitor_entry *entry = monitors->all.items[i - 1];
        if (!fr_monitor_holds(entry, index)) {
            continue;
        }
        const fr_entity entity = fr_entity_at(world->entities, index);
        const fr_archetype *next =
            change != NULL ? change->archetype : fr_archetype_holding(world->components, entity);
        const bool stays = (change == NULL || change->survives) &&
                           fr_criteria_hold(&entry->criteria,
                                            fr_monitor_terms_held(entry, next, index) ^
                                                terms_flipped(monitors, entry, index),
                                            next->hides);
        fr_monitor_set(monitors, entry, entity, stays);
    }
}

static void update(fr_world *world, uint32_t index) {
    const fr_entity entity = index < fr_entities_used(world->entities)
                                 ? fr_entity_at(world->entities, index)
                                 : FR_NO_ENTITY;
    if (fr_is_alive(world->entities, entity)) {
        fr_monitors_update(&world->monitors, entity, UINT64_MAX);
    }
}

static void each_bit(fr_world *world, size_t word, uint64_t bits,
                     void (*visit)(fr_world *world, uint32_t index)) {
    for (; bits != 0; bits &= bits - 1) {
        visit(world, (uint32_t)word * 64 + fr_log2_floor(bits & (0 - bits)));
    }
}

static void each_flipped(fr_world *world, void (*visit)(fr_world *world, uint32_t index)) {
    const fr_monitors *monitors = &world->monitors;
    for (size_t i = 0; i < monitors->flips.count; i++) {
        each_bit(world, i % words_per_type(monitors), monitors->flips.items[i], visit);
    }
}

static void each_changed(fr_world *world, void (*visit)(fr_world *world, uint32_t index)) {
    const fr_creations *creations = &world->creations;
    for (size_t i = 0; world->monitors.all.count > 0 && i < creations->changes.count; i++) {
        visit(world, fr_changed_slot(&creations->changes.items[i]));
    }
    each_flipped(world, visit);
}

static void before_restore(fr_store *store) {
    each_changed(store->world, leave_unless_matching);
}

static void after_restore(fr_store *store) {
    each_changed(store->world, update);
}

/* The moves of a merge have told of the types in rows. */
static void notify_merge(fr_store *store, const fr_store_image *image) {
    (void)image;
    fr_world *world = store->world;
    for (const fr_held_set *set = world->monitors.merged; set != NULL; set = set->next) {
        const fr_component *component = fr_component_of(world->components, set->column.type->id);
        for (size_t i = 0; fr_is_monitored(component) && i < set->holders.count; i++) {
            update(world, fr_index_of(set->holders.items[i]));
        }
    }
    for (size_t i = 0; i < world->monitors.parent_flips.count; i++) {
        update(world, world->monitors.parent_flips.items[i]);
    }
}

/* ---- Memory ---- */

static size_t measure(const fr_store *store) {
    const fr_monitors *monitors = monitors_of(store);
    size_t bytes = FR_ARRAY_BYTES(&monitors->flips);
    for (size_t i = 0; i < monitors->all.count; i++) {
        bytes += FR_ARRAY_BYTES(&monitors->all.items[i]->entered);
    }
    return bytes;
}

static void trim(fr_store *store) {
    fr_monitors *monitors = monitors_of(store);
    fr_memory *memory = &store->world->env->memory;
    monitors->words =
        fr_min(monitors->words, fr_divide_up(fr_entities_used(store->world->entities), 64));
    for (size_t i = 0; i < monitors->all.count; i++) {
        monitors->all.items[i]->entered.count = monitors->words;
        FR_SHRINK(memory, &monitors->all.items[i]->entered);
    }
    FR_RELEASE_ARRAY(memory, &monitors->flips);
    FR_RELEASE_ARRAY(memory, &monitors->flipped);
    FR_RELEASE_ARRAY(memory, &monitors->parent_flips);
}

static void destroy(fr_store *store) {
    FR_RELEASE_ARRAY(&store->world->env->memory, &monitors_of(store)->all);
}

const fr_store_type fr_monitor_store = {
    .plan_gain = plan_gain,
    .gain = gain,
    .plan_restore = plan_restore,
    .before_restore = before_restore,
    .after_restore = after_restore,
    .notify_merge = notify_merge,
    .measure = measure,
    .trim = trim,
    .destroy = destroy,
};
