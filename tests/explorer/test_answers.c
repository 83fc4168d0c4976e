/* What the explorer says about entities and systems, and the changes that it makes. */
#include "client.h"

#include <stdlib.h>

#define assert_runs(call, ...)                                                                     \
    do {                                                                                           \
        const uint32_t runs[] = {__VA_ARGS__};                                                     \
        const response answer = call;                                                              \
        assert_int_equal(answer.size, sizeof runs);                                                \
        assert_memory_equal(answer.body, runs, sizeof runs);                                       \
    } while (0)

enum {
    POINT_BYTES = 20
};

static fr_entity first_of_index(uint32_t index) {
    return (fr_entity)1 << 32 | index;
}

static void the_tree_is_searched(void) {
    assert_runs(get("list"), 0, 1, 3, 12);
    assert_runs(get("children?entity=0.1"), 1, 1);
    assert_runs(get("list?with=%u&without=%u", FR_ID(Place), FR_ID(Frozen)), 0, 2, 5, 10);
    assert_runs(get("list?with=%u", FR_ID(fr_parent)), 1, 2);
    assert_runs(get("list?name=TA"), 0, 1, 3, 1);
    assert_runs(get("list?index=2"), 2, 1);
    assert_int_equal(get("list?index=99").size, 0);
    assert_answer(get("list?with=60000"), 404, "does not exist");
    assert_answer(get("rows?indices=2,99,4"), 200,
                  "[[\"2.1\",\"barrel\",0,[]],null,[\"4.1\",\"<img src=x onerror=\\u0022");
}

static void values_and_handles_are_shown(void) {
    char text[128];
    assert_answer(get("types"), 200, "\"name\":\"Frozen\",\"count\":1,\"sparse\":1");
    assert_answer(get("types"), 200, "[[\"LAND\",\"1\"],[\"SEA\",\"2\"]]");
    assert_answer(get("entity?entity=2.1"), 200, "[[\"1.1\",\"turret\"],[\"0.1\",\"tank\"]]");
    assert_answer(get("entity?entity=4.1"), 200, "\"01020304\"");
    assert_answer(get("entity?entity=4.2"), 404, "#4.2 is not alive");
    snprintf(text, sizeof text, "\"values\":[[%u,\"00000000\"]]", FR_ID(Clock));
    assert_answer(get("entity?entity=0.0"), 200, text);
    snprintf(text, sizeof text, "[[\"0.1\",\"tank\",%u,8]],\"count\":1", FR_ID(Driver));
    assert_answer(get("referrers?entity=3.1"), 200, text);
    assert_answer(get("referrers?entity=1.1"), 200, "\"count\":0");

    const response points =
        get("points?x=%u,4&y=%u,%zu&stride=1", FR_ID(Place), FR_ID(Stats), offsetof(Stats, level));
    assert_int_equal(points.size, POINT_BYTES);
    assert_memory_equal(points.body, ((float[]){-50, 3}), 2 * sizeof(float));
    assert_answer(get("points?x=%u,1&y=%u,0&stride=1", FR_ID(Place), FR_ID(Place)), 400, "number");
    assert_answer(get("points?x=%u,0&y=%u,0&stride=0", FR_ID(Place), FR_ID(Place)), 400, "stride");
}

static void systems_and_memory_are_shown(void) {
    char text[128];
    step();
    assert_answer(get("systems"), 200, "\"name\":\"game\",\"millihertz\":0,\"enabled\":1");
    snprintf(text, sizeof text, "[%u,[[%u,%d],[%u,%d],[%u,%d]]]", fr_system_id_of("move").value,
             FR_ID(Frozen), FR_TERM_WITHOUT, FR_ID(Place), FR_TERM_WRITE, FR_ID(Speed),
             FR_TERM_READ);
    assert_answer(get("terms"), 200, text);
    assert_answer(get("memory"), 200, "[{\"entities\":10,\"bytes\":240,\"name\":\"Place, Speed\"}");
    assert_answer(get("trace"), 200, "\"move\"");
}

