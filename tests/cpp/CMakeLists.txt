include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
    message(STATUS "No C++ compiler: the header is not tested as C++")
    return()
endif()
enable_language(CXX)

# The same program twice: as it is, and with the header as a compiler without GNU extensions sees it.
foreach(test test_cpp test_cpp_without_gnu)
    freyr_add_test(${test} SOURCES macros.cpp c_side.c)
endforeach()
target_compile_definitions(test_cpp_without_gnu PRIVATE WITHOUT_GNU)

add_test(NAME cpp_uses_every_macro COMMAND ${CMAKE_COMMAND}
    -DHEADER=${PROJECT_SOURCE_DIR}/include/freyr.h -DTEST=${CMAKE_CURRENT_SOURCE_DIR}/macros.cpp
    -P ${CMAKE_CURRENT_SOURCE_DIR}/every_macro.cmake)

# With none of its mistakes switched on, the file compiles.
add_library(cpp_refused OBJECT refused.cpp)
target_link_libraries(cpp_refused PRIVATE freyr::freyr)

# The rest only runs compilers, so a build with other flags would learn nothing new.
if(CMAKE_CROSSCOMPILING OR FREYR_SANITIZE OR FREYR_COVERAGE)
    return()
endif()

foreach(name g++ clang++)
    find_program(FREYR_PROGRAM_${name} ${name})
    if(NOT FREYR_PROGRAM_${name})
        message(STATUS "No ${name}: the header is not tested with it")
        continue()
    endif()
    set(compile ${FREYR_PROGRAM_${name}} -std=c++17 -fsyntax-only -Wall -Wextra -Wpedantic -Werror
        -I${PROJECT_SOURCE_DIR}/include -idirafter ${FREYR_CMOCKA_INCLUDE_DIR})
    add_test(NAME ${name}_accepts_macros COMMAND ${compile} ${CMAKE_CURRENT_SOURCE_DIR}/macros.cpp)
    add_test(NAME ${name}_accepts_macros_without_gnu
        COMMAND ${compile} -DWITHOUT_GNU ${CMAKE_CURRENT_SOURCE_DIR}/macros.cpp)

    set(mistakes component context field)
    set(messages "Owner cannot be moved by memcpy" "copies with memcpy" "use FR_ARRAY")
    foreach(mistake message IN ZIP_LISTS mistakes messages)
        string(TOUPPER ${mistake} key)
        add_test(NAME ${name}_refuses_${mistake}
            COMMAND ${compile} -DBAD_${key} ${CMAKE_CURRENT_SOURCE_DIR}/refused.cpp)
        set_tests_properties(${name}_refuses_${mistake} PROPERTIES
            PASS_REGULAR_EXPRESSION "error: static.assert[^\n]*${message}")
    endforeach()
endforeach()
