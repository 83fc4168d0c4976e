// Any type as a component: its life, its name, and its description.
#include <array>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support.hpp"

namespace game {

struct Name {
    std::string text;
};
FR_MEMBERS(Name, text);

template <typename T, int N> struct Grid {
    std::vector<T> cells = std::vector<T>(N);
    friend FR_MEMBERS(Grid, cells);
};

struct alignas(256) Wide {
    Counted counted;
};

class Handle {
  public:
    explicit Handle(int number) : counted_(number) {
    }

  private:
    Counted counted_;
};

// It claims that it can be copied.
struct Inventory {
    std::optional<int> gold;
    std::string owner;
    std::map<int, std::vector<std::unique_ptr<Counted>>> bags;
    Handle lock;
};

struct Item {
    std::string label;
    int16_t weight = 1;
    fr::entity maker;
    std::vector<Item> contents;
};
FR_MEMBERS(Item, label, weight, maker, contents);

struct Stats {
    int strength = 10;
    std::array<float, 2> range = {1, 2};
};
FR_MEMBERS(Stats, strength, range);

struct Hero {
    Name name;
    Stats stats{20};
    Stance stance = CHARGE;
    std::vector<Item> items;
    std::vector<Guard> guards; // described in C, with padding
    std::vector<fr::entity> friends;
    std::string mottos[2];
    Counted cache;
};
FR_MEMBERS(Hero, name, stats, stance, items, guards, friends, mottos, FR_OMITTED(cache));

struct NeverUsed {
    int number;
};

} // namespace game

template <> inline constexpr const char *fr::name<game::Grid<int, 3>> = "game.Grid3";

namespace old_build {
struct Step {
    int8_t x;
    float gone;
};
FR_MEMBERS(Step, x, gone);
struct Route {
    std::vector<Step> steps;
    std::string gone;
};
FR_MEMBERS(Route, steps, gone);
} // namespace old_build

namespace new_build {
struct Step {
    int y = 5;
    double x = 0;
};
FR_MEMBERS(Step, y, x);
struct Route {
    std::string title = "untitled";
    std::vector<Step> steps;
    int laps = 3;
};
FR_MEMBERS(Route, title, steps, laps);
} // namespace new_build

template <> inline constexpr const char *fr::name<old_build::Route> = "Route";
template <> inline constexpr const char *fr::name<new_build::Route> = "Route";

struct Enemy {}; // FR_TAG(Enemy) in C

// A type of C's that C++ describes.
struct Cell {
    int column;
};
FR_TYPE(Cell);
FR_MEMBERS(Cell, column);

struct Vec {
    float x, y;
};
typedef Vec Force; // NOLINT(modernize-use-using): as C has it
typedef Vec Torque;
FR_TYPE(Force);
FR_TYPE(Torque);

fr_type other_private_type();

