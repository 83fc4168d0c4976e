file(GLOB program_sources CONFIGURE_DEPENDS program/*.c)
add_library(freyr_random_programs OBJECT api.c kinds.c trace.c ${program_sources})
target_link_libraries(freyr_random_programs PUBLIC freyr_proof_support)

file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.c)
freyr_add_test(test_model SOURCES test_model.c ${reference_sources} LIBRARIES freyr_random_programs)

file(GLOB peer_sources CONFIGURE_DEPENDS peers/*.c)
freyr_add_test(test_rollback SOURCES test_rollback.c ${peer_sources} LIBRARIES freyr_random_programs)
if(FREYR_SANITIZE OR FREYR_COVERAGE OR CMAKE_CROSSCOMPILING)
    target_compile_definitions(test_rollback PRIVATE QUIET_SEEDS=60)
else()
    target_compile_definitions(test_rollback PRIVATE QUIET_SEEDS=500)
endif()
