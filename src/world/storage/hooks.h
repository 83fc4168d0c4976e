/* A type's hooks, and the one place where its values are made, moved, copied and destroyed.
 * Whatever holds such values outside the registry holds the hooks too. So those values are
 * destroyed by a reloaded plugin's code, and can be after the registry is gone.
 *
 * A type with `construct` or `move` is *placed*: its values get to an address only by its hooks. */
#ifndef FR_WORLD_STORAGE_HOOKS_H
#define FR_WORLD_STORAGE_HOOKS_H

#include "base/scope/env.h"
#include "world/type/class.h"

typedef struct fr_hooks {
    fr_component_desc desc;
    atomic_size_t holders;
    fr_memory memory;
} fr_hooks;

/* Nobody holds them yet. NULL if there is no memory. */
fr_hooks *fr_hooks_new(fr_allocator allocator, const fr_component_desc *desc);
/* Makes `*held` a hold on `hooks`, and ends the hold that it was. Either may be NULL. */
void fr_hooks_hold(fr_hooks **held, fr_hooks *hooks);

/* All that it takes to handle the values of one type. */
typedef struct fr_value_type {
    const fr_type_entry *type;
    const fr_component_desc *hooks; /* NULL for plain data */
} fr_value_type;

static inline fr_value_type fr_values_with(const fr_type_entry *type, const fr_hooks *hooks) {
    return (fr_value_type){type, hooks != NULL ? &hooks->desc : NULL};
}

/* Whether a value is more than its bytes. */
static inline bool fr_hooks_own(const fr_component_desc *hooks) {
    return hooks != NULL && (hooks->copy != NULL || hooks->destroy != NULL || hooks->move != NULL);
}

static inline bool fr_hooks_are_set(const fr_component_desc *desc) {
    return fr_hooks_own(desc) || desc->construct != NULL;
}

/* By the hooks that C++ gave the type, which a registry takes when it first uses it. */
static inline fr_value_type fr_values_by_class(const fr_type_entry *type) {
    const fr_class *known = fr_class_of(type);
    return (fr_value_type){type,
                           known != NULL && fr_hooks_are_set(&known->hooks) ? &known->hooks : NULL};
}

static inline bool fr_values_need_construct(fr_value_type of) {
    return of.hooks != NULL && of.hooks->construct != NULL && of.type->size > 0;
}

static inline bool fr_values_need_move(fr_value_type of) {
    return of.hooks != NULL && of.hooks->move != NULL && of.type->size > 0;
}

static inline bool fr_values_are_placed(fr_value_type of) {
    return fr_values_need_construct(of) || fr_values_need_move(of);
}

/* Whether values that were made under one set of hooks can go on under the other. */
static inline bool fr_values_are_placed_alike(fr_value_type a, fr_value_type b) {
    return fr_values_need_construct(a) == fr_values_need_construct(b) &&
           fr_values_need_move(a) == fr_values_need_move(b);
}

/* Whether it is the all-zero value, for which `copy` and `save` are not called. */
static inline bool fr_value_is_blank(fr_value_type of, const void *value) {
    return value == NULL || (!fr_values_need_construct(of) && fr_is_zero(value, of.type->size));
}

static inline bool fr_values_need_destroy(fr_value_type of) {
    return of.hooks != NULL && of.hooks->destroy != NULL && of.type->size > 0;
}

/* Copies `count` values, `from_stride` apart, through the `copy` hook: all of them or none. NULL
 * stands for new ones. `to` is uninitialised. */
fr_result fr_values_copy(fr_env *env, fr_value_type of, char *to, const char *from,
                         size_t from_stride, size_t count);
/* In the next four, `env`, in whose scope the hook runs, may be NULL. */

/* Makes new values: constructed ones, or zeroes. */
void fr_values_construct(fr_env *env, fr_value_type of, char *to, size_t count);
/* `to` is uninitialised, and then `from` is. They are the same, or do not overlap. */
void fr_values_move(fr_env *env, fr_value_type of, char *to, char *from, size_t count);
/* Moves in a value that the game gave, or makes a new one for NULL. */
void fr_value_take_over(fr_env *env, fr_value_type of, char *to, const void *given);
void fr_values_destroy(fr_env *env, fr_value_type of, char *values, size_t count);
/* The same for one that never was in the world: see fr_thread_transfers. */
void fr_value_discard(fr_env *env, fr_value_type of, char *value);
/* Raises unless fr_values_copy can copy this value. */
fr_result fr_value_check_copyable(fr_value_type of, const void *value);

#endif
