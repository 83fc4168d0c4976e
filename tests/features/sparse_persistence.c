/* Sparse types in snapshots, hashes, comparisons and saves. */
#include "behaviour.h"

#include <string.h>

enum {
    ENTITIES = 200
};

static fr_result save_owned(void *context, const void *value, fr_writer *writer) {
    (void)context;
    return fr_writer_put(writer, ((const Owned *)value)->number, sizeof(int));
}

static fr_result load_owned(void *context, void *value, const void *bytes, size_t size) {
    int number = 0;
    memcpy(&number, bytes, size < sizeof number ? size : sizeof number);
    *(Owned *)value = owned_make(context, number);
    return FR_OK;
}

/* The bits of `sparse` stand for Score, Frozen and Owned. */
static fr_registry *prepare(fr_registry *r, unsigned sparse) {
    fr_component_desc descs[] = {
        {.type = FR_ID(Score)}, {.type = FR_ID(Frozen)}, owned_hooks(suite_ledger())};
    for (size_t i = 0; i < COUNT_OF(descs); i++) {
        descs[i].sparse = (sparse >> i & 1) != 0;
        assert_ok(fr_component_register(r, &descs[i]));
    }
    assert_ok(FR_DESCRIBE(r, Score, FR_FIELD(Score, value)));
    assert_ok(fr_layout_register(
        r, &(fr_layout_desc){FR_ID(Owned), .save = save_owned, load_owned, suite_ledger()}));
    return r;
}

/* Entity i has a type for each bit of i, so every combination occurs. */
static void populate(fr_registry *r, fr_entity entities[ENTITIES]) {
    for (int i = 0; i < ENTITIES; i++) {
        const fr_entity entity = entities[i] = fr_entity_create(r, NULL, 0);
        assert_ok((i & 1) != 0 ? FR_ADD(r, entity, Score, {i}) : FR_OK);
        assert_ok((i & 2) != 0 ? FR_ADD_TAG(r, entity, Frozen) : FR_OK);
        assert_ok((i & 4) != 0 ? FR_ADD(r, entity, Owned, owned_make(suite_ledger(), i)) : FR_OK);
        assert_ok((i & 8) != 0 ? FR_ADD(r, entity, Health, {i}) : FR_OK);
    }
}

static void assert_populated(fr_registry *r, const fr_entity entities[ENTITIES]) {
    for (int i = 0; i < ENTITIES; i++) {
        assert_true(fr_entity_alive(r, entities[i]));
        assert_int_equal(score_of(r, entities[i]), (i & 1) != 0 ? i : -1);
        assert_int_equal(FR_HAS(r, entities[i], Frozen), (i & 2) != 0);
        assert_int_equal(owned_of(r, entities[i]), (i & 4) != 0 ? i : -1);
        assert_int_equal(health_of(r, entities[i]), (i & 8) != 0 ? i : -1);
    }
}

static void a_restore_undoes_each_kind_of_change(fr_registry *r) {
    fr_entity entities[ENTITIES];
    populate(prepare(r, 7), entities);
    assert_ok(fr_component_removed(r, FR_ID(Score), NULL, NULL));
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    const uint64_t hash = hash_of(r);
    for (int change = 0; change < 5; change++) {
        FR_GET_MUT(r, entities[1], Score)->value += change == 0;
        assert_ok(change == 1 ? FR_ADD(r, entities[0], Score, {5}) : FR_OK);
        assert_ok(change == 2 ? FR_REMOVE(r, entities[2], Frozen) : FR_OK);
        assert_ok(change == 3 ? fr_entity_destroy(r, entities[6]) : FR_OK);
        assert_ok(change == 4 ? FR_ADD(r, entities[4], Owned, owned_make(suite_ledger(), 1))
                              : FR_OK);
        assert_int_not_equal(hash_of(r), hash);
        assert_ok(fr_snapshot_restore(r, snapshot));
        assert_int_equal(hash_of(r), hash);
        assert_populated(r, entities);
        const fr_entity *gone = NULL;
        size_t count = 0;
        assert_ok(fr_component_removed(r, FR_ID(Score), &gone, &count));
        assert_true(change == 1 ? count == 1 && gone[0] == entities[0] : count == 0);
    }
    fr_snapshot_destroy(snapshot);
    assert_int_equal(owned_alive(), ENTITIES / 2);
}

