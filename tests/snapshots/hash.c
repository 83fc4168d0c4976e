/* What the world hash covers, and what it is blind to. compare.c has more worlds that differ. */
#include <stdlib.h>

#include "sample.h"

/* Players' replays hold such numbers, so this one is the same on every platform, for good. */
static void a_known_world_has_a_known_hash(void **state) {
    sample *s = *state;
    populate(s);
    assert_int_equal(hash_of(s->r), 0x0bbae8484d0a6d6eU);
}

static void threads_and_chunks_make_no_difference(void **state) {
    (void)state;
    static const uint32_t capacities[] = {0, 1, 7, 64};
    uint64_t hashes[COUNT_OF(capacities)];
    for (uint32_t i = 0; i < COUNT_OF(capacities); i++) {
        sample s;
        sample_open(&s, (fr_registry_desc){.thread_count = i + 1, .chunk_capacity = capacities[i]});
        uint64_t seed = 11;
        churn(&s, &seed, 1000);
        hashes[i] = hash_of(s.r);
        assert_int_equal(hashes[i], hashes[0]);
        sample_close(&s);
    }
}

static void history_and_time_make_no_difference(void **state) {
    sample *s = *state;
    assert_ok(FR_SET_RESOURCE(s[0].r, Health, {1}));
    assert_ok(FR_SET_RESOURCE(s[0].r, Position, {0}));
    assert_ok(FR_SET_RESOURCE(s[1].r, Position, {0}));
    assert_ok(FR_SET_RESOURCE(s[1].r, Health, {1}));
    FR_CREATE(s[0].r, FR_ZERO(Health));
    FR_CREATE(s[0].r, FR_ZERO(Enemy));
    const fr_entity first = FR_CREATE(s[1].r, FR_ZERO(Car));
    const fr_entity second = FR_CREATE(s[1].r, FR_ZERO(Enemy));
    assert_ok(FR_ADD(s[1].r, first, Health, {0}));
    assert_ok(FR_REMOVE(s[1].r, first, Car));
    assert_ok(fr_entity_set_parent(s[1].r, second, first));
    assert_ok(fr_entity_set_parent(s[1].r, second, FR_NO_ENTITY));
    assert_ok(fr_pipeline_register(s[1].r, &(fr_pipeline_desc){.rate = 1}, FR_APPEND, NULL));
    assert_ok(fr_registry_update(s[1].r, 0.5f));
    assert_same_world(s[0].r, s[1].r);
}

static void mark(bool *covered, const void *base, const void *field, size_t size) {
    memset(covered + ((const char *)field - (const char *)base), true, size);
}

static void each_byte_of_a_field_counts_and_no_other(void **state) {
    sample *s = *state;
    Car car;
    make_car(&car, 0);
    bool covered[sizeof car] = {false};
    mark(covered, &car, car.plate, sizeof car.plate);
    mark(covered, &car, &car.gear, sizeof car.gear);
    mark(covered, &car, &car.parked, sizeof car.parked);
    mark(covered, &car, &car.fuel, sizeof car.fuel);
    for (const Wheel *wheel = car.wheels; wheel < car.wheels + 3; wheel++) {
        mark(covered, &car, &wheel->bolts, sizeof wheel->bolts);
        mark(covered, &car, &wheel->radius, sizeof wheel->radius);
        mark(covered, &car, &wheel->maker, sizeof wheel->maker);
    }
    fr_entity last = FR_NO_ENTITY;
    for (int i = 0; i < 2 * 200; i++) {
        make_car(&car, i);
        last = fr_entity_create(s[i % 2].r, &(fr_value){FR_ID(Car), &car}, 1);
    }
    const uint64_t hash = hash_of(s[0].r);
    for (size_t at = 0; at < sizeof car; at++) {
        fr_difference difference;
        ((uint8_t *)FR_GET_MUT(s[1].r, last, Car))[at] ^= 1;
        assert_int_equal(hash_of(s[1].r) != hash, covered[at]);
        assert_ok(fr_world_compare(s[0].r, s[1].r, &difference));
        assert_int_equal(difference.found, covered[at]);
        ((uint8_t *)FR_GET_MUT(s[1].r, last, Car))[at] ^= 1;
    }
}

static void describing_a_type_without_padding_changes_nothing(void **state) {
    sample *s = *state;
    populate(s);
    const uint64_t hash = hash_of(s->r);
    assert_ok(FR_DESCRIBE(s->r, Position, FR_FIELD(Position, z), FR_FIELD(Position, x),
                          FR_FIELD(Position, y)));
    assert_int_equal(hash_of(s->r), hash);
}

static int order_hashes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(uint64_t));
}

