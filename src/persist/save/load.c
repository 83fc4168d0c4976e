#include "persist/save/load.h"

#include "base/os_file.h"
#include "persist/save/loader.h"
#include "persist/save/merge.h"
#include "persist/save/parse.h"
#include "persist/snapshot/restore.h"
#include "world/storage/archetypes.h"

/* ---- Types ---- */

static bool is_transient(const fr_loader *load, const char *name) {
    const fr_type_entry *type = fr_type_named(name);
    const fr_component *component =
        type != NULL ? fr_components_namesake(load->world->components, type) : NULL;
    return component != NULL && component->transient;
}

/* What is local here is passed over as an unknown type is. It is planned as a tag, since its saved
 * values need not fit. */
static fr_result plan_conversions(fr_loader *load) {
    fr_save planned = load->save;
    fr_saved_type *types = fr_scratch_take(&load->scratch, planned.type_count, sizeof *types);
    if (types == NULL) {
        return fr_no_memory();
    }
    for (uint32_t i = 0; i < planned.type_count; i++) {
        types[i] = planned.types[i];
        types[i].form = is_transient(load, types[i].name) ? FR_FORM_TAG : types[i].form;
    }
    planned.types = types;
    const fr_result result = fr_conversions_plan(&load->scratch, &planned, load->world->components,
                                                 load->desc->skip_unknown, &load->conversions);
    for (uint32_t i = 0; result == FR_OK && i < planned.type_count; i++) {
        const fr_component *component = load->conversions[i].component;
        if (component != NULL && component->transient) {
            load->conversions[i] = (fr_conversion){.saved = &load->save.types[i]};
        }
    }
    return result;
}

static fr_result adopt_types(const fr_loader *load) {
    fr_result result = FR_OK;
    for (uint32_t i = 0; i < load->save.type_count && result == FR_OK; i++) {
        fr_conversion *conversion = &load->conversions[i];
        if (conversion->type != NULL && conversion->component == NULL) {
            result = fr_components_adopt(load->world->components, conversion->type->id,
                                         &conversion->component);
        }
    }
    return result;
}

/* ---- Filling the image ---- */

/* NULL for a type that is unknown, or that a store takes. */
static fr_component *row_type(const fr_loader *load, const fr_saved_column *saved) {
    fr_component *component = load->conversions[saved->type].component;
    return component != NULL && !component->sparse ? component : NULL;
}

static fr_result add_bare(fr_loader *load, uint32_t slot) {
    fr_entity_array *bare = &load->image.slots.bare;
    if (!FR_RESERVE(load->image.memory, bare, bare->count + 1)) {
        return fr_no_memory();
    }
    bare->items[bare->count++] = fr_loaded_entity(load, slot);
    return FR_OK;
}

static fr_result add_rows(fr_loader *load, const fr_saved_table *saved, fr_archetype *archetype) {
    fr_image_table *table = fr_image_add_rows(&load->image, archetype, saved->row_count);
    if (table == NULL) {
        return fr_no_memory();
    }
    for (uint32_t row = 0; row < saved->row_count; row++) {
        fr_table_handles(table)[table->columns[0].count++] =
            fr_loaded_entity(load, fr_u32_at(saved->slots, row));
    }
    /* Both have their columns in order of name. */
    fr_image_column *column = table->columns;
    fr_result result = FR_OK;
    for (uint32_t i = 0; i < saved->column_count && result == FR_OK; i++) {
        if (row_type(load, &saved->columns[i]) != NULL) {
            result = fr_load_column(load, &saved->columns[i], saved->row_count, ++column);
        }
    }
    return result;
}

static fr_result add_table(fr_loader *load, const fr_saved_table *saved) {
    fr_component *known[FR_MAX_COMPONENTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < saved->column_count; i++) {
        known[count] = row_type(load, &saved->columns[i]);
        count += known[count] != NULL;
    }
    fr_result result = FR_OK;
    if (count == 0) {
        for (uint32_t row = 0; row < saved->row_count && result == FR_OK; row++) {
            result = add_bare(load, fr_u32_at(saved->slots, row));
        }
        return result;
    }
    fr_archetype *archetype = NULL;
    result = fr_archetypes_get(load->world->components, known, count, &archetype);
    return result != FR_OK ? result : add_rows(load, saved, archetype);
}

