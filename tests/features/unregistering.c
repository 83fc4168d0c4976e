/* Types, systems and pipelines that leave a simulation or come back: a peer that has restored must
 * go on like one that has not. */
#include "behaviour.h"

static fr_registry *open_joiner(const fr_system_vtable *system) {
    fr_registry *joiner = fr_registry_create(&(fr_registry_desc){.thread_count = 1});
    add_simulation(joiner, system, 0);
    return joiner;
}

static void copy_world(fr_registry *from, fr_registry *to) {
    fr_snapshot *snapshot = fr_snapshot_create(from, NULL);
    assert_ok(fr_snapshot_take(from, snapshot));
    assert_ok(fr_snapshot_restore(to, snapshot));
    fr_snapshot_destroy(snapshot);
}

static size_t count_visited(fr_query *query) {
    size_t count = 0;
    for (fr_view view = fr_query_begin(query); fr_query_next(&view);) {
        count += view.count;
    }
    return count;
}

static struct {
    fr_type type;
    bool last_call;
    size_t changed;
    size_t removed;
    bool resource_changed;
    size_t computed;
} seen;

/* ---- A type that returns with another size ---- */

static void read_armor(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    seen.changed = count_visited(FR_QUERY(registry, {seen.type, FR_TERM_CHANGED}));
    verify_ok(fr_component_removed(registry, seen.type, NULL, &seen.removed));
    seen.resource_changed = fr_resource_changed(registry, seen.type);
}

static const fr_system_vtable armor_reader = {.name = "Rules", .update = read_armor};

static size_t changed_in_a_tick(fr_registry *r) {
    assert_ok(fr_registry_update(r, 1));
    return seen.changed;
}

static void a_filter_goes_on_with_the_new_type(fr_registry *r) {
    for (int turn = 0; turn < 2; turn++) {
        r = suite_reopen((fr_registry_desc){0});
        add_simulation(r, &armor_reader, 0);
        seen.type = fr_type_define("Armor", 4, 4);
        const fr_entity entity = FR_CREATE(r, {seen.type, NULL});
        assert_int_equal(changed_in_a_tick(r), 1);
        assert_ok(fr_component_unregister(r, seen.type));
        seen.type = fr_type_define("Armor", 8, 4);
        assert_ok(fr_entity_add(r, entity, &(fr_value){seen.type, NULL}, 1));
        assert_int_equal(changed_in_a_tick(r), 1);
        assert_non_null(fr_entity_get_mut(r, entity, seen.type));
        assert_int_equal(changed_in_a_tick(r), 1);
        if (turn == 1) {
            assert_non_null(fr_entity_get_mut(r, entity, seen.type));
        }

        fr_registry *joiner = open_joiner(&armor_reader);
        copy_world(r, joiner);
        assert_int_equal(changed_in_a_tick(r), turn);
        assert_int_equal(changed_in_a_tick(joiner), turn);
        fr_registry_destroy(joiner);
    }
}

static void a_change_that_waits_for_a_disabled_entity_is_kept(fr_registry *r) {
    add_simulation(r, &armor_reader, 0);
    seen.type = fr_type_define("Armor", 4, 4);
    const fr_entity entity = FR_CREATE(r, {seen.type, NULL}, FR_ZERO(fr_disabled));
    assert_int_equal(changed_in_a_tick(r), 0);
    assert_ok(fr_component_unregister(r, seen.type));
    seen.type = fr_type_define("Armor", 8, 4);
    assert_ok(fr_entity_add(r, entity, &(fr_value){seen.type, NULL}, 1));

    fr_registry *peers[] = {r, open_joiner(&armor_reader)};
    copy_world(r, peers[1]);
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        assert_ok(FR_REMOVE(peers[i], entity, fr_disabled));
        assert_int_equal(changed_in_a_tick(peers[i]), 1);
    }
    fr_registry_destroy(peers[1]);
}

static void a_log_and_a_resource_follow_the_name(fr_registry *r) {
    for (int restores = 0; restores < 2; restores++) {
        r = suite_reopen((fr_registry_desc){0});
        add_simulation(r, &armor_reader, 0);
        seen.type = fr_type_define("Armor", 4, 4);
        assert_ok(fr_registry_update(r, 1));
        assert_ok(fr_resource_set(r, seen.type, NULL));
        assert_ok(fr_component_unregister(r, seen.type));
        seen.type = fr_type_define("Armor", 8, 4);
        if (restores) {
            copy_world(r, r);
        }
        assert_ok(fr_entity_destroy(r, FR_CREATE(r, {seen.type, NULL})));
        assert_ok(fr_registry_update(r, 1));
        assert_int_equal(seen.removed, 1);
        assert_true(seen.resource_changed);
    }
}