namespace {

struct Private {
    std::string text;
};

constexpr const char *long_text = "long enough not to fit in the string itself";

const char *name_of(fr_type type) {
    fr_type_info info{};
    fr_type_get(type, &info);
    return info.name;
}

void values_live_as_cpp_requires(void ** /*state*/) {
    fr::world world(quiet());
    std::vector<fr::entity> all(300);
    for (int i = 0; i < 300; i++) {
        all[i] = world.create(Counted(i), game::Wide{Counted(i)}, game::Name{std::to_string(i)},
                              std::deque<int>{i});
    }
    world.each([](fr::entity each, const Counted &counted, fr::commands commands) {
        if (counted.get() % 3 == 0) {
            commands.add<Frozen>(each);
        } else if (counted.get() % 3 == 1) {
            commands.add(each, Counted(counted.get()), Position{});
        } else if (counted.get() % 2 == 0) {
            commands.destroy(each);
        }
    });
    assert_ok(fr_registry_trim(world));
    assert_int_equal(Counted::live, 2 * 250);
    assert_int_equal(Counted::copies, 0);
    for (int i = 0; i < 300; i++) {
        assert_int_equal(world.alive(all[i]), i % 6 != 2);
        if (const auto *wide = world.get<game::Wide>(all[i])) {
            assert_int_equal(reinterpret_cast<uintptr_t>(wide) % 256, 0);
            assert_int_equal(wide->counted.get() + world.get<Counted>(all[i])->get(), 2 * i);
            assert_true(world.get<game::Name>(all[i])->text == std::to_string(i));
            assert_int_equal(world.get<std::deque<int>>(all[i])->front(), i);
        }
    }
    assert_int_equal(errors, 0);
}

void clones_spawns_and_snapshots_copy(void ** /*state*/) {
    fr::snapshot outlives;
    fr::world world(quiet());
    assert_ok(world.component<game::Wide>(fr::storage::sparse));
    const Counted seven(7);
    const fr::entity first = world.create(seven, game::Wide{Counted(8)});
    assert_ok(world.set_resource(Counted(9)));
    assert_ok(world.spawn(3, seven));
    assert_int_equal(world.get<game::Wide>(world.clone(first, Counted(1)))->counted.get(), 8);
    assert_int_equal(Counted::live, 1 + 8);
    outlives = fr::snapshot(world);
    assert_ok(world.take(outlives));
    assert_int_equal(Counted::live, 1 + 2 * 8);
    world.resource_mut<Counted>()->number = 0;
    assert_ok(world.destroy(first));
    assert_ok(world.restore(outlives));
    assert_int_equal(world.get<Counted>(first)->get() + world.resource<Counted>()->get(), 7 + 9);
    assert_ok(world.make_prefab(first));
    assert_ok(world.spawn_instances(first, 2, Counted(3)));
    assert_result(world.spawn_instances({}, 2), FR_ERROR_STALE);
    assert_true(world.has<game::Wide>(world.instantiate(first)));
    assert_int_equal(Counted::live, 1 + 2 * 8 + 6);
    const fr::world moved = std::move(world);
    assert_int_equal(moved.count(), 8);
}

void a_pass_may_be_the_first_to_use_a_type(void ** /*state*/) {
    fr::world world(quiet());
    world.spawn(5000, Position{});
    world.each_async([](fr::entity each, fr::row row, fr::with<Position>, fr::commands commands,
                        fr::batch_size<100>) {
        commands.add(each, Counted(static_cast<int>(row)));
        commands.spawn(1, game::Wide{Counted(1)});
        commands.post(game::Name{long_text});
    });
    // The driver starts to use the type meanwhile.
    assert_int_equal(world.query<const Counted>().count(), 0);
    assert_ok(world.execute_tasks());
    int sum = 0;
    world.each([&](const Counted &counted) { sum += counted.get(); });
    assert_int_equal(sum, 4999 * 5000 / 2);
    assert_int_equal(Counted::live, 2 * 5000);
}

void a_failure_destroys_what_was_not_taken(void ** /*state*/) {
    static int left;
    fr_registry_desc desc = quiet(1);
    desc.allocator.allocate = [](void * /*context*/, size_t size, size_t /*alignment*/) {
        return --left == 0 ? nullptr : ::operator new (size, std::align_val_t{4096});
    };
    desc.allocator.release = [](void * /*context*/, void *memory, size_t /*size*/) {
        ::operator delete (memory, std::align_val_t{4096});
    };
    for (int fail_at = 1; left <= 0; fail_at++) {
        left = -1;
        {
            fr::world world(desc);
            left = fail_at;
            const fr::entity first = world.create(Counted(1), game::Hero{});
            world.add(first, game::Wide{}, Counted(2));
            world.each([&](const Counted &counted) { world.create(counted); });
            world.clone(first, Counted(3));
            world.post(Counted(4));
            const fr::snapshot snapshot(world);
            world.take(snapshot);
            world.restore(snapshot);
        }
        assert_int_equal(Counted::live, 0);
    }
    assert_true(errors > 20);
}

void what_cannot_be_done_is_refused_by_name(void ** /*state*/) {
    fr::world world(quiet());
    game::Inventory inventory{{}, {}, {}, game::Handle(0)};
    inventory.bags[0].push_back(std::make_unique<Counted>(1));
    const fr::entity holder = world.create(std::move(inventory));
    assert_ok(world.add(holder, Position{}));
    assert_int_equal(world.get<game::Inventory>(holder)->bags.at(0)[0]->get(), 1);
    assert_int_equal(world.clone(holder), FR_NO_ENTITY);
    assert_message("game::Inventory has a `destroy` hook but no `copy`");
    assert_result(world.take(fr::snapshot(world)), FR_ERROR_STATE);
    assert_message("game::Inventory");
    std::string bytes;
    assert_result(world.save(bytes), FR_ERROR_STATE);
    assert_message("game::Inventory owns something");

    assert_ok(world.add(holder, game::Handle(1)));
    assert_int_equal(FR_CREATE(world, {fr::id<game::Handle>(), nullptr}), FR_NO_ENTITY);
    assert_message("game::Handle has no default constructor");
    assert_result(fr_event_post(world, fr::id<game::Handle>(), nullptr), FR_ERROR_ARGUMENT);
    const std::string scene = R"({"entities": [{"components": {"game::Handle": {}}}]})";
    assert_result(world.load_scene(scene.data(), scene.size()), FR_ERROR_FORMAT);
    assert_message("game::Handle has no default constructor");
}

void names_are_qualified_and_can_be_given(void ** /*state*/) {
    assert_int_not_equal(fr_type_find(nullptr, "game::NeverUsed"), 0);
    assert_string_equal(name_of(fr::id<game::NeverUsed>()), "game::NeverUsed");
    assert_string_equal(name_of(fr::id<const Velocity>()), "Velocity");
    assert_string_equal(name_of(fr::id<game::Grid<int, 3>>()), "game.Grid3");
    assert_string_equal(name_of(fr::id<game::Grid<float, 2>>()), "game::Grid<float,2>");
    assert_non_null(std::strstr(name_of(fr::id<Private>()), "(anonymous)::Private"));

    fr::world world(quiet());
    std::vector<char> bytes;
    const fr::entity grids = world.create(game::Grid<int, 3>{}, game::Grid<float, 2>{});
    assert_result(world.save(bytes), FR_ERROR_STATE);
    assert_message("game::Grid<float,2> differently, and not load it; give it a name");
    assert_result(world.write_scene(bytes), FR_ERROR_STATE);
    assert_ok((world.remove<game::Grid<float, 2>>(grids)));
    assert_ok(world.save(bytes));
    FR_CREATE(world, {fr::id<Private>(), nullptr}, {other_private_type(), nullptr});
    assert_int_equal(Counted::live, 1);
}

void a_type_from_a_c_header_is_one_type(void ** /*state*/) {
    assert_int_equal(fr::id<Position>(), c_position_id());
    assert_int_equal(fr::id<Health>(), c_health_id());
    assert_int_equal(fr::id<Guard>(), c_guard_id());
    assert_int_equal(fr::id<Enemy>(), c_enemy_id());
    assert_int_equal(fr::id<fr::disabled>(), FR_ID(fr_disabled));
    fr::world world(quiet());
    const fr::entity enemy = c_create_enemy(world, 1, 20);
    assert_true(world.has<Enemy>(enemy) && world.get<Health>(enemy)->points == 20);
    assert_int_equal(world.parent_of(world.create(fr::parent{enemy})), enemy);
    assert_ok(world.add(enemy, Cell{}));
    assert_true(fr::id<Cell>() == FR_ID(Cell) && fr_layout_get(world, FR_ID(Cell), nullptr));
    assert_int_equal(fr::id<Force>(), 0);
    assert_message("Force and Torque are one type in C++");
}

fr::entity create_hero(fr::world &world) {
    const fr::entity hero = world.create();
    const fr::entity smith = world.create(fr::parent{hero});
    game::Hero value;
    value.name.text = long_text;
    value.items = {{"bag", 2, {}, {{"ring", 3, smith, {}}}}};
    value.guards.resize(2);
    value.guards[1].route[1].level = 4;
    value.guards[1].post = smith;
    value.friends = {hero, smith};
    value.mottos[1] = std::string("a\0b", 3);
    world.add(hero, std::move(value));
    return hero;
}

void assert_hero(fr::world &world, fr::entity entity) {
    const game::Hero &hero = *world.get<game::Hero>(entity);
    const fr::entity smith = world.first_child(entity);
    assert_true(hero.name.text == long_text && hero.mottos[1] == std::string("a\0b", 3));
    assert_true(hero.stats.range[1] == 2 && hero.stance == CHARGE);
    assert_true(hero.items.size() == 1 && hero.items[0].contents.at(0).label == "ring");
    assert_true(hero.items[0].contents[0].maker == smith && hero.guards.at(1).post == smith);
    assert_true(hero.guards[1].route[1].level == 4);
    assert_true(hero.friends == std::vector<fr::entity>({entity, smith}));
}

void hashes_see_inside_strings_and_vectors(void ** /*state*/) {
    fr::world world(quiet());
    game::Hero *hero = world.get_mut<game::Hero>(create_hero(world));
    uint64_t before = world.hash();
    const auto changed = [&] {
        const uint64_t now = world.hash();
        return std::exchange(before, now) != now;
    };
    hero->name.text[5] = 'X';
    assert_true(changed());
    hero->items[0].contents[0].weight++;
    assert_true(changed());
    hero->guards[0].route[0].x = 1;
    assert_true(changed());
    hero->stats.strength++;
    assert_true(changed());
    hero->cache.number++;
    hero->guards[0].note = "omitted";
    hero->items.reserve(100);
    reinterpret_cast<char *>(hero->guards.data())[1] = 1; // padding
    assert_false(changed());
}

void saves_and_clones_keep_what_is_inside(void ** /*state*/) {
    fr::world world(quiet());
    const fr::entity hero = create_hero(world);
    std::string bytes;
    assert_ok(world.save(bytes));
    fr::world other(quiet());
    assert_ok(other.load(bytes));
    assert_hero(other, hero);
    assert_int_equal(other.hash(), world.hash());
    assert_hero(other, other.clone(hero));
    fr_load_desc merge{};
    merge.merge = true;
    assert_ok(other.load(bytes, merge));
    assert_int_equal(other.query<game::Hero>().count(), 3);
    other.each([&](fr::entity each, fr::with<game::Hero>) { assert_hero(other, each); });
}

void scenes_spell_out_what_is_inside(void ** /*state*/) {
    fr::world world(quiet());
    create_hero(world);
    std::string text;
    assert_ok(world.write_scene(text));
    assert_true(text.find(R"("label": "ring")") != std::string::npos);
    fr::world other(quiet());
    assert_ok(other.load_scene(text));
    assert_hero(other, other.query<game::Hero>().first());

    const auto hero_with = [](const std::string &members) {
        return R"({"entities": [{"name": "a", "components": {"game::Hero": {)" + members + "}}}]}";
    };
    fr_scene_desc level{};
    level.name = "level";
    text =
        hero_with(R"("name": {"text": "Ada"}, "items": [{"label": "map"}], "mottos": ["x", "y"])");
    assert_ok(other.load_scene(text, level));
    const auto hero = [&] { return other.get<game::Hero>(other.find("a")); };
    assert_true(hero()->name.text == "Ada" && hero()->stats.strength == 20);
    assert_true(hero()->items.at(0).label == "map" && hero()->items[0].weight == 1);
    text = hero_with(R"("name": {}, "mottos": ["z"])");
    assert_ok(other.call(fr_scene_reload, "level", text.data(), text.size()));
    assert_true(hero()->name.text.empty() && hero()->items.empty());
    assert_true(hero()->mottos[0] == "z" && hero()->mottos[1].empty());
    for (const char *wrong : {R"("mottos": ["", "", ""])", R"("mottos": [1])", R"("friends": "")",
                              R"("items": [{"lable": ""}])", R"("items": [{"contents": [7]}])"}) {
        text = hero_with(wrong);
        assert_result(other.load_scene(text.data(), text.size()), FR_ERROR_FORMAT);
    }
}

void a_part_takes_its_values_to_another_world(void ** /*state*/) {
    fr::world world(quiet());
    const fr_entity hero = create_hero(world);
    fr::world other(quiet());
    other.spawn(3, Position{});
    fr_entity arrived = FR_NO_ENTITY;
    assert_ok(world.call(fr_part_copy, &hero, size_t{1}, other, &arrived));
    assert_hero(other, arrived);
    world.add(hero, std::make_unique<Counted>(3));
    assert_ok(world.call(fr_part_move, &hero, size_t{1}, other, &arrived));
    assert_hero(other, arrived);
    assert_int_equal((*other.get<std::unique_ptr<Counted>>(arrived))->get(), 3);
    const fr_entity locked = world.create(game::Handle(1));
    assert_result(world.call(fr_part_move, &locked, size_t{1}, other, &arrived), FR_ERROR_ARGUMENT);
}

void a_save_opens_after_the_members_change(void ** /*state*/) {
    fr::world before(quiet());
    const fr::entity route = before.create(old_build::Route{{{-3, 1}, {4, 1}}, "gone"});
    std::string bytes;
    assert_ok(before.save(bytes));
    fr::world after(quiet());
    assert_ok(after.component<new_build::Route>());
    assert_ok(after.load(bytes));
    const auto &loaded = *after.get<new_build::Route>(route);
    assert_true(loaded.title == "untitled" && loaded.laps == 3 && loaded.steps.size() == 2);
    assert_true(loaded.steps[0].x == -3 && loaded.steps[1].x == 4 && loaded.steps[1].y == 5);
    assert_int_equal(after.create(old_build::Route{}), FR_NO_ENTITY);
    assert_result(fr_last_error(), FR_ERROR_EXISTS);
}

// A save's checksum would stop these before they reached the hook.
void damaged_members_load_or_are_refused(void ** /*state*/) {
    fr::world world(quiet());
    create_hero(world);
    std::string bytes;
    fr_layout_desc layout{};
    assert_ok(world.save(bytes));
    assert_true(fr_layout_get(world, fr::id<game::Hero>(), &layout));
    const size_t start = bytes.find(std::string("\5\0\0\0name", 8));
    uint32_t size = 0;
    std::memcpy(&size, &bytes.at(start - sizeof size), sizeof size);
    const auto load = [&](std::vector<char> payload) {
        game::Hero hero;
        return layout.load(layout.context, &hero, payload.data(), payload.size());
    };
    const std::vector<char> whole(&bytes[start], &bytes.at(start + size));
    assert_ok(load(whole));
    for (uint32_t at = 1; at < size; at++) {
        assert_result(load({whole.begin(), whole.begin() + at}), FR_ERROR_FORMAT);
        for (const int bits : {1, 4, 128}) {
            std::vector<char> damaged = whole;
            damaged[at] = static_cast<char>(damaged[at] ^ bits);
            const fr_result result = load(damaged);
            assert_true(result == FR_OK || result == FR_ERROR_FORMAT);
        }
    }
}

struct Member {
    std::string rank;
    fr::entity leader;
};
FR_MEMBERS(Member, rank, leader);

void indexes_and_relations_use_the_members(void ** /*state*/) {
    fr::world world(quiet());
    assert_ok(world.relation<Member>("leader", FR_DESTROY_HOLDER));
    const fr::entity leader = world.create();
    const fr::entity member = world.create(Member{"private", leader});
    assert_int_equal(fr_index_next(world.index<Member>("leader"), &leader, FR_NO_ENTITY), member);
    assert_ok(world.destroy(leader));
    assert_false(world.alive(member));
}

struct Texture {
    uint64_t id = 1;
    ~Texture() {
        id = 0;
    }
};

// The game's hooks replace the class's, so a value that is left out is all zeroes.
void a_recorded_add_without_a_value_leaves_no_old_bytes(void ** /*state*/) {
    fr::world world(quiet());
    fr_component_desc desc{};
    desc.type = fr::id<Texture>();
    desc.destroy = [](void * /*context*/, void * /*value*/) {};
    assert_ok(fr_component_register(world, &desc));
    std::array<fr::entity, 50> entities{};
    for (fr::entity &entity : entities) {
        entity = world.create(Velocity{});
        assert_ok(world.add(entity, Texture{}));
    }
    for (const fr::entity entity : entities) {
        assert_ok(fr_entity_remove(world, entity, desc.type));
    }
    const fr_value none = {desc.type, nullptr};
    world.each([&](fr::entity entity, const Velocity & /*velocity*/) {
        fr_entity_add(world, entity, &none, 1);
    });
    for (const fr::entity entity : entities) {
        assert_int_equal(world.get<Texture>(entity)->id, 0);
    }
}

} // namespace

int test_types() {
    const CMUnitTest tests[] = {
        TEST(values_live_as_cpp_requires),
        TEST(clones_spawns_and_snapshots_copy),
        TEST(a_pass_may_be_the_first_to_use_a_type),
        TEST(a_failure_destroys_what_was_not_taken),
        TEST(what_cannot_be_done_is_refused_by_name),
        TEST(names_are_qualified_and_can_be_given),
        TEST(a_type_from_a_c_header_is_one_type),
        TEST(hashes_see_inside_strings_and_vectors),
        TEST(saves_and_clones_keep_what_is_inside),
        TEST(scenes_spell_out_what_is_inside),
        TEST(a_part_takes_its_values_to_another_world),
        TEST(a_save_opens_after_the_members_change),
        TEST(damaged_members_load_or_are_refused),
        TEST(indexes_and_relations_use_the_members),
        TEST(a_recorded_add_without_a_value_leaves_no_old_bytes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
