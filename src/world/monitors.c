#include "world/monitors.h"

#include "world/query/queries.h"
#include "world/storage/sparse.h"

static fr_memory *memory_of(const fr_monitors *monitors) {
    return &monitors->components->env->memory;
}

/* ---- Entering and leaving ---- */

uint32_t fr_monitor_terms_held(const fr_monitor_entry *entry, const fr_archetype *archetype,
                               uint32_t index) {
    uint32_t held = 0;
    for (uint32_t i = 0; i < entry->criteria.term_count; i++) {
        const fr_component *component = entry->components[i];
        const bool has = component->sparse ? fr_sparse_has(component, index)
                                           : fr_column_of(archetype, component->type->id) != NULL;
        held |= (uint32_t)has << i;
    }
    return held;
}

void fr_monitor_set(fr_monitors *monitors, fr_monitor_entry *entry, fr_entity entity, bool inside) {
    const uint32_t index = fr_index_of(entity);
    if (fr_monitor_holds(entry, index) == inside) {
        return;
    }
    entry->entered.items[index / 64] ^= fr_index_bit(index);
    const fr_monitor_fn fn = inside ? entry->on_enter : entry->on_leave;
    if (fn == NULL) {
        return;
    }
    fr_env *env = monitors->components->env;
    fr_scope outer;
    fr_scope *scope = fr_scope_enter(env, &outer, FR_IN_ITERATION | FR_IN_MONITOR);
    scope->caller = (fr_caller){.reader = entry->owner, .author = entry->owner};
    monitors->depth = scope->depth;
    fn(env->registry, entity, entry->context);
    fr_after_callback_into(scope, monitors->failure);
    fr_scope_leave(scope, &outer);
}

/* `lost` may be NULL. */
FR_INLINE bool matches(const fr_monitor_entry *entry, const fr_archetype *archetype, uint32_t index,
                       const fr_component *lost) {
    if ((entry->required_bits & ~archetype->type_bits) != 0) {
        return false;
    }
    uint32_t held = fr_monitor_terms_held(entry, archetype, index);
    for (uint32_t i = 0; lost != NULL && i < entry->criteria.term_count; i++) {
        held &= ~((uint32_t)(entry->components[i] == lost) << i);
    }
    return fr_criteria_hold(&entry->criteria, held, archetype->hides);
}

/* Later monitors may build on what earlier ones made, so they leave first. */
void fr_monitors_update(fr_monitors *monitors, fr_entity entity, uint64_t type_bits) {
    const fr_archetype *archetype = fr_archetype_holding(monitors->components, entity);
    const uint32_t index = fr_index_of(entity);
    for (size_t i = monitors->all.count; i > 0; i--) {
        fr_monitor_entry *entry = monitors->all.items[i - 1];
        if ((entry->type_bits & type_bits) != 0 && fr_monitor_holds(entry, index) &&
            !matches(entry, archetype, index, NULL)) {
            fr_monitor_set(monitors, entry, entity, false);
        }
    }
    for (size_t i = 0; i < monitors->all.count; i++) {
        fr_monitor_entry *entry = monitors->all.items[i];
        if ((entry->type_bits & type_bits) != 0 && !fr_monitor_holds(entry, index) &&
            matches(entry, archetype, index, NULL)) {
            fr_monitor_set(monitors, entry, entity, true);
        }
    }
}

void fr_monitors_before_loss(fr_monitors *monitors, fr_entity entity, const fr_component *lost) {
    const fr_archetype *archetype = fr_archetype_holding(monitors->components, entity);
    const uint32_t index = fr_index_of(entity);
    for (size_t i = monitors->all.count; i > 0; i--) {
        fr_monitor_entry *entry = monitors->all.items[i - 1];
        if (fr_monitor_holds(entry, index) &&
            (lost == NULL || !matches(entry, archetype, index, lost))) {
            fr_monitor_set(monitors, entry, entity, false);
        }
    }
}

/* ---- Starting and ending ---- */

bool fr_monitors_reserve(fr_monitors *monitors, size_t slots) {
    const size_t words = fr_divide_up(slots, 64);
    if (words <= monitors->words) {
        return true;
    }
    for (size_t i = 0; i < monitors->all.count; i++) {
        if (!FR_EXTEND(memory_of(monitors), &monitors->all.items[i]->entered, words)) {
            return false;
        }
    }
    monitors->words = words;
    return true;
}

static bool is_named(const fr_monitors *monitors, const fr_component *component) {
    for (size_t i = 0; i < monitors->all.count; i++) {
        const fr_monitor_entry *entry = monitors->all.items[i];
        for (uint32_t k = 0; k < entry->criteria.term_count; k++) {
            if (entry->components[k] == component) {
                return true;
            }
        }
    }
    return false;
}

static void update_watch(fr_monitors *monitors, fr_component *component) {
    const bool wanted =
        component->type->hides != 0 ? monitors->all.count > 0 : is_named(monitors, component);
    fr_components_watch(monitors->components, component,
                        FR_WATCHER_MONITORS | monitors->store.watcher, FR_GAINED, wanted);
    fr_components_watch(monitors->components, component, FR_WATCHER_MONITORS, FR_LOST, wanted);
}

/* Those that lie in rows, outside groups. What the monitor excludes or does not show is passed
 * over: an entity may come to match by a loss, which makes no room, so the gains before it must. */
static bool has_required_types(const fr_monitor_entry *entry, const fr_archetype *archetype) {
    bool has = (entry->required_bits & ~archetype->type_bits) == 0;
    for (uint32_t i = 0; has && i < entry->criteria.term_count; i++) {
        const fr_term term = entry->criteria.terms[i];
        has = !fr_term_requires(term) || entry->components[i]->sparse ||
              fr_column_of(archetype, term.type) != NULL;
    }
    return has;
}

