#include "runtime/event/delivery.h"

#define MOST_NESTED_SENDS 64U

typedef struct posted_event {
    fr_link link;
    fr_type type;
    bool presents;  /* it tells of nothing in the simulation: see fr_thread_transfers */
    bool is_placed; /* and so is destroyed after its delivery */
    const void *event;
} posted_event;

/* Says whom it is about to call, then checks that it still may. Both are sequentially consistent,
 * as are an unsubscribe's expiring and waiting, so one of the two sees the other. */
static bool may_call(fr_sender *sender, const fr_subscription *subscription) {
    if (atomic_load_explicit(&subscription->state, memory_order_relaxed) != FR_LISTENER_ACTIVE) {
        return false;
    }
    atomic_store_explicit(&sender->owner, subscription->owner, memory_order_release);
    atomic_store(&sender->listener, subscription->id);
    return atomic_load(&subscription->state) == FR_LISTENER_ACTIVE;
}

/* A simulation system's listener reads as that system. A presenting system's must not use up what
 * a simulation system that sends has yet to read. Only the driver can read changes. */
static fr_caller caller_for(const fr_event_manager *events, const fr_scope *scope, uint64_t owner,
                            fr_caller sender) {
    if (owner == 0 || !atomic_load_explicit(&events->has_simulation, memory_order_relaxed) ||
        fr_scope_is_async(scope) || !fr_is_driver(events->env)) {
        return sender;
    }
    const fr_owner_role role = events->role_of(events->systems, owner);
    const bool interrupts = role == FR_OWNER_PRESENTS &&
                            events->role_of(events->systems, sender.reader) == FR_OWNER_SIMULATES;
    const bool reads_as_owner = role == FR_OWNER_SIMULATES || interrupts ||
                                (role == FR_OWNER_PRESENTS && sender.reader == 0);
    sender.reader = reads_as_owner ? owner : sender.reader;
    sender.is_guest |= interrupts && (scope->where & FR_IN_ITERATION) != 0;
    return sender;
}

/* False, with the error reported, if a listener left a loop open. */
static bool call_listeners(const fr_event_manager *events, fr_scope *scope, fr_sender *sender,
                           const posted_event *what) {
    fr_channel *channel = fr_id_table_get(&events->channels, what->type);
    const uint64_t latest_id = atomic_load(&events->latest_id);
    const fr_caller caller = scope->caller;
    bool closed_all = true;
    for (const fr_subscription *each = channel != NULL ? atomic_load(&channel->first) : NULL;
         each != NULL && each->id <= latest_id; each = atomic_load(&each->next)) {
        /* The fence in may_call would keep the processor from reading on by itself. */
        const uintptr_t later = atomic_load_explicit(&each->later, memory_order_relaxed);
        if (later != 0) {
            fr_prefetch(later, sizeof *each);
        }
        if (may_call(sender, each) &&
            (!what->presents ||
             events->role_of(events->systems, each->owner) == FR_OWNER_PRESENTS)) {
            scope->caller = caller_for(events, scope, each->owner, caller);
            scope->caller.author = each->owner != 0 ? each->owner : caller.author;
            fr_announce_callback(scope, each->owner, what->type);
            each->fn(events->env->registry, what->event, each->context);
            closed_all = fr_after_callback(scope) == FR_OK && closed_all;
        }
        atomic_store_explicit(&sender->listener, 0, memory_order_release);
    }
    scope->caller = caller;
    return closed_all;
}

/* Only the hooks of a placed type apply to events. Gives whether it is one. */
static FR_COLD bool place_event(const fr_event_manager *events, const fr_type_entry *type, char *to,
                                const void *event) {
    const fr_value_type of = fr_values_if_placed(events->components, type);
    fr_value_take_over(events->env, of, to, event);
    return of.hooks != NULL;
}

/* Gives the post its own event, which is no tag. False if there is no memory. */
FR_INLINE bool keep_event(const fr_event_manager *events, fr_arena *arena, posted_event *post,
                          const fr_type_entry *type, const void *event) {
    char *kept = fr_arena_take(arena, &events->env->blocks, type->size, type->alignment);
    if (kept == NULL) {
        return false;
    }
    post->event = kept;
    if (FR_UNLIKELY(fr_type_may_be_placed(type))) {
        post->is_placed = place_event(events, type, kept, event);
    } else {
        fr_set_value(kept, event, type->size);
    }
    return true;
}

FR_INLINE void end_event(const fr_event_manager *events, const posted_event *post) {
    if (FR_UNLIKELY(post->is_placed)) {
        fr_values_destroy(events->env,
                          fr_values_if_placed(events->components, fr_type_entry_of(post->type)),
                          (char *)post->event, 1);
    }
}

FR_INLINE fr_result check_event(const fr_event_manager *events, fr_type type, const void *event,
                                const fr_type_entry **entry) {
    const fr_result result = fr_events_check_type(events, type, entry);
    return result == FR_OK && event == NULL ? fr_class_check_default(*entry) : result;
}

static fr_result send_in_scope(fr_event_manager *events, fr_scope *scope, fr_type type,
                               const void *event) {
    if (scope->sends == MOST_NESTED_SENDS) {
        return fr_raise(FR_ERROR_LIMIT,
                        "sending %s would nest %u sends; break the cycle, or use fr_event_post",
                        fr_type_name(type), MOST_NESTED_SENDS + 1);
    }
    fr_sender *sender = fr_senders_claim(events->senders, &events->env->memory, scope->sends++);
    if (sender == NULL) {
        return fr_no_memory();
    }
    fr_sender_sign(sender, &fr_thread_slots, scope->depth);
    scope->caller.owner = 0;
    call_listeners(events, scope, sender, &(posted_event){.type = type, .event = event});
    fr_sender_release(sender);
    return FR_OK;
}

