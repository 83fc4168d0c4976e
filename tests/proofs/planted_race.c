/* Shows that the pool hides no race from ThreadSanitizer. Two async callbacks meet on two threads
 * and write one variable, and CTest expects the report. With "apart" each writes a variable of its
 * own, and CTest expects silence, so the report is known to come from the planted write.
 *
 *   planted_race pass|range together|apart
 */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <freyr.h>

FR_TAG(Racer);

static struct { _Alignas(64) int value; } counters[2];
static bool apart;
/* Relaxed, so that meeting orders nothing. */
static atomic_uint threads_seen;

static bool both_threads_came(void) {
    return atomic_load_explicit(&threads_seen, memory_order_relaxed) == 3;
}

static void write_and_meet(uint32_t thread) {
    counters[apart ? thread : 0].value++;
    atomic_fetch_or_explicit(&threads_seen, 1U << thread, memory_order_relaxed);
    const clock_t give_up = clock() + (CLOCKS_PER_SEC / 10);
    while (!both_threads_came() && clock() < give_up) {
    }
}

static void race_in_view(const fr_view *view, void *context) {
    (void)context;
    write_and_meet(view->thread);
}

static void race_in_range(size_t begin, size_t end, uint32_t thread, void *context) {
    (void)begin;
    (void)end;
    (void)context;
    write_and_meet(thread);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: planted_race pass|range together|apart\n", stderr);
        return 2;
    }
    apart = strcmp(argv[2], "apart") == 0;
    fr_registry *registry = fr_registry_create(&(fr_registry_desc){.thread_count = 2});
    FR_SPAWN(registry, 8, FR_ZERO(Racer));
    fr_query *query =
        fr_query_get(registry, &(fr_query_desc){.terms = {FR_WITH(Racer)}, .batch_size = 1});
    /* The pool may keep work on the driver until it has seen that it is slow. */
    for (int attempt = 0; attempt < 30 && !both_threads_came(); attempt++) {
        atomic_store(&threads_seen, 0);
        if (strcmp(argv[1], "pass") == 0) {
            fr_query_each_async(query, race_in_view, FR_NO_CONTEXT);
            fr_registry_wait(registry);
        } else {
            fr_parallel_for(registry, 8, 1, race_in_range, NULL);
        }
    }
    fr_registry_destroy(registry);
    printf("%d writes\n", counters[0].value + counters[1].value);
    return both_threads_came() ? 0 : 1;
}
