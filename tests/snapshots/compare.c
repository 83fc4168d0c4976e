/* Each way in which two worlds can differ is named, and changes the hash. */
#include <inttypes.h>
#include <math.h>

#include "sample.h"

static fr_difference difference_of(sample *s, fr_entity entity, fr_type type, const char *field) {
    fr_difference difference;
    assert_ok(fr_world_compare(s[0].r, s[1].r, &difference));
    assert_true(difference.found);
    assert_int_equal(difference.entity, entity);
    assert_int_equal(difference.type, type);
    assert_string_equal(difference.field, field);
    assert_int_not_equal(hash_of(s[0].r), hash_of(s[1].r));
    return difference;
}

static void assert_differ(sample *s, fr_entity entity, fr_type type, const char *field,
                          const char *text) {
    const fr_difference difference = difference_of(s, entity, type, field);
    assert_string_equal(difference.text, text);
}

static fr_entity create_in_both(sample *s, fr_type type) {
    const fr_value value = {type, NULL};
    fr_entity_create(s[0].r, &value, 1);
    return fr_entity_create(s[1].r, &value, 1);
}

static void it_names_the_first_entity_component_and_field(void **state) {
    sample *s = *state;
    create_in_both(s, FR_ID(Car));
    const fr_entity entity = create_in_both(s, FR_ID(Car));
    const fr_entity later = create_in_both(s, FR_ID(Box));
    assert_same_world(s[0].r, s[1].r);
    assert_ok(FR_ADD(s[1].r, later, Health, {0}));
    Car *car = FR_GET_MUT(s[1].r, entity, Car);
    car->fuel = 1;
    car->wheels[2].radius = 0.25f;
    ((char *)&car->wheels[1])[1] = 1; /* padding */
    assert_differ(
        s, entity, FR_ID(Car), "wheels[2].radius",
        "entity #1.1: Car.wheels[2].radius is 0 in the first world and 0.25 in the second");
    assert_same_world(s[1].r, s[1].r);
}

static void it_shows_text_and_values_that_print_alike(void **state) {
    sample *s = *state;
    const fr_entity entity = create_in_both(s, FR_ID(Car));
    FR_GET_MUT(s[0].r, entity, Car)->fuel = NAN;
    FR_GET_MUT(s[1].r, entity, Car)->fuel = NAN;
    assert_same_world(s[0].r, s[1].r);
    FR_GET_MUT(s[1].r, entity, Car)->fuel = copysign(NAN, -1);
    assert_differ(s, entity, FR_ID(Car), "fuel",
                  "entity #0.1: Car.fuel, whose bits differ, is nan in the first world and nan in "
                  "the second");
    FR_GET_MUT(s[1].r, entity, Car)->plate[3] = 'x';
    assert_differ(s, entity, FR_ID(Car), "plate[3]",
                  "entity #0.1: Car.plate[3] is '\\x00' in the first world and 'x' in the second");
    memcpy(FR_GET_MUT(s[0].r, entity, Car)->plate, "ab", 3);
    memcpy(FR_GET_MUT(s[1].r, entity, Car)->plate, "ac", 3);
    assert_differ(
        s, entity, FR_ID(Car), "plate[1]",
        "entity #0.1: Car.plate[1] is \"ab\" in the first world and \"ac\" in the second");
}

static void without_a_field_it_shows_bytes(void **state) {
    sample *s = *state;
    const fr_entity entity = create_in_both(s, FR_ID(Health));
    FR_GET_MUT(s[1].r, entity, Health)->points = 0x2a00;
    assert_differ(
        s, entity, FR_ID(Health), "",
        "entity #0.1: Health, from byte 1, is 00 00 00 in the first world and 2a 00 00 in "
        "the second");
    assert_ok(FR_ADD(s[0].r, entity, Box, box_of(&s[0].books, 7)));
    assert_ok(fr_entity_add(s[1].r, entity, &(fr_value)FR_ZERO(Box), 1));
    assert_differ(
        s, entity, FR_ID(Box), "",
        "entity #0.1: Box, from byte 0 of what `save` writes, is 07 00 00 00 in the first "
        "world and nothing in the second");
}

static void it_says_when_descriptions_are_to_blame(void **state) {
    sample *s = *state;
    const char *text =
        "entity #0.1: Position differs, and the two registries do not describe it alike";
    const fr_entity entity = create_in_both(s, FR_ID(Position));
    assert_ok(FR_DESCRIBE(s[1].r, Position, FR_FIELD(Position, x)));
    assert_differ(s, entity, FR_ID(Position), "", text);
    assert_ok(fr_component_unregister(s[1].r, FR_ID(Position)));
    assert_ok(
        fr_entity_add(s[1].r, entity, &(fr_value){fr_type_define("Position", 4, 4), NULL}, 1));
    assert_differ(s, entity, FR_ID(Position), "", text);
}

