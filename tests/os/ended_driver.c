/* A new thread may be given the memory of one that has ended, but not what that one was allowed. */
#include "ended_driver.h"

#include <dlfcn.h>

#include "fixture.h"

static void a_get_is_allowed_only_where_other_calls_of_the_driver_are(void **state) {
    (void)state;
    void *library = dlopen(GAME, RTLD_NOW);
    assert_non_null(library);
    const loaded_game *game = dlsym(library, "ended_driver_game");
    assert_non_null(game);
    const answers found = game->play();
    assert_true(found.heard);
    assert_int_equal(found.may_get, found.may_count);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_get_is_allowed_only_where_other_calls_of_the_driver_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
