/* Reloading an edited scene into a game that has gone on. */
#include "level.h"

#define ENTITIES(list) "{'entities': [" list "]}"
#define ONE(components) ENTITIES("{'name': 'a', 'components': {" components "}}")

static void count_change(fr_registry *r, const fr_change *change, void *context) {
    (void)r;
    (void)change;
    ++*(int *)context;
}

static void an_unedited_scene_changes_nothing(fr_registry *r) {
    const char *path = SCENES_FOLDER "/sample.json";
    assert_ok(fr_scene_load_file(level_register(r), path, &(fr_scene_desc){.name = "level"}));
    FR_GET_MUT(r, at(r, "bertha"), Health)->hp = 1;
    FR_REMOVE(r, at(r, "bertha"), Vehicle);
    fr_entity_destroy(r, at(r, "bertha/left"));
    fr_entity_set_name(r, at(r, "bertha"), "big");
    fr_resource_remove(r, FR_ID(Weather));
    const uint64_t hash = hash_of(r);
    assert_ok(fr_scene_reload_file(r, "level", path));
    assert_int_equal(hash_of(r), hash);
}

static void only_edited_fields_change(fr_registry *r) {
    assert_ok(
        load(level_register(r), ONE("'Health': {'hp': 9}, 'Turret': {'range': 1, 'damage': 1},"
                                    "'Route': {'stops': [{'x': 1}, {'x': 2}]}, 'Vehicle': {}")));
    const fr_entity a = at(r, "a");
    FR_GET_MUT(r, a, Health)->hp = 3;
    *FR_GET_MUT(r, a, Turret) = (Turret){5, 5, 5};
    FR_GET_MUT(r, a, Route)->stops[0].x = 8;
    FR_ADD(r, a, Point, {4, 4});
    int healths = 0;
    int turrets = 0;
    fr_observer_register(
        r, &(fr_observer_desc){FR_ID(Health), .on_replace = count_change, .context = &healths},
        NULL);
    fr_observer_register(
        r, &(fr_observer_desc){FR_ID(Turret), .on_replace = count_change, .context = &turrets},
        NULL);
    assert_ok(
        reload(r, ONE("'Turret': {'range': 1}, 'Health': {'hp': 9.0, 'armour': 5}, 'Burning': "
                      "{'heat': 2}, 'Route': {'stops': [{'x': 1}, {'x': 3}]}")));
    assert_int_equal(at(r, "a"), a);
    assert_true(healths == 0 && turrets == 1);
    assert_int_equal(FR_GET(r, a, Health)->hp, 3);
    const Turret *turret = FR_GET(r, a, Turret);
    assert_true(turret->range == 5 && turret->damage == 0 && turret->cache == 5);
    assert_true(FR_GET(r, a, Route)->stops[0].x == 8 && FR_GET(r, a, Route)->stops[1].x == 3);
    assert_true(FR_HAS(r, a, Point) && FR_HAS(r, a, Burning) && !FR_HAS(r, a, Vehicle));
}

static void hurt(fr_registry *r, const fr_change *change, void *victim) {
    (void)change;
    FR_GET_MUT(r, *(const fr_entity *)victim, Health)->hp--;
}

static void what_an_observer_writes_meanwhile_stays(fr_registry *r) {
    assert_ok(load(level_register(r), ONE("'Health': {'hp': 9}")));
    fr_entity a = at(r, "a");
    assert_ok(
        fr_observer_register(r, &(fr_observer_desc){FR_ID(Point), hurt, .context = &a}, NULL));
    assert_ok(reload(r, ENTITIES("{'name': 'a', 'components': {'Health': {'hp': 9, 'armour': 1}}},"
                                 "{'components': {'Point': {}}}")));
    assert_true(FR_GET(r, a, Health)->hp == 8 && FR_GET(r, a, Health)->armour == 1);
}

