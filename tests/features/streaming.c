/* Streaming parts out and in, and discarding them. */
#include "region.h"

static void a_part_leaves_and_returns_under_its_handles(fr_registry *r) {
    const region w = make_region(r);
    const fr_bytes bytes = stream_out(r, w.village);
    assert_int_equal(fr_entity_count(r), 3);
    assert_int_equal(owned_alive(), 0);
    assert_true(fr_entity_away(r, w.bed) && !fr_entity_alive(r, w.bed));
    assert_false(fr_entity_away(r, w.king) || fr_entity_away(r, FR_NO_ENTITY));
    assert_false(fr_entity_away(r, w.bed + ((fr_entity)1 << 32)));
    assert_true(fr_part_id(r, w.bed) != 0 && fr_part_id(r, w.bed) == fr_part_id(r, w.well));
    assert_int_equal(fr_part_id(r, w.king), 0);
    fr_entity listed[2] = {0};
    assert_int_equal(fr_part_list(r, NULL, 0), 1);
    assert_int_equal(fr_part_list(r, listed, 2), 1);
    assert_true(listed[0] == w.well && listed[1] == FR_NO_ENTITY);
    assert_null(FR_GET(r, w.hut, Health));
    assert_int_equal(fr_entity_find(r, FR_NO_ENTITY, "map/village"), FR_NO_ENTITY);
    assert_int_equal(fr_entity_index(fr_entity_create(r, NULL, 0)), 7);

    assert_ok(stream_in(r, bytes));
    check_village(r, w.village, w.king);
    assert_int_equal(fr_entity_find(r, FR_NO_ENTITY, "map/village/hut"), w.hut);
    assert_int_equal(FR_GET(r, w.village, fr_parent)->entity, w.map);
    assert_true(FR_GET(r, w.scout, Aim)->at[0] == w.hut && FR_GET(r, w.scout, Bond)->to == w.bed);
    assert_false(fr_entity_away(r, w.bed));
    assert_int_equal(fr_entity_count(r), 8);
    free(bytes.data);
}

static void calls_on_an_entity_that_is_away_say_so(fr_registry *r) {
    const region w = make_region(r);
    assert_ok(fr_part_stream_out(r, &w.village, 1, NULL));
    assert_fails(fr_entity_destroy(r, w.hut), FR_ERROR_STALE, "is away");
    assert_fails(FR_ADD_TAG(r, w.hut, Enemy), FR_ERROR_STALE, "is away");
    assert_fails(fr_entity_set_parent(r, w.scout, w.hut), FR_ERROR_STALE, "is away");
    assert_fails(fr_part_stream_out(r, &w.hut, 1, NULL), FR_ERROR_STALE, "is away");
    assert_fails(fr_entity_create_as(r, w.hut, NULL, 0), FR_ERROR_EXISTS, "is away");
    assert_ok(fr_entity_destroy(r, fr_entity_if_alive(w.hut)));
    char text[128];
    fr_entity_print(r, w.hut, text, sizeof text);
    assert_non_null(strstr(text, "is away"));
    assert_true(fr_entity_away(r, w.hut));
}

static void a_part_returns_after_a_restart(fr_registry *r) {
    const region w = make_region(r);
    const fr_bytes part = stream_out(r, w.village);
    const uint64_t hash = hash_of(r);
    fr_bytes world = {0};
    assert_ok(fr_world_save(r, &world));
    world = keep_bytes(r, world);

    r = suite_reopen((fr_registry_desc){.max_entities = 7});
    register_region_types(r);
    assert_ok(fr_world_load(r, world.data, world.size, NULL));
    assert_int_equal(hash_of(r), hash);
    assert_int_equal(fr_entity_create(r, NULL, 0), FR_NO_ENTITY);
    assert_ok(stream_in(r, part));
    check_village(r, w.village, w.king);

    r = suite_reopen((fr_registry_desc){.max_entities = 6});
    register_region_types(r);
    assert_fails(fr_world_load(r, world.data, world.size, NULL), FR_ERROR_LIMIT, "max_entities");
    assert_ok(fr_world_load(r = suite_reopen((fr_registry_desc){0}), world.data, world.size,
                            &(fr_load_desc){.merge = true}));
    assert_true(fr_entity_count(r) == 3 && fr_part_list(r, NULL, 0) == 0);
    free(world.data);
    free(part.data);
}

