// A plugin in C++, for a host in C. Its types have constructors, and its system is a lambda.
#include <stdexcept>
#include <string>
#include <vector>

#include <freyr.h>

struct Label {
    std::string text;
};
FR_MEMBERS(Label, text);

// Only this differs between the builds.
struct Step {
    char lengths[STEP];
};
FR_MEMBERS(Step, lengths);

struct Walk;

struct Leg {
    std::vector<Step> steps;
    std::vector<Walk> detours;
};

struct Walk {
    Leg first;
};
FR_MEMBERS(Leg, steps, detours);
FR_MEMBERS(Walk, first);

static size_t set_walk(fr_registry *raw) {
    fr::registry(raw).set_resource(Walk{{{Step{}}, {}}});
    return fr::id<Walk>();
}

// Gives the length of the first label, which each frame adds STEP characters to.
static size_t attach(fr_registry *raw) {
    fr::registry registry(raw);
    registry.component<Label>();
    registry.system("grow", [more = std::string(STEP, 'x')](Label &label) { label.text += more; });
    registry.create(Label{});
    return registry.get<Label>(registry.query<Label>().first())->text.size();
}

// ---- Types that no build registers ----

struct Bag {
    std::vector<Label> labels;
};
FR_MEMBERS(Bag, labels);

static size_t pack_a_bag(fr_registry *raw) {
    fr::registry registry(raw);
    registry.set_resource(Bag{{{"a label that is too long to lie within its string"}}});
    return registry.create(Bag{{{"rope"}}}) != FR_NO_ENTITY ? 1 : 0;
}

// The host in C++ has this one too.
struct Squad {
    std::vector<fr::entity> members;
};
FR_MEMBERS(Squad, members);

static size_t describe_squads(fr_registry *raw) {
    fr::registry(raw).component<Squad>();
    return fr::id<Squad>();
}

// Both builds have a list there, but of other things.
struct Route {
#if STEP == 1
    std::vector<int> stops;
};
FR_MEMBERS(Route, FR_OMITTED(stops));
#else
    std::vector<std::string> stops;
};
FR_MEMBERS(Route, stops);
#endif

static size_t route_type(fr_registry * /*raw*/) {
    return fr::id<Route>();
}

// ---- Lambdas and exceptions that the registry keeps ----

static void subscribe(fr_registry *raw, void * /*self*/) {
    fr::registry registry(raw);
    const std::string kept(40, 'x');
    registry.listen([kept](const Label &) {}).keep();
    registry.on_add([kept](const Label &) {}).keep();
    registry.listen([inner = registry.listen([kept](const Label &) {})](const Label &) {}).keep();
    registry.listen([inner = registry.on_add([kept](const Label &) {})](const Label &) {}).keep();
    registry.monitor([kept](const Label &) {}, [](const Label &) {}).keep();
}

// Registers the system, or replaces it.
static size_t install(fr_registry *raw, fr_system_vtable system) {
    return fr_system_registered(raw, fr_system_id_of(system.name))
               ? fr_system_replace(raw, &system)
               : fr_system_register(raw, &system, fr::registry(raw).pipeline(), FR_APPEND);
}

static size_t install_subscriber(fr_registry *raw) {
    fr_system_vtable system{};
    system.name = "subscriber";
    system.init = [](fr_registry *from, void *self) {
        subscribe(from, self);
        return FR_OK;
    };
    system.reload = subscribe;
    return install(raw, system);
}

static size_t queue_and_wait(fr_registry *raw) {
    fr::registry registry(raw);
    registry.each_async([more = std::string(40, 'x')](Label &label) { label.text += more; });
    return registry.wait();
}

static size_t install_throwers(fr_registry *raw) {
    fr::registry registry(raw);
    registry.create(Step{});
    registry.sequential_system("sequential", [](Step &) { throw std::runtime_error("first"); });
    return registry.system("pass", [](Step &) { throw std::runtime_error("second"); });
}

// Each frame adds STEP detours.
static size_t install_walker(fr_registry *raw) {
    fr_system_vtable system{};
    system.name = "walker";
    system.reload = [](fr_registry *from, void *) { fr::registry(from).component<Walk>(); };
    system.update = [](fr_registry *from, void *, float) {
        Leg &leg = fr::registry(from).resource_mut<Walk>()->first;
        leg.detours.resize(leg.detours.size() + STEP);
    };
    return install(raw, system);
}

// Only the first build has this type.
static size_t create_relic([[maybe_unused]] fr_registry *raw) {
#if STEP == 1
    struct Relic {
        std::string name;
    };
    fr::registry(raw).create(Relic{});
    return fr::id<Relic>();
#else
    return 0;
#endif
}

static size_t count_detours(fr_registry *raw) {
    return fr::registry(raw).resource<Walk>()->first.detours.size();
}

#define EXPORT(function)                                                                           \
    extern "C" size_t (*const cpp_##function)(fr_registry * raw);                                  \
    size_t (*const cpp_##function)(fr_registry * raw) = function

EXPORT(attach);
EXPORT(set_walk);
EXPORT(pack_a_bag);
EXPORT(describe_squads);
EXPORT(route_type);
EXPORT(install_subscriber);
EXPORT(queue_and_wait);
EXPORT(install_throwers);
EXPORT(install_walker);
EXPORT(create_relic);
EXPORT(count_detours);