static void it_shows_the_game(fr_registry *r) {
    world_fill(r, 10);
    explorer_open(r, (fr_explorer_desc){.title = HOSTILE, .paused = true});
    driver_start(r, UINT32_MAX, false);
    the_tree_is_searched();
    values_and_handles_are_shown();
    systems_and_memory_are_shown();

    char hash[32];
    uint64_t loaded = 0;
    snprintf(hash, sizeof hash, "%s", get("hash").body + 1);
    const response save = get("save");
    fr_registry *other = fr_registry_create(&(fr_registry_desc){.thread_count = 1});
    world_fill(other, 0);
    assert_ok(fr_world_load(other, save.body, save.size, NULL));
    assert_ok(fr_world_hash(other, &loaded));
    assert_int_equal(loaded, strtoull(hash, NULL, 16));
    fr_registry_destroy(other);

    /* It leaves the tank with a dead handle. */
    assert_done(post("destroy?entity=3.1"));
    const response scene = get("scene");
    other = fr_registry_create(&(fr_registry_desc){.thread_count = 1});
    assert_ok(fr_scene_load(other, scene.body, scene.size, NULL));
    assert_int_equal(fr_entity_count(other), 14);
    assert_int_not_equal(fr_entity_find(other, FR_NO_ENTITY, "tank/turret/barrel"), FR_NO_ENTITY);
    fr_registry_destroy(other);
    driver_stop();
}

static response set_stat(size_t offset, const char *bytes) {
    return post("set?entity=0.1&type=%u&offset=%zu&bytes=%s", FR_ID(Stats), offset, bytes);
}

static void only_whole_described_fields_are_written(void) {
    assert_done(set_stat(offsetof(Stats, route[1].y), "0000803f"));
    assert_done(set_stat(offsetof(Stats, motto), "6c6f6e67"));
    assert_done(set_stat(offsetof(Stats, motto), "6869"));
    assert_done(post("set?entity=0.0&type=%u&offset=0&bytes=64000000", FR_ID(Clock)));
    assert_answer(set_stat(offsetof(Stats, cache), "0100000000000000"), 400, "No described field");
    assert_answer(set_stat(1, "01"), 400, "No described field");
    assert_answer(set_stat(sizeof(Stats), "01"), 400, "No described field");
    assert_answer(set_stat(offsetof(Stats, level), "0101"), 400, "does not fit");
    assert_answer(set_stat(offsetof(Stats, brave), "02"), 400, "does not fit");
    char unended[2 * sizeof((Stats){0}.motto) + 1] = "";
    memset(unended, '6', sizeof unended - 1);
    assert_answer(set_stat(offsetof(Stats, motto), unended), 400, "does not fit");
    assert_answer(post("set?entity=4.1&type=%u&offset=0&bytes=00000000", FR_ID(Raw)), 400, "No");
    assert_answer(post("set?entity=2.1&type=%u&offset=0&bytes=00000000", FR_ID(Place)), 404,
                  "there");
}