static void count_loaded(void *count, fr_entity saved, fr_entity loaded) {
    verify(saved == loaded);
    ++*(int *)count;
}

static void relations_whose_targets_died_apply_on_return(fr_registry *r) {
    const region w = make_region(r);
    const fr_entity long_dead = dead_entity(r);
    const fr_entity moon = child_of(r, w.village, "moon", 14);
    const fr_entity dust = child_of(r, moon, "dust", 15);
    assert_ok(FR_ADD(r, moon, Orbit, {w.king}));
    assert_ok(FR_ADD(r, w.village, Aim, {{long_dead, moon}}));
    const fr_entity station = FR_CREATE(r, FR_VALUE(Orbit, {dust}));
    const fr_bytes bytes = stream_out(r, w.village);
    assert_ok(fr_entity_destroy(r, w.king));
    assert_true(fr_entity_alive(r, station));

    int count = 0;
    assert_ok(fr_part_stream_in(r, bytes.data, bytes.size,
                                &(fr_load_desc){.on_entity = count_loaded, .context = &count}));
    assert_int_equal(count, 4);
    assert_memory_equal(FR_GET(r, w.hut, Aim), (&(Aim){{0, w.well}}), sizeof(Aim));
    assert_memory_equal(FR_GET(r, w.village, Aim), (&(Aim){{long_dead, 0}}), sizeof(Aim));
    assert_false(FR_HAS(r, w.bed, Bond));
    assert_false(fr_entity_alive(r, dust) || fr_entity_away(r, dust));
    assert_false(fr_entity_alive(r, station));
    free(bytes.data);
}

static void discarding_is_destroying(fr_registry *r) {
    const region w = make_region(r);
    const fr_entity station = FR_CREATE(r, FR_VALUE(Orbit, {w.well}));
    const fr_bytes bytes = stream_out(r, w.village);
    const fr_bytes other = stream_out(r, station);
    assert_ok(fr_part_discard(r, w.bed));
    assert_false(fr_entity_away(r, w.village) || fr_entity_alive(r, w.village));
    assert_true(FR_GET(r, w.scout, Aim)->at[0] == FR_NO_ENTITY && !FR_HAS(r, w.scout, Bond));
    assert_int_equal(fr_entity_create(r, NULL, 0), w.well + ((fr_entity)1 << 32));
    assert_fails(fr_part_discard(r, w.bed), FR_ERROR_STALE, "not away");
    assert_fails(fr_part_discard(r, w.king), FR_ERROR_STALE, "not away");
    assert_fails(stream_in(r, bytes), FR_ERROR_STALE, "discarded");
    assert_ok(stream_in(r, other));
    assert_false(fr_entity_alive(r, station));
    free(bytes.data);
    free(other.data);
}

static void a_part_waits_for_its_parent_and_dies_with_it(fr_registry *r) {
    const region w = make_region(r);
    const fr_bytes hut = stream_out(r, w.hut);
    const fr_bytes village = stream_out(r, w.village);
    const uint64_t hash = hash_of(r);
    assert_fails(stream_in(r, hut), FR_ERROR_STATE, "stream that in first");
    assert_int_equal(hash_of(r), hash);
    assert_ok(stream_in(r, village));
    assert_ok(fr_entity_destroy(r, w.village));
    assert_int_equal(FR_GET(r, w.scout, Bond)->to, w.bed);
    assert_ok(stream_in(r, hut));
    assert_false(fr_entity_alive(r, w.bed) || fr_entity_away(r, w.bed) || FR_HAS(r, w.scout, Bond));
    assert_int_equal(owned_alive(), 0);
    free(hut.data);
    free(village.data);
}

