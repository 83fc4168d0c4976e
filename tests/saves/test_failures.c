/* Misuse, limits, failing hooks and failing allocations: an error by name, and nothing lost. */
#include <stdlib.h>

#include "forge.h"
#include "game.h"
#include "place.h"

static void null_arguments_are_named(void **state) {
    (void)state;
    game g;
    fr_registry *r = game_open(&g, (fr_registry_desc){0});
    fr_bytes bytes = {0};
    assert_result(fr_world_save(NULL, &bytes), FR_ERROR_ARGUMENT);
    assert_result(fr_world_save_file(NULL, "unused.sav"), FR_ERROR_ARGUMENT);
    assert_result(fr_world_load(NULL, "", 1, NULL), FR_ERROR_ARGUMENT);
    assert_result(fr_world_load_file(NULL, "unused.sav", NULL), FR_ERROR_ARGUMENT);
    assert_last_error(FR_ERROR_ARGUMENT, "registry");
    assert_result(fr_world_load(r, NULL, 1, NULL), FR_ERROR_ARGUMENT);
    assert_last_error(FR_ERROR_ARGUMENT, "data");
    assert_result(fr_world_save_file(r, NULL), FR_ERROR_ARGUMENT);
    assert_result(fr_world_load_file(r, NULL, NULL), FR_ERROR_ARGUMENT);
    assert_last_error(FR_ERROR_ARGUMENT, "path");
    assert_int_equal(g.f.errors, 3);

    assert_ok(fr_world_save(r, NULL));
    assert_ok(fr_world_save(r, &bytes));
    fr_bytes_release(NULL, &bytes);
    assert_last_error(FR_ERROR_ARGUMENT, "registry");
    assert_non_null(bytes.data);
    bytes.size = 1;
    fr_bytes_release(r, &bytes);
    fr_bytes_release(r, &bytes);
    fr_bytes_release(r, NULL);
    assert_int_equal(g.f.errors, 3);
    game_close(&g);
}

typedef struct attempts {
    fr_bytes save;
    int refused;
} attempts;

static void try_each_call(fr_registry *registry, void *context) {
    attempts *tried = context;
    const char *nowhere = "no such folder/unused.sav";
    tried->refused = (fr_world_save(registry, NULL) == FR_ERROR_STATE) +
                     (fr_world_save_file(registry, nowhere) == FR_ERROR_STATE) +
                     (fr_world_load(registry, "", 1, NULL) == FR_ERROR_STATE) +
                     (fr_world_load_file(registry, nowhere, NULL) == FR_ERROR_STATE);
    fr_bytes_release(registry, &tried->save);
}

static void the_calls_need_a_place_where_a_sync_point_can_run(void **state) {
    (void)state;
    for (place where = 0; where < PLACE_COUNT; where++) {
        fixture f;
        fr_registry *r = fixture_open(&f, (fr_registry_desc){.thread_count = 2});
        attempts tried = {.refused = -1};
        assert_ok(fr_world_save(r, &tried.save));
        run_in(r, where, try_each_call, &tried);
        if (tried.refused != (where > PLACE_HOOK ? 4 : 0) || tried.save.data != NULL) {
            fail_msg("%d calls were refused in %s", tried.refused, place_name(where));
        }
        fixture_close(&f);
    }
}

static void an_owning_type_without_save_is_refused_by_name(void **state) {
    (void)state;
    game g;
    fr_registry *r = game_open(&g, (fr_registry_desc){0});
    const fr_bytes labelled = game_save();
    assert_ok(FR_DESCRIBE(r, Label, FR_FIELD(Label, length)));
    assert_ok(fr_world_save(r, NULL)); /* there is no value of it yet */

    const fr_entity entity = FR_CREATE(r, FR_VALUE(Label, label_new(&g, "pointer")));
    fr_bytes bytes = labelled;
    assert_result(fr_world_save(r, &bytes), FR_ERROR_STATE);
    assert_last_error(FR_ERROR_STATE, "Label owns something");
    assert_null(bytes.data);
    assert_ok(fr_entity_destroy(r, entity));
    assert_ok(FR_SET_RESOURCE(r, Label, label_new(&g, "pointer")));
    assert_result(fr_world_save(r, &bytes), FR_ERROR_STATE);

    /* Nor does a load make one up: its `destroy` asserts that a length comes with a text. */
    assert_result(fr_world_load(r, labelled.data, labelled.size, NULL), FR_ERROR_FORMAT);
    assert_last_error(FR_ERROR_FORMAT, "Label owns something, and has no `load`");
    assert_ok(
        fr_world_load(r, labelled.data, labelled.size, &(fr_load_desc){.skip_unknown = true}));
    assert_int_equal(FR_RESOURCE(r, Label)->length, 0);
    free(labelled.data);
    game_close(&g);
}

static void a_save_with_too_many_entities_is_refused(void **state) {
    (void)state;
    const fr_bytes bytes = game_save();
    /* A replacing load also needs room for the two free slots. */
    for (uint32_t most = GAME_ENTITIES - 1; most <= GAME_ENTITIES + 2; most++) {
        game g;
        fr_registry *r = game_open(&g, (fr_registry_desc){.max_entities = most});
        assert_result(fr_world_load(r, bytes.data, bytes.size, &(fr_load_desc){.merge = true}),
                      most >= GAME_ENTITIES ? FR_OK : FR_ERROR_LIMIT);
        assert_result(fr_world_load(r, bytes.data, bytes.size, NULL),
                      most == GAME_ENTITIES + 2 ? FR_OK : FR_ERROR_LIMIT);
        assert_last_error(FR_ERROR_LIMIT, "max_entities");
        game_close(&g);
    }
    free(bytes.data);
}