static void a_sparse_type_with_values_stays_sparse(fr_registry *r) {
    const fr_component_desc sparse = {.type = FR_ID(Health), .sparse = true};
    assert_ok(fr_component_register(r, &sparse));
    const fr_entity entity = create_health(r, 1);
    fr_query *query = FR_QUERY(r, FR_READ(Health));
    assert_ok(fr_component_unregister(r, FR_ID(Health)));
    assert_ok(fr_query_release(query));
    assert_ok(fr_component_register(r, &sparse));
    assert_ok(FR_ADD(r, entity, Health, {2}));
    assert_result(fr_component_register(r, &(fr_component_desc){.type = FR_ID(Health)}),
                  FR_ERROR_STATE);
    assert_int_equal(FR_GET(r, entity, Health)->value, 2);
}

/* ---- Systems and pipelines ---- */

static void count_step(fr_registry *registry, void *self, float dt) {
    (void)registry, (void)self, (void)dt;
    seen.computed++;
}

static void a_pipeline_that_was_registered_anew_gets_its_time_back(fr_registry *r) {
    static const fr_system_vtable counter = {.name = "Counter", .update = count_step};
    const fr_pipeline_id first = add_simulation(r, &counter, 10);
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    assert_ok(fr_pipeline_unregister(r, first));
    add_simulation(r, &counter, 10);
    assert_ok(fr_registry_update(r, 0.06F));
    assert_ok(fr_snapshot_restore(r, snapshot));
    seen.computed = 0;
    assert_ok(fr_registry_update(r, 0.06F));
    assert_int_equal(seen.computed, 0);
    assert_ok(fr_registry_update(r, 0.06F));
    assert_int_equal(seen.computed, 1);
    fr_snapshot_destroy(snapshot);
}

static void count_computed(void *world, const void *local, const void *parent, void *context) {
    (void)world, (void)local, (void)parent, (void)context;
    seen.computed++;
}

static void read_everything(fr_registry *registry, void *self) {
    (void)self;
    seen.changed = count_visited(FR_QUERY(registry, FR_CHANGED(Health)));
    verify_ok(fr_component_removed(registry, FR_ID(Health), NULL, &seen.removed));
    seen.resource_changed = fr_resource_changed(registry, FR_ID(Score));
    seen.computed = 0;
    verify_ok(fr_hierarchy_propagate(
        registry, &(fr_propagate_desc){FR_ID(Health), FR_ID(Score), count_computed, NULL}));
}

static void leave_and_read(fr_registry *registry, void *self, float dt) {
    (void)dt;
    if (seen.last_call) {
        verify_ok(fr_system_unregister(registry, fr_system_id_of("Intro")));
    }
    read_everything(registry, self);
}

static fr_result read_in_init(fr_registry *registry, void *self) {
    (void)self;
    size_t count = 0;
    verify_ok(fr_component_removed(registry, FR_ID(Health), NULL, &count));
    return count == 0 ? FR_OK : FR_ERROR_STATE;
}

static void give_way_and_read(fr_registry *registry, void *self, float dt) {
    static const fr_system_vtable namesake = {.name = "Intro", .init = read_in_init};
    (void)dt;
    if (seen.last_call) {
        fr_pipeline_id game;
        verify(fr_pipeline_containing(registry, fr_system_id_of("Intro"), &game));
        verify_ok(fr_system_unregister(registry, fr_system_id_of("Intro")));
        verify_ok(fr_system_register(registry, &namesake, game, FR_APPEND));
    }
    read_everything(registry, self);
}

static void read_or_leave(fr_registry *registry, void *self, float dt) {
    (void)dt;
    if (seen.last_call) {
        verify_ok(fr_system_unregister(registry, fr_system_id_of("Intro")));
    } else {
        read_everything(registry, self);
    }
}

static void peek_at_changes(fr_registry *registry, const void *event, void *context) {
    (void)event, (void)context;
    count_visited(FR_QUERY(registry, FR_CHANGED(Health)));
}

static fr_result start_peeking(fr_registry *registry, void *self) {
    (void)self;
    return fr_event_subscribe(registry, FR_ID(Score), peek_at_changes, NULL, NULL);
}

static void send_and_read(fr_registry *registry, void *self) {
    verify_ok(fr_event_send(registry, FR_ID(Score), &(Score){0}));
    read_everything(registry, self);
}

