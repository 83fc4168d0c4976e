/* A world with something of every kind, for the tests of parts. */
#ifndef TESTS_FEATURES_REGION_H
#define TESTS_FEATURES_REGION_H

#include <stdlib.h>

#include "behaviour.h"

/* One for each relation rule. Bond is sparse. */
FR_STRUCT(Aim, (fr_entity, at, 2));
FR_STRUCT(Bond, (fr_entity, to));
FR_STRUCT(Orbit, (fr_entity, around));
FR_STRUCT(Squad, (int, number));
FR_STRUCT(Depth, (int, sum));
/* Local. */
FR_STRUCT(Marker, (fr_entity, on));

static inline fr_result save_owned(void *context, const void *value, fr_writer *writer) {
    (void)context;
    return fr_writer_put(writer, ((const Owned *)value)->number, sizeof(int));
}

static inline fr_result load_owned(void *ledger, void *value, const void *bytes, size_t size) {
    int number = 0;
    if (size != sizeof number) {
        return FR_ERROR_FORMAT;
    }
    memcpy(&number, bytes, size);
    *(Owned *)value = owned_make(ledger, number);
    return FR_OK;
}

static inline void register_region_types(fr_registry *r) {
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Bond), .sparse = true}));
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Frozen), .sparse = true}));
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Marker), .local = true}));
    assert_ok(fr_layout_register(
        r, &(fr_layout_desc){FR_ID(Owned), .save = save_owned, .load = load_owned,
                             .context = owned_register(r, suite_ledger())}));
    assert_ok(fr_relation_register(r, &(fr_relation_desc){FR_ID(Aim), "at", FR_CLEAR_FIELD}));
    assert_ok(fr_relation_register(r, &(fr_relation_desc){FR_ID(Bond), "to", FR_REMOVE_COMPONENT}));
    assert_ok(
        fr_relation_register(r, &(fr_relation_desc){FR_ID(Orbit), "around", FR_DESTROY_HOLDER}));
    assert_ok(fr_relation_register(r, &(fr_relation_desc){FR_ID(Marker), "on", FR_CLEAR_FIELD}));
}

/* For free(), so that the bytes can outlast the registry. */
static inline fr_bytes keep_bytes(fr_registry *r, fr_bytes bytes) {
    const fr_bytes kept = {malloc(bytes.size), bytes.size};
    assert_non_null(kept.data);
    memcpy(kept.data, bytes.data, bytes.size);
    fr_bytes_release(r, &bytes);
    return kept;
}

static inline fr_bytes stream_out(fr_registry *r, fr_entity root) {
    fr_bytes bytes = {0};
    assert_ok(fr_part_stream_out(r, &root, 1, &bytes));
    return keep_bytes(r, bytes);
}

static inline fr_result stream_in(fr_registry *r, fr_bytes bytes) {
    return fr_part_stream_in(r, bytes.data, bytes.size, NULL);
}

static inline fr_entity child_of(fr_registry *r, fr_entity parent, const char *name, int health) {
    const fr_entity entity = create_health(r, health);
    assert_ok(fr_entity_set_parent(r, entity, parent));
    assert_ok(fr_entity_set_name(r, entity, name));
    return entity;
}

/* map/village/{hut/bed, well} is the part. The king and the scout stay outside it. */
typedef struct region {
    fr_entity map, king, scout;
    fr_entity village, hut, bed, well;
} region;

static inline region make_region(fr_registry *r) {
    register_region_types(r);
    region w = {.map = child_of(r, FR_NO_ENTITY, "map", 1)};
    w.well = child_of(r, FR_NO_ENTITY, "well", 13);
    w.king = child_of(r, w.map, "king", 2);
    w.village = child_of(r, w.map, "village", 10);
    w.scout = create_health(r, 3);
    w.hut = child_of(r, w.village, "hut", 11);
    w.bed = fr_entity_create(r, NULL, 0);
    assert_ok(fr_entity_set_parent(r, w.bed, w.hut));
    assert_ok(fr_entity_set_parent(r, w.well, w.village));
    assert_ok(FR_ADD(r, w.hut, Aim, {{w.king, w.well}}));
    assert_ok(FR_ADD(r, w.hut, Owned, owned_make(suite_ledger(), 7)));
    assert_ok(FR_ADD(r, w.well, Owned, owned_make(suite_ledger(), 8)));
    assert_ok(FR_ADD(r, w.bed, Bond, {w.king}));
    assert_ok(FR_ADD_TAG(r, w.bed, Frozen));
    assert_ok(FR_ADD_TAG(r, w.well, fr_disabled));
    assert_ok(FR_ADD(r, w.well, Marker, {w.map}));
    assert_ok(FR_ADD(r, w.scout, Aim, {{w.hut, w.king}}));
    assert_ok(FR_ADD(r, w.scout, Bond, {w.bed}));
    return w;
}

/* `king` is what the handles that led out of the part should be. */
static inline void check_village(fr_registry *r, fr_entity village, fr_entity king) {
    const fr_entity hut = fr_entity_first_child(r, village);
    const fr_entity well = fr_entity_next_sibling(r, hut);
    const fr_entity bed = fr_entity_first_child(r, hut);
    assert_string_equal(fr_entity_name(r, village), "village");
    assert_int_equal(fr_entity_find(r, village, "hut"), hut);
    assert_int_equal(fr_entity_find(r, village, "well"), well);
    assert_true(health_of(r, village) == 10 && health_of(r, hut) == 11 && health_of(r, well) == 13);
    assert_true(owned_of(r, hut) == 7 && owned_of(r, well) == 8);
    assert_true(FR_GET(r, hut, Aim)->at[0] == king && FR_GET(r, hut, Aim)->at[1] == well);
    assert_int_equal(FR_GET(r, bed, Bond)->to, king);
    assert_true(FR_HAS(r, bed, Frozen) && FR_HAS(r, well, fr_disabled));
    assert_false(FR_HAS(r, well, Marker));
}

#endif
