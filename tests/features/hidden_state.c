/* What one peer does for itself alone must not change what its simulation does. */
#include "behaviour.h"

static fr_pipeline_id add_pipeline(fr_registry *r, const fr_system_vtable *system,
                                   bool simulation) {
    fr_pipeline_id id = {0};
    const fr_pipeline_desc desc = {.systems = {system}, .simulation = simulation};
    assert_ok(fr_pipeline_register(r, &desc, FR_APPEND, &id));
    assert_ok(fr_registry_build(r));
    return id;
}

/* ---- Readers that present ---- */

static void note_unread(fr_registry *r, const void *event, void *name) {
    (void)event;
    atomic_size_t rows = 0;
    size_t removed = 0;
    verify_ok(fr_query_each(FR_QUERY(r, FR_CHANGED(Health)), count_rows, &rows));
    verify_ok(fr_component_removed(r, FR_ID(Health), NULL, &removed));
    note("%s%zu-%zu", (const char *)name, (size_t)rows, removed);
}

static fr_result listen_as_renderer(fr_registry *r, void *self) {
    (void)self;
    return fr_event_subscribe(r, FR_ID(Ping), note_unread, "r", NULL);
}

static fr_result listen_as_game(fr_registry *r, void *self) {
    (void)self;
    return fr_event_subscribe(r, FR_ID(Ping), note_unread, "g", NULL);
}

static void send_ping(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    verify_ok(FR_SEND(r, Ping, {1}));
}

static const fr_system_vtable renderer = {.name = "renderer", .init = listen_as_renderer};
static const fr_system_vtable game = {.name = "game", .init = listen_as_game, .update = send_ping};

static void a_renderers_listener_uses_up_nothing_of_the_games(fr_registry *r) {
    add_pipeline(r, &renderer, false);
    add_pipeline(r, &game, true);
    const fr_entity entity = create_health(r, 1);
    assert_ok(FR_POST(r, Ping, {1}));
    assert_ok(fr_registry_execute_tasks(r));
    assert_journal("r1-0 g1-0");
    FR_GET_MUT(r, entity, Health)->value = 2;
    assert_ok(fr_registry_update(r, 1));
    assert_journal("r1-0 g1-0");
}

static void nor_of_the_drivers(fr_registry *r) {
    add_pipeline(r, &renderer, false);
    add_pipeline(r, NULL, true);
    listen_to_ping(r, note_unread, "d");
    create_health(r, 1);
    assert_ok(FR_POST(r, Ping, {1}));
    assert_frame(r, 1, "r1-0 d1-0");
}

static void after_a_restore_only_presenting_readers_see_everything(fr_registry *r) {
    add_pipeline(r, &renderer, false);
    add_pipeline(r, &game, true);
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    spawn_numbered(r, 3);
    assert_ok(fr_registry_update(r, 1));
    assert_ok(fr_snapshot_take(r, snapshot));
    create_health(r, 9);
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_ok(fr_registry_update(r, 1));
    assert_journal("r3-0 g3-0 r3-1 g0-0");
    fr_snapshot_destroy(snapshot);
}

static void send_then_write(const fr_view *view, void *context) {
    verify_ok(FR_SEND(view->registry, Ping, {1}));
    increment_health(view, context);
}

static void heal_the_changed(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    verify_ok(
        fr_query_each(FR_QUERY(r, FR_CHANGED(Health), FR_WRITE(Health)), send_then_write, NULL));
}

static void a_renderers_listener_does_not_show_the_game_its_own_writes(fr_registry *r) {
    static const fr_system_vtable healer = {.name = "healer", .update = heal_the_changed};
    add_pipeline(r, &renderer, false);
    add_pipeline(r, &healer, true);
    const fr_entity first = create_health(r, 1);
    assert_ok(fr_registry_update(r, 1));
    assert_ok(fr_registry_update(r, 1));
    create_health(r, 1);
    assert_ok(fr_registry_update(r, 1));
    assert_int_equal(health_of(r, first), 2);
    assert_journal("r1-0 r2-0");
}

