#include "seeds.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef PROOFS_SANITIZED
#include <sanitizer/common_interface_defs.h>
#endif

static bool unfinished;
static uint64_t current_seed;

static void print_unfinished_seed(void) {
    if (unfinished) {
        fprintf(stderr, "Replay this failure with FREYR_TEST_SEED=%" PRIu64 "\n", current_seed);
    }
    unfinished = false;
}

int report_failed_seed(void **state) {
    (void)state;
    print_unfinished_seed();
    return 0;
}

bool replaying_seed(void) {
    return getenv("FREYR_TEST_SEED") != NULL && getenv("FREYR_TEST_SCALE") == NULL;
}

void for_each_seed(uint32_t count, void (*run)(uint64_t seed)) {
#ifdef PROOFS_SANITIZED
    /* A sanitizer ends the process before cmocka can tear the test down. */
    __sanitizer_set_death_callback(print_unfinished_seed);
#endif
    const char *text = getenv("FREYR_TEST_SEED");
    const uint64_t first = text != NULL ? strtoull(text, NULL, 10) : 1;
    const uint64_t total = replaying_seed() ? 1 : (uint64_t)count * test_scale();
    unfinished = true;
    for (uint64_t i = 0; i < total; i++) {
        current_seed = first + i;
        run(current_seed);
    }
    unfinished = false;
}
