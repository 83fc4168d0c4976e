/* What every store gets from being one: it shows in the memory report, and is trimmed. */
#include "behaviour.h"

enum {
    MANY = 20000
};

static size_t store_bytes(fr_registry *r) {
    fr_memory_info info;
    assert_ok(fr_registry_memory(r, &info));
    assert_true(info.store_bytes + info.chunk_bytes + info.entity_bytes <= info.total_bytes);
    return info.store_bytes;
}

static void the_hierarchy_is_reported_and_trimmed(fr_registry *r) {
    assert_int_equal(store_bytes(r), 0);
    const fr_entity root = create_health(r, 0);
    for (int i = 0; i < MANY; i++) {
        assert_ok(fr_entity_set_parent(r, create_health(r, i), root));
    }
    assert_true(store_bytes(r) > (size_t)MANY * 16);
    assert_ok(fr_entity_destroy(r, root));
    assert_ok(fr_registry_trim(r));
    assert_int_equal(store_bytes(r), 0);
}

static void a_resource_is_reported(fr_registry *r) {
    assert_ok(fr_resource_set(r, numbered_type(1, 4096), NULL));
    assert_in_range(store_bytes(r), 4096, 5000);
}

static void ticks_cost_only_where_the_type_is(fr_registry *r) {
    assert_ok(FR_SPAWN(r, MANY, FR_ZERO(Score)));
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Health));
    create_health(r, 5);
    assert_true(store_bytes(r) < (size_t)MANY * 3);
    assert_healths(changed, "5");
    assert_ok(FR_SPAWN(r, MANY, FR_ZERO(Health), FR_ZERO(Enemy)));
    assert_true(store_bytes(r) > (size_t)MANY * 8);
    assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Enemy))));
    assert_ok(fr_registry_trim(r));
    assert_true(store_bytes(r) < (size_t)MANY * 5);
    FR_GET_MUT(r, with_health(r, 5), Health)->value = 6;
    assert_healths(changed, "6");
}

static void ticks_of_additions_cost_only_once_they_are_asked_for(fr_registry *r) {
    assert_non_null(FR_QUERY(r, FR_CHANGED(Health)));
    assert_ok(FR_SPAWN(r, MANY, FR_ZERO(Health)));
    const size_t for_changes = store_bytes(r);
    assert_non_null(FR_QUERY(r, FR_ADDED(Health)));
    assert_true(store_bytes(r) > for_changes + (size_t)MANY * 8);
    assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Health))));
    assert_ok(fr_registry_trim(r));
    assert_true(store_bytes(r) < MANY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_hierarchy_is_reported_and_trimmed),
        TEST(a_resource_is_reported),
        TEST(ticks_cost_only_where_the_type_is),
        TEST(ticks_of_additions_cost_only_once_they_are_asked_for),
    };
    return RUN_SUITE(tests);
}
