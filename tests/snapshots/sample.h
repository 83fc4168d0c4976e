/* The types and worlds that the tests of snapshots and field descriptions share. */
#ifndef TESTS_SNAPSHOTS_SAMPLE_H
#define TESTS_SNAPSHOTS_SAMPLE_H

#include <string.h>

#include "fixture.h"

typedef struct Position {
    float x, y, z;
} Position;
FR_TYPE(Position);

typedef struct Health {
    int32_t points;
} Health;
FR_TYPE(Health);

/* Both have padding. */
typedef struct Wheel {
    uint8_t bolts;
    float radius;
    fr_entity maker;
} Wheel;
FR_TYPE(Wheel);

typedef struct Car {
    char plate[7];
    int16_t gear;
    Wheel wheels[3];
    bool parked;
    double fuel;
} Car;
FR_TYPE(Car);

/* Owns a number on the heap. */
typedef struct Box {
    int32_t *content;
    int32_t label;
} Box;
FR_TYPE(Box);

FR_TAG(Enemy);

/* The context of Box's hooks. */
typedef struct ledger {
    int alive;
    int copies;
    int destroys;
    int saves;
    int fail_at; /* the call of `copy` to fail, counted from 1; 0: none */
} ledger;

Box box_of(ledger *books, int32_t content);
fr_result copy_box(void *context, void *to, const void *from);
void destroy_box(void *context, void *value);
void register_box(fr_registry *registry, ledger *books);
void describe_box(fr_registry *registry, ledger *books);
void describe_car(fr_registry *registry);
/* Writes the same fields whatever the `filler`, which is left in the padding. */
void make_car(Car *car, int filler);

/* A registry that knows Box and Car, and an empty snapshot. */
typedef struct sample {
    fixture f;
    fr_registry *r;
    fr_snapshot *snapshot;
    ledger books;
} sample;

fr_registry *sample_open(sample *s, fr_registry_desc desc);
/* Asserts that every byte came back, and that each box was destroyed once. */
void sample_close(sample *s);
/* cmocka's setup and teardown: the state is two samples, the second with tiny chunks. */
int samples_open(void **state);
int samples_close(void **state);
#define SAMPLE_TEST(name) cmocka_unit_test_setup_teardown(name, samples_open, samples_close)

/* Makes `steps` random changes, of every kind. What they do depends only on the seed and world. */
void churn(sample *s, uint64_t *seed, uint32_t steps);
/* A world with something of everything: the same on each call. */
void populate(sample *s);

void assert_same_world(fr_registry *first, fr_registry *second);
/* Each handle leads to the row that holds it, and the counts agree. */
void assert_sound(fr_registry *registry);

#endif
