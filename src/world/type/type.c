#include "world/type/type.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/os.h"
#include "world/type/announced.h"
#include "world/type/declaration.h"

typedef struct name_table {
    const char *what;
    fr_id_table *by_id;
    fr_map by_name; /* the oldest entry of each name */
    uint32_t count;
} name_table;

fr_id_table fr_types_by_id;
static fr_id_table systems_by_id;
static name_table types = {.what = "types", .by_id = &fr_types_by_id};
static name_table systems = {.what = "system names", .by_id = &systems_by_id};
static fr_memory process_memory;
static fr_mutex lock = FR_MUTEX_INITIALIZER;

static fr_type_entry *find_oldest(const name_table *table, const char *name) {
    fr_map_node *node = fr_map_first(&table->by_name, fr_mix_text(0, name));
    while (node != NULL && strcmp(((fr_type_entry *)node)->name, name) != 0) {
        node = fr_map_next(node);
    }
    return (fr_type_entry *)node;
}

uint32_t fr_hides_of(const char *name) {
    if (strcmp(name, "fr.Disabled") == 0) {
        return FR_HIDES_DISABLED;
    }
    return strcmp(name, "fr.Prefab") == 0 ? FR_HIDES_PREFAB : 0;
}

/* What one of them leaves unsaid, the other may say. */
static bool is_same_type(const fr_type_entry *entry, const fr_declaration_ *given,
                         fr_type_marks marks) {
    const char *known_scope = entry->scope;
    const fr_declaration_ *known = entry->declared;
    return entry->size == given->info.size && entry->alignment == given->info.alignment &&
           (marks.scope == NULL || known_scope == NULL || strcmp(marks.scope, known_scope) == 0) &&
           (marks.fingerprint == 0 || entry->fingerprint == 0 ||
            marks.fingerprint == entry->fingerprint) &&
           (given->count == 0 || known == NULL || fr_declaration_covers(known, given) ||
            fr_declaration_covers(given, known));
}

static fr_result complete(fr_type_entry *entry, const fr_declaration_ *given, fr_type_marks marks) {
    const char *scope = marks.scope;
    entry->fingerprint |= marks.fingerprint;
    if (scope != NULL && entry->scope == NULL) {
        char *copy = fr_allocate(&process_memory, strlen(scope) + 1, 1);
        if (copy == NULL) {
            return fr_no_memory();
        }
        entry->scope = memcpy(copy, scope, strlen(scope) + 1);
    }
    const fr_declaration_ *known = entry->declared;
    if (given->count > (known != NULL ? known->count : 0)) {
        const fr_declaration_ *copy = fr_declaration_copy(&process_memory, given, known);
        if (copy == NULL) {
            return fr_no_memory();
        }
        entry->declared = copy;
    }
    return FR_OK;
}

static fr_result find_or_add(name_table *table, const fr_declaration_ *given, fr_type_marks marks,
                             fr_type_entry **found) {
    const fr_type_info *info = &given->info;
    fr_type_entry *newest = NULL;
    for (fr_type_entry *entry = find_oldest(table, info->name); entry != NULL;
         entry = atomic_load(&entry->next_namesake)) {
        if (is_same_type(entry, given, marks)) {
            *found = entry;
            return FR_OK;
        }
        newest = entry;
    }
    if (table->count == FR_MAX_ID) {
        return fr_raise(FR_ERROR_LIMIT, "no room for \"%s\": the process has %u %s; reuse names",
                        info->name, FR_MAX_ID, table->what);
    }
    const size_t name_size = strlen(info->name) + 1;
    const size_t bytes = sizeof(fr_type_entry) + name_size;
    fr_type_entry *entry = fr_allocate_zeroed(&process_memory, bytes, _Alignof(fr_type_entry));
    if (entry == NULL) {
        return fr_no_memory();
    }
    entry->id = table->count + 1;
    entry->hides = fr_hides_of(info->name);
    entry->is_parent = strcmp(info->name, FR_PARENT_NAME) == 0;
    entry->size = info->size;
    entry->alignment = info->alignment;
    entry->oldest_namesake = newest != NULL ? newest->oldest_namesake : entry;
    memcpy(entry->name, info->name, name_size);
    if (!fr_id_table_set(table->by_id, &process_memory, entry->id, entry)) {
        fr_release(&process_memory, entry, bytes);
        return fr_no_memory();
    }
    if (newest != NULL) {
        atomic_store_explicit(&newest->next_namesake, entry, memory_order_release);
    } else {
        fr_map_insert(&table->by_name, &process_memory, &entry->node, fr_mix_text(0, info->name));
    }
    table->count++;
    *found = entry;
    return FR_OK;
}

