# Compiler flags for everything in this project. They do not reach a parent project.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

add_compile_options(-Wall -Wextra -Wpedantic $<$<BOOL:${FREYR_WERROR}>:-Werror>)
# A fused multiply-add rounds differently, which would change world hashes between platforms.
add_compile_options(-ffp-contract=off)

if(FREYR_SANITIZE STREQUAL "address")
    set(freyr_sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(FREYR_SANITIZE STREQUAL "thread")
    set(freyr_sanitizer_flags -fsanitize=thread)
elseif(FREYR_SANITIZE)
    message(FATAL_ERROR "FREYR_SANITIZE is \"${FREYR_SANITIZE}\": use address, thread or nothing.")
endif()
if(FREYR_SANITIZE)
    add_compile_options(${freyr_sanitizer_flags} -fno-omit-frame-pointer -g)
    add_link_options(${freyr_sanitizer_flags})
endif()