static fr_result fill_image(fr_loader *load) {
    const fr_save *save = &load->save;
    fr_result result = fr_image_add_stores(&load->image, load->world) ? FR_OK : fr_no_memory();
    for (uint32_t slot = 0; slot < save->slot_count && result == FR_OK; slot++) {
        result = save->states[slot] == FR_SAVED_BARE ? add_bare(load, slot) : FR_OK;
    }
    for (uint32_t i = 0; i < save->table_count && result == FR_OK; i++) {
        result = add_table(load, &save->tables[i]);
    }
    FR_EACH_STORE (store, load->world) {
        const uint32_t index = fr_store_index(store);
        if (result == FR_OK && store->type->read != NULL) {
            result =
                store->type->read(store, &save->sections[index], load, load->image.stores[index]);
        }
    }
    return result;
}

static fr_result add_away_parts(fr_loader *load) {
    const fr_save *save = &load->save;
    fr_away_parts *away = &load->image.slots.away;
    for (uint32_t p = 0; p < save->away_part_count; p++) {
        const fr_saved_part *saved = &save->away_parts[p];
        fr_away_part *part = FR_RESERVE(load->image.memory, &away->all, save->away_part_count)
                                 ? fr_away_part_new(load->image.memory, saved->id, saved->count)
                                 : NULL;
        if (part == NULL) {
            return fr_no_memory();
        }
        for (uint32_t i = 0; i < saved->count; i++) {
            part->entities[i] = fr_save_entity(save, fr_u32_at(saved->slots, i));
        }
        fr_away_parts_add(away, part);
    }
    return FR_OK;
}

/* Only a load that replaces the world keeps them. */
static fr_result add_dead_slots(fr_loader *load) {
    const fr_save *save = &load->save;
    fr_slots *slots = &load->image.slots;
    if (!FR_RESERVE(load->image.memory, &slots->dead,
                    (size_t)save->free_count + save->retired_count)) {
        return fr_no_memory();
    }
    slots->used = save->slot_count;
    slots->free_count = save->free_count;
    for (uint32_t i = 0; i < save->free_count; i++) {
        slots->dead.items[slots->dead.count++] =
            fr_save_entity(save, fr_u32_at(save->free_slots, i));
    }
    for (uint32_t slot = 0; slot < save->slot_count; slot++) {
        if (fr_u32_at(save->generations, slot) == 0) {
            slots->dead.items[slots->dead.count++] = fr_save_entity(save, slot);
        }
    }
    const fr_result result = add_away_parts(load);
    return result != FR_OK ? result : fr_slots_admit(slots, load->world->entities);
}

/* ---- Parts ---- */

/* NULL for an empty one too. */
static const fr_away_part *away_part_for(const fr_loader *load) {
    return load->save.slot_count > 0 ? fr_away_part_of(load->world->entities, load->save.members[0])
                                     : NULL;
}

static fr_result check_returning(const fr_loader *load) {
    const fr_save *save = &load->save;
    const fr_away_part *away = away_part_for(load);
    if (away == NULL) {
        return save->slot_count == 0
                   ? FR_OK
                   : fr_raise(FR_ERROR_STALE,
                              "the part is not away: it is back, was discarded, or is another "
                              "world's; for a copy of it, use fr_world_load with `merge`");
    }
    if (away->id != save->part_id || away->count != save->slot_count ||
        memcmp(away->entities, save->members, away->count * sizeof(fr_entity)) != 0) {
        return fr_raise(FR_ERROR_STALE,
                        "this is part %016llx, but its entities are away in part %016llx; pass "
                        "what was written when they left this world",
                        (unsigned long long)save->part_id, (unsigned long long)away->id);
    }
    return FR_OK;
}

static fr_result check_purpose(const fr_loader *load) {
    if (!fr_save_is_part(&load->save)) {
        return load->returns ? fr_raise(FR_ERROR_FORMAT, "this is a whole world, not a part; load "
                                                         "it with fr_world_load")
                             : FR_OK;
    }
    if (!load->desc->merge) {
        return fr_raise(FR_ERROR_FORMAT, "this is a part, which cannot replace a world; set "
                                         "`merge`, or use fr_part_stream_in");
    }
    return load->returns ? check_returning(load) : FR_OK;
}

static void finish_return(const fr_loader *load) {
    const fr_away_part *away = away_part_for(load);
    if (away != NULL) {
        fr_away_forget(load->world->entities, away);
    }
    FR_EACH_STORE (store, load->world) {
        if (store->type->after_return != NULL) {
            store->type->after_return(store, load->image.stores[fr_store_index(store)],
                                      &load->save);
        }
    }
}

/* ---- Changing the world ---- */

