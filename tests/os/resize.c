/* Large tables grow by moving their pages, or by a copy if that fails. The linker's --wrap sends
 * the library's calls of mremap here. */
#include <sys/mman.h>

#include "fixture.h"
#include "world/entity/entity_manager.h"

static bool refusing;
static int attempts;

/* The linker chooses these names. NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_mremap(void *address, size_t old_size, size_t new_size, int flags, ...);
void *__wrap_mremap(void *address, size_t old_size, size_t new_size, int flags, ...);

void *__wrap_mremap(void *address, size_t old_size, size_t new_size, int flags, ...) {
    attempts++;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the OS's macro casts an integer */
    return refusing ? MAP_FAILED : __real_mremap(address, old_size, new_size, flags);
}
/* NOLINTEND(bugprone-reserved-identifier) */

enum {
    MANY = 1 << 18 /* items of 8 bytes that fill a huge page */
};

static void an_array_keeps_its_items_as_it_grows_and_shrinks(void **state) {
    refusing = *state != NULL;
    attempts = 0;
    fr_memory memory = {0};
    FR_ARRAY_OF(uint64_t) array = {0};
    for (uint64_t i = 0; i < (uint64_t)4 * MANY; i++) {
        assert_true(FR_RESERVE(&memory, &array, array.count + 1));
        array.items[array.count++] = i;
    }
    array.count = MANY + 1;
    FR_SHRINK(&memory, &array);
    assert_int_equal(attempts, FR_TSAN ? 0 : 3);
    assert_int_equal(atomic_load(&memory.used), (MANY + 1) * sizeof(uint64_t));
    for (uint64_t i = 0; i < array.count; i++) {
        assert_int_equal(array.items[i], i);
    }
    FR_RELEASE_ARRAY(&memory, &array);
    assert_int_equal(atomic_load(&memory.used), 0);
}

static void the_records_and_the_free_list_survive_growth(void **state) {
    refusing = *state != NULL;
    fr_env env = {0};
    fr_entity_manager entities = {0};
    fr_entities_init(&entities, &env, FR_MAX_ENTITIES);
    assert_ok(fr_entities_reserve(&entities, MANY));
    fr_entities_take(&entities, MANY, 0);
    for (uint32_t index = 0; index < MANY; index++) {
        fr_record_set(&entities, fr_entity_at(&entities, index), index + FR_SLOT_BARE);
    }
    fr_entities_free(&entities, fr_entity_at(&entities, 9));
    attempts = 0;
    assert_ok(fr_entities_reserve(&entities, MANY));
    assert_int_equal(attempts, FR_TSAN ? 0 : 1);
    assert_int_equal(atomic_load(&env.memory.used), fr_entities_bytes(&entities));
    for (uint32_t index = 0; index < MANY; index++) {
        assert_int_equal(fr_location_of(&entities, (fr_entity)1 << 32 | index),
                         index != 9 ? index + FR_SLOT_BARE : FR_SLOT_FREE);
    }
    assert_int_equal(fr_entities_peek(&entities, 0), (fr_entity)2 << 32 | 9);
    fr_entities_destroy(&entities);
    assert_int_equal(atomic_load(&env.memory.used), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_keeps_its_items_as_it_grows_and_shrinks),
        cmocka_unit_test_prestate(an_array_keeps_its_items_as_it_grows_and_shrinks, &refusing),
        cmocka_unit_test(the_records_and_the_free_list_survive_growth),
        cmocka_unit_test_prestate(the_records_and_the_free_list_survive_growth, &refusing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
