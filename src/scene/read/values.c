#include "scene/read/values.h"

#include "scene/read/fields.h"
#include "scene/read/references.h"
#include "world/field/declared.h"
#include "world/field/writer.h"
#include "world/storage/values.h"
#include "world/type/announced.h"

/* ---- Types ---- */

static fr_result use_type(fr_scene *scene, const fr_type_entry *entry, fr_scene_type **type) {
    fr_component_manager *components = scene->world->components;
    fr_component *component = fr_components_record(components, entry);
    if (component == NULL || !FR_EXTEND(scene->memory, &scene->types, component->index + 1U)) {
        return fr_no_memory();
    }
    *type = &scene->types.items[component->index];
    if ((*type)->component != NULL) {
        return FR_OK;
    }
    fr_result result = fr_components_adopt(components, entry->id, NULL);
    **type = (fr_scene_type){.component = component};
    result = result != FR_OK ? result : fr_layout_require(components, entry->id);
    const fr_layout *layout = component->size > 0 ? component->layout : NULL;
    (*type)->has_defaults = layout != NULL && fr_has_defaults(layout);
    (*type)->has_bytes = layout != NULL && fr_has_saved_bytes(layout);
    return result;
}

static void offer_type(void *nearest, const char *name) {
    fr_nearest_offer(nearest, strcmp(name, FR_PARENT_NAME) != 0 ? name : NULL);
}

static FR_COLD fr_result refuse_type(const fr_scene *scene, const fr_token *key,
                                     const fr_type_entry *named) {
    const char *name = fr_token_text(&scene->document, key);
    if (named != NULL) {
        return fr_scene_refuse(scene, key, "%s %s", name,
                               named->is_parent
                                   ? "follows the hierarchy; list the entity in \"children\""
                                   : "is ambiguous: the process has several layouts of that name; "
                                     "describe or register the right one before loading");
    }
    fr_nearest nearest;
    fr_nearest_begin(&nearest, name, key->size);
    for (fr_type id = 1; fr_type_entry_of(id) != NULL; id++) {
        offer_type(&nearest, fr_type_name(id));
    }
    fr_announced_each(offer_type, &nearest);
    return fr_scene_refuse(scene, key, "there is no type \"%.255s\"; %s", name,
                           fr_nearest_advice(&nearest, "declare it"));
}

/* Gives NULL for a type of an old text that is gone. The key remembers what was found. */
static fr_result type_of_key(fr_scene *scene, fr_token *key, fr_scene_type **type) {
    const char *name = fr_token_text(&scene->document, key);
    uint32_t *guess =
        &scene->recent_types[((unsigned char)*name + 7 * key->size) % FR_RECENT_TYPES];
    if (key->span == 0) {
        if (*guess == 0 ||
            strcmp(scene->types.items[*guess - 1].component->type->name, name) != 0) {
            *guess = fr_directory_find(&scene->types_by_name, 0, name, key->size);
        }
        key->span = *guess & 0x1ffff;
    }
    if (FR_LIKELY(key->span != 0)) {
        *type = &scene->types.items[key->span - 1];
        return FR_OK;
    }
    const fr_type_entry *named = fr_type_named(name);
    const fr_type_entry *entry =
        named != NULL ? fr_scene_type_like(scene->world->components, named) : NULL;
    if (entry == NULL || entry->is_parent) {
        return scene->is_old ? FR_OK : refuse_type(scene, key, named);
    }
    const fr_result result = use_type(scene, entry, type);
    return result != FR_OK || fr_directory_add(&scene->types_by_name, scene->memory, 0, name,
                                               (*type)->component->index + 1)
               ? result
               : fr_no_memory();
}

/* ---- Values ---- */

char *fr_scene_room_for(fr_scene *scene, const fr_component *component) {
    return fr_arena_take(&scene->scratch.arena, &scene->scratch.blocks, component->size,
                         component->type->alignment);
}

static void destroy_value(const fr_scene *scene, const fr_scene_value *value) {
    if (value->data != NULL && value->component->hooks != NULL &&
        (!value->unloaded || fr_values_need_construct(fr_values_of(value->component)))) {
        fr_value_discard(scene->world->env, fr_values_of(value->component), value->data);
    }
}

void fr_scene_destroy_values(fr_scene *scene) {
    for (size_t i = 0; i < scene->values.count; i++) {
        destroy_value(scene, &scene->values.items[i]);
    }
    scene->values.count = 0;
}