static fr_result merge_image(const fr_loader *load, const fr_transfer *how) {
    const fr_result result = fr_merge(how, load->handles.alive, load->returns);
    if (result != FR_OK) {
        return result;
    }
    if (load->handover != NULL) {
        fr_handover_commit(load->handover);
    }
    fr_merge_notify(how);
    if (load->returns) {
        finish_return(load);
    }
    return FR_OK;
}

static fr_result decode_and_apply(fr_loader *load) {
    const bool merges = load->desc->merge;
    fr_result result = fr_handle_map_init(&load->handles, &load->scratch, &load->save);
    if (result == FR_OK && !load->returns) {
        result = merges ? fr_handle_map_renew(&load->handles, load->world->entities)
                        : add_dead_slots(load);
    }
    fr_thread_transfers++;
    result = result != FR_OK ? result : fill_image(load);
    fr_thread_transfers--;
    if (result != FR_OK) {
        return result;
    }
    const fr_transfer how = {load->world, &load->image, .structure = true, .moves = true,
                             .merges = merges};
    return merges ? merge_image(load, &how) : fr_restore(&how);
}

/* Reads nothing of the file, which a `destroy` hook or an observer may have freed by now. */
static void call_on_entity(const fr_loader *load, fr_scope *scope) {
    for (uint32_t slot = 0; slot < load->handles.slot_count; slot++) {
        const fr_handle_pair pair = load->handles.by_slot[slot];
        if (fr_is_alive(load->world->entities, pair.loaded)) {
            load->desc->on_entity(load->desc->context, pair.saved, pair.loaded);
            fr_after_callback_into(scope, &load->world->failure);
        }
    }
}

static fr_result load_parsed(fr_loader *load) {
    fr_result result = load->handover != NULL ? fr_handover_plan(load->handover, &load->scratch,
                                                                 &load->save, &load->conversions)
                                              : plan_conversions(load);
    if (result != FR_OK) {
        return result;
    }
    const uint32_t adoptions = load->world->components->adoptions;
    result = adopt_types(load);
    result = result != FR_OK ? result : decode_and_apply(load);
    fr_thread_transfers++;
    fr_image_release(&load->image, load->world->env);
    fr_thread_transfers--;
    if (result != FR_OK) {
        fr_world_disown_since(load->world, adoptions);
    }
    return result;
}

fr_result fr_load_bytes(fr_load request, const char *data, size_t size) {
    if (data == NULL) {
        return fr_null_argument("data");
    }
    fr_memory *memory = &request.world->env->memory;
    fr_loader load = {request.world, &request.desc, request.returns, request.handover,
                      .image = {.memory = memory}};
    if (request.handover != NULL) {
        request.handover->to = request.world;
        request.handover->handles = &load.handles;
    }
    const size_t bytes = fr_world_bytes(load.world);
    fr_scratch_init(&load.scratch, memory);
    fr_result result = fr_save_parse(&load.save, &load.scratch, data, size, load.world);
    result = result != FR_OK ? result : check_purpose(&load);
    result = result != FR_OK ? result : load_parsed(&load);
    if (result == FR_OK && request.desc.on_entity != NULL) {
        call_on_entity(&load, request.scope);
    }
    fr_scratch_destroy(&load.scratch);
    if (result != FR_OK) {
        fr_world_give_back(load.world, bytes);
    }
    return result;
}

/* The header comes first, so that a large file of another kind is not read. */
static fr_result read_file(const fr_os_file *file, fr_memory *memory, char **data) {
    char header[FR_SAVE_HEADER_BYTES];
    const size_t size = fr_bounded(file->size);
    fr_result result = fr_os_file_read(file, header, fr_min(size, sizeof header));
    result = result != FR_OK ? result : fr_save_check_header(header, file->size);
    if (result != FR_OK) {
        return result;
    }
    *data = fr_allocate(memory, size, FR_CACHE_LINE);
    if (*data == NULL) {
        return fr_no_memory();
    }
    memcpy(*data, header, sizeof header);
    return fr_os_file_read(file, *data + sizeof header, size - sizeof header);
}

fr_result fr_load_file(fr_load request, const char *path) {
    if (path == NULL) {
        return fr_null_argument("path");
    }
    fr_memory *memory = &request.world->env->memory;
    fr_os_file file;
    fr_result result = fr_os_file_open(&file, path);
    if (result != FR_OK) {
        return result;
    }
    char *data = NULL;
    result = read_file(&file, memory, &data);
    fr_os_file_close(&file);
    result = result != FR_OK ? result : fr_load_bytes(request, data, (size_t)file.size);
    fr_release(memory, data, (size_t)file.size);
    return result;
}
