#include "check/vacancies.h"

#include "check/findings.h"
#include "check/quarantine.h"
#include "world/storage/sparse.h"

void fr_vacancies_note(fr_checker *checker, const fr_component *component, uint32_t index) {
    if (component->size > 0 &&
        FR_RESERVE(&checker->env->memory, &checker->vacancies, checker->vacancies.count + 1)) {
        char *value = fr_sparse_value(component, index);
        fr_poison_fill(value, component->size, component);
        checker->vacancies.items[checker->vacancies.count++] =
            (fr_vacancy){component, value, index};
        checker->vacated_in = checker->world->pointer_epoch;
    }
}

static bool is_still_vacant(const fr_vacancy *place) {
    const fr_component *component = place->component;
    return fr_sparse_has_room(component, place->index) && !fr_sparse_has(component, place->index) &&
           fr_sparse_value(component, place->index) == place->value;
}

void fr_vacancies_search(fr_checker *checker, const fr_scope *scope, size_t most) {
    for (size_t i = 1; i <= fr_min(most, checker->vacancies.count); i++) {
        const fr_vacancy *place = &checker->vacancies.items[checker->vacancies.count - i];
        const fr_component *component = place->component;
        if (is_still_vacant(place) &&
            !fr_poison_is_whole(place->value, component->size, component)) {
            fr_poison_fill(place->value, component->size, component);
            fr_finding_note(
                checker, FR_CHECK_KEPT_POINTER, component->type->id, scope->caller.author,
                "a pointer to the %s of the entity with index %u was kept after that "
                "was removed, and then written through; keep the entity, and get the pointer again",
                component->type->name, place->index);
        }
    }
}

void fr_vacancies_before_changes(fr_checker *checker, const fr_scope *scope) {
    if ((scope->where & FR_IN_SYNC) == 0 || checker->vacated_in != checker->world->pointer_epoch) {
        fr_vacancies_search(checker, scope, SIZE_MAX);
        checker->vacancies.count = 0;
    }
    /* As if it had a `destroy` hook, so that no removal takes a short way. */
    fr_component_manager *components = checker->components;
    for (size_t i = 0; i < components->sparse_types.count; i++) {
        fr_component *component = components->sparse_types.items[i];
        if (component != NULL && component->size > 0 && !component->type->is_parent) {
            fr_components_watch(components, component, FR_WATCHER_HOOKS, FR_LOST, true);
        }
    }
}
