// What on_error is told of mistakes that compile, in checked mode too.
#include <stdexcept>
#include <string>
#include <vector>

#include "support.hpp"

namespace told {

struct Purse {
    std::string owner;
    int gold = 0;
};
FR_MEMBERS(Purse, owner);

struct Pair {
    int first, second;
};
FR_MEMBERS(Pair, first);
struct Pairs {
    std::vector<Pair> all;
};
FR_MEMBERS(Pairs, all);

struct Squad {
    std::vector<fr_entity> members;
};
FR_MEMBERS(Squad, members);

struct Order {
    double time;
    fr_entity target;
};
FR_MEMBERS(Order, time, target);
struct Orders {
    std::vector<std::vector<Order>> queues;
};
FR_MEMBERS(Orders, queues);

// Nothing is wrong with these two.
struct Tree {
    bool open;
    std::vector<Tree> branches;
    std::vector<uint64_t> numbers;
    std::vector<fr::entity> owners;
    void *cache;
};
FR_MEMBERS(Tree, open, branches, numbers, owners, FR_OMITTED(cache));

struct Virtual {
    std::string text;
    virtual ~Virtual() = default;
};
FR_MEMBERS(Virtual, text);

struct Sign {
    std::string text;
    std::vector<Velocity> sways; // not described
    int wear = 0;
};
FR_MEMBERS(Sign, text, sways, FR_OMITTED(wear));

struct Path {
    std::vector<Velocity> points;
};
FR_MEMBERS(Path, points);

} // namespace told

namespace {

std::string messages;

fr::world checked_world() {
    messages.clear();
    fr_registry_desc desc = quiet(1);
    desc.checked = true;
    desc.on_error = [](void * /*context*/, fr_result /*result*/, const char *message) {
        messages.append(message).append("\n");
    };
    return fr::world(desc);
}

void assert_told(const char *text) {
    assert_string_equal(messages.find(text) != std::string::npos ? text : messages.c_str(), text);
}

void members_that_are_left_out_are_found(void ** /*state*/) {
    fr::world world = checked_world();
    world.create(told::Purse{"Ada", 50}, told::Pairs{{{1, 2}}});
    assert_ok(world.update(1));
    assert_told("told::Purse leaves out a member");
    assert_told("told::Pair leaves out a member in bytes 4 to 7, after first");
    assert_told("FR_OMITTED");
}

void plain_handles_in_lists_are_found(void ** /*state*/) {
    fr::world world = checked_world();
    const fr::entity target = world.create();
    told::Orders orders;
    orders.queues.resize(2);
    orders.queues[1] = {{1, FR_NO_ENTITY}, {2, target}};
    world.create(told::Squad{{FR_NO_ENTITY, target}}, orders);
    assert_ok(world.update(1));
    assert_told("told::Squad.members is described as a number");
    assert_told("told::Order.target is described as a number");
    assert_told("use fr::entity");
}

void whole_descriptions_give_no_finding(void ** /*state*/) {
    fr::world world = checked_world();
    const fr::entity owner = world.create();
    told::Tree tree{true, {}, {owner, 7}, {owner}, nullptr};
    tree.branches.resize(2);
    world.create(tree, told::Virtual());
    assert_ok(world.update(1));
    assert_string_equal(messages.c_str(), "");
}

void edit_a_sign_twice(void (*edit)(told::Sign &)) {
    fr::world world = checked_world();
    const fr::entity sign = world.create(told::Sign{std::string(40, 'a'), {{1, 2}}, 0});
    world.sequential_system("edit twice", [&](const told::Sign &) {
        for (int i = 0; i < 2; i++) {
            told::Sign copy = *world.get<told::Sign>(sign);
            edit(copy);
            world.add(sign, copy);
        }
    });
    assert_ok(world.update(1));
}

void only_a_changed_copy_is_a_lost_replacement(void ** /*state*/) {
    const char *lost = "one told::Sign is read and replaced more than once";
    edit_a_sign_twice([](told::Sign &) {});
    assert_string_equal(messages.c_str(), "");
    edit_a_sign_twice([](told::Sign &sign) { sign.text[39] = 'b'; });
    assert_told(lost);
    edit_a_sign_twice([](told::Sign &sign) { sign.sways[0] = {3, 4}; });
    assert_told(lost);
    edit_a_sign_twice([](told::Sign &sign) { sign.wear++; });
    assert_told(lost);
}

void a_scene_names_the_member_that_it_cannot_write(void ** /*state*/) {
    fr::world world = checked_world();
    world.create(told::Path{{{1, 2}}});
    std::string text;
    assert_result(world.write_scene(text), FR_ERROR_ARGUMENT);
    assert_told("in told::Path.points, the field holds Velocity");
}

#ifdef __cpp_exceptions
void an_exception_is_told_with_its_message(void ** /*state*/) {
    fr::world world = checked_world();
    const fr::entity only = world.create(Position{});
    world.system("fail", [](Position &) { throw std::runtime_error("100% lost"); });
    world.on_remove([](const Position &) { throw std::runtime_error("in use"); }).keep();
    try {
        world.update(1);
        fail();
    } catch (const std::runtime_error &) {
        assert_told("it threw an exception: 100% lost");
    }
    assert_ok(fr_entity_destroy(world, only));
    world.update(1);
    assert_told(": in use");
}
#endif

} // namespace

int test_messages() {
    const CMUnitTest tests[] = {
        TEST(members_that_are_left_out_are_found),
        TEST(plain_handles_in_lists_are_found),
        TEST(whole_descriptions_give_no_finding),
        TEST(only_a_changed_copy_is_a_lost_replacement),
        TEST(a_scene_names_the_member_that_it_cannot_write),
#ifdef __cpp_exceptions
        TEST(an_exception_is_told_with_its_message),
#endif
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
