// What the tests of namespace fr share. Include it after the standard headers.
#ifndef TESTS_CPP_INTERFACE_SUPPORT_HPP
#define TESTS_CPP_INTERFACE_SUPPORT_HPP

#include <atomic>
#include <csetjmp>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstring>

// As a game that takes it for a C header does.
extern "C" {
#include "../shared.h"

#include <cmocka.h>
}

#define assert_ok(call) assert_result(call, FR_OK)
#define assert_result(call, expected)                                                              \
    assert_string_equal(fr_result_name(call), fr_result_name(expected))
#define assert_message(text)                                                                       \
    assert_string_equal(                                                                           \
        std::strstr(fr_last_error_message(), text) != nullptr ? (text) : fr_last_error_message(),  \
        text)

struct Velocity {
    float x, y;
};

struct Frozen {};

// Counts its instances, and points into itself, so it notices being moved by memcpy.
struct Counted {
    static inline std::atomic<int> live, copies, broken;
    int number;
    const Counted *self = this;

    Counted() noexcept : Counted(0) {
    }
    explicit Counted(int value) noexcept : number(value) {
        live++;
    }
    Counted(const Counted &other) noexcept : Counted(other.get()) {
        copies++;
    }
    Counted(Counted &&other) noexcept : Counted(other.get()) {
        other.number = -1;
    }
    Counted &operator=(const Counted &) = delete;
    ~Counted() {
        broken += self != this ? 1 : 0;
        live--;
    }
    [[nodiscard]] int get() const noexcept {
        broken += self != this ? 1 : 0;
        return number;
    }
};

inline std::atomic<int> errors;

inline fr_registry_desc quiet(uint32_t threads = 4) {
    fr_registry_desc desc{};
    desc.thread_count = threads;
#ifdef CHECKED
    desc.checked = true;
#endif
    desc.on_error = [](void * /*context*/, fr_result /*result*/, const char * /*message*/) {
        errors++;
    };
    return desc;
}

// After each test: every value was destroyed once, where it was made.
inline int check_counts(void ** /*state*/) {
    errors = 0;
    Counted::copies = 0;
    return Counted::live.exchange(0) == 0 && Counted::broken.exchange(0) == 0 ? 0 : -1;
}

#define TEST(function) cmocka_unit_test_teardown(function, check_counts)

// Each file's tests.
int test_types();
int test_lambdas();
int test_messages();
int test_edits();
int test_debugging();
int test_exceptions();

#endif
