/* A small world that uses every feature of save format 1. version1.sav was made from it, so these
 * names and values stay as they are. */
#ifndef TESTS_SAVES_GAME_H
#define TESTS_SAVES_GAME_H

#include "fixture.h"

typedef struct Position {
    float x, y, z;
} Position;
FR_TYPE(Position);

/* Every kind of number, with padding between them. */
typedef struct Stats {
    bool alive;
    int64_t i64;
    int8_t i8;
    uint64_t u64;
    uint8_t u8;
    double f64;
    int16_t i16;
    int32_t i32;
    uint16_t u16;
    uint32_t u32;
    char name[6];
    float f32;
} Stats;
FR_TYPE(Stats);

typedef struct Wheel {
    bool flat;
    float radius;
    fr_entity maker;
} Wheel;
FR_TYPE(Wheel);

typedef struct Car {
    uint8_t gear;
    Wheel wheels[2];
    fr_entity seats[2];
} Car;
FR_TYPE(Car);

/* Not described, so saved as raw bytes. */
typedef struct Blob {
    uint32_t words[2];
} Blob;
FR_TYPE(Blob);

/* Owns its text. Its `load` returns FR_ERROR_USER unless it gets `length` bytes. */
typedef struct Label {
    uint32_t length;
    char *text;
} Label;
FR_TYPE(Label);

FR_TAG(Enemy);

/* That game_fill leaves alive. */
#define GAME_ENTITIES 9

typedef struct game {
    fixture f;
    fr_registry *registry;
    int labels;       /* texts that are alive */
    int hook_calls;   /* of `save` and `load` */
    int failing_call; /* the one that returns FR_ERROR_USER, counted from 1; 0: none */
    fr_pipeline_id physics;
    fr_pipeline_id ai[2]; /* of one name */
    fr_entity hero, rival, car, sign, blank_sign, prefab, bare, dead;
} game;

/* A registry that knows the types and has the pipelines, and no entities. */
fr_registry *game_open(game *g, fr_registry_desc desc);
void game_fill(game *g);
/* Asserts that every text and every byte came back. */
void game_close(game *g);

Label label_new(game *g, const char *text);
/* Gives a type that has the layout of Label its hooks and its description. */
void label_register(game *g, fr_type type, bool sparse);

/* These assert success. The bytes are in a block of their exact size, for free(). */
fr_bytes save_of(fr_registry *registry);
fr_bytes own_bytes(fr_registry *registry, fr_bytes given);
/* The save of a filled game. */
fr_bytes game_save(void);
float alpha_of(const fr_registry *registry, fr_pipeline_id pipeline);

void assert_same_bytes(fr_bytes a, fr_bytes b);
/* Asserts that the registry would save as `bytes`, which says more than its hash. */
void assert_saves_as(fr_registry *registry, fr_bytes bytes);

#endif
