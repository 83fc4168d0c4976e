/* The types that each thread has been found free to read, so that a get need not check again. A
 * permit ends whenever the answer could change: when its thread enters or leaves a scope, or goes
 * on to another pass; and the driver's also when it queues one, or another thread takes over.
 *
 * A thread finds its permit by a key, as reaching a thread-local variable may take a call. */
#ifndef FR_BASE_SCOPE_PERMITS_H
#define FR_BASE_SCOPE_PERMITS_H

#include "base/id_table.h"

#define FR_PERMIT_TYPES (FR_STRESS ? 2U : 63U)

/* Each type on the first page of ids has a slot of its own. The later pages share as many more. */
typedef struct fr_permit {
    /* By slot: its thread's key, or 0. Those that have the key are listed. */
    _Alignas(FR_CACHE_LINE) _Atomic uintptr_t keys[2 * FR_ID_PAGE_SIZE];
    _Atomic uint8_t count;
    _Atomic uint16_t slots[FR_PERMIT_TYPES];
    _Atomic uint8_t pages[FR_ID_PAGE_SIZE]; /* of the type that has each shared slot */
} fr_permit;

_Static_assert(FR_MAX_ID / FR_ID_PAGE_SIZE <= UINT8_MAX, "`pages` holds the number of any");

FR_INLINE bool fr_permit_slot_is_shared(fr_type type) {
    return type >= FR_ID_PAGE_SIZE;
}

FR_INLINE size_t fr_permit_slot(fr_type type) {
    return fr_permit_slot_is_shared(type) ? FR_ID_PAGE_SIZE + type % FR_ID_PAGE_SIZE : type;
}

/* Only the thread that has the key uses the permit. */
typedef struct fr_permit_holder {
    _Atomic uintptr_t key; /* 0 for nobody */
    fr_permit *permit;
} fr_permit_holder;

#define FR_HOLDER_BITS (FR_STRESS ? 1U : 8U)

/* All zeroes is none. */
typedef struct fr_permits {
    /* By the hash of a key. A worker that finds its place taken does without. */
    fr_permit_holder workers[1U << FR_HOLDER_BITS];
    fr_permit driver;
} fr_permits;

/* Only its address is used. */
extern FR_INTERNAL _Thread_local char fr_this_thread;
extern FR_INTERNAL char fr_this_copy;

/* It differs between threads, and between copies of the library. */
FR_INLINE uintptr_t fr_thread_key(void) {
#ifdef FR_HAS_THREAD_POINTER
    return fr_thread_pointer() + (uintptr_t)&fr_this_copy;
#else
    return (uintptr_t)&fr_this_thread;
#endif
}

FR_INLINE size_t fr_holder_place(uintptr_t key) {
    return (uint32_t)key * 0x9E3779B1U >> (32 - FR_HOLDER_BITS);
}

/* NULL unless that worker has one. */
FR_INLINE fr_permit *fr_worker_permit(const fr_permits *permits, uintptr_t key) {
    const fr_permit_holder *holder = &permits->workers[fr_holder_place(key)];
    return FR_LIKELY(atomic_load_explicit(&holder->key, memory_order_relaxed) == key)
               ? holder->permit
               : NULL;
}

FR_INLINE bool fr_permit_has(const fr_permit *permit, fr_type type, uintptr_t key) {
    return atomic_load_explicit(&permit->keys[fr_permit_slot(type)], memory_order_relaxed) == key &&
           (!fr_permit_slot_is_shared(type) ||
            atomic_load_explicit(&permit->pages[type % FR_ID_PAGE_SIZE], memory_order_relaxed) ==
                type / FR_ID_PAGE_SIZE);
}

/* Whether the calling thread has been granted the type. Any id will do. */
FR_INLINE bool fr_permits_cover(const fr_permits *permits, fr_type type) {
    const uintptr_t key = fr_thread_key();
    if (FR_LIKELY(fr_permit_has(&permits->driver, type, key))) {
        return true;
    }
    const fr_permit *permit = fr_worker_permit(permits, key);
    return permit != NULL && fr_permit_has(permit, type, key);
}

void fr_permit_clear(fr_permit *permit);

/* For the worker that has it, or for the driver. */
FR_INLINE void fr_permit_end(fr_permit *permit) {
    if (FR_UNLIKELY(atomic_load_explicit(&permit->count, memory_order_relaxed) > 0)) {
        fr_permit_clear(permit);
    }
}

/* Ends what it grants to the calling thread, though another may be taking it over. */
void fr_permit_withdraw(fr_permit *permit);

/* Lets the calling thread read the type. `permit` is that of its place in the pool. */
void fr_permits_grant(fr_permits *permits, fr_permit *permit, fr_type type);

#endif
