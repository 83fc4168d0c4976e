set(loader_folder ${PROJECT_SOURCE_DIR}/examples/hot_reload)
freyr_add_test(test_plugins SOURCES test_plugins.c ${loader_folder}/shared_object.c
    LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(test_plugins PRIVATE ${loader_folder})
freyr_export_symbols(test_plugins)

# Builds plugin.c as plugin_<name>, and tells the test its path as PLUGIN_<NAME>.
function(add_plugin name step)
    add_library(plugin_${name} MODULE plugin.c)
    target_compile_definitions(plugin_${name} PRIVATE STEP=${step})
    target_link_libraries(plugin_${name} PRIVATE ${ARGN})
    string(TOUPPER ${name} key)
    target_compile_definitions(test_plugins PRIVATE PLUGIN_${key}="$<TARGET_FILE:plugin_${name}>")
endfunction()

add_plugin(first 1 freyr::plugin test_plugins)
add_plugin(second 100 freyr::plugin test_plugins)
add_plugin(own_copy 1 freyr::freyr)
if(NOT WIN32 AND NOT APPLE)
    # Otherwise an ELF loader prefers the host's exports, and the plugin's copy goes unused.
    target_link_options(plugin_own_copy PRIVATE LINKER:-Bsymbolic)

    add_test(NAME plugin_host_exports COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
        -DHOST=$<TARGET_FILE:test_plugins> -DHEADER=${PROJECT_SOURCE_DIR}/include/freyr.h
        -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
endif()
