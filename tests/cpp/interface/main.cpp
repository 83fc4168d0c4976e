// The tests of namespace fr.
#include "support.hpp"

// Spelt as one in types.cpp is.
namespace {
struct Private {
    Counted counted;
};
} // namespace

fr_type other_private_type() {
    return fr::id<Private>();
}

int main() {
#ifdef __cpp_exceptions
    return test_types() + test_lambdas() + test_messages() + test_edits() + test_debugging() +
           test_exceptions();
#else
    return test_types() + test_lambdas() + test_messages() + test_edits() + test_debugging();
#endif
}
