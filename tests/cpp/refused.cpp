// Mistakes that the header must turn into compile errors. Each BAD_ macro switches one on.
#include <freyr.h>

struct Owner {
    Owner() = default;
    Owner(const Owner &other); // stands for a deep copy, as in std::string
    int *data = nullptr;
};

struct Plain {
    int number;
    int *pointer;
};
FR_TYPE(Plain);

#ifdef BAD_COMPONENT
FR_TYPE(Owner);
#endif

#ifdef BAD_CONTEXT
fr_context copy_of(const Owner &owner) {
    return FR_COPY(owner);
}
#endif

#ifdef BAD_FIELD
fr_result describe(fr_registry *registry) {
    return FR_DESCRIBE(registry, Plain, FR_FIELD(Plain, pointer));
}
#endif
