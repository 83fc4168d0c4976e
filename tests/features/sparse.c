/* Sparse types in structural changes, gets, observers, logs, hooks and clones. */
#include "behaviour.h"

static void make_sparse(fr_registry *r, fr_type type) {
    assert_ok(fr_component_register(r, &(fr_component_desc){.type = type, .sparse = true}));
}

static void make_owned_sparse(fr_registry *r) {
    fr_component_desc desc = owned_hooks(suite_ledger());
    desc.sparse = true;
    assert_ok(fr_component_register(r, &desc));
}

static void adding_and_removing_one_moves_no_row(fr_registry *r) {
    make_sparse(r, FR_ID(Score));
    make_sparse(r, FR_ID(Frozen));
    spawn_numbered(r, 4);
    const fr_entity entity = with_health(r, 1);
    const Health *health = FR_GET(r, entity, Health);
    assert_ok(FR_ADD_TAG(r, entity, Frozen));
    assert_ok(FR_ADD(r, entity, Score, {7}));
    assert_true(FR_HAS(r, entity, Frozen));
    assert_null(fr_entity_get(r, entity, FR_ID(Frozen)));
    assert_int_equal(score_of(r, entity), 7);
    assert_ok(FR_REMOVE(r, entity, Score));
    assert_ok(FR_REMOVE(r, entity, Score));
    assert_int_equal(score_of(r, entity), -1);
    assert_ptr_equal(FR_GET(r, entity, Health), health);
    assert_healths(health_query(r), "0 1 2 3");
    assert_int_equal(fr_archetype_count(r), 1);
}

static void a_value_keeps_its_address(fr_registry *r) {
    make_sparse(r, FR_ID(Score));
    const fr_entity entity = FR_CREATE(r, FR_VALUE(Score, {1}));
    const Score *score = FR_GET(r, entity, Score);
    assert_ok(FR_SPAWN(r, 5000, FR_VALUE(Score, {2}), FR_ZERO(Enemy)));
    assert_ok(FR_ADD(r, entity, Health, {3}));
    assert_ok(FR_ADD(r, entity, Score, {4}));
    assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Enemy))));
    assert_ok(fr_registry_trim(r));
    assert_ptr_equal(FR_GET(r, entity, Score), score);
    assert_int_equal(score->value, 4);
}

static void a_slot_that_is_reused_starts_without_it(fr_registry *r) {
    make_sparse(r, FR_ID(Score));
    const fr_entity old = FR_CREATE(r, FR_VALUE(Score, {1}));
    assert_ok(fr_entity_destroy(r, old));
    const fr_entity fresh = create_health(r, 0);
    assert_int_equal(fr_entity_index(fresh), fr_entity_index(old));
    assert_false(FR_HAS(r, fresh, Score));
    assert_ok(FR_ADD(r, fresh, Score, {2}));
    assert_false(FR_HAS(r, old, Score));
    assert_null(FR_GET(r, old, Score));
    assert_result(FR_ADD(r, old, Score, {3}), FR_ERROR_STALE);
    assert_result(FR_REMOVE(r, old, Score), FR_ERROR_STALE);
    assert_int_equal(score_of(r, fresh), 2);
}

static void the_flag_is_set_before_the_first_use(fr_registry *r) {
    fr_component_desc desc = {.type = FR_ID(Health), .sparse = true};
    assert_ok(fr_entity_destroy(r, create_health(r, 1)));
    assert_result(fr_component_register(r, &desc), FR_ERROR_STATE);
    assert_last_error(FR_ERROR_STATE, "before its first use");
    FR_QUERY(r, FR_READ(Health), FR_WITHOUT(Frozen));
    desc.type = FR_ID(Frozen);
    assert_result(fr_component_register(r, &desc), FR_ERROR_STATE);
    desc.type = FR_ID(fr_disabled);
    assert_result(fr_component_register(r, &desc), FR_ERROR_ARGUMENT);

    assert_ok(FR_DESCRIBE(r, Score, FR_FIELD(Score, value)));
    make_sparse(r, FR_ID(Score));
    const fr_entity entity = FR_CREATE(r, FR_VALUE(Score, {1}));
    make_sparse(r, FR_ID(Score));
    assert_result(fr_component_register(r, &(fr_component_desc){.type = FR_ID(Score)}),
                  FR_ERROR_STATE);
    assert_ok(fr_component_unregister(r, FR_ID(Score)));
    assert_false(FR_HAS(r, entity, Score));
    assert_ok(FR_ADD(r, entity, Score, {2}));
    assert_true(fr_archetype_of(r, entity, NULL));
}

static void note_change(fr_registry *r, const fr_change *change, void *context) {
    fr_type_info info;
    fr_type_get(change->type, &info);
    note("%s%s", (const char *)context, info.name);
    verify(fr_entity_has(r, change->entity, change->type));
    verify(change->value == fr_entity_get(r, change->entity, change->type));
    if (change->previous != NULL) {
        note("%d", *(const int *)change->previous);
    }
}

