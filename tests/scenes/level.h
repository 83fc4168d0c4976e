/* The types of the tests' scenes. Scenes in the tests are written with ' for ". */
#ifndef TESTS_SCENES_LEVEL_H
#define TESTS_SCENES_LEVEL_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "suite.h"

FR_ENUM(Mood, CALM, ANGRY, (AFRAID, -10));
FR_FLAGS(Layers, (LAND, 1), (SEA, 2), (AIR, 4));
FR_STRUCT(Point, (float, x), (float, y));
FR_STRUCT(Health, (int32_t, hp), (int32_t, armour)); /* armour defaults to 5 */
FR_STRUCT(Turret, (float, range), (uint8_t, damage), (FR_OMITTED(int), cache));
FR_STRUCT(Owner, (fr_entity, to));
FR_STRUCT(Brain, (Mood, mood), (Layers, layers), (bool, awake));
FR_STRUCT(Route, (char, label, 8), (Point, stops, 3), (fr_entity, guards, 2),
          (int16_t, grid, 2, 2));
FR_STRUCT(Numbers, (int64_t, signed64), (uint64_t, unsigned64), (float, narrow), (double, wide),
          (int8_t, signed8), (char, letter));
FR_STRUCT(Weather, (float, wind), (float, rain), (fr_entity, eye));
FR_STRUCT(Burning, (int32_t, heat)); /* sparse */
FR_STRUCT(Sprite, (int32_t, id));    /* local */
FR_TAG(Vehicle);

typedef struct Blob {
    uint8_t bytes[3];
} Blob;
FR_TYPE(Blob); /* not described */

/* A text member alone. */
typedef struct Title {
    char *text;
} Title;
FR_TYPE(Title);

/* A field and two text members, one of them a list of described structs. */
FR_STRUCT(Item, (Mood, mood), (fr_entity, maker));
typedef struct ItemList {
    Item *items;
    size_t count;
} ItemList;
typedef struct Bag {
    int64_t gold;
    char *note;
    ItemList list;
} Bag;
FR_TYPE(Bag);

/* Only `save` and `load`, which checks the length. Its `destroy` checks that `load` ran. */
typedef struct Script {
    uint32_t length;
    uint32_t speed;
    char *code;
} Script;
FR_TYPE(Script);

/* Gives the registry the hooks and defaults of all these, and returns it. */
fr_registry *level_register(fr_registry *registry);
/* How many blocks their values own. */
int level_blocks(void);
char *level_text(const char *text);

/* The text with " for '. It lasts until the next call. */
const char *json(const char *quoted);
fr_result load_with(fr_registry *registry, const char *quoted, fr_scene_desc desc);
/* These two use the name "level". */
fr_result load(fr_registry *registry, const char *quoted);
fr_result reload(fr_registry *registry, const char *quoted);
/* The entity at that path from the roots, which must exist. */
fr_entity at(fr_registry *registry, const char *path);
/* Asserts that the world is written as this text. */
void assert_written(fr_registry *registry, const fr_scene_write_desc *desc, const char *expected);
/* For free. It is followed by a zero. */
fr_bytes read_scene_file(const char *path);

#endif
