// Lambdas as systems, passes, loops, listeners, observers and monitors.
#include <string>

#include "support.hpp"

namespace {

struct Wind {
    float x;
};
struct Score {
    int points = 100;
};
struct Target {
    fr::entity entity;
};
struct Said {
    std::string text;
};

void drift(Position &position, fr::resource<const Wind> wind) {
    position.y += wind->x;
}

void parameters_are_the_terms(void ** /*state*/) {
    fr::world world(quiet());
    const fr::entity moving = world.create(Position{}, Velocity{2, 0});
    const fr::entity frozen = world.create(Position{}, Velocity{2, 0}, Frozen{});
    const fr::entity still = world.create(Position{}, Score{});
    assert_ok(world.system("move", [](Position &p, const Velocity &v, fr::dt dt,
                                      fr::without<Frozen>) { p.x += v.x * dt; }));
    assert_ok(world.system("drift", drift));
    assert_ok(world.update(0.5f));
    assert_ok(world.set_resource(Wind{3}));
    assert_ok(world.update(0.5f));
    assert_true(world.get<Position>(moving)->x == 2 && world.get<Position>(frozen)->x == 0);
    assert_true(world.get<Position>(still)->y == 3);

    int seen = 0;
    world.each([&](const Position &, const Velocity *v, Score *score, const Frozen *tag) {
        seen += (v != nullptr ? 1 : 0) + (tag != nullptr ? 10 : 0);
        seen += score != nullptr ? score->points++ : 0;
    });
    assert_int_equal(seen, 112);
    assert_int_equal(world.get<Score>(still)->points, 101);
    world.each([&](fr::entity each, Frozen) { assert_int_equal(each, frozen); });
    assert_int_equal((world.query<fr::any<Frozen, Score>>().count()), 2);
    assert_ok(world.set_enabled(still, false));
    assert_int_equal(world.query<Position>().count(), 2);
    assert_int_equal((world.query<Position, fr::disabled *>().count()), 3);
    assert_int_equal(errors, 0);
}

void only_a_mutable_parameter_marks_a_change(void ** /*state*/) {
    fr::world world(quiet());
    const fr::entity first = world.create(Position{});
    world.create(Position{}, Velocity{});
    int changed = 0;
    int added = 0;
    world.sequential_system("changed", [&](fr::changed<Position>) { changed++; });
    world.sequential_system("added", [&](const Position &, fr::added<Position>) { added++; });
    world.update(0);
    world.each([](const Position &) {});
    assert_non_null(world.get<Position>(first));
    world.update(0);
    assert_int_equal(changed, 2);
    world.each([](Position &, const Velocity &) {});
    world.update(0);
    assert_true(changed == 3 && added == 2);

    int rows = 0;
    for (const char *name : {"first", "second", "first"}) {
        for (const fr::entity each : world.query<fr::entity, fr::changed<Position>>(name)) {
            rows += each == first ? 1 : 0;
        }
    }
    assert_int_equal(rows, 2);
}

void passes_look_up_and_write_resources(void ** /*state*/) {
    fr::world world(quiet());
    const fr::entity leader = world.create(Score{7});
    world.spawn(3000, Target{leader});
    world.set_resource(Wind{});
    world.each_async([](const Target &target, fr::lookup<Score> scores, fr::resource<Wind> wind) {
        wind->x += static_cast<float>(scores(target.entity)->points);
    });
    assert_true(world.resource<Wind>()->x == 21000);
    assert_ok(world.remove_resource<Wind>());
    assert_null(world.resource<Wind>());
    assert_int_equal(errors, 0);
}

void sparse_types_take_the_same_parameters(void ** /*state*/) {
    fr::world world(quiet());
    assert_ok(world.component<Counted>(fr::storage::sparse));
    assert_ok(world.component<Frozen>(fr::storage::local));
    assert_ok(world.spawn_each(
        600, [](fr::row row, Counted &counted, Position &position, const Score &score) {
            counted.number = static_cast<int>(row);
            position.x = static_cast<float>(score.points);
        }));
    world.create(Counted(1000));
    world.each_async([](fr::entity each, const Counted &counted, fr::commands commands) {
        if (counted.get() % 2 == 0) {
            commands.add<Frozen>(each);
        }
    });
    world.execute_tasks();
    int sum = 0;
    for (auto [counted, position, tag] : world.query<Counted, const Position *, Frozen *>()) {
        sum += tag != nullptr ? counted.get() : static_cast<int>(position->x);
    }
    assert_int_equal(sum, 299 * 300 + 1000 + 300 * 100);
    assert_int_equal(errors, 0);
}

// Each row is handed out just before its turn, so a reader that looks in between misses none.
void beside_a_sparse_type_each_row_is_marked_in_its_turn(void ** /*state*/) {
    fr::world world(quiet());
    assert_ok(world.component<Counted>(fr::storage::sparse));
    world.spawn(4, Position{}, Counted(1));
    const auto look = [&] {
        int rows = 0;
        world.each(
            [&](const Position & /*position*/, fr::changed<Position> /*filter*/) { rows++; });
        return rows;
    };
    assert_int_equal(look(), 4);
    int looks_that_saw = 0;
    world.each([&](Position &position, const Counted & /*counted*/) {
        position.x++;
        looks_that_saw += look() > 0 ? 1 : 0;
    });
    assert_int_equal(looks_that_saw, 4);
}

void a_loop_binds_names_and_may_be_left(void ** /*state*/) {
    fr::world world(quiet());
    world.spawn(3, Position{}, Velocity{1, 2});
    world.spawn(2, Position{}, Velocity{1, 2}, Score{});
    world.create(Position{}, Velocity{1, 2}, Frozen{});
    const auto movers = world.query<fr::without<Frozen>, fr::entity, Position, const Velocity>();
    for (auto [each, position, velocity] : movers) {
        static_assert(std::is_same_v<decltype(velocity), const Velocity &>);
        position.y += velocity.y;
        world.add(each, Counted());
    }
    assert_int_equal(Counted::live, 5);
    assert_true(world.get<Position>(movers.first())->y == 2);
    for (const auto [each] : world.query<fr::entity, Frozen>()) {
        world.destroy(each);
        break;
    }
    assert_int_equal(world.count(), 5);
    assert_ok(world.update(0));
}

void a_lambda_may_take_a_whole_view(void ** /*state*/) {
    fr::world world(quiet());
    world.spawn(1000, Position{}, Velocity{1, 2});
    world.set_resource(Wind{4});
    using Movers =
        fr::view<Position, const Velocity, fr::resource<const Wind>, fr::lookup<Velocity>>;
    world.system("move", [](Movers view) {
        auto *positions = view.column<Position>();
        const auto *velocities = view.column<const Velocity>();
        for (size_t i = 0; i < view.size(); i++) {
            positions[i].x = velocities[i].x * view.dt() * view.resource<const Wind>()->x +
                             view.lookup<Velocity>()(view.entities()[i])->y;
        }
        for (auto [position, velocity, wind, lookup] : view) {
            position.y = velocity.y + wind->x;
        }
        view.commands().spawn(view.size(), Frozen{});
    });
    assert_ok(world.update(2));
    const auto add = [](float a, float b) { return a + b; };
    assert_true(world.reduce(
                    0.0f, [](float &sum, const Position &p) { sum += p.x + p.y; }, add) == 16000);
    assert_int_equal(world.count(), 2000);
}

void captures_last_as_long_as_their_work(void ** /*state*/) {
    fr::world world(quiet());
    world.spawn(2000, Score{0});
    world.each_async([step = Counted(2)](Score &score) { score.points += step.get(); });
    const fr_pipeline_id slow = world.pipeline("slow", 1);
    assert_ok(world.system(
        "add", [step = Counted(3)](Score &s) { s.points += step.get(); }, slow));
    assert_result(world.system("add", [twin = Counted()](Score &) {}), FR_ERROR_EXISTS);
    world.system("spawn", [calls = 0](fr::registry registry) mutable {
        registry.spawn_each(1, [points = Counted(++calls)](Target &t) { t.entity = points.get(); });
    });
    assert_ok(world.update(0.5f));
    assert_ok(world.run(slow, 1));
    assert_ok(world.update(0));
    assert_int_equal(Counted::live, 1);
    assert_int_equal(world.get<Score>(world.query<Score>().first())->points, 5);
    fr_entity sum = 0;
    world.each([&](const Target &target) { sum += target.entity; });
    assert_int_equal(sum, 1 + 2);
    assert_ok(fr_system_unregister(world, fr_system_id_of("add")));
    assert_int_equal(Counted::live, 0);
    world.system("never run", [kept = Counted()](Score &) {});
    world.each_async([kept = Counted()](Score &) {});
}

void other_work_runs_in_parallel(void ** /*state*/) {
    fr::world world(quiet());
    std::atomic<size_t> done = 0;
    assert_ok(world.parallel_for(
        999, [&](size_t begin, size_t end) { done += end - begin; }, 10));
    assert_int_equal(done, 999);
    const fr::entity root = world.create(Velocity{1, 0}, Position{});
    const fr::entity leaf = world.create(Velocity{2, 0}, Position{});
    assert_ok(world.set_parent(leaf, root));
    assert_ok(world.set_name(leaf, "leaf"));
    assert_ok((world.propagate<Velocity, Position>(
        [](Position &result, const Velocity &local, const Position *above) {
            result.x = local.x + (above != nullptr ? above->x : 0);
        })));
    assert_true(world.get<Position>(world.find("leaf", root))->x == 3);
    assert_true(std::strcmp(world.name_of(leaf), "leaf") == 0 && !world.next_sibling(leaf));
}

void a_subscription_ends_with_its_owner(void ** /*state*/) {
    fr::subscription outlives;
    std::string heard;
    fr::world world(quiet());
    {
        const fr::subscription brief = world.listen([&](const Said &said) { heard += said.text; });
        world.send(Said{"a"});
        world.post(Said{"b, in a string that is on the heap"});
        world.execute_tasks();
    }
    world.send(Said{"c"});
    assert_string_equal(heard.c_str(), "ab, in a string that is on the heap");
    fr::subscription once = world.listen([&, own = Counted(1)](Frozen, fr::registry registry) {
        once.reset();
        registry.create(Score{own.get()});
    });
    world.send(Frozen{});
    world.send(Frozen{});
    assert_int_equal(world.count(), 1);
    world.update(0);
    assert_int_equal(Counted::live, 0);
    outlives = world.listen([kept = Counted()](const Said &) {});
    world.on_add([kept = Counted()](const Score &) {}).keep();
    world.post(Said{"never delivered, and on the heap too"});
    assert_true(outlives && errors == 0);
}

void observers_and_monitors_are_typed(void ** /*state*/) {
    std::string log;
    const auto note = [&](const char *what, int number) { log += what + std::to_string(number); };
    fr::world world(quiet());
    world.on_add([&](fr::entity, const Counted &c) { note(" add", c.get()); }).keep();
    world.on_remove([&](const Counted &c) { note(" remove", c.get()); }).keep();
    fr::subscription replaced = world.on_replace([&](const Counted &c, fr::previous<Counted> old) {
        note(" set", old->get() * 10 + c.get());
    });
    const fr::entity first = world.create(Counted(1));
    fr::subscription monitor = world.monitor(
        [&](const Counted &c, const Score *score, fr::without<Frozen>) {
            note(score != nullptr ? " scored" : " enter", c.get());
        },
        [&](fr::entity, const Counted &c) { note(" leave", c.get()); });
    world.add(first, Counted(2), Score{});
    world.add<Frozen>(first);
    world.remove<Frozen>(first);
    monitor.reset();
    replaced.reset();
    world.add(first, Counted(3));
    world.destroy(first);
    assert_string_equal(log.c_str(), " add1 enter1 set12 leave2 scored2 leave2 remove3");

    // A monitor cannot be unregistered in a loop, but it is heard no more.
    world.create(Score{});
    monitor = world.monitor([&](const Score &) { log = "in"; }, [&] { log = "out"; });
    world.each([&](fr::entity each, fr::with<Score>) {
        monitor.reset();
        world.destroy(each);
    });
    assert_string_equal(log.c_str(), "in");
}

void a_world_that_could_not_be_made_is_false(void ** /*state*/) {
    fr::world world(quiet(100000));
    assert_true(!world);
    assert_int_equal(world.create(Counted()), FR_NO_ENTITY);
    assert_false(static_cast<bool>(world.listen([kept = Counted()](Frozen) {})));
    assert_result(world.system("none", [kept = Counted()] {}), FR_ERROR_ARGUMENT);
    assert_result(world.update(0), FR_ERROR_ARGUMENT);
}

void a_loop_may_take_references(void ** /*state*/) {
    fr::world world(quiet());
    const fr::entity only = world.create(Position{}, Velocity{2, 0});
    for (Position &p : world.query<Position, fr::without<Frozen>>()) {
        p.x += 1;
    }
    // NOLINTNEXTLINE(readability-qualified-auto)
    for (auto &[entity, p, v] : world.query<fr::entity, Position, const Velocity>()) {
        p.x += entity == only ? v.x : 0;
    }
    world.each([](fr::view<Position> view) {
        for (Position &p : view) {
            p.x += 4;
        }
        // NOLINTNEXTLINE(readability-qualified-auto)
        for (auto &[p] : view) {
            p.x += 8;
        }
    });
    float sum = 0;
    for (const Position &p : world.query<const Position>()) {
        sum += p.x;
    }
    assert_true(sum == 15);
}

} // namespace

int test_lambdas() {
    const CMUnitTest tests[] = {
        TEST(parameters_are_the_terms),
        TEST(only_a_mutable_parameter_marks_a_change),
        TEST(passes_look_up_and_write_resources),
        TEST(sparse_types_take_the_same_parameters),
        TEST(beside_a_sparse_type_each_row_is_marked_in_its_turn),
        TEST(a_loop_binds_names_and_may_be_left),
        TEST(a_loop_may_take_references),
        TEST(a_lambda_may_take_a_whole_view),
        TEST(captures_last_as_long_as_their_work),
        TEST(other_work_runs_in_parallel),
        TEST(a_subscription_ends_with_its_owner),
        TEST(observers_and_monitors_are_typed),
        TEST(a_world_that_could_not_be_made_is_false),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