static void a_system_is_of_one_kind_at_a_time(fr_registry *r) {
    const fr_pipeline_id simulation = add_pipeline(r, &game, true);
    const fr_pipeline_desc both = {.systems = {&game}};
    assert_fails(fr_pipeline_register(r, &both, FR_APPEND, NULL), FR_ERROR_ARGUMENT, "game");
    fr_pipeline_info info;
    assert_true(fr_pipeline_get(r, simulation, &info) && info.simulation);
    const fr_pipeline_id pipelines[] = {add_pipeline(r, NULL, false), simulation};
    create_health(r, 1);
    assert_ok(fr_registry_update(r, 1));
    for (size_t i = 0; i < COUNT_OF(pipelines); i++) {
        assert_ok(fr_system_move(r, fr_system_id_of("game"), pipelines[i], FR_APPEND));
        assert_ok(fr_registry_update(r, 1));
    }
    assert_ok(fr_pipeline_unregister(r, simulation));
    add_pipeline(r, &game, true);
    assert_ok(fr_registry_update(r, 1));
    assert_ok(fr_registry_update(r, 1));
    assert_journal("g1-0 g1-0 g1-0 g1-0 g0-0");
}

/* ---- Posts from `destroy` hooks ---- */

static fr_result copy_score(void *context, void *to, const void *from) {
    (void)context;
    *(Score *)to = *(const Score *)from;
    return FR_OK;
}

static void post_score(void *registry, void *value) {
    verify_ok(FR_POST(registry, Ping, {((const Score *)value)->value}));
}

static void create_for_ping(fr_registry *r, const void *event, void *context) {
    (void)context;
    verify(create_health(r, ((const Ping *)event)->value) != FR_NO_ENTITY);
}

static fr_result note_releases(fr_registry *r, void *self) {
    (void)self;
    return fr_event_subscribe(r, FR_ID(Ping), note_ping, "released", NULL);
}

static fr_entity create_posting_score(fr_registry *r) {
    assert_ok(fr_component_register(
        r, &(fr_component_desc){FR_ID(Score), copy_score, post_score, .context = r}));
    listen_to_ping(r, create_for_ping, NULL);
    return FR_CREATE(r, FR_VALUE(Score, {1}));
}

static void what_snapshots_destroy_is_told_to_presenting_systems_alone(fr_registry *r) {
    static const fr_system_vtable releaser = {.name = "releaser", .init = note_releases};
    add_pipeline(r, NULL, true);
    add_pipeline(r, &releaser, false);
    const fr_entity entity = create_posting_score(r);
    const uint64_t hash = hash_of(r);
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    FR_GET_MUT(r, entity, Score)->value = 2;
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_true(hash_of(r) == hash);
    FR_GET_MUT(r, entity, Score)->value = 1;
    assert_ok(fr_snapshot_take(r, snapshot));
    fr_snapshot_destroy(snapshot);
    assert_true(hash_of(r) == hash);
    assert_journal("released2 released1 released1");
}

static fr_result save_posting(void *registry, const void *value, fr_writer *writer) {
    verify_ok(FR_POST(registry, Ping, {1}));
    return fr_writer_put(writer, value, sizeof(Score));
}

/* The value 2 cannot be loaded. */
static fr_result load_posting(void *registry, void *value, const void *bytes, size_t size) {
    verify_ok(FR_POST(registry, Ping, {1}));
    ((Score *)value)->value = size > 0 ? *(const char *)bytes : 0;
    return ((Score *)value)->value != 2 ? FR_OK : FR_ERROR_FORMAT;
}

static void so_is_what_hashes_saves_and_failed_loads_post(fr_registry *r) {
    static const char typo[] =
        "{\"entities\": [{\"components\": {\"Score\": {\"fr.bytes\": \"a\"}}},"
        "{\"components\": {\"Scoer\": {}}}]}";
    add_pipeline(r, NULL, true);
    create_posting_score(r);
    assert_ok(fr_layout_register(r, &(fr_layout_desc){FR_ID(Score), .save = save_posting,
                                                      .load = load_posting, .context = r}));
    fr_bytes good = {0};
    fr_bytes bad = {0};
    assert_ok(fr_world_save(r, &good));
    FR_CREATE(r, FR_VALUE(Score, {2}));
    assert_ok(fr_world_save(r, &bad));
    const uint64_t hash = hash_of(r);
    assert_result(fr_world_load(r, bad.data, bad.size, NULL), FR_ERROR_FORMAT);
    assert_fails(fr_scene_load(r, typo, strlen(typo), NULL), FR_ERROR_FORMAT, "Scoer");
    assert_true(hash_of(r) == hash);
    assert_ok(fr_world_load(r, good.data, good.size, NULL));
    assert_ok(fr_registry_update(r, 1));
    assert_int_equal(fr_query_count(health_query(r)), 0);
    fr_bytes_release(r, &good);
    fr_bytes_release(r, &bad);
}

static void destroy_scores(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    verify_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Score))));
}

