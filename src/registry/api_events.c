/* Events. All but the flush may be called by any thread, so they touch nothing of the driver's. */
#include "registry/call.h"
#include "runtime/event/delivery.h"

/* For a call whose outcome depends on thread timing. */
static bool begin_timed(fr_call *call, fr_registry *registry, uint32_t rules, const char *name) {
    if (!fr_call_begin(call, registry, FR_ANY_CALL | rules, name)) {
        return false;
    }
    const fr_result allowed = fr_check_timing(call->scope, "fr_event_post");
    return allowed == FR_OK || fr_call_end(call, allowed) == FR_OK;
}

fr_result fr_event_subscribe(fr_registry *registry, fr_type type, fr_event_fn fn, void *context,
                             fr_listener *listener) {
    fr_call call;
    if (!begin_timed(&call, registry, 0, __func__)) {
        return fr_last_error();
    }
    return fr_call_end(&call, fn != NULL ? fr_events_subscribe(&registry->events, call.scope, type,
                                                               fn, context, listener)
                                         : fr_null_argument("fn"));
}

fr_result fr_event_unsubscribe(fr_registry *registry, fr_listener listener) {
    fr_call call;
    if (!begin_timed(&call, registry, FR_QUIET_IF_ABSENT, __func__)) {
        return fr_last_error();
    }
    return fr_call_end(&call,
                       fr_events_unsubscribe(&registry->events, call.scope, listener)
                           ? FR_OK
                           : fr_raise(FR_ERROR_NOT_FOUND,
                                      "%s: no such listener; it may have ended already", __func__));
}

/* What a component hook sends is not the doing of the system that it runs under. */
FR_INLINE void check_sender(const fr_call *call, fr_type type) {
    if (call->scope != NULL &&
        FR_UNLIKELY((call->scope->where & (FR_CHECKED | FR_IN_COMPONENT_HOOK)) == FR_CHECKED)) {
        fr_checker_send_event(call->registry->checker, call->scope, type);
    }
}

fr_result fr_event_send(fr_registry *registry, fr_type type, const void *event) {
    fr_call call;
    if (!begin_timed(&call, registry, FR_DESTROY_RETIRED, __func__)) {
        return fr_last_error();
    }
    check_sender(&call, type);
    return fr_call_end(&call, fr_events_send(&registry->events, type, event));
}

fr_result fr_event_post(fr_registry *registry, fr_type type, const void *event) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_ANY_CALL, __func__)) {
        return fr_last_error();
    }
    check_sender(&call, type);
    const uint32_t where = call.scope != NULL ? call.scope->where : 0;
    const fr_result result = (where & (FR_IN_MONITOR | FR_IN_COMPONENT_HOOK)) == FR_IN_MONITOR
                                 ? fr_check_local(&call, 0)
                                 : fr_events_post(&registry->events, call.scope, type, event);
    /* A frame and a sync point are each followed by a delivery anyway. */
    if (result == FR_OK && (where & (FR_IN_FRAME | FR_IN_SYNC)) == 0 &&
        atomic_load_explicit(&registry->events.has_simulation, memory_order_relaxed) &&
        !atomic_load_explicit(&registry->world.posted, memory_order_relaxed)) {
        atomic_store_explicit(&registry->world.posted, true, memory_order_relaxed);
    }
    /* Only a queued pass leaves its failure to the world. */
    if (result == FR_OK && (where & FR_IN_ASYNC) != 0 &&
        call.scope->failure == &registry->world.failure &&
        !atomic_load_explicit(&registry->world.passes_posted, memory_order_relaxed)) {
        atomic_store_explicit(&registry->world.passes_posted, true, memory_order_relaxed);
    }
    return fr_call_end(&call, result);
}

fr_result fr_event_flush(fr_registry *registry) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_EDITING_CALL, __func__)) {
        return fr_last_error();
    }
    fr_events_flush(&registry->events);
    return fr_call_end(&call, FR_OK);
}
