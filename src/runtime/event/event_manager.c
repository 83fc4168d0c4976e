#include "runtime/event/event_manager.h"

/* A delivery fetches subscriptions so many places ahead. */
#define PLACES_AHEAD 4U

bool fr_events_init(fr_event_manager *events, fr_env *env) {
    events->env = env;
    fr_mutex_init(&events->lock);
    events->senders = fr_senders_new(&env->memory, env->thread_count);
    return events->senders != NULL &&
           fr_journal_init(&events->posts, &env->blocks, env->thread_count) &&
           fr_journal_init(&events->inbox, &env->blocks, 1);
}

static void release_waiting(fr_memory *memory, fr_subscription **list) {
    while (*list != NULL) {
        fr_subscription *subscription = *list;
        *list = subscription->next_waiting;
        fr_release(memory, subscription, sizeof *subscription);
    }
}

void fr_events_destroy(fr_event_manager *events) {
    fr_memory *memory = &events->env->memory;
    fr_map_drain(&events->by_id, memory);
    fr_owners_destroy(&events->owners, memory);
    while (events->all_channels != NULL) {
        fr_channel *channel = events->all_channels;
        events->all_channels = channel->next;
        while (channel->last != NULL) {
            fr_subscription *subscription = channel->last;
            channel->last = subscription->previous;
            fr_release(memory, subscription, sizeof *subscription);
        }
        fr_release(memory, channel, sizeof *channel);
    }
    release_waiting(memory, &events->unlinked);
    release_waiting(memory, &events->draining);
    fr_id_table_destroy(&events->channels, memory);
    fr_senders_delete(events->senders, memory);
    fr_journal_destroy(&events->posts);
    fr_journal_destroy(&events->inbox);
    fr_mutex_destroy(&events->lock);
}

fr_result fr_events_check_type(const fr_event_manager *events, fr_type type,
                               const fr_type_entry **entry) {
    *entry = fr_type_entry_of(type);
    if (*entry == NULL) {
        return fr_type_unknown(type);
    }
    for (const fr_type_entry *other = (*entry)->oldest_namesake; other != NULL;
         other = fr_type_next_namesake(other)) {
        fr_channel *channel =
            other != *entry ? fr_id_table_get(&events->channels, other->id) : NULL;
        if (channel != NULL && atomic_load(&channel->listeners) > 0) {
            return fr_type_clash(*entry, other, "unsubscribe the old layout's listeners first");
        }
    }
    return FR_OK;
}

static fr_channel *channel_for(fr_event_manager *events, fr_type type) {
    fr_memory *memory = &events->env->memory;
    fr_channel *channel = fr_id_table_get(&events->channels, type);
    if (channel != NULL) {
        return channel;
    }
    channel = FR_NEW(memory, fr_channel);
    if (channel == NULL || !fr_id_table_set(&events->channels, memory, type, channel)) {
        fr_release(memory, channel, sizeof *channel);
        return NULL;
    }
    channel->next = events->all_channels;
    events->all_channels = channel;
    return channel;
}

static void await_flush(fr_event_manager *events, fr_subscription *subscription) {
    subscription->next_waiting = events->unflushed;
    events->unflushed = subscription;
    subscription->is_unflushed = true;
    atomic_store_explicit(&events->needs_flush, true, memory_order_relaxed);
}

static _Atomic(fr_subscription *) *link_after(fr_channel *channel, fr_subscription *previous) {
    return previous != NULL ? &previous->next : &channel->first;
}

/* NULL if there is no memory. */
static fr_subscription *new_subscription(fr_event_manager *events, uint64_t owner) {
    fr_memory *memory = &events->env->memory;
    fr_subscription *made = FR_NEW(memory, fr_subscription);
    if (made == NULL || !fr_owners_add(&events->owners, memory, owner, &made->owned)) {
        fr_release(memory, made, sizeof *made);
        return NULL;
    }
    made->owner = owner;
    return made;
}

static void set_fetch_hint(const fr_subscription *made) {
    fr_subscription *earlier = made->previous;
    for (uint32_t i = 1; earlier != NULL && i < PLACES_AHEAD; i++) {
        earlier = earlier->previous;
    }
    if (earlier != NULL) {
        atomic_store_explicit(&earlier->later, (uintptr_t)made, memory_order_relaxed);
    }
}

static bool is_amid_delivery(const fr_scope *scope) {
    return scope != NULL && (scope->where & (FR_IN_DELIVERY | FR_IN_ASYNC)) != 0;
}

/* Between a simulation's ticks, the next round may be one that only this peer runs. */
static bool must_wait_for_flush(const fr_event_manager *events, const fr_scope *scope) {
    return is_amid_delivery(scope) &&
           ((scope->where & (FR_IN_FRAME | FR_IN_ASYNC)) != 0 ||
            !atomic_load_explicit(&events->has_simulation, memory_order_relaxed));
}