static void a_path_that_has_gone_stale_may_be_edited_to_null(fr_registry *r) {
    const fr_entity door = fr_entity_create(level_register(r), NULL, 0);
    assert_ok(fr_entity_set_name(r, door, "door"));
    assert_ok(load(r, ONE("'Owner': {'to': 'door'}")));
    assert_ok(fr_entity_set_name(r, door, "gate"));
    assert_ok(reload(r, ONE("'Owner': {'to': null}")));
    assert_int_equal(FR_GET(r, at(r, "a"), Owner)->to, FR_NO_ENTITY);
}

static void an_entity_that_is_away_may_be_a_types_only_holder(fr_registry *r) {
    assert_ok(load(r, ONE("'Point': {}")));
    fr_bytes bytes;
    assert_ok(fr_part_stream_out(r, (fr_entity[]){at(r, "a")}, 1, NULL));
    assert_ok(fr_world_save(r, &bytes));
    fr_registry *fresh = fr_registry_create(&(fr_registry_desc){.thread_count = 1});
    assert_ok(fr_world_load(fresh, bytes.data, bytes.size, NULL));
    assert_result(reload(fresh, ONE("")), FR_ERROR_STATE);
    fr_registry_destroy(fresh);
    fr_bytes_release(r, &bytes);
}

#define TANKS(hp, more)                                                                            \
    "{'prefabs': [{'name': 'tank', 'components': {'Health': {'hp': " hp "}}, 'children': [" more   \
    "]}], 'entities': [{'name': 'a', 'prefab': 'tank'}, {'prefab': 'tank'},"                       \
    " {'name': 'b', 'prefab': 'tank', 'components': {'Health': {'hp': 1}}}]}"

static void an_edited_prefab_reaches_its_instances(fr_registry *r) {
    assert_ok(load(r, TANKS("5", "")));
    fr_entity before[4];
    fr_entity_list(r, before, 4);
    fr_entity_destroy(r, before[1]);
    assert_ok(reload(r, TANKS("6", "{'name': 'gun', 'components': {'Owner': {'to': 'tank'}}}")));
    assert_int_equal(fr_entity_count(r), 6);
    assert_int_equal(FR_GET(r, before[0], Health)->hp, 6);
    assert_int_equal(FR_GET(r, before[2], Health)->hp, 6);
    assert_int_equal(FR_GET(r, before[3], Health)->hp, 1);
    assert_int_equal(FR_GET(r, at(r, "b/gun"), Owner)->to, before[3]);
    assert_ok(reload(r, TANKS("6", "")));
    assert_int_equal(fr_entity_count(r), 3);
}

static void an_id_follows_a_rename_and_a_move(fr_registry *r) {
    for (int kept = 0; kept < 2; kept++) {
        if (kept) {
            FR_QUERY(r, FR_READ(fr_parent));
        }
        assert_ok(load(r, ENTITIES("{'id': '1', 'name': 'a', 'children': [{'id': '2', 'name': 'b',"
                                   " 'children': [{'name': 'c'}]}]}, {'name': 'gone', 'children': "
                                   "[{'id': '3', 'name': 'd'}]}")));
        const fr_entity old[] = {at(r, "a"), at(r, "a/b"), at(r, "a/b/c"), at(r, "gone/d")};
        assert_ok(
            reload(r, ENTITIES("{'id': '2', 'name': 'x', 'children': [{'name': 'c', 'id': '4'},"
                               " {'id': '1', 'name': 'a'}]}, {'name': 'new', 'children': "
                               "[{'id': '3'}]}")));
        assert_true(at(r, "x/a") == old[0] && at(r, "x") == old[1] && at(r, "x/c") == old[2]);
        assert_int_equal(fr_entity_parent(r, old[3]), at(r, "new"));
        assert_null(fr_entity_name(r, old[3]));
        assert_int_equal(fr_entity_count(r), 5);
        assert_ok(fr_scene_unload(r, "level"));
        assert_int_equal(fr_entity_count(r), 0);
    }
}

#define SPOT(name, x) "{" name "'components': {'Point': {'x': " x "}}},"
#define GUARD "'name': 'guard', "

