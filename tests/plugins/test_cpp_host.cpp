// A host in C++ that has one of cpp_plugin.cpp's structs, but not its FR_MEMBERS.
#include <csetjmp>
#include <cstdarg>
#include <cstring>
#include <string>

#include <freyr.h>

extern "C" {
#include <cmocka.h>

#include "shared_object.h"
}

struct Label {
    std::string text;
};

// At -O2 the host would otherwise have no copy for a plugin to bind to.
template fr_type fr::id<Label>();

namespace {

size_t attach(shared_object *build, fr::world &world) {
    using function = size_t (*)(fr_registry *);
    const auto *found = static_cast<const function *>(shared_object_find(build, "cpp_attach"));
    assert_non_null(found);
    const size_t length = (*found)(world);
    assert_int_equal(fr_system_unregister(world, fr_system_id_of("grow")), FR_OK);
    return length;
}

void close_build(shared_object *build, const char *path) {
    shared_object_close(build);
    assert_false(shared_object_is_loaded(path));
}

void assert_lost(fr_result result) {
    assert_int_equal(result, FR_ERROR_STATE);
    assert_non_null(std::strstr(fr_last_error_message(), "FR_MEMBERS of Label went with"));
}

void the_host_keeps_the_values_and_a_plugin_describes_them(void ** /*state*/) {
    fr_registry_desc quiet{};
    quiet.on_error = [](void * /*context*/, fr_result /*result*/, const char * /*message*/) {};
    fr::world world(quiet);
    shared_object *first = shared_object_open(PLUGIN_CPP_1);
    shared_object *second = shared_object_open(PLUGIN_CPP_100);
    const std::string text(40, 'x');
    const fr::entity kept = world.create(Label{text});
    assert_int_equal(attach(first, world), text.size());
    close_build(first, PLUGIN_CPP_1);
    fr_bytes save{};
    fr_bytes scene{};
    assert_int_equal(fr_world_save(world, &save), FR_OK);
    assert_int_equal(fr_scene_write(world, nullptr, &scene), FR_OK);
    const auto *json = static_cast<const char *>(static_cast<const void *>(scene.data));
    assert_non_null(std::strstr(json, text.c_str()));

    close_build(second, PLUGIN_CPP_100);
    fr_bytes none{};
    assert_lost(fr_world_save(world, &none));
    assert_lost(fr_scene_write(world, nullptr, &none));
    assert_lost(fr_world_load(world, save.data, save.size, nullptr));
    assert_lost(fr_scene_load(world, json, scene.size, nullptr));
    assert_string_equal(world.get<Label>(world.clone(kept))->text.c_str(), text.c_str());

    first = shared_object_open(PLUGIN_CPP_1);
    attach(first, world);
    assert_int_equal(fr_world_load(world, save.data, save.size, nullptr), FR_OK);
    assert_string_equal(world.get<Label>(kept)->text.c_str(), text.c_str());
    close_build(first, PLUGIN_CPP_1);
    fr_bytes_release(world, &save);
    fr_bytes_release(world, &scene);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(the_host_keeps_the_values_and_a_plugin_describes_them)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
