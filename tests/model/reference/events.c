/* Listeners, observers and the removal log. */
#include "reference.h"

fr_result model_event_subscribe(model *m, fr_type type, fr_event_fn fn, void *context,
                                fr_listener *listener) {
    APPEND(m->listeners, ((subscription){.desc = {.type = type, .context = context},
                                         .listen = fn,
                                         .owner = m->is.calling.owner,
                                         .pending = m->is.deliveries > 0}));
    listener->value = m->listeners.count;
    return FR_OK;
}

static fr_result end_subscription(subscription *s) {
    const bool was_gone = s->ended;
    s->ended = true;
    return was_gone ? FR_ERROR_NOT_FOUND : FR_OK;
}

fr_result model_event_unsubscribe(model *m, fr_listener listener) {
    return end_subscription(&m->listeners.items[listener.value - 1]);
}

fr_result model_event_flush(model *m) {
    for (uint32_t i = 0; i < m->listeners.count; i++) {
        m->listeners.items[i].pending = false;
    }
    return FR_OK;
}

fr_result model_event_send(model *m, fr_type type, const void *event) {
    const caller outer = m->is.calling;
    const uint32_t count = m->listeners.count;
    m->is.calling.owner = OUTSIDE;
    m->is.deliveries++;
    for (const subscription *s = m->listeners.items; s < m->listeners.items + count; s++) {
        if (!s->pending && !s->muted && !s->ended && s->desc.type == type) {
            s->listen(m, event, s->desc.context);
        }
    }
    m->is.deliveries--;
    m->is.calling = outer;
    return FR_OK;
}

fr_result model_event_post(model *m, fr_type type, const void *event) {
    APPEND(m->posts, ((post){type, *(const uint64_t *)event}));
    return FR_OK;
}

fr_result model_observer_register(model *m, const fr_observer_desc *desc, fr_observer *observer) {
    APPEND(m->observers, ((subscription){.desc = *desc, .owner = m->is.calling.owner}));
    observer->value = m->observers.count;
    return FR_OK;
}

fr_result model_observer_unregister(model *m, fr_observer observer) {
    return end_subscription(&m->observers.items[observer.value - 1]);
}

void tell_observers(model *m, fr_entity entity, kind k, happening what, const cell *previous) {
    const fr_change change = {entity, kind_type(k), value_of(m, entity, kind_type(k), 0),
                              what == REPLACED && kind_size(k) > 0 ? previous : NULL};
    const caller outer = m->is.calling;
    const uint32_t count = m->observers.count;
    m->is.iterations++;
    for (const subscription *s = m->observers.items; s < m->observers.items + count; s++) {
        const fr_change_fn fns[] = {s->desc.on_add, s->desc.on_replace, s->desc.on_remove};
        if (!s->ended && s->desc.type == change.type && fns[what] != NULL) {
            m->is.calling = (caller){.reader = s->owner};
            fns[what](m, &change, s->desc.context);
        }
    }
    m->is.iterations--;
    m->is.calling = outer;
}

void mute_subscriptions(model *m, uint32_t owner) {
    for (uint32_t i = 0; i < m->listeners.count; i++) {
        m->listeners.items[i].muted |= m->listeners.items[i].owner == owner;
    }
    for (uint32_t i = 0; i < m->observers.count; i++) {
        m->observers.items[i].ended |= m->observers.items[i].owner == owner;
    }
}

void end_subscriptions(model *m, uint32_t owner) {
    mute_subscriptions(m, owner);
    for (uint32_t i = 0; i < m->listeners.count; i++) {
        m->listeners.items[i].ended |= m->listeners.items[i].owner == owner;
    }
}

fr_result model_component_removed(model *m, fr_type type, const fr_entity **entities,
                                  size_t *count) {
    static fr_entity found[COUNT_OF(m->removals.items)];
    const kind k = kind_of(type);
    const bool started = kind_in(m->is.removal_readers[m->is.calling.reader], k);
    uint32_t *read = &m->is.removals_read[m->is.calling.reader][k];
    m->is.removal_readers[m->is.calling.reader] |= kind_bit(k);
    *entities = found;
    for (*count = 0; *read < m->removals.count; ++*read) {
        if (started && m->removals.items[*read].of == k) {
            found[(*count)++] = m->removals.items[*read].entity;
        }
    }
    return FR_OK;
}
