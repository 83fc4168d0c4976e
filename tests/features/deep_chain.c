/* A chain 100,000 deep, on a thread whose stack has no room for recursion over it. */
#include <pthread.h>

#include "behaviour.h"
#include "tree.h"

enum {
    DEPTH = 100000,
    STACK_BYTES = 1 << 20
};

static void count_depth(void *world, const void *local, const void *parent_world, void *context) {
    (void)context;
    const int above = parent_world != NULL ? ((const Score *)parent_world)->value : 0;
    *(Score *)world = (Score){above + ((const Health *)local)->value};
}

static void *use_a_chain(void *context) {
    fr_registry *registry = context;
    const fr_propagate_desc depths = {FR_ID(Health), FR_ID(Score), count_depth, NULL};
    fr_entity leaf;
    const fr_entity root = add_chain(registry, DEPTH, &leaf);
    verify_result(fr_entity_set_parent(registry, root, leaf), FR_ERROR_ARGUMENT);
    verify_ok(fr_hierarchy_propagate(registry, &depths));
    verify(score_of(registry, leaf) == DEPTH);

    verify_ok(fr_entity_set_parent(registry, root, add_child(registry, FR_NO_ENTITY, 5)));
    verify_ok(fr_hierarchy_propagate(registry, &depths));
    verify(score_of(registry, leaf) == DEPTH + 5);

    verify_ok(fr_prefab_make(registry, root));
    verify(total_health(registry) == 5);
    verify(fr_prefab_instantiate(registry, root, NULL, 0) != FR_NO_ENTITY);
    verify(total_health(registry) == DEPTH + 5);
    verify_ok(fr_entity_destroy(registry, root));
    verify(fr_entity_count(registry) == DEPTH + 1);
    fr_entity last = FR_NO_ENTITY;
    for (size_t level = 0; level < DEPTH; level++) {
        const fr_entity above = fr_entity_create(registry, NULL, 0);
        verify_ok(last != FR_NO_ENTITY ? fr_entity_set_parent(registry, last, above) : FR_OK);
        last = above;
    }
    verify_ok(fr_query_destroy_all(health_query(registry)));
    verify(fr_entity_count(registry) == DEPTH);
    return NULL;
}

static void it_is_linked_propagated_copied_and_destroyed_without_recursion(fr_registry *r) {
    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, STACK_BYTES), 0);
    assert_int_equal(pthread_create(&thread, &attributes, use_a_chain, r), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(it_is_linked_propagated_copied_and_destroyed_without_recursion),
    };
    return RUN_SUITE_THREADED(tests);
}
