#include "scene/records.h"

#include "persist/save/encoder.h"
#include "persist/save/loader.h"
#include "persist/snapshot/transfer.h"

/* A name of one letter, the parent, a flag and two counts. */
#define LEAST_SAVED_RECORD (2 + 8 + 1 + 4 + 4)

typedef struct records_image {
    fr_store_image image;
    fr_record_list list;
} records_image;

typedef struct saved_record {
    const char *name;
    fr_entity parent;
    uint8_t as_prefab;
    uint32_t size;
    uint32_t count;
    const char *text;
    const char *members;
} saved_record;

/* ---- Records ---- */

static size_t record_bytes(const fr_scene_record *record) {
    return sizeof *record + record->count * sizeof(fr_scene_member) + record->size +
           strlen(record->name) + 1;
}

fr_scene_record *fr_scene_record_new(fr_allocator allocator, const fr_scene_record *like) {
    fr_memory memory = {.allocator = allocator};
    fr_scene_record *record = fr_allocate(&memory, record_bytes(like), _Alignof(fr_scene_record));
    if (record != NULL) {
        char *text = (char *)(record->members + like->count);
        memcpy(text, like->text, like->size);
        const char *name = memcpy(text + like->size, like->name, strlen(like->name) + 1);
        *record = (fr_scene_record){1,    memory,     name,       like->parent, like->as_prefab,
                                    text, like->size, like->count};
    }
    return record;
}

void fr_scene_record_let_go(fr_scene_record *record) {
    if (record != NULL &&
        atomic_fetch_sub_explicit(&record->holders, 1, memory_order_acq_rel) == 1) {
        fr_release(&record->memory, record, record_bytes(record));
    }
}

/* Another allocator may not last as long, so then it is a copy. NULL if there is no memory. */
static fr_scene_record *share(fr_scene_record *record, fr_allocator allocator) {
    if (record->memory.allocator.allocate == allocator.allocate &&
        record->memory.allocator.context == allocator.context) {
        atomic_fetch_add_explicit(&record->holders, 1, memory_order_relaxed);
        return record;
    }
    fr_scene_record *copy = fr_scene_record_new(allocator, record);
    if (copy != NULL) {
        memcpy(copy->members, record->members, record->count * sizeof(fr_scene_member));
    }
    return copy;
}

/* ---- Lists ---- */

static size_t place_in(const fr_record_array *array, const char *name) {
    size_t place = 0;
    FR_BISECT(place, array->count, strcmp(array->items[place]->name, name) < 0);
    return place;
}

static fr_scene_record *find_in(const fr_record_array *array, const char *name) {
    const size_t place = place_in(array, name);
    return place < array->count && strcmp(array->items[place]->name, name) == 0
               ? array->items[place]
               : NULL;
}

static void let_go_of_all(fr_record_array *array) {
    while (array->count > 0) {
        fr_scene_record_let_go(array->items[--array->count]);
    }
}

/* Adds those whose names are not planned yet. False if there is no memory. */
static bool plan_records(fr_record_list *list, fr_memory *memory, const fr_record_array *from) {
    if (!FR_RESERVE(memory, &list->planned, list->planned.count + from->count)) {
        return false;
    }
    for (size_t i = 0; i < from->count; i++) {
        if (find_in(&list->planned, from->items[i]->name) == NULL) {
            fr_scene_record *record = share(from->items[i], memory->allocator);
            if (record == NULL) {
                return false;
            }
            const size_t place = place_in(&list->planned, record->name);
            FR_INSERT(&list->planned, place, record);
        }
    }
    return true;
}

static void commit_records(fr_record_list *list) {
    let_go_of_all(&list->held);
    *list = (fr_record_list){list->planned, list->held};
}

static void release_list(fr_record_list *list, fr_memory *memory) {
    let_go_of_all(&list->held);
    let_go_of_all(&list->planned);
    FR_RELEASE_ARRAY(memory, &list->held);
    FR_RELEASE_ARRAY(memory, &list->planned);
}

