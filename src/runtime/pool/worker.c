#include "runtime/pool/worker.h"

#include "base/bytes.h"

/* About what falling asleep and being woken would cost. */
#define SPIN_NANOSECONDS ((uint64_t)(FR_STRESS ? 2000 : 50000))
#define SPINS_PER_YIELD 64
/* In nanoseconds. A longer sleep is taken for the wait between two frames. */
#define LONGEST_LIGHT_SLEEP ((uint64_t)4000000)
/* Light sleep for this many times as long costs about as much as being awake did. */
#define LIGHT_SLEEP_PER_WAKING 12U

CK_RING_PROTOTYPE(task, fr_task)

/* ThreadSanitizer cannot see the ring's own synchronisation, so it is told to ignore the ring's
 * slots. The job's `dealt` flag shows it the hand-off, and races between tasks stay visible. */
#if FR_TSAN
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);
#define ANNOTATE(edge)                                                                             \
    (AnnotateIgnoreReads##edge(__FILE__, __LINE__), AnnotateIgnoreWrites##edge(__FILE__, __LINE__))
#else
#define ANNOTATE(edge) (void)0
#endif

void fr_worker_init(fr_worker *worker, fr_pool_shared *pool, uint32_t index) {
    atomic_init(&worker->asleep, false);
    ck_ring_init(&worker->ring, FR_RING_SIZE);
    fr_mutex_init(&worker->lock);
    fr_condition_init(&worker->woken);
    worker->pool = pool;
    worker->index = index;
    worker->random = index;
    worker->light_sleep = 0;
    worker->woke_at = 0;
}

void fr_worker_destroy(fr_worker *worker) {
    fr_mutex_destroy(&worker->lock);
    fr_condition_destroy(&worker->woken);
}

bool fr_worker_give(fr_worker *worker, fr_task *task) {
    ANNOTATE(Begin);
    const bool given = ck_ring_enqueue_mpmc_task(&worker->ring, worker->tasks, task);
    ANNOTATE(End);
    return given;
}

static bool take_from(fr_worker *victim, fr_task *task) {
    ANNOTATE(Begin);
    const bool taken = ck_ring_dequeue_mpmc_task(&victim->ring, victim->tasks, task);
    ANNOTATE(End);
    /* Acquire: pairs with the release that ends the deal. A task taken in the middle of one waits,
     * so that its thread sees the new epoch, and wakes others, before it gets busy. */
    while (taken && !atomic_load_explicit(&task->job->dealt, memory_order_acquire)) {
        fr_os_yield();
    }
    return taken;
}

bool fr_worker_take(fr_worker *worker, fr_task *task) {
    if (take_from(worker, task)) {
        return true;
    }
    fr_pool_shared *pool = worker->pool;
    const uint32_t rings = atomic_load_explicit(&pool->helpers, memory_order_relaxed) + 1;
    worker->random = worker->random * 1664525U + 1013904223U;
    uint32_t victim = (worker->random >> 16) * rings >> 16;
    for (uint32_t tried = 0; tried < rings; tried++) {
        if (victim != worker->index && take_from(&pool->workers[victim], task)) {
            return true;
        }
        victim = victim + 1 < rings ? victim + 1 : 0;
    }
    return false;
}

static bool has_news(const fr_worker *worker, unsigned seen) {
    return atomic_load(&worker->pool->epoch) != seen ||
           (worker->index == 0 && !atomic_load(&worker->pool->busy));
}

static bool spin(const fr_worker *worker, unsigned seen) {
    uint64_t deadline = 0;
    for (;;) {
        for (int i = 0; i < SPINS_PER_YIELD; i++) {
            if (has_news(worker, seen)) {
                return true;
            }
            ck_pr_stall();
        }
        const uint64_t now = fr_os_now();
        deadline = deadline != 0 ? deadline : now + SPIN_NANOSECONDS;
        if (now >= deadline) {
            return false;
        }
        /* The thread being waited for may be queued behind this one on the same core. */
        fr_os_yield();
    }
}

/* A core that has been idle for some hundreds of microseconds may run at two thirds of its speed
 * for a while. So a thread that expects more work soon sleeps lightly, in brief waits. Only a
 * waker ends its sleep, as a job may be too small to repay this thread. */
static void sleep_until_woken(fr_worker *worker, uint64_t light_until) {
    while (atomic_load(&worker->asleep)) {
        if (fr_os_now() < light_until) {
            fr_condition_wait_briefly(&worker->woken, &worker->lock);
        } else {
            fr_condition_wait(&worker->woken, &worker->lock);
        }
    }
}

/* Light sleep covers the pauses within recent frames, and dies away where there are none. */
static uint64_t next_light_sleep(uint64_t light_sleep, uint64_t slept) {
    if (slept < LONGEST_LIGHT_SLEEP) {
        return fr_max64(light_sleep, fr_min64(2 * slept, LONGEST_LIGHT_SLEEP));
    }
    return light_sleep > SPIN_NANOSECONDS ? light_sleep / 4 * 3 : 0;
}

/* All sequentially consistent: the sleeper writes `asleep` and reads the news, the waker writes the
 * news and reads `asleep`, so at least one of them sees the other. */
void fr_worker_idle(fr_worker *worker, unsigned seen) {
    if (spin(worker, seen)) {
        return;
    }
    const uint64_t began = fr_os_now();
    const uint64_t light_until =
        began + fr_min64(worker->light_sleep, (began - worker->woke_at) * LIGHT_SLEEP_PER_WAKING);
    fr_mutex_lock(&worker->lock);
    atomic_store(&worker->asleep, true);
    while (!has_news(worker, seen)) {
        sleep_until_woken(worker, light_until);
        atomic_store(&worker->asleep, true);
    }
    atomic_store(&worker->asleep, false);
    fr_mutex_unlock(&worker->lock);
    worker->woke_at = fr_os_now();
    worker->light_sleep = next_light_sleep(worker->light_sleep, worker->woke_at - began);
}

/* Whoever clears `asleep` does the waking, and others need not. */
void fr_worker_wake(fr_worker *worker) {
    if (atomic_load(&worker->asleep) && atomic_exchange(&worker->asleep, false)) {
        /* Once the lock is free the sleeper is waiting, and it need not wake into a held lock. */
        fr_mutex_lock(&worker->lock);
        fr_mutex_unlock(&worker->lock);
        fr_condition_signal(&worker->woken);
    }
}
