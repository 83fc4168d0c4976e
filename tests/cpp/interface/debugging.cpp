// The debugging calls, on types with strings and vectors.
#include <string>
#include <vector>

#include "support.hpp"

namespace kit {

FR_ENUM(Rarity, Common, Rare);

struct Tool {
    std::string label;
    int weight = 0;
    Rarity rarity = Common;
    void *icon = nullptr;
};
FR_MEMBERS(Tool, label, weight, rarity, FR_OMITTED(icon));

struct Chest {
    std::vector<Tool> tools;
    int coins = 0;
    std::vector<std::vector<float>> rows;
    std::string marks[2];
};
FR_MEMBERS(Chest, tools, coins, rows, marks);

struct Said {
    std::string words;
};
FR_MEMBERS(Said, words);

struct Tally {
    size_t value;
};

// These cannot be saved, as Tally is not described.
struct Counted {
    Tally tally;
};
FR_MEMBERS(Counted, tally);

struct Listed {
    std::vector<Tally> tallies;
};
FR_MEMBERS(Listed, tallies);

// There are two to the power of its depth ways to the last.
template <int Depth> struct Fork {
    std::vector<Fork<Depth - 1>> left, right;
    friend FR_MEMBERS(Fork, left, right);
};
template <> struct Fork<0> {
    std::string end;
    friend FR_MEMBERS(Fork, end);
};

} // namespace kit

namespace {

using kit::Chest;
using kit::Said;
using kit::Tally;

#define assert_has(text, part)                                                                     \
    assert_string_equal(std::strstr(text, part) != nullptr ? (part) : (text), part)

Chest full_chest() {
    return {{{"axe", 3, kit::Rare}, {"a \"saw\""}}, 7, {{0.5F}, {}}, {"x", ""}};
}

void what_a_value_owns_is_printed(void ** /*state*/) {
    fr::world world(quiet());
    char text[512];
    fr_entity_print(world, world.create(full_chest()), text, sizeof text);
    assert_has(text, R"({coins: 7, tools: [{label: "axe", weight: 3, rarity: Rare}, )"
                     R"({label: "a \"saw\"", weight: 0, rarity: Common}], rows: [[0.5], []], )"
                     R"(marks: ["x", ""]})");
}

template <typename Edit> void assert_differs(Edit edit, const char *field, const char *text) {
    fr::world first(quiet());
    fr::world second(quiet());
    first.create(full_chest());
    Chest edited = full_chest();
    edit(edited);
    second.create(std::move(edited));
    fr_difference difference{};
    assert_ok(fr_world_compare(first, second, &difference));
    assert_string_equal(difference.field, field);
    assert_has(difference.text, text);
}

void a_difference_in_it_is_named(void ** /*state*/) {
    assert_differs([](Chest &chest) { chest.tools[1].weight = 2; }, "tools[1].weight",
                   "Chest.tools[1].weight is 0 in the first world and 2 in the second");
    assert_differs([](Chest &chest) { chest.tools[0].rarity = kit::Common; }, "tools[0].rarity",
                   "is Rare in the first world and Common");
    assert_differs([](Chest &chest) { chest.tools[0].label += "s"; }, "tools[0].label",
                   R"(is "axe" in the first world and "axes")");
    assert_differs([](Chest &chest) { chest.rows[1].push_back(1); }, "rows[1]",
                   "is 0 items in the first world and 1 item in");
    assert_differs([](Chest &chest) { chest.marks[1] = "y"; }, "marks[1]", R"(is "" in the)");
    assert_differs([](Chest &chest) { chest.marks[0] += '\0'; }, "marks[0]",
                   R"(is "x" in the first world and "x\x00")");
}

void a_fresh_world_hashes_a_snapshot_alike(void ** /*state*/) {
    fr::world world(quiet());
    world.create(full_chest());
    assert_ok(world.set_resource(Said{"hello"}));
    fr::snapshot snapshot(world);
    assert_ok(world.take(snapshot));
    fr::world fresh(quiet());
    uint64_t hash = 0;
    assert_ok(fr_snapshot_hash(fresh, snapshot, &hash));
    assert_int_equal(hash, world.hash());
}

fr_desync verify(fr::world &world, bool differs = true) {
    fr_verify_desc desc{};
    desc.pipeline = world.pipeline();
    desc.ticks = 3;
    fr_desync desync{};
    assert_ok(world.call(fr_pipeline_verify, &desc, &desync));
    assert_int_equal(desync.found, differs);
    return desync;
}

void a_types_first_use_takes_no_blame(void ** /*state*/) {
    fr::world world(quiet());
    assert_ok(world.set_resource(Tally{}));
    world.create(Velocity{});
    size_t calls = 0;
    world.system("innocent", [](fr::entity entity, const Velocity &, fr::commands commands) {
        commands.add(entity, Chest{});
    });
    world.system("pinger", [](fr::registry from) { from.post(Frozen{}); });
    world
        .listen(
            [&](const Frozen &, fr::registry from) { from.resource_mut<Tally>()->value = calls++; })
        .keep();
    const fr_desync desync = verify(world);
    assert_has(desync.text, "listener");
    assert_null(std::strstr(desync.text, "innocent"));
}

void an_event_that_differs_blames_its_poster(void ** /*state*/) {
    fr::world world(quiet());
    assert_ok(world.set_resource(Tally{}));
    size_t calls = 0;
    world.system("poster", [&](fr::registry from) { from.post(Said{std::string(calls++, 'x')}); });
    world
        .listen([](const Said &said, fr::registry from) {
            from.resource_mut<Tally>()->value = said.words.size();
        })
        .keep();
    assert_int_equal(verify(world).system.value, fr_system_id_of("poster").value);
}

void an_event_need_not_be_fit_for_a_save(void ** /*state*/) {
    fr::world world(quiet());
    world.system("poster", [](fr::registry from) {
        from.post(kit::Counted{{1}});
        from.post(kit::Listed{{{1}, {2}}});
    });
    verify(world, false);
}

// It is slow to compile, and a checked world walks the structs too.
#ifdef CHECKED
void a_struct_with_countless_ways_to_it_is_entered_once(void ** /*state*/) {
    fr::world world(quiet());
    assert_true(world.alive(world.create(kit::Fork<40>{})));
    assert_ok(world.update(0));
    assert_int_equal(errors, 0);
}
#endif

} // namespace

int test_debugging() {
    const CMUnitTest tests[] = {
        TEST(what_a_value_owns_is_printed),
        TEST(a_difference_in_it_is_named),
        TEST(a_fresh_world_hashes_a_snapshot_alike),
        TEST(a_types_first_use_takes_no_blame),
        TEST(an_event_that_differs_blames_its_poster),
        TEST(an_event_need_not_be_fit_for_a_save),
#ifdef CHECKED
        TEST(a_struct_with_countless_ways_to_it_is_entered_once),
#endif
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
