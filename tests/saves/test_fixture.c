/* version1.sav must load for ever: never change it, or what this file expects of it.
 *
 * It is the world of game_fill, with a retired slot added at index 11, and an optional section,
 * "note", after the others. */
#include <stdlib.h>

#include "forge.h"
#include "game.h"

#define FIXTURE SAVES_FOLDER "/version1.sav"
#define HANDLE(index, generation) ((fr_entity)(generation) << 32 | (index))

#define BARE HANDLE(0, 2)
#define HERO HANDLE(2, 1)
#define RIVAL HANDLE(3, 1)
#define GRUNT HANDLE(4, 1)
#define CAR HANDLE(6, 1)
#define SIGN HANDLE(7, 1)
#define BLANK_SIGN HANDLE(8, 1)
#define EMPTY_SIGN HANDLE(9, 1)
#define PREFAB HANDLE(10, 1)

static int set_up(void **state) {
    game *g = malloc(sizeof *g);
    assert_non_null(g);
    assert_ok(fr_world_load_file(game_open(g, (fr_registry_desc){0}), FIXTURE, NULL));
    *state = g;
    return 0;
}

static int tear_down(void **state) {
    game_close(*state);
    free(*state);
    return 0;
}

static void it_has_its_handles_rows_and_free_list(void **state) {
    fr_registry *r = ((game *)*state)->registry;
    const fr_entity alive[] = {BARE, HERO, RIVAL, GRUNT, CAR, SIGN, BLANK_SIGN, EMPTY_SIGN, PREFAB};
    fr_entity found[COUNT_OF(alive)];
    assert_int_equal(fr_entity_list(r, found, COUNT_OF(found)), COUNT_OF(alive));
    assert_memory_equal(found, alive, sizeof alive);
    assert_int_equal(fr_query_entities(FR_QUERY(r, FR_READ(Position)), found, 3), 3);
    assert_memory_equal(found, ((fr_entity[]){GRUNT, RIVAL, HERO}), 3 * sizeof *found);
    assert_false(fr_archetype_of(r, BARE, NULL));

    assert_int_equal(fr_entity_create(r, NULL, 0), HANDLE(5, 2));
    assert_int_equal(fr_entity_create(r, NULL, 0), HANDLE(1, 2));
    assert_int_equal(fr_entity_create(r, NULL, 0), HANDLE(12, 1));
}

static void it_has_its_values(void **state) {
    fr_registry *r = ((game *)*state)->registry;
    const Stats *stats = FR_GET(r, HERO, Stats);
    assert_true(stats->alive && stats->f32 == -2.5f && stats->f64 == 0.1);
    assert_true(stats->i8 == -8 && stats->i16 == -1600 && stats->i32 == -320000 &&
                stats->i64 == INT64_MIN);
    assert_true(stats->u8 == 200 && stats->u16 == 60000 && stats->u32 == 4000000000U &&
                stats->u64 == UINT64_MAX);
    assert_string_equal(stats->name, "Freyr");
    const Position *position = FR_GET(r, GRUNT, Position);
    assert_true(position->x == 7 && position->y == 8 && position->z == 9);

    const Car *car = FR_GET(r, CAR, Car);
    assert_true(car->gear == 3 && car->seats[0] == HERO && car->seats[1] == FR_NO_ENTITY);
    assert_true(car->wheels[0].flat && car->wheels[0].radius == 0.5f &&
                car->wheels[0].maker == RIVAL);
    assert_true(!car->wheels[1].flat && car->wheels[1].radius == 0.75f &&
                car->wheels[1].maker == HANDLE(1, 1));
    assert_memory_equal(FR_GET(r, CAR, Blob), (&(Blob){{0xdeadbeef, 7}}), sizeof(Blob));
    assert_true(FR_HAS(r, RIVAL, Enemy) && FR_HAS(r, CAR, fr_disabled) &&
                FR_HAS(r, PREFAB, fr_prefab));

    assert_string_equal(FR_GET(r, SIGN, Label)->text, "Alfheim");
    assert_string_equal(FR_GET(r, EMPTY_SIGN, Label)->text, "");
    assert_null(FR_GET(r, BLANK_SIGN, Label)->text);
}

static void it_has_its_hierarchy_resources_and_accumulators(void **state) {
    const game *g = *state;
    fr_registry *r = g->registry;
    assert_int_equal(fr_entity_first_child(r, CAR), SIGN);
    assert_int_equal(fr_entity_next_sibling(r, SIGN), HERO);
    assert_int_equal(fr_entity_next_sibling(r, HERO), FR_NO_ENTITY);
    assert_int_equal(fr_entity_parent(r, BARE), HERO);

    assert_true(FR_RESOURCE(r, Wheel)->radius == 9 && FR_RESOURCE(r, Wheel)->maker == CAR);
    assert_memory_equal(FR_RESOURCE(r, Blob), (&(Blob){{1, 2}}), sizeof(Blob));
    assert_string_equal(FR_RESOURCE(r, Label)->text, "Level 1");

    assert_true(alpha_of(r, g->physics) == 0.25f);
    assert_true(alpha_of(r, g->ai[0]) == 0.5625f);
    assert_true(alpha_of(r, g->ai[1]) == 0.125f);
}

/* Holds while the library writes version 1, and shows that every platform writes the same. */
static void it_is_saved_again_as_it_was_but_for_the_note(void **state) {
    const fr_bytes file = read_whole_file(FIXTURE);
    const size_t note_bytes = 12 + sizeof "version 1";
    const fr_bytes expected = forge_wrap((const char *)file.data + HEADER_BYTES,
                                         file.size - HEADER_BYTES - note_bytes - CHECKSUM_BYTES);
    assert_saves_as(((game *)*state)->registry, expected);
    free(expected.data);
    free(file.data);
}

#define LOADED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        LOADED(it_has_its_handles_rows_and_free_list),
        LOADED(it_has_its_values),
        LOADED(it_has_its_hierarchy_resources_and_accumulators),
        LOADED(it_is_saved_again_as_it_was_but_for_the_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
