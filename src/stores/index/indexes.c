#include "stores/index/indexes.h"

#include "base/error.h"
#include "persist/snapshot/transfer.h"
#include "world/field/declared.h"
#include "world/storage/sparse.h"

static uint32_t skips_of(const fr_index_desc *desc) {
    return (desc->include_disabled ? 0U : FR_HIDES_DISABLED) |
           (desc->include_prefabs ? 0U : FR_HIDES_PREFAB);
}

/* Whether gaining or losing the type changes who is in the index. */
static bool concerns(const fr_index *index, const fr_component *component) {
    return index->component == component || (index->skips & component->type->hides) != 0;
}

/* ---- Adding and removing ---- */

fr_index *fr_indexes_find(const fr_indexes *indexes, const fr_index_desc *desc) {
    for (size_t i = 0; i < indexes->all.count; i++) {
        fr_index *index = indexes->all.items[i];
        if (index->component->type->id == desc->type && index->skips == skips_of(desc) &&
            !index->for_relation && strcmp(index->path, desc->field) == 0) {
            return index;
        }
    }
    return NULL;
}

static void watch(const fr_indexes *indexes, fr_component *component) {
    fr_component_manager *manager = indexes->store.world->components;
    bool wanted = false;
    for (size_t i = 0; component != NULL && i < indexes->all.count; i++) {
        wanted |= concerns(indexes->all.items[i], component);
    }
    if (component != NULL) {
        fr_components_watch(manager, component, indexes->store.watcher, FR_GAINED, wanted);
        fr_components_watch(manager, component, indexes->store.watcher, FR_LOST, wanted);
    }
}

static void watch_with_tags(const fr_indexes *indexes, fr_component *component) {
    const fr_component_manager *manager = indexes->store.world->components;
    watch(indexes, component);
    watch(indexes, fr_component_of(manager, FR_ID(fr_disabled)));
    watch(indexes, fr_component_of(manager, FR_ID(fr_prefab)));
}

static fr_result find_field(fr_component_manager *manager, const fr_index_desc *desc,
                            fr_component **component, fr_key_field *field) {
    const fr_type_entry *type = fr_type_entry_of(desc->type);
    if (type == NULL) {
        return fr_type_unknown(desc->type);
    }
    const fr_result described = fr_layout_require(manager, desc->type);
    if (described != FR_OK) {
        return described;
    }
    *component = fr_component_of(manager, desc->type);
    if (*component == NULL) {
        return fr_key_field_refuse(&(fr_component){.type = type}, desc->field);
    }
    *field = fr_key_field_find(*component, desc->field);
    return field->count > 0 ? fr_components_adopt(manager, desc->type, NULL)
                            : fr_key_field_refuse(*component, desc->field);
}

fr_result fr_indexes_add(fr_indexes *indexes, const fr_index_desc *desc, fr_index **index) {
    fr_world *world = indexes->store.world;
    fr_memory *memory = &world->env->memory;
    fr_component *component = NULL;
    fr_key_field field;
    fr_result result = find_field(world->components, desc, &component, &field);
    if (result == FR_OK && skips_of(desc) != 0) {
        result = fr_components_adopt(world->components, FR_ID(fr_disabled), NULL);
    }
    if (result == FR_OK && skips_of(desc) != 0) {
        result = fr_components_adopt(world->components, FR_ID(fr_prefab), NULL);
    }
    if (result != FR_OK) {
        return result;
    }
    char *path = fr_text_copy(memory, desc->field);
    fr_index *made = path != NULL && FR_RESERVE(memory, &indexes->all, indexes->all.count + 1)
                         ? FR_NEW(memory, fr_index)
                         : NULL;
    if (made == NULL) {
        fr_text_release(memory, path);
        return fr_no_memory();
    }
    made->world = world;
    made->component = component;
    made->field = field;
    made->path = path;
    made->skips = skips_of(desc);
    fr_mutex_init(&made->lock);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): find_field refuses without one */
    made->marks.next = component->marks;
    component->marks = &made->marks;
    indexes->all.items[indexes->all.count++] = made;
    fr_stamps_start(world->components);
    watch_with_tags(indexes, component);
    *index = made;
    return FR_OK;
}

static void release(fr_index *index) {
    fr_memory *memory = &index->world->env->memory;
    fr_marks **link = &index->component->marks;
    while (*link != &index->marks) {
        link = &(*link)->next;
    }
    *link = index->marks.next;
    fr_index_drop(index);
    fr_mutex_destroy(&index->lock);
    fr_text_release(memory, index->path);
    fr_release(memory, index, sizeof *index);
}

void fr_indexes_remove(fr_indexes *indexes, fr_index *index) {
    size_t place = 0;
    while (indexes->all.items[place] != index) {
        place++;
    }
    FR_ERASE(&indexes->all, place);
    watch_with_tags(indexes, index->component);
    release(index);
}

void fr_indexes_remove_released(fr_indexes *indexes) {
    indexes->any_released = false;
    for (size_t i = indexes->all.count; i-- > 0;) {
        fr_index *index = indexes->all.items[i];
        if (index->users == 0 && !index->for_relation) {
            fr_indexes_remove(indexes, index);
        }
    }
}