static void entities_without_a_path_are_kept_while_unedited(fr_registry *r) {
    assert_ok(load(r, ENTITIES(SPOT("", "1") SPOT("", "2") SPOT(GUARD, "3") SPOT(GUARD, "4"))));
    fr_entity old[4];
    fr_entity_list(r, old, 4);
    assert_ok(reload(r, ENTITIES(SPOT(GUARD, "4") SPOT("", "2") SPOT("", "5") SPOT(GUARD, "6"))));
    assert_false(fr_entity_alive(r, old[0]));
    assert_true(FR_GET(r, old[1], Point)->x == 2);
    assert_true(FR_GET(r, old[2], Point)->x == 6 && FR_GET(r, old[3], Point)->x == 4);
    assert_int_equal(fr_entity_count(r), 4);
}

static void a_path_to_a_removed_entity_is_refused(fr_registry *r) {
    assert_ok(load(r, ENTITIES("{'name': 'red'}, {'components': {'Owner': {'to': 'red'}}}")));
    assert_result(reload(r, ENTITIES("{'components': {'Owner': {'to': 'red'}}}")), FR_ERROR_FORMAT);
    assert_int_equal(fr_entity_count(r), 2);
}

static void resources_follow_their_edits(fr_registry *r) {
    assert_ok(load(r, "{'resources': {'Weather': {'wind': 1, 'rain': 1}, 'Point': {}}}"));
    FR_RESOURCE_MUT(r, Weather)->rain = 9;
    fr_resource_changed(r, FR_ID(Weather));
    assert_ok(reload(r, "{'resources': {'Weather': {'wind': 2, 'rain': 1}, 'Health': {}}}"));
    assert_true(fr_resource_changed(r, FR_ID(Weather)));
    assert_true(FR_RESOURCE(r, Weather)->wind == 2 && FR_RESOURCE(r, Weather)->rain == 9);
    assert_true(FR_RESOURCE(r, Point) == NULL && FR_RESOURCE(r, Health) != NULL);
}

static void what_values_own_changes_only_where_edited(fr_registry *r) {
    assert_ok(load(level_register(r), ONE("'Bag': {'gold': 1, 'note': 'x', 'items': [{}]},"
                                          "'Script': {'length': 2, 'fr.bytes': 'go'}")));
    const fr_entity a = at(r, "a");
    FR_GET_MUT(r, a, Bag)->list.items->mood = ANGRY;
    FR_ADD(r, a, Script, {4, 0, level_text("stop")});
    assert_ok(reload(r, ONE("'Bag': {'gold': 2, 'note': 'y', 'items': [{ }]},"
                            "'Script': {'length': 2, 'speed': 3, 'fr.bytes': 'go'}")));
    const Bag *bag = FR_GET(r, a, Bag);
    assert_true(bag->gold == 2 && bag->note[0] == 'y' && bag->list.items->mood == ANGRY);
    assert_string_equal(FR_GET(r, a, Script)->code, "stop");
    assert_int_equal(FR_GET(r, a, Script)->speed, 3);
    assert_ok(reload(r, ONE("'Bag': {'note': 'y'}, 'Script': {'length': 2, 'fr.bytes': 'up'}")));
    assert_int_equal(FR_GET(r, a, Bag)->list.count, 0);
    assert_string_equal(FR_GET(r, a, Script)->code, "up");
    assert_int_equal(level_blocks(), 2);
}

static void the_worlds_prefab_may_change_in_between(fr_registry *r) {
    assert_ok(load_with(r,
                        "{'prefabs': [{'name': 'p', 'children': [{'name': 'x'}, {'name': 'y'}]}]}",
                        (fr_scene_desc){0}));
    assert_ok(load(r, ENTITIES("{'name': 'a', 'prefab': 'p'}, {'name': 'b'}")));
    fr_entity_destroy(r, at(r, "p/x"));
    assert_ok(reload(r, ENTITIES("{'name': 'a', 'prefab': 'p', 'children': [{'name': 'y', "
                                 "'components': {'Vehicle': {}}}]}, {'name': 'b'}")));
    assert_true(FR_HAS(r, at(r, "a/y"), Vehicle) && !FR_HAS(r, at(r, "a/x"), Vehicle));
    fr_entity_destroy(r, at(r, "p"));
    const fr_entity b = at(r, "b");
    assert_ok(reload(r, ENTITIES("{'name': 'b'}")));
    assert_true(fr_entity_count(r) == 1 && at(r, "b") == b);
}