FR_INLINE void make_default(const fr_scene *scene, const fr_component *component, char *data) {
    const bool has_defaults = scene->types.items[component->index].has_defaults;
    memset(data, 0, component->size);
    if (component->hooks != NULL) {
        fr_values_construct(scene->world->env, fr_values_of(component), data, 1);
    }
    if (has_defaults) {
        fr_fields_default(component->layout, data);
    }
}

/* A copy of `original`, or the default if that is NULL. */
FR_INLINE fr_result add_value(fr_scene *scene, fr_scene_type *type, const char *original) {
    fr_component *component = type->component;
    char *data = component->size > 0 ? fr_scene_room_for(scene, component) : NULL;
    if ((data == NULL && component->size > 0) ||
        !FR_RESERVE(scene->memory, &scene->values, scene->values.count + 1)) {
        return fr_no_memory();
    }
    if (original != NULL) {
        const fr_result result =
            fr_values_copy(scene->world->env, fr_values_of(component), data, original, 0, 1);
        if (result != FR_OK) {
            return result;
        }
    } else if (data != NULL) {
        make_default(scene, component, data);
    }
    scene->values.items[scene->values.count++] =
        (fr_scene_value){component, data, .unloaded = original == NULL && type->has_bytes};
    type->value = (uint32_t)scene->values.count;
    type->bytes = NULL;
    return FR_OK;
}

/* `load` wants a value that has its fields and owns nothing. */
static fr_result load_anew(fr_scene *scene, fr_scene_value *value, const char *bytes, size_t size) {
    const fr_component *component = value->component;
    char *data = fr_scene_room_for(scene, component);
    if (data == NULL) {
        return fr_no_memory();
    }
    make_default(scene, component, data);
    fr_fields_copy(component->layout, data, value->data);
    destroy_value(scene, value);
    value->data = data;
    const fr_result result = bytes != NULL || !fr_value_is_blank(fr_values_of(component), data)
                                 ? fr_layout_load(scene->world->env, component, data,
                                                  bytes != NULL ? bytes : "", size, false)
                                 : FR_OK;
    value->unloaded = result != FR_OK;
    return result;
}

fr_result fr_scene_load_from(fr_scene *scene, fr_scene_value *value, const char *source) {
    fr_writer saved = {.env = scene->world->env};
    fr_result result = fr_value_is_blank(fr_values_of(value->component), source)
                           ? FR_OK
                           : fr_layout_save(value->component, source, &saved);
    result =
        result != FR_OK ? result : load_anew(scene, value, saved.bytes.items, saved.bytes.count);
    fr_writer_release(&saved);
    return result;
}

static void drop_value(fr_scene *scene, fr_scene_type *type) {
    if (type->value != 0) {
        fr_scene_value *value = &scene->values.items[type->value - 1];
        destroy_value(scene, value);
        *value = scene->values.items[--scene->values.count];
        scene->types.items[value->component->index].value = type->value;
        type->value = 0;
    }
}

/* ---- Layers ---- */

static fr_entity carry_into_copy(void *context, fr_entity entity) {
    const fr_field_reader *reader = context;
    return fr_scene_carry_handle(reader->scene, reader->node, reader->owner, entity);
}

static fr_result copy_outside_value(fr_field_reader *reader, const fr_component *component) {
    fr_scene *scene = reader->scene;
    if (component->transient || component->type->hides == FR_HIDES_PREFAB) {
        return FR_OK;
    }
    const char *original =
        fr_value_of(scene->world->components, fr_scene_entity_of(scene, reader->owner), component);
    fr_scene_type *type = NULL;
    fr_result result = fr_layout_check_remap(component);
    result = result != FR_OK ? result : use_type(scene, component->type, &type);
    result = result != FR_OK ? result : add_value(scene, type, original);
    if (result == FR_OK && original != NULL) {
        fr_layout_remap(component, scene->values.items[type->value - 1].data, carry_into_copy,
                        reader);
    }
    return result;
}

static fr_result copy_outside_values(fr_field_reader *reader) {
    const fr_component_manager *components = reader->scene->world->components;
    const fr_entity entity = fr_scene_entity_of(reader->scene, reader->owner);
    const fr_archetype *archetype = fr_archetype_holding(components, entity);
    fr_result result = FR_OK;
    for (uint32_t i = 1; result == FR_OK && i <= archetype->type_count; i++) {
        result = copy_outside_value(reader, archetype->columns[i].component);
    }
    for (const fr_link *link = fr_sparse_types_of(components, fr_index_of(entity));
         result == FR_OK && link != NULL; link = link->next) {
        result = copy_outside_value(reader, fr_sparse_listed(link));
    }
    return result;
}