fr_result fr_events_subscribe(fr_event_manager *events, const fr_scope *scope, fr_type type,
                              fr_event_fn fn, void *context, fr_listener *listener) {
    const fr_type_entry *entry = NULL;
    const fr_result checked = fr_events_check_type(events, type, &entry);
    if (checked != FR_OK) {
        return checked;
    }
    fr_mutex_lock(&events->lock);
    fr_channel *channel = channel_for(events, type);
    fr_subscription *made =
        channel != NULL ? new_subscription(events, scope != NULL ? scope->caller.owner : 0) : NULL;
    if (made != NULL) {
        made->id = atomic_fetch_add(&events->latest_id, 1) + 1;
        made->fn = fn;
        made->context = context;
        made->channel = channel;
        made->previous = channel->last;
        set_fetch_hint(made);
        if (must_wait_for_flush(events, scope)) {
            await_flush(events, made);
        } else {
            atomic_store(&made->state, FR_LISTENER_ACTIVE);
        }
        /* Before it can be called, as it may well read its own handle. */
        if (listener != NULL) {
            listener->value = made->id;
        }
        fr_map_insert(&events->by_id, &events->env->memory, &made->node, made->id);
        atomic_fetch_add(&channel->listeners, 1);
        atomic_store(link_after(channel, channel->last), made);
        channel->last = made;
    }
    fr_mutex_unlock(&events->lock);
    return made != NULL ? FR_OK : fr_no_memory();
}

static void expire(fr_event_manager *events, fr_subscription *subscription) {
    atomic_store(&subscription->state, FR_LISTENER_EXPIRED);
    atomic_fetch_sub(&subscription->channel->listeners, 1);
    fr_map_remove(&events->by_id, &subscription->node);
    fr_owners_remove(&events->owners, &events->env->memory, subscription->owner,
                     &subscription->owned);
    if (!subscription->is_unflushed) {
        await_flush(events, subscription);
    }
}

/* Amid a delivery it must not wait: two listeners could be waiting for each other. */
bool fr_events_unsubscribe(fr_event_manager *events, const fr_scope *scope, fr_listener listener) {
    fr_mutex_lock(&events->lock);
    fr_subscription *found = (fr_subscription *)fr_map_first(&events->by_id, listener.value);
    if (found != NULL) {
        expire(events, found);
    }
    fr_mutex_unlock(&events->lock);
    /* Even if it was gone: it may have unsubscribed itself, and still be running. */
    if (listener.value != 0 && !is_amid_delivery(scope)) {
        fr_senders_wait(events->senders, listener.value, 0);
    }
    return found != NULL;
}

static void end_owned(fr_event_manager *events, uint64_t owner, fr_subscription_state state) {
    fr_mutex_lock(&events->lock);
    for (fr_chain_link *link = fr_owners_first(&events->owners, owner); link != NULL;) {
        fr_subscription *each = FR_ITEM_OF(link, fr_subscription, owned);
        link = link->next;
        if (state == FR_LISTENER_EXPIRED) {
            expire(events, each);
        } else {
            atomic_store(&each->state, state);
        }
    }
    fr_mutex_unlock(&events->lock);
    if (!is_amid_delivery(fr_scope_of(events->env))) {
        fr_senders_wait(events->senders, 0, owner);
    }
}

void fr_events_mute_owned(fr_event_manager *events, uint64_t owner) {
    end_owned(events, owner, FR_LISTENER_MUTED);
}

void fr_events_unsubscribe_owned(fr_event_manager *events, uint64_t owner) {
    end_owned(events, owner, FR_LISTENER_EXPIRED);
}

void fr_events_trim(fr_event_manager *events) {
    fr_mutex_lock(&events->lock);
    fr_map_trim(&events->by_id, &events->env->memory);
    fr_map_trim(&events->owners.lists, &events->env->memory);
    fr_mutex_unlock(&events->lock);
}

/* Its own `next` stays as it is, for a delivery that is standing on it. */
static void unlink_subscription(fr_event_manager *events, fr_subscription *subscription) {
    fr_subscription *next = atomic_load(&subscription->next);
    atomic_store(link_after(subscription->channel, subscription->previous), next);
    *(next != NULL ? &next->previous : &subscription->channel->last) = subscription->previous;
    subscription->next_waiting = events->unlinked;
    events->unlinked = subscription;
}

static void release_unreachable(fr_event_manager *events) {
    while (events->unlinked != NULL || events->draining != NULL) {
        if (events->draining == NULL) {
            events->draining = events->unlinked;
            events->unlinked = NULL;
            fr_senders_note(events->senders);
        }
        if (!fr_senders_moved_on(events->senders)) {
            return;
        }
        release_waiting(&events->env->memory, &events->draining);
    }
}

void fr_events_flush_now(fr_event_manager *events) {
    fr_mutex_lock(&events->lock);
    while (events->unflushed != NULL) {
        fr_subscription *subscription = events->unflushed;
        events->unflushed = subscription->next_waiting;
        subscription->is_unflushed = false;
        const fr_subscription_state state = atomic_load(&subscription->state);
        if (state == FR_LISTENER_PENDING) {
            atomic_store(&subscription->state, FR_LISTENER_ACTIVE);
        } else if (state == FR_LISTENER_EXPIRED) {
            unlink_subscription(events, subscription);
        }
    }
    release_unreachable(events);
    atomic_store_explicit(&events->needs_flush, events->draining != NULL, memory_order_relaxed);
    fr_mutex_unlock(&events->lock);
}