static void a_scene_stays_under_its_parent_or_in_its_prefab(fr_registry *r) {
    const fr_entity parent = fr_entity_create(r, NULL, 0);
    fr_entity prefab = 0;
    assert_ok(load_with(r, ONE(""), (fr_scene_desc){"level", parent, .prefab = &prefab}));
    assert_ok(reload(r, ENTITIES("{'name': 'b'}")));
    assert_true(FR_HAS(r, fr_entity_find(r, prefab, "b"), fr_prefab));
    assert_true(fr_entity_parent(r, prefab) == parent && fr_entity_count(r) == 3);
    fr_bytes away;
    assert_ok(fr_part_stream_out(r, &parent, 1, &away));
    assert_result(reload(r, "{}"), FR_ERROR_STATE);
    assert_last_error(FR_ERROR_STATE, "is away; stream it in first");
    assert_ok(fr_part_stream_in(r, away.data, away.size, NULL));
    fr_bytes_release(r, &away);
    assert_ok(reload(r, ENTITIES("{'name': 'c'}")));
    fr_entity_destroy(r, parent);
    assert_result(reload(r, "{}"), FR_ERROR_STALE);
}

enum {
    RANDOM_ENTITIES = 12
};

/* Entity i is named after i. Its parent is an earlier one of a shuffled order, or none. */
static void add_random_children(char **end, const uint32_t *parents, uint32_t parent,
                                uint64_t *seed) {
    const char *const types[] = {"'Point': {'x': %u},", "'Title': 'n%u',",
                                 "'Burning': {'heat': %u},", "'Health': {'hp': %u},",
                                 "'Vehicle': {'$n': %u},"};
    for (uint32_t i = 0; i < RANDOM_ENTITIES; i++) {
        if (parents[i] != parent || test_random_below(seed, 10) == 0) {
            continue;
        }
        *end += sprintf(*end, "{'id': '%u', 'name': '%u', 'components': {", i, i);
        for (size_t k = 0; k < COUNT_OF(types); k++) {
            const uint32_t choice = test_random_below(seed, 4);
            *end += choice < 2 ? sprintf(*end, types[k], choice) : 0;
        }
        *end += sprintf(*end, "}, 'children': [");
        add_random_children(end, parents, i, seed);
        *end += sprintf(*end, "]},");
    }
}

static void assert_same_entity(fr_registry *r, fr_registry *fresh, fr_entity expected) {
    char path[64];
    fr_entity_path(fresh, expected, path, sizeof path);
    const fr_entity entity = at(r, path);
    fr_type types[8];
    const size_t count = fr_entity_types(fresh, expected, types, COUNT_OF(types));
    assert_int_equal(fr_entity_types(r, entity, NULL, 0), count);
    for (size_t i = 0; i < count; i++) {
        fr_type_info info;
        fr_type_get(types[i], &info);
        assert_true(fr_entity_has(r, entity, types[i]));
        if (types[i] == FR_ID(Title)) {
            assert_string_equal(FR_GET(r, entity, Title)->text,
                                FR_GET(fresh, expected, Title)->text);
        } else if (info.size > 0) {
            assert_memory_equal(fr_entity_get(r, entity, types[i]),
                                fr_entity_get(fresh, expected, types[i]), info.size);
        }
    }
}

