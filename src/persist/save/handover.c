#include "persist/save/handover.h"

#include "world/storage/values.h"

fr_result fr_handover_plan(const fr_handover *handover, fr_scratch *scratch, const fr_save *save,
                           fr_conversion **conversions) {
    *conversions = fr_scratch_take(scratch, save->type_count, sizeof **conversions);
    if (*conversions == NULL) {
        return fr_no_memory();
    }
    for (uint32_t i = 0; i < save->type_count; i++) {
        const fr_type_entry *type = fr_components_namesake(handover->part->world->components,
                                                           fr_type_named(save->types[i].name))
                                        ->type;
        fr_component *known = fr_components_namesake(handover->to->components, type);
        fr_conversion *conversion = &(*conversions)[i];
        conversion->saved = &save->types[i];
        if (known == NULL || !known->transient) {
            conversion->type = type;
            conversion->component = known != NULL && known->type == type ? known : NULL;
        }
    }
    return FR_OK;
}

/* By either registry's description. */
static void remap_handles(const fr_handover *handover, const fr_component *from,
                          const fr_component *to, char *value) {
    fr_layout_remap(from->layout != NULL ? from : to, value, fr_handle_map_find, handover->handles);
}

static bool hooks_agree(fr_value_type a, fr_value_type b) {
    return fr_hooks_own(a.hooks) == fr_hooks_own(b.hooks) &&
           fr_values_need_destroy(a) == fr_values_need_destroy(b) &&
           fr_values_are_placed_alike(a, b);
}

fr_result fr_handover_column(const fr_handover *handover, const fr_component *component,
                             const fr_saved_column *column, uint32_t count, char *out) {
    const fr_part *part = handover->part;
    const fr_component *from = fr_component_of(part->world->components, component->type->id);
    const fr_value_type of = fr_values_of(component);
    if (!hooks_agree(fr_values_of(from), of)) {
        return fr_raise(FR_ERROR_STATE,
                        "%s has hooks in only one of the two registries; call "
                        "fr_component_register alike for both",
                        component->type->name);
    }
    const bool later = handover->moves && fr_component_is_opaque(component);
    if ((later && fr_class_check_default(component->type) != FR_OK) ||
        fr_layout_check_remap(from) != FR_OK || fr_layout_check_remap(component) != FR_OK) {
        return fr_last_error();
    }
    for (uint32_t row = 0; row < count; row++) {
        const fr_entity entity = part->entities.items[fr_u32_at(column->slots, row)];
        char *value = out + row * component->size;
        const fr_result result =
            fr_values_copy(handover->to->env, of, value,
                           later ? NULL : fr_value_of(part->world->components, entity, from), 0, 1);
        if (result != FR_OK) {
            fr_values_destroy(handover->to->env, of, out, row);
            return result;
        }
        remap_handles(handover, from, component, value);
    }
    return FR_OK;
}

typedef struct moving {
    fr_heir heir;
    const fr_handover *handover;
} moving;

static bool take_value(const fr_heir *heir, fr_entity entity, const fr_component *from) {
    const fr_handover *handover = ((const moving *)heir)->handover;
    const fr_component_manager *components = handover->to->components;
    const fr_component *to = fr_component_of(components, from->type->id);
    if (from->size == 0 || !fr_component_is_opaque(from) || from->transient || to == NULL ||
        !to->held || to->transient) {
        return false;
    }
    char *cell = fr_value_of(components, fr_handle_map_find(handover->handles, entity), to);
    if (fr_values_need_construct(fr_values_of(to))) {
        fr_values_destroy(handover->to->env, fr_values_of(to), cell, 1);
    }
    fr_values_move(handover->to->env, fr_values_of(to), cell,
                   fr_value_of(handover->part->world->components, entity, from), 1);
    remap_handles(handover, from, to, cell);
    return true;
}

void fr_handover_commit(const fr_handover *handover) {
    for (size_t i = 0; handover->arrived != NULL && i < handover->root_count; i++) {
        handover->arrived[i] = fr_handle_map_find(handover->handles, handover->roots[i]);
    }
    if (handover->moves) {
        const moving job = {{take_value}, handover};
        fr_part_destroy(handover->part, &job.heir);
    }
}
