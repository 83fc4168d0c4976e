#include "stores/resources.h"

#include "persist/compare/difference.h"
#include "persist/compare/hasher.h"
#include "persist/save/encoder.h"
#include "persist/save/loader.h"
#include "stores/resource_image.h"

/* ---- Setting and removing ---- */

/* The type is going, so its entry goes too. */
static void drop_values(fr_store *store, fr_component *component) {
    fr_resources *resources = (fr_resources *)store;
    if (fr_resource_entry(resources, component) != NULL) {
        fr_resources_remove(resources, component);
        fr_resources_compact(resources);
    }
}

static fr_result check_type(const fr_world *world, const fr_request *request) {
    (void)world;
    const fr_type_entry *type = fr_type_entry_of(request->values[0].type);
    return type->size > 0 ? FR_OK
                          : fr_raise(FR_ERROR_ARGUMENT, "%s is a tag, and a resource needs a value",
                                     type->name);
}

static fr_result apply_set(fr_world *world, fr_command *command) {
    fr_resources *resources = (fr_resources *)fr_world_store(world, &fr_resources_store);
    const void *value = command->values[0].data;
    fr_component *component = NULL;
    const fr_result adopted =
        fr_components_adopt(world->components, command->values[0].type, &component);
    if (adopted != FR_OK) {
        return adopted;
    }
    char *room = fr_resource_of(resources, component);
    if (room != NULL) {
        fr_values_destroy(world->env, fr_values_of(component), room, 1);
        fr_value_take_over(world->env, fr_values_of(component), room, value);
        fr_resource_mark_written(component);
        return FR_OK;
    }
    room = fr_resources_allocate(resources, component);
    if (room == NULL) {
        return fr_no_memory();
    }
    fr_value_take_over(world->env, fr_values_of(component), room, value);
    fr_resources_insert(resources, component, room);
    return FR_OK;
}

static fr_result apply_remove(fr_world *world, fr_command *command) {
    fr_resources *resources = (fr_resources *)fr_world_store(world, &fr_resources_store);
    fr_resources_remove(resources, fr_component_of(world->components, command->values[0].type));
    if (resources->by_name.count > 2 * resources->count + 16) {
        fr_resources_compact(resources);
    }
    return FR_OK;
}

const fr_command_type fr_set_resource_command = {"fr_resource_set", FR_VALUES_TAKEN,
                                                 .check = check_type, .apply = apply_set};
const fr_command_type fr_remove_resource_command = {"fr_resource_remove", FR_VALUES_NAMED,
                                                    .check = check_type, .apply = apply_remove};

/* ---- Equality ---- */

static fr_result hash_value(fr_hasher *hasher, const fr_component *component, const char *value) {
    fr_hash_begin_type(hasher, component);
    fr_hash_name(hasher, component);
    return fr_hash_values(hasher, component, value, 1);
}

static fr_result hash_image(const fr_store_image *image, fr_hasher *hasher) {
    const fr_resource_image *held = (const fr_resource_image *)image;
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < held->all.count; i++) {
        const fr_image_column *column = &held->all.items[i].column;
        fr_component component;
        fr_hash_stand_in(hasher, column->type, column->hooks, &component);
        result = column->count > 0 ? hash_value(hasher, &component, column->values.bytes) : FR_OK;
    }
    return result;
}

static fr_result hash(const fr_store *store, fr_hasher *hasher) {
    const fr_resources *resources = (const fr_resources *)store;
    fr_result result = FR_OK;
    size_t place = 0;
    for (const fr_resource *entry;
         result == FR_OK && (entry = fr_resources_next(resources, &place)) != NULL;) {
        result = hash_value(hasher, entry->component, entry->value);
    }
    return result;
}

static bool differs(const fr_store *first, const fr_store *second, fr_comparison *state) {
    const fr_resources *both[2] = {(const fr_resources *)first, (const fr_resources *)second};
    size_t places[2] = {0, 0};
    for (;;) {
        for (size_t k = 0; k < 2; k++) {
            const fr_resource *entry = fr_resources_next(both[k], &places[k]);
            state->sides[k].component = entry != NULL ? entry->component : NULL;
            state->sides[k].value = entry != NULL ? entry->value : NULL;
        }
        if (state->sides[0].component == NULL && state->sides[1].component == NULL) {
            return false;
        }
        if (fr_components_differ(state)) {
            return true;
        }
    }
}

/* ---- Saves ---- */

static void list_types(const fr_store *store, fr_encoder *encoder) {
    const fr_resources *resources = (const fr_resources *)store;
    size_t place = 0;
    for (const fr_resource *entry; (entry = fr_resources_next(resources, &place)) != NULL;) {
        fr_encoder_use_type(encoder, entry->component);
    }
}

