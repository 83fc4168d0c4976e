// A static destructor that runs after those of the program's declarations still has their types.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include <freyr.h>

namespace {
void load_late();

// Made before any declaration, so it ends after them all.
struct Autosave {
    ~Autosave() {
        load_late();
    }
    std::vector<char> bytes;
} autosave;
} // namespace

struct Title {
    std::string text;
};
FR_MEMBERS(Title, text);

namespace {
constexpr const char *long_text = "a title that is too long to lie within its string";
fr::entity book;

void load_late() {
    for (const bool skip_unknown : {true, false}) {
        fr::world world;
        fr_load_desc desc{};
        desc.skip_unknown = skip_unknown;
        const fr_result loaded = world.load(autosave.bytes, desc);
        const Title *title = loaded == FR_OK ? world.get<Title>(book) : nullptr;
        if (title == nullptr || title->text != long_text) {
            static_cast<void>(std::fputs("the title was not loaded\n", stderr));
            std::_Exit(EXIT_FAILURE);
        }
    }
    std::_Exit(EXIT_SUCCESS);
}
} // namespace

// Only load_late can make the program succeed.
int main() {
    fr::world world;
    book = world.create(Title{long_text});
    static_cast<void>(world.save(autosave.bytes));
    return EXIT_FAILURE;
}