/* Only the host presents. */
static void check_last_reads(const fr_system_vtable *intro) {
    fr_registry *r = suite_reopen((fr_registry_desc){0});
    static const fr_system_vtable hud = {.name = "Hud", .init = start_peeking};
    add_simulation(r, intro, 0);
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&hud}}, FR_APPEND, NULL));
    seen.last_call = false;
    const fr_entity doomed = FR_CREATE(r, FR_ZERO(Health), FR_ZERO(Score));
    assert_ok(FR_SPAWN(r, 3, FR_ZERO(Health), FR_ZERO(Score)));
    assert_ok(fr_resource_set(r, FR_ID(Score), NULL));
    assert_int_equal(changed_in_a_tick(r), 4);
    FR_CREATE(r, FR_ZERO(Health), FR_ZERO(Score));
    assert_ok(fr_entity_destroy(r, doomed));

    fr_registry *peers[] = {r, open_joiner(intro)};
    copy_world(r, peers[1]);
    seen.last_call = true;
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        assert_int_equal(changed_in_a_tick(peers[i]), 1);
        assert_int_equal(seen.removed, 1);
        assert_false(seen.resource_changed);
        assert_int_equal(seen.computed, 1);
        assert_ok(fr_registry_update(peers[i], 1));
    }
    fr_registry_destroy(peers[1]);
}

static void a_system_that_unregisters_itself_simulates_until_it_returns(fr_registry *r) {
    (void)r;
    check_last_reads(&(fr_system_vtable){.name = "Intro", .update = leave_and_read});
    check_last_reads(&(fr_system_vtable){.name = "Intro", .update = give_way_and_read});
}

static void a_system_simulates_in_its_destroy(fr_registry *r) {
    (void)r;
    check_last_reads(
        &(fr_system_vtable){.name = "Intro", .update = read_or_leave, .destroy = send_and_read});
}

static void so_it_does_as_the_last_simulation_ends(fr_registry *r) {
    static const fr_system_vtable intro = {.name = "Intro", .destroy = send_and_read};
    static const fr_system_vtable hud = {.name = "Hud", .init = start_peeking};
    const fr_pipeline_id game = add_simulation(r, &intro, 0);
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&hud}}, FR_APPEND, NULL));
    assert_ok(fr_registry_build(r));
    assert_ok(FR_SPAWN(r, 2, FR_ZERO(Health)));
    assert_ok(fr_pipeline_unregister(r, game));
    assert_int_equal(seen.changed, 2);
}

/* ---- A system that changes sides ---- */

static struct {
    fr_pipeline_id target;
    fr_entity lost;
} mover;

static void read_and_move(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    const fr_entity *lost = NULL;
    verify_ok(fr_component_removed(registry, FR_ID(Health), &lost, &seen.removed));
    if (seen.removed > 0) {
        verify_ok(fr_system_move(registry, fr_system_id_of("Mover"), mover.target, FR_APPEND));
        mover.lost = lost[0];
    }
}

static void a_system_that_moves_itself_keeps_the_array_of_its_log(fr_registry *r) {
    static const fr_system_vtable system = {.name = "Mover", .update = read_and_move};
    fr_pipeline_id sides[2] = {add_simulation(r, &system, 0)};
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.name = "View"}, FR_APPEND, &sides[1]));
    for (size_t move = 1; move <= 4; move++) {
        mover.target = sides[move % 2];
        assert_ok(fr_entity_destroy(r, FR_CREATE(r, FR_ZERO(Health))));
        assert_ok(fr_registry_update(r, 1));
        assert_int_equal(seen.removed, 0);

        const fr_entity doomed = FR_CREATE(r, FR_ZERO(Health));
        assert_ok(fr_entity_destroy(r, doomed));
        assert_ok(fr_registry_update(r, 1));
        assert_int_equal(seen.removed, 1);
        assert_int_equal(mover.lost, doomed);
    }
}

/* ---- The name stays free ---- */

static void drop_nothing(void *context, void *value) {
    (void)context, (void)value;
}

static void note_unregister(fr_registry *registry, void *context, fr_type type) {
    *(fr_type *)context = type;
    verify(fr_entity_destroy(registry, FR_NO_ENTITY) != FR_OK);
}

