/* An index in which most keys have changed is sorted afresh, in a way that depends on how they are
 * spread. Each way must give the order of key and then of entity index. */
#include <stdlib.h>

#include "behaviour.h"

FR_STRUCT(Spot, (float, narrow), (double, wide));

enum {
    MOST = 3000,
    ROUNDS = 3
};

typedef double (*spread_fn)(uint64_t *random, size_t number);

static double smooth(uint64_t *random, size_t number) {
    (void)number;
    return test_random_below(random, 1000000) / 997.0 - 100;
}

static double with_repeats(uint64_t *random, size_t number) {
    (void)number;
    return test_random_below(random, 900) / 7.0 - 64;
}

static double with_outliers(uint64_t *random, size_t number) {
    return number % 200 == 3 ? 1e30 : number % 200 == 5 ? -1e30 : smooth(random, number);
}

static double bunched(uint64_t *random, size_t number) {
    return (number % 2 == 0 ? 1 : -1e9) + test_random_below(random, 100000) / 1e7;
}

/* What a sample of every thirteenth, or every third, would not suspect. */
static double beside_the_sample(uint64_t *random, size_t number) {
    return smooth(random, number) + (number % 13 == 0 || number % 3 == 0 ? 0 : 5000);
}

static double falling(uint64_t *random, size_t number) {
    return 1000 - (double)number / 3 + test_random_below(random, 100) / 1e3;
}

typedef struct listed {
    double key;
    fr_entity entity;
} listed;

static int compare_listed(const void *first, const void *second) {
    const listed *a = first;
    const listed *b = second;
    return a->key != b->key                                          ? (a->key < b->key ? -1 : 1)
           : fr_entity_index(a->entity) < fr_entity_index(b->entity) ? -1
                                                                     : 1;
}

static void assert_sorted(fr_index *index, listed *expected, size_t count) {
    static fr_entity got[MOST];
    qsort(expected, count, sizeof *expected, compare_listed);
    assert_int_equal(fr_index_range(index, NULL, NULL, got, MOST), count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(got[i], expected[i].entity);
    }
}

static void play(fr_registry *r, size_t count) {
    static const spread_fn spreads[] = {smooth,  with_repeats,      with_outliers,
                                        bunched, beside_the_sample, falling};
    static fr_entity entities[MOST];
    static listed narrow[MOST];
    static listed wide[MOST];
    uint64_t random = 3;
    for (size_t i = 0; i < count; i++) {
        entities[i] =
            i % 5 == 0 ? FR_CREATE(r, FR_ZERO(Spot), FR_ZERO(Enemy)) : FR_CREATE(r, FR_ZERO(Spot));
    }
    fr_index *by_narrow = FR_INDEX(r, Spot, narrow);
    fr_index *by_wide = FR_INDEX(r, Spot, wide);
    for (size_t round = 0; round < ROUNDS * COUNT_OF(spreads); round++) {
        for (size_t i = 0; i < count; i++) {
            const double key = spreads[round / ROUNDS](&random, i);
            Spot *spot = FR_GET_MUT(r, entities[i], Spot);
            *spot = (Spot){(float)key, key};
            narrow[i] = (listed){spot->narrow, entities[i]};
            wide[i] = (listed){spot->wide, entities[i]};
        }
        assert_sorted(by_narrow, narrow, count);
        assert_sorted(by_wide, wide, count);
    }
}

static void a_hundred_keys_are_in_order_however_they_are_spread(fr_registry *r) {
    play(r, 100);
}

static void so_are_thousands(fr_registry *r) {
    play(r, MOST);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_hundred_keys_are_in_order_however_they_are_spread),
        TEST(so_are_thousands),
    };
    return RUN_SUITE(tests);
}