static void a_destroy_hooks_post_arrives_within_its_tick(fr_registry *r) {
    static const fr_system_vtable reaper = {.name = "reaper", .post_update = destroy_scores};
    add_pipeline(r, &reaper, true);
    create_posting_score(r);
    assert_ok(fr_registry_update(r, 1));
    assert_int_equal(fr_query_count(health_query(r)), 1);
}

/* ---- Sync points that only one peer has ---- */

enum {
    NOTHING,
    PASS_AND_WAIT,
    PASS,
    HASH_BETWEEN,
    EXTRAS
};

static fr_entity post_then_create(int extra, bool simulation) {
    fr_registry *r = suite_reopen((fr_registry_desc){0});
    add_pipeline(r, NULL, simulation);
    create_health(r, 1);
    listen_to_ping(r, create_for_ping, NULL);
    if (extra == PASS_AND_WAIT || extra == PASS) {
        assert_ok(fr_query_each_async(health_query(r), ignore_view, FR_NO_CONTEXT));
        assert_ok(extra == PASS_AND_WAIT ? fr_registry_wait(r) : FR_OK);
    }
    assert_ok(FR_POST(r, Ping, {2}));
    if (extra == HASH_BETWEEN) {
        hash_of(r);
    }
    return create_health(r, 3);
}

static void a_pass_that_was_waited_for_brings_on_no_sync_point(fr_registry *r) {
    (void)r;
    assert_true(post_then_create(PASS_AND_WAIT, false) == post_then_create(NOTHING, false));
}

static void in_a_simulation_a_post_always_precedes_a_later_change(fr_registry *r) {
    (void)r;
    for (int extra = NOTHING; extra < EXTRAS; extra++) {
        assert_int_equal((uint32_t)post_then_create(extra, true), 2);
    }
}

static void so_it_does_a_destroy_and_a_single_spawn(fr_registry *r) {
    add_pipeline(r, NULL, true);
    const fr_entity entity = create_health(r, 1);
    listen_to_ping(r, note_ping, NULL);
    assert_ok(FR_POST(r, Ping, {1}));
    assert_ok(FR_SPAWN(r, 1, FR_ZERO(Health)));
    assert_journal("1");
    assert_ok(FR_POST(r, Ping, {2}));
    assert_ok(fr_entity_destroy(r, entity));
    assert_journal("2");
}

static void a_spawn_posts_the_same_whether_or_not_a_sync_point_is_due(fr_registry *r) {
    add_pipeline(r, NULL, true);
    create_posting_score(r);
    assert_ok(fr_query_each_async(health_query(r), ignore_view, FR_NO_CONTEXT));
    assert_ok(FR_SPAWN(r, 2, FR_VALUE(Score, {1})));
    assert_ok(fr_registry_update(r, 1));
    assert_int_equal(fr_query_count(health_query(r)), 0);
}

static void post_in_range(size_t begin, size_t end, uint32_t thread, void *registry) {
    (void)begin;
    (void)end;
    (void)thread;
    verify_ok(FR_POST(registry, Ping, {1}));
}

static void so_does_a_post_from_parallel_work(fr_registry *r) {
    add_pipeline(r, NULL, true);
    create_health(r, 0);
    listen_to_ping(r, create_for_ping, NULL);
    assert_ok(fr_parallel_for(r, 1, 0, post_in_range, r));
    create_health(r, 2);
    assert_healths(health_query(r), "0 1 2");
}

static void select_entity(fr_registry *r, const fr_change *change, void *context) {
    (void)context;
    verify_ok(FR_ADD_TAG(r, change->entity, Frozen));
}

static void what_a_change_posts_arrives_with_or_without_a_presenting_observer(fr_registry *r) {
    for (int observed = 0; observed < 2; observed++) {
        r = suite_reopen((fr_registry_desc){0});
        add_pipeline(r, NULL, true);
        assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Frozen), .local = true}));
        const fr_entity entity = create_posting_score(r);
        const fr_observer_desc selecting = {FR_ID(Score), .on_remove = select_entity};
        assert_ok(observed ? fr_observer_register(r, &selecting, NULL) : FR_OK);
        assert_ok(FR_REMOVE(r, entity, Score));
        assert_int_equal(fr_query_count(health_query(r)), 1);
    }
}

static void subscribe_once(fr_registry *r, const void *event, void *context) {
    (void)context;
    if (((const Ping *)event)->value == 0) {
        listen_to_ping(r, note_ping, NULL);
    }
}

