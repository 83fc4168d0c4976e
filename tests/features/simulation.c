/* What simulation systems have yet to read rewinds with the world. Each scenario plays up to a
 * moment, is carried over that moment in every way there is, and must then see the same. */
#include "behaviour.h"
#include "tree.h"

typedef void (*action)(fr_registry *r);

typedef struct scenario {
    action init; /* of the system; any may be NULL */
    action update;
    action before; /* the moment */
    action after;
    const char *seen; /* by `after` */
    bool sparse;
} scenario;

static scenario playing;
static fr_entity entities[4];

static fr_result run_init(fr_registry *r, void *self) {
    (void)self;
    if (playing.init != NULL) {
        playing.init(r);
    }
    return FR_OK;
}

static void run_update(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    playing.update(r);
}

static const fr_system_vtable game_system = {
    .name = "game", .init = run_init, .update = run_update};

static void register_types(fr_registry *r) {
    if (playing.sparse) {
        assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Health), .sparse = true}));
    }
}

static void register_game(fr_registry *r) {
    const fr_pipeline_desc desc = {.systems = {&game_system}, .simulation = true};
    assert_ok(fr_pipeline_register(r, &desc, FR_APPEND, NULL));
}

static void tick(fr_registry *r) {
    assert_ok(fr_registry_update(r, 1));
}

/* ---- The ways over the moment. Each gives the registry that plays on. ---- */

static fr_registry *fresh_registry(void) {
    fr_registry *r = fr_registry_create(&(fr_registry_desc){.thread_count = 2});
    register_types(r);
    return r;
}

static fr_registry *go_straight(fr_registry *r) {
    return r;
}

static fr_registry *roll_back(fr_registry *r) {
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    for (int i = 0; i < 2; i++) {
        playing.after(r);
        tick(r);
        assert_ok(fr_registry_trim(r));
        assert_ok(fr_snapshot_restore(r, snapshot));
        assert_ok(fr_snapshot_take(r, snapshot));
    }
    fr_snapshot_destroy(snapshot);
    return r;
}

static fr_registry *restore_elsewhere(fr_registry *r) {
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    fr_registry *joiner = fresh_registry();
    register_game(joiner);
    assert_ok(fr_snapshot_take(r, snapshot));
    assert_ok(fr_snapshot_restore(joiner, snapshot));
    fr_snapshot_destroy(snapshot);
    return joiner;
}

/* Saving it again gives the same bytes. */
static void copy_by_save(fr_registry *from, fr_registry *to, bool has_pipeline) {
    fr_bytes bytes = {0};
    fr_bytes again = {0};
    assert_ok(fr_world_save(from, &bytes));
    assert_ok(fr_world_load(to, bytes.data, bytes.size, NULL));
    assert_ok(fr_world_save(to, &again));
    if (has_pipeline) {
        assert_int_equal(again.size, bytes.size);
        assert_memory_equal(again.data, bytes.data, bytes.size);
    }
    fr_bytes_release(from, &bytes);
    fr_bytes_release(to, &again);
}

static fr_registry *join_after_init(fr_registry *r) {
    fr_registry *joiner = fresh_registry();
    register_game(joiner);
    assert_ok(fr_registry_build(joiner));
    copy_by_save(r, joiner, true);
    return joiner;
}

static fr_registry *join_before_init(fr_registry *r) {
    fr_registry *joiner = fresh_registry();
    register_game(joiner);
    copy_by_save(r, joiner, true);
    return joiner;
}

/* As a tool that opens a save and writes it again does. */
static fr_registry *join_through_a_registry_without_systems(fr_registry *r) {
    fr_registry *between = fresh_registry();
    fr_registry *joiner = fresh_registry();
    copy_by_save(r, between, false);
    assert_ok(fr_registry_trim(between));
    copy_by_save(between, joiner, false);
    fr_registry_destroy(between);
    register_game(joiner);
    return joiner;
}