static uint32_t narrow_watchers(const fr_monitors *monitors, const fr_archetype *archetype,
                                uint64_t changed_bits, uint32_t watchers) {
    for (size_t i = 0; i < monitors->all.count; i++) {
        const fr_monitor_entry *entry = monitors->all.items[i];
        if ((entry->type_bits & changed_bits) != 0 && has_required_types(entry, archetype)) {
            return watchers;
        }
    }
    return watchers & ~(FR_WATCHER_MONITORS | monitors->store.watcher);
}

static void update_watches(fr_monitors *monitors, const fr_monitor_entry *entry) {
    monitors->components->monitor_filter = (fr_monitor_filter){narrow_watchers, monitors};
    monitors->components->watch_version++;
    for (uint32_t i = 0; i < entry->criteria.term_count; i++) {
        update_watch(monitors, entry->components[i]);
    }
    update_watch(monitors, fr_component_of(monitors->components, FR_ID(fr_disabled)));
    update_watch(monitors, fr_component_of(monitors->components, FR_ID(fr_prefab)));
}

static void enter_if_matching(fr_monitors *monitors, fr_monitor_entry *entry, fr_entity entity) {
    if (matches(entry, fr_archetype_holding(monitors->components, entity), fr_index_of(entity),
                NULL)) {
        fr_monitor_set(monitors, entry, entity, true);
    }
}

/* An entity without a row can match only by its sparse types. */
static void enter_all(fr_monitors *monitors, fr_monitor_entry *entry, const fr_query *query) {
    fr_queries_refresh(query->cache);
    FR_EACH_MATCH (match, query) {
        FR_EACH_SPAN (span, match->archetype, 0, match->archetype->count) {
            for (uint32_t i = 0; i < span.count; i++) {
                enter_if_matching(monitors, entry, fr_handles(span.row)[i]);
            }
        }
    }
    for (uint32_t i = 0; i < entry->criteria.term_count; i++) {
        FR_EACH_HOLDER (index, entry->components[i]) {
            enter_if_matching(monitors, entry, fr_entity_at(monitors->components->entities, index));
        }
    }
}

static void release(fr_monitors *monitors, fr_monitor_entry *entry) {
    fr_query_let_go(entry->query, &entry->query->keeps);
    FR_RELEASE_ARRAY(memory_of(monitors), &entry->entered);
    fr_release(memory_of(monitors), entry, sizeof *entry);
}

fr_result fr_monitors_add(fr_monitors *monitors, const fr_monitor_desc *desc, uint64_t owner,
                          fr_monitor *monitor) {
    fr_component_manager *components = monitors->components;
    fr_result result = fr_components_adopt(components, FR_ID(fr_disabled), NULL);
    result = result != FR_OK ? result : fr_components_adopt(components, FR_ID(fr_prefab), NULL);
    if (result != FR_OK) {
        return result;
    }
    fr_memory *memory = memory_of(monitors);
    fr_monitor_entry *entry =
        fr_monitors_reserve(monitors, fr_entities_used(components->entities)) &&
                FR_RESERVE(memory, &monitors->all, monitors->all.count + 1)
            ? FR_NEW(memory, fr_monitor_entry)
            : NULL;
    if (entry == NULL || !FR_EXTEND(memory, &entry->entered, monitors->words)) {
        fr_release(memory, entry, sizeof *entry);
        return fr_no_memory();
    }
    entry->query = desc->query;
    fr_query_keep(entry->query);
    entry->criteria = fr_query_criteria(desc->query);
    entry->type_bits = fr_type_bit(FR_ID(fr_disabled)) | fr_type_bit(FR_ID(fr_prefab));
    for (uint32_t i = 0; i < entry->criteria.term_count; i++) {
        entry->components[i] = fr_component_of(components, entry->criteria.terms[i].type);
        entry->type_bits |= fr_type_bit(entry->criteria.terms[i].type);
    }
    entry->required_bits = desc->query->required_bits;
    entry->on_enter = desc->on_enter;
    entry->on_leave = desc->on_leave;
    entry->context = desc->context;
    entry->id = ++monitors->serials;
    entry->owner = owner;
    monitors->all.items[monitors->all.count++] = entry;
    update_watches(monitors, entry);
    if (monitor != NULL) {
        monitor->value = entry->id;
    }
    enter_all(monitors, entry, desc->query);
    return FR_OK;
}

static void remove_at(fr_monitors *monitors, size_t place) {
    fr_monitor_entry *entry = monitors->all.items[place];
    for (size_t word = 0; word < entry->entered.count; word++) {
        while (entry->entered.items[word] != 0) {
            const uint64_t bits = entry->entered.items[word];
            const uint32_t index = (uint32_t)word * 64 + fr_log2_floor(bits & (0 - bits));
            fr_monitor_set(monitors, entry, fr_entity_at(monitors->components->entities, index),
                           false);
        }
    }
    FR_ERASE(&monitors->all, place);
    update_watches(monitors, entry);
    release(monitors, entry);
}

bool fr_monitors_remove(fr_monitors *monitors, fr_monitor monitor) {
    for (size_t i = 0; i < monitors->all.count; i++) {
        if (monitors->all.items[i]->id == monitor.value) {
            remove_at(monitors, i);
            return true;
        }
    }
    return false;
}

void fr_monitors_remove_owned(fr_monitors *monitors, uint64_t owner) {
    for (size_t i = monitors->all.count; i > 0; i--) {
        if (monitors->all.items[i - 1]->owner == owner) {
            remove_at(monitors, i - 1);
        }
    }
}

void fr_monitors_remove_all(fr_monitors *monitors) {
    while (monitors->all.count > 0) {
        remove_at(monitors, monitors->all.count - 1);
    }
}