static void only_the_part_that_left_is_let_in(fr_registry *r) {
    const region w = make_region(r);
    const fr_bytes old = stream_out(r, w.village);
    assert_ok(stream_in(r, old));
    uint64_t hash = hash_of(r);
    assert_fails(stream_in(r, old), FR_ERROR_STALE, "it is back");
    assert_int_equal(hash_of(r), hash);

    FR_GET_MUT(r, w.hut, Health)->value++;
    fr_bytes world = {0};
    assert_ok(fr_world_save(r, &world));
    const fr_bytes latest = stream_out(r, w.village);
    hash = hash_of(r);
    assert_fails(stream_in(r, old), FR_ERROR_STALE, "are away in part");
    assert_fails(stream_in(r, world), FR_ERROR_FORMAT, "whole world");
    assert_fails(fr_world_load(r, latest.data, latest.size, NULL), FR_ERROR_FORMAT, "is a part");
    for (size_t i = 0; i < latest.size; i++) {
        assert_result(stream_in(r, (fr_bytes){latest.data, i}), FR_ERROR_FORMAT);
        ((char *)latest.data)[i] ^= 4;
        assert_result(stream_in(r, latest), FR_ERROR_FORMAT);
        ((char *)latest.data)[i] ^= 4;
    }
    assert_int_equal(hash_of(r), hash);
    assert_ok(stream_in(r, latest));
    assert_int_equal(health_of(r, w.hut), 12);
    fr_bytes_release(r, &world);
    free(old.data);
    free(latest.data);
}

static void roots_may_repeat_nest_or_be_none(fr_registry *r) {
    const region w = make_region(r);
    const fr_entity roots[] = {w.bed, w.village, w.hut, w.village};
    fr_bytes saved = {0};
    assert_ok(fr_part_save(r, roots, COUNT_OF(roots), &saved));
    const fr_bytes streamed = stream_out(r, w.village);
    assert_int_equal(saved.size, streamed.size);
    assert_memory_equal(saved.data, streamed.data, saved.size);
    fr_bytes_release(r, &saved);
    free(streamed.data);

    const uint64_t hash = hash_of(r);
    assert_ok(fr_part_stream_out(r, NULL, 0, &saved));
    assert_ok(stream_in(r, saved));
    assert_ok(fr_world_load(r, saved.data, saved.size, &(fr_load_desc){.merge = true}));
    assert_int_equal(hash_of(r), hash);
    fr_bytes_release(r, &saved);
}

static void a_saved_part_merges_under_new_handles(fr_registry *r) {
    const region w = make_region(r);
    const uint64_t hash = hash_of(r);
    fr_bytes small = {0};
    assert_ok(fr_part_save(r, &w.village, 1, &small));
    assert_int_equal(hash_of(r), hash);
    assert_ok(fr_world_load(r, small.data, small.size, &(fr_load_desc){.merge = true}));
    check_village(r, fr_entity_find(r, FR_NO_ENTITY, "village"), FR_NO_ENTITY);

    assert_ok(FR_SPAWN(r, 5000, FR_ZERO(Position), FR_ZERO(Bond)));
    assert_ok(FR_SET_RESOURCE(r, Score, {1}));
    fr_bytes large = {0};
    assert_ok(fr_part_save(r, &w.village, 1, &large));
    assert_int_equal(large.size, small.size);
    fr_bytes_release(r, &small);
    fr_bytes_release(r, &large);
}

static void a_prefab_returns_as_a_prefab(fr_registry *r) {
    const region w = make_region(r);
    assert_ok(fr_prefab_make(r, w.village));
    const fr_bytes bytes = stream_out(r, w.village);
    assert_int_equal(fr_prefab_instantiate(r, w.village, NULL, 0), FR_NO_ENTITY);
    assert_ok(stream_in(r, bytes));
    assert_int_equal(fr_query_count(health_query(r)), 3);
    const fr_entity instance = fr_prefab_instantiate(r, w.village, NULL, 0);
    assert_ok(fr_entity_set_name(r, instance, "village"));
    check_village(r, instance, w.king);
    free(bytes.data);
}