/* Each failure must leave what it would see as it was. */
static fr_registry *fail_each_allocation(fr_registry *r) {
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    fr_bytes bytes = {0};
    for (int step = 0; step < 4; step++) {
        fr_result result = FR_ERROR_MEMORY;
        for (size_t failing = 1; result == FR_ERROR_MEMORY; failing++) {
            suite_heap()->fail_at = suite_heap()->allocations + failing;
            result = step == 0   ? fr_snapshot_take(r, snapshot)
                     : step == 1 ? fr_world_save(r, &bytes)
                     : step == 2 ? fr_snapshot_restore(r, snapshot)
                                 : fr_world_load(r, bytes.data, bytes.size, NULL);
        }
        suite_heap()->fail_at = 0;
        assert_ok(result);
    }
    fr_bytes_release(r, &bytes);
    fr_snapshot_destroy(snapshot);
    return r;
}

static void play(scenario each) {
    fr_registry *(*const ways[])(fr_registry *) = {
        go_straight,         roll_back,        restore_elsewhere,
        join_after_init,     join_before_init, join_through_a_registry_without_systems,
        fail_each_allocation};
    playing = each;
    for (size_t i = 0; i < 2 * COUNT_OF(ways); i++) {
        playing.sparse = i % 2 != 0;
        fr_registry *r = suite_reopen((fr_registry_desc){0});
        register_types(r);
        register_game(r);
        assert_ok(fr_registry_build(r));
        each.before(r);
        fr_registry *next = ways[i / 2](r);
        journal_clear();
        each.after(next);
        assert_journal(each.seen);
        fr_registry_destroy(next != r ? next : NULL);
    }
}

/* ---- Changes and additions ---- */

static void note_rows(const fr_view *view, void *label) {
    for (uint32_t i = 0; i < view->count; i++) {
        note("%s%d", (const char *)label, FR_ROW(view, Health, i)->value);
    }
}

static void read_filters(fr_registry *r) {
    verify_ok(fr_query_each(FR_QUERY(r, FR_ADDED(Health)), note_rows, "+"));
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Health), FR_WITHOUT(Frozen));
    note("(%zu)", fr_query_count(changed));
    verify_ok(fr_query_each(changed, note_rows, "~"));
}

static void change_some(fr_registry *r) {
    for (int i = 0; i < 3; i++) {
        entities[i] = create_health(r, i);
    }
    tick(r);
    FR_GET_MUT(r, entities[1], Health)->value = 11;
    entities[3] = create_health(r, 3);
}

static void change_more(fr_registry *r) {
    FR_GET_MUT(r, entities[0], Health)->value = 10;
    tick(r);
    tick(r);
}

static void unread_changes_and_additions_rewind(fr_registry *r) {
    (void)r;
    play((scenario){NULL, read_filters, change_some, change_more, "+3 (3) ~10 ~11 ~3 (0)", false});
}

static void write_between_readers(fr_registry *r) {
    const fr_query_desc early = {"early", {FR_CHANGED(Health)}, 0};
    const fr_query_desc late = {"late", {FR_CHANGED(Health)}, 0};
    const fr_query_desc batched = {"late", {FR_CHANGED(Health)}, 8};
    verify_ok(fr_query_each(fr_query_get(r, &early), note_rows, "e"));
    FR_GET_MUT(r, entities[0], Health)->value += 10;
    verify_ok(fr_query_each(fr_query_get(r, &late), note_rows, "l"));
    FR_GET_MUT(r, entities[1], Health)->value += 10;
    verify_ok(fr_query_each(fr_query_get(r, &batched), note_rows, "b"));
}

static void each_reader_keeps_its_own_place(fr_registry *r) {
    (void)r;
    play((scenario){NULL, write_between_readers, change_some, tick,
                    "e10 e11 e3 l20 l11 l3 b20 b21 b3", false});
}

static void create_first(fr_registry *r) {
    create_health(r, 7);
    tick(r);
    tick(r);
}

static void a_type_that_has_no_values_yet_is_followed(fr_registry *r) {
    (void)r;
    play((scenario){NULL, read_filters, tick, create_first, "+7 (1) ~7 (0)", false});
}

static void create_only(fr_registry *r) {
    create_health(r, 1);
}

