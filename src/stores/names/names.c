#include "stores/names/names.h"

#include "stores/names/name_image.h"
#include "stores/names/paths.h"
#include "world/change/clone.h"

void fr_names_init(fr_names *names, fr_hierarchy *hierarchy) {
    names->hierarchy = hierarchy;
    names->store.world->entities->namer = (fr_entity_namer){fr_path_shorten, &names->store};
}

/* ---- Setting a name ---- */

static fr_result check_name(const fr_world *world, const fr_request *request) {
    (void)world;
    return request->text != NULL ? fr_check_entity_name(request->text) : FR_OK;
}

static fr_result apply_set_name(fr_world *world, fr_command *command) {
    fr_names *names = (fr_names *)fr_world_store(world, &fr_names_store);
    const fr_result result = fr_check_created(world->entities, command->entity);
    if (result != FR_OK) {
        return result;
    }
    const char *text = fr_extra_of(command)->text;
    const uint32_t index = fr_index_of(command->entity);
    const fr_name *old = fr_name_at(names, index);
    if (text == NULL) {
        fr_names_remove(names, index);
    } else if (old == NULL || strcmp(old->text, text) != 0) {
        fr_names_cancel(names);
        if (!fr_names_plan(names, index, text)) {
            return fr_no_memory();
        }
        fr_names_commit(names);
    }
    return FR_OK;
}

const fr_command_type fr_set_name_command = {
    "fr_entity_set_name", FR_VALUES_NAMED,         FR_SUBJECT_LIVING, .has_other = true,
    .check = check_name,  .apply = apply_set_name, .argument = "NULL"};

/* ---- Destroying and cloning ---- */

static size_t first_held(const fr_store *store, const fr_entity *entities, size_t count) {
    size_t i = 0;
    while (i < count && fr_name_at((const fr_names *)store, fr_index_of(entities[i])) == NULL) {
        i++;
    }
    return i;
}

static void forget_entity(fr_store *store, fr_entity entity) {
    fr_names_remove((fr_names *)store, fr_index_of(entity));
}

/* A clone that fails in another store's plan leaves its names planned, so each plan begins by
 * cancelling. */
static bool plan_clone(fr_store *store, const fr_clone_set *set) {
    fr_names *names = (fr_names *)store;
    fr_names_cancel(names);
    for (size_t i = 1; i < set->source_count; i++) {
        const fr_name *name = fr_name_at(names, fr_index_of(set->sources[i]));
        for (size_t instance = 0; name != NULL && instance < set->instances; instance++) {
            const fr_entity copy = set->copies[instance * set->source_count + i];
            if (!fr_names_plan(names, fr_index_of(copy), name->text)) {
                fr_names_cancel(names);
                return false;
            }
        }
    }
    return true;
}

static void clone_names(fr_store *store, const fr_clone_set *set) {
    (void)set;
    fr_names_commit((fr_names *)store);
}

static void cancel(fr_store *store, fr_store_image *image, const fr_transfer *how) {
    (void)image;
    (void)how;
    fr_names_cancel((fr_names *)store);
}

/* ---- Memory ---- */

static bool is_empty(const fr_store *store) {
    return fr_names_count((const fr_names *)store) == 0;
}

static size_t measure(const fr_store *store) {
    const fr_names *names = (const fr_names *)store;
    return names->bytes + FR_ARRAY_BYTES(&names->pages) + FR_ARRAY_BYTES(&names->search.buckets);
}

static void trim(fr_store *store) {
    fr_names_trim((fr_names *)store);
}

static void clear(fr_store *store) {
    fr_names *names = (fr_names *)store;
    for (const fr_name *name = fr_names_next(names, 0); name != NULL;) {
        const uint32_t index = name->index;
        fr_names_remove(names, index);
        name = fr_names_next(names, index);
    }
    fr_names_trim(names);
}

const fr_store_type fr_names_store = {
    .first_held = first_held,
    .forget_entity = forget_entity,
    .plan_clone = plan_clone,
    .clone = clone_names,
    .image_size = sizeof(fr_name_image),
    .plan_take = fr_names_plan_take,
    .take = fr_names_take,
    .plan_restore = fr_names_plan_restore,
    .restore = fr_names_restore,
    .cancel = cancel,
    .release_image = fr_names_release_image,
    .hash = fr_names_hash,
    .hash_image = fr_names_hash_image,
    .hash_part = "fr.Names",
    .differs = fr_names_differ,
    .section = "NAME",
    .is_empty = is_empty,
    .write = fr_names_write,
    .write_part = fr_names_write_part,
    .parse = fr_names_parse,
    .read = fr_names_read,
    .measure = measure,
    .trim = trim,
    .clear = clear,
};