typedef struct sightings {
    int away, others;
} sightings;

static void note_change(fr_registry *r, const fr_change *change, void *context) {
    sightings *seen = context;
    verify(fr_entity_alive(r, change->entity) && ((const Health *)change->value)->value > 0);
    ++*(fr_entity_away(r, change->entity) ? &seen->away : &seen->others);
    verify(fr_entity_create(r, NULL, 0) != FR_NO_ENTITY);
}

static void observers_logs_and_filters_see_a_part_come_and_go(fr_registry *r) {
    const region w = make_region(r);
    sightings seen = {0};
    assert_ok(fr_observer_register(
        r, &(fr_observer_desc){FR_ID(Health), note_change, NULL, note_change, &seen}, NULL));
    assert_ok(fr_component_removed(r, FR_ID(Bond), NULL, NULL));
    fr_query *added = FR_QUERY(r, FR_ADDED(Health));
    assert_ok(fr_query_each(added, ignore_view, NULL));

    const fr_bytes bytes = stream_out(r, w.village);
    assert_true(seen.away == 3 && seen.others == 0 && fr_entity_count(r) == 6);
    const fr_entity *removed = NULL;
    size_t count = 0;
    assert_ok(fr_component_removed(r, FR_ID(Bond), &removed, &count));
    assert_true(count == 1 && removed[0] == w.bed);
    assert_ok(stream_in(r, bytes));
    assert_true(seen.away == 6 && seen.others == 0 && fr_entity_count(r) == 13);
    assert_int_equal(fr_query_count(added), 2);
    assert_ok(fr_entity_destroy(r, w.village));
    assert_true(seen.away == 6 && seen.others == 3);
    free(bytes.data);
}

static void a_rollback_crosses_a_stream_out_both_ways(fr_registry *r) {
    const region w = make_region(r);
    assert_ok(FR_ADD(r, w.scout, Marker, {w.hut}));
    fr_snapshot *home = fr_snapshot_create(r, NULL);
    fr_snapshot *away = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, home));
    const uint64_t home_hash = hash_of(r);
    const fr_bytes bytes = stream_out(r, w.village);
    assert_ok(fr_snapshot_take(r, away));
    const uint64_t away_hash = hash_of(r);

    assert_ok(fr_snapshot_restore(r, home));
    assert_int_equal(hash_of(r), home_hash);
    assert_result(stream_in(r, bytes), FR_ERROR_STALE);
    assert_ok(fr_part_stream_out(r, &w.village, 1, NULL));
    assert_int_equal(hash_of(r), away_hash);
    assert_ok(stream_in(r, bytes));
    assert_ok(fr_snapshot_restore(r, away));
    assert_int_equal(FR_GET(r, w.scout, Marker)->on, w.hut);
    assert_ok(fr_part_discard(r, w.hut));
    assert_ok(fr_snapshot_restore(r, away));
    assert_int_equal(hash_of(r), away_hash);
    assert_ok(stream_in(r, bytes));
    check_village(r, w.village, w.king);
    fr_snapshot_destroy(home);
    fr_snapshot_destroy(away);
    free(bytes.data);
}

FR_STRUCT(Cursor, (fr_entity, at));

static fr_entity create_aiming(fr_registry *r) {
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Cursor), .local = true}));
    assert_ok(FR_RELATION(r, Cursor, at, FR_CLEAR_FIELD));
    return FR_CREATE(r, FR_ZERO(Cursor));
}

