/* Runs a parallel pass, and the system of the plugin whose path is given. Succeeds only if every
 * entity earned what it should. */
#include "game.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void earn(const fr_view *view, void *context) {
    Coins *coins = FR_COLUMN_MUT(view, Coins);
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        coins[i].count++;
    }
}

static bool run_plugin(fr_registry *registry, const char *path) {
    void *plugin = dlopen(path, RTLD_NOW);
    if (plugin == NULL) {
        fprintf(stderr, "%s\n", dlerror());
        return false;
    }
    const fr_pipeline_desc pipeline = {.systems = {dlsym(plugin, "doubling_system")}};
    return fr_pipeline_register(registry, &pipeline, FR_APPEND, NULL) == FR_OK &&
           fr_registry_update(registry, 0) == FR_OK;
}

int main(int argc, char **argv) {
    const size_t players = 100000;
    const bool with_plugin = argc > 1;
    fr_registry *registry = fr_registry_create(&(fr_registry_desc){.thread_count = 2});
    fr_query *purses = FR_QUERY(registry, FR_WRITE(Coins));
    const bool ran = FR_SPAWN(registry, players, FR_VALUE(Coins, {2})) == FR_OK &&
                     fr_query_each_async(purses, earn, FR_NO_CONTEXT) == FR_OK &&
                     (!with_plugin || run_plugin(registry, argv[1]));

    size_t paid = 0;
    for (fr_view view = fr_query_begin(purses); fr_query_next(&view);) {
        const Coins *coins = FR_COLUMN(&view, Coins);
        for (uint32_t i = 0; i < view.count; i++) {
            paid += coins[i].count == (with_plugin ? 6 : 3) ? 1 : 0;
        }
    }
    fr_registry_destroy(registry);
    printf("%zu of %zu players were paid\n", paid, players);
    return ran && paid == players ? EXIT_SUCCESS : EXIT_FAILURE;
}
