/* What an editor sees: archetypes, their entities, and every entity. */
#include "behaviour.h"

static void note_archetype(const fr_archetype_info *info, void *context) {
    (void)context;
    note("[%s] %d in %d", info->name, (int)info->entity_count, (int)info->chunk_count);
}

static const char *archetypes_of(fr_registry *registry) {
    assert_ok(fr_archetype_each(registry, note_archetype, NULL));
    return journal_take();
}

static void archetypes_are_listed_in_query_order_with_sorted_names(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 4});
    assert_string_equal(archetypes_of(r), "");
    assert_ok(FR_SPAWN(r, 9, FR_ZERO(Score), FR_ZERO(Health)));
    assert_ok(FR_SPAWN(r, 4, FR_ZERO(Health)));
    assert_ok(FR_SPAWN(r, 1, FR_ZERO(Position), FR_ZERO(fr_disabled), FR_ZERO(Enemy)));
    assert_string_equal(archetypes_of(r), "[Enemy, Position, fr.Disabled] 1 in 1 [Health] 4 in 1 "
                                          "[Health, Score] 9 in 3");
    assert_int_equal(fr_archetype_count(r), 3);
}

static void only_archetypes_that_hold_entities_count(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    assert_ok(FR_ADD_TAG(r, entity, Enemy));
    assert_string_equal(archetypes_of(r), "[Enemy, Health] 1 in 1");
    assert_int_equal(fr_archetype_count(r), 1);
    assert_ok(FR_REMOVE(r, entity, Enemy));
    assert_ok(FR_REMOVE(r, entity, Health));
    assert_string_equal(archetypes_of(r), "");
    assert_int_equal(fr_archetype_count(r), 0);
    assert_false(fr_archetype_of(r, entity, NULL));
}

static void an_entitys_archetype_lists_its_types(fr_registry *r) {
    const fr_entity entity = FR_CREATE(r, FR_ZERO(Score), FR_ZERO(Enemy));
    fr_archetype_info info;
    assert_true(fr_archetype_of(r, entity, &info));
    assert_string_equal(info.name, "Enemy, Score");
    assert_int_equal(info.type_count, 2);
    assert_int_not_equal(info.types[0], info.types[1]);
    assert_true(fr_entity_has(r, entity, info.types[0]) && fr_entity_has(r, entity, info.types[1]));
    assert_true(fr_archetype_of(r, entity, NULL));
}

static void a_long_archetype_name_is_whole(fr_registry *r) {
    const fr_entity entity = fr_entity_create(r, NULL, 0);
    for (size_t i = 0; i < 100; i++) {
        assert_ok(fr_entity_add(r, entity, &(fr_value){numbered_type(99 - i, 0), NULL}, 1));
    }
    fr_archetype_info info;
    assert_true(fr_archetype_of(r, entity, &info));
    assert_int_equal(strlen(info.name), 100 * strlen("Numbered00000_0, ") - 2);
    assert_memory_equal(info.name, "Numbered00000_0, Numbered00001_0", 32);
}

static void an_archetypes_entities_are_copied_in_row_order_up_to_the_capacity(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 2});
    spawn_numbered(r, 5);
    create_health(r, 9);
    fr_archetype_info info;
    assert_true(fr_archetype_of(r, with_health(r, 0), &info));
    fr_entity entities[5] = {0};
    assert_int_equal(fr_archetype_entities(r, &info, NULL, 0), 5);
    assert_int_equal(fr_archetype_entities(r, &info, entities, 3), 5);
    assert_int_equal(entities[3], FR_NO_ENTITY);
    assert_int_equal(fr_archetype_entities(r, &info, entities, 5), 5);
    for (int i = 0; i < 5; i++) {
        assert_int_equal(health_of(r, entities[i]), i);
    }
}

static void an_archetype_is_found_by_its_types_in_any_order(fr_registry *r) {
    spawn_numbered(r, 5);
    const fr_type types[] = {FR_ID(Health), FR_ID(Score), FR_ID(Health), FR_ID(Enemy)};
    for (size_t first = 0; first < 3; first++) {
        const fr_archetype_info info = {.types = types + first, .type_count = 2};
        assert_int_equal(fr_archetype_entities(r, &info, NULL, 0), first < 2 ? 5 : 0);
    }
    assert_int_equal(suite_errors(), 0);
}

static void destroy_the_archetypes_entities(const fr_archetype_info *info, void *context) {
    fr_entity entity = FR_NO_ENTITY;
    verify(fr_archetype_entities(context, info, &entity, 1) == 1);
    verify_ok(fr_entity_destroy(context, entity));
    verify(fr_archetype_count(context) == 2);
}

static void listing_archetypes_is_an_iteration(fr_registry *r) {
    create_health(r, 1);
    FR_CREATE(r, FR_ZERO(Enemy));
    assert_ok(fr_archetype_each(r, destroy_the_archetypes_entities, r));
    assert_int_equal(fr_entity_count(r), 0);
}

static void every_entity_is_listed_in_order_of_index(fr_registry *r) {
    const fr_entity recycled = create_health(r, 1);
    const fr_entity bare = fr_entity_create(r, NULL, 0);
    const fr_entity gone = create_health(r, 2);
    const fr_entity disabled = FR_CREATE(r, FR_ZERO(fr_disabled));
    assert_ok(fr_entity_destroy(r, recycled));
    assert_ok(fr_entity_destroy(r, gone));
    const fr_entity expected[] = {FR_CREATE(r, FR_ZERO(Score)), bare, disabled, FR_NO_ENTITY};
    fr_entity entities[4] = {0};
    assert_int_equal(fr_entity_list(r, NULL, 0), 3);
    assert_int_equal(fr_entity_list(r, entities, 2), 3);
    assert_int_equal(entities[2], FR_NO_ENTITY);
    assert_int_equal(fr_entity_list(r, entities, 4), 3);
    assert_memory_equal(entities, expected, sizeof expected);
}

static void a_type_is_found_by_name(fr_registry *r) {
    create_health(r, 1);
    const fr_type unused = FR_ID(Frozen);
    assert_int_equal(fr_type_find(r, "Health"), FR_ID(Health));
    assert_int_equal(fr_type_find(r, "Frozen"), unused);
    assert_int_equal(fr_type_find(r, "Heal"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(archetypes_are_listed_in_query_order_with_sorted_names),
        TEST(only_archetypes_that_hold_entities_count),
        TEST(an_entitys_archetype_lists_its_types),
        TEST(a_long_archetype_name_is_whole),
        TEST(an_archetypes_entities_are_copied_in_row_order_up_to_the_capacity),
        TEST(an_archetype_is_found_by_its_types_in_any_order),
        TEST(listing_archetypes_is_an_iteration),
        TEST(every_entity_is_listed_in_order_of_index),
        TEST(a_type_is_found_by_name),
    };
    return RUN_SUITE(tests);
}