static void it_finds_missing_components_and_entities(void **state) {
    sample *s = *state;
    const fr_entity entity = create_in_both(s, FR_ID(Health));
    const fr_entity extra = fr_entity_create(s[1].r, NULL, 0);
    assert_differ(s, extra, 0, "",
                  "entity #1.1: what lives in its slot is none in the first world and #1.1 in the "
                  "second");
    assert_ok(FR_ADD(s[0].r, entity, Position, {0}));
    assert_differ(s, entity, FR_ID(Position), "",
                  "entity #0.1: Position is only in the first world");
    assert_ok(FR_ADD_TAG(s[1].r, entity, Enemy));
    assert_differ(s, entity, FR_ID(Enemy), "", "entity #0.1: Enemy is only in the second world");
    assert_ok(fr_entity_destroy(s[1].r, entity));
    FR_CREATE(s[1].r, FR_ZERO(Health));
    difference_of(s, entity, 0, "");
}

static void it_finds_parents_and_the_order_of_children(void **state) {
    sample *s = *state;
    const fr_entity parent = create_in_both(s, FR_ID(Enemy));
    const fr_entity children[] = {create_in_both(s, FR_ID(Enemy)), create_in_both(s, FR_ID(Enemy))};
    assert_ok(fr_entity_set_parent(s[0].r, children[0], parent));
    assert_differ(s, children[0], 0, "",
                  "entity #1.1: its parent is #0.1 in the first world and none in the second");
    assert_ok(fr_entity_set_parent(s[0].r, children[1], parent));
    assert_ok(fr_entity_set_parent(s[1].r, children[1], parent));
    assert_ok(fr_entity_set_parent(s[1].r, children[0], parent));
    assert_differ(
        s, children[0], 0, "",
        "entity #1.1: its next sibling is #2.1 in the first world and none in the second");
}

static void it_finds_resources(void **state) {
    sample *s = *state;
    create_in_both(s, FR_ID(Health));
    assert_ok(FR_SET_RESOURCE(s[1].r, Wheel, {.bolts = 4}));
    assert_differ(s, FR_NO_ENTITY, FR_ID(Wheel), "", "resource Wheel is only in the second world");
    assert_ok(FR_SET_RESOURCE(s[0].r, Wheel, {.bolts = 3}));
    assert_differ(s, FR_NO_ENTITY, FR_ID(Wheel), "bolts",
                  "resource Wheel.bolts is 3 in the first world and 4 in the second");
}

static void it_finds_the_order_of_rows_and_of_the_free_list(void **state) {
    sample *s = *state;
    const fr_entity first = create_in_both(s, FR_ID(Enemy));
    const fr_entity second = create_in_both(s, FR_ID(Enemy));
    assert_ok(FR_REMOVE(s[1].r, first, Enemy));
    assert_ok(FR_ADD_TAG(s[1].r, first, Enemy));
    assert_differ(s, first, 0, "",
                  "entity #0.1: its row is 0 in the first world and 1 in the second");
    for (size_t i = 0; i < 2; i++) {
        assert_ok(fr_entity_destroy(s[i].r, first));
        assert_ok(fr_entity_destroy(s[1 - i].r, second));
    }
    assert_differ(s, FR_NO_ENTITY, 0, "",
                  "entry 0 of the free list is #0.2 in the first world and #1.2 in the second");
}

static void it_agrees_with_the_hash_after_any_one_change(void **state) {
    sample *s = *state;
    uint64_t seed = 1;
    int differences = 0;
    populate(s);
    for (uint32_t step = 0; step < 400 * test_scale(); step++) {
        assert_ok(fr_snapshot_take(s[0].r, s->snapshot));
        assert_ok(fr_snapshot_restore(s[1].r, s->snapshot));
        const uint64_t step_seed = seed;
        churn(s, &seed, 1);
        fr_difference difference;
        assert_ok(fr_world_compare(s[0].r, s[1].r, &difference));
        if (difference.found != (hash_of(s[0].r) != hash_of(s[1].r))) {
            fail_msg("step %u, seed %" PRIu64 ": \"%s\"", step, step_seed, difference.text);
        }
        differences += difference.found;
    }
    assert_true(differences > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(it_names_the_first_entity_component_and_field),
        SAMPLE_TEST(it_shows_text_and_values_that_print_alike),
        SAMPLE_TEST(without_a_field_it_shows_bytes),
        SAMPLE_TEST(it_says_when_descriptions_are_to_blame),
        SAMPLE_TEST(it_finds_missing_components_and_entities),
        SAMPLE_TEST(it_finds_parents_and_the_order_of_children),
        SAMPLE_TEST(it_finds_resources),
        SAMPLE_TEST(it_finds_the_order_of_rows_and_of_the_free_list),
        SAMPLE_TEST(it_agrees_with_the_hash_after_any_one_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
