// A plugin in C++, for a host in C. Its types have constructors, and its system is a lambda.
#include <string>
#include <vector>

#include <freyr.h>

struct Label {
    std::string text;
};
FR_MEMBERS(Label, text);

// Its own size is the same in each build.
struct Step {
    char lengths[STEP];
};
FR_MEMBERS(Step, lengths);

struct Walk {
    std::vector<Step> steps;
};
FR_MEMBERS(Walk, steps);

static size_t set_walk(fr_registry *raw) {
    fr::registry(raw).set_resource(Walk{{Step{}}});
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
