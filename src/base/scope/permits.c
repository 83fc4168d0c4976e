#include "base/scope/permits.h"

_Thread_local char fr_this_thread;
char fr_this_copy;

/* False if another worker has the place. */
static bool take_place(fr_permits *permits, fr_permit *permit, uintptr_t key) {
    fr_permit_holder *holder = &permits->workers[fr_holder_place(key)];
    uintptr_t nobody = 0;
    if (atomic_load_explicit(&holder->key, memory_order_relaxed) != nobody ||
        !atomic_compare_exchange_strong(&holder->key, &nobody, key)) {
        return false;
    }
    holder->permit = permit;
    return true;
}

static _Atomic uintptr_t *listed_key(fr_permit *permit, size_t place) {
    return &permit->keys[atomic_load_explicit(&permit->slots[place], memory_order_relaxed)];
}

void fr_permit_clear(fr_permit *permit) {
    for (size_t i = atomic_load_explicit(&permit->count, memory_order_relaxed); i > 0; i--) {
        atomic_store_explicit(listed_key(permit, i - 1), 0, memory_order_relaxed);
    }
    atomic_store_explicit(&permit->count, 0, memory_order_relaxed);
}

void fr_permit_withdraw(fr_permit *permit) {
    for (size_t i = atomic_load_explicit(&permit->count, memory_order_relaxed); i > 0; i--) {
        uintptr_t key = fr_thread_key();
        if (atomic_load_explicit(listed_key(permit, i - 1), memory_order_relaxed) == key) {
            atomic_compare_exchange_strong(listed_key(permit, i - 1), &key, 0);
        }
    }
}

void fr_permits_grant(fr_permits *permits, fr_permit *permit, fr_type type) {
    const uintptr_t key = fr_thread_key();
    if (permit != &permits->driver && fr_worker_permit(permits, key) == NULL &&
        !take_place(permits, permit, key)) {
        return;
    }
    uint8_t count = atomic_load_explicit(&permit->count, memory_order_relaxed);
    if (count == FR_PERMIT_TYPES) {
        fr_permit_clear(permit);
        count = 0;
    }
    const size_t slot = fr_permit_slot(type);
    if (fr_permit_slot_is_shared(type)) {
        atomic_store_explicit(&permit->pages[type % FR_ID_PAGE_SIZE],
                              (uint8_t)(type / FR_ID_PAGE_SIZE), memory_order_relaxed);
    }
    atomic_store_explicit(&permit->slots[count], (uint16_t)slot, memory_order_relaxed);
    atomic_store_explicit(&permit->count, (uint8_t)(count + 1), memory_order_relaxed);
    atomic_store_explicit(&permit->keys[slot], key, memory_order_relaxed);
}
