# Compiler flags for everything in this project. They do not reach a parent project.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# Files reuse the names of static functions, and some choose their own feature macros.
set(CMAKE_UNITY_BUILD OFF)

# This does reach whatever includes the header: MSVC's old preprocessor cannot expand its macros.
set(freyr_header_options
    $<$<OR:$<COMPILE_LANG_AND_ID:C,MSVC>,$<COMPILE_LANG_AND_ID:CXX,MSVC>>:/Zc:preprocessor>)

if(MSVC)
    include(${CMAKE_CURRENT_LIST_DIR}/msvc.cmake)
    return()
endif()

set(freyr_library_options -Wconversion -Wshadow)
if(MINGW)
    # Its isnan macro narrows a double in a branch that is never taken.
    list(APPEND freyr_library_options -Wno-float-conversion)
elseif(WIN32)
    # Clang with Microsoft's headers: see msvc.cmake.
    list(APPEND freyr_library_options -fgnuc-version=4.2.1
        -D_CRT_SECURE_NO_WARNINGS -D_CRT_NONSTDC_NO_WARNINGS -D_CRT_DECLARE_NONSTDC_NAMES=1)
endif()
add_compile_options(-Wall -Wextra -Wpedantic $<$<BOOL:${FREYR_WERROR}>:-Werror>)
# These come after a parent's flags, and so overrule them. Fast math drops the checks for NaN. A fused
# multiply-add rounds differently, which would change world hashes between platforms.
# Clang needs that said twice: before, or it warns, and after, as -fno-fast-math resets it.
add_compile_options("SHELL:-ffp-contract=off -fno-fast-math -ffp-contract=off")
# The x87 would keep more digits than other processors do.
include(CheckSymbolExists)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    check_symbol_exists(__i386__ "" FREYR_IS_I386)
endif()
if(FREYR_IS_I386)
    add_compile_options(-msse2 -mfpmath=sse -Wno-psabi) # the last: a note on older versions of gcc
endif()

if(FREYR_SANITIZE STREQUAL "address")
    set(freyr_sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(FREYR_SANITIZE STREQUAL "thread")
    set(freyr_sanitizer_flags -fsanitize=thread)
elseif(FREYR_SANITIZE)
    message(FATAL_ERROR "FREYR_SANITIZE is \"${FREYR_SANITIZE}\": use address, thread or nothing.")
endif()
if(FREYR_SANITIZE)
    # A report needs line numbers. A Debug build has them, at the level that its flags ask for.
    add_compile_options(${freyr_sanitizer_flags} -fno-omit-frame-pointer
        $<$<NOT:$<CONFIG:Debug>>:-g>)
    add_link_options(${freyr_sanitizer_flags})
endif()
