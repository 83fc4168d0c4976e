// An exception from any callback leaves the world whole, and comes out of the call that waited.
#include <thread>

#include "support.hpp"

namespace {

// It is counted, so one that is lost or freed twice shows.
struct Thrown {
    Counted counted;
};

void fail_with(size_t number) {
    throw Thrown{Counted(static_cast<int>(number))};
}

// -1 if it throws nothing.
template <typename Body> int thrown_by(const Body &body) {
    try {
        body();
    } catch (const Thrown &thrown) {
        return thrown.counted.get();
    }
    return -1;
}

#define assert_throws(call, number) assert_int_equal(thrown_by([&] { (void)(call); }), number)

struct Fragile {
    static inline bool breaks;
    Counted counted;

    Fragile() = default;
    Fragile(Fragile &&) = default;
    Fragile(const Fragile &other) : counted(other.counted) {
        if (breaks) {
            fail_with(9);
        }
    }
};

uint64_t throw_in_a_frame(uint32_t threads) {
    fr::world world(quiet(threads));
    world.spawn(20000, Position{});
    bool throwing = true;
    world.system("first", [&](Position &position, fr::row row, fr::batch_size<50>) {
        if (throwing && row % 1000 == 777) {
            fail_with(row);
        }
        position.x++;
    });
    world.system("second", [&](fr::registry registry) {
        registry.create(Frozen{});
        if (throwing) {
            fail_with(2);
        }
    });
    assert_throws(world.update(0), 777);
    assert_int_equal(world.count(), 20001);
    assert_int_equal(Counted::live, 0);
    throwing = false;
    assert_ok(world.update(0));
    return world.hash();
}

void the_first_in_program_order_is_thrown(void ** /*state*/) {
    assert_int_equal(throw_in_a_frame(1), throw_in_a_frame(4));
    fr::world world(quiet());
    world.create(Position{});
    world.sequential_system("early", [](Position &) { fail_with(1); });
    world.system("late", [](Position &) { fail_with(2); });
    assert_throws(world.update(0), 1);
    assert_ok(world.wait());
}

void a_pass_throws_from_the_wait(void ** /*state*/) {
    fr::world world(quiet());
    world.spawn(5000, Position{});
    const auto thrower = [](Position &, fr::row row, fr::batch_size<10>) { fail_with(row + 3); };
    world.each_async(thrower);
    assert_ok(world.each([](const Position &) {}));
    assert_throws(world.wait(), 3);
    int caught = 0;
    world.system("waits", [&] {
        world.each_async(thrower);
        caught = thrown_by([&] { world.wait(); });
    });
    assert_result(world.update(0), FR_ERROR_USER);
    assert_int_equal(caught, 3);
    world.each_async(thrower);
}

void other_parallel_work_throws_from_its_call(void ** /*state*/) {
    fr::world world(quiet());
    world.spawn(5000, Position{}, Velocity{});
    assert_throws(world.parallel_for(
                      999, [](size_t begin, size_t) { fail_with(begin + 1); }, 9),
                  1);
    const auto add = [](int a, int b) { return a + b; };
    assert_throws(world.reduce(
                      0, [](int &, Position &, fr::row row) { fail_with(row + 2); }, add),
                  2);
    assert_throws(world.reduce(
                      0, [](int &, Position &) {}, [](int, int) { return fail_with(3), 0; }),
                  3);
    assert_throws((world.propagate<Velocity, Position>([](auto &&...) { fail_with(4); })), 4);
    assert_ok(world.update(0));
}

void a_loop_ends_at_its_exception(void ** /*state*/) {
    fr::world world(quiet());
    world.create(Position{});
    world.create(Position{}, Velocity{});
    int calls = 0;
    assert_throws(world.each([&](fr::entity each, Position &) {
        world.add<Frozen>(each);
        fail_with(++calls);
    }),
                  1);
    assert_true(calls == 1 && world.query<Frozen>().count() == 1);
    const auto loop = [&] {
        for (auto [position] : world.query<Position>()) {
            fail_with(static_cast<size_t>(position.x));
        }
    };
    assert_throws(loop(), 0);
    assert_throws(world.spawn_each(2, [](Position &) { fail_with(5); }), 5);
    assert_int_equal(world.count(), 4);
    assert_ok(world.update(0));
    assert_int_equal(errors, 0);
}

void observers_and_monitors_throw_from_the_change(void ** /*state*/) {
    fr::world world(quiet());
    int later = 0;
    world.on_add([](const Counted &counted) { fail_with(counted.get()); }).keep();
    world.on_add([&](const Counted &) { later++; }).keep();
    assert_throws(world.create(Counted(6)), 6);
    assert_true(later == 1 && Counted::live == 1 && world.count() == 1);
    const auto loop = [&] {
        for (auto [counted] : world.query<const Counted>()) {
            world.create(Counted(counted.get() + 1));
        }
    };
    assert_throws(loop(), 7);
    assert_throws(world.monitor([](const Counted &) { fail_with(8); }, [&] { later++; }), 8);
    assert_int_equal(later, 2 + 2);

    // A C call cannot throw, so the next update tells of it.
    FR_CREATE(world, {fr::id<Counted>(), nullptr});
    assert_ok(world.update(0));
    assert_int_equal(errors, 1);
    assert_message("make that call through fr::registry::call");
    const fr_value value{fr::id<Counted>(), nullptr};
    assert_throws(world.call(fr_entity_create, &value, 1), 0);
}

void a_listener_throws_from_the_send_on_any_thread(void ** /*state*/) {
    fr::world world(quiet());
    world.listen([](const Position &event) { fail_with(static_cast<size_t>(event.x)); }).keep();
    std::atomic<int> right = 0;
    const auto send = [&](size_t number) {
        const int caught = thrown_by([&] { world.send(Position{static_cast<float>(number), 0}); });
        right += caught == static_cast<int>(number) ? 1 : 0;
    };
    std::thread other([&] {
        for (size_t i = 0; i < 100; i++) {
            send(1000 + i);
        }
    });
    const fr_result result = world.parallel_for(
        100, [&](size_t i, size_t) { send(i); }, 1);
    other.join();
    assert_true(result == FR_OK && right == 200);
    world.post(Position{3, 0});
    world.post(Position{4, 0});
    assert_throws(world.execute_tasks(), 3);
}

void a_copy_constructor_throws_and_nothing_changes(void ** /*state*/) {
    fr::world world(quiet());
    const fr::entity first = world.create(Fragile(), Counted());
    const fr::snapshot snapshot(world);
    assert_ok(world.take(snapshot));
    world.get_mut<Fragile>(first)->counted.number = 1;
    Fragile::breaks = true;
    assert_throws(world.clone(first), 9);
    assert_throws(world.spawn(3, Fragile()), 9);
    assert_throws(world.take(snapshot), 9);
    assert_throws(world.restore(snapshot), 9);
    world.each_async(
        [](const Fragile &fragile, fr::commands commands) { commands.spawn(1, fragile); });
    assert_throws(world.wait(), 9);
    Fragile::breaks = false;
    assert_true(world.count() == 1 && Counted::live == 4);
    assert_ok(world.restore(snapshot));
    assert_int_equal(world.get<Fragile>(first)->counted.get(), 0);
}

// The ticks are undone, so the next update throws nothing.
void the_verifier_throws_what_its_ticks_did(void ** /*state*/) {
    for (const bool in_a_pass : {false, true}) {
        fr::world world(quiet());
        world.create(Velocity{});
        const auto step = [](Velocity &velocity) {
            velocity.x += 1;
            if (velocity.x == 3) {
                fail_with(3);
            }
        };
        assert_ok(in_a_pass ? world.system("step", step) : world.sequential_system("step", step));
        fr_verify_desc desc{};
        desc.pipeline = world.pipeline();
        desc.ticks = 5;
        assert_throws(world.call(fr_pipeline_verify, &desc, nullptr), 3);
        assert_int_equal(errors.exchange(0), 1);
        assert_throws(world.update(0), -1);
        assert_int_equal(errors, 0);
    }
}

void but_not_what_the_game_caught(void ** /*state*/) {
    fr::world world(quiet());
    world.listen([](const Velocity &) { fail_with(5); }).keep();
    assert_ok(
        world.system("send", [](fr::registry from) { assert_throws(from.send(Velocity{}), 5); }));
    fr_verify_desc desc{};
    desc.pipeline = world.pipeline();
    desc.ticks = 2;
    fr_desync desync{};
    assert_ok(world.call(fr_pipeline_verify, &desc, &desync));
    assert_false(desync.found);
}

// It copies values for its snapshots, and for the worlds in which it looks for a difference.
void it_throws_what_any_of_its_copies_did(void ** /*state*/) {
    static int copies_left;
    static bool told_of_the_world;
    struct Brittle {
        Brittle() = default;
        Brittle(Brittle &&) = default;
        Brittle(const Brittle & /*other*/) {
            if (--copies_left == 0) {
                fail_with(7);
            }
        }
    };
    fr_registry_desc watched = quiet();
    watched.on_error = [](void * /*context*/, fr_result /*result*/, const char *message) {
        told_of_the_world |= std::strstr(message, "could not be put back") != nullptr;
        assert_null(std::strstr(message, "under a C call"));
    };
    for (int copy = 1; copies_left <= 0; copy++) {
        fr::world world(watched);
        world.create(Velocity{}, Brittle{});
        float calls = 0;
        assert_ok(world.sequential_system("step", [&](Velocity &each) { each.x = calls++; }));
        fr_verify_desc desc{};
        desc.pipeline = world.pipeline();
        desc.ticks = 1;
        copies_left = copy;
        const int thrown = thrown_by([&] { world.call(fr_pipeline_verify, &desc, nullptr); });
        assert_int_equal(thrown, copies_left <= 0 ? 7 : -1);
    }
    assert_true(told_of_the_world);
}

} // namespace

int test_exceptions() {
    const CMUnitTest tests[] = {
        TEST(the_first_in_program_order_is_thrown),
        TEST(a_pass_throws_from_the_wait),
        TEST(other_parallel_work_throws_from_its_call),
        TEST(a_loop_ends_at_its_exception),
        TEST(observers_and_monitors_throw_from_the_change),
        TEST(a_listener_throws_from_the_send_on_any_thread),
        TEST(a_copy_constructor_throws_and_nothing_changes),
        TEST(the_verifier_throws_what_its_ticks_did),
        TEST(but_not_what_the_game_caught),
        TEST(it_throws_what_any_of_its_copies_did),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