static void observe(fr_registry *r, fr_type type) {
    const fr_observer_desc descs[] = {{type, .on_add = note_change, .context = "+"},
                                      {type, .on_replace = note_change, .context = "="},
                                      {type, .on_remove = note_change, .context = "-"}};
    for (size_t i = 0; i < COUNT_OF(descs); i++) {
        assert_ok(fr_observer_register(r, &descs[i], NULL));
    }
}

static void observers_hear_in_the_order_that_they_would_of_other_types(fr_registry *r) {
    make_sparse(r, FR_ID(Score));
    make_sparse(r, FR_ID(Enemy));
    observe(r, FR_ID(Score));
    observe(r, FR_ID(Health));
    observe(r, FR_ID(Enemy));
    const fr_entity entity = FR_CREATE(r, FR_VALUE(Score, {1}), FR_ZERO(Health), FR_ZERO(Enemy));
    assert_journal("+Score +Health +Enemy");
    assert_ok(FR_ADD(r, entity, Score, {2}));
    assert_ok(FR_REMOVE(r, entity, Enemy));
    assert_ok(FR_ADD_TAG(r, entity, Enemy));
    assert_journal("=Score 1 -Enemy +Enemy");
    assert_ok(FR_SPAWN(r, 1, FR_ZERO(Score), FR_ZERO(Health), FR_ZERO(Enemy)));
    assert_journal("+Enemy +Health +Score");
    fr_entity_clone(r, entity, NULL, 0);
    assert_journal("+Enemy +Health +Score");
    assert_ok(fr_entity_destroy(r, entity));
    assert_journal("-Enemy -Health -Score");
}

static void the_removal_log_has_them(fr_registry *r) {
    make_sparse(r, FR_ID(Score));
    const fr_entity first = FR_CREATE(r, FR_ZERO(Score));
    assert_ok(fr_component_removed(r, FR_ID(Score), NULL, NULL));
    const fr_entity second = FR_CREATE(r, FR_ZERO(Score), FR_ZERO(Health));
    atomic_store(&suite_heap()->fail_all, true);
    assert_ok(fr_entity_destroy(r, second));
    assert_ok(FR_REMOVE(r, first, Score));
    atomic_store(&suite_heap()->fail_all, false);
    const fr_entity *gone = NULL;
    size_t count = 0;
    assert_ok(fr_component_removed(r, FR_ID(Score), &gone, &count));
    assert_int_equal(count, 2);
    assert_true(gone[0] == second && gone[1] == first);
}

static void each_owning_value_is_destroyed_once(fr_registry *r) {
    make_owned_sparse(r);
    const fr_entity entity = FR_CREATE(r, FR_VALUE(Owned, owned_make(suite_ledger(), 1)));
    assert_ok(FR_ADD(r, entity, Owned, owned_make(suite_ledger(), 2)));
    assert_int_equal(owned_alive(), 1);
    assert_ok(FR_SPAWN(r, 3, {FR_ID(Owned), FR_GET(r, entity, Owned)}, FR_ZERO(Health)));
    assert_int_equal(owned_of(r, fr_entity_clone(r, entity, NULL, 0)), 2);
    assert_int_equal(owned_alive(), 5);
    assert_ok(FR_REMOVE(r, entity, Owned));
    assert_ok(fr_query_destroy_all(health_query(r)));
    assert_int_equal(owned_alive(), 1);
}

static void a_failed_copy_leaves_nothing(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 2});
    make_owned_sparse(r);
    const fr_entity prefab = FR_CREATE(r, FR_VALUE(Owned, owned_make(suite_ledger(), 1)));
    for (int failing = 1; failing <= 5; failing++) {
        atomic_store(&suite_ledger()->fail_copy_at, atomic_load(&suite_ledger()->copies) + failing);
        assert_result(FR_SPAWN(r, 5, {FR_ID(Owned), FR_GET(r, prefab, Owned)}, FR_ZERO(Health)),
                      FR_ERROR_USER);
        atomic_store(&suite_ledger()->fail_copy_at, atomic_load(&suite_ledger()->copies) + failing);
        assert_result(fr_prefab_spawn(r, prefab, &(fr_spawn_desc){.count = 5}), FR_ERROR_USER);
        assert_int_equal(owned_alive(), 1);
        assert_int_equal(fr_entity_count(r), 1);
    }
}

typedef struct Aim {
    fr_entity at;
} Aim;
FR_TYPE(Aim);