static void a_reader_that_has_not_run_starts_afresh(fr_registry *r) {
    (void)r;
    play((scenario){NULL, read_filters, create_only, tick, "+1 (1) ~1", false});
}

/* ---- Removals ---- */

static void read_log(fr_registry *r) {
    const fr_entity *removed = NULL;
    size_t count = 0;
    verify_ok(fr_component_removed(r, FR_ID(Health), &removed, &count));
    for (size_t i = 0; i < count; i++) {
        note("-%u", (unsigned)(uint32_t)removed[i]);
    }
}

static void destroy_some(fr_registry *r) {
    for (int i = 0; i < 4; i++) {
        entities[i] = create_health(r, i);
    }
    assert_ok(fr_entity_destroy(r, entities[0]));
    tick(r);
    assert_ok(fr_entity_destroy(r, entities[2]));
}

static void destroy_more(fr_registry *r) {
    assert_ok(FR_REMOVE(r, entities[1], Health));
    create_health(r, 9);
    tick(r);
    tick(r);
}

static void unread_removals_rewind(fr_registry *r) {
    (void)r;
    play((scenario){read_log, read_log, destroy_some, destroy_more, "-2 -1", false});
    play((scenario){NULL, read_log, destroy_some, destroy_more, "-2 -1", false});
}

static void destroy_the_last(fr_registry *r) {
    assert_ok(fr_entity_destroy(r, create_health(r, 1)));
}

static void destroy_another(fr_registry *r) {
    create_health(r, 1);
    assert_ok(fr_entity_destroy(r, create_health(r, 2)));
    tick(r);
}

static void a_log_of_a_type_that_nobody_has_goes_on_filling(fr_registry *r) {
    (void)r;
    play((scenario){read_log, read_log, destroy_the_last, destroy_another, "-0 -1", false});
}

static void a_log_that_was_not_open_yet_is_closed_again(fr_registry *r) {
    (void)r;
    play((scenario){NULL, read_log, create_only, destroy_another, "", false});
}

static void read_and_close_log(fr_registry *r) {
    read_log(r);
    verify_ok(fr_component_removed_end(r, FR_ID(Health)));
}

static void a_closed_log_stays_closed(fr_registry *r) {
    (void)r;
    play((scenario){read_log, read_and_close_log, destroy_some, destroy_more, "", false});
}

/* ---- Propagation ---- */

static void propagate(fr_registry *r) {
    verify_ok(propagate_health(r));
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        note("%d", score_of(r, entities[i]));
    }
}

static void overwrite_and_move(fr_registry *r) {
    for (int i = 0; i < 4; i++) {
        entities[i] = FR_CREATE(r, FR_VALUE(Health, {1 << i}), FR_ZERO(Score));
    }
    tick(r);
    FR_GET_MUT(r, entities[0], Score)->value = 50;
    FR_GET_MUT(r, entities[3], Score)->value = 60;
    FR_GET_MUT(r, entities[1], Health)->value = 20;
    assert_ok(fr_entity_set_parent(r, entities[2], entities[0]));
}

static void move_another(fr_registry *r) {
    tick(r);
    assert_ok(fr_entity_set_parent(r, entities[3], entities[1]));
    tick(r);
}

static void what_would_be_propagated_rewinds(fr_registry *r) {
    (void)r;
    play((scenario){NULL, propagate, overwrite_and_move, move_another, "50 20 54 60 50 20 54 28",
                    false});
}

/* ---- Resources ---- */

static void read_resources(fr_registry *r) {
    note("%d%d%d", fr_resource_changed(r, FR_ID(Score)), fr_resource_changed(r, FR_ID(Ping)),
         fr_resource_changed(r, FR_ID(Position)));
}

static void set_resources(fr_registry *r) {
    assert_ok(FR_SET_RESOURCE(r, Score, {1}));
    assert_ok(FR_SET_RESOURCE(r, Ping, {1}));
    tick(r);
    assert_ok(fr_resource_remove(r, FR_ID(Ping)));
}

static void write_resources(fr_registry *r) {
    tick(r);
    FR_RESOURCE_MUT(r, Score)->value++;
    assert_ok(FR_SET_RESOURCE(r, Position, {1, 2}));
    tick(r);
    tick(r);
}

