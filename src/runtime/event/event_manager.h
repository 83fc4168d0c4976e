/* The event manager. Each type has a linked list of subscriptions, which deliveries walk without a
 * lock; everything that edits the lists takes one. A subscription that has ended stays linked until
 * the next flush, and is freed once no delivery can reach it (senders.h). */
#ifndef FR_RUNTIME_EVENT_EVENT_MANAGER_H
#define FR_RUNTIME_EVENT_EVENT_MANAGER_H

#include "base/owners.h"
#include "base/scope/journal.h"
#include "base/scope/report.h"
#include "runtime/event/senders.h"
#include "world/storage/component_manager.h"

typedef enum fr_subscription_state {
    FR_LISTENER_PENDING,
    FR_LISTENER_ACTIVE,
    FR_LISTENER_MUTED, /* its owner is going, and may still unsubscribe it */
    FR_LISTENER_EXPIRED
} fr_subscription_state;

typedef struct fr_subscription {
    fr_map_node node; /* by id, until it expires */
    _Atomic(struct fr_subscription *) next;
    _Atomic uintptr_t later; /* a hint for a delivery to fetch: a later one, perhaps freed; or 0 */
    _Atomic fr_subscription_state state;
    uint64_t id;
    uint64_t owner;
    fr_event_fn fn;
    void *context;
    struct fr_channel *channel;
    struct fr_subscription *previous;
    struct fr_subscription *next_waiting; /* for a flush, or to be freed */
    fr_chain_link owned;                  /* until it expires */
    bool is_unflushed;
} fr_subscription;

typedef struct fr_channel {
    _Atomic(fr_subscription *) first;
    atomic_size_t listeners; /* those that have not expired */
    fr_subscription *last;
    struct fr_channel *next;
} fr_channel;

typedef enum fr_owner_role {
    FR_OWNER_OTHER, /* a service, or nobody */
    FR_OWNER_PRESENTS,
    FR_OWNER_SIMULATES
} fr_owner_role;

struct fr_system_manager;

typedef struct fr_event_manager {
    fr_env *env;
    const fr_component_manager *components; /* for the hooks of placed types */
    fr_senders *senders;
    fr_id_table channels;
    _Atomic uint64_t latest_id;
    atomic_bool needs_flush;
    atomic_bool has_simulation; /* whether any pipeline is one, or left systems to destroy */
    fr_owner_role (*role_of)(const struct fr_system_manager *systems, uint64_t owner);
    const struct fr_system_manager *systems;
    uint64_t sync_points; /* so far: each takes the inbox once */
    fr_journal posts;     /* from the driver's callbacks and from async ones */
    fr_journal inbox;     /* from anywhere else: one lane, under `lock` */

    _Alignas(FR_CACHE_LINE) fr_mutex lock;
    fr_channel *all_channels;
    fr_map by_id;
    fr_owners owners;
    fr_subscription *unflushed; /* pending or expired */
    fr_subscription *unlinked;  /* since the senders were last noted */
    fr_subscription *draining;  /* before that */
} fr_event_manager;

/* Destroy the manager even if this fails. */
bool fr_events_init(fr_event_manager *events, fr_env *env);
void fr_events_destroy(fr_event_manager *events);

/* For any thread. `scope` is NULL outside the registry's callbacks. */
fr_result fr_events_subscribe(fr_event_manager *events, const fr_scope *scope, fr_type type,
                              fr_event_fn fn, void *context, fr_listener *listener);
/* Returns whether it was there. */
bool fr_events_unsubscribe(fr_event_manager *events, const fr_scope *scope, fr_listener listener);
/* Gives the type, or raises if it is unknown or another layout of its name has listeners. */
fr_result fr_events_check_type(const fr_event_manager *events, fr_type type,
                               const fr_type_entry **entry);

/* For the driver. */
void fr_events_mute_owned(fr_event_manager *events, uint64_t owner);
void fr_events_unsubscribe_owned(fr_event_manager *events, uint64_t owner);
void fr_events_trim(fr_event_manager *events);
void fr_events_flush_now(fr_event_manager *events);

static inline void fr_events_flush(fr_event_manager *events) {
    if (atomic_load_explicit(&events->needs_flush, memory_order_relaxed)) {
        fr_events_flush_now(events);
    }
}

#endif