static void one_that_was_away_in_a_restored_world_is_still_itself(fr_registry *r) {
    const fr_entity player = create_aiming(r);
    const fr_entity target = create_health(r, 1);
    FR_GET_MUT(r, player, Cursor)->at = target;
    fr_snapshot *home = fr_snapshot_create(r, NULL);
    fr_snapshot *away = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, home));
    const fr_bytes bytes = stream_out(r, target);
    assert_ok(fr_snapshot_take(r, away));
    assert_ok(stream_in(r, bytes));
    assert_ok(fr_snapshot_restore(r, away));
    assert_ok(stream_in(r, bytes));
    assert_ok(FR_ADD(r, target, Cursor, {player}));

    assert_ok(fr_snapshot_restore(r, home));
    assert_true(FR_HAS(r, target, Cursor));
    assert_int_equal(FR_GET(r, player, Cursor)->at, target);
    fr_snapshot_destroy(home);
    fr_snapshot_destroy(away);
    free(bytes.data);
}

static void and_is_not_taken_for_another_with_its_handle(fr_registry *r) {
    const fr_entity player = create_aiming(r);
    fr_snapshot *before = fr_snapshot_create(r, NULL);
    fr_snapshot *away = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, before));
    const fr_entity first = create_health(r, 1);
    assert_ok(fr_part_stream_out(r, &first, 1, NULL));
    assert_ok(fr_snapshot_take(r, away));
    assert_ok(fr_snapshot_restore(r, before));
    assert_int_equal(create_health(r, 2), first);
    FR_GET_MUT(r, player, Cursor)->at = first;

    assert_ok(fr_snapshot_restore(r, away));
    assert_int_equal(FR_GET(r, player, Cursor)->at, FR_NO_ENTITY);
    fr_snapshot_destroy(before);
    fr_snapshot_destroy(away);
}

static void nor_for_a_later_one_in_its_slot(fr_registry *r) {
    const fr_entity player = create_aiming(r);
    const fr_entity first = create_health(r, 1);
    fr_snapshot *away = fr_snapshot_create(r, NULL);
    assert_ok(fr_part_stream_out(r, &first, 1, NULL));
    assert_ok(fr_snapshot_take(r, away));
    assert_ok(fr_part_discard(r, first));
    const fr_entity second = create_health(r, 2);
    assert_int_equal(fr_entity_index(second), fr_entity_index(first));
    FR_GET_MUT(r, player, Cursor)->at = second;

    assert_ok(fr_snapshot_restore(r, away));
    assert_int_equal(FR_GET(r, player, Cursor)->at, FR_NO_ENTITY);
    fr_snapshot_destroy(away);
}

static void a_local_relation_waits_for_one_that_left_before_there_were_any(fr_registry *r) {
    const fr_entity target = create_health(r, 1);
    const fr_bytes bytes = stream_out(r, target);
    const fr_entity player = create_aiming(r);
    FR_GET_MUT(r, player, Cursor)->at = target;
    fr_snapshot *away = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, away));
    assert_ok(stream_in(r, bytes));

    assert_ok(fr_snapshot_restore(r, away));
    assert_int_equal(FR_GET(r, player, Cursor)->at, target);
    fr_snapshot_destroy(away);
    free(bytes.data);
}

/* Keeps the village away while the king's health is even, and scores all that its readers see. */
typedef struct streamer {
    region w;
    fr_bytes bytes; /* the same each time, as the village does not change */
} streamer;

static void stream_by_turns(fr_registry *r, void *self, float dt) {
    (void)dt;
    streamer *s = self;
    const fr_entity *removed = NULL;
    size_t count = 0;
    verify_ok(fr_component_removed(r, FR_ID(Health), &removed, &count));
    atomic_size_t added = 0;
    verify_ok(fr_query_each(FR_QUERY(r, FR_ADDED(Health)), count_rows, &added));
    FR_RESOURCE_MUT(r, Score)->value += (int)(100 * count + added);
    const bool wanted = ++FR_GET_MUT(r, s->w.king, Health)->value % 2 != 0;
    if (wanted && fr_entity_away(r, s->w.village)) {
        verify_ok(stream_in(r, s->bytes));
    } else if (!wanted) {
        verify_ok(fr_part_stream_out(r, &s->w.village, 1, NULL));
    }
}