/* ---- The store ---- */

static fr_record_list *list_in(const fr_store *store) {
    return &((fr_scene_records *)store)->list;
}

static size_t held_bytes(const fr_store *store) {
    size_t bytes = 0;
    for (size_t i = 0; i < list_in(store)->held.count; i++) {
        bytes += record_bytes(list_in(store)->held.items[i]);
    }
    return bytes;
}

/* Records are allocated apart, so the registry counts them by hand. */
static void recount(const fr_store *store, size_t gained, size_t lost) {
    atomic_fetch_add(&store->world->env->memory.used, gained - lost);
}

fr_scene_record *fr_scene_records_find(const fr_scene_records *records, const char *name) {
    return find_in(&records->list.held, name);
}

bool fr_scene_records_reserve(fr_scene_records *records) {
    fr_record_array *held = &records->list.held;
    return FR_RESERVE(&records->store.world->env->memory, held, held->count + 1);
}

void fr_scene_records_remove(fr_scene_records *records, const char *name) {
    const size_t place = place_in(&records->list.held, name);
    recount(&records->store, 0, record_bytes(records->list.held.items[place]));
    FR_ERASE(&records->list.held, place);
}

void fr_scene_records_put(fr_scene_records *records, fr_scene_record *record) {
    fr_scene_record *old = fr_scene_records_find(records, record->name);
    if (old != NULL) {
        fr_scene_records_remove(records, record->name);
        fr_scene_record_let_go(old);
    }
    const size_t place = place_in(&records->list.held, record->name);
    FR_INSERT(&records->list.held, place, record);
    recount(&records->store, record_bytes(record), 0);
}

/* As at most takes and restores, which then have nothing to do. */
static bool has_same_records(const fr_store *store, const fr_store_image *image) {
    const fr_record_array *own = &list_in(store)->held;
    const fr_record_array *kept = &((const records_image *)image)->list.held;
    return own->count == kept->count &&
           (own->count == 0 ||
            memcmp(own->items, kept->items, own->count * sizeof(fr_scene_record *)) == 0);
}

static fr_result plan_take(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    return has_same_records(store, image) || plan_records(&((records_image *)image)->list,
                                                          how->image->memory, &list_in(store)->held)
               ? FR_OK
               : fr_no_memory();
}

static void take(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    (void)how;
    if (!has_same_records(store, image)) {
        commit_records(&((records_image *)image)->list);
    }
}

/* In a merge, the world's scenes keep their names. */
static fr_result plan_restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    fr_record_list *list = list_in(store);
    fr_memory *memory = &store->world->env->memory;
    if (has_same_records(store, image)) {
        return FR_OK;
    }
    return (!how->merges || plan_records(list, memory, &list->held)) &&
                   plan_records(list, memory, &((records_image *)image)->list.held)
               ? FR_OK
               : fr_no_memory();
}

static void restore(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    (void)how;
    if (has_same_records(store, image)) {
        return;
    }
    const size_t before = held_bytes(store);
    commit_records(list_in(store));
    recount(store, held_bytes(store), before);
}

static void cancel(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    let_go_of_all(how->taking ? &((records_image *)image)->list.planned : &list_in(store)->planned);
}

static void release_image(fr_store_image *image, fr_memory *memory, fr_env *env) {
    (void)env;
    release_list(&((records_image *)image)->list, memory);
}

static size_t measure(const fr_store *store) {
    const fr_record_list *list = list_in(store);
    return held_bytes(store) + FR_ARRAY_BYTES(&list->held) + FR_ARRAY_BYTES(&list->planned);
}

static void trim(fr_store *store) {
    FR_SHRINK(&store->world->env->memory, &list_in(store)->held);
    FR_RELEASE_ARRAY(&store->world->env->memory, &list_in(store)->planned);
}

