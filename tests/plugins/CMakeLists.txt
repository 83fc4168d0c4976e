if(EMSCRIPTEN)
    return()
endif()

set(loader_folder ${PROJECT_SOURCE_DIR}/examples/hot_reload)
freyr_add_test(test_plugins SOURCES test_plugins.c ${loader_folder}/shared_object.c
    LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(test_plugins PRIVATE ${loader_folder})
freyr_export_symbols(test_plugins)

# Builds plugin.c as <target>, and tells the host its path as PLUGIN_<key>.
function(add_plugin target host key step)
    add_library(${target} MODULE plugin.c)
    target_compile_definitions(${target} PRIVATE STEP=${step})
    target_link_libraries(${target} PRIVATE ${ARGN})
    target_compile_definitions(${host} PRIVATE PLUGIN_${key}="$<TARGET_FILE:${target}>")
endfunction()

add_plugin(plugin_first test_plugins FIRST 1 freyr::plugin test_plugins)
add_plugin(plugin_second test_plugins SECOND 100 freyr::plugin test_plugins)
add_plugin(plugin_own_copy test_plugins OWN_COPY 1 freyr::freyr)
if(CMAKE_CXX_COMPILER AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    enable_language(CXX)
    freyr_add_test(test_cpp_plugins SOURCES test_cpp_plugins.c ${loader_folder}/shared_object.c
        LIBRARIES ${CMAKE_DL_LIBS})
    target_include_directories(test_cpp_plugins PRIVATE ${loader_folder})
    freyr_export_symbols(test_cpp_plugins)
    foreach(step 1 100)
        add_library(plugin_cpp_${step} MODULE cpp_plugin.cpp)
        target_compile_definitions(plugin_cpp_${step} PRIVATE STEP=${step})
        target_link_libraries(plugin_cpp_${step} PRIVATE freyr::plugin test_cpp_plugins)
        target_compile_definitions(test_cpp_plugins PRIVATE
            PLUGIN_CPP_${step}="$<TARGET_FILE:plugin_cpp_${step}>")
    endforeach()
    # Under another name, the loader takes the same build for another plugin.
    set(twin $<TARGET_FILE:plugin_cpp_1>.twin)
    add_custom_command(TARGET plugin_cpp_1 POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:plugin_cpp_1> ${twin})
    target_compile_definitions(test_cpp_plugins PRIVATE PLUGIN_CPP_TWIN="${twin}")
    freyr_add_test(test_cpp_host SOURCES test_cpp_host.cpp ${loader_folder}/shared_object.c
        LIBRARIES ${CMAKE_DL_LIBS})
    target_include_directories(test_cpp_host PRIVATE ${loader_folder})
    freyr_export_symbols(test_cpp_host)
    add_dependencies(test_cpp_host plugin_cpp_1 plugin_cpp_100)
    target_compile_definitions(test_cpp_host PRIVATE
        PLUGIN_CPP_1="$<TARGET_FILE:plugin_cpp_1>" PLUGIN_CPP_100="$<TARGET_FILE:plugin_cpp_100>")
    set_target_properties(plugin_cpp_100 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
if(NOT WIN32 AND NOT APPLE)
    # Otherwise an ELF loader prefers the host's exports, and the plugin's copy goes unused.
    target_link_options(plugin_own_copy PRIVATE LINKER:-Bsymbolic)

    add_test(NAME plugin_host_exports COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
        -DHOST=$<TARGET_FILE:test_plugins> -DROOT=${PROJECT_SOURCE_DIR}
        -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
endif()

# The same tests, with the host and the plugins linked to the shared library.
if(NOT FREYR_SHARED)
    return()
endif()
add_executable(test_plugins_shared test_plugins.c ${loader_folder}/shared_object.c)
target_include_directories(test_plugins_shared PRIVATE ../support ${loader_folder})
target_include_directories(test_plugins_shared SYSTEM PRIVATE ${FREYR_CMOCKA_INCLUDE_DIR})
# Named as a file, the tests' support does not bring libfreyr.a with it.
add_dependencies(test_plugins_shared freyr_test_support)
target_link_libraries(test_plugins_shared PRIVATE $<TARGET_FILE:freyr_test_support>
    freyr::shared ${FREYR_CMOCKA_LIBRARY} ${CMAKE_DL_LIBS})
target_compile_definitions(test_plugins_shared PRIVATE
    PLUGIN_OWN_COPY="$<TARGET_FILE:plugin_own_copy>")
add_plugin(plugin_shared_first test_plugins_shared FIRST 1 freyr::shared)
add_plugin(plugin_shared_second test_plugins_shared SECOND 100 freyr::shared)

# Windows looks for the DLL in the working folder. The test also writes a file there.
add_test(NAME test_plugins_shared COMMAND test_plugins_shared
    WORKING_DIRECTORY $<TARGET_FILE_DIR:freyr_shared>)
if(WIN32)
    freyr_quick_test(test_plugins_shared
        test_plugins_shared plugin_shared_first plugin_shared_second plugin_own_copy)
endif()
