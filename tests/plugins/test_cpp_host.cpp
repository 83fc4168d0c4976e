// A host in C++ that has two of cpp_plugin.cpp's structs, but not their FR_MEMBERS.
#include <csetjmp>
#include <cstdarg>
#include <cstring>
#include <string>
#include <vector>

#include <freyr.h>

extern "C" {
#include <cmocka.h>

#include "shared_object.h"
}

struct Label {
    std::string text;
};

struct Squad {
    std::vector<fr::entity> members;
};

// At -O2 the host would otherwise have no copy for a plugin to bind to.
template fr_type fr::id<Label>();

namespace {

size_t call(shared_object *build, const char *name, fr::world &world) {
    using function = size_t (*)(fr_registry *);
    const auto *found = static_cast<const function *>(shared_object_find(build, name));
    assert_non_null(found);
    return (*found)(world);
}

size_t attach(shared_object *build, fr::world &world) {
    const size_t length = call(build, "cpp_attach", world);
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

fr_registry_desc quiet() {
    fr_registry_desc desc{};
    desc.on_error = [](void * /*context*/, fr_result /*result*/, const char * /*message*/) {};
    return desc;
}

void the_host_keeps_the_values_and_a_plugin_describes_them(void ** /*state*/) {
    fr::world world(quiet());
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
    assert_int_equal(fr_world_load(world, save.data, save.size, nullptr), FR_OK);
    assert_string_equal(world.get<Label>(kept)->text.c_str(), text.c_str());
    close_build(first, PLUGIN_CPP_1);
    fr_bytes_release(world, &save);
    fr_bytes_release(world, &scene);
}

void no_handle_is_copied_while_nothing_says_where_it_is(void ** /*state*/) {
    fr::world world(quiet());
    assert_int_equal(world.component<Squad>(), FR_OK); // which the plugin's call must not bind to
    shared_object *build = shared_object_open(PLUGIN_CPP_1);
    assert_int_equal(call(build, "cpp_describe_squads", world), fr::id<Squad>());
    const fr::entity member = world.create();
    const fr::entity leader = world.create(Squad{{member}});
    assert_int_equal(world.set_parent(member, leader), FR_OK);
    close_build(build, PLUGIN_CPP_1);
    assert_int_equal(world.clone(leader), FR_NO_ENTITY);
    assert_non_null(std::strstr(fr_last_error_message(), "FR_MEMBERS of Squad went with"));
    fr::world other(quiet());
    assert_int_equal(other.component<Squad>(), FR_OK);
    const fr_entity root = leader;
    fr_entity arrived = FR_NO_ENTITY;
    for (const auto transfer : {fr_part_copy, fr_part_move}) {
        assert_int_equal(transfer(world, &root, 1, other, &arrived), FR_ERROR_STATE);
        assert_non_null(std::strstr(fr_last_error_message(), "FR_MEMBERS of Squad went with"));
        assert_int_equal(fr_entity_count(world), 2);
        assert_int_equal(fr_entity_count(other), 0);
    }

    build = shared_object_open(PLUGIN_CPP_1);
    const fr::entity copy = world.clone(leader);
    assert_int_equal(fr_entity_parent(world, world.get<Squad>(copy)->members.at(0)), copy);
    assert_int_equal(fr_part_move(world, &root, 1, other, &arrived), FR_OK);
    assert_int_equal(fr_entity_parent(other, other.get<Squad>(arrived)->members.at(0)), arrived);
    close_build(build, PLUGIN_CPP_1);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(the_host_keeps_the_values_and_a_plugin_describes_them),
        cmocka_unit_test(no_handle_is_copied_while_nothing_says_where_it_is)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