static void random_edits_end_as_a_fresh_load_does(fr_registry *r) {
    assert_ok(load(level_register(r), "{}"));
    uint64_t seed = 5;
    for (uint32_t round = 0; round < 60 * test_scale(); round++) {
        uint32_t parents[RANDOM_ENTITIES];
        const uint32_t first = test_random_below(&seed, RANDOM_ENTITIES);
        for (uint32_t i = 0; i < RANDOM_ENTITIES; i++) {
            const uint32_t earlier = test_random_below(&seed, 2 * i + 1);
            parents[(first + i) % RANDOM_ENTITIES] =
                earlier < i ? (first + earlier) % RANDOM_ENTITIES : UINT32_MAX;
        }
        char text[4096] = "{'entities': [";
        char *end = text + strlen(text);
        add_random_children(&end, parents, UINT32_MAX, &seed);
        memcpy(end, "]}", 3);
        if (round == 30) {
            FR_QUERY(r, FR_READ(fr_parent));
        }
        assert_ok(reload(r, text));
        fixture other;
        fr_registry *fresh =
            level_register(fixture_open(&other, (fr_registry_desc){.thread_count = 1}));
        assert_ok(load(fresh, text));
        fr_entity all[RANDOM_ENTITIES];
        const size_t count = fr_entity_list(fresh, all, RANDOM_ENTITIES);
        assert_int_equal(fr_entity_count(r), count);
        for (size_t i = 0; i < count; i++) {
            assert_same_entity(r, fresh, all[i]);
        }
        fixture_close(&other);
    }
}

static void sum_hp(void *world, const void *local, const void *parent_world, void *context) {
    (void)context;
    ((Burning *)world)->heat =
        ((const Health *)local)->hp + (parent_world ? ((const Burning *)parent_world)->heat : 0);
}

static void count_enter(fr_registry *r, fr_entity entity, void *context) {
    (void)r;
    (void)entity;
    ++*(int *)context;
}

static void count_leave(fr_registry *r, fr_entity entity, void *context) {
    (void)r;
    (void)entity;
    --*(int *)context;
}

#define LINK(name, hp, children)                                                                   \
    "{'id': '" name "', 'name': '" name "', 'components': {'Health': {'hp': " hp "}, 'Burning': "  \
    "{}}, 'children': [" children "]}"

static void the_other_features_follow_loads_and_reloads(fr_registry *r) {
    const fr_propagate_desc sum = {FR_ID(Health), FR_ID(Burning), sum_hp, NULL};
    int matching = 0;
    assert_ok(fr_hierarchy_propagate(level_register(r), &sum));
    assert_ok(fr_monitor_register(
        r, &(fr_monitor_desc){FR_QUERY(r, FR_READ(Health)), count_enter, count_leave, &matching},
        NULL));
    fr_index *by_hp = fr_index_get(r, &(fr_index_desc){FR_ID(Health), .field = "hp"});
    assert_ok(load(r, ENTITIES(LINK("a", "1", LINK("b", "10", LINK("c", "100", ""))))));
    assert_ok(fr_hierarchy_propagate(r, &sum));
    assert_true(FR_GET(r, at(r, "a/b/c"), Burning)->heat == 111 && matching == 3);

    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    const uint64_t hash = hash_of(r);
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Health));
    for (fr_view view = fr_query_begin(changed); fr_query_next(&view);) {
    }
    assert_ok(reload(r, ENTITIES(LINK("d", "2", LINK("c", "100", LINK("a", "3", ""))))));
    assert_ok(fr_hierarchy_propagate(r, &sum));
    assert_true(FR_GET(r, at(r, "d/c/a"), Burning)->heat == 105 && matching == 3);
    assert_int_equal(fr_query_count(changed), 2);
    assert_int_equal(fr_index_count(by_hp, &(int32_t){3}), 1);
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_int_equal(hash_of(r), hash);
    fr_snapshot_destroy(snapshot);
    assert_ok(fr_scene_unload(r, "level"));
    assert_int_equal(matching, 0);
    suite_close();
}

#define CAMP(x, tent, y)                                                                           \
    ENTITIES("{'name': 'camp', 'components': {'Point': {'x': " x "}}, 'children': [" tent "]},"    \
             "{'name': 'a', 'components': {'Owner': {'to': 'camp'}, 'Point': {'y': " y "}}}")

