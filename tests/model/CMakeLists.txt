file(GLOB sources CONFIGURE_DEPENDS *.c program/*.c reference/*.c)
freyr_add_test(test_model SOURCES ${sources} LIBRARIES freyr_proof_support)
