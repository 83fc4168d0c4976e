/* Slots whose generations ran out. That takes 2^32 reuses, so this test reaches into the registry.
 */
#include "registry/registry.h"
#include "sample.h"

/* Gives the last handle of a slot, which is then retired. */
static fr_entity use_up_a_slot(fr_registry *r) {
    const uint32_t index = fr_entity_index(fr_entity_create(r, NULL, 0));
    fr_record_set(&r->entities, (fr_entity)UINT32_MAX << 32 | index, FR_SLOT_BARE);
    const fr_entity last = fr_entity_at(&r->entities, index);
    assert_ok(fr_entity_destroy(r, last));
    return last;
}

static void a_retired_slot_stays_retired_and_takes_no_room(void **state) {
    sample *s = *state;
    const fr_entity last = use_up_a_slot(s->r);
    FR_CREATE(s->r, FR_ZERO(Health));
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    sample small;
    sample_open(&small, (fr_registry_desc){.max_entities = 2});
    assert_ok(fr_snapshot_restore(small.r, s->snapshot));
    assert_same_world(s->r, small.r);
    assert_false(fr_entity_alive(small.r, last));
    assert_int_equal(fr_entity_index(fr_entity_create(small.r, NULL, 0)), 2);
    assert_int_equal(fr_entity_create(small.r, NULL, 0), FR_NO_ENTITY);
    sample_close(&small);
}

static void a_restore_undoes_a_retirement(void **state) {
    sample *s = *state;
    assert_ok(fr_snapshot_take(s->r, s->snapshot));
    use_up_a_slot(s->r);
    fr_difference difference;
    assert_ok(fr_world_compare(s[0].r, s[1].r, &difference));
    assert_string_equal(difference.text, "retired slot 0 is only in the first world");
    assert_int_not_equal(hash_of(s[0].r), hash_of(s[1].r));
    assert_ok(fr_snapshot_restore(s->r, s->snapshot));
    assert_int_equal(fr_entity_create(s[0].r, NULL, 0), fr_entity_create(s[1].r, NULL, 0));
    assert_same_world(s[0].r, s[1].r);
}

typedef struct Tether {
    fr_entity to;
} Tether;
FR_TYPE(Tether);

static void a_relation_hears_of_a_slots_last_entity(void **state) {
    fr_registry *r = ((sample *)*state)->r;
    assert_ok(FR_DESCRIBE(r, Tether, FR_HANDLE(Tether, to)));
    assert_ok(fr_relation_register(r, &(fr_relation_desc){FR_ID(Tether), "to", FR_DESTROY_HOLDER}));
    const fr_entity holder = FR_CREATE(r, FR_VALUE(Tether, {(fr_entity)UINT32_MAX << 32 | 2}));
    FR_CREATE(r, FR_VALUE(Tether, {holder}));
    use_up_a_slot(r);
    assert_int_equal(fr_entity_count(r), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(a_retired_slot_stays_retired_and_takes_no_room),
        SAMPLE_TEST(a_restore_undoes_a_retirement),
        SAMPLE_TEST(a_relation_hears_of_a_slots_last_entity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