static fr_result write_section(const fr_store *store, fr_encoder *encoder) {
    const fr_resources *resources = (const fr_resources *)store;
    fr_writer *writer = &encoder->writer;
    const size_t at = fr_put_blank(writer, sizeof(uint32_t));
    uint32_t count = 0;
    fr_result result = FR_OK;
    size_t place = 0;
    for (const fr_resource *entry;
         result == FR_OK && (entry = fr_resources_next(resources, &place)) != NULL; count++) {
        const fr_component *component = entry->component;
        const char *value = entry->value;
        fr_put_type_index(encoder, component);
        result = fr_put_packed(writer, component, value, 1);
        result = result != FR_OK ? result : fr_put_payloads(writer, component, value, 1);
    }
    fr_fill_blank(writer, at, count, sizeof count);
    return result;
}

static void parse_section(fr_cursor *cursor, const fr_save *save, fr_section *section) {
    const fr_saved_column *columns =
        fr_parse_columns(cursor, save, NULL, 1, save->type_count, &section->count);
    section->items = columns;
    for (uint32_t i = 0; i < section->count && fr_cursor_ok(cursor); i++) {
        const fr_saved_type *type = &save->types[columns[i].type];
        if (type->form == FR_FORM_TAG) {
            fr_cursor_fail(cursor, "the tag %s is a resource", type->name);
        }
    }
}

static fr_result read_section(const fr_store *store, const fr_section *section, fr_loader *loader,
                              fr_store_image *image) {
    const fr_saved_column *saved = section->items;
    fr_result result = FR_OK;
    for (size_t i = 0; result == FR_OK && i < section->count; i++) {
        const fr_component *component = loader->conversions[saved[i].type].component;
        if (component == NULL ||
            (loader->desc->merge &&
             fr_resource_peek((const fr_resources *)store, component) != NULL) ||
            (component->size == 0 && loader->desc->skip_unknown)) {
            continue;
        }
        if (component->size == 0) {
            return fr_raise(FR_ERROR_FORMAT,
                            "%s was saved as a resource, and is a tag now; change it back, or set "
                            "skip_unknown",
                            component->type->name);
        }
        fr_image_column *column =
            fr_resource_image_column((fr_resource_image *)image, loader->image.memory, component);
        if (column == NULL) {
            return fr_no_memory();
        }
        fr_hooks_hold(&column->hooks, component->hooks);
        result = fr_load_column(loader, &saved[i], 1, column);
    }
    return result;
}

/* ---- The rest ---- */

static bool has_values(const fr_store *store, const fr_component *component) {
    return fr_resource_peek((const fr_resources *)store, component) != NULL;
}

static size_t measure(const fr_store *store) {
    const fr_resources *resources = (const fr_resources *)store;
    size_t bytes = FR_ARRAY_BYTES(&resources->by_component) + FR_ARRAY_BYTES(&resources->by_name) +
                   resources->by_name.count * sizeof(fr_resource);
    for (size_t i = 0; i < resources->by_name.count; i++) {
        const fr_resource *entry = resources->by_name.items[i];
        bytes += entry->value != NULL ? entry->component->size : 0;
    }
    return bytes;
}

static void trim(fr_store *store) {
    fr_resources *resources = (fr_resources *)store;
    fr_resources_compact(resources);
    while (resources->by_component.count > 0 &&
           resources->by_component.items[resources->by_component.count - 1] == NULL) {
        resources->by_component.count--;
    }
    FR_SHRINK(&store->world->env->memory, &resources->by_component);
    FR_SHRINK(&store->world->env->memory, &resources->by_name);
}

/* In order of first use. */
static void clear(fr_store *store) {
    fr_resources *resources = (fr_resources *)store;
    for (size_t i = 0; i < resources->by_component.count; i++) {
        fr_resources_remove(resources, store->world->components->components.items[i]);
    }
    trim(store);
}

const fr_store_type fr_resources_store = {
    .has_values = has_values,
    .drop_values = drop_values,
    .image_size = sizeof(fr_resource_image),
    .plan_take = fr_resources_plan_take,
    .take = fr_resources_take,
    .plan_restore = fr_resources_plan_restore,
    .restore = fr_resources_restore,
    .cancel = fr_resources_cancel,
    .release_image = fr_resource_image_release,
    .hash = hash,
    .hash_image = hash_image,
    .differs = differs,
    .section = "RSRC",
    .list_types = list_types,
    .write = write_section,
    .parse = parse_section,
    .read = read_section,
    .measure = measure,
    .trim = trim,
    .clear = clear,
};
