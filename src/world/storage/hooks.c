#include "world/storage/hooks.h"

#include "base/scope/scopes.h"

fr_hooks *fr_hooks_new(fr_allocator allocator, const fr_component_desc *desc) {
    fr_memory memory = {.allocator = allocator};
    fr_hooks *hooks = FR_NEW(&memory, fr_hooks);
    if (hooks != NULL) {
        hooks->desc = *desc;
        hooks->memory = memory;
    }
    return hooks;
}

void fr_hooks_hold(fr_hooks **held, fr_hooks *hooks) {
    fr_hooks *old = *held;
    if (old == hooks) {
        return;
    }
    if (hooks != NULL) {
        atomic_fetch_add_explicit(&hooks->holders, 1, memory_order_relaxed);
    }
    *held = hooks;
    /* Acquire and release: the last holder sees that the others are done. */
    if (old != NULL && atomic_fetch_sub_explicit(&old->holders, 1, memory_order_acq_rel) == 1) {
        fr_release(&old->memory, old, sizeof *old);
    }
}

fr_result fr_value_check_copyable(fr_value_type of, const void *value) {
    if (!fr_hooks_own(of.hooks) || of.hooks->copy != NULL || fr_value_is_blank(of, value)) {
        return FR_OK;
    }
    return fr_raise(FR_ERROR_ARGUMENT, "%s has a `%s` hook but no `copy`, so %s", of.type->name,
                    of.hooks->destroy != NULL ? "destroy" : "move",
                    of.hooks->construct != NULL
                        ? "it cannot be copied; give it a `copy` or a copy constructor"
                        : "only a zero value can be copied; register a `copy`");
}

static fr_scope *enter_hook(fr_env *env, fr_scope *outer, uint32_t where) {
    return env != NULL ? fr_scope_enter_anywhere(env, outer, FR_IN_COMPONENT_HOOK | where) : NULL;
}

static void leave_hook(fr_scope *scope, const fr_scope *outer) {
    if (scope != NULL) {
        fr_scope_leave(scope, outer);
    }
}

void fr_values_construct(fr_env *env, fr_value_type of, char *to, size_t count) {
    memset(to, 0, count * of.type->size);
    if (!fr_values_need_construct(of)) {
        return;
    }
    fr_scope outer;
    fr_scope *scope = enter_hook(env, &outer, 0);
    for (size_t i = 0; i < count; i++) {
        of.hooks->construct(of.hooks->context, to + i * of.type->size);
    }
    leave_hook(scope, &outer);
}

void fr_values_move(fr_env *env, fr_value_type of, char *to, char *from, size_t count) {
    const size_t size = of.type->size;
    if (to == from || size == 0 || count == 0) {
        return;
    }
    if (!fr_values_need_move(of)) {
        memcpy(to, from, count * size);
        return;
    }
    fr_scope outer;
    fr_scope *scope = enter_hook(env, &outer, 0);
    for (size_t i = 0; i < count; i++) {
        of.hooks->move(of.hooks->context, to + i * size, from + i * size);
    }
    leave_hook(scope, &outer);
}

void fr_value_take_over(fr_env *env, fr_value_type of, char *to, const void *given) {
    if (given != NULL) {
        fr_values_move(env, of, to, (char *)given, 1);
    } else {
        fr_values_construct(env, of, to, 1);
    }
}

/* Doubles what is filled, so that even tiny values go at the speed of memcpy. */
static void fill(char *to, const char *value, size_t size, size_t count) {
    const size_t total = size * count;
    const size_t cached = size * fr_max(4096 / size, 1);
    memcpy(to, value, size);
    for (size_t filled = size; filled < total;) {
        const size_t piece = fr_min(fr_min(filled, cached), total - filled);
        memcpy(to + filled, to, piece);
        filled += piece;
    }
}

static void gather(char *to, const char *from, size_t stride, size_t size, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fr_copy_value(to + i * size, from + i * stride, size);
    }
}

static fr_result copy_one(fr_value_type of, char *to, const char *from) {
    if (fr_value_is_blank(of, from)) {
        memset(to, 0, of.type->size);
        return FR_OK;
    }
    if (of.hooks->copy == NULL) {
        return fr_value_check_copyable(of, from);
    }
    const fr_result result = of.hooks->copy(of.hooks->context, to, from);
    return result == FR_OK ? FR_OK
                           : fr_raise(result, "the `copy` hook of %s returned %s; see why it fails",
                                      of.type->name, fr_result_name(result));
}

/* It is apart, and takes `of` in pieces, or gcc makes every copy of plain data wait for a store. */
static FR_NOINLINE fr_result copy_by_hook(fr_env *env, const fr_type_entry *type,
                                          const fr_component_desc *hooks, char *to,
                                          const char *from, size_t from_stride, size_t count) {
    const fr_value_type of = {type, hooks};
    const size_t size = type->size;
    fr_scope outer;
    fr_scope *scope = fr_scope_enter_anywhere(env, &outer, FR_IN_COMPONENT_HOOK);
    fr_result result = FR_OK;
    size_t copied = 0;
    while (copied < count && result == FR_OK) {
        result = copy_one(of, to + copied * size, from + copied * from_stride);
        copied += result == FR_OK;
    }
    fr_scope_leave(scope, &outer);
    if (result != FR_OK) {
        fr_values_destroy(env, of, to, copied);
    }
    return result;
}

fr_result fr_values_copy(fr_env *env, fr_value_type of, char *to, const char *from,
                         size_t from_stride, size_t count) {
    const size_t size = of.type->size;
    if (size == 0 || count == 0) {
        return FR_OK;
    }
    if (from == NULL) {
        fr_values_construct(env, of, to, count);
        return FR_OK;
    }
    if (!fr_hooks_own(of.hooks)) {
        if (count == 1) {
            fr_copy_value(to, from, size);
        } else if (from_stride == 0) {
            fill(to, from, size, count);
        } else if (from_stride == size) {
            memcpy(to, from, size * count);
        } else {
            gather(to, from, from_stride, size, count);
        }
        return FR_OK;
    }
    return copy_by_hook(env, of.type, of.hooks, to, from, from_stride, count);
}

void fr_values_destroy(fr_env *env, fr_value_type of, char *values, size_t count) {
    if (!fr_values_need_destroy(of)) {
        return;
    }
    fr_scope outer;
    fr_scope *scope = enter_hook(env, &outer, FR_IN_DESTROY_HOOK);
    for (size_t i = 0; i < count; i++) {
        of.hooks->destroy(of.hooks->context, values + i * of.type->size);
    }
    leave_hook(scope, &outer);
}

void fr_value_discard(fr_env *env, fr_value_type of, char *value) {
    fr_thread_transfers++;
    fr_values_destroy(env, of, value, 1);
    fr_thread_transfers--;
}
