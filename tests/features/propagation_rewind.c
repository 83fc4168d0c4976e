/* A simulation's propagation keeps its order through a restore, whatever that does to the trees.
 * A node's Score is its Health plus its parent's Score. */
#include "behaviour.h"
#include "tree.h"

enum {
    NODES = 12,
    SNAPSHOTS = 2
};

static void propagate_scores(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(propagate_health(registry));
}

/* Bits 0 and 1 of `sparse` are for Health and Score. */
static fr_registry *open_simulation(uint32_t sparse) {
    static const fr_system_vtable system = {.name = "Propagate", .update = propagate_scores};
    fr_registry *r = suite_reopen((fr_registry_desc){0});
    const fr_type types[] = {FR_ID(Health), FR_ID(Score)};
    for (uint32_t i = 0; i < COUNT_OF(types); i++) {
        assert_ok(fr_component_register(
            r, &(fr_component_desc){.type = types[i], .sparse = (sparse >> i & 1) != 0}));
    }
    const fr_pipeline_desc game = {.name = "Game", .systems = {&system}, .simulation = true};
    assert_ok(fr_pipeline_register(r, &game, FR_APPEND, NULL));
    return r;
}

static void a_parent_that_gets_a_type_back_counts_for_its_children(fr_registry *r) {
    for (uint32_t turn = 0; turn < 8; turn++) {
        r = open_simulation(turn / 2);
        /* The child comes first, so that its row stays where it is. */
        const fr_entity child = add_child(r, FR_NO_ENTITY, 1);
        const fr_entity parent = add_child(r, FR_NO_ENTITY, 100);
        assert_ok(fr_entity_set_parent(r, child, parent));
        assert_ok(fr_registry_update(r, 1));
        fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
        assert_ok(fr_snapshot_take(r, snapshot));
        assert_ok(fr_entity_remove(r, parent, turn % 2 == 0 ? FR_ID(Score) : FR_ID(Health)));
        assert_ok(fr_registry_update(r, 1));
        assert_int_equal(score_of(r, child), 1);

        assert_ok(fr_snapshot_restore(r, snapshot));
        FR_GET_MUT(r, child, Health)->value = 2;
        assert_ok(fr_registry_update(r, 1));
        assert_int_equal(score_of(r, child), 102);
        fr_snapshot_destroy(snapshot);
    }
}

static bool takes_part(fr_registry *r, fr_entity entity) {
    return FR_HAS(r, entity, Health) && FR_HAS(r, entity, Score);
}

static void assert_scores(fr_registry *r, const fr_entity *nodes) {
    for (size_t i = 0; i < NODES; i++) {
        int sum = 0;
        for (fr_entity at = nodes[i]; takes_part(r, at); at = fr_entity_parent(r, at)) {
            sum += FR_GET(r, at, Health)->value;
        }
        if (takes_part(r, nodes[i])) {
            assert_int_equal(score_of(r, nodes[i]), sum);
        }
    }
}

/* A parent comes before its child, so no link closes a cycle. */
static void change_a_node(fr_registry *r, fr_entity *nodes, uint64_t *seed) {
    const uint32_t i = test_random_below(seed, NODES);
    const uint32_t choice = test_random_below(seed, 12);
    const int value = (int)test_random_below(seed, 1000);
    if (!fr_entity_alive(r, nodes[i])) {
        nodes[i] = add_child(r, FR_NO_ENTITY, value);
    } else if (choice == 0) {
        assert_ok(fr_entity_destroy(r, nodes[i]));
    } else if (choice < 3) {
        assert_ok(fr_entity_remove(r, nodes[i], choice == 1 ? FR_ID(Health) : FR_ID(Score)));
    } else if (choice < 5) {
        assert_ok(FR_HAS(r, nodes[i], Score) ? FR_OK : FR_ADD(r, nodes[i], Score, {0}));
    } else if (choice < 8) {
        const fr_entity parent = i > 0 ? nodes[test_random_below(seed, i)] : FR_NO_ENTITY;
        assert_ok(
            fr_entity_set_parent(r, nodes[i], fr_entity_alive(r, parent) ? parent : FR_NO_ENTITY));
    } else {
        assert_ok(FR_ADD(r, nodes[i], Health, {value}));
    }
}

static void scores_are_right_after_any_restore(fr_registry *r) {
    for (uint32_t round = 0; round < 4 * test_scale(); round++) {
        r = open_simulation(round % 4);
        uint64_t seed = round + 1;
        fr_entity nodes[NODES] = {0};
        fr_entity nodes_taken[SNAPSHOTS][NODES] = {0};
        fr_snapshot *snapshots[SNAPSHOTS];
        for (size_t i = 0; i < SNAPSHOTS; i++) {
            snapshots[i] = fr_snapshot_create(r, NULL);
            assert_ok(fr_snapshot_take(r, snapshots[i]));
        }
        for (uint32_t step = 0; step < 6000; step++) {
            const uint32_t slot = test_random_below(&seed, SNAPSHOTS);
            const uint32_t choice = test_random_below(&seed, 12);
            if (choice == 0) {
                assert_ok(fr_snapshot_take(r, snapshots[slot]));
                memcpy(nodes_taken[slot], nodes, sizeof nodes);
            } else if (choice == 1) {
                assert_ok(fr_snapshot_restore(r, snapshots[slot]));
                memcpy(nodes, nodes_taken[slot], sizeof nodes);
            } else if (choice < 6) {
                assert_ok(fr_registry_update(r, 1));
                assert_scores(r, nodes);
            } else {
                change_a_node(r, nodes, &seed);
            }
        }
        for (size_t i = 0; i < SNAPSHOTS; i++) {
            fr_snapshot_destroy(snapshots[i]);
        }
    }
}

static void a_result_that_was_sparse_may_go_into_the_rows(fr_registry *r) {
    r = open_simulation(2);
    add_child(r, FR_NO_ENTITY, 1);
    assert_ok(fr_registry_update(r, 1));
    assert_ok(fr_component_unregister(r, FR_ID(Score)));
    fr_entity last = FR_NO_ENTITY;
    for (int i = 0; i < 100; i++) {
        last = add_child(r, last, 2);
    }
    assert_ok(fr_registry_update(r, 1));
    assert_int_equal(score_of(r, last), 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_parent_that_gets_a_type_back_counts_for_its_children),
        TEST(scores_are_right_after_any_restore),
        TEST(a_result_that_was_sparse_may_go_into_the_rows),
    };
    return suite_run(tests, COUNT_OF(tests), 1);
}