static void an_instance_has_its_prefabs_values_and_its_own_handles(fr_registry *r) {
    make_sparse(r, FR_ID(Aim));
    make_sparse(r, FR_ID(Score));
    make_sparse(r, FR_ID(Frozen));
    assert_ok(FR_DESCRIBE(r, Aim, FR_HANDLE(Aim, at)));
    const fr_entity prefab = FR_CREATE(r, FR_VALUE(Score, {1}));
    const fr_entity gun = FR_CREATE(r, FR_VALUE(Aim, {prefab}), FR_VALUE(Score, {2}));
    assert_ok(fr_entity_set_parent(r, gun, prefab));
    assert_ok(fr_prefab_make(r, prefab));
    const fr_entity tank = FR_INSTANTIATE(r, prefab, FR_VALUE(Score, {9}), FR_ZERO(Frozen));
    const fr_entity copy = fr_entity_first_child(r, tank);
    assert_int_equal(score_of(r, tank), 9);
    assert_int_equal(score_of(r, copy), 2);
    assert_int_equal(FR_GET(r, copy, Aim)->at, tank);
    assert_true(FR_HAS(r, tank, Frozen) && !FR_HAS(r, copy, Frozen));
    assert_false(fr_archetype_of(r, tank, NULL));
}

static void an_entitys_types_are_listed_by_name(fr_registry *r) {
    make_sparse(r, FR_ID(Score));
    make_sparse(r, FR_ID(Enemy));
    const fr_entity entity = FR_CREATE(r, FR_ZERO(Score), FR_ZERO(Health), FR_ZERO(Enemy));
    fr_type types[3] = {0};
    assert_int_equal(fr_entity_types(r, entity, types, 2), 3);
    assert_memory_equal(types, ((fr_type[]){FR_ID(Enemy), FR_ID(Health), 0}), sizeof types);
    assert_int_equal(fr_entity_types(r, entity, types, 3), 3);
    assert_int_equal(types[2], FR_ID(Score));
    assert_int_equal(fr_entity_types(r, dead_entity(r), NULL, 0), 0);
}

/* More types than a word has bits, so that several share each bit of the masks. */
static void many_types_are_all_found_and_trimmed(fr_registry *r) {
    enum {
        TYPES = 150
    };
    fr_memory_info empty;
    fr_entity entities[TYPES];
    for (size_t i = 0; i < TYPES; i++) {
        make_sparse(r, numbered_type(i, 1000 + i));
    }
    assert_ok(fr_registry_memory(r, &empty));
    for (size_t i = 0; i < TYPES; i++) {
        const fr_value values[] = {
            {numbered_type(i, 1000 + i), NULL},
            {numbered_type((i + 64) % TYPES, 1000 + (i + 64) % TYPES), NULL}};
        entities[i] = fr_entity_create(r, values, 2);
    }
    for (size_t i = 0; i < TYPES; i++) {
        assert_int_equal(fr_entity_types(r, entities[i], NULL, 0), 2);
        assert_ok(fr_entity_destroy(r, entities[i]));
    }
    fr_memory_info after;
    assert_ok(fr_registry_trim(r));
    assert_ok(fr_registry_memory(r, &after));
    assert_int_equal(after.store_bytes, empty.store_bytes);
}

/* The types in use share rows and columns of the masks, which wrap after 4,096. */
static void among_thousands_of_types_an_entity_has_just_its_own(fr_registry *r) {
    enum {
        TYPES = 4200,
        USED = 8,
        ENTITIES = 3
    };
    static const size_t used[USED] = {0, 1, 63, 64, 129, 4095, 4096, 4161};
    for (size_t i = 0; i < TYPES; i++) {
        make_sparse(r, numbered_type(i, 0));
    }
    fr_entity entities[ENTITIES];
    size_t counts[ENTITIES] = {0};
    for (size_t i = 0; i < ENTITIES; i++) {
        entities[i] = fr_entity_create(r, NULL, 0);
    }
    uint64_t random = 5;
    for (int step = 0; step < 2000; step++) {
        const uint32_t who = test_random_below(&random, ENTITIES);
        const fr_type type = numbered_type(used[test_random_below(&random, USED)], 0);
        if (fr_entity_has(r, entities[who], type)) {
            assert_ok(fr_entity_remove(r, entities[who], type));
            counts[who]--;
        } else if (counts[who] < 2) {
            assert_ok(fr_entity_add(r, entities[who], &(fr_value){type, NULL}, 1));
            counts[who]++;
        } else if (step % 4 == 0) {
            assert_ok(fr_entity_destroy(r, entities[who]));
            entities[who] = fr_entity_create(r, NULL, 0);
            counts[who] = 0;
        }
        for (size_t i = 0; i < ENTITIES; i++) {
            assert_int_equal(fr_entity_types(r, entities[i], NULL, 0), counts[i]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(adding_and_removing_one_moves_no_row),
        TEST(a_value_keeps_its_address),
        TEST(a_slot_that_is_reused_starts_without_it),
        TEST(the_flag_is_set_before_the_first_use),
        TEST(observers_hear_in_the_order_that_they_would_of_other_types),
        TEST(the_removal_log_has_them),
        TEST(each_owning_value_is_destroyed_once),
        TEST(a_failed_copy_leaves_nothing),
        TEST(an_instance_has_its_prefabs_values_and_its_own_handles),
        TEST(an_entitys_types_are_listed_by_name),
        TEST(many_types_are_all_found_and_trimmed),
        TEST(among_thousands_of_types_an_entity_has_just_its_own),
    };
    return RUN_SUITE(tests);
}