static void a_failed_load_does_not_claim_the_names_of_its_types(void **state) {
    (void)state;
    assert_int_not_equal(fr_type_define("Claimed", 4, 4), 0);
    const fr_bytes bytes = forge("#TYPE 2 'Claimed b1 4 'Wheel b2 1 'flat b1 1 b1 #SLOT 1 1 0 "
                                 "#ROWS 1 1 0 2 0 7 1 b2 #TREE 0 #RSRC 0 #TIME 0");
    game g;
    fr_registry *r = game_open(&g, (fr_registry_desc){0});
    assert_result(fr_world_load(r, bytes.data, bytes.size, NULL), FR_ERROR_FORMAT);
    const fr_value wider = {fr_type_define("Claimed", 8, 8), NULL};
    assert_int_not_equal(fr_entity_create(r, &wider, 1), FR_NO_ENTITY);
    free(bytes.data);
    game_close(&g);
}

typedef enum operation {
    SAVE,
    REPLACE,
    MERGE,
    REPLACE_FROM_FILE,
    OPERATIONS
} operation;

/* A game unlike the saved one, with change ticks and a removal log to keep right. */
static fr_registry *open_busy_game(game *g, operation what) {
    fr_registry *r = game_open(g, (fr_registry_desc){.chunk_capacity = 2});
    assert_non_null(FR_QUERY(r, FR_CHANGED(Position)));
    assert_ok(fr_component_removed(r, FR_ID(Position), NULL, NULL));
    FR_CREATE(r, FR_ZERO(Position), FR_VALUE(Label, label_new(g, "kept")));
    FR_CREATE(r, FR_ZERO(Position), FR_ZERO(Enemy));
    if (what == SAVE) {
        game_fill(g);
        static char long_text[5000];
        for (size_t i = 0; i + 1 < sizeof long_text; i++) {
            long_text[i] = 'x';
        }
        FR_CREATE(r, FR_VALUE(Label, label_new(g, long_text)));
    }
    return r;
}

static fr_result perform(fr_registry *r, operation what, fr_bytes save) {
    if (what == REPLACE_FROM_FILE) {
        return fr_world_load_file(r, SAVES_FOLDER "/version1.sav", NULL);
    }
    return what == SAVE
               ? fr_world_save(r, NULL)
               : fr_world_load(r, save.data, save.size, &(fr_load_desc){.merge = what == MERGE});
}

/* False once `nth` is past the last allocation or hook call. */
static bool fail_nth(operation what, fr_bytes save, fr_result failure, int nth, uint64_t expected) {
    game g;
    fr_registry *r = open_busy_game(&g, what);
    const fr_bytes before = save_of(r);
    const int labels = g.labels;
    if (failure == FR_ERROR_MEMORY) {
        g.f.heap.fail_at = g.f.heap.allocations + (size_t)nth;
    } else {
        g.failing_call = g.hook_calls + nth;
    }
    const fr_result result = perform(r, what, save);
    const bool reached = failure == FR_ERROR_MEMORY ? g.f.heap.allocations >= g.f.heap.fail_at
                                                    : g.hook_calls >= g.failing_call;
    g.f.heap.fail_at = 0;
    g.failing_call = 0;
    /* A hash table does without its memory, but no hook's failure may get lost. */
    if (result != FR_OK || (reached && failure == FR_ERROR_USER)) {
        assert_result(result, failure);
        assert_last_error(failure, failure == FR_ERROR_MEMORY ? "out of memory" : "hook of Label");
        assert_int_equal(g.labels, labels);
        assert_saves_as(r, before);
        assert_ok(perform(r, what, save));
    }
    assert_int_equal(hash_of(r), expected);
    free(before.data);
    game_close(&g);
    return reached;
}

static void fail_each(fr_result failure) {
    const fr_bytes save = game_save();
    for (operation what = 0; what < OPERATIONS; what++) {
        game g;
        assert_ok(perform(open_busy_game(&g, what), what, save));
        const uint64_t expected = hash_of(g.registry);
        game_close(&g);
        int nth = 1;
        while (fail_nth(what, save, failure, nth, expected)) {
            nth++;
        }
        assert_true(nth > 3);
    }
    free(save.data);
}

static void each_allocation_can_fail(void **state) {
    (void)state;
    fail_each(FR_ERROR_MEMORY);
}

static void each_call_of_a_hook_can_fail(void **state) {
    (void)state;
    fail_each(FR_ERROR_USER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_arguments_are_named),
        cmocka_unit_test(the_calls_need_a_place_where_a_sync_point_can_run),
        cmocka_unit_test(an_owning_type_without_save_is_refused_by_name),
        cmocka_unit_test(a_save_with_too_many_entities_is_refused),
        cmocka_unit_test(a_failed_load_does_not_claim_the_names_of_its_types),
        cmocka_unit_test(each_allocation_can_fail),
        cmocka_unit_test(each_call_of_a_hook_can_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