static fr_result intern(name_table *table, const fr_declaration_ *given, fr_type_marks marks,
                        uint32_t *id) {
    fr_type_entry *entry = NULL;
    fr_mutex_lock(&lock);
    fr_result result = find_or_add(table, given, marks, &entry);
    result = entry != NULL ? complete(entry, given, marks) : result;
    fr_mutex_unlock(&lock);
    *id = entry != NULL && result == FR_OK ? entry->id : 0;
    return result;
}

static fr_result check_layout(const char *name, size_t size, size_t alignment) {
    const fr_result named = fr_check_name(name, "a type");
    if (named != FR_OK) {
        return named;
    }
    const bool is_declared = strcmp(name, FR_PARENT_NAME) == 0
                                 ? size == sizeof(fr_parent) && alignment == _Alignof(fr_parent)
                                 : fr_hides_of(name) != 0 && size == 0 && alignment == 1;
    if (strncmp(name, "fr.", 3) == 0 && !is_declared) {
        return fr_raise(FR_ERROR_ARGUMENT,
                        "type \"%s\": names that begin with \"fr.\" are the library's; rename it",
                        name);
    }
    const bool power_of_two = alignment != 0 && (alignment & (alignment - 1)) == 0;
    if (power_of_two && (size > FR_MAX_TYPE_SIZE || alignment > FR_MAX_ALIGNMENT)) {
        return fr_raise(FR_ERROR_LIMIT,
                        "type \"%s\" has size %zu and alignment %zu, past the limits of %zu and "
                        "%zu; keep a pointer to the data instead",
                        name, size, alignment, FR_MAX_TYPE_SIZE, FR_MAX_ALIGNMENT);
    }
    if (!power_of_two || size % alignment != 0) {
        return fr_raise(FR_ERROR_ARGUMENT,
                        "type \"%s\" has alignment %zu; use a power of two that divides its size, "
                        "%zu",
                        name, alignment, size);
    }
    return FR_OK;
}

fr_result fr_type_intern_scoped(const fr_declaration_ *declaration, fr_type_marks marks,
                                fr_type *type) {
    const fr_type_info *info = &declaration->info;
    fr_result result = check_layout(info->name, info->size, info->alignment);
    /* A type must have its description whichever file comes to it first. */
    if (result == FR_OK && declaration->count == 0) {
        result = fr_announced_define(info->name, true);
    }
    return result != FR_OK ? result : intern(&types, declaration, marks, type);
}

fr_result fr_type_intern_declared(const fr_declaration_ *declaration, fr_type *type) {
    char scope[FR_MAX_NAME + 1];
    fr_text text = fr_text_over(scope, sizeof scope);
    if (declaration->spelling != NULL) {
        fr_scope_of_spelling(&text, declaration->spelling);
    }
    return fr_type_intern_scoped(
        declaration, (fr_type_marks){.scope = declaration->spelling != NULL ? scope : NULL}, type);
}

fr_result fr_type_intern(const char *name, size_t size, size_t alignment, fr_type *type) {
    return fr_type_intern_declared(&(fr_declaration_){.info = {name, size, alignment}}, type);
}

