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
freyr_add_test(test_cpp_declarations SOURCES declarations.cpp c_side.c)
freyr_add_test(test_cpp_exceptions SOURCES exceptions.cpp c_side.c)
if(NOT EMSCRIPTEN)
    freyr_add_test(test_cpp_at_exit SOURCES at_exit.cpp)
endif()
target_compile_definitions(test_cpp_without_gnu PRIVATE WITHOUT_GNU)

# namespace fr: as C++17, as C++20, and without exceptions. The last is also in checked mode.
set(interface interface/main.cpp interface/types.cpp interface/lambdas.cpp
    interface/messages.cpp interface/edits.cpp interface/debugging.cpp c_side.c)
freyr_add_test(test_cpp_without_exceptions SOURCES ${interface})
target_compile_options(test_cpp_without_exceptions PRIVATE
    -O0 "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
target_compile_definitions(test_cpp_without_exceptions PRIVATE CHECKED)
set_target_properties(test_cpp_without_exceptions PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
# These need std::thread. Only one is optimised, as that is slow to compile.
if(NOT CMAKE_CROSSCOMPILING)
    freyr_add_test(test_cpp17 SOURCES ${interface} interface/exceptions.cpp)
    freyr_add_test(test_cpp20 SOURCES ${interface} interface/exceptions.cpp)
    target_compile_options(test_cpp20 PRIVATE -O0)
    set_target_properties(test_cpp20 PROPERTIES CXX_STANDARD 20 EXPORT_COMPILE_COMMANDS OFF)
endif()

add_test(NAME cpp_uses_every_macro COMMAND ${CMAKE_COMMAND}
    -DHEADER=${PROJECT_SOURCE_DIR}/include/freyr.h -DTEST=${CMAKE_CURRENT_SOURCE_DIR}/macros.cpp
    -P ${CMAKE_CURRENT_SOURCE_DIR}/every_macro.cmake)

# With none of its mistakes switched on, each file compiles.
add_library(cpp_refused OBJECT refused.cpp interface/refused.cpp arguments.c)
target_link_libraries(cpp_refused PRIVATE freyr::freyr)

# The rest only runs compilers, so a build with other flags would learn nothing new.
if(CMAKE_CROSSCOMPILING OR FREYR_SANITIZE OR FREYR_COVERAGE)
    return()
endif()

foreach(name gcc clang g++ clang++)
    find_program(FREYR_PROGRAM_${name} ${name})
    if(NOT FREYR_PROGRAM_${name})
        message(STATUS "No ${name}: the header is not tested with it")
        continue()
    endif()
    set(language -std=c11)
    if(name MATCHES "[+]")
        set(language -x c++ -std=c++17)
    endif()
    set(plain ${FREYR_PROGRAM_${name}} ${language} -fsyntax-only -I${PROJECT_SOURCE_DIR}/include)
    add_test(NAME ${name}_refuses_arguments COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${plain}"
        -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/arguments.c -P ${CMAKE_CURRENT_SOURCE_DIR}/refuse.cmake)
    if(NOT name MATCHES "[+]")
        continue()
    endif()

    set(compile ${plain} -Wall -Wextra -Wpedantic -Werror -idirafter ${FREYR_CMOCKA_INCLUDE_DIR})
    add_test(NAME ${name}_accepts_macros COMMAND ${compile} ${CMAKE_CURRENT_SOURCE_DIR}/macros.cpp
        ${CMAKE_CURRENT_SOURCE_DIR}/declarations.cpp)
    add_test(NAME ${name}_accepts_macros_without_gnu
        COMMAND ${compile} -DWITHOUT_GNU ${CMAKE_CURRENT_SOURCE_DIR}/macros.cpp)
    add_test(NAME ${name}_accepts_interface COMMAND ${compile} -std=c++20
        ${CMAKE_CURRENT_SOURCE_DIR}/interface/types.cpp ${CMAKE_CURRENT_SOURCE_DIR}/interface/lambdas.cpp)
    add_test(NAME ${name}_accepts_another_fr
        COMMAND ${compile} -DFR_NO_NAMESPACE ${CMAKE_CURRENT_SOURCE_DIR}/refused.cpp)
    add_test(NAME ${name}_refuses_interface COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${plain}" -DALONE=ON
        -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/interface/refused.cpp
        -P ${CMAKE_CURRENT_SOURCE_DIR}/refuse.cmake)
    add_test(NAME ${name}_refuses_classes COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${plain}"
        -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/refused.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/refuse.cmake)
endforeach()
