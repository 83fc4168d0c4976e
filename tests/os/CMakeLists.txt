# How the library behaves as part of a Linux process.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()

set(topics first_load light_sleep quota resize stderr workers)
# The sanitizers do not follow a switch of stacks.
if(NOT FREYR_SANITIZE)
    list(APPEND topics fibers)
endif()

foreach(topic IN LISTS topics)
    freyr_add_test(test_os_${topic} SOURCES ${topic}.c)
    target_include_directories(test_os_${topic} PRIVATE
        $<TARGET_PROPERTY:freyr,INCLUDE_DIRECTORIES>)
    target_compile_definitions(test_os_${topic} PRIVATE _GNU_SOURCE
        $<TARGET_PROPERTY:freyr,COMPILE_DEFINITIONS>)
endforeach()
target_link_options(test_os_light_sleep PRIVATE
    LINKER:--wrap=pthread_cond_wait,--wrap=pthread_cond_timedwait,--wrap=fr_os_now)
target_link_options(test_os_resize PRIVATE LINKER:--wrap=mremap)
target_link_options(test_os_workers PRIVATE LINKER:--wrap=pthread_cond_wait)

# A library that is loaded late has other thread-local storage than one that is linked.
add_library(os_ended_driver MODULE ended_driver_game.c)
target_link_libraries(os_ended_driver PRIVATE freyr::freyr)
target_link_options(os_ended_driver PRIVATE LINKER:-Bsymbolic)
freyr_add_test(test_os_ended_driver SOURCES ended_driver.c LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(test_os_ended_driver PRIVATE GAME="$<TARGET_FILE:os_ended_driver>")
add_dependencies(test_os_ended_driver os_ended_driver)