static void edits_to_what_is_away_wait_for_its_return(fr_registry *r) {
    assert_ok(load(r, CAMP("1", "{}", "1")));
    const fr_entity camp = at(r, "camp");
    fr_bytes part;
    assert_ok(fr_part_stream_out(r, &camp, 1, &part));
    assert_ok(reload(r, CAMP("1", "{}", "2")));
    assert_result(reload(r, CAMP("2", "{}", "3")), FR_ERROR_STATE);
    assert_last_error(FR_ERROR_STATE, "entity #0.1 \"camp\", which is away");
    assert_result(reload(r, CAMP("1", "", "3")), FR_ERROR_STATE);
    assert_last_error(FR_ERROR_STATE, "\"camp/?\", which is away");
    assert_result(reload(r, CAMP("1", "{}, {}", "3")), FR_ERROR_STATE);
    assert_result(fr_scene_unload(r, "level"), FR_ERROR_STATE);
    assert_result(fr_scene_write(r, NULL, NULL), FR_ERROR_STATE);
    assert_last_error(FR_ERROR_STATE, "is away; stream it in");
    assert_true(FR_GET(r, at(r, "a"), Point)->y == 2);
    assert_ok(fr_part_stream_in(r, part.data, part.size, NULL));
    fr_bytes_release(r, &part);
    assert_ok(reload(r, CAMP("2", "{}", "3")));
    assert_true(FR_GET(r, camp, Point)->x == 2);
}

/* ---- Snapshots and saves ---- */

static void a_restore_brings_back_the_text_of_its_time(fr_registry *r) {
    fr_snapshot *empty = fr_snapshot_create(r, NULL);
    fr_snapshot *first = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, empty));
    assert_ok(load(r, ONE("'Health': {'hp': 1}")));
    assert_ok(fr_snapshot_take(r, first));
    const char *edited =
        ENTITIES("{'name': 'a', 'components': {'Health': {'hp': 2}}}, {'name': 'b'}");
    assert_ok(reload(r, edited));
    const uint64_t hash = hash_of(r);
    assert_ok(fr_snapshot_restore(r, empty));
    assert_false(fr_scene_loaded(r, "level"));
    assert_ok(fr_snapshot_restore(r, first));
    assert_ok(reload(r, edited));
    assert_int_equal(hash_of(r), hash);

    fixture other;
    fr_registry *peer = fixture_open(&other, (fr_registry_desc){.thread_count = 1});
    assert_ok(fr_snapshot_restore(peer, first));
    fr_snapshot_destroy(empty);
    fr_snapshot_destroy(first);
    fr_memory_info memory;
    assert_ok(fr_registry_memory(r, &memory));
    assert_int_equal(memory.total_bytes, suite_heap()->outstanding);
    suite_close();
    assert_ok(reload(peer, edited));
    assert_int_equal(hash_of(peer), hash);
    fixture_close(&other);
}

/* Its last section ends with the key and the handle. The key is SplitMix64's 15th number from 0,
 * as the entity's brace is at offset 14. */
static void the_keys_in_a_save_never_change(fr_registry *r) {
    assert_ok(load(r, ENTITIES("{}")));
    fr_bytes save;
    assert_ok(fr_world_save(r, &save));
    uint64_t member[2];
    memcpy(member, (char *)save.data + save.size - 4 - sizeof member, sizeof member);
    fr_bytes_release(r, &save);
    assert_int_equal(member[0], 0xb54e0f1600cc4d19);
    assert_true(fr_entity_alive(r, member[1]));
}

typedef struct Grown {
    int32_t kept, dropped;
} Grown;
FR_TYPE(Grown);