FR_INLINE fr_result read_component(fr_field_reader *reader, fr_token *key) {
    fr_scene *scene = reader->scene;
    fr_scene_type *type = NULL;
    fr_result result = type_of_key(scene, key, &type);
    if (result != FR_OK || type == NULL) {
        return result;
    }
    if (key[1].kind == FR_JSON_NULL) {
        drop_value(scene, type);
        return FR_OK;
    }
    if (reader->node == 0 && type->component->size == 0) {
        return scene->is_old
                   ? FR_OK
                   : fr_scene_refuse(scene, key, "%s is a tag, and a resource needs a value",
                                     type->component->type->name);
    }
    if (type->component->hooks != NULL && fr_class_check_default(type->component->type) != FR_OK) {
        return fr_scene_refuse(scene, key, "%s", fr_last_error_message());
    }
    result = type->value == 0 ? add_value(scene, type, NULL) : FR_OK;
    reader->component = type->component;
    return result != FR_OK ? result
                           : fr_read_value(reader, key + 1,
                                           scene->values.items[type->value - 1].data, &type->bytes);
}

static fr_result read_layers(fr_field_reader *reader, const fr_layer *layer) {
    fr_result result = layer->below != NULL ? read_layers(reader, layer->below) : FR_OK;
    reader->owner = layer->owner;
    if (layer->components == NULL) {
        return result != FR_OK ? result : copy_outside_values(reader);
    }
    FR_EACH_KEY (key, layer->components) {
        result = result != FR_OK ? result : read_component(reader, key);
    }
    return result;
}

/* Without bytes in the text, a value from the world's prefab keeps what that one owns. */
static fr_result load_bytes(fr_scene *scene, uint32_t node, fr_scene_value *value,
                            const fr_token *bytes) {
    fr_result result = FR_OK;
    if (bytes != NULL) {
        result = load_anew(scene, value, fr_token_text(&scene->document, bytes), bytes->size);
    } else if (value->unloaded) {
        result = load_anew(scene, value, NULL, 0);
    } else {
        const fr_layer *layer = scene->nodes.items[node].layer;
        while (layer->below != NULL) {
            layer = layer->below;
        }
        result = fr_scene_load_from(scene, value,
                                    fr_value_of(scene->world->components,
                                                fr_scene_entity_of(scene, layer->owner),
                                                value->component));
    }
    return result == FR_OK || result == FR_ERROR_MEMORY
               ? result
               : fr_raise_at(&scene->document,
                             bytes != NULL ? bytes : fr_scene_place_of(scene, node), result, "%s",
                             fr_last_error_message());
}

static fr_result decode_node(fr_scene *scene, uint32_t number) {
    fr_scene_node *node = &scene->nodes.items[number];
    fr_field_reader reader = {scene, .node = number};
    const size_t first = scene->values.count;
    fr_result result = node->layer != NULL ? read_layers(&reader, node->layer) : FR_OK;
    if (result == FR_OK && number != 0 && (node->role == FR_ROLE_PREFAB || scene->holder != 0)) {
        fr_scene_type *tag = NULL;
        result = use_type(scene, fr_type_entry_of(FR_ID(fr_prefab)), &tag);
        result = result != FR_OK || tag->value != 0 ? result : add_value(scene, tag, NULL);
    }
    for (size_t i = first; result == FR_OK && i < scene->values.count; i++) {
        fr_scene_type *type = &scene->types.items[scene->values.items[i].component->index];
        type->value = 0;
        if (type->has_bytes && !scene->is_old) {
            result = load_bytes(scene, number, &scene->values.items[i], type->bytes);
        }
    }
    const size_t count = scene->values.count - first;
    node->first_value = (uint32_t)first;
    node->value_count = (uint16_t)count;
    if (result != FR_OK || number == 0 || scene->is_old ||
        count + (fr_scene_entity_of(scene, fr_scene_parent_of(scene, number)) != FR_NO_ENTITY) <=
            FR_MAX_COMPONENTS) {
        return result;
    }
    return fr_raise_at(&scene->document, fr_scene_place_of(scene, number), FR_ERROR_LIMIT,
                       "an entity can have %u components, a parent included", FR_MAX_COMPONENTS);
}

fr_result fr_scene_decode(fr_scene *scene) {
    fr_result result =
        fr_define_own_types() && FR_RESERVE(scene->memory, &scene->values, 4 * scene->nodes.count)
            ? decode_node(scene, 0)
            : fr_no_memory();
    for (uint32_t i = 1; result == FR_OK && i < scene->nodes.count; i++) {
        result = scene->nodes.items[i].role != FR_ROLE_OUTSIDE ? decode_node(scene, i) : FR_OK;
    }
    return result;
}