static void a_value_that_one_snapshot_restores_has_changed_for_another(fr_registry *r) {
    const fr_entity entity = FR_CREATE(prepare(r, 7), FR_VALUE(Score, {1}));
    fr_snapshot *first = fr_snapshot_create(r, NULL);
    fr_snapshot *second = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, first));
    FR_GET_MUT(r, entity, Score)->value = 2;
    assert_ok(fr_snapshot_take(r, second));
    assert_ok(fr_snapshot_restore(r, first));
    assert_int_equal(score_of(r, entity), 1);
    assert_ok(fr_snapshot_restore(r, second));
    assert_int_equal(score_of(r, entity), 2);
    fr_snapshot_destroy(first);
    fr_snapshot_destroy(second);
}

static void a_take_copies_only_the_types_that_changed(fr_registry *r) {
    fr_entity entities[ENTITIES];
    populate(prepare(r, 7), entities);
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    const int copies = atomic_load(&suite_ledger()->copies);
    FR_GET_MUT(r, entities[1], Score)->value++;
    assert_ok(fr_snapshot_take(r, snapshot));
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_int_equal(atomic_load(&suite_ledger()->copies), copies);
    assert_int_equal(score_of(r, entities[1]), 2);

    assert_ok(fr_component_unregister(r, FR_ID(Owned)));
    assert_ok(fr_snapshot_take(r, snapshot));
    assert_int_equal(owned_alive(), 0);
    fr_snapshot_destroy(snapshot);
}

static void a_failed_copy_changes_neither_side(fr_registry *r) {
    fr_entity entities[ENTITIES];
    populate(prepare(r, 7), entities);
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    assert_ok(FR_REMOVE(r, entities[4], Owned));
    assert_non_null(FR_GET_MUT(r, entities[20], Owned));
    const uint64_t hash = hash_of(r);
    for (int restoring = 0; restoring < 2; restoring++) {
        atomic_store(&suite_ledger()->fail_copy_at, atomic_load(&suite_ledger()->copies) + 9);
        assert_result((restoring ? fr_snapshot_restore : fr_snapshot_take)(r, snapshot),
                      FR_ERROR_USER);
        assert_int_equal(owned_alive(), ENTITIES - 1);
        assert_int_equal(hash_of(r), hash);
    }
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_populated(r, entities);
    fr_snapshot_destroy(snapshot);
}

static void a_snapshot_needs_types_that_are_stored_alike(fr_registry *r) {
    fr_entity entities[ENTITIES];
    populate(prepare(r, 1), entities);
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    for (unsigned sparse = 0; sparse < 4; sparse++) {
        fixture other;
        prepare(fixture_open(&other, (fr_registry_desc){0}), sparse);
        assert_result(fr_snapshot_restore(other.registry, snapshot),
                      sparse == 1 ? FR_OK : FR_ERROR_STATE);
        assert_int_equal(fr_entity_count(other.registry), sparse == 1 ? ENTITIES : 0);
        fixture_close(&other);
    }
    fr_snapshot_destroy(snapshot);
}

static void a_comparison_names_the_value(fr_registry *r) {
    fixture other;
    fr_entity entities[ENTITIES];
    populate(prepare(r, 7), entities);
    populate(prepare(fixture_open(&other, (fr_registry_desc){0}), 7), entities);
    fr_difference difference;
    assert_ok(fr_world_compare(r, other.registry, &difference));
    assert_false(difference.found);
    FR_GET_MUT(r, entities[71], Score)->value = 3;
    assert_ok(fr_world_compare(r, other.registry, &difference));
    assert_string_equal(difference.text,
                        "entity #71.1: Score.value is 3 in the first world and 71 in the second");
    assert_ok(FR_REMOVE(r, entities[3], Frozen));
    assert_ok(fr_world_compare(r, other.registry, &difference));
    assert_string_equal(difference.text, "entity #3.1: Frozen is only in the second world");
    fixture_close(&other);
}

static void keep_handle(void *context, fr_entity saved, fr_entity loaded) {
    ((fr_entity *)context)[fr_entity_index(saved)] = loaded;
}

static void count_change(fr_registry *r, const fr_change *change, void *context) {
    verify(fr_entity_has(r, change->entity, change->type));
    ++*(int *)context;
}