static void unread_changes_of_resources_rewind(fr_registry *r) {
    (void)r;
    play((scenario){NULL, read_resources, set_resources, write_resources, "010 101 000", false});
}

/* ---- Listeners ---- */

static void read_in_listener(fr_registry *r, const void *event, void *context) {
    (void)event;
    (void)context;
    read_filters(r);
}

static void listen(fr_registry *r) {
    listen_to_ping(r, read_in_listener, NULL);
}

static void post_ping(fr_registry *r) {
    verify_ok(FR_POST(r, Ping, {1}));
}

static void a_listener_rewinds_with_its_system(fr_registry *r) {
    (void)r;
    play((scenario){listen, post_ping, change_some, change_more, "+3 (3) ~10 ~11 ~3 (0)", false});
}

/* ---- What one reader alone has yet to see ---- */

static void hide_some(fr_registry *r) {
    change_some(r);
    assert_ok(FR_ADD_TAG(r, entities[0], fr_disabled));
    assert_ok(FR_ADD_TAG(r, entities[1], fr_disabled));
    assert_ok(FR_ADD_TAG(r, entities[2], fr_disabled));
    assert_ok(FR_ADD_TAG(r, entities[3], fr_disabled));
    FR_GET_MUT(r, entities[2], Health)->value = 12;
    tick(r);
    assert_ok(FR_REMOVE(r, entities[2], fr_disabled));
}

static void show_the_rest(fr_registry *r) {
    tick(r);
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        assert_ok(FR_REMOVE(r, entities[i], fr_disabled));
        tick(r);
    }
    tick(r);
}

static void changes_that_wait_for_a_disabled_entity_rewind(fr_registry *r) {
    (void)r;
    play((scenario){NULL, read_filters, hide_some, show_the_rest,
                    "(1) ~12 (0) (1) ~11 (0) +3 (1) ~3 (0)", false});
}

/* Entity 1 passes its change on to entity 0, which another query sees before entity 1 is written.
 */
static void pass_on_then_write(const fr_view *view, void *context) {
    fr_registry *r = view->registry;
    note_rows(view, "~");
    for (uint32_t i = 0; i < view->count; i++) {
        if (FR_ROW(view, Health, i)->value == 11) {
            FR_GET_MUT(r, entities[0], Health)->value = 10;
            verify_ok(fr_query_each(context, note_rows, "in"));
            FR_ROW_MUT(view, Health, i)->value = 21;
        }
    }
}

static void write_late(fr_registry *r) {
    fr_query *inner = FR_QUERY(r, FR_CHANGED(Health));
    verify_ok(fr_query_each(inner, note_rows, "="));
    verify_ok(fr_query_each(FR_QUERY(r, FR_CHANGED(Health), FR_WRITE(Health)), pass_on_then_write,
                            inner));
}

static void change_some_and_tick(fr_registry *r) {
    change_some(r);
    tick(r);
}

static void tick_twice_more(fr_registry *r) {
    tick(r);
    tick(r);
}

static void a_late_write_stays_its_readers_own(fr_registry *r) {
    (void)r;
    play((scenario){NULL, write_late, change_some_and_tick, tick_twice_more, "=21 ~10", false});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(unread_changes_and_additions_rewind),
        TEST(each_reader_keeps_its_own_place),
        TEST(a_type_that_has_no_values_yet_is_followed),
        TEST(a_reader_that_has_not_run_starts_afresh),
        TEST(unread_removals_rewind),
        TEST(a_log_of_a_type_that_nobody_has_goes_on_filling),
        TEST(a_log_that_was_not_open_yet_is_closed_again),
        TEST(a_closed_log_stays_closed),
        TEST(what_would_be_propagated_rewinds),
        TEST(unread_changes_of_resources_rewind),
        TEST(a_listener_rewinds_with_its_system),
        TEST(changes_that_wait_for_a_disabled_entity_rewind),
        TEST(a_late_write_stays_its_readers_own),
    };
    return RUN_SUITE(tests);
}