static void clear(fr_store *store) {
    recount(store, 0, held_bytes(store));
    release_list(list_in(store), &store->world->env->memory);
}

/* ---- Saves ---- */

static bool is_empty(const fr_store *store) {
    return list_in(store)->held.count == 0;
}

static fr_result write_section(const fr_store *store, fr_encoder *encoder) {
    const fr_record_array *held = &list_in(store)->held;
    fr_writer *writer = &encoder->writer;
    fr_put_u32(writer, held->count);
    for (size_t i = 0; i < held->count; i++) {
        const fr_scene_record *record = held->items[i];
        fr_put_name(writer, record->name);
        fr_put_number(writer, record->parent, sizeof(fr_entity));
        fr_put_number(writer, record->as_prefab, 1);
        fr_put_u32(writer, record->size);
        fr_writer_append(writer, record->text, record->size);
        fr_put_u32(writer, record->count);
        fr_writer_append(writer, record->members, record->count * sizeof(fr_scene_member));
    }
    return FR_OK;
}

/* A reload trusts neither the text nor the handles. */
static void parse_section(fr_cursor *cursor, const fr_save *save, fr_section *section) {
    (void)save;
    section->count = fr_cursor_count(cursor, LEAST_SAVED_RECORD, "scenes");
    saved_record *records = fr_cursor_allocate(cursor, section->count, sizeof *records);
    section->items = records;
    for (uint32_t i = 0; i < section->count && fr_cursor_ok(cursor); i++) {
        saved_record *record = &records[i];
        record->name = fr_cursor_name(cursor);
        record->parent = fr_cursor_u64(cursor);
        record->as_prefab = fr_cursor_u8(cursor);
        record->size = fr_cursor_u32(cursor);
        record->text = fr_cursor_take(cursor, record->size, 1, "bytes of a scene");
        record->count = fr_cursor_u32(cursor);
        record->members =
            fr_cursor_take(cursor, record->count, sizeof(fr_scene_member), "entities of a scene");
        if (fr_cursor_ok(cursor) &&
            (record->as_prefab > 1 || (i > 0 && strcmp(record[-1].name, record->name) >= 0))) {
            fr_cursor_fail(cursor, "the scene \"%s\" is malformed, repeated or out of order",
                           record->name);
        }
    }
}

static fr_entity as_loaded(fr_loader *loader, fr_entity saved) {
    return loader->desc->merge ? fr_handle_map_find(&loader->handles, saved) : saved;
}

static fr_result read_section(const fr_store *store, const fr_section *section, fr_loader *loader,
                              fr_store_image *image) {
    (void)store;
    fr_record_array *held = &((records_image *)image)->list.held;
    if (!FR_RESERVE(loader->image.memory, held, section->count)) {
        return fr_no_memory();
    }
    for (const saved_record *saved = section->items; held->count < section->count; saved++) {
        const fr_scene_record like = {.name = saved->name,
                                      as_loaded(loader, saved->parent),
                                      saved->as_prefab != 0,
                                      saved->text,
                                      saved->size,
                                      saved->count};
        fr_scene_record *record = fr_scene_record_new(loader->image.memory->allocator, &like);
        if (record == NULL) {
            return fr_no_memory();
        }
        memcpy(record->members, saved->members, record->count * sizeof(fr_scene_member));
        for (size_t i = 0; i < record->count; i++) {
            record->members[i].entity = as_loaded(loader, record->members[i].entity);
        }
        held->items[held->count++] = record;
    }
    return FR_OK;
}

const fr_store_type fr_scenes_store = {
    .image_size = sizeof(records_image),
    .plan_take = plan_take,
    .take = take,
    .plan_restore = plan_restore,
    .restore = restore,
    .cancel = cancel,
    .release_image = release_image,
    .section = "SCNE",
    .is_empty = is_empty,
    .write = write_section,
    .parse = parse_section,
    .read = read_section,
    .measure = measure,
    .trim = trim,
    .clear = clear,
};
