# tests/model uses this library too.
add_library(freyr_proof_support STATIC
    support/delays.c support/ledger.c support/rows.c support/seeds.c)
target_include_directories(freyr_proof_support PUBLIC support)
target_link_libraries(freyr_proof_support PUBLIC freyr_test_support)
if(FREYR_SANITIZE)
    target_compile_definitions(freyr_proof_support PRIVATE PROOFS_SANITIZED)
endif()

freyr_add_test(test_declared_access SOURCES test_access.c)
freyr_add_test(test_determinism SOURCES test_determinism.c scene.c squads.c
    LIBRARIES freyr_proof_support)

add_executable(test_allocation test_allocation.c scenario.c steps.c changes.c links.c)
target_link_libraries(test_allocation PRIVATE freyr_proof_support)
foreach(scenario plain sparse linked)
    add_test(NAME test_allocation_${scenario} COMMAND test_allocation ${scenario})
    # The longest, so they start first.
    set_tests_properties(test_allocation_${scenario} PROPERTIES COST 1000)
endforeach()
if(FREYR_SANITIZE STREQUAL "thread" OR CMAKE_CROSSCOMPILING)
    target_compile_definitions(test_allocation PRIVATE ALLOCATION_STRIDE=7)
else()
    target_compile_definitions(test_allocation PRIVATE ALLOCATION_STRIDE=1)
endif()

freyr_add_test(test_load SOURCES test_load.c)
if(FREYR_SANITIZE OR FREYR_STRESS OR CMAKE_CROSSCOMPILING)
    target_compile_definitions(test_load PRIVATE LOAD_DIVISOR=20)
else()
    target_compile_definitions(test_load PRIVATE LOAD_DIVISOR=1)
endif()

include(CheckLinkerFlag)
check_linker_flag(C LINKER:--wrap=pthread_create FREYR_LINKER_WRAPS)
if(FREYR_LINKER_WRAPS)
    freyr_add_test(test_thread_start SOURCES test_thread_start.c)
    set(wraps --wrap=pthread_create,--wrap=pthread_join)
    if(WIN32)
        set(wraps --wrap=__imp__beginthreadex,--wrap=__imp_WaitForSingleObject)
    endif()
    target_link_options(test_thread_start PRIVATE LINKER:${wraps})
endif()

add_executable(planted_race planted_race.c)
target_link_libraries(planted_race PRIVATE freyr::freyr)
if(FREYR_SANITIZE STREQUAL "thread")
    foreach(work pass range)
        add_test(NAME planted_race_in_${work} COMMAND planted_race ${work} together)
        set_tests_properties(planted_race_in_${work} PROPERTIES
            PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
        add_test(NAME no_race_in_${work} COMMAND planted_race ${work} apart)
    endforeach()
endif()