static void a_subscription_is_active_without_a_presenting_round(fr_registry *r) {
    for (int sent = 0; sent < 2; sent++) {
        r = suite_reopen((fr_registry_desc){0});
        add_pipeline(r, NULL, true);
        listen_to_ping(r, subscribe_once, NULL);
        assert_ok(sent ? FR_SEND(r, Ping, {0}) : FR_POST(r, Ping, {0}));
        assert_ok(sent ? FR_OK : fr_registry_execute_tasks(r));
        assert_ok(FR_POST(r, Ping, {1}));
        assert_ok(fr_registry_update(r, 1));
        assert_journal("1");
    }
}

static void send_zero(fr_registry *r, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(FR_SEND(r, Ping, {0}));
}

static void post_unheard(fr_registry *r, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(FR_POST(r, Score, {0}));
}

static void one_made_in_a_round_is_active_when_that_ends(fr_registry *r) {
    static const fr_system_vtable rules = {
        .name = "rules", .pre_update = send_zero, .update = send_ping};
    static const fr_system_vtable view = {.name = "view", .pre_update = post_unheard};
    add_pipeline(r, &rules, true);
    add_pipeline(r, &view, false);
    listen_to_ping(r, subscribe_once, NULL);
    assert_frame(r, 1, "");
    assert_ok(FR_SEND(r, Ping, {2}));
    assert_journal("2");
}

static void try_to_sync(fr_registry *r, void *self, float dt) {
    (void)self, (void)dt;
    note("%s", fr_registry_execute_tasks(r) == FR_ERROR_STATE ? "refused" : "synced");
}

static void sync_on_ping(fr_registry *r, const void *event, void *context) {
    (void)event;
    try_to_sync(r, context, 0);
}

static fr_result listen_and_sync(fr_registry *r, void *self) {
    (void)self;
    return fr_event_subscribe(r, FR_ID(Ping), sync_on_ping, NULL, NULL);
}

static void only_the_game_runs_a_sync_point_amid_its_systems(fr_registry *r) {
    static const fr_system_vtable systems[] = {
        {.name = "before", .update = try_to_sync},
        {.name = "first", .update = try_to_sync},
        {.name = "between", .update = try_to_sync},
        {.name = "last", .update = send_ping},
        {.name = "after", .init = listen_and_sync, .update = try_to_sync}};
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        add_pipeline(r, &systems[i], i % 2 == 1);
    }
    assert_frame(r, 1, "synced synced refused refused synced");
}

static fr_result post_in_init(fr_registry *r, void *self) {
    (void)self;
    return FR_POST(r, Ping, {1});
}

static void what_an_init_posts_arrives_before_the_next_init(fr_registry *r) {
    static const fr_system_vtable poster = {.name = "poster", .init = post_in_init};
    static const fr_system_vtable late = {.name = "late", .init = note_releases};
    listen_to_ping(r, note_ping, "early");
    const fr_pipeline_desc desc = {.systems = {&poster, &late}, .simulation = true};
    assert_ok(fr_pipeline_register(r, &desc, FR_APPEND, NULL));
    assert_ok(fr_registry_build(r));
    assert_journal("early1");
}

static void and_an_earlier_post_before_the_first(fr_registry *r) {
    static const fr_system_vtable late = {.name = "late", .init = note_releases};
    add_pipeline(r, NULL, true);
    assert_ok(FR_POST(r, Ping, {1}));
    add_pipeline(r, &late, true);
    assert_journal("");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_renderers_listener_uses_up_nothing_of_the_games),
        TEST(nor_of_the_drivers),
        TEST(after_a_restore_only_presenting_readers_see_everything),
        TEST(a_renderers_listener_does_not_show_the_game_its_own_writes),
        TEST(a_system_is_of_one_kind_at_a_time),
        TEST(what_snapshots_destroy_is_told_to_presenting_systems_alone),
        TEST(so_is_what_hashes_saves_and_failed_loads_post),
        TEST(a_destroy_hooks_post_arrives_within_its_tick),
        TEST(a_pass_that_was_waited_for_brings_on_no_sync_point),
        TEST(in_a_simulation_a_post_always_precedes_a_later_change),
        TEST(so_it_does_a_destroy_and_a_single_spawn),
        TEST(a_spawn_posts_the_same_whether_or_not_a_sync_point_is_due),
        TEST(so_does_a_post_from_parallel_work),
        TEST(what_a_change_posts_arrives_with_or_without_a_presenting_observer),
        TEST(a_subscription_is_active_without_a_presenting_round),
        TEST(one_made_in_a_round_is_active_when_that_ends),
        TEST(only_the_game_runs_a_sync_point_amid_its_systems),
        TEST(what_an_init_posts_arrives_before_the_next_init),
        TEST(and_an_earlier_post_before_the_first),
    };
    return RUN_SUITE(tests);
}