/* Signs and low bits, in pairs, are what a simulation that drifts is likely to change. */
static void no_two_pairs_of_flipped_bits_collide(void **state) {
    sample *s = *state;
    static const uint8_t bits[] = {0, 31, 32, 63};
    enum {
        WORDS = 24,
        FLIPS = WORDS * 4
    };
    static uint64_t hashes[FLIPS * (FLIPS + 1) / 2];
    const fr_type type = fr_type_define("Words", WORDS * sizeof(uint64_t), sizeof(uint64_t));
    size_t count = 0;
    for (size_t a = 0; a < FLIPS; a++) {
        for (size_t b = 0; b <= a; b++) {
            uint64_t words[WORDS] = {0};
            words[a / 4] |= (uint64_t)1 << bits[a % 4];
            words[b / 4] |= (uint64_t)1 << bits[b % 4];
            assert_ok(fr_resource_set(s->r, type, words));
            hashes[count++] = hash_of(s->r);
        }
    }
    qsort(hashes, count, sizeof *hashes, order_hashes);
    for (size_t i = 1; i < count; i++) {
        assert_int_not_equal(hashes[i - 1], hashes[i]);
    }
}

static void what_a_value_owns_counts_through_save(void **state) {
    sample *s = *state;
    const fr_entity entity = FR_CREATE(s->r, FR_VALUE(Box, box_of(&s->books, 1)));
    FR_CREATE(s->r, FR_ZERO(Box));
    const uint64_t hash = hash_of(s->r);
    assert_int_equal(s->books.saves, 1);
    assert_ok(FR_ADD(s->r, entity, Box, box_of(&s->books, 1)));
    assert_int_equal(hash_of(s->r), hash);
    *FR_GET_MUT(s->r, entity, Box)->content = 2;
    assert_int_not_equal(hash_of(s->r), hash);
}

static void an_owning_type_that_is_not_described_counts_by_its_presence(void **state) {
    sample *s = *state;
    fr_entity entity = FR_NO_ENTITY;
    for (int32_t i = 0; i < 2; i++) {
        assert_ok(fr_component_unregister(s[i].r, FR_ID(Box)));
        register_box(s[i].r, &s[i].books);
        entity = FR_CREATE(s[i].r, FR_VALUE(Box, box_of(&s[i].books, i)));
    }
    assert_same_world(s[0].r, s[1].r);
    assert_ok(FR_REMOVE(s[1].r, entity, Box));
    assert_int_not_equal(hash_of(s[0].r), hash_of(s[1].r));
}

/* Each but the last ignores what fr_writer_put returns. */
static fr_result save_badly(void *context, const void *value, fr_writer *writer) {
    const int32_t label = ((const Box *)value)->label;
    if (label == 1) {
        fr_writer_put(writer, NULL, 1);
    } else if (label == 2) {
        fr_writer_put(writer, value, SIZE_MAX);
    } else if (label == 3) {
        return fr_entity_destroy(context, FR_NO_ENTITY);
    }
    fr_writer_put(writer, NULL, 0);
    return FR_OK;
}

static void a_failure_in_save_fails_the_hash(void **state) {
    sample *s = *state;
    fr_layout_desc desc;
    assert_true(fr_layout_get(s->r, FR_ID(Box), &desc));
    desc.save = save_badly;
    desc.context = s->r;
    assert_ok(fr_layout_register(s->r, &desc));
    const fr_result expected[] = {FR_OK, FR_ERROR_ARGUMENT, FR_ERROR_MEMORY, FR_ERROR_STATE};
    for (int32_t label = 0; label < 4; label++) {
        uint64_t hash = 0;
        assert_ok(FR_SET_RESOURCE(s->r, Box, box_of(&s->books, label)));
        assert_result(fr_world_hash(s->r, &hash), expected[label]);
        assert_int_equal(hash != 0, label == 0);
    }
    assert_last_error(FR_ERROR_STATE, "the `save` hook of Box returned FR_ERROR_STATE");
    assert_result(fr_writer_put(NULL, "", 1), FR_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(a_known_world_has_a_known_hash),
        cmocka_unit_test(threads_and_chunks_make_no_difference),
        SAMPLE_TEST(history_and_time_make_no_difference),
        SAMPLE_TEST(each_byte_of_a_field_counts_and_no_other),
        SAMPLE_TEST(describing_a_type_without_padding_changes_nothing),
        SAMPLE_TEST(no_two_pairs_of_flipped_bits_collide),
        SAMPLE_TEST(what_a_value_owns_counts_through_save),
        SAMPLE_TEST(an_owning_type_that_is_not_described_counts_by_its_presence),
        SAMPLE_TEST(a_failure_in_save_fails_the_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