fr_result fr_system_intern(const char *name, fr_system_id *system) {
    const fr_result named = fr_check_name(name, "a system");
    const fr_declaration_ given = {.info = {name, 0, 0}};
    return named != FR_OK ? named : intern(&systems, &given, (fr_type_marks){0}, &system->value);
}

const char *fr_system_name(fr_system_id system) {
    const fr_type_entry *entry = fr_id_table_get(&systems_by_id, system.value);
    return entry != NULL ? entry->name : NULL;
}

bool fr_type_get(fr_type type, fr_type_info *info) {
    const fr_type_entry *entry = fr_type_entry_of(type);
    if (entry != NULL && info != NULL) {
        *info = (fr_type_info){entry->name, entry->size, entry->alignment};
    }
    return entry != NULL;
}

static const fr_type_entry *find_defined(const char *name) {
    fr_mutex_lock(&lock);
    const fr_type_entry *entry = find_oldest(&types, name);
    fr_mutex_unlock(&lock);
    return entry;
}

const fr_type_entry *fr_type_named(const char *name) {
    const fr_type_entry *entry = find_defined(name);
    if (entry == NULL) {
        fr_announced_define(name, false);
    }
    return entry != NULL ? entry : find_defined(name);
}

void fr_type_announce_(fr_announcement_ *announcement, bool loaded) {
    /* The program's own declarations end only with it, and a later destructor may still load. */
    if (announcement == NULL || announcement->name == NULL ||
        (!loaded && fr_os_is_in_program(announcement))) {
        return;
    }
    fr_announced_list(announcement, loaded);
    fr_type_entry *oldest = loaded ? NULL : (fr_type_entry *)find_defined(announcement->name);
    if (oldest != NULL) {
        oldest->declarer_left = true;
    }
}

const fr_type_entry *fr_type_meant(const fr_type_entry *oldest, bool *abandoned) {
    fr_type declared = 0;
    const size_t layouts =
        oldest->declarer_left ? fr_announced_layouts(oldest->name, &declared) : 0;
    *abandoned = oldest->declarer_left && layouts == 0;
    if (layouts > 0) {
        return layouts == 1 ? fr_type_entry_of(declared) : NULL;
    }
    return fr_type_next_namesake(oldest) == NULL ? oldest : NULL;
}

const char *fr_type_name(fr_type type) {
    const fr_type_entry *entry = fr_type_entry_of(type);
    return entry != NULL ? entry->name : "(no such type)";
}

fr_result fr_type_unknown(fr_type type) {
    return fr_raise(FR_ERROR_ARGUMENT, "%u is no type; get one from FR_ID or fr_type_define", type);
}

fr_result fr_check_not_parent(fr_type type, const char *what) {
    const fr_type_entry *entry = fr_type_entry_of(type);
    return entry != NULL && entry->is_parent
               ? fr_raise(FR_ERROR_ARGUMENT,
                          "fr_parent follows the hierarchy, and cannot be %s; use "
                          "fr_entity_set_parent",
                          what)
               : FR_OK;
}

fr_result fr_type_clash(const fr_type_entry *wanted, const fr_type_entry *held,
                        const char *remedy) {
    const char *here = wanted->scope;
    const char *there = held->scope;
    if (here != NULL && there != NULL && strcmp(here, there) != 0) {
        return fr_raise(FR_ERROR_EXISTS,
                        "%s%s has the name of %s%s, which the registry knows; rename one, as "
                        "FR_TYPE_NAMED can, or %s",
                        here, wanted->name, there, held->name, remedy);
    }
    if (wanted->size == held->size && wanted->alignment == held->alignment) {
        return fr_raise(FR_ERROR_EXISTS,
                        "\"%s\" is declared with other fields or enumerators here than the "
                        "registry knows; rename one, or %s",
                        wanted->name, remedy);
    }
    return fr_raise(FR_ERROR_EXISTS,
                    "\"%s\" has size %zu and alignment %zu here, but the registry knows it with "
                    "%zu and %zu; rename one, or %s",
                    wanted->name, wanted->size, wanted->alignment, held->size, held->alignment,
                    remedy);
}