static void nothing_but_a_new_use_takes_the_name_back(fr_registry *r) {
    static const char text[] = "{\"entities\": [{\"components\": {\"Shield\": {}}}]}";
    for (int deed = 0; deed < 3; deed++) {
        r = suite_reopen((fr_registry_desc){0});
        const fr_type old = fr_type_define("Shield", 4, 4);
        assert_ok(fr_component_register(r, &(fr_component_desc){old, .destroy = drop_nothing}));
        assert_ok(fr_scene_load(r, text, sizeof text - 1, &(fr_scene_desc){.name = "level"}));
        assert_ok(fr_component_removed(r, old, NULL, NULL));
        fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
        assert_ok(fr_snapshot_take(r, snapshot));
        fr_type told = 0;
        assert_ok(fr_tool_attach(
            r, &(fr_tool_desc){"tool", .context = &told, .on_unregister = note_unregister}));
        assert_ok(fr_component_unregister(r, old));
        assert_true(told == old && suite_errors() == 0);

        size_t removed = 1;
        assert_result(deed == 0   ? fr_snapshot_restore(r, snapshot)
                      : deed == 1 ? fr_component_removed(r, old, NULL, &removed)
                                  : fr_scene_reload(r, "level", "{}", 2),
                      deed == 0 ? FR_ERROR_STATE : FR_OK);
        fr_snapshot_destroy(snapshot);
        assert_int_equal(removed, 1);
        (void)fr_resource_changed(r, old);
        assert_ok(
            fr_component_register(r, &(fr_component_desc){.type = fr_type_define("Shield", 8, 4)}));
    }
}

/* ---- Types that a failed call brought ---- */

FR_STRUCT(Cargo, (int, tons));

typedef enum arrival {
    BY_LOAD,
    BY_MERGE,
    BY_RESTORE,
    BY_SCENE,
    BY_RELOAD,
    ARRIVALS
} arrival;

static fr_result bring_cargo(fr_registry *r, arrival way, fr_bytes save, fr_snapshot *snapshot) {
    static const char text[] = "{\"entities\": [{\"components\": {\"Cargo\": {\"tons\": 2}}}]}";
    switch (way) {
    case BY_RESTORE:
        return fr_snapshot_restore(r, snapshot);
    case BY_SCENE:
        return fr_scene_load(r, text, sizeof text - 1, &(fr_scene_desc){.name = "harbour"});
    case BY_RELOAD:
        return fr_scene_reload(r, "level", text, sizeof text - 1);
    default:
        return fr_world_load(r, save.data, save.size, &(fr_load_desc){.merge = way == BY_MERGE});
    }
}

static void a_failed_call_settles_no_storage(fr_registry *r) {
    fr_registry *other = fr_registry_create(&(fr_registry_desc){.thread_count = 1});
    FR_CREATE(other, FR_VALUE(Cargo, {2}));
    fr_bytes save;
    assert_ok(fr_world_save(other, &save));
    fr_snapshot *snapshot = fr_snapshot_create(other, NULL);
    assert_ok(fr_snapshot_take(other, snapshot));

    for (arrival way = 0; way < ARRIVALS; way++) {
        fr_result result = FR_ERROR_MEMORY;
        for (size_t attempt = 1; result != FR_OK; attempt++) {
            r = suite_reopen((fr_registry_desc){0});
            assert_ok(fr_scene_load(r, "{}", 2, &(fr_scene_desc){.name = "level"}));
            suite_heap()->fail_at = suite_heap()->allocations + attempt;
            result = bring_cargo(r, way, save, snapshot);
            suite_heap()->fail_at = 0;
            assert_true(result == FR_ERROR_MEMORY || (result == FR_OK && attempt > 1));
            assert_result(
                fr_component_register(r, &(fr_component_desc){FR_ID(Cargo), .sparse = true}),
                result == FR_OK ? FR_ERROR_STATE : FR_OK);
            assert_int_equal(FR_GET(r, FR_CREATE(r, FR_VALUE(Cargo, {3})), Cargo)->tons, 3);
            assert_int_equal(fr_component_count(r, FR_ID(Cargo)), 1 + (result == FR_OK));
        }
    }
    fr_snapshot_destroy(snapshot);
    fr_bytes_release(other, &save);
    fr_registry_destroy(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_filter_goes_on_with_the_new_type),
        TEST(a_change_that_waits_for_a_disabled_entity_is_kept),
        TEST(a_log_and_a_resource_follow_the_name),
        TEST(nothing_but_a_new_use_takes_the_name_back),
        TEST(a_sparse_type_with_values_stays_sparse),
        TEST(a_failed_call_settles_no_storage),
        TEST(a_pipeline_that_was_registered_anew_gets_its_time_back),
        TEST(a_system_that_unregisters_itself_simulates_until_it_returns),
        TEST(a_system_simulates_in_its_destroy),
        TEST(so_it_does_as_the_last_simulation_ends),
        TEST(a_system_that_moves_itself_keeps_the_array_of_its_log),
    };
    return suite_run(tests, COUNT_OF(tests), 1);
}