fr_result fr_events_send(fr_event_manager *events, fr_type type, const void *event) {
    const fr_type_entry *entry = NULL;
    fr_result result = check_event(events, type, event, &entry);
    if (result != FR_OK) {
        return result;
    }
    char room_for_zeroes[128];
    fr_arena arena = {NULL, room_for_zeroes, sizeof room_for_zeroes};
    posted_event what = {.type = type, .event = event};
    if (event == NULL && entry->size > 0 && !keep_event(events, &arena, &what, entry, NULL)) {
        return fr_no_memory();
    }
    fr_scope outer;
    fr_scope *scope =
        fr_scope_enter_anywhere(events->env, &outer, FR_IN_DELIVERY | FR_MAY_BE_SKIPPED);
    result = send_in_scope(events, scope, type, what.event);
    fr_scope_leave(scope, &outer);
    end_event(events, &what);
    fr_arena_clear(&arena, &events->env->blocks);
    return result;
}

FR_INLINE fr_result add_post(const fr_event_manager *events, fr_journal *journal, uint32_t thread,
                             fr_order order, const fr_type_entry *type, const void *event,
                             bool presents) {
    fr_journal_lane *lane = fr_journal_open(journal, thread, order);
    posted_event *post = lane != NULL ? fr_arena_take(&lane->arena, journal->blocks, sizeof *post,
                                                      _Alignof(posted_event))
                                      : NULL;
    if (post == NULL) {
        return fr_no_memory();
    }
    *post = (posted_event){.type = type->id, .presents = presents};
    if (type->size > 0 && !keep_event(events, &lane->arena, post, type, event)) {
        return fr_no_memory();
    }
    fr_journal_append(lane, &post->link);
    return FR_OK;
}

/* Only a scope that records is sure to be on one of the registry's own threads. The inbox is taken
 * once per sync point, which is also what makes a `destroy` hook's post wait for the next. In a
 * simulation it may not: it would outlive the tick, and be in no snapshot. */
fr_result fr_events_post(fr_event_manager *events, const fr_scope *scope, fr_type type,
                         const void *event) {
    const fr_type_entry *entry = NULL;
    fr_result result = check_event(events, type, event, &entry);
    if (result != FR_OK) {
        return result;
    }
    const uint32_t where = scope != NULL ? scope->where : 0;
    const bool simulates = atomic_load_explicit(&events->has_simulation, memory_order_relaxed);
    const bool presents = simulates && fr_is_transfer_hook(scope);
    const bool waits = (presents || !simulates) &&
                       (where & (FR_IN_DESTROY_HOOK | FR_IN_ASYNC)) == FR_IN_DESTROY_HOOK;
    if ((where & FR_RECORDING) != 0 && !waits) {
        /* Outside a frame the driver's next post may go to the inbox, and must sort after this. */
        const bool alone = (where & (FR_IN_FRAME | FR_IN_SYNC | FR_IN_ASYNC)) == 0;
        const fr_order order =
            alone ? (fr_order){fr_take_step(events->env), 0} : fr_scope_order(scope);
        return add_post(events, &events->posts, scope->thread, order, entry, event, presents);
    }
    fr_mutex_lock(&events->lock);
    result =
        add_post(events, &events->inbox, 0, fr_driver_order(events->env), entry, event, presents);
    fr_mutex_unlock(&events->lock);
    return result;
}

fr_value fr_posted_value(const fr_link *entry) {
    const posted_event *post = (const posted_event *)entry;
    return (fr_value){post->presents ? 0 : post->type, post->event};
}

void fr_events_take_inbox(fr_event_manager *events, fr_entries *taken) {
    events->sync_points++;
    if (fr_journal_filled(&events->inbox)) {
        fr_mutex_lock(&events->lock);
        fr_journal_collect(&events->inbox, taken);
        fr_mutex_unlock(&events->lock);
    }
}

void fr_events_deliver(fr_event_manager *events, fr_entries *taken, fr_failure *failure) {
    fr_env *env = events->env;
    fr_journal_collect(&events->posts, taken);
    fr_scope outer;
    fr_scope *scope = fr_scope_enter(env, &outer, FR_IN_DELIVERY);
    for (const fr_link *link = fr_entries_sort(taken); link != NULL; link = link->next) {
        const posted_event *post = (const posted_event *)link;
        fr_sender *sender = fr_senders_claim_for_posts(events->senders);
        fr_sender_sign(sender, &fr_thread_slots, scope->depth);
        if (!call_listeners(events, scope, sender, post)) {
            fr_failure_note(failure, env, fr_driver_order(env));
        }
        fr_sender_release(sender);
        end_event(events, post);
    }
    fr_scope_leave(scope, &outer);
    fr_arena_clear(&taken->arena, &env->blocks);
    *taken = (fr_entries){0};
}

/* An event's `destroy` may post another. */
void fr_events_discard(fr_event_manager *events) {
    do {
        fr_entries posts = {0};
        fr_events_take_inbox(events, &posts);
        fr_journal_collect(&events->posts, &posts);
        for (const fr_link *link = fr_entries_sort(&posts); link != NULL; link = link->next) {
            end_event(events, (const posted_event *)link);
        }
        fr_arena_clear(&posts.arena, &events->env->blocks);
    } while (fr_journal_filled(&events->inbox));
}