void fr_indexes_follow_layouts(fr_indexes *indexes) {
    for (size_t i = 0; i < indexes->all.count; i++) {
        fr_index *index = indexes->all.items[i];
        const fr_key_field field = fr_key_field_find(index->component, index->path);
        if (memcmp(&field, &index->field, sizeof field) != 0) {
            fr_index_drop(index);
            index->field = field;
        }
    }
}

/* A declared type that comes back after it was unregistered is described again. */
static bool adopt(fr_store *store, fr_component *component) {
    if (component->marks != NULL) {
        fr_indexes_follow_layouts((fr_indexes *)store);
    }
    return true;
}

/* ---- Changes ---- */

static bool plan_gain(fr_store *store, const fr_type_change *change, size_t total) {
    (void)store;
    (void)change;
    (void)total;
    return true;
}

static void note(fr_index *index, const fr_type_change *change) {
    if (index->component == change->component) {
        fr_index_note_gain(index, change->entities, change->count);
    } else if (concerns(index, change->component)) {
        fr_marks_set(&index->marks, change->entities, change->count);
    }
}

static void gain(fr_store *store, const fr_type_change *change) {
    const fr_indexes *indexes = (const fr_indexes *)store;
    for (size_t i = 0; i < indexes->all.count; i++) {
        note(indexes->all.items[i], change);
    }
}

static void lose(fr_store *store, const fr_type_change *change) {
    const fr_indexes *indexes = (const fr_indexes *)store;
    for (size_t i = 0; i < indexes->all.count; i++) {
        fr_index *index = indexes->all.items[i];
        if (concerns(index, change->component) && !index->for_relation) {
            fr_marks_set(&index->marks, change->entities, change->count);
        }
    }
}

/* Notes the holders of the type in each block that was written after tick `since`. */
static void note_rows(fr_index *index, fr_component *component, uint64_t since) {
    for (size_t i = 0; component != NULL && i < component->archetypes.count; i++) {
        const fr_archetype *archetype = component->archetypes.items[i];
        const fr_column *column =
            component->size > 0 ? fr_column_of(archetype, component->type->id) : archetype->columns;
        FR_EACH_SPAN (span, archetype, 0, archetype->count) {
            for (uint32_t first = 0; first < span.count; first += FR_BLOCK_ROWS) {
                const fr_row row = {span.row.chunk, first};
                const uint32_t count = (uint32_t)fr_min(span.count - first, FR_BLOCK_ROWS);
                if (fr_block_changed(archetype, row, column, since)) {
                    note(index, &(fr_type_change){component, fr_handles(row), count});
                }
            }
        }
    }
}

/* A restore tells of losses, and stamps what it writes with the tick before `reset_at`, or later.
 * A merge tells of all that it does. */
static void restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    (void)image;
    const fr_indexes *indexes = (const fr_indexes *)store;
    const fr_component_manager *manager = store->world->components;
    store->world->pointer_epoch++; /* a monitor may have built an index since the plan was made */
    for (size_t i = 0; !how->merges && i < indexes->all.count; i++) {
        const uint64_t since = manager->reset_at - 2;
        fr_index *index = indexes->all.items[i];
        if (!fr_index_is_built(index)) {
            continue;
        }
        note_rows(index, index->component, since);
        if (index->component->sparse && fr_sparse_stamp(index->component) > since) {
            fr_index_note_sparse_holders(index);
        }
        if (index->component->sparse && index->skips != 0) {
            note_rows(index, fr_component_of(manager, FR_ID(fr_disabled)), since);
            note_rows(index, fr_component_of(manager, FR_ID(fr_prefab)), since);
        }
    }
}

/* ---- Memory ---- */

static size_t measure(const fr_store *store) {
    const fr_indexes *indexes = (const fr_indexes *)store;
    size_t bytes = FR_ARRAY_BYTES(&indexes->all);
    for (size_t i = 0; i < indexes->all.count; i++) {
        bytes += fr_index_bytes(indexes->all.items[i]);
    }
    return bytes;
}

static void drop_all(fr_store *store) {
    fr_indexes *indexes = (fr_indexes *)store;
    for (size_t i = 0; i < indexes->all.count; i++) {
        fr_index_drop(indexes->all.items[i]);
    }
    FR_SHRINK(&store->world->env->memory, &indexes->all);
}

static void trim(fr_store *store) {
    fr_indexes_remove_released((fr_indexes *)store);
    drop_all(store);
}

static void destroy(fr_store *store) {
    fr_indexes *indexes = (fr_indexes *)store;
    for (size_t i = 0; i < indexes->all.count; i++) {
        release(indexes->all.items[i]);
    }
    FR_RELEASE_ARRAY(&store->world->env->memory, &indexes->all);
}

const fr_store_type fr_indexes_store = {
    .plan_gain = plan_gain,
    .gain = gain,
    .lose = lose,
    .adopt = adopt,
    .restore = restore,
    .measure = measure,
    .trim = trim,
    .clear = drop_all,
    .destroy = destroy,
};
