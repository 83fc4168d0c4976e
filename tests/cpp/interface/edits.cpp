// Scenes that are edited, and saves that are older than their types.
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "support.hpp"

namespace edited {

struct Item {
    std::string label = "plain";
    int weight = 1;
    int price = 0;
};
FR_MEMBERS(Item, label, weight, price);

template <typename Body> struct Shop {
    Item item{"outer", 7, 8};
    std::string signs[2] = {"open", "shut"};
    std::vector<fr::entity> stops;
    int cash = 0;
    char code[4] = "";
    Body body;
    friend FR_MEMBERS(Shop, item, signs, stops, cash, code, FR_OMITTED(body));
};

using Copyable = Shop<std::shared_ptr<Counted>>;
using MoveOnly = Shop<std::unique_ptr<Counted>>;

struct Body {
    float mass = 1;
    std::shared_ptr<Counted> physics;
};
FR_MEMBERS(Body, mass, FR_OMITTED(physics));

struct Ticket {
    static inline int issued;
    int serial = issued++;
};
FR_MEMBERS(Ticket, serial);

// The same types in two builds.
template <typename Extra> struct Gear {
    int weight = 1;
    fr::entity maker;
    Extra extra{};
    friend FR_MEMBERS(Gear, weight, maker, extra);
};

struct PlainGear {
    int weight = 1;
    fr::entity maker;
};
FR_MEMBERS(PlainGear, weight, maker);

template <typename Member> struct Hero {
    int level = 0;
    Member member{};
    friend FR_MEMBERS(Hero, level, member);
};

using OwningGear = Gear<std::string>;

} // namespace edited

template <> inline constexpr const char *fr::name<edited::Copyable> = "Copyable";
template <> inline constexpr const char *fr::name<edited::Body> = "Body";
template <> inline constexpr const char *fr::name<edited::MoveOnly> = "MoveOnly";
template <typename Member> inline constexpr const char *fr::name<edited::Hero<Member>> = "Changing";

