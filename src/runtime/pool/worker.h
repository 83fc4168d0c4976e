/* One thread of the pool: its ring of tasks, and the place where it sleeps. */
#ifndef FR_RUNTIME_POOL_WORKER_H
#define FR_RUNTIME_POOL_WORKER_H

#include "base/os.h"
#include "runtime/pool/ring.h"
#include "runtime/pool/shared.h"

/* A power of two. The ring holds one task fewer. */
#define FR_RING_SIZE 64U

typedef struct fr_task {
    fr_job *job;
    size_t begin;
    size_t end;
} fr_task;

typedef struct fr_worker {
    _Alignas(FR_CACHE_LINE) ck_ring_t ring;
    fr_task tasks[FR_RING_SIZE];
    _Alignas(FR_CACHE_LINE) atomic_bool asleep;
    fr_mutex lock;
    fr_condition woken;
    fr_os_thread os_thread;
    _Alignas(FR_CACHE_LINE) fr_pool_shared *pool;
    uint32_t index;
    uint32_t random;
    uint64_t light_sleep; /* in nanoseconds: how long its next sleep may be light */
    uint64_t woke_at;
} fr_worker;

void fr_worker_init(fr_worker *worker, fr_pool_shared *pool, uint32_t index);
void fr_worker_destroy(fr_worker *worker);

/* False if the ring is full. */
bool fr_worker_give(fr_worker *worker, fr_task *task);
/* From its own ring or, failing that, another's. False if all are empty. */
bool fr_worker_take(fr_worker *worker, fr_task *task);

/* Spins briefly, then sleeps, until the epoch is no longer `seen` or, for the driver, the pool is
 * no longer busy. Whoever changes one of those calls fr_worker_wake afterwards. */
void fr_worker_idle(fr_worker *worker, unsigned seen);
void fr_worker_wake(fr_worker *worker);

#endif