static void a_saved_game_can_be_reloaded_by_a_later_build(fr_registry *r) {
    FR_DESCRIBE(r, Grown, FR_FIELD(Grown, kept), FR_FIELD(Grown, dropped));
    assert_ok(load(r, ONE("'Grown': {'dropped': 1, 'kept': 1}, 'Health': {'hp': 1}")));
    FR_GET_MUT(r, at(r, "a"), Grown)->kept = 7;
    fr_bytes save;
    assert_ok(fr_world_save(r, &save));
    for (int merge = 0; merge < 2; merge++) {
        fixture other;
        fr_registry *later = fixture_open(&other, (fr_registry_desc){.thread_count = 1});
        FR_DESCRIBE(later, Grown, FR_FIELD(Grown, kept));
        FR_SPAWN(later, 3, FR_ZERO(Point));
        assert_ok(fr_world_load(later, save.data, save.size, &(fr_load_desc){.merge = merge}));
        const fr_entity a = at(later, "a");
        assert_ok(reload(later, ONE("'Grown': {'kept': 1}, 'Health': {'hp': 2}")));
        assert_true(FR_GET(later, a, Health)->hp == 2 && FR_GET(later, a, Grown)->kept == 7);
        assert_ok(fr_world_load(later, save.data, save.size, &(fr_load_desc){.merge = true}));
        assert_ok(fr_scene_unload(later, "level"));
        assert_true(!fr_entity_alive(later, a) && fr_entity_count(later) == 1U + 3U * merge);
        fixture_close(&other);
    }
    fr_bytes_release(r, &save);
}

#define OWNED(name, owner) "{'name': '" name "', 'components': {'Owner': {'to': '" owner "'}}}"
#define PEOPLE "{'name': 'ann'}, {'name': 'bob'},"

static void a_path_to_what_the_game_destroyed_meets_the_relation(fr_registry *r) {
    for (fr_relation_rule rule = FR_CLEAR_FIELD; rule <= FR_DESTROY_HOLDER; rule++) {
        r = suite_reopen((fr_registry_desc){0});
        assert_ok(FR_RELATION(r, Owner, to, rule));
        assert_ok(load(r, ENTITIES(PEOPLE OWNED("bow", "bob") "," OWNED("cap", "bob"))));
        const fr_entity ann = at(r, "ann");
        assert_ok(fr_entity_destroy(r, ann));
        FR_GET_MUT(r, at(r, "cap"), Owner)->to = ann;
        assert_ok(reload(r, ENTITIES(PEOPLE OWNED("bow", "ann") "," OWNED("cap", "bob") "," OWNED(
                                "axe", "ann") "," OWNED("hat", "bob"))));
        for (int is_new = 0; is_new < 2; is_new++) {
            const fr_entity item = fr_entity_find(r, FR_NO_ENTITY, is_new ? "axe" : "bow");
            const Owner *owner = FR_GET(r, item, Owner);
            assert_int_equal(item == FR_NO_ENTITY, rule == FR_DESTROY_HOLDER);
            assert_true(rule == FR_CLEAR_FIELD ? owner->to == FR_NO_ENTITY : owner == NULL);
        }
        assert_int_equal(FR_GET(r, at(r, "hat"), Owner)->to, at(r, "bob"));
        assert_int_equal(FR_GET(r, at(r, "cap"), Owner)->to, ann); /* the game's own doing */
        assert_int_equal(suite_errors(), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_unedited_scene_changes_nothing),
        TEST(only_edited_fields_change),
        TEST(an_entity_that_is_away_may_be_a_types_only_holder),
        TEST(what_an_observer_writes_meanwhile_stays),
        TEST(a_path_that_has_gone_stale_may_be_edited_to_null),
        TEST(an_edited_prefab_reaches_its_instances),
        TEST(an_id_follows_a_rename_and_a_move),
        TEST(entities_without_a_path_are_kept_while_unedited),
        TEST(a_path_to_a_removed_entity_is_refused),
        TEST(resources_follow_their_edits),
        TEST(what_values_own_changes_only_where_edited),
        TEST(the_worlds_prefab_may_change_in_between),
        TEST(a_scene_stays_under_its_parent_or_in_its_prefab),
        TEST(random_edits_end_as_a_fresh_load_does),
        TEST(the_other_features_follow_loads_and_reloads),
        TEST(edits_to_what_is_away_wait_for_its_return),
        TEST(the_keys_in_a_save_never_change),
        TEST(a_restore_brings_back_the_text_of_its_time),
        TEST(a_saved_game_can_be_reloaded_by_a_later_build),
        TEST(a_path_to_what_the_game_destroyed_meets_the_relation),
    };
    return RUN_SUITE(tests);
}