namespace {

using namespace edited;

// The prefab has `below`, and both its instance "a" and the resource have `above`.
template <typename T>
std::string scene_of(const std::string &below, const std::string &above, const char *gate = "g") {
    const std::string key = std::string("{\"") + fr::name<T> + "\": {";
    return R"({"prefabs": [{"name": "p", "components": )" + key + below + R"(}}}], "resources": )" +
           key + above + R"(}}, "entities": [{"name": "a", "prefab": "p", "components": )" + key +
           above + R"(}}}, {"name": "gate", "id": ")" + gate + R"("}, {"id": "h2"}]})";
}

fr_result reload(fr::world &world, const std::string &text) {
    return world.call(fr_scene_reload, "level", text.data(), text.size());
}

void load_level(fr::world &world, const std::string &text) {
    fr_scene_desc level{};
    level.name = "level";
    assert_ok(world.load_scene(text, level));
}

template <typename T> void edits_go_member_by_member(void ** /*state*/) {
    fr::world world(quiet());
    assert_ok(world.component<T>());
    const std::string below = R"("item": {"label": "rope"}, "signs": ["x", "y"])";
    load_level(world, scene_of<T>(below, R"("item": {"price": 9}, "signs": ["z"], "cash": 1)"));
    const fr::entity a = world.find("a");
    const auto each = [&](const auto &body) {
        body(*world.get_mut<T>(a));
        body(*world.resource_mut<T>());
    };
    each([](T &shop) { assert_true(shop.item.weight == 7 && shop.item.price == 9); });
    assert_true(world.get<T>(a)->item.label == "rope" && world.get<T>(a)->signs[1] == "y");
    assert_true(world.resource<T>()->item.label == "outer");

    each([](T &shop) {
        shop.item = {"game", 50, 9};
        shop.signs[1] = "mine";
        shop.cash = 77;
        std::memcpy(shop.code, "abc", 4);
        shop.body.reset(new Counted(5)); // NOLINT(modernize-make-*): it is either kind
    });
    int old_price = 0;
    int old_cash = 0;
    const auto observer = world.on_replace([&](const T & /*now*/, fr::previous<T> old) {
        old_price = old->item.price;
        old_cash = old->cash;
    });
    const auto meddler =
        world.on_add([&](const Body & /*added*/) { world.get_mut<T>(a)->item.weight++; });
    const std::string edited = R"("item": {"price": 10}, "cash": 1, "code": "d")";
    assert_result(reload(world, scene_of<T>(below, edited + R"(, "stops": [7])")), FR_ERROR_FORMAT);
    assert_ok(reload(world, scene_of<T>(below, edited)));
    each([](T &shop) {
        assert_true(shop.item.label == "game" && shop.item.weight == 50 && shop.item.price == 10);
        assert_true(shop.signs[1] == "mine" && shop.cash == 77 && shop.body->get() == 5);
        assert_memory_equal(shop.code, "d\0\0", 4);
    });
    assert_true(world.get<T>(a)->signs[0] == "x" && world.resource<T>()->signs[0] == "open");
    assert_true(old_price == 9 && old_cash == 77);

    std::string text = scene_of<T>(R"("signs": ["x", "y"])", edited);
    assert_ok(reload(world, text.insert(text.size() - 2, R"(, {"components": {"Body": {}}})")));
    assert_int_equal(world.get<T>(a)->item.weight, 51);
    assert_true(world.get<T>(a)->item.label == "outer" && world.get<T>(a)->body->get() == 5);
}

void a_list_follows_its_paths_and_is_otherwise_left_alone(void ** /*state*/) {
    fr::world world(quiet());
    assert_ok(world.component<Copyable>());
    load_level(world, scene_of<Copyable>("", R"("stops": ["gate"])"));
    const fr::entity a = world.find("a");
    world.get_mut<Copyable>(a)->stops.push_back(a);
    assert_ok(reload(world, scene_of<Copyable>("", R"("stops": ["gate"], "cash": 2)")));
    assert_int_equal(world.get<Copyable>(a)->stops.size(), 2);

    const fr::entity gate = world.find("gate");
    std::string text = scene_of<Copyable>("", R"("stops": ["gate"], "cash": 2)", "h2");
    text.replace(text.rfind("h2"), 2, "h3");
    assert_ok(reload(world, text));
    assert_true(world.find("gate") != gate);
    assert_true(world.get<Copyable>(a)->stops == std::vector<fr::entity>{world.find("gate")});
    assert_ok(reload(world, scene_of<Copyable>("", R"("stops": ["gate", "a"])", "h2x")));
    assert_ok(reload(world, scene_of<Copyable>("", R"("stops": ["gate", "a", "a"])", "h2x")));
    assert_int_equal(world.get<Copyable>(a)->stops.size(), 3);
}

void an_omitted_member_lasts_in_a_type_without_lists(void ** /*state*/) {
    fr::world world(quiet());
    assert_ok(world.component<Body>());
    load_level(world, scene_of<Body>("", ""));
    world.resource_mut<Body>()->physics = std::make_shared<Counted>(5);
    assert_ok(reload(world, scene_of<Body>("", R"("mass": 2)")));
    assert_true(world.resource<Body>()->mass == 2 && world.resource<Body>()->physics != nullptr);
    std::string text;
    assert_ok(world.write_scene(text));
    assert_true(text.find("fr.bytes") == std::string::npos);
}

void a_list_is_edited_if_both_text_and_value_are(void ** /*state*/) {
    using Queue = Hero<std::vector<Ticket>>;
    fr::world world(quiet());
    assert_ok(world.component<Queue>());
    assert_ok(world.component<Copyable>());
    load_level(world, scene_of<Queue>("", R"("member": [{}])"));
    world.resource_mut<Queue>()->member.resize(2);
    assert_ok(reload(world, scene_of<Queue>("", R"("member": [{}], "level": 1)")));
    assert_int_equal(world.resource<Queue>()->member.size(), 2);

    assert_ok(reload(world, scene_of<Copyable>("", R"("signs": ["open"])")));
    world.resource_mut<Copyable>()->stops.resize(2);
    assert_ok(reload(world, scene_of<Copyable>("", R"("stops": [])")));
    assert_int_equal(world.resource<Copyable>()->stops.size(), 2);

    const fr::entity door = world.create();
    assert_ok(world.set_name(door, "door"));
    assert_ok(reload(world, scene_of<Copyable>("", R"("stops": ["door"])")));
    assert_ok(world.set_name(door, "renamed"));
    assert_ok(reload(world, scene_of<Copyable>("", R"("stops": [null])")));
    assert_int_equal(world.resource<Copyable>()->stops.at(0), FR_NO_ENTITY);
}

void an_override_counts_though_the_worlds_prefab_has_come_to_equal_it(void ** /*state*/) {
    fr::world world(quiet());
    const fr::entity prefab = world.create(Item{"old"});
    assert_ok(world.set_name(prefab, "p"));
    assert_ok(world.make_prefab(prefab));
    const std::string start = R"({"entities": [{"name": "a", "prefab": "p")";
    load_level(world, start + "}]}");
    world.get_mut<Item>(prefab)->label = "new";
    assert_ok(reload(world, start + R"(, "components": {"edited::Item": {"label": "new"}}}]})"));
    assert_true(world.get<Item>(world.find("a"))->label == "new");
}

#ifdef __cpp_exceptions
int allocations_left = -1;

template <typename T> struct Scarce : std::allocator<T> {
    template <typename Other> struct rebind { using other = Scarce<Other>; };
    T *allocate(size_t count) {
        if (allocations_left-- == 0) {
            throw std::bad_alloc();
        }
        return std::allocator<T>::allocate(count);
    }
};

void a_reload_that_runs_out_of_memory_edits_nothing(void ** /*state*/) {
    using Route = Hero<std::vector<int, Scarce<int>>>;
    fr::world world(quiet());
    assert_ok(world.component<Route>());
    load_level(world, scene_of<Route>("", R"("member": [1])"));
    world.resource_mut<Route>()->member[0] = 2;
    const std::string text = scene_of<Route>("", R"("member": [1], "level": 1)");
    fr_result result = FR_ERROR_MEMORY;
    for (int spared = 0; result != FR_OK; spared++) {
        allocations_left = spared;
        result = fr_scene_reload(world, "level", text.data(), text.size());
        assert_int_equal(result == FR_OK, allocations_left >= 0);
        assert_int_equal(world.resource<Route>()->level, result == FR_OK);
        assert_int_equal(world.resource<Route>()->member.at(0), 2);
    }
    allocations_left = -1;
}
#endif

// Merges, so that handles change.
template <typename Now, typename Then>
fr_result load_as(fr::world &world, Hero<Now> &loaded, const Then &make,
                  bool skip_unknown = false) {
    fr::world before(quiet());
    const fr::entity maker = before.create();
    assert_ok(before.set_name(maker, "maker"));
    before.create(Hero<decltype(make(maker))>{3, make(maker)});
    std::string bytes;
    assert_ok(before.save(bytes));
    assert_ok(world.component<Hero<Now>>());
    world.create();
    fr_load_desc desc{};
    desc.merge = true;
    desc.skip_unknown = skip_unknown;
    const fr_result result = world.load(bytes, desc);
    assert_ok(world.each([&](const Hero<Now> &hero) { loaded = hero; }));
    return result;
}

template <typename Now, typename Then> void gear_keeps_its_fields(void ** /*state*/) {
    fr::world world(quiet());
    Hero<Now> hero;
    assert_ok(load_as(world, hero, [](fr::entity maker) { return Then{50, maker}; }));
    assert_true(hero.level == 3 && hero.member.weight == 50);
    assert_true(hero.member.maker == world.find("maker") && world.alive(hero.member.maker));
}

template <typename Now, typename Then> Now refused_or_skipped(Then value, const char *message) {
    fr::world world(quiet());
    Hero<Now> hero;
    const auto make = [&](fr::entity /*maker*/) { return value; };
    assert_result(load_as(world, hero, make), FR_ERROR_FORMAT);
    assert_message(message);
    assert_ok(load_as(world, hero, make, true));
    assert_int_equal(hero.level, 3);
    return hero.member;
}

void what_a_member_cannot_take_is_refused_or_skipped(void ** /*state*/) {
    using bytes = std::vector<int8_t>;
    using numbers = std::vector<int>;
    assert_true(refused_or_skipped<numbers>(4, "is now a string or a vector").empty());
    assert_int_equal(refused_or_skipped<int>(numbers{4}, "`member` was saved as"), 0);
    assert_true((refused_or_skipped<bytes>(numbers{1, 300, 2}, "widen it") == bytes{1, 0, 2}));
    assert_true(refused_or_skipped<std::vector<Item>>(numbers{1}, "another kind").empty());
    assert_true(refused_or_skipped<OwningGear>(4, "cannot become").extra.empty());
}

template <typename T, size_t N> using arrays = std::vector<std::array<T, N>>;

struct Labelled {
    std::string owned;
    char text[12] = "unnamed one";
};
FR_MEMBERS(Labelled, owned, text);

struct Lettered {
    std::string owned;
    char text[4] = "ab";
};
FR_MEMBERS(Lettered, owned, text);

template <typename Now, typename Then> Now converted(Then value) {
    fr::world world(quiet());
    Hero<Now> hero;
    assert_ok(load_as(world, hero, [&](fr::entity /*maker*/) { return value; }));
    return hero.member;
}

void arrays_inside_change_their_length_as_fields_do(void ** /*state*/) {
    using pairs = arrays<int, 2>;
    const pairs cut = {{1, 2}, {3, 4}};
    assert_true(converted<pairs>(arrays<int, 3>{{1, 2, 0}, {3, 4, 0}}) == cut);
    assert_true(refused_or_skipped<pairs>(arrays<int, 3>{{1, 2, 0}, {3, 4, 5}}, "lengthen") == cut);
    using words = arrays<std::string, 2>;
    assert_true(converted<words>(arrays<std::string, 3>{{"a", "b", ""}}).at(0)[1] == "b");
    refused_or_skipped<words>(arrays<std::string, 3>{{"a", "b", "c"}}, "lengthen");
    refused_or_skipped<arrays<PlainGear, 2>>(arrays<PlainGear, 3>(2), "lengthen");

    assert_memory_equal(converted<Labelled>(Lettered{}).text, "ab\0\0\0\0\0\0\0\0\0", 12);
    assert_string_equal(converted<Lettered>(Labelled{"", "xyz\0tail"}).text, "xyz");
    assert_string_equal(refused_or_skipped<Lettered>(Labelled{}, "lengthen").text, "unn");
}

} // namespace

int test_edits() {
    const CMUnitTest tests[] = {
        TEST(edits_go_member_by_member<Copyable>),
        TEST(edits_go_member_by_member<MoveOnly>),
        TEST(an_omitted_member_lasts_in_a_type_without_lists),
        TEST(a_list_is_edited_if_both_text_and_value_are),
        TEST(an_override_counts_though_the_worlds_prefab_has_come_to_equal_it),
        TEST(a_list_follows_its_paths_and_is_otherwise_left_alone),
#ifdef __cpp_exceptions
        TEST(a_reload_that_runs_out_of_memory_edits_nothing),
#endif
        TEST((gear_keeps_its_fields<OwningGear, PlainGear>)),
        TEST((gear_keeps_its_fields<PlainGear, OwningGear>)),
        TEST(arrays_inside_change_their_length_as_fields_do),
        TEST(what_a_member_cannot_take_is_refused_or_skipped),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