static void a_simulation_that_streams_replays_alike(fr_registry *r) {
    streamer initial = {.w = make_region(r)};
    assert_ok(fr_part_save(r, &initial.w.village, 1, &initial.bytes));
    assert_ok(FR_SET_RESOURCE(r, Score, {0}));
    const fr_system_vtable system = {"streamer", sizeof initial, &initial,
                                     .update = stream_by_turns};
    fr_pipeline_id pipeline = {0};
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&system}, .simulation = true},
                                   FR_APPEND, &pipeline));
    for (int tick = 0; tick < 4; tick++) {
        assert_ok(fr_pipeline_run(r, pipeline, 1));
        fr_desync desync;
        assert_ok(fr_pipeline_verify(r, &(fr_verify_desc){pipeline, .ticks = 5}, &desync));
        assert_string_equal(desync.found ? desync.text : "", "");
    }
    /* Five that are not disabled at first; then three leave, and two such come back. */
    assert_int_equal(FR_RESOURCE(r, Score)->value, 5 + 300 + 2);
    fr_bytes_release(r, &initial.bytes);
}

static void a_comparison_tells_parts_apart(fr_registry *r) {
    fixture f;
    fr_registry *other = fixture_open(&f, (fr_registry_desc){.thread_count = 1});
    const region w = make_region(r);
    make_region(other);
    FR_GET_MUT(other, w.hut, Health)->value++;
    assert_ok(fr_part_stream_out(r, &w.village, 1, NULL));
    assert_ok(fr_part_stream_out(other, &w.village, 1, NULL));
    fr_difference difference;
    assert_ok(fr_world_compare(r, other, &difference));
    assert_true(difference.found && difference.entity == w.well && hash_of(r) != hash_of(other));
    assert_non_null(strstr(difference.text, "the part that it is away in"));
    assert_ok(fr_part_discard(r, w.hut));
    assert_ok(fr_world_compare(r, other, &difference));
    assert_true(difference.found);
    assert_ok(fr_part_discard(other, w.hut));
    assert_ok(fr_world_compare(r, other, &difference));
    assert_true(!difference.found && hash_of(r) == hash_of(other));
    fixture_close(&f);
}

static void a_deep_chain_may_be_given_link_by_link(fr_registry *r) {
    enum {
        LINKS = 5000
    };
    static fr_entity chain[LINKS];
    for (size_t i = 0; i < LINKS; i++) {
        chain[i] = create_health(r, (int)i);
        assert_ok(fr_entity_set_parent(r, chain[i > 0 ? i - 1 : 0], i > 0 ? chain[i] : 0));
    }
    fr_bytes bytes = {0};
    assert_ok(fr_part_stream_out(r, chain, LINKS, &bytes));
    assert_ok(stream_in(r, bytes));
    for (size_t i = 1; i < LINKS; i++) {
        assert_int_equal(fr_entity_parent(r, chain[i - 1]), chain[i]);
    }
    fr_bytes_release(r, &bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_part_leaves_and_returns_under_its_handles),
        TEST(calls_on_an_entity_that_is_away_say_so),
        TEST(a_part_returns_after_a_restart),
        TEST(relations_whose_targets_died_apply_on_return),
        TEST(discarding_is_destroying),
        TEST(a_part_waits_for_its_parent_and_dies_with_it),
        TEST(only_the_part_that_left_is_let_in),
        TEST(roots_may_repeat_nest_or_be_none),
        TEST(a_saved_part_merges_under_new_handles),
        TEST(a_prefab_returns_as_a_prefab),
        TEST(observers_logs_and_filters_see_a_part_come_and_go),
        TEST(a_rollback_crosses_a_stream_out_both_ways),
        TEST(one_that_was_away_in_a_restored_world_is_still_itself),
        TEST(and_is_not_taken_for_another_with_its_handle),
        TEST(nor_for_a_later_one_in_its_slot),
        TEST(a_local_relation_waits_for_one_that_left_before_there_were_any),
        TEST(a_simulation_that_streams_replays_alike),
        TEST(a_comparison_tells_parts_apart),
        TEST(a_deep_chain_may_be_given_link_by_link),
    };
    return RUN_SUITE(tests);
}
