#include "registry/closures.h"

static void link_closure(fr_closure_ **list, fr_closure_ *closure) {
    closure->link = list;
    closure->next = *list;
    if (closure->next != NULL) {
        closure->next->link = &closure->next;
    }
    *list = closure;
}

static void unlink_closure(const fr_closure_ *closure) {
    if (closure->link != NULL) {
        *closure->link = closure->next;
        if (closure->next != NULL) {
            closure->next->link = closure->link;
        }
    }
}

static void list_as_ended(fr_closures *closures, fr_closure_ *closure) {
    closure->next = closures->ended;
    closures->ended = closure;
}

void fr_closures_add(fr_closure_ **living, fr_env *env, fr_closure_ *closure) {
    fr_mutex_lock(&env->failure_lock);
    link_closure(living, closure);
    fr_mutex_unlock(&env->failure_lock);
}

void fr_closures_end(fr_closures *closures, fr_env *env, fr_closure_ *closure, bool now) {
    fr_mutex_lock(&env->failure_lock);
    unlink_closure(closure);
    if (!now) {
        list_as_ended(closures, closure);
    }
    fr_mutex_unlock(&env->failure_lock);
    if (now) {
        closure->release(closure);
    }
}

void fr_closures_end_owned(fr_closures *closures, fr_env *env, fr_closure_ **owned) {
    fr_mutex_lock(&env->failure_lock);
    for (fr_closure_ *closure; (closure = *owned) != NULL;) {
        unlink_closure(closure);
        if (closure->is_held) {
            closure->has_ended = true;
            link_closure(&closures->living, closure);
        } else {
            list_as_ended(closures, closure);
        }
    }
    fr_mutex_unlock(&env->failure_lock);
}

/* The destructors of what they captured run under the rules of a component hook. */
static void free_closures(fr_env *env, fr_closure_ *list) {
    fr_scope outer;
    fr_scope *scope = fr_scope_enter(env, &outer, FR_IN_COMPONENT_HOOK);
    while (list != NULL) {
        fr_closure_ *closure = list;
        list = closure->next;
        closure->release(closure);
    }
    fr_scope_leave(scope, &outer);
}

void fr_closures_free_ended(fr_closures *closures, const fr_event_manager *events) {
    fr_env *env = events->env;
    const fr_scope *scope = fr_scope_of(env);
    if (scope != NULL && fr_may_be_in_closure(scope->where)) {
        return;
    }
    /* What one captured may be another's subscription. */
    while (closures->ended != NULL) {
        fr_mutex_lock(&env->failure_lock);
        fr_closure_ *list = atomic_exchange(&closures->ended, NULL);
        fr_mutex_unlock(&env->failure_lock);
        for (const fr_closure_ *closure = list; closure != NULL; closure = closure->next) {
            if (closure->kind == FR_CLOSURE_LISTENER_) {
                fr_senders_wait(events->senders, closure->id, 0);
            }
        }
        free_closures(env, list);
    }
}

void fr_closures_destroy(fr_closures *closures, fr_env *env) {
    fr_closure_ *list = atomic_exchange(&closures->ended, NULL);
    while (closures->living != NULL) {
        fr_closure_ *closure = closures->living;
        closures->living = closure->next;
        closure->registry = NULL;
        if (!closure->is_held) {
            closure->next = list;
            list = closure;
        }
    }
    if (list != NULL) {
        free_closures(env, list);
    }
}
