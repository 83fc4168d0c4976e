/* Events. All but the flush may be called by any thread, so they touch nothing of the driver's. */
#include "registry/registry.h"

/* False after reporting why the call may not be made. */
static bool enter_timed(fr_registry *registry, const char *call) {
    return fr_enter_anywhere(registry, call) &&
           fr_leave(registry, call,
                    fr_check_timing(fr_scope_of(&registry->env), "fr_event_post")) == FR_OK;
}

fr_result fr_event_subscribe(fr_registry *registry, fr_type type, fr_event_fn fn, void *context,
                             fr_listener *listener) {
    if (!enter_timed(registry, __func__)) {
        return fr_last_error();
    }
    return fr_leave(registry, __func__,
                    fn != NULL ? fr_events_subscribe(&registry->events, fr_scope_of(&registry->env),
                                                     type, fn, context, listener)
                               : fr_null_argument("fn"));
}

fr_result fr_event_unsubscribe(fr_registry *registry, fr_listener listener) {
    if (!enter_timed(registry, __func__)) {
        return fr_last_error();
    }
    return fr_events_unsubscribe(&registry->events, fr_scope_of(&registry->env), listener)
               ? FR_OK
               : fr_raise(FR_ERROR_NOT_FOUND, "%s: no such listener; it may have ended already",
                          __func__);
}

fr_result fr_event_send(fr_registry *registry, fr_type type, const void *event) {
    if (!enter_timed(registry, __func__)) {
        return fr_last_error();
    }
    const fr_result result = fr_events_send(&registry->events, type, event);
    /* A listener may have unregistered something. In this order: another thread that did so would
     * have made itself the driver before. */
    if (atomic_load(&registry->systems.retired) != NULL && fr_scope_of(&registry->env) == NULL &&
        atomic_load(&registry->driver) == &fr_top_scope) {
        fr_wind_up(registry, &registry->outside);
    }
    return fr_leave(registry, __func__, result);
}

fr_result fr_event_post(fr_registry *registry, fr_type type, const void *event) {
    if (!fr_enter_anywhere(registry, __func__)) {
        return fr_last_error();
    }
    return fr_leave(registry, __func__,
                    fr_events_post(&registry->events, fr_scope_of(&registry->env), type, event));
}

fr_result fr_event_flush(fr_registry *registry) {
    if (fr_enter(registry, FR_DRIVER_CALL, __func__) == NULL) {
        return fr_last_error();
    }
    fr_events_flush(&registry->events);
    return FR_OK;
}
