#include "cpp/fingerprint.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"
#include "world/type/spelling.h"

/* Lists may lead back to a struct, so each is entered once, and after that stands as its number.
 * They are told apart by name: a host and a plugin may each supply some of the functions. */
typedef struct shape_walk {
    FR_ARRAY_OF(uint64_t) entered; /* the hashes of their names */
    uint64_t hash;
    bool lacked_memory;
} shape_walk;

static fr_memory walk_memory;
/* What `describe` calls has no context. */
static _Thread_local shape_walk *walking;

/* An owning struct is not defined in a walk, as that may be what began it. */
fr_type fr_shape_id_(fr_type (*id)(void), bool is_owned) {
    shape_walk *walk = walking;
    walking = NULL;
    const fr_type type = walk == NULL || !is_owned ? id() : 0;
    walking = walk;
    return type;
}

static uint64_t hash_name(const char *signature) {
    char name[FR_MAX_NAME + 1];
    fr_text text = fr_text_over(name, sizeof name);
    fr_name_of_signature(&text, signature);
    return fr_mix_text(0, name);
}

static fr_type hash_members(const fr_shape_ *members, size_t count);

static void hash_struct(shape_walk *walk, const fr_shape_ *shape) {
    const uint64_t name = hash_name(shape->signature);
    size_t number = 0;
    while (number < walk->entered.count && walk->entered.items[number] != name) {
        number++;
    }
    walk->hash = fr_mix(walk->hash, number);
    if (number < walk->entered.count) {
        return;
    }
    if (!FR_RESERVE(&walk_memory, &walk->entered, number + 1)) {
        walk->lacked_memory = true;
        return;
    }
    walk->entered.items[walk->entered.count++] = name;
    shape->describe(hash_members);
}

static void hash_shape(shape_walk *walk, const fr_shape_ *shape) {
    const fr_field *field = &shape->field;
    const uint64_t facts[] = {field->kind, field->offset, field->size, field->count,
                              shape->is_owned ? 0 : field->type};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) {
        walk->hash = fr_mix(walk->hash, facts[i]);
    }
    if (shape->describe != NULL) {
        hash_struct(walk, shape);
    } else if (shape->is_owned) {
        const fr_shape_ item = shape->item();
        hash_shape(walk, &item);
    }
}

/* The first by name of those after `last`, which may be NULL. NULL at the end. */
static const fr_shape_ *member_after(const fr_shape_ *members, size_t count,
                                     const fr_shape_ *last) {
    const fr_shape_ *next = NULL;
    for (const fr_shape_ *at = members; at < members + count; at++) {
        if ((last == NULL || strcmp(at->field.name, last->field.name) > 0) &&
            (next == NULL || strcmp(at->field.name, next->field.name) < 0)) {
            next = at;
        }
    }
    return next;
}

/* FR_MEMBERS may list them in any order. This has the type of what `describe` calls. */
static fr_type hash_members(const fr_shape_ *members, size_t count) {
    shape_walk *walk = walking;
    walk->hash = fr_mix(walk->hash, count);
    for (const fr_shape_ *at = NULL; (at = member_after(members, count, at)) != NULL;) {
        walk->hash = fr_mix_text(walk->hash, at->field.name);
        hash_shape(walk, at);
    }
    return 0;
}

fr_result fr_shapes_fingerprint(const fr_shape_ *members, size_t count, uint32_t *fingerprint) {
    enum {
        OWNS_NOTHING = 2 /* its fields say all; the others are odd */
    };
    bool owns = false;
    for (size_t i = 0; i < count; i++) {
        owns = owns || members[i].is_owned;
    }
    if (!owns) {
        *fingerprint = count > 0 ? OWNS_NOTHING : 0;
        return FR_OK;
    }
    shape_walk walk = {0};
    walking = &walk;
    hash_members(members, count);
    walking = NULL;
    FR_RELEASE_ARRAY(&walk_memory, &walk.entered);
    *fingerprint = (uint32_t)(walk.hash >> 32 ^ walk.hash) | 1U;
    return walk.lacked_memory ? fr_no_memory() : FR_OK;
}
