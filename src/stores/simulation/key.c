#include "stores/simulation/key.h"

static char letter_of(fr_term_kind kind) {
    return (char)('A' + kind - FR_TERM_READ);
}

static void append(fr_key_room *room, fr_key *key, const char *text) {
    const size_t size = strlen(text) + 1;
    memcpy(room->bytes + key->size, text, size);
    key->size += (uint32_t)size;
}

fr_key fr_key_make(fr_key_room *room, const char *system, fr_key_kind kind, const char *first,
                   const char *second) {
    const char *const texts[] = {system, (const char[]){(char)kind, '\0'}, first, second};
    fr_key key = {.bytes = room->bytes};
    for (size_t i = 0; i < sizeof texts / sizeof *texts && texts[i] != NULL; i++) {
        append(room, &key, texts[i]);
    }
    return key;
}

fr_key fr_key_of_reading(fr_key_room *room, const fr_service *system, fr_key_kind kind,
                         const char *type) {
    fr_key key = fr_key_make(room, system->name, kind, type, NULL);
    key.retiree = system->registered ? 0 : system->serial;
    return key;
}

fr_key fr_key_of_query(fr_key_room *room, const fr_service *system, const fr_query *query) {
    fr_key key = fr_key_of_reading(room, system, FR_KEY_QUERY, query->named ? query->name : "");
    key.ordinal = query->batch_size;
    for (uint32_t i = 0; i < query->term_count; i++) {
        room->bytes[key.size++] = letter_of(query->terms[i].kind);
        append(room, &key, fr_type_name(query->terms[i].type));
    }
    return key;
}

int fr_key_compare(fr_key a, fr_key b) {
    const int order = memcmp(a.bytes, b.bytes, fr_min(a.size, b.size));
    if (order != 0 || a.size != b.size) {
        return order != 0 ? order : a.size < b.size ? -1 : 1;
    }
    if (a.ordinal != b.ordinal) {
        return a.ordinal < b.ordinal ? -1 : 1;
    }
    /* The registered system first, then the latest retired: so retiring one moves no key. */
    return (a.retiree - 1 < b.retiree - 1) - (a.retiree - 1 > b.retiree - 1);
}

bool fr_key_is_valid(fr_key key) {
    if (key.size == 0 || key.size > sizeof(fr_key_room) || key.bytes[key.size - 1] != '\0') {
        return false;
    }
    size_t texts = 0;
    size_t empty_terms = 0;
    for (const char *text = key.bytes; text < key.bytes + key.size; text = fr_key_next(text)) {
        empty_terms += texts++ >= 3 && *text == '\0';
    }
    if (texts < 2 || empty_terms > 0 || strlen(fr_key_next(key.bytes)) != 1) {
        return false;
    }
    const bool has_system = key.bytes[0] != '\0';
    switch (fr_key_kind_of(key)) {
    case FR_KEY_SYSTEM:
        return has_system && texts == 2;
    case FR_KEY_QUERY:
        return has_system && texts > 3;
    case FR_KEY_LOG:
    case FR_KEY_RESOURCE:
        return has_system && texts == 3;
    case FR_KEY_PIPELINE:
    case FR_KEY_TICKS:
        return !has_system && texts == 3;
    case FR_KEY_PROPAGATION:
        return !has_system && texts == 4;
    default:
        return false;
    }
}

fr_component *fr_held_type(const fr_component_manager *components, const char *name) {
    const fr_type_entry *type = fr_type_named(name);
    return type != NULL ? fr_components_namesake(components, type) : NULL;
}

bool fr_key_next_filter(fr_key key, const fr_component_manager *components, fr_key_filter *filter) {
    const char *term = filter->term != NULL ? filter->term : fr_key_subject(key);
    while ((term = fr_key_next(term)) < key.bytes + key.size) {
        const bool added = *term == letter_of(FR_TERM_ADDED);
        fr_component *component = added || *term == letter_of(FR_TERM_CHANGED)
                                      ? fr_held_type(components, term + 1)
                                      : NULL;
        if (component != NULL) {
            *filter = (fr_key_filter){term, component, added};
            return true;
        }
    }
    return false;
}
