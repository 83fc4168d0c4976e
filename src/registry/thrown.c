#include "registry/thrown.h"

/* Taken before any env's lock. */
static fr_mutex listed_lock = FR_MUTEX_INITIALIZER;
static fr_chain listed;

static bool is_earlier(const fr_exception_ *a, const fr_exception_ *b) {
    return a->step != b->step || a->row != b->row
               ? fr_order_precedes((fr_order){a->step, a->row}, (fr_order){b->step, b->row})
               : a->serial < b->serial;
}

/* Their destructors are the game's code, so this is never under the lock. */
static void free_exceptions(fr_exception_ *list, const fr_exception_ *but) {
    while (list != NULL) {
        fr_exception_ *exception = list;
        list = exception->next;
        if (exception != but) {
            exception->release(exception);
        }
    }
}

void fr_thrown_keep(fr_thrown *thrown, const fr_scope *scope, fr_exception_ **slot,
                    fr_exception_ *exception) {
    const fr_order order = fr_scope_order(scope);
    fr_exception_ *dropped = NULL;
    fr_mutex_lock(&listed_lock);
    if (thrown->env == NULL) {
        thrown->env = scope->env;
        fr_chain_append(&listed, &thrown->link);
    }
    fr_mutex_unlock(&listed_lock);
    fr_mutex_lock(&scope->env->failure_lock);
    exception->next = NULL;
    exception->thread = &fr_thread_slots;
    exception->serial = ++thrown->count;
    exception->step = order.step;
    exception->row = order.row;
    if (slot == NULL) {
        exception->next = thrown->calls;
        thrown->calls = exception;
    } else if (*slot == NULL || is_earlier(exception, *slot)) {
        dropped = *slot;
        *slot = exception;
    } else {
        dropped = exception;
    }
    fr_mutex_unlock(&scope->env->failure_lock);
    free_exceptions(dropped, NULL);
}

static void move_first(fr_exception_ **from, fr_exception_ **to) {
    fr_exception_ *exception = *from;
    if (exception != NULL) {
        *from = exception->next;
        exception->next = *to;
        *to = exception;
    }
}

fr_exception_ *fr_thrown_take(fr_thrown *thrown, fr_env *env, size_t since, bool with_passes) {
    const fr_scope *scope = fr_scope_of(env);
    const bool drives = fr_is_driver(env) && (scope == NULL || !fr_scope_is_async(scope));
    fr_exception_ *taken = NULL;
    fr_mutex_lock(&env->failure_lock);
    fr_exception_ *calls = thrown->calls;
    for (fr_exception_ **link = &calls; *link != NULL && (*link)->serial > since;) {
        if ((*link)->thread == &fr_thread_slots) {
            move_first(link, &taken);
        } else {
            link = &(*link)->next;
        }
    }
    thrown->calls = calls;
    if (drives && thrown->tasks != NULL && thrown->tasks->serial > since) {
        move_first(&thrown->tasks, &taken);
    }
    if (drives && with_passes) {
        move_first(&thrown->passes, &taken);
    }
    fr_mutex_unlock(&env->failure_lock);
    fr_exception_ *first = taken;
    for (fr_exception_ *other = taken; other != NULL; other = other->next) {
        first = is_earlier(other, first) ? other : first;
    }
    free_exceptions(taken, first);
    return first;
}

bool fr_thrown_is_pending(fr_thrown *thrown, size_t since) {
    if (thrown->count == since) {
        return false;
    }
    fr_mutex_lock(&thrown->env->failure_lock);
    const fr_exception_ *call = thrown->calls;
    while (call != NULL && call->thread != &fr_thread_slots) {
        call = call->next;
    }
    const bool pending = (call != NULL && call->serial > since) ||
                         (thrown->tasks != NULL && thrown->tasks->serial > since) ||
                         (thrown->passes != NULL && thrown->passes->serial > since);
    fr_mutex_unlock(&thrown->env->failure_lock);
    return pending;
}

void fr_thrown_hand_over(fr_thrown *from, size_t since, fr_thrown *to, const fr_scope *scope) {
    fr_exception_ *first =
        from->count > since ? fr_thrown_take(from, from->env, since, true) : NULL;
    if (first != NULL) {
        fr_thrown_keep(to, scope, NULL, first);
    }
}

/* `env` may be NULL. */
static void report_lost(fr_env *env, const fr_exception_ *lost) {
    fr_set_error(FR_ERROR_USER,
                 "a callback threw an exception under a C call or a destructor, which cannot "
                 "throw it on; make that call through fr::registry::call%s%s",
                 lost->what[0] != '\0' ? ". It said" : "", lost->what);
    fr_tell_error(env);
}

void fr_thrown_report_lost(fr_thrown *thrown, fr_env *env) {
    fr_exception_ *lost = fr_thrown_take(thrown, env, 0, false);
    if (lost != NULL) {
        report_lost(env, lost);
        lost->release(lost);
    }
}

static void move_thrown_by(fr_exception_ **from, const void *module, fr_exception_ **to) {
    while (*from != NULL) {
        if ((*from)->module == module) {
            move_first(from, to);
        } else {
            from = &(*from)->next;
        }
    }
}

/* Those of async callbacks were reported as failures. The others go to the default handler, as a
 * registry's may not expect this thread. */
void fr_thrown_end_module(const void *module) {
    fr_exception_ *reported = NULL;
    fr_exception_ *lost = NULL;
    fr_mutex_lock(&listed_lock);
    for (fr_chain_link *link = listed.first; link != NULL; link = link->next) {
        fr_thrown *thrown = FR_ITEM_OF(link, fr_thrown, link);
        fr_mutex_lock(&thrown->env->failure_lock);
        fr_exception_ *calls = thrown->calls;
        move_thrown_by(&calls, module, &lost);
        thrown->calls = calls;
        move_thrown_by(&thrown->passes, module, &reported);
        move_thrown_by(&thrown->tasks, module, &reported);
        fr_mutex_unlock(&thrown->env->failure_lock);
    }
    fr_mutex_unlock(&listed_lock);
    if (lost != NULL) {
        report_lost(NULL, lost);
    }
    free_exceptions(lost, NULL);
    free_exceptions(reported, NULL);
}

void fr_thrown_destroy(fr_thrown *thrown, fr_env *env) {
    if (thrown->count > 0) {
        fr_thrown_report_lost(thrown, env);
        fr_mutex_lock(&listed_lock);
        fr_chain_remove(&listed, &thrown->link);
        fr_mutex_unlock(&listed_lock);
        free_exceptions(thrown->calls, NULL);
        free_exceptions(thrown->passes, NULL);
    }
}
