// A plugin in C++, for a host in C. Its types have constructors, and its system is a lambda.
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

extern "C" {
extern size_t (*const cpp_plugin)(fr_registry *raw);
size_t (*const cpp_plugin)(fr_registry *raw) = attach;
extern size_t (*const cpp_walk)(fr_registry *raw);
size_t (*const cpp_walk)(fr_registry *raw) = set_walk;
}
