/* The two tables that the whole process shares: types, and the names of systems. Entries are never
 * freed, and only their atomic members change, so any thread may read them without a lock. */
#ifndef FR_WORLD_TYPE_TYPE_H
#define FR_WORLD_TYPE_TYPE_H

#include "base/id_table.h"
#include "base/map.h"

#define FR_MAX_TYPE_SIZE ((size_t)16 << 20)
#define FR_MAX_ALIGNMENT ((size_t)4096)

/* The library's tags, which hide an entity from queries that do not name them. */
enum {
    FR_HIDES_DISABLED = 1,
    FR_HIDES_PREFAB = 2
};
#define FR_PARENT_NAME "fr.Parent"

/* 0 unless it is the name of one. */
uint32_t fr_hides_of(const char *name);

typedef struct fr_type_entry {
    fr_map_node node;
    uint32_t id;
    uint32_t hides;
    bool is_parent; /* see stores/hierarchy/parents.h */
    size_t size;
    size_t alignment;
    /* The layouts that share a name, as a list from the oldest. */
    const struct fr_type_entry *oldest_namesake;
    _Atomic(struct fr_type_entry *) next_namesake;
    /* Each is NULL until a declaration gives it. The first is "ai::" for ai::State in C++. */
    _Atomic(const char *) scope;
    _Atomic(const fr_declaration_ *) declared; /* its description; an enum's may gain names */
    /* Whether a class or a registry ever gave it `construct` or `move`. Others need no look at
     * their hooks.
     */
    atomic_bool may_be_placed;
    uint32_t fingerprint;      /* under the table's lock */
    atomic_bool declarer_left; /* in the oldest: code that declared the name was unloaded */
    /* See class.h. The list is under that file's lock. */
    _Atomic(const struct fr_class *) class_in_use;
    struct fr_class *classes;
    char name[];
} fr_type_entry;

/* Types of one name are different layouts of it if both have one of these, and not the same. */
typedef struct fr_type_marks {
    const char *scope;
    uint32_t fingerprint; /* of a class */
} fr_type_marks;

extern fr_id_table fr_types_by_id;

/* NULL if there is no such type. */
static inline const fr_type_entry *fr_type_entry_of(fr_type type) {
    return fr_id_table_get(&fr_types_by_id, type);
}

static inline bool fr_type_may_be_placed(const fr_type_entry *type) {
    return atomic_load_explicit(&type->may_be_placed, memory_order_relaxed);
}

static inline const fr_type_entry *fr_type_next_namesake(const fr_type_entry *type) {
    return atomic_load_explicit(&type->next_namesake, memory_order_acquire);
}

/* The oldest type of that name, or NULL. If there is none yet, those that loaded code declares are
 * defined first. */
const fr_type_entry *fr_type_named(const char *name);
/* The layout that a file means by the name of `oldest`, for a registry that holds none: the only
 * one, or after a plugin has left, the only one still declared. NULL if that is ambiguous. It sets
 * `abandoned` if the name's last declaration has left. */
const fr_type_entry *fr_type_meant(const fr_type_entry *oldest, bool *abandoned);
/* For messages: never NULL. */
const char *fr_type_name(fr_type type);

/* These raise. */
fr_result fr_type_unknown(fr_type type);

static inline fr_result fr_check_type(fr_type type) {
    return fr_type_entry_of(type) != NULL ? FR_OK : fr_type_unknown(type);
}

/* Raises for fr_parent, whose values only the hierarchy writes. `what` is what it cannot be. */
fr_result fr_check_not_parent(fr_type type, const char *what);
fr_result fr_type_clash(const fr_type_entry *wanted, const fr_type_entry *held, const char *remedy);
fr_result fr_type_intern(const char *name, size_t size, size_t alignment, fr_type *type);
fr_result fr_type_intern_declared(const fr_declaration_ *declaration, fr_type *type);
fr_result fr_type_intern_scoped(const fr_declaration_ *declaration, fr_type_marks marks,
                                fr_type *type);
fr_result fr_system_intern(const char *name, fr_system_id *system);

#endif
