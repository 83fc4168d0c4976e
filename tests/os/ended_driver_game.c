#include "ended_driver.h"

#include <freyr.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct Fuel {
    int litres;
} Fuel;

FR_TYPE(Fuel);

static fr_entity tank;

static void ignore_error(void *context, fr_result result, const char *message) {
    (void)context, (void)result, (void)message;
}

static void hear(fr_registry *registry, const void *event, void *context) {
    (void)event;
    answers *found = context;
    found->heard = true;
    found->may_get = FR_GET(registry, tank, Fuel) != NULL;
    found->may_count = fr_entity_count(registry) == 1;
}

static void *drive(void *registry) {
    return fr_entity_count(registry) == 1 ? (void *)FR_GET((fr_registry *)registry, tank, Fuel)
                                          : NULL;
}

/* The blocks keep its thread-local variables from lying where those of the ended thread did. */
static void *send_event(void *registry) {
    void *volatile blocks[512];
    for (size_t i = 0; i < 512; i++) {
        blocks[i] = malloc(16 * (i + 1));
    }
    (void)FR_SEND((fr_registry *)registry, Fuel, {1});
    for (size_t i = 0; i < 512; i++) {
        free(blocks[i]);
    }
    return NULL;
}

static void run(void *(*function)(void *), fr_registry *registry) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, registry) == 0) {
        pthread_join(thread, NULL);
    }
}

static answers play(void) {
    answers found = {0};
    fr_registry *registry =
        fr_registry_create(&(fr_registry_desc){.thread_count = 1, .on_error = ignore_error});
    tank = FR_CREATE(registry, FR_VALUE(Fuel, {1}));
    if (fr_event_subscribe(registry, FR_ID(Fuel), hear, &found, NULL) == FR_OK) {
        run(drive, registry);
        run(send_event, registry);
    }
    fr_registry_destroy(registry);
    return found;
}

const loaded_game ended_driver_game = {play};