static void it_edits_the_game(fr_registry *r) {
    const fr_pipeline_id pipeline = world_fill(r, 10);
    assert_ok(fr_layout_register(r, &(fr_layout_desc){FR_ID(Speed), .defaults = &(Speed){0, 7}}));
    explorer_open(r, (fr_explorer_desc){.paused = true});
    driver_start(r, UINT32_MAX, false);
    only_whole_described_fields_are_written();
    assert_done(post("add?entity=2.1&type=%u", FR_ID(Speed)));
    assert_answer(post("add?entity=2.1&type=%u", FR_ID(Speed)), 409, "already");
    assert_answer(post("add?entity=3.1&type=%u", FR_ID(fr_parent)), 409, "fr_entity_add");
    assert_done(post("remove?entity=3.1&type=%u", FR_ID(Frozen)));
    assert_done(post("rename?entity=3.1&name=b%%C3%%B6+b"));
    assert_answer(post("rename?entity=3.1&name=a/b"), 409, "fr_entity_set_name");
    assert_answer(post("clone?entity=1.1"), 200, "\"15.1\"");
    assert_done(post("enable?entity=15.1&on=0"));
    assert_done(post("destroy?entity=4.1"));
    assert_answer(post("destroy?entity=4.1"), 404, "not alive");
    assert_done(post("switch?system=%u&on=0", fr_system_id_of("count").value));
    assert_done(post("switch?pipeline=%u&on=0", pipeline.value));
    assert_answer(post("switch?pipeline=99&on=0"), 409, "99");
    driver_stop();

    const Stats *stats = FR_GET(r, first_of_index(0), Stats);
    assert_true(stats->route[1].y == 1 && stats->level == 3 && stats->cache == NULL);
    assert_memory_equal(stats->motto, "hi\0\0", 5);
    assert_int_equal(FR_RESOURCE(r, Clock)->ticks, 100);
    assert_true(FR_GET(r, first_of_index(2), Speed)->y == 7);
    assert_false(FR_HAS(r, first_of_index(3), Frozen));
    assert_string_equal(fr_entity_name(r, first_of_index(3)), "b\xc3\xb6 b");
    assert_int_equal(fr_entity_parent(r, first_of_index(15)), first_of_index(0));
    assert_true(FR_HAS(r, fr_entity_find(r, first_of_index(15), "barrel"), fr_disabled));
    assert_false(fr_entity_alive(r, first_of_index(4)));
    fr_pipeline_info info;
    assert_true(fr_pipeline_get(r, pipeline, &info) && !info.enabled);
    assert_false(fr_system_enabled(r, fr_system_id_of("count")));
    assert_int_equal(suite_errors(), 0);
}

/* No machine walks this many in the millisecond that a frame gives. */
static void long_answers_are_spread_over_frames(fr_registry *r) {
    const uint32_t count = 400000;
    FR_CREATE(r, FR_ZERO(Driver));
    assert_ok(FR_SPAWN(r, count, FR_ZERO(Place), FR_VALUE(fr_parent, {first_of_index(0)})));
    explorer_open(r, (fr_explorer_desc){0});
    driver_start(r, UINT32_MAX, false);
    assert_done(get("state"));
    const uint32_t before = driver_frames();
    assert_runs(get("list?with=%u&without=%u", FR_ID(Place), FR_ID(Driver)), 1, count);
    assert_true(driver_frames() >= before + 2);
    assert_runs(get("children?entity=0.1"), 1, count);
    assert_answer(get("referrers?entity=7.1"), 200, "\"count\":0");
    assert_in_range(get("points?x=%u,0&y=%u,4&stride=100", FR_ID(Place), FR_ID(Place)).size /
                        POINT_BYTES,
                    count / 100 - 1, count / 100 + 1);
    assert_answer(get("hash"), 409, "Pause");
    driver_stop();
}

static void an_unregistered_type_is_not_added_until_the_game_uses_it_again(fr_registry *r) {
    world_fill(r, 10);
    const fr_entity bare = FR_CREATE(r, FR_ZERO(Driver));
    explorer_open(r, (fr_explorer_desc){.paused = true});
    assert_ok(fr_component_unregister(r, FR_ID(Place)));
    driver_start(r, UINT32_MAX, false);
    assert_answer(get("types"), 200, "\"name\":\"Place\",\"unregistered\":1");
    assert_answer(post("add?entity=%u.1&type=%u", fr_entity_index(bare), FR_ID(Place)), 409,
                  "unregistered");
    driver_stop();
    assert_false(fr_component_get(r, FR_ID(Place), NULL));

    assert_ok(fr_component_register(r, &(fr_component_desc){.type = FR_ID(Place)}));
    driver_start(r, UINT32_MAX, false);
    assert_done(post("add?entity=%u.1&type=%u", fr_entity_index(bare), FR_ID(Place)));
    driver_stop();
    assert_true(FR_HAS(r, bare, Place));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(it_shows_the_game),
        TEST(it_edits_the_game),
        TEST(an_unregistered_type_is_not_added_until_the_game_uses_it_again),
        TEST(long_answers_are_spread_over_frames),
    };
    return RUN_SUITE_THREADED(tests);
}