static void a_save_opens_whichever_way_its_types_are_stored(fr_registry *r) {
    for (unsigned saved = 0; saved < 8; saved++) {
        fr_entity entities[ENTITIES];
        fr_entity merged[ENTITIES];
        fr_bytes bytes;
        r = suite_reopen((fr_registry_desc){0});
        populate(prepare(r, saved), entities);
        assert_ok(fr_world_save(r, &bytes));
        assert_int_equal(((const char *)bytes.data)[8], saved == 0 ? 1 : 2);
        for (unsigned loaded = 0; loaded < 8; loaded++) {
            fixture other;
            fr_registry *into = prepare(fixture_open(&other, (fr_registry_desc){0}), loaded);
            int added = 0;
            const fr_observer_desc counter = {FR_ID(Score), count_change, .context = &added};
            assert_ok(fr_observer_register(into, &counter, NULL));
            assert_ok(fr_world_load(into, bytes.data, bytes.size, NULL));
            assert_true(loaded != saved || hash_of(into) == hash_of(r));
            assert_ok(fr_world_load(into, bytes.data, bytes.size,
                                    &(fr_load_desc){true, .on_entity = keep_handle, merged}));
            assert_populated(into, entities);
            assert_populated(into, merged);
            assert_int_equal(added, ENTITIES / 2);
            assert_int_equal(owned_alive(), ENTITIES / 2 * 3);
            fixture_close(&other);
        }
        fr_bytes_release(r, &bytes);
    }
}

static void a_load_without_memory_changes_nothing(fr_registry *r) {
    fr_entity entities[ENTITIES];
    fr_bytes bytes;
    populate(prepare(r, 5), entities);
    assert_ok(fr_world_save(r, &bytes));
    fr_result result = FR_ERROR_MEMORY;
    for (size_t failing = 1; result != FR_OK || failing < 300; failing++) {
        fixture other;
        fr_registry *into = prepare(fixture_open(&other, (fr_registry_desc){.thread_count = 1}), 3);
        FR_CREATE(into, FR_VALUE(Score, {1}));
        const uint64_t hash = hash_of(into);
        atomic_store(&other.heap.fail_at, atomic_load(&other.heap.allocations) + failing);
        result = fr_world_load(into, bytes.data, bytes.size, NULL);
        atomic_store(&other.heap.fail_at, 0);
        if (result == FR_OK) {
            assert_populated(into, entities);
        } else {
            assert_result(result, FR_ERROR_MEMORY);
            assert_int_equal(hash_of(into), hash);
            assert_int_equal(owned_alive(), ENTITIES / 2);
        }
        fixture_close(&other);
    }
    fr_bytes_release(r, &bytes);
}

static void a_comparison_names_a_type_that_is_stored_otherwise(fr_registry *r) {
    static const char *const kinds[] = {"", "sparse", "local"};
    fixture others[2];
    fr_registry *worlds[] = {r, fixture_open(&others[0], (fr_registry_desc){0}),
                             fixture_open(&others[1], (fr_registry_desc){0})};
    for (size_t i = 0; i < 3; i++) {
        const fr_component_desc desc = {FR_ID(Score), .sparse = i == 1, .local = i == 2};
        assert_ok(fr_component_register(worlds[i], &desc));
        FR_CREATE(worlds[i], FR_VALUE(Health, {1}), FR_VALUE(Score, {5}));
    }
    for (size_t pair = 0; pair < 9; pair++) {
        const size_t a = pair / 3;
        const size_t b = pair % 3;
        char expected[128];
        snprintf(expected, sizeof expected,
                 "entity #0.1: Score is %s in the %s world only; register it alike in both",
                 kinds[a > b ? a : b], a > b ? "first" : "second");
        fr_difference difference;
        assert_ok(fr_world_compare(worlds[a], worlds[b], &difference));
        assert_string_equal(difference.text, a != b ? expected : "");
    }
    fixture_close(&others[0]);
    fixture_close(&others[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_restore_undoes_each_kind_of_change),
        TEST(a_value_that_one_snapshot_restores_has_changed_for_another),
        TEST(a_take_copies_only_the_types_that_changed),
        TEST(a_failed_copy_changes_neither_side),
        TEST(a_snapshot_needs_types_that_are_stored_alike),
        TEST(a_comparison_names_the_value),
        TEST(a_save_opens_whichever_way_its_types_are_stored),
        TEST(a_load_without_memory_changes_nothing),
        TEST(a_comparison_names_a_type_that_is_stored_otherwise),
    };
    return RUN_SUITE(tests);
}
